"""One file through a cluster. Its workers write into the output's draft, each part in its place."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from distributed import Future

from cipherpipe.cluster import orders, parts, shared_files
from cipherpipe.cluster.connection import Connection
from cipherpipe.cluster.dealer import Dealer, Work
from cipherpipe.cluster.members import CARD, Member
from cipherpipe.cluster.parts import PAGE_BYTES, Part
from cipherpipe.cluster.worker import Failure, run_order
from cipherpipe.errors import DataError, FileError, UsageError, WrongAnswers
from cipherpipe.files.sink import Sink
from cipherpipe.files.source import Source
from cipherpipe.files.wording import trying_to
from cipherpipe.modes.task import Task
from cipherpipe.transfer.streams import Stream

_WORK = Work(
    room=lambda member: 2 if member.device else 0,  # one on the card, and one ready for it
    nobody="has no worker with a card: start one with `cipherpipe cluster worker`",
    overdue_seconds=30,
)
_SHARING = "every host needs the same storage at the same path, and must run as the same user"


class FileJob:
    """What the source has yet to give follows what the sink has been given, such as a salt."""

    def __init__(self, task: Task, source: Source, sink: Sink, *, offset: int, pad: bool) -> None:
        Stream(task, source, offset=offset, pad=pad)  # which checks the offset and the length
        self._task, self._source, self._sink = task, source, sink
        self._offset, self._pad = offset, pad
        self._input, self._draft = (
            shared_files.shared_input(source),
            shared_files.shared_draft(sink),
        )
        assert source.status
        self._input_at, self._draft_at = source.tell(), sink.count
        self._size = source.status.st_size - self._input_at
        longest = self._draft_at + self._size + task.suite.block_bytes
        self._next_receipt_at = parts.rounded_up(longest, PAGE_BYTES)
        self._receipts: dict[Part, tuple[bytes, int]] = {}  # of each one's latest attempt

    def run(self, connection: Connection) -> None:
        dealer = Dealer[Part](connection, _WORK)
        with trying_to(f"write {self._sink.name}"):
            os.ftruncate(self._sink.file.fileno(), self._next_receipt_at)
            os.fsync(self._sink.file.fileno())  # or our copy of the first page could land last
        length = self._deal(dealer, lambda part, member: self._start(connection, part, member))
        with trying_to(f"write {self._sink.name}"):
            if dealer.has_stragglers:
                shared_files.shut_out_stragglers(self._draft, self._sink)
            os.ftruncate(self._sink.file.fileno(), self._draft_at + length)
        self._sink.count += length
        self._check_input()

    def _deal(self, dealer: Dealer[Part], start: Callable[[Part, Member], Future[Any]]) -> int:
        """Returns the length of the output."""
        cuts = parts.cut(self._task, self._size, self._draft_at, len(dealer.members))
        done_by, length = defaultdict[Member, list[Part]](list), 0
        with contextlib.closing(dealer.deal(cuts, start)) as answers:
            for part, member, answer in answers:
                if isinstance(answer, Failure):
                    self._raise_unless_the_cards_fault(answer, member)
                    # A fault that an exam finds may have spoilt any part since the last exam.
                    suspect = done_by.pop(member, []) if answer.kind is WrongAnswers else []
                    self._count(suspect, sign=-1)
                    dealer.drop(member, f"has failed: {answer.message}", [part, *suspect])
                    continue
                self._check_receipt(part, member)
                done_by[member].append(part)
                self._count([part])
                if part.keep_to is None:
                    length = answer
        return length

    def _start(self, connection: Connection, part: Part, member: Member) -> Future[Any]:
        task, (start, end) = self._task, (self._input_at + at for at in (part.start, part.end))
        with trying_to(f"read {self._source.name}"):
            sample = shared_files.sample(self._source.file.fileno(), start, end)
        receipt, receipt_at = self._receipts[part] = os.urandom(16), self._next_receipt_at
        self._next_receipt_at += PAGE_BYTES
        order = orders.Order(
            cipher=task.suite.name,
            decrypt=task.decrypt,
            key=task.key,
            iv=task.iv,
            fresh_key=task.fresh_key,
            sectors=task.sectors,
            offset=self._offset,
            pad=self._pad,
            part=part,
            input=self._input,
            input_at=self._input_at,
            sample=sample,
            draft=self._draft,
            draft_at=self._draft_at,
            receipt=receipt,
            receipt_at=receipt_at,
        )
        return connection.submit(member, CARD, run_order, orders.seal(order, member.public_key))

    def _raise_unless_the_cards_fault(self, failure: Failure, member: Member) -> None:
        if failure.kind is FileError:
            self._check_input()
            hint = f"; {_SHARING}" if failure.may_be_unshared else ""
            raise FileError(f"{member}: {failure.message}{hint}")
        if failure.kind in (DataError, UsageError):
            raise failure.kind(failure.message)

    def _check_receipt(self, part: Part, member: Member) -> None:
        """An overlay or a folder that is only synchronised would keep the worker's writes."""
        receipt, at = self._receipts.pop(part)
        with (
            trying_to(f"read the draft of {self._sink.name}"),
            shared_files.opened(self._draft.path, os.O_RDONLY) as draft,
        ):
            os.posix_fadvise(draft, at, PAGE_BYTES, os.POSIX_FADV_DONTNEED)
            is_ours = shared_files.draft_marks(os.fstat(draft)) == self._draft.marks
            if not is_ours or os.pread(draft, len(receipt), at) != receipt:
                raise FileError(f"what {member} writes does not reach this host: {_SHARING}")

    def _check_input(self) -> None:
        with (
            trying_to(f"read {self._source.name}"),
            shared_files.opened(self._input.path, os.O_RDONLY) as again,
        ):
            if shared_files.input_marks(os.fstat(again)) != self._input.marks:
                raise FileError(f"{self._source.name} changed while the workers were reading it")

    def _count(self, done: list[Part], sign: int = 1) -> None:
        for counter in self._source.counters:
            counter(sign * sum((part.keep_to or self._size) - part.keep_from for part in done))
