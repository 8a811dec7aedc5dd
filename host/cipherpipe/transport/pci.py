"""Cards as Linux shows them, in /sys and /dev."""

import contextlib
import fcntl
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cipherpipe.catalogue.boards import Board, boards
from cipherpipe.files.small_files import read_regular
from cipherpipe.transport.xdma import BusyCard

XILINX_VENDOR = 0x10EE
DRIVER, VFIO_DRIVER = "xdma", "vfio-pci"
OLDEST_DRIVER = (2020, 2)
LARGEST_ATTRIBUTE = 4 << 10

ADDRESS = re.compile(r"(?:([0-9a-f]{4,8}):)?([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])", re.IGNORECASE)
_NODE = re.compile(r"xdma([0-9]+)_.*")
_NUMBER = re.compile(r"0x[0-9a-fA-F]{1,8}|0|[1-9][0-9]{0,8}")
_SQRL_VENDOR = 0x1E24  # an Acorn with its factory image
_GENERATIONS = {2.5: 1, 5.0: 2, 8.0: 3, 16.0: 4, 32.0: 5, 64.0: 6}


@dataclass(frozen=True)
class Slot:
    """A card. It has no address if sysfs does not show it, and no number without XDMA's driver."""

    address: str | None
    number: int | None
    vfio: bool = False  # it is to be reached through vfio-pci

    @property
    def name(self) -> str:
        if self.vfio:
            return f"vfio:{self.address}"
        return f"xdma:{self.number}" if self.number is not None else str(self.address)


class PcieLink(NamedTuple):
    gts: float
    lanes: int

    def __str__(self) -> str:
        return f"Gen{_GENERATIONS.get(self.gts, '?')} x{self.lanes}"

    @property
    def gbit_s(self) -> float:
        """Each way, after the line code and before any packet overhead."""
        return self.gts * self.lanes * (8 / 10 if self.gts < 8 else 128 / 130)

    def is_below(self, other: "PcieLink") -> bool:
        return self.gts < other.gts or self.lanes < other.lanes


def system_path(*parts: str) -> Path:
    """A path in /sys, /dev or /proc. $CIPHERPIPE_SYSROOT moves them, for containers and tests."""
    return Path(os.environ.get("CIPHERPIPE_SYSROOT") or "/", *parts)


def device_folder(address: str) -> Path:
    return system_path("sys/bus/pci/devices", address)


def node_prefix(number: int) -> str:
    return str(system_path("dev", f"xdma{number}"))


def full_address(text: str) -> str | None:
    """A PCI address as sysfs spells it, or None if this is not one."""
    match = ADDRESS.fullmatch(text)
    return f"{match[1] or '0000'}:{match[2]}".lower() if match else None


def read_attribute(path: Path, limit: int = LARGEST_ATTRIBUTE) -> str | None:
    try:
        return read_regular(path, limit).decode(errors="replace").strip()
    except OSError:
        return None


def read_number(address: str, attribute: str) -> int | None:
    text = read_attribute(device_folder(address) / attribute) or ""
    return int(text, 0) if _NUMBER.fullmatch(text) else None


def read_link(address: str, which: str = "current") -> PcieLink | None:
    """The negotiated link, or with "max" the best that this end can do."""
    text = read_attribute(device_folder(address) / f"{which}_link_speed") or ""
    speed = re.match(r"([1-9][0-9]{0,2}(?:\.[0-9]{1,3})?) GT/s", text)
    lanes = read_number(address, f"{which}_link_width")
    return PcieLink(float(speed[1]), lanes) if speed and lanes else None


def port_of(address: str) -> str | None:
    """The bridge that a device hangs on, or would. In a virtual machine there may be none."""
    bus = address.rpartition(":")[0]
    return next((port for port in addresses() if bus_behind(port) == bus), None)


def bus_behind(port: str) -> str | None:
    """As in 0000:01. Only a bridge has one."""
    return next(iter(names_in(device_folder(port) / "pci_bus")), None)


def driver_of(address: str) -> str | None:
    link = device_folder(address) / "driver"
    return link.resolve().name if link.exists() else None


def driver_override(address: str) -> str | None:
    """The only driver that Linux will give this device to, if someone has named one."""
    name = read_attribute(device_folder(address) / "driver_override")
    return name if name and name != "(null)" else None


def is_locked_down() -> bool:
    """As under Secure Boot. Not even root may then load an unsigned module, or write `config`."""
    levels = read_attribute(system_path("sys/kernel/security/lockdown")) or ""
    return "[" in levels and "[none]" not in levels


def has_xilinx_driver() -> bool:
    """Linux has had a module of its own named xdma since 6.3, which serves no PCI device."""
    signs = ("sys/module/xdma/parameters/h2c_timeout", f"sys/bus/pci/drivers/{DRIVER}")
    return any(system_path(sign).exists() for sign in signs)


def has_vfio_driver() -> bool:
    return system_path("sys/bus/pci/drivers", VFIO_DRIVER).exists()


def has_lost_its_link(address: str) -> bool:
    """The vendor attribute is from the last scan, while `config` asks the card now."""
    config = device_folder(address) / "config"
    with contextlib.suppress(OSError), config.open("rb", buffering=0) as file:
        return file.read(2) == b"\xff\xff"
    return False


def driver_version() -> tuple[int, ...] | None:
    text = read_attribute(system_path("sys/module/xdma/version")) or ""
    return tuple(map(int, re.findall(r"[0-9]{1,9}", text)[:3])) or None


def node_number(address: str) -> int | None:
    """N in /dev/xdmaN. It follows probe order, so it can change when a card is reprogrammed."""
    return min(_node_numbers(device_folder(address) / "xdma"), default=None)


def addresses() -> list[str]:
    return names_in(system_path("sys/bus/pci/devices"))


def slot_at(address: str) -> Slot:
    """Of the devices that vfio-pci has, only those with our PCI ids are ours to open."""
    is_vfio = driver_of(address) == VFIO_DRIVER and bool(boards_like(address))
    return Slot(address, node_number(address), is_vfio)


def find_slots() -> list[Slot]:
    """Everything that the XDMA driver serves, and every other card with our PCI ids."""
    every = map(slot_at, addresses())
    slots = [slot for slot in every if slot.number is not None or boards_like(str(slot.address))]
    unplaced = _node_numbers(system_path("dev")) - {slot.number for slot in slots}
    return slots + [Slot(None, number) for number in sorted(unplaced)]


def other_fpgas() -> list[str]:
    """Cards that may be one of our boards, with a design that gives them other PCI ids."""
    ours = {slot.address for slot in find_slots()}
    return [
        address
        for address in addresses()
        if address.endswith(".0")
        and address not in ours
        and read_number(address, "vendor") in (XILINX_VENDOR, _SQRL_VENDOR)
    ]


def boards_like(address: str) -> list[Board]:
    """Those whose builds have this device's PCI ids."""
    if read_number(address, "vendor") != XILINX_VENDOR:
        return []
    device = read_number(address, "device")
    return [board for board in boards().values() if board.pci_device == device]


@contextlib.contextmanager
def locked(folder: Path, *, shared: bool, refusal: str) -> Iterator[None]:
    """Lock a folder of sysfs itself: every user sees the same one, and no file is left behind."""
    with contextlib.ExitStack() as held:
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BusyCard(refusal) from None
        except OSError:
            pass  # a sandbox may hide sysfs; the driver's exclusive C2H node still guards the data
        yield


@contextlib.contextmanager
def in_use(address: str | None) -> Iterator[None]:
    """Keep `load` from removing a card while any of its nodes is open."""
    with contextlib.ExitStack() as held:
        if address:
            refusal = f"the card at {address} is being reprogrammed: try again when `load` is done"
            held.enter_context(locked(device_folder(address), shared=True, refusal=refusal))
            if not device_folder(address).is_dir():  # `load` has removed it since it was found
                raise BusyCard(refusal)
        yield


def _node_numbers(folder: Path) -> set[int]:
    return {int(match[1]) for name in names_in(folder) if (match := _NODE.fullmatch(name))}


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(path.name for path in folder.iterdir())
    except OSError:
        return []
