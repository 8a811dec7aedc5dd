"""An open device: it hands one caller at a time the link that can do a job."""

import contextlib
import logging
import os
import weakref
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, Self, TypeVar

from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import default_design
from cipherpipe.device.locate import Real, Simulated
from cipherpipe.device.turns import Turns
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.modes.task import Suite
from cipherpipe.shell.identity import Identity, read_identity
from cipherpipe.shell.link import Link
from cipherpipe.transport import pci
from cipherpipe.transport.base import RegisterReader, Transport
from cipherpipe.transport.sim.loaded import loaded_design
from cipherpipe.transport.sim.trace import ONLY_SIMULATED, Trace
from cipherpipe.transport.sim.transport import SimulatedTransport
from cipherpipe.transport.vfio.transport import Vfio, user_registers
from cipherpipe.transport.xdma import Registers, Xdma, check_stream_mode

log = logging.getLogger(__name__)

T = TypeVar("T")

# What --trace asks of every device that its command opens, however deep in the call.
command_trace: ContextVar[Trace | None] = ContextVar("command_trace", default=None)

_devices: "weakref.WeakValueDictionary[int, Device]" = weakref.WeakValueDictionary()


class Device(Turns):
    def __init__(self, place: Simulated | Real, trace: Trace | None = None) -> None:
        super().__init__()
        self.place, self._trace = place, trace or command_trace.get()
        if self._trace and isinstance(place, Real):
            raise UsageError(f'{ONLY_SIMULATED}: open "sim" in place of {place.name}')
        self._links: dict[Design | None, Link] = {}  # a real card's is under None
        self._design: Design | None = None
        self._slot = contextlib.ExitStack()  # a real card's lock and nodes
        _devices[id(self)] = self
        if isinstance(place, Simulated):
            self._design = simulated_design(place)
            return

        try:
            self._slot.enter_context(pci.in_use(place.address))
            transport = _open_transport(place)
            self._slot.callback(transport.close)
            self._links[None] = Link(transport)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self, work: Callable[[Link], T], suite: Suite | None = None, decrypt: bool = False
    ) -> T:
        """Give `work` the link that can run `suite`; with none, to the design that is held."""
        return self._in_turn(
            lambda: work(self._link(self._choose(suite, decrypt) if suite else self._design))
        )

    @property
    def is_released(self) -> bool:
        """Whether a `close` has taken effect, in the process that opened it."""
        return self._closed and not self._in_use and os.getpid() == self._owner

    def can(self, suite: Suite, decrypt: bool) -> bool:
        if self.place == Simulated(None):
            return not suite.lacking_in(default_design(suite.cipher), decrypt)
        held = self._design or self.call(lambda link: link.identity.design)
        return not suite.lacking_in(held, decrypt)

    def info(self) -> dict[str, Any]:
        return self.call(lambda link: describe(self.place, link.identity))

    def _release(self) -> None:
        for link in list(self._links.values()):
            link.close()
        self._links.clear()
        self._slot.close()

    def _disown(self) -> None:
        self._slot.close()  # copies of the parent's descriptors would keep the card busy for ever

    def _choose(self, suite: Suite, decrypt: bool) -> Design | None:
        held = self._design or self._links[None].identity.design
        reason = suite.lacking_in(held, decrypt)
        if not reason:
            return self._design
        if self.place == Simulated(None):
            return default_design(suite.cipher)
        remedy = (
            f"use --device sim:{suite.cipher.default_design}"
            if isinstance(self.place, Simulated)
            else f"`cipherpipe load` a full {suite.cipher.name} design"
        )
        raise DeviceError(f"{held.name} on {self.place.name} cannot do this, as {reason}: {remedy}")

    def _link(self, design: Design | None) -> Link:
        if design and design not in self._links:
            traced = self._trace.open(design) if self._trace else None
            self._links[design] = Link(traced or SimulatedTransport(design), every_copy=False)
            if traced:
                traced.start_again()  # checks that passed would only bury the job
        return self._links[design]


def close_all() -> None:
    for reference in _devices.valuerefs():
        if device := reference():
            device.close()


os.register_at_fork(after_in_child=close_all)


def simulated_design(place: Simulated) -> Design:
    return place.design or loaded_design() or default_design(next(iter(ciphers().values())))


@contextlib.contextmanager
def registers_of(card: Real) -> Iterator[RegisterReader]:
    """Whoever is using the card is not disturbed. Through VFIO, that means BusyCard."""
    if card.vfio:
        with pci.in_use(card.address), user_registers(str(card.address)) as bar:
            yield bar
        return
    prefix = card.need_prefix()
    with pci.in_use(card.address):
        check_stream_mode(prefix, card.name)
        with Registers(f"{prefix}_user", writable=False) as user:
            user.name = card.name
            yield user


def peek(card: Real) -> Identity:
    """Identify a real card without disturbing its user."""
    with registers_of(card) as user:
        return read_identity(user)


def describe(place: Simulated | Real, identity: Identity) -> dict[str, Any]:
    return {
        "device": place.name,
        "source": "simulation" if isinstance(place, Simulated) else "card",
        "pci_address": place.address if isinstance(place, Real) else None,
        **identity.describe(),
    }


def _open_transport(card: Real) -> Transport:
    if card.vfio:
        return Vfio(str(card.address))
    _warn_of_old_driver()
    return Xdma(card.need_prefix(), name=card.name)


def _warn_of_old_driver() -> None:
    version = pci.driver_version()
    if version and version < pci.OLDEST_DRIVER:
        log.warning(
            "XDMA driver %s has known DMA faults: install 2020.2 or later",
            ".".join(map(str, version)),
        )
