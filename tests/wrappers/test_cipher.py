"""cp_axis_cipher against outside libraries, and its answers to bad use."""

import pytest

from cipherpipe.catalogue import wrappers
from cipherpipe.catalogue.designs import catalogue
from cipherpipe.catalogue.wrappers import Fault
from wrappers.bench import Beat, Bench, Key, stall_patterns, text_of
from wrappers.cipher_messages import Use, beats, every_use, new_iv, use

pytestmark = pytest.mark.slow

FULL_RATE = "aes-outer-key128"  # every mode, unrolled
LEAN = "present-compact"  # ECB and CTR, and no inverse
# With those: folded with two lanes, each way to a key stream, and a slow one.
QUICK = [FULL_RATE, LEAN, "aes-basic-x2", "chacha20-mixed", "salsa20-4h", "trivium-b8"]
WIDE = ["aes-basic-x4", "3des-basic-x8", "trivium-b512", "aes-mixed", "chacha20-mixed-u1-s3"]


def one_of_each_core():
    largest_first = sorted(catalogue().values(), key=lambda d: (d.decrypt, -d.unroll * d.lanes))
    designs = {design.core: design for design in largest_first if design.engine != "aead"}
    return [design.name for design in designs.values()]


def designs():
    names = dict.fromkeys([*QUICK, *WIDE, *one_of_each_core()])
    return [pytest.param(name, marks=() if name in QUICK else pytest.mark.sweep) for name in names]


def shape(message):
    return [(len(beat.data), beat.last) for beat in message]


@pytest.mark.parametrize("name", designs())
def test_equals_outside_libraries_under_random_stalls_and_lengths(name):
    with Bench(name) as bench:
        design, rng, size = bench.design, bench.rng, bench.beat_bytes
        is_fast = design.bits_per_clock >= 8 * size
        for send, receive in stall_patterns(rng):
            items, sent, expected = [], [], []
            for each in every_use(design, rng):
                items.append(each.transfer)
                is_parallel = each.mode in ("ctr", "ecb", "xts")
                longest = 200 if is_fast and is_parallel else 12
                lengths = [rng.randrange(most * size) for most in (1, 2, 3, 6, longest)]
                for length in rng.sample([*lengths, 0, rng.randrange(1, 4) * size], 7):
                    iv, data = new_iv(design, rng), rng.randbytes(each.fitting(length))
                    sent.append(beats(bench, iv, data, empty_last=rng.random() < 0.3))
                    items.append(sent[-1])
                    expected.append(each.expected(iv, data))
            messages = bench.run(items, send, receive).messages
            assert list(map(text_of, messages)) == expected
            assert list(map(shape, messages)) == list(map(shape, sent))
            assert not any(beat.user for message in messages for beat in message)


@pytest.mark.parametrize(
    "name", [FULL_RATE, "aes-basic-x2", pytest.param("aes-basic-x4", marks=pytest.mark.sweep)]
)
@pytest.mark.parametrize("decrypt", [False, True])
def test_xts_steals_at_every_length(name, decrypt):
    with Bench(name) as bench:
        each, rng = use(bench.design, bench.rng, "xts", decrypt), bench.rng
        lengths = range(16, 2 * bench.beat_bytes + 17)
        texts = [(rng.randbytes(16), rng.randbytes(length)) for length in lengths]
        run = bench.run([each.transfer, *(beats(bench, *text) for text in texts)])
        assert list(map(text_of, run.messages)) == [each.expected(*text) for text in texts]


@pytest.mark.parametrize("name", [FULL_RATE, "aes-basic-x2", LEAN])
def test_ctr_wraps_round_the_whole_block_as_the_libraries_do(name):
    with Bench(name) as bench:
        each, data = use(bench.design, bench.rng), bench.rng.randbytes(100)
        iv = b"\xff" * (bench.design.cipher.block_bytes - 1) + b"\xfd"
        [message] = bench.run([each.transfer, beats(bench, iv, data)]).messages
        assert text_of(message) == each.expected(iv, data)


def refused(sent, fault, good=b"", size=16):
    """The output when `good` is all that is given before the fault."""
    given = [Beat(good[at : at + size]) for at in range(0, len(good), size)]
    return given + [Beat(b"", beat.last, fault) for beat in sent[len(given) :]]


def check_recovery(bench, each, with_key):
    iv, data = new_iv(bench.design, bench.rng), bench.rng.randbytes(48)
    [message] = bench.run([each.transfer] * with_key + [beats(bench, iv, data)]).messages
    assert text_of(message) == each.expected(iv, data)


@pytest.mark.parametrize(
    ("name", "key", "fault"),
    [
        (FULL_RATE, None, Fault.NO_KEY),
        ("trivium-b8", None, Fault.NO_KEY),
        ("chacha20-mixed", None, Fault.NO_KEY),
        (FULL_RATE, Key(bytes(range(32)), wrappers.key_user(32)), Fault.KEY_SIZE),
        (FULL_RATE, Key(b"", wrappers.key_user(0, "ofb")), Fault.KEY_SIZE),
        ("salsa20-4h", Key(bytes(range(24)), wrappers.key_user(24)), Fault.KEY_SIZE),
        (FULL_RATE, Key(bytes(range(16)), 6 << 8 | 16), Fault.MODE),
        (LEAN, Key(bytes(range(16)), wrappers.key_user(16, "cbc")), Fault.MODE),
        (LEAN, Key(bytes(range(16)), wrappers.key_user(16, "ecb", decrypt=True)), Fault.MODE),
        ("trivium-b8", Key(bytes(range(10)), wrappers.key_user(10, "ecb")), Fault.MODE),
        *(
            ("aes-basic-x2", Use(None, "xts", bytes(range(size)) * 2).transfer, Fault.EQUAL_KEYS)
            for size in (16, 24, 32)
        ),
    ],
)
def test_a_bad_key_refuses_every_message_until_a_good_one(name, key, fault):
    with Bench(name) as bench:
        good = use(bench.design, bench.rng)
        sent = [beats(bench, b"", bench.rng.randbytes(length)) for length in (70, 0, 5)]
        messages = bench.run([*([good.transfer, key] if key else []), *sent]).messages
        assert messages == [refused(message, fault) for message in sent]
        check_recovery(bench, good, with_key=True)


@pytest.mark.parametrize("size", [16, 24, 32])
def test_xts_takes_keys_that_differ_in_their_last_bit_and_decrypts_under_equal_ones(size):
    with Bench("aes-basic-x2") as bench:
        half = bench.rng.randbytes(size)
        nearly = half[:-1] + bytes([half[-1] ^ 0x80])
        check_recovery(bench, Use(bench.design, "xts", half + nearly), with_key=True)
        check_recovery(bench, Use(bench.design, "xts", half * 2, decrypt=True), with_key=True)


@pytest.mark.parametrize("decrypt", [False, True])
@pytest.mark.parametrize(("mode", "length"), [("ecb", 37), ("cbc", 47), ("ecb", 1), ("xts", 15)])
def test_a_partial_block_is_refused(mode, length, decrypt):
    with Bench(FULL_RATE) as bench:
        each, iv = use(bench.design, bench.rng, mode, decrypt), bench.rng.randbytes(16)
        sent = beats(bench, iv, data := bench.rng.randbytes(length))
        good = each.expected(iv, data[: length // 16 * 16])
        [message] = bench.run([each.transfer, sent]).messages
        assert message == refused(sent, Fault.PARTIAL_BLOCK, good)
        check_recovery(bench, each, with_key=False)


@pytest.mark.parametrize("mode", ["ctr", "ofb", "xts"])
@pytest.mark.parametrize(
    ("place", "keep"), [(2, 0x00FF), (2, 0), (0, 0x7FFF), (4, 0xFF0F), (4, 0xFFFE), (4, 0x0002)]
)
def test_a_gap_in_tkeep_is_refused(mode, place, keep):
    with Bench(FULL_RATE) as bench:
        each, iv = use(bench.design, bench.rng, mode), bench.rng.randbytes(16)
        sent = beats(bench, iv, data := bench.rng.randbytes(80))
        sent[place] = sent[place]._replace(keep=keep)
        [message] = bench.run([each.transfer, sent]).messages
        assert message == refused(sent, Fault.KEEP, each.expected(iv, data[: 16 * place]))
        check_recovery(bench, each, with_key=False)


@pytest.mark.parametrize("name", ["chacha20-mixed", "salsa20-4h"])
def test_a_block_counter_may_reach_its_end_but_not_wrap(name):
    with Bench(name) as bench:
        each, data = use(bench.design, bench.rng), bench.rng.randbytes(250)
        nonce = bench.rng.randbytes(12)
        iv = b"\xfe\xff\xff\xff" + nonce if "chacha" in name else nonce[:8] + b"\xfe" + b"\xff" * 7
        sent = [beats(bench, iv, data[:length], empty_last=True) for length in (128, 129, 250)]
        whole, *others = bench.run([each.transfer, *sent]).messages
        good = each.expected(iv, data[:128])
        assert text_of(whole) == good and whole[-1] == Beat(b"", True)
        assert others == [refused(message, Fault.TOO_LONG, good) for message in sent[1:]]
        check_recovery(bench, each, with_key=False)


@pytest.mark.sweep
def test_a_data_unit_of_xts_ends_at_16_mib():
    with Bench("aes-outer-key128-x4") as bench:
        each, data = use(bench.design, bench.rng, "xts"), bytes(2**24)
        [message] = bench.run([each.transfer, beats(bench, bytes(16), data + bytes(16))]).messages
        assert text_of(message) == each.expected(bytes(16), data)
        assert message[-1] == Beat(b"", True, Fault.TOO_LONG)


@pytest.mark.parametrize("name", [FULL_RATE, "aes-basic-x2", "chacha20-mixed", "salsa20-4h"])
def test_a_reset_of_one_clock_at_any_time_drops_the_key_and_every_beat(name):
    with Bench(name) as bench:
        rng = bench.rng
        for each in every_use(bench.design, rng):
            sent = [beats(bench, new_iv(bench.design, rng), rng.randbytes(100)) for _ in range(9)]
            items = [each.transfer, *sent]
            bench.run(items, receive=lambda: rng.random() < 0.2, clocks=rng.randrange(1, 300))
            bench.reset()
            assert not any(bench.pins.out.data)
            assert bench.run(sent[:1]).messages == [refused(sent[0], Fault.NO_KEY)]
        check_recovery(bench, each, with_key=True)


def test_a_key_that_is_always_on_offer_does_not_starve_the_messages():
    with Bench(FULL_RATE) as bench:
        each, data = use(bench.design, bench.rng), bench.rng.randbytes(40)
        bench.offer_key(each.transfer)
        bench.holds_key = True
        messages = bench.run([beats(bench, bytes(16), data)] * 3).messages
        assert list(map(text_of, messages)) == [each.expected(bytes(16), data)] * 3
