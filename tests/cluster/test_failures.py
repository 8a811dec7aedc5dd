"""Workers that are lost, late or wrong, and storage that is not what it seems."""

import os
import random
import shutil
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from cipherpipe import DeviceError, FileError, cluster
from cipherpipe.cluster import file_job, shared_files
from cipherpipe.cluster.dealer import Dealer
from support.cluster import running, wait_until

NOISE = random.Random(19).randbytes(8 * 65536 - 5)
KEY, IV = NOISE[:16], NOISE[16:32]
EXPECTED = Cipher(algorithms.AES(KEY), modes.CTR(IV)).encryptor().update(NOISE)
KEYED = "-c", "aes-128-ctr", "--key", KEY.hex(), "--iv", IV.hex(), "-i", "in", "-o", "out"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").write_bytes(NOISE)
    Path("out").write_text("old")
    Path("out").chmod(0o640)


def encrypt(remote):
    remote.encrypt_file("aes-128-ctr", KEY, "in", "out", iv=IV)


def output():
    assert sorted(path.name for path in Path().iterdir() if path.is_file()) == ["in", "out"]
    assert stat.S_IMODE(Path("out").stat().st_mode) == 0o640
    return Path("out").read_bytes()


def notices(caplog):
    """Dask may have warnings of its own."""
    return [each.getMessage() for each in caplog.records if each.name.startswith("cipherpipe")]


def with_b_held_back(site, remote, until):
    """So that worker a is sure to get its turns, however the machine shares out its CPUs."""
    site.script(b="pause work")
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(encrypt, remote)
        try:
            wait_until(until)
        finally:
            site.release()
        job.result()


@pytest.mark.parametrize(
    ("script", "notice"),
    [
        ("work die", "has left the cluster"),
        ("work lose-card", "has failed: the card reads all ones"),
        ("spoil fail-exam", "has failed: the card failed its exam"),
        ("work bug", "has failed: it met a KeyError, which its log shows"),
    ],
)
def test_a_worker_that_fails_in_mid_file_is_dropped(site, remote, caplog, script, notice):
    site.script(a=script)
    with_b_held_back(site, remote, until=lambda: notices(caplog))
    assert output() == EXPECTED
    (message,) = notices(caplog)
    assert f"({site.addresses['a']}) {notice}; the others do its share" in message
    assert KEY.hex() not in "".join(site.read("a", "log") + site.read("scheduler", "log"))


def test_a_worker_that_dies_with_its_answer_holds_nothing_up(site, remote, caplog, monkeypatch):
    fetch, began = Dealer._fetch, time.monotonic()

    def fetch_too_late(dealer, attempt):
        if attempt.member.address == site.addresses["a"]:
            site.stop("a")
        return fetch(dealer, attempt)

    monkeypatch.setattr(Dealer, "_fetch", fetch_too_late)
    encrypt(remote)
    assert output() == EXPECTED and time.monotonic() - began < 15
    assert "has left the cluster" in notices(caplog)[0]


def test_the_job_fails_with_the_last_card(site, remote):
    site.script(a="work lose-card", b="lose-card")
    with pytest.raises(DeviceError, match=r"no worker is left: .* the card reads all ones"):
        encrypt(remote)
    assert output() == b"old"


def test_a_straggler_is_overtaken_and_cannot_touch_the_output(site, remote, caplog, monkeypatch):
    monkeypatch.setattr(file_job, "_WORK", file_job._WORK._replace(overdue_seconds=1))
    monkeypatch.setattr("cipherpipe.cluster.dealer._OVERDUE_FACTOR", 0)
    site.script(a="straggle work")
    encrypt(remote)
    assert "has not answered for 1 s" in caplog.text
    site.release()
    wait_until(lambda: site.read("a", "events") == ["holds the draft", "wrote late"])
    assert output() == EXPECTED


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_keeps_the_old_file_and_frees_the_workers(site, number):
    site.script(a="until-called-off work", b="straggle work")
    process = site.start("command", "decrypt", *KEYED, "--force", "--cluster", site.address)
    wait_until(lambda: site.read("a", "parts") and site.read("b", "events"))
    (draft,) = Path().glob(".cipherpipe-*.part")
    assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    process.send_signal(number)
    assert process.wait(60) == (130 if number == signal.SIGINT else -number)
    assert (
        site.read("command", "log") == ["cipherpipe: stopped by SIGINT"][: number == signal.SIGINT]
    )
    wait_until(lambda: site.read("a", "events") == ["called off"] and not draft.exists())
    site.release()
    wait_until(lambda: "wrote late" in site.read("b", "events"))
    assert output() == b"old"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("own-input", "it has another file at .*own-input"),
        ("no-draft", "cannot write the output's draft .* No such file"),
        ("own-draft", "it has another file in place of the output's draft"),
        ("overlay", "writes does not reach this host"),
    ],
)
def test_storage_that_is_not_shared_is_an_error(site, remote, script, message):
    shutil.copy2("in", site.folder / "own-input")  # of the same size and time, as from rsync -a
    site.script(a=script)
    with pytest.raises(FileError, match=f"{message}.*same storage at the same path"):
        encrypt(remote)
    assert output() == b"old"
    assert script != "own-draft" or (site.folder / "own-draft").stat().st_size == 0


def test_a_file_with_the_same_marks_is_told_apart_by_its_content(site, remote, monkeypatch):
    monkeypatch.setattr(shared_files, "sample", lambda *_: b"what this host would have read")
    with pytest.raises(FileError, match="it has another file at"):
        encrypt(remote)


def test_an_input_that_changes_in_mid_job_is_an_error(site, remote):
    def change_it():
        if done := len(site.read("a", "parts")) > 1:
            before = Path("in").stat()
            with Path("in").open("r+b") as file:
                os.pwrite(file.fileno(), b"changed", 30_000)
            os.utime("in", ns=(before.st_atime_ns, before.st_mtime_ns))
        return done

    with pytest.raises(FileError, match="'in' changed while the workers were reading it"):
        with_b_held_back(site, remote, until=change_it)
    assert output() == b"old"


def test_a_cluster_from_no_card_to_no_scheduler(tmp_path):
    (tmp_path / "site").mkdir()
    with running(tmp_path / "site") as site, cluster.connect(site.address, tls=site.tls) as remote:
        site.add_worker("spare", "--no-card")
        with pytest.raises(DeviceError, match="has no worker with a card: start one with"):
            encrypt(remote)

        site.add_worker("a", "--device", "sim:serpent-mixed")
        with pytest.raises(DeviceError, match=r"no worker is left: .* it holds serpent, not aes"):
            encrypt(remote)

        site.processes["spare"].terminate()
        assert site.processes["spare"].wait(60) == 143
        assert site.read("spare", "log") == ["cipherpipe: stopped by SIGTERM"]

        site.forget()
        site.script(a="until-called-off")
        with ThreadPoolExecutor(1) as thread:
            job = thread.submit(encrypt, remote)
            wait_until(lambda: site.read("a", "parts"))
            site.stop("scheduler")
            with pytest.raises(DeviceError, match=r"the scheduler at .* has stopped answering"):
                job.result()
        assert site.processes["a"].wait(60) == 4
        assert "has gone" in site.read("a", "log")[-1]
    assert output() == b"old"
