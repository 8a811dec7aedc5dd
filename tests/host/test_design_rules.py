"""What follows from a design's parameters, and where each of them ends."""

import re
from dataclasses import replace

import pytest

from cipherpipe import UsageError
from cipherpipe.catalogue import cipher_select, designs, rtl
from cipherpipe.catalogue.ciphers import Entry, ciphers, ciphers_with
from cipherpipe.catalogue.designs import find_design, from_parameters
from support.model_card import refused

AES_CORES = len(ciphers()["aes"].cores)


@pytest.mark.parametrize(
    ("name", "architecture", "bits_per_clock"),
    [
        ("aes-basic", "basic", 128 / 14),
        ("aes-inner-s1", "inner", 128 / 14),
        ("aes-inner-u2", "mixed", 128 / 7),
        ("aes-outer", "outer", 128),
        ("aes-mixed-x4", "mixed", 512),
        ("aes-1clock", "1clock", 128),
        ("aes-2clock", "2clock", 64),
        ("aes-gcm-mixed-s1", "mixed", 128),
        ("chacha20-poly1305-basic", "basic", 128 / 20),
        ("chacha20-poly1305-mixed", "mixed", 128),
        ("chacha20-poly1305-mixed-s1", "mixed", 128 * 6 / 7),  # a ring of 6 loses a clock a lap
        ("chacha20-poly1305-mixed-s3", "mixed", 128 * 16 / 17),
    ],
)
def test_a_designs_architecture_and_rate(name, architecture, bits_per_clock):
    design = find_design(name)
    assert design.architecture == architecture
    assert design.bits_per_clock == pytest.approx(bits_per_clock)


@pytest.mark.parametrize(
    ("legal", "illegal", "cause"),
    [
        ("aes-mixed-s12", "aes-mixed-s13", "Stages must be one of 0, .*, 12, not 13"),
        ("aes-mixed-lean-s9", "aes-mixed-lean-s10", "Stages must be one of 0, .*, 9, not 10"),
        ("aes-gcm-mixed-s1", "aes-gcm-mixed-s0", "Stages must be one of 1, .*, 9, not 0"),
        ("aes-mixed-x4", "aes-mixed-x8", "the lane count must be one of 1, 2, 4, not 8"),
        ("3des-basic-x8", "3des-basic-x16", "the lane count must be one of 1, 2, 4, 8, not 16"),
        ("aes-gcm-mixed-x4", "aes-gcm-mixed-x8", "the lane count must be one of 1, 2, 4, not 8"),
        ("phelix-b32-x1", "phelix-b32-x2", "the lane count must be one of 1, not 2"),
        (
            "chacha20-poly1305-mixed-x2",
            "chacha20-poly1305-basic-x2",
            "Unroll must be one of 5, not 1",
        ),
        ("aes-mixed-u2", "aes-mixed-u5", "Unroll must be one of 1, 2, 14, not 5"),
        ("aes-mixed-lean-u5", "aes-mixed-lean-u14", "Unroll must be one of 1, 2, 5, 10, not 14"),
        ("aes-gcm-mixed-u14", "aes-gcm-mixed-u10", "Unroll must be one of 14, not 10"),
        ("aes-mixed-w512", "aes-mixed-w64", "the bus width must be one of 128, 256, 512, not 64"),
    ],
)
def test_a_parameter_is_allowed_up_to_its_limit(legal, illegal, cause):
    assert find_design(legal).name == legal
    with pytest.raises(UsageError, match=f"^{illegal}: {cause}$"):
        find_design(illegal)


def test_a_core_that_cannot_do_without_decryption_says_so():
    with refused(UsageError, "aes-gcm-mixed: Decrypt must be one of True, not False"):
        replace(find_design("aes-gcm-mixed"), decrypt=False).check()


def test_a_name_may_have_100_characters():
    longest = "aes-mixed" + "-s1" * 29 + "-s10"
    assert (len(longest), find_design(longest).stages) == (100, 10)
    with refused(UsageError, "a design's name is limited to 100 characters"):
        find_design(longest + "0")


@pytest.mark.parametrize(
    ("name", "stages"), [("aes-mixed-lean", 2), ("aes-mixed-lean-x2", 2), ("aes-mixed-lean-s5", 5)]
)
def test_a_target_keeps_its_own_stages_unless_the_name_gives_them(name, stages):
    assert find_design(name).built_for("xc7").stages == stages


@pytest.mark.parametrize(
    ("name", "unroll"),
    [("aes-mixed-key128", 10), ("aes-inner-key128", 1), ("aes-2clock-key128", 5)],
)
def test_one_key_size_keeps_the_architecture(name, unroll):
    assert find_design(name).unroll == unroll


@pytest.mark.parametrize(
    "change",
    [{"Cipher": 254}, {"KeySizes": 0}, {"KeySizes": 9}, {"Core": -1}, {"Core": AES_CORES}],
    ids=str,
)
def test_parameters_that_name_no_cipher_key_or_core_are_no_design(change):
    parameters = find_design("aes-mixed").shell_parameters
    assert from_parameters(parameters).name == "aes-mixed"
    assert from_parameters(parameters | change) is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"core": AES_CORES}, "names a key size or a core that the cipher lacks"),
        ({"key_bits": frozenset()}, "names a key size or a core that the cipher lacks"),
        ({"stages_for": {"xc7": 13}}, "Stages must be one of .* not 13"),
    ],
)
def test_an_entry_is_checked_to_its_limits_and_for_each_target(fields, cause):
    with pytest.raises(UsageError, match=cause):
        designs._from_entry(ciphers()["aes"], "aes-mine", Entry(unroll=1, stages=1, **fields))


def test_a_cipher_takes_part_only_in_what_it_lists():
    assert "aes" in ciphers_with("hls") and "aes-gcm" not in ciphers_with("hls")


@pytest.mark.parametrize(("name", "has_lanes"), [("aes-gcm-mixed", "1"), ("phelix-b32", "0")])
def test_the_shell_is_told_whether_the_core_has_lanes(name, has_lanes):
    package = cipher_select.files(find_design(name))["cp_cipher_pkg.sv"]
    assert re.findall(r"HasLanes = 1'b(.)", package) == [has_lanes]


@pytest.mark.parametrize("name", ["aes-mixed", "aes-gcm-mixed"])
def test_the_shell_is_told_of_the_cores_keys_and_full_unrolling(name):
    package = cipher_select.files(find_design(name))["cp_cipher_pkg.sv"]
    assert re.findall(r"bytes: (\d+)", package) == ["16", "24", "32"]
    unrolls = re.findall(r"key_sizes\[(.)\]\) return (\d+)", package)
    assert unrolls == [("2", "14"), ("1", "12"), ("0", "10")]


@pytest.mark.parametrize(("name", "stages"), [("aes-gcm-mixed", r"[1-9]"), ("aes-1clock", "0")])
def test_the_shell_has_stages_by_default_unless_its_core_is_of_low_latency(name, stages):
    package = cipher_select.files(find_design(name))["cp_cipher_pkg.sv"]
    assert re.search(rf"return decrypt \? {stages} : {stages};", package)


def test_a_builds_digest_follows_names_contents_and_settings_but_no_folder(tmp_path):
    def digest(name, text, *settings):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return rtl.digest([tmp_path / name], *settings)

    first = digest("a.sv", "x")
    assert digest("elsewhere/a.sv", "x") == first
    assert first not in (digest("b.sv", "x"), digest("a.sv", "y"), digest("a.sv", "x", 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name: [", "while parsing"), ("name: b", "Object missing required field `filesets`")],
)
def test_a_core_file_that_cannot_be_read_is_named_with_the_cause(
    tmp_path, monkeypatch, text, cause
):
    (tmp_path / "a.core").write_text("name: a\nfilesets: {rtl: {files: []}}")
    (tmp_path / "b.core").write_text(text)
    monkeypatch.setattr(rtl, "HW", tmp_path)
    with pytest.raises(UsageError, match=f"b.core: {cause}"):
        rtl.core_sources(find_design("aes-mixed"))
