"""The buffers and threads that the XDMA driver needs of its callers."""

import contextlib
import mmap
import os
import queue
import signal
import threading
import time
import weakref
from collections.abc import Callable

from cipherpipe.native import address_of as address_of

ALIGNMENT = 64  # of the address and the length of every transfer

_HUGE_PAGE = 2 << 20
_MADV_WIPEONFORK = 18  # Linux 4.14; the mmap module has no name for it


class _Pages(mmap.mmap):
    """The owner of every buffer that `allocate` makes, by which they are known."""


def allocate(size: int) -> memoryview:
    """A writable, page-aligned buffer of zeros, left out of core dumps and of forked children."""
    huge = size - size % _HUGE_PAGE  # huge pages are quicker to fill, to checksum and to pin
    buffer = _Pages(-1, size + _HUGE_PAGE if huge else size, flags=mmap.MAP_PRIVATE)
    start = -address_of(memoryview(buffer)) % _HUGE_PAGE if huge else 0
    try:
        # Copy-on-write after a fork would move pages while the driver has them pinned.
        buffer.madvise(_MADV_WIPEONFORK)
    except OSError:
        buffer, start = _Pages(-1, size), 0  # shared pages do not move either
    buffer.madvise(mmap.MADV_DONTDUMP)
    if huge:
        with contextlib.suppress(OSError):
            buffer.madvise(mmap.MADV_HUGEPAGE, start, huge)
    return memoryview(buffer)[start : start + size]


def for_dma(view: memoryview) -> memoryview | None:
    """The same bytes as a slice of their allocation, if they lie in one and start aligned."""
    owner: object = view
    while isinstance(owner, memoryview) or hasattr(owner, "__array_interface__"):  # as NumPy's
        owner = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
    if not isinstance(owner, _Pages):
        return None
    start = address_of(view) - address_of(whole := memoryview(owner))
    is_usable = 0 <= start <= len(whole) - len(view) and not start % ALIGNMENT
    return whole[start : start + len(view)] if is_usable else None


class Transfer:
    """A call on a DmaThread. A Future would do, at several times the cost for each batch.

    Related transfers share `failures`. Once it holds an error, those yet to start are skipped.
    """

    def __init__(self, call: Callable[[], object], failures: list[Exception]) -> None:
        self._call, self._failures = call, failures
        self._ended, self._running = False, threading.Lock()
        self._running.acquire()

    def run(self) -> None:
        try:
            if not self._failures:
                self._call()
        except Exception as error:
            self._failures.append(error)
        self._ended = True
        self._running.release()

    def wait(self, seconds: float = -1) -> bool:
        """Whether it has ended, well or badly. For one thread at a time."""
        return self._ended or self._running.acquire(timeout=seconds)


class DmaThread:
    """Makes calls one after another, with every signal blocked.

    A signal aborts a transfer. Driver 2025.2 then reports a time-out, while 2020.2 starts the call
    again, so that data would be lost or sent twice.
    """

    def __init__(self, name: str) -> None:
        self._transfers: queue.SimpleQueue[Transfer | None] = queue.SimpleQueue()
        # Not a ThreadPoolExecutor, which refuses work once the main thread has finished.
        thread = threading.Thread(target=_serve, args=[self._transfers], name=name, daemon=True)
        self.process = os.getpid()
        weakref.finalize(self, self._transfers.put, None).atexit = False  # if nobody stops it
        thread.start()
        _serving[id(self)] = self

    def submit(self, call: Callable[[], object], failures: list[Exception]) -> Transfer:
        self.start(transfer := Transfer(call, failures))
        return transfer

    def start(self, transfer: Transfer) -> None:
        self._transfers.put(transfer)

    def stop(self) -> None:
        _serving.pop(id(self), None)
        self._transfers.put(None)


_serving = weakref.WeakValueDictionary[int, DmaThread]()


def wait_until_idle(seconds: float) -> bool:
    """Whether every transfer that this process has started so far ends within that time."""
    deadline, threads = time.monotonic() + seconds, [ref() for ref in _serving.valuerefs()]
    ends = [t.submit(lambda: None, []) for t in threads if t and t.process == os.getpid()]
    return all(end.wait(max(0, deadline - time.monotonic())) for end in ends)


def _serve(transfers: queue.SimpleQueue[Transfer | None]) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    while transfer := transfers.get():
        transfer.run()
