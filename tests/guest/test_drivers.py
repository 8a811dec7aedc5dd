"""Streaming, kills, a lost link and swapping under a real kernel, by an ordinary user.

They run through VFIO, and through AMD's driver too if $XDMA_MODULE names it.
"""

import os
import random
import signal
import sys

import pytest

from support.emulator.user import ENCRYPT, encrypted, noise
from support.guest import ADDRESS, jobs
from support.guest.jobs import FILES, LONG_JOB, check_encrypts, held_in_mid_transfer

pytestmark = pytest.mark.slow
soak = pytest.mark.soak

NAMES = {"vfio": f"vfio:{ADDRESS}", "xdma": "xdma:0"}


@pytest.fixture(params=["vfio", "xdma"] if os.environ.get("XDMA_MODULE") else ["vfio"])
def driver(request):
    return request.param


def test_the_card_is_found_and_is_in_order(guest, driver):
    card, _simulated = guest.json("devices")
    assert (card["device"], card["design"], card["problem"]) == (NAMES[driver], "aes-mixed", None)
    assert guest.findings() == {}


def test_a_file_of_20_mb_equals_openssls(guest):
    """This command is not forked from the agent, but starts as a user's does."""
    guest.write("plain", noise(20_000_000))
    python = os.path.realpath(sys.prefix) + "/bin/python"
    assert guest.run(python, "-m", "cipherpipe", *ENCRYPT, *FILES, kind="program") == (0, "", "")
    jobs.check_output(guest, 20_000_000)
    assert guest.card.core.refused == []


@soak
def test_a_pipe_that_pauses_for_longer_than_a_time_out_is_streamed(guest):
    guest.write("plain", noise(300_001))
    command = f"{os.path.realpath(sys.prefix)}/bin/python -m cipherpipe {' '.join(ENCRYPT)}"
    slowly = (
        "head -c 1001 plain; until [ -s sealed ]; do sleep 1; done; sleep 11; tail -c +1002 plain"
    )
    guest.shell(f"({slowly}) | {command} >sealed", who="user")
    jobs.check_output(guest, 300_001)


@pytest.mark.parametrize(
    ("kills", "is_reset", "finishes_descriptor"),
    [
        (2, True, True),
        (2, False, True),
        pytest.param(20, True, True, marks=soak),
        pytest.param(5, False, True, marks=soak),
        pytest.param(3, False, False, marks=soak),
    ],
)
def test_the_command_after_each_kill_works(guest, kills, is_reset, finishes_descriptor):
    """Linux cannot reset every card. Such a one keeps the killed command's descriptors."""
    guest.card.obeys_reset, guest.card.core.finishes_descriptor = is_reset, finishes_descriptor
    places = random.Random(kills)
    for number in range(kills):
        pid = held_in_mid_transfer(guest, after=places.randrange(1 << 10, 1 << 20))
        if number % 2:  # in turn with the streams moving, and standing still
            guest.card.release()
        guest.kill(pid, signal.SIGKILL)
        assert guest.wait(pid).status == -signal.SIGKILL
        guest.card.release()
        check_encrypts(guest)
        assert "sealed" not in guest.shell("ls")


@soak
def test_ctrl_c_ends_the_transfers_and_leaves_no_output(guest):
    pid = held_in_mid_transfer(guest)
    guest.kill(pid, signal.SIGINT)
    guest.card.release()
    assert guest.wait(pid) == (130, "", "cipherpipe: stopped by SIGINT\n")
    assert guest.shell("ls -A").split() == ["plain"]
    assert guest.card.core.refused == []
    check_encrypts(guest)


@soak
def test_ctrl_z_waits_for_the_transfers_and_the_job_goes_on(guest):
    pid = held_in_mid_transfer(guest)
    guest.kill(pid, signal.SIGTSTP)
    guest.card.release()
    assert guest.wait(pid) == "stopped"
    assert not guest.card.core.is_busy
    guest.kill(pid, signal.SIGCONT)
    assert guest.wait(pid) == (0, "", "")
    jobs.check_output(guest, LONG_JOB)


@soak
def test_a_card_in_use_is_not_disturbed(guest, driver, tmp_path):
    """The job waits for its input meanwhile, so that no transfer can time out."""
    guest.shell("mkfifo -m 666 plain")
    pid = guest.start(*ENCRYPT, *FILES)
    guest.write("rest", noise(5000))
    before = guest.card.bytes_out
    feed = "exec >plain; until [ -e go ]; do sleep 1; done; cat rest"
    feeder = guest.start("sh", "-c", feed, kind="program")
    guest.wait_while_running(pid, lambda: guest.card.bytes_out > before)
    resets = guest.card.resets

    busy = guest.findings(who="root")
    assert list(busy) == ["busy"] and f"process {pid}" in busy["busy"]["message"]
    assert list(guest.findings()) == ["busy"]
    assert "busy" in guest.refusal("selftest")
    assert f"process {pid}" in jobs.load(guest, tmp_path, "aes-inner").errors
    if driver == "vfio":  # which shows no register to a second process
        assert "busy" in guest.json("devices")[0]["problem"]
        assert "busy" in guest.refusal("info")
    else:
        assert guest.json("devices")[0]["design"] == guest.json("info")["design"] == "aes-mixed"

    assert guest.card.resets == resets
    guest.write("go", b"")
    assert guest.wait(feeder).status == guest.wait(pid).status == 0
    assert guest.read("sealed") == encrypted(noise(5000))


def test_a_link_that_is_lost_in_mid_transfer_is_named_and_load_mends_it(guest, tmp_path):
    pid = held_in_mid_transfer(guest)
    guest.card.answers, guest.card.recovers_on_reset = False, True
    guest.card.release()
    ended = guest.wait(pid)
    assert ended.status == 4 and "all ones" in ended.errors
    assert guest.shell("ls -A").split() == ["plain"]
    guest.until(lambda: "lost-card" not in guest.findings())

    guest.card.answers = guest.card.recovers_on_reset = False
    assert list(guest.findings()) == ["dead-card"]
    assert "reads all ones" in guest.refusal("selftest")
    assert jobs.load(guest, tmp_path, "aes-mixed").status == 0
    guest.shell("udevadm settle")
    check_encrypts(guest)


def test_load_swaps_the_design_and_keeps_the_driver(guest, driver, tmp_path):
    ended = jobs.load(guest, tmp_path, "aes-inner", "--mask-link-errors")
    assert ended.status == 0, ended.errors
    assert f"{NAMES[driver]} at {ADDRESS} now holds aes-inner" in ended.output
    guest.shell("udevadm settle")
    assert guest.json("info")["design"] == guest.card.contents.design == "aes-inner"
    check_encrypts(guest)


@soak
def test_bench_checks_its_own_output(guest):
    [result] = guest.json("bench", "--size", "64KiB", "--direction", "encrypt")["results"]
    assert (result["source"], result["verified"], result["pcie_link"]) == ("card", True, "Gen2 x4")
