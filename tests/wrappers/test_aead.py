"""cp_axis_aead against outside libraries, and its answers to bad use."""

import pytest

from cipherpipe.catalogue.wrappers import Fault, Part
from wrappers.aead_messages import beats, from_pieces, output, sealed, transfer
from wrappers.bench import Bench, Key, stall_patterns

pytestmark = pytest.mark.slow

GCM, CHACHA = "aes-gcm-mixed", "chacha20-poly1305-mixed"
SMALL = "chacha20-poly1305-basic"
SMALL_OPTIONS = {"PassAad": 1, "LengthBits": 9}
EVERY_KIND = pytest.mark.parametrize("name", [GCM, CHACHA, SMALL])
OTHERS = ["aes-gcm-mixed-key128-s1", "aes-gcm-mixed-s9", "chacha20-poly1305-mixed-s1"]
OTHERS += ["chacha20-poly1305-mixed-s2", "chacha20-poly1305-basic-s3"]


def bench_of(name):
    return Bench(name, **SMALL_OPTIONS) if name == SMALL else Bench(name)


def new_key(bench, bits=None):
    return bench.rng.randbytes((bits or bench.rng.choice(bench.design.key_bits)) // 8)


def case(bench, key, way, aad_bytes, text_bytes):
    """A message to seal, to open, or to open with one bit changed; and what must come out."""
    rng = bench.rng
    nonce, aad, text = map(rng.randbytes, (12, aad_bytes, text_bytes))
    ciphertext, tag = sealed(bench.design, key, nonce, aad, text)
    passed, empty_ends = aad if bench.design.name == SMALL else b"", rng.random() < 0.3
    if way == "seal":
        return beats(rng, nonce, aad, text, None, empty_ends), output(ciphertext, tag, aad=passed)
    fault = Fault.NONE
    if way == "forge":
        tag, fault = (int.from_bytes(tag) ^ 1 << rng.randrange(128)).to_bytes(16), Fault.FORGED
    return beats(rng, nonce, aad, ciphertext, tag, empty_ends), output(text, b"", fault, passed)


def check(bench, key, cases, *stalls):
    sent, expected = zip(*cases, strict=True)
    assert bench.run([*[transfer(key)] * bool(key), *sent], *stalls).messages == list(expected)


@pytest.mark.parametrize(
    "name", [GCM, CHACHA, SMALL, *(pytest.param(name, marks=pytest.mark.sweep) for name in OTHERS)]
)
def test_equals_outside_libraries_under_random_stalls_and_lengths(name):
    with bench_of(name) as bench:
        rng, longest = bench.rng, 500 if "basic" in name else 7000
        for stalls in stall_patterns(rng):
            items, expected = [], []
            for bits in (bench.design.key_bits * 2)[:3]:
                items.append(transfer(key := new_key(bench, bits)))
                for most in rng.sample([1, 1, 17, 40, 70, 300, 300, longest], 8):
                    lengths = rng.randrange(rng.choice([1, 40, 40, 400])), rng.randrange(most)
                    sent, out = case(bench, key, rng.choice(["seal", "open", "forge"]), *lengths)
                    items.append(sent)
                    expected.append(out)
            assert bench.run(items, *stalls).messages == expected


@pytest.mark.parametrize("name", [GCM, CHACHA])
def test_every_count_of_blocks_round_the_sixteen_sums(name):
    with Bench(name) as bench:
        key, ways = new_key(bench), ("seal", "open")
        cases = [case(bench, key, ways[n % 2], 16 * (n % 7), 16 * (n - n % 7)) for n in range(36)]
        check(bench, key, cases)


@pytest.mark.parametrize("name", [GCM, CHACHA])
def test_many_empty_messages_wait_for_a_slow_receiver(name):
    with Bench(name) as bench:
        key, clocks = new_key(bench), iter(range(2**31))
        cases = [case(bench, key, way, 0, 0) for way in ("seal", "open", "forge") * 25]
        check(bench, key, cases, lambda: True, lambda: next(clocks) > 2500)


def test_a_change_to_any_bit_of_the_tag_is_found():
    with Bench(GCM) as bench:
        key, nonce = new_key(bench), bytes(12)
        tag = int.from_bytes(sealed(bench.design, key, nonce, b"", b"")[1])
        tags = [(tag ^ 1 << bit).to_bytes(16) for bit in range(128)]
        forged = output(b"", fault=Fault.FORGED)
        check(bench, key, [(beats(bench.rng, nonce, b"", b"", each), forged) for each in tags])


@EVERY_KIND
@pytest.mark.parametrize(("key", "fault"), [(None, Fault.NO_KEY), (Key(b"", 20), Fault.KEY_SIZE)])
def test_a_bad_key_refuses_every_message_until_a_good_one(name, key, fault):
    with bench_of(name) as bench:
        good = new_key(bench)
        sent = [case(bench, good, way, 20, 50)[0] for way in ("seal", "open")]
        messages = bench.run([*([transfer(good), key] if key else []), *sent]).messages
        assert messages == [output(b"", fault=fault)] * 2
        check(bench, good, [case(bench, good, "seal", 5, 40)])


A, T, G = Part.AAD, Part.TEXT, Part.TAG
# Whether it is opened, each beat's part and bytes, the bytes of text before the fault, and that.
MISTAKES = {
    "associated data after text": (False, [(T, 16), (A, 16), (T, 16)], 16, Fault.ORDER),
    "a tag when sealing": (False, [(T, 16), (G, 16)], 16, Fault.ORDER),
    "no tag when opening": (True, [(T, 16), (T, 16)], 16, Fault.ORDER),
    "only associated data when opening": (True, [(A, 16)], 0, Fault.ORDER),
    "text after the tag": (True, [(T, 16), (G, 16), (T, 16)], 16, Fault.ORDER),
    "two tags": (True, [(G, 16), (G, 16)], 0, Fault.ORDER),
    "an unknown part": (False, [(3, 16), (T, 16)], 0, Fault.ORDER),
    "a short tag": (True, [(T, 7), (G, 12)], 7, Fault.KEEP),
    "an empty tag": (True, [(T, 7), (G, 0)], 7, Fault.KEEP),
    "text after a partial beat": (False, [(T, 16), (T, 9), (T, 16)], 25, Fault.KEEP),
    "more after partial associated data": (False, [(A, 3), (A, 3), (T, 16)], 0, Fault.KEEP),
}


@pytest.mark.parametrize("name", [GCM, CHACHA])
def test_a_mistake_in_a_message_ends_it_with_a_fault_and_no_tag(name):
    with Bench(name) as bench:
        rng, key, nonce, cases = bench.rng, new_key(bench), bytes(range(12)), []
        stream = sealed(bench.design, key, nonce, b"", bytes(32))[0]
        for opening, parts, good, fault in MISTAKES.values():
            sent = from_pieces(rng, nonce, opening, [(part, bytes(size)) for part, size in parts])
            cases += [(sent, output(stream[:good], fault=fault)), case(bench, key, "open", 3, 20)]
        first, second = beats(rng, nonce, b"", bytes(32))
        ragged = [first, second._replace(keep=0xF0FF)]
        check(bench, key, [*cases, (ragged, output(stream[:16], fault=Fault.KEEP))])


@pytest.mark.parametrize("way", ["seal", "open"])
def test_each_part_must_be_shorter_than_its_limit(way):
    with bench_of(SMALL) as bench:
        key, limit = new_key(bench), 2 ** SMALL_OPTIONS["LengthBits"]
        cases = [case(bench, key, way, limit - 1, limit - 1)]
        for lengths in ((limit, 0), (0, limit), (3 * limit, 16), (0, 3 * limit)):
            sent, whole = case(bench, key, way, *lengths)
            cases.append((sent, whole[: limit // 16] + output(b"", fault=Fault.TOO_LONG)))
        check(bench, key, [*cases, case(bench, key, way, 1, 1)])


@EVERY_KIND
def test_a_reset_of_one_clock_at_any_time_drops_the_key_and_every_beat(name):
    with bench_of(name) as bench:
        rng = bench.rng
        for _ in range(5):
            key = new_key(bench)
            cases = [case(bench, key, way, 9, 150) for way in ("seal", "open") * 3]
            items = [transfer(key), *(sent for sent, _ in cases)]
            bench.run(items, receive=lambda: rng.random() < 0.2, clocks=rng.randrange(1, 500))
            bench.reset()
            assert not any(bench.pins.out.data)
            assert bench.run(items[1:2]).messages == [output(b"", fault=Fault.NO_KEY)]
        check(bench, key, cases[:2])
