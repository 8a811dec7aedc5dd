"""What is Phelix's own, through the whole shell. test_messages.py holds it to the rest."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import cipherpipe
from cipherpipe import InvalidTag, UsageError
from cipherpipe.bench import counters
from cipherpipe.catalogue.designs import find_design
from cipherpipe.modes.mode import Operation
from cipherpipe.modes.suites import find_suite
from cipherpipe.shell import protocol, registers
from cipherpipe.shell.identity import read_field
from cipherpipe.shell.protocol import HEADER_BYTES, TRAILER_BYTES, padded
from cipherpipe.transport.dma import allocate
from cipherpipe.transport.sim.transport import SimulatedTransport
from support.aead_oracles import sealed
from support.catalogue import AEADS
from support.phelix_vectors import phelix_vectors
from support.suites import link_of, noise

pytestmark = pytest.mark.slow

PHELIX = AEADS["phelix"]
KEY, NONCE = noise(32), noise(16)


@pytest.fixture(params=PHELIX.designs)
def design(request):
    return find_design(request.param)


@pytest.fixture
def each_card(design):
    with cipherpipe.open(f"sim:{design.name}") as card:
        yield card


@pytest.fixture
def card():
    with cipherpipe.open(f"sim:{PHELIX.default_design}") as card:
        yield card


def test_published_vectors_with_the_sizes_that_the_card_takes(each_card):
    stored = (key.vector for key in PHELIX.keys)
    vectors = [(each.key, each.iv, each.aad, each.plaintext, each.ciphertext) for each in stored]
    vectors += [
        (key, nonce, aad, plaintext, ciphertext + tag)
        for key, nonce, aad, plaintext, ciphertext, tag in phelix_vectors()
        if 8 * len(key) in PHELIX.rounds and len(tag) == 16
    ]
    assert len(vectors) in (3, 3 + 71)
    for key, nonce, aad, plaintext, message in vectors:
        assert each_card.encrypt("phelix", key, plaintext, iv=nonce, aad=aad) == message
        assert each_card.decrypt("phelix", key, message, iv=nonce, aad=aad) == plaintext


def test_lengths_around_every_piece_word_and_unit(each_card):
    rng, lengths = random.Random(1), [*range(10), *range(12, 21), *range(59, 70)]
    messages = [
        tuple(map(rng.randbytes, (rng.choice((16, 24, 32)), 16, size, aad_bytes)))
        for size, aad_bytes in itertools.product(lengths, lengths)
    ]
    expected = [sealed("phelix", *message) for message in messages]
    assert each_card.encrypt_many("phelix", messages) == expected
    made = [(key, iv, it, aad) for (key, iv, _, aad), it in zip(messages, expected, strict=True)]
    assert each_card.decrypt_many("phelix", made) == [message[2] for message in messages]


def test_a_message_longer_than_a_batch(card):
    data, aad = noise(SimulatedTransport.chunk_bytes + 5), noise(70)
    message = sealed("phelix", KEY, NONCE, data, aad)
    assert card.encrypt("phelix", KEY, data, iv=NONCE, aad=aad) == message
    assert card.decrypt("phelix", KEY, message, iv=NONCE, aad=aad) == data


def test_each_changed_bit_is_refused_and_leaves_no_plaintext_in_the_buffers(card):
    text = b"attack at dawn, by the bridge"
    parts = {"key": KEY, "iv": NONCE, "aad": noise(5)}
    parts["data"] = sealed("phelix", KEY, NONCE, text, parts["aad"])
    for part, value in parts.items():
        for bit in range(8 * len(value)):
            changed = (int.from_bytes(value) ^ 1 << bit).to_bytes(len(value))
            with pytest.raises(InvalidTag, match="tag does not match"):
                card.decrypt("phelix", **parts | {part: changed})
            assert not any(text[:8] in bytes(batch._replies[:4096]) for batch in _batches(card))
    assert card.decrypt("phelix", **parts) == text
    assert any(text in bytes(batch._replies[:4096]) for batch in _batches(card))


def _batches(card):
    return link_of(card)._batches


@pytest.mark.parametrize(
    ("name", "key_bytes", "nonce_bytes", "cause"),
    [
        ("phelix", 20, 16, "key of 16 or 24 or 32 bytes, not 20"),
        ("phelix", 0, 16, "key of 16 or 24 or 32 bytes, not 0"),
        ("phelix-128", 24, 16, "key of 16 bytes, not 24.*use phelix-192"),
        ("phelix-192", 32, 16, "key of 24 bytes, not 32"),
        ("phelix", 32, 12, "IV of 16 bytes, not 12"),
        ("phelix", 16, 17, "IV of 16 bytes, not 17"),
    ],
)
def test_a_wrong_length_is_refused_with_both_lengths(card, name, key_bytes, nonce_bytes, cause):
    for call in (card.encrypt, card.decrypt):
        with pytest.raises(UsageError, match=cause):
            call(name, bytes(key_bytes), bytes(20), iv=bytes(nonce_bytes))


def test_one_call_cannot_use_a_nonce_twice(card):
    messages = [(KEY, NONCE, b"one"), (KEY[:16], NONCE, b"two"), (KEY, NONCE[::-1], b"three")]
    assert card.encrypt_many("phelix", messages) == [sealed("phelix", *each) for each in messages]
    for again in (b"one", b"four", b""):
        with pytest.raises(UsageError, match="messages 0 and 3 have the same key and nonce"):
            card.encrypt_many("phelix", [*messages, (KEY, NONCE, again)])


def test_it_cannot_be_streamed(card):
    with pytest.raises(UsageError, match="cannot be streamed"):
        card.decryptor("phelix", KEY, iv=NONCE)


@pytest.mark.parametrize("decrypt", [False, True])
@pytest.mark.parametrize("wrong_byte", [None, 3, -1], ids=["sound", "text", "tag"])
def test_bench_is_verified_only_if_the_card_opens_what_it_sealed(
    card, monkeypatch, decrypt, wrong_byte
):
    def encipher(link, task, data, position):
        output = bytearray(sound(link, task, data, position))
        if wrong_byte and task.decrypt == (wrong_byte > 0):
            output[wrong_byte] ^= 1
        return bytes(output)

    sound, task = counters.encipher, counters.bench_task(find_suite("phelix"), decrypt)
    monkeypatch.setattr(counters, "encipher", encipher)
    assert counters.time_job(link_of(card, "phelix"), task, 1000).verified == (not wrong_byte)


def job(operation, data=b"", aad=b"", **fields):
    """With ones for padding, where the library would send zeros."""
    header = memoryview(bytearray(HEADER_BYTES))
    fields = {"cipher": PHELIX.number, "key": KEY, "iv": NONCE} | fields
    protocol.write_header(header, operation, 1, len(data), aad_length=len(aad), **fields)
    request = b"".join([header, *(each.ljust(padded(len(each)), b"\xff") for each in (aad, data))])
    return request, padded(len(data))


def replies(card, jobs):
    """Each job's padded payload and its trailer, past all of the library's checks."""
    sent = allocate(sum(len(request) for request, _ in jobs))
    received = allocate(sum(size + TRAILER_BYTES for _, size in jobs))
    sent[:] = b"".join(request for request, _ in jobs)
    transport = link_of(card, "phelix").transport
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(transport.send, sent)
        assert transport.receive(received) == len(received)
        assert sending.result() == len(sent)
    at, found = 0, []
    for _, size in jobs:
        found.append((bytes(received[at : at + size]), protocol.read_trailer(received, at + size)))
        at += size + TRAILER_BYTES
    return found


def test_the_card_keeps_the_rules_of_authenticated_jobs(each_card):
    text, aad = noise(70), noise(9)
    message = sealed("phelix", KEY, NONCE, text, aad)
    body, tag, none = message[:-16], message[-16:], bytes(16)
    good = job(Operation.SEAL, text, aad), (body, 0, tag)
    cases = [
        (job(Operation.OPEN, body, aad, tag=tag), (text, 0, tag)),
        (job(Operation.OPEN, body, aad, tag=tag[::-1]), (text, protocol.FORGED, none)),
        (job(Operation.CTR, text), (b"", 1, none)),
        (job(Operation.STREAM, text, aad), (b"", 1, none)),
        (job(Operation.SEAL, text, aad, cipher=6), (b"", 2, none)),
        (job(Operation.OPEN, body, aad, key=KEY[:20], tag=tag), (b"", 3, none)),
        (job(Operation.SEAL, aad=aad, key=b""), (b"", 3, none)),
        (job(Operation.SEAL, text, aad, resume=True), (b"", 6, none)),
    ]
    cases += [each for case in cases for each in (good, case)] + [good]
    found = replies(each_card, [each for each, _ in cases])
    for (payload, trailer), (_, (output, status, new_tag)) in zip(found, cases, strict=True):
        assert payload == output.ljust(len(payload), b"\0")
        tag_check = bytes(a ^ b for a, b in zip(new_tag[:8], new_tag[8:], strict=True))
        assert (trailer.status, trailer.tag, trailer.tag_check) == (status, new_tag, tag_check)


def test_a_long_job_has_the_cores_rate_whatever_its_key_and_its_verdict(design, each_card):
    def clocks(*jobs):
        ((_, trailer),) = replies(each_card, jobs)
        return trailer.end_clock - trailer.start_clock

    size = 16 << 10
    message = sealed("phelix", KEY, NONCE, noise(size))
    (long,) = {
        clocks(job(Operation.SEAL, bytes(size), key=bytes(16))),
        clocks(job(Operation.OPEN, message[:-16], tag=message[-16:])),
        clocks(job(Operation.OPEN, message[:-16], tag=bytes(16))),
    }
    assert long - clocks(job(Operation.SEAL, bytes(size // 2))) == 4 * size / design.bits_per_clock
    assert long - 8 * size / design.bits_per_clock < 150
    assert read_field(link_of(each_card).transport, registers.MEASURED_LATENCY_CLOCKS) == 1
