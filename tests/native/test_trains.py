"""Messages that native code frames and checks, against the same ones put in one by one."""

import random
import struct

import pytest
from crc32c import crc32c

from cipherpipe import DeviceError
from cipherpipe.modes.task import Sectors, make_task
from cipherpipe.shell.batch import Batch
from cipherpipe.shell.job import LONGEST_TRAIN
from cipherpipe.transfer.messages import make_record
from support.aead_oracles import sealed
from support.model_card import ModelCard
from support.suites import keyed, noise

GCM = keyed("aes-128-gcm")


def record_of(case, message, decrypt=False, sectors=None):
    key, iv, data, *aad = message
    task = make_task(case.suite, decrypt, key, iv, sectors=sectors)
    return make_record(task, data, *(aad or [None]))


def used_batch(capacity):
    batch = Batch(capacity)
    for buffer in batch.buffers():
        buffer[:] = b"\xee" * len(buffer)
    return batch


def train_of(case, messages, capacity=1 << 16, in_place=False, **how):
    batch = used_batch(capacity)
    assert batch.add_record(record_of(case, messages[0], **how))
    return batch, batch.add_train(messages, 1, in_place)


def jobs_in(batch):
    """Each one's id, and the rest of it but for its header's CRC, which is checked here."""
    rest = bytes(batch.request)
    while rest:
        job_id, length, aad_length, crc = struct.unpack_from("<8x2I96xI8xI", rest)
        assert crc == crc32c(rest[:124])
        end = 128 + length + -length % 64 + aad_length + -aad_length % 64
        yield job_id, rest[:8] + rest[12:124] + rest[128:end]
        rest = rest[end:]


@pytest.mark.parametrize("decrypt", [False, True])
@pytest.mark.parametrize(
    ("name", "sectors"),
    [
        *((name, None) for name in ("aes-128-ecb", "des-ede3-ctr", "aes-256-cbc", "aes-256-gcm")),
        *((name, None) for name in ("chacha20", "chacha20-poly1305", "salsa20", "aes-256-xts")),
        ("aes-128-xts", Sectors(1024, 2)),
    ],
)
def test_a_train_is_on_the_wire_what_its_messages_would_be_singly(name, sectors, decrypt):
    case, rng, messages = keyed(name), random.Random(name), []
    mode, unit = case.suite.mode, case.suite.unit_bytes
    for _ in range(30):
        key = rng.randbytes(len(case.key)) if mode.again(record_task(case)) else case.key
        data = rng.randbytes(unit * rng.randrange(1, 200 // unit) + decrypt * mode.tag_bytes)
        aad = [rng.randbytes(rng.choice([0, 1, 64, 70]))] * bool(mode.tag_bytes and rng.random())
        kind = rng.choice([bytes, bytearray, memoryview])
        iv = case.iv and kind(rng.randbytes(len(case.iv)))
        messages.append((kind(key), iv, kind(data), *aad))
    how = {"decrypt": decrypt, "sectors": sectors}
    (train, count), singly = train_of(case, messages, **how), used_batch(1 << 16)
    assert all(singly.add_record(record_of(case, message, **how)) for message in messages)

    ids, jobs = zip(*jobs_in(train), strict=True)
    assert count == 29 and len(set(ids)) == 30
    assert list(jobs) == [job for _, job in jobs_in(singly)]
    assert len(train.reply) == len(singly.reply)
    assert train.last_job() == singly.last_job()


def record_task(case):
    return make_task(case.suite, False, case.key, case.iv)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("aes-128-ctr", {"key": bytes(16)}),
        ("aes-128-ctr", {"iv": None}),
        ("aes-128-ctr", {"iv": bytes(15)}),
        ("aes-128-ctr", {"iv": b"\xff" * 16}),  # it would wrap
        ("aes-128-ctr", {"data": b""}),
        ("aes-128-ctr", {"data": "text"}),
        ("aes-128-ctr", {"data": memoryview(bytes(128))[::2]}),
        ("aes-128-ctr", {"data": memoryview(bytes(128)).cast("P")}),
        ("aes-128-ctr", {"aad": b""}),
        ("aes-128-ecb", {"data": bytes(17)}),
        ("aes-128-ecb", {"iv": bytes(16)}),
        ("aes-128-xts", {"data": bytes(15)}),
        ("chacha20", {"iv": b"\xff" * 4 + bytes(12)}),
        ("chacha20", {"key": bytes(16)}),
        ("aes-128-gcm", {"aad": "text"}),
        ("aes-128-gcm", {"aad": b"", "more": b""}),
    ],
)
def test_a_train_ends_before_a_message_that_python_must_judge(name, change):
    case = keyed(name)
    usual = {"key": case.key, "iv": case.iv, "data": bytes(128)}
    messages = [tuple(each.values()) for each in (usual, usual, usual | change, usual)]
    assert train_of(case, messages)[1] == 1


@pytest.mark.parametrize(("capacity", "count"), [(64, 0), (192, 0), (256, 1), (384, 1), (448, 2)])
def test_a_train_fills_its_batch_to_the_last_byte_and_no_further(capacity, count):
    assert train_of(GCM, [(GCM.key, GCM.iv, bytes(64))] * 5, capacity)[1] == count


def test_no_two_jobs_share_an_id_though_a_train_is_as_long_as_can_be():
    messages = [(GCM.key, GCM.iv, b"")] * (LONGEST_TRAIN + 2)
    batch, count = train_of(GCM, messages, 1 << 20)
    assert batch.add_record(record_of(GCM, messages[-1])) and count == LONGEST_TRAIN
    assert len({job_id for job_id, _ in jobs_in(batch)}) == len(messages)


def test_clearing_wipes_every_key_of_a_train():
    case = keyed("chacha20-poly1305")
    messages = [(noise(32, -n - 1), case.iv, noise(n), noise(70 - n)) for n in range(70)]
    batch, _ = train_of(case, messages)
    assert all(key in bytes(batch.request) for key, *_ in messages)
    batch.clear()
    assert not any(key in bytes(batch.buffers()[0]) for key, *_ in messages)


def answered(messages, **how):
    batch, model = train_of(GCM, messages, **how)[0], ModelCard("aes-gcm-mixed")
    model.send(batch.request)
    model.receive(batch.reply)
    return batch


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("decrypt", [False, True])
def test_no_changed_bit_of_a_reply_gets_past_but_in_a_stamp(decrypt, in_place):
    texts = [b"lead", noise(70), b"", b"last"]
    seals = [sealed(GCM.name, GCM.key, GCM.iv, text, b"aad") for text in texts]
    given, wanted = (seals, texts) if decrypt else (texts, seals)
    messages = [(GCM.key, GCM.iv, data, b"aad") for data in given]
    batch = answered(messages, decrypt=decrypt, in_place=in_place)
    sound, unnoticed = bytes(batch.reply), set()
    for bit in range(8 * len(sound)):
        batch.reply[:] = sound
        batch.reply[bit // 8] ^= 1 << bit % 8
        try:
            assert batch.results()[0].whole() == wanted
            unnoticed.add(bit // 8)
        except DeviceError:
            pass
    trailers = 64, 256, 320, 448
    assert unnoticed == {start + at for start in trailers for at in (7, *range(24, 40))}


@pytest.mark.parametrize("in_place", [False, True])
def test_a_forged_message_is_none_and_its_text_is_wiped(in_place):
    texts = [noise(40, n) for n in range(3)]
    seals = [sealed(GCM.name, GCM.key, GCM.iv, text) for text in texts]
    seals[1] = seals[1][:-1] + bytes([seals[1][-1] ^ 1])
    batch = answered([(GCM.key, GCM.iv, data) for data in seals], decrypt=True, in_place=in_place)
    assert texts[1] in bytes(batch.reply)
    assert batch.results()[0].whole() == [texts[0], None, texts[2]]
    assert texts[1] not in bytes(batch.reply)


def test_a_train_asks_for_no_state_of_a_stream():
    case = keyed("trivium")
    batch, _ = train_of(case, [(case.key, case.iv, b"text")] * 2)
    (_, lead), (_, follower) = jobs_in(batch)
    assert (lead[114], len(lead), follower[114], len(follower)) == (1, 248, 0, 184)
