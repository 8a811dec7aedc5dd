"""The checks in hw/common: each one fires, and none reaches a netlist."""

import subprocess
from pathlib import Path

import pytest

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.designs import find_design
from formal.core_models import bare_core
from formal.model import yosys
from support.core_bench import CoreBench

DESIGN = find_design("3des-basic")
UNRULY = Path(__file__).with_name("unruly_core.sv")
STEERED = ("key_ready", "ready", "valid_out", "ring_valid", "skip")  # by bits of block_i

# What is high in each clock. All but the last clock keeps the rules.
TAKE = "key_ready ready valid_in"
BREACHES = [
    ("loads_only_when_idle", ["", f"{TAKE} key_load"]),
    ("loads_only_when_idle", ["", TAKE, "key_ready valid_out key_load"]),
    ("old_key_is_dropped", ["key_ready"]),
    ("old_key_is_dropped", ["", TAKE, "key_ready valid_out", "key_ready key_load", "key_ready"]),
    ("no_block_before_its_key", ["ready"]),
    ("no_result_without_a_block", ["", TAKE, "key_ready valid_out", "key_ready valid_out"]),
    ("no_result_without_a_block", ["", TAKE, "rst key_load", "valid_out"]),
    ("key_stays", ["", "key_ready ring_valid", "key_ready", ""]),
    ("skip_stays", ["skip", "key_ready ring_valid", "key_ready", "key_ready skip"]),
]

# The same with three slots. A pin that is not given is zero, and a slot is full from its key_ready.
LOADED = ["key_load", "", "key_ready"]
OTHER = "key_load key_slot=1"
SLOT_BREACHES = [
    ("loads_only_a_built_slot", ["key_load key_slot=2", "key_load key_slot=3"]),
    ("loads_only_an_idle_slot", [*LOADED, f"{TAKE} key_load"]),
    ("loads_only_an_idle_slot", [*LOADED, f"{TAKE} {OTHER}", "valid_out key_load"]),
    ("changes_only_when_idle", [*LOADED, f"{TAKE} {OTHER} decrypt"]),
    ("changes_only_when_idle", [*LOADED, TAKE, f"valid_out {OTHER} key_size=1"]),
    ("old_key_is_dropped", [*LOADED, TAKE, "valid_out", "key_load", "key_ready"]),
    ("no_block_for_an_empty_slot", [*LOADED, f"{TAKE} slot=1"]),
    ("no_block_for_an_empty_slot", [*LOADED, "key_load", "ready valid_in"]),
    ("no_block_for_an_empty_slot", [*LOADED, f"{OTHER} decrypt", "ready valid_in"]),
    ("no_block_for_an_empty_slot", [*LOADED, "rst", "ready valid_in"]),
    ("no_result_without_a_block", [*LOADED, TAKE, "valid_out", "valid_out"]),
]
CASES = [(1, *each) for each in BREACHES] + [(3, *each) for each in SLOT_BREACHES]


def clock_with(core, high):
    names = {name: int(value or 1) for name, _, value in (w.partition("=") for w in high.split())}
    for pin in ("rst", "key_load", "valid_in", "key_slot", "slot", "key_size", "decrypt"):
        setattr(core.pins, pin, names.get(pin, 0))
    core.pins.block_in[0] = sum(1 << bit for bit, name in enumerate(STEERED) if name in names)
    core.clock()


@pytest.mark.slow
@pytest.mark.parametrize(("slots", "rule", "clocks"), CASES, ids=[case[1] for case in CASES])
def test_the_assertion_fires_in_the_clock_that_breaks_its_rule(slots, rule, clocks, capfd):
    with CoreBench(DESIGN, stand_in=UNRULY, slots=slots) as core:
        for high in clocks[:-1]:
            clock_with(core, high)
        with pytest.raises(AssertionError, match="an assertion in the RTL failed"):
            clock_with(core, clocks[-1])
        assert core.pins.failures == 1
    assert rule in capfd.readouterr().out


def test_yosys_reads_the_assertions_only_when_asked_to(tmp_path):
    read, *_ = bare_core(DESIGN).read(tmp_path)
    yosys([read, "select -assert-none t:$check"], tmp_path)
    yosys([f"{read} --no-synthesis-define", "select -assert-any t:$check"], tmp_path)


@pytest.mark.parametrize(
    ("rounds", "unroll", "legal"),
    [
        (31, 16, False),
        (31, 2, False),
        (16, 32, False),
        (16, 0, False),
        (31, 31, True),
        (6, 3, True),
    ],
)
def test_the_ring_needs_an_unroll_that_divides_the_rounds(rounds, unroll, legal):
    command = ["verilator", "--lint-only", "-Wall", "--top-module", "cp_round_ring"]
    command += [f"-GRounds={rounds}", f"-GUnroll={unroll}"]
    common = [path for path in rtl.core_sources(DESIGN) if path.parent.name == "common"]
    result = subprocess.run([*command, *common], capture_output=True, text=True)
    assert (result.returncode == 0) == legal, result.stderr
    assert ("cp_round_ring: Unroll must divide Rounds" in result.stderr) != legal
