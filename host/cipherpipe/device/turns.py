"""How threads and processes share an open card, or a pool of them."""

import abc
import os
import threading
from collections.abc import Callable
from typing import TypeVar

from cipherpipe.errors import DeviceError, UsageError

T = TypeVar("T")


class Turns(abc.ABC):
    """One caller at a time. A `close` from inside a call takes effect when that call ends."""

    def __init__(self) -> None:
        self._lock, self._owner = threading.RLock(), os.getpid()
        self._in_use = self._closed = False

    def check_process(self) -> None:
        """Ahead of any lock, which a fork may have copied while it was held."""
        if os.getpid() != self._owner:
            raise DeviceError("a card cannot be used after a fork: open it in the new process")

    def close(self) -> None:
        """It may come from a signal handler. In a forked child it leaves the card alone."""
        if os.getpid() != self._owner:
            self._disown()
            return
        with self._lock:
            self._closed = True
            if not self._in_use:
                self._release()

    def _in_turn(self, work: Callable[[], T]) -> T:
        """It is not a context manager, because Ctrl-C can stop one with its lock still held."""
        self.check_process()
        with self._lock:
            if self._closed:
                raise UsageError("the card is closed")
            if self._in_use:
                raise DeviceError("the card is busy with the call that led to this one")
            try:
                self._in_use = True
                return work()
            finally:
                self._in_use = False
                if self._closed:
                    self.close()

    @abc.abstractmethod
    def _release(self) -> None: ...

    @abc.abstractmethod
    def _disown(self) -> None:
        """In a forked child, whose copy is not the one that has the card."""
