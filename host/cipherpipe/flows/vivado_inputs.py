"""Everything that Vivado reads for one image, as one folder that stands alone.

Its files name each other by relative paths, so no path of the user's goes into Tcl.
"""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.boards import FOLDER, Board, Build
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.targets import targets
from cipherpipe.errors import UsageError
from cipherpipe.files.paths import DATA_ROOT
from cipherpipe.files.small_files import decode
from cipherpipe.flows.core_clock import CoreClock, choose_core_clock

CONSTRAINTS = DATA_ROOT / "constraints"
SCRIPT = Path(__file__).with_name("vivado_build.tcl")

_PACKAGE = "rtl/cp_build_pkg.sv"
_MMCM = "u_card/u_core_clock/u_mmcm"


class Inputs(NamedTuple):
    files: dict[str, bytes]  # by relative path; the RTL is in the order of compilation
    build_id: int
    clock: CoreClock

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def gather_inputs(board: Board, design: Design, core_mhz: float | None) -> Inputs:
    families = {each.vivado.family: each.vivado for each in targets().values() if each.vivado}
    if not (build := board.build) or not (family := families.get(build.family)):
        raise UsageError(f"board {board.name} needs a build.family of {' or '.join(families)}")
    wanted_mhz = build.bus_mhz if core_mhz is None else core_mhz
    clock = choose_core_clock(build.bus_mhz, wanted_mhz, family.vco_mhz)
    top = FOLDER / board.name / f"cp_{board.name}_top.sv"
    own = CONSTRAINTS / board.name
    for needed in (top, own / "pins.xdc"):
        if not needed.is_file():
            raise UsageError(f"board {board.name} has no {needed}: see docs/boards.md")

    sources = [*rtl.shell_sources(design), *sorted(FOLDER.glob("*.sv")), top]
    early = [CONSTRAINTS / "timing.xdc"]
    late = [*sorted(own.glob("*.tcl")), *sorted(own.glob("*.xdc")), CONSTRAINTS / "crossings.xdc"]
    groups = {"rtl": sources, "early": early, "late": late}
    files = {f"{kind}/{path.name}": path.read_bytes() for kind in groups for path in groups[kind]}
    names = {kind: [name for name in files if name.startswith(kind)] for kind in groups}
    shell_parameters = {name: int(value) for name, value in design.shell_parameters.items()}
    settings = {
        "part": board.part,
        "top": top.stem,
        "defines": list(family.defines),
        "sources": [_PACKAGE, *names["rtl"]],
        "shell_parameters": shell_parameters,
        "early_constraints": names["early"],
        "late_constraints": names["late"],
        "xdma": {f"CONFIG.{name}": value for name, value in xdma_settings(board, build).items()},
        "periods": {
            f"{_MMCM}/CLKIN1": f"{1000 / clock.bus_mhz:.3f}",
            f"{_MMCM}/CLKOUT0": f"{1000 / float(clock.mhz):.3f}",
        },
        "flash": msgspec.structs.asdict(build.flash) | {"address": f"0x{build.flash.address:08X}"},
    }
    parameters = {
        "Modes": 0,
        "Slots": 1,
        **shell_parameters,
        "Board": board.code,
        "LinkLanes": board.link_lanes,
        "BusKhz": 1000 * clock.bus_mhz,
        "CoreKhz": round(1000 * clock.mhz),
        "BusPeriodNs": 1000 / clock.bus_mhz,
        "ClockInDivide": clock.in_divide,
        "ClockMultiply": float(clock.multiply),
        "ClockOutDivide": float(clock.out_divide),
    }
    files[SCRIPT.name] = SCRIPT.read_bytes()
    files["settings.tcl"] = f"set build {tcl_value(settings)}\n".encode()

    # The same inputs give the same id. It is never 0, which means none, nor a dead card's all ones.
    digest = hashlib.sha256(repr((files, parameters)).encode()).digest()
    build_id = int.from_bytes(digest[:4]) >> 1 or 1
    package = _package(parameters | {"BuildId": build_id})
    return Inputs({_PACKAGE: package, **files}, build_id, clock)


def xdma_settings(board: Board, build: Build) -> dict[str, str]:
    return {
        **msgspec.toml.decode(decode((FOLDER / "xdma.toml").read_bytes())),
        **build.xdma,
        "pl_link_cap_max_link_width": f"X{board.link_lanes}",
        "pl_link_cap_max_link_speed": f"{board.link_gts}_GT/s",
        "axi_data_width": f"{board.bus_bits}_bit",
        "axisten_freq": str(build.bus_mhz),
        "pf0_device_id": f"{board.pci_device:04X}",
    }


def tcl_value(value: object, indent: str = "") -> str:
    """One Tcl word that stands for `value`, whatever characters it holds."""
    inner = indent + "    "
    if isinstance(value, Mapping):
        rows = [f"{tcl_value(key)} {tcl_value(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list):
        rows = [tcl_value(item, inner) for item in value]
    else:
        escaped = re.sub(r"[^\w./-]", lambda c: f"\\u{ord(c[0]):04x}", str(value), flags=re.ASCII)
        return escaped or "{}"
    return "{" + "".join(f"\n{inner}{row}" for row in rows) + f"\n{indent}}}"


def _package(parameters: Mapping[str, float]) -> bytes:
    lines = [
        f"  localparam {'real' if isinstance(value, float) else 'int'} {name} = {value};\n"
        for name, value in parameters.items()
    ]
    heading = "// This build's design, board and clocks. cipherpipe wrote it.\n"
    return f"{heading}package cp_build_pkg;\n{''.join(lines)}endpackage\n".encode()
