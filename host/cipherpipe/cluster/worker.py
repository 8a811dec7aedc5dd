"""A Dask worker that holds a card, and what its tasks may ask of it."""

import errno
import logging
import os
import socket
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from distributed import Worker, get_worker
from distributed.core import Status

import cipherpipe
from cipherpipe.card import Card
from cipherpipe.cluster import orders
from cipherpipe.cluster.address import Address, own_host_towards
from cipherpipe.cluster.members import ADVERT, CARD, POINTS
from cipherpipe.cluster.part_on_card import do_part
from cipherpipe.cluster.servers import WithoutHttp, listening_at, serve
from cipherpipe.cluster.tls import ANSWER_SECONDS, check_scheduler, security_for
from cipherpipe.errors import DataError, DeviceError, Error, FileError, UsageError, WrongAnswers

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 60  # for a scheduler that is being started at the same time
_KINDS = WrongAnswers, DeviceError, FileError, DataError, UsageError, Error
_NOT_ABOUT_SHARING = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO


class Failure(NamedTuple):
    """A task returns this. An exception would take its traceback into Dask's logs."""

    kind: type[Error]
    message: str
    may_be_unshared: bool = False


class _Worker(WithoutHttp, Worker):
    card: Card | None
    private_key: X25519PrivateKey


def run_worker(
    scheduler: Address,
    tls: str | os.PathLike[str] | None,
    *,
    listen: Address | None,
    device: str | None,
    jobs: int,
    announce: Callable[[str], None],
) -> None:
    """With no `device`, it only measures. It holds its card until it ends."""
    security = security_for("worker", tls)
    card, private_key = Card(device) if device else None, X25519PrivateKey.generate()
    advert = {
        "host": socket.gethostname(),
        "version": cipherpipe.__version__,
        "device": device,
        "jobs": jobs,
        "public_key": private_key.public_key().public_bytes_raw(),
    }

    def make(folder: str) -> Worker:
        worker = _Worker(
            str(scheduler),
            **listening_at(listen or Address(own_host_towards(scheduler), 0)),
            security=security,
            nthreads=jobs + 1,
            resources={CARD: int(bool(card)), POINTS: jobs},
            startup_information={ADVERT: lambda _worker: advert},
            memory_limit=0,  # so that it never pauses, and spills nothing to a disk
            data=dict,
            death_timeout=ANSWER_SECONDS,
            local_directory=folder,
        )
        worker.card, worker.private_key = card, private_key
        return worker

    try:
        check_scheduler(scheduler, security, "worker", _PATIENCE_SECONDS)
        serve(make, f"start a worker for {scheduler}", announce)
    finally:
        if card:
            card.close()
    raise DeviceError(f"the scheduler at {scheduler} has gone, or has dismissed this worker")


def watch_own_task() -> Callable[[], bool]:
    """For a task, to ask whether anyone still wants its result. Dask cannot stop one that runs."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return lambda: worker.status is Status.running and bool(task and task.state == "executing")


def run_order(sealed: bytes) -> int | Failure:
    """The task for one part of a file."""
    worker: Any = get_worker()
    is_wanted = watch_own_task()
    try:
        return do_part(worker.card, orders.unseal(sealed, worker.private_key), is_wanted)
    except Error as error:
        if is_wanted():
            log.warning("a part failed: %s", error)
        kind = next(kind for kind in _KINDS if isinstance(error, kind))
        number = getattr(error.__cause__, "errno", None)
        return Failure(kind, str(error), may_be_unshared=number not in _NOT_ABOUT_SHARING)
    except Exception as error:  # its own words could hold anything
        name, frames = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        log.error("a part failed with %s:\n%s", name, frames)
        return Failure(Error, f"it met a {name}, which its log shows")
