"""bench."""

from collections.abc import Sequence
from typing import Any

import click

from cipherpipe.catalogue.designs import find_design
from cipherpipe.cli import options
from cipherpipe.cli.load import swap_options
from cipherpipe.cli.printing import print_json
from cipherpipe.cli.several_cards import one_card
from cipherpipe.device.locate import Real, Simulated, locate
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.modes.suites import find_cipher_or_suite


@click.command(short_help="Measure bits per clock and latency.")
@options.device
@click.option(
    "--design",
    "design_names",
    metavar="DESIGN",
    multiple=True,
    help="A design, with any suffixes. "
    "[default: the one that the card holds; simulated, with none loaded, the mixed five]",
)
@click.option(
    "-c",
    "--cipher",
    "cipher_names",
    metavar="CIPHER",
    multiple=True,
    help="A name such as aes-256-ctr, or just aes. [default: CTR or AEAD, with the largest key]",
)
@click.option(
    "--size",
    "sizes",
    type=options.ByteCount(),
    multiple=True,
    help="Of the job, up to 256MiB. [default: 4KiB, 64KiB, 1MiB and 4MiB; "
    "simulated, about 65536 clocks' worth]",
)
@click.option("--sweep", is_flag=True, help="Sizes from 16 bytes up, each four times the last.")
@click.option(
    "--direction",
    type=click.Choice(["encrypt", "decrypt", "both"]),
    default="encrypt",
    show_default=True,
)
@click.option("--load", is_flag=True, help="Reprogram a real card with each design in turn.")
@swap_options
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@one_card
def bench(
    device: str | None,
    design_names: Sequence[str],
    cipher_names: Sequence[str],
    sizes: Sequence[int],
    sweep: bool,
    direction: str,
    load: bool,
    as_json: bool,
    as_csv: bool,
    board: str | None,
    **settings: Any,
) -> None:
    """Measure bits per clock and latency with the card's own counters, and check every output.

    --design, --cipher and --size may each be given several times.

    \b
      cipherpipe bench --design aes-basic --design aes-mixed --design aes-mixed-x4-w512
    """
    # Only a benchmark pays for these imports.
    from cipherpipe.bench.cpu import measure_cpu
    from cipherpipe.bench.plan import designs_for, designs_in_place, plan_jobs
    from cipherpipe.bench.rows import LARGEST_JOB, SCHEMA, Row, measure_design
    from cipherpipe.cli.bench_output import print_csv, print_tables

    if (as_json and as_csv) or (sweep and sizes):
        raise UsageError("give only one of --json and --csv, and of --size and --sweep")
    designs = [find_design(name) for name in design_names]
    ciphers = [find_cipher_or_suite(name) for name in cipher_names]
    if not all(0 < size <= LARGEST_JOB for size in sizes):
        raise UsageError("--size must be from 1 byte to 256MiB")
    place = locate(device, or_simulated=not load)
    if (board or any(settings.values())) and not (load and isinstance(place, Real)):
        raise UsageError("the options for programming a card need --load, and a real card")
    directions = {"encrypt": [False], "decrypt": [True], "both": [False, True]}[direction]
    tour = None
    if load and isinstance(place, Real):
        from cipherpipe.manage.swap.reprogram import Settings  # only a swap pays for the imports
        from cipherpipe.manage.swap.tour import Tour

        tour = Tour(place, board, Settings(**settings))
        designs = tour.book(designs or designs_for(ciphers, tour.held, any(directions)))
    else:
        designs = designs_in_place(place, designs, ciphers, any(directions))
    plan = plan_jobs(designs, ciphers, directions, sizes, isinstance(place, Simulated), sweep)

    results: list[Row] = []
    for design, jobs in plan.items():
        place = tour.visit(design) if tour else place
        results += measure_design(place, design, jobs)
    every_job = dict.fromkeys(job for jobs in plan.values() for job in jobs)
    baselines = [row for job in every_job if (row := measure_cpu(*job))]
    if as_json:
        print_json({"schema": SCHEMA, "results": results, "cpu": baselines})
    else:
        (print_csv if as_csv else print_tables)(results, baselines)
    if not all(row["verified"] for row in results):
        raise DeviceError("the card gave wrong output: do not use it; run `cipherpipe selftest`")
