"""The AXI-Stream wrappers keep AXI's rules, and neither lose a beat nor make one."""

import pytest

from cipherpipe.catalogue import wrappers
from cipherpipe.catalogue.designs import find_design
from formal.model import FORMAL, HELPERS, Model, case, lint
from formal.solvers import Disproved, prove, prove_by_lemmas

CLOCKS = 10  # of history that the lemmas need: a reset, and the longest pipeline
BLOCK, GCM, CHACHA = "3des-basic-lean", "aes-gcm-mixed-key128-s1", "chacha20-poly1305-basic"
SLOTS = "3des-basic-lean-k2"
CORES = "cp_axis_block_select", "cp_axis_stream_select", "cp_aes_core"
CORES += "cp_stream_ring", "cp_chacha20_round"


def model(top, name, parameters, left_out=(), macros=None):
    """A module from wrappers/, with the files of that design's wrapper."""
    sources = wrappers.circuit(find_design(name)).sources
    left_out = [path.stem for path in sources if path.stem in left_out]
    files = [*sources, *HELPERS, FORMAL / "wrappers" / f"{top}.sv"]
    return Model(top, files, parameters, macros or {}, left_out)


def parameters_of(name):
    return wrappers.circuit(find_design(name)).parameters


def ports(name):
    design = find_design(name)
    settings = ",".join(f".{key}({value})" for key, value in parameters_of(name).items())
    widths = {"Width": design.lanes * design.cipher.block_bits}
    if design.engine == "aead":
        widths |= {"KeyUserBits": 8, "UserBits": 99, "OutUserBits": 6}
    left_out = "cp_axis_block_engine", "cp_axis_stream_engine", "cp_result_fifo", "cp_axis_queue"
    left_out += "cp_axis_hash", "cp_axis_aead_mixer", "cp_axis_chacha20", "cp_aes_core"
    macros = {"WRAPPER": f"{wrappers.circuit(design).top}#({settings})"}
    return model("axis_ports_keep_rules", name, widths, left_out, macros)


def intake():
    return model("axis_intake_keeps_order", BLOCK, {})


def keys(slots=3):
    return model("axis_keys_meet_messages", BLOCK, {"Slots": slots})


def outlet(lag=3):
    return model("axis_outlet_keeps_order", BLOCK, {"Lag": lag})


def cipher(name=BLOCK):
    return model("axis_cipher_keeps_beats", name, parameters_of(name), (*CORES, "cp_axis_eraser"))


def slots(is_gcm=False):
    return model("axis_slots_follow_beats", CHACHA, {"IsGcm": is_gcm})


def aead(name=CHACHA):
    left_out = *CORES, "cp_axis_eraser", "cp_axis_hash"
    return model("axis_aead_keeps_slots", name, parameters_of(name), left_out)


def hashing(is_gcm=False, ways=1, depth=32):
    shape = {"IsGcm": is_gcm, "Ways": ways, "Depth": depth}
    return model("axis_hash_keeps_blocks", CHACHA, shape, ["cp_axis_hash_field"])


def check(model, folder):
    if model.top == "axis_ports_keep_rules":  # its covers come after an erasure
        prove(model, folder, covers_from=150)
    elif model.top in ("axis_slots_follow_beats", "axis_keys_meet_messages"):
        prove(model, folder)
    elif model.top == "axis_hash_keeps_blocks":  # its history must span the multiplier
        prove_by_lemmas(model, folder, 2 * CLOCKS + 4)
    else:
        prove_by_lemmas(model, folder, CLOCKS)


def cases(make, quick, *others):
    """The model with each tuple of arguments. `quick` is None if all take long."""
    for arguments in (quick, *others)[quick is None :]:
        name = "-".join(map(str, (make.__name__, *arguments)))
        yield case(make, arguments, id=name, quick=arguments == quick)


@pytest.mark.parametrize(
    ("make", "arguments"),
    [
        *cases(ports, (BLOCK,), (GCM,), (CHACHA,), ("trivium-b512",)),
        *cases(intake, ()),
        *cases(keys, None, (3,)),
        *cases(outlet, None, (3,), (2,)),
        *cases(
            cipher,
            None,
            (BLOCK,),
            (SLOTS,),
            *((name,) for name in ("aes-outer", "aes-basic-x2", "aes-mixed-x4", "prince-2clock")),
            *((name,) for name in ("chacha20-mixed", "trivium-b8", "salsa20-mixed")),
        ),
        *cases(slots, (False,), (True,)),
        *cases(aead, None, (CHACHA,), (GCM,), ("aes-gcm-mixed",), ("chacha20-poly1305-mixed",)),
        *cases(hashing, None, (False, 1, 32), (False, 16, 128), (True, 16, 128)),
    ],
)
def test_holds(make, arguments, tmp_path):
    check(make(*arguments), tmp_path)


# The model with its arguments, the file less cp_axis_, and the text that is changed.
FAULTS = {
    "valid in a reset": (ports, (BLOCK,), "cipher", "sending && aresetn", "sending"),
    "ready after a short reset": (ports, (BLOCK,), "intake", "(rst_i || erasing_i)", "(erasing_i)"),
    "an offer is withdrawn": (ports, (CHACHA,), "aead_outlet", "(moves || !free)", "moves"),
    "an offer is replaced": (ports, (CHACHA,), "aead_outlet", "waiting && free &&", "waiting &&"),
    "a message overtakes its key": (intake, (), "turns", "|| !key_valid_i ||", "|| 1'b1 ||"),
    "a key overtakes a message": (intake, (), "turns", " && (!earlier_q || apart_i)", ""),
    "a beat too many": (intake, (), "intake", "count_t'(Depth - 1)", "count_t'(Depth)"),
    "a key does not wait for its slot": (keys, (), "keys", "(busy_q & only(key_slot_i))", "'0"),
    "an older message frees a slot": (keys, (), "keys", "] == ended_q ?", "] >= '0 ?"),
    "a message passes its own key": (keys, (), "keys", " && slot_i != key_slot_i", ""),
    "a message starts in a load": (keys, (), "keys", "slot_o != latest_q", "1'b1"),
    "a load interrupts another": (keys, (), "keys", "= scheduled_i && (busy_q", "= (busy_q"),
    "an unlike key is taken": (keys, (), "keys", "= is_unlike ?", "= 1'b0 ?"),
    "a refused key sets the shape": (keys, (), "keys", "_i : shape_q;", "_i : key_shape_i;"),
    "a reset keeps the slots": (keys, (), "keys", "{loaded_q, good_q,", "{good_q,"),
    "a slot lands in another": (keys, (), "keys", "int'(slot_i) >= Slots", "1'b0"),
    "a message too many": (keys, (), "keys", "Numbers - 2", "Numbers - 1"),
    "a note is late": (outlet, (), "outlet", ".Clocks(Lag)) u_note", ".Clocks(Lag + 1)) u_note"),
    "padding is sent": (outlet, (), "outlet", " && !note.padding", ""),
    "a credit too many": (outlet, (), "outlet", ".Lag(Lag)) u_results", ".Lag(Lag - 1)) u_results"),
    "a folded core is flooded": (cipher, (BLOCK,), "block_engine", ": feed_room &&", ":"),
    "a key under a beat": (
        cipher,
        (BLOCK,),
        "cipher",
        ".drained_i(drained), .may",
        ".drained_i(1'b1), .may",
    ),
    "a refused beat overtakes": (
        cipher,
        (SLOTS,),
        "block_engine",
        "past ? drained_i",
        "past ? 1'b1",
    ),
    "stealing does not wait": (
        cipher,
        ("aes-basic",),
        "block_engine",
        "if (drained_i && tweak_room)",
        "if (tweak_room)",
    ),
    "padding gets no key stream": (
        cipher,
        ("chacha20-mixed",),
        "stream_engine",
        ".step_i(claim_o)",
        ".step_i(pop_o)",
    ),
    "a tag is not popped": (slots, (), "aead_slots", "{RoleTag, tag_came_q}", "{RoleTag, 1'b0}"),
    "no padding after a tag": (
        slots,
        (),
        "aead_slots",
        "ends_block ? HashKey : Padding",
        "HashKey",
    ),
    "a beat is sent twice": (aead, (), "aead_outlet", ".ready_i(moves)", ".ready_i(tag_take_o)"),
    "slots leave early": (aead, (), "aead_mixer", ".pop_i(paired && room_i)", ".pop_i(room_i)"),
    "a block too many": (hashing, (), "hash", "Depth - Lag - 2", "Depth - Lag - 1"),
    "a half is overwritten": (hashing, (), "hash", "< message_t'(2)", "< message_t'(3)"),
}
QUICK_FAULTS = "valid in a reset", "a message overtakes its key"


@pytest.mark.parametrize(
    "name", [case(name, id=name, quick=name in QUICK_FAULTS) for name in FAULTS]
)
def test_proof_finds(name, tmp_path):
    make, arguments, file, old, new = FAULTS[name]
    with pytest.raises(Disproved):
        check(make(*arguments).broken(f"cp_axis_{file}.sv", old, new), tmp_path)


@pytest.mark.formal
@pytest.mark.parametrize(
    ("make", "arguments"),
    [(ports, (BLOCK,)), *((make, ()) for make in (intake, keys, outlet, slots, aead, hashing))],
)
def test_wrapper_passes_verilator_lint(make, arguments, tmp_path):
    """Verilator cannot read the cipher's, whose branches name engines that are not built."""
    assert lint(make(*arguments), tmp_path) == ""
