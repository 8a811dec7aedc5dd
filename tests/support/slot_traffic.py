"""Random loads, blocks, gaps and resets on a core with key slots, judged in every clock."""

from collections import Counter, deque
from typing import NamedTuple

from support.oracles import reference

WORDS_A_KEY = 6  # the libraries are asked once for each key


class Flight(NamedTuple):
    taken_at: int
    slot: int
    expected: bytes


class SlotTraffic:
    """Keeps docs/cores.md's rules, and predicts every output from them. `seen` counts the cases."""

    def __init__(self, design, core, slots, rng):
        self.design, self.core, self.slots, self.rng = design, core, slots, rng
        self.seen = Counter()
        self.now = self.latency = self.key_clocks = 0
        self.shape = None  # (key bits, decrypt)
        self._forget()

    def _forget(self):
        self.full = {}  # by slot: pairs of input and output
        self.latest = None  # the latest load: (the clock that it ends in, slot, pairs)
        self.flights = deque()

    def reset(self):
        self.core.reset()
        self._forget()

    @property
    def loading(self):
        return self.latest is not None and self.now < self.latest[0]

    def is_busy(self, slot):
        return any(flight.slot == slot for flight in self.flights)

    def clock(self, offer=None, load=None, shape=None):
        """Offer a block for one slot, and load a random key into another. True if it is taken."""
        pins, size, rng = self.core.pins, self.core.word_bytes, self.rng
        if self.latest and self.latest[0] == self.now:
            self.full[self.latest[1]] = self.latest[2]
        pins.valid_in, pins.key_load = offer is not None, load is not None
        pins.slot = rng.randrange(32) if offer is None else offer
        data, expected = rng.choice(self.full.get(pins.slot, [(rng.randbytes(size), None)]))
        pins.block_in[:size] = data

        # Without key_load_i the key's pins may hold anything.
        pins.key[:] = key = rng.randbytes(32)
        pins.key_slot, pins.key_size, pins.decrypt = (rng.randrange(n) for n in (32, 4, 2))
        if load is not None:
            bits, decrypt = shape = shape or self.shape
            pins.key_slot = load
            pins.key_size = self.design.cipher.key(bits).index
            # Size 3 is taken as the largest, and a forward core ignores decrypt_i. So neither of
            # them is a change, and no slot may be emptied.
            if shape == self.shape and bits == self.design.key_bits[-1] and rng.random() < 0.5:
                pins.key_size = 3
            if self.design.decrypt:
                pins.decrypt = decrypt

        self.core.clock()
        taken = self._judge(expected)
        if load is not None:
            self._note_load(load, key[: bits // 8], shape)
        self.now += 1
        return taken

    def _judge(self, expected):
        pins = self.core.pins
        assert pins.key_ready == (self.latest is not None and not self.loading)
        assert pins.ready == (pins.slot in self.full and not self._head_is_claimed())

        assert pins.valid_out == (
            bool(self.flights) and self.flights[0].taken_at + self.latency == self.now
        )
        if pins.valid_out:
            assert bytes(pins.block_out[: self.core.word_bytes]) == self.flights.popleft().expected
            self.seen["results"] += 1

        if taken := bool(pins.valid_in and pins.ready):
            self.seen["blocks during a load"] += self.loading
            self.seen["blocks as their key gets ready"] += self.latest[:2] == (self.now, pins.slot)
            self.flights.append(Flight(self.now, pins.slot, expected))
        elif pins.valid_in:
            self.seen["blocks for an empty slot"] += pins.slot not in self.full
        return taken

    def _head_is_claimed(self):
        """A block that goes round again has right of way."""
        places = 1 + self.design.unroll * self.design.stages
        passes = self.design.cipher.rounds[self.shape[0]] // self.design.unroll
        returns = range(places, passes * places, places)
        return any(self.now - flight.taken_at in returns for flight in self.flights)

    def _note_load(self, slot, key, shape):
        pins, size = self.core.pins, self.core.word_bytes
        self.seen["loads beside blocks"] += bool(self.flights)
        if shape != self.shape:
            self.full.clear()
            self.shape, self.latency, self.key_clocks = shape, pins.latency, pins.key_clocks
        self.full.pop(slot, None)

        data = self.rng.randbytes(WORDS_A_KEY * size)
        result = reference(self.design.cipher.name, key, data, decrypt=shape[1])
        pairs = [(data[n : n + size], result[n : n + size]) for n in range(0, len(data), size)]
        self.latest = self.now + self.key_clocks, slot, pairs

    def any_offer(self, avoiding=None):
        """Mostly a slot that holds a key; else a gap, or any number at all."""
        chance = self.rng.random()
        usual = [slot for slot in self.full if slot != avoiding]
        if chance < 0.7 and usual:
            return self.rng.choice(usual)
        slot = self.rng.randrange(self.slots if chance < 0.8 else 32)
        return None if chance > 0.85 or slot == avoiding else slot

    def load(self, slot, shape=None, clocks=None):
        """Load in the first clock that the rules allow, among blocks. Leave after `clocks`."""
        changes = shape not in (None, self.shape)
        while self.flights if changes else self.is_busy(slot):
            self.clock(None if changes else self.any_offer(avoiding=slot))
        self.clock(None if changes else self.any_offer(avoiding=slot), load=slot, shape=shape)
        for _ in range(self.key_clocks - 1 if clocks is None else clocks):
            self.clock(self.any_offer())

    def drain(self):
        while self.flights:
            self.clock()
