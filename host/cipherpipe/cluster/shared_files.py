"""The input and the draft that a job's hosts share, and how each knows that it has the same."""

import contextlib
import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cipherpipe.errors import FileError, UsageError
from cipherpipe.files import drafts
from cipherpipe.files.destination import OWN_DESCRIPTORS
from cipherpipe.files.sink import Sink
from cipherpipe.files.source import Source
from cipherpipe.files.wording import quoted, trying_to

_SAMPLE_BYTES = 4096


class SharedFile(NamedTuple):
    """A file as the job's own host sees it. A device's number differs between hosts."""

    path: bytes
    marks: tuple[int, ...]

    @property
    def name(self) -> str:
        return quoted(os.fsdecode(self.path))


def input_marks(status: os.stat_result) -> tuple[int, ...]:
    """No program can set a file's ctime, so a copy or a change shows there at least."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def draft_marks(status: os.stat_result) -> tuple[int, ...]:
    """With its owner, so that nobody gets plaintext by putting a file in its place."""
    return status.st_ino, status.st_uid


def sample(descriptor: int, start: int, end: int) -> bytes:
    """A digest of both ends of a stretch, for file systems whose times are coarse."""
    size = min(_SAMPLE_BYTES, end - start)
    ends = os.pread(descriptor, size, start) + os.pread(descriptor, size, end - size)
    return hashlib.sha256(ends).digest()


@contextlib.contextmanager
def opened(path: bytes, access: int) -> Iterator[int]:
    """Opening a file anew makes NFS ask its server about it. A FIFO must not hang us."""
    flags = access | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
    with drafts.closing(os.open(path, flags)) as descriptor:
        yield descriptor


def check_are_files(src: object, dst: object) -> None:
    """Before they are opened, which a FIFO would hold up."""
    for file, role in (src, "input"), (dst, "output"):
        if isinstance(file, str | os.PathLike):
            if os.path.exists(file) and not os.path.isfile(file):  # noqa: PTH110, PTH113
                raise _not_a_file(role)
        elif not isinstance(file, Source | Sink):
            raise _not_a_file(role)


def shared_input(source: Source) -> SharedFile:
    status = source.status
    if not (status and stat.S_ISREG(status.st_mode) and status.st_nlink):
        raise _not_a_file("input")
    with trying_to(f"read {source.name}"):
        # Files in /proc state a size of 0, whatever they hold.
        if os.pread(source.file.fileno(), 1, status.st_size):
            raise FileError(f"{source.name} is longer than its stated size: is it still growing?")
        return SharedFile(_path_of(source.file.fileno()), input_marks(status))


def shared_draft(sink: Sink) -> SharedFile:
    if not sink.is_draft:
        raise _not_a_file("output")
    with trying_to(f"write {sink.name}"):
        if not (status := os.fstat(sink.file.fileno())).st_nlink:
            raise FileError(
                "the output cannot be renamed over, so the workers can be given no draft of it: "
                "name a file in a folder that you can write to"
            )
        return SharedFile(_path_of(sink.file.fileno()), draft_marks(status))


def shut_out_stragglers(draft: SharedFile, sink: Sink) -> None:
    """Put a copy in the draft's place. A lost worker that still has the old one may write on."""
    old = sink.file.fileno()
    status = os.fstat(old)
    os.unlink(draft.path)  # noqa: PTH108
    with drafts.closing(os.open(draft.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)) as new:
        shutil.copyfile(f"{OWN_DESCRIPTORS}/{old}", f"{OWN_DESCRIPTORS}/{new}")
        drafts.if_possible(os.fchown, new, status.st_uid, status.st_gid)
        drafts.if_possible(os.fchmod, new, stat.S_IMODE(status.st_mode))
        os.dup2(new, old, inheritable=False)


def _path_of(descriptor: int) -> bytes:
    return bytes(Path(OWN_DESCRIPTORS, str(descriptor)).readlink())


def _not_a_file(role: str) -> UsageError:
    return UsageError(
        f"a cluster's {role} must be a regular file, named by its path, on storage that the "
        "workers share"
    )
