"""Where keys and payload can go in the whole shell, and that a reset leaves none."""

import pytest

from cipherpipe.catalogue.designs import MOST_CIPHERS, find_design
from formal.leaks import influencing_bits, leftovers
from formal.model import case, lint
from formal.shell_models import PATH, SHELL, engine_path, whole_shell, wrapped
from formal.solvers import Disproved, prove_by_lemmas
from support.catalogue import AEADS, CIPHERS
from support.stream_designs import STREAM_DESIGNS_BY_CORE


def smallest_whole_design(cipher):
    """With every key size and both directions, and of those the deepest cut."""

    def rank(design):
        return -len(design.key_bits), not design.decrypt, design.unroll, -design.stages

    return min(map(find_design, cipher.designs), key=rank).name


# Each kind of engine, and two block ciphers behind one select.
SEVERAL = "trivium-b128+3des-basic-x2+chacha20-poly1305-basic+aes-basic-key128"

WIDE_AEADS = [
    f"{cipher}-mixed-{board}"
    for cipher in ("chacha20-poly1305", "aes-gcm")
    for board in ("kcu116", "u50")
]

WITH_SLOTS = [
    "aes-basic-lean-k2",
    "aes-basic-key128-k3",  # with XTS's core
    "3des-outer-lean-k5",
    "twofish-basic-lean-k2",  # whose slots take the longest to wipe
    "rc6-basic-lean-k2+trivium-b128",  # an engine without slots behind the backlog
]

DESIGNS = [
    case("3des-basic-lean", id="3des-basic-lean", quick=True),
    case("aes-basic-lean-x4-w256", id="aes-basic-lean-x4-w256", quick=False),
    case("serpent-mixed-lean-w512", id="serpent-mixed-lean-w512", quick=False),
    case("aes-compact-tower", id="aes-compact-tower", quick=False),
    case("chacha20-poly1305-basic", id="chacha20-poly1305-basic", quick=True),
    case("chacha20-poly1305-mixed", id="chacha20-poly1305-mixed", quick=False),
    case("aes-gcm-mixed", id="aes-gcm-mixed", quick=False),
    *(case(name, id=name, quick=False) for name in WIDE_AEADS),
    *(case(name, id=name, quick=False) for name in map(smallest_whole_design, CIPHERS.values())),
    case("aes-basic-key128-x4-w512", id="aes-basic-key128-x4-w512", quick=False),
    case(SEVERAL, id="several", quick=False),
    *(case(name, id=name, quick=False) for name in WITH_SLOTS),
    case("trivium-b64", id="trivium-b64", quick=True),
    case("trivium-b512", id="trivium-b512", quick=False),
    # A core's slowest design takes the longest to erase.
    *(case(slowest.name, id=slowest.name, quick=False) for slowest, *_ in STREAM_DESIGNS_BY_CORE),
]

REGISTERS_AND_TIMING = [
    "s_axil_rdata",
    "s_axil_*ready",
    "s_axil_*valid",
    "s_axis_h2c_tready",
    "m_axis_c2h_tvalid",
    "m_axis_c2h_tlast",
]
PARSER_INPUT, JOB, MESSAGE = f"{PATH}.u_parser.in_data_i", f"{PATH}.job", f"{PATH}.message"
BLOCK_JOB = f"{PATH}.block_job"
JOB_BITS, BLOCK_JOB_BITS = 425, 268  # each cipher has its own of both


def for_each_cipher(mask, width):
    return sum(mask << width * place for place in range(MOST_CIPHERS))


SECRET_BITS = {
    JOB: for_each_cipher((1 << 256) - 1 | ((1 << 128) - 1) << 265, JOB_BITS),  # key and IV
    BLOCK_JOB: for_each_cipher((1 << 256) - 1, BLOCK_JOB_BITS),  # the key field's upper half
    MESSAGE: (1 << 128) - 1,  # tag
}


def engines(name):
    """Each cipher's design, and the path to its engine."""
    for place, part in enumerate(find_design(name).parts):
        path = engine_path(part.engine, place)
        yield part, f"{path}.u_core.gen_core" if part.engine == "aead" else path


def shortcuts(name):
    """ChaCha20 has no key schedule to skip, and the stream engine never skips a set-up."""
    found = set()
    for part, path in engines(name):
        if part.engine == "block" and part.slots > 1:
            found.add(f"{path}.gen_slots.u_lookahead.u_directory.same_key")
        elif part.engine == "block":
            wires = ["same_key", *["same_upper"] * ("xts" in part.modes)]
            found |= {f"{path}.gen_one_key.{wire}" for wire in wires}
        elif "gcm" in part.name:
            holder = "gen_many.u_directory" if part.slots > 1 else "gen_one"
            found.add(f"{path}.u_stream.u_keys.{holder}.same_key")
    return found


def secrets_that_show(name, folder, fault=None):
    """The parser is cut out, because keys share its wires with lengths. It has its own proof."""
    model = whole_shell(name).broken(*fault) if fault else whole_shell(name)
    parsed = JOB, BLOCK_JOB, MESSAGE, f"{PATH}.parsed", f"{PATH}.new_crc"
    sources = ["s_axis_h2c_tdata", PARSER_INPUT, *parsed, *shortcuts(name)]
    found = influencing_bits(model, folder, sources, REGISTERS_AND_TIMING)
    return {wire for wire, bits in found.items() if bits & SECRET_BITS.get(wire, -1)} - {
        PARSER_INPUT
    }


@pytest.mark.parametrize("name", DESIGNS)
def test_only_the_same_key_shortcut_reaches_a_register_or_a_handshake(name, tmp_path):
    assert secrets_that_show(name, tmp_path) == shortcuts(name)


@pytest.mark.formal
def test_path_search_finds_a_verdict_that_comes_sooner_for_a_wrong_tag(tmp_path):
    fault = (
        "cp_tag_check.sv",
        "= state_q[Offer];",
        "= state_q[Offer] || (state_q[Choose] && forged_o);",
    )
    assert MESSAGE in secrets_that_show("chacha20-poly1305-basic", tmp_path, fault)


@pytest.mark.formal
def test_path_search_finds_a_probe_that_sees_a_result(tmp_path):
    fault = (
        "cp_block_engine.sv",
        "(core_valid), .clocks_o",
        "(core_valid && core_block[3]), .clocks_o",
    )
    assert JOB in secrets_that_show("3des-basic-lean", tmp_path, fault)


@pytest.mark.formal
@pytest.mark.parametrize(
    ("old", "new", "source"),
    [
        ("Save] && core_ready", "Save] && core_ready && u_cipher.state_o[5]", JOB),
        ("Restore] && drained_q", "Restore] && drained_q && stored_state != '0", f"{PATH}.parsed"),
    ],
    ids=["a state that is saved", "a state that is brought"],
)
def test_path_search_finds_a_stream_engine_that_looks_at(old, new, source, tmp_path):
    assert source in secrets_that_show("trivium-b64", tmp_path, ("cp_stream_engine.sv", old, new))


@pytest.mark.formal
@pytest.mark.parametrize(
    ("file", "old", "new", "source"),
    [
        ("xts_tweaks", "!xts_q || loaded_d;", "!xts_q || (loaded_d && first_i[0]);", BLOCK_JOB),
        ("serial_mode", "|| waiting_q[0]);", "|| waiting_q[0] || feed_o[9]);", f"{PATH}.parsed"),
    ],
    ids=["a tweak", "a chain"],
)
def test_path_search_finds_a_mode_that_looks_at(file, old, new, source, tmp_path):
    assert source in secrets_that_show("aes-basic-key128", tmp_path, (f"cp_{file}.sv", old, new))


@pytest.mark.formal
def test_path_search_finds_a_directory_that_sees_part_of_a_key_match(tmp_path):
    fault = "cp_key_directory.sv", "blank_q || hit ||", "blank_q || hit || !same_word_q[0] ||"
    assert JOB in secrets_that_show("aes-basic-lean-k2", tmp_path, fault)


def parser(width, in_clocks=2, design="aes-basic"):
    return wrapped(
        "parser_hides_secrets",
        {"Width": width, "InClocks": in_clocks},
        design,
        free_wires=["gen_copy*.u_parser.crc_good"],
        starts_at_zero=True,
    )


@pytest.mark.parametrize(
    ("width", "in_clocks"),
    [
        case(width, clocks, id=f"{width}-{clocks}", quick=(width, clocks) == (128, 2))
        for width, clocks in [(64, 3), (128, 2), (128, 3), (256, 2), (256, 3), (512, 2)]
    ],
)
def test_the_parser_keeps_secrets_from_its_control(width, in_clocks, tmp_path):
    prove_by_lemmas(parser(width, in_clocks), tmp_path, 12)


@pytest.mark.formal
@pytest.mark.parametrize("in_clocks", [2, 3])
@pytest.mark.parametrize("cipher", AEADS.values(), ids=AEADS)
def test_so_does_an_aeads_parser(cipher, in_clocks, tmp_path):
    prove_by_lemmas(parser(128, in_clocks, cipher.default_design), tmp_path, 12)


@pytest.mark.formal
@pytest.mark.parametrize("name", WIDE_AEADS)
def test_so_does_a_wide_aeads_parser(name, tmp_path):
    prove_by_lemmas(parser(find_design(name).bus_bits, design=name), tmp_path, 12)


@pytest.mark.formal
def test_so_does_the_parser_of_several_ciphers(tmp_path):
    prove_by_lemmas(parser(128, design=SEVERAL), tmp_path, 12)


def stream_parsers():
    """The parser knows of a core only its operation, its key sizes and whether it can resume."""
    kinds = {}
    for design, *_ in STREAM_DESIGNS_BY_CORE:
        modes = design.cipher.modes_of(design.core)
        kinds.setdefault((modes, design.key_bits, design.core.is_resumable), design.name)
    shapes = [(128, 3), (256, 2), (256, 3), (512, 2)]
    return [*((128, 2, name) for name in kinds.values()), *((*s, "trivium-b1") for s in shapes)]


@pytest.mark.formal
@pytest.mark.parametrize(("width", "in_clocks", "design"), stream_parsers())
def test_so_does_the_stream_engines_parser(width, in_clocks, design, tmp_path):
    prove_by_lemmas(parser(width, in_clocks, design), tmp_path, 12)


@pytest.mark.formal
def test_parser_proof_finds_a_state_whose_use_depends_on_the_iv(tmp_path):
    resumed = "resumed: header_i.extension.resume"
    fault = ("cp_header_checks.sv", resumed, f"{resumed} && header_i.iv[3]")
    with pytest.raises(Disproved):
        prove_by_lemmas(parser(512, design="trivium-b512").broken(*fault), tmp_path, 12)


@pytest.mark.formal
def test_parser_proof_finds_a_check_of_the_key(tmp_path):
    fault = ("cp_header_check.sv", "<= |aad_half_q;", "<= |aad_half_q || header_i.key[77];")
    with pytest.raises(Disproved):
        prove_by_lemmas(parser(512).broken(*fault), tmp_path, 12)


# These outlive a reset. They hold lengths, operations, counts and what the host read or wrote.
BOOKKEEPING = [
    *(".u_words.", ".u_plans.", ".u_parser.generating_q", "_room_q", ".kept_fault_q"),
    *(
        f"{SHELL}.{part}"
        for part in ("u_axil.", "u_registers.", "u_report.", "status_q", "framing_", "measured_")
    ),
]


def left_by_a_soft_reset(name, folder, fault=None):
    """With equal clocks, from any state in which no reset is under way."""
    request, resetting = f"{SHELL}.soft_reset", f"{SHELL}.bus_rst"
    model = whole_shell(name, free_wires=[request])
    calm = {"axi_aresetn": 1, request: 0}
    steps = [(8, calm), (1, calm | {request: 1}), (resetting, calm)]
    holders = [
        f"{path}.u_engine.u_stream" if part.engine == "aead" else path
        for part, path in engines(name)
    ]
    idle = (
        *(
            f"{SHELL}.{part}"
            for part in ("u_reset.", "u_idle.", "u_port_rst.", "bus_rst", "port_rst")
        ),
        *(f"{holder}.u_erase." for holder in holders),
    )
    [left] = leftovers(model.broken(*fault) if fault else model, folder, steps, idle=idle)
    return {name for name in left if not any(part in name for part in BOOKKEEPING)}


@pytest.mark.parametrize("name", DESIGNS)
def test_a_reset_leaves_nothing(name, tmp_path):
    assert left_by_a_soft_reset(name, tmp_path) == set()


@pytest.mark.parametrize(
    ("fault", "place"),
    [
        case(
            ("cp_key_memo.sv", "rst_i || store_i", "store_i"),
            "u_key.u_held",
            id="the last key stays",
            quick=False,
        ),
        case(
            ("cp_block_engine.sv", " || dummy_key_load", ""),
            "u_cipher",
            id="round keys stay",
            quick=True,
        ),
        case(
            ("cp_erase_timer.sv", "4 + Clocks", "4"),
            "u_cipher",
            id="the reset is too short",
            quick=False,
        ),
    ],
)
def test_erasure_check_finds(fault, place, tmp_path):
    assert any(place in name for name in left_by_a_soft_reset("3des-basic-lean", tmp_path, fault))


@pytest.mark.formal
@pytest.mark.parametrize(
    ("name", "fault", "place"),
    [
        ("trivium-b64", ("cp_state_buffer.sv", "rst_i || shift_i", "shift_i"), "u_buffer"),
        ("trivium-b64", ("cp_stream_engine.sv", " || dummy_setup || erased_o", ""), "u_cipher"),
        ("salsa20-16h", ("cp_stream_engine.sv", "asking || rst", "asking"), "u_cipher"),
    ],
    ids=["the state stays", "the core is not reset", "the core gets no key of zeros"],
)
def test_erasure_check_finds_in_the_stream_engine(name, fault, place, tmp_path):
    assert any(place in wire for wire in left_by_a_soft_reset(name, tmp_path, fault))


@pytest.mark.formal
@pytest.mark.parametrize(
    ("name", "file", "old", "new", "place"),
    [
        (
            "aes-basic-key128",
            "block_engine",
            ".load_i(key_load)",
            ".load_i(key_load && !rst)",
            "u_sectors",
        ),
        ("3des-basic", "serial_mode", ".pick_i(rst_i || take)", ".pick_i(take)", "u_serial"),
        (
            "twofish-basic-lean+noekeon-2clock-lean",
            "engines",
            "= &erased",
            "= |erased",
            "gen_cipher[0]",
        ),
    ],
    ids=["the tweak key stays", "a block of a chain stays", "only one cipher is waited for"],
)
def test_erasure_check_finds_in_the_modes_and_the_switch(name, file, old, new, place, tmp_path):
    left = left_by_a_soft_reset(name, tmp_path, (f"cp_{file}.sv", old, new))
    assert any(place in wire for wire in left)


@pytest.mark.formal
@pytest.mark.parametrize(
    ("file", "old", "new", "place"),
    [
        ("key_directory", ".erase_i(rst_i)", ".erase_i(1'b0)", "u_directory.u_keys"),
        ("deep_fifo", ".erase_i(erase)", ".erase_i(1'b0)", "u_backlog"),
        ("block_engine", " + WipeClocks", "", "u_cipher"),
    ],
    ids=["the directory stays", "the backlog stays", "the wipe is not waited for"],
)
def test_erasure_check_finds_in_the_slots(file, old, new, place, tmp_path):
    left = left_by_a_soft_reset("3des-basic-lean-k8", tmp_path, (f"cp_{file}.sv", old, new))
    assert any(place in wire for wire in left)


def test_wrapper_passes_verilator_lint(tmp_path):
    assert lint(parser(128), tmp_path) == ""
