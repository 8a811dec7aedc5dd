"""Hosts on which VFIO would not be safe. Each takes a boot of its own."""

import pytest

from support.guest import ADDRESS, WITH_IOMMU, boot, booted

pytestmark = pytest.mark.soak

NEIGHBOUR = f"0000:00:{boot.PORT_SLOT:02x}.1"


def test_a_host_without_an_iommu(tmp_path):
    with booted(tmp_path, "intel_iommu=off") as guest:
        guest.plug_in("vfio")
        found = guest.findings()
        assert list(found) == ["no-iommu"] and "intel_iommu=on" in found["no-iommu"]["fix"]
        assert "no IOMMU serves" in guest.refusal("info", "--device", f"vfio:{ADDRESS}")


def test_a_group_that_is_shared_and_interrupts_that_are_not_remapped(tmp_path):
    neighbour = f"virtio-rng-pci,addr={boot.PORT_SLOT}.1"
    with booted(tmp_path, f"{WITH_IOMMU} intremap=off", devices=[neighbour]) as guest:
        guest.plug_in("vfio")
        found = guest.findings()
        assert list(found) == ["shared-group"]
        assert found["shared-group"]["message"].endswith(f"from {NEIGHBOUR} (virtio-pci)")
        guest.shell(f"echo {NEIGHBOUR} >/sys/bus/pci/drivers/virtio-pci/unbind")
        assert list(guest.findings()) == ["unsafe-iommu"]
        assert "interrupt remapping" in guest.refusal("selftest")
