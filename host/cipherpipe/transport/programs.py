"""Running another program, so that an interruption ends it and all that it has started."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path


def end_with_its_children(process: subprocess.Popen[bytes]) -> None:
    """It must lead a process group of its own. One that has already ended is left alone."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def running(
    command: Sequence[str | Path],
    folder: Path,
    variables: Mapping[str, str],
    seconds: float | None = None,
) -> Iterator[None]:
    """Run it during the block, then wait for it. CalledProcessError has what it printed."""
    # A file and not a pipe, which a server that the program leaves behind would hold open.
    with tempfile.TemporaryFile("w+", errors="replace", dir=folder) as printed:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=printed,
            process_group=0,
        )
        try:
            yield
            process.wait(seconds)
        finally:
            end_with_its_children(process)
        if process.returncode:
            printed.seek(0)
            raise subprocess.CalledProcessError(process.returncode, command, printed.read())
