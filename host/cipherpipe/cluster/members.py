"""What a worker says of itself on joining, and the scheduler passes on."""

from collections.abc import Mapping
from typing import Any

import msgspec

ADVERT = "cipherpipe"  # its name among Dask's facts about a worker
CARD, POINTS = "card", "explore"  # Dask's resources


class Member(msgspec.Struct, frozen=True):
    address: str
    host: str
    version: str
    device: str | None  # None if it holds no card
    jobs: int  # points of `explore` that it measures at once
    public_key: bytes  # new at each start, so that a worker that comes back is another member

    def __str__(self) -> str:
        return f"the worker on {self.host} ({self.address})"

    def describe(self) -> dict[str, Any]:
        names = "address", "host", "version", "device", "jobs"
        return {name: getattr(self, name) for name in names}


def members_in(workers: Mapping[str, Mapping[str, Any]]) -> list[Member]:
    """Dask's other workers are left alone, and so is any that is reached without TLS."""
    members = []
    for address, facts in workers.items():
        if ADVERT in facts and address.startswith("tls://"):
            members.append(msgspec.convert({**facts[ADVERT], "address": address}, Member))
    return members
