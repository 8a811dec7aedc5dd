"""Compiling the library: when it happens, for which machines, and under stricter compilers."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from cipherpipe.native import library
from support import ROOT

SOURCES = sorted(library.FOLDER.glob("*.c"))
STRICT = "-Wextra", "-Wshadow", "-Wvla", "-Wno-unused-parameter", "-Werror"


@pytest.fixture
def copy(tmp_path):
    """A package that holds nothing but the native part."""
    folder = tmp_path / "cipherpipe" / "native"
    shutil.copytree(library.FOLDER, folder, ignore=shutil.ignore_patterns("__pycache__"))
    (folder.parent / "__init__.py").touch()
    return folder


def imported(folder, **variables):
    program = "from cipherpipe import native; print(native.crc32c(b'123456789'))"
    environment = os.environ | {"PYTHONPATH": str(folder.parents[1]), **variables}
    command = sys.executable, "-c", program
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_it_is_compiled_again_only_when_its_sources_change(copy):
    (old,) = copy.glob("*.so")
    assert imported(copy, CC="/no/compiler").stdout == f"{0xE3069283}\n"
    with (copy / "crc.h").open("a") as header:
        header.write("// A change.\n")
    assert "Install it again" in imported(copy, CC="/no/compiler").stderr
    assert imported(copy).stdout == f"{0xE3069283}\n"
    (new,) = copy.glob("*.so")
    assert new != old and not new.stat().st_mode & 0o022


def test_a_compilers_complaint_is_passed_on(copy):
    (copy / "broken.c").write_text("#error it is broken\n")
    assert "it is broken" in imported(copy).stderr
    assert not list(copy.glob(".compiling*"))


def test_it_compiles_with_no_warning_and_as_the_real_headers_declare(tmp_path):
    """Each declaration that differs from Python.h's is an error, and so is any struct or flag."""
    include = Path(sysconfig.get_path("include"))
    if not (include / "Python.h").exists() and not os.environ.get("CI"):
        pytest.skip("this Python has no headers")
    ours = (library.FOLDER / "python_abi.h").read_text()
    renames = {
        "Py_buffer;": "OurBuffer;",
        "PyMethodDef {": "OurMethod {",
        "} PyMethodDef": "} Ours",
    }
    for name, other in renames.items():
        assert ours.count(name) == 1
        ours = ours.replace(name, other)
    fields = ["buf", "obj", "len", "itemsize", "format", "internal"]
    pairs = [("OurBuffer", "Py_buffer", field) for field in fields]
    pairs += [("Ours", "PyMethodDef", f"ml_{field}") for field in ("meth", "flags", "doc")]
    checks = [f'_Static_assert(offsetof({a}, {f}) == offsetof({b}, {f}), "");' for a, b, f in pairs]
    lead = "#define Py_LIMITED_API 0x030b0000\n#include <Python.h>\n#include <stddef.h>\n"
    lead += "#undef Py_None\n"
    body = "\n".join([ours.replace("#pragma once", ""), *checks])
    (both := tmp_path / "both.c").write_text(lead + body)
    command = "cc", *library.FLAGS, *STRICT, "-fsyntax-only", f"-I{library.FOLDER}"
    subprocess.run([*command, f"-I{include}", both, *SOURCES], check=True)


@pytest.mark.sweep
def test_the_other_tests_here_pass_under_the_sanitizers(tmp_path):
    for name in ("host", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.so"))
    for name in ("hw", "pyproject.toml", "constraints", "bitstreams"):
        (tmp_path / name).symlink_to(ROOT / name)
    runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    compiler = "cc", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"
    library.compile_into(tmp_path / "host/cipherpipe/native", compiler)
    variables = {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    variables["PYCRYPTODOME_DISABLE_DEEPBIND"] = "1"  # which the sanitizer cannot work with
    command = sys.executable, "-m", "pytest", "-qs", "tests/native", "-k", "not test_build"
    environment = os.environ | variables | {"PYTHONPATH": str(tmp_path / "host")}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
