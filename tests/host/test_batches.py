"""What fits in a batch, what it puts on the wire, and which replies it believes."""

import struct

import pytest

from cipherpipe import DeviceError
from cipherpipe.modes.mode import Operation
from cipherpipe.modes.questions import record_of
from cipherpipe.modes.task import make_task
from cipherpipe.shell.batch import Batch, job_bytes
from cipherpipe.shell.job import Job
from cipherpipe.shell.protocol import Trailer
from support.model_card import refused
from support.suites import keyed


def task_of(name):
    case = keyed(name)
    return make_task(case.suite, False, case.key, case.iv)


CTR, GCM = task_of("aes-128-ctr"), task_of("aes-128-gcm")


@pytest.fixture
def used_batch():
    """An earlier job has left its data all over it."""
    batch = Batch(1024)
    batch.add_record(record_of(CTR, b"\xee" * 1024))
    batch.clear()
    return batch


@pytest.mark.parametrize(
    ("aad", "data", "size"), [(0, 0, 128), (1, 0, 192), (0, 64, 192), (64, 65, 320)]
)
def test_a_message_takes_a_header_and_whole_units(aad, data, size):
    record, batch = record_of(GCM, bytes(data), bytes(aad)), Batch(192)
    assert batch.add_record(record)
    assert len(batch.request) == job_bytes(record) == size


@pytest.mark.parametrize(("size", "fits"), [(64, True), (65, False)])
def test_a_batch_is_filled_to_its_last_byte_and_no_further(size, fits):
    batch = Batch(256, spare=1024)
    assert batch.add_record(record_of(CTR, b"first"))
    assert len(batch.space(CTR, 0)) == 64
    assert len(batch.space(CTR, 21)) == 59  # the job starts at byte 16
    assert batch.add_record(record_of(CTR, bytes(size))) is fits
    assert len(batch) == (2 if fits else 1)


def test_what_is_reserved_is_not_offered_until_the_batch_is_cleared():
    batch = Batch(256)
    batch.reserve(192)
    assert len(batch.space(CTR, 0)) == 64
    batch.reserve(1000)
    assert not batch.space(CTR, 0)
    batch.clear()
    assert len(batch.space(CTR, 0)) == 256


def test_a_message_is_padded_with_zeros_and_never_with_earlier_data(used_batch):
    used_batch.add_record(record_of(GCM, b"text", b"aad"))
    assert used_batch.request[128:] == b"aad".ljust(64, b"\0") + b"text".ljust(64, b"\0")


def test_so_is_a_job_that_starts_inside_a_block(used_batch):
    used_batch.add_spare(record_of(CTR, b"text"), position=21)
    assert used_batch.request[128:] == (bytes(5) + b"text").ljust(64, b"\0")


def test_a_generated_job_is_a_header_out_and_a_trailer_back():
    batch = Batch(64)
    batch.add_generated(CTR, 1 << 30)
    assert (len(batch.request), len(batch.reply)) == (128, 64)


TAG, TAG_CHECK = bytes(range(16)), bytes([8]) * 8
NO_TAG = {"tag": bytes(16), "tag_check": bytes(8)}
OTHER_TAG = {"tag": TAG[::-1]}
OUT_OF_STEP = "a reply is out of step with its job: data was lost or repeated"
BAD_TAG = "a tag was damaged on its way from the card"


def check(operation, changes):
    job = Job.new(operation, 20, TAG if operation is Operation.OPEN else b"")._replace(job_id=5)
    sound = Trailer(b"CPTR", 1, operation, 0, job.job_id, 20, 111, 222, 0, 0, TAG, TAG_CHECK)
    trailer = struct.pack("<4s3Bx4I2Q16s8s", *sound._replace(**changes))
    job.check_reply(trailer, crc_in=111, crc_out=222)


@pytest.mark.parametrize(
    ("operation", "changes", "message"),
    [
        (Operation.CTR, {"magic": b"CPJB"}, OUT_OF_STEP),
        (Operation.CTR, {"length": 21}, OUT_OF_STEP),
        (Operation.CTR, {"job_id": 6}, OUT_OF_STEP),
        (Operation.CTR, {"version": 2}, OUT_OF_STEP),
        (Operation.CTR, {"operation": 1}, OUT_OF_STEP),
        (Operation.CTR, {"crc_in": 0}, "data was damaged on its way to the card"),
        (Operation.CTR, {"crc_out": 0}, "data was damaged on its way from the card"),
        (Operation.OPEN, {"status": 3}, "the card refused a job: it lacks this key size"),
        (Operation.SEAL, {"status": 7, **NO_TAG}, "the card refused a job: status 7"),
        (Operation.SEAL, {"tag_check": bytes(8)}, BAD_TAG),
        (Operation.OPEN, {"tag_check": bytes(8)}, BAD_TAG),
        (Operation.OPEN, OTHER_TAG, BAD_TAG),
        (Operation.OPEN, NO_TAG, BAD_TAG),  # a forgery whose status was lost
        (Operation.OPEN, {"status": 7}, BAD_TAG),  # a true message that gained one
    ],
)
def test_a_reply_is_refused_for_what_is_wrong_with_it(operation, changes, message):
    check(operation, {})
    with refused(DeviceError, message):
        check(operation, changes)
