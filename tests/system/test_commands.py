"""The commands that describe and measure a card."""

import csv
import json
import re
import subprocess

import pytest
from click.testing import CliRunner

from cipherpipe import cli
from cipherpipe.catalogue.ciphers import ciphers_with
from cipherpipe.errors import DeviceError
from cipherpipe.modes.suites import find_suite
from support import ROOT
from support.command import cipherpipe, environment, output_of, refusal
from support.suites import EVERY_CIPHER, of_family

ROUTED = json.loads((ROOT / "bitstreams/results/aes-mixed.ecp5.json").read_text())
ROUTED_ON = f"post-route on {ROUTED['part']}, core alone"


def json_of(*arguments, **options):
    return json.loads(output_of(*arguments, "--json", **options))


def test_with_no_card_auto_simulates_and_says_so():
    case, env = of_family("aes", "ctr"), environment(CIPHERPIPE_DEVICE="")
    result = cipherpipe("encrypt", *case.arguments, data=b"abc", env=env)
    assert result.stdout == case.raw(b"abc")
    assert ["simulated" in line for line in result.notices] == [True]
    assert [entry["device"] for entry in json_of("devices")] == ["sim"]


@pytest.mark.parametrize("device", ["xdma:0", "xdma:/no/such/xdma0", "0000:01:00.0", "3b:00.0"])
def test_a_named_card_that_is_absent_is_never_simulated(device):
    arguments = of_family("aes", "ctr").arguments
    assert "`cipherpipe d" in refusal(4, "encrypt", *arguments, "--device", device)


def test_designs_lists_the_standard_and_the_lean_ones():
    listed = {entry["name"]: entry for entry in json_of("designs")}
    for cipher in ciphers_with("mixed-pipelining").values():
        for kind in ("basic", "inner", "outer", "mixed"):
            for name in (f"{cipher.name}-{kind}", f"{cipher.name}-{kind}-lean"):
                entry = listed[name]
                assert (entry["cipher"], entry["architecture"]) == (cipher.name, kind)
                assert (entry["unroll"] == entry["rounds"]) == (kind in ("outer", "mixed"))
                assert (entry["lanes"], entry["block_bits"]) == (1, cipher.block_bits)
    of_one_cipher, _ = output_of("designs").decode().split("\n\n")
    table = [line.split() for line in of_one_cipher.splitlines()[1:]]
    wanted = [(name, entry["security"]) for name, entry in listed.items() if not entry["further"]]
    assert [(row[0], row[-1]) for row in table] == wanted


def test_info_and_reset_name_the_design():
    info = json_of("info")
    assert (info["design"], info["source"], info["board"]) == ("aes-mixed", "simulation", None)
    assert info["key_bits"] == [128, 192, 256]
    assert b"aes-mixed" in output_of("info")
    assert output_of("reset") == b"aes-mixed on sim is reset and zeroised\n"
    assert json_of("reset") == {"device": "sim", "design": "aes-mixed", "reset": True}


@pytest.mark.parametrize("cipher", EVERY_CIPHER)
def test_selftest_covers_every_key_size_mode_and_direction(cipher):
    ctr = of_family(cipher, "ctr")
    report = json_of("selftest", "-c", ctr.name)
    assert report["design"] == ctr.suite.cipher.default_design
    assert report["passed"] is True
    names = [check["name"] for check in report["checks"]]
    for ending in ("-ecb encrypt", "-ecb decrypt", "-ctr"):
        assert sum(name.endswith(ending) for name in names) == len(ctr.suite.cipher.rounds)


@pytest.mark.parametrize(("size", "name"), [("64", "aes-128-ecb"), ("5", "aes-128-ctr")])
def test_bench_notices_wrong_output(monkeypatch, size, name):
    mode = find_suite(name).mode
    expected = mode.bench_output
    monkeypatch.setattr(mode, "bench_output", lambda *how: [b"".join(expected(*how))[::-1]])
    arguments = "bench", "--size", size, "-c", name
    error = CliRunner().invoke(cli.cipherpipe, [*arguments, "--device", "sim"]).exception
    assert isinstance(error, DeviceError)
    assert "wrong" in str(error)


def test_bench_says_where_its_figures_come_from():
    report = json_of("bench", "--size", "16", "--size", "4K", "-c", "aes-128-ecb")
    assert report["schema"] == 1
    small, large = report["results"]
    assert small["cycles"] == small["job_latency_cycles"]
    assert large["cycles"] - small["cycles"] == (4096 - 64) // 16
    assert (large["source"], large["rounds"]) == ("simulation", 10)
    assert (large["clock_mhz"], large["clock_source"]) == (ROUTED["fmax_mhz"], ROUTED_ON)
    assert large["gbit_s"] == pytest.approx(8 * 4096 / large["cycles"] * large["clock_mhz"] / 1000)
    assert large["host_gbit_s"] is large["file_gbit_s"] is large["round_trip_p50_us"] is None
    note = f"Simulated clocks; Gbit/s is at {ROUTED['fmax_mhz']:.0f} MHz ({ROUTED_ON})"
    assert note in output_of("bench", "-c", "aes").decode()


def test_the_table_has_jobs_a_second_only_where_sizes_are_compared():
    assert b"jobs/s" in output_of("bench", "-c", "aes", "--size=16", "--size=64")
    assert b"jobs/s" not in output_of("bench", "-c", "aes", "--size=16")


@pytest.mark.slow
def test_bench_says_which_ciphers_have_no_cpu_figure():
    def table(*ciphers):
        return output_of("bench", "--size=64", *(f"--cipher={name}" for name in ciphers)).decode()

    note = "no installed library has mini-aes-64-ctr."
    for ciphers in (["aes"], ["mini-aes"], ["aes", "mini-aes"]):
        text = table(*ciphers)
        assert ("CPU Gbit/s" in text) == ("aes" in ciphers)
        assert ("No CPU figure" in text) == (note in text) == ("mini-aes" in ciphers)


def test_a_sweep_as_csv():
    text = output_of("bench", "-c", "aes", "--sweep", "--direction", "decrypt", "--csv").decode()
    rows = list(csv.DictReader(text.splitlines()))
    assert [int(row["bytes"]) for row in rows] == [16 * 4**n for n in range(9)]
    assert {(row["cipher"], row["direction"], row["verified"]) for row in rows} == {
        ("aes-256-ctr", "decrypt", "True")
    }
    stated = json_of("info")["key_setup_cycles"]["256"]
    assert {int(row["key_setup_cycles"]) for row in rows} == {stated + 4}
    # A header of 8 words, 64 of payload and an idle clock.
    expected = ROUTED["fmax_mhz"] * 1e6 / 73
    assert float(rows[3]["jobs_per_second"]) == pytest.approx(expected, rel=0.02)


@pytest.mark.sweep
def test_the_generator_shows_a_core_that_outruns_its_bus():
    (row,) = json_of("bench", "--design", "aes-outer-lean-x2")["results"]
    assert row["bits_per_cycle"] <= 128 < 0.98 * 256 < row["core_bits_per_cycle"] <= 256
    assert row["verified"] is True


@pytest.mark.slow
def test_bench_alone_is_one_table_of_the_five_ciphers():
    table = output_of("bench").decode().partition("\n\n")[0].splitlines()
    assert [line.split()[0] for line in table[1:]] == [
        f"{name}-mixed" for name in ciphers_with("mixed-pipelining")
    ]
    assert max(map(len, table)) <= 120


@pytest.mark.parametrize(
    ("status", "arguments", "cause"),
    [
        (2, "--size 0", "--size"),
        (2, "--size 1G", "256MiB"),
        (2, "--json --csv", "only one of"),
        (2, "--size 17 -c aes-128-ecb", "multiple of 16"),
        (2, "--design aes-mixd", "did you mean aes-mixed"),
        (2, "--design aes-mixed-u3", "Unroll must be one of 1, 2, 14"),
        (2, "--design aes-mixed-s99", "Stages must be"),
        (2, "--design aes-mixed-x3", "lane count"),
        (2, "--design aes-mixed-w64", "bus width"),
        (4, "--design aes-mixed-lean -c aes-256-ctr", "only 128-bit keys"),
        (4, "--design aes-mixed -c aes -c rc6", "rc6"),
        (4, "--design aes-basic --device sim:aes-mixed", "holds aes-mixed"),
    ],
)
def test_bench_refuses_before_it_builds(tmp_path, status, arguments, cause):
    env = environment(CIPHERPIPE_CACHE=tmp_path)
    assert cause in refusal(status, "bench", *arguments.split(), env=env)
    assert not any(tmp_path.iterdir())


def test_the_manual_has_every_command_and_option():
    manual = (ROOT / "docs" / "cli.md").read_text()
    for name, command in cli.cipherpipe.commands.items():
        assert f"`{name}" in manual
        usage = CliRunner().invoke(cli.cipherpipe, [name, "--help"]).output
        assert usage.startswith(f"Usage: cipherpipe {name}")
        for flag in (flag for option in command.params for flag in option.opts if "--" in flag):
            assert flag in manual


@pytest.mark.slow
def test_the_commands_in_the_readme_run_as_written(folder):
    """But for its first two, which would set up and test the project again."""
    readme = (ROOT / "README.md").read_text()
    _, *examples = re.findall(r"```sh\n(.*?)```", readme, re.DOTALL)
    (folder / "README.md").write_text(readme)
    (folder / ".venv").symlink_to(ROOT / ".venv")
    subprocess.run(["bash", "-e", "-o", "pipefail", "-c", "\n".join(examples)], check=True)
    assert (folder / "README.copy").read_text() == readme
    assert (folder / "README.enc").read_bytes().startswith(b"Salted__")
