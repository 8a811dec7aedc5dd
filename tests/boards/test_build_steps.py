"""The steps of `bitstream` around Vivado, in this process."""

import json
import shutil
import signal
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pytest

from cipherpipe import UsageError, cli
from cipherpipe.flows import bitstream, vivado_inputs
from cipherpipe.flows.core_clock import choose_core_clock

STEM = "aes-basic.acorn"


@pytest.fixture(autouse=True)
def vivado(tmp_path, monkeypatch):
    def run(_program, folder):
        for name in ("image.bit", "flash.mcs", "flash.prm"):
            (folder / name).write_text(name)
        return {}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bitstream, "_run_vivado", stand_in := Mock(side_effect=run))
    return stand_in


def build(*options):
    usual = "bitstream", "--board=acorn", "--design=aes-basic", "--vivado=true"
    cli.cipherpipe.main([*usual, *options], standalone_mode=False)


def test_a_build_says_where_it_works_and_prints_its_image(capfd, caplog):
    build("--core-mhz=150")
    assert caplog.messages == [f"building {STEM} at 150 MHz in build/vivado/{STEM}"]
    assert capfd.readouterr().out == f"bitstreams/{STEM}.bit\n"


def test_preparing_prints_a_folder_with_nothing_of_an_earlier_build(tmp_path, capfd, vivado):
    (folder := tmp_path / "work" / STEM).mkdir(parents=True)
    (folder / "image.bit").touch()
    build("--prepare", "--work=work")
    assert capfd.readouterr().out == f"work/{STEM}\n"
    assert (folder / "settings.tcl").exists() and not (folder / "image.bit").exists()
    assert not vivado.called


def test_an_output_folder_that_takes_no_file_is_found_before_vivado_runs(vivado):
    with pytest.raises(OSError):
        build("--output=/proc/self")  # which not even root can write in
    assert not vivado.called


def test_signals_are_let_through_again_once_the_files_are_renamed():
    build()
    stopping = {signal.SIGINT, signal.SIGTERM}
    assert not stopping & signal.pthread_sigmask(signal.SIG_UNBLOCK, stopping)


class HungUpError(Exception):
    pass


@pytest.fixture
def hang_up_after(monkeypatch):
    """Each call of a function is followed by SIGHUP. The list holds what the calls returned."""

    def handler(*_):
        raise HungUpError

    def arrange(owner, name):
        real, returned = getattr(owner, name), []

        def call(*arguments, **options):
            returned.append(real(*arguments, **options))
            signal.raise_signal(signal.SIGHUP)
            return returned[-1]

        monkeypatch.setattr(owner, name, call)
        return returned

    before = signal.signal(signal.SIGHUP, handler)
    yield arrange
    signal.signal(signal.SIGHUP, before)


def test_a_signal_between_two_renames_waits_for_the_last(tmp_path, hang_up_after):
    hang_up_after(Path, "replace")
    with pytest.raises(HungUpError):
        build()
    published = {path.name for path in (tmp_path / "bitstreams").iterdir()}
    assert published == {f"{STEM}.{suffix}" for suffix in ("bit", "mcs", "prm", "json")}


def test_a_signal_while_vivado_starts_ends_it(tmp_path, hang_up_after):
    children = hang_up_after(subprocess, "Popen")
    with pytest.raises(HungUpError):
        bitstream._run_to_its_end(["sleep", "60"], tmp_path)
    assert children[0].returncode == -signal.SIGKILL


def test_vivado_itself_has_no_signal_blocked(tmp_path):
    none_blocked = ["grep", "-qE", r"^SigBlk:\s+0+$", "/proc/self/status"]
    assert bitstream._run_to_its_end(none_blocked, tmp_path) == 0


def test_a_design_of_another_bus_width_is_met_with_those_of_its_cipher_that_would_do():
    with pytest.raises(UsageError, match=r"use rc6-mixed-kcu116 or rc6-basic-w256$"):
        build("--board=kcu116", "--design=rc6-basic")


def test_a_board_without_its_pins_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(vivado_inputs, "CONSTRAINTS", tmp_path)
    with pytest.raises(UsageError, match=r"board acorn has no .*/acorn/pins\.xdc"):
        build()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_manifest_names_a_commit_only_in_a_checkout_of_our_own(tmp_path, monkeypatch):
    def git(*arguments):
        settings = "-c", "user.name=a", "-c", "user.email=a@b", "-c", "commit.gpgsign=false"
        return subprocess.check_output(["git", *settings, *arguments], text=True).strip()

    def commit_of(root):
        monkeypatch.setattr(bitstream, "DATA_ROOT", root)
        build(f"--vivado={true}")
        return json.loads((tmp_path / "bitstreams" / f"{STEM}.json").read_text())["commit"]

    true = shutil.which("true")
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):  # which a hook would have
        monkeypatch.delenv(name, raising=False)
    git("init", "--quiet")
    assert commit_of(tmp_path) is None
    git("commit", "--quiet", "--allow-empty", "--message=First")
    assert commit_of(tmp_path) == git("rev-parse", "HEAD")
    (installed := tmp_path / "venv").mkdir()
    assert commit_of(installed) is None
    monkeypatch.setenv("PATH", "")
    assert commit_of(tmp_path) is None


@pytest.mark.parametrize(
    ("wanted", "vco_range", "dividers"),
    [
        (50, (600, 1200), (1, 8, 20)),
        (600, (600, 1200), (5, 48, 2)),  # the fastest VCO, and a comparison at the slowest rate
        (584, (600, 1200), (3, 28, 2)),
        (574, (600, 1200), (1, 9, 2)),  # 572.9 MHz would need a comparison at 20.8 MHz
        (500, (1000, 1100), (1, 8, 2)),  # the slowest VCO
    ],
)
def test_the_core_clock_uses_the_mmcm_up_to_its_limits(wanted, vco_range, dividers):
    assert choose_core_clock(125, wanted, vco_range)[1:] == dividers


@pytest.mark.parametrize("wanted", [49.99, 600.01])
def test_a_core_clock_past_the_limits_is_refused(wanted):
    with pytest.raises(UsageError, match="must be 50 to 600 MHz"):
        choose_core_clock(125, wanted, (600, 1200))
