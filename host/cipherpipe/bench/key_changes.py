"""What a change of key costs among jobs that follow each other, on an image with key slots."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cipherpipe.bench.counters import bench_record, encipher, run_unguarded
from cipherpipe.catalogue.answers import digest
from cipherpipe.modes.questions import numbered_key
from cipherpipe.modes.task import Task
from cipherpipe.shell.batch import Batch, job_bytes
from cipherpipe.shell.link import Link

_MOST_SLOTS_USED = 4  # more would measure nothing else
_WARMING_JOBS, _MEASURED_JOBS = 8, 8


class KeyChanges(NamedTuple):
    """Core clocks that each job takes beyond those under one key."""

    to_cached: float | None = None
    to_new: float | None = None
    verified: bool = True


def time_key_changes(link: Link, task: Task, slots: int, size: int) -> KeyChanges:
    """The jobs take the slots in turn. With one key more than those, every key is a new one."""
    used = min(slots, _MOST_SLOTS_USED)
    tasks = [replace(task, key=numbered_key(task.suite, bytes([n]))) for n in range(used + 1)]
    records = [bench_record(link, each, size) for each in tasks]
    outputs = (task.suite.mode.bench_output(each, size, partial(encipher, link)) for each in tasks)
    expected, count = list(map(digest, outputs)), _WARMING_JOBS + _MEASURED_JOBS

    def clocks_apart(keys: int) -> tuple[float, bool]:
        def add(batch: Batch) -> None:
            for n in range(count):
                batch.add_spare(records[n % keys], slot=1 + n % min(keys, used))

        jobs = run_unguarded(link, count * job_bytes(records[0]), add)
        clocks = jobs[-1].trailer.end_clock - jobs[_WARMING_JOBS - 1].trailer.end_clock
        found = [digest([job.with_new_tag()]) for job in jobs]
        return clocks / _MEASURED_JOBS, found == [expected[n % keys] for n in range(count)]

    (same, cached, new), verdicts = zip(*map(clocks_apart, (1, used, used + 1)), strict=True)
    return KeyChanges(cached - same, new - same, all(verdicts))
