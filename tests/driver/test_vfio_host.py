"""What sysfs alone tells of a card for VFIO. tests/guest has all that needs a kernel."""

import dataclasses
import re

import pytest

from cipherpipe import DeviceError, UsageError
from cipherpipe.catalogue.boards import boards
from cipherpipe.catalogue.designs import find_design
from cipherpipe.device.device import peek
from cipherpipe.device.locate import Real, locate
from cipherpipe.manage.doctor import UDEV_RULE, examine
from cipherpipe.manage.doctor_host import VFIO_RULE
from cipherpipe.manage.swap import bus
from cipherpipe.manage.swap.claim import vfio_holders
from cipherpipe.manage.swap.load import plan_load
from cipherpipe.manage.swap.reprogram import Settings
from cipherpipe.manage.swap.target import find_target
from cipherpipe.transport import pci
from support import ROOT
from support.emulator.fpga import Contents

ADDRESS = "0000:01:00.0"
BOUND = {"contents": Contents(None), "driver": "vfio-pci"}


def put_in_group(machine, number, name=None):
    (group := machine.root / f"sys/kernel/iommu_groups/{number}").mkdir(parents=True)
    (pci.device_folder(ADDRESS) / "iommu_group").symlink_to(group)
    if name:
        (group / "name").write_text(f"{name}\n")


def troubles():
    return [finding.code for finding in examine("auto") if finding.level != "ok"]


def test_a_card_that_vfio_pci_has_is_found_by_every_name(lay_out):
    lay_out(BOUND, module=None)
    names = "auto", "01:00.0", f"vfio:{ADDRESS}", " VFIO:01:00.0"
    assert {locate(name) for name in names} == {Real(f"vfio:{ADDRESS}", None, ADDRESS, vfio=True)}
    with pytest.raises(DeviceError, match=r"there is no PCI device 0000:09:00\.0"):
        locate("vfio:09:00.0")
    for name in ("vfio", "vfio:", "vfio:0", f"vfio:vfio:{ADDRESS}"):
        with pytest.raises(UsageError, match="unknown device"):
            locate(name)


def test_no_iommu_mode_is_refused_before_any_node_is_opened(lay_out):
    put_in_group(lay_out(BOUND, module=None), 0, "vfio-noiommu")
    with pytest.raises(DeviceError, match="in no-IOMMU mode"):
        peek(locate("auto"))
    assert troubles() == ["no-iommu"]


def test_a_container_that_lacks_the_nodes_is_told_so(lay_out):
    put_in_group(lay_out(BOUND, module=None), 7)
    assert troubles() == ["no-nodes"]


def test_secure_boot_does_not_stand_in_its_way(lay_out):
    put_in_group(lay_out(BOUND, module=None, locked_down=True), 7)
    [lockdown] = [finding for finding in examine("auto") if finding.code == "lockdown"]
    assert "insmod" not in lockdown.message


def test_holders_are_those_of_the_cards_own_group(lay_out):
    put_in_group(machine := lay_out(BOUND), 1)
    machine.add_process(5, "qemu", has_open=machine.root / "dev/vfio/1")
    machine.add_process(6, "other", has_open=machine.root / "dev/vfio/12")
    assert vfio_holders(ADDRESS) == ["process 5 (qemu)"]


def test_another_device_that_vfio_pci_has_is_neither_opened_nor_removed(lay_out):
    lay_out(BOUND | {"contents": Contents(None, pci_id=(0x144D, 0xA808))})
    assert pci.find_slots() == []
    with pytest.raises(DeviceError, match="not ours"):
        peek(locate(f"vfio:{ADDRESS}"))
    with pytest.raises(DeviceError, match="in use by the driver vfio-pci"):
        bus.check_removable(ADDRESS)


def test_after_a_swap_a_card_gets_the_driver_that_it_had_or_that_is_named(lay_out):
    for card, device, driver in [
        (BOUND, "auto", "vfio-pci"),
        (Contents(None), "auto", "xdma"),
        (Contents(None), f"vfio:{ADDRESS}", "vfio-pci"),
        (None, f"vfio:{ADDRESS}", "vfio-pci"),
        (None, ADDRESS, "xdma"),
    ]:
        lay_out(card)
        assert find_target(device, "acorn").driver == driver


def test_load_leaves_a_card_with_its_driver_if_vfio_cannot_have_it(workshop):
    machine = workshop(Contents())
    (machine.root / "sys/bus/pci/drivers/vfio-pci").mkdir()
    target = dataclasses.replace(find_target("auto", None), vfio=True)
    with pytest.raises(DeviceError, match="no IOMMU serves"):
        plan_load(find_design("aes-mixed"), target, Settings())
    assert machine.events == []


def test_both_udev_rules_name_every_board():
    devices = {board.pci_device for board in boards().values()}
    given_out = re.findall(r"PCI_ID=10EE:([0-9A-F]{4})", UDEV_RULE.read_text())
    [bound] = re.findall(r'ATTR\{device\}=="([0-9a-fx|]+)"', VFIO_RULE.read_text())
    assert {int(each, 16) for each in given_out} == devices
    assert {int(each, 16) for each in bound.split("|")} == devices


def test_the_guide_lists_every_code_of_a_finding():
    sources = [*ROOT.glob("host/cipherpipe/manage/*.py"), *ROOT.glob("host/*/transport/vfio/*.py")]
    text = "".join(path.read_text() for path in sources)
    codes = set(re.findall(r'(?:Finding|Unfit|from_error)\(\s*"([a-z-]+)"', text))
    guide = (ROOT / "docs/bring-up.md").read_text()
    assert "shared-group" in codes
    assert {code for code in codes if f"`{code}`" not in guide} == set()
