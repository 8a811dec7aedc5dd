"""Making sure that nobody has a card open.

XDMA's driver would free its state without checking, and vfio-pci would wait for its user to end.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from cipherpipe.device.locate import Real, in_slot
from cipherpipe.errors import DeviceError
from cipherpipe.shell import control
from cipherpipe.shell.identity import read_identity
from cipherpipe.transport import pci
from cipherpipe.transport.vfio.host import Unfit, group_node
from cipherpipe.transport.vfio.transport import Vfio
from cipherpipe.transport.xdma import BusyCard, Xdma

_LARGEST_MAPS = 256 << 20  # a million mappings


def one_load_at_a_time() -> contextlib.AbstractContextManager[None]:
    """A card that is off the bus has no folder to lock, so this locks the bus's."""
    refusal = "another `cipherpipe load` is under way: try again when it is done"
    return pci.locked(pci.system_path("sys/bus/pci"), shared=False, refusal=refusal)


@contextlib.contextmanager
def claimed(address: str) -> Iterator[None]:
    """Within the block the card is idle, none of its nodes is open, and cipherpipe opens none."""
    busy = f"the card at {address} is busy"
    card = in_slot(pci.slot_at(address))

    def refuse_holders() -> None:
        if found := holders(card.prefix) if card.prefix else vfio_holders(address):
            raise BusyCard(f"{busy}: {', '.join(found)} has it open; try again when it is done")

    refuse_holders()  # ahead of the lock, whose refusal cannot say who it is
    refusal = f"{busy}: another process has it open; try again when it is done"
    with pci.locked(pci.device_folder(address), shared=False, refusal=refusal):
        if card.prefix or card.vfio:
            _zeroise(card)
        refuse_holders()
        yield


def holders(prefix: str) -> list[str]:
    """The processes that have a node open or mapped. Only root sees them all."""
    start = f"{os.path.realpath(prefix)}_"
    return _processes(lambda link: link.startswith(start), mapped=start)


def vfio_holders(address: str) -> list[str]:
    """Likewise, those that have the card's IOMMU group open."""
    with contextlib.suppress(Unfit):
        node = os.path.realpath(group_node(address))
        return _processes(lambda link: link == node)
    return []


def _processes(is_node: Callable[[str], bool], mapped: str | None = None) -> list[str]:
    found = []
    for pid in filter(str.isdigit, pci.names_in(pci.system_path("proc"))):
        folder = pci.system_path("proc", pid)
        links = [_target(folder / "fd" / name) for name in pci.names_in(folder / "fd")]
        maps = pci.read_attribute(folder / "maps", _LARGEST_MAPS) if mapped else None
        if (maps and f" {mapped}" in maps) or any(map(is_node, links)):
            name = "".join(filter(str.isprintable, pci.read_attribute(folder / "comm") or "?"))
            found.append(f"process {pid} ({name})")
    return found


def _target(link: Path) -> str:
    with contextlib.suppress(OSError):
        return str(link.readlink())
    return ""


def _zeroise(place: Real) -> None:
    """So that no key stays behind if programming fails. A dead or foreign design is left alone."""
    try:
        with Xdma(place.prefix) if place.prefix else Vfio(str(place.address)) as card:
            read_identity(card)
            control.reset(card)
    except BusyCard:
        raise
    except DeviceError:
        pass
