"""A wrapper under Verilator, between a sender and a receiver that stall as they are told."""

import ctypes
import random
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cipherpipe.catalogue import rtl, wrappers
from cipherpipe.catalogue.designs import find_design
from cipherpipe.files.cache import cached_file
from cipherpipe.transport.sim.verilate import verilate
from support import BUILD

HARNESS = Path(__file__).with_name("harness.cpp")
PATIENCE = 10_000  # clocks in which nothing moves
USER_BYTES = 24
SLOT_BITS = 5


class Channel(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint8 * 64),
        ("user", ctypes.c_uint8 * USER_BYTES),
        ("keep", ctypes.c_uint64),
        *((name, ctypes.c_int32) for name in ("valid", "ready", "last")),
    )


class Pins(ctypes.Structure):
    _fields_ = (
        *((name, Channel) for name in ("key", "into", "out")),
        *((name, ctypes.c_int32) for name in ("resetn", "erasing", "failures")),
    )


class Key(NamedTuple):
    data: bytes
    user: int


class Beat(NamedTuple):
    data: bytes  # its kept bytes
    last: bool = False
    user: int = 0
    keep: int | None = None  # where that is not simply ones for those bytes


@dataclass
class Run:
    messages: list = field(default_factory=list)  # each a list of the beats that came out
    taken_at: list = field(default_factory=list)  # for each beat that went in
    sent_at: list = field(default_factory=list)
    keyed_at: list = field(default_factory=list)  # for each key
    trace: list = field(default_factory=list)  # the pins in each clock, if asked for


class Stalls:
    """Runs of going and of waiting, each of a random length about so long."""

    def __init__(self, rng, going, waiting):
        self._rng, self._means, self._is_going = rng, {True: going, False: waiting}, True

    def __call__(self):
        if self._rng.random() < 1 / self._means[self._is_going]:
            self._is_going = not self._is_going
        return self._is_going


def always():
    return True


def stall_patterns(rng):
    """For the sender and the receiver. The receiver's long waits fill every queue."""
    yield always, always
    yield Stalls(rng, 2, 2), Stalls(rng, 2, 2)
    yield always, Stalls(rng, 150, 400)
    yield Stalls(rng, 9, 25), Stalls(rng, 5, 2)


def _build(circuit, parameters):
    options = ["--assert"]
    name = rtl.digest([*circuit.sources, HARNESS], parameters, options)[:16]
    arguments = circuit.top, circuit.sources, parameters, HARNESS
    return cached_file(
        BUILD / "wrappers" / f"{circuit.design.name}-{name}.so",
        lambda scratch: verilate(scratch, *arguments, optimise=False, options=options),
    )


class Bench:
    """It holds the output to AXI's rules in every clock. Unused input bits are noise."""

    def __init__(self, name, seed=1, **parameters):
        self.design = find_design(name)
        circuit = wrappers.circuit(self.design)
        self.beat_bytes = self.design.lanes * self.design.cipher.block_bytes
        self.slots = parameters.get("Slots", self.design.slots)
        self._key_shift, self._in_shift, self._out_shift = wrappers.SLOT_SHIFTS[circuit.top]
        self.pins, self.rng = Pins(), random.Random(f"{name} {seed}")
        self._library = ctypes.CDLL(_build(circuit, circuit.parameters | parameters))
        self._library.bench_open.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(self._library.bench_open(seed))
        self.holds_key = False  # s_key_tvalid is tied high
        self._stalled = None
        self.reset()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._library.bench_close(self._handle)

    def clock(self):
        """Returns the beat that left, if one did."""
        pins, out = self.pins, self.pins.out
        self._library.bench_clock(self._handle, ctypes.byref(pins))
        assert not pins.failures, "an assertion in the RTL failed: see the captured output"
        if not pins.resetn:
            assert not out.valid
            self._stalled = None
            return None
        word, user = bytes(out.data)[: self.beat_bytes], int.from_bytes(out.user, "little")
        offer = (word, out.keep, bool(out.last), user) if out.valid else None
        assert self._stalled in (None, offer), "an offer changed before it was taken"
        self._stalled = None if out.ready else offer
        if not (offer and out.ready):
            return None
        count = out.keep.bit_length()
        assert out.keep == (1 << count) - 1 and not any(word[count:])
        return Beat(word[:count], *offer[2:])

    def reset(self):
        """One clock of it. Returns the clocks of erasure that follow."""
        pins = self.pins
        pins.resetn = pins.key.valid = pins.into.valid = 0
        self.clock()
        pins.resetn = 1
        for clocks in range(PATIENCE):
            assert self.clock() is None
            assert not (pins.out.valid or pins.key.ready or pins.into.ready)
            if not pins.erasing:
                return clocks
        raise AssertionError("the erasure never ended")

    def in_slot(self, slot, item):
        """A key for that slot, or a message that names it. Later beats name any."""
        if isinstance(item, Key):
            return item._replace(user=item.user | slot << self._key_shift)
        slots = [slot, *(self._noise(0) for _ in item[1:])]
        return [_with(beat, each << self._in_shift) for beat, each in zip(item, slots, strict=True)]

    def from_slot(self, slot, message):
        """As the output shows a message of that slot."""
        return [_with(beat, slot << self._out_shift) for beat in message]

    def _noise(self, shift):
        """For a tuser whose slot, if it has one, starts at that bit."""
        return self.rng.getrandbits(shift + SLOT_BITS * (self.slots > 1))

    def offer_key(self, key):
        channel = self.pins.key
        channel.valid = key is not None
        channel.data[:] = (key.data if key else b"").ljust(64, self.rng.randbytes(1))
        user = key.user if key else self._noise(self._key_shift)
        channel.user[:] = user.to_bytes(USER_BYTES, "little")

    def _offer_beat(self, beat):
        channel, noise = self.pins.into, self.rng.randbytes(self.beat_bytes)
        channel.valid = beat is not None
        beat = beat or Beat(noise, noise[0] & 1, self._noise(self._in_shift), noise[2])
        channel.data[: self.beat_bytes] = beat.data + noise[len(beat.data) :]
        channel.keep = (1 << len(beat.data)) - 1 if beat.keep is None else beat.keep
        channel.user[:], channel.last = beat.user.to_bytes(USER_BYTES, "little"), beat.last

    def run(self, items, send=always, receive=always, clocks=None, trace=False):
        """`items` are keys and messages. A message is a list of beats.

        Each is offered as early as it may be: a key once the message before has offered its first
        beat, and a message as soon as the key before it is on offer.
        With `clocks`, the run is broken off after so many.
        """
        pins, run, waiting, beats = self.pins, Run(), deque(items), deque()
        expected, leaving, moved_at = sum(not isinstance(item, Key) for item in items), [], 0
        for now in range(clocks or 2**31):
            if waiting and isinstance(waiting[0], Key) and not pins.key.valid and send():
                self.offer_key(waiting.popleft())
            if not pins.into.valid and send():
                if not beats and waiting and not isinstance(waiting[0], Key):
                    beats.extend(waiting.popleft())
                if beats:
                    self._offer_beat(beats.popleft())
            pins.out.ready = receive()

            beat = self.clock()
            if trace:
                run.trace.append(Pins.from_buffer_copy(pins))
            if pins.key.valid and pins.key.ready and not self.holds_key:
                self.offer_key(None)
                run.keyed_at.append(moved_at := now)
            if pins.into.valid and pins.into.ready:
                self._offer_beat(None)
                run.taken_at.append(moved_at := now)
            if beat:
                leaving.append(beat)
                run.sent_at.append(moved_at := now)
                if beat.last:
                    run.messages.append(leaving)
                    leaving = []
            is_offering = waiting or beats or (pins.key.valid and not self.holds_key)
            if len(run.messages) == expected and not is_offering:
                break
            assert now - moved_at < PATIENCE, "the wrapper stands still"
        return run


def _with(beat, bits):
    return beat._replace(user=beat.user | bits)


def text_of(beats):
    return b"".join(beat.data for beat in beats)
