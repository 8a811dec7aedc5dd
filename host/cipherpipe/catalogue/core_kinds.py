"""What differs between the kinds of core: how a design's shape is given, and what follows from it.

docs/adding-a-cipher.md says how a cipher.toml shows each kind.
"""

from __future__ import annotations

import abc
import math
from typing import TYPE_CHECKING

from cipherpipe.catalogue.ciphers import Core, Entry, Key
from cipherpipe.errors import UsageError

if TYPE_CHECKING:
    from cipherpipe.catalogue.design import Design

UNIT_BITS = 512  # a job is a whole number of these

_LANE_BITS = 128  # of the stream engine


class Kind(abc.ABC):
    can_decrypt = True  # where the core has no parameter for that

    @abc.abstractmethod
    def shape(self, name: str, entry: Entry, largest: Key) -> tuple[int, int]:
        """The Unroll and Stages of a design in a cipher.toml."""

    @abc.abstractmethod
    def legal_unrolls(self, design: Design) -> list[int]: ...

    def unroll_with_key(self, design: Design, bits: int) -> int:
        """For the same architecture with that one key size."""
        return design.unroll

    def has_lanes(self, core: Core) -> bool:
        return "Lanes" in core.parameters

    @abc.abstractmethod
    def bits_per_clock(self, design: Design) -> float:
        """On a long job with the largest key."""

    @abc.abstractmethod
    def architecture(self, design: Design) -> str: ...

    @abc.abstractmethod
    def latency(self, design: Design) -> int | str:
        """With the largest key: the clocks, or else the call that asks the core's package."""

    # For the SystemVerilog that cipher_package and cipher_select write.

    @abc.abstractmethod
    def default_unroll(self, core: Core, key: Key) -> int: ...

    @abc.abstractmethod
    def timing(self, core: Core, key: Key) -> tuple[str, str]:
        """Expressions for the latency and the key's clocks, from the shell's parameters."""

    def refusal(self, core: Core) -> tuple[str, str] | None:
        """A condition on the traits that the core cannot refuse itself, and what to say of it."""
        return None


class Pipelined(Kind):
    """Its Unroll and Stages set its shape, and its package states its timing."""

    def shape(self, name: str, entry: Entry, largest: Key) -> tuple[int, int]:
        if entry.clocks is not None or entry.unroll is None or entry.stages is None:
            raise UsageError(f"{name} must give `unroll` and `stages`, and no `clocks`")
        return entry.unroll, entry.stages

    def legal_unrolls(self, design: Design) -> list[int]:
        core, counts = design.core, [design.cipher.rounds[bits] for bits in design.key_bits]
        if core.slow_word_clocks and design.lanes > 1:  # lanes only widen a core that fills one
            return [max(core.unrolls)]
        return [
            unroll
            for unroll in core.unrolls
            if unroll == design.rounds or (core.folds and all(n % unroll == 0 for n in counts))
        ]

    def unroll_with_key(self, design: Design, bits: int) -> int:
        return design.cipher.rounds[bits] if design.unroll == design.rounds else design.unroll

    def bits_per_clock(self, design: Design) -> float:
        word_bits, words = design.lanes * design.cipher.block_bits, design.core.words_a_block
        if design.unroll * words < design.rounds and design.core.slow_word_clocks:
            return word_bits / design.core.slow_word_clocks
        # A block of several words enters only every so many clocks. In a ring of even length, one
        # that is coming round again is in the way once a lap.
        lap = 1 + design.lanes * design.unroll * design.stages
        share = lap / (lap + 1) if words > 1 and lap % 2 == 0 else 1
        return word_bits * words * design.unroll / design.rounds * share

    def architecture(self, design: Design) -> str:
        if design.unroll in design.core.architectures:
            return design.core.architectures[design.unroll]
        if design.stages == 0:
            return "basic"
        if design.unroll == min(design.core.unrolls):
            return "inner"
        return "outer" if design.stages == 1 else "mixed"

    def latency(self, design: Design) -> int | str:
        index = design.cipher.key(max(design.key_bits)).index
        return f"{design.core.package}::latency({design.unroll}, {design.stages}, {index})"

    def default_unroll(self, core: Core, key: Key) -> int:
        return max((unroll for unroll in core.unrolls if unroll <= key.rounds), default=key.rounds)

    def timing(self, core: Core, key: Key) -> tuple[str, str]:
        return (
            f"{core.package}::latency(unroll, stages, {key.index})",
            f"{core.package}::key_clocks({key.index})",
        )


class LowLatency(Kind):
    """It has no registers among its rounds, and its Clocks stands for Unroll and Stages."""

    # The shell has no Clocks, so its Unroll says which is meant. Any other shape gives 0, which the
    # core refuses.
    _CLOCKS = (
        "int'(stages != 0 ? 0 : unroll == default_unroll(key_sizes) ? 1\n"
        "                 : unroll == (default_unroll(key_sizes) + 1) / 2 ? 2 : 0)"
    )

    def shape(self, name: str, entry: Entry, largest: Key) -> tuple[int, int]:
        if entry.clocks is None or (entry.unroll, entry.stages) != (None, None):
            raise UsageError(f"{name} must give `clocks` alone")
        return math.ceil(largest.rounds / entry.clocks), 0

    def legal_unrolls(self, design: Design) -> list[int]:
        return [math.ceil(design.rounds / 2), design.rounds]

    def unroll_with_key(self, design: Design, bits: int) -> int:
        return math.ceil(design.cipher.rounds[bits] / design.passes)

    def bits_per_clock(self, design: Design) -> float:
        return design.cipher.block_bits / design.passes

    def architecture(self, design: Design) -> str:
        return "1clock" if design.unroll >= design.rounds else "2clock"

    def latency(self, design: Design) -> int:
        return design.passes

    def default_unroll(self, core: Core, key: Key) -> int:
        return key.rounds

    def timing(self, core: Core, key: Key) -> tuple[str, str]:
        return self._CLOCKS, "1"


class Serial(Kind):
    """It only encrypts, one block at a time, in a shape that no parameter changes."""

    can_decrypt = False

    def shape(self, name: str, entry: Entry, largest: Key) -> tuple[int, int]:
        if (entry.clocks, entry.unroll, entry.stages) != (None, None, None):
            raise UsageError(f"{name} must give none of `clocks`, `unroll` and `stages`")
        return 1, 0

    def legal_unrolls(self, design: Design) -> list[int]:
        return [1]

    def bits_per_clock(self, design: Design) -> float:
        return design.cipher.block_bits / self.latency(design)

    def architecture(self, design: Design) -> str:
        return "compact" if design.core.word_top else "iterative"

    def latency(self, design: Design) -> int:
        return design.core.block_clocks[max(design.key_bits)]

    def default_unroll(self, core: Core, key: Key) -> int:
        return 1

    def timing(self, core: Core, key: Key) -> tuple[str, str]:
        return str(core.block_clocks[key.bits]), str(core.key_clocks[key.bits])

    def refusal(self, core: Core) -> tuple[str, str]:
        wrong = "Traits.decrypt || Traits.unroll != 1 || Traits.stages != 0"
        return wrong, "Decrypt must be 0, Unroll 1 and Stages 0"


class Stream(Pipelined):
    """It has the ports of docs/stream-cores.md. A Width is the shell's Unroll times its Lanes."""

    def shape(self, name: str, entry: Entry, largest: Key) -> tuple[int, int]:
        if entry.clocks is not None or entry.unroll is None:
            raise UsageError(f"{name} must give `unroll`, and no `clocks`")
        return entry.unroll, entry.stages or 0

    def legal_unrolls(self, design: Design) -> list[int]:
        """Lanes only widen a core that already fills one."""
        has_more = design.lanes > 1 and self.has_lanes(design.core)
        return [_LANE_BITS] if has_more else list(design.core.unrolls)

    def unroll_with_key(self, design: Design, bits: int) -> int:
        return design.unroll

    def has_lanes(self, core: Core) -> bool:
        return "Width" in core.parameters and max(core.unrolls) >= _LANE_BITS

    def bits_per_clock(self, design: Design) -> float:
        if design.core.words_a_block > 1:
            return super().bits_per_clock(design)
        clocks = design.core.unit_clocks.get(design.unroll)
        return UNIT_BITS / clocks if clocks else design.word_bits

    def architecture(self, design: Design) -> str:
        return design.core.architectures.get(design.unroll, "stream")

    def latency(self, design: Design) -> str:
        index, unroll = design.cipher.key(max(design.key_bits)).index, design.unroll * design.lanes
        return f"{design.core.package}::latency({unroll}, {design.stages}, {index})"

    def default_unroll(self, core: Core, key: Key) -> int:
        return max(core.unrolls)

    def timing(self, core: Core, key: Key) -> tuple[str, str]:
        arguments = f"(unroll * lanes, stages, {key.index})"
        return f"{core.package}::latency{arguments}", f"{core.package}::setup_clocks{arguments}"

    def refusal(self, core: Core) -> tuple[str, str]:
        unrolls, most = ", ".join(map(str, core.unrolls)), core.max_stages or 0
        wrong = (
            f"!(Traits.unroll inside {{{unrolls}}}) || Traits.stages > {most}\n"
            f"      || (Traits.lanes != 1 && Traits.unroll != {_LANE_BITS})"
        )
        lanes = f", and Unroll {_LANE_BITS} with several Lanes" if self.has_lanes(core) else ""
        return wrong, f"Unroll must be one of {unrolls}, Stages at most {most}{lanes}"


_PIPELINED, _LOW_LATENCY, _SERIAL, _STREAM = Pipelined(), LowLatency(), Serial(), Stream()


def kind_of(core: Core) -> Kind:
    if core.is_stream:
        return _STREAM
    if core.is_serial:
        return _SERIAL
    return _LOW_LATENCY if core.is_low_latency else _PIPELINED
