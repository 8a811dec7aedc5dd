"""The guest's first file system, and QEMU's command line."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import cipherpipe
from support import ROOT
from support.emulator.user import STAND_INS

USER = os.getuid() or 1000  # who can read the host's files, whatever the umask
GROUP = 900
PORT_SLOT = 9

_PACKAGE = Path(cipherpipe.__file__).parent
_HERE = Path(__file__).parent
_KERNEL_LINE = "console=ttyS0 panic=-1 quiet mitigations=off cryptomgr.notests no_timer_check"


def shares():
    """The host's folders that the guest sees, read-only and at their own paths."""
    wanted = "/usr", sys.base_prefix, sys.prefix, ROOT, _PACKAGE
    folders = {Path(folder).resolve() for folder in wanted}
    return sorted(each for each in folders if not folders & set(each.parents))


def make_initramfs(root, folder, xdma_module):
    tree, python = folder / "initramfs", Path(sys.prefix).resolve() / "bin/python"
    shutil.copytree(
        root / "lib/modules", tree / "lib/modules", ignore=lambda *_: ["build", "source"]
    )
    copies = {
        "busybox": root / "bin/busybox",
        "init": _HERE / "init.sh",
        "udev/udevadm": root / "bin/udevadm",
        "udev/libkmod.so.2": root / "usr/lib/x86_64-linux-gnu/libkmod.so.2",
        "etc/udev/rules.d/70-cipherpipe.rules": _PACKAGE / "70-cipherpipe.rules",
        "71-cipherpipe-vfio.rules": _PACKAGE / "71-cipherpipe-vfio.rules",
        **({"xdma.ko": xdma_module} if xdma_module else {}),
    }
    variables = {
        "PATH": f"{STAND_INS}:/tools:/usr/bin:/udev",
        "PYTHONPATH": _PACKAGE.resolve().parent,
        "PYTHONDONTWRITEBYTECODE": 1,
        "LD_LIBRARY_PATH": f"/udev:{Path(sys.base_prefix).resolve()}/lib",
        "CIPHERPIPE_SYSROOT": "/",  # where the programmer's stand-in finds its cable
        "STAND_IN_LOG": "/dev/null",
    }
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    agent = shlex.join([str(python), "-P", str(_HERE / "agent.py")])
    texts = {
        "shares": "".join(f"{share}\n" for share in shares()),
        "etc/passwd": f"root:x:0:0::/tmp/root:/bin/sh\nuser:x:{USER}:{USER}::/tmp/user:/bin/sh\n",
        "etc/group": f"root:x:0:\ncipherpipe:x:{GROUP}:user\n",
        "agent.sh": f"export {exports}\n{agent}\n",
    }
    for name, content in (copies | texts).items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(content.encode() if name in texts else content.read_bytes())
    names = [Path(), *(path.relative_to(tree) for path in sorted(tree.rglob("*")))]
    for name in names:
        (tree / name).chmod(0o755 if name.suffix != ".rules" else 0o644)
    with (folder / "initramfs.cpio").open("wb") as archive:
        pack = [root / "bin/busybox", "cpio", "-o", "-H", "newc", "-R", "0:0"]
        listing = "\n".join(map(str, names)).encode()
        subprocess.run(pack, cwd=tree, input=listing, stdout=archive, check=True)
    shutil.rmtree(tree)


def qemu_command(root, folder, sockets, kernel_options, devices):
    """`sockets` has a descriptor for each of card, qtest, agent and jtag."""
    [kernel] = root.glob("boot/vmlinuz*")
    options = [
        # No KVM and no network. With two threads, QEMU 7.2 drops accesses to the card.
        "-nodefaults -no-user-config -nic none -display none -no-reboot",
        "-accel tcg,thread=single -cpu Westmere -smp 1 -m 1G",
        "-object memory-backend-memfd,id=ram,size=1G,share=on -machine q35,memory-backend=ram",
        "-device intel-iommu,intremap=on",
        *(f"-chardev socket,id={name},fd={sockets[name]}" for name in ("qtest", "agent", "jtag")),
        "-object qtest,id=tester,chardev=qtest,log=none",
        # Without ACS, a further function at the port's address shares the card's IOMMU group.
        "-device pcie-root-port,id=rp0,chassis=1,x-speed=5,x-width=4,"
        f"addr={PORT_SLOT}.0,multifunction=on,disable-acs={'on' if devices else 'off'}",
        *(f"-device {device}" for device in devices),
        f"-device x-pci-proxy-dev,id=card,bus=rp0,fd={sockets['card']}",
        "-device virtio-serial-pci",
        *(f"-device virtserialport,chardev={name},name={name}" for name in ("agent", "jtag")),
    ]
    command = [root / "usr/bin/qemu-system-x86_64", *" ".join(options).split()]
    for number, share in enumerate(shares()):
        path, tag = str(share).replace(",", ",,"), f"mount_tag=share{number}"
        command += (
            "-virtfs",
            f"local,path={path},{tag},security_model=none,multidevs=remap,readonly=on",
        )
    for firmware in ("usr/share/qemu", "usr/share/seabios"):
        command += "-L", root / firmware
    return [
        *command,
        *("-serial", f"file:{folder}/console.log"),
        *("-kernel", kernel, "-initrd", folder / "initramfs.cpio"),
        *("-append", f"{_KERNEL_LINE} {kernel_options}"),
    ]
