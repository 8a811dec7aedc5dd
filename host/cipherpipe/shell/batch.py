"""The jobs that go to a card together: framing them, and checking their replies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from cipherpipe import native
from cipherpipe.modes.mode import Operation
from cipherpipe.modes.task import START, USUAL, Bookmark, Record, Task, as_view
from cipherpipe.shell import protocol
from cipherpipe.shell.job import LONGEST_TRAIN, Job, flawed
from cipherpipe.shell.protocol import HEADER_BYTES, TRAILER_BYTES, UNIT_BYTES, Trailer, padded
from cipherpipe.transport.dma import allocate, for_dma

Output: TypeAlias = bytes | memoryview | None  # of a message, with any new tag; None if forged

_ZEROS = memoryview(bytes(HEADER_BYTES))

# A caller's DMA buffer is used as it is for a job of at least a quarter of a batch: the copy of a
# smaller one costs less than the further DMA calls.
_SMALLEST_DIRECT_SHARE = 4
# With no copy at all, a job needs no room. At a bit a clock it still ends well within a driver's
# time-out of 10 s. A serial mode can be slower than that, and keeps to one batch.
_BATCHES_IN_A_DIRECT_JOB = 8


class Escort(NamedTuple):
    """What lets a train go on from one key to another, in a cipher that schedules them."""

    job: bytes  # of a check, whole, but for its key and its slot
    # Given the next key, it returns that key's slot, the (key, slot, ...) of each check that must
    # go first, and for how many more of them room is to be left.
    turn: Callable[[bytes], tuple[int, Sequence[tuple[Any, ...]], int]]


@dataclass(slots=True)
class _Train:
    """Whole messages that follow a job, and were framed after its header."""

    request_at: int
    request_end: int
    replies: slice
    in_place: bool
    table: bytes = b""
    last: Any = None  # of its messages, if it has any


@dataclass(slots=True)
class _Placed:
    """Its offsets are into the batch's own buffers, which have no gap for what goes directly."""

    job: Job
    task: Task
    position: int  # of the data in the task's stream
    size: int  # of the data
    skip: int  # bytes put in front of the data, to start part of the way into a block
    state_bytes: int  # at the start of the payload, and at the end of the reply's
    header_at: int
    payload_at: int
    reply_at: int
    trailer_at: int
    direct_in: memoryview | None  # the data, if it is sent from where the caller has it
    direct_out: memoryview | None  # likewise for its output
    into: memoryview | None  # where the caller wants the output
    crc: int = 0
    train: _Train | None = None


class Result(NamedTuple):
    output: memoryview  # valid until the batch is cleared
    trailer: Trailer
    bookmark: Bookmark = START  # where a stream that cannot seek goes on
    train: Sequence[Output] = ()  # as `whole`, for the messages of `add_train`
    checks: Sequence[bytes] = ()  # the outputs of the checks in its train, with any tags

    @property
    def forged(self) -> bool:
        """The tag of a message to open did not match. Its output is then empty."""
        return self.trailer.status == protocol.FORGED

    def with_new_tag(self) -> bytes:
        """A copy of the output, and after a message that was sealed, its tag."""
        return b"".join((self.output, self.trailer.new_tag))

    def whole(self) -> list[Output]:
        """The same of this message and of its train."""
        return [None if self.forged else self.with_new_tag(), *self.train]


def job_bytes(record: Record) -> int:
    """What a record takes of a request."""
    state_bytes = record.task.suite.mode.state_bytes
    return HEADER_BYTES + state_bytes + padded(len(record.aad)) + padded(len(record.data))


class Batch:
    """Put a job's input in `space()` and `add()` it, or have the batch `take()` it from a buffer.

    A whole message goes in by `add_record()`, and more like it by `add_train()`. The batch holds
    one job of `capacity` bytes, or many smaller ones. `spare` more are for `add_spare()`.
    """

    def __init__(self, capacity: int, spare: int = 0) -> None:
        self.capacity = capacity
        self._size = self._limit = HEADER_BYTES + padded(capacity)
        self._requests, self._replies = allocate(self._size + spare), allocate(self._size + spare)
        self._jobs: list[_Placed] = []
        self._request_bytes = self._reply_bytes = 0

    def __len__(self) -> int:
        return len(self._jobs)

    @property
    def request(self) -> memoryview:
        """But for data that goes directly."""
        return self._requests[: self._request_bytes]

    @property
    def reply(self) -> memoryview:
        return self._replies[: self._reply_bytes]

    def sends(self) -> list[memoryview]:
        """The whole request, a DMA call's worth at a time. Only a first job can go directly."""
        if not self._jobs or not (first := self._jobs[0]).direct_in:
            return [self.request] if self._jobs else []
        own, cut = self.request, first.payload_at + first.state_bytes
        return [piece for piece in (own[:cut], first.direct_in, own[cut:]) if piece]

    def receives(self) -> list[memoryview]:
        direct = self._jobs[0].direct_out if self._jobs else None
        return [piece for piece in (direct, self.reply) if piece]

    def buffers(self) -> tuple[memoryview, memoryview]:
        """For requests and for replies, to borrow while the batch is empty."""
        return self._requests, self._replies

    def space(self, task: Task, position: int) -> memoryview:
        """Room for the input from `position` in the task's stream. Empty if the batch is full."""
        suite = task.suite
        start = self._request_bytes + HEADER_BYTES + suite.mode.state_bytes
        start += position % suite.block_bytes
        return self._requests[start : self._limit][: suite.mode.longest_job(task, position)]

    def add(self, task: Task, position: int, size: int) -> Task:
        """Returns the task, moved on if the input alone says how its stream goes on."""
        slot = self._slot_for(task)
        return self._moved_on(self._frame(task, task.operation, position, size, slot=slot))

    def take(
        self, task: Task, position: int, data: memoryview, into: memoryview | None = None
    ) -> tuple[Task, int]:
        """As `add`, for as much of `data` as fits. Also returns how much that is, perhaps 0.

        The output is put in `into` while it is checked, so it counts only once it is a result.
        The two must not overlap, and `data` must stay as it is until then.
        """
        if self._request_bytes >= self._limit:
            return task, 0
        room = len(self.space(task, position))
        size = len(data) if len(data) <= room else room - room % task.cut_bytes
        if not size:
            return task, 0
        direct_in = direct_out = None
        if not self._jobs and not position % task.suite.block_bytes:
            size, direct_in, direct_out = self._direct(task, position, size, data, into)
        given = data[:size], None if into is None else into[:size], direct_in, direct_out
        placed = self._frame(
            task, task.operation, position, size, *given, slot=self._slot_for(task)
        )
        if direct_in or direct_out:
            self._limit = 0  # so that what follows can go directly too
        return self._moved_on(placed), size

    def add_record(self, record: Record) -> bool:
        """A whole message, if there is room for it."""
        if fits := self._request_bytes + job_bytes(record) <= self._limit:
            self.add_spare(record, slot=self._slot_for(record.task))
        return fits

    def add_train(self, messages: list[Any], start: int, in_place: bool = False) -> int:
        """After `add_record`, the messages from `start` that are like it and fit. Returns how many.

        Each is (key, iv, data[, aad]). They are copied, and their outputs come in its result:
        as bytes, or with `in_place` as views that are valid until the batch is cleared.
        """
        return self._add_train(messages, start, in_place, None)

    def add_spare(self, record: Record, position: int = 0, slot: int = 0) -> None:
        """As `add_record`, for a caller that knows that there is room."""
        task, data, aad, tag = record
        self._frame(task, task.operation, position, len(data), data, aad=aad, tag=tag, slot=slot)

    def add_generated(self, task: Task, size: int) -> None:
        """CTR on zeros that the card makes. Its result has only the trailer, with their CRC."""
        self._frame(task, Operation.GENERATE, 0, size)

    def reserve(self, size: int) -> None:
        """Keep so many more bytes for `add_spare()`."""
        self._limit = max(0, self._limit - size)

    def last_job(self) -> tuple[Task, int, memoryview, memoryview]:
        """Its task, the position and the bytes of its input, and where its output will be."""
        placed = self._jobs[-1]
        if placed.train and placed.train.last is not None:
            task, size = (last := record_like(placed.task, placed.train.last)).task, len(last.data)
            given = self._requests[placed.train.request_end - padded(size) :]
            output = self._replies[placed.train.replies.stop - TRAILER_BYTES - padded(size) :]
            return task, 0, given[:size], output[:size]
        output = (placed.direct_out or self._replies[placed.reply_at :])[placed.skip :]
        given = self._input(placed)[placed.skip :]
        return placed.task, placed.position, given, output[: placed.size]

    def finish(self) -> None:
        """No more jobs will be added."""

    def results(self) -> list[Result]:
        """The output of each job, if every one came back whole."""
        return [self._result(placed) for placed in self._jobs]

    def clear(self) -> None:
        """Forget the jobs, and wipe their keys, and their states both ways."""
        for placed in self._jobs:
            self._requests[placed.header_at : placed.header_at + HEADER_BYTES] = _ZEROS
            if size := placed.state_bytes:
                self._requests[placed.payload_at : placed.payload_at + size] = _ZEROS[:size]
                self._replies[placed.trailer_at - size : placed.trailer_at] = _ZEROS[:size]
            if train := placed.train:
                native.wipe_headers(self._requests[train.request_at : train.request_end])
        self._jobs.clear()
        self._request_bytes, self._reply_bytes, self._limit = 0, 0, self._size

    def _slot_for(self, task: Task) -> int:
        """The key slot that a job is to name, which is about to be framed."""
        return 0

    def _add_train(
        self, messages: list[Any], start: int, in_place: bool, escort: Escort | None
    ) -> int:
        task = self._jobs[-1].task
        if start >= len(messages) or self._request_bytes >= self._limit or task.form is not USUAL:
            return 0
        pattern = task.pattern()._replace(any_key=True) if escort else task.pattern()
        frame = partial(native.frame_messages, pattern, messages, start, escort)
        train, count = self._frame_train(frame, self._limit, in_place)
        if count:
            train.last = messages[start + count - 1]
        return count

    def _add_check_train(self, job: bytes, checks: Sequence[tuple[Any, ...]]) -> int:
        """After `add_spare`, as many of these as a train holds. Both are as in an Escort."""
        frame = partial(native.frame_checks, job, checks)
        return self._frame_train(frame, len(self._requests), False)[1]

    def _frame_train(
        self, frame: Callable[..., tuple[bytes, int, int, int]], limit: int, in_place: bool
    ) -> tuple[_Train, int]:
        lead, at = self._jobs[-1], self._request_bytes
        # Noted first, so that `clear` finds the keys wherever Ctrl-C strikes.
        lead.train = train = _Train(at, limit, slice(0), in_place)
        header = self._requests[lead.header_at : lead.header_at + HEADER_BYTES]
        train.table, count, request_bytes, reply_bytes = frame(
            LONGEST_TRAIN, header, self._requests[at:limit]
        )
        train.request_end = self._request_bytes = at + request_bytes
        train.replies = slice(self._reply_bytes, self._reply_bytes + reply_bytes)
        self._reply_bytes += reply_bytes
        return train, count

    def _direct(
        self, task: Task, position: int, size: int, data: memoryview, into: memoryview | None
    ) -> tuple[int, memoryview | None, memoryview | None]:
        """The job's size, and those of its two buffers that the card can use as they are."""
        smallest, cut = self.capacity // _SMALLEST_DIRECT_SHARE, task.cut_bytes
        if size < smallest or (cut % UNIT_BYTES and UNIT_BYTES % cut):
            return size, None, None
        given, output = for_dma(data), None if into is None else for_dma(into)
        most = size
        if given and output and not task.suite.mode.is_serial(task.decrypt):
            longest = task.suite.mode.longest_job(task, position)
            most = min(len(data), longest, _BATCHES_IN_A_DIRECT_JOB * self.capacity)
        whole = most - most % max(cut, UNIT_BYTES)
        if not whole or not (given or output):
            return size, None, None
        return whole, given and given[:whole], output and output[:whole]

    def _frame(
        self,
        task: Task,
        operation: Operation,
        position: int,
        size: int,
        data: memoryview | None = None,
        into: memoryview | None = None,
        direct_in: memoryview | None = None,
        direct_out: memoryview | None = None,
        aad: memoryview = _ZEROS[:0],
        tag: bytes = b"",
        slot: int = 0,
    ) -> _Placed:
        """With no `data`, the input is already in place."""
        requests, mode, skip = self._requests, task.suite.mode, position % task.suite.block_bytes
        state_bytes = 0 if operation is Operation.GENERATE else mode.state_bytes
        job, header_at = Job.new(operation, state_bytes + skip + size, tag), self._request_bytes
        body_at = header_at + HEADER_BYTES
        payload_at = body_at + padded(len(aad))
        data_at = payload_at + state_bytes + skip
        end = payload_at + job.payload_bytes - (size if direct_in else 0)
        trailer_at = self._reply_bytes + job.payload_bytes - (size if direct_out else 0)
        places = header_at, payload_at, self._reply_bytes, trailer_at, direct_in, direct_out, into
        self._jobs.append(placed := _Placed(job, task, position, size, skip, state_bytes, *places))

        job.write_header(requests[header_at:body_at], task, position, len(aad), state_bytes, slot)
        if aad:
            requests[body_at : body_at + len(aad)] = aad
            requests[body_at + len(aad) : payload_at] = _ZEROS[: -len(aad) % UNIT_BYTES]
        if state_bytes:
            requests[payload_at : data_at - skip] = task.bookmark.state.ljust(state_bytes, b"\0")
        if skip:
            requests[data_at - skip : data_at] = mode.lead_in(task, skip)
        crc = native.crc32c(requests[body_at:data_at]) if data_at > body_at else 0
        if direct_in:
            crc = native.crc32c(direct_in, crc)
        elif job.payload_bytes:
            place = requests[data_at : data_at + size]
            crc = native.crc32c(place, crc) if data is None else native.copy(place, data, crc)
            if padding := end - data_at - size:
                crc = native.copy(requests[end - padding : end], _ZEROS[:padding], crc)
        placed.crc = crc
        self._request_bytes, self._reply_bytes = end, trailer_at + TRAILER_BYTES
        return placed

    def _moved_on(self, placed: _Placed) -> Task:
        after = self._bookmark_after(placed, None)
        return placed.task.at(after) if after else placed.task

    def _bookmark_after(self, placed: _Placed, output: memoryview | None) -> Bookmark | None:
        if not (mode := placed.task.suite.mode).is_chained:
            return None
        return mode.bookmark_after(placed.task, placed.position, self._input(placed), output)

    def _input(self, placed: _Placed) -> memoryview:
        """From the start of its first block."""
        start, end = placed.payload_at + placed.state_bytes, placed.payload_at + placed.job.length
        return placed.direct_in or self._requests[start:end]

    def _result(self, placed: _Placed) -> Result:
        skip, end, trailer_at = placed.skip, placed.skip + placed.size, placed.trailer_at
        payload = self._replies[placed.reply_at : trailer_at]
        if placed.direct_out:
            output = placed.direct_out
            crc = native.crc32c(payload, native.crc32c(output))
        elif placed.into is not None:
            output = placed.into
            crc = native.copy(output, payload[skip:end], native.crc32c(payload[:skip]))
            crc = native.crc32c(payload[end:], crc)
        else:
            output, crc = payload[skip:end], native.crc32c(payload)
        raw_trailer = self._replies[trailer_at : trailer_at + TRAILER_BYTES]
        placed.job.check_reply(raw_trailer, placed.crc, crc)
        trailer = protocol.read_trailer(raw_trailer).cut_to(placed.task.form.short_tag)

        train = self._train_outputs(placed.train) if placed.train else ((), ())
        if trailer.status == protocol.FORGED:
            native.wipe(payload)
            return Result(payload[:0], trailer, START, *train)
        if placed.state_bytes:
            reached, state = placed.position + placed.size, bytes(payload[-placed.state_bytes :])
            after = Bookmark(reached - reached % placed.task.suite.block_bytes, state)
        else:
            after = self._bookmark_after(placed, placed.direct_out or payload) or START
        return Result(output, trailer, after, *train)

    def _train_outputs(self, train: _Train) -> tuple[Sequence[Output], Sequence[bytes]]:
        replies = self._replies[train.replies]
        flaw, outputs, checks = native.unframe_messages(train.table, replies, train.in_place)
        if flaw:
            raise flawed(flaw)
        return outputs, checks


def record_like(lead: Task, message: Any) -> Record:
    """A message that has followed this task in a train, and so needs no more checks."""
    (key, iv, data), aad = message[:3], message[3] if len(message) > 3 else None
    task = replace(lead, key=bytes(key), iv=b"" if iv is None else bytes(iv))
    view = as_view(data, "the data")
    size = len(view) - (lead.tag_bytes if lead.decrypt else 0)
    associated = as_view(b"" if aad is None else aad, "the aad")
    return Record(task, view[:size], associated, bytes(view[size:]))
