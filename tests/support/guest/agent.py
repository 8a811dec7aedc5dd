"""Runs in the guest as root, and does what the tests ask through a serial port.

Python's imports take seconds there, so a command is usually forked from this process.
"""

import ctypes
import gc
import importlib
import io
import os
import pickle
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

from cipherpipe.catalogue.boards import boards
from cipherpipe.catalogue.designs import catalogue
from cipherpipe.cli import main

_SET_DUMPABLE = 4
PRELOADED = "cipherpipe.manage.doctor", "cipherpipe.manage.swap.load"


def port(name):
    """The node of a virtio serial port, once the kernel has learnt its name."""
    while True:
        for file in Path("/sys/class/virtio-ports").glob("*/name"):
            if file.read_text().strip() == name:
                return Path("/dev", file.parent.name)
        time.sleep(0.05)


def start(kind, arguments, account, memlock, variables):
    """`kind` is "command" for cipherpipe's, "python" for source code, or else "program"."""
    if not (pid := os.fork()):
        return _Child(kind, arguments, account, memlock, variables)
    return pid


def poll(pid):
    """Its status, output and errors if it has ended; "stopped" if it has just been; else None."""
    found, status = os.waitpid(pid, os.WNOHANG | os.WUNTRACED)
    if not found:
        return None
    if os.WIFSTOPPED(status):
        return "stopped"
    printed = [Path(f"/run/{pid}.{number}").read_text(errors="replace") for number in (1, 2)]
    return os.waitstatus_to_exitcode(status), *printed


def write(path, data):
    Path(path).write_bytes(data)


def read(path):
    return Path(path).read_bytes()


class _Child:
    def __init__(self, kind, arguments, account, memlock, variables):
        self._kind, self._arguments = kind, arguments
        os.setpgid(0, 0)
        for number in (1, 2):
            file = os.open(f"/run/{os.getpid()}.{number}", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            os.dup2(file, number)
            os.close(file)
        if memlock is not None:
            resource.setrlimit(resource.RLIMIT_MEMLOCK, (memlock, memlock))
        uid, groups = account
        os.setgroups(groups)
        os.setgid(uid)
        os.setuid(uid)
        ctypes.CDLL(None).prctl(_SET_DUMPABLE, 1)  # or /proc would hide it from its own user
        os.environ.update(variables)
        os.chdir("/tmp/work")

    def run(self):
        if self._kind == "command":
            sys.argv = ["cipherpipe", *self._arguments]
            sys.exit(main())
        elif self._kind == "python":
            exec(self._arguments, {"__name__": "__main__"})
        else:
            os.execvp(self._arguments[0], self._arguments)


def serve():
    """Returns only in a child, so that it ends as a Python program does, with its exit handlers."""
    calls = {call.__name__: call for call in (start, poll, write, read, os.kill)}
    with port("agent").open("rb+", buffering=0) as line:
        reader = io.BufferedReader(line, 1 << 16)
        reply = True, "ready"
        while True:
            data = memoryview(pickle.dumps(reply))
            while data:
                data = data[line.write(data) :]
            name, arguments = pickle.load(reader)
            try:
                reply = True, calls[name](*arguments)
            except Exception:
                reply = False, traceback.format_exc()
            if isinstance(reply[1], _Child):
                return reply[1]


if __name__ == "__main__":
    for name in PRELOADED:
        importlib.import_module(name)
    boards(), catalogue()  # read once, and not in every child
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Path("/jtag/cable0").symlink_to(port("jtag"))
    gc.freeze()  # so that a child does not copy every page as it ends
    serve().run()
