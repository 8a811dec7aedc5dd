"""Run Yosys. Netlists are kept in the cache, so that no flow synthesises the same thing twice."""

import gzip
import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.circuits import Circuit
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.targets import Target, tools
from cipherpipe.errors import Error, UsageError
from cipherpipe.files.cache import cached_file
from cipherpipe.files.paths import cache_dir
from cipherpipe.flows.netlist import Module
from cipherpipe.flows.tools import find_tool

_HEADER_SUFFIXES = (".vh", ".svh", ".h", ".inc")
# From read_slang's first error to the end of what it says.
_DIAGNOSTICS = re.compile(r"^(?:[^\n]*: )?error: .*?(?=^Build failed|^ERROR|\Z)", re.M | re.S)


def cached(name: str, key: object, make: Callable[[Path], object]) -> Any:
    """What `make(scratch_folder)` returns. `key` stands for all that shapes it."""

    def pack(scratch: Path) -> Path:
        packed = scratch / "packed.json.gz"
        packed.write_bytes(gzip.compress(json.dumps(make(scratch)).encode(), compresslevel=1))
        return packed

    path = cache_dir() / "flows" / f"{name}-{rtl.digest([], key)[:16]}.json.gz"
    return json.loads(gzip.decompress(cached_file(path, pack).read_bytes()))


def data_folder() -> Path:
    """Where Yosys keeps its declarations and models of cells."""
    return find_tool("yosys").parents[1] / "share" / "yosys"


def synthesise(circuit: Circuit, target: Target) -> Module:
    """The flat top module, as Yosys writes it in JSON."""

    def make(scratch: Path) -> Any:
        method = target.method
        read = reading(circuit, scratch, method.reading, method.defines, method.primitives)
        script = f"{read}; {method.synthesis} -top {circuit.top}"
        module = _netlist(script, circuit.top, scratch)
        for item in (module, *module["cells"].values(), *module["netnames"].values()):
            item["attributes"].pop("src", None)
        return module

    key = *source_key(circuit), target.method_hash
    return dict(cached(f"{circuit.top}.{target.name}", key, make))


def version() -> str:
    return tools()["yosys"].version


def source_key(circuit: Circuit) -> tuple[str, list[str]]:
    """All about a circuit that shapes what Yosys reads."""
    return circuit.rtl_hash, sorted({source.suffix for source in circuit.sources})


def core_latency(design: Design) -> int:
    """In clocks, for the largest key: what the core's own package states."""
    if isinstance(call := design.kind.latency(design), int):
        return call
    packages = [path for path in rtl.core_sources(design) if path.stem.endswith("_pkg")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = " ".join(copy.name for copy in _copy_plainly(packages, folder))
        (folder / "ask.sv").write_text(
            f"module ask (output int q); localparam int L = {call}; assign q = L; endmodule"
        )
        module = _netlist(f"read_slang --top ask {files} ask.sv; opt_clean", "ask", folder)
    return int("".join(reversed(module["ports"]["q"]["bits"])), 2)


def run(script: str, folder: Path) -> None:
    """A quiet Yosys prints its own errors, but those of read_slang go only to its log."""
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".log") as log:
        command = [str(find_tool("yosys")), "-q", "-l", Path(log.name).name, "-p", script]
        done = subprocess.run(command, cwd=folder, stdout=sys.stderr, stderr=sys.stderr)
        if not done.returncode:
            return
        diagnostics = _DIAGNOSTICS.search(log.read().decode(errors="replace"))
    if done.returncode < 0:
        guess = ", perhaps for lack of memory" if done.returncode == -signal.SIGKILL else ""
        raise Error(
            f"Yosys failed: a signal ended it ({signal.strsignal(-done.returncode)}){guess}"
        )
    if diagnostics:
        sys.stderr.write(diagnostics[0])
    raise Error("Yosys failed: its messages are above")


def _netlist(script: str, top: str, folder: Path) -> Any:
    run(f"{script}; json -o netlist.json {top}", folder)
    return json.loads((folder / "netlist.json").read_bytes())["modules"][top]


def _copy_plainly(sources: Sequence[Path], folder: Path) -> list[Path]:
    """Plain names keep users' text out of the script. Only `include names a header."""
    copies = []
    for source in sources:
        plain = re.sub(r"[^\w.]", "_", source.name, flags=re.ASCII)
        copy = folder / (source.name if source.suffix in _HEADER_SUFFIXES else plain)
        if copy.exists():
            raise UsageError(f"two of the files come to the same name, {copy.name!r}: rename one")
        copy.write_bytes(source.read_bytes())
        copies.append(copy)
    return copies


def reading(
    circuit: Circuit, folder: Path, reader: str, defines: Sequence[str] = (), primitives: str = ""
) -> str:
    """Copy the sources into `folder`, and return the commands that read them there."""
    copies = _copy_plainly(circuit.sources, folder)
    if replace(circuit, sources=copies).rtl_hash != circuit.rtl_hash:
        raise Error(f"the sources of {circuit.top} changed meanwhile: run it again")
    compiled = [copy for copy in copies if copy.suffix not in _HEADER_SUFFIXES]
    names = " ".join(copy.name for copy in compiled)
    values = circuit.parameters.items()
    # Yosys's own front end is the more forgiving of old Verilog.
    if all(copy.suffix == ".v" for copy in compiled):
        settings = " ".join(f"-chparam {name} {value:d}" for name, value in values)
        return f"read_verilog -defer {names}; hierarchy -top {circuit.top} {settings}"
    options = [f"-G {name}={value:d}" for name, value in values]
    options += [f"-D {name}" for name in defines]
    if primitives:
        shutil.copy(data_folder() / primitives, folder / "vendor-cells.v")
        options.append("-v vendor-cells.v")
    return f"{reader} --top {circuit.top} {' '.join(options)} {names}"
