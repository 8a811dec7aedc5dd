"""Writing a file on a thread of its own, while the caller's thread reads and checks the next part.

The kernel takes longer to write a file than the host does for all the rest.
"""

import contextlib
import io
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from cipherpipe import native
from cipherpipe.files.sink import Sink
from cipherpipe.files.wording import trying_to
from cipherpipe.transport.dma import DmaThread, Transfer, allocate

WriteAll = Callable[[Sequence[bytes | memoryview]], None]

_SMALLEST_BEHIND = 256 << 10  # a thread would only slow a smaller write down
_BUFFERS = 2


@contextlib.contextmanager
def writing_behind(sink: Sink) -> Iterator[WriteAll]:
    """Yields a function that has done with its pieces when it returns. Its errors may come late.

    So only a draft is written behind, since after any failure that is thrown away.
    """
    writer = _Writer(sink)
    try:
        yield writer.write
        writer.finish()
    finally:
        writer.stop()


class _Writer:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._behind: tuple[DmaThread, Sink] | None = None
        self._writes = deque[tuple[Transfer, memoryview]]()
        self._free: list[memoryview] = []
        self._failures: list[Exception] = []

    def write(self, pieces: Sequence[bytes | memoryview]) -> None:
        size = sum(map(len, pieces))
        if size < _SMALLEST_BEHIND or not self._sink.is_draft:
            self._wait_until(0)
            for piece in pieces:
                self._sink.write(piece)
            return
        thread, sink = self._behind or self._start()
        self._wait_until(_BUFFERS - 1)
        if not self._free or len(buffer := self._free.pop()) < size:
            buffer = allocate(size + _SMALLEST_BEHIND)  # batches differ a little
        at = 0
        for piece in pieces:
            native.copy(buffer[at : at + len(piece)], piece)
            at += len(piece)
        self._sink.count += size
        transfer = thread.submit(partial(sink.write, buffer[:size]), self._failures)
        self._writes.append((transfer, buffer))

    def finish(self) -> None:
        self._wait_until(0)
        if self._behind:
            with trying_to(f"write {self._sink.name}"):
                self._behind[1].file.close()  # which is when NFS reports an error

    def _wait_until(self, unfinished: int) -> None:
        while len(self._writes) > unfinished:
            transfer, buffer = self._writes.popleft()
            transfer.wait()
            self._free.append(buffer)
        if self._failures:
            raise self._failures[0]

    def stop(self) -> None:
        if self._behind:
            thread, sink = self._behind
            self._failures.append(InterruptedError())  # so that no waiting write starts
            closing = thread.submit(sink.file.close, [])
            thread.stop()
            closing.wait()

    def _start(self) -> tuple[DmaThread, Sink]:
        # With its own descriptor, a write that outlasts Ctrl-C can never reach another file.
        with trying_to(f"write {self._sink.name}"):
            file = io.FileIO(os.dup(self._sink.file.fileno()), "w")
        self._behind = DmaThread("cipherpipe-write"), Sink(file, self._sink.name)
        return self._behind
