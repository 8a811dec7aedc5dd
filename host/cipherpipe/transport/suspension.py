"""Suspending a process aborts its DMA transfers, whatever signals their threads block.

Ctrl-Z can be put off until they have ended. SIGSTOP and a frozen cgroup can only be noticed.
"""

import contextlib
import ctypes
import errno
import functools
import os
import signal
import threading
import time
import weakref
from collections.abc import Iterator
from typing import Protocol

from cipherpipe.transport import dma

_PATIENCE_SECONDS = 5.0  # half of the driver's usual time-out
_RETRY_SECONDS = 0.01
_WAKING_SECONDS = 0.05  # the threads of a process do not all resume at the same moment
_SIGSET_BYTES = 128

_open_cards: set[object] = set()


class Runner(Protocol):
    """A thread that starts transfers on the main thread's behalf."""

    def is_at_rest(self) -> bool: ...


runners = weakref.WeakSet[Runner]()


class Watcher:
    """Notices that this process has been suspended, once it goes on."""

    def __init__(self) -> None:
        self._resumed_at, self._changed = 0.0, threading.Condition()
        threading.Thread(target=self._watch, name="suspension-watcher", daemon=True).start()

    def has_resumed_since(self, moment: float) -> bool:
        """`moment` is from time.monotonic."""
        with self._changed:
            return self._changed.wait_for(lambda: self._resumed_at > moment, _WAKING_SECONDS)

    def _watch(self) -> None:
        # A wait for no signal at all ends only when Linux resumes the process: see signal(7).
        # The signal module's own sigwaitinfo would hide that by waiting again.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        libc, no_signals = ctypes.CDLL(None, use_errno=True), bytes(_SIGSET_BYTES)
        while libc.sigwaitinfo(no_signals, None) < 0 and ctypes.get_errno() == errno.EINTR:
            with self._changed:
                self._resumed_at = time.monotonic()
                self._changed.notify_all()


@functools.cache
def watcher(_process: int) -> Watcher:
    """One for each process, since a forked child does not inherit its parent's thread."""
    return Watcher()


@contextlib.contextmanager
def ctrl_z_between_transfers() -> Iterator[None]:
    """A program that handles or ignores Ctrl-Z itself is left to do so."""
    _open_cards.add(card := object())
    try:
        _replace_handler(signal.SIG_DFL, _on_ctrl_z)
        yield
    finally:
        _open_cards.discard(card)
        if not _open_cards:
            _replace_handler(_on_ctrl_z, signal.SIG_DFL)


def _replace_handler(old: "signal._HANDLER", new: "signal._HANDLER") -> None:
    if signal.getsignal(signal.SIGTSTP) is old:
        with contextlib.suppress(ValueError):  # only the main thread may
            signal.signal(signal.SIGTSTP, new)


def _runners_come_to_rest() -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not all(runner.is_at_rest() for runner in list(runners)):
        if time.monotonic() > deadline:
            return False
        time.sleep(_RETRY_SECONDS)
    return True


def _on_ctrl_z(_number: int, _frame: object) -> None:
    """This runs in the main thread, which meanwhile starts no transfer."""
    try:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # a second Ctrl-Z must not suspend it twice
        if idle := _runners_come_to_rest() and dma.wait_until_idle(_PATIENCE_SECONDS):
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)
    finally:
        signal.signal(signal.SIGTSTP, _on_ctrl_z)
    if not idle:  # a read may be waiting for a write that this thread has yet to start
        retry = threading.Timer(_RETRY_SECONDS, os.kill, [os.getpid(), signal.SIGTSTP])
        retry.daemon = True
        retry.start()
