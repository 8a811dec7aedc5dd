"""Show by Yosys that each board design leaves room on its part for the XDMA core.

A design is counted by its parts: each cipher's cores, its board's shell, and an engine for each
further cipher. The parts are taken a little too large, so that few of them need a synthesis.
"""

import math
from dataclasses import replace

from msgspec import structs

from cipherpipe.catalogue.boards import Board, Build
from cipherpipe.catalogue.circuits import Circuit, circuit_of
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import catalogue, combinations
from cipherpipe.catalogue.results import find_result
from cipherpipe.catalogue.targets import Target, find_target
from cipherpipe.flows import yosys
from cipherpipe.flows.netlist import Netlist
from cipherpipe.modes.suites import suites_in

Area = dict[str, float]

TARGET = find_target("xc7")  # for every board, since its results are the ones at hand
FULLEST = 0.85  # of any resource, with the XDMA allowance: routing needs slack


def board_designs(board: Board) -> list[Design]:
    named = catalogue() | combinations()
    return [design for name, design in named.items() if name.endswith(f"-{board.name}")]


def deepest(designs: list[Design]) -> Design:
    """The one whose shell stands for them all: its pipeline needs the largest FIFOs."""
    # An AEAD's core holds its own FIFOs, and the engine of the others is counted on top.
    alone = [design for design in designs if not design.further]
    in_lanes = [design for design in alone if _needs_an_engine(design)]
    return max(in_lanes or alone, key=lambda design: design.rounds * design.stages)


def design_area(design: Design, typical: Design) -> Area:
    """With the shell and the engines of `typical`, and in all of them the design's most slots."""
    typical = replace(typical, slots=max(part.slots for part in design.parts))
    counted = [(1, shell_area(typical))]
    for part in design.parts:
        counted.append((part.lanes, core_area(part)))  # though lanes share one key schedule
        if part.tweak_unroll:  # though it has one key schedule, and no inverse cipher
            folded = replace(part, unroll=min(part.legal_unrolls))
            counted.append((math.ceil(part.tweak_unroll / folded.unroll), core_area(folded)))
    if engines := sum(map(_needs_an_engine, design.further)):
        bits = design.lanes * design.cipher.block_bits
        as_wide = replace(typical, lanes=bits // typical.cipher.block_bits, bus_bits=bits)
        counted += (
            (engines, shell_area(as_wide)),
            (-engines, shell_area(as_wide, "cp_block_engine")),
        )
    return {unit: sum(count * area[unit] for count, area in counted) for unit in TARGET.units}


def _needs_an_engine(design: Design) -> bool:
    has_tags = any(suite.mode.tag_bytes for suite in suites_in(design, max(design.key_bits)))
    return "Lanes" in design.core.parameters and not has_tags


def core_area(design: Design) -> Area:
    """Of one lane: what `synth` recorded, if that is fresh."""
    slots = f"-k{design.slots}" if design.slots > 1 else ""
    one_lane = replace(design, name=f"{design.cipher.name}-{design.architecture}{slots}", lanes=1)
    result = find_result(one_lane, TARGET.name)
    return result.area if result else _area(circuit_of(one_lane, TARGET), TARGET)


def shell_area(design: Design, without: str = "") -> Area:
    """Without its cores, or else without that module."""
    # Each is read as a module of its own, and emptied before synthesis.
    reading = f"{TARGET.method.reading} --best-effort-hierarchy"
    synthesis = f"blackbox {without or design.core.top}*; {TARGET.method.synthesis}"
    method = structs.replace(TARGET.method, reading=reading, synthesis=synthesis)
    return _area(circuit_of(design, TARGET, shell=True), structs.replace(TARGET, method=method))


def table_row(build: Build, design: Design, used: Area) -> list[object]:
    """It ends with whether the design fits."""
    reserve, capacity = build.xdma_allowance, build.capacity
    share: Area = {unit: (used[unit] + reserve[unit]) / max(1, capacity[unit]) for unit in capacity}
    cells = [f"{used[unit]:,.10g} ({share[unit]:.0%})" for unit in TARGET.units]
    return [design.name, design.lanes, *cells, max(share.values()) <= FULLEST]


def _area(circuit: Circuit, target: Target) -> Area:
    return Netlist(yosys.synthesise(circuit, target), target).area()
