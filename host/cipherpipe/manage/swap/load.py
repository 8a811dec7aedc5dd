"""What `load` does with a design or a file, on a real card or the simulated one."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import find_design
from cipherpipe.device.locate import Simulated
from cipherpipe.errors import DeviceError, Error, UsageError
from cipherpipe.files.wording import quoted
from cipherpipe.manage.swap.images import Image, find_image, missing_image, names_a_file, open_image
from cipherpipe.manage.swap.reprogram import Settings, Swap, check_driver, prove, prove_in_place
from cipherpipe.manage.swap.target import Target
from cipherpipe.transport import pci
from cipherpipe.transport.sim.loaded import loaded_design, remember
from cipherpipe.transport.xdma import BusyCard

log = logging.getLogger(__name__)


class Plan(NamedTuple):
    steps: list[str]
    run: Callable[[], str]  # returns the outcome
    image: Image | None = None  # that it may program


def read_wish(text: str) -> Design | Image:
    return open_image(Path(text)) if names_a_file(text) else find_design(text)


def plan_load(
    wish: Design | Image, target: Simulated | Target, settings: Settings, *, force: bool = False
) -> Plan:
    if isinstance(target, Simulated):
        design = wish.design if isinstance(wish, Image) else wish
        return _plan_simulated(find_design(design.name), target, force)  # it is recorded by name

    found = wish if isinstance(wish, Image) else choose(wish, target, force=force)
    if isinstance(found, Design):
        return _plan_test(found, None, target, settings)
    if target.identity and not force and found.is_running(target.identity):
        return _plan_test(found.design, found, target, settings)
    return _plan_swap(found, target, settings)


def choose(design: Design, target: Target, *, force: bool = False) -> Image | Design:
    """The design's image for this board; or, with no image, the design that the card holds."""
    if image := find_image(design, target.board):
        return image
    if target.identity and not force and (held := target.identity.match(design)):
        return held
    raise missing_image(design, target.board)


def _plan_swap(image: Image, target: Target, settings: Settings) -> Plan:
    swap = Swap(target, image, settings)

    def run() -> str:
        card, checks = swap.run()
        return _outcome(f"{card.name} at {card.address} now", image.design, len(checks))

    checked = f"check {quoted(image.path)}: its part, SHA-256 and protocol are right"
    return Plan([checked, *swap.steps()], run, image)


def _plan_test(design: Design, image: Image | None, target: Target, settings: Settings) -> Plan:
    """For a card that says that it holds the design, which does not show that it works."""
    address = str(target.address)
    if target.vfio:
        check_driver(target.driver, address)

    def run() -> str:
        try:
            card, checks = prove_in_place(address, target.driver)
        except DeviceError as failure:
            if isinstance(failure, BusyCard) or not image:
                raise
            return reprogram(image, failure)
        return _outcome(f"{card.name} at {address} already", design, len(checks))

    def reprogram(image: Image, failure: DeviceError) -> str:
        try:
            outcome = _plan_swap(image, target, settings).run()
        except Error as error:
            raise DeviceError(f"the card fails its checks, and {error}") from failure
        log.warning("it had to be programmed again, as %s", failure)
        return outcome

    probe = "the driver probe it afresh" if target.driver == pci.DRIVER else "vfio-pci take it"
    steps = [
        f"leave {design.name} on {address}, and as root have {probe}",
        "run the known-answer tests",
    ]
    if image:
        steps.append(f"program {quoted(image.path)} only if they fail")
    return Plan(steps, run, image)


def _plan_simulated(design: Design, place: Simulated, force: bool) -> Plan:
    if place.design and not place.design.is_built_as(design):
        raise UsageError(f"{place.name} holds that design only: use --device sim")
    held = not force and (place.design or loaded_design() == design)
    to_record = not held and not place.design

    def run() -> str:
        checks = prove(Simulated(design))
        if to_record:
            remember(design)
        return _outcome(f"{place.name} {'already' if held else 'now'}", design, len(checks))

    steps = [
        f"build {design.name} with Verilator, unless it is cached",
        "run the known-answer tests",
    ]
    return Plan([*steps, "record it as the simulated card's design"] if to_record else steps, run)


def _outcome(subject: str, design: Design, checks: int) -> str:
    return f"{subject} holds {design.name}, and passed all {checks} checks"
