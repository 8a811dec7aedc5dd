"""What is exported: a circuit under a name of its own, and all that depends on its kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cipherpipe.catalogue.circuits import Circuit
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError
from cipherpipe.flows.export.cases import Case
from cipherpipe.flows.outside import parameter


@dataclass(frozen=True)
class Subject:
    name: str  # of the top module, in Verilog and in VHDL
    title: str
    design: Design
    circuit: Circuit
    page: str  # of the manual, which has the rules of its ports
    drivers: Sequence[str]  # the files in benches/ that drive it
    cases: Sequence[Case]
    constants: Mapping[str, int] = field(default_factory=dict)  # for the drivers
    clocks: Mapping[str, Mapping[int, int]] = field(default_factory=dict)  # each by key bits
    registers: Mapping[str, int] = field(default_factory=dict)  # their offsets
    software: Sequence[Path] = ()
    left_out: Mapping[str, range] = field(default_factory=dict)  # bits of inputs that are tied low
    slots: str = ""  # for the README: where a key slot is named, if there are several

    @property
    def is_slow(self) -> bool:
        """To simulate: with no registers among the rounds, every glitch runs through them all."""
        return self.design.core.is_low_latency

    @property
    def long_messages(self) -> str:
        """How to choose whether the bench sends them."""
        if self.is_slow:
            return "+long adds long messages, which take minutes in Icarus."
        return "+quick leaves out the long messages."


def with_named_slots(design: Design) -> Design:
    """Key slots change the ports, so only -kN gives them: a board's design keeps those it had."""
    return replace(design, slots=design.released_slots or design.slots)


def module_name(*words: str, chosen: Mapping[str, int]) -> str:
    """The SystemVerilog's own modules start with cp_, so they can be in the same project too."""
    settings = (f"{name}{value}" for name, value in chosen.items())
    return re.sub(r"[-_]+", "_", "_".join(["cipherpipe", *words, *settings])).lower()


def chosen_parameters(given: Sequence[str], legal: Mapping[str, range]) -> dict[str, int]:
    """From the user's NAME=INTEGER, for the parameters that a design's name does not set."""
    chosen: dict[str, int] = {}
    names = {name.lower(): name for name in legal}
    for typed, value in map(parameter, given):
        if not (name := names.get(typed.lower())):
            raise UsageError(
                f"this export has no parameter {typed} to set: it has "
                f"{' and '.join(legal) or 'none'}, and a design's name sets the rest"
            )
        if value not in legal[name]:
            raise UsageError(f"{name} must be {legal[name][0]} to {legal[name][-1]}, not {value}")
        if chosen.setdefault(name, value) != value:
            raise UsageError(f"{name} is given two values")
    return dict(sorted(chosen.items()))
