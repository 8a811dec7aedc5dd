"""All the files of an export. They depend on nothing but the subject and the tools' versions."""

import textwrap
from dataclasses import dataclass

from cipherpipe import __version__
from cipherpipe.flows import yosys
from cipherpipe.flows.export import ipxact, vhdl
from cipherpipe.flows.export.bench import bench
from cipherpipe.flows.export.readme import readme
from cipherpipe.flows.export.subject import Subject
from cipherpipe.flows.export.verilog import COLUMNS, Port, convert

# Verilator would stop at these habits of Yosys's. The SystemVerilog itself passes its -Wall.
_WAIVERS = "CASEOVERLAP", "PINMISSING", "UNOPTFLAT", "WIDTH"
_VERILOG = """\
`timescale 1ns / 1ps
// verilator lint_save
{waivers}
{modules}
// verilator lint_restore
`resetall
"""


@dataclass(frozen=True)
class Contents:
    files: dict[str, bytes]
    ports: list[Port]


def contents(subject: Subject) -> Contents:
    name, heading = subject.name, _heading(subject)
    converted = convert(subject.circuit, name, subject.left_out, split_wires=subject.is_slow)
    ports = converted.ports

    def headed(marker: str, text: str) -> str:
        return f"{textwrap.indent(heading, f'{marker} ')}\n{text}"

    design, tests, package = f"{name}.v", f"{name}_bench.v", f"{name}_pkg.vhd"
    software = {path.name: path.read_text(encoding="utf-8") for path in subject.software}
    file_sets = {"design": [design], "bench": [tests], "vhdl_component": [package]}
    file_sets |= {"driver": [*software]} if software else {}
    purposes = {
        design: f"The design in Verilog-2005. Its top is `{name}`",
        tests: "A self-checking bench",
        package: "Its VHDL component",
        "component.xml": "Its IP-XACT description",
        **dict.fromkeys(software, "Part of the C driver"),
    }
    texts = {
        design: headed("//", _verilog(converted.modules)),
        tests: headed("//", _verilog(bench(subject, ports))),
        package: headed("--", vhdl.package(name, ports)),
        "component.xml": ipxact.component(subject, ports, file_sets, heading),
        **software,
        "README.md": readme(subject, ports, purposes, heading),
    }
    return Contents({file: text.encode() for file, text in texts.items()}, ports)


def _verilog(modules: str) -> str:
    waivers = "".join(f"// verilator lint_off {each}\n" for each in _WAIVERS)
    return _VERILOG.format(waivers=waivers, modules=modules)


def _heading(subject: Subject) -> str:
    circuit = subject.circuit
    values = ", ".join(f"{name}={value:d}" for name, value in circuit.parameters.items())
    sentences = (
        f"Exported by cipherpipe {__version__} with Yosys {yosys.version()}: {subject.title}.",
        f"Made from {circuit.top}{f' with {values}' if values else ''}.",
        f"Its rtl_hash is {circuit.rtl_hash}.",
        "SPDX-License-Identifier: Apache-2.0",
    )
    return "".join(f"{textwrap.fill(each, COLUMNS - 4)}\n" for each in sentences)
