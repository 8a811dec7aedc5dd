"""A design: a cipher with the parameters of its core and its shell, and what follows from them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cipherpipe.catalogue.ciphers import (
    OPTIONAL_MODES,
    TWO_CORE_MODE,
    Cipher,
    Core,
    Engine,
)
from cipherpipe.catalogue.core_kinds import Kind, kind_of
from cipherpipe.errors import UsageError

BUS_WIDTHS = (128, 256, 512)
WIDEST_WORD_BITS = 512  # lanes times block bits
SECTOR_BLOCKS = 32  # in XTS's smallest sector


@dataclass(frozen=True)
class Design:
    name: str
    cipher: Cipher
    unroll: int
    stages: int
    key_bits: tuple[int, ...]
    decrypt: bool = True
    lanes: int = 1
    bus_bits: int = 128
    core_number: int = 0  # among the cipher's cores
    stages_for: Mapping[str, int] = field(default_factory=dict, compare=False)
    optional_modes: frozenset[str] = frozenset()
    # The other ciphers of an image that holds several. All else here is about its first.
    further: tuple["Design", ...] = ()
    part_name: str = field(default="", compare=False)  # of that first one
    released_lanes: int | None = field(default=None, compare=False)  # if its name once had others
    slots: int = 1  # the keys that it holds at once
    released_slots: int | None = field(default=None, compare=False)

    @property
    def parts(self) -> tuple["Design", ...]:
        """A design of one cipher for each that it holds."""
        if not self.further:
            return (self,)
        return replace(self, name=self.part_name, further=(), part_name=""), *self.further

    def part_with(self, cipher: Cipher) -> "Design | None":
        if self.cipher is cipher and not self.further:
            return self
        return next((part for part in self.parts if part.cipher is cipher), None)

    def is_built_as(self, other: "Design") -> bool:
        return self.all_parameters == other.all_parameters

    def names(self, image: "Design") -> bool:
        """Whether an image goes by this name. One that an earlier release built under it does."""
        released = self.as_released()
        without_modes = replace(released, optional_modes=frozenset())
        return any(meant.is_built_as(image) for meant in (self, released, without_modes))

    def as_released(self) -> "Design":
        """With the lanes and the slots that its name had before they changed."""
        further = tuple(part.as_released() for part in self.further)
        lanes, slots = self.released_lanes or self.lanes, self.released_slots or self.slots
        return replace(self, lanes=lanes, slots=slots, further=further)

    def built_for(self, target: str) -> "Design":
        """As the flows measure it: the best Stages for 4-input LUTs may not be for 6-input ones."""
        return replace(self, stages=self.stages_for.get(target, self.stages))

    def with_key(self, bits: int) -> "Design":
        """The same architecture for this one key size."""
        unroll = self.kind.unroll_with_key(self, bits)
        return replace(self, name=f"{self.name}-key{bits}", key_bits=(bits,), unroll=unroll)

    @property
    def core(self) -> Core:
        return self.cipher.cores[self.core_number]

    @property
    def kind(self) -> Kind:
        return kind_of(self.core)

    @property
    def engine(self) -> Engine:
        return self.cipher.engine_of(self.core)

    @property
    def modes(self) -> tuple[str, ...]:
        left_out = set(OPTIONAL_MODES) - self.optional_modes
        return tuple(mode for mode in self.cipher.modes_of(self.core) if mode not in left_out)

    @property
    def rounds(self) -> int:
        """Of the largest key."""
        return self.cipher.rounds[max(self.key_bits)]

    @property
    def passes(self) -> int:
        """A block's trips through the built rounds. A low-latency core takes a clock for each."""
        return math.ceil(self.rounds / self.unroll)

    @property
    def tweak_unroll(self) -> int:
        """Of XTS's second core: the fewest rounds that keep ahead of the main one, or 0."""
        if TWO_CORE_MODE not in self.optional_modes:
            return 0
        enough = (n for n in self.legal_unrolls if n * SECTOR_BLOCKS > self.unroll * self.lanes)
        return min(self.unroll, *enough)

    @property
    def bits_per_clock(self) -> float:
        """On a long job with the largest key."""
        return self.kind.bits_per_clock(self)

    @property
    def word_bits(self) -> int:
        """Of a stream core's data ports."""
        return self.core.word_bits or self.unroll * self.lanes

    @property
    def architecture(self) -> str:
        return self.kind.architecture(self)

    @property
    def max_stages(self) -> int:
        forward = self.core.max_stages_forward
        return (self.core.max_stages or 0) if self.decrypt or forward is None else forward

    @property
    def legal_unrolls(self) -> list[int]:
        return self.kind.legal_unrolls(self)

    @property
    def shell_parameters(self) -> dict[str, int]:
        return {
            "Cipher": self.cipher.number,
            **({"Core": self.core_number} if self.core_number else {}),
            "BusWidth": self.bus_bits,
            "KeySizes": sum(1 << self.cipher.key(bits).index for bits in self.key_bits),
            "Decrypt": self.decrypt,
            "Unroll": self.unroll,
            "Stages": self.stages,
            "Lanes": self.lanes,
            **({"Modes": mode_bits(self.optional_modes)} if self.optional_modes else {}),
            **self._slots_parameter,
        }

    @property
    def _slots_parameter(self) -> dict[str, int]:
        """Like Core and Modes, it is left out at its default, as records from before it have it."""
        return {"Slots": self.slots} if self.slots != 1 else {}

    @property
    def all_parameters(self) -> list[dict[str, int]]:
        return [part.shell_parameters for part in (self, *self.further)]

    @property
    def core_parameters(self) -> dict[str, int]:
        """Of the bare core. Only the shell needs a stream core to be resumable."""
        own = {"Clocks": self.passes, "Width": self.word_bits, "Resumable": False}
        values = self.shell_parameters | own
        chosen = {name: values[name] for name in self.core.parameters}
        return chosen | self.core.settings | self._slots_parameter

    def check(self) -> None:
        """Refuse what the RTL would refuse, without waiting for a build."""
        lanes = [1 << n for n in range((WIDEST_WORD_BITS // self.cipher.block_bits).bit_length())]
        directions = [True, False] if "Decrypt" in self.core.parameters else [self.kind.can_decrypt]
        for label, value, legal in (
            ("Unroll", self.unroll, self.legal_unrolls),
            ("Stages", self.stages, range(self.core.min_stages, self.max_stages + 1)),
            ("Decrypt", self.decrypt, directions),
            ("the lane count", self.lanes, lanes if self.kind.has_lanes(self.core) else [1]),
            ("the bus width", self.bus_bits, BUS_WIDTHS),
        ):
            if value not in legal:
                choices = ", ".join(map(str, legal))
                raise UsageError(f"{self.name}: {label} must be one of {choices}, not {value}")
        most = self.core.max_slots
        if not 1 <= self.slots <= most:
            rule = f"the key slots must be 1 to {most}" if most > 1 else "its core has one key slot"
            raise UsageError(f"{self.name}: {rule}, not {self.slots}")
        if extra := self.optional_modes - self.cipher.optional_modes_of(self.core):
            raise UsageError(f"{self.name}: its core cannot have the mode {min(extra)}")

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "cipher": self.cipher.name,
            "kind": self.engine,
            "security": self.cipher.security_of(max(self.key_bits)).status,
            "architecture": self.architecture,
            "rounds": self.rounds,
            "unroll": self.unroll,
            "stages": self.stages,
            "lanes": self.lanes,
            "slots": self.slots,
            "block_bits": self.cipher.block_bits,
            "bus_bits": self.bus_bits,
            "key_bits": list(self.key_bits),
            "decrypt": self.decrypt,
            "modes": list(self.modes),
            "further": [part.describe() for part in self.further],
        }


def mode_bits(modes: Iterable[str]) -> int:
    return sum(1 << OPTIONAL_MODES.index(mode) for mode in modes)
