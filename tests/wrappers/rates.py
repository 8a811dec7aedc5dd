"""A wrapper's rates in simulated clocks, with a sender and a receiver that never stall."""

import itertools
import math
from typing import NamedTuple

from wrappers import aead_messages, cipher_messages
from wrappers.bench import text_of

AAD_BYTES = 13  # as in TLS 1.2
# The packets that are timed, and those on each side, in which the queues fill and empty again.
TIMED, MARGIN = 12, 12


class Rate(NamedTuple):
    clocks: float  # from one packet to the next, at the input or the output if that is slower
    share: float  # of a beat in each clock
    latency: int  # from taking a lone packet's first beat to sending its last


def packets(bench, use, size, count):
    """A key, and packets that each have a new IV; and the bytes that must come of them."""
    design, rng, items, expected = bench.design, bench.rng, [], []
    if design.engine == "aead":
        key = rng.randbytes(max(design.key_bits) // 8)
        for _ in range(count):
            nonce, aad, text = map(rng.randbytes, (12, AAD_BYTES, size))
            ciphertext, tag = aead_messages.sealed(design, key, nonce, aad, text)
            given = (ciphertext, tag) if use == "open" else (text,)
            items.append(aead_messages.beats(rng, nonce, aad, *given))
            expected.append(text if use == "open" else ciphertext + tag)
        return [aead_messages.transfer(key), *items], expected
    mode, _, way = use.partition(" ")
    each = cipher_messages.use(design, rng, mode, way == "decrypt", max(design.key_bits))
    for _ in range(count):
        iv, data = cipher_messages.new_iv(design, rng), rng.randbytes(each.fitting(size))
        items.append(cipher_messages.beats(bench, iv, data))
        expected.append(each.expected(iv, data))
    return [each.transfer, *items], expected


def checked_run(bench, items, expected):
    run = bench.run(items)
    assert list(map(text_of, run.messages)) == expected
    assert not any(message[-1].user & 0xF for message in run.messages)
    return run


def measure_flows(bench, use, flows, size):
    """The clocks a packet and the share, for so many flows in turn, or None for ever new keys.

    If the slots cannot hold every flow's key, each packet brings its own: with several slots, a
    packet ahead. If they can, each key has served a packet before any is timed.
    """
    count = TIMED + 2 * MARGIN
    flows = flows or count
    made = [packets(bench, use, size, math.ceil(count / flows)) for _ in range(flows)]
    keys, messages, expected = [], [], []
    for n in range(count):
        (key, *sent), answers = made[n % flows]
        slot = n % flows % bench.slots
        keys.append(bench.in_slot(slot, key))
        messages.append(bench.in_slot(slot, sent[n // flows]))
        expected.append(answers[n // flows])

    if flows <= bench.slots:
        checked_run(bench, keys[:flows] + messages[:flows], expected[:flows])
        items = messages
    else:
        ahead = int(bench.slots > 1)
        pairs = itertools.zip_longest(keys[ahead:], messages)
        items = keys[:ahead] + [item for pair in pairs for item in pair if item]
    clocks = _clocks_a_packet(checked_run(bench, items, expected), len(messages[0]))
    return clocks, size / bench.beat_bytes / clocks


def _clocks_a_packet(run, beats):
    starts = run.taken_at[::beats], run.sent_at[:: len(run.messages[0])]
    return max(at[MARGIN + TIMED] - at[MARGIN] for at in starts) / TIMED


def measure(bench, use, size):
    """`use` is a mode, perhaps followed by "decrypt"; or "seal" or "open"."""
    items, expected = packets(bench, use, size, TIMED + 2 * MARGIN)
    run = checked_run(bench, items, expected)
    clocks = _clocks_a_packet(run, len(items[1]))
    lone = checked_run(bench, items[1:2], expected[:1])
    text_bytes = len(expected[0]) - 16 * (use == "seal")
    return Rate(clocks, text_bytes / bench.beat_bytes / clocks, lone.sent_at[-1] - lone.taken_at[0])
