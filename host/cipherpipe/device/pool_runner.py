"""One card's run, on a thread that stops at each point where the caller's thread is needed.

The caller's own functions thus stay on its thread, where Ctrl-C can reach them, while each card's
waiting and checking go on at the same time.
"""

import _thread
import queue
import signal
import threading

from cipherpipe.shell.batch import Batch, Result
from cipherpipe.shell.link import Link
from cipherpipe.transport import suspension


class _CalledOff(BaseException):
    """It unwinds a run as Ctrl-C would, which resets the card."""


class Runner:
    """While it has an `empty` batch or `results`, it waits for `go_on`."""

    def __init__(self, link: Link, news: "queue.SimpleQueue[None]") -> None:
        self.link, self._news = link, news
        self.empty: Batch | None = None
        self.results: list[Result] | None = None
        self.error: Exception | None = None
        self.load = 0  # batches that it has been dealt, and that are yet to be consumed
        self._is_started = self._is_ending = self._is_called_off = False
        self._turns: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._running = threading.Lock()

    def start(self) -> None:
        """Only once it is needed, since most small jobs need one card."""
        if not self._is_started:
            self._is_started = True
            suspension.runners.add(self)
            _thread.start_new_thread(self._serve, ())  # Ctrl-C could wedge a Thread's start

    def go_on(self) -> None:
        """If its batch is still empty, it fetches its oldest results instead of sending that."""
        self.empty = self.results = None
        self._turns.put(None)

    def wind_up(self) -> None:
        """What is on the card comes back, and is thrown away."""
        self._is_ending = True
        self.go_on()

    def call_off(self) -> None:
        self._is_called_off = True
        self.wind_up()

    def wait(self) -> None:
        """After `wind_up`. Unlike joining a thread, this is safe from Ctrl-C."""
        with self._running:
            suspension.runners.discard(self)

    def is_at_rest(self) -> bool:
        """Whether it will start no transfer until the caller's thread goes on."""
        if self.empty is not None or self.results is not None:
            return not self._is_ending
        return self.error is not None or (self._is_ending and not self._running.locked())

    def _serve(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        with self._running:
            if self._is_ending:
                return
            self.link.exchange.while_waiting = self._check_is_wanted
            try:
                self.link.run(self._fill, self._consume)
            except Exception as error:
                self.error = error
            except _CalledOff:
                pass
            finally:
                self.link.exchange.while_waiting = None
                self.empty = self.results = None
                self._news.put(None)

    def _fill(self, batch: Batch, _idle: bool) -> bool:
        self.empty = batch
        self._await_turn()
        return not self._is_ending

    def _consume(self, results: list[Result]) -> None:
        self.results = results
        self._await_turn()

    def _await_turn(self) -> None:
        if not self._is_ending:
            self._news.put(None)
            self._turns.get()
        self._check_is_wanted()

    def _check_is_wanted(self) -> None:
        if self._is_called_off:
            raise _CalledOff
