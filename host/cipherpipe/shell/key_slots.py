"""Which key the host believes each of a cipher's slots to hold. It knows a key only by a hash.

The card compares every job's key with its slot's, so a wrong belief costs only time.
"""

from collections import OrderedDict
from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Slot:
    number: int  # as in a job's header, from 1
    name: bytes | None = None  # of its key
    replaced: bytes | None = None  # the name of the key before that


class KeySlots:
    def __init__(self, count: int) -> None:
        # The next to be given a new key comes first, and the one that was used last comes last.
        self.order = OrderedDict.fromkeys(Slot(number) for number in range(1, count + 1))
        self.kept: dict[bytes, Slot] = {}  # by name, the keys that are worth finding again

    def take(self, name: bytes) -> Slot:
        """The slot that has this key, or else the first, which gets it."""
        if not (slot := self.kept.get(name)):
            self.lend(slot := next(iter(self.order)), name)
            self.kept[name] = slot
        self.order.move_to_end(slot)
        return slot

    def lend(self, slot: Slot, name: bytes) -> None:
        """For a key that only one job needs. The slot stays where it is in the order."""
        if slot.name and self.kept.get(slot.name) is slot:
            del self.kept[slot.name]
        slot.name, slot.replaced = name, slot.name
