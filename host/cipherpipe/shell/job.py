"""One job: its header, and what its trailer must say."""

import itertools
import os
from typing import NamedTuple

from cipherpipe import native
from cipherpipe.errors import DeviceError
from cipherpipe.modes.mode import Operation
from cipherpipe.modes.task import Task
from cipherpipe.shell import protocol
from cipherpipe.shell.protocol import padded

LONGEST_TRAIN = 4096  # of jobs that follow one, and take the ids after its own

# A random start, so that a reply left over from another process cannot pass for one of ours.
_job_numbers = itertools.count(int.from_bytes(os.urandom(4)), 1 + LONGEST_TRAIN)

_FLAWS = {  # as native/wire.h numbers them
    1: "a reply is out of step with its job: data was lost or repeated",
    2: "data was damaged on its way to the card",
    3: "data was damaged on its way from the card",
    4: "a tag was damaged on its way from the card",
}
_REFUSED = 256  # plus the status


class Job(NamedTuple):
    operation: Operation
    job_id: int
    length: int
    payload_bytes: int  # that travel each way, with their padding
    tag: bytes  # the one to check

    @staticmethod
    def new(operation: Operation, length: int, tag: bytes) -> "Job":
        travelling = 0 if operation is Operation.GENERATE else padded(length)
        return Job(operation, next(_job_numbers) % 2**32, length, travelling, tag)

    def write_header(
        self,
        into: memoryview,
        task: Task,
        position: int,
        aad_length: int,
        state_bytes: int = 0,
        slot: int = 0,
    ) -> None:
        lead = self.operation, self.job_id, self.length, task.suite.cipher.number
        rest = self.tag, aad_length, state_bytes, bool(state_bytes and task.bookmark.state)
        sectors = task.suite.mode.header_sectors(task)
        form = task.form.counter_block, task.form.short_tag
        iv = task.iv_at(position)
        protocol.write_header(into, *lead, task.key, iv, *rest, *sectors, *form, slot)

    def check_reply(self, trailer: bytes | memoryview, crc_in: int, crc_out: int) -> None:
        """After this, the only status but 0 is that of a forged message."""
        operation, job_id, length, _, tag = self
        if flaw := native.flaw_of(trailer, operation, job_id, length, tag, crc_in, crc_out):
            raise flawed(flaw)


def flawed(flaw: int) -> DeviceError:
    if flaw in _FLAWS:
        return DeviceError(_FLAWS[flaw])
    reason = protocol.REFUSALS.get(status := flaw - _REFUSED, f"status {status}")
    return DeviceError(f"the card refused a job: {reason}")
