"""synth and pnr with Yosys and a stand-in for nextpnr. test_routing.py has the real one."""

import json
import shlex
import sys

import pytest

from cipherpipe.catalogue.designs import find_design
from cipherpipe.catalogue.results import find_result, last_result
from cipherpipe.catalogue.targets import find_target
from cipherpipe.flows import nextpnr, yosys
from flows.circuits import TINY_CORE, adder, stand_in_for_aes
from support.catalogue import ALL_CIPHERS

pytestmark = pytest.mark.usefixtures("cold_cache")

A_FILE = shlex.quote(__file__)

# It counts the cells that it is given, and times one made-up path on each clock.
NEXTPNR = """
import collections, json, sys
module = json.load(open("netlist.json"))["modules"]["top"]
count = collections.Counter(cell["type"] for cell in module["cells"].values())
print(f"Info:   TRELLIS_FF: {count['TRELLIS_FF']}/  100     1%", file=sys.stderr)
print(f"Info:   TRELLIS_COMB: {count['LUT4']}/  1000     1%", file=sys.stderr)
if count["TRELLIS_FF"] > 100:
    sys.exit(255)
def to(name):
    return {"cell": f"{name}$TRELLIS_FF$1", "loc": [3, 4]}
path = [
    {"type": "clk-to-q", "delay": 0.5, "to": to("a_q[0]")},
    {"type": "routing", "delay": 1.25, "net": "a_q[0]"},
    {"type": "setup", "delay": 0.25, "to": to("sum_q[7]")},
]
rates = {"$glbnet$clk_i": 500, "$glbnet$core_clk": 400, "$glbnet$axi_aclk": 200}
edges = [f"posedge {net}" for net in rates]
end = {"cell": to("sum_q[7]")["cell"], "delay": [1.5, 1.75]}
report = {
    "fmax": {net: {"achieved": mhz} for net, mhz in rates.items()},
    "critical_paths": [{"from": edge, "to": edge, "path": path} for edge in edges],
    "detailed_net_timings": [{"event": e, "endpoints": [end | {"event": e}]} for e in edges],
}
json.dump(report, open("report.json", "w"))
"""


@pytest.fixture
def tiny_core(tmp_path, monkeypatch):
    return stand_in_for_aes(tmp_path, monkeypatch)


@pytest.fixture(autouse=True)
def stand_in_for_nextpnr(tmp_path, monkeypatch):
    (program := tmp_path / "nextpnr").write_text(f"#!{sys.executable}{NEXTPNR}")
    program.chmod(0o755)
    monkeypatch.setattr(nextpnr, "find_tool", lambda name: program)


def test_outside_verilog_is_synthesised(flow, tmp_path, results_folder):
    figures = flow.figures("synth", *adder(tmp_path))
    assert (figures["luts"], figures["ffs"], figures["logic_levels"]) == (24, 48, 1)
    assert figures["fmax_mhz"] is figures["latency_cycles"] is None
    assert not results_folder.exists()


def test_the_harness_times_every_port_and_a_circuit_too_large_says_so(flow, tmp_path):
    options = adder(tmp_path)
    assert "no one-bit input 'c': it has clk, rst" in flow.refusal("pnr", *options, "--clock=c")
    assert "timed no path on 'clk'" in flow.refusal("pnr", *options, "--untimed=rst")
    figures = flow.figures("pnr", *options, "--untimed=rst", "--parameters=W=26")
    assert figures["harness"] == {"luts": 26, "ffs": 52}
    assert (figures["fits"], figures["fmax_mhz"]) == (False, None)
    assert figures["does_not_fit"] == "it needs 104 TRELLIS_FF of 100"


def test_a_result_is_measured_again_only_when_its_rtl_or_its_method_changes(
    flow, tiny_core, results_folder, monkeypatch
):
    design = find_design("aes-inner-s4-x2")
    line = flow.text("pnr", "--record", design.name)
    assert line.endswith("15 FF, 0 BRAM, 0 DSP, 1 levels, 500.0 MHz, 9.14 Gbit/s\n")
    first = find_result(design, "ecp5")
    assert (first.ffs, first.latency_cycles, first.gbit_s) == (5 + 10, 142, 9.143)
    record = json.loads((results_folder / f"{design.name}.ecp5.json").read_text())
    path = [record["critical_path"][key] for key in ("from", "to", "logic_ns", "routing_ns")]
    assert (path, record["slowest"]) == (["a_q[0]", "sum_q[7]", 0.75, 1.25], {"sum_q": 1.75})

    tiny_core.write_text("// A comment.\n" + TINY_CORE)
    with monkeypatch.context() as patch:
        patch.setattr(yosys, "synthesise", None)
        assert flow.text("pnr", "--record", design.name) == line

    tiny_core.write_text(TINY_CORE.replace("[Stages:0]", "[Stages:1]"))
    assert last_result(design, "ecp5").stale
    assert " 12 FF" in flow.text("pnr", "--record", design.name)

    monkeypatch.setattr(find_target("ecp5").method, "synthesis", "no_such_pass")
    assert "Yosys failed" in flow.refusal("pnr", "--record", design.name)


@pytest.mark.usefixtures("tiny_core")
def test_a_shell_is_held_to_what_its_bus_brings(flow):
    figures = flow.figures("pnr", "--shell", "aes-mixed")
    assert (figures["fmax_mhz"], figures["bus_mhz"], figures["gbit_s"]) == (400, 200, 25.6)


def test_broken_verilog_leaves_nothing_to_be_taken_for_a_result(
    flow, tiny_core, results_folder, cold_cache
):
    tiny_core.write_text("module cp_aes_core (")
    assert "Yosys failed" in flow.refusal("synth", "--record", "aes-mixed")
    assert not list(results_folder.glob("*")) and not list(cold_cache.glob("*.gz"))


def test_the_usual_designs_are_those_of_the_cipher_files(flow):
    def measured(target, kinds):
        wanted = [cipher for cipher in ALL_CIPHERS.values() if cipher.kind in kinds]
        return [name for cipher in wanted for name in cipher.measured.get(target, ())]

    assert flow.text("synth", "--list").split() == measured("xc7", ("block", "aead", "stream"))
    assert flow.text("pnr", "--list").split() == measured("ecp5", ("block", "aead", "stream"))
    plain = flow.text("pnr", "--list", "--target=ecp5-lut4").split()
    assert plain == measured("ecp5-lut4", ("block",)) and len(plain) == 8
    assert flow.text("synth", "--list", "--target=xcup") == flow.text("synth", "--list")
    assert flow.text("gate-test", "--list").split() == measured("ecp5", ("block",))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a design"),
        (["--shell"], "give a design"),
        (["aes-mixed", "aes-mixd"], "did you mean aes-mixed"),
        (["aes-mixed", "--top=a"], "or else a top"),
        (["aes-mixed", "--target=xc9"], "choose one of xc7"),
        (["aes-mixed", "--target=ecp5"], "a target of `cipherpipe pnr`"),
        (["--top=a; stat", f"--files={A_FILE}"], "not a plain Verilog name"),
        (["--top=a", "--files=no-such.v"], "no file 'no-such.v'"),
        (["--top=a", f"--files={A_FILE} {A_FILE}"], "the same name"),
        (["--top=a", f"--files={A_FILE}", "--parameters=W=1;stat"], "NAME=INTEGER"),
        (["--top=a", f"--files={A_FILE}", "--record"], "or else a top"),
    ],
)
def test_bad_arguments_are_refused(flow, arguments, message):
    assert message in flow.refusal("synth", *arguments)


def test_another_seed_is_never_recorded(flow):
    assert "its own seeds" in flow.refusal("pnr", "--record", "--seed=2", "aes-mixed")
