"""Who gets a card through vfio-pci: the udev rules, the card's names, `doctor` and `load`."""

import dataclasses
import time

import pytest

from cipherpipe.shell.registers import Register
from support import ROOT
from support.emulator.fpga import Contents
from support.emulator.user import ENCRYPT
from support.guest import ADDRESS, SYSFS, jobs
from support.guest.jobs import held_in_mid_transfer

pytestmark = pytest.mark.slow
soak = pytest.mark.soak

DEVICE = f"vfio:{ADDRESS}"


def test_only_the_group_of_the_udev_rule_may_use_the_card(guest):
    assert "you may not open /dev/vfio/" in guest.refusal("selftest", who="outsider")
    found = guest.findings(who="outsider")
    assert list(found) == ["no-permission"] and "usermod" in found["no-permission"]["fix"]
    assert guest.shell(f"cat {SYSFS}/d3cold_allowed") == "0\n"


@soak
def test_the_rule_does_not_give_out_other_devices_and_they_are_not_opened(guest):
    guest.plug_in("vfio", Contents(pci_id=(0x10EE, 0x5020)))
    guest.shell(f"""
        [ ! -e {SYSFS}/driver ]
        modprobe vfio-pci; echo vfio-pci >{SYSFS}/driver_override
        echo {ADDRESS} >/sys/bus/pci/drivers_probe; udevadm settle""")
    assert guest.shell("stat -c '%a %G' /dev/vfio/[0-9]*") == "600 root\n"
    resets = guest.card.resets
    assert "not ours" in guest.refusal("info", "--device", DEVICE, who="root")
    assert [entry["device"] for entry in guest.json("devices", who="root")] == ["sim"]
    assert guest.card.resets == resets


@soak
@pytest.mark.parametrize("name", [DEVICE, "VFIO:01:00.0", ADDRESS])
def test_the_names_of_the_card(guest, name):
    assert guest.json("info", "--device", name)["device"] == DEVICE


@soak
@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"streaming": False}, "memory-mapped"),
        ({"registers": {Register.MAGIC: 1}}, "foreign-bitstream"),
    ],
)
def test_another_design_is_named_and_load_replaces_it(guest, tmp_path, changes, code):
    guest.plug_in("vfio", dataclasses.replace(Contents(), **changes))
    assert list(guest.findings()) == [code]
    assert jobs.load(guest, tmp_path, "aes-mixed").status == 0


@soak
def test_the_guides_commands_bind_the_card_and_give_it_out(guest):
    guest.plug_in(None)
    guest.shell("mkdir -p host/cipherpipe; cp /71-*.rules /etc/udev/rules.d/70-* host/cipherpipe")
    lines = (ROOT / "docs/vfio.md").read_text().splitlines()
    commands = [line for line in lines if line.startswith(("sudo cp", "sudo udevadm"))]
    guest.shell("\n".join([*commands, "udevadm settle"]))
    assert guest.findings() == {}


@soak
def test_the_command_does_not_wait_for_linux_to_give_up_a_lost_card(guest):
    pid = held_in_mid_transfer(guest)
    guest.card.answers, start = False, time.monotonic()
    ended = guest.wait(pid)
    assert ended.status == 4 and "reads all ones" in ended.errors
    assert list(guest.findings()) == ["lost-card"]
    assert "Linux is still waiting" in guest.refusal("selftest")
    assert time.monotonic() - start < 60  # which is Linux's patience after each reset
    guest.card.mend()
    guest.until(lambda: not guest.findings())


@soak
def test_doctors_commands_bind_a_card_that_has_no_driver(guest):
    guest.plug_in(None)
    assert "not bound to vfio-pci" in guest.refusal(*ENCRYPT, "--device", DEVICE)
    assert list(guest.findings("--device", DEVICE)) == ["not-bound"]
    found = guest.findings()
    assert list(found) == ["no-driver"]
    guest.shell(found["no-driver"]["fix"].split("`")[1] + "; udevadm settle")
    assert guest.findings() == {}
    guest.shell(f"echo 1 >{SYSFS}/d3cold_allowed")
    assert list(guest.findings()) == ["may-lose-power"]


@soak
@pytest.mark.parametrize("is_on_bus", [True, False])
def test_load_binds_the_card_where_no_rule_does(guest, tmp_path, is_on_bus):
    guest.plug_in(None)
    guest.shell("modprobe vfio-pci" + ("" if is_on_bus else f"; echo 1 >{SYSFS}/remove"))
    ended = jobs.load(guest, tmp_path, "aes-mixed", "--board", "acorn")
    assert ended.status == 0, ended.errors
    guest.shell("udevadm settle")
    assert guest.findings() == {}
    again = jobs.load(guest, tmp_path, "aes-mixed")
    assert f"{DEVICE} at {ADDRESS} already holds aes-mixed" in again.output
    assert guest.json("info")["build_id"] == "00000b17"


@soak
def test_load_takes_a_card_from_amds_driver_when_told_to(guest, tmp_path, xdma_module):
    if not xdma_module:
        pytest.skip("$XDMA_MODULE names no module")
    guest.plug_in("xdma")
    guest.shell("modprobe vfio-pci")
    for _ in ("programmed", "tested in place"):
        assert guest.json("devices")[0]["device"] == "xdma:0"
        assert f"{DEVICE} at" in jobs.load(guest, tmp_path, "aes-mixed", "--device", DEVICE).output
        guest.shell(f"""
            echo >{SYSFS}/driver_override; echo {ADDRESS} >{SYSFS}/driver/unbind
            echo {ADDRESS} >/sys/bus/pci/drivers/xdma/bind; udevadm settle""")
