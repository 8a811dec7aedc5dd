"""Keeping signals out of steps that must not be left half done."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from functools import partial


@contextlib.contextmanager
def signals_held() -> Iterator[Callable[[], object]]:
    """A child process would inherit the hold, and ends it by the call that this yields."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    let_through = partial(signal.pthread_sigmask, signal.SIG_SETMASK, before)
    try:
        yield let_through
    finally:
        let_through()
