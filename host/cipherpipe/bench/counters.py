"""Rates and latencies in core clocks, from the stamps in the card's replies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cipherpipe.catalogue.answers import digest
from cipherpipe.errors import DeviceError
from cipherpipe.modes.questions import known_task, noise
from cipherpipe.modes.task import Record, Suite, Task
from cipherpipe.native import crc32c
from cipherpipe.shell import registers
from cipherpipe.shell.batch import Batch, Result
from cipherpipe.shell.identity import read_field
from cipherpipe.shell.link import Link
from cipherpipe.shell.protocol import HEADER_BYTES, Trailer, padded
from cipherpipe.transfer.buffers import transform_one
from cipherpipe.transfer.messages import make_record, run_records

_TRAIN_BYTES = 64 << 10  # of jobs sent back to back
_LONGEST_TRAIN = 256


class CoreTiming(NamedTuple):
    """What does not depend on a job's size."""

    latency: int
    job_latency: int
    key_setup: int
    bits_per_cycle: float  # on traffic that the card generates
    verified: bool


class JobTiming(NamedTuple):
    cycles: int
    cycles_apart: float  # when such jobs follow each other
    verified: bool


def bench_task(suite: Suite, decrypt: bool) -> Task:
    task = known_task(suite, decrypt, opposite=suite.mode.needs_inverse(decrypt))
    return replace(task, sectors=suite.mode.usual_sectors)


def encipher(link: Link, task: Task, data: bytes, position: int) -> bytes:
    if task.suite.mode.streams:
        return transform_one(link, task, data, position)
    return run_records(link, [make_record(task, data, None)])[0]


def bench_record(link: Link, task: Task, size: int) -> Record:
    return make_record(task, task.suite.mode.bench_input(task, size, partial(encipher, link)), None)


def time_core(link: Link, task: Task, size: int) -> CoreTiming:
    # The card times the first block after a key change, so force one. A key that is
    # made from this one, as by reversing it, might be the same key.
    block = task.suite.cipher.block_bytes
    _run_jobs(link, replace(task, key=noise("another key", len(task.key))), block)
    (cold,) = _run_jobs(link, task, block)
    (warm,) = _run_jobs(link, task.at(cold.bookmark), block)
    latency = read_field(link.transport, registers.MEASURED_LATENCY_CLOCKS)

    if generating := task.suite.mode.generating(task.suite):
        ctr = bench_task(generating, decrypt=False)
        key_stream = transform_one(link, ctr, bytes(size))
        trailer = run_unguarded(link, 0, lambda batch: batch.add_generated(ctr, size))[0].trailer
        cycles, verified = _cycles(trailer), trailer.crc_out == crc32c(key_stream)
    else:
        cycles, _, verified = time_job(link, task, size)
    job_latency = _cycles(warm.trailer)
    key_setup = _cycles(cold.trailer) - job_latency
    return CoreTiming(latency, job_latency, key_setup, 8 * size / cycles, verified)


def time_job(link: Link, task: Task, size: int) -> JobTiming:
    """With its key already scheduled, or from the state that follows a stream's set-up."""
    expected = digest(task.suite.mode.bench_output(task, size, partial(encipher, link)))
    task = task.at(_run_jobs(link, task, task.suite.cipher.block_bytes)[0].bookmark)
    jobs = _run_jobs(link, task, size)
    cycles = apart = _cycles(jobs[0].trailer)
    if (count := min(_LONGEST_TRAIN, _TRAIN_BYTES // size)) > 1:
        train = _run_jobs(link, task, size, 1 + count)
        jobs += train
        apart = train[-1].trailer.end_clock - train[0].trailer.end_clock
    verified = all(digest([job.output, job.trailer.new_tag]) == expected for job in jobs)
    return JobTiming(cycles, apart / max(1, count), verified)


def _cycles(trailer: Trailer) -> int:
    return trailer.end_clock - trailer.start_clock


def _run_jobs(link: Link, task: Task, size: int, count: int = 1) -> list[Result]:
    records = count * [bench_record(link, task, size)]  # first, as it may need the card

    def add(batch: Batch) -> None:
        while records:  # so the input is freed before the replies come
            batch.add_record(records.pop())

    return run_unguarded(
        link, count * (HEADER_BYTES + task.suite.mode.state_bytes + padded(size)), add
    )


def run_unguarded(link: Link, capacity: int, add: Callable[[Batch], None]) -> list[Result]:
    """One DMA call each way and no guard, so that only the jobs themselves show in the stamps."""
    results = link.exchange.run_once(Batch(capacity), add)
    check_stamps([result.trailer for result in results])
    return results


def check_stamps(trailers: list[Trailer]) -> None:
    """No CRC covers them, and the figures divide by their differences."""
    ends = [trailer.end_clock for trailer in trailers]
    if ends != sorted(set(ends)) or any(_cycles(trailer) <= 0 for trailer in trailers):
        raise DeviceError("the card's clock stamps are out of order: run `cipherpipe doctor`")
