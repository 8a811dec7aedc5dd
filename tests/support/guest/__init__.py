"""A QEMU guest with a real Linux, whose PCI card is our RTL. docs/vfio.md describes it."""

import contextlib
import json
import os
import pickle
import signal
import socket
import subprocess
import textwrap
import time
import warnings
from typing import NamedTuple

import pytest

from support.emulator.fpga import Contents
from support.guest import boot, packages
from support.guest.card import Card
from support.guest.iommu import Iommu
from support.guest.proxy import Proxy

ADDRESS, BUS = "0000:01:00.0", 1
SYSFS = f"/sys/bus/pci/devices/{ADDRESS}"
WORK = "/tmp/work"  # where every process starts
WITH_IOMMU = "intel_iommu=on iommu.strict=1"
PATIENCE = 180  # seconds

_BOOTS = 10  # QEMU 7.2 may crash at the moment when Linux turns the IOMMU on, 2 s into a boot
_ACCOUNTS = {"root": (0, []), "user": (boot.USER, [boot.GROUP]), "outsider": (boot.USER, [])}


class Ended(NamedTuple):
    status: int
    output: str
    errors: str


class Guest:
    """A process is run by the account `who`, under `memlock` bytes or the kernel's own limit.

    "user" is in the group of the udev rule, and "outsider" is not.
    """

    def __init__(self, card, line, console):
        self.console = console  # the path of what the kernel has printed
        self.card, self._line, self._reader = card, line, line.makefile("rb")
        self._running = set()
        line.settimeout(PATIENCE)
        assert self._reply() == "ready"

    def start(self, *arguments, kind="command", who="user", memlock=None):
        variables = {"HOME": f"/tmp/{'root' if who == 'root' else 'user'}"}
        what = textwrap.dedent(arguments[0]) if kind == "python" else [*map(str, arguments)]
        pid = self._ask("start", kind, what, _ACCOUNTS[who], memlock, variables)
        self._running.add(pid)
        return pid

    def wait(self, pid):
        """Returns how it ended, or "stopped"."""
        if (state := self.until(lambda: self._ask("poll", pid))) == "stopped":
            return state
        self._running.remove(pid)
        return Ended(*state)

    def wait_while_running(self, pid, condition):
        def is_met():
            if ended := self._ask("poll", pid):
                self._running.remove(pid)
                pytest.fail(f"the process ended too soon: {ended}")
            return condition()

        self.until(is_met)

    def kill(self, pid, number):
        self._ask("kill", pid, number)

    def run(self, *arguments, **options):
        return self.wait(self.start(*arguments, **options))

    def output(self, *arguments, **options):
        ended = self.run(*arguments, **options)
        assert ended.status == 0, ended.errors + ended.output
        return ended.output

    def json(self, *arguments, **options):
        return json.loads(self.output(*arguments, "--json", **options))

    def refusal(self, *arguments, **options):
        """Check that it fails as a device error, in one line, and return the line."""
        ended = self.run(*arguments, **options)
        assert (ended.status, len(ended.errors.splitlines())) == (4, 1), ended
        return ended.errors

    def findings(self, *arguments, **options):
        """All that `doctor` does not find in order, by code."""
        found = json.loads(self.run("doctor", "--json", *arguments, **options).output)["findings"]
        return {finding["code"]: finding for finding in found if finding["level"] != "ok"}

    def shell(self, script, who="root"):
        return self.output("sh", "-ec", script, kind="program", who=who)

    def python(self, source, **options):
        return self.output(source, kind="python", **options)

    def write(self, name, data):
        self._ask("write", f"{WORK}/{name}", data)

    def read(self, name):
        return self._ask("read", f"{WORK}/{name}")

    def plug_in(self, driver, contents=None):
        """Start afresh: no process, no file, and a sound card that udev or AMD's module binds."""
        self.card.mend()
        for pid in list(self._running):  # as a test that failed may leave them
            self.kill(pid, signal.SIGKILL)
            self.wait(pid)
        self.shell(f"""
            [ ! -e {SYSFS} ] || echo 1 >{SYSFS}/remove
            rm -rf {WORK}/* /tmp/root/.cache /tmp/user/.cache
            [ ! -e /sys/module/xdma ] || rmmod xdma
            [ {driver} != xdma ] || insmod /xdma.ko""")
        self._set_binding_rule(driver == "vfio")
        self.card.program(contents or Contents())
        self.shell("echo 1 >/sys/bus/pci/rescan; udevadm settle")
        self.card.core.refused.clear()

    def _set_binding_rule(self, is_wanted):
        """udev is started again, since it can miss a rule that comes and goes so quickly."""
        name, folder = "71-cipherpipe-vfio.rules", "/etc/udev/rules.d"
        if (name in self.shell(f"ls {folder}")) != is_wanted:
            change = f"cp /{name} {folder}" if is_wanted else f"rm {folder}/{name}"
            self.shell(f"""
                udevadm settle; udevadm control --exit
                while pidof systemd-udevd; do sleep 0.1; done
                {change}; systemd-udevd --daemon
                until udevadm control --ping; do sleep 0.1; done""")

    @staticmethod
    def until(condition):
        start = time.monotonic()
        while not (value := condition()):
            waited = time.monotonic() - start
            assert waited < PATIENCE, "the guest did not get there in time"
            time.sleep(min(0.02 + waited / 10, 0.25))
        return value

    def _ask(self, name, *arguments):
        self._line.sendall(pickle.dumps((name, arguments)))
        return self._reply()

    def _reply(self):
        went_well, value = pickle.load(self._reader)
        assert went_well, value
        return value


class _Crash(Exception):
    pass


@contextlib.contextmanager
def booted(folder, kernel_options=WITH_IOMMU, xdma_module=None, devices=()):
    """No driver has the card yet. On a machine that cannot, it skips the test, but fails in CI."""
    try:
        root = packages.unpacked(xdma_module and packages.release_of(xdma_module))
    except packages.Unavailable as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    boot.make_initramfs(root, folder, xdma_module)
    with contextlib.ExitStack() as stack:
        for boots_left in reversed(range(_BOOTS)):
            try:
                guest = stack.enter_context(_running(root, folder, kernel_options, devices))
                break
            except _Crash as crash:
                assert boots_left, crash
                warnings.warn(f"{crash}; booting again", stacklevel=1)
        yield guest


@contextlib.contextmanager
def _running(root, folder, kernel_options, devices):
    with contextlib.ExitStack() as stack:
        ours, theirs = {}, {}
        for name in ("card", "qtest", "agent", "jtag"):
            ours[name], theirs[name] = map(stack.enter_context, socket.socketpair())
        iommu = Iommu(ours["qtest"].makefile("rwb", buffering=0), BUS)
        card = Card(iommu, Contents())
        descriptors = {name: end.fileno() for name, end in theirs.items()}
        command = boot.qemu_command(root, folder, descriptors, kernel_options, devices)
        qemu = subprocess.Popen(
            ["setpriv", "--pdeathsig=KILL", *command],  # so that it ends even if we are killed
            env={"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": packages.libraries(root)},
            pass_fds=descriptors.values(),
        )
        for end in theirs.values():
            end.close()
        proxy = Proxy(card, iommu, ours["card"], ours["jtag"])
        proxy.start()
        stack.callback(proxy.join)
        stack.callback(qemu.wait)
        stack.callback(qemu.kill)
        try:
            guest = Guest(card, ours["agent"], folder / "console.log")
        except (EOFError, ConnectionError):
            if (status := qemu.wait(PATIENCE)) < 0:
                raise _Crash(f"QEMU died of signal {-status} as it booted") from None
            console = (folder / "console.log").read_text(errors="replace")
            pytest.fail(f"QEMU ended with status {status} as it booted:\n{console}")
        yield guest
    assert not proxy.failure
