"""A bare cipher core under Verilator, driven a clock at a time."""

import ctypes
import subprocess
from dataclasses import dataclass, field

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.cipher_select import literal
from cipherpipe.files.cache import cached_file
from cipherpipe.transport.sim.verilate import verilate
from support import BUILD, ROOT

BENCH = ROOT / "tests" / "rtl" / "core_bench.sv"
WORD_BENCH = ROOT / "tests" / "rtl" / "word_bench.sv"
HARNESS = ROOT / "tests" / "rtl" / "core_harness.cpp"
PATIENCE = 20_000  # clocks


class Pins(ctypes.Structure):
    _fields_ = (
        ("key", ctypes.c_uint8 * 32),
        ("block_in", ctypes.c_uint8 * 64),
        ("block_out", ctypes.c_uint8 * 64),
        *(
            (name, ctypes.c_int32)
            for name in ("rst", "key_load", "key_size", "decrypt", "valid_in", "key_slot", "slot")
        ),
        *((name, ctypes.c_int32) for name in ("key_ready", "ready", "valid_out")),
        *((name, ctypes.c_int32) for name in ("latency", "key_clocks", "failures")),
    )


@dataclass
class Run:
    output: bytes = b""
    accepted_at: list = field(default_factory=list)
    finished_at: list = field(default_factory=list)


def elaborate(design, parameters):
    """Lint the design's core with other parameters. Return Verilator's status and messages."""
    settings = [f"-G{name}={value}" for name, value in parameters.items()]
    command = ["verilator", "--lint-only", "-Wall", "--top-module", design.core.top, *settings]
    result = subprocess.run([*command, *rtl.core_sources(design)], capture_output=True, text=True)
    return result.returncode, result.stderr


def _by_key_size(design, clocks):
    """An expression that picks from `clocks` as a core does: any other size is the largest."""
    *smaller, largest = design.key_bits
    picks = (f"key_size_i=={design.cipher.key(bits).index}?{clocks[bits]}:" for bits in smaller)
    return f"{''.join(picks)}{clocks[largest]}"


def _build(design, visible, stand_in, word_ports, slots):
    cipher, core = design.cipher, design.core
    if word_ports:
        top, sources, parameters = core.word_top, [*rtl.word_core_sources(design), WORD_BENCH], {}
    else:
        top = stand_in.stem if stand_in else core.top
        sources = [*rtl.core_sources(design), *([stand_in] if stand_in else []), BENCH]
        parameters = {"Width": design.lanes * cipher.block_bits}
    values = (design.core_parameters | ({"Slots": slots} if slots > 1 else {})).items()
    settings = ",".join(f".{name}({literal(value)})" for name, value in values)
    latency, key_clocks = design.passes, 1
    if core.is_serial:
        latency, key_clocks = (
            _by_key_size(design, c) for c in (core.block_clocks, core.key_clocks)
        )
    elif core.is_pipelined:
        latency = f"{core.package}::latency({design.unroll},{design.stages},int'(key_size_i))"
        key_clocks = f"{core.package}::key_clocks(int'(key_size_i))"
    options = ["-Wall", "--assert", f"-DCORE={top} #({settings})"]
    options += [f"-DLATENCY={latency}", f"-DKEY_CLOCKS={key_clocks}"]
    if visible:
        options.append("--public-flat-rw")
    name = rtl.digest([*sources, HARNESS], parameters, options)[:16]
    return cached_file(
        BUILD / "cores" / f"{cipher.name}-{name}.so",
        lambda scratch: verilate(
            scratch, sources[-1].stem, sources, parameters, HARNESS, optimise=False, options=options
        ),
    )


class CoreBench:
    def __init__(self, design, visible=False, stand_in=None, word_ports=False, slots=1):
        """`visible` makes state() work, and the build slower. The RTL's assertions are on.

        `stand_in` is the file of a module to build in place of the core's top.
        `word_ports` is for support.word_cores.
        """
        self.word_bytes = design.lanes * design.cipher.block_bytes
        self.pins = Pins()
        self._cipher = design.cipher
        self._library = ctypes.CDLL(_build(design, visible, stand_in, word_ports, slots))
        self._library.bench_open.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(self._library.bench_open())
        self.reset()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._library.bench_close(self._handle)

    def clock(self, count=1):
        for _ in range(count):
            self._library.bench_clock(self._handle, ctypes.byref(self.pins))
            assert not self.pins.failures, "an assertion in the RTL failed: see the captured output"

    def reset(self):
        self.pins.rst = 1
        self.clock()
        self.pins.rst = 0

    def start_key(self, key, decrypt, key_size=None):
        """Pulse key_load_i. Afterwards the key pins hold something else, as they may."""
        pins = self.pins
        pins.key[:] = key.ljust(32, b"\xa5")
        pins.key_size = self._cipher.key(8 * len(key)).index if key_size is None else key_size
        pins.decrypt, pins.key_load = decrypt, 1
        self.clock()
        self.stated_latency, self.stated_key_clocks = pins.latency, pins.key_clocks
        pins.key[:] = bytes(range(32))
        pins.key_size, pins.decrypt, pins.key_load = (pins.key_size + 1) % 3, not decrypt, 0

    def load_key(self, key, decrypt):
        """Return the clocks until key_ready_o. Blocks offered meanwhile must be refused."""
        self.start_key(key, decrypt)
        for clocks in range(1, PATIENCE):
            # Offer nothing in the clock that the key is due, so that run() finds the core idle.
            self.pins.valid_in = clocks < self.stated_key_clocks
            self.clock()
            assert not self.pins.valid_out
            if self.pins.key_ready:
                return clocks
            assert not self.pins.ready
        raise AssertionError("key_ready_o never rose")

    def wait_for_key(self):
        for _ in range(PATIENCE):
            self.clock()
            if self.pins.key_ready:
                return
        raise AssertionError("key_ready_o never rose")

    def run(self, data, offer=lambda: True):
        """Offer a word in each clock for which `offer()` is true, until all have come out."""
        size, pins, run = self.word_bytes, self.pins, Run()
        words = [data[at : at + size] for at in range(0, len(data), size)]
        for now in range(PATIENCE + 100 * len(words)):
            taken = len(run.accepted_at)
            pins.valid_in = taken < len(words) and offer()
            pins.block_in[:size] = words[taken] if pins.valid_in else b"\x5a" * size
            self.clock()
            if pins.valid_in and pins.ready:
                run.accepted_at.append(now)
            if pins.valid_out:
                run.finished_at.append(now)
                run.output += bytes(pins.block_out[:size])
                if len(run.finished_at) == len(words):
                    return run
        raise AssertionError("blocks were lost")

    def state(self):
        """The value of every signal and RAM, by name."""
        values = {}

        @ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t)
        def visit(scope, name, address, size):
            values[f"{scope.decode()}.{name.decode()}"] = ctypes.string_at(address, size)

        self._library.bench_walk(self._handle, visit)
        return values
