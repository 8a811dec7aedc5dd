"""Putting an export's files into their folder, without loss of anything that is there."""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from cipherpipe.errors import UsageError
from cipherpipe.files.sink import open_sink
from cipherpipe.files.wording import quoted, trying_to


def write_files(
    folder: Path, files: Mapping[str, bytes], *, force: bool, when_written: Callable[[], None]
) -> None:
    """No file takes its place until all are drafted, and `when_written` is called just before."""
    wanted = {folder / name: content for name, content in files.items()}
    changes = {path: content for path, content in wanted.items() if not _holds(path, content)}
    existing = [path for path in changes if os.path.lexists(path)]
    if odd := [path for path in existing if not path.is_file()]:
        raise UsageError(f"{quoted(odd[0])} is not a regular file: choose another folder")
    if existing and not force:
        raise UsageError(
            f"{quoted(folder)} already has another {', '.join(path.name for path in existing)}: "
            "choose another folder, or add --force to overwrite"
        )
    with contextlib.ExitStack() as drafts:
        for path, content in changes.items():
            sink = drafts.enter_context(open_sink(path, private=False, replace=force))
            sink.write(content)
            with trying_to(f"write {sink.name}"):  # a disk may say only now that it is full
                os.fsync(sink.file.fileno())
        when_written()


def _holds(path: Path, content: bytes) -> bool:
    """Such a file is left alone, so that its time does not make a project build again."""
    with contextlib.suppress(OSError):
        return (
            path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
        )
    return False
