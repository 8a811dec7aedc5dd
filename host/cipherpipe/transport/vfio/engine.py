"""One stream channel of the XDMA core, as AMD's PG195 describes it, with polled completion.

It is given one descriptor at a time. In a chain, a tlast would leave a hole in the buffer, and the
later descriptors open.
"""

import contextlib
import struct
import time
from collections.abc import Callable

from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.transport.base import ALL_ONES, DeadCard
from cipherpipe.transport.dma import ALIGNMENT, address_of
from cipherpipe.transport.vfio.kernel import Region
from cipherpipe.transport.vfio.memory import Memory

H2C, C2H = 0x0000, 0x1000  # where each channel's registers start
TIMEOUT_SECONDS = 10.0  # for each descriptor
LONGEST_DESCRIPTOR = 8 << 20  # the core takes 256 MiB, which a slow design could not do in time

_CONTROL, _STATUS, _COUNT_ADDRESS, _INTERRUPT_MASK = 0x04, 0x40, 0x88, 0x90
_FIRST_DESCRIPTOR, _ADJACENT_DESCRIPTORS = 0x4080, 0x4088

# Bits of the status. The same bit of the control register enables each, but for the first.
_BUSY, _STOPPED, _COMPLETED = 1 << 0, 1 << 1, 1 << 2
_ERRORS = {
    "a misaligned descriptor": 1 << 3,
    "a damaged descriptor": 1 << 4,
    "a bad length": 1 << 5,
    "an error in reading its data": 0x1F << 9,
    "an error in fetching its descriptor": 0x1F << 19,
}
_RUN, _WRITE_COUNT = 1 << 0, 1 << 26
_START = _RUN | _WRITE_COUNT | _STOPPED | _COMPLETED | sum(_ERRORS.values())

# A channel's page of memory has its descriptor, and what the core writes back.
_DESCRIPTOR = struct.Struct("<IIQQQ")  # control, length, source, destination, next
_COUNT, _COUNT_AT = struct.Struct("<I"), 64  # descriptors done
_RESULT, _RESULT_AT = struct.Struct("<HHI"), 128  # of C2H alone: flags, magic, bytes
_PAGE_BYTES = 192
_LONE_DESCRIPTOR = 0xAD4B << 16 | 0b11  # the magic; stop after this one, and report it
_END_OF_PACKET = 1 << 4
_COUNT_HAS_ERROR = 1 << 31
_RESULT_MAGIC, _RESULT_HAS_TLAST = 0x52B4, 1

# Each pause is a share of the wait so far, so a completion is seen soon and a long wait is cheap.
_PAUSE_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE = 1 / 16, 10e-6, 5e-3
_STATUS_SECONDS = 0.05  # neither an engine that has failed nor a lost card writes anything back
_LONGEST_STEP = 0.1  # the process was suspended for the rest, which is not the card's fault


class Engine:
    """For one thread at a time. `staging_bytes` are for data that cannot be mapped."""

    def __init__(self, core: Region, channel: int, memory: Memory, staging_bytes: int) -> None:
        self._core, self._channel, self._memory = core, channel, memory
        self._call = "read" if channel == C2H else "write"
        self._page, self._page_address = memory.allocate(_PAGE_BYTES)
        self._staging, self._staging_address = memory.allocate(staging_bytes)
        self._write(_CONTROL, 0)  # where Linux cannot reset a card, it is as its last user left it
        self._write(_INTERRUPT_MASK, 0)
        self._write(_ADJACENT_DESCRIPTORS, 0)
        self._write_address(_FIRST_DESCRIPTOR, self._page_address)
        self._write_address(_COUNT_ADDRESS, self._page_address + _COUNT_AT)

    def move(self, buffer: memoryview) -> int:
        """Returns the bytes moved. On C2H a tlast ends the transfer, so they may be too few."""
        if not buffer or (address_of(buffer) | len(buffer)) % ALIGNMENT:
            raise UsageError(f"a DMA buffer's address and length must be multiples of {ALIGNMENT}")
        address = self._memory.card_address(buffer)
        step = len(self._staging) if address is None else LONGEST_DESCRIPTOR
        moved, has_ended = 0, False
        while moved < len(buffer) and not has_ended:
            piece, is_last = buffer[moved : moved + step], moved + step >= len(buffer)
            if address is None:
                count, has_ended = self._run_staged(piece, is_last)
            else:
                count, has_ended = self._run_in_place(piece, address + moved, is_last)
            moved += count
        return moved

    def _run_in_place(self, piece: memoryview, address: int, is_last: bool) -> tuple[int, bool]:
        try:
            return self._run(address, len(piece), is_last)
        except BaseException:
            # A stopped engine still completes its descriptor, whenever data comes. By then the
            # caller may have put something else into the buffer.
            if self._channel == C2H:
                self._memory.revoke(piece)
            raise

    def _run_staged(self, piece: memoryview, is_last: bool) -> tuple[int, bool]:
        staged = self._staging[: len(piece)]
        try:
            if self._channel == H2C:
                staged[:] = piece
            count, has_ended = self._run(self._staging_address, len(piece), is_last)
            if self._channel == C2H:
                piece[:count] = staged[:count]
            return count, has_ended
        finally:
            staged[:] = bytes(len(staged))  # it may have held a key

    def _run(self, address: int, size: int, is_last: bool) -> tuple[int, bool]:
        """One descriptor. Returns the bytes moved, and whether a tlast came."""
        # After an abort, this also waits for the old descriptor's last write to the page.
        self._wait_until(lambda: not self._status() & _BUSY)
        self._page[:] = bytes(_PAGE_BYTES)
        if self._channel == C2H:
            fields = _LONE_DESCRIPTOR, size, self._page_address + _RESULT_AT, address
        else:
            fields = _LONE_DESCRIPTOR | (_END_OF_PACKET if is_last else 0), size, address, 0
        _DESCRIPTOR.pack_into(self._page, 0, *fields, 0)
        try:
            self._write(_CONTROL, _START)
            self._wait_until(self._has_completed, self._check_status)
        finally:
            with contextlib.suppress(DeviceError):  # the next access will say so too
                self._write(_CONTROL, 0)
        if self._channel == H2C:
            return size, False
        flags, _, count = _RESULT.unpack_from(self._page, _RESULT_AT)
        has_tlast = bool(flags & _RESULT_HAS_TLAST)
        if count > size or (count < size and not has_tlast):
            raise DeviceError(f"a DMA read failed: the engine reported {count} bytes of {size}")
        return count, has_tlast

    def _has_completed(self) -> bool:
        (count,) = _COUNT.unpack_from(self._page, _COUNT_AT)
        if count & _COUNT_HAS_ERROR:
            self._check_status()
            raise DeviceError(f"a DMA {self._call} failed: the engine reported an error")
        _, magic, _ = _RESULT.unpack_from(self._page, _RESULT_AT)
        return bool(count) and (self._channel == H2C or magic == _RESULT_MAGIC)

    def _check_status(self) -> None:
        status = self._status()
        if causes := [cause for cause, bits in _ERRORS.items() if status & bits]:
            raise DeviceError(f"a DMA {self._call} failed: the engine met {' and '.join(causes)}")

    def _wait_until(
        self, is_done: Callable[[], bool], now_and_then: Callable[[], None] = lambda: None
    ) -> None:
        waited, next_look = 0.0, _STATUS_SECONDS
        while not is_done():
            if waited >= next_look:
                now_and_then()
                next_look = waited + _STATUS_SECONDS
            if waited >= TIMEOUT_SECONDS:
                raise DeviceError(f"a DMA {self._call} timed out")
            before = time.monotonic()
            time.sleep(min(max(waited * _PAUSE_SHARE, _SHORTEST_PAUSE), _LONGEST_PAUSE))
            waited += min(time.monotonic() - before, _LONGEST_STEP)

    def _status(self) -> int:
        if (status := self._core.read_register(self._channel + _STATUS)) == ALL_ONES:
            raise DeadCard(self._core.name)
        return status

    def _write(self, offset: int, value: int) -> None:
        self._core.write_register(self._channel + offset, value)

    def _write_address(self, offset: int, address: int) -> None:
        self._write(offset, address & ALL_ONES)
        self._write(offset + 4, address >> 32)
