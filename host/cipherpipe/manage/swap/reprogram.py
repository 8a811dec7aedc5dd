"""A swap: off the bus, programmed, back on the bus, and tested."""

import contextlib
import time
from dataclasses import dataclass
from pathlib import Path

from cipherpipe.device.device import Device, peek
from cipherpipe.device.locate import Real, Simulated, in_slot
from cipherpipe.errors import DeviceError, UsageError, WrongAnswers
from cipherpipe.files.interruption import signals_held
from cipherpipe.files.wording import quoted
from cipherpipe.manage.swap import bus
from cipherpipe.manage.swap.claim import claimed, one_load_at_a_time
from cipherpipe.manage.swap.images import Image
from cipherpipe.manage.swap.programmers import choose_programmer, staged
from cipherpipe.manage.swap.target import Target
from cipherpipe.shell.checks.exam import Check
from cipherpipe.transport import pci
from cipherpipe.transport.vfio.host import group_node

_RESCANS, _RESCAN_PAUSE_SECONDS = 8, 0.25  # a link should train within 0.1 s


@dataclass(frozen=True)
class Settings:
    programmer: str | None = None
    cable: str | None = None
    jtag_serial: str | None = None
    mask_link_errors: bool = False


class Swap:
    """Making one checks all that can be checked without touching the card."""

    def __init__(self, target: Target, image: Image, settings: Settings) -> None:
        self._target, self._image, self._settings = target, image, settings
        self._on_bus = target.address if target.card else None
        self._port = pci.port_of(target.address) if target.address else None
        self._others = {slot.address for slot in pci.find_slots()} - {target.address, None}

        if image.board != target.board:
            raise UsageError(
                f"{quoted(image.path)} is for {image.board.name} ({image.board.part}), but the "
                f"card is {target.board.name} ({target.board.part}): build it for that board"
                + ("" if target.identity else ", or name its real board with --board")
            )
        if self._on_bus:
            bus.check_removable(self._on_bus)
        self._driver = target.driver
        check_driver(self._driver, self._on_bus)
        if self._others and not settings.jtag_serial:
            raise UsageError(
                "there are several cards, and the wrong cable would program one that is in use: "
                "name this card's with --jtag-serial"
            )
        if settings.mask_link_errors and self._on_bus and not self._port:
            raise UsageError(f"{self._on_bus} is on no port: leave out --mask-link-errors")
        if settings.mask_link_errors and pci.is_locked_down():
            raise DeviceError(
                "the kernel is locked down, as under Secure Boot, and lets nobody mask a port's "
                "errors: turn Secure Boot off, or leave out --mask-link-errors"
            )
        self._programmer = choose_programmer(
            target.board, settings.programmer, settings.cable, settings.jtag_serial
        )

    def steps(self) -> list[str]:
        image, steps = self._image, []
        if ports := self._ports():
            steps.append(f"keep {', '.join(ports)} from sleeping, until the card is on the bus")
        if self._on_bus:
            steps.append(f"lock {self._on_bus}, check that nobody has it open, and zeroise it")
            if self._settings.mask_link_errors:
                steps.append(f"mask fatal errors on its port {self._port}, until the card is back")
            functions = bus.functions_of(self._on_bus)
            steps += [f"remove {each}: write 1 to {bus.remove_file(each)}" for each in functions]
        return [
            *steps,
            f"program a copy of {quoted(image.path)}: {self._programmer}",
            f"rescan, even if that failed: write 1 to {bus.rescan_file(self._port)}",
            f"find the card at {self._target.address or 'its new address'}, "
            + (f"bind it to {self._driver}, " if self._driver == pci.VFIO_DRIVER else "")
            + f"and check that it holds {image.design.name}, build {image.build_id:08x}",
            "run the known-answer tests",
        ]

    def run(self) -> tuple[Real, list[Check]]:
        bus.check_root(self._port)
        with one_load_at_a_time(), staged(self._image.read()) as folder:
            with contextlib.ExitStack() as ports:
                # While the card is off the bus, only the slot's power keeps what was programmed.
                ports.enter_context(bus.kept_awake(self._ports(), lambda: bool(self._find())))
                if self._settings.mask_link_errors and self._port:
                    ports.enter_context(bus.link_errors_masked(self._port))
                address = self._program(folder)
            try:
                return self._verify(address)
            except DeviceError as error:
                raise DeviceError(f"after programming, {error}") from error

    def _ports(self) -> list[str]:
        """The card's port, or else every port that a blank FPGA could be behind."""
        if self._port:
            return [self._port]
        return [] if self._on_bus else bus.empty_ports()

    def _program(self, folder: Path) -> str:
        """Return the card's address. However this ends, the bus is rescanned first."""
        failure, address, touched = None, None, False
        try:
            with claimed(self._on_bus) if self._on_bus else contextlib.nullcontext():
                touched = True
                if self._on_bus:
                    bus.remove(self._on_bus)
            self._programmer.run(folder)
        except DeviceError as error:
            if not touched:
                raise
            failure = error
        finally:
            if touched:
                with signals_held():
                    address = self._bring_back()

        again = f"--board {self._target.board.name}"
        if self._target.address:
            again += f" --device {'vfio:' * self._target.vfio}{self._target.address}"
        if failure and address:
            raise DeviceError(f"{failure}: check the JTAG cable; the card is back on the bus")
        if failure:
            raise DeviceError(f"{failure}, and the card is off the bus: load again with {again}")
        if not address:
            raise DeviceError(
                f"the card did not appear on the bus after programming: load again with {again}, "
                "or reboot without cutting the power, which keeps the design"
            )
        return address

    def _bring_back(self) -> str | None:
        address = self._rescan()
        if not address and self._port and bus.is_empty(self._port):
            with contextlib.suppress(DeviceError):  # a kernel that is locked down refuses it
                bus.hot_reset(self._port)
                address = self._rescan()
        return address

    def _rescan(self) -> str | None:
        for _ in range(_RESCANS):
            bus.rescan(self._port)
            if address := self._find():
                return address
            time.sleep(_RESCAN_PAUSE_SECONDS)
        return None

    def _find(self) -> str | None:
        if self._target.address in pci.addresses():
            return self._target.address
        new = {slot.address for slot in pci.find_slots()} - self._others - {None}
        return new.pop() if new and not self._on_bus else None

    def _verify(self, address: str) -> tuple[Real, list[Check]]:
        card = _card_at(address)
        if not card.vfio and (self._driver == pci.VFIO_DRIVER or not card.prefix):
            bus.rebind(address, self._driver)
        card = _card_at(address, self._driver)
        identity = peek(card)
        if not self._image.is_running(identity):
            raise DeviceError(
                f"{card.name} holds {identity.design.name}, build {identity.build_id:08x}, and not "
                f"{self._image.design.name}, build {self._image.build_id:08x}: "
                "check that the JTAG cable leads to this card"
            )
        try:
            return card, prove(card)
        except WrongAnswers:
            raise
        except DeviceError:
            # Interrupts can be lost across a reconfiguration, until the driver probes again.
            with claimed(address):
                bus.rebind(address, pci.VFIO_DRIVER if card.vfio else pci.DRIVER)
        return (card := _card_at(address)), prove(card)


def prove_in_place(address: str, driver: str) -> tuple[Real, list[Check]]:
    """Test a card without programming it."""
    # XDMA's driver may be damaged, and the note of that be in another user's cache. vfio-pci
    # starts afresh whenever the card is opened.
    if bus.may_rebind(driver) and not pci.slot_at(address).vfio:
        with one_load_at_a_time(), claimed(address):
            bus.rebind(address, driver)
    return (card := _card_at(address, driver)), prove(card)


def prove(place: Real | Simulated) -> list[Check]:
    """Raises WrongAnswers unless all of them pass."""
    with Device(place) as card:
        # Opening a real card has run every check already. Opening a simulated one skips some.
        return card.call(lambda link: link.checks if isinstance(place, Real) else link.examine())


def check_driver(driver: str, address: str | None) -> None:
    """Before the card is taken from the driver that it has."""
    untested = "is not loaded, so the design could not be tested"
    if driver == pci.DRIVER and not pci.has_xilinx_driver():
        raise DeviceError(
            f"Xilinx's XDMA driver {untested}: run `cipherpipe doctor`, or use VFIO after "
            f"`sudo modprobe {pci.VFIO_DRIVER}`"
        )
    if driver == pci.VFIO_DRIVER:
        if not pci.has_vfio_driver():
            raise DeviceError(f"{driver} {untested}: run `sudo modprobe {driver}`")
        if address:
            group_node(address)


def _card_at(address: str, driver: str | None = None) -> Real:
    """If vfio-pci should have it and does not, opening it will say why."""
    slot = pci.slot_at(address)
    return in_slot(pci.Slot(address, None, vfio=True) if driver == pci.VFIO_DRIVER else slot)
