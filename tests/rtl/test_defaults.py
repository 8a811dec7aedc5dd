"""What cp_shell builds when it is given no parameters, and which parameters it refuses."""

import re
import subprocess
from dataclasses import replace

import pytest

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.cipher_select import literal
from cipherpipe.catalogue.designs import catalogue, find_design

PROBE = """
module probe;
  import cp_cipher_pkg::*;
  $warning("cipher %0d keys %0d unroll %0d stages %0d forward %0d", Cipher, AllKeySizes,
           default_unroll(AllKeySizes), default_stages(1'b1), default_stages(1'b0));
endmodule
"""
SHELL_PROBE = """
module probe;
  cp_shell #(.Unroll(1)) u_shell ();
  $warning("operations %0b.", u_shell.Traits.operations);
endmodule
"""
TRAITS_PROBE = """
module probe;
  import cp_cipher_pkg::*;
  localparam cp_traits_pkg::further_t Further = further();
  localparam cp_traits_pkg::traits_t First =
      traits(3'd{KeySizes}, 1'b{Decrypt:d}, {Unroll}, {Stages}, {Lanes}, 4'd{Modes});
  $warning("traits %0h.", Further.count != 0 ? Further.ciphers[0] : First);
endmodule
"""
TWEAK_PROBE = """
  localparam cp_traits_pkg::traits_t Traits{n} =
      cp_cipher_pkg::traits(3'd{KeySizes}, 1'b1, {Unroll}, {Stages}, {Lanes}, 4'd{Modes});
  $warning("design %0d has %0d", {n}, Traits{n}.tweak.unroll);
"""

# Users' designs rest on these: Cipher, KeySizes, Unroll, and Stages with and without Decrypt.
RELEASED = {
    "aes": [1, 0b111, 14, 6, 3],
    "serpent": [2, 0b111, 32, 3, 3],
    "twofish": [3, 0b111, 16, 12, 12],
    "rc6": [4, 0b111, 20, 9, 8],
    "3des": [5, 0b011, 48, 2, 2],
    "chacha20-poly1305": [6, 0b100, 5, 4, 4],
    "aes-gcm": [7, 0b111, 14, 3, 3],
}
# A low-latency core is built for one clock.
LOW_LATENCY = {"aes-2clock": [1, 0b001, 10, 0, 0], "klein-2clock-lean": [9, 0b111, 20, 0, 0]}
SERIAL = {"present-compact": [8, 0b011, 1, 0, 0]}
STREAM = {"trivium-b1": [17, 0b001, 128, 0, 0]}
DEFAULTS = {f"{cipher}-mixed": values for cipher, values in RELEASED.items()}
DEFAULTS |= LOW_LATENCY | SERIAL | STREAM


def elaborate(top, *arguments):
    command = ["verilator", "--lint-only", "--top-module", top, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def probed(design, probe, folder):
    """What a module that sees only a design's packages prints."""
    (folder / "probe.sv").write_text(probe)
    packages = [path for path in rtl.shell_sources(design) if path.stem.endswith("_pkg")]
    return elaborate("probe", *packages, folder / "probe.sv").stderr


@pytest.mark.parametrize("design", DEFAULTS)
def test_the_defaults_stay_as_they_are(design, tmp_path):
    printed = probed(find_design(design), PROBE, tmp_path)
    found = re.search(r"cipher (\d+) keys (\d+) unroll (\d+) stages (\d+) forward (\d+)", printed)
    assert list(map(int, found.groups())) == DEFAULTS[design]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("Cipher", 1, "Cipher and Core must be"),
        ("Core", 1, "Cipher and Core must be"),
        ("KeySizes", 0, "KeySizes must name"),
        ("KeySizes", 0b101, "KeySizes must name"),
        ("BusWidth", 64, "BusWidth must be"),
        ("Lanes", 3, "Lanes must be a power of two"),
        ("Modes", 1, "Modes must name only modes that this core can have"),
        ("Slots", 2, "Slots must be at least 1, and no more"),
    ],
)
def test_an_illegal_parameter_is_refused_by_name(name, value, message):
    sources = rtl.shell_sources(find_design("chacha20-poly1305-basic"))
    result = elaborate("cp_shell", f"-G{name}={literal(value)}", *sources)
    assert result.returncode
    assert f"cp_shell: {message}" in result.stderr


@pytest.mark.parametrize(("name", "value"), [("Decrypt", True), ("Unroll", 2), ("Stages", 1)])
def test_a_serial_core_refuses_any_shape_but_its_own(name, value):
    design = find_design("present-compact")
    parameters = design.shell_parameters | {name: value}
    settings = [f"-G{name}={literal(value)}" for name, value in parameters.items()]
    result = elaborate("cp_shell", *settings, *rtl.shell_sources(design))
    assert result.returncode
    assert "cp_shell: with this core Decrypt must be 0, Unroll 1 and Stages 0" in result.stderr


@pytest.mark.parametrize(("name", "value"), [("Unroll", 3), ("Stages", 1), ("Lanes", 2)])
def test_a_stream_core_refuses_a_shape_that_it_lacks(name, value):
    design = find_design("trivium-b64")
    parameters = design.shell_parameters | {name: value}
    settings = [f"-G{name}={literal(value)}" for name, value in parameters.items()]
    result = elaborate("cp_shell", *settings, *rtl.shell_sources(design))
    assert result.returncode
    assert "cp_shell: with this core Unroll must be one of 1, 2, 4," in result.stderr


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("3des-basic", {"Modes": 0b1000}, "Modes must name"),  # its blocks are too short for XTS
        ("aes-2clock-lean", {"Modes": 0b1000}, "Modes must name"),  # and this core cannot fold
        ("phelix-b32", {"Lanes": 2}, "Lanes must be 1"),
        ("3des-basic+prince-2clock-lean", {"Lanes": 2}, "Lanes must make a word as wide"),
    ],
)
def test_a_mode_or_a_word_that_does_not_suit_the_image_is_refused(name, changes, message):
    design = find_design(name)
    parameters = design.shell_parameters | changes
    settings = [f"-G{name}={literal(value)}" for name, value in parameters.items()]
    result = elaborate("cp_shell", *settings, *rtl.shell_sources(design))
    assert result.returncode
    assert f"cp_shell: {message}" in result.stderr


def test_a_shell_has_no_optional_mode_unless_it_is_asked(tmp_path):
    """A user's design from before them must not grow."""
    (tmp_path / "probe.sv").write_text(SHELL_PROBE)
    sources = rtl.shell_sources(find_design("3des-basic"))
    printed = elaborate("probe", "-Wno-PINMISSING", *sources, tmp_path / "probe.sv").stderr
    assert "operations 11111." in printed


@pytest.mark.parametrize("cipher", ["aes", "serpent", "twofish", "rc6"])
def test_the_host_and_the_package_fold_the_second_core_alike(cipher, tmp_path):
    standard = catalogue()[f"{cipher}-mixed"]
    designs = [
        replace(keyed, unroll=unroll, lanes=lanes)
        for keyed in (standard, *map(standard.with_key, standard.key_bits))
        for unroll in keyed.legal_unrolls
        for lanes in (1, 2, 4)
    ]
    lines = "".join(
        TWEAK_PROBE.format(n=n, **each.shell_parameters) for n, each in enumerate(designs)
    )
    printed = probed(standard, f"module probe;{lines}endmodule\n", tmp_path)
    found = {int(n): int(unroll) for n, unroll in re.findall(r"design (\d+) has (\d+)", printed)}
    assert found == {n: each.tweak_unroll for n, each in enumerate(designs)}


@pytest.mark.parametrize(
    "name",
    [
        "3des-basic+klein-1clock",
        "3des-basic+prince-2clock-lean",
        "3des-basic+present-compact",
        "aes-basic+twofish-mixed",
        "aes-basic+aes-gcm-mixed",
        "aes-basic+salsa20-4h",
    ],
)
def test_a_further_cipher_has_the_traits_that_it_has_alone(name, tmp_path):
    image, found = find_design(name), []
    for design in (image, *image.further):
        probe = TRAITS_PROBE.format_map({"Modes": 0} | design.shell_parameters)
        found += re.findall(r"traits ([0-9a-f]+)\.", probed(design, probe, tmp_path))
    assert len(found) == 2 and found[0] == found[1]
