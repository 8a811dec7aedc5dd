"""What `export` refuses, and what it does to its folder."""

import errno
import os
import shutil
import tomllib

import pytest

from cipherpipe import FileError
from cipherpipe.flows.export.folder import write_files
from export.exports import MMIO
from support import ROOT
from support.command import cipherpipe, environment, output_of, refusal

SMALL, MODULE = "trivium-b8", "cipherpipe_trivium_b8"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("aes-mixd", "did you mean aes-mixed?"),
        ("aes-mixed-u3", "Unroll must be one of"),
        ("aes-mixed+serpent-mixed", "holds several ciphers"),
        ("aes --wrapper pcie", "--wrapper"),
        ("phelix --wrapper axis", "Phelix has no AXI-Stream wrapper"),
        ("volumes --wrapper axis", "a wrapper holds one cipher"),
        ("aes --wrapper mmio", "only chacha20-poly1305 is built as a peripheral"),
        ("chacha20-poly1305 --bus wishbone", "add --wrapper mmio"),
        ("aes --parameters Unroll=2", "no parameter Unroll to set: it has none"),
        (f"{MMIO} --parameters Protection=8", "Protection must be 0 to 7"),
        (f"{MMIO} --parameters Protection", "NAME=INTEGER"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(tmp_path, words, cause):
    assert cause in refusal(2, "export", *words.split(), "-o", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_folder_that_cannot_be_one_is_refused(tmp_path):
    (file := tmp_path / "file").write_text("mine")
    assert "cannot make the folder" in refusal(3, "export", SMALL, "-o", file)
    assert "it is empty" in refusal(2, "export", SMALL, "-o", "", cwd=tmp_path)
    assert contents(tmp_path) == {"file": b"mine"}


def test_a_users_file_is_overwritten_only_with_force(tmp_path):
    for name in ("README.md", "notes.txt"):
        (tmp_path / name).write_text("mine")
    assert "another README.md" in refusal(2, "export", SMALL, "-o", tmp_path)
    assert contents(tmp_path) == {"README.md": b"mine", "notes.txt": b"mine"}

    listed = output_of("export", SMALL, "-o", ".", "--force", cwd=tmp_path).decode().split()
    assert {*listed, "notes.txt"} == contents(tmp_path).keys()
    assert (tmp_path / "README.md").read_text().startswith(f"# {MODULE}")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_again_it_writes_only_what_is_missing(tmp_path):
    output_of("export", SMALL, "-o", tmp_path)
    whole, design = contents(tmp_path), (tmp_path / f"{MODULE}.v").stat()
    (tmp_path / "component.xml").unlink()
    output_of("export", f" {SMALL.upper()} ", "-o", f"{tmp_path}/")
    assert contents(tmp_path) == whole
    assert (tmp_path / f"{MODULE}.v").stat().st_mtime_ns == design.st_mtime_ns


def test_what_is_no_file_is_not_written_even_with_force(tmp_path):
    (tmp_path / "component.xml").mkdir()
    assert "not a regular file" in refusal(2, "export", SMALL, "-o", tmp_path, "--force")
    assert [path.name for path in tmp_path.iterdir()] == ["component.xml"]


def test_if_the_disk_fills_at_the_last_file_none_is_written(tmp_path, monkeypatch):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size == len("the last"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", fsync)
    files = {"a": b"new", "b": b"new", "c": b"the last"}
    with pytest.raises(FileError, match="c': No space left"):
        write_files(tmp_path, files, force=True, when_written=pytest.fail)
    assert contents(tmp_path) == {"a": b"old"}


def test_a_designs_shape_is_not_silently_dropped_for_the_peripheral(exported, tmp_path):
    done = cipherpipe("export", "chacha20-poly1305-mixed", "--wrapper=mmio", "-o", tmp_path)
    assert done.returncode == 0 and "one shape" in done.notices[0]
    assert contents(tmp_path) == contents(exported(MMIO).folder)


def test_a_copy_laid_out_as_the_wheel_exports_the_same(exported, tmp_path):
    site = tmp_path / "site"
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    for source, place in build["targets"]["wheel"]["sources"].items():
        shutil.copytree(ROOT / source, site / place)
    output_of("export", *MMIO.split(), "-o", "out", env=environment(PYTHONPATH=site), cwd=tmp_path)
    assert contents(tmp_path / "out") == contents(exported(MMIO).folder)
