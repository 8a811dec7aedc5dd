"""The device names that stand for several cards: `A,B,...` and `all`."""

import contextlib
import os
import re

from cipherpipe.device.locate import Real, device_name, locate
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.transport import pci

MOST_CARDS = 64

# A comma that more folders follow is part of a path, as in xdma:/run/a,b/xdma0.
_BETWEEN_NAMES = re.compile(r",(?![^:]*/)")


def card_names(device: str | None) -> list[str] | None:
    """None for the name of one card. With no card in the machine, `all` is what `auto` is."""
    device = device_name(device)
    if device.lower() == "all":
        return [slot.name for slot in pci.find_slots()] or ["auto"]
    if len(pieces := _BETWEEN_NAMES.split(device, 2 * MOST_CARDS)) == 1:
        return None
    names = [name for piece in pieces if (name := piece.strip())]
    if not 0 < len(names) <= MOST_CARDS or len(pieces) > 2 * MOST_CARDS:
        raise UsageError(f"a list of devices must name from 1 to {MOST_CARDS} cards")
    if {"all", "auto"} & {name.lower() for name in names}:
        raise UsageError("auto and all stand alone: a list names each card, as in xdma:0,xdma:1")
    _check_distinct(names)
    return names


def _check_distinct(names: list[str]) -> None:
    """Each `sim` is a card of its own, but a real card has several names."""
    seen: dict[str, str] = {}
    for name in names:
        with contextlib.suppress(DeviceError):  # which is told when that card is opened
            if isinstance(place := locate(name), Real):
                which = place.address or os.path.realpath(place.need_prefix())
                if which in seen:
                    raise UsageError(f"{seen[which]} and {name} are the same card: name it once")
                seen[which] = name
