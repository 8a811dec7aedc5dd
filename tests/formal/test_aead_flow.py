"""The AEAD engine loses no word, and each lane of its hash gets its own blocks."""

import pytest

from formal.model import Undecided, case, lint
from formal.shell_models import wrapped
from formal.solvers import Disproved, prove_by_lemmas

DESIGN = "chacha20-poly1305-basic"  # only for its files


def dealer(lanes=4, key_lane=0):
    return wrapped("lanes_get_their_blocks", {"Lanes": lanes, "KeyLane": key_lane}, DESIGN)


def engine(lanes=4, keys_first=True):
    return wrapped("aead_keeps_credits", {"Lanes": lanes, "KeysFirst": keys_first}, DESIGN)


def check(model, folder):
    prove_by_lemmas(model, folder, 16 if model.top == "aead_keeps_credits" else 4)


@pytest.mark.parametrize(
    ("lanes", "key_lane"),
    [case(n, key, id=f"{n}-{key}", quick=key == 2) for n, key in [(2, 0), (4, 0), (4, 2)]],
)
def test_each_lane_gets_its_blocks_in_order(lanes, key_lane, tmp_path):
    check(dealer(lanes, key_lane), tmp_path)


@pytest.mark.formal
@pytest.mark.parametrize("keys_first", [False, True])
@pytest.mark.parametrize("lanes", [1, 2, 4])
def test_no_word_is_lost_whoever_stalls(lanes, keys_first, tmp_path):
    check(engine(lanes, keys_first), tmp_path)


@pytest.mark.formal
@pytest.mark.parametrize(
    ("make", "file", "old", "new"),
    [
        (dealer, "cp_block_dealer.sv", "lane_t'($countones(present_i))", "lane_t'(present_i[0])"),
        (dealer, "cp_block_dealer.sv", "deals_mask_q || present_i", "present_i"),
        (dealer, "cp_block_dealer.sv", " - block_count_t'(lane))", ")"),
    ],
    ids=["a miscount", "no mask", "every lane is told lane 0's count"],
)
def test_proof_finds(make, file, old, new, tmp_path):
    with pytest.raises(Disproved):
        check(make().broken(file, old, new), tmp_path)


@pytest.mark.formal
def test_proof_fails_if_a_full_lane_is_ignored(tmp_path):
    """Filling a FIFO from a reset takes longer than the search for a counter-example goes on."""
    with pytest.raises(Undecided, match="blocks_never_overflow does not follow"):
        check(engine().broken("cp_aead_engine.sv", "&hash_room", "hash_room[0]"), tmp_path)


@pytest.mark.parametrize("make", [dealer, engine])
def test_wrapper_passes_verilator_lint(make, tmp_path):
    assert lint(make(), tmp_path) == ""
