"""Batches to a card and back, several at a time, and recovery when that goes wrong."""

import contextlib
import logging
import os
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

from cipherpipe.errors import DeviceError, WrongAnswers
from cipherpipe.modes.mode import Operation
from cipherpipe.shell import control, protocol, registers
from cipherpipe.shell.batch import Batch, Result
from cipherpipe.shell.identity import read_field, read_identity
from cipherpipe.shell.protocol import HEADER_BYTES, TRAILER_BYTES
from cipherpipe.shell.registers import Register
from cipherpipe.transport.base import Transport, move_all
from cipherpipe.transport.dma import DmaThread, Transfer, allocate
from cipherpipe.transport.driver_damage import DamagedDriver

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.2  # how soon a fault is noticed, ahead of the driver's time-out
_STALE_READS = 8192  # 128 KiB even at one beat a read: more than the DMA core can have buffered


class Parcel(Protocol):
    """What goes to the card at one time, as a Batch does: mostly one DMA call each way."""

    def sends(self) -> list[memoryview]: ...

    def receives(self) -> list[memoryview]: ...

    def finish(self) -> None: ...

    def results(self) -> object: ...

    def clear(self) -> None: ...


P = TypeVar("P", bound=Parcel)


class Exchange:
    """Owns a transport, for one caller at a time. Its first run and closing both zeroise the card.

    A batch is sent only when it is complete and has its reply buffer, so no DMA call ever waits
    for a slow producer or consumer. Nothing here asks whether the card computes rightly.
    """

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        try:
            self.identity = read_identity(transport)  # first: never write to a foreign design
        except BaseException:
            transport.close()
            raise
        self._sender, self._receiver = DmaThread("cipherpipe-h2c"), DmaThread("cipherpipe-c2h")
        self._transfers: deque[Transfer] = deque()  # the receive and the send of each batch
        self._failures: list[Exception] = []
        self._in_step = self._closed = False
        self.while_waiting: Callable[[], None] | None = None  # it may raise, to give up the run

    def run_once(self, batch: Batch, fill: Callable[[Batch], object]) -> list[Result]:
        """The results stay valid for as long as the batch is not used again."""
        results: list[Result] = []

        def fill_once(batch: Batch, _idle: bool) -> bool:
            fill(batch)
            return False

        self.run([batch], fill_once, results.extend)
        return results

    def run(
        self, batches: Sequence[P], fill: Callable[[P, bool], bool], consume: Callable[[Any], None]
    ) -> None:
        """`fill` is told whether the card is idle, and returns whether more will follow.

        `consume` is given the results of each batch, in order.
        """
        free, flying, more = list(batches), deque[P](), True
        try:
            if not self._in_step:
                self._take_over()
            self._in_step = False
            for batch in batches:
                batch.clear()  # Ctrl-C may have cut the last run's clearing short
            while more or flying:
                if more and free:
                    more = fill(free[-1], not flying)
                    free[-1].finish()
                    if sends := free[-1].sends():
                        flying.append(free.pop())
                        self._start(sends, flying[-1].receives())
                        continue
                if flying:
                    self._finish()
                    consume(flying[0].results())
                    flying[0].clear()
                    free.append(flying.popleft())
            self._in_step = True
        except (WrongAnswers, DamagedDriver):  # trying again will not help
            raise
        except DeviceError as error:
            raise self._explain(error) from error
        finally:
            try:
                if not self._in_step:
                    self._abandon()
            finally:
                for batch in batches:
                    batch.clear()

    def close(self) -> None:
        """If Ctrl-C cuts this short, calling it again finishes it."""
        try:
            if not self._closed:
                self._stop_transfers()
                control.reset(self.transport)
        except DeviceError as error:
            # After a failure the caller has already been told what is wrong with the card.
            level = logging.WARNING if self._in_step else logging.DEBUG
            log.log(level, "the card could not be zeroised: %s", error)
        self._closed = True
        self._sender.stop()
        self._receiver.stop()
        self.transport.close()

    def _take_over(self) -> None:
        """Reset and zeroise the card, and skip whatever an earlier user left in the DMA core."""
        try:
            self._synchronise()
        except DeviceError:
            # Input from before the reset may have come in after it, and is now drained. Or the
            # driver polls, and has just got over a transfer that was aborted.
            self._synchronise()

    def _synchronise(self) -> None:
        self._stop_transfers()
        control.close_descriptor(self.transport)  # raises if the card is gone, before any transfer
        control.reset(self.transport)
        self._failures = []
        job_id, header = int.from_bytes(os.urandom(4)), allocate(HEADER_BYTES)
        protocol.write_header(header, Operation.SYNC, job_id)
        self._submit(self._receiver, partial(self._find_sync, job_id))
        self._submit(self._sender, partial(move_all, "write", self.transport.send, header))
        self._finish()

    def _start(self, sends: list[memoryview], receives: list[memoryview]) -> None:
        self._submit(self._receiver, partial(self._move, "read", self.transport.receive, receives))
        self._submit(self._sender, partial(self._move, "write", self.transport.send, sends))

    def _move(self, call: str, move: Callable[[memoryview], int], views: list[memoryview]) -> None:
        while views and not self._failures:
            move_all(call, move, views.pop(0))  # so that no thread holds on to a caller's buffer

    def _submit(self, thread: DmaThread, call: Callable[[], None]) -> None:
        self._transfers.append(Transfer(call, self._failures))  # first, so that none runs unlisted
        thread.start(self._transfers[-1])

    def _finish(self) -> None:
        """Wait for the oldest batch, and raise the first failure of any."""
        for transfer in (self._transfers[0], self._transfers[1]):
            while not self._failures and not transfer.wait(_WATCH_SECONDS):
                control.check_fault(self.transport)
                if self.while_waiting:
                    self.while_waiting()
        if self._failures:
            raise self._failures[0]
        self._transfers.popleft()
        self._transfers.popleft()

    def _find_sync(self, job_id: int) -> None:
        buffer, latest = allocate(TRAILER_BYTES), bytes(TRAILER_BYTES)
        for _ in range(_STALE_READS):
            if self._failures:  # or it would go on to read the filler of a flush
                return
            # Only here is a short count in order: stale beats may come with tlast, or shift ours.
            count = self.transport.receive(buffer)
            if not 0 < count <= TRAILER_BYTES:
                raise DeviceError(f"a DMA read moved {count} bytes of {TRAILER_BYTES}")
            latest = (latest + buffer[:count])[-TRAILER_BYTES:]
            if protocol.read_trailer(latest).answers(Operation.SYNC, job_id, 0):
                return
        raise DeviceError("the card sends data, but no answer to the first job")

    def _stop_transfers(self) -> None:
        if not self._failures:
            self._failures.append(DeviceError("the job was given up"))  # so that no more start
        if not all(transfer.wait(0) for transfer in self._transfers):
            # Wait for the threads, as Ctrl-C may have kept a listed transfer from reaching one.
            for thread in (self._sender, self._receiver):
                idle = thread.submit(lambda: None, [])
                self._flush()
                while not idle.wait(_WATCH_SECONDS):
                    self._flush()  # a card that is in reset ignores it
        self._transfers.clear()

    def _flush(self) -> None:
        with contextlib.suppress(DeviceError):
            control.flush(self.transport)

    def _abandon(self) -> None:
        """Leave no transfer running and no key behind. The next run takes the card over again."""
        self._stop_transfers()
        with contextlib.suppress(DeviceError):
            control.reset(self.transport)

    def _explain(self, error: DeviceError) -> DeviceError:
        card = self.transport
        try:
            if read_field(card, registers.STATUS_RESETTING):
                return DeviceError(str(error))
            taken = control.read_counter(card, Register.BYTES_IN_LOW)
            given = control.read_counter(card, Register.BYTES_OUT_LOW)
        except DeviceError as worse:
            return worse
        return DeviceError(
            f"{card.name}: {error} (the card counted {taken} bytes in and {given} out); "
            "it has been reset: try again, or run `cipherpipe doctor`"
        )
