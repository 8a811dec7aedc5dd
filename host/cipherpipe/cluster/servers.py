"""Running a scheduler or a worker until it is stopped."""

import asyncio
import contextlib
import logging
import os
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import dask.config
from distributed import Scheduler

from cipherpipe.cluster.address import Address
from cipherpipe.cluster.tls import security_for
from cipherpipe.errors import DeviceError
from cipherpipe.files.wording import reason, trying_to

log = logging.getLogger(__name__)

_SILENT_WORKER_SECONDS = 60  # after which it counts as lost; Dask would wait five minutes
_WATCH_SECONDS = 0.1
_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,  # it samples the stacks of tasks
    "distributed.admin.tick.interval": "500ms",
}


class WithoutHttp:
    """Even with no dashboard, Dask serves its logs and its tasks' names to anyone, without TLS."""

    def start_http_server(self, *_arguments: object, **_options: object) -> None:
        pass


class _Scheduler(WithoutHttp, Scheduler):
    pass


def run_scheduler(
    address: Address, tls: str | os.PathLike[str] | None, announce: Callable[[str], None]
) -> None:
    security = security_for("scheduler", tls)

    def make(folder: str) -> Scheduler:
        return _Scheduler(
            **listening_at(address),
            security=security,
            worker_ttl=_SILENT_WORKER_SECONDS,
            local_directory=folder,
        )

    serve(make, f"start a scheduler at {address}", announce)


def listening_at(address: Address) -> dict[str, Any]:
    where = {"protocol": "tls", "host": address.bracketed_host, "port": address.port}
    return where | {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


def serve(make: Callable[[str], Any], action: str, announce: Callable[[str], None]) -> None:
    """Until the server closes, or a signal raises an exception here.

    The event loop has a thread of its own, since it would swallow that exception.
    """
    stop = threading.Event()

    async def run(folder: str) -> None:
        with trying_to(action, DeviceError):
            server = await _started(make(folder))
        try:
            announce(server.address)
            finished = asyncio.ensure_future(server.finished())
            while not (stop.is_set() or finished.done()):
                await asyncio.wait([finished], timeout=_WATCH_SECONDS)
        finally:
            await server.close()

    with contextlib.ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        # Dask imports from its scratch folder, and its usual one is open to every user.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="cipherpipe-"))
        thread = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(stop.set)
        thread.submit(asyncio.run, run(folder)).result()


async def _started(server: Any) -> Any:
    try:
        return await server
    except RuntimeError as error:  # "Scheduler failed to start."
        cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
        raise OSError(reason(cause)) from error
