"""A worker's side of a file job: one part, from the shared input into the shared draft."""

import io
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from cipherpipe.card import Card
from cipherpipe.cluster import shared_files
from cipherpipe.cluster.orders import Order
from cipherpipe.errors import DeviceError, FileError
from cipherpipe.files.sink import Sink
from cipherpipe.files.source import Source
from cipherpipe.files.wording import trying_to


class Stretch(io.RawIOBase):
    """Of a file, to read."""

    def __init__(self, descriptor: int, start: int, end: int) -> None:
        self._descriptor, self._at, self._end = descriptor, start, end

    def readinto(self, buffer: Any) -> int:
        if not (wanted := memoryview(buffer)[: self._end - self._at]):
            return 0
        if not (count := os.preadv(self._descriptor, [wanted], self._at)):
            raise OSError("it ends before its stated size")
        self._at += count
        return count


class _Window(io.RawIOBase):
    """It is given all of a part's output, and writes what the part is to keep."""

    def __init__(self, descriptor: int, order: Order, is_wanted: Callable[[], bool]) -> None:
        self._descriptor, self._order, self._is_wanted = descriptor, order, is_wanted
        self.position = order.part.start

    def write(self, data: Any) -> int:
        if not self._is_wanted():
            raise DeviceError("the job was called off")
        part, start, view = self._order.part, self.position, memoryview(data)
        first = max(0, part.keep_from - start)
        last = len(view) if part.keep_to is None else max(0, part.keep_to - start)
        kept, at = view[first:last], self._order.draft_at + start + first
        while kept:
            count = os.pwrite(self._descriptor, kept, at)
            kept, at = kept[count:], at + count
        self.position += len(view)
        return len(view)


def do_part(card: Card, order: Order, is_wanted: Callable[[], bool]) -> int:
    """Returns where its output ends. Doing it again writes the same bytes to the same place."""
    input_name, draft_name = order.input.name, f"the output's draft {order.draft.name}"
    with (
        trying_to(f"read {input_name}"),
        shared_files.opened(order.input.path, os.O_RDONLY) as data,
    ):
        _check_input(data, order)
        iv, offset = _starting_point(data, order)
        start, end = (order.input_at + at for at in (order.part.start, order.part.end))
        source = Source(Stretch(data, start, end), input_name)
        with (
            trying_to(f"write {draft_name}"),
            shared_files.opened(order.draft.path, os.O_WRONLY) as draft,
        ):
            if shared_files.draft_marks(os.fstat(draft)) != order.draft.marks:
                raise FileError(f"it has another file in place of {draft_name}")
            sink = Sink(window := _Window(draft, order, is_wanted), draft_name)
            _transform(card, order, source, sink, iv, offset)
            os.pwrite(draft, order.receipt, order.receipt_at)
            os.fsync(draft)
        with shared_files.opened(order.input.path, os.O_RDONLY) as afterwards:
            _check_input(afterwards, order)
    return window.position


def _check_input(descriptor: int, order: Order) -> None:
    start, end = (order.input_at + at for at in (order.part.start, order.part.end))
    if (
        shared_files.input_marks(os.fstat(descriptor)) != order.input.marks
        or shared_files.sample(descriptor, start, end) != order.sample
    ):
        raise FileError(f"it has another file at {order.input.name}, or the file has changed")


def _starting_point(descriptor: int, order: Order) -> tuple[bytes, int]:
    """The IV and the offset with which the card's own interface begins at this part."""
    task, position = order.task, order.offset + order.part.start
    if task.can_go_on_from(position):
        return task.iv, position if task.iv else 0
    size = task.suite.block_bytes
    before = memoryview(os.pread(descriptor, size, order.input_at + order.part.start - size))
    if not (bookmark := task.suite.mode.bookmark_after(task, 0, before, None)):
        raise NotImplementedError(f"{task.suite.name} cannot say how a part begins")
    return task.at(bookmark).iv_at(size), 0


def _transform(
    card: Card, order: Order, source: Source, sink: Sink, iv: bytes, offset: int
) -> None:
    run: Callable[..., None] = card.decrypt_file
    if not order.decrypt:
        run = partial(card.encrypt_file, fresh_key=order.fresh_key)
    if order.sectors:
        run = partial(run, sector_size=order.sectors.size, tweak_step=order.sectors.step)
    pad = order.pad and order.part.keep_to is None
    run(order.cipher, order.key, source, sink, iv=iv, offset=offset, pad=pad)
