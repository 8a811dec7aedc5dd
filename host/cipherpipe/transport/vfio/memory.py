"""Which of our buffers the card can reach, and at which addresses."""

import contextlib
import errno
import logging
import mmap
import os
import threading
import weakref
from collections.abc import Callable
from typing import NamedTuple

from cipherpipe.errors import DeviceError
from cipherpipe.transport.dma import address_of, allocate
from cipherpipe.transport.vfio import host
from cipherpipe.transport.vfio.kernel import PciDevice

log = logging.getLogger(__name__)

_LOWEST = 4 << 30  # below it lie the interrupt window and whatever the firmware has reserved
_HUGE_PAGE = 2 << 20
_NO_ROOM = (errno.ENOMEM, errno.ENOSPC)  # the locked-memory limit, or that on mappings


class _Mapping(NamedTuple):
    card_address: int
    shift: int  # from our address of a byte to the card's
    finalizer: Callable[[], object]


class _Herald:
    """An attribute of an allocation, whose end says that the allocation is about to be freed."""


class Memory:
    """An allocation is mapped whole when it is first used, and unmapped just before it is freed."""

    def __init__(self, device: PciDevice) -> None:
        self._device, self._owner = device, os.getpid()
        self._lock = threading.RLock()  # a buffer can be freed by a thread that holds this
        self._mappings = weakref.WeakKeyDictionary[mmap.mmap, _Mapping | None]()
        self._taken: dict[int, int] = {}  # sizes, by the card's address
        self._is_open, self._has_warned = True, False

    def allocate(self, size: int) -> tuple[memoryview, int]:
        """A buffer that the driver cannot do without, and the card's address of it."""
        buffer = allocate(size)
        if (address := self._find(buffer)) is None:
            raise host.Unfit(
                "locked-memory",
                f"{host.limit_in_words()} leaves no room for the buffers of {self._device.name}; "
                f"{host.RAISE_THE_LIMIT}",
            )
        return buffer, address

    def card_address(self, buffer: memoryview) -> int | None:
        """None if there is no room to lock its allocation, so that it has to be copied."""
        if (address := self._find(buffer)) is None and not self._has_warned:
            self._has_warned = True
            log.warning(
                "data for %s is copied, which is slower, as %s is too low: %s",
                self._device.name,
                host.limit_in_words(),
                host.RAISE_THE_LIMIT,
            )
        return address

    def revoke(self, buffer: memoryview) -> None:
        """The card may still write to it. It loses that address, which is never given out again."""
        with self._lock:
            if mapping := self._mappings.pop(_allocation_of(buffer), None):
                size = self._taken[mapping.card_address]
                mapping.finalizer()
                self._taken[mapping.card_address] = size

    def close(self) -> None:
        if os.getpid() == self._owner:  # a fork may have copied the lock while it was held
            with self._lock:
                for mapping in filter(None, list(self._mappings.values())):
                    mapping.finalizer()
                self._is_open = False

    def _find(self, buffer: memoryview) -> int | None:
        allocation = _allocation_of(buffer)
        with self._lock:
            if allocation not in self._mappings:
                self._mappings[allocation] = self._map(allocation)
            mapping = self._mappings[allocation]
        return address_of(buffer) + mapping.shift if mapping else None

    def _map(self, allocation: mmap.mmap) -> _Mapping | None:
        address = address_of(memoryview(allocation))
        size = len(allocation) + -len(allocation) % mmap.PAGESIZE
        card_address = self._free_place(address, size)
        try:
            self._device.map(address, card_address, size)
        except OSError as error:
            if error.errno in _NO_ROOM:
                return None
            message = f"cannot map {size} bytes for {self._device.name}: {error.strerror}"
            raise DeviceError(message) from error
        self._taken[card_address] = size
        # An object's attributes go before its memory does, and its own weak references only after.
        herald = vars(allocation).setdefault("herald", _Herald())
        finalizer = weakref.finalize(herald, self._unmap, card_address)
        finalizer.atexit = False  # the card is zeroised at exit, and may need its buffers for that
        return _Mapping(card_address, card_address - address, finalizer)

    def _unmap(self, card_address: int) -> None:
        if os.getpid() != self._owner:  # a forked child would take the mapping from its parent
            return
        with self._lock, contextlib.suppress(OSError):  # the place then stays taken
            if self._is_open:
                self._device.unmap(card_address, self._taken[card_address])
                del self._taken[card_address]

    def _free_place(self, address: int, size: int) -> int:
        """The lowest that lies alike within a huge page, so that the IOMMU can use huge pages."""
        place = _LOWEST + address % _HUGE_PAGE
        for start, length in sorted(self._taken.copy().items()):
            if start < place + size and place < start + length:
                place = start + length + (address - start - length) % _HUGE_PAGE
        return place


def _allocation_of(buffer: memoryview) -> mmap.mmap:
    assert isinstance(buffer.obj, mmap.mmap), "a DMA buffer must come from allocate()"
    return buffer.obj
