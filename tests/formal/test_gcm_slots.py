"""With key slots, an AES-GCM message meets only its own key and its own hash key.

test_slot_proofs.py has the AES core's side. test_shell_secrets.py has the wide designs' secrecy and
erasure.
"""

import pytest

from formal.leaks import SECRET, leftovers
from formal.model import case, lint
from formal.shell_models import wrapped
from formal.solvers import Disproved, prove_by_lemmas
from formal.test_shell_secrets import JOB, left_by_a_soft_reset, secrets_that_show, shortcuts

DESIGN = "aes-gcm-mixed-k2"  # only for its files

# ---- The control, under any order of jobs.

CLOCKS = 10  # of history that the lemmas need: a reset, and the comparison of a key


def control(slots=2):
    return wrapped("gcm_jobs_get_their_keys", {"Slots": slots}, DESIGN)


@pytest.mark.parametrize("slots", [case(n, id=str(n), quick=n == 2) for n in (2, 3)])
def test_each_block_goes_in_under_its_jobs_key(slots, tmp_path):
    prove_by_lemmas(control(slots), tmp_path, CLOCKS)


FAULTS = {
    "a job takes the next one's slot": ("if (rst_i || start_q) slot_o", "slot_o"),
    "a job does not wait for its key": ("ready_o <= has_key_i", "ready_o <= 1'b1"),
    "a load interrupts another": ("(!loading_q)", "(1'b1)"),
    "a job is placed twice": ("(!job_valid_o)", "(1'b1)"),
    "a job is released as it is taken": (
        ".upper_key_o(), .release_i",
        ".upper_key_o(), .release_i(job_take_i)",
    ),
}


@pytest.mark.formal
@pytest.mark.parametrize("name", FAULTS)
def test_the_proof_finds(name, tmp_path):
    with pytest.raises(Disproved):
        prove_by_lemmas(control().broken("cp_gcm_keys.sv", *FAULTS[name]), tmp_path, CLOCKS)


# ---- The whole core, for all keys and data but one order of events.

CORE = "u_core.gen_core"
SAME_KEY = f"{CORE}.u_stream.u_keys.gen_many.u_directory.same_key"
# Each message's slot, and whether its key is there already. Only slot 1's key is not secret.
MESSAGES = [(0, False), (1, False), (2, False), (1, True), (0, True), (1, True)]
OF_SECRET_KEYS = {
    f"gen_message[{n}].{part}"
    for n, (slot, _) in enumerate(MESSAGES)
    for part in ("text_q", "tag_q")
    if slot != 1
}


def whole_core(lanes=1):
    """The comparison of keys is cut out, so that the order of events is known."""
    parameters = {"Lanes": lanes, "Messages": len(MESSAGES)}
    return wrapped("gcm_messages_stay_apart", parameters, DESIGN, free_wires=[SAME_KEY])


def results_that_hold_secrets(model, folder):
    """Each job comes as soon as it may, so the third key is loaded behind the second message."""
    calm = {"rst_i": 0, "job_valid_i": 0, "slot_i": 0, SAME_KEY: 0}
    steps = [(8, calm | {"rst_i": 1}), ("erasing_o", calm | {"rst_i": 1})]
    for slot, is_there in MESSAGES:
        job = calm | {"slot_i": slot, SAME_KEY: int(is_there)}
        job |= {} if slot == 1 else {"key_i": SECRET, "iv_i": SECRET}
        offered = job | {"job_valid_i": 1}
        steps += [(4, job), ("untaken_o", offered), (1, offered), (1, job)]
    steps.append(("unfinished_o", calm))
    [left] = leftovers(model, folder, steps, idle=(f"{CORE}.u_engine.u_stream.u_erase.",))
    return {name for name in left if name.startswith("gen_message")}


@pytest.mark.formal
@pytest.mark.parametrize("lanes", [1, 2, 4])
def test_a_message_depends_on_no_other_slots_key(lanes, tmp_path):
    assert results_that_hold_secrets(whole_core(lanes), tmp_path) == OF_SECRET_KEYS


@pytest.mark.formal
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("cp_gcm_stream.sv", ".slot_i(slot)", ".slot_i(entered_o && place_q[3] ? '0 : slot)"),
        ("cp_hash.sv", "<= block_q && lapped_q", "<= block_q"),
    ],
    ids=["H is made in another slot", "a sum starts from the last message's"],
)
def test_it_finds_a_tag_alone_that_does(file, old, new, tmp_path):
    found = results_that_hold_secrets(whole_core().broken(file, old, new), tmp_path)
    assert found - OF_SECRET_KEYS == {f"gen_message[{n}].tag_q" for n in (1, 3, 5)}


# ---- In the whole shell.

MOST_SLOTS = "aes-gcm-mixed-key128-s1-k32"  # the longest wipe, and the least time for it
FEW_SLOTS = "aes-gcm-mixed-key128-s1-k3"


@pytest.mark.formal
def test_only_a_whole_keys_match_reaches_a_register_or_a_handshake(tmp_path):
    assert secrets_that_show(FEW_SLOTS, tmp_path) == shortcuts(FEW_SLOTS)


@pytest.mark.formal
def test_path_search_finds_a_wait_that_depends_on_the_key(tmp_path):
    fault = "cp_gcm_keys.sv", "<= has_key_i;", "<= has_key_i && !(loading_q && key_o[9]);"
    assert JOB in secrets_that_show(FEW_SLOTS, tmp_path, fault)


@pytest.mark.formal
def test_a_reset_leaves_nothing_of_any_slot(tmp_path):
    assert left_by_a_soft_reset(MOST_SLOTS, tmp_path) == set()


@pytest.mark.formal
@pytest.mark.parametrize(
    ("file", "old", "new", "place"),
    [
        ("cp_key_slots.sv", "wiping_q <= 1'b1", "wiping_q <= 1'b0", "u_core.gen_core.u_keys"),
        ("cp_gcm_keys.sv", "load || dummy_key_i", "load", "u_schedule"),
        ("cp_key_directory.sv", ".erase_i(rst_i)", ".erase_i(1'b0)", "u_directory.u_keys"),
    ],
    ids=["no slot is wiped", "the schedule keeps the last key", "the directory stays"],
)
def test_erasure_check_finds(file, old, new, place, tmp_path):
    left = left_by_a_soft_reset(FEW_SLOTS, tmp_path, (file, old, new))
    assert any(place in wire for wire in left)


@pytest.mark.parametrize("make", [control, whole_core])
def test_wrapper_passes_verilator_lint(make, tmp_path):
    assert lint(make(), tmp_path) == ""
