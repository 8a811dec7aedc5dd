"""An exploration's folder: what it already holds, and each new result as it comes."""

import contextlib
import csv
import io
import json
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from cipherpipe.catalogue import results
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.design_space import named
from cipherpipe.catalogue.explored import (
    FAILED,
    NOT_MEASURED,
    Row,
    fresh_result,
    row_of,
    with_fronts,
)
from cipherpipe.catalogue.targets import AsicTarget, Target
from cipherpipe.files.destination import make_folder
from cipherpipe.files.sink import open_sink
from cipherpipe.flows.explore.workers import Outcome, Point
from cipherpipe.flows.tools import find_liberty, find_tool

Measure = Callable[[Sequence[Point]], Generator[Outcome, None, None]]


class Exploration:
    def __init__(
        self, shapes: Sequence[Design], targets: Sequence[Target | AsicTarget], folder: Path | None
    ) -> None:
        """Without a folder, it can only be listed."""
        self._folder = folder / "results" if folder else None
        self._targets = {target.name: target for target in targets}
        self._designs = {
            Point(design.name, target.name): design
            for shape in shapes
            for target in targets
            for design in [named(shape, target)]
        }
        self._rows = {point: self._read(point) for point in self._designs}

    @property
    def points(self) -> list[Point]:
        return list(self._rows)

    @property
    def missing(self) -> list[Point]:
        """Those with no fresh result."""
        return [
            point for point, row in self._rows.items() if row["status"] in (FAILED, NOT_MEASURED)
        ]

    def rows(self, target: str) -> list[Row]:
        rows = [row for point, row in self._rows.items() if point.target == target]
        return with_fronts(rows, self._targets[target])

    def prepare(self, *, with_tools: bool = True) -> None:
        """Make the folder, and fetch the tools here, where the user sees it and it fails once."""
        assert self._folder
        make_folder(self._folder)
        for name in dict.fromkeys(point.target for point in self.missing if with_tools):
            for tool in (target := self._targets[name]).method.tools:
                find_tool(tool)
            if isinstance(target, AsicTarget):
                find_liberty(target.library)

    def measure(self, measure_all: Measure) -> Generator[Row, None, None]:
        """Measure what is missing. Each result is on the disk before its row is given."""
        with contextlib.closing(measure_all(self.missing)) as outcomes:
            for outcome in outcomes:
                self._keep(outcome)
                failure = outcome.failure or "its sources changed meanwhile: run it again"
                self._rows[outcome.point] = self._read(outcome.point, failure)
                yield self._rows[outcome.point]

    def _keep(self, outcome: Outcome) -> None:
        assert self._folder
        point = outcome.point
        path = self._folder / results.file_name(self._designs[point], point.target)
        if outcome.figures:
            write_text(path, f"{json.dumps(outcome.figures, indent=2)}\n")
            path.with_suffix(".log").unlink(missing_ok=True)
        else:
            write_text(path.with_suffix(".log"), outcome.log)

    def _read(self, point: Point, failure: str = "") -> Row:
        """`failure` is the reason to give if there is no fresh result."""
        design, target = self._designs[point], self._targets[point.target]
        result = fresh_result(design, target, self._folder)
        return row_of(design, target, result, "" if result else failure)


def as_csv(rows: Sequence[Row]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, bool):
            return int(value)
        return f"{value:.6g}" if isinstance(value, float) else value

    with io.StringIO() as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerows([rows[0], *(map(cell, row.values()) for row in rows)])
        return text.getvalue()


def write_text(path: Path, text: str) -> None:
    with open_sink(path, private=False) as sink:
        sink.write(text.encode(errors="replace"))
