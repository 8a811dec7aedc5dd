"""The checks that go with every batch. They cost no key schedule while the keys stay the same.

A cipher that schedules its keys gets the witnesses of watches.py.

ChaCha20 and the stream ciphers take their key anew with each job, so a witness would show nothing.
They get the known answer in every batch, and do the last block of the batch's last job again. One
that cannot seek does that job's first block instead, since only there is its state known.
"""

import itertools
from typing import Any, TypeAlias

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.ciphers import Cipher
from cipherpipe.errors import WrongAnswers
from cipherpipe.modes.questions import LONG_BYTES, SHORT_BYTES, plain_question
from cipherpipe.modes.task import Question, Record, Task
from cipherpipe.shell.batch import Batch, Escort, Result
from cipherpipe.shell.checks import exam
from cipherpipe.shell.checks.watches import Check, ManyKeys, OneKey, Trusted, Watch, Witness
from cipherpipe.shell.exchange import Exchange
from cipherpipe.shell.job import Job
from cipherpipe.shell.key_slots import KeySlots
from cipherpipe.shell.protocol import HEADER_BYTES

_Expected: TypeAlias = Witness | Question | memoryview  # a view is of the output to be repeated

_LARGE_BATCH = 128 * LONG_BYTES  # large enough not to feel the long checks
_SHORT_JOB = HEADER_BYTES + SHORT_BYTES
_SPARE_BYTES = 3 * (HEADER_BYTES + LONG_BYTES) + 2 * _SHORT_JOB
# A slot's witness, its second schedule, and a known answer ahead of that. A batch ends with these
# for every slot, and the two last new keys may each have gone past its limit by five slots' worth.
_SPARE_FOR_A_SLOT, _SLOTS_PAST_THE_LIMIT = 3 * _SHORT_JOB, 11


class Guard:
    """What lasts from batch to batch: witnesses, and what the slots hold. It has no user's key."""

    def __init__(self, card: Exchange) -> None:
        self.card = card
        parts = card.identity.design.parts
        self._slot_counts = {part.cipher: part.slots for part in parts if part.slots > 1}
        self._questions: dict[tuple[str, bool, int], Question] = {}
        self._jobs: dict[str, bytes] = {}
        self.forget()

    @property
    def spare_bytes(self) -> int:
        """What a batch needs for its checks, beyond its capacity."""
        most = max(self._slot_counts.values(), default=0)
        return _SPARE_BYTES + (most and (most + _SLOTS_PAST_THE_LIMIT) * _SPARE_FOR_A_SLOT)

    def forget(self) -> None:
        """After a reset, or a run in which a witness may have been sent and never been checked."""
        self._of_latest_key, self._of_many_keys = Trusted(), Trusted()
        self.forget_slots()

    def forget_slots(self) -> None:
        self._slots: dict[Cipher, tuple[tuple[int, bool], KeySlots]] = {}

    def question(self, task: Task, size: int) -> Question:
        kind = task.suite.name, task.inverse, size
        if kind not in self._questions:
            suite = task.suite.mode.witness(task.suite)
            self._questions[kind] = plain_question(suite, task.inverse, size)
        return self._questions[kind]

    def short_job(self, task: Task) -> bytes:
        """The short known answer's, as it is on the wire. Under another key it is a witness."""
        question = self.question(task, SHORT_BYTES)
        if question.name not in self._jobs:
            (known,), header = question.records, memoryview(bytearray(HEADER_BYTES))
            Job.new(known.task.operation, SHORT_BYTES, b"").write_header(header, known.task, 0, 0)
            self._jobs[question.name] = bytes(header) + known.data
        return self._jobs[question.name]

    def watch(self, task: Task) -> Watch | None:
        """For the jobs like this one, which is about to be sent, unless no key is scheduled."""
        if task.suite.mode.again(task):
            return None
        question = self.question(task, SHORT_BYTES)
        kind = question.name, question.records[0].task.key
        if slots := self._slots_for(task):
            return ManyKeys(self._of_many_keys, *kind, slots)
        return OneKey(self._of_latest_key, *kind)

    def slot_for(self, task: Task) -> int:
        """For a message that passes the card in pieces, and that a batch will `follow`."""
        return watch.use(task.key) if (watch := self.watch(task)) else 0

    def _slots_for(self, task: Task) -> KeySlots | None:
        """Another key size or direction empties them all."""
        cipher, use = task.suite.cipher, (task.suite.key_bits, task.inverse)
        if cipher not in self._slot_counts:
            return None
        if cipher not in self._slots or self._slots[cipher][0] != use:
            self._slots[cipher] = use, KeySlots(self._slot_counts[cipher])
        return self._slots[cipher][1]


class GuardedBatch(Batch):
    """Its users see only their own jobs and results.

    If their keys are scheduled, it is full to a job of another suite or direction.
    """

    def __init__(self, capacity: int, guard: Guard) -> None:
        super().__init__(capacity, spare=guard.spare_bytes)
        self._guard = guard
        self._first: Task | None = None  # of its users' jobs
        self._watch: Watch | None = None
        self._expected: dict[int, _Expected] = {}  # by each check's place among the jobs
        self._has_ended = False

    def space(self, task: Task, position: int) -> memoryview:
        return super().space(task, position) if self._turn_to(task) else self.request[:0]

    def add_record(self, record: Record) -> bool:
        return self._turn_to(record.task) and super().add_record(record)

    def add_train(self, messages: list[Any], start: int, in_place: bool = False) -> int:
        if not (watch := self._watch):
            return super().add_train(messages, start, in_place)
        assert self._first
        owed, escort = watch.owed, Escort(self._guard.short_job(self._first), watch.turn)
        count = self._add_train(messages, start, in_place, escort)
        self.reserve((watch.owed - owed) * _SHORT_JOB)
        return count

    def follow(self, record: Record, output_ending: memoryview) -> None:
        """Hold only the checks of a message that has just passed the card in pieces."""
        self._slot_for(record.task)
        self._end(LONG_BYTES, record.task, 0, record.data, output_ending)

    def finish(self) -> None:
        if self._first and not self._has_ended:
            size = LONG_BYTES if sum(map(len, self.sends())) >= _LARGE_BATCH else SHORT_BYTES
            self._end(size, *self.last_job())

    def results(self) -> list[Result]:
        # Copied first, because the output of a forged message is about to be wiped.
        expected = {
            place: bytes(each) if isinstance(each, memoryview) else each
            for place, each in self._expected.items()
        }
        results = super().results()
        verdicts = [_holds(each, _taken(results[place])) for place, each in expected.items()]
        found = itertools.chain.from_iterable(result.checks for result in results)
        checks = self._watch.in_trains if self._watch else []
        pairs = zip(map(self._expected_of, checks), found, strict=True)
        if not all(verdicts) or not all(itertools.starmap(_holds, pairs)):
            which = "a check that went with the data"
            raise WrongAnswers(exam.wrong_answers(self._guard.card, which))
        return [result for place, result in enumerate(results) if place not in expected]

    def clear(self) -> None:
        super().clear()
        self._first, self._watch, self._expected, self._has_ended = None, None, {}, False

    def _turn_to(self, task: Task) -> bool:
        """Add the checks that must go before a job. Returns False if the job cannot go at all."""
        if not (first := self._first):
            return True
        if (task.suite.name, task.inverse) != (first.suite.name, first.inverse):
            return not self._watch and task.suite.mode.again(task) is not None
        if watch := self._watch:
            owed = watch.owed
            self._add_checks(watch.make_way(task.key))
            self.reserve((watch.owed - owed) * _SHORT_JOB)
        return True

    def _slot_for(self, task: Task) -> int:
        if not self._first:
            self._first, self._watch = task, self._guard.watch(task)
        return self._watch.use(task.key) if self._watch else 0

    def _end(
        self, size: int, task: Task, start: int, given: memoryview, output: memoryview
    ) -> None:
        """All but `size` are of the last job."""
        self._has_ended = True
        if self._watch:
            self._add_checks(self._watch.finish(size))
        elif again := task.suite.mode.again(task):
            position, part = start + len(given[:-SHORT_BYTES]), slice(-SHORT_BYTES, None)
            if not again.can_go_on_from(position):
                position, part = start, slice(SHORT_BYTES)
            if given:
                self._add_check(output[part], Record(again, given[part], given[:0], b""), position)
            question = self._guard.question(task, size)
            self._add_check(question, question.records[0])

    def _add_checks(self, checks: list[Check]) -> None:
        """Short ones that follow each other go as a train."""
        assert self._first and self._watch
        for size, group in itertools.groupby(checks, lambda check: check.size):
            (known,), waiting = self._guard.question(self._first, size).records, list(group)
            while waiting:
                lead = waiting.pop(0)
                record = known._replace(
                    task=Task(known.task.suite, known.task.decrypt, lead.key, known.task.iv)
                )
                self._add_check(self._expected_of(lead), record, slot=lead.slot)
                if waiting and size == SHORT_BYTES:
                    count = self._add_check_train(self._guard.short_job(self._first), waiting)
                    self._watch.in_trains += waiting[:count]
                    del waiting[:count]

    def _add_check(
        self, expected: _Expected, record: Record, position: int = 0, slot: int = 0
    ) -> None:
        self._expected[len(self)] = expected
        self.add_spare(record, position, slot)

    def _expected_of(self, check: Check) -> Witness | Question:
        assert self._first
        return check.witness or self._guard.question(self._first, check.size)


def _taken(result: Result) -> bytes:
    found = result.with_new_tag()
    result.output[:] = bytes(len(result.output))  # it is the user's key stream, or their plaintext
    return found


def _holds(expected: Witness | Question | bytes, found: bytes) -> bool:
    if isinstance(expected, Witness):
        digest = answers.digest([found])
        expected.answer = expected.answer or digest
        return expected.answer == digest
    if isinstance(expected, Question):
        return answers.is_right(expected.records[0].task.suite.cipher, expected.name, [found])
    return found == expected
