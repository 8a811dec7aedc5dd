"""A circuit as Verilog-2005. Yosys elaborates it and writes it, module by module."""

import json
import re
import shutil
import tempfile
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cipherpipe.catalogue.circuits import Circuit
from cipherpipe.flows import yosys
from cipherpipe.flows.export.hierarchy import tidied, without_bits

COLUMNS = 100

_READER = "read_slang --unroll-limit 1000000 --keep-hierarchy"
_TABLE_MAP = Path(__file__).with_name("table_map.v")
_SIMPLIFYING = (
    "read_rtlil tidied.il",
    # A register with attributes stays the signal that has them, and does not become its port.
    "setattr -set keep 1 a:keep w:* %i %co1:+$buf[A] t:$buf %i",
    # This folds constants, and gives each RAM one write enable again. Registers stay whole, and
    # what becomes their enable or reset is left to the user's synthesis.
    "opt -noff -mux_undef -mux_bool",
    f"techmap -map {_TABLE_MAP.name}",
    "opt_expr",
    "opt_clean",
    "rename -hide w:*.*",  # what techmap has named
    "opt_clean",
)
_TIDYING = (
    "setattr -unset keep t:$buf",
    "setattr -unset src -unset hdlname -unset unused_bits -unset force_downto",
)
_MODULE = re.compile(r"^module (\w+).*?^endmodule\n", re.M | re.S)


@dataclass(frozen=True)
class Port:
    name: str
    is_input: bool
    bits: int
    low: int  # the number of its lowest bit

    @property
    def high(self) -> int:
        return self.low + self.bits - 1

    @property
    def range(self) -> str:
        return f"[{self.high}:{self.low}]" if self.bits > 1 else ""


@dataclass(frozen=True)
class Converted:
    modules: str
    ports: list[Port]  # of the top


def convert(
    circuit: Circuit, name: str, left_out: Mapping[str, range], *, split_wires: bool
) -> Converted:
    """With `split_wires`, each gate drives a wire of its own, and not a bit of a wide one.

    That is harder to read, but a simulator otherwise wakes every reader of the wide wire at each
    change of each bit, which in a whole cipher without registers takes many times as long.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yosys.run(f"{yosys.reading(circuit, folder, _READER)}; write_rtlil elaborated.il", folder)
        hierarchy = tidied((folder / "elaborated.il").read_text(), circuit.top, name)
        (folder / "tidied.il").write_text(without_bits(hierarchy.rtlil, name, left_out))
        shutil.copy(_TABLE_MAP, folder)
        writing = "write_verilog written.v", f"json -o ports.json {name}/x:*"
        splitting = ["splitnets -driver -format ___", "opt_clean"] if split_wires else []
        script = *_SIMPLIFYING, *splitting, *_TIDYING, *writing
        yosys.run("; ".join(script), folder)
        written = {
            each[1]: each[0] for each in _MODULE.finditer((folder / "written.v").read_text())
        }
        ports = json.loads((folder / "ports.json").read_bytes())["modules"][name]["ports"]
    modules = (
        f"// From {origin}.sv\n{_wrapped(written[module])}"
        for module, origin in hierarchy.origins.items()
    )
    return Converted(
        "\n".join(modules),
        [
            Port(port, each["direction"] == "input", len(each["bits"]), each.get("offset", 0))
            for port, each in ports.items()
        ],
    )


def _wrapped(text: str) -> str:
    """Yosys puts a concatenation of any length on one line, and editors and tools have limits."""
    wrapper = textwrap.TextWrapper(
        COLUMNS, subsequent_indent=" " * 6, break_long_words=False, break_on_hyphens=False
    )
    lines = text.splitlines()
    return "".join(f"{wrapper.fill(line) if len(line) > COLUMNS else line}\n" for line in lines)
