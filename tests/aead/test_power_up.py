"""An engine erases itself in a four-state simulator too, if its reset is high from time 0."""

import re
import subprocess
from pathlib import Path

import pytest

from cipherpipe.flows.tools import find_tool
from export.exports import Export

HW = Path(__file__).parents[2] / "hw"


@pytest.mark.parametrize("copies", [1, 3])
def test_the_sources_count_from_the_first_clock_of_a_known_reset(copies, tmp_path):
    sources = [HW / f"{name}.sv" for name in ("common/cp_copy", "prim/cp_sweep")]
    sources += [HW / "engines/cp_erase_timer.sv", Path(__file__).with_name("power_up_bench.sv")]
    iverilog, bench = find_tool("icarus"), tmp_path / "bench.vvp"
    options = "-g2012", f"-Ppower_up_bench.Copies={copies}"
    subprocess.run([iverilog, *options, "-o", bench, *sources], check=True)
    printed = subprocess.check_output([iverilog.with_name("vvp"), "-n", bench], text=True)

    assert [line.split() for line in printed.splitlines()] == [
        [str(int(each)) for each in (clock == 1, clock == 13, clock >= 37, clock % 32)]
        for clock in range(40)
    ]


@pytest.mark.parametrize(
    "name", ["chacha20-poly1305-basic", pytest.param("aes-gcm-mixed", marks=pytest.mark.sweep)]
)
def test_an_export_passes_though_its_copies_wake_up_unknown(name, tmp_path):
    export = Export.made(name, tmp_path / "export")
    text = re.sub(r"(copy_q) = [^;]*;", r"\1;", export.design.read_text())
    assert "reg copy_q;" in text
    (unknown := tmp_path / "unknown.v").write_text(text)

    run = export.simulated("+quick", design=unknown)
    assert run.returncode == 0 and "PASS" in run.stdout, run.stdout
