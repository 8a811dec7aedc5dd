"""The output of a stream. A regular file appears whole, on success, or not at all."""

import contextlib
import errno
import io
import os
import select
import stat
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cipherpipe.errors import FileError, UsageError
from cipherpipe.files import drafts
from cipherpipe.files.destination import Destination, find_destination, os_error
from cipherpipe.files.ownership import is_another_user, user_name
from cipherpipe.files.source import File, status_of
from cipherpipe.files.wording import quoted, trying_to

Statuses = Mapping[str, os.stat_result | None]  # of files, by the words that name each


class Sink:
    def __init__(self, file: Any, name: str, *, is_draft: bool = False) -> None:
        if isinstance(file, io.TextIOBase) or not hasattr(file, "write"):
            raise UsageError("the output must be a path, or a file opened in binary mode")
        self.file, self.name, self.is_draft = file, name, is_draft
        self.count = 0  # of the bytes given to it

    def write(self, data: bytes | memoryview) -> None:
        self.count += len(data)
        with trying_to(f"write {self.name}"):
            if not isinstance(self.file, io.RawIOBase):
                self.file.write(bytes(data))  # a copy, as the callee may keep what it is given
                return
            left = memoryview(data)
            while left:
                count = self.file.write(left)
                if count is None:  # whoever shares the descriptor made it non-blocking
                    writable = select.poll()
                    writable.register(self.file, select.POLLOUT)
                    writable.poll()
                left = left[count or 0 :]


@contextlib.contextmanager
def open_sink(
    file: File | int | Sink,
    *,
    private: bool,
    protected: Statuses | None = None,
    replace: bool = True,
    named: bool = False,
    when_written: Callable[[], None] = lambda: None,
) -> Iterator[Sink]:
    """A number is a descriptor. A `private` output is a secret, which no other user may read.

    It is refused if it is one of the `protected` files. `when_written` is called once all is
    written, just before a draft takes the output's place. A `named` draft is one that other
    processes can open.
    """
    if not isinstance(file, str | os.PathLike | int):
        _check_distinct(status_of(file), protected or {})
        yield file if isinstance(file, Sink) else Sink(file, "the output")
        return

    name = "standard output" if file == 1 else quoted(file)
    with contextlib.ExitStack() as stack:
        with trying_to(f"write {name}"):
            target = stack.enter_context(find_destination(file))
            existing = os.fstat(target) if isinstance(target, int) else target.status
            _check_distinct(existing, protected or {})
            sink = _open(target, name, private, replace, named, stack)
        yield sink
        with trying_to(f"write {name}"):
            # A block device reports its errors only on a sync, and NFS only on closing.
            if sink.is_draft or (existing and stat.S_ISBLK(existing.st_mode)):
                os.fsync(sink.file.fileno())
            sink.file.close()
            when_written()
            stack.close()


def _open(
    target: Destination | int,
    name: str,
    private: bool,
    replace: bool,
    named: bool,
    stack: contextlib.ExitStack,
) -> Sink:
    """Choose between writing directly and the two kinds of draft."""
    is_draft = True
    if isinstance(target, int):
        if private and stat.S_ISREG(os.fstat(target).st_mode):
            _make_redirection_private(target, name)
        descriptor, is_draft = target, False
    elif target.status and stat.S_ISDIR(target.status.st_mode):
        raise os_error(errno.EISDIR)
    elif target.status and not stat.S_ISREG(target.status.st_mode):
        descriptor, is_draft = stack.enter_context(drafts.closing(target.open_existing())), False
    elif target.status and not replace:
        raise FileError(f"{name} exists: move it away first, or choose another name")
    elif target.status and not target.can_be_replaced():
        descriptor = stack.enter_context(drafts.copied(target, name, private))
        name = f"the draft of {name}, beside it or in $TMPDIR"
    elif target.status and not os.access(target.name, os.W_OK, dir_fd=target.folder):
        raise os_error(errno.EACCES)
    else:
        descriptor = stack.enter_context(drafts.renamed(target, name, private, replace, named))
    file = io.FileIO(os.dup(descriptor), "w")
    stack.callback(drafts.if_possible, file.close)  # after a failure, which a second would hide
    return Sink(file, name, is_draft=is_draft)


def _make_redirection_private(descriptor: int, name: str) -> None:
    """The shell has opened the file, with whatever mode and owner it had or the umask gave."""
    if is_another_user(owner := os.fstat(descriptor).st_uid):
        raise PermissionError(
            f"it is a file of {user_name(owner)}, who could read it: name a new file with -o"
        )
    drafts.check_can_be_private(descriptor)
    drafts.make_private(descriptor, name)


def _check_distinct(output: os.stat_result | None, protected: Statuses) -> None:
    # A terminal, a socket or /dev/null can well be both input and output.
    if not output or stat.S_ISCHR(output.st_mode) or stat.S_ISSOCK(output.st_mode):
        return
    for role, status in protected.items():
        if status and os.path.samestat(status, output):
            raise UsageError(f"the output is the same file as {role}: choose another output")
