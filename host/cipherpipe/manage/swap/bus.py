"""Taking a card off the PCI bus and getting it back, through sysfs. All of it needs root."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from cipherpipe.errors import DeviceError
from cipherpipe.files.drafts import closing
from cipherpipe.files.wording import trying_to
from cipherpipe.transport import pci

_BRIDGE_CLASS = 0x06

# In a port's configuration space.
_COMMAND, _SERR_ENABLE = 0x04, 0x0100
_FIRST_CAPABILITY, _EXPRESS_CAPABILITY, _MOST_CAPABILITIES = 0x34, 0x10, 48
_DEVICE_CONTROL, _FATAL_REPORTING = 0x08, 0x0004  # within that capability
_BRIDGE_CONTROL, _BUS_RESET = 0x3E, 0x0040
_RESET_SECONDS = 0.5


def functions_of(address: str) -> list[str]:
    """A card's PCI functions, last first. A factory image may have several."""
    return [other for other in reversed(pci.addresses()) if other[:-1] == address[:-1]]


def check_removable(address: str) -> None:
    """A mistyped address must not cost the machine a disk."""
    for function in functions_of(address):
        if (pci.read_number(function, "class") or 0) >> 16 == _BRIDGE_CLASS:
            raise DeviceError(f"{function} is a bridge, not a card: see `cipherpipe doctor`")
        driver = pci.driver_of(function)
        if driver not in (None, pci.DRIVER) and not pci.slot_at(function).vfio:
            raise DeviceError(
                f"{function} is in use by the driver {driver}: if it is the FPGA, release it with "
                f"`echo {function} | sudo tee /sys/bus/pci/drivers/{driver}/unbind`"
            )


def may_rebind(driver: str) -> bool:
    return os.access(_driver_file(driver, "unbind"), os.W_OK)


def check_root(port: str | None) -> None:
    if not os.access(rescan_file(port), os.W_OK):
        raise DeviceError(
            f"reprogramming needs root, to write {rescan_file(port)}: "
            'run `sudo "$(command -v cipherpipe)" load ...`'
        )


def remove_file(address: str) -> Path:
    return pci.device_folder(address) / "remove"


def rescan_file(port: str | None) -> Path:
    """The file that rescans only the bus behind the port, so that other removed devices stay away.

    It also sizes the port's memory windows afresh. The port's own file would scan the bus above it.
    """
    files = []
    if port and (bus := pci.bus_behind(port)):
        folder = pci.device_folder(port) / "pci_bus" / bus
        files = [folder / "rescan", folder / "bus_rescan"]  # some kernels use the second name
    return next(filter(Path.exists, files), pci.system_path("sys/bus/pci/rescan"))


def remove(address: str) -> None:
    for function in functions_of(address):
        _write(remove_file(function), b"1")


def rescan(port: str | None) -> None:
    _write(rescan_file(port), b"1")


def rebind(address: str, driver: str) -> None:
    """Have that driver probe the card afresh. XDMA's then also sets its interrupts up again."""
    folder = pci.device_folder(address)
    if driver == pci.VFIO_DRIVER:
        with contextlib.suppress(DeviceError):  # a host that cannot cut the power has no such file
            _write(folder / "d3cold_allowed", b"0")  # vfio-pci suspends a card that is idle
        _write(folder / "driver_override", driver.encode())
    if (held := pci.driver_of(address)) in (pci.DRIVER, driver):
        _write(_driver_file(str(held), "unbind"), address.encode())
    with contextlib.suppress(DeviceError):  # the caller will find it unbound, and say so
        _write(_driver_file(driver, "bind"), address.encode())


def is_empty(port: str) -> bool:
    return not any(map(pci.full_address, pci.names_in(pci.device_folder(port))))


def empty_ports() -> list[str]:
    return [port for port in pci.addresses() if pci.bus_behind(port) and is_empty(port)]


@contextlib.contextmanager
def kept_awake(ports: list[str], may_sleep: Callable[[], bool]) -> Iterator[None]:
    """Linux suspends a port that is empty, and firmware may then cut the power to its slot.

    The ports stay awake after the block too, unless `may_sleep` allows otherwise.
    """
    files = [pci.device_folder(port) / "power/control" for port in ports]
    sleepy = [file for file in files if pci.read_attribute(file) == "auto"]
    try:
        for file in sleepy:
            _write(file, b"on")
        yield
    finally:
        for file in sleepy if may_sleep() else []:
            with contextlib.suppress(DeviceError):  # the outcome of the swap matters more
                _write(file, b"auto")


def hot_reset(port: str) -> None:
    """Resets everything behind the port."""
    with _changed(port, _BRIDGE_CONTROL, on=_BUS_RESET):
        time.sleep(_RESET_SECONDS)
    time.sleep(_RESET_SECONDS)


@contextlib.contextmanager
def link_errors_masked(port: str) -> Iterator[None]:
    """Some hosts take the loss of a link for a fatal error, and reboot."""
    with (
        _changed(port, _COMMAND, off=_SERR_ENABLE),
        _changed(port, _express_capability(port) + _DEVICE_CONTROL, off=_FATAL_REPORTING),
    ):
        yield


def _driver_file(driver: str, name: str) -> Path:
    return pci.system_path("sys/bus/pci/drivers", driver, name)


def _express_capability(port: str) -> int:
    at = _read_word(port, _FIRST_CAPABILITY) & 0xFC
    for _ in range(_MOST_CAPABILITIES):
        if not at:
            break
        following, kind = divmod(_read_word(port, at), 256)
        if kind == _EXPRESS_CAPABILITY:
            return at
        at = following & 0xFC
    raise DeviceError(f"{port} is not a PCI Express port: leave out --mask-link-errors")


@contextlib.contextmanager
def _changed(port: str, offset: int, *, on: int = 0, off: int = 0) -> Iterator[None]:
    """Only those bits are put back: a rescan may change the others meanwhile."""
    before, config = _read_word(port, offset), pci.device_folder(port) / "config"
    try:
        _write(config, (before & ~off | on).to_bytes(2, "little"), offset)
        yield
    finally:
        after = _read_word(port, offset) & ~(on | off) | before & (on | off)
        _write(config, after.to_bytes(2, "little"), offset)


def _read_word(port: str, offset: int) -> int:
    path = pci.device_folder(port) / "config"
    with trying_to(f"read {path}", DeviceError), closing(os.open(path, os.O_RDONLY)) as file:
        return int.from_bytes(os.pread(file, 2, offset), "little")


def _write(path: Path, data: bytes, offset: int = 0) -> None:
    with trying_to(f"write {path}", DeviceError), closing(os.open(path, os.O_WRONLY)) as file:
        os.pwrite(file, data, offset)
