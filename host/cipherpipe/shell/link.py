"""A card that has passed its exam, and whose every batch is checked before its output is used."""

import time
from collections.abc import Callable
from typing import TypeVar

from cipherpipe import native
from cipherpipe.catalogue import answers
from cipherpipe.errors import DeviceError, WrongAnswers
from cipherpipe.modes import questions
from cipherpipe.modes.task import Record
from cipherpipe.shell.batch import Batch, Result
from cipherpipe.shell.checks import exam
from cipherpipe.shell.checks.guard import Guard, GuardedBatch
from cipherpipe.shell.exchange import Exchange
from cipherpipe.shell.long_message import LongMessage
from cipherpipe.shell.protocol import Trailer
from cipherpipe.transport.base import Transport

# A flipped bit in the FPGA's configuration may spoil too few blocks for a batch's check to meet.
EXAM_SECONDS = 60.0

_BATCHES = 3  # one on the card, one queued for it, and one being written out and filled again

# Adds jobs to a batch, and returns whether more will follow. Unless its second argument says that
# the card is idle, it should add nothing rather than wait long for input.
Fill = Callable[[Batch, bool], bool]
Consume = Callable[[list[Result]], None]
T = TypeVar("T")


class Link:
    """Owns a transport, for one caller at a time. Opening and closing both zeroise the card.

    Opening raises WrongAnswers unless the card passes. `every_copy` is as for `questions_for`.
    """

    def __init__(self, transport: Transport, *, every_copy: bool = True) -> None:
        self.exchange = Exchange(transport)
        self.transport, self.identity = transport, self.exchange.identity
        try:
            self._every_copy, self._guard = every_copy, Guard(self.exchange)
            self._batches = [
                GuardedBatch(transport.chunk_bytes, self._guard) for _ in range(_BATCHES)
            ]
            self._ended_well = True
            self.checks = self.examine(every_copy=every_copy)
        except BaseException:
            self.close()
            raise

    def examine(self, *, every_copy: bool = True) -> list[exam.Check]:
        """Put the known questions again. Until the card has passed, it is given nothing else."""
        self._examined_at: float | None = None
        self._longest_answered = 0
        self._guard.forget_slots()  # the exam fills them with its own keys
        checks = exam.examine(self.exchange, every_copy=every_copy)
        self._examined_at = time.monotonic()
        return checks

    def run(self, fill: Fill, consume: Consume) -> None:
        """Results are consumed in order, and only once their whole batch has been checked."""
        self._checked(lambda: self.exchange.run(self._batches, fill, consume))

    def run_long(self, record: Record, into: memoryview | None) -> Trailer:
        """A message of any length, as one job. What is in `into` counts only if this returns."""
        ending, written = bytearray(), 0

        def keep_ending(output: memoryview) -> None:
            nonlocal written
            ending[:] = (ending + output[-questions.SHORT_BYTES :])[-questions.SHORT_BYTES :]
            if into is not None:
                native.copy(into[written : written + len(output)], output)
            written += len(output)

        def fill(batch: GuardedBatch, _idle: bool) -> bool:
            batch.follow(record, memoryview(ending))
            return False

        def run() -> Trailer:
            message = LongMessage(record, self._guard.slot_for(record.task), keep_ending)
            trailer = message.run(self.exchange, self._batches)
            self.exchange.run(self._batches, fill, lambda _none: None)
            return trailer

        return self._checked(run)

    def can_take(self, record: Record) -> bool:
        """Whether the image has the fields that its header needs."""
        return self.identity.nonces_and_tags or not record.task.form.needs_capability

    def prepare_for(self, record: Record) -> None:
        """Put the question that a message needs, if it takes the card further than any so far."""
        suite = record.task.suite
        if not self.can_take(record):
            raise DeviceError(
                f"the image on {self.transport.name} is an older one, whose {suite.name} takes "
                "only 12-byte IVs and 16-byte tags: build and load it again"
            )
        question = suite.mode.question_before(record)
        if question and len(question.records[0].data) > self._longest_answered:
            tag = self.run_long(question.records[0], None).tag
            if not answers.is_right(suite.cipher, question.name, [tag]):
                self._examined_at = None
                raise WrongAnswers(exam.wrong_answers(self.exchange, question.check))
            self._longest_answered = len(question.records[0].data)

    def close(self) -> None:
        """If Ctrl-C cuts this short, calling it again finishes it."""
        self.exchange.close()

    def _checked(self, work: Callable[[], T]) -> T:
        if not self._ended_well:
            self._guard.forget()
        if self._examined_at is None:
            self.examine(every_copy=self._every_copy)
        self._ended_well = False
        try:
            result = work()
        except WrongAnswers:
            self._examined_at = None
            raise
        self._ended_well = True
        if time.monotonic() - (self._examined_at or 0) > EXAM_SECONDS:
            self.examine(every_copy=self._every_copy)
        return result
