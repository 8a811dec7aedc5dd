"""The checks that go with every batch. They cost no key schedule while the key stays the same.

After its last job, each key enciphers a fixed witness. A round key that was upset, or a core that
has gone wrong, is still wrong then. The first time, the batch ends with a known answer under
another key, and then the witness again under a fresh schedule, and the two must agree. From then
on the witness is itself a known answer.

ChaCha20 and the stream ciphers take their key anew with each job, so a witness would show nothing.
They get the known answer in every batch, and do the last block of the batch's last job again. One
that cannot seek does that job's first block instead, since only there is its state known.
"""

from dataclasses import dataclass

from cipherpipe.catalogue import answers
from cipherpipe.errors import WrongAnswers
from cipherpipe.modes.questions import LONG_BYTES, SHORT_BYTES, plain_question
from cipherpipe.modes.task import Question, Record, Task
from cipherpipe.shell.batch import Batch, Result
from cipherpipe.shell.checks import exam
from cipherpipe.shell.exchange import Exchange
from cipherpipe.shell.protocol import HEADER_BYTES

_LARGE_BATCH = 128 * LONG_BYTES  # large enough not to feel the long checks
_SHORT_JOB = HEADER_BYTES + SHORT_BYTES
_SPARE_BYTES = 3 * (HEADER_BYTES + LONG_BYTES) + 2 * _SHORT_JOB


@dataclass(eq=False)
class _Witness:
    answer: bytes | None = None  # until the card has given one


class Guard:
    """What lasts from batch to batch: the witnesses of the latest key, of which it has a hash."""

    def __init__(self, card: Exchange) -> None:
        self.card = card
        self.trusted: dict[tuple[bytes, int], _Witness] = {}  # by key and size
        # A stream has one task for all its batches. This holds its key, so only while a run lasts.
        self.last_witness: tuple[Task, int, tuple[bytes, int], Record] | None = None
        self._questions: dict[tuple[str, bool, int], Question] = {}

    def question(self, task: Task, size: int) -> Question:
        kind = task.suite.name, task.inverse, size
        if kind not in self._questions:
            suite = task.suite.mode.witness(task.suite)
            self._questions[kind] = plain_question(suite, task.inverse, size)
        return self._questions[kind]

    def witness_of(self, task: Task, size: int) -> tuple[tuple[bytes, int], Record]:
        """Its name among the trusted ones, and its job."""
        if not (last := self.last_witness) or last[0] is not task or last[1] != size:
            (known,) = self.question(task, size).records
            suite = known.task.suite
            record = known._replace(task=Task(suite, task.inverse, task.key, known.task.iv))
            name = answers.digest([task.key, suite.name.encode(), bytes([task.inverse])]), size
            self.last_witness = last = task, size, name, record
        return last[2:]


class GuardedBatch(Batch):
    """Its users see only their own jobs and results."""

    def __init__(self, capacity: int, guard: Guard) -> None:
        super().__init__(capacity, spare=_SPARE_BYTES)
        self._guard = guard
        self._latest: Task | None = None  # its key has yet to be witnessed
        self._untrusted: dict[tuple[bytes, int], tuple[_Witness, Record]] = {}
        # By each check's place among the jobs. A view is of the output that it is to repeat.
        self._expected: dict[int, _Witness | Question | memoryview] = {}

    def space(self, task: Task, position: int) -> memoryview:
        self._turn_to(task)
        return super().space(task, position)

    def add(self, task: Task, position: int, size: int) -> Task:
        self._latest = task
        return super().add(task, position, size)

    def take(
        self, task: Task, position: int, data: memoryview, into: memoryview | None = None
    ) -> tuple[Task, int]:
        after, size = super().take(task, position, data, into)
        if size:
            self._latest = task
        return after, size

    def add_record(self, record: Record) -> bool:
        self._turn_to(record.task)
        if added := super().add_record(record):
            self._latest = record.task
        return added

    def follow(self, record: Record, output_ending: memoryview) -> None:
        """Hold only the checks of a message that has just passed the card in pieces."""
        self._check_last(LONG_BYTES, record.task, 0, record.data, output_ending)

    def finish(self) -> None:
        size = LONG_BYTES if sum(map(len, self.sends())) >= _LARGE_BATCH else SHORT_BYTES
        if self._latest:
            self._check_last(size, *self.last_job())
        if not self._untrusted:
            return
        # Last first: if the card took one key for the one before it, that shows in this order.
        again = list(reversed(self._untrusted.items()))
        (key_hash, size), (witness, record) = again[0]
        kept = {name: kept for name, kept in self._guard.trusted.items() if name[0] == key_hash}
        self._guard.trusted = kept | {(key_hash, size): witness}
        self._ask(record.task, size)
        for _, (witness, record) in again:
            self._add_check(witness, record)

    def results(self) -> list[Result]:
        # Copied first, because the output of a forged message is about to be wiped.
        expected = {
            place: bytes(each) if isinstance(each, memoryview) else each
            for place, each in self._expected.items()
        }
        results = super().results()
        if not all(_holds(each, results[place]) for place, each in expected.items()):
            which = "a check that went with the data"
            raise WrongAnswers(exam.wrong_answers(self._guard.card, which))
        return [result for place, result in enumerate(results) if place not in expected]

    def clear(self) -> None:
        super().clear()
        self._latest, self._untrusted, self._expected = None, {}, {}

    def _turn_to(self, task: Task) -> None:
        latest = self._latest
        if latest and latest.key != task.key and not latest.suite.mode.again(latest):
            self._witness(latest, SHORT_BYTES)

    def _check_last(
        self, size: int, task: Task, start: int, given: memoryview, output: memoryview
    ) -> None:
        if again := task.suite.mode.again(task):
            position, part = start + len(given[:-SHORT_BYTES]), slice(-SHORT_BYTES, None)
            if not again.can_go_on_from(position):
                position, part = start, slice(SHORT_BYTES)
            if given:
                self._add_check(output[part], Record(again, given[part], given[:0], b""), position)
            self._ask(task, size)
            self._latest = None
        else:
            self._witness(task, size)

    def _witness(self, task: Task, size: int) -> None:
        name, record = self._guard.witness_of(task, size)
        if not (witness := self._guard.trusted.get(name)):
            if name not in self._untrusted:
                self._untrusted[name] = _Witness(), record
                self.reserve(_SHORT_JOB)
            witness = self._untrusted[name][0]
        self._add_check(witness, record)
        self._latest = None

    def _ask(self, like: Task, size: int) -> None:
        question = self._guard.question(like, size)
        self._add_check(question, question.records[0])

    def _add_check(
        self, expected: _Witness | Question | memoryview, record: Record, position: int = 0
    ) -> None:
        self._expected[len(self)] = expected
        self.add_spare(record, position)


def _holds(expected: _Witness | Question | bytes, result: Result) -> bool:
    found = result.with_new_tag()
    result.output[:] = bytes(len(result.output))  # it is the user's key stream, or their plaintext
    if isinstance(expected, Question):
        return answers.is_right(expected.records[0].task.suite.cipher, expected.name, [found])
    if isinstance(expected, bytes):
        return found == expected
    expected.answer = expected.answer or answers.digest([found])
    return expected.answer == answers.digest([found])
