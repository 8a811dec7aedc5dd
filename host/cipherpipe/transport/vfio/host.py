"""What VFIO needs of the host: an IOMMU, the card's group to itself, and memory to lock."""

import re
import resource
from pathlib import Path

from cipherpipe.errors import DeviceError
from cipherpipe.transport import pci

USUAL_LIMIT = 8 << 20  # of locked memory, since Linux 5.16
RAISE_THE_LIMIT = (
    "add `@cipherpipe - memlock unlimited` to /etc/security/limits.conf and log in again, or give "
    "a service LimitMEMLOCK=infinity, or a container --ulimit memlock=-1"
)

# By the least limit. A link's six buffers take about half of it, which leaves room for a second
# card or for the caller's own buffers.
_CHUNK_BYTES = {80 << 20: 4 << 20, 16 << 20: 1 << 20, USUAL_LIMIT: 512 << 10, 0: 256 << 10}
_CAP_IPC_LOCK = 14
_HARMLESS_DRIVERS = (None, pci.VFIO_DRIVER, "pcieport", "pci-stub")


class Unfit(DeviceError):
    """Its arguments are `doctor`'s code for the cause, and the message."""

    @property
    def code(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return str(self.args[1])


def group_folder(address: str) -> Path:
    return pci.device_folder(address) / "iommu_group"


def group_node(address: str) -> Path:
    """The node of the card's IOMMU group. Raises Unfit unless an IOMMU confines the card."""
    group = group_folder(address)
    remedy = "turn on VT-d or AMD-Vi in the firmware, and boot an Intel host with intel_iommu=on"
    if not group.exists():
        raise Unfit("no-iommu", f"no IOMMU serves {address}, and VFIO needs one; {remedy}")
    if pci.read_attribute(group / "name") == "vfio-noiommu":
        message = f"VFIO has {address} in no-IOMMU mode, where the card could write to any memory"
        raise Unfit("no-iommu", f"{message}; {remedy}")
    return pci.system_path("dev/vfio", group.resolve().name)


def shared_group(address: str) -> Unfit:
    members = pci.names_in(group_folder(address) / "devices")
    drivers = {member: pci.driver_of(member) for member in members}
    others = [f"{at} ({name})" for at, name in drivers.items() if name not in _HARMLESS_DRIVERS]
    return Unfit(
        "shared-group",
        f"the IOMMU cannot tell {address} from {', '.join(others) or 'a device that is in use'}; "
        "move the card to another slot, or use XDMA's driver",
    )


def memory_limit() -> int | None:
    """How many bytes this process may lock, which mapping them for a card does. None: any."""
    status = pci.read_attribute(Path("/proc/self/status"), 1 << 20) or ""
    capabilities = re.search(r"CapEff:\s*([0-9a-f]+)", status)
    limit, _ = resource.getrlimit(resource.RLIMIT_MEMLOCK)
    is_exempt = capabilities and int(capabilities[1], 16) >> _CAP_IPC_LOCK & 1
    return None if is_exempt or limit == resource.RLIM_INFINITY else limit


def chunk_bytes(limit: int | None) -> int:
    """The size of a batch, under that limit."""
    return max(size for least, size in _CHUNK_BYTES.items() if limit is None or limit >= least)


def limit_in_words() -> str:
    limit, _ = resource.getrlimit(resource.RLIMIT_MEMLOCK)
    size = "" if limit == resource.RLIM_INFINITY else f" of {limit >> 10} KiB"
    return f"the locked-memory limit{size}"
