"""What `doctor` looks at beside the cards: the driver, the kernel and the JTAG programmer."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from cipherpipe.catalogue.boards import Board
from cipherpipe.device.locate import Real
from cipherpipe.errors import DeviceError
from cipherpipe.manage.findings import Finding, from_error
from cipherpipe.manage.swap.programmers import find_programmer
from cipherpipe.transport import pci
from cipherpipe.transport.vfio import host

VFIO_RULE = Path(__file__).parents[1] / "71-cipherpipe-vfio.rules"

_DEVICES = "sys/bus/pci/devices"
_FOR_GOOD = f"for later boots, `sudo cp {shlex.quote(str(VFIO_RULE))} /etc/udev/rules.d/`"
_INSTALL = (
    "build XDMA/linux-kernel/xdma from github.com/Xilinx/dma_ip_drivers as docs/bring-up.md "
    "shows, then `sudo insmod xdma.ko`"
)


def examine_driver(cards: list[Real]) -> Iterator[Finding]:
    """XDMA's driver is needed only by a card that is not VFIO's."""
    with_vfio = [card for card in cards if _is_for_vfio(card)]
    needs_xdma = len(with_vfio) < len(cards) or not (cards or pci.has_vfio_driver())
    if pci.has_vfio_driver() and (with_vfio or not cards):
        yield Finding("driver", "ok", f"Linux's {pci.VFIO_DRIVER} is loaded")
    if with_vfio:
        yield _locked_memory()
    if needs_xdma:
        yield from _xdma_driver(next((c.address for c in cards if c not in with_vfio), None))
    if pci.is_locked_down():
        yield _lockdown(lacks_driver=needs_xdma and not pci.has_xilinx_driver())


def examine_vfio(address: str) -> Iterator[Finding]:
    if pci.read_number(address, "d3cold_allowed"):
        message = f"Linux may cut the power of {address} while it is idle, which erases the FPGA"
        fix = f"`{write_as_root('0', _DEVICES, address, 'd3cold_allowed')}`; {_FOR_GOOD}"
        yield Finding("may-lose-power", "warning", message, fix)


def bind_to_vfio(address: str) -> str:
    commands = [
        f"sudo modprobe {pci.VFIO_DRIVER}",
        write_as_root("0", _DEVICES, address, "d3cold_allowed"),
        write_as_root(pci.VFIO_DRIVER, _DEVICES, address, "driver_override"),
    ]
    if pci.driver_of(address):
        commands.append(write_as_root(address, _DEVICES, address, "driver/unbind"))
    commands.append(write_as_root(address, "sys/bus/pci/drivers_probe"))
    return f"`{'; '.join(commands)}`; {_FOR_GOOD}"


def _is_for_vfio(card: Real) -> bool:
    if card.vfio or card.prefix or not card.address:
        return card.vfio
    return pci.driver_override(card.address) == pci.VFIO_DRIVER


def _locked_memory() -> Finding:
    limit = host.memory_limit()
    batches = f"batches of {host.chunk_bytes(limit) >> 10} KiB"
    if limit is None:
        return Finding("memory", "ok", f"locked memory has no limit, so there are {batches}")
    if limit >= host.USUAL_LIMIT:
        return Finding("memory", "ok", f"{host.limit_in_words()} allows {batches}")
    message = f"{host.limit_in_words()} is low, so data may have to be copied, which is slower"
    return Finding("locked-memory", "warning", message, host.RAISE_THE_LIMIT)


def _xdma_driver(address: str | None) -> Iterator[Finding]:
    if pci.has_xilinx_driver():
        yield from _version()
        yield from _parameters()
    elif pci.system_path("sys/module/xdma").exists():
        message = "the xdma module that is loaded is Linux's own, which makes no device nodes"
        yield Finding("mainline-driver", "problem", message, f"`sudo rmmod xdma`; {_INSTALL}")
    else:
        is_ours = address and pci.boards_like(address)
        vfio = bind_to_vfio(str(address)) if is_ours else f"`sudo modprobe {pci.VFIO_DRIVER}`"
        message = f"neither {pci.VFIO_DRIVER} nor Xilinx's XDMA driver is there for the card"
        fix = f"with an IOMMU, {vfio}; or {_INSTALL}"
        yield Finding("no-driver", "problem", message, fix)


def examine_programmer(board: Board | None) -> Finding:
    try:
        path = find_programmer(board)
    except DeviceError as error:
        return from_error("no-programmer", error)._replace(level="warning")
    message = f"`load` can use {path}; if sudo does not find it, add --programmer and that path"
    return Finding("programmer", "ok", message)


def write_as_root(text: str, *path: str) -> str:
    """A shell command that writes to a file of sysfs."""
    return f"echo {shlex.quote(text)} | sudo tee {shlex.quote(str(pci.system_path(*path)))}"


def _version() -> Iterator[Finding]:
    version = pci.driver_version()
    name = f"XDMA driver {'.'.join(map(str, version or ())) or 'of unknown version'}"
    if version and version < pci.OLDEST_DRIVER:
        yield Finding("old-driver", "warning", f"{name} has known DMA faults", _INSTALL)
    else:
        yield Finding("driver", "ok", name)


def _parameters() -> Iterator[Finding]:
    folder = "sys/module/xdma/parameters"
    for name in ("h2c_timeout", "c2h_timeout"):
        if pci.read_attribute(pci.system_path(folder, name)) == "0":
            message = f"{name} is 0, so a stalled transfer would wait for ever"
            fix = f"`{write_as_root('10', folder, name)}`"
            yield Finding("no-timeout", "warning", message, fix)
    if pci.read_attribute(pci.system_path(folder, "poll_mode")) not in (None, "0"):
        # The parameter can be written, but the driver sets its interrupts up only when it loads.
        message = "poll_mode is on, so the command after a killed one first waits out a time-out"
        fix = "`sudo rmmod xdma`, then `sudo insmod xdma.ko` without poll_mode"
        yield Finding("poll-mode", "warning", message, fix)


def _lockdown(*, lacks_driver: bool) -> Finding:
    cause = "the kernel is locked down, as under Secure Boot"
    if not lacks_driver:
        message = f"{cause}, so `load` can neither reset a port nor mask its errors"
        return Finding("lockdown", "warning", message, "turn Secure Boot off if `load` fails")
    fix = "use vfio-pci, sign xdma.ko with a key that mokutil has enrolled, or turn Secure Boot off"
    return Finding("lockdown", "warning", f"{cause}, so insmod refuses an unsigned driver", fix)
