"""When a core is ready and when its results come, in every clock, whatever the key and the data."""

import pytest

from cipherpipe.catalogue.ciphers import ciphers_with
from cipherpipe.catalogue.designs import find_design
from formal.core_models import (
    bare_core,
    cases,
    core_constants,
    core_in,
    ends_of_the_range,
    low_latency_cores,
    serial_core_timing,
    serial_cores,
)
from formal.leaks import influences
from formal.model import lint
from formal.solvers import Disproved, prove
from support.core_designs import deepest, each_unroll, lean, smallest_cores, unrolled


def key_timing(design):
    return core_in("core_key_timing", design)


def prove_key_timing(design, folder, fault=None):
    model = key_timing(design).broken(*fault) if fault else key_timing(design)
    # The cover's second load comes in clock 2.
    prove(model, folder, "bdd", covers_from=2 + core_constants(design, folder)["key_clocks"])


def key_schedules():
    """The proof takes a step for each clock of the key set-up, so long ones are not quick."""
    for smallest in smallest_cores():
        quick = [] if smallest.cipher.name in ("twofish", "rc6") else [lean(smallest)]
        yield from cases(quick, [lean(smallest), smallest])


@pytest.mark.parametrize("design", list(key_schedules()))
def test_key_is_ready_exactly_when_due(design, tmp_path):
    prove_key_timing(design, tmp_path)


@pytest.mark.parametrize(
    "fault",
    [
        ("cp_serpent_key_schedule.sv", ".StoreClocks(3)", ".StoreClocks(2)"),
        ("cp_key_ready.sv", ".rst_i(dropped_q)", ".rst_i"),
        ("cp_round_ring.sv", "key_ready_i && !head_claimed_q", "!head_claimed_q"),
    ],
    ids=["a clock early", "an interrupted load completes", "blocks before the key"],
)
def test_key_proof_finds(fault, tmp_path):
    with pytest.raises(Disproved):
        prove_key_timing(find_design("serpent-basic"), tmp_path, fault)


def block_timing(design):
    return core_in("core_block_timing", design, free_wires=["u_core.gen_core.u_schedule.ready_o"])


def every_ring():
    """The proof's lemmas are about cp_round_ring, on which these ciphers' cores are built."""
    for smallest in smallest_cores(ciphers_with("mixed-pipelining")):
        own_to_lean = [
            design
            for design in each_unroll(lean(smallest))
            if design.unroll not in smallest.legal_unrolls
        ]
        quick = [deepest(smallest), unrolled(deepest(smallest))]
        yield from cases(quick, [*each_unroll(smallest), *own_to_lean])


@pytest.mark.parametrize("design", list(every_ring()))
def test_each_block_gives_one_result_when_due(design, tmp_path):
    prove(block_timing(design), tmp_path, "induction")


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("rc6-inner-s4", ("cp_round_ring.sv", "Places - 1 - Lead;", "Places - 1;")),
        ("rc6-basic", ("cp_round_ring.sv", "filled_q[Places-1] && !again", "filled_q[Places-1]")),
        ("rc6-inner-s4", ("cp_round_ring.sv", "emptying ? '0 : filled_d", "filled_d")),
        ("aes-outer", ("cp_round_ring.sv", "leaving && !exit_emptying", "leaving")),
        ("aes-outer", ("cp_round_ring.sv", "skip * Stages] =", "skip * Stages - 1] =")),
    ],
    ids=[
        "blocks collide",
        "a result in each pass",
        "no reset",
        "a late reset",
        "short keys are late",
    ],
)
def test_block_proof_finds(name, fault, tmp_path):
    with pytest.raises(Disproved):
        prove(block_timing(find_design(name)).broken(*fault), tmp_path, "induction")


def prove_serial_timing(design, folder, fault=None):
    model = serial_core_timing(design).broken(*fault) if fault else serial_core_timing(design)
    # The cover needs a key and then a block.
    soonest = min(design.core.key_clocks.values()) + min(design.core.block_clocks.values())
    prove(model, folder, "bdd", covers_from=soonest)


@pytest.mark.parametrize("design", serial_cores())
def test_a_serial_core_has_its_key_and_each_result_when_due(design, tmp_path):
    prove_serial_timing(design, tmp_path)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("present-compact", ("cp_word_adapter.sv", "rst_i || key_load_i", "rst_i")),
        ("present-compact", ("cp_word_adapter.sv", "key_ready_o && finished", "finished")),
        ("present-compact", ("cp_present_compact.sv", "== 5'd31", "== 5'd30")),
        pytest.param(
            "aes-compact-tower",
            ("cp_aes_compact.sv", "last_round && !rst_i", "last_round"),
            marks=pytest.mark.formal,
        ),
    ],
    ids=["an interrupted load", "the zeros' result shows", "a round short", "a result after reset"],
)
def test_serial_proof_finds(name, fault, tmp_path):
    with pytest.raises(Disproved):
        prove_serial_timing(find_design(name), tmp_path, fault)


def test_serial_wrapper_passes_verilator_lint(tmp_path):
    assert lint(serial_core_timing(find_design("present-compact")), tmp_path) == ""


def inputs_that_steer_timing(model, folder):
    sources = ["key_i", "block_i", "key_load_i"]
    return influences(model, folder, sources, ["key_ready_o", "ready_o", "valid_o"])


@pytest.mark.parametrize("design", [*ends_of_the_range(), *low_latency_cores(), *serial_cores()])
def test_no_path_leads_from_key_or_data_to_timing(design, tmp_path):
    assert inputs_that_steer_timing(bare_core(design), tmp_path) == {"key_load_i"}


def test_path_search_finds_a_compact_core_that_ends_early_on_some_data(tmp_path):
    fault = ("cp_present_compact.sv", "== 5'd31", "== 5'd31 || data_o == '0")
    model = bare_core(find_design("present-compact")).broken(*fault)
    assert inputs_that_steer_timing(model, tmp_path) == {"key_load_i", "key_i", "block_i"}


def test_path_search_finds_a_schedule_that_waits_on_a_key_word(tmp_path):
    fault = ("cp_rc6_key_schedule.sv", ".expanded_i(last)", ".expanded_i(last && word[9])")
    model = bare_core(find_design("rc6-basic-lean")).broken(*fault)
    assert inputs_that_steer_timing(model, tmp_path) == {"key_load_i", "key_i"}


@pytest.mark.parametrize("name", ["aes-inner", "rc6-outer-lean"])
@pytest.mark.parametrize("wrap", [key_timing, block_timing])
def test_wrapper_passes_verilator_lint(wrap, name, tmp_path):
    assert lint(wrap(find_design(name)), tmp_path) == ""
