"""Build a design for a board with Vivado: an image, a flash image and their manifest."""

import contextlib
import hashlib
import json
import logging
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from cipherpipe.catalogue.boards import Board
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import with_bus
from cipherpipe.errors import Error, FileError, UsageError
from cipherpipe.files.interruption import signals_held
from cipherpipe.files.paths import DATA_ROOT
from cipherpipe.flows.fit import board_designs
from cipherpipe.flows.vivado_inputs import SCRIPT, gather_inputs
from cipherpipe.shell.registers import EXPECTED_VERSION_PROTOCOL
from cipherpipe.transport.programs import end_with_its_children

log = logging.getLogger(__name__)

_PRODUCTS = {".bit": "image.bit", ".mcs": "flash.mcs", ".prm": "flash.prm"}


def build_image(
    board: Board,
    design: Design,
    core_mhz: float | None,
    vivado: str,
    output: Path,
    work: Path,
    prepare: bool,
) -> Path:
    """Return the image, or with `prepare` the folder that is ready for Vivado."""
    _check_bus(board, design)
    # Read together, since the checkout may change during the hours of a build.
    inputs, commit = gather_inputs(board, design, core_mhz), _commit()
    program = None if prepare else _find_vivado(vivado)
    stem, clock = f"{design.name}.{board.name}", inputs.clock
    output, folder = output.expanduser(), work.expanduser() / stem
    with _fresh_folder(folder):
        inputs.write(folder)
        if program is None:
            return folder
        # Made now, so that an unwritable folder is found before the build and not after it.
        output.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output).close()
        log.warning("building %s at %g MHz in %s", stem, clock.mhz, folder)
        summary = _run_vivado(program, folder)
        manifest = {
            "schema": 1,
            "design": design.name,
            "parameters": design.shell_parameters,
            "further": design.all_parameters[1:],
            "board": board.name,
            "part": board.part,
            "protocol": EXPECTED_VERSION_PROTOCOL,
            "image": f"{stem}.bit",
            "sha256": hashlib.sha256((folder / _PRODUCTS[".bit"]).read_bytes()).hexdigest(),
            "flash_image": f"{stem}.mcs",
            "flash_sha256": hashlib.sha256((folder / _PRODUCTS[".mcs"]).read_bytes()).hexdigest(),
            "build_id": inputs.build_id,
            "commit": commit,
            "bus_mhz": clock.bus_mhz,
            "core_mhz": round(float(clock.mhz), 3),
            **summary,
        }
        _publish(folder, output, stem, manifest)
    return output / f"{stem}.bit"


def _check_bus(board: Board, design: Design) -> None:
    if design.bus_bits != board.bus_bits:
        choices = [each.name for each in board_designs(board) if _ciphers(each) == _ciphers(design)]
        raise UsageError(
            f"{design.name} has a {design.bus_bits}-bit bus and {board.name} a {board.bus_bits}"
            f"-bit one: use {' or '.join([*choices, with_bus(design, board.bus_bits)])}"
        )


def _ciphers(design: Design) -> list[str]:
    return [part.cipher.name for part in design.parts]


def _find_vivado(name: str) -> Path:
    if not (found := shutil.which(Path(name).expanduser())):
        raise UsageError(f"cannot find {name!r}: source Vivado's settings64.sh, or give its path")
    return Path(found).absolute()


def _commit() -> str | None:
    """None outside a checkout."""
    if not (DATA_ROOT / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    answer = subprocess.run(command, cwd=DATA_ROOT, capture_output=True, text=True)
    return answer.stdout.strip() or None


@contextlib.contextmanager
def _fresh_folder(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(f"{folder}.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise FileError(f"another build is using {folder}: wait for it to end") from None
    with held:
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir()
        yield


def _run_to_its_end(command: list[str], folder: Path) -> int:
    """A signal that stops us stops the command too, even if it comes while that is starting."""
    with contextlib.ExitStack() as stack:
        with signals_held() as let_through:
            child = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                preexec_fn=let_through,
                start_new_session=True,
            )
            # `vivado` is a script, and the program that it starts would go on without it.
            stack.callback(end_with_its_children, child)
        return child.wait()


def _run_vivado(vivado: Path, folder: Path) -> dict[str, Any]:
    command = [str(vivado), "-mode", "batch", "-nojournal", "-notrace", "-source", SCRIPT.name]
    status = _run_to_its_end(command, folder)
    written = {path.name for path in folder.iterdir() if path.lstat().st_size}
    if "failure.txt" in written:
        reason = " ".join((folder / "failure.txt").read_text(errors="replace").split())
    elif "release.txt" not in written:
        reason = (
            f"Vivado ended with status {status} before it ran the script. If it is 2026.1 or "
            "later, it may lack a licence file: install one, or use 2025.2"
        )
    elif status:
        reason = f"Vivado ended with status {status}"
    elif missing := {"summary.json", *_PRODUCTS.values()} - written:
        reason = f"Vivado wrote no {min(missing)}"
    else:
        return dict(json.loads((folder / "summary.json").read_text()))
    raise Error(f"{reason} (vivado.log and the reports are in {folder})")


def _publish(folder: Path, output: Path, stem: str, manifest: dict[str, Any]) -> None:
    """Replace an earlier build only by renames, once every new file is whole."""
    with tempfile.TemporaryDirectory(prefix=".new-", dir=output) as scratch:
        for suffix, name in _PRODUCTS.items():
            shutil.copyfile(folder / name, Path(scratch, stem + suffix))
        Path(scratch, f"{stem}.json").write_text(json.dumps(manifest, indent=2) + "\n")
        with signals_held():
            for suffix in (*_PRODUCTS, ".json"):
                Path(scratch, stem + suffix).replace(output / (stem + suffix))
