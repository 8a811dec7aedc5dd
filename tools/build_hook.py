"""Hatchling's hook that compiles host/cipherpipe/native as the package is installed.

It uses the system's C compiler if that works. Otherwise it asks pip for the one in the `ziglang`
package, which pip throws away after the build.
"""

import importlib.util
import runpy
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_LIBRARY = runpy.run_path(str(Path(__file__).parents[1] / "host/cipherpipe/native/library.py"))
_ZIG_PACKAGE = "ziglang>=0.14,<0.18"
_ZIG = sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", "-s"


class NativeLibrary(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                _LIBRARY["compile_into"](Path(scratch), _LIBRARY["system_compiler"]())
            except _LIBRARY["NotCompiled"]:
                return [_ZIG_PACKAGE]
        return []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = _LIBRARY["FOLDER"]  # where an editable install looks for it
        if version != "editable":
            self._scratch = tempfile.TemporaryDirectory()  # it lasts as long as the hook
            folder = Path(self._scratch.name)
        library = _compile_into(folder)
        if version != "editable":
            build_data["force_include"][str(library)] = f"cipherpipe/native/{library.name}"
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")


def _compile_into(folder: Path) -> Path:
    try:
        return Path(_LIBRARY["compile_into"](folder, _LIBRARY["system_compiler"]()))
    except _LIBRARY["NotCompiled"]:
        if not importlib.util.find_spec("ziglang"):
            raise
    return Path(_LIBRARY["compile_into"](folder, _ZIG))
