"""Encrypting buffers: many small ones share a DMA call, and a large one is spread over several."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from cipherpipe import native
from cipherpipe.modes.task import START, Bookmark, Record, Task
from cipherpipe.shell.batch import Batch, Result
from cipherpipe.shell.link import Link
from cipherpipe.transfer.new_bytes import NewBytes

Write = Callable[[memoryview], object]

_SKIPPED_AT_ONCE = 16 << 20


class Request(NamedTuple):
    task: Task
    position: int  # of `data` in the task's stream
    data: memoryview
    # A function is given the output in order, checked, in pieces that it must copy. A buffer, which
    # is as long as `data` and apart from it, holds nothing that counts unless `transform` returns.
    output: Write | memoryview


def transform(link: Link, requests: Iterable[Request]) -> Bookmark:
    """Returns where the last request with any data can go on, if its stream cannot seek.

    Such a stream must be able to go on from each request's position: see `caught_up`.
    """
    waiting = [request for request in requests if len(request.data)]
    for task, position, data, _ in waiting:
        task.check_length(position + len(data))
    latest = START
    for is_long, group in itertools.groupby(waiting, lambda request: _is_long(link, request)):
        if is_long:
            _one_by_one(link, group)
        else:
            latest = _in_batches(link, deque(group))
    return latest


def _is_long(link: Link, request: Request) -> bool:
    """Whether it has a data unit that no batch can hold."""
    size = len(request.data)
    return size > link.transport.chunk_bytes < request.task.cut_bytes


def _one_by_one(link: Link, requests: Iterable[Request]) -> None:
    for task, position, data, output in requests:
        for at in range(0, len(data), size := task.cut_bytes):
            unit = replace(task, iv=task.iv_at(position + at), sectors=None)
            record = Record(unit, data[at : at + size], data[:0], b"")
            if isinstance(output, memoryview):
                link.run_long(record, output[at:])
            else:
                held = memoryview(bytearray(len(record.data)))  # it is checked only at its end
                link.run_long(record, held)
                output(held)


def _in_batches(link: Link, waiting: deque[Request]) -> Bookmark:
    writers, latest, was_cut = deque[Write | None](), START, False

    def fill(batch: Batch, _idle: bool) -> bool:
        nonlocal was_cut
        while waiting:
            task, position, data, output = waiting[0]
            if was_cut and not task.can_go_on_from(position):
                if writers:  # the last of those jobs will bring the state back
                    return True
                task = task.at(latest)
            into, write = (output, None) if isinstance(output, memoryview) else (None, output)
            task, size = batch.take(task, position, data, into)
            if not size:
                return True
            writers.append(write)
            if was_cut := size < len(data):
                rest = output if into is None else into[size:]
                waiting[0] = Request(task, position + size, data[size:], rest)
            else:
                waiting.popleft()
        return False

    def consume(results: list[Result]) -> None:
        nonlocal latest
        for result in results:
            if write := writers.popleft():
                write(result.output)
            latest = result.bookmark

    link.run(fill, consume)
    return latest


def caught_up(link: Link, task: Task, position: int) -> Task:
    """The task, able to go on from there. A card that cannot seek enciphers zeros up to it."""

    while not task.can_go_on_from(position):
        start = task.bookmark.position
        zeros = memoryview(bytes(min(position - start, _SKIPPED_AT_ONCE)))
        task = task.at(transform(link, [Request(task, start, zeros, native.wipe)]))
    return task


def transform_one(link: Link, task: Task, data: bytes, position: int = 0) -> bytes:
    output = NewBytes(len(data))
    task = caught_up(link, task, position)
    transform(link, [Request(task, position, memoryview(data), output.view())])
    return output.finished()
