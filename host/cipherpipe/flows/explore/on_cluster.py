"""Measuring points on the workers of a cluster."""

import contextlib
from collections.abc import Generator, Sequence
from typing import Any

from distributed import Future

from cipherpipe.cluster.connection import Connection
from cipherpipe.cluster.dealer import Dealer, Work
from cipherpipe.cluster.members import POINTS, Member
from cipherpipe.cluster.worker import watch_own_task
from cipherpipe.flows.explore.workers import Outcome, Point, measure_all

_WORK = Work(
    room=lambda member: member.jobs,
    nobody="has no worker that measures: start one with `cipherpipe cluster worker --no-card`",
)


class OnCluster:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._dealer = connection, Dealer[Point](connection, _WORK)
        self.jobs = sum(member.jobs for member in self._dealer.members)

    def measure_all(self, points: Sequence[Point]) -> Generator[Outcome, None, None]:
        """Each outcome as it comes. Closing this ends the workers' processes too."""
        with contextlib.closing(self._dealer.deal(points, self._start)) as answers:
            for point, member, outcome in answers:
                if outcome is None:
                    self._dealer.drop(member, "is closing", [point])
                    continue
                failure = outcome.failure or "it has other sources than this host"
                yield outcome._replace(failure=f"on {member.host}: {failure}")

    def _start(self, point: Point, member: Member) -> Future[Any]:
        return self._connection.submit(member, POINTS, measure_on_worker, point)


def measure_on_worker(point: Point) -> Outcome | None:
    """The task. As on one host, the point has a process of its own. None if it was called off."""
    with contextlib.closing(measure_all([point], 1, watch_own_task())) as outcomes:
        return next(outcomes, None)
