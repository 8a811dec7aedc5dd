"""With key slots, a block meets only its own key, and an erasure leaves nothing of any slot."""

import pytest

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.designs import find_design
from formal.core_models import bare_core, constant_outputs, core_constants
from formal.leaks import SECRET, influences, leftovers, reveals
from formal.model import FORMAL, HELPERS, Model, case, lint
from formal.solvers import Disproved, prove

SLOTS = 3  # not a power of two, so the RAMs have room that no load reaches
COMMON = [p for p in rtl.core_sources(find_design("3des-basic")) if p.parent.name == "common"]

# ---- The shared parts, under any order of loads and blocks.

SHAPES = {
    "unrolled with short keys": {"Skip": 2, "Words": 2},
    "folded with short keys": {"Unroll": 2, "Skip": 2},
    "folded with a lead": {"Unroll": 1, "Stages": 2, "KeyStage": 1, "Lead": 2, "Words": 2},
    "unrolled and deep": {"Stages": 2, "KeyStage": 1, "Skip": 2, "Lead": 1},
    "unrolled with strobes": {"Rounds": 16, "Unroll": 16, "Slots": 2},
    "eight slots": {"Rounds": 2, "Unroll": 2, "Slots": 8},
}
UNROLLED, FOLDED, *_ = SHAPES


def shared_parts(shape):
    wrapper = FORMAL / "cores" / "slots_keep_keys_apart.sv"
    return Model(wrapper.stem, [*COMMON, *HELPERS, wrapper], SHAPES[shape])


@pytest.mark.parametrize("shape", [case(name, id=name, quick=name == FOLDED) for name in SHAPES])
def test_a_block_meets_only_its_own_key(shape, tmp_path):
    prove(shared_parts(shape), tmp_path)


FAULTS = {
    "a block changes its slot between passes": (
        FOLDED,
        ("cp_round_ring.sv", "again ? slot_q[Places-1] : entering_slot", "entering_slot"),
    ),
    "a short key's slot does not jump": (
        UNROLLED,
        ("cp_round_ring.sv", "slot_d[skip*Stages] = next_slot", "slot_d[0] = next_slot"),
    ),
    "the wipe overwrites a new key": (
        FOLDED,
        ("cp_key_slots.sv", "stepping && !full[wiped_slot]", "stepping"),
    ),
    "a slot that is not built lands in another": (
        UNROLLED,
        ("cp_key_slots.sv", "loading_q && is_built_q;", "loading_q;"),
    ),
    "a new direction keeps the other slots": (
        UNROLLED,
        ("cp_key_slots.sv", " || shape != shape_q", ""),
    ),
    "a load that is interrupted in its last clock counts": (
        UNROLLED,
        ("cp_key_slots.sv", "key_stored_i && !load_i", "key_stored_i"),
    ),
    "a reset keeps the slots": (UNROLLED, ("cp_key_slots.sv", "emptied = rst_i ||", "emptied =")),
}


@pytest.mark.parametrize(
    "name", [case(name, id=name, quick=n == 0) for n, name in enumerate(FAULTS)]
)
def test_the_proof_finds(name, tmp_path):
    shape, fault = FAULTS[name]
    with pytest.raises(Disproved):
        prove(shared_parts(shape).broken(*fault), tmp_path)


def test_the_wrapper_passes_verilator_lint(tmp_path):
    assert lint(shared_parts(UNROLLED), tmp_path) == ""


# ---- Whole cores, for all keys and data but one order of events.

QUICK = "3des-inner"
NAMES = (
    *(f"{cipher}-inner" for cipher in ("aes", "serpent", "twofish", "rc6", "3des")),
    "twofish-inner-lean",  # its S-boxes are computed
    "aes-outer",
    "3des-outer",
)
CORES = [case(find_design(name), id=name, quick=name == QUICK) for name in NAMES]
IDLE = {"rst_i": 0, "key_load_i": 0, "valid_i": 0}


def load(slot, key_size, decrypt=0):
    return IDLE | {
        "key_load_i": 1,
        "key_slot_i": slot,
        "key_size_i": key_size,
        "decrypt_i": decrypt,
    }


def among_secrets(key_size, key_clocks, latency, result):
    """Slot 1's block goes between two of slot 0's, while slot 2 loads. All but its own is secret.

    It ends with that one of the three results on block_o.
    """
    others = IDLE | {"key_i": SECRET, "block_i": SECRET, "slot_i": 0}
    own_block = IDLE | {"key_i": SECRET, "valid_i": 1, "slot_i": 1}
    return [
        (1, {"rst_i": 1}),
        (1, others | load(0, key_size)),
        (key_clocks - 1, others),
        (1, load(1, key_size) | {"block_i": SECRET}),
        (key_clocks - 1, others),
        (1, others | load(2, key_size) | {"valid_i": 1}),
        (1, own_block),
        (1, others | {"valid_i": 1}),
        (latency - 3 + result, others),
    ]


def results_that_hold_secrets(design, model, folder):
    constants = core_constants(design, folder)
    procedures = [among_secrets(**constants, result=n) for n in range(3)]
    return reveals(model, folder, "block_o", *procedures)


@pytest.mark.parametrize("design", CORES)
def test_a_result_depends_on_no_other_slots_key_or_block(design, tmp_path):
    model = bare_core(design, Slots=SLOTS)
    assert results_that_hold_secrets(design, model, tmp_path) == [True, False, True]


@pytest.mark.formal
def test_it_finds_a_mask_that_is_read_from_the_next_blocks_slot(tmp_path):
    design = find_design(QUICK)
    model = bare_core(design, Slots=SLOTS).broken("cp_3des_core.sv", "[Places-1]", "[Places-2]")
    assert results_that_hold_secrets(design, model, tmp_path) == [True, True, True]


def erasure(design, folder, slot=0, decrypt=0, wipe_clocks=None):
    """The steps of docs/cores.md. block_i and slot_i may be anything."""
    if wipe_clocks is None:
        rows = 256 if design.cipher.name == "twofish" else design.passes
        wrapper = FORMAL / "cores" / "wipe_constants.sv"
        asking = Model(wrapper.stem, [*COMMON, wrapper], {"Rows": rows, "Slots": SLOTS})
        wipe_clocks = constant_outputs(asking, folder)["wipe_clocks"]
    stated = core_constants(design, folder)
    return [
        (1, {"rst_i": 1}),
        (1, load(slot, stated["key_size"], decrypt)),
        (stated["key_clocks"] - 1 + wipe_clocks + stated["latency"], IDLE),
    ]


@pytest.mark.parametrize("design", CORES)
def test_nothing_is_left_of_any_slot(design, tmp_path):
    ways = erasure(design, tmp_path), erasure(design, tmp_path, slot=SLOTS - 1, decrypt=1)
    assert leftovers(bare_core(design, Slots=SLOTS), tmp_path, *ways) == [set(), set()]


def test_it_finds_what_is_left_without_the_wait_for_the_wipe(tmp_path):
    design = find_design(QUICK)
    hasty = erasure(design, tmp_path, wipe_clocks=0)
    [left] = leftovers(bare_core(design, Slots=SLOTS), tmp_path, hasty)
    assert any("u_keys" in name and ".ram[" in name for name in left)


@pytest.mark.formal
@pytest.mark.parametrize(
    ("fault", "where"),
    [
        (("cp_key_slots.sv", "!= Steps - 1", "!= Steps - 2"), "u_keys"),
        (("cp_slot_key.sv", " | {Words{store_i.wipe}}", ""), "u_whitening"),
    ],
    ids=["a row short", "whitening keys stay"],
)
def test_it_finds_what_a_faulty_wipe_leaves(fault, where, tmp_path):
    design = find_design(QUICK)
    model = bare_core(design, Slots=SLOTS).broken(*fault)
    [left] = leftovers(model, tmp_path, erasure(design, tmp_path))
    assert any(where in name and ".ram[" in name for name in left)


@pytest.mark.parametrize("design", CORES)
def test_no_path_leads_from_key_or_data_to_timing(design, tmp_path):
    sources, sinks = ["key_i", "block_i", "slot_i"], ["key_ready_o", "ready_o", "valid_o"]
    assert influences(bare_core(design, Slots=SLOTS), tmp_path, sources, sinks) == {"slot_i"}
