"""Writing a regular file whole or not at all, by way of a draft.

Each kind of draft gives a descriptor to write to, and takes the output's place only if the block
ends well. Failures are OSErrors.
"""

import contextlib
import errno
import logging
import os
import stat
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from cipherpipe.errors import FileError
from cipherpipe.files.destination import OWN_DESCRIPTORS, Destination
from cipherpipe.files.ownership import user_name
from cipherpipe.files.wording import reason

log = logging.getLogger(__name__)

_READABLE_BY_OTHERS = stat.S_IRGRP | stat.S_IROTH
# Any other error from fsync or fallocate only means that the file system lacks the call.
_DISK_ERRORS = (errno.EIO, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PIECE_BYTES = 1 << 20


@contextlib.contextmanager
def renamed(
    target: Destination, name: str, private: bool, replace: bool, named: bool = False
) -> Iterator[int]:
    """A draft beside `target`, which is renamed to it."""
    old = None if target.is_planted() else target.status
    mode = 0o600 if private or old else 0o666
    folder, draft_name = target.folder, f".cipherpipe-{os.urandom(8).hex()}.part"
    with contextlib.ExitStack() as stack:
        if not (nameless := None if named else _open_nameless(folder, mode)):
            _remove_if_killed(draft_name, folder, stack)
        stack.callback(if_possible, os.unlink, draft_name, dir_fd=folder)
        draft = stack.enter_context(closing(nameless or _create(draft_name, folder, mode)))
        if old:
            if_possible(os.fchown, draft, old.st_uid, old.st_gid)
            if_possible(os.fchmod, draft, 0o600 if private else old.st_mode & 0o777)

        yield draft

        if nameless:
            os.link(f"{OWN_DESCRIPTORS}/{draft}", draft_name, dst_dir_fd=folder)
        with contextlib.ExitStack() as on_failure:
            if not replace:  # Claim the name, which fails if someone has taken it meanwhile.
                os.close(_create(target.name, folder, 0o600))
                on_failure.callback(if_possible, os.unlink, target.name, dir_fd=folder)
            os.replace(draft_name, target.name, src_dir_fd=folder, dst_dir_fd=folder)
            on_failure.pop_all()
        _sync_folder(folder, name)


@contextlib.contextmanager
def copied(target: Destination, name: str, private: bool) -> Iterator[int]:
    """A draft that is copied into a file which cannot be renamed over, such as a bind mount."""
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(closing(target.open_existing()))
        if private:
            check_can_be_private(output)
        if nameless := _open_nameless(target.folder, 0o600):
            draft = stack.enter_context(closing(nameless))
        else:
            draft = stack.enter_context(tempfile.TemporaryFile()).fileno()

        yield draft

        _reserve(output, os.fstat(draft).st_size)
        if private:
            make_private(output, name)
        try:
            _copy(draft, output)
        except OSError as error:
            raise OSError(error.errno, f"{reason(error)}, and it is left partly written") from error
        except BaseException:  # Ctrl-C in a library call. The old content is gone, so finish first.
            _copy(draft, output)
            raise


@contextlib.contextmanager
def closing(descriptor: int) -> Iterator[int]:
    """Close it quietly: the sink reports the errors of writing, and a second would hide them."""
    try:
        yield descriptor
    finally:
        if_possible(os.close, descriptor)


def if_possible(call: Callable[..., object], *arguments: object, **options: object) -> None:
    with contextlib.suppress(OSError):
        call(*arguments, **options)


def check_can_be_private(descriptor: int) -> None:
    status = os.fstat(descriptor)
    if status.st_mode & _READABLE_BY_OTHERS and os.geteuid() not in (0, status.st_uid):
        raise PermissionError(
            f"other users can read it, and only {user_name(status.st_uid)} can change that: "
            "give it mode 600, or name a new file with -o"
        )


def make_private(descriptor: int, name: str) -> None:
    if_possible(os.fchmod, descriptor, os.fstat(descriptor).st_mode & stat.S_IRWXU)
    if os.fstat(descriptor).st_mode & _READABLE_BY_OTHERS:  # FAT, for one, has no modes
        log.warning("warning: %s is on a file system that does not keep other users out", name)


def _open_nameless(folder: int, mode: int) -> int | None:
    """A file that not even SIGKILL leaves behind, if the file system can make one."""
    if Path(OWN_DESCRIPTORS).is_dir():  # which is the only way to give it a name later
        with contextlib.suppress(OSError):
            return os.open(".", os.O_RDWR | os.O_TMPFILE, mode, dir_fd=folder)
    return None


def _remove_if_killed(name: str, folder: int, stack: contextlib.ExitStack) -> None:
    """A draft with a name may hold plaintext, so a shell waits to remove it if we are killed."""
    with contextlib.suppress(OSError):  # the output is right without it
        shell = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r nothing; rm -f "./$1"', "sh", name],
            stdin=subprocess.PIPE,  # which ends when we do
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=f"{OWN_DESCRIPTORS}/{folder}",
            env={"PATH": os.defpath},
            start_new_session=True,
        )
        stack.callback(stack.enter_context(shell).kill)


def _create(name: str, folder: int, mode: int) -> int:
    return os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)


def _sync_folder(folder: int, name: str) -> None:
    """Without this, a power cut could undo the renaming after the user has deleted the input."""
    try:
        with closing(os.open(".", os.O_RDONLY, dir_fd=folder)) as readable:
            os.fsync(readable)
    except OSError as error:
        if error.errno in _DISK_ERRORS:
            raise FileError(
                f"{name} is written, but may not be on the disk ({reason(error)}): keep the input"
            ) from error


def _reserve(output: int, size: int) -> None:
    """Find out that the disk is full while the old content is still whole."""
    old_size = os.fstat(output).st_size
    try:
        os.posix_fallocate(output, 0, size)
    except OSError as error:
        if os.fstat(output).st_size != old_size:
            os.ftruncate(output, old_size)
        if error.errno in _DISK_ERRORS:
            raise


def _copy(draft: int, output: int) -> None:
    position = 0
    while piece := os.pread(draft, _PIECE_BYTES, position):
        position += os.pwrite(output, piece, position)
    os.ftruncate(output, position)
    os.fsync(output)
