"""Words keep their order and their count through the shell, whoever stalls and whenever."""

import pytest

from cipherpipe.catalogue.design import mode_bits
from cipherpipe.catalogue.designs import find_design
from formal.model import case, lint
from formal.shell_models import SHELL, wrapped
from formal.solvers import Disproved, prove, prove_by_lemmas

CLOCKS = 12  # of history that the lemmas need: a reset, and the longest pipeline


def fifo(lag=4):
    return wrapped("fifo_keeps_order", {"Lag": lag})


def skid(lag=3):
    return wrapped("skid_keeps_order", {"Lag": lag})


def results(depth=32):
    return wrapped("results_meet_tickets", {"Depth": depth})


def crossing(parts=1, lag=3):
    return wrapped("crossing_keeps_order", {"Parts": parts, "Lag": lag}, multiclock=True)


def counter(block_bits=64, lanes=2):
    return wrapped("counter_adds", {"BlockBits": block_bits, "Lanes": lanes})


def engine(name="aes-mixed-lean-s0", credits=32):
    design = find_design(name)
    shape = {"Credits": credits, "Folded": design.unroll < design.rounds}
    parameters = design.core_parameters | shape | {"Modes": mode_bits(design.optional_modes)}
    left_out = ["cp_cipher_select", *["cp_sector_tweaks"] * ("xts" in design.modes)]
    left_out += ["cp_key_lookahead"] * (design.slots > 1)
    return wrapped("engine_keeps_credits", parameters, name, free_modules=left_out)


def axi(bus_bits=128):
    return wrapped(
        "shell_obeys_axi",
        {"BusWidth": bus_bits},
        free_modules=["cp_job_path", "cp_stream_crossing", "cp_snapshot"],
        free_wires=[f"u_shell.{SHELL}.bus_rst"],
    )


def check(model, folder):
    if model.top == "shell_obeys_axi":
        prove(model, folder)
    else:
        prove_by_lemmas(model, folder, 2 if model.multiclock else CLOCKS)


def cases(make, quick, *others):
    """The model with each tuple of arguments. The shell uses these, and no others."""
    for arguments in (quick, *others):
        name = "-".join(map(str, (make.__name__, *arguments)))
        yield case(make(*arguments), id=name, quick=arguments == quick)


@pytest.mark.parametrize(
    "model",
    [
        *cases(fifo, (4,), (0,), (1,), (5,), (6,), (8,)),
        *cases(skid, (3,), (2,)),
        *cases(results, (32,), (64,), (128,), (256,)),
        *cases(
            crossing, (1, 3), *((parts, 3) for parts in (2, 4, 8)), *((n, 11) for n in (1, 2, 4))
        ),
        *cases(counter, (64, 2), (64, 1), (64, 4), (64, 8), (128, 1), (128, 2), (128, 4)),
        *cases(
            engine,
            ("aes-mixed-lean-s0", 32),
            ("3des-basic", 32),
            ("serpent-inner", 64),
            ("aes-mixed-x4-w512", 128),
            ("rc6-mixed", 256),
            ("aes-mixed-lean-s0-k3", 32),
            ("aes-basic-k16", 32),
            ("aes-mixed-x2-k16", 128),
        ),
        *cases(axi, (128,), (256,), (512,)),
    ],
)
def test_holds(model, tmp_path):
    check(model, tmp_path)


DESIGN_FAULTS = {
    "a chain is fed twice": ("3des-basic", "block_feed", " && !in_serial_part;", ";"),
    "a word is fetched over the last": ("3des-basic", "serial_mode", " || waiting_q[0]);", ");"),
    "a new tweak key is ignored": ("aes-basic", "block_engine", "(same_upper || ", "(1'b1 || "),
    "a chain has the last job's slot": (
        "3des-basic-k2",
        "block_feed",
        "in_serial_part ? slot_i : word_slot",
        "word_slot",
    ),
    "a slot changes too soon": (
        "aes-mixed-lean-s0-k3",
        "block_engine",
        ".slot_i(slot_q),\n    .valid_o(block",
        ".slot_i(next.slot.number),\n    .valid_o(block",
    ),
}


@pytest.mark.parametrize(
    "model",
    [
        case(model.broken(f"cp_{file}.sv", old, new), id=name, quick=quick)
        for name, quick, model, file, old, new in [
            ("a credit too many", False, fifo(), "fifo_writer", "Lag - 3", "Lag - 2"),
            (
                "a word is read early",
                False,
                fifo(),
                "fifo_reader",
                "popped_q, 1'b1",
                "1'b0, 1'b1",
            ),
            ("a stall loses a word", False, skid(), "skid_fifo", "if (free) data_o", "data_o"),
            ("a result is misplaced", False, results(), "result_fifo", "(filled_q[", "(claimed["),
            ("a binary pointer", True, crossing(), "crossing_pointer", " ^ (d_i >> 1)", ""),
            ("a carry is dropped", True, counter(), "counter", "!= step_i", "== step_i"),
            (
                "a blank job overtakes",
                False,
                engine(),
                "block_steps",
                "has_key_i && !blank_i",
                "has_key_i",
            ),
            (
                "no wait for the key",
                False,
                engine(),
                "block_engine",
                " && !load && !key_load",
                "",
            ),
            (
                "no drain",
                False,
                engine(),
                "block_steps",
                "settled_i && popped_q == '0",
                "settled_i",
            ),
            (
                "a key byte is ignored",
                False,
                engine(),
                "key_memo",
                "&same_quarter_q",
                "same_quarter_q[0]",
            ),
            *(
                (name, False, engine(design), file, old, new)
                for name, (design, file, old, new) in DESIGN_FAULTS.items()
            ),
            ("an answer is dropped", False, axi(), "axil_port", " && !s_axil_rready", " && 1'b0"),
            (
                "filler replaces a beat",
                False,
                axi(),
                "bus_streams",
                "!valid || c2h_tready_i",
                "1'b1",
            ),
        ]
    ],
)
def test_proof_finds(model, tmp_path):
    with pytest.raises(Disproved):
        check(model, tmp_path)


@pytest.mark.parametrize(
    "model",
    [
        fifo(),
        skid(),
        results(64),
        crossing(),
        crossing(2),
        counter(),
        engine("aes-basic"),
        engine("aes-basic-k2"),
        axi(),
    ],
    ids=lambda model: model.top,
)
def test_wrapper_passes_verilator_lint(model, tmp_path):
    assert lint(model, tmp_path) == ""
