"""A message or data unit that is too long for a batch: one job, in several DMA calls."""

from collections.abc import Callable, Iterator, Sequence

from cipherpipe import native
from cipherpipe.modes.task import Record
from cipherpipe.shell import protocol
from cipherpipe.shell.batch import Batch
from cipherpipe.shell.exchange import Exchange
from cipherpipe.shell.job import Job
from cipherpipe.shell.protocol import HEADER_BYTES, TRAILER_BYTES, UNIT_BYTES, Trailer, padded


class _Piece:
    """A stretch of the job, and as much of the reply as the card sends for it."""

    def __init__(self, lender: Batch) -> None:
        lender.clear()  # Ctrl-C may have left keys in it
        self.requests, self.replies = lender.buffers()
        self.clear()

    def sends(self) -> list[memoryview]:
        return [self.request]

    def receives(self) -> list[memoryview]:
        return [self.reply] if self.reply else []

    def finish(self) -> None:
        pass

    def results(self) -> memoryview:
        return self.reply

    def clear(self) -> None:
        self.requests[:HEADER_BYTES] = bytes(HEADER_BYTES)  # the key
        self.request, self.reply = self.requests[:0], self.replies[:0]


class LongMessage:
    """Neither its output nor its verdict is sound until `run` has returned."""

    def __init__(self, record: Record, slot: int, write: Callable[[memoryview], object]) -> None:
        self._record, self._slot, self._write = record, slot, write
        self._job = Job.new(record.task.operation, len(record.data), record.tag)
        self._crc_in = self._crc_out = self._sent = self._received = 0
        self._trailer = b""

    def run(self, card: Exchange, batches: Sequence[Batch]) -> Trailer:
        """It borrows the buffers of these batches."""
        parts, pieces = self._parts(batches[0].capacity), [_Piece(batch) for batch in batches]
        card.run(pieces, lambda piece, _idle: self._fill(piece, *next(parts)), self._consume)
        self._job.check_reply(self._trailer, self._crc_in, self._crc_out)
        return protocol.read_trailer(self._trailer).cut_to(self._record.task.form.short_tag)

    def _parts(self, capacity: int) -> Iterator[tuple[memoryview, bool]]:
        """Each with whether it comes back, which associated data does not."""
        for rest, returns in ((self._record.aad, False), (self._record.data, True)):
            while rest:
                # XTS answers for its last whole block only when the short one has come too.
                is_nearly_last = 0 < len(rest) - capacity < UNIT_BYTES < capacity
                size = capacity - UNIT_BYTES if is_nearly_last else capacity
                yield rest[:size], returns
                rest = rest[size:]

    def _fill(self, piece: _Piece, part: memoryview, returns: bool) -> bool:
        task, data, aad, _ = self._record
        start = 0 if self._sent else HEADER_BYTES
        if start:
            self._job.write_header(piece.requests, task, 0, len(aad), slot=self._slot)
        piece.request = piece.requests[: start + padded(len(part))]
        body, padding = piece.request[start : start + len(part)], piece.request[start + len(part) :]
        crc = native.copy(body, part, self._crc_in)
        self._crc_in = native.copy(padding, bytes(len(padding)), crc)
        self._sent += len(part)
        is_last = self._sent == len(aad) + len(data)
        reply_bytes = padded(len(part)) if returns else 0
        if is_last:
            reply_bytes += TRAILER_BYTES
        piece.reply = piece.replies[:reply_bytes]
        return not is_last

    def _consume(self, reply: memoryview) -> None:
        payload = reply[: self._job.payload_bytes - self._received]
        self._crc_out = native.crc32c(payload, self._crc_out)
        self._write(payload[: max(0, self._job.length - self._received)])
        self._received += len(payload)
        self._trailer = bytes(reply[len(payload) :])
