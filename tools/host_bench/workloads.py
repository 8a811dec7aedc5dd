"""What the host benchmark times. Each group starts with the baseline of its ratios."""

import multiprocessing
import os
import re
import resource
import select
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import stand_in
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

import cipherpipe
from cipherpipe import native
from cipherpipe.bench.cpu import measure_cpu
from cipherpipe.errors import Error
from cipherpipe.modes.suites import find_suite

CTR, GCM, CHACHA = "aes-256-ctr", "aes-256-gcm", "chacha20-poly1305"
KEY, COUNTER, NONCE = bytes(range(32)), bytes(16), bytes(12)
TAG_BYTES, SMALL_BYTES, RECORD_BYTES = 16, 1 << 10, 16 << 10
SLOTS = 16
WITH_SLOTS = f"aes-gcm-mixed-k{SLOTS}"

Messages = list[tuple[bytes, bytes, bytes]]


class Timing(NamedTuple):
    """Medians, in seconds for each GB. The CPU's are of all threads."""

    wall: float
    cpu: float


class Work(NamedTuple):
    size: int
    run: Callable[[], object]
    before: Callable[[], object] = lambda: None  # is not timed


def in_turns(works: Mapping[str, Work], repeats: int) -> dict[str, Timing]:
    """They take turns, so that a busy spell meets all alike. The first round only warms up."""
    rounds = [{name: _time(work) for name, work in works.items()} for _ in range(1 + repeats)]
    return {
        name: Timing(*map(statistics.median, zip(*(r[name] for r in rounds[1:]), strict=True)))
        for name in works
    }


def _time(work: Work) -> Timing:
    def clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    work.before()
    start = clocks()
    _output = work.run()  # which is freed after the clocks are read
    return Timing(*(1e9 * (b - a) / work.size for a, b in zip(start, clocks(), strict=True)))


def _written(buffer: bytearray | memoryview) -> memoryview:
    """Zeros on pages of their own, as real data has."""
    native.wipe(buffer)
    return memoryview(buffer)


def buffers(card: cipherpipe.Card, size: int) -> dict[str, Work]:
    data, spare = _written(bytearray(size)), _written(bytearray(size + TAG_BYTES))
    output, scrap = _written(bytearray(size)), spare[:size]
    own_data, own_output = _written(card.allocate(size)), _written(card.allocate(size))
    context = card.encryptor(CTR, KEY, iv=COUNTER)
    aes = Cipher(algorithms.AES(KEY), modes.CTR(COUNTER)).encryptor()
    runs: dict[str, Callable[[], object]] = {
        "copy": partial(scrap.__setitem__, slice(None), data),
        "update_into": partial(context.update_into, data, output),
        "own_buffers": partial(context.update_into, own_data, own_output),
        "encrypt": partial(card.encrypt, CTR, KEY, data, iv=COUNTER),
        "aead_message": partial(card.encrypt, GCM, KEY, data, iv=NONCE),
        "cpu_aes_ctr": partial(aes.update_into, data, spare),
        "cpu_chacha": partial(ChaCha20Poly1305(KEY).encrypt_into, NONCE, data, None, spare),
    }
    return {name: Work(size, run) for name, run in runs.items()}


def cpu_serpent() -> dict[str, Timing]:
    """As `cipherpipe bench` measures it, if a library has it."""
    found = measure_cpu(find_suite("serpent-256-ctr"), decrypt=False, size=1 << 20)
    return {"cpu_serpent": Timing(8 / found["gbit_s"], 8 / found["gbit_s"])} if found else {}


def _messages(count: int, size: int, iv_bytes: int = len(NONCE)) -> Messages:
    """Random IVs, which are the slowest to search for a reuse."""
    return [(KEY, os.urandom(iv_bytes), bytes(bytearray(size))) for _ in range(count)]


def _cpu_loop(messages: Messages) -> list[bytes]:
    encrypt = AESGCM(KEY).encrypt
    return [encrypt(nonce, data, None) for _, nonce, data in messages]


def small_messages(
    card: cipherpipe.Card, with_slots: cipherpipe.Card, size: int
) -> dict[str, Work]:
    messages = _messages(count := max(1, size // 2 // SMALL_BYTES), SMALL_BYTES)
    counted = [(key, os.urandom(len(COUNTER)), data) for key, _, data in messages]
    keyed = [(os.urandom(len(KEY)), nonce, data) for _, nonce, data in messages]
    cycling = [(keyed[n % SLOTS][0], nonce, data) for n, (_, nonce, data) in enumerate(messages)]
    few, size = keyed[: max(1, count // 8)], count * SMALL_BYTES
    singly = messages[: max(1, count // 128)]
    return {
        "cpu_small": Work(size, partial(_cpu_loop, messages)),
        "many_gcm": Work(size, partial(card.encrypt_many, GCM, messages)),
        "many_ctr": Work(size, partial(card.encrypt_many, CTR, counted)),
        "many_iterator": Work(size, lambda: card.encrypt_many(GCM, iter(messages))),
        "many_keys_chacha": Work(size, partial(card.encrypt_many, CHACHA, keyed)),
        "many_keys_gcm": Work(len(few) * SMALL_BYTES, partial(card.encrypt_many, GCM, few)),
        "slots_gcm": Work(size, partial(with_slots.encrypt_many, GCM, cycling)),
        "singly": Work(
            len(singly) * SMALL_BYTES,
            lambda: [card.encrypt(GCM, key, data, iv=nonce) for key, nonce, data in singly],
        ),
    }


def records(card: cipherpipe.Card, size: int) -> dict[str, Work]:
    messages = _messages(count := max(1, size // RECORD_BYTES), RECORD_BYTES)
    sealed = _messages(count, RECORD_BYTES + TAG_BYTES)
    runs = {
        "cpu_records": partial(_cpu_loop, messages),
        "seal_records": partial(card.encrypt_many, GCM, messages),
        "open_records": partial(card.decrypt_many, GCM, sealed),
    }
    return {name: Work(count * RECORD_BYTES, run) for name, run in runs.items()}


class Files:
    """Whole commands, so Python's start and the card's exam count."""

    def __init__(self, library: Path, folder: Path, size: int) -> None:
        self._folder, self._size = folder, size
        self._environment = os.environ | {stand_in.LIBRARY_VARIABLE: str(library)}
        # An installed copy has its byte code. Here the first round writes it.
        self._environment["PYTHONPYCACHEPREFIX"] = str(library.parent / "byte code")
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self._cipherpipe = sys.executable, stand_in.__file__
        self.peak_bytes = 0  # resident, in any command
        with (folder / "plain").open("wb") as file:
            for at in range(0, size, 1 << 20):
                file.write(bytes(min(1 << 20, size - at)))
        self._run(*self._cipherpipe, "keygen", "--identity", "-o", "identity")
        self._recipient = re.findall(r"age1\w+", (folder / "identity").read_text())[0]
        self._ours("seal", "plain", "-r", self._recipient).run()
        (folder / "output").rename(folder / "sealed")

    def works(self) -> dict[str, Work]:
        """Each takes the pages that the last has just freed. In a VM, others may be much slower."""
        keyed = "-c", CTR, "--key", KEY.hex(), "--iv", COUNTER.hex()
        return {
            "dd": self._work("dd", "if=plain", "of=output", "bs=4M", "status=none"),
            "encrypt_file": self._ours("encrypt", "plain", *keyed),
            "seal": self._ours("seal", "plain", "-r", self._recipient),
            "unseal": self._ours("unseal", "sealed", "--identity", "identity"),
        }

    def _ours(self, command: str, given: str, *options: str) -> Work:
        files = "-i", given, "-o", "output", "--device", "sim"
        return self._work(*self._cipherpipe, command, *options, *files)

    def _work(self, *command: str) -> Work:
        return Work(self._size, partial(self._run, *command), self._remove_output)

    def _remove_output(self) -> None:
        if (path := self._folder / "output").exists():
            if path.stat().st_size < self._size:
                raise Error("a command did not write the whole of its output")
            path.unlink()

    def _run(self, *command: str) -> None:
        with subprocess.Popen(
            command, cwd=self._folder, env=self._environment, stderr=subprocess.PIPE, text=True
        ) as process:
            # Its rusage would count this process's memory, from before the exec.
            exited = os.pidfd_open(process.pid)
            while not select.select([exited], [], [], 0.05)[0]:
                self.peak_bytes = max(self.peak_bytes, _peak_bytes(process.pid))
            os.close(exited)
            said = process.communicate()[1]
        if process.returncode:
            raise Error(f"a command failed: {said.strip()}")


def _peak_bytes(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def extra_memory(library: Path, counts: Sequence[int], size: int) -> list[int]:
    """The peak bytes of one call beyond its input and its output, each in a new process."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        return list(pool.map(partial(_extra_memory, library, size), counts))


def _extra_memory(library: Path, size: int, count: int) -> int:
    with stand_in.in_place_of_the_simulator(library), cipherpipe.open("sim") as card:
        card.encrypt(GCM, KEY, bytes(4 * stand_in.StandIn.chunk_bytes), iv=NONCE)  # fills the pool
        messages = _messages(count, size)
        Path("/proc/self/clear_refs").write_text("5")  # which resets the peak
        before = _peak_bytes(os.getpid())
        outputs = card.encrypt_many(GCM, messages)
        growth = _peak_bytes(os.getpid()) - before
    # glibc puts 8 bytes in front of each, and rounds it up to 16.
    held = sum(-(-(sys.getsizeof(each) + 8) // 16) * 16 for each in outputs)
    return max(0, growth - held - sys.getsizeof(outputs))
