"""`explore`, with a stand-in for the measuring. test_installed.py has it measure with Yosys."""

import contextlib
import csv
import json
import os
import pickle
import select
import signal
from pathlib import Path

import click
import pytest

from cipherpipe.bench.report import pareto
from cipherpipe.catalogue.circuits import circuit_of
from cipherpipe.catalogue.design_space import base_design, named, shapes, unroll_of
from cipherpipe.catalogue.designs import catalogue, find_design
from cipherpipe.catalogue.explored import fresh_result, row_of
from cipherpipe.catalogue.targets import find_any_target
from cipherpipe.errors import UsageError
from cipherpipe.flows.explore import point, workers
from cipherpipe.flows.explore.exploration import Exploration
from support import command
from support.results import STALE, made_up, write_result

# It answers from DESIGN.TARGET, and notes each call. With no such file, it is killed.
STAND_IN = """echo "$1" >> calls; test -e "$1.$2" || kill -KILL $$; cat "$1.$2" """
B1, B2, B4 = "trivium-b1", "trivium-b2", "trivium-b4"
EXPLORE = "explore", "trivium", "--unroll", "1-4", "-o", "out"


@pytest.fixture
def figures(tmp_path, monkeypatch):
    """A function that sets what measuring a point gives."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "_COMMAND", ("sh", "-c", STAND_IN, "sh"))
    monkeypatch.setattr("cipherpipe.flows.explore.exploration.find_tool", lambda _name: None)

    def give(name, target="ecp5", **changes):
        Path(f"{name}.{target}").write_text(json.dumps(made_up(name, target, **changes)))

    return give


@pytest.fixture
def pictures(monkeypatch):
    """The figures that were drawn, without the time that rendering them takes."""
    drawn = []
    monkeypatch.setattr(pareto.Figure, "draw_without_rendering", lambda _self: None)
    monkeypatch.setattr(pareto, "svg", lambda draw: drawn.append(draw()) or "<svg/>")
    return drawn


def column(name, target="ecp5"):
    with Path(f"out/trivium.{target}.csv").open() as file:
        return [row[name] for row in csv.DictReader(file)]


def calls():
    made = Path("calls").read_text().split()
    Path("calls").unlink()
    return sorted(made)


@pytest.mark.parametrize(
    ("name", "unrolls", "stages"),
    [
        ("aes", [1, 2, 5, 10], range(10)),
        ("aes-mixed", [1, 2, 14], range(13)),
        ("3DES", [1, 2, 4, 8, 16, 48], range(4)),
        ("chacha20-poly1305", [1, 5], range(1, 5)),
        ("trivium", [1 << n for n in range(10)], [0]),
        ("prince", [6, 12], [0]),
    ],
)
def test_the_legal_shapes(name, unrolls, stages):
    found = [(unroll_of(shape), shape.stages) for shape in shapes(base_design(name))]
    assert found == [(unroll, stage) for unroll in unrolls for stage in stages]


@pytest.mark.parametrize(
    "names",
    [
        ["aes-mixed-lean", "aes-mixed-key192", "led-1clock-key128", "trivium-b256"],
        ["3des-inner-k4", "rc6-mixed-acorn"],
        pytest.param(list(catalogue()), marks=pytest.mark.sweep),
    ],
)
def test_a_points_name_gives_its_very_core_on_a_target_that_tunes_stages(names):
    target = find_any_target("xc7")
    for base in map(find_design, names):
        try:
            found = shapes(base)
        except UsageError:
            assert len(base.legal_unrolls) == 1
            continue
        for shape in found:
            circuit = circuit_of(find_design(named(shape, target).name), target)
            assert circuit.design.core is base.core
            assert circuit.parameters == shape.core_parameters


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("aes-compact", "one block at a time"),
        ("mickey-128", "built in one way"),
        ("volumes", "several ciphers"),
        ("aes-256-ctr", "give aes,"),
        ("aes --unroll 1,3", "Unroll must be one of 1, 2, 5, 10, not 3"),
        ("serpent --stages 4-9", "Stages must be one of 0, 1, 2, 3, not 4-9"),
        ("aes --target asic", "choose one of xc7"),
    ],
)
def test_refusals_make_no_folder(arguments, cause, flow, tmp_path):
    assert cause in flow.refusal("explore", *arguments.split(), "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_lists_and_ranges_choose_the_points(flow):
    chosen = "--unroll", "1, 20", "--stages", "0", "--stages", "9-99"
    lines = flow.text("explore", "rc6", *chosen, "--list").splitlines()[1:]
    names = ["rc6-basic-lean", "rc6-inner-lean-s9", "rc6-basic-lean-u20", "rc6-mixed-lean"]
    assert [line.split()[0] for line in lines] == names
    with pytest.raises(click.BadParameter):
        flow.text("explore", "rc6", "--unroll", "many", "--list")


def test_a_failure_loses_no_other_point_and_only_what_is_missing_is_measured(
    flow, figures, pictures, results_folder
):
    figures(B1, luts=10, gbit_s=1)
    figures(B4, luts=30, gbit_s=2)
    assert "1 of 3 points failed" in flow.refusal(*EXPLORE, "-j", 2)
    assert calls() == [B1, B2, B4]
    assert column("status") == ["measured", "failed", "measured"]
    assert column("pareto") == ["1", "", "1"]
    assert "signal 9" in column("problem")[1]
    assert "failed: 1" in pictures[-1].get_supxlabel()

    figures(B2, luts=20, gbit_s=3)
    assert flow.text(*EXPLORE).split()[-2:] == ["out/trivium.ecp5.csv", "out/trivium.ecp5.svg"]
    assert calls() == [B2]
    assert column("pareto") == ["1", "1", "0"]
    assert column("pareto_latency") == ["1", "0", "0"]
    front, *marks = pictures[-1].axes[0].lines
    assert front.get_xydata().tolist() == [[10, 1], [20, 3]]
    assert [mark.get_mfc() == "none" for mark in marks] == [False, False, True]
    assert not list(Path("out/results").glob("*.log"))

    Path(f"out/results/{B1}.ecp5.json").write_text(json.dumps(made_up(B1, "ecp5", **STALE)))
    Path(f"out/results/{B2}.ecp5.json").write_text("{")
    flow.text(*EXPLORE)
    assert calls() == [B1, B2]
    assert not results_folder.exists()


def test_a_recorded_result_is_used_and_one_that_does_not_fit_is_not_drawn(flow, figures, pictures):
    write_result(B1, "ecp5", luts=77)
    write_result(B2, "ecp5", luts=88, **STALE)
    figures(B2, luts=99)
    figures(B4, luts=100, fits=False, fmax_mhz=None, gbit_s=None)
    flow.text(*EXPLORE)
    assert calls() == [B2, B4]
    assert column("luts") == ["77", "99", "100"]
    assert column("status")[2] == "does not fit"
    assert len(pictures[-1].axes[0].lines) == 1 + 2


def test_a_target_with_no_clock_has_no_rate_and_levels_count(flow, figures, pictures):
    figures(B1, "xc7", luts=30, logic_levels=2)
    figures(B2, "xc7", luts=30, logic_levels=3)
    figures(B4, "xc7", luts=20, logic_levels=3)
    flow.text(*EXPLORE, "--target", "xc7")
    assert {*column("fmax_mhz", "xc7"), *column("gbit_s", "xc7"), *column("latency_ns", "xc7")} == {
        ""
    }
    assert column("pareto", "xc7") == ["1", "0", "1"]
    assert [axes.get_ylabel() for axes in pictures[-1].axes] == ["Bits a clock", "Logic levels"]


def test_standard_cells_have_a_rate_from_their_period(tmp_path):
    design, target = find_design(B4), find_any_target("nangate45-area")
    own = {"target": target.name, "method_hash": target.method_hash, "flip_flops": 1}
    text = json.dumps(made_up(B4, "xc7", ge=2000, period_ns=0.5, **own))
    (tmp_path / f"{B4}.{target.name}.json").write_text(text)
    row = row_of(design, target, fresh_result(design, target, tmp_path), "")
    assert (row["ge"], row["fmax_mhz"], row["gbit_s"]) == (2000, 2000, 8)


@pytest.mark.parametrize(("jobs", "free", "most"), [(2, 1 << 40, 2), (3, 1 << 20, 1)])
def test_jobs_and_free_memory_both_bound_how_many_run(jobs, free, most, monkeypatch):
    class Worker:
        def __init__(self, _point):
            self.polls = 0
            running.append(self)
            counts.append(len(running))

        def has_ended(self):
            self.polls += 1
            return self.polls > 5

        def outcome(self):
            running.remove(self)

    running, counts = [], []
    monkeypatch.setattr(workers, "_Worker", Worker)
    monkeypatch.setattr(workers, "_POLL_SECONDS", 0)
    monkeypatch.setattr(workers, "free_memory", lambda: free)
    assert len(list(workers.measure_all(range(4), jobs))) == 4
    assert max(counts) == most


def test_a_containers_limit_counts_as_memory(tmp_path):
    (tmp_path / "proc").mkdir()
    (group := tmp_path / "sys/fs/cgroup").mkdir(parents=True)
    (tmp_path / "proc/meminfo").write_text("MemTotal: 99 kB\nMemAvailable: 8 kB\n")
    (group / "memory.stat").write_text("anon 1000\nfile 3000\n")
    for limit, free in (("max", 8192), ("5000", 4000)):
        (group / "memory.max").write_text(f"{limit}\n")
        assert workers.free_memory(tmp_path) == free


def test_a_point_can_be_sent_to_another_machine():
    (first, *_) = Exploration(shapes(base_design("trivium")), [find_any_target("xc7")], None).points
    call = point.measure_point, tuple(first)
    assert pickle.loads(pickle.dumps(call)) == (point.measure_point, (B1, "xc7"))


def test_a_killed_run_keeps_its_table_and_leaves_no_tool_running(tmp_path):
    """This Yosys fails at its first job. At its second it holds a FIFO open until it is ended."""
    os.mkfifo(fifo := tmp_path / "alive")
    (yosys := tmp_path / "yosys").write_text(
        '#!/bin/sh\ntest "$1" = -V && exec echo "Yosys 0.69 (a stand-in)"\n'
        f'mkdir "{tmp_path}/once" 2>&- && echo "ERROR: no good" && exit 1\n'
        f'exec sleep 120 > "{fifo}"\n'
    )
    yosys.chmod(0o755)
    env = command.environment(
        PATH=f"{tmp_path}:{os.environ['PATH']}", CIPHERPIPE_CACHE=tmp_path / "cache"
    )
    arguments = "explore", "trivium", "--unroll=2,4", "--target=xcup", "-j1", "-o", "out"
    with command.start(*arguments, env=env, cwd=tmp_path) as process, fifo.open("rb") as alive:
        process.send_signal(signal.SIGKILL)
        assert select.select([alive], [], [], 60)[0]
    with contextlib.chdir(tmp_path):
        assert column("status", "xcup") == ["failed", "not measured"]
        assert column("problem", "xcup")[0] == "ERROR: no good"
        assert "no good" in Path(f"out/results/{B2}.xcup.log").read_text()
