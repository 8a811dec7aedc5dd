"""A source through the card to a sink, in constant memory, with any PKCS#7 padding."""

from cipherpipe.errors import DataError
from cipherpipe.files.sink import Sink
from cipherpipe.files.source import Source
from cipherpipe.modes.task import Task
from cipherpipe.shell.batch import Batch, Result
from cipherpipe.shell.link import Link
from cipherpipe.transfer.buffers import Request, caught_up, transform
from cipherpipe.transfer.writing import WriteAll, writing_behind

_PIECE_BYTES = 1 << 20


class Stream:
    """Making one checks all that can be checked without the card."""

    def __init__(self, task: Task, source: Source, *, offset: int, pad: bool) -> None:
        task.suite.check_streams()
        task.check_offset(offset)
        self._task, self._source, self._position = task, source, offset
        self._unit, pads = task.cut_bytes, pad and task.suite.mode.pads
        self._adds_padding, self._strips_padding = pads and not task.decrypt, pads and task.decrypt
        self._partial_block = self._last_block = b""
        if (size := source.remaining()) is not None:
            self._check_length(offset + size)

    def run(self, link: Link, sink: Sink) -> None:
        with writing_behind(sink) as write:
            if self._task.suite.mode.takes_a_job_a_cut(self._task):
                self._run_in_pieces(link, write)
            else:
                self._run_in_batches(link, write)

    def _run_in_batches(self, link: Link, write: WriteAll) -> None:
        def consume(results: list[Result]) -> None:
            for result in results:
                self._write(write, result.output)
                if not self._task.can_go_on_from(self._position):
                    self._task = self._task.at(result.bookmark)

        self._task = caught_up(link, self._task, self._position)
        link.run(self._fill, consume)
        if self._strips_padding:
            write([_unpadded(self._last_block)])

    def _run_in_pieces(self, link: Link, write: WriteAll) -> None:
        """For jobs so small that a batch should hold many, or so large that it cannot hold one."""
        size = max(1, _PIECE_BYTES // self._unit) * self._unit
        while piece := self._source.read(size):
            if not self._task.sectors and self._source.peek(1):  # before any of it is written
                self._check_length(len(piece) + 1)
            output = memoryview(bytearray(len(piece)))
            transform(link, [Request(self._task, self._position, memoryview(piece), output)])
            write([output])
            self._position += len(piece)

    def _fill(self, batch: Batch, idle: bool) -> bool:
        if not self._task.can_go_on_from(self._position):
            return True  # a batch that is on the card will bring the state back
        space = batch.space(self._task, self._position)
        size = len(self._partial_block)
        space[:size] = self._partial_block
        size += self._source.read_some(space[size:], wait=idle)

        if self._source.ended:
            self._check_length(self._position + size)
            if self._adds_padding:
                # It fits: the end is only ever found by a read that had room.
                padding = self._unit - size % self._unit
                space[size : size + padding] = bytes([padding]) * padding
                size += padding
        whole = size if self._source.ended else size - size % self._unit
        self._partial_block = bytes(space[whole:size])
        if whole:
            self._task.check_length(self._position + whole)
            self._task = batch.add(self._task, self._position, whole)
            self._position += whole
        return not self._source.ended

    def _write(self, write: WriteAll, output: memoryview) -> None:
        if self._strips_padding:
            write([self._last_block, output[: -self._unit]])
            self._last_block = bytes(output[-self._unit :])
        else:
            write([output])

    def _check_length(self, length: int) -> None:
        if self._strips_padding and (length % self._unit or not length):
            raise DataError(
                f"padded {self._task.suite.name} ciphertext is one or more {self._unit}-byte "
                f"blocks, but the input has {length} bytes: it is cut short, or in another mode"
            )
        if not self._adds_padding:
            self._task.check_length(length)


def _unpadded(block: bytes) -> bytes:
    count = block[-1]
    if not 1 <= count <= len(block) or block[-count:] != bytes([count]) * count:
        raise DataError(
            "bad padding: the key, the password, its --iter or the cipher is wrong, "
            "or the file is damaged or was made with --no-pad"
        )
    return block[:-count]
