"""Build products that several processes may want at once. Each appears whole or not at all.

Whatever the umask, the folders and files made here are closed to other users.
"""

import contextlib
import glob
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from cipherpipe.errors import FileError
from cipherpipe.files.paths import check_cache, unusable_cache
from cipherpipe.files.sink import open_sink

log = logging.getLogger(__name__)


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Hold the right to make `path`. The lock goes with its process, however that ends."""
    import filelock  # only a cold start pays for the import

    try:
        make_private_folder(path.parent)
        lock = filelock.FileLock(path.with_name(path.name + ".lock"), mode=0o600)
        try:
            held = lock.acquire(blocking=False)
        except filelock.Timeout:
            log.warning("waiting for another process that is preparing %s", path.name)
            held = lock.acquire()
        with held:
            yield
    except (OSError, FileError) as error:
        raise unusable_cache(path, error) from error


def make_private_folder(folder: Path) -> None:
    """Make it and its parents where they are missing. Another user may have been quicker."""
    for level in (*reversed(folder.parents), folder):
        if not level.is_dir():
            check_cache(level, missing_ok=True)
            level.mkdir(0o700, exist_ok=True)
    check_cache(folder)


def cached_file(path: Path, make: Callable[[Path], Path]) -> Path:
    """Return `path`, first filling it with what `make(scratch_folder)` returns if need be."""
    check_cache(path, missing_ok=True)
    if not path.exists():
        with exclusive(path):
            if not path.exists():
                _build(path, make)
    check_cache(path)
    return path


def _build(path: Path, make: Callable[[Path], Path]) -> None:
    prefix = f"build-{path.name}+"
    for left_by_a_kill in path.parent.glob(f"{glob.escape(prefix)}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=path.parent) as scratch:
        made = make(Path(scratch))
        content, mode = made.read_bytes(), made.stat().st_mode
    # Only a build clears what a kill left, so the folder must be gone before the product appears.
    with open_sink(path, private=True) as sink:
        sink.write(content)
        os.fchmod(sink.file.fileno(), mode & 0o700)  # it may be a program
