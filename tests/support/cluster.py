"""A scheduler and workers, each a process of its own on 127.0.0.1."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

from cipherpipe.cluster.credentials import new_credentials
from support import ROOT, command

MEMBER = ROOT / "tests" / "support" / "cluster_member.py"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def tls_file(path, days=1):
    path.write_bytes(new_credentials(days))
    path.chmod(0o600)
    return path


class Site:
    def __init__(self, folder):
        self.folder, self.tls = folder, tls_file(folder / "cluster.pem")
        self.processes, self.addresses = {}, {}
        self.environment = command.environment(CIPHERPIPE_TLS=self.tls, TMPDIR=folder)
        self.forget()

    @property
    def address(self):
        return self.addresses["scheduler"]

    def start(self, name, *arguments):
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-P", MEMBER, self.folder, name, *map(str, arguments)],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        return self.processes[name]

    def serve(self, name, *arguments):
        self.addresses[name] = self.start(name, "cluster", *arguments).stdout.readline().strip()
        assert self.addresses[name].startswith("tls://127.0.0.1:"), self.read(name, "log")

    def add_worker(self, name, *options):
        self.serve(name, "worker", self.address, "--jobs", 1, *options)

    def run(self, *arguments):
        """A command, to its end: its status, its output and its lines on standard error."""
        output, _ = (process := self.start("command", *arguments)).communicate(timeout=600)
        return process.returncode, output, self.read("command", "log")

    def read(self, name, kind):
        path = self.folder / f"{name}.{kind}"
        return path.read_text().splitlines() if path.exists() else []

    def script(self, **scripts):
        for name, words in scripts.items():
            (self.folder / f"{name}.script").write_text(words)

    def release(self):
        (self.folder / "go").touch()

    def forget(self):
        """All of earlier tests. This one works in the current folder."""
        (self.folder / "next").symlink_to(Path.cwd())
        (self.folder / "next").replace(self.folder / "test")
        for pattern in "*.script", "*.parts", "*.events", "*.pid", "go", "own-*":
            for path in self.folder.glob(pattern):
                path.unlink()

    def stop(self, name):
        with self.processes.pop(name) as process:
            process.kill()


@contextlib.contextmanager
def running(folder):
    site = Site(folder)
    try:
        site.serve("scheduler", "scheduler", "--listen", "127.0.0.1:0")
        yield site
    finally:
        for name in list(site.processes):
            site.stop(name)
    assert [path.read_text() for path in folder.glob("*.outside")] == []
