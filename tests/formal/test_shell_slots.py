"""With key slots, each job finds its own key, and its payload waits in order.

test_shell_flow.py proves that the engine gives each block its job's slot, and test_slot_proofs.py
that a block meets only what its slot's latest load wrote.
"""

import pytest

from formal.model import case, lint
from formal.shell_models import wrapped
from formal.solvers import Disproved, prove_by_lemmas

CLOCKS = 10  # of history that the lemmas need: a reset, and the comparison of a key


def lookahead(slots=3, two_keys=False, jobs=4, few_jobs=False):
    parameters = {"Slots": slots, "TwoKeys": two_keys, "Jobs": jobs, "FewJobs": few_jobs}
    return wrapped(
        "jobs_find_their_keys", parameters, "3des-basic-lean-k2", starts_at_zero=few_jobs
    )


def backlog(depth=64, lag=4):
    return wrapped("backlog_keeps_order", {"Depth": depth, "Lag": lag}, "3des-basic-lean-k2")


@pytest.mark.parametrize(
    "model",
    [
        case(lookahead(), id="lookahead-3", quick=True),
        case(lookahead(2, two_keys=True), id="lookahead-2-xts", quick=False),
        case(lookahead(8, jobs=8), id="lookahead-8", quick=False),
        case(backlog(), id="backlog-64", quick=True),
        case(backlog(128, 5), id="backlog-128", quick=False),
        case(backlog(512), id="backlog-512", quick=False),
    ],
)
def test_holds(model, tmp_path):
    prove_by_lemmas(model, tmp_path, CLOCKS)


def narrowed(two_keys=False):
    """A counter-example among few jobs is one among all, and is found far sooner."""
    return lookahead(2, two_keys, few_jobs=True)


def xts():
    return narrowed(two_keys=True)


FAULTS = {
    "a word of the key is ignored": (
        narrowed,
        "key_directory",
        "_q[3:0] && (one_key_q || &same_word_q)",
        "_q[2:0]",
    ),
    "the tweak key is ignored": (xts, "key_directory", "(one_key_q || ", "(1'b1 || "),
    "the direction is ignored": (
        narrowed,
        "key_directory",
        "is_full_q && same_use_q",
        "is_full_q",
    ),
    "other slots outlive a change": (
        narrowed,
        "key_directory",
        "same_use_q ? full_q : '0",
        "full_q",
    ),
    "a slot in use is loaded": (narrowed, "key_directory", "? slot_in_use", "? 1'b0"),
    "a change does not wait": (narrowed, "key_directory", ": any_in_use)", ": slot_in_use)"),
    "a job is released early": (narrowed, "slot_users", "release_i ? oldest_q", "release_i ? '1"),
    "a load interrupts another": (narrowed, "key_lookahead", "(!loading_q)", "(1'b1)"),
    "a job does not wait for its key": (narrowed, "key_lookahead", " && !lacks_key_q", ""),
    "a word comes early": (backlog, "deep_fifo", "DeepFifoClocks - 1", "DeepFifoClocks - 2"),
    "a word is lost": (backlog, "deep_fifo", "data_q <= data_i", "data_q <= data_q"),
}


@pytest.mark.formal
@pytest.mark.parametrize("name", FAULTS)
def test_proof_finds(name, tmp_path):
    make, file, old, new = FAULTS[name]
    with pytest.raises(Disproved):
        prove_by_lemmas(make().broken(f"cp_{file}.sv", old, new), tmp_path, CLOCKS)


@pytest.mark.parametrize("model", [xts(), backlog()], ids=lambda model: model.top)
def test_wrapper_passes_verilator_lint(model, tmp_path):
    assert lint(model, tmp_path) == ""
