"""From a device name, as --device takes it, to a real or a simulated card."""

import logging
import os
from dataclasses import dataclass

from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import find_design
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.transport import pci

log = logging.getLogger(__name__)

_LONGEST_PATH = 4096


@dataclass(frozen=True)
class Simulated:
    design: Design | None  # None: whichever serves the job

    @property
    def name(self) -> str:
        return f"sim:{self.design.name}" if self.design else "sim"


@dataclass(frozen=True)
class Real:
    name: str
    prefix: str | None  # of its nodes; None if XDMA's driver has made none
    address: str | None
    vfio: bool = False  # it is reached through vfio-pci

    def need_prefix(self) -> str:
        if self.prefix is None:
            raise DeviceError(
                f"the card at {self.address} has no XDMA device nodes, and is not bound to "
                "vfio-pci: run `cipherpipe doctor`, or use --device sim"
            )
        return self.prefix


def device_name(device: str | None) -> str:
    if device is None:
        device = os.environ.get("CIPHERPIPE_DEVICE") or "auto"
    if not isinstance(device, str):
        raise UsageError(f"the device must be a string, not {type(device).__name__}")
    return device.strip()


def locate(device: str | None, *, or_simulated: bool = True) -> Simulated | Real:
    """Without `or_simulated`, the simulated card is used only if `device` names it."""
    device = device_name(device)
    kind, colon, rest = device.partition(":")
    kind = kind.lower()

    if kind == "auto" and not colon:
        return _only_card(or_simulated)
    if kind == "sim":
        return Simulated(find_design(rest) if colon else None)
    if kind == "xdma" and rest.isascii() and rest.isdigit() and len(rest) < 6:
        return _by_prefix(f"xdma:{int(rest)}", pci.node_prefix(int(rest)))
    if kind == "xdma" and "/" in rest and rest.isprintable() and len(rest) <= _LONGEST_PATH:
        return _by_prefix(f"xdma:{rest}", rest)
    address, is_vfio = named_address(device)
    if address:
        if not pci.device_folder(address).is_dir():
            _refuse_during_swap()
            raise DeviceError(f"there is no PCI device {address}: see `cipherpipe devices`")
        return in_slot(pci.Slot(address, None, vfio=True) if is_vfio else pci.slot_at(address))
    raise UsageError(
        "unknown device: use auto, sim, sim:DESIGN, vfio:ADDRESS, xdma:N, xdma:/path/prefix or a "
        "PCI address"
    )


def named_address(device: str) -> tuple[str | None, bool]:
    """The PCI address in a device's name, if any, and whether vfio: stands before it."""
    rest = device.lower().removeprefix("vfio:")
    return pci.full_address(rest), len(rest) < len(device)


def in_slot(slot: pci.Slot) -> Real:
    prefix = None if slot.number is None else pci.node_prefix(slot.number)
    return Real(slot.name, prefix, slot.address, slot.vfio)


def _by_prefix(name: str, prefix: str) -> Real:
    for card in map(in_slot, pci.find_slots()):
        if card.prefix and os.path.realpath(card.prefix) == os.path.realpath(prefix):
            return Real(name, prefix, card.address)
    if not os.access(f"{prefix}_c2h_0", os.F_OK):
        _refuse_during_swap()
    return Real(name, prefix, None)


def _refuse_during_swap() -> None:
    """`load` takes the card off the bus for a while, and holds the bus's lock meanwhile."""
    refusal = "a card is being reprogrammed: try again when `load` is done"
    with pci.locked(pci.system_path("sys/bus/pci"), shared=True, refusal=refusal):
        pass


def _only_card(or_simulated: bool) -> Simulated | Real:
    slots = pci.find_slots()
    if not slots:
        _refuse_during_swap()
        if not or_simulated:
            raise DeviceError(
                "no card found: run `cipherpipe doctor`, or add --device sim for the simulated one"
            )
        log.warning("no card found: using the simulated one (--device sim hides this notice)")
        return Simulated(None)
    if len(slots) > 1:
        names = ", ".join(slot.name for slot in slots)
        raise DeviceError(f"there are several cards ({names}): choose one with --device")
    return in_slot(slots[0])
