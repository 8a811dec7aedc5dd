"""--device A,B and all, on simulated cards and on two behind the emulated driver."""

import json
import os
import signal
import subprocess
import time

import pytest

import cipherpipe
from cipherpipe.device.pool_names import card_names
from support import command
from support.emulator import emulate
from support.emulator.engines import Fault
from support.emulator.fpga import Contents
from support.emulator.user import CHUNK, ENCRYPT, IV, KEY, User, encrypted, noise


@pytest.fixture
def user(tmp_path):
    with emulate(tmp_path, cards=[Contents(), Contents()]) as machine:
        yield User(machine, tmp_path)


@pytest.mark.parametrize(
    ("device", "names"),
    [
        ("sim", None),
        ("xdma:/run/a,b,c/xdma0", None),
        ("ALL", ["auto"]),
        (" sim , sim:aes-mixed,", ["sim", "sim:aes-mixed"]),
        ("xdma:/a,b/x,sim,xdma:/c/x", ["xdma:/a,b/x", "sim", "xdma:/c/x"]),
    ],
)
def test_names(device, names):
    assert card_names(device) == names


@pytest.mark.parametrize(
    ("device", "cause"),
    [
        (",", "from 1 to 64"),
        ("sim," * 65, "from 1 to 64"),
        ("sim,auto", "stand alone"),
        ("sim,smi", "unknown device"),
        ("xdma:0,1", "unknown device"),
        ("xdma:/a/x,xdma:/a/./x", "are the same card"),
    ],
)
def test_names_that_are_refused(device, cause):
    with pytest.raises(cipherpipe.UsageError, match=cause):
        cipherpipe.open(device)


def test_the_variable_names_two_simulated_cards_and_a_pipe_equals_openssl():
    data = noise((1 << 20) + 70_001)
    openssl = "openssl", "enc", "-aes-128-ctr", "-K", KEY.hex(), "-iv", IV.hex()
    expected = subprocess.run(openssl, input=data, capture_output=True, check=True).stdout
    result = command.cipherpipe(
        *ENCRYPT, data=data, env=command.environment(CIPHERPIPE_DEVICE="sim,sim")
    )
    assert (result.stdout == expected, result.notices) == (True, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bench"], "`cipherpipe bench` takes one card at a time"),
        (["load", "aes-mixed"], "`cipherpipe load` takes one card at a time"),
        (["info", "--trace", "run.fst"], "a waveform is of one simulated card"),
    ],
)
def test_what_takes_one_card(tmp_path, arguments, cause):
    assert cause in command.refusal(2, *arguments, "--device", "sim,sim", cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_all_never_simulates_where_auto_would_not():
    assert "no card found" in command.refusal(4, "reset", "--device", "all")


def test_info_selftest_reset_and_doctor_go_through_each_card(user):
    assert "are the same card" in user.refusal(2, "info", "--device", "xdma:1,0000:02:00.0")
    info = user.json("info", "--device", "all")
    assert info["device"] == "xdma:0,xdma:1"
    assert [card["pci_address"] for card in info["cards"]] == ["0000:01:00.0", "0000:02:00.0"]

    result = user.run("selftest", "--device", "xdma:7,xdma:1", "--json")
    missing, good = json.loads(result.stdout)["cards"]
    assert (result.returncode, good["passed"]) == (4, True)
    assert result.notices == [f"cipherpipe: card 1 (xdma:7): {missing['problem']}"]

    lines = user.output("reset", CIPHERPIPE_DEVICE="all").decode().split("\n\n")
    assert [line.split()[2] for line in lines] == ["xdma:0", "xdma:1"]
    findings = json.loads(user.run("doctor", "--device", "xdma:1,sim", "--json").stdout)["findings"]
    assert {finding["device"] for finding in findings} == {None, "xdma:1", "sim"}


def test_a_busy_card_is_left_out_with_a_notice(user, monkeypatch):
    monkeypatch.setenv("CIPHERPIPE_SYSROOT", str(user.machine.root))
    with cipherpipe.open("xdma:0"):
        result = user.run(*ENCRYPT, "--device", "all", data=noise(100))
    (notice,) = result.notices
    assert (result.returncode, result.stdout) == (0, encrypted(noise(100)))
    assert "going on without card 1 (xdma:0)" in notice


def test_ctrl_z_and_then_a_lost_link_in_mid_file(user):
    """The first card's first batch is held, so that both events meet it for certain."""
    plain, output = user.folder / "plain", user.folder / "out"
    plain.write_bytes(data := noise(CHUNK + 50_000))
    user.machine.call("card.h2c.arm", Fault("hold", 8192, mark=KEY))
    user.machine.call("card.c2h.arm", Fault("dead", 0, mark=encrypted(data[:65552])[-16:]))
    files = "-i", plain, "-o", output
    with user.start(*ENCRYPT, *files, "--device", "all", process_group=0) as process:
        try:
            user.machine.wait_until("card.h2c.holding")
            process.send_signal(signal.SIGTSTP)
            time.sleep(0.3)
            assert os.waitpid(process.pid, os.WUNTRACED | os.WNOHANG) == (0, 0)
            user.machine.set("card.h2c.holding", False)
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        finally:
            process.send_signal(signal.SIGCONT)
        (notice,) = process.stderr.read().decode().splitlines()
    assert (process.returncode, output.read_bytes() == encrypted(data)) == (0, True)
    assert "going on without card 1 (xdma:0): " in notice and "all ones" in notice
