"""AES-GCM's key slots: right answers under any wish for a slot, and the clocks that each costs.

`pytest tests/aead/test_slots.py -m '' -k rates -s` prints the figures that the docs give.
"""

import contextlib
import ctypes
import random
import struct

import pytest

import cipherpipe
from cipherpipe.catalogue.designs import find_design
from cipherpipe.shell import control, registers
from cipherpipe.shell.identity import read_field
from cipherpipe.transport.sim.model import Model
from cipherpipe.transport.sim.transport import SimulatedTransport
from rtl.shell import protocol
from support.aead_oracles import sealed

pytestmark = pytest.mark.slow

USUAL = "aes-gcm-mixed-k16"
WIDE = [pytest.param(f"aes-gcm-mixed-{end}", marks=pytest.mark.sweep) for end in ("kcu116", "u50")]
ODD = [pytest.param(f"aes-gcm-mixed-s1-{end}", marks=pytest.mark.sweep) for end in ("k2", "x2-k31")]


class Wire:
    """A simulated card with no library in front of it, so that a test names the slots."""

    def __init__(self, name):
        self.design = find_design(name)
        self.model = Model(self.design)
        self.transport = SimulatedTransport(self.design, self.model)
        self.rng = random.Random(name)
        control.reset(self.transport)

    def close(self):
        self.transport.close()

    def seal(self, messages):
        """Each is a key, a slot and a size. They go back to back; returns their trailers."""
        fields, draw = (protocol.SEAL, protocol.CIPHER_CODES["aes-gcm"]), self.rng.randbytes
        jobs = [
            protocol.Job(
                *fields, key, draw(12), draw(size), 0, reserved=slot << protocol.KEY_SLOT_SHIFT
            )
            for key, slot, size in messages
        ]
        request = ctypes.create_string_buffer(protocol.stream(jobs))
        reply = ctypes.create_string_buffer(sum(job.reply_bytes for job in jobs))
        streams = self.model.streams
        streams.h2c, streams.h2c_left = ctypes.addressof(request), len(request) - 1
        streams.c2h, streams.c2h_left = ctypes.addressof(reply), len(reply)
        for _ in "request", "reply":  # a run stops at the end of either
            self.model.run(len(reply) + 1000 * len(jobs), 1000)
        assert streams.c2h_left == 0

        trailers, end = [], 0
        for job in jobs:
            own = reply[end : (end := end + job.reply_bytes)]
            trailer = protocol.Trailer(*struct.unpack("<4s4B4I2Q24s", own[-protocol.UNIT :]))
            text, tag = own[: len(job.payload)], trailer.zeros[:16]
            assert text + tag == sealed("gcm", job.key, job.iv, job.payload, b"")
            trailers.append(trailer)
        return trailers

    def clocks_apart(self, key_count, size):
        """The mean of 32 messages that take so many keys in turn, after 16 that fill the slots."""
        keys, slots = [self.rng.randbytes(32) for _ in range(key_count)], self.design.slots
        turns = [n % key_count for n in range(48)]
        trailers = self.seal((keys[n], n % slots + 1 if slots > 1 else 0, size) for n in turns)
        return (trailers[-1].end - trailers[15].end) / 32

    def wishes(self, count):
        """Keys and slots. Some keys differ in one bit, and some only in their size."""
        rng, slots = self.rng, self.design.slots
        keys = [rng.randbytes(32) for _ in range(slots)]
        keys += [(int.from_bytes(keys[0]) ^ 1 << rng.randrange(256)).to_bytes(32), bytes(32)]
        others = [keys[0][:16].ljust(size, b"\0") for size in (16, 24, 32)]
        key, slot = keys[0], 0
        for _ in range(count):
            if rng.random() < 0.8:
                place = rng.randrange(len(keys))
                key = rng.choice(others) if rng.random() < 0.2 / slots else keys[place]
                slot = place % slots + 1
            wrong = rng.randint(1, slots), 0, rng.choice((slots + 1, 33, 129, 255))
            yield key, rng.choice((*[slot] * 6, *wrong))


def wire(name):
    return contextlib.closing(Wire(name))


def misses(wishes, slots):
    """Which jobs need a key schedule after a reset, by the rules of docs/protocol.md."""
    held, latest = {}, 0
    for key, slot in wishes:
        is_named = 1 <= slot <= slots
        latest = slot - 1 if is_named else latest
        yield (missed := held.get(latest) != key)
        if missed:
            latest = latest if is_named else (latest + 1) % slots
            held = {n: each for n, each in held.items() if len(each) == len(key)} | {latest: key}


@pytest.mark.parametrize("name", [USUAL, *WIDE, *ODD])
def test_any_key_in_any_slot_back_to_back(name):
    with wire(name) as card:
        sizes = 0, 1, 64, 300, 1500, 5000
        card.seal([(*wish, card.rng.choice(sizes)) for wish in card.wishes(600)])


@pytest.mark.parametrize("name", [USUAL, *ODD])
def test_a_key_is_scheduled_only_if_its_slot_lacks_it(name):
    with wire(name) as card:
        wishes = list(card.wishes(500))
        clocks = [card.seal([(*wish, 16)])[0].clocks for wish in wishes]
        shortest_schedule = read_field(card.transport, registers.TIMING_128_KEY_CLOCKS)
        expected = list(misses(wishes, card.design.slots))
    assert 100 < sum(expected) < 400
    assert [each > min(clocks) + shortest_schedule // 2 for each in clocks] == expected


@pytest.mark.parametrize("size", [1500, 16 << 10])
@pytest.mark.parametrize("name", [USUAL, *WIDE])
def test_rates_with_one_two_sixteen_and_ever_new_keys(name, size):
    rates = []
    for each in f"{name.removesuffix('-k16')}-k1", name:
        with wire(each) as card:
            rates.append([card.clocks_apart(count, size) for count in (1, 2, 16, 48)])
            schedule = read_field(card.transport, registers.TIMING_256_KEY_CLOCKS)
        print(f"\n{each}, {size} bytes: {rates[-1]} clocks apart")
    (one_key, *without_slots), (*cached, new) = rates

    assert min(without_slots) > one_key + schedule // 2
    assert max(cached) <= one_key
    # With four lanes the shell's backlog lasts for fewer clocks than a schedule and a header take.
    unhidden = schedule // 4 if card.design.lanes == 4 else 0
    assert new <= one_key + unhidden


def test_the_library_seals_and_opens_under_many_keys():
    rng, name = random.Random(1), "aes-256-gcm"
    keys = [rng.randbytes(32) for _ in range(24)]
    messages = [
        (rng.choice(keys), *map(rng.randbytes, (rng.choice((12, 12, 9)), n * 13 % 700, n % 20)))
        for n in range(200)
    ]
    made = [sealed(name, *message) for message in messages]
    opened = [(key, iv, each, aad) for (key, iv, _, aad), each in zip(messages, made, strict=True)]
    with cipherpipe.open(f"sim:{USUAL}") as card:
        assert card.encrypt_many(name, messages) == made
        key = next(key for key in keys if key != opened[70][0])
        with pytest.raises(cipherpipe.InvalidTag, match="message 70"):
            card.decrypt_many(name, [*opened[:70], (key, *opened[70][1:]), *opened[71:]])
        assert card.decrypt_many(name, opened) == [message[2] for message in messages]
