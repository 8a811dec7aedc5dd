"""One circuit in and one result out, for any target."""

import json
import logging
from collections.abc import Callable
from typing import Any

from cipherpipe.catalogue import results
from cipherpipe.catalogue.circuits import Circuit, circuit_of
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.targets import AsicTarget, Target
from cipherpipe.errors import Error
from cipherpipe.files.sink import open_sink
from cipherpipe.flows import nextpnr, yosys
from cipherpipe.flows.netlist import Netlist

log = logging.getLogger(__name__)

HEADLINE_SEEDS = 1, 2, 3


def identity(circuit: Circuit, target: Target | AsicTarget) -> dict[str, Any]:
    """How every result file starts."""
    return {
        "schema": results.SCHEMA,
        "design": circuit.design.name if circuit.design else circuit.top,
        "target": target.name,
        "top": circuit.top,
        "parameters": {name: int(value) for name, value in circuit.parameters.items()},
        "tools": target.versions,
        "rtl_hash": circuit.rtl_hash,
        "method_hash": target.method_hash,
    }


def keep(name: str, measuring: Callable[[], dict[str, Any] | str]) -> None:
    """Write the result file of this name, from its figures or their finished text."""
    path = results.folders()[0] / name
    path.parent.mkdir(parents=True, exist_ok=True)
    log.warning("measuring %s", path)
    figures = measuring()
    text = figures if isinstance(figures, str) else json.dumps(figures, indent=2)
    with open_sink(path, private=False) as sink:
        sink.write(f"{text}\n".encode())


def measure(circuit: Circuit, target: Target, seed: int | None = None) -> dict[str, Any]:
    """All that a result file holds."""
    design, module = circuit.design, yosys.synthesise(circuit, target)
    netlist = Netlist(module, target)
    figures = {
        **identity(circuit, target),
        "part": target.part,
        "fits": None,
        "fmax_mhz": None,
        "gbit_s": None,
        "latency_cycles": yosys.core_latency(design.parts[0]) if design else None,
        **netlist.area(),
        **netlist.depth(),
    }
    if target.method.routing:
        figures |= nextpnr.route(module, circuit, target, seed)
    if design and figures["fits"]:
        mbit_s = design.bits_per_clock * figures["fmax_mhz"]
        if circuit.bus_clock:  # a shell is also held to what its bus brings
            mbit_s = min(mbit_s, design.bus_bits * figures["bus_mhz"])
        figures["gbit_s"] = round(mbit_s / 1000, 3)
    return figures


def measure_design(
    design: Design, target: Target, shell: bool, seed: int | None = None
) -> dict[str, Any]:
    """A headline design is routed with each seed, as RTL that is tuned on one flatters itself.

    Its figures are then those of the run with the median clock.
    """
    circuit = circuit_of(design, target, shell=shell)
    if seed is not None or not target.method.routing or design.name not in design.cipher.headline:
        return measure(circuit, target, seed)
    runs = {str(each): measure(circuit, target, each) for each in HEADLINE_SEEDS}
    median = sorted(runs.values(), key=lambda run: run["fmax_mhz"] or 0)[len(runs) // 2]
    return median | {"fmax_mhz_by_seed": {each: run["fmax_mhz"] for each, run in runs.items()}}


def record_result(design: Design, target: Target, shell: bool) -> str:
    """Measure the design and keep its result, unless that is fresh. Return it in one line."""
    name = results.file_name(design, target.name, shell=shell)
    if not results.find_result(design, target.name, shell=shell):
        keep(name, lambda: measure_design(design, target, shell))
    if not (result := results.find_result(design, target.name, shell=shell)):
        raise Error(f"the sources of {design.name} changed meanwhile: run it again")
    area = ", ".join(f"{n:,.10g} {target.units[unit]}" for unit, n in result.area.items())
    line = f"{name.removesuffix('.json')}: {area}, {result.logic_levels} levels"
    if result.fits:
        return f"{line}, {result.fmax_mhz:.1f} MHz, {result.gbit_s:.2f} Gbit/s"
    return line if result.fits is None else f"{line}, does not fit"
