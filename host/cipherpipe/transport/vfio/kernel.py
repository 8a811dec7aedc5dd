"""A PCI device through the calls of <linux/vfio.h>: its regions, and its view of our memory."""

import contextlib
import ctypes
import errno
import fcntl
import io
import os
import struct
import subprocess
import threading
import time
from pathlib import Path

from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.files.drafts import closing
from cipherpipe.files.wording import trying_to
from cipherpipe.transport import pci
from cipherpipe.transport.base import DeadCard
from cipherpipe.transport.vfio import host
from cipherpipe.transport.vfio.host import Unfit
from cipherpipe.transport.xdma import BusyCard

CONFIG_REGION = 7  # regions 0 to 5 are the BARs

_BASE = ord(";") << 8 | 100
_GET_API_VERSION, _CHECK_EXTENSION, _SET_IOMMU = _BASE, _BASE + 1, _BASE + 2
_GROUP_GET_STATUS, _GROUP_SET_CONTAINER, _GROUP_GET_DEVICE_FD = _BASE + 3, _BASE + 4, _BASE + 6
_DEVICE_GET_REGION_INFO, _IOMMU_MAP_DMA, _IOMMU_UNMAP_DMA = _BASE + 8, _BASE + 13, _BASE + 14
_API_VERSION, _TYPE1_V2, _VIABLE, _READ_AND_WRITE = 0, 3, 1, 3

# Each begins with its own size and a word of flags.
_GROUP_STATUS = struct.Struct("II")
_REGION_INFO = struct.Struct("IIIIQQ")  # index, offset of capabilities, size, offset
_DMA_MAP = struct.Struct("IIQQQ")  # our address, the device's address, size
_DMA_UNMAP = struct.Struct("IIQQ")  # the device's address, size

_RETRY_SECONDS = 0.05

# These keep the GIL, unlike os.pread. An access takes a microsecond, and getting the GIL back from
# a busy thread takes 5 ms, in which the card would stand still.
_libc = ctypes.PyDLL(None, use_errno=True)
for _call in (_libc.pread, _libc.pwrite):
    _call.argtypes = ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_int64
    _call.restype = ctypes.c_ssize_t


class LostCard(BusyCard):
    """Nothing can be done with it until Linux has given it up."""


class Region:
    """A BAR or the configuration space.

    It is not mapped. The kernel makes each access exactly 32 bits wide and orders it after our
    writes to memory, and a card that is switched off gives an error in place of SIGBUS.
    """

    def __init__(self, device: io.FileIO, name: str, start: int, size: int) -> None:
        self._device, self.name, self._start, self.size = device, name, start, size

    def read_register(self, offset: int) -> int:
        word = ctypes.create_string_buffer(4)
        self._check(_libc.pread(_descriptor(self._device), word, 4, self._place(offset)))
        return int.from_bytes(word.raw, "little")

    def write_register(self, offset: int, value: int) -> None:
        word = value.to_bytes(4, "little")
        self._check(_libc.pwrite(_descriptor(self._device), word, 4, self._place(offset)))

    def _place(self, offset: int) -> int:
        if offset % 4 or not 0 <= offset < self.size:
            raise UsageError(f"register offset {offset:#x} is not a word within {self.size:#x}")
        return self._start + offset

    def _check(self, count: int) -> None:
        if count != 4:
            cause = os.strerror(ctypes.get_errno())
            raise DeviceError(
                f"cannot reach the registers of {self.name}: {cause}; run `cipherpipe doctor`"
            )


class PciDevice(contextlib.AbstractContextManager["PciDevice"]):
    """One process at a time can have it. Linux resets the card on opening and on closing.

    If another process has it, this waits `patience` seconds and then raises BusyCard.
    """

    def __init__(self, address: str, patience: float) -> None:
        self.name, self._address, self._owner = f"vfio:{address}", address, os.getpid()
        node = host.group_node(address)
        if pci.driver_of(address) != pci.VFIO_DRIVER:
            raise DeviceError(
                f"the card at {address} is not bound to {pci.VFIO_DRIVER}: "
                f"run `cipherpipe doctor --device {self.name}`"
            )
        _refuse_while_closing(address)
        with contextlib.ExitStack() as opened, trying_to(f"open {self.name}", DeviceError):
            self._container = opened.enter_context(_open_node(node.with_name("vfio")))
            group = opened.enter_context(_open_node(node, patience))
            if pci.has_lost_its_link(address):  # Linux would wait a minute for it after the reset
                raise DeadCard(self.name)
            self._confine(group, address)
            self._device = opened.enter_context(_open_device(group, address))
            self._files = opened.pop_all()

    def __exit__(self, *_: object) -> None:
        self.close()

    def region(self, index: int) -> Region:
        """A BAR that the card lacks has the size 0."""
        info = bytearray(_REGION_INFO.pack(_REGION_INFO.size, 0, index, 0, 0, 0))
        with trying_to(f"find the registers of {self.name}", DeviceError):
            fcntl.ioctl(_descriptor(self._device), _DEVICE_GET_REGION_INFO, info)
        *_, size, start = _REGION_INFO.unpack(info)
        return Region(self._device, self.name, start, size)

    def map(self, address: int, card_address: int, size: int) -> None:
        """Lock whole pages, and let the card read and write them. Raises OSError."""
        request = _DMA_MAP.pack(_DMA_MAP.size, _READ_AND_WRITE, address, card_address, size)
        fcntl.ioctl(_descriptor(self._container), _IOMMU_MAP_DMA, bytearray(request))

    def unmap(self, card_address: int, size: int) -> None:
        request = _DMA_UNMAP.pack(_DMA_UNMAP.size, 0, card_address, size)
        fcntl.ioctl(_descriptor(self._container), _IOMMU_UNMAP_DMA, bytearray(request))

    def close(self) -> None:
        """In a forked child this only drops its copies, and the card stays as the parent has it."""
        is_ours = not self._device.closed and os.getpid() == self._owner
        if is_ours and pci.has_lost_its_link(self._address):
            self._close_in_background()
        self._files.close()

    def _close_in_background(self) -> None:
        """After the last close, Linux waits minutes for a lost card to come out of its reset.

        Not even an exit or SIGKILL cuts that short, so a process of its own is left to do it.
        Opening the group would wait as long, so that process also holds a lock that warns of it.
        """
        with (
            contextlib.suppress(OSError, RuntimeError),  # then this process has to wait
            closing(os.open(host.group_folder(self._address), os.O_RDONLY)) as lock,
        ):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            keeper = subprocess.Popen(
                ["/bin/sh", "-c", "read line; exec >&-"],
                stdin=subprocess.PIPE,
                stdout=self._device,
                stderr=lock,
                cwd="/",
                env={},
                start_new_session=True,
            )
            self._files.close()
            threading.Thread(target=keeper.communicate, name="vfio-closing", daemon=True).start()

    def _confine(self, group: io.FileIO, address: str) -> None:
        """Put the card behind the IOMMU, where it sees no memory until some is mapped."""
        container = self._container
        is_known = fcntl.ioctl(container, _GET_API_VERSION) == _API_VERSION
        if not is_known or not fcntl.ioctl(container, _CHECK_EXTENSION, _TYPE1_V2):
            raise Unfit("no-iommu", "VFIO has no type 1 IOMMU; `sudo modprobe vfio_iommu_type1`")
        status = bytearray(_GROUP_STATUS.pack(_GROUP_STATUS.size, 0))
        fcntl.ioctl(group, _GROUP_GET_STATUS, status)
        if not _GROUP_STATUS.unpack(status)[1] & _VIABLE:
            raise host.shared_group(address)
        fcntl.ioctl(group, _GROUP_SET_CONTAINER, struct.pack("i", container.fileno()))
        try:
            fcntl.ioctl(container, _SET_IOMMU, _TYPE1_V2)
        except PermissionError:
            raise Unfit(
                "unsafe-iommu",
                f"Linux will not let a program drive {address}, and dmesg says why; it usually "
                "needs interrupt remapping to be turned on in the firmware",
            ) from None


def _refuse_while_closing(address: str) -> None:
    try:
        with pci.locked(host.group_folder(address), shared=True, refusal=""):
            pass
    except BusyCard:
        raise LostCard(
            f"the card at {address} has lost its link, and Linux is still waiting for it; "
            "try again in up to 3 minutes"
        ) from None


def _open_node(path: Path, patience: float = 0) -> io.FileIO:
    deadline = time.monotonic() + patience
    while True:
        try:
            return io.FileIO(path, "r+")
        except PermissionError:
            message = f"you may not open {path}; run `cipherpipe doctor`"
            raise Unfit("no-permission", message) from None
        except FileNotFoundError:
            message = f"there is no {path}; give a container /dev/vfio/vfio and the group's node"
            raise Unfit("no-nodes", message) from None
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            if time.monotonic() >= deadline:
                raise BusyCard(
                    f"the card is busy: another process has {path} open; try again when it is done"
                ) from None
        time.sleep(_RETRY_SECONDS)


def _open_device(group: io.FileIO, address: str) -> io.FileIO:
    # The call lasts as long as the reset, so Ctrl-C may well come in it. No Python code may run
    # before a file owns the descriptor, or the card would stay busy until the process ends.
    name = bytearray(address.encode() + b"\0")
    return next(map(io.FileIO, map(fcntl.ioctl, [group], [_GROUP_GET_DEVICE_FD], [name]), ["r+"]))


def _descriptor(file: io.FileIO) -> int:
    if file.closed:
        raise UsageError("the card is closed")
    return file.fileno()
