"""Faults in the RTL itself. Each gives wrong bytes without the checks, and an error with them."""

from dataclasses import replace
from typing import NamedTuple

import pytest

import cipherpipe
from cipherpipe.device import device
from cipherpipe.shell.link import Link
from faults.forked import Command
from support import aead_oracles, mode_oracles
from support.seeded_faults import blinded, later
from support.stream_oracles import enciphered
from support.suites import keyed, noise

pytestmark = pytest.mark.slow


class Seeded(NamedTuple):
    design: str
    cipher: str
    size: int  # of data that meets the fault
    file_name: str
    old: str
    new: str
    decrypt: bool = False
    sector_size: int | None = None


WITH_MODES = "aes-basic-key128"  # of its two cores, only XTS's has no Decrypt
AES_ENTRY = "    return result;", "    result[8'h53] ^= 8'h01;\n    return result;"

FROM_THE_START = {
    "an AES S-box entry": Seeded(
        "aes-mixed", "aes-256-ctr", 4096, "cp_aes_math_pkg.sv", *AES_ENTRY
    ),
    "one entry of one S-box in one lane, decrypting": Seeded(
        "aes-outer-x2-w256",
        "aes-256-ecb",
        65536,
        "cp_aes_core.sv",
        ".state_i(state_in)",
        ".state_i(state_in ^ 128'(decrypt && lane == 1 && r == 1 && state_in[7:0] == 8'h9c))",
        decrypt=True,
    ),
    "a bit of the key": Seeded(
        "aes-basic-lean",
        "aes-128-ctr",
        16,
        "cp_block_engine.sv",
        "(key.bits)",
        "(key.bits | 256'(6))",
    ),
    "a Serpent S-box": Seeded(
        "serpent-inner-lean",
        "serpent-128-ecb",
        64,
        "cp_serpent_math_pkg.sv",
        "13,  4,  2,  7,  0",
        "13,  4,  7,  2,  0",
    ),
    "a Twofish RAM cell": Seeded(
        "twofish-basic-lean",
        "twofish-128-ctr",
        4096,
        "cp_twofish_sbox_rams.sv",
        "= ram[addressed[8*n+:8]];",
        "= ram[addressed[8*n+:8]] ^ 8'(n == 2 && addressed[23:16] == 8'he7);",
    ),
    "one of RC6's rotations": Seeded(
        "rc6-inner-lean",
        "rc6-128-ctr",
        4096,
        "cp_rc6_rotator.sv",
        "{4'b0, amount_i[0]}",
        "{4'b0, amount_i[0] && amount_i != 5'd29}",
    ),
    "a 3DES S-box entry": Seeded(
        "3des-inner",
        "des-ede3-ecb",
        512,
        "cp_3des_math_pkg.sv",
        "21e74a8dfc90356b",
        "21e74a8dfc90356a",
    ),
    "CTR's carry out of 64 bits": Seeded(
        "aes-basic-lean",
        "aes-128-ctr",
        4096,
        "cp_counter.sv",
        "= step_i && fast_ones_q && slow_ones_q;",
        "= step_i && fast_ones_q && slow_ones_q && s < 4;",
    ),
    "a byte of Poly1305's mask": Seeded(
        "chacha20-poly1305-basic",
        "chacha20-poly1305",
        64,
        "cp_poly1305_tag.sv",
        "{2'b00, mask_i}",
        "{2'b00, mask_i[127:8], 8'h00}",
    ),
    "GCM's counter, past the longest message of the exam": Seeded(
        "aes-gcm-mixed-s1",
        "aes-128-gcm",
        300_000,
        "cp_gcm_stream.sv",
        "word_t'(count))",
        "word_t'(count[13:0]))",
    ),
    "one power in one lane of a wide hash": Seeded(
        *("aes-gcm-mixed-u50-key128-s1", "aes-128-gcm", 2000, "cp_hash.sv"),
        "power_row_t'(later_low_q) : StrideRow",
        "power_row_t'(later_low_q ^ row_t'(Lane == 2 && later_low_q == 13)) : StrideRow",
    ),
    "one bit on one way to a lane of a wide hash": Seeded(
        *("chacha20-poly1305-mixed-u50-s1", "chacha20-poly1305", 2000, "cp_block_dealer.sv"),
        "word_q[from][low+:cp_prim_pkg::ColumnBits];",
        "word_q[from][low+:cp_prim_pkg::ColumnBits] | 32'(lane == 3 && from == 2 && low == 64);",
    ),
    "a tap of Trivium": Seeded(
        "trivium-b128", "trivium", 64, "cp_trivium_pkg.sv", "(s, 171)", "(s, 170)"
    ),
    "Trivium's set-up is a clock short": Seeded(
        "trivium-b32", "trivium", 64, "cp_trivium_pkg.sv", "= 4 * 288;", "= 4 * 288 - 32;"
    ),
    "a state is saved after the partial unit": Seeded(
        "trivium-b128",
        "trivium",
        2000,
        "cp_stream_engine.sv",
        ".save_i(state_q[Save] && at_rest_q)",
        ".save_i(state_q[Finish])",
    ),
    "Salsa20's carry out of 32 bits": Seeded(
        "salsa20-32h", "salsa20", 200, "cp_salsa20_core.sv", "4'd8 && carry_d", "4'd8 && 1'b0"
    ),
    "a term of the tweak's step": Seeded(
        WITH_MODES, "aes-128-xts", 512, "cp_mode_pkg.sv", "128'h87", "128'h83"
    ),
    "the largest sectors end early": Seeded(
        *(WITH_MODES, "aes-128-xts", 8192, "cp_mode_pkg.sv", "{sector[3], |", "{1'b0, |"),
        sector_size=4096,
    ),
    "a theft's tweaks do not change places": Seeded(
        *(WITH_MODES, "aes-128-xts", 100, "cp_serial_mode.sv", "decrypt_q && is_robbed", "1'b0"),
        decrypt=True,
    ),
    "a bit of the block that is carried to the next word": Seeded(
        "3des-basic-key128-x2",
        "des-ede-cbc",
        512,
        "cp_mode.sv",
        "(data_i[Width-1-:BlockBits])",
        "(data_i[Width-1-:BlockBits] | 64'h100)",
        decrypt=True,
    ),
    "OFB chains its output": Seeded(
        "3des-basic-key128", "des-ede-ofb", 64, "cp_serial_mode.sv", "mode_i == ModeOfb", "1'b0"
    ),
    "an S-box entry of an image's second cipher": Seeded(
        "prince-2clock-lean+3des-basic-lean",
        "des-ede-ecb",
        512,
        "cp_3des_math_pkg.sv",
        "21e74a8dfc90356b",
        "21e74a8dfc90356a",
    ),
}
# A real card's exam goes on from many states, and has many sectors. A simulated card's does not.
IN_ONE_COPY = {
    "one entry of one S-box in XTS's second core": Seeded(
        WITH_MODES,
        "aes-128-xts",
        65536,
        "cp_aes_core.sv",
        ".state_i(state_in)",
        ".state_i(state_in ^ 128'(!Decrypt && state_in[7:0] == 8'h9c))",
        sector_size=512,
    ),
    "a bit of the state buffer is stuck": Seeded(
        "trivium-b128",
        "trivium",
        2000,
        "cp_state_buffer.sv",
        "{word_i, state_o} >> Width);",
        "{word_i, state_o} >> Width) & ~(512'(1) << 261);",
    ),
    "a bit is stuck as the state is restored": Seeded(
        "trivium-b128",
        "trivium",
        2000,
        "cp_trivium_core.sv",
        "<= state_i[287:0];",
        "<= state_i[287:0] | 288'(1) << 100;",
    ),
}
# The exam is over by then.
IN_MID_STREAM = {
    "an AES round key is upset": Seeded(
        "aes-inner-lean",
        "aes-128-ctr",
        65536,
        "cp_aes_core.sv",
        ".key_i(round_key[r]), .state_i(state_in), .state_o(state_out)\n        );",
        ".key_i(round_key[r] ^ 128'(struck)), .state_i(state_in), .state_o(state_out));"
        + later(30_000, held_until="key_load_i"),
    ),
    "a round key of XTS's second core is upset": Seeded(
        WITH_MODES,
        "aes-128-xts",
        131072,
        "cp_aes_core.sv",
        ".key_i(round_key[r]), .state_i(state_in), .state_o(state_out)\n        );",
        ".key_i(round_key[r] ^ 128'(struck && !Decrypt)), .state_i(state_in), .state_o(state_out));"
        + later(60_000, held_until="key_load_i"),
        sector_size=512,
    ),
    "Serpent goes wrong for good": Seeded(
        "serpent-inner-lean",
        "serpent-128-ecb",
        262144,
        "cp_serpent_core.sv",
        ".d_i(tail), .q_o(block_o));",
        ".d_i(tail ^ 128'(struck)), .q_o(block_o));" + later(30_000),
    ),
    "ChaCha20's key is upset": Seeded(
        "chacha20-poly1305-basic",
        "chacha20",
        200_000,
        "cp_chacha20_stream.sv",
        "assign start = {nonce, leaving_count_q, key, Constants};",
        "assign start = {nonce, leaving_count_q, key ^ 256'(struck), Constants};"
        + later(215_000, held_until="start_i"),
    ),
    "Trivium goes wrong for good": Seeded(
        "trivium-b8",
        "trivium",
        16384,
        "cp_stream_engine.sv",
        ".piece_i(piece)\n  );",
        ".piece_i(piece ^ CoreBits'(struck)));" + later(14_000),
    ),
}
SEEDED = FROM_THE_START | IN_ONE_COPY | IN_MID_STREAM


def in_pieces(card, case, data):
    """Each goes on from the last one's state. A stream that can seek starts just before a carry."""
    offset = 0 if case.suite.mode.state_bytes else 64 * (2**32 - 1)
    context = card.encryptor(case.name, case.key, iv=case.iv, offset=offset)
    return b"".join(context.update(data[at : at + 100]) for at in range(0, len(data), 100))


# Each costs a build, so `make test` has two for the exam and two for the guard.
SAMPLE = [
    "CTR's carry out of 64 bits",
    "a bit is stuck as the state is restored",
    "an AES round key is upset",
    "ChaCha20's key is upset",
]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in SAMPLE else pytest.mark.soak) for name in SEEDED],
)
def test_a_seeded_fault_ends_in_an_error(name, spoil, tmp_path, monkeypatch):
    fault = SEEDED[name]
    if name in IN_ONE_COPY:
        monkeypatch.setattr(device, "Link", lambda transport, every_copy: Link(transport))
    spoil(fault.design, fault.file_name, fault.old, fault.new)
    case, data = keyed(fault.cipher), noise(fault.size)
    if fault.cipher.endswith("ctr"):
        case = replace(case, iv=case.iv[:8] + b"\xff" * 7 + b"\xf0")  # a carry soon comes
    if case.suite.mode.tag_bytes:
        right = aead_oracles.sealed(case.name, case.key, case.iv, data)
    elif case.name == "chacha20":
        right = aead_oracles.chacha20(case.key, case.iv, data)
    elif case.name == "salsa20":
        right = enciphered(case.name, case.key, case.iv + (2**32 - 1).to_bytes(8, "little"), data)
    elif fault.sector_size:
        keys, sectors = (case.suite, case.key, case.iv), (fault.sector_size, 1)
        right = mode_oracles.enciphered(*keys, data, fault.decrypt, sectors)
    else:
        right = case.raw(data, fault.decrypt)

    def output():
        with cipherpipe.open() as card:
            if case.suite.cipher.kind == "stream" and name not in IN_MID_STREAM:
                return in_pieces(card, case, data)
            call = card.decrypt if fault.decrypt else card.encrypt
            return call(case.name, case.key, data, iv=case.iv, sector_size=fault.sector_size)

    with pytest.MonkeyPatch.context() as patch:
        blinded(patch)
        is_wrong = output() != right
    assert is_wrong
    with pytest.raises(cipherpipe.DeviceError, match="wrong answers") as caught:
        output()
    assert ("went with the data" in str(caught.value)) == (name in IN_MID_STREAM)

    if not case.suite.mode.tag_bytes:
        (plain := tmp_path / "plain").write_bytes(data)
        verb = "decrypt" if fault.decrypt else "encrypt"
        options = ["--no-pad"] * (not case.iv) + ["--allow-weak-cipher"] * (case.name == "trivium")
        options += ["--sector-size", str(fault.sector_size)] * bool(fault.sector_size)
        status, errors, printed = Command(verb, *case.arguments, *options, "-i", plain).finish()
        assert (status, len(errors), printed) == (4, 1, b"")


def test_a_chacha20_counter_of_7_bits_fails_every_command(spoil, tmp_path):
    """Its key stream repeats every 8 KiB, and a good card would authenticate the result."""
    (plain := tmp_path / "plain").write_bytes(noise(100_000))
    identity = tmp_path / "identity"
    assert Command("keygen", "--identity", "-o", identity).finish()[0] == 0
    recipient = next(word for word in identity.read_text().split() if word.startswith("age1"))
    counts = (
        "entering_count_q + 1'b1;\n      if (row_q[3]) leaving_count_q <= leaving_count_q + 1'b1;"
    )
    cut = counts.replace("entering_count_q + 1'b1", "32'(7'(entering_count_q + 1'b1))")
    cut = cut.replace("leaving_count_q + 1'b1", "32'(7'(leaving_count_q + 1'b1))")
    spoil("chacha20-poly1305-mixed", "cp_chacha20_stream.sv", counts, cut)

    sealing = "seal", "-r", recipient, "-i", plain, "-o", tmp_path / "sealed"
    for command in (sealing, ["selftest"], ["info"], ["reset"], ["bench"], ["doctor"]):
        status, errors, _ = Command(*command).finish()
        assert (status, len(errors)) == (4, 1), command
    assert not (tmp_path / "sealed").exists()
    assert b"FAILED  chacha20-poly1305 encrypt" in Command("selftest").finish().output


@pytest.mark.soak
def test_a_tag_check_that_skips_a_byte_is_found(spoil):
    spoil("chacha20-poly1305-basic", "cp_tag_check.sv", "|byte_differs_q", "|byte_differs_q[15:1]")
    with pytest.raises(cipherpipe.DeviceError, match=r"tag|forgeries"), cipherpipe.open() as card:
        card.info()


@pytest.mark.soak
def test_a_key_that_the_card_takes_for_the_last_one_is_found(spoil):
    """The exam has no two keys so alike, so this falls to the witnesses."""
    spoil("aes-basic-lean", "cp_key_memo.sv", "&same_quarter_q", "same_quarter_q[0]")
    keys = bytes(16), bytes(15) + b"\1"
    with cipherpipe.open() as card, pytest.raises(cipherpipe.DeviceError, match="with the data"):
        card.encrypt_many("aes-128-ecb", [(key, None, bytes(16)) for key in keys])
