"""An image with key slots through the whole path: its outputs, and its clocks with the guard's."""

import json

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import cipherpipe
from cipherpipe.shell import protocol
from cipherpipe.transport.sim.transport import SimulatedTransport
from support import aead_oracles, mode_oracles
from support.catalogue import SUITES
from support.command import output_of
from support.suites import keyed, noise

pytestmark = pytest.mark.slow

DESIGN = "aes-mixed-k16"
DEVICE = f"sim:{DESIGN}"


@pytest.fixture(scope="module")
def card():
    with cipherpipe.open(DEVICE) as opened:
        yield opened


def clocks_for_each(name, messages, monkeypatch):
    """From the first job's start to the last check's end, on a card that has none of the keys."""
    replies, receive = [], SimulatedTransport.receive

    def note(transport, into):
        count = receive(transport, into)
        replies.append(bytes(into[:count]))
        return count

    with cipherpipe.open(DEVICE) as card:
        card.encrypt_many(name, [(key[::-1], iv, b"another key") for key, iv, _ in messages[:16]])
        monkeypatch.setattr(SimulatedTransport, "receive", note)
        outputs = card.encrypt_many(name, messages)
    assert outputs == [
        Cipher(algorithms.AES(key), modes.CTR(iv)).encryptor().update(data)
        for key, iv, data in messages
    ]
    first = protocol.read_trailer(replies[0], len(messages[0][2]))
    last = protocol.read_trailer(replies[-1][-protocol.TRAILER_BYTES :])
    assert first.magic == last.magic == protocol.TRAILER_MAGIC
    return (last.end_clock - first.start_clock) / len(messages)


@pytest.mark.parametrize("bits", [128, pytest.param(192, marks=pytest.mark.sweep), 256])
def test_1000_small_jobs_that_cycle_through_16_keys_keep_80_percent(bits, monkeypatch):
    messages = [(noise(bits // 8, n % 16), noise(16, -n - 1), noise(1024, n)) for n in range(1000)]
    share = 1024 / 16 / clocks_for_each(f"aes-{bits}-ctr", messages, monkeypatch)
    print(f"aes-{bits}, 16 keys: {share:.1%} of a block a clock")
    assert 0.8 <= share <= 1


@pytest.mark.parametrize("bits", [128, pytest.param(192, marks=pytest.mark.sweep), 256])
def test_1000_jobs_of_4_kib_that_each_bring_a_new_key_keep_80_percent(bits, monkeypatch):
    messages = [(noise(bits // 8, n), noise(16, -n - 1), noise(4096, n)) for n in range(1000)]
    share = 4096 / 16 / clocks_for_each(f"aes-{bits}-ctr", messages, monkeypatch)
    print(f"aes-{bits}, a new key for each: {share:.1%} of a block a clock")
    assert 0.8 <= share <= 1


def check_many_keys(card, name, decrypt, keys):
    """Few keys at first, and then more than there are slots."""
    suite = SUITES[name]
    cases = [keyed(name, n % (3 if n < 12 else keys)) for n in range(12 + 2 * keys)]
    messages = [
        (case.key, noise(suite.iv_bytes, n) or None, noise(16 * (1 + n % 7), n))
        for n, case in enumerate(cases)
    ]
    if suite.mode.tag_bytes:
        sealed = [(key, iv, aead_oracles.sealed(name, key, iv, text)) for key, iv, text in messages]
        messages, wanted = (sealed, messages) if decrypt else (messages, sealed)
        expected = [data for _, _, data in wanted]
    else:
        expected = [mode_oracles.enciphered(suite, *message, decrypt) for message in messages]
    assert (card.decrypt_many if decrypt else card.encrypt_many)(name, messages) == expected


@pytest.mark.parametrize("decrypt", [False, True])
@pytest.mark.parametrize("mode", ["ecb", "ctr", "cbc", "cfb", "ofb", "xts"])
def test_each_message_may_have_its_own_key(card, mode, decrypt):
    check_many_keys(card, f"aes-192-{mode}", decrypt, keys=19)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("design", "names"),
    [
        ("aes-gcm-mixed-k16", ["aes-128-gcm", "aes-256-gcm"]),
        ("twofish-basic-lean-k2", ["twofish-128-ctr"]),
        ("3des-basic-lean-x2-k3+serpent-basic-lean-k5", ["des-ede-ecb", "serpent-128-ctr"]),
    ],
)
def test_each_cipher_of_an_image_has_slots_of_its_own(design, names):
    with cipherpipe.open(f"sim:{design}") as card:
        for name in 2 * names:
            check_many_keys(card, name, False, keys=19)
            if "gcm" in name:
                check_many_keys(card, name, True, keys=19)


def test_contexts_that_take_turns_keep_their_keys_on_the_card(card, monkeypatch):
    cases, data, trailers = [keyed("aes-256-ctr", n) for n in range(16)], noise(40), []
    contexts = [card.encryptor(case.name, case.key, iv=case.iv) for case in cases]
    outputs, read_trailer = [b""] * len(cases), protocol.read_trailer
    monkeypatch.setattr(
        protocol, "read_trailer", lambda *at: trailers.append(read_trailer(*at)) or trailers[-1]
    )
    for at in range(0, len(data), 10):
        trailers.clear()
        for n, context in enumerate(contexts):
            outputs[n] += context.update(data[at : at + 10])
    assert outputs == [case.raw(data) for case in cases]
    facts = card.info()
    with_a_schedule = facts["latency_cycles"]["256"] + facts["key_setup_cycles"]["256"]
    assert len(trailers) == 2 * len(cases)  # a job and its witness
    assert max(job.end_clock - job.start_clock for job in trailers) < with_a_schedule


def test_info_and_bench_show_the_slots_and_what_they_save():
    assert json.loads(output_of("info", "--device", DEVICE, "--json"))["slots"] == 16
    arguments = "bench", "--size=64", "-c", "aes-256-ctr", "--device"
    (row,) = json.loads(output_of(*arguments, DEVICE, "--json"))["results"]
    assert (row["key_slots"], row["cached_key_cycles"], row["verified"]) == (16, 0, True)
    assert 0 <= row["streamed_key_cycles"] < row["key_setup_cycles"] / 4
    assert b"to a cached key" in output_of(*arguments, DEVICE)
    (row,) = json.loads(output_of(*arguments, "sim:aes-mixed", "--json"))["results"]
    assert (row["key_slots"], row["cached_key_cycles"], row["streamed_key_cycles"]) == (
        1,
        None,
        None,
    )
