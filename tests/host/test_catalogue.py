"""A cipher.toml as people edit and save it."""

import pytest

from cipherpipe import UsageError
from cipherpipe.catalogue import ciphers, designs
from support.command import output_of

AES = (ciphers.FOLDER / "aes" / "cipher.toml").read_text()
ENTRY = "aes-mine = { unroll = 2, stages = 3, key_bits = [256, 128], decrypt = false }\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(ciphers, "FOLDER", tmp_path)
    monkeypatch.setattr(designs, "ciphers", ciphers.ciphers.__wrapped__)

    def save_and_read(text, encoding="utf-8", name="aes"):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "cipher.toml").write_bytes(text.encode(encoding))
        return designs.catalogue.__wrapped__()

    return save_and_read


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_it_may_be_saved_on_any_system(read, encoding, line_end):
    text = AES.replace("[designs]\n", "[designs]\n" + ENTRY).replace("\n", line_end)
    design = read(text, encoding)["aes-mine"]
    assert design.key_bits == (128, 256)
    assert list(design.core_parameters.values()) == [0b101, False, 2, 3, 1]


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("128], decrypt = false }", '128], decrypt = "false" }', "Expected `bool`"),
        ("256, 128", "16", "key size or a core that the cipher lacks"),
        ("unroll = 2,", "unroll = 2, core = 9,", "key size or a core that the cipher lacks"),
        ("unroll = 2,", "unroll = 3,", "aes-mine: Unroll must be one of 1, 2, 14"),
        ("unroll = 2, stages = 3,", "core = 1, clocks = 1,", "key size or a core that the"),
        ("stages = 3,", "", "aes-mine must give `unroll` and `stages`"),
        ("stages = 3,", "stages = 3, clocks = 1,", "aes-mine must give .* no `clocks`"),
        ("core = 1, clocks = 1 }", "core = 1, unroll = 10 }", "1clock must give `clocks` alone"),
        ("core = 1, clocks = 1 }", "core = 1, clocks = 3 }", "Invalid enum value 3"),
        ("max_stages = 12", "", "one of `max_stages`, `block_clocks` and the"),
        ("\nkey_bits = [128]", "\nunrolls = [10]", "one of `unrolls`, `block_clocks` and the"),
        ("\nkey_bits = [128]", "\nkey_bits = [64]", "must name one of the keys"),
        ("max_stages = 12", "max_stages = 12\nblock_clocks = { 128 = 9 }", "one of `package`"),
        ("block_clocks = { 128 = 11 }", "", "one of `package`, `block_clocks` and the"),
        ("max_stages = 12", 'max_stages = 12\nword_top = "a"', "`block_clocks` has `word_top`"),
        ("max_stages = 12", "max_stages = 12\nkey_clocks = { 128 = 2 }", "has `key_clocks`"),
        ("{ 128 = 44, 192 = 52,", "{ 128 = 44,", "must name each of a core's keys"),
        ("key_clocks = { 128 = 2 }", "", "must name each of a core's keys"),
        ("{ 128 = 11 }", "{ 128 = 0 }", "Expected `int` >= 1"),
        ("parameters = []", "", "`parameters` must be given as KeySizes or none"),
        ("Sbox = 2", 'Sbox = "2); $finish"', r"Expected `(bool \| int|int \| bool)`"),
        ("core = 2, decrypt = false", "core = 2", "aes-compact: Decrypt must be one of False"),
        ("core = 2,", "core = 2, unroll = 1,", "aes-compact must give none of `clocks`"),
        ("decrypt = false }", "inverse = false }", "unknown field `inverse`"),
        ("aes-mine", '"aes-../mine"', "matching regex"),
        ("aes-mine", "idea-mine", "must start with aes-"),
        ("security =", "#", "missing required field `security`"),
        ("index = 1", "index = 0", "`index` must rise"),
        ('key = "2b7e', 'key = "7e', "not of its own size"),
        ('key = "2b7e', 'key = "xx7e', r"keys\[0\].vector.key"),
        ('design = "aes-mixed"', 'design = "aes-best"', "must be one of the designs"),
        ("number = 1", "number =", "line 3"),
    ],
)
def test_a_slip_is_named_rather_than_built(read, before, after, cause):
    text = AES.replace("[designs]\n", "[designs]\n" + ENTRY)
    assert before in text
    with pytest.raises(UsageError, match=f"aes/cipher.toml: .*{cause}"):
        read(text.replace(before, after, 1))


def test_two_ciphers_cannot_share_a_number(read):
    read(AES)
    with pytest.raises(UsageError, match="the number 1 is taken by aes"):
        read(AES, name="bes")


def test_a_folder_without_a_description_is_no_cipher(read, tmp_path):
    (tmp_path / "empty").mkdir()
    assert {design.cipher.name for design in read(AES).values()} == {"aes"}


@pytest.mark.parametrize(
    ("typed", "key_bits", "unroll", "shortest"),
    [
        ("klein-2clock", (64, 80, 96), 10, "klein-2clock"),
        ("klein-2clock-key80", (80,), 8, "klein-2clock-key80"),
        ("klein-1clock-key80-lean", (80,), 16, "klein-1clock-lean-key80"),
        ("present-2clock-lean-key80", (80,), 16, "present-2clock-lean"),
        ("mcrypton-1clock-shared-key96-w256", (96,), 12, "mcrypton-1clock-shared-key96-w256"),
        ("aes-mixed-key192", (192,), 12, "aes-mixed-key192"),
        ("aes-compact-tower-key192", (192,), 1, "aes-compact-tower-key192"),
        ("aes-inner-u2-key256", (256,), 2, "aes-mixed-key256-u2"),
    ],
)
def test_a_suffix_picks_one_key_size(typed, key_bits, unroll, shortest):
    design = designs.find_design(typed)
    assert (design.name, design.key_bits, design.unroll) == (typed, key_bits, unroll)
    assert designs.from_parameters(design.shell_parameters).name == shortest


def test_a_suffix_gives_key_slots_and_one_slot_leaves_no_trace_in_the_parameters():
    plain, slotted = map(designs.find_design, ("serpent-inner", "serpent-inner-k5"))
    assert (plain.slots, slotted.slots) == (1, 5)
    assert "Slots" not in plain.shell_parameters | plain.core_parameters
    assert slotted.shell_parameters == plain.shell_parameters | {"Slots": 5}
    assert slotted.core_parameters == plain.core_parameters | {"Slots": 5}
    assert designs.from_parameters(slotted.shell_parameters).name == "serpent-inner-k5"
    assert designs.from_parameters(plain.shell_parameters | {"Slots": 0}).name == "serpent-inner"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("aes-mixed-k33", "the key slots must be 1 to 32, not 33"),
        ("aes-mixed-k0", "the key slots must be 1 to 32, not 0"),
        ("twofish-mixed-k16", "the key slots must be 1 to 8, not 16"),
        ("aes-compact-k2", "its core has one key slot, not 2"),
        ("trivium-b64-k2", "its core has one key slot, not 2"),
    ],
)
def test_a_number_of_slots_that_the_core_cannot_have_is_refused(name, message):
    with pytest.raises(UsageError, match=f"{name}: {message}"):
        designs.find_design(name)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("aes-1clock-key256", "key size must be one of 128, not 256"),
        ("klein-1clock-key128", "one of 64, 80, 96, not 128"),
        ("klein-1clock-key64-key80", "unknown design"),
        ("present-1clock-u8", "Unroll must be one of 16, 31"),
        ("present-1clock-s1", "Stages must be one of 0"),
        ("present-1clock-x2", "lane count must be one of 1"),
        ("aes-compact-u2", "Unroll must be one of 1,"),
        ("aes-compact-s1", "Stages must be one of 0"),
        ("aes-compact-x2", "lane count must be one of 1"),
        ("aes-iterative-key256", "key size must be one of 128, not 256"),
    ],
)
def test_a_suffix_that_the_core_cannot_follow_is_refused(typed, cause):
    with pytest.raises(UsageError, match=cause):
        designs.find_design(typed)


@pytest.mark.parametrize(
    ("name", "bits", "parameters"),
    [
        ("present-2clock-lean", 32, {"KeySizes": 1, "Decrypt": False, "Clocks": 2}),
        ("noekeon-1clock-shared", 128, {"KeySizes": 1, "Decrypt": True, "Clocks": 1, "Shared": 1}),
    ],
)
def test_a_low_latency_design_gives_its_core_clocks(name, bits, parameters):
    design = designs.find_design(name)
    assert (design.bits_per_clock, design.core_parameters) == (bits, parameters)
    assert design.architecture == name.split("-")[1]


@pytest.mark.parametrize(
    ("name", "bits", "parameters"),
    [
        ("aes-compact", 128 / 60, {"KeySizes": 0b111, "Sbox": 2}),
        ("aes-compact-table-key128", 128 / 44, {"KeySizes": 0b001, "Sbox": 0}),
        ("aes-compact-tower-key192", 128 / 52, {"KeySizes": 0b010, "Sbox": 1}),
        ("aes-iterative", 128 / 11, {"Sbox": 0}),
        ("present-compact", 64 / 36, {"KeySizes": 0b011}),
    ],
)
def test_a_serial_design_has_the_rate_of_its_largest_key(name, bits, parameters):
    design = designs.find_design(name)
    assert (design.bits_per_clock, design.core_parameters) == (bits, parameters)
    assert design.architecture == name.split("-")[1]


def test_designs_takes_a_cipher():
    for name in ("aes", "AES-256-CTR"):
        listed = output_of("designs", name).decode().split()
        assert "aes-mixed" in listed and not {"rc6-mixed", "aes-gcm-mixed"} & set(listed)
