"""The results of `bench` as tables and as CSV."""

import csv
import io
from operator import itemgetter

from cipherpipe.bench.rows import Row
from cipherpipe.cli.printing import print_table, print_text

_JOB = {"design": "design", "cipher": "cipher", "direction": "direction", "bytes": "bytes"}
_BY_COUNTERS = {
    "bits_per_cycle": "bits/clock",
    "gbit_s": "Gbit/s",
    "cpu_gbit_s": "CPU Gbit/s",
    "latency_cycles": "latency",
    "job_latency_cycles": "job latency",
    "key_setup_cycles": "new key",
    "verified": "verified",
}
_OF_SLOTS = {
    "key_slots": "slots",
    "cached_key_cycles": "to a cached key",
    "streamed_key_cycles": "to a new key",
}
_BY_WALL_CLOCK = {
    "core_gbit_s": "core Gbit/s",
    "host_gbit_s": "DMA Gbit/s",
    "file_gbit_s": "file Gbit/s",
    "round_trip_p50_us": "median us",
    "round_trip_p99_us": "p99 us",
    "pcie_link": "link",
}


def print_tables(results: list[Row], baselines: list[Row]) -> None:
    rows = _with_baselines(results, baselines)
    columns = _JOB | _BY_COUNTERS
    if all(row["direction"] == "encrypt" for row in rows):
        del columns["direction"]
    if not baselines:
        del columns["cpu_gbit_s"]
    if len({row["bytes"] for row in rows if row["design"] == rows[0]["design"]}) > 1:
        columns["jobs_per_second"] = "jobs/s"
        rows = [row | {"jobs_per_second": round(row["jobs_per_second"])} for row in rows]
    _print_columns(rows, columns)

    clocks = dict.fromkeys(f"{row['clock_mhz']:.0f} MHz ({row['clock_source']})" for row in rows)
    counted = "Counted on the card" if rows[0]["source"] == "card" else "Simulated clocks"
    print_text(f"\n{counted}; Gbit/s is at {', '.join(clocks)}.")
    print_text("Latencies, and the cost of a new key, are in core clocks.")
    if libraries := dict.fromkeys(row["library"] for row in baselines):
        print_text(f"The CPU is one core of this machine, with {', '.join(libraries)}.")
        print_text("A ratio of Gbit/s to it leaves out DMA, the PCIe link and the other CPU cores.")
    if lacking := dict.fromkeys(row["cipher"] for row in rows if not row["cpu_library"]):
        print_text(f"No CPU figure: no installed library has {', '.join(lacking)}.")
    with_slots = {
        (row["design"], row["cipher"], row["direction"]): row
        for row in rows
        if row.get("key_slots", 1) > 1
    }
    if with_slots:
        print_text("")
        named = {key: _JOB[key] for key in ("design", "cipher", "direction")}
        _print_columns(list(with_slots.values()), named | _OF_SLOTS)
        print_text("\nThe core clocks that a change of key adds to each job, back to back.")
    if rows[0]["source"] == "card":
        print_text("")
        _print_columns(rows, _JOB | _BY_WALL_CLOCK)
        print_text("\nThe core ran on traffic that the card made. The rest is by the wall clock.")


def print_csv(results: list[Row], baselines: list[Row]) -> None:
    """Every text field is a checked name or our own wording, so none can be read as a formula."""
    rows, text = _with_baselines(results, baselines), io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    print_text(text.getvalue().removesuffix("\n"))


def _print_columns(rows: list[Row], columns: dict[str, str]) -> None:
    print_table([[*columns.values()], *([row[key] for key in columns] for row in rows)])


def _with_baselines(results: list[Row], baselines: list[Row]) -> list[Row]:
    job = itemgetter("cipher", "direction", "bytes")
    found = {job(row): row for row in baselines}
    return [
        row | {f"cpu_{key}": found.get(job(row), {}).get(key) for key in ("gbit_s", "library")}
        for row in results
    ]
