"""The AEAD designs against outside libraries, through the library and the whole shell."""

import itertools
import json
import random

import pytest

import cipherpipe
from cipherpipe.catalogue.designs import find_design
from cipherpipe.transport.sim.transport import SimulatedTransport
from support.aead_oracles import sealed
from support.catalogue import SUITES
from support.command import output_of
from support.suites import noise


def around(*edges):
    return [edge + step for edge in edges for step in (-1, 0, 1) if edge + step >= 0]


def check(held, rng, sizes):
    """Each (aad, payload) pair of lengths, both ways. A key is often that of the last message."""
    for name in held.names:
        messages, key = [], None
        for aad_bytes, size in sizes:
            if key is None or rng.random() < 0.5:
                key = rng.randbytes(SUITES[name].key_bytes)
            messages.append((key, *map(rng.randbytes, (SUITES[name].iv_bytes, size, aad_bytes))))
        expected = [sealed(name, *message) for message in messages]
        assert held.card.encrypt_many(name, messages) == expected
        opened = [
            (key, iv, made, aad) for (key, iv, _, aad), made in zip(messages, expected, strict=True)
        ]
        assert held.card.decrypt_many(name, opened) == [message[2] for message in messages]


def test_lengths_around_every_block_beat_and_unit(held):
    # The hash turns a corner at 16 blocks, of which the lengths are one.
    edges = around(0, 16, 32, 48, 64, 128, 240, 256)
    check(held, random.Random(1), list(itertools.product(edges, edges)))


def test_lengths_around_every_lane_where_a_wide_hash_turns_its_corners(held):
    """Its sums come round again after 16 words, and each part may end in any lane."""
    lap = 256 * find_design(held.design).lanes
    aads = around(0, 16, 32, 48, 64)
    ends = around(*(laps * lap - 16 * back for laps in (1, 2) for back in range(-1, 7)))
    sizes = list(itertools.product(aads, ends))[:: 7 if lap == 256 else 1]
    check(held, random.Random(8), sizes + [(end, aad) for aad, end in sizes[::5]])


def test_every_short_length_and_random_longer_ones(held):
    rng = random.Random(2)
    sizes = [(n % 71, n) for n in range(300)] + [(n, n % 67) for n in range(130)]
    check(held, rng, sizes + [(rng.randrange(2000), rng.randrange(5000)) for _ in range(20)])


def test_lengths_around_a_chunk_and_a_dma_call(held):
    chunk, call = 64 << 10, SimulatedTransport.chunk_bytes
    sizes = [(13, size) for size in (*around(chunk), *[call, call + 1] * (not held.is_slow))]
    check(held, random.Random(3), [*sizes, (chunk + 1, 1), (0, 0)])


def test_a_message_in_many_dma_calls(held, monkeypatch):
    monkeypatch.setattr(SimulatedTransport, "chunk_bytes", 256)
    monkeypatch.setattr("cipherpipe.transport.sim.transport._MOMENT_SECONDS", 0.001)
    lengths = 0, 1, 255, 256, 257, 1500
    check(held, random.Random(6), [(aad, size) for aad in lengths for size in lengths])
    name, key, iv = held.draw(random.Random(7))
    good = sealed(name, key, iv, noise(1500))
    with pytest.raises(cipherpipe.InvalidTag, match="message 1"):
        held.card.decrypt_many(name, [(key, iv, each) for each in (good, b"x" + good[1:], good)])


def test_blocks_of_all_ones_do_not_overflow_a_limb(held):
    """The hash takes the ciphertext, so make that all ones."""
    rng = random.Random(4)
    for _ in range(30):
        name, key, iv = held.draw(rng)
        ones = b"\xff" * 16 * rng.randrange(1, 50 * find_design(held.design).lanes)
        data = sealed(name, key, iv, ones)[:-16]
        assert held.card.encrypt(name, key, data, iv=iv, aad=ones) == sealed(
            name, key, iv, data, ones
        )


def test_any_changed_bit_is_refused(held):
    name, key, iv = held.draw(random.Random(5))
    parts = {"key": key, "iv": iv, "aad": noise(18)}
    parts["data"] = sealed(name, key, iv, noise(17), parts["aad"])
    for part, value in parts.items():
        for bit in range(0, 8 * len(value), 1 if part == "data" else 7):
            changed = (int.from_bytes(value) ^ 1 << bit).to_bytes(len(value))
            with pytest.raises(cipherpipe.InvalidTag, match="tag does not match"):
                held.card.decrypt(name, **parts | {part: changed})
    for part, changed in [
        ("aad", parts["aad"] + b"\0"),
        ("aad", None),
        ("data", parts["data"][1:]),
    ]:
        with pytest.raises(cipherpipe.InvalidTag):
            held.card.decrypt(name, **parts | {part: changed})
    assert held.card.decrypt(name, **parts) == noise(17)


SHORT_OF_FULL_RATE = {  # as docs/aead.md says of odd Stages
    "chacha20-poly1305-mixed-s1-w512": 110,
    "chacha20-poly1305-mixed-s3-w256": 120,
}


@pytest.mark.parametrize(("name", "rate"), SHORT_OF_FULL_RATE.items())
def test_the_predicted_rate_falls_short_with_odd_stages(name, rate):
    assert round(find_design(name).bits_per_clock) == rate


def test_rates_by_the_cards_counters(held):
    design = find_design(held.design)
    long, word_bits = design.lanes << 20, min(design.bus_bits, 128 * design.lanes)
    sizes = ["--size=64KiB"] if held.is_slow else [f"--size={long}", "--size=16KiB"]
    report = output_of("bench", "--json", "--design", design.name, "--direction=both", *sizes)
    rows = json.loads(report)["results"]
    assert len(rows) == 2 * len(sizes)
    top_rate = min(design.bits_per_clock, design.bus_bits)  # the core's message crosses the bus
    for row in rows:
        back_to_back = 8 * row["bytes"] * row["jobs_per_second"] / (1e6 * row["clock_mhz"])
        assert row["verified"] is True
        assert (
            row["latency_cycles"] == held.card.info()["latency_cycles"][str(max(design.key_bits))]
        )
        assert 0.99 * top_rate < row["core_bits_per_cycle"] <= top_rate
        if design.architecture == "basic":
            assert row["cycles"] / row["bytes"] < 1.4
        elif held.is_slow:
            assert row["bits_per_cycle"] > 0.99 * design.bits_per_clock
        elif row["bytes"] == long:
            assert row["bits_per_cycle"] >= 0.99 * SHORT_OF_FULL_RATE.get(design.name, word_bits)
        else:
            assert back_to_back >= {128: 100, 256: 170, 512: 230}[word_bits]


def test_selftest_passes(held):
    report = json.loads(output_of("selftest", "--json", "--device", f"sim:{held.design}"))
    assert report["passed"]
    assert {f"{name} refuses forgeries" for name in held.names} < {
        c["name"] for c in report["checks"]
    }
