"""cluster keygen, scheduler, worker and status; and the options of the commands that use one."""

import logging
import warnings

import click

from cipherpipe.cli import options
from cipherpipe.cli.job_files import open_output
from cipherpipe.cli.printing import print_json, print_table, print_text
from cipherpipe.cli.several_cards import only_card
from cipherpipe.cluster import Cluster, require_dask
from cipherpipe.cluster.address import find_address
from cipherpipe.device.locate import locate
from cipherpipe.errors import UsageError

tls_option = click.option(
    "--tls",
    metavar="FILE",
    help="The cluster's file from `cipherpipe cluster keygen`. [default: $CIPHERPIPE_TLS]",
)

OPTIONS = options.together(
    click.option(
        "--cluster",
        "scheduler",
        metavar="HOST[:PORT]",
        help="Have the workers of this scheduler do it: see `cipherpipe cluster`.",
    ),
    tls_option,
)

_scheduler_argument = click.argument("scheduler", metavar="HOST[:PORT]")


def check_options(scheduler: str | None, tls: str | None) -> None:
    if tls is not None and scheduler is None:
        raise UsageError("--tls goes with --cluster HOST[:PORT]")


def load_dask(level: int = logging.CRITICAL) -> None:
    """It tells of every step, and of each failure with a traceback, where we give one line."""
    require_dask()
    import distributed.versions  # which sets the levels of its loggers

    logging.getLogger("distributed").setLevel(level)
    for name in "distributed.client", "distributed.gc", "tornado.application", "asyncio":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)


def connect(scheduler: str, tls: str | None) -> Cluster:
    load_dask()
    return Cluster(scheduler, tls=tls)


@click.group("cluster", short_help="Share files and explorations out among several hosts.")
def group() -> None:
    """Share files and explorations out among several hosts, with Dask and over TLS.

    \b
      cipherpipe cluster keygen -o cluster.pem       then copy it to every host
      export CIPHERPIPE_TLS=$PWD/cluster.pem
      cipherpipe cluster scheduler --listen alpha    on the host alpha
      cipherpipe cluster worker alpha                on each host with a card
      cipherpipe encrypt --cluster alpha -c serpent-256-ctr ... -i /nfs/plain -o /nfs/encrypted
    """


@group.command(short_help="Make the TLS file that a cluster's members share.")
@click.option("-o", "--output", "dst", metavar="FILE", required=True, help="It must be new.")
@click.option(
    "--days",
    type=click.IntRange(1, 36500),
    default=365,
    metavar="N",
    show_default=True,
    help="How long it is valid.",
)
def keygen(dst: str, days: int) -> None:
    """Make a private key and its certificate, in one file that only its owner can read.

    Whoever has a copy can run programs on every host of the cluster.
    """
    from cipherpipe.cluster.credentials import new_credentials  # which loads `cryptography`

    with open_output(dst, private=True, replace=False) as sink:
        sink.write(new_credentials(days))


@group.command(short_help="Run a scheduler, which the workers and the commands connect to.")
@click.option(
    "--listen",
    metavar="HOST[:PORT]",
    default="127.0.0.1:8786",
    show_default=True,
    help="This host, as the others know it. Port 0 picks a free one.",
)
@tls_option
def scheduler(listen: str, tls: str | None) -> None:
    """Run a Dask scheduler with TLS and no dashboard. It prints its address once it is up."""
    address = find_address(listen)
    load_dask(logging.WARNING)  # which tells of lost workers, and of strangers' handshakes
    from cipherpipe.cluster.servers import run_scheduler

    run_scheduler(address, tls, print_text)


@group.command(short_help="Run a worker, which holds this host's card.")
@_scheduler_argument
@options.device
@click.option("--no-card", is_flag=True, help="Hold none, and only measure for `explore`.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(0, 4096),
    metavar="N",
    help="Points of `explore` at once. [default: one for each CPU and 3 GiB of free memory]",
)
@click.option(
    "--listen",
    metavar="HOST[:PORT]",
    help="For the scheduler's calls. [default: a free port, on the way to the scheduler]",
)
@tls_option
def worker(
    scheduler: str,
    device: str | None,
    no_card: bool,
    jobs: int | None,
    listen: str | None,
    tls: str | None,
) -> None:
    """Join the scheduler at HOST[:PORT], and work until stopped. It prints its own address.

    Start one for each card. It simulates a card only if --device or $CIPHERPIPE_DEVICE says so.
    """
    from cipherpipe.flows.explore.workers import usual_jobs

    if no_card and (device is not None or jobs == 0):
        raise UsageError("--no-card goes with neither --device nor --jobs 0")
    address, own = find_address(scheduler), None if listen is None else find_address(listen, 0)
    load_dask()
    from cipherpipe.cluster.worker import run_worker

    name = None if no_card else locate(only_card(device), or_simulated=False).name
    jobs = usual_jobs() if jobs is None else jobs
    run_worker(address, tls, listen=own, device=name, jobs=jobs, announce=print_text)


@group.command(short_help="List a scheduler's workers.")
@_scheduler_argument
@tls_option
@options.as_json
def status(scheduler: str, tls: str | None, as_json: bool) -> None:
    """List the workers of the scheduler at HOST[:PORT], each with its card."""
    with connect(scheduler, tls) as cluster:
        workers = cluster.workers()
    if as_json:
        print_json(workers)
    elif workers:
        print_table([list(workers[0]), *(list(each.values()) for each in workers)])
    else:
        print_text("no workers")
