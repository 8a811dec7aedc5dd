"""synth, pnr, gate-test and stale. Each imports its flow itself, so that no other command waits."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import click

from cipherpipe.catalogue import asic_results, leakage_results, results
from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import find_design
from cipherpipe.catalogue.results import Record
from cipherpipe.catalogue.targets import asic_targets, find_target, targets
from cipherpipe.cli.options import together
from cipherpipe.cli.printing import print_json, print_text
from cipherpipe.errors import UsageError

design_names = click.argument("names", metavar="[DESIGN]...", nargs=-1)
list_option = click.option("--list", "only_list", is_flag=True, help="Only name the designs.")
WORDS: dict[str, Any] = {"type": shlex.split, "default": "", "metavar": "'A B'"}
outside_options = together(
    click.option("--top", help="The top module of Verilog from elsewhere."),
    click.option("--files", **WORDS, help="Its sources and headers, or patterns for them."),
    click.option("--parameters", **WORDS, help="Its parameters, each as NAME=INTEGER."),
    click.option("--clock", help="Its clock input. [default: clk]"),
)


def _measuring_command(name: str, usual_target: str, summary: str) -> click.Command:
    @click.command(name, short_help=summary)
    @design_names
    @click.option("--target", "--family", default=usual_target, show_default=True)
    @click.option("--shell", is_flag=True, help="The whole shell, not the core alone.")
    @click.option("--record", is_flag=True, help="Keep the result, unless it is fresh.")
    @click.option("--seed", type=int, help="For routing: another placement, to see the spread.")
    @list_option
    @outside_options
    @click.option("--untimed", **WORDS, help="Its inputs to leave on pins, such as a reset.")
    def command(
        names: Sequence[str], target: str, shell: bool, record: bool, only_list: bool, **rest: Any
    ) -> None:
        """Measure designs, or Verilog from elsewhere, and print each result as JSON.

        With --record or --list, the designs default to each cipher.toml's `measured` ones.
        """
        from cipherpipe.flows.measure import measure, measure_design, record_result
        from cipherpipe.flows.outside import outside_circuit

        chosen, seed = find_target(target), rest.pop("seed")
        if chosen.command != name:
            raise UsageError(f"{target} is a target of `cipherpipe {chosen.command}`")
        if seed is not None and (record or not chosen.method.routing):
            raise UsageError("--seed is for routing, and a recorded result has its own seeds")
        is_outside = any(rest[key] for key in ("top", "files", "parameters", "clock", "untimed"))
        if is_outside and (names or shell or record or only_list):
            raise UsageError("give a design, or else a top, which has no --shell and no --record")
        if not (names or record or only_list):
            print_json(measure(outside_circuit(**rest), chosen, seed))
            return
        named = [find_design(each) for each in names]
        for design in named or measured_designs(target) or measured_designs(chosen.like):
            if only_list:
                print_text(design.name)
            elif record:
                print_text(record_result(design, chosen, shell))
            else:
                print_json(measure_design(design, chosen, shell, seed))

    return command


def measured_designs(target: str) -> list[Design]:
    each_list = (cipher.measured.get(target, ()) for cipher in ciphers().values())
    return [find_design(name) for names in each_list for name in names]


@click.command(short_help="Check synthesised netlists against known answers.")
@design_names
@click.option("--target", help="[default: xc7 and ecp5]")
@click.option("--quick", is_flag=True, help="One block for each key.")
@list_option
def gate_test(names: Sequence[str], target: str | None, quick: bool, only_list: bool) -> None:
    """Simulate the netlists of block ciphers' cores, cell by cell, with Icarus Verilog.

    The designs default to those that `pnr` measures.
    """
    from cipherpipe.flows.gate_test import bare_suites, check_design

    named = [find_design(name) for name in names]
    for design in named or filter(bare_suites, measured_designs("ecp5")):
        if only_list:
            print_text(design.name)
            continue
        for name in [target] if target else ["xc7", "ecp5"]:
            check_design(design, find_target(name), quick)
            what = "the published block" if quick else "4 KiB of known answers"
            print_text(f"{design.name}, {name} netlist: passes {what}")


@click.command(short_help="List the recorded results that are not fresh.")
def stale() -> None:
    """List each recorded result that is not fresh, with the command that measures it again."""
    fresh, total = 0, 0
    for name, result, redo in (*_fpga_results(), *_asic_results(), *_leakage_results()):
        total += 1
        if not redo:
            print_text(f"{name} names no design: delete it")
        elif result and not result.stale:
            fresh += 1
        else:
            why = "stale" if result else "damaged, or of other parameters"
            print_text(f"{name} is {why}: cipherpipe {redo}")
    print_text(f"{fresh} of {total} results are fresh")


def _fpga_results() -> Iterator[tuple[str, Record | None, str]]:
    """Each file's name, what it holds, and the command that records it, if there is one."""
    for target in targets().values():
        for name, (design, shell) in results.recorded(target.name).items():
            if not design:
                yield name, None, ""
                continue
            redo = f"{target.command} --record --target {target.name} {design.name}"
            result = results.last_result(design, target.name, shell=shell)
            yield name, result, f"{redo} --shell" if shell else redo


def _asic_results() -> Iterator[tuple[str, Record | None, str]]:
    for target in asic_targets():
        for name, (design, variant) in asic_results.recorded(target).items():
            if not design:
                yield name, None, ""
                continue
            redo = f"asic --record --target {target} {design.name}"
            if variant == asic_results.PARTS:
                parts = asic_results.last_parts_result(design, target)
                patterns = " ".join(parts.patterns) if parts else "NETS"
                yield name, parts, f"{redo} --parts {shlex.quote(patterns)}"
            else:
                result = asic_results.last_asic_result(design, target, gating=not variant)
                yield name, result, f"{redo} --no-clock-gates" if variant else redo


def _leakage_results() -> Iterator[tuple[str, Record | None, str]]:
    for name, design in leakage_results.recorded().items():
        if not design:
            yield name, None, ""
            continue
        result = leakage_results.last_leakage_result(design)
        traces = result.traces if result else leakage_results.USUAL_TRACES
        yield name, result, f"leakage --record --traces {traces} {design.name}"


synth = _measuring_command("synth", "xc7", "Measure area and logic depth, with Yosys.")
pnr = _measuring_command("pnr", "ecp5", "Measure the clock rate, with Yosys and nextpnr.")
COMMANDS = synth, pnr, gate_test, stale
