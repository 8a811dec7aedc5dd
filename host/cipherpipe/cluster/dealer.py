"""Dealing pieces of work to a cluster's workers, and again to others when one is lost.

Dask could place and retry them itself. But a key is sealed for one worker, a failed card must get
no more, and the caller has to know whether any attempt may still be running somewhere.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from distributed import Future

import cipherpipe
from cipherpipe.cluster.connection import Connection
from cipherpipe.cluster.members import Member
from cipherpipe.cluster.tls import ANSWER_SECONDS
from cipherpipe.errors import DeviceError

log = logging.getLogger(__name__)

T = TypeVar("T")

_ROLL_CALL_SECONDS = 0.5
_OVERDUE_FACTOR = 10  # times as long as the slowest piece that was done


class Work(NamedTuple):
    """A kind of work."""

    room: Callable[[Member], int]  # how many pieces a worker is given at once
    nobody: str  # the error if no worker has any room
    overdue_seconds: float | None = None  # for pieces that all take about as long


@dataclass(eq=False)
class _Attempt(Generic[T]):
    piece: T
    member: Member
    future: Future[Any]
    started: float


class Dealer(Generic[T]):
    def __init__(self, connection: Connection, work: Work) -> None:
        """Raises at once if no worker can do such work."""
        self.has_stragglers = False  # an attempt was given up, and has never answered
        self._connection, self._work = connection, work
        self._waiting, self._attempts = deque[T](), list[_Attempt[T]]()
        self._dropped = set[Member]()
        self._slowest = 0.0
        self._news = threading.Event()
        self.members = list[Member]()
        self._call_roll()
        if not self.members:
            raise DeviceError(f"the cluster at {connection.address} {work.nobody}")

    def deal(
        self, pieces: Iterable[T], start: Callable[[T, Member], Future[Any]]
    ) -> Generator[tuple[T, Member, Any], None, None]:
        """Each piece with its answer, as they come. Closing this calls off the rest."""
        self._waiting.extend(pieces)
        try:
            while self._waiting or self._attempts:
                self._hand_out(start)
                self._news.wait(_ROLL_CALL_SECONDS)
                self._news.clear()
                while attempt := next((a for a in self._attempts if a.future.done()), None):
                    yield from self._take_answer(attempt)
                if time.monotonic() - self._roll_called > _ROLL_CALL_SECONDS:
                    self._call_roll()
                    self._overtake()
        finally:
            for attempt in self._attempts:
                attempt.future.release()

    def drop(self, member: Member, why: str, again: Iterable[T] = ()) -> None:
        """It gets no more of this job, and its answers no longer count."""
        self._waiting.extendleft(again)
        if member not in self._dropped:
            self._dropped.add(member)
            self.members = [other for other in self._present() if other not in self._dropped]
            if not self.members:
                raise DeviceError(f"no worker is left: {member} {why}")
            log.warning("warning: %s %s; the others do its share", member, why)

    def _present(self) -> list[Member]:
        able = [member for member in self._connection.members() if self._work.room(member)]
        for member in able:
            if member.version != cipherpipe.__version__ and member not in self._dropped:
                self._dropped.add(member)
                log.warning("warning: %s is left out, as it has version %s", member, member.version)
        return able

    def _call_roll(self) -> None:
        """Workers may join and leave in mid-job. Dask would let a lost one's task wait for ever."""
        present, self._roll_called = self._present(), time.monotonic()
        for member in {*self.members, *(attempt.member for attempt in self._attempts)}:
            if member not in present:
                self._give_up_on(member, "has left the cluster")
        self.members = [member for member in present if member not in self._dropped]

    def _load(self, member: Member) -> int:
        return sum(attempt.member == member for attempt in self._attempts)

    def _hand_out(self, start: Callable[[T, Member], Future[Any]]) -> None:
        while self._waiting:
            free = [
                member for member in self.members if self._load(member) < self._work.room(member)
            ]
            if not free:
                return
            piece, member = self._waiting.popleft(), min(free, key=self._load)
            future = start(piece, member)
            self._attempts.append(_Attempt(piece, member, future, time.monotonic()))
            future.add_done_callback(lambda _future: self._news.set())

    def _take_answer(self, attempt: _Attempt[T]) -> Generator[tuple[T, Member, Any], None, None]:
        try:
            answer = self._fetch(attempt)
        except (Exception, CancelledError) as error:  # our tasks return their own failures
            self._call_roll()
            self._give_up_on(attempt.member, f"gave no answer ({type(error).__name__})")
            return
        self._attempts.remove(attempt)
        attempt.future.release()
        if attempt.member in self._dropped:
            self._waiting.appendleft(attempt.piece)
            return
        self._slowest = max(self._slowest, time.monotonic() - attempt.started)
        yield attempt.piece, attempt.member, answer

    def _fetch(self, attempt: _Attempt[T]) -> Any:
        """An answer stays on its worker until now. If that has just gone, Dask waits for it."""
        seconds = _ROLL_CALL_SECONDS
        while True:
            try:
                return attempt.future.result(seconds)
            except TimeoutError:
                seconds *= 2
                if seconds > ANSWER_SECONDS or attempt.member not in self._present():
                    raise

    def _overtake(self) -> None:
        """A worker whose storage hangs still tells the scheduler that it is well."""
        least = self._work.overdue_seconds
        if least is None or all(map(self._load, self.members)):
            return
        limit = max(least, _OVERDUE_FACTOR * self._slowest)
        for attempt in self._attempts:
            if not attempt.future.done() and time.monotonic() - attempt.started > limit:
                self._give_up_on(attempt.member, f"has not answered for {limit:.0f} s")
                return

    def _give_up_on(self, member: Member, why: str) -> None:
        lost = [attempt for attempt in self._attempts if attempt.member == member]
        for attempt in lost:
            self.has_stragglers = True
            self._attempts.remove(attempt)
            attempt.future.release()
        self.drop(member, why, [attempt.piece for attempt in lost])
