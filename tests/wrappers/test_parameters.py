"""A wrapper comes from FuseSoC or from a file list, and refuses what it cannot build."""

import re
import subprocess

import pytest

from cipherpipe.catalogue import wrappers
from cipherpipe.catalogue.designs import catalogue, find_design
from cipherpipe.errors import UsageError
from cipherpipe.files.paths import HW
from formal.model import Model, yosys


def elaborate(name, **changes):
    circuit = wrappers.circuit(find_design(name))
    settings = [f"-G{key}={value}" for key, value in (circuit.parameters | changes).items()]
    command = ["verilator", "--lint-only", "-Wall", "--top-module", circuit.top, *settings]
    files = HW / "wrappers" / "shared_packages.vlt", *circuit.sources
    return subprocess.run([*command, *files], capture_output=True, text=True)


@pytest.mark.sweep
@pytest.mark.parametrize("name", [name for name in catalogue() if not name.startswith("phelix")])
def test_every_design_passes_lint_in_its_wrapper(name):
    design = find_design(name)
    is_wide_aead = design.engine == "aead" and design.lanes > 1  # and its wrapper has one lane
    assert elaborate(f"{name}-x1" if is_wide_aead else name).stderr == ""


@pytest.mark.parametrize(
    ("name", "changes", "named"),
    [
        ("present-compact", {"Cipher": 99}, "Cipher and Core"),
        ("present-compact", {"Core": 2}, "Cipher and Core"),
        ("present-compact", {"Cipher": 7, "Core": 0}, "Cipher and Core"),
        ("present-compact", {"KeySizes": 4}, "KeySizes"),
        ("present-compact", {"KeySizes": 0}, "KeySizes"),
        ("present-compact", {"Modes": 8}, "Modes"),
        ("present-compact", {"Lanes": 2}, "Lanes"),
        ("present-compact", {"Decrypt": 1}, "Decrypt"),
        ("3des-basic-lean", {"Lanes": 3}, "Lanes"),
        ("3des-basic-lean", {"Unroll": 5}, "Unroll"),
        ("present-compact", {"Slots": 2}, "Slots"),
        ("aes-compact", {"Slots": 2}, "Slots"),
        ("3des-basic-lean", {"Slots": 0}, "Slots"),
        ("3des-basic-lean", {"Slots": 33}, "Slots"),
        ("twofish-basic-lean", {"Slots": 9}, "Slots"),
        ("chacha20-mixed", {"Slots": 2}, "Slots"),
        ("aes-gcm-mixed", {"Slots": 33}, "Slots"),
        ("chacha20-poly1305-basic", {"Slots": 2}, "Slots"),
        ("trivium-b8", {"Modes": 1}, "Modes"),
        ("trivium-b8", {"Unroll": 3}, "Unroll"),
        ("chacha20-mixed", {"Unroll": 2}, "Unroll"),
        ("aes-gcm-mixed", {"Cipher": 22}, "Cipher"),
        ("aes-gcm-mixed", {"Unroll": 2}, "Unroll"),
        ("aes-gcm-mixed", {"LengthBits": 36}, "LengthBits"),
        ("chacha20-poly1305-basic", {"KeySizes": 1}, "KeySizes"),
    ],
)
def test_an_illegal_parameter_is_named(name, changes, named):
    result = elaborate(name, **changes)
    assert result.returncode and re.search(rf"cp_\w+: .*{named}.* (must|names)", result.stderr)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("phelix-b32", "no AXI-Stream wrapper"),
        ("volumes", "one cipher"),
        ("aes-gcm-mixed-u50", "has one lane"),
    ],
)
def test_a_design_with_no_wrapper_is_refused(name, message):
    with pytest.raises(UsageError, match=message):
        wrappers.circuit(find_design(name))


def test_a_cipher_that_the_table_lacks_is_refused(monkeypatch):
    design = find_design("trivium-b8")
    monkeypatch.setattr(design.cipher, "number", 200)
    with pytest.raises(UsageError, match="make wrappers"):
        wrappers.circuit(design)


def test_a_file_list_has_no_other_cipher():
    sources = wrappers.circuit(find_design("serpent-basic")).sources
    assert {path.parent.name for path in sources if "ciphers" in path.parts} == {"serpent"}


def test_the_codes_are_those_of_the_rtl():
    text = (HW / "wrappers" / "cp_axis_pkg.sv").read_text()
    for codes in (wrappers.Fault, wrappers.Part):
        found = re.findall(rf"{codes.__name__}([A-Z]\w+) += \d'd(\d+)", text)
        in_rtl = {name.upper(): int(code) for name, code in found if name != "Reserved"}
        assert in_rtl == {code.name.replace("_", ""): code for code in codes}


@pytest.mark.parametrize(
    "name", ["3des-basic", "3des-basic-k2", "trivium-b8", "chacha20-poly1305-basic"]
)
def test_yosys_reads_a_file_list(name, tmp_path):
    circuit = wrappers.circuit(find_design(name))
    model = Model(circuit.top, circuit.sources, circuit.parameters, {"SYNTHESIS": "1"})
    yosys([*model.read(tmp_path), "check -assert"], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("3des-basic-x2-k2", {}),
        ("chacha20-poly1305-basic", {"PassAad": 1, "LengthBits": 16, "Slots": 1}),
    ],
)
def test_fusesoc_lints_a_wrapper_with_every_parameter(name, others, tmp_path, monkeypatch):
    for variable in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    circuit = wrappers.circuit(find_design(name))
    parameters = circuit.parameters | others
    top = (HW / "wrappers" / f"{circuit.top}.sv").read_text()
    assert list(parameters) == re.findall(r"(?m)^  parameter +int +(\w+)", top)

    command = ["fusesoc", "--cores-root", HW, "run", "--target", "lint"]
    command += [wrappers.FUSESOC[circuit.top], *(f"--{k}={v}" for k, v in parameters.items())]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    [options] = tmp_path.rglob("*.vc")
    assert all(f"-G{key}={value}" in options.read_text() for key, value in parameters.items())


def test_the_two_file_lists_join_and_may_lose_the_ciphers_that_are_not_used(tmp_path):
    folder, kept = HW / "wrappers", ("../ciphers/trivium/", "../ciphers/chacha20-poly1305/")
    lines = [line for path in sorted(folder.glob("*.f")) for line in path.read_text().splitlines()]
    files = [
        folder / line
        for line in dict.fromkeys(lines)
        if line.startswith(kept) or not line.startswith(("//", "../ciphers/"))
    ]
    (tmp_path / "both.sv").write_text("""
        module both;
          cp_axis_cipher #(.Cipher(cp_axis_ciphers_pkg::Trivium)) u_trivium ();
          cp_axis_cipher #(.Cipher(cp_axis_ciphers_pkg::Chacha20Poly1305)) u_chacha20 ();
          cp_axis_aead #(.Cipher(cp_axis_ciphers_pkg::Chacha20Poly1305), .Unroll(1)) u_aead ();
        endmodule
    """)
    command = ["verilator", "--lint-only", "-Wno-PINMISSING", "--top-module", "both"]
    result = subprocess.run(
        [*command, *files, tmp_path / "both.sv"], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
