"""Why a card does not work, and what to do about it. Only a card that is free is written to."""

import os
import shlex
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from cipherpipe.device.device import registers_of, simulated_design
from cipherpipe.device.locate import Real, Simulated, device_name, in_slot, locate
from cipherpipe.errors import DeviceError, WrongAnswers
from cipherpipe.manage.doctor_host import (
    bind_to_vfio,
    examine_driver,
    examine_programmer,
    examine_vfio,
    write_as_root,
)
from cipherpipe.manage.findings import Finding, from_error
from cipherpipe.manage.swap.claim import holders, vfio_holders
from cipherpipe.manage.swap.reprogram import prove
from cipherpipe.shell import control, registers
from cipherpipe.shell.identity import ForeignDesign, UnsupportedDesign, read_field, read_identity
from cipherpipe.transport import pci
from cipherpipe.transport.base import DeadCard, RegisterReader
from cipherpipe.transport.driver_damage import DamagedDriver
from cipherpipe.transport.vfio.host import Unfit, group_node
from cipherpipe.transport.vfio.kernel import LostCard
from cipherpipe.transport.vfio.transport import NoStreams
from cipherpipe.transport.xdma import BusyCard, MemoryMappedDesign, check_stream_mode

UDEV_RULE = Path(__file__).parents[1] / "70-cipherpipe.rules"

_NODE_ACCESS = {"c2h_0": os.R_OK, "h2c_0": os.W_OK, "user": os.R_OK | os.W_OK}
_RESET_POLLS, _RESET_PAUSE_SECONDS = 200, 0.001  # a reset takes microseconds
_DRIVERS = "sys/bus/pci/drivers"
_KEPT_FOR_VFIO = pci.VFIO_DRIVER, None  # a driver_override, and no driver
_ALLOW_ACCESS = (
    f"`sudo groupadd -f cipherpipe; sudo cp {shlex.quote(str(UDEV_RULE))} /etc/udev/rules.d/; "
    "sudo udevadm control --reload; sudo udevadm trigger -s xdma -s vfio; "
    'sudo usermod -aG cipherpipe "$USER"`, then log in again'
)
_NO_CARD = Finding(
    "no-card",
    "problem",
    "no FPGA card is on the PCI bus",
    "check that it is seated and powered; a blank FPGA needs `cipherpipe load --board BOARD "
    "DESIGN`, and an image in its flash for later boots; with no card, use --device sim",
)


def examine(device: str | None) -> list[Finding]:
    """With no device named, every card is examined."""
    if device_name(device).lower() == "auto":
        slots = pci.find_slots() or [pci.Slot(address, None) for address in pci.other_fpgas()]
        cards = [in_slot(slot) for slot in slots]
    elif isinstance(place := locate(device), Real):
        cards = [place]
    else:
        return [_simulated(place)._replace(device=place.name)]

    findings = [] if cards else [_NO_CARD]
    # In a container, sysfs may show neither a card nor its driver, though the nodes work.
    if not cards or any(card.address for card in cards) or pci.has_xilinx_driver():
        findings += examine_driver(cards)
    for card in cards:
        findings += (each._replace(device=card.name) for each in (*_card(card), *_link(card)))
    # `load` can program neither a card that sysfs does not show, nor the simulated one.
    addresses = [card.address for card in cards if card.address]
    boards = [board for address in addresses for board in pci.boards_like(address)]
    if addresses or not cards:
        findings += dict.fromkeys(map(examine_programmer, boards)) or [examine_programmer(None)]
    return findings


def _simulated(place: Simulated) -> Finding:
    try:
        checks = prove(place)
    except DeviceError as error:
        is_wrong = isinstance(error, WrongAnswers)
        return from_error("wrong-answers" if is_wrong else "no-simulation", error)
    holding = f"{place.name} holds {simulated_design(place).name}"
    return Finding("simulation", "ok", f"{holding}, and passed all {len(checks)} checks")


def _card(card: Real) -> Iterator[Finding]:
    if card.vfio and pci.slot_at(str(card.address)).vfio:
        yield from _opened(card, vfio_holders(str(card.address)))
        yield from examine_vfio(str(card.address))
        return
    if card.prefix is None:
        yield from _unserved(card)
        return
    nodes = {Path(f"{card.prefix}_{name}"): access for name, access in _NODE_ACCESS.items()}
    missing = [node for node in nodes if not os.path.lexists(node)]
    for node, access in nodes.items():
        if node not in missing and not os.access(node, access):
            yield Finding("no-permission", "problem", f"you may not open {node}", _ALLOW_ACCESS)
            return
    yield from _opened(card, holders(card.prefix), missing)


def _opened(card: Real, users: list[str], missing: Sequence[Path] = ()) -> Iterator[Finding]:
    """What the card itself shows. `missing` are nodes that XDMA's driver should have made."""
    try:
        if card.prefix:
            with pci.in_use(card.address):
                check_stream_mode(card.prefix, card.name)
        if missing:
            yield _missing_node(card, missing)
            return
        with registers_of(card) as user:
            found = list(_shell(user, busy=bool(users)))
        yield from found
        if not users and all(finding.level != "problem" for finding in found):
            yield _tested(card)
    except DeadCard:
        yield _dead(card)
    except MemoryMappedDesign as error:
        yield from_error("memory-mapped", error, _load(card))
    except ForeignDesign:
        message = f"{card.name} holds a streaming design that is not cipherpipe's"
        yield Finding("foreign-bitstream", "problem", message, _load(card))
    except NoStreams as error:
        yield from_error("foreign-bitstream", error, _load(card))
    except UnsupportedDesign as error:
        yield from_error("other-release", error)
    except Unfit as error:
        yield _unfit(error)
    except LostCard as error:
        yield from_error("lost-card", error)
        return
    except DeviceError as error:
        if card.vfio and isinstance(error, BusyCard):
            users = users or ["another process"]
        else:
            yield from_error("unreadable", error)
    if users:
        yield _busy(card, ", ".join(users))


def _tested(card: Real) -> Finding:
    try:
        return Finding("checks", "ok", f"{card.name} passed all {len(prove(card))} checks")
    except BusyCard:  # with a process that we may not see
        return _busy(card, "another process")
    except DeadCard:
        return _dead(card)
    except DamagedDriver as error:
        fix = f"have the driver probe it afresh: {_bind(card.address or 'ADDRESS', pci.DRIVER)}"
        return from_error("damaged-driver", error, fix)
    except WrongAnswers as error:
        return from_error("wrong-answers", error)
    except Unfit as error:
        return _unfit(error)
    except DeviceError as error:
        fix = f"dmesg may say why; as root, {_load(card)} rebinds the driver and tests it again"
        if card.vfio:  # which starts afresh whenever the card is opened
            fix = f"dmesg shows any access that the IOMMU refused; or as root, {_load(card)}"
        return from_error("failed-transfer", error, fix)


def _unfit(error: Unfit) -> Finding:
    return from_error(error.code, error, _ALLOW_ACCESS if error.code == "no-permission" else None)


def _busy(card: Real, users: str) -> Finding:
    message = f"{card.name} is open in {users}, so it was not tested"
    return Finding("busy", "warning", message, "wait for that to end: a card has one user")


def _unserved(card: Real) -> Iterator[Finding]:
    address = str(card.address)
    if not pci.boards_like(address):
        vendor, device = (pci.read_number(address, part) or 0 for part in ("vendor", "device"))
        message = f"{address} has the PCI ids {vendor:04x}:{device:04x}, which are not ours"
        yield Finding("foreign-bitstream", "problem", message, f"if it is the card, {_load(card)}")
    elif card.vfio or (pci.driver_override(address), pci.driver_of(address)) == _KEPT_FOR_VFIO:
        yield _not_with_vfio(address)
    elif (driver := pci.driver_of(address)) not in (None, pci.DRIVER):
        message = f"the driver {driver} has taken {address}"
        yield Finding("other-driver", "problem", message, _take_from(address, driver))
    elif (driver := pci.driver_override(address)) not in (None, pci.DRIVER):
        message = f"driver_override keeps {address} for the driver {driver}"
        yield Finding("driver-override", "problem", message, _take_from(address, None))
    elif pci.has_lost_its_link(address):
        yield _dead(card)
    elif pci.has_xilinx_driver():
        message = f"the driver has not taken {address}: dmesg says if it found no XDMA engine there"
        fix = (
            f"if it was only unbound, {_bind(address, None)}; an FPGA that was programmed on the "
            f"bus has lost its PCI settings: reboot without cutting the power, or {_load(card)}"
        )
        yield Finding("failed-probe", "problem", message, fix)


def _not_with_vfio(address: str) -> Finding:
    try:
        group_node(address)
    except Unfit as error:  # for which vfio-pci refuses a card
        finding = _unfit(error)
        if pci.has_xilinx_driver() and not pci.driver_of(address):
            other_way = f"or give it to XDMA's driver: {_bind(address, None)}"
            return finding._replace(fix=f"{finding.fix}; {other_way}")
        return finding
    message = f"{address} is not bound to {pci.VFIO_DRIVER}"
    return Finding("not-bound", "problem", message, bind_to_vfio(address))


def _missing_node(card: Real, missing: Sequence[Path]) -> Finding:
    made = pci.names_in(pci.device_folder(card.address) / "xdma") if card.address else None
    if made is None or missing[0].name in made:
        fix = "check --device against `cipherpipe devices`; give a container all of /dev/xdma*"
        return Finding("no-nodes", "problem", f"there is no {missing[0]}", fix)
    fix = f"build the driver without config_bar_num; or the design is not ours: {_load(card)}"
    return Finding("missing-node", "problem", f"the driver made no {missing[0].name}", fix)


def _shell(user: RegisterReader, busy: bool) -> Iterator[Finding]:
    identity = read_identity(user)
    for _ in range(_RESET_POLLS):
        if not read_field(user, registers.STATUS_RESETTING):
            break
        time.sleep(_RESET_PAUSE_SECONDS)
    else:
        message = f"{user.name} stays in reset, so its core clock is not running"
        yield Finding("stopped-clock", "problem", message, "`cipherpipe load --force DESIGN`")
        return
    holding = f"{identity.design.name} for {identity.board or 'no board'}"
    yield Finding("card", "ok", f"{user.name} holds {holding}, build {identity.build_id:08x}")
    fix = "none is needed: " + ("its next use resets it" if busy else "testing it resets it")
    if read_field(user, registers.STATUS_FAULT) == registers.Fault.ABANDONED:
        message = f"{user.name} was left in mid-job, as by a killed command, and erased its key"
        yield Finding("abandoned-job", "warning", message, fix)
        return
    try:
        control.check_fault(user)
    except control.LostFraming as error:
        yield Finding("stream-fault", "warning", f"{user.name}: {error}", fix)


def _link(card: Real) -> Iterator[Finding]:
    if not card.address or not (link := pci.read_link(card.address)):
        return
    best, port = pci.read_link(card.address, "max"), pci.port_of(card.address)
    message = f"the link of {card.address} is {link}, {link.gbit_s:.0f} Gbit/s each way"
    if not best or not link.is_below(best):
        yield Finding("link", "ok", message)
        return
    slot = pci.read_link(port, "max") if port else None
    if slot and slot.is_below(best):
        fix = f"its slot stops at {slot}: move the card to one that has {best}"
    else:
        fix = "reseat the card, take out any riser, and check the slot's settings in the firmware"
    yield Finding("degraded-link", "warning", f"{message}, but the card can do {best}", fix)


def _dead(card: Real) -> Finding:
    message = f"{card.name} reads all ones: its link is down, or the FPGA was reset or reprogrammed"
    return Finding("dead-card", "problem", message, f"check its power and cooling; {_load(card)}")


def _load(card: Real) -> str:
    board = "" if card.address and len(pci.boards_like(card.address)) == 1 else " --board BOARD"
    return f"`cipherpipe load DESIGN --device {card.address or card.name}{board}`"


def _take_from(address: str, driver: str | None) -> str:
    return _bind(address, driver) if pci.has_xilinx_driver() else bind_to_vfio(address)


def _bind(address: str, unbind: str | None) -> str:
    """The commands that give a card to the XDMA driver, which then probes it afresh."""
    commands = []
    if pci.driver_override(address) not in (None, pci.DRIVER):
        commands.append(write_as_root("", "sys/bus/pci/devices", address, "driver_override"))
    if unbind:
        commands.append(write_as_root(address, _DRIVERS, unbind, "unbind"))
    commands.append(write_as_root(address, _DRIVERS, pci.DRIVER, "bind"))
    return f"`{'; '.join(commands)}`"
