"""A model of the XDMA core, after AMD's PG195: one stream each way, in front of the real shell."""

import struct
from dataclasses import dataclass

from cipherpipe.transport.dma import address_of
from support.guest.iommu import PAGE

_RUN, _WRITE_COUNT, _NO_RESULT = 1, 1 << 26, 1 << 27
_BUSY, _STOPPED, _COMPLETED, _BAD_MAGIC, _IDLE_STOPPED = 1, 2, 4, 1 << 4, 1 << 6
_READ_ERROR, _FETCH_ERROR, _ERRORS = 1 << 9, 1 << 19, 0xFFFE38
_STOP, _REPORT, _END_OF_PACKET, _MAGIC = 1, 2, 1 << 4, 0xAD4B
_BLOCKS = {0x2000: 0x1FC20006, 0x3000: 0x1FC30006, 0x6000: 0x1FC60006}
_SLICE_CLOCKS, _PATIENCE_CLOCKS = 2048, 256


@dataclass
class Descriptor:
    control: int
    length: int
    source: int
    destination: int
    following: int
    done: int = 0


def _set_or_cleared(old, offset, value):
    """A register is followed by one that sets its bits, and one that clears them."""
    return (value, old | value, old & ~value)[offset // 4]


class Channel:
    def __init__(self, core, is_c2h):
        self._core, self.is_c2h = core, is_c2h
        self.descriptor = None
        self._control = self._status = self._count = self._interrupt_mask = 0
        self._plain = {}  # the registers that only hold a value

    @property
    def wants_interrupt(self):
        return bool(self._status & self._interrupt_mask)

    def read(self, offset):
        status = self._status | (_BUSY if self.descriptor else 0)
        if offset == 0x44:
            self._status = 0
        return {
            0x00: 0x1FC08006 | self.is_c2h << 16,
            0x04: self._control,
            0x40: status,
            0x44: status,
            0x48: self._count,
            0x4C: 0x00010140,
            0x90: self._interrupt_mask,
        }.get(offset, self._plain.get(offset, 0))

    def write(self, offset, value):
        if 0x04 <= offset <= 0x0C:
            self._set_control(_set_or_cleared(self._control, offset - 0x04, value))
        elif 0x90 <= offset <= 0x98:
            self._interrupt_mask = _set_or_cleared(self._interrupt_mask, offset - 0x90, value)
        elif offset == 0x40:
            self._status &= ~value
        else:
            self._plain[offset] = value

    def window(self):
        """The memory that the next beats come from or go to, which is at most a page."""
        if not (descriptor := self.descriptor):
            return None
        start = descriptor.destination if self.is_c2h else descriptor.source
        if (page := self._core.reach(start + descriptor.done, self.is_c2h)) is None:
            self._fail(_READ_ERROR)
            return None
        return page[: descriptor.length - descriptor.done]

    def ends_packet(self, size):
        descriptor = self.descriptor
        is_last = descriptor.done + size == descriptor.length
        return is_last and bool(descriptor.control & _END_OF_PACKET)

    def advance(self, size, tlast=False):
        descriptor = self.descriptor
        descriptor.done += size
        if descriptor.done < descriptor.length and not tlast:
            return
        self.descriptor, self._count = None, self._count + 1
        if self.is_c2h and not self._control & _NO_RESULT:
            self._store(descriptor.source, "<II", 0x52B40000 | tlast, descriptor.done)
        self._status |= descriptor.control << 1 & (_STOPPED | _COMPLETED) & self._control
        if not self._control & _RUN:
            self._status |= _IDLE_STOPPED & self._control
        elif not descriptor.control & _STOP:
            self._fetch(descriptor.following)
        # PG195 also asks for ie_descriptor_completed, which AMD's polling driver leaves clear.
        if descriptor.control & _REPORT and self._control & _WRITE_COUNT:
            has_error = bool(self._status & _ERRORS)
            self._store(self._address(0x88), "<I", has_error << 31 | self._count)

    def _set_control(self, value):
        was_running, self._control = self._control & _RUN, value
        if value & _RUN and not was_running:
            self._status = self._count = 0
            if self.descriptor:  # PG195 does not say what this does, so assume the worst
                self._core.started_while_busy += 1
                self.descriptor.control &= ~(_STOP | _REPORT)
                self.descriptor.following = self._address(0x4080)
            else:
                self._fetch(self._address(0x4080))
        elif not value & _RUN and not self._core.finishes_descriptor:
            self.descriptor = None

    def _fetch(self, address):
        self._core.check(address % 32 == 0, "a descriptor is not aligned to 32 bytes")
        if (page := self._core.reach(address, write=False)) is None:
            return self._fail(_FETCH_ERROR)
        descriptor = Descriptor(*struct.unpack_from("<IIQQQ", page))
        if descriptor.control >> 16 != _MAGIC:
            return self._fail(_BAD_MAGIC)
        start = descriptor.destination if self.is_c2h else descriptor.source
        self._core.check(0 < descriptor.length < 1 << 28, "a descriptor's length is out of range")
        self._core.check((start | descriptor.length) % 64 == 0, "data is not in units of 64 bytes")
        self.descriptor = descriptor
        return None

    def _fail(self, bit):
        self.descriptor = None
        self._status |= bit & self._control

    def _address(self, offset):
        return self._plain.get(offset + 4, 0) << 32 | self._plain.get(offset, 0)

    def _store(self, address, layout, *values):
        struct.pack_into(layout, self._core.reach(address, write=True), 0, *values)


class Core:
    """`finishes_descriptor` is what clearing Run does by PG195. Without it, one is dropped."""

    def __init__(self, iommu, is_master, interrupt):
        self._iommu, self._is_master, self._interrupt = iommu, is_master, interrupt
        self.finishes_descriptor = True
        self.reads_fail = False
        self.violations, self.refused = [], []  # broken rules; addresses that the IOMMU refused
        self.started_while_busy = 0
        self._nowhere = memoryview(bytearray(PAGE))
        self.reset()

    def reset(self):
        self.h2c, self.c2h = Channel(self, False), Channel(self, True)
        self._enabled = self._requested = 0

    @property
    def is_busy(self):
        return bool(self.h2c.descriptor or self.c2h.descriptor)

    def read(self, offset):
        if channel := self._channel_at(offset):
            value = channel.read(offset & ~0x1000)
        else:
            pending = self._pending()
            interrupts = {0x2010: self._enabled, 0x2044: pending & self._enabled, 0x204C: pending}
            value = (_BLOCKS | interrupts).get(offset, 0)
        self._signal()
        return value

    def write(self, offset, value):
        if channel := self._channel_at(offset):
            channel.write(offset & ~0x1000, value)
        elif 0x2010 <= offset <= 0x2018:
            self._enabled = _set_or_cleared(self._enabled, offset - 0x2010, value)
        self._signal()

    def step(self, shell):
        """Clock the shell for a moment. Returns the bytes that went to it, and that came."""
        sending = self.h2c.window() if self._is_master() else None
        receiving = self.c2h.window() if self._is_master() else None
        streams = shell.streams
        if sending:
            streams.h2c, streams.h2c_left = address_of(sending), len(sending)
            streams.h2c_ends_packet = self.h2c.ends_packet(len(sending))
        if receiving:
            streams.c2h, streams.c2h_left = address_of(receiving), len(receiving)
            streams.c2h_saw_last = False
        shell.run(_SLICE_CLOCKS, _PATIENCE_CLOCKS)
        sent, received = (
            len(sending or "") - streams.h2c_left,
            len(receiving or "") - streams.c2h_left,
        )
        streams.h2c_left = streams.c2h_left = 0
        if sent:
            self.h2c.advance(sent)
        if received:
            self.c2h.advance(received, bool(streams.c2h_saw_last))
        self._signal()
        return sent, received

    def reach(self, address, write):
        """A read that the IOMMU refuses fails. A write gets no answer, so it is only lost."""
        if self.reads_fail and not write:
            return None
        if not self._is_master() or (page := self._iommu.page_from(address, write)) is None:
            self.refused.append(address)
            return self._nowhere[address % PAGE :] if write else None
        return page

    def check(self, holds, rule):
        if not holds:
            self.violations.append(rule)

    def _channel_at(self, offset):
        return {0x00: self.h2c, 0x10: self.c2h, 0x40: self.h2c, 0x50: self.c2h}.get(offset >> 8)

    def _pending(self):
        return self.h2c.wants_interrupt | self.c2h.wants_interrupt << 1

    def _signal(self):
        before, self._requested = self._requested, self._pending() & self._enabled
        if self._requested & ~before:
            self._interrupt()
