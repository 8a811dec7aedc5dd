"""A card that is bound to vfio-pci, as a Transport."""

import contextlib
import mmap
from collections.abc import Iterator

from cipherpipe.errors import DeviceError
from cipherpipe.transport import pci, suspension
from cipherpipe.transport.base import ALL_ONES, DeadCard
from cipherpipe.transport.vfio import host
from cipherpipe.transport.vfio.engine import C2H, H2C, Engine
from cipherpipe.transport.vfio.kernel import CONFIG_REGION, PciDevice, Region
from cipherpipe.transport.vfio.memory import Memory
from cipherpipe.transport.xdma import BAR_BYTES, MemoryMappedDesign

# A command that was killed, or one that only looked, keeps the card while Linux resets it.
_PATIENCE_SECONDS = 3.0
_LARGEST_STAGING = 128 << 10

_COMMAND, _MEMORY_AND_BUS_MASTER = 0x04, 0x0006  # in the configuration space
_CORE_BARS = (1, 2, 0)  # after a user BAR of 32 or of 64 bits, or alone
_C2H_IDENTIFIER, _STREAM_MODE = 0x1FC1, 1 << 15
_CREDIT_MODE = 0x6020


class NoStreams(DeviceError):
    """The design is not built on the XDMA core as ours are."""


class Vfio(contextlib.AbstractContextManager["Vfio"]):
    """Stream channel 0 and the user registers of the card at a PCI address."""

    def __init__(self, address: str) -> None:
        limit = host.memory_limit()
        self.chunk_bytes = host.chunk_bytes(limit)
        with contextlib.ExitStack() as opened:
            device = opened.enter_context(_open(address, _PATIENCE_SECONDS))
            self.name = device.name
            self._user, core = _find_bars(device)
            memory = opened.enter_context(contextlib.closing(Memory(device)))
            self._h2c = Engine(core, H2C, memory, _staging_bytes(limit))
            self._c2h = Engine(core, C2H, memory, _staging_bytes(limit))
            core.write_register(_CREDIT_MODE, 0)  # AMD's driver may have left it on
            config = device.region(CONFIG_REGION)
            command = config.read_register(_COMMAND) & 0xFFFF  # ones would clear the status above
            config.write_register(_COMMAND, command | _MEMORY_AND_BUS_MASTER)
            # A transfer outlasts a suspension, but the shell gives up a job that is half sent.
            opened.enter_context(suspension.ctrl_z_between_transfers())
            self._opened = opened.pop_all()

    def __exit__(self, *_: object) -> None:
        self.close()

    def read_register(self, offset: int) -> int:
        return self._user.read_register(offset)

    def write_register(self, offset: int, value: int) -> None:
        self._user.write_register(offset, value)

    def send(self, data: memoryview) -> int:
        return self._h2c.move(data)

    def receive(self, into: memoryview) -> int:
        return self._c2h.move(into)

    def close(self) -> None:
        self._opened.close()


@contextlib.contextmanager
def user_registers(address: str) -> Iterator[Region]:
    """VFIO lets nobody else near a card that is in use, so for one this raises BusyCard."""
    with _open(address, patience=0) as device:
        yield _find_bars(device)[0]


def _open(address: str, patience: float) -> PciDevice:
    if not pci.boards_like(address):  # a mistyped address must not reset some other device
        raise NoStreams(f"{address} has PCI ids that are not ours: see `cipherpipe doctor`")
    return PciDevice(address, patience)


def _find_bars(device: PciDevice) -> tuple[Region, Region]:
    """The shell's registers, and the XDMA core's."""
    for index in _CORE_BARS:
        if (core := device.region(index)).size < BAR_BYTES:
            continue
        if (identifier := core.read_register(C2H)) == ALL_ONES:
            raise DeadCard(device.name)
        if identifier >> 16 != _C2H_IDENTIFIER:
            continue
        if not identifier & _STREAM_MODE:
            raise MemoryMappedDesign(
                f"{device.name} holds a memory-mapped XDMA design, not a streaming one: "
                "program it with `cipherpipe load`"
            )
        if index and (user := device.region(0)).size:
            return user, core
    raise NoStreams(
        f"{device.name} holds a design without XDMA's streams or a user BAR: "
        "program it with `cipherpipe load`"
    )


def _staging_bytes(limit: int | None) -> int:
    if limit is None:
        return _LARGEST_STAGING
    return min(max(limit // 4 // mmap.PAGESIZE, 1) * mmap.PAGESIZE, _LARGEST_STAGING)
