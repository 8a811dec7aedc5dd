"""The steps of `synth` and `pnr` that need no tool: their options, sources and result files."""

import sys
from unittest.mock import Mock

import pytest

from cipherpipe import Error, UsageError
from cipherpipe.catalogue import asic_results
from cipherpipe.catalogue.circuits import Circuit
from cipherpipe.catalogue.targets import find_target
from cipherpipe.flows import measure, yosys
from cipherpipe.flows.netlist import Netlist, bit_names
from cipherpipe.flows.outside import outside_circuit
from support.results import STALE, made_up


@pytest.fixture
def measuring(monkeypatch):
    monkeypatch.setattr(measure, "measure", stand_in := Mock(return_value={}))
    return stand_in


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("synth aes-mixed --seed=1", "--seed is for routing"),
        ("pnr aes-mixed --seed=0 --record", "--seed is for routing"),
        ("synth --top=a --shell", "or else a top"),
        ("synth --top=a --record", "or else a top"),
        ("synth aes-basic --clock=clk", "or else a top"),
        ("synth --top=a --list", "or else a top"),
        ("pnr aes-mixed --untimed=rst", "or else a top"),
        ("synth --top=a", "a top with its files"),
        ("synth --files=a.v", "a top with its files"),
    ],
)
def test_options_that_do_not_go_together(flow, measuring, arguments, cause):
    assert cause in flow.refusal(*arguments.split())
    assert not measuring.called


def test_a_seed_reaches_the_router(flow, measuring):
    flow.figures("pnr", "aes-mixed", "--seed=2")
    assert measuring.call_args.args[2] == 2


def test_a_headline_design_has_the_median_run_of_three_seeds(flow, measuring):
    clocks = {1: 340.0, 2: None, 3: 320.0}
    measuring.side_effect = lambda _circuit, _target, seed: {"fmax_mhz": clocks[seed], "run": seed}
    by_seed = {"1": 340, "2": None, "3": 320}
    expected = {"fmax_mhz": 320, "run": 3, "fmax_mhz_by_seed": by_seed}
    assert flow.figures("pnr", "serpent-mixed-lean", "--shell") == expected
    assert flow.figures("pnr", "serpent-mixed-lean", "--seed=1") == {"fmax_mhz": 340, "run": 1}


@pytest.mark.parametrize("arguments", ["pnr aes-mixed", "synth aes-mixed-lean"])
def test_other_results_are_of_one_run(flow, measuring, arguments):
    assert flow.figures(*arguments.split()) == {}
    assert [call.args[2] for call in measuring.call_args_list] == [None]


def test_a_target_that_is_like_another_measures_the_same_designs(flow):
    assert flow.text("synth", "--list", "--target=xcup") == flow.text("synth", "--list") != ""


@pytest.mark.parametrize(("given", "clock"), [(None, "clk"), ("aclk", "aclk")])
def test_the_clock_of_outside_verilog(given, clock):
    assert outside_circuit("top", [__file__], [], given, []).clock == clock


def test_a_folder_is_not_a_source(tmp_path):
    with pytest.raises(UsageError, match="there is no file"):
        outside_circuit("top", [str(tmp_path)], [], None, [])


@pytest.mark.parametrize(
    ("command", "target", "changes", "ending"),
    [
        ("synth", "xc7", {}, "4 DSP, 5 levels"),
        ("pnr", "ecp5", {}, "5 levels, 7.5 MHz, 8.00 Gbit/s"),
        ("pnr", "ecp5", {"fits": False, "fmax_mhz": None, "gbit_s": None}, "levels, does not fit"),
    ],
)
def test_recording_says_where_and_then_what(
    flow, measuring, results_folder, caplog, command, target, changes, ending
):
    measuring.return_value = made_up("aes-mixed", target, **changes)
    assert flow.text(command, "--record", "aes-mixed").endswith(f"{ending}\n")
    assert caplog.messages == [f"measuring {results_folder}/aes-mixed.{target}.json"]


def test_a_result_that_is_stale_by_the_time_it_is_done_is_not_shown(flow, measuring):
    measuring.return_value = made_up("aes-mixed", "xc7", **STALE)
    assert "changed meanwhile" in flow.refusal("synth", "--record", "aes-mixed")


def test_each_kind_of_standard_cell_result_has_its_own_remedy(flow, results_folder, monkeypatch):
    """Only the one with clock gates is fresh."""
    monkeypatch.setattr(asic_results, "last_asic_result", lambda *_, gating: Mock(stale=not gating))
    parts = Mock(stale=True, patterns=["*key*", "state"])
    monkeypatch.setattr(asic_results, "last_parts_result", lambda *_: parts)
    results_folder.mkdir()
    for stem in ("aes-1clock", "aes-1clock.parts", "aes-1clock.ungated", "gone"):
        (results_folder / f"{stem}.nangate45-area.json").touch()
    redo = "nangate45-area.json is stale: cipherpipe asic --record --target nangate45-area"
    assert flow.text("stale").splitlines() == [
        f"aes-1clock.parts.{redo} aes-1clock --parts '*key* state'",
        f"aes-1clock.ungated.{redo} aes-1clock --no-clock-gates",
        "gone.nangate45-area.json names no design: delete it",
        "1 of 4 results are fresh",
    ]


def test_a_source_that_changes_after_its_hash_was_taken_is_not_read(tmp_path):
    (source := tmp_path / "top.v").write_text("module top; endmodule")
    circuit = Circuit("top", [source], {})
    assert circuit.rtl_hash
    source.write_text("module top (input a); endmodule")
    (scratch := tmp_path / "scratch").mkdir()
    with pytest.raises(Error, match="changed meanwhile"):
        yosys.reading(circuit, scratch, "read_slang")


@pytest.mark.parametrize(
    ("names", "reader"), [("a.v b.v c.vh", "read_verilog"), ("a.v b.sv c.vh", "read_slang")]
)
def test_only_plain_verilog_goes_to_the_forgiving_reader(tmp_path, names, reader):
    sources = [tmp_path / name for name in names.split()]
    for source in sources:
        source.touch()
    (scratch := tmp_path / "scratch").mkdir()
    script = yosys.reading(Circuit("top", sources, {}), scratch, "read_slang")
    assert (script.split()[0], "a.v" in script, "c.vh" in script) == (reader, True, False)
    assert (scratch / "c.vh").exists()


def test_a_vendors_cells_are_put_where_the_reader_is_told_to_find_them(tmp_path, monkeypatch):
    monkeypatch.setattr(yosys, "data_folder", lambda: tmp_path)
    (tmp_path / "cells.v").write_text("module DSP; endmodule")
    (source := tmp_path / "top.sv").touch()
    (scratch := tmp_path / "scratch").mkdir()
    circuit = Circuit("top", [source], {})
    words = yosys.reading(circuit, scratch, "read_slang", ["VENDOR"], "cells.v").split()
    assert (scratch / words[words.index("-v") + 1]).read_text() == "module DSP; endmodule"
    assert words[words.index("-D") + 1] == "VENDOR"


@pytest.mark.usefixtures("cold_cache")
def test_a_netlist_has_no_line_numbers_since_a_new_comment_leaves_it_fresh(tmp_path, monkeypatch):
    def item():
        return {"attributes": {"src": "top.v:3.1-3.9", "keep": 1}}

    written = item() | {"cells": {"a": item()}, "netnames": {"b": item()}}
    monkeypatch.setattr(yosys, "_netlist", lambda *_: written)
    (source := tmp_path / "top.v").touch()
    module = yosys.synthesise(Circuit("top", [source], {}), find_target("xc7"))
    items = module, module["cells"]["a"], module["netnames"]["b"]
    assert [each["attributes"] for each in items] == [{"keep": 1}] * 3


def test_the_deepest_registers_are_named_however_deep_their_logic():
    def cell(kind, given, made):
        directions = {"I": "input", "O": "output"}
        pins = {"I": [given], "O": [made]}
        return {"type": kind, "port_directions": directions, "connections": pins}

    chain = [cell("LUT1", bit, bit + 1) for bit in range(10, 1010)]
    ends = [cell("FDRE", 11, 2), cell("FDRE", 1010, 3), cell("FDRE", 13, 4), cell("SRL16E", 12, 5)]
    names = {"wide_q": {"bits": [2, 3]}, "flag_q": {"bits": [4]}}
    module = {"cells": dict(enumerate(chain + ends)), "netnames": names}
    sys.setrecursionlimit(1000)  # as in a new process
    deepest = Netlist(module | {"ports": {}}, find_target("xc7")).depth()["deepest"]
    assert list(deepest.items()) == [("wide_q", 1000), ("flag_q", 3), ("SRL16E", 2)]


def test_a_net_of_one_bit_has_no_index():
    assert bit_names({"netnames": {"flag_q": {"bits": [2]}}}) == {2: "flag_q"}
