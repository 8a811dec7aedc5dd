"""One design's measurements, as the rows of `bench --json`."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any

from cipherpipe.bench.clock import measured_clock, simulated_clock
from cipherpipe.bench.counters import bench_task, time_core, time_job
from cipherpipe.bench.key_changes import KeyChanges, time_key_changes
from cipherpipe.bench.wall_clock import HostTiming, time_host
from cipherpipe.catalogue.design import Design
from cipherpipe.device.device import Device
from cipherpipe.device.locate import Real, Simulated
from cipherpipe.errors import UsageError
from cipherpipe.modes.task import Suite, Task
from cipherpipe.shell.link import Link
from cipherpipe.transport import pci

SCHEMA = 1
LARGEST_JOB = 256 << 20

_LONG_JOB_CLOCKS = 65_536
_KEY_CHANGE_BYTES = 4 << 10
_KEY_CHANGE_SHARE = 64  # a slow design's jobs are cut to this part of a long one
_SERIAL_CLOCKS = 24  # more than a serial mode's trip takes outside the rounds
_LONGEST_JOB_SECONDS = 5  # half of the driver's usual time-out

Jobs = list[tuple[Suite, bool, int]]  # suite, decrypt and size
Row = dict[str, Any]


def _bits_per_clock(design: Design, serial: bool) -> float:
    """Near enough to choose a job's size by."""
    if not serial:
        return design.bits_per_clock
    return design.cipher.block_bits / (design.rounds * max(1, design.stages) + _SERIAL_CLOCKS)


def long_job_bytes(design: Design, serial: bool = False) -> int:
    """Enough to dwarf the latency, and no more than a simulation does in a moment."""
    size = int(_LONG_JOB_CLOCKS * _bits_per_clock(design, serial) / 8)
    return 1 << (size - 1).bit_length()


def _check_time(design: Design, serial: bool, core_khz: int, size: int) -> None:
    """The job is one DMA call, which the driver would give up on."""
    largest = int(_LONGEST_JOB_SECONDS * 1000 * core_khz * _bits_per_clock(design, serial) / 8)
    if core_khz and size > largest:
        raise UsageError(
            f"{design.name} would take over {_LONGEST_JOB_SECONDS} s for one job of {size} bytes: "
            f"give a --size of up to {largest >> 20}MiB"
        )


def measure_design(place: Simulated | Real, design: Design, jobs: Jobs) -> Iterator[Row]:
    with Device(place if isinstance(place, Real) else Simulated(design)) as card:
        for (suite, decrypt), group in groupby(jobs, lambda job: job[:2]):
            task, sizes = bench_task(suite, decrypt), [size for _, _, size in group]
            yield from card.call(partial(_rows, place, design, task, sizes), suite, decrypt)


def _rows(
    place: Simulated | Real, design: Design, task: Task, sizes: list[int], link: Link
) -> list[Row]:
    real, suite = isinstance(place, Real), task.suite
    pcie = pci.read_link(place.address) if isinstance(place, Real) and place.address else None
    part, serial = design.part_with(suite.cipher) or design, suite.mode.is_serial(task.decrypt)
    clock = measured_clock(link) if real else simulated_clock(part)
    _check_time(part, serial, link.identity.core_khz, max(sizes))
    core = time_core(link, task, long_job_bytes(part, serial))
    changes = KeyChanges()
    # The card's own count, since an older image under this design's name has no slots.
    if (slots := (link.identity.design.part_with(suite.cipher) or part).slots) > 1:
        short = min(_KEY_CHANGE_BYTES, long_job_bytes(part, serial) // _KEY_CHANGE_SHARE)
        changes = time_key_changes(link, task, slots, short)

    def row(size: int) -> Row:
        job = time_job(link, task, size)
        # A simulator's wall time says nothing of a card.
        host = time_host(link, task, size) if real else HostTiming()
        return {
            "design": design.name,
            "cipher": suite.name,
            "rounds": suite.key.rounds,
            "direction": "decrypt" if task.decrypt else "encrypt",
            "bytes": size,
            "cycles": job.cycles,
            "bits_per_cycle": 8 * size / job.cycles,
            "core_bits_per_cycle": core.bits_per_cycle,
            "latency_cycles": core.latency,
            "job_latency_cycles": core.job_latency,
            "key_setup_cycles": core.key_setup,
            "key_slots": slots,
            "cached_key_cycles": changes.to_cached,
            "streamed_key_cycles": changes.to_new,
            "clock_mhz": clock.mhz,
            "clock_source": clock.origin,
            "gbit_s": clock.gbit_s(8 * size / job.cycles),
            "core_gbit_s": clock.gbit_s(core.bits_per_cycle),
            "jobs_per_second": 1e6 * clock.mhz / job.cycles_apart,
            **host._asdict(),
            "pcie_link": pcie and str(pcie),
            "source": "card" if real else "simulation",
            "verified": core.verified and job.verified and changes.verified,
        }

    return [row(size) for size in sizes]
