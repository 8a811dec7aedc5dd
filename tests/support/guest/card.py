"""The PCI card: its configuration space, the XDMA core's model, and the Verilated shell."""

import struct
import threading

from cipherpipe.catalogue.designs import find_design
from cipherpipe.shell.registers import Register
from cipherpipe.transport.base import ALL_ONES
from cipherpipe.transport.sim.model import Model
from support.guest.xdma import Core

BAR_BYTES = 64 << 10

_COMMAND, _MEMORY, _MASTER, _BARS = 0x04, 2, 4, (0x10, 0x14)
_POWER, _MSI, _EXPRESS = 0x40, 0x48, 0x60
_GEN2_X4 = 2 | 4 << 4
# By offset: the value after a reset, and the bits that can be written.
_CONFIG = {
    _COMMAND: (0x0010 << 16, 0x0546),  # it has capabilities
    0x08: (0x058000 << 8, 0),
    0x0C: (0, 0xFF),
    **dict.fromkeys(_BARS, (0, ALL_ONES - (BAR_BYTES - 1))),
    0x34: (_POWER, 0),
    0x3C: (1 << 8, 0xFF),  # interrupt pin A
    _POWER: (3 << 16 | _MSI << 8 | 0x01, 0),
    _POWER + 4: (1 << 3, 3),  # waking from D3 is no reset, so Linux has to reset the bus
    _MSI: (0x80 << 16 | _EXPRESS << 8 | 0x05, 1 << 16),
    **dict.fromkeys((_MSI + 4, _MSI + 8), (0, ALL_ONES)),
    _MSI + 12: (0, 0xFFFF),
    _EXPRESS: (2 << 16 | 0x10, 0),
    _EXPRESS + 4: (0x8022, 0),
    _EXPRESS + 8: (0x2810, 0x7FFF),
    _EXPRESS + 12: (_GEN2_X4, 0),
    _EXPRESS + 16: (_GEN2_X4 << 16, 0xFF),
}
_STREAM_MODE = 1 << 15
_RESET_CLOCKS = 4096
_EAGER_STEPS = 16  # with no beat, after which the clocks slow down to spare the CPU


class Card:
    """Tests may set its attributes and its core's at any time.

    - `answers`: False while the link is down. With `recovers_on_reset`, a reset brings it up.
    - `obeys_reset`: False for a card that the host has no way to reset.
    - `held_from`: the count of `bytes_out` at which the streams stand still, or None.
    """

    def __init__(self, iommu, contents):
        self._iommu, self._shell = iommu, None
        self.core = Core(iommu, lambda: self._word(_COMMAND) & _MASTER, self._interrupt)
        self.lock = threading.RLock()  # held by whoever runs the shell
        self.resets = self.bytes_out = self._idle_steps = 0
        self.mend()
        self.program(contents)

    def mend(self):
        self.answers = self.obeys_reset = self.core.finishes_descriptor = True
        self.recovers_on_reset = self.core.reads_fail = False
        self.release()

    def program(self, contents):
        shell = Model(find_design(contents.design))  # which may have to be built
        with self.lock:
            if self._shell:
                self._shell.close()
            self.contents, self._shell, self.answers = contents, shell, True
            self._start_afresh()

    def reset(self):
        self.resets += 1
        self.answers |= self.recovers_on_reset
        if self.obeys_reset:
            self._start_afresh()
        else:
            self._clear_config()  # as QEMU clears its copy, and Linux restores only what differs

    def hold_after(self, size):
        self.held_from = self.bytes_out + size

    def release(self):
        self.held_from = None

    @property
    def is_held(self):
        return (limit := self.held_from) is not None and self.bytes_out >= limit

    @property
    def has_work(self):
        """Its clocks go on at once. Otherwise they need only creep on, if a descriptor is open."""
        return self._idle_steps < _EAGER_STEPS and self.answers and not self.is_held

    def step(self):
        if self.has_work or (self.core.is_busy and self.answers and not self.is_held):
            sent, received = self.core.step(self._shell)
            self._idle_steps = 0 if sent or received else self._idle_steps + 1
            self.bytes_out += received

    def read_config(self, offset, size):
        if not self.answers:
            return (1 << 8 * size) - 1
        return int.from_bytes(self._config[offset : offset + size], "little")

    def write_config(self, offset, value, size):
        for at, byte in enumerate(value.to_bytes(4, "little")[:size], offset):
            mask = _CONFIG.get(at & ~3, (0, 0))[1] >> 8 * (at & 3) & 0xFF
            if mask and self.answers:
                self._config[at] = self._config[at] & ~mask | byte & mask

    def read(self, address, size):
        bar, offset = self._decode(address, size)
        if bar == 0:
            # A simulation is built for no board, so these stand in for a board's constants.
            board = {
                Register.BOARD: self.contents.board_code,
                Register.BUILD_ID: self.contents.build_id,
            }
            return (board | self.contents.registers).get(offset, self._shell.read_register(offset))
        if bar == 1:
            is_identifier = offset in (0x0000, 0x1000)
            hidden = _STREAM_MODE if is_identifier and not self.contents.streaming else 0
            return self.core.read(offset) & ~hidden
        return ALL_ONES

    def write(self, address, value, size):
        bar, offset = self._decode(address, size)
        self._idle_steps = 0
        if bar == 0:
            self._shell.write_register(offset, value)
        elif bar == 1:
            self.core.write(offset, value)

    def _decode(self, address, size):
        self.core.check(size == 4 and address % 4 == 0, "a register access is not one word")
        is_awake = not self._word(_POWER + 4) & 3
        if self.answers and is_awake and self._word(_COMMAND) & _MEMORY:
            for bar, start in enumerate(map(self._word, _BARS)):
                if start <= address < start + BAR_BYTES:
                    return bar, address - start
        return None, None

    def _start_afresh(self):
        self._clear_config()
        self.core.reset()
        self._shell.pulse_reset()
        self._shell.run(_RESET_CLOCKS, _RESET_CLOCKS)

    def _clear_config(self):
        self._config = bytearray(256)
        struct.pack_into("<HH", self._config, 0, *self.contents.pci_id)
        for offset, (value, _) in _CONFIG.items():
            struct.pack_into("<I", self._config, offset, value)

    def _word(self, offset):
        return struct.unpack_from("<I", self._config, offset)[0]

    def _interrupt(self):
        if self._word(_MSI) >> 16 & 1:
            self._iommu.interrupt(self._word(_MSI + 4), self._word(_MSI + 12))
