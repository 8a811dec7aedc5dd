"""The measured area and speed of designs, as `cipherpipe synth` and `pnr` record them."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from cipherpipe.catalogue.circuits import Circuit, circuit_of
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import find_design
from cipherpipe.catalogue.targets import AsicTarget, Target, find_target
from cipherpipe.errors import UsageError
from cipherpipe.files.paths import DATA_ROOT, user_data_dir
from cipherpipe.files.small_files import decode, read_regular

SCHEMA = 1
RESULTS = DATA_ROOT / "bitstreams" / "results"
LARGEST_RESULT = 1 << 20

Count = Annotated[int, Meta(ge=0, le=10**9)]
Figure = Annotated[float, Meta(ge=1e-9, le=1e9)]  # fit to divide by, and for a logarithmic axis
Label = Annotated[str, Meta(pattern=r"^[ -~]*\Z", max_length=200)]  # fit for a table or a plot


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """What every result file has: what was measured, and how."""

    schema: Literal[1]
    design: Label
    target: Label
    parameters: dict[str, int]
    tools: Annotated[dict[Label, Label], Meta(min_length=1)]
    rtl_hash: Label
    method_hash: Label = ""
    stale: bool = False  # worked out on reading, as the file itself cannot say


_Kind = TypeVar("_Kind", bound=Record)


class Result(Record, frozen=True, kw_only=True):
    """docs/flows.md defines the figures. A design that does not fit has an area but no clock."""

    part: Label
    luts: Count | None = None  # the target says which units of area it has
    ffs: Count | None = None
    brams: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    dsps: Count | None = None
    logic_levels: Count
    latency_cycles: Count
    fits: bool | None = None  # None without place and route, like fmax_mhz and gbit_s
    fmax_mhz: Figure | None = None
    gbit_s: Figure | None = None
    fmax_mhz_by_seed: dict[Label, Figure | None] = {}  # of a headline design

    def __post_init__(self) -> None:
        if None in self.area.values():
            raise ValueError("it lacks one of its target's units of area")
        if not bool(self.fits) == bool(self.fmax_mhz) == bool(self.gbit_s):
            raise ValueError("only a design that fits has rates, and it has both")
        if self.fits and 0 in (self.luts, self.latency_cycles):
            raise ValueError("the report divides by its area and its latency")

    @property
    def area(self) -> dict[str, float]:
        return {unit: getattr(self, unit) for unit in find_target(self.target).units}

    @property
    def latency_ns(self) -> float | None:
        return 1000 * self.latency_cycles / self.fmax_mhz if self.fmax_mhz else None

    @property
    def mbit_s_per_lut(self) -> float | None:
        return 1000 * self.gbit_s / self.luts if self.gbit_s and self.luts else None


def folders() -> list[Path]:
    """New results go to the first. An installed copy never writes into its own package."""
    is_installed = DATA_ROOT.is_relative_to(Path(__file__).resolve().parents[1])
    if is_installed and (own := user_data_dir()):
        return [own / "results", RESULTS]
    return [RESULTS]


def file_name(design: Design, target: str, *, shell: bool = False) -> str:
    return f"{design.name}.shell.{target}.json" if shell else f"{design.name}.{target}.json"


def recorded(target: str) -> dict[str, tuple[Design | None, bool]]:
    """By each file's name: its design, unless there is none such, and whether it is of a shell."""
    found = recorded_files(target, ["shell"])
    return {name: (design, bool(variant)) for name, (design, variant) in found.items()}


def recorded_files(target: str, variants: Sequence[str]) -> dict[str, tuple[Design | None, str]]:
    """By each file's name: its design, and which of the `variants` follows that, if any."""
    found: dict[str, tuple[Design | None, str]] = {}
    for name in sorted(path.name for each in folders() for path in each.glob(f"*.{target}.json")):
        stem, _, variant = name.removesuffix(f".{target}.json").partition(".")
        found[name] = None, ""
        if not variant or variant in variants:
            with contextlib.suppress(UsageError):
                found[name] = find_design(stem), variant
    return found


def find_result(design: Design, target: str, *, shell: bool = False) -> Result | None:
    """None if the result is missing, damaged, stale, or of other parameters."""
    result = last_result(design, target, shell=shell)
    return result if result and not result.stale else None


def last_result(design: Design, target: str, *, shell: bool = False) -> Result | None:
    """Like `find_result`, but where there is no fresh result a stale one is returned, so marked."""
    chosen = find_target(target)
    circuit = circuit_of(design, chosen, shell=shell)
    return freshest(Result, file_name(design, target, shell=shell), circuit, chosen)


def freshest(
    kind: type[_Kind],
    name: str,
    circuit: Circuit,
    target: Target | AsicTarget,
    places: Sequence[Path] = (),
) -> _Kind | None:
    """Of the files with this name that are whole and of this circuit. It is marked if stale."""
    found = []
    for result in filter(None, (_read(folder / name, kind) for folder in places or folders())):
        # A parameter that only one of them has is a change of the RTL, and not of the design.
        shared = result.parameters.keys() & circuit.parameters.keys()
        is_same = all(result.parameters[key] == circuit.parameters[key] for key in shared)
        if is_same and result.target == target.name:
            stale = (result.rtl_hash, result.method_hash) != (circuit.rtl_hash, target.method_hash)
            found.append(msgspec.structs.replace(result, stale=stale))
    return min(found, key=lambda result: result.stale, default=None)


def _read(path: Path, kind: type[_Kind]) -> _Kind | None:
    try:
        return msgspec.json.decode(decode(read_regular(path, LARGEST_RESULT)), type=kind)
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
        return None
