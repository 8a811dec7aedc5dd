"""The contract of docs/cores.md, for each bare core."""

import itertools
import random

import pytest

from cipherpipe.catalogue.ciphers import ciphers_with
from cipherpipe.catalogue.designs import catalogue, find_design
from support.core_bench import CoreBench, elaborate
from support.core_designs import (
    deepest,
    distinct,
    each_unroll,
    lean,
    shaped,
    smallest_cores,
    unrolled,
)
from support.oracles import reference

SMALLEST = list(smallest_cores())
CARRYING_THE_RULES = list(smallest_cores(ciphers_with("mixed-pipelining")))  # cp_core_rules
SERIAL_WITH_RULES = [find_design("present-compact"), find_design("aes-iterative")]


def sampled_designs(smallest):
    """Several rounds at their deepest in two lanes, every round unrolled, and one larger key."""
    several = next((unroll for unroll in smallest.legal_unrolls if unroll > 1), smallest.unroll)
    shallow = min(max(smallest.stages, 1), lean(smallest).max_stages)
    yield shaped(deepest(smallest), unroll=several, lanes=2)
    yield shaped(unrolled(lean(smallest)), stages=shallow)
    if len(smallest.key_bits) > 1:
        yield shaped(smallest, key_bits=smallest.key_bits[1:2], stages=shallow)


def swept_designs(smallest):
    """Every legal value of each parameter, but not every combination of them.

    Stages moves the clock in which a round reads its key, and only a folded ring can tell.
    """
    for base in (smallest, lean(smallest)):
        for stages in range(base.stages, base.max_stages + 1):
            yield shaped(base, stages=stages)
    yield from each_unroll(smallest)
    for design in each_unroll(lean(smallest)):
        if design.unroll not in smallest.legal_unrolls or design.unroll == design.rounds:
            yield design
    for count in range(1, len(smallest.key_bits)):
        for key_bits in itertools.combinations(smallest.key_bits, count):
            yield shaped(smallest, key_bits=key_bits, stages=smallest.max_stages)


def cases(designs):
    return [pytest.param(design, id=design.name) for design in distinct(designs)]


SAMPLED = [design for smallest in SMALLEST for design in sampled_designs(smallest)]
SWEPT = [design for smallest in SMALLEST for design in swept_designs(smallest)]


@pytest.mark.slow
@pytest.mark.parametrize("design", cases(SMALLEST))
def test_smallest_core_keeps_its_contract(design):
    check_contract(design, visible=True)
    check_a_new_key_erases_the_old(design)


@pytest.mark.slow
@pytest.mark.parametrize("design", cases(SAMPLED))
def test_core_keeps_its_contract(design):
    check_contract(design)


@pytest.mark.sweep
@pytest.mark.parametrize("design", cases(d for d in SWEPT if d not in SMALLEST + SAMPLED))
def test_every_legal_parameter(design):
    check_contract(design)


def serial_cases():
    """The adapter is the same for every S-box, and is tried with both of its widths."""
    named = [design for design in catalogue().values() if design.core.is_serial]
    for design in [
        *named,
        *map(find_design, ("aes-compact-tower-key192", "present-compact-key80")),
    ]:
        is_usual = design.name in ("aes-compact-tower", "aes-iterative", "present-compact")
        yield pytest.param(design, id=design.name, marks=() if is_usual else pytest.mark.sweep)


@pytest.mark.slow
@pytest.mark.parametrize("design", list(serial_cases()))
def test_serial_core_keeps_its_contract(design):
    check_contract(design, visible=True)
    check_a_new_key_erases_the_old(design)


@pytest.mark.sweep
@pytest.mark.parametrize("sbox", [1, 2])
def test_serial_aes_iterative_with_another_sbox(sbox, monkeypatch):
    design = find_design("aes-iterative")
    monkeypatch.setitem(design.core.settings, "Sbox", sbox)
    check_contract(design)


def check_contract(design, visible=False):
    for check in (check_vectors, check_results_and_timing, check_restart_and_reset):
        with CoreBench(design, visible) as core:
            check(design, core, random.Random(design.name))


def directions(design):
    return (False, True) if design.decrypt else (False,)


def vector_of(design, bits, size, decrypt):
    """The published (key, input, output), with the blocks repeated to fill `size` bytes."""
    vector = design.cipher.key(bits).vector
    plain, secret = ((text * size)[:size] for text in (vector.plaintext, vector.ciphertext))
    return (vector.key, secret, plain) if decrypt else (vector.key, plain, secret)


def example(design, bits, size, decrypt, rng):
    """A random (key, input, output). Without a library or a model, only the vector is known."""
    cipher = design.cipher
    if not cipher.key(bits).libraries and not (cipher.folder / "model.py").exists():
        return vector_of(design, bits, size, decrypt)
    key, data = rng.randbytes(bits // 8), rng.randbytes(size)
    return key, data, reference(cipher.name, key, data, decrypt=decrypt)


def check_vectors(design, core, rng):
    for bits, decrypt in itertools.product(design.key_bits, directions(design)):
        size = len(design.cipher.key(bits).vector.plaintext) * design.lanes
        key, data, expected = vector_of(design, bits, size, decrypt)
        core.load_key(key, decrypt)
        assert core.run(data).output == expected

    # A size that is not built is taken as the largest that is.
    key, data, expected = vector_of(design, design.key_bits[-1], core.word_bytes, False)
    built = {design.cipher.key(bits).index for bits in design.key_bits}
    for key_size in sorted({0, 1, 2, 3} - built):
        core.start_key(key, not design.decrypt, key_size)  # without Decrypt, decrypt_i is ignored
        core.wait_for_key()
        assert core.run(data).output == expected

    # This needs no judge, so it holds a cipher that has only its vectors to blocks that differ.
    if design.decrypt:
        key, data = rng.randbytes(len(key)), rng.randbytes(5 * core.word_bytes)
        core.load_key(key, False)
        secret = core.run(data).output
        core.load_key(key, True)
        assert secret != data == core.run(secret).output


def check_results_and_timing(design, core, rng):
    for bits, decrypt in itertools.product(design.key_bits, directions(design)):
        places = 1 + design.unroll * design.stages
        passes = max(1, design.cipher.rounds[bits] // design.unroll)
        words = 2 * places + 1 if passes > 1 else 20
        if design.core.is_serial:
            passes, words = design.core.block_clocks[bits], 20
        key, data, expected = example(design, bits, words * core.word_bytes, decrypt, rng)
        assert core.load_key(key, decrypt) == core.stated_key_clocks

        for offer in (lambda: rng.random() < 0.4, lambda: True):
            run = core.run(data, offer)
            assert run.output == expected
            spans = zip(run.accepted_at, run.finished_at, strict=True)
            assert {end - start for start, end in spans} == {core.stated_latency}
        # The paper's equation 2: a block every Rounds / Unroll clocks.
        assert run.accepted_at[-1] - run.accepted_at[0] == (words - 1) * passes


def check_restart_and_reset(design, core, rng):
    smallest, largest = design.key_bits[0], design.key_bits[-1]
    core.start_key(rng.randbytes(smallest // 8), False)
    due = core.stated_key_clocks
    for head_start in (0, 1, due // 2, *range(max(0, due - 8), due)):
        core.start_key(rng.randbytes(largest // 8), design.decrypt)
        core.clock(head_start + core.stated_key_clocks - due)
        key, data, expected = example(design, smallest, core.word_bytes, False, rng)
        assert core.load_key(key, False) == due
        assert core.run(data).output == expected

    core.pins.valid_in = 1
    core.clock(core.stated_latency // 2 + 1)
    core.reset()
    for _ in range(core.stated_latency + 5):
        core.clock()
        assert not (core.pins.valid_out or core.pins.ready or core.pins.key_ready)


def check_a_new_key_erases_the_old(design):
    """Zeroising relies on this: two histories leave every register and RAM the same."""
    states = []
    for seed in (1, 2):
        rng = random.Random(seed)
        with CoreBench(design, visible=True) as core:
            for bits in design.key_bits:
                core.load_key(rng.randbytes(bits // 8), design.decrypt)
                core.run(rng.randbytes(4 * core.word_bytes))
            used = core.state()
            core.reset()
            core.pins.block_in[:] = bytes(64)
            core.load_key(bytes(design.key_bits[-1] // 8), False)
            core.clock(core.stated_latency)
            states.append((used, core.state()))
    assert states[0][0] != states[1][0]
    assert [name for name, value in states[0][1].items() if value != states[1][1][name]] == []


@pytest.mark.slow
@pytest.mark.parametrize("design", cases([*CARRYING_THE_RULES, *SERIAL_WITH_RULES]))
@pytest.mark.parametrize("clocks_later", [0, 1], ids=["as it is taken", "behind it"])
def test_loading_a_key_with_a_block_in_flight_fails_an_assertion(design, clocks_later, capfd):
    key = design.cipher.keys[0].vector.key
    with CoreBench(design, visible=True) as core:
        core.load_key(key, False)
        core.pins.valid_in = 1
        core.clock(clocks_later)
        core.pins.valid_in = clocks_later == 0
        with pytest.raises(AssertionError, match="an assertion in the RTL failed"):
            core.start_key(key, False)
    assert "a key was loaded while a block was in flight" in capfd.readouterr().out


@pytest.mark.parametrize("design", cases(SMALLEST))
def test_an_illegal_parameter_stops_elaboration(design):
    gap = next(unroll for unroll in itertools.count(1) if unroll not in design.core.unrolls)
    for name, changes in (
        ("Unroll", {"Unroll": 0}),
        ("Unroll", {"Unroll": gap}),
        ("Unroll", {"Unroll": 2 * design.rounds}),
        ("Stages", {"Stages": design.core.min_stages - 1}),
        ("Stages", {"Stages": design.max_stages + 1}),
        ("Stages", {"Stages": lean(design).max_stages + 1, "Decrypt": "1'b0"}),
        ("Lanes", {"Lanes": 0}),
        ("KeySizes", {"KeySizes": "3'b000"}),
    ):
        status, printed = elaborate(design, {"Unroll": design.unroll} | changes)
        assert status != 0
        assert f": {name} must" in printed
