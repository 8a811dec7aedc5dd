"""Verilog from elsewhere, as its user names it. What goes into a Yosys script is checked here."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from cipherpipe.catalogue.circuits import Circuit
from cipherpipe.errors import UsageError

_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"


def outside_circuit(
    top: str, files: Sequence[str], parameters: Sequence[str], clock: str, untimed: Sequence[str]
) -> Circuit:
    if not (top and files):
        raise UsageError("give a design, or a top with its files")
    if not re.fullmatch(_IDENTIFIER, top):
        raise UsageError(f"the top {top!r} is not a plain Verilog name")
    sources = [path for pattern in files for path in _matching(pattern)]
    return Circuit(top, sources, dict(map(parameter, parameters)), clock or "clk", untimed=untimed)


def _matching(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    matches = [path] if path.is_file() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    if not (files := [match for match in matches if match.is_file()]):
        raise UsageError(f"there is no file {pattern!r}")
    return files


def parameter(text: str) -> tuple[str, int]:
    if not (match := re.fullmatch(rf"({_IDENTIFIER})=([0-9]{{1,9}})", text)):
        raise UsageError(f"a parameter is NAME=INTEGER, of at most 9 digits, not {text!r}")
    return match[1], int(match[2])
