"""QEMU, a kernel and a few programs, unpacked from Debian's packages. Nothing is installed."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

import filelock

from cipherpipe.catalogue.rtl import digest
from support import BUILD

FOLDER = BUILD / "guest"

_WITH_DEPENDENCIES = "qemu-system-x86", "qemu-system-common", "qemu-system-data", "seabios"
_ALONE = "busybox-static", "kmod", "libkmod2", "udev"  # udev would bring all of systemd
_MODULES = "vfio*", "irqbypass*", "virtio*", "9p*", "netfs*", "fscache*"


class Unavailable(Exception):
    """This machine cannot make the guest."""


def unpacked(release=None):
    """The folder that has them, with that release of Linux or else Debian's current one."""
    system = platform.freedesktop_os_release()
    if (system["ID"], system.get("VERSION_ID"), platform.machine()) != ("debian", "12", "x86_64"):
        # Debian 13's QEMU 10.0 crashes when it starts this machine without KVM.
        raise Unavailable("the guest is made from the packages of Debian 12 for x86-64")
    FOLDER.mkdir(parents=True, exist_ok=True)
    folder = FOLDER / f"{release or 'current'}-{digest([Path(__file__)])[:8]}"
    with filelock.FileLock(FOLDER / "lock"):
        if not folder.exists():
            shutil.rmtree(scratch := FOLDER / "scratch", ignore_errors=True)
            _unpack(_download(scratch, release), scratch / "root")
            (scratch / "root").rename(folder)
            shutil.rmtree(scratch)
    return folder


def release_of(module):
    """The release of Linux that a module was built for."""
    if not (match := re.search(rb"vermagic=(\S+)", module.read_bytes())):
        raise ValueError(f"{module} is not an uncompressed kernel module")
    return match[1].decode()


def libraries(root):
    """For LD_LIBRARY_PATH."""
    return f"{root}/usr/lib/x86_64-linux-gnu:{root}/lib/x86_64-linux-gnu"


def _download(scratch, release):
    archives, lists = scratch / "archives", scratch / "lists"
    for folder in (archives, lists):
        (folder / "partial").mkdir(parents=True)
    private = [f"-oDir::Cache={scratch}", "-oDebug::NoLocking=1", "-oAcquire::Languages=none"]
    try:
        _fetch(archives, private, release)
    except Unavailable:  # the machine's lists of packages are missing, or out of date
        private.append(f"-oDir::State::Lists={lists}")
        update = subprocess.run(["apt-get", *private, "update"], capture_output=True, text=True)
        try:
            _fetch(archives, private, release)  # the update may fail only for some other source
        except Unavailable as error:
            raise Unavailable(f"{error}\n{update.stderr[-500:]}".strip()) from None
    return sorted(archives.glob("*.deb"))


def _fetch(archives, options, release):
    def apt(program, *arguments):
        command = [program, *options, *arguments]
        result = subprocess.run(command, cwd=archives, capture_output=True, text=True)
        if result.returncode:
            raise Unavailable(f"apt cannot fetch the guest's packages: {result.stderr[-500:]}")
        return result.stdout

    release = (
        release
        or re.findall(r"linux-image-(\d\S+)", apt("apt-cache", "depends", "linux-image-amd64"))[0]
    )
    only_download = "-qqy", "--download-only", "--reinstall", "--no-install-recommends"
    apt("apt-get", "install", *only_download, *_WITH_DEPENDENCIES)
    apt("apt-get", "download", "-qq", *_ALONE, f"linux-image-{release}")


def _unpack(packages, root):
    root.mkdir()
    for package in packages:
        wanted = []
        if package.name.startswith("linux-image"):
            wanted = ["./boot/vmlinuz*", "*/modules.*", *(f"*/{name}.ko*" for name in _MODULES)]
        with subprocess.Popen(
            ["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE
        ) as deb:
            extract = ["tar", "-x", "--no-same-owner", "-C", root, "--wildcards", *wanted]
            subprocess.run(extract, stdin=deb.stdout, check=True)
    [modules] = (root / "lib/modules").iterdir()
    subprocess.run(
        ["depmod", "-b", root, modules.name],
        executable=root / "bin/kmod",
        env={"LD_LIBRARY_PATH": libraries(root)},
        check=True,
        capture_output=True,  # it warns of what the modules that were left out would have given
    )
