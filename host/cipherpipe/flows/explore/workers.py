"""Measuring points side by side, each in a process of its own, so that each can fail alone.

A pool of processes would not do: the loss of one breaks it, and it leaves their tools running.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

BYTES_A_JOB = 3 << 30  # an allowance: small cores need far less

_COMMAND = sys.executable, "-P", "-m", "cipherpipe.flows.explore.point"
_POLL_SECONDS = 0.1


class Point(NamedTuple):
    design: str
    target: str


class Outcome(NamedTuple):
    point: Point
    figures: dict[str, Any] | None
    failure: str  # in one line: the cause, should it give no fresh result
    log: str


def usual_jobs() -> int:
    return max(1, min(len(os.sched_getaffinity(0)), free_memory() // BYTES_A_JOB))


def free_memory(root: Path = Path("/")) -> int:
    """In bytes: what the kernel can give, or what a container's limit leaves if that is less."""
    amounts = []
    with contextlib.suppress(OSError, ValueError):
        amounts.append(1024 * _entry(root / "proc/meminfo", "MemAvailable:"))
    with contextlib.suppress(OSError, ValueError):  # as for a limit of "max"
        group = root / "sys/fs/cgroup"
        amounts.append(
            int((group / "memory.max").read_text()) - _entry(group / "memory.stat", "anon")
        )
    return min(amounts, default=BYTES_A_JOB)


def measure_all(
    points: Sequence[Point], jobs: int, is_wanted: Callable[[], bool] = lambda: True
) -> Generator[Outcome, None, None]:
    """Each outcome as it comes. Closing this ends the processes that are still at work."""
    waiting, working = list(points), list[_Worker]()
    try:
        while (waiting or working) and is_wanted():
            # One point may always run, however little memory there is.
            if waiting and len(working) < jobs and (not working or free_memory() >= BYTES_A_JOB):
                working.append(_Worker(waiting.pop(0)))
            for worker in [worker for worker in working if worker.has_ended()]:
                outcome = worker.outcome()
                working.remove(worker)
                yield outcome
            time.sleep(_POLL_SECONDS)
    finally:
        for worker in working:
            worker.close()


class _Worker:
    def __init__(self, point: Point) -> None:
        self._point = point
        with contextlib.ExitStack() as files:
            self._output, self._log = (
                files.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
                for _ in range(2)
            )
            self._process = subprocess.Popen(
                [*_COMMAND, *point],
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=self._log,
                process_group=0,
            )
            self._files = files.pop_all()

    def has_ended(self) -> bool:
        """It is not reaped yet, so its group's number cannot become another's."""
        return bool(os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))

    def outcome(self) -> Outcome:
        output, log = _text_of(self._output), _text_of(self._log)
        self.close()
        if (status := self._process.returncode) == 0:
            return Outcome(self._point, json.loads(output), "", log)
        if status < 0:
            failure = f"it was ended by signal {-status}: if memory ran out, give fewer --jobs"
        else:
            said = re.findall(r"(?im)^.*\berror:.*", log)[:1] or log.splitlines()[-1:]
            failure = said[0][:200] if said else f"it ended with status {status}"
        return Outcome(self._point, None, failure, log)

    def close(self) -> None:
        """With whatever tool it has left running."""
        with self._files, self._process:
            if self._process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(self._process.pid, signal.SIGKILL)


def _text_of(file: IO[str]) -> str:
    file.seek(0)
    return file.read()


def _entry(path: Path, name: str) -> int:
    words = path.read_text().split()
    return int(words[words.index(name) + 1])
