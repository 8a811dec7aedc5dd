"""Measure the host's ceiling, with a stand-in for the card. docs/host-speed.md has the method."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import click
import stand_in
import workloads
from tabulate import tabulate

import cipherpipe
from cipherpipe.cli.options import ByteCount
from cipherpipe.errors import Error

PAGE = Path(__file__).resolve().parents[2] / "docs" / "figures.md"
_RECORDED = re.compile(r"(?s)(<!-- make host-bench RECORD=1 -->\n).*?(<!-- end -->)")

# The first of each group is the baseline of its ratios.
GROUPS = {
    "Buffers of {buffer}": {
        "copy": "A plain copy",
        "update_into": "`update_into`",
        "own_buffers": "`update_into`, with the card's own buffers",
        "encrypt": "`encrypt`, to new bytes",
        "aead_message": "`encrypt`, as one AES-GCM message",
        "cpu_aes_ctr": "The CPU's AES-256-CTR",
        "cpu_chacha": "The CPU's ChaCha20-Poly1305",
        "cpu_serpent": "The CPU's Serpent-CTR, on 1 MiB",
    },
    "Messages of 1 KiB": {
        "cpu_small": "`cryptography`'s AES-GCM in a loop",
        "many_gcm": "`encrypt_many`, AES-GCM",
        "many_ctr": "`encrypt_many`, AES-CTR",
        "many_iterator": "`encrypt_many`, AES-GCM from an iterator",
        "many_keys_chacha": "`encrypt_many`, ChaCha20-Poly1305 with a key for each",
        "many_keys_gcm": "`encrypt_many`, AES-GCM with a key for each",
        "slots_gcm": "`encrypt_many`, AES-GCM with 16 keys in turn, on 16 slots",
        "singly": "`encrypt` in a loop",
    },
    "AEAD records of 16 KiB": {
        "cpu_records": "`cryptography`'s AES-GCM in a loop",
        "seal_records": "`encrypt_many`",
        "open_records": "`decrypt_many`",
    },
    "A file of {file}, in memory": {
        "dd": "`dd bs=4M`",
        "encrypt_file": "`cipherpipe encrypt`",
        "seal": "`cipherpipe seal`",
        "unseal": "`cipherpipe unseal`",
    },
}
MOST_CPU = {"update_into": 3.0, "own_buffers": 1.5}
LEAST_SPEED = {"many_gcm": 1.0, "encrypt_file": 0.8, "seal": 0.7}
MOST_COMMAND_MB, MOST_EXTRA_MB, MOST_MESSAGE_SIZES = 200, 4, 2.0


def measure(buffer_bytes: int, file_bytes: int, repeats: int, folder: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory(dir=folder) as kept:
        library = stand_in.compile_into(Path(scratch))
        counts = [max(1, buffer_bytes // part // workloads.SMALL_BYTES) for part in (4, 1)]
        extra = workloads.extra_memory(library, counts, workloads.SMALL_BYTES)
        (beside_a_message,) = workloads.extra_memory(library, [1], buffer_bytes)
        timings = workloads.cpu_serpent()
        with stand_in.in_place_of_the_simulator(library), cipherpipe.open("sim") as card:
            timings |= workloads.in_turns(workloads.buffers(card, buffer_bytes), repeats)
            with cipherpipe.open(f"sim:{workloads.WITH_SLOTS}") as with_slots:
                small = partial(workloads.small_messages, card, with_slots, buffer_bytes)
                timings |= workloads.in_turns(small(), repeats)
            timings |= workloads.in_turns(workloads.records(card, buffer_bytes), repeats)
        files = workloads.Files(library, Path(kept), file_bytes)
        timings |= workloads.in_turns(files.works(), repeats)
    return {
        "machine": _machine(),
        "buffer_bytes": buffer_bytes,
        "file_bytes": file_bytes,
        "repeats": repeats,
        "rows": _rows(timings),
        "command_mb": files.peak_bytes / 1e6,
        "many_extra_mb": {str(n): size / 1e6 for n, size in zip(counts, extra, strict=True)},
        "message_sizes": round(2 + beside_a_message / buffer_bytes, 2),
    }


def _rows(timings: dict[str, workloads.Timing]) -> dict[str, dict[str, float]]:
    rows = {}
    for group in GROUPS.values():
        baseline = timings[next(iter(group))]
        for name in filter(timings.__contains__, group):
            wall, cpu = timings[name]
            rows[name] = {
                "gbit_s": 8 / wall,
                "speed": baseline.wall / wall,
                "cpu_time": cpu / baseline.cpu,
            }
    return rows


def _machine() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cpus, cpu = len(os.sched_getaffinity(0)), named[1] if named else platform.machine()
    python, load = platform.python_version(), os.getloadavg()[0]
    return f"{cpus} CPUs ({cpu}) at a load average of {load:.1f}, with Python {python}"


def misses(result: dict[str, Any]) -> list[str]:
    rows = result["rows"]
    is_met = {name: rows[name]["cpu_time"] <= most for name, most in MOST_CPU.items()}
    is_met |= {name: rows[name]["speed"] >= least for name, least in LEAST_SPEED.items()}
    is_met["command_mb"] = result["command_mb"] < MOST_COMMAND_MB
    is_met["many_extra_mb"] = max(result["many_extra_mb"].values()) < MOST_EXTRA_MB
    is_met["message_sizes"] = result["message_sizes"] <= MOST_MESSAGE_SIZES
    return [name for name in is_met if not is_met[name]]


def report(result: dict[str, Any]) -> str:
    """In Markdown."""
    sizes = {kind: f"{result[f'{kind}_bytes'] / 2**20:,g} MiB" for kind in ("buffer", "file")}
    goals = {name: f"CPU time at most {most:g}" for name, most in MOST_CPU.items()}
    goals |= {name: f"Speed at least {least:g}" for name, least in LEAST_SPEED.items()}
    lines = []
    for title, group in GROUPS.items():
        lines.append([f"**{title.format(**sizes)}**", "", "", "", ""])
        for name in filter(result["rows"].__contains__, group):
            row = result["rows"][name]
            figures = (f"{row[column]:.3g}" for column in ("gbit_s", "speed", "cpu_time"))
            missed = ": **missed**" if name in misses(result) else ""
            lines.append([group[name], *figures, goals.get(name, "") + missed])
    headings, sides = (
        ["", "Gbit/s", "Speed", "CPU time", "Goal"],
        ["left", *3 * ["right"], "left"],
    )
    table = tabulate(lines, headings, "pipe", colalign=sides, disable_numparse=True)
    extra = " and ".join(f"{mb:.1f} MB for {int(n):,}" for n, mb in result["many_extra_mb"].items())
    return (
        f"On {result['machine']}, as medians of {result['repeats']}:\n\n{table}\n\n"
        f"- A command's peak memory is {result['command_mb']:.0f} MB.\n"
        f"- Beyond its input and output, `encrypt_many` takes {extra} messages.\n"
        f"- An AEAD message takes {result['message_sizes']:.2f} times its size, with its output."
    )


def record(text: str) -> None:
    unpadded = re.sub(r"-{3,}", "--", re.sub(r" +", " ", text))
    page, count = _RECORDED.subn(lambda at: f"{at[1]}\n{unpadded}\n\n{at[2]}", PAGE.read_text())
    if count != 1:
        raise Error(f"{PAGE} has lost the marks around the host's figures")
    PAGE.write_text(page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="4GiB", help="of the file (default: 4GiB)")
    parser.add_argument("--buffer", default="256MiB", help="a buffer's size (default: 256MiB)")
    parser.add_argument("--folder", type=Path, default="/dev/shm", help="(default: /dev/shm)")
    parser.add_argument("--repeats", type=int, default=5, help="of each row (default: 5)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--record", action="store_true", help="also rewrite docs/figures.md")
    given = parser.parse_args()
    try:
        size, buffer = (ByteCount().convert(n, None, None) for n in (given.size, given.buffer))
        if not (0 < size <= 1 << 40 and 0 < buffer <= 1 << 30 and given.repeats > 0):
            parser.error("--size takes 1 byte to 1TiB, --buffer to 1GiB, and --repeats 1 or more")
        free = os.statvfs(given.folder)
        if free.f_bavail * free.f_frsize < 3.01 * size:
            parser.error(f"{given.folder} has no room for three files: give a smaller --size")
        result = measure(buffer, size, given.repeats, given.folder)
        if given.record:
            record(report(result))
    except click.BadParameter as error:
        parser.error(error.message)
    except (Error, OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"host_bench: {error}\n")
    missed = misses(result)
    print(json.dumps(result | {"passed": not missed}, indent=2) if given.json else report(result))
    sys.exit(f"host_bench: missed {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
