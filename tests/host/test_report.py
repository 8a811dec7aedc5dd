"""The report, on made-up results whose verdicts are known."""

import itertools
import json
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from cipherpipe import cli
from cipherpipe.bench.clock import simulated_clock
from cipherpipe.bench.report.conclusions import judge
from cipherpipe.bench.report.study import load_study
from cipherpipe.catalogue import results
from cipherpipe.catalogue.ciphers import ciphers, ciphers_with
from cipherpipe.catalogue.designs import find_design
from cipherpipe.errors import DataError, FileError
from support.results import STALE, write_result

ROW = {"design": "aes-mixed", "cipher": "aes-128-ctr", "direction": "encrypt", "bytes": 64}
ROW |= {"gbit_s": 2.5, "source": "simulation", "clock_source": "assumed"}


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "RESULTS", tmp_path)

    def write(name, mhz, luts=1000, **changes):
        design = find_design(name)
        figures = {"luts": luts, "fits": bool(mhz), "fmax_mhz": mhz}
        figures["latency_cycles"] = 1 + design.stages
        figures["gbit_s"] = mhz and mhz * design.unroll / design.rounds / 10
        write_result(name, "ecp5", **figures | changes)

    return write


def report(folder, *arguments):
    command = ["report", "-o", str(folder / "out"), *map(str, arguments)]
    CliRunner().invoke(cli.cipherpipe, command, catch_exceptions=False)
    files = {path.name: path.read_text() for path in (folder / "out").iterdir()}
    return files | {"index.html": re.sub(r" +(?=</t[dh]>)", "", files["index.html"])}


def without_pictures(page):
    return re.sub("<img .*?>", "", page)


def verdicts():
    return [conclusion.holds for conclusion in judge(load_study(None))]


def test_verdicts_follow_the_results(record):
    assert verdicts() == [None] * 6
    for n, cipher in enumerate(ciphers_with("mixed-pipelining")):
        record(f"{cipher}-mixed-lean", 300, luts={"3des": 500, "rc6": 2000}.get(cipher, 1000))
        record(f"{cipher}-outer-lean", 100 - n)
        record(f"{cipher}-inner-lean", 300)
        record(f"{cipher}-basic-lean", 100, latency_cycles=1)
    assert verdicts() == [True, True, True, True, False, True]

    record("rc6-mixed-lean", 60, luts=900)
    record("rc6-outer-lean", 150)
    record("rc6-inner-lean", 199)
    assert verdicts() == [False] * 6


def test_the_page_stands_alone_and_says_what_is_missing(record, tmp_path):
    record("aes-mixed-lean", 312.0, luts=12_345)
    record("aes-mixed-lean-s4", 200.0)
    record("aes-outer-lean", None)
    record("rc6-mixed-lean", 777.0, **STALE, parameters={"Stages": 1})
    files = report(tmp_path)
    page = files.pop("index.html")
    assert "<td>12,345</td>" in page
    assert "<td>777</td>" not in page
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * len(files)
    assert ">does not fit<" in files["architectures.svg"]
    assert files["architectures.svg"].count(">not run<") == 4 * 18
    assert ">Unroll 10<" in files["area.svg"] and ">Flip-flops, thousands<" in files["area.svg"]
    assert not any("stale" in text.lower() for text in (without_pictures(page), *files.values()))


def test_a_stale_result_is_shown_and_marked_wherever_it_counts(record, tmp_path):
    record("aes-mixed-lean", 312.0)
    record("aes-outer-lean", 104.0, **STALE)
    record("rc6-mixed-lean", 777.0, **STALE)
    record("rc6-outer-lean", None, **STALE)
    files = report(tmp_path)
    page = files.pop("index.html")
    assert "Stale results: 3 of 4." in page
    assert re.search(r"<td>rc6-mixed-lean \(stale\)</td>.*<td>777</td>", page)
    assert "<td>aes-mixed-lean</td>" in page
    assert re.search(r"AES 312 MHz;.* RC6 777 MHz\*;", page)
    assert "AES 3.0x*;" in page  # a ratio of a fresh result to a stale one
    for label in ("312", "777*", "does not fit*"):
        assert f">{label}<" in files["architectures.svg"]
    for stages in ("9", "1*", "9*"):
        assert f">{stages}<" in files["area.svg"]
    for text in (page, files["architectures.svg"], files["area.svg"]):
        assert "* Stale: measured on earlier RTL" in text


def test_of_two_names_for_one_core_the_fresh_result_counts(record):
    for fresh, stale in itertools.permutations(["aes-mixed-lean", "aes-mixed-lean-s9"]):
        record(fresh, 300.0)
        record(stale, 200.0, **STALE)
        assert [each.fmax_mhz for each in load_study(None).variants(ciphers()["aes"]).values()] == [
            300
        ]
        assert simulated_clock(find_design("aes-mixed-lean-s9")).mhz == 300


def test_results_that_give_no_bar_are_still_reported(record, tmp_path):
    record("aes-outer-lean", None)
    record("aes-mixed", 250.0)
    write_result("aes-gcm-mixed", "xc7", luts=54_321)  # not of the paper, and never routed
    page = report(tmp_path)["index.html"]
    assert "<td>250</td>" in page
    assert re.search("<td>aes-gcm-mixed</td>.*<td>54,321</td>", page)


def test_a_median_has_its_range_beside_it(record, tmp_path):
    record("aes-mixed-lean", 340.0, fmax_mhz_by_seed={"1": 353.2, "2": 336, "3": 340})
    assert "<td>340 (336 to 353 by seed)</td>" in report(tmp_path)["index.html"]


def test_text_from_files_stays_text(record, tmp_path):
    hostile = "<script>$\\x$</script>"
    record("aes-mixed-lean", 300.0, part=hostile)
    bench = {"schema": 1, "results": [ROW | {"design": hostile}]}
    (tmp_path / "mine").write_text(json.dumps(bench), encoding="utf-16")
    files = report(tmp_path, "--bench", tmp_path / "mine")
    assert not any("<script" in text for text in files.values())
    drawn = " ".join(ElementTree.fromstring(files["job-size.svg"]).itertext())
    assert hostile in drawn and "without DMA" in drawn


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "[" * 100_000,
        json.dumps({"schema": 2, "results": []}),
        json.dumps({"schema": 1, "results": [ROW | {"gbit_s": float("nan")}]}),
        json.dumps({"schema": 1, "results": [ROW | {"bytes": 0}]}),
        json.dumps({"schema": 1, "results": [ROW | {"cipher": 5}]}),
    ],
    ids=range(7),
)
def test_a_bad_bench_file_is_refused(tmp_path, content):
    (tmp_path / "mine").write_text(content)
    with pytest.raises(DataError, match="not the output of"):
        report(tmp_path, "--bench", tmp_path / "mine")
    assert not (tmp_path / "out").exists()


def test_endless_input_and_an_impossible_folder(tmp_path):
    with pytest.raises(DataError, match="16 MiB"):
        report(tmp_path, "--bench", "/dev/zero")
    (tmp_path / "out").touch()
    with pytest.raises(FileError, match="cannot make the folder"):
        report(tmp_path)


def test_a_simulation_borrows_the_clock_of_the_same_core_only(record):
    record("aes-mixed-lean", 312.0)
    assert simulated_clock(find_design("aes-mixed-lean-w512")) == (
        312,
        "post-route on PART, core alone",
    )
    assert simulated_clock(find_design("aes-mixed-lean-s3")).origin == "assumed"


def test_a_simulation_says_when_its_clock_was_routed_from_earlier_rtl(record):
    design = find_design("aes-mixed-lean")
    record(design.name, 312.0, **STALE)
    origin = "post-route on PART, core alone, routed from earlier RTL"
    assert simulated_clock(design) == (312, origin)
    record(design.name, 312.0, **STALE, parameters=design.core_parameters | {"Stages": 3})
    assert simulated_clock(design).origin == "assumed"
