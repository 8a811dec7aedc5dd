"""A Dask client whose every call ends, well or in one of our errors."""

import contextlib
import os
from collections.abc import Callable
from typing import Any

from distributed import Client, Future

from cipherpipe.cluster.address import find_address
from cipherpipe.cluster.members import Member, members_in
from cipherpipe.cluster.tls import ANSWER_SECONDS, check_scheduler, security_for
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.files.wording import trying_to

_CLOSING_SECONDS = 2.0


class Connection:
    def __init__(self, address: str, tls: str | os.PathLike[str] | None) -> None:
        self.address, self._is_closed = find_address(address), False
        security = security_for("client", tls)
        check_scheduler(self.address, security, "client")
        with trying_to(f"join the scheduler at {self.address}", DeviceError):
            self._client = Client(
                str(self.address),
                security=security,
                timeout=ANSWER_SECONDS,
                set_as_default=False,  # the caller's own Dask work is not to come here
                direct_to_workers=False,
            )

    def members(self) -> list[Member]:
        if self._is_closed:
            raise UsageError("the connection to the cluster is closed")
        client, scheduler = self._client, self._client.scheduler
        if scheduler and client.status == "running":
            with contextlib.suppress(OSError):  # which a time-out is too
                facts = client.sync(
                    scheduler.identity, n_workers=-1, callback_timeout=ANSWER_SECONDS
                )
                return members_in(facts["workers"])
        raise self._lost()

    def submit(
        self, member: Member, resource: str, call: Callable[..., object], *arguments: object
    ) -> Future[Any]:
        """For that worker alone. The task's name is random, where Dask's would hash its inputs."""
        try:
            future: Future[Any] = self._client.submit(
                call,
                *arguments,
                key=f"cipherpipe-{resource}-{os.urandom(16).hex()}",
                workers=[member.address],
                resources={resource: 1},
            )
        except Exception:
            if self._client.status == "running":
                raise
            raise self._lost() from None
        return future

    def close(self) -> None:
        self._is_closed = True
        with contextlib.suppress(OSError):
            self._client.close(timeout=_CLOSING_SECONDS)

    def _lost(self) -> DeviceError:
        return DeviceError(f"the scheduler at {self.address} has stopped answering")
