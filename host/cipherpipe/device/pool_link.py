"""Dealing the batches of one job to several cards, and taking their results in order."""

import queue
from collections import deque
from collections.abc import Callable
from typing import NamedTuple, cast

from cipherpipe.device.pool_batch import Job, NotedBatch
from cipherpipe.device.pool_runner import Runner
from cipherpipe.errors import DeviceError, WrongAnswers
from cipherpipe.modes.task import Record, Suite
from cipherpipe.shell.batch import Batch
from cipherpipe.shell.link import Consume, Fill, Link
from cipherpipe.shell.protocol import Trailer

_LEAST_SHARE = 256 << 10  # a card is not worth waking for less of a buffer


class _Limits(NamedTuple):
    chunk_bytes: int  # the longest message that should go whole, as one job


class _Dealt(NamedTuple):
    runner: Runner
    batch: NotedBatch


class PoolLink:
    """What a transfer needs of a Link, for the length of one call.

    Each card runs its own Link, and so has its own exam and guards its own batches.
    """

    def __init__(
        self,
        links: list[Link],
        suite: Suite | None,
        runners: list[Runner],
        drop: Callable[[Link, str], None],
        sit_out: Callable[[Link, str], None],
    ) -> None:
        """`runners` is where to list the threads that it starts."""
        self._links, self._runners, self._drop = links, runners, drop
        self._sit_out = sit_out
        self._have_served = set[Link]()  # some of the call's output is theirs
        self._capacity = min(link.transport.chunk_bytes for link in links)
        self._least_share = min(self._capacity, _LEAST_SHARE)
        can_be_cut = suite is not None and suite.mode.streams
        self.transport = _Limits(self._least_share if can_be_cut else self._capacity)

    def run(self, fill: Fill, consume: Consume) -> None:
        """After a failure all the cards stop, and all that was on them is dealt out again."""
        deal = _Deal(fill, consume, self._capacity, self._least_share, self._have_served)
        while True:
            try:
                self._runners[:] = [Runner(link, deal.news) for link in self._links]
                deal.play(self._runners)
                self._end_runners(Runner.wind_up)
                deal.take_back()
                failures = [(runner.link, runner.error) for runner in self._runners if runner.error]
            finally:
                self._end_runners(Runner.call_off)
                self._runners.clear()
            for link, error in failures:
                self._go_on_without(link, error)
            if deal.is_done:
                return

    def run_long(self, record: Record, into: memoryview) -> Trailer:
        while True:
            try:
                trailer = (link := self._links[0]).run_long(record, into)
            except DeviceError as error:
                self._go_on_without(self._links[0], error)
            else:
                self._have_served.add(link)
                return trailer

    def prepare_for(self, record: Record) -> None:
        """A card whose image is too old for it sits this call out, unless all are."""
        if able := [link for link in self._links if link.can_take(record)]:
            for link in self._links:
                if link not in able:
                    self._sit_out(link, "other lengths of IV and tag")
        self._links = able or self._links[:1]  # which will say what it lacks
        for link in list(self._links):
            try:
                link.prepare_for(record)
            except DeviceError as error:
                self._go_on_without(link, error)

    def _end_runners(self, tell: Callable[[Runner], None]) -> None:
        for runner in self._runners:
            tell(runner)
        for runner in self._runners:
            runner.wait()

    def _go_on_without(self, link: Link, error: Exception) -> None:
        if not isinstance(error, DeviceError) or len(self._links) == 1:
            raise error
        self._links.remove(link)
        if link in self._have_served and isinstance(error, WrongAnswers):
            # Its earlier guards may have missed the same fault, and output cannot be taken back.
            self._drop(link, "it gives wrong answers, so what it gave for this job is not sound")
            raise error
        self._drop(link, str(error))


class _Deal:
    """One run's progress, which outlasts any card."""

    def __init__(
        self, fill: Fill, consume: Consume, capacity: int, least_share: int, served: set[Link]
    ) -> None:
        self.news: queue.SimpleQueue[None] = queue.SimpleQueue()  # that some runner has stopped
        self._fill, self._consume, self._have_served = fill, consume, served
        self._capacity, self._least_share = capacity, least_share
        self._dealt, self._to_repeat = deque[_Dealt](), deque[Job]()
        self._more_input = True
        self._needs_results = False  # as a chained mode does, or an input that has paused

    @property
    def is_done(self) -> bool:
        return not (self._more_input or self._to_repeat or self._dealt)

    def play(self, runners: list[Runner]) -> None:
        """Until all is consumed, or a card has failed."""
        while not self.is_done and not any(runner.error for runner in runners):
            wants_card = bool(self._more_input or self._to_repeat) and not self._needs_results
            freest = min(runners, key=lambda runner: runner.load)
            oldest = self._dealt[0].runner if self._dealt else None
            if wants_card:
                freest.start()
            if wants_card and freest.empty is not None:
                self._deal(freest, idle_cards=sum(not runner.load for runner in runners))
            elif oldest and oldest.results is not None:
                self._collect()
            elif oldest and oldest.empty is not None and (not wants_card or freest.results):
                oldest.go_on()
            else:
                self.news.get()
                while not self.news.empty():
                    self.news.get()

    def take_back(self) -> None:
        """Once every runner has ended."""
        while self._dealt:
            self._to_repeat.extendleft(reversed(self._dealt.pop().batch.jobs_to_repeat()))
        self._needs_results = False

    def _deal(self, runner: Runner, idle_cards: int) -> None:
        assert runner.empty is not None
        batch = NotedBatch(runner.empty, self._capacity, max(1, idle_cards), self._least_share)
        if self._to_repeat:
            batch.repeat(self._to_repeat)
        else:
            self._more_input = self._fill(cast(Batch, batch), not self._dealt)
        if len(batch):
            self._dealt.append(_Dealt(runner, batch))
            runner.load += 1
            runner.go_on()
        else:
            self._needs_results = bool(self._dealt)

    def _collect(self) -> None:
        runner, batch = self._dealt.popleft()
        assert runner.results is not None
        self._have_served.add(runner.link)
        self._consume(batch.delivered(runner.results))
        self._needs_results = False
        runner.load -= 1
        runner.go_on()
