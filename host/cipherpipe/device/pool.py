"""Several open cards that stand in for one Device. docs/many-cards.md is their manual."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from cipherpipe.device.device import Device, command_trace
from cipherpipe.device.locate import locate
from cipherpipe.device.pool_link import PoolLink
from cipherpipe.device.pool_names import card_names
from cipherpipe.device.pool_runner import Runner
from cipherpipe.device.turns import Turns
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.modes.task import Suite
from cipherpipe.shell.link import Link
from cipherpipe.transport.sim.trace import Trace

log = logging.getLogger(__name__)

T = TypeVar("T")

ONE_TRACE = "a waveform is of one simulated card: name only one"


def open_device(device: str | None, trace: Trace | None) -> "Device | Pool":
    if (names := card_names(device)) is None:
        return Device(locate(device), trace)
    if trace or command_trace.get():
        raise UsageError(ONE_TRACE)
    return Pool(names)


class Pool(Turns):
    """A card that fails is closed and left out from then on, unless no other can do the job."""

    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self._labels: dict[Device, str] = {}  # what a notice calls each card that was opened
        self._cards: list[Device] = []  # those that have not failed
        self._runners: list[Runner] = []  # of the latest call, in case Ctrl-C has left any running
        self._sitting_out = set[tuple[Device, str]]()
        try:
            for number, name in enumerate(names, 1):
                label = f"card {number} ({name})"
                try:
                    self._labels[card := Device(locate(name))] = label
                    self._cards.append(card)
                except DeviceError as error:
                    if number == len(names) and not self._cards:
                        raise
                    _tell_of_loss(label, str(error))
        except BaseException:
            self.close()
            raise

    def call(
        self, work: Callable[[Link], T], suite: Suite | None = None, decrypt: bool = False
    ) -> T:
        """As `Device.call`, with a link that deals the batches to each card that can run them."""

        def on_a_new_link() -> T:
            self._stop_runners()
            return work(self._link(suite, decrypt))

        return self._in_turn(on_a_new_link)

    @property
    def is_released(self) -> bool:
        return all(card.is_released for card in self._labels)

    def can(self, suite: Suite, decrypt: bool) -> bool:
        self.check_process()
        with self._lock:
            return any(card.can(suite, decrypt) for card in self._cards)

    def info(self) -> dict[str, Any]:
        cards = self.call(lambda _link: [card.info() for card in self._cards])
        return {"device": ",".join(card["device"] for card in cards), "cards": cards}

    def _release(self) -> None:
        self._stop_runners()
        for card in self._labels:
            card.close()

    def _disown(self) -> None:
        """A forked child has closed its copies of the cards by itself."""

    def _link(self, suite: Suite | None, decrypt: bool) -> Link:
        """Our own lock keeps others from the cards, so their links can be held past their calls."""
        able, cards = self._able(suite, decrypt), dict[Link, Device]()
        for card in able:
            try:
                cards[card.call(lambda link: link, suite, decrypt)] = card
            except DeviceError as error:  # a simulated card has its exam only now
                if card is able[-1] and not cards:
                    raise
                self._drop(card, str(error))
        if len(cards) == 1:
            return next(iter(cards))

        def drop(link: Link, why: str) -> None:
            self._drop(cards[link], why)

        def sit_out(link: Link, lacking: str) -> None:
            self._sit_out(cards[link], lacking)

        return cast(Link, PoolLink(list(cards), suite, self._runners, drop, sit_out))

    def _able(self, suite: Suite | None, decrypt: bool) -> list[Device]:
        """With none, the first card, which will say what it lacks."""
        cards = list(self._cards)
        if suite is None:
            return cards
        if not (able := [card for card in cards if card.can(suite, decrypt)]):
            return cards[:1]
        for card in cards:
            if card not in able:
                self._sit_out(card, suite.name)
        return able

    def _sit_out(self, card: Device, lacking: str) -> None:
        if (card, lacking) not in self._sitting_out:
            self._sitting_out.add((card, lacking))
            log.warning("%s sits out, as its design lacks %s", self._labels[card], lacking)

    def _drop(self, card: Device, why: str) -> None:
        self._cards.remove(card)
        _tell_of_loss(self._labels[card], why)
        card.close()

    def _stop_runners(self) -> None:
        for runner in self._runners:
            runner.call_off()
        for runner in self._runners:
            runner.wait()
        self._runners.clear()


def _tell_of_loss(label: str, why: str) -> None:
    log.warning("warning: going on without %s: %s", label, why)
