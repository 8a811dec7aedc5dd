"""Cutting a stream into parts that need nothing from each other."""

import math
from typing import NamedTuple

from cipherpipe.errors import UsageError
from cipherpipe.modes.task import Suite, Task

# A network file system may write back whole pages, so no two hosts may share one of any size.
PAGE_BYTES = 64 << 10

_LARGEST_PART = 256 << 20
_PARTS_A_WORKER = 8  # so that a quicker card can take more


class Part(NamedTuple):
    """In bytes from the start of the data. It is enciphered in whole blocks or sectors, and so
    may overlap its neighbours, but only what lies from `keep_from` to `keep_to` is written.
    """

    start: int
    end: int
    keep_from: int
    keep_to: int | None  # None in the last, whose length the padding decides


def check_can_be_cut(suite: Suite, decrypt: bool, *, has_sectors: bool) -> None:
    suite.check_streams()
    if suite.mode.is_serial(decrypt):
        why = (
            f"each block of {'de' if decrypt else 'en'}cryption needs the result of the one before"
        )
    elif suite.mode.state_bytes:
        why = "it cannot seek in its key stream"
    elif suite.mode.usual_sectors and not has_sectors:
        raise UsageError(
            f"{suite.name} without sectors is one data unit, which a cluster cannot share out: "
            "give the size of its sectors, with --sector-size or sector_size="
        )
    else:
        return
    raise UsageError(
        f"a cluster cannot share out {suite.name}, as {why}: use one host's card, or CTR"
    )


def cut(task: Task, size: int, header_bytes: int, workers: int) -> list[Part]:
    """The output follows a header, and the parts meet only where the output's pages do."""
    unit = math.lcm(task.cut_bytes, task.suite.block_bytes)
    step = rounded_up(min(size // (workers * _PARTS_A_WORKER) + 1, _LARGEST_PART), PAGE_BYTES)
    edges = [0, *range(step - header_bytes % step, size, step)]
    return [
        Part(first - first % unit, min(size, rounded_up(last or size, unit)), first, last)
        for first, last in zip(edges, [*edges[1:], None], strict=True)
    ]


def rounded_up(size: int, unit: int) -> int:
    return size + -size % unit
