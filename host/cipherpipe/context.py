"""Encrypting a stream piece by piece, in the manner of the `cryptography` package."""

import io
import threading
from collections.abc import Callable
from typing import NamedTuple

from cipherpipe import native
from cipherpipe.device.device import Device
from cipherpipe.device.pool import Pool
from cipherpipe.errors import DataError, UsageError
from cipherpipe.modes.task import Bytes, Task, as_view
from cipherpipe.shell.link import Link
from cipherpipe.transfer.buffers import Request, caught_up, transform
from cipherpipe.transfer.new_bytes import NewBytes


class _Place(NamedTuple):
    """It changes in one step, so that Ctrl-C can never part a position from its state."""

    task: Task
    position: int
    held: bytearray  # input that is too little for a job


class CipherContext:
    """From `Card.encryptor` or `Card.decryptor`. A call that fails leaves it where it was."""

    def __init__(self, device: Device | Pool, task: Task, offset: int, owner: object) -> None:
        self._device = device
        self._place: _Place | None = _Place(task, offset, bytearray())
        self._owner = owner  # a Card closes itself once nothing refers to it
        self._lock = threading.Lock()

    def update(self, data: Bytes) -> bytes:
        """It returns as many bytes as it is given, less a partial block or sector in some modes."""
        outputs: list[NewBytes] = []

        def make_room(size: int) -> memoryview:
            outputs.append(NewBytes(size))
            return outputs[0].view()

        self._update(as_view(data, "the data"), make_room)
        return outputs[0].finished()

    def update_into(self, data: Bytes, buf: bytearray | memoryview) -> int:
        """As `update`, but into `buf`, which may be `data` itself. Returns the bytes written.

        A buffer from `Card.allocate`, on either side, saves the copy on that side.
        """
        output, given = as_view(buf, "the output buffer"), as_view(data, "the data")
        if output.readonly and output.nbytes:
            raise UsageError("the output buffer must be writable and contiguous")
        # A failure part of the way would leave the input half enciphered, and spoil a retry.
        is_staged = _overlap(given, output)
        room, before = memoryview(bytearray()), self._place

        def make_room(size: int) -> memoryview:
            nonlocal room, before
            before = self._place  # now that no other thread can move it
            if len(output) < size:
                raise UsageError(f"the output buffer must hold {size} bytes, not {len(output)}")
            if size:
                room = NewBytes(size).view() if is_staged else output[:size]
            return room

        try:
            self._update(given, make_room)
        except BaseException:
            # It may hold output that failed its check. And the next call will use this key stream
            # again, perhaps on other data.
            if self._place is before:
                native.wipe(room)
            raise
        if is_staged and room:
            native.copy(output[: len(room)], room)
        return len(room)

    def finalize(self) -> bytes:
        """End the stream, and return XTS's last data unit. ECB and CBC must end with a block."""
        output = io.BytesIO()
        self._device.check_process()
        with self._lock:
            task, position, held = self._live_place()
            try:
                task.check_length(position + len(held))
            except DataError:
                self._place = None
                raise
            if held:
                request = Request(task, position, memoryview(bytes(held)), output.write)
                self._device.call(lambda link: transform(link, [request]), task.suite, task.decrypt)
            self._place = None
        return output.getvalue()

    def _update(self, view: memoryview, make_room: Callable[[int], memoryview]) -> None:
        self._device.check_process()
        with self._lock:
            task = (place := self._live_place()).task
            size = len(place.held) + len(view)
            size -= size % task.cut_bytes
            if size and place.held:
                view = memoryview(place.held + view)

            def run(link: Link) -> Task:
                if size:
                    task.check_length(place.position + size)  # before the output is at stake
                room = make_room(size)
                if not size:
                    return task
                ready = caught_up(link, task, place.position)
                request = Request(ready, place.position, view[:size], room)
                return task.at(transform(link, [request]))

            after = self._device.call(run, task.suite, task.decrypt)
            if size:
                self._place = _Place(after, place.position + size, bytearray(view[size:]))
            else:
                place.held.extend(view)

    def _live_place(self) -> _Place:
        if self._place is None:
            raise UsageError("the stream has been finalized")
        return self._place


def _overlap(data: memoryview, output: memoryview) -> bool:
    return -len(data) < native.address_of(data) - native.address_of(output) < len(output)
