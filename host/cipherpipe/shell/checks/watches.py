"""Which witnesses a batch needs under a cipher that schedules its keys, and where among its jobs.

After its last job, and before another key replaces it, each schedule enciphers a fixed witness. A
round key that was upset, or a core that has gone wrong, is still wrong then. The first time, the
witness is enciphered again under a second schedule of that key, and the two must agree. A known
answer under a fresh schedule shows that they did not go wrong alike. From then on the witness is
itself a known answer.
"""

import abc
import hashlib
import itertools
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from cipherpipe.modes.questions import SHORT_BYTES
from cipherpipe.shell.key_slots import KeySlots, Slot

MOST_TRUSTED = 1024  # witnesses that a cipher with slots remembers

# A slot moves up a place in the order with each new key. It is witnessed at the first of these
# places, takes a second schedule at the other, and takes a new key at place 0.
_WITNESS_PLACE, _SECOND_PLACE = 4, 2


@dataclass(eq=False, slots=True)
class Witness:
    answer: bytes | None = None  # until the card has given one


class Check(NamedTuple):
    """native/train.c reads the first two."""

    key: bytes
    slot: int
    size: int
    witness: Witness | None  # or else the key is the known one, and so is the answer


_Name: TypeAlias = tuple[bytes, str, int]  # of a witness: its key's hash, its kind and its size
Trusted: TypeAlias = OrderedDict[_Name, Witness]


def name_of(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


class Watch(abc.ABC):
    """It lasts for one batch, since it holds keys. Every check that it gives out must be sent."""

    def __init__(self, trusted: Trusted, kind: str, known_key: bytes) -> None:
        """`kind` names the witness's job, with its key size and direction."""
        self._trusted, self._kind, self._known_key = trusted, kind, known_key
        self.owed = 0  # short checks that have been put off until `finish`
        self.in_trains: list[Check] = []  # those that `turn` has given out

    @abc.abstractmethod
    def make_way(self, key: bytes) -> list[Check]:
        """The short checks that must go before a job under this key. The job need not follow."""

    @abc.abstractmethod
    def use(self, key: bytes) -> int:
        """A job does follow, and is to name this slot."""

    @abc.abstractmethod
    def finish(self, size: int) -> list[Check]:
        """The last key's witness is to have this size."""

    def turn(self, key: bytes) -> tuple[int, Sequence[Check], int]:
        """Both steps at once, for a train: the slot, the checks, and how many more are owed."""
        owed, checks = self.owed, self.make_way(key)
        self.in_trains += checks
        return self.use(key), checks, self.owed - owed


class OneKey(Watch):
    """For a cipher without slots, in which each change of key is a fresh schedule."""

    def __init__(self, trusted: Trusted, kind: str, known_key: bytes) -> None:
        super().__init__(trusted, kind, known_key)
        self._due: bytes | None = None  # the key that has yet to be witnessed
        self._doubted: dict[_Name, Check] = {}

    def make_way(self, key: bytes) -> list[Check]:
        return [] if key == self._due else self._witness(SHORT_BYTES)

    def use(self, key: bytes) -> int:
        self._due = key
        return 0

    def finish(self, size: int) -> list[Check]:
        checks = self._witness(size)
        if not self._doubted:
            return checks
        # Last first: if the card took one key for the one before it, that shows in this order.
        name, last = next(reversed(self._doubted.items()))
        for other in [other for other in self._trusted if other[0] != name[0]]:
            del self._trusted[other]
        assert last.witness
        self._trusted[name] = last.witness
        known = Check(self._known_key, 0, last.size, None)
        return [*checks, known, *reversed(self._doubted.values())]

    def _witness(self, size: int) -> list[Check]:
        if not (key := self._due):
            return []
        self._due, name = None, (name_of(key), self._kind, size)
        if witness := self._trusted.get(name):
            return [Check(key, 0, size, witness)]
        if name not in self._doubted:
            self._doubted[name] = Check(key, 0, size, Witness())
            self.owed += 1
        return [self._doubted[name]]


class _Doubt(NamedTuple):
    """A witness that has yet to be sent under a second schedule."""

    check: Check  # under the first
    name: bytes
    replaced: bytes | None  # by the first

    def is_settled_by(self, slot: Slot) -> bool:
        """Whether the card must schedule it anew there.

        A card that took the key for the one that it replaced would do so again in a slot which
        holds that one too, and the two wrong witnesses would agree.
        """
        holds_other = slot.name is None or slot.name not in (self.name, self.replaced)
        return holds_other and slot.number != self.check.slot


class ManyKeys(Watch):
    """A key stays in its slot, so its second schedule goes into another.

    What is witnessed rests only on the slots that this batch names. What they held before is a
    belief, which chooses among them.
    """

    def __init__(self, trusted: Trusted, kind: str, known_key: bytes, slots: KeySlots) -> None:
        super().__init__(trusted, kind, known_key)
        self._slots = slots
        self._names: dict[bytes, bytes] = {}  # by key
        self._due: dict[Slot, bytes] = {}  # the keys that have yet to be witnessed
        self._checked: dict[Slot, bytes] = {}  # the key of each slot's latest check
        self._doubts: dict[_Name, _Doubt] = {}
        self._newest: tuple[Slot, bytes] | None = None  # the key that was last given a slot
        self._new: set[_Name] = set()  # the witnesses that no earlier batch has had
        self._is_crowded = False  # the batch has more keys than slots

    def turn(self, key: bytes) -> tuple[int, Sequence[Check], int]:
        # A key that has a slot takes as few steps as it can, since every message may bring one.
        if slot := self._slots.kept.get(self._names.get(key, b"")):
            self._slots.order.move_to_end(slot)
            self._due[slot] = key
            return slot.number, (), 0
        return super().turn(key)

    def make_way(self, key: bytes) -> list[Check]:
        """The card can load a slot behind other jobs only if its own last job is well ahead.

        So slots are witnessed two new keys before they are needed. And each new key brings the
        second schedule of the one before it, which spreads those among the jobs.
        """
        if self._name(key) in self._slots.kept:
            return []
        coming = list(itertools.islice(self._slots.order, _WITNESS_PLACE + 1))
        checks, doubts = [], len(self._doubts)
        self._is_crowded |= coming[0] in self._due
        if self._is_crowded:
            checks = [self._witness(slot, SHORT_BYTES) for slot in coming if slot in self._due]
        if self._newest:
            checks += self._second_at_once(*self._newest, coming[_SECOND_PLACE:0:-1])
        self._newest = None
        self.owed += 2 * max(0, len(self._doubts) - doubts)  # each may need a known answer first
        return checks

    def use(self, key: bytes) -> int:
        is_new = (name := self._name(key)) not in self._slots.kept
        self._due[slot := self._slots.take(name)] = key
        if is_new:
            self._newest = slot, key
        return slot.number

    def finish(self, size: int) -> list[Check]:
        order = self._slots.order
        last = next(reversed(order))
        due = [slot for slot in order if slot in self._due]
        checks = []
        for slot in due:
            is_long = slot is last and size != SHORT_BYTES
            # Its second schedule may already have had the short witness, which needs its pair.
            if is_long and (slot.name, self._kind, SHORT_BYTES) in self._new:
                checks.append(self._check(slot, self._due[slot], SHORT_BYTES))
            checks.append(self._witness(slot, size if is_long else SHORT_BYTES))
        # To drive out few keys, these share two slots, of which one can load while the other works.
        for doubt in reversed(self._doubts.values()):
            slot = next(slot for slot in order if slot.number != doubt.check.slot)
            if not doubt.is_settled_by(slot):
                checks.append(self._known_answer(slot, SHORT_BYTES))
            checks.append(self._second(doubt, slot))
            if len(self._doubts) > 1:
                order.move_to_end(next(other for other in order if other is not slot), last=False)
        if self._new:
            # Only where this batch has just had another key is the known one sure to be scheduled.
            known = self._known_key
            fresh = (slot for slot in order if self._checked.get(slot, known) != known)
            checks.append(self._known_answer(next(fresh, last), size))
        while len(self._trusted) > MOST_TRUSTED:
            self._trusted.popitem(last=False)
        return checks

    def _name(self, key: bytes) -> bytes:
        if not (name := self._names.get(key)):
            name = self._names[key] = name_of(key)
        return name

    def _witness(self, slot: Slot, size: int) -> Check:
        key = self._checked[slot] = self._due.pop(slot)
        return self._check(slot, key, size)

    def _check(self, slot: Slot, key: bytes, size: int) -> Check:
        """Of the key in its own slot. A witness that is new is noted as a doubt."""
        if witness := self._trusted.get(name := (self._names[key], self._kind, size)):
            self._trusted.move_to_end(name)
            return Check(key, slot.number, size, witness)
        witness = self._trusted[name] = Witness()
        check = Check(key, slot.number, size, witness)
        self._doubts[name] = _Doubt(check, name[0], slot.replaced)
        self._new.add(name)
        return check

    def _second_at_once(self, own: Slot, key: bytes, choices: list[Slot]) -> list[Check]:
        self._check(own, key, SHORT_BYTES)
        doubt = self._doubts.get(name := (self._names[key], self._kind, SHORT_BYTES))
        for slot in choices:
            if doubt and slot not in self._due and doubt.is_settled_by(slot):
                return [self._second(self._doubts.pop(name), slot)]
        return []

    def _second(self, doubt: _Doubt, slot: Slot) -> Check:
        key, _, size, witness = doubt.check
        self._slots.lend(slot, doubt.name)
        self._checked[slot] = key
        return Check(key, slot.number, size, witness)

    def _known_answer(self, slot: Slot, size: int) -> Check:
        self._slots.lend(slot, self._name(self._known_key))
        self._slots.order.move_to_end(slot, last=False)
        self._checked[slot] = self._known_key
        return Check(self._known_key, slot.number, size, None)
