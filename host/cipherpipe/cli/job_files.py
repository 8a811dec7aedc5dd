"""The input and the output of a command that encrypts, and the slips that would lose data."""

import contextlib
import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from cipherpipe.cli.messages import STDERR, STDIN, STDOUT, messages
from cipherpipe.cli.options import or_stream
from cipherpipe.cli.signals import signals
from cipherpipe.errors import UsageError
from cipherpipe.files.destination import Destination, find_destination
from cipherpipe.files.sink import Sink, Statuses, open_sink
from cipherpipe.files.source import Source, open_source
from cipherpipe.files.wording import quoted
from cipherpipe.formats import passwords, sniff
from cipherpipe.formats.secret_files import LARGEST_SECRET, secret_file_status

_INPUT = "the input"


@contextlib.contextmanager
def open_files(
    src: str | None,
    dst: str | None,
    key_files: Mapping[str, str | int],
    password: str | None,
    private: bool,
    named: bool = False,
) -> Iterator[tuple[Source, Sink]]:
    """`key_files` has a path or a descriptor for each label. `password` is as for --pass."""
    files = dict(key_files)
    if (password_file := passwords.file_in(password or "")) is not None:
        files[passwords.PASSWORD_FILE] = password_file
    # This comes first. If the shell left /dev/fd/3 closed, the input would take that number.
    statuses = {label: secret_file_status(file, label) for label, file in files.items()}
    with open_source(or_stream(src, STDIN)) as source:
        _check_no_pipe_is_shared(statuses)
        # Only one line is taken from a password's descriptor, so the input may follow it there.
        whole = key_files if isinstance(password_file, int) else files
        _check_no_pipe_is_shared({_INPUT: source.status} | {each: statuses[each] for each in whole})
        check_not_a_secret_key(dst)
        with open_output(dst, private, {_INPUT: source.status, **statuses}, named=named) as sink:
            yield source, sink


@contextlib.contextmanager
def open_output(
    dst: str | None,
    private: bool,
    protected: Statuses | None = None,
    replace: bool = True,
    named: bool = False,
) -> Iterator[Sink]:
    # Once the old file may be gone, a signal must not make the command report a failure.
    with open_sink(
        or_stream(dst, STDOUT),
        private=private,
        protected=protected,
        replace=replace,
        named=named,
        when_written=signals.ignore,
    ) as sink:
        messages.output = sink
        yield sink


@contextlib.contextmanager
def progress_bar(source: Source, total: int | None = None) -> Iterator[None]:
    """Shown only on a terminal, and only if the work takes a while."""
    with contextlib.ExitStack() as stack:
        if os.isatty(STDERR):
            from tqdm import tqdm  # only a terminal pays for the import

            total = total or source.remaining()
            bar = tqdm(total=total, unit="B", unit_scale=True, delay=0.5, leave=False)
            stack.callback(bar.close)
            source.counters.append(bar.update)
        yield


def status_line(words: str) -> contextlib.AbstractContextManager[object]:
    """For a slow step that cannot be counted. Shown only on a terminal, while the step lasts."""
    if not os.isatty(STDERR):
        return contextlib.nullcontext()
    from tqdm import tqdm

    return tqdm(desc=words, bar_format="{desc} ...", leave=False)


def check_not_to_terminal(dst: str | None) -> None:
    if dst is None and os.isatty(STDOUT):
        raise UsageError("ciphertext would garble the terminal: add -o FILE, or -o - to insist")


def check_not_a_secret_key(dst: str | None) -> None:
    """Only a regular file is looked into, since opening a FIFO or a device could disturb it."""
    start = b""
    with contextlib.suppress(OSError, ValueError):
        if dst and dst != "-" and Path(dst).is_file():
            with Path(dst).open("rb") as file:
                start = file.read(LARGEST_SECRET)
    if sniff.includes_secret_key(start):
        raise UsageError(
            f"{quoted(dst)} holds a secret key, which would be lost: choose another output, "
            "or remove that file first"
        )


def check_nothing_is_lost(dst: str | None) -> None:
    """Refuse an output that holds data, unless it is a descriptor that the shell has opened."""
    with find_destination(or_stream(dst, STDOUT)) as target:
        if not isinstance(target, Destination) or not (status := target.status):
            return
    if stat.S_ISBLK(status.st_mode) or (stat.S_ISREG(status.st_mode) and status.st_size):
        state = "is a block device" if stat.S_ISBLK(status.st_mode) else "is not empty"
        raise UsageError(
            f"{quoted(dst)} {state}, and a wrong key or option would replace its contents with "
            "noise: choose another output, or add --force"
        )


def _check_no_pipe_is_shared(statuses: Statuses) -> None:
    """The first reader would leave nothing for the second, as with --key-file /dev/stdin."""
    readers: dict[tuple[int, int], str] = {}
    for label, status in statuses.items():
        if status and (stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)):
            first = readers.setdefault((status.st_dev, status.st_ino), label)
            if first != label:
                raise UsageError(f"{first} and {label} cannot come from the same pipe: name a file")
