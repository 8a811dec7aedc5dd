"""A round at every legal Stages equals its plain round, for all states, keys and directions.

A cipher need not have such a proof. One that does has a wrapper in rounds/ and a row in ROUNDS.
"""

import ctypes
from dataclasses import dataclass

import pytest

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.designs import default_design
from cipherpipe.transport.sim.verilate import verilate
from formal.model import FORMAL, HELPERS, Model, case, lint
from formal.solvers import Disproved, prove_pipeline
from support.catalogue import ALL_CIPHERS

WRAPPERS = FORMAL / "rounds"


@dataclass(frozen=True)
class Round:
    cipher: str
    builds: dict  # the wrapper's parameters other than Stages. "lean" builds only encrypt.
    engine: str = "sat"


DIRECTIONS = {
    "encrypting": {"Decrypt": True, "Decrypting": False},
    "decrypting": {"Decrypt": True, "Decrypting": True},
    "lean": {"Decrypt": False},
}
BOXES = {f"box{n}-{way}": DIRECTIONS[way] | {"Box": n} for n in range(8) for way in DIRECTIONS}
ROUNDS = {
    "aes": Round("aes", DIRECTIONS, "bdd"),
    "serpent": Round("serpent", BOXES),
    "twofish": Round("twofish", {"standard": {"KeySizes": 7}, "key128": {"KeySizes": 1}}),
    "rc6": Round("rc6", DIRECTIONS),
    "3des": Round("3des", {"standard": {}}),
    "chacha20": Round(
        "chacha20-poly1305", {"column": {"Diagonal": False}, "diagonal": {"Diagonal": True}}
    ),
}
FIRST_COMPUTED_TWOFISH = 10  # below these Stages, a round is the same for every KeySizes


def core_sources(cipher):
    return rtl.core_sources(default_design(ALL_CIPHERS[cipher]))


def deepest(name, build):
    core = ALL_CIPHERS[ROUNDS[name].cipher].cores[0]
    if build.endswith("lean") and core.max_stages_forward is not None:
        return core.max_stages_forward
    return core.max_stages


def wrapped(wrapper, sources, parameters):
    checks = [*HELPERS, WRAPPERS / "round_matches.sv", WRAPPERS / f"{wrapper}.sv"]
    return Model(wrapper, [*sources, *checks], parameters)


def round_model(name, build, stages):
    stand_in = WRAPPERS / "cp_twofish_sbox_rams.sv"
    sources = core_sources(ROUNDS[name].cipher)
    sources = [stand_in if path.name == stand_in.name else path for path in sources]
    parameters = ROUNDS[name].builds[build] | {"Stages": stages}
    if name != "rc6":
        return wrapped(f"round_{name}", sources, parameters)
    model = wrapped("round_rc6", [WRAPPERS / "rc6_halves_pkg.sv", *sources], parameters)
    return model.edited("cp_rc6_math_pkg.sv", "x * (2 * x + 1)", "rc6_halves_pkg::quadratic(x)")


def prove_round(name, build, stages, folder, fault=None):
    model = round_model(name, build, stages)
    prove_pipeline(model.broken(*fault) if fault else model, folder, stages, ROUNDS[name].engine)


def every_round():
    for name, each in ROUNDS.items():
        for number, build in enumerate(each.builds):
            first = FIRST_COMPUTED_TWOFISH if (name, build) == ("twofish", "key128") else 0
            for stages in range(first, deepest(name, build) + 1):
                quick = number < 3 and stages == deepest(name, build)
                label = f"{each.cipher}-{build}-s{stages}"
                yield case(name, build, stages, id=label, quick=quick)


@pytest.mark.parametrize(("name", "build", "stages"), list(every_round()))
def test_round_equals_the_plain_round(name, build, stages, tmp_path):
    prove_round(name, build, stages, tmp_path)


def rc6_quadratics_that_agree(folder, edit=None):
    """Of the 2^32 words. No solver finishes this, but trying them all takes seconds."""
    top = WRAPPERS / "rc6_halves_agree.sv"
    packages = [path for path in core_sources("rc6") if path.stem.endswith("_pkg")]
    model = Model(top.stem, [*packages, WRAPPERS / "rc6_halves_pkg.sv", top])
    (model.broken(*edit) if edit else model).read(folder)
    copies = [folder / source.name for source in model.sources]
    library = ctypes.CDLL(verilate(folder, top.stem, copies, {}, top.with_suffix(".cpp")))
    library.agreements.restype = ctypes.c_uint64
    return library.agreements()


@pytest.mark.formal
def test_rc6_quadratic_from_halves_is_the_plain_one_for_every_word(tmp_path):
    assert rc6_quadratics_that_agree(tmp_path) == 2**32


@pytest.mark.formal
def test_rc6_search_finds_a_single_wrong_word(tmp_path):
    fault = ("cp_rc6_math_pkg.sv", "(2 * x + 1)", "(2 * x + 1) + 32'(x == 32'hfedcba98)")
    assert rc6_quadratics_that_agree(tmp_path, fault) == 2**32 - 1


def key_layers(list_words, k):
    parameters = {"ListWords": list_words, "K": k, "Stages": 25}
    return wrapped("key_layers_make_sboxes", core_sources("twofish"), parameters)


@pytest.mark.parametrize(
    ("list_words", "k"),
    [
        case(built, k, id=f"{k}-of-{built}", quick=built == 4)
        for built in (2, 3, 4)
        for k in range(2, built + 1)
    ],
)
def test_twofish_key_schedule_makes_the_plain_sboxes(list_words, k, tmp_path):
    prove_pipeline(key_layers(list_words, k), tmp_path, 25)


def test_key_layer_proof_finds_a_wrong_q(tmp_path):
    model = key_layers(4, 4).broken("cp_twofish_math_pkg.sv", "4'b1001", "4'b1000")
    with pytest.raises(Disproved):
        prove_pipeline(model, tmp_path, 25)


def sbox_rams(addressed, substituted):
    sources = [*core_sources("twofish"), *HELPERS, WRAPPERS / "sbox_rams_keep_entries.sv"]
    cuts = {"CutAddressed": addressed, "CutSubstituted": substituted}
    return Model("sbox_rams_keep_entries", sources, cuts)


@pytest.mark.formal
@pytest.mark.parametrize("addressed", [False, True])
@pytest.mark.parametrize("substituted", [False, True])
def test_twofish_sbox_rams_keep_their_entries(addressed, substituted, tmp_path):
    prove_pipeline(sbox_rams(addressed, substituted), tmp_path, 2 + addressed + substituted)


FAULTS = {
    "aes last_i a clock early": (
        ("aes", "encrypting", 3),
        ("cp_aes_round.sv", ".On(Cut.premixed)) u_last_mix", ".On(1'b0)) u_last_mix"),
    ),
    "aes tower S-box wrong for one norm": (
        ("aes", "lean", 4),
        ("cp_aes_tower_lookup.sv", "int n = 1; n < 16", "int n = 1; n < 15"),
    ),
    # This and the next are wrong at every Stages, so no round could show them up in another.
    "aes InvMixColumns wrong": (
        ("aes", "decrypting", 1),
        ("cp_aes_math_pkg.sv", "xtime(xtime(c ^ rotate_rows(c, 2)))", "xtime(c)"),
    ),
    "chacha20 rotation wrong": (
        ("chacha20", "diagonal", 1),
        ("cp_chacha20_round.sv", "c2_d, 12)", "c2_d, 13)"),
    ),
    "chacha20 rows not mirrored": (
        ("chacha20", "diagonal", 4),
        ("cp_chacha20_math_pkg.sv", "(row + 4 - column) % 4", "(row + column) % 4"),
    ),
    "serpent key read in the wrong clock": (
        ("serpent", "box0-lean", 3),
        ("cp_serpent_math_pkg.sv", "if (!late) on.half_mixed = 1'b0;", ""),
    ),
    "twofish carry not delayed": (
        ("twofish", "standard", 6),
        ("cp_twofish_adder.sv", "always_ff @(posedge clk_i) carry <=", "assign carry ="),
    ),
    "twofish S-box keys exchanged": (
        ("twofish", "key128", 10),
        ("cp_twofish_round.sv", ".mixed_key_i(sbox_key_i[1])", ".mixed_key_i(sbox_key_i[0])"),
    ),
    "rc6 wrong for one sum in 65536": (
        ("rc6", "lean", 8),
        ("cp_rc6_adder.sv", "16'(low_q[16])", "16'(low_q[16] && low_q[15:0] != 16'h1234)"),
    ),
    "3des left half a clock early": (
        ("3des", "standard", 2),
        ("cp_3des_round.sv", ".On(Cut.substituted)) u_left", ".On(1'b0)) u_left"),
    ),
}


@pytest.mark.parametrize(("shape", "fault"), FAULTS.values(), ids=FAULTS)
def test_round_proof_finds(shape, fault, tmp_path):
    with pytest.raises(Disproved):
        prove_round(*shape, tmp_path, fault)


@pytest.mark.formal
def test_ram_proof_finds_a_write_to_the_wrong_entry(tmp_path):
    fault = ("cp_twofish_sbox_rams.sv", "if (write) ram[addressed[8*n+:8]]", "if (write) ram[0]")
    with pytest.raises(Disproved):
        prove_pipeline(sbox_rams(False, False).broken(*fault), tmp_path, 2)


@pytest.mark.parametrize("name", ROUNDS)
def test_wrapper_passes_verilator_lint(name, tmp_path):
    for build in list(ROUNDS[name].builds)[:2]:
        assert lint(round_model(name, build, deepest(name, build)), tmp_path) == ""


def test_twofish_wrappers_pass_verilator_lint(tmp_path):
    assert lint(sbox_rams(True, True), tmp_path) == ""
    assert lint(key_layers(4, 4), tmp_path) == ""
