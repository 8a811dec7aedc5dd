"""The card's way to the guest's memory and interrupts, through the tables of its Intel IOMMU.

QEMU's proxy device bypasses the IOMMU, so the model walks the tables. It caches nothing.
"""

import mmap
import os
import struct

PAGE = 4096

_REGISTERS = 0xFED90000
_STATUS, _ROOT_TABLE, _INTERRUPT_TABLE = 0x1C, 0x20, 0xB8
_IS_TRANSLATING = 1 << 31
_ADDRESS = (1 << 52) - PAGE
_PRESENT = _READABLE = 1
_WRITABLE, _LARGE_PAGE = 2, 1 << 7
_PASS_THROUGH = 2
_MSI_WINDOW, _REMAPPABLE, _HAS_SUBHANDLE = 0xFEE00000, 1 << 4, 1 << 3


class Iommu:
    """For device 0 of `bus`. `qtest` is a file on which QEMU takes reads and writes as a CPU's."""

    def __init__(self, qtest, bus):
        self._qtest, self._bus = qtest, bus
        self.ram = self._root = None

    def attach(self, descriptor):
        """The guest has less memory than the hole below 4 GiB, so an address is an offset."""
        self.ram = self.ram or memoryview(mmap.mmap(descriptor, os.fstat(descriptor).st_size))

    def page_from(self, address, write):
        """The memory from that address to the end of its page, or None if the card may not."""
        if (physical := self._translate(address, _WRITABLE if write else _READABLE)) is None:
            return None
        return self.ram[physical : physical + PAGE - physical % PAGE]

    def interrupt(self, address, data):
        if address & _REMAPPABLE:
            index = (address >> 5 & 0x7FFF) + (data & 0xFFFF if address & _HAS_SUBHANDLE else 0)
            entry = self._entry(self._ask("readq", _REGISTERS + _INTERRUPT_TABLE), 2 * index)
            if not entry & _PRESENT:
                return
            cpu, is_logical, data = entry >> 40 & 0xFF, entry & 4, entry >> 16 & 0xFF
            address = _MSI_WINDOW | cpu << 12 | is_logical
        self._ask("writel", address, data)

    def _translate(self, address, access):
        if self._root is None:  # Linux settles this as it boots
            is_on = self._ask("readl", _REGISTERS + _STATUS) & _IS_TRANSLATING
            self._root = is_on and self._ask("readq", _REGISTERS + _ROOT_TABLE)
        if not self._root:
            return address
        contexts = self._entry(self._root, 2 * self._bus)
        entry = self._entry(contexts, 0) if contexts & _PRESENT else 0
        if not entry & _PRESENT:
            return None
        if entry >> 2 & 3 == _PASS_THROUGH:
            return address
        levels = 2 + (self._entry(contexts, 1) & 7)
        if address >> 12 + 9 * levels:
            return None
        for shift in range(3 + 9 * levels, 3, -9):
            entry = self._entry(entry, address >> shift & 511)
            if not entry & access:
                return None
            if entry & _LARGE_PAGE:
                break
        return (entry & _ADDRESS) + address % (1 << shift)

    def _entry(self, table, index):
        return struct.unpack_from("<Q", self.ram, (table & _ADDRESS) + 8 * index)[0]

    def _ask(self, *words):
        self._qtest.write(" ".join(map(str, words)).encode() + b"\n")
        verdict, *value = self._qtest.readline().split()
        assert verdict == b"OK"
        return int(value[0], 16) if value else None
