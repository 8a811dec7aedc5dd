"""The modes' arithmetic at its edges, and the advice for a name that is no cipher's."""

import pytest

from cipherpipe import UsageError
from cipherpipe.modes import ctr
from cipherpipe.modes.suites import find_suite
from cipherpipe.modes.task import make_task
from cipherpipe.transfer.many import Call
from support.model_card import refused
from support.oracles import reference
from support.suites import keyed


def task_of(name, iv=None):
    case = keyed(name)
    return make_task(case.suite, False, case.key, iv or case.iv)


def encipher(task, data, position=0):
    return reference(task.suite.cipher.name, task.key, data)


@pytest.mark.parametrize(("size", "taken"), [(0, []), (1, [-2]), (16, [-2, -1]), (17, [-2, -1, 0])])
def test_a_message_takes_each_counter_block_that_it_touches_and_no_other(size, taken):
    def is_refused_beside(counter):
        given = (-2, bytes(size)), (counter, b"x")
        messages = [(case.key, (first % 2**64).to_bytes(8), data) for first, data in given]
        try:
            Call(case.suite, False, None, lambda *_: None).many(messages)
        except UsageError:
            return True
        return False

    case = keyed("des-ede3-ctr")
    assert list(filter(is_refused_beside, range(-4, 3))) == taken


def test_a_job_is_never_longer_than_its_header_can_say():
    task = task_of("aes-128-ctr")
    assert task.suite.mode.longest_job(task, 0) == 0xFFFFFFFF


@pytest.mark.parametrize(("position", "size"), [(0, 128), (1, 127), (127, 1), (128, 64 << 32)])
def test_a_chacha20_job_ends_where_its_counter_does(position, size):
    task = task_of("chacha20", (2**32 - 2).to_bytes(4, "little") + bytes(12))
    assert task.suite.mode.longest_job(task, position) == size


@pytest.mark.parametrize("size", [1, 64, 135])
def test_the_bench_expects_ctrs_key_stream_across_its_pieces(monkeypatch, size):
    monkeypatch.setattr(ctr, "PIECE_BYTES", 64)
    task = task_of("aes-128-ctr")
    expected = b"".join(task.suite.mode.bench_output(task, size, encipher))
    assert expected == keyed("aes-128-ctr").raw(bytes(size))


@pytest.mark.parametrize("blocks", [1, 257, 600])
def test_the_bench_gives_ecb_257_blocks_in_turn_and_expects_their_ciphertext(blocks):
    task = task_of("aes-128-ecb")
    given = task.suite.mode.bench_input(task, 16 * blocks, None)
    assert len(given) == 16 * blocks
    assert len({given[at : at + 16] for at in range(0, len(given), 16)}) == min(blocks, 257)
    expected = b"".join(task.suite.mode.bench_output(task, len(given), encipher))
    assert expected == encipher(task, given)


def test_the_card_makes_its_own_traffic_for_ecb_in_ctr():
    suite = find_suite("aes-192-ecb")
    assert suite.mode.generating(suite) == find_suite("aes-192-ctr")


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("aes-128", "aes-128 names no mode: add one of -ctr, -ecb, -cbc, -cfb, -ofb, -xts"),
        (
            "aes-256-ccm",
            "CCM mode is not offered for aes-256, and none of its modes detects tampering: "
            "use `cipherpipe seal`, or AES-GCM or ChaCha20-Poly1305 in the library",
        ),
        ("aes-256-ctrr", "unknown cipher name: did you mean aes-256-ctr?"),
        ("klein-80-ctrr", "unknown cipher name: did you mean klein-80-ctr?"),
        (
            "aes-512-cbc",
            "unknown cipher name: the key sizes are aes-128, aes-192 and aes-256, "
            "then a mode such as -ctr or -cbc",
        ),
        (
            "twofish-512-xts",
            "an XTS name gives the size of each of its two keys: use twofish-256-xts for 512 bits "
            "in all, or -128-xts for 256",
        ),
    ],
)
def test_the_advice_fits_the_slip(typed, advice):
    with refused(UsageError, advice):
        find_suite(typed)
