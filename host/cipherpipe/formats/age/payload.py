"""The payload's 64 KiB chunks through the card, many to a batch, in constant memory."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cipherpipe.catalogue.ciphers import TAG_BYTES
from cipherpipe.errors import DataError, InvalidTag
from cipherpipe.files.sink import Sink
from cipherpipe.files.source import Source
from cipherpipe.modes.suites import find_suite
from cipherpipe.modes.task import Record, Task
from cipherpipe.shell.batch import Batch, Output, Result
from cipherpipe.shell.link import Link
from cipherpipe.shell.protocol import HEADER_BYTES
from cipherpipe.transfer.messages import make_record, run_records
from cipherpipe.transfer.writing import WriteAll, writing_behind
from cipherpipe.transport.dma import allocate

SUITE = find_suite("chacha20-poly1305")
CHUNK_BYTES = 64 << 10


class _Chunk(NamedTuple):
    """A message, as `Batch.add_train` takes one."""

    key: bytes
    nonce: bytes
    data: memoryview

    @property
    def number(self) -> int:
        return int.from_bytes(self.nonce[:-1])

    @property
    def is_last(self) -> bool:
        return bool(self.nonce[-1])

    def record(self, decrypt: bool) -> Record:
        return make_record(Task(SUITE, decrypt, self.key, self.nonce), self.data, aad=None)


def _nonce(number: int, is_last: bool) -> bytes:
    return (number << 8 | is_last).to_bytes(12)


@dataclass
class _Stretch:
    """The chunks that were read together. Their buffer is used again when all have come back."""

    buffer: memoryview
    chunks: list[_Chunk] = field(default_factory=list)
    sent: int = 0
    returned: int = 0


class _Chunks:
    """Cuts up an input. Only the byte after a chunk, or the end, tells whether it is the last."""

    def __init__(self, link: Link, key: bytes, source: Source, decrypt: bool) -> None:
        self.malformed: DataError | None = None  # to raise after the chunks that come before it
        self._key, self._source, self._decrypt = key, source, decrypt
        self._size = CHUNK_BYTES + (TAG_BYTES if decrypt else 0)
        self._at_once = max(1, link.transport.chunk_bytes // (HEADER_BYTES + CHUNK_BYTES))
        self._stretches, self._free = deque[_Stretch](), list[memoryview]()
        self._buffer, self._count = self._new_buffer(), 0
        self._number, self._ended = 0, False
        self._is_a_file = source.remaining() is not None

    def fill(self, batch: Batch, idle: bool) -> bool:
        """Add a stretch, or the rest of one. Return whether more follow."""
        if not self._is_waiting() and not self._ended:
            self._read(wait=idle)
        while self._is_waiting():
            stretch = self._stretches[-1]
            if not batch.add_record(stretch.chunks[stretch.sent].record(self._decrypt)):
                return True
            stretch.sent += 1 + batch.add_train(stretch.chunks, stretch.sent + 1, in_place=True)
        return not self._ended

    def with_outputs(self, results: list[Result]) -> Iterator[tuple[_Chunk, Output]]:
        """A chunk's data is valid until the next `fill`."""
        for result in results:
            stretch, outputs = self._stretches[0], result.whole()
            yield from zip(stretch.chunks[stretch.returned :], outputs, strict=False)
            stretch.returned += len(outputs)
            if stretch.returned == len(stretch.chunks):
                self._free.append(self._stretches.popleft().buffer)

    def _is_waiting(self) -> bool:
        return bool(self._stretches) and self._stretches[-1].sent < len(self._stretches[-1].chunks)

    def _new_buffer(self) -> memoryview:
        return self._free.pop() if self._free else allocate(self._at_once * self._size + 1)

    def _read(self, wait: bool) -> None:
        try:
            self._fill_buffer(wait)
        except DataError as error:
            self.malformed = error
        buffer, size = self._buffer, self._size
        followed = max(0, self._count - 1) // size
        chunks = [
            _Chunk(self._key, _nonce(self._number + n, False), buffer[n * size : (n + 1) * size])
            for n in range(followed)
        ]
        self._number += followed
        rest = buffer[followed * size : self._count]
        if self._source.ended and not self.malformed:
            self.malformed = self._flaw_of_last(len(rest))
            if not self.malformed:
                chunks.append(_Chunk(self._key, _nonce(self._number, True), rest))
        self._ended = self._source.ended or self.malformed is not None
        if chunks:
            self._stretches.append(_Stretch(buffer, chunks))
        if chunks and not self._ended:
            self._buffer, self._count = self._new_buffer(), len(rest)
            self._buffer[: len(rest)] = rest

    def _fill_buffer(self, wait: bool) -> None:
        """Or stop at a pause. Armor is read by the chunk, so that a flaw loses none before it."""
        while self._count < len(self._buffer):
            next_chunk_end = ((self._count - 1) // self._size + 1) * self._size + 1
            room = self._buffer[self._count : None if self._is_a_file else next_chunk_end]
            count = self._source.read_some(room, wait and self._count <= self._size)
            self._count += count
            if count < len(room):
                return

    def _flaw_of_last(self, size: int) -> DataError | None:
        name = self._source.name
        if self._decrypt and size < TAG_BYTES:
            return DataError(f"{name} is cut short: its last chunk has no room for a tag")
        if self._decrypt and size == TAG_BYTES and self._number:
            return DataError(f"{name} is cut short or malformed: it ends in an empty chunk")
        return None


def seal(link: Link, key: bytes, source: Source, sink: Sink) -> None:
    def consume(results: list[Result]) -> None:
        write([output for _, output in chunks.with_outputs(results) if output])

    chunks = _Chunks(link, key, source, decrypt=False)
    with writing_behind(sink) as write:
        link.run(chunks.fill, consume)
    if chunks.malformed:
        raise chunks.malformed


class Opening:
    """Writes each chunk whose tag matches, up to the first that does not."""

    def __init__(self, key: bytes, source: Source, sink: Sink) -> None:
        self._key, self._source, self._sink = key, source, sink
        self._forged: _Chunk | None = None

    def run(self, link: Link) -> None:
        chunks = _Chunks(link, self._key, self._source, decrypt=True)
        with writing_behind(self._sink) as write:
            link.run(
                lambda batch, idle: not self._forged and chunks.fill(batch, idle),
                lambda results: self._write(write, chunks.with_outputs(results)),
            )
        if self._forged:
            raise self._explain(link, self._forged)
        if chunks.malformed:
            raise chunks.malformed

    def _write(self, write: WriteAll, opened: Iterator[tuple[_Chunk, Output]]) -> None:
        genuine = []
        for chunk, output in opened:
            if self._forged or output is None:
                self._forged = self._forged or chunk  # and nothing is read after it
            else:
                genuine.append(output)
        write(genuine)

    def _explain(self, link: Link, chunk: _Chunk) -> DataError:
        """A full chunk may be genuine, with the file's end in the wrong place."""
        start = chunk.number * CHUNK_BYTES
        changed = DataError(
            f"{self._source.name} was changed, cut short or added to: the chunk for byte {start} "
            "onwards fails authentication"
        )
        if len(chunk.data) < CHUNK_BYTES + TAG_BYTES:
            return changed
        record = chunk._replace(nonce=_nonce(chunk.number, not chunk.is_last)).record(decrypt=True)
        try:
            (output,) = run_records(link, [record])
        except InvalidTag:
            return changed
        self._sink.write(output)
        if chunk.is_last:
            return DataError(f"{self._source.name} is cut short, after {start + CHUNK_BYTES} bytes")
        return DataError(f"{self._source.name} has other data after its end")
