"""The input of a stream: a file, a pipe or a binary file object."""

import contextlib
import io
import os
import select
import stat
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeAlias

from cipherpipe.errors import FileError, UsageError
from cipherpipe.files.wording import quoted, reason, trying_to

File: TypeAlias = str | os.PathLike[str] | IO[bytes] | io.IOBase

_PAUSE_MS = 50  # after this long without input, what has come so far is sent on
_BLOCK_BYTES = 64 << 10
_LINE_BLOCK_BYTES = 4096


class Source:
    def __init__(self, file: Any, name: str) -> None:
        if isinstance(file, io.TextIOBase) or not hasattr(file, "readinto"):
            raise UsageError("the input must be a path, or a file opened in binary mode")
        self.file, self.name = file, name
        self.status = status_of(file)
        self.ended = False
        self._drained = False  # the file has ended, though `_ahead` may hold bytes of it
        self._ahead = bytearray()
        self.watchers: list[Callable[[memoryview], object]] = []  # are shown each piece as it comes
        self.counters: list[Callable[[int], object]] = []  # are told how many bytes it has
        self._poll = None
        # Only an unbuffered file's descriptor tells the truth about what is left in it.
        self._is_raw = isinstance(file, io.FileIO)
        if self._is_raw and not self._is_regular():
            self._poll = select.poll()
            self._poll.register(file, select.POLLIN)

    def remaining(self) -> int | None:
        """The bytes still to come, where that is known."""
        # Files in /proc and /sys state a size of 0 or of a page, whatever they hold.
        if self._is_raw and self.status and self._is_regular() and self.status.st_blocks:
            return max(0, int(self.status.st_size - self.file.tell())) + len(self._ahead)
        return None

    def tell(self) -> int:
        """Where its next byte lies, in a file that can seek."""
        return int(self.file.tell()) - len(self._ahead)

    def peek(self, size: int, wait: bool = True) -> bytes:
        """The next bytes, which stay to be read. Without `wait`, only those that have come."""
        while len(self._ahead) < size and not self._drained:
            self._read_ahead(size - len(self._ahead), wait)
            if not wait:
                break
        return bytes(self._ahead[:size])

    def read_some(self, into: memoryview, wait: bool) -> int:
        """Fill `into`, or stop at the end or at a pause. With `wait`, wait for the first byte."""
        count = min(len(into), len(self._ahead))
        into[:count] = self._ahead[:count]
        del self._ahead[:count]
        count += self._take(into[count:], wait and not count)
        self.ended |= self._drained and count < len(into)
        return count

    def read(self, size: int) -> bytes:
        """Fewer than `size` bytes only at the end."""
        data = self.peek(size)
        del self._ahead[:size]
        return data

    def read_line(self, limit: int) -> bytes:
        """With its LF, unless the end or the limit comes first."""
        searched = 0
        while (end := self._ahead.find(b"\n", searched, limit)) < 0:
            searched = len(self._ahead)
            if searched >= limit or self._drained:
                return self.read(limit)
            self._read_ahead(_LINE_BLOCK_BYTES, wait=True)
        return self.read(end + 1)

    def _read_ahead(self, size: int, wait: bool) -> None:
        block = memoryview(bytearray(min(size, _BLOCK_BYTES)))
        self._ahead += block[: self._take(block, wait)]

    def _take(self, into: memoryview, wait: bool) -> int:
        count = self._fetch(into, wait)
        for watcher in self.watchers:
            watcher(into[:count])
        for counter in self.counters:
            counter(count)
        return count

    def _fetch(self, into: memoryview, wait: bool) -> int:
        count = 0
        while count < len(into) and not self._drained:
            if self._poll and not self._poll.poll(None if wait and not count else _PAUSE_MS):
                break
            with trying_to(f"read {self.name}"):
                got = self.file.readinto(into[count:])
            if got is None and not self._poll:
                raise FileError(f"cannot read {self.name}: open it in blocking mode")
            self._drained = got == 0
            count += got or 0
        return count

    def _is_regular(self) -> bool:
        return self.status is not None and stat.S_ISREG(self.status.st_mode)


class DecodedSource(Source):
    """The bytes that the text of another source spells. A subclass says how."""

    def __init__(self, text: Source) -> None:
        super().__init__(text.file, text.name)
        self._text, self._decoded = text, bytearray()

    def remaining(self) -> None:
        """It depends on the line ends still to come."""

    def _decode(self, block: bytes, is_last: bool) -> bytes:
        raise NotImplementedError

    def _fetch(self, into: memoryview, wait: bool) -> int:
        while len(self._decoded) < len(into) and not self._text.ended:
            block = memoryview(bytearray(_BLOCK_BYTES))
            size = self._text.read_some(block, wait and not self._decoded)
            self._decoded += self._decode(bytes(block[:size]), self._text.ended)
            if size < len(block) and (self._decoded or not wait):
                break  # the input has paused
        count = min(len(into), len(self._decoded))
        into[:count] = self._decoded[:count]
        del self._decoded[:count]
        self._drained = self._text.ended and not self._decoded
        return count


@contextlib.contextmanager
def open_source(file: File | int | Source) -> Iterator[Source]:
    """The number 0 stands for standard input."""
    if not isinstance(file, str | os.PathLike | int):
        yield file if isinstance(file, Source) else Source(file, "the input")
        return
    name = "standard input" if file == 0 else quoted(file)
    try:
        opened = io.FileIO(file, closefd=not isinstance(file, int))
    except (OSError, ValueError) as error:
        advice = ": make one stream of it, as in `tar -cf - FOLDER | cipherpipe ...`"
        advice = advice if isinstance(error, IsADirectoryError) else ""
        raise FileError(f"cannot read {name}: {reason(error)}{advice}") from error
    with opened:
        yield Source(opened, name)


def status_of(file: Any) -> os.stat_result | None:
    try:
        return os.fstat(file.fileno())
    except (AttributeError, OSError, ValueError):
        return None
