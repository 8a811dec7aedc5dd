"""An installed copy, far from the checkout, with a cache of its own."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from zipfile import ZipFile

import pytest

from support import ROOT, waveforms
from support.suites import keyed, noise

pytestmark = pytest.mark.slow

CASE, PLAIN = keyed("aes-128-ctr"), noise(100_000)


@pytest.fixture
def project(tmp_path):
    copy = tmp_path / "project"
    skipped = shutil.ignore_patterns(".*", "build", "__pycache__", "*.bit", "*.mcs", "*.so")
    shutil.copytree(ROOT, copy, ignore=skipped)
    shutil.copy(ROOT / ".gitignore", copy)
    return copy


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def install(what, home):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "venv"], check=True)
    pip("--python", home / "venv" / "bin" / "python", "install", "--no-compile", what)


def far_away(home):
    environment = os.environ | {"CIPHERPIPE_CACHE": str(home / "my cache"), "HOME": str(home)}
    return {name: value for name, value in environment.items() if name != "PYTHONPATH"}


def start_encrypting(home, output, path):
    (home / "plain").write_bytes(PLAIN)
    command = [home / "venv" / "bin" / "cipherpipe", "encrypt", *CASE.arguments]
    return subprocess.Popen(
        [*command, "-i", "plain", "-o", output, "--device", "sim:aes-basic-lean"],
        cwd=home,
        env=far_away(home) | {"PATH": path},
        stderr=subprocess.PIPE,
        text=True,
    )


def test_a_wheel_builds_its_card_and_runs_a_flow(project, tmp_path):
    shutil.copytree(project / "examples" / "toy", project / "hw" / "ciphers" / "toy")
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, project)
    shutil.rmtree(project)
    (wheel,) = tmp_path.glob("*.whl")
    assert "-none-linux_" in wheel.name  # it holds the native library
    # The package holds no cipher in software, though a cipher's folder may.
    assert not [name for name in ZipFile(wheel).namelist() if re.search("hw/.*model.py", name)]
    install(wheel, tmp_path)

    process = start_encrypting(tmp_path, "out", os.environ["PATH"])
    said = process.communicate()[1]
    assert process.returncode == 0, said
    assert (tmp_path / "out").read_bytes() == CASE.raw(PLAIN)
    assert "building" in said
    assert "fetching" not in said

    command = tmp_path / "venv" / "bin" / "cipherpipe", "synth", "--record", "toy-basic"
    printed = subprocess.check_output(command, cwd=tmp_path, env=far_away(tmp_path), text=True)
    assert "toy-basic" in printed and "LUT" in printed


@pytest.mark.sweep
@pytest.mark.parametrize("how", [[], ["--editable"]], ids=["as a user does", "as make demo does"])
def test_it_installs_and_then_runs_with_no_c_compiler(project, tmp_path, monkeypatch, how):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "/no/programs")
        patch.setenv("HOME", str(tmp_path))  # for the compiler's own cache
        patch.delenv("CC", raising=False)
        patch.delenv("PYTHONPATH", raising=False)
        pip("--python", tmp_path / "venv/bin/python", "install", "--no-deps", *how, project)
    (library,) = tmp_path.rglob("cipherpipe/native/*.so")
    assert library.is_relative_to(project) is bool(how)

    # The dependencies are this run's, and so is the simulated card.
    variables = {"PYTHONPATH": sysconfig.get_path("purelib"), "CC": "/no/compiler"}
    command = tmp_path / "venv/bin/cipherpipe", "encrypt", *CASE.arguments, "--device", "sim"
    output = subprocess.check_output(command, input=PLAIN, cwd=tmp_path, env=os.environ | variables)
    assert output == CASE.raw(PLAIN)


@pytest.mark.sweep
def test_a_git_url_fetches_verilator_for_two_first_users_at_once(project, tmp_path):
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "test", "--no-gpg-sign"]):
        subprocess.run([*git, *step], cwd=project, check=True)
    install(f"git+{project.as_uri()}", tmp_path)
    shutil.rmtree(project)

    processes = {name: start_encrypting(tmp_path, name, "/no/programs") for name in ("one", "two")}
    said = "".join(process.communicate()[1] for process in processes.values())
    for name, process in processes.items():
        assert process.returncode == 0, said
        assert (tmp_path / name).read_bytes() == CASE.raw(PLAIN)
    assert (said.count("fetching"), said.count("building"), said.count("waiting")) == (1, 1, 1)
    shutil.rmtree(tmp_path / "my cache")


@pytest.mark.sweep
def test_an_installed_copy_traces_and_explores_from_an_empty_cache(project, tmp_path):
    shutil.copytree(project / "examples" / "toy", project / "hw" / "ciphers" / "toy")
    install(project, tmp_path)
    shutil.rmtree(project)

    def run(*arguments, data=b""):
        command = tmp_path / "venv" / "bin" / "cipherpipe", *arguments
        return subprocess.check_output(command, cwd=tmp_path, env=far_away(tmp_path), input=data)

    case, plain = keyed("trivium"), noise(64)
    traced = "--device", "sim:trivium-b8", "--trace", "t.fst"
    assert run("decrypt", *case.arguments, *traced, data=case.raw(plain)) == plain
    assert plain in waveforms.replies(tmp_path / "t.fst")

    run("explore", "toy", "--unroll", "1,2", "--stages", "1", "--target", "xc7", "-o", "study")
    assert (tmp_path / "study" / "toy.xc7.csv").read_text().count(",measured,") == 2
    assert "Pareto" in (tmp_path / "study" / "toy.xc7.svg").read_text()
