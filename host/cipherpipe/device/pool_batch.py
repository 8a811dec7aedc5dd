"""A card's batch that remembers its jobs, so that another card can be given them again."""

from collections import deque
from typing import Any, NamedTuple

from cipherpipe.modes.task import Record, Task
from cipherpipe.shell.batch import Batch, Result, record_like
from cipherpipe.shell.protocol import UNIT_BYTES


class Piece(NamedTuple):
    """Of a stream. Its task holds the IV or the state that it starts from."""

    task: Task
    position: int
    data: memoryview
    into: memoryview | None = None  # if its output has yet to be copied there


class Messages(NamedTuple):
    record: Record
    train: list[Any]
    in_place: bool = False


Job = Piece | Messages


class NotedBatch:
    """What a `fill` sees of a Batch. No job is larger than the smallest card's `capacity`."""

    def __init__(self, batch: Batch, capacity: int, cards_to_share: int, least_share: int) -> None:
        """A buffer is cut so that so many cards get a share of it, if those are large enough."""
        self._batch, self.capacity = batch, capacity
        self._cards_to_share, self._least_share = cards_to_share, least_share
        self._excess = batch.capacity - capacity
        self._jobs: list[Job] = []
        self._targets: dict[int, memoryview] = {}  # that the batch itself will not write to
        self._share: int | None = None  # what is left of it

    def __len__(self) -> int:
        return len(self._jobs)

    def space(self, task: Task, position: int) -> memoryview:
        overhead = task.suite.mode.state_bytes + position % task.suite.block_bytes
        self._space = self._batch.space(task, position)[: self.capacity - overhead]
        return self._space

    def add(self, task: Task, position: int, size: int) -> Task:
        self._jobs.append(Piece(task, position, self._space[:size]))
        return self._batch.add(task, position, size)

    def take(
        self, task: Task, position: int, data: memoryview, into: memoryview | None = None
    ) -> tuple[Task, int]:
        if self._share is None:
            self._share = self._share_of(task, len(data))
        room = min(self._share, len(self.space(task, position)))
        if not (size := len(data) if len(data) <= room else room - room % task.cut_bytes):
            return task, 0
        after, size = self._batch.take(task, position, data[:size], into)
        if size:
            target = None if into is None else into[:size]
            self._jobs.append(Piece(task, position, data[:size], target))
        self._share -= size
        return after, size

    def add_record(self, record: Record) -> bool:
        if added := self._batch.add_record(record):
            self._jobs.append(Messages(record, []))
            self._batch.reserve(self._excess)  # which keeps a train short enough
            self._excess = 0
        return added

    def add_train(self, messages: list[Any], start: int, in_place: bool = False) -> int:
        count, lead = self._batch.add_train(messages, start, in_place), self._jobs[-1]
        assert isinstance(lead, Messages)
        self._jobs[-1] = Messages(lead.record, messages[start : start + count], in_place)
        return count

    def jobs_to_repeat(self) -> list[Job]:
        """Once its card has stopped, and before the card's buffers are used again."""
        return [
            job._replace(data=memoryview(bytes(job.data))) if isinstance(job, Piece) else job
            for job in self._jobs
        ]

    def repeat(self, jobs: deque[Job]) -> None:
        """Take as many as fit. A piece stays one job, so that it still gives one result.

        A train may be cut, since another card's slots hold other keys, which need other checks.
        """
        while jobs:
            if isinstance(job := jobs[0], Piece):
                if not self._repeat(job):
                    return
                jobs.popleft()
            elif not self.add_record(job.record):
                return
            elif rest := job.train[self.add_train(job.train, 0, job.in_place) :]:
                jobs[0] = Messages(record_like(job.record.task, rest[0]), rest[1:], job.in_place)
            else:
                jobs.popleft()

    def delivered(self, results: list[Result]) -> list[Result]:
        """The results, each where its caller wanted it."""
        for place, into in self._targets.items():
            into[:] = results[place].output
            results[place] = results[place]._replace(output=into)
        return results

    def _share_of(self, task: Task, size: int) -> int:
        mode = task.suite.mode
        if self._cards_to_share == 1 or mode.is_serial(task.decrypt) or mode.state_bytes:
            return self.capacity
        even = max(self._least_share, size // self._cards_to_share + task.cut_bytes)
        return even + -even % UNIT_BYTES  # so that the next card's share is aligned for DMA too

    def _repeat(self, job: Piece) -> bool:
        # Not by `take`, which may cut a job in two.
        if len(space := self.space(job.task, job.position)) < len(job.data):
            return False
        space[: len(job.data)] = job.data
        self._batch.add(job.task, job.position, len(job.data))
        if job.into is not None:
            self._targets[len(self._jobs)] = job.into
        self._jobs.append(job)
        return True
