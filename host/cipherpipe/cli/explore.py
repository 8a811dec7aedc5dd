"""explore."""

import contextlib
import functools
import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.design_space import base_design, shapes
from cipherpipe.catalogue.explored import FAILED, MEASURED, Row
from cipherpipe.catalogue.targets import find_any_target
from cipherpipe.cli import cluster
from cipherpipe.cli.messages import STDERR
from cipherpipe.cli.printing import print_table, print_text
from cipherpipe.errors import Error, UsageError
from cipherpipe.files.wording import quoted
from cipherpipe.modes.suites import suites

if TYPE_CHECKING:
    from cipherpipe.flows.explore.exploration import Measure

log = logging.getLogger(__name__)

# How a point is told of as it comes, by its columns.
_FIGURES = {
    "luts": "{:,} LUTs",
    "ge": "{:,.0f} GE",
    "logic_levels": "{} levels",
    "fmax_mhz": "{:.1f} MHz",
    "gbit_s": "{:.3g} Gbit/s",
}


def _words(_ctx: click.Context, _param: click.Parameter, given: Sequence[str]) -> list[str]:
    words = " ".join(given).lower().replace(",", " ").split()
    if given and not words:
        raise click.BadParameter("it is empty")
    return list(dict.fromkeys(words))


def _numbers(ctx: click.Context, param: click.Parameter, given: Sequence[str]) -> list[int | range]:
    numbers: list[int | range] = []
    for word in _words(ctx, param, given):
        if not (match := re.fullmatch(r"([0-9]{1,4})(?:(?:-|\.\.)([0-9]{1,4}))?", word)):
            raise click.BadParameter("give numbers or ranges, such as 1,2,4 or 0-3")
        numbers.append(range(int(match[1]), int(match[2]) + 1) if match[2] else int(match[1]))
    return numbers


@click.command(short_help="Measure a cipher's Unroll and Stages, and plot the Pareto front.")
@click.argument("name", metavar="CIPHER|DESIGN")
@click.option(
    "--unroll",
    multiple=True,
    callback=_numbers,
    metavar="LIST",
    help="Such as 1,2,4 or 1-8. [default: every legal one]",
)
@click.option("--stages", multiple=True, callback=_numbers, metavar="LIST", help="Likewise.")
@click.option(
    "--target",
    "target_names",
    multiple=True,
    default=["ecp5"],
    callback=_words,
    metavar="LIST",
    help="Targets of synth, pnr or asic. xc7 is quick, and has no clock rate. [default: ecp5]",
)
@click.option("-o", "--output", "folder", metavar="DIR", type=Path, help="For the results.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Points to measure at once. [default: one for each CPU and 3 GiB of free memory]",
)
@click.option("--list", "only_list", is_flag=True, help="Only show the points, and which are done.")
@cluster.OPTIONS
def explore(
    name: str,
    unroll: Sequence[int | range],
    stages: Sequence[int | range],
    target_names: Sequence[str],
    folder: Path | None,
    jobs: int | None,
    only_list: bool,
    scheduler: str | None,
    tls: str | None,
) -> None:
    """Measure a core at each legal Unroll and Stages, and write a CSV and a plot for each target.

    A cipher stands for its lean design, if it has one. A design keeps its key sizes, directions
    and lanes. Run the same command again to go on after an interruption or a failure.

    \b
      cipherpipe explore trivium --unroll 1-64 -o study
      cipherpipe explore 3des --unroll 1,2 --target xc7,ecp5 -o study
    """
    from cipherpipe.flows.explore.exploration import Exploration, as_csv, write_text

    cluster.check_options(scheduler, tls)
    if scheduler is not None and jobs:
        raise UsageError("with --cluster, each worker has its own --jobs: leave it out here")
    base, targets = _base(name), [find_any_target(each) for each in target_names]
    exploration = Exploration(shapes(base, unroll, stages), targets, folder)
    if only_list:
        columns = "design", "target", "unroll", "stages", "status"
        rows = [row for target in targets for row in exploration.rows(target.name)]
        print_table([columns, *([str(row[column]) for column in columns] for row in rows)])
        return
    if folder is None:
        raise UsageError("add -o DIR for the results, or --list to see the points")

    from cipherpipe.bench.report.pareto import draw_pareto

    stems = {target.name: f"{name.strip().lower()}.{target.name}" for target in targets}

    def write_tables() -> None:
        for target, stem in stems.items():
            write_text(folder / f"{stem}.csv", as_csv(exploration.rows(target)))

    total, missing = len(exploration.points), len(exploration.missing)
    measure_all, jobs = _measuring(scheduler if missing else None, tls, jobs)
    exploration.prepare(with_tools=scheduler is None)
    write_tables()
    jobs = min(jobs, missing)
    plan = f"measuring {missing}, {jobs} at a time" if missing else "nothing to measure"
    log.warning(
        "shapes of %s: %d of %d have fresh results; %s", base.name, total - missing, total, plan
    )
    try:
        with (
            contextlib.closing(exploration.measure(measure_all)) as arriving,
            _progress(missing) as tell,
        ):
            for row in arriving:
                write_tables()
                tell(row)
    finally:  # after Ctrl-C too, there is a picture of what there is
        for target in targets:
            picture = draw_pareto(base.name, target, exploration.rows(target.name))
            write_text(folder / f"{stems[target.name]}.svg", picture)
    for stem in stems.values():
        print_text(f"{folder / stem}.csv\n{folder / stem}.svg")
    if failed := len(exploration.missing):
        raise Error(
            f"{failed} of {total} points failed: their logs are in {quoted(folder / 'results')}, "
            "and the same command tries them again"
        )


def _measuring(scheduler: str | None, tls: str | None, jobs: int | None) -> "tuple[Measure, int]":
    """What measures the points, and how many it takes at once."""
    from cipherpipe.flows.explore import workers

    if scheduler is None:
        jobs = jobs or workers.usual_jobs()
        return functools.partial(workers.measure_all, jobs=jobs), jobs
    cluster.load_dask()
    from cipherpipe.cluster.connection import Connection
    from cipherpipe.flows.explore.on_cluster import OnCluster

    connection = Connection(scheduler, tls)
    click.get_current_context().call_on_close(connection.close)
    remote = OnCluster(connection)
    return remote.measure_all, remote.jobs


def _base(name: str) -> Design:
    typed = name.strip().lower()
    if (suite := suites().get(typed)) and typed not in ciphers():
        raise UsageError(
            f"{typed} is a name to encrypt with, and not a core: give {suite.cipher.name}, "
            f"or a design from `cipherpipe designs {suite.cipher.name}`"
        )
    return base_design(typed)


@contextlib.contextmanager
def _progress(total: int) -> Iterator[Callable[[Row], None]]:
    """A line for each point, and under them on a terminal a bar."""
    from tqdm import tqdm

    done, started = 0, time.monotonic()

    def tell(row: Row) -> None:
        nonlocal done
        done += 1
        known = (
            form.format(row[key]) for key, form in _FIGURES.items() if row.get(key) is not None
        )
        words = {MEASURED: ", ".join(known), FAILED: f"failed: {row['problem']}"}
        place = f"{done}/{total}, {tqdm.format_interval(time.monotonic() - started)}"
        bar.clear()
        log.warning(
            "[%s] %s on %s: %s",
            place,
            row["design"],
            row["target"],
            words.get(row["status"], row["status"]),
        )
        bar.update()
        bar.refresh()

    # Points differ too much in size for an estimate of the time that is left.
    form, is_hidden = "{bar} {n}/{total} points", not (total and os.isatty(STDERR))
    with tqdm(total=total, bar_format=form, leave=False, disable=is_hidden) as bar:
        yield tell
