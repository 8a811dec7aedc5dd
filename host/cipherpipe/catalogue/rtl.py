"""A design's RTL files, in an order that every tool can compile. The .core files list them."""

import functools
import graphlib
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import yaml

from cipherpipe.catalogue import cipher_select
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError
from cipherpipe.files.cache import cached_file
from cipherpipe.files.paths import HW, cache_dir

SHELL_TOP = "cp_shell"

_SHELL = "cipherpipe:parts:shell"
_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?\*/|"[^"\n]*"', re.DOTALL)
# Turns all else into spaces. That finds a file's words much sooner than a regular expression does.
_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))
_YAML_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader


class _Fileset(msgspec.Struct):
    files: list[str] = []
    depend: list[str] = []


class _CoreFile(msgspec.Struct):
    """As much of a FuseSoC description as is needed here. Only its `rtl` fileset is compiled."""

    name: str
    filesets: dict[str, _Fileset]


class _Part(NamedTuple):
    files: list[Path]
    depend: list[str]


def core_sources(design: Design) -> list[Path]:
    """The files of the core's own .core file, and those of its dependencies that it uses."""
    if design.further:
        raise UsageError(
            f"{design.name} holds several ciphers, and so has no one core: name one of "
            f"{', '.join(part.name for part in design.parts)}"
        )
    name = design.core.fusesoc
    return _used(_listed(name), roots=_part(name).files)


def word_core_sources(design: Design) -> list[Path]:
    """Those of a core's module with narrow ports, without the adapter round it."""
    files = core_sources(design)
    if not (roots := [path for path in files if path.stem == design.core.word_top]):
        raise UsageError(f"{design.core.fusesoc} lists no {design.core.word_top}.sv, its word_top")
    return _used(files, roots)


def top_sources(
    fusesoc_name: str, top: str, beside: Sequence[str] = (), without: Sequence[str] = ()
) -> list[Path]:
    """All that one module needs from its FuseSoC core and those beside it, but for some modules."""
    files = [path for path in _listed(*beside, fusesoc_name) if path.stem not in without]
    return _used(files, roots=[path for path in files if path.stem == top])


def shell_sources(design: Design) -> list[Path]:
    """All that cp_shell needs for this design. cipher_select's files go into the cache."""
    written = [_written(name, text) for name, text in cipher_select.files(design).items()]
    engines = (f"cipherpipe:parts:{part.engine}-engine" for part in design.parts)
    below = _listed(*(part.core.fusesoc for part in design.parts), *engines)
    files = [*below, *written, *(path for path in _listed(_SHELL) if path not in below)]
    return _used(files, roots=[path for path in files if path.stem == SHELL_TOP])


def _written(name: str, text: str) -> Path:
    def make(scratch: Path) -> Path:
        (scratch / name).write_text(text, encoding="utf-8")
        return scratch / name

    return cached_file(cache_dir() / "rtl" / digest([], text)[:16] / name, make)


def _listed(*names: str) -> list[Path]:
    """The files of these FuseSoC cores, each after those that it depends on."""
    needs: dict[str, list[str]] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        needs[name] = _part(name).depend
        waiting += [other for other in needs[name] if other not in needs]
    try:
        order = list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        raise UsageError(f"these depend on each other: {', '.join(error.args[1])}") from None
    return [path for name in order for path in _part(name).files]


def _used(files: Sequence[Path], roots: Iterable[Path]) -> list[Path]:
    """The roots and all that they name. A file is called after its one module or package."""
    unused = {path.stem: path for path in files}
    if twice := [stem for stem, count in Counter(path.stem for path in files).items() if count > 1]:
        raise UsageError(f"{twice[0]} is listed twice in the .core files")
    waiting = [unused.pop(path.stem) for path in roots]
    while waiting:
        waiting += [unused.pop(name) for name in _names_in(waiting.pop()) & unused.keys()]
    return [path for path in files if path.stem not in unused]


@functools.cache
def _names_in(path: Path) -> frozenset[str]:
    try:
        code = _COMMENT_OR_STRING.sub(b" ", path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    return frozenset(code.translate(_WORDS_ONLY).decode().split())


def _part(name: str) -> _Part:
    if name not in (parts := _parts(HW)):
        raise UsageError(f"no .core file under {HW} has the name {name}")
    return parts[name]


@functools.cache
def _parts(root: Path) -> dict[str, _Part]:
    """By FuseSoC name, without the version."""
    parts: dict[str, _Part] = {}
    for path in sorted(root.rglob("*.core")):
        try:
            core = msgspec.convert(yaml.load(path.read_bytes(), _YAML_LOADER), _CoreFile)
        except (OSError, yaml.YAMLError, msgspec.ValidationError) as error:
            raise UsageError(f"{path}: {error}") from error
        name = _without_version(core.name)
        if name in parts:
            raise UsageError(f"{path}: another .core file has the name {name}")
        if not (rtl := core.filesets.get("rtl")):
            raise UsageError(f"{path} has no fileset called rtl")
        files = [path.parent / file for file in rtl.files]
        parts[name] = _Part(files, [_without_version(other) for other in rtl.depend])
    return parts


def _without_version(name: str) -> str:
    return ":".join(name.split(":")[:3])


def digest(files: Iterable[Path], *settings: object) -> str:
    """A hash of the files' names and contents and of the settings, wherever the files are."""
    state = hashlib.sha256(repr(settings).encode())
    for path in files:
        state.update(path.name.encode() + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return state.hexdigest()
