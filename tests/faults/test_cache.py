"""A build that is killed, raced or short of room leaves a usable cache."""

import contextlib
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

import cipherpipe
from cipherpipe import files
from cipherpipe.catalogue.designs import find_design
from cipherpipe.files.sink import open_sink
from cipherpipe.transport.sim import model, toolchain, verilate
from faults.forked import PATIENCE, Child, Command
from support import command
from support.suites import keyed

CTR = keyed("aes-128-ctr")


class Cache:
    """A private one. Its compiler is a copy from the suite's own cache, which saves 15 s a time."""

    def __init__(self, folder, monkeypatch):
        self.good = model.build(find_design("aes-mixed"))
        self.library = folder / "cache" / "sim" / self.good.name
        self.plain = folder / "plain"
        self.plain.write_bytes(b"abc")
        monkeypatch.setenv("CIPHERPIPE_CACHE", str(folder / "cache"))
        monkeypatch.setenv("CIPHERPIPE_DEVICE", "sim")
        monkeypatch.setattr(verilate, "verilate", self.compile)

    def compile(self, scratch, *_, **__):
        return Path(shutil.copy(self.good, scratch / "model.so"))

    def start(self, **options):
        return Command("encrypt", *CTR.arguments, "-i", self.plain, **options)

    def builds(self, started=None):
        """Check the command's result, and return how often it built the card."""
        status, errors, output = (started or self.start()).finish()
        assert (status, output) == (0, CTR.raw(b"abc")), errors
        return sum("building" in line for line in errors)

    def leftovers(self):
        return [path for path in self.library.parent.iterdir() if path.is_dir()]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    return Cache(tmp_path, monkeypatch)


def test_the_cache_may_be_deleted_while_a_card_is_open(cache, tally):
    def work():
        with cipherpipe.open() as card:
            card.info()
            shutil.rmtree(cache.library.parents[1])
            for each in (card, cipherpipe.open()):
                assert each.encrypt(CTR.name, CTR.key, b"abc", iv=CTR.iv) == CTR.raw(b"abc")

    assert Child(work).finish().status == 0
    tally["deleted cache", "mended"] += 1


def test_a_killed_build_leaves_a_lock_and_a_folder_and_its_waiter_mends_both(cache, tally):
    def hang(scratch, *_, **__):
        (scratch / "model.so").write_bytes(b"half")
        time.sleep(PATIENCE)

    builder = cache.start(prepare=lambda: setattr(verilate, "verilate", hang))
    while not list(cache.library.parent.glob("*/model.so")):
        assert not builder.has_ended(0.01)
    waiter = cache.start()
    assert not waiter.has_ended(0.5)
    os.kill(builder.pid, signal.SIGKILL)
    assert builder.finish().status == -signal.SIGKILL
    assert (cache.builds(waiter), cache.leftovers()) == (1, [])
    tally["half-built cache", "mended"] += 1


def test_a_kill_as_the_product_appears_leaves_no_folder(cache, tally):
    @contextlib.contextmanager
    def publish_and_die(path, **options):
        with open_sink(path, **options) as sink:
            yield sink
        if path == cache.library:
            os.kill(os.getpid(), signal.SIGKILL)

    builder = cache.start(prepare=lambda: setattr(files.cache, "open_sink", publish_and_die))
    assert builder.finish().status == -signal.SIGKILL
    assert (cache.builds(), cache.leftovers()) == (0, [])
    tally["half-built cache", "mended"] += 1


def test_of_eight_processes_one_builds(cache, tally):
    cache.library.parent.mkdir(0o700, parents=True)
    cache.library.with_suffix(".so.lock").write_text("1\n")  # a process that will never let go
    assert sum(map(cache.builds, [cache.start() for _ in range(8)])) == 1
    tally["raced cache", "right"] += 1


def test_a_disk_that_fills_during_a_build(cache, tally):
    def fill(scratch, *_, **__):
        (scratch / "model.so").write_bytes(b"half")
        Path("/dev/full").write_bytes(b"rest")

    status, errors, _ = cache.start(prepare=lambda: setattr(verilate, "verilate", fill)).finish()
    assert (status, "No space left" in errors[-1], cache.leftovers()) == (4, True, [])
    assert cache.builds() == 1
    tally["half-built cache", "mended"] += 1


@pytest.mark.soak
def test_a_real_build_is_killed(tmp_path, tally):
    env, folder = command.environment(CIPHERPIPE_CACHE=tmp_path), tmp_path / "sim"
    arguments = "encrypt", *CTR.arguments, "--device", "sim:aes-basic-lean"
    with command.start(*arguments, env=env) as process:
        while not list(folder.glob("runtime-*.o")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert command.output_of(*arguments, data=b"abc", env=env) == CTR.raw(b"abc")
    assert [path for path in folder.iterdir() if path.is_dir()] == []
    tally["half-built cache", "mended"] += 1


TOOLCHAIN = {
    "bin/verilator": '#!/bin/sh\n[ "$1" = --version ] && echo Verilator 5.052 || echo "${0%/*}/.."',
    "bin/g++": "#!/bin/sh",
    "include/verilated.mk": "CXX = g++",
    "libexec/cc1plus": "what g++ runs",
}


def test_half_a_toolchain_is_installed_again(tmp_path, monkeypatch, tally):
    """The installer stands in for conda-forge, and writes a toolchain in miniature."""
    prefixes = []

    def install(_specs, prefix, _downloads):
        prefixes.append(prefix)
        for path, text in TOOLCHAIN.items():
            (prefix / path).parent.mkdir(parents=True, exist_ok=True)
            (prefix / path).write_text(text)
            (prefix / path).chmod(0o755)
            if path == "include/verilated.mk" and len(prefixes) == 1:
                raise KeyboardInterrupt

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CIPHERPIPE_CACHE", str(tmp_path))
    monkeypatch.setattr(toolchain, "install_conda_packages", install)
    with pytest.raises(KeyboardInterrupt):
        toolchain.find_toolchain()
    assert toolchain.find_toolchain() == toolchain.find_toolchain()
    assert len(prefixes) == 2
    assert {path: (prefixes[0] / path).read_text() for path in TOOLCHAIN} == TOOLCHAIN
    tally["half-installed toolchain", "mended"] += 1
