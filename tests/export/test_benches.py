"""Exports pass their benches in Icarus and go through read_verilog, and spoiled ones fail."""

import re

import pytest

from cipherpipe.catalogue.designs import catalogue
from export.exports import AXIS_AEAD, AXIS_BLOCK, AXIS_SLOTS, MMIO, SLOTS
from support.catalogue import ALL_CIPHERS

# One for each driver, and for each way in which a driver packs its words.
SMALL = [
    "3des-inner-lean-x2",
    SLOTS,
    "aes-inner",
    "present-compact",
    "trivium-b512",
    "trivium-b4 --parameters Resumable=1",
    "mickey-128-b1",
    "chacha20-mixed",
    "phelix-b16",
    "chacha20-poly1305-basic",
    AXIS_BLOCK,
    AXIS_SLOTS,
    "aes-inner-key128 --wrapper axis",
    "salsa20-4h --wrapper axis",
    f"{AXIS_AEAD} --parameters PassAad=1",
    MMIO,
    f"{MMIO} --bus wishbone",
    f"{MMIO} --bus tlul --parameters SourceBits=3",
]
USUAL = [cipher.default_design for cipher in ALL_CIPHERS.values()]
# A board's design adds only lanes. Low-latency cores are slow in Icarus, so PRINCE stands for their
# variants, and the wrapper gets the smallest of each.
OTHERS = [
    name
    for name, design in catalogue().items()
    if name not in (*USUAL, *SMALL)
    and not name.endswith(("-acorn", "-kcu116", "-u50"))
    and (not design.core.is_low_latency or name.startswith("prince") or name == "aes-2clock-lean")
]
OTHERS += ["aes-gcm-mixed-key128-x2"]  # whose words the bench must widen
WITH_SLOTS = ["aes-inner-k16", "serpent-basic-k2", "twofish-inner-k8", "rc6-inner-k32"]
WITH_SLOTS += ["aes-gcm-mixed-key128-s1-k3"]
OTHERS += WITH_SLOTS
WRAPPED = [name.replace("-1clock", "-2clock-lean") for name in USUAL if "phelix" not in name]
WRAPPED += ["aes-inner-key128-x2", "present-compact", "chacha20-mixed", "trivium-b512"]
WRAPPED += ["chacha20-poly1305-basic --parameters LengthBits=8", *WITH_SLOTS]


def check(export, *plus_arguments):
    run = export.simulated(*plus_arguments)
    assert run.returncode == 0, run.stdout
    text = export.bench.read_text()
    cases, has_long = text.count('start("'), "+quick" in text.partition("module")[0]
    sent = cases - text.count("is_long = 1") * (bool(plus_arguments) or not has_long)
    assert f"PASS: {sent} of {cases} cases" in run.stdout
    assert export.module in export.netlist("proc; check -assert")


@pytest.mark.parametrize("words", SMALL)
def test_a_small_export_passes_without_the_long_messages(exported, words):
    check(exported(words), "+quick")


def test_one_passes_with_them(exported):
    check(exported("trivium-b512"))


@pytest.mark.sweep
@pytest.mark.parametrize("words", list(dict.fromkeys([*USUAL, *SMALL])))
def test_each_ciphers_usual_design_and_each_small_one_passes(exported, words):
    check(exported(words))


@pytest.mark.sweep
@pytest.mark.parametrize("name", OTHERS)
def test_another_design_passes_without_the_long_messages(exported, name):
    check(exported(name), "+quick")


@pytest.mark.sweep
@pytest.mark.parametrize("name", WRAPPED)
def test_each_cipher_passes_in_its_axi_stream_wrapper(exported, name):
    check(exported(f"{name} --wrapper axis"))


def with_port_spoiled(export, port, expression, path):
    """A top of the same name round the true one. In `expression`, `true_value` is the true port.

    For an input, the true one gets `expression`, in which the port's own name is what was given.
    """
    ports, name = export.facts["ports"], export.module
    declared = ", ".join(
        f"{'input' if each['is_input'] else 'output'} "
        f"[{each['low'] + each['bits'] - 1}:{each['low']}] {each['name']}"
        for each in ports
    )
    links = ", ".join(
        f".{each['name']}({'true_value' if each['name'] == port else each['name']})"
        for each in ports
    )
    [spoiled] = (each for each in ports if each["name"] == port)
    bits, driven = spoiled["bits"], "true_value" if spoiled["is_input"] else port
    path.write_text(
        export.design.read_text().replace(f"module {name}(", "module unspoiled(")
        + f"`timescale 1ns / 1ps\nmodule {name}({declared}); wire [{bits - 1}:0] true_value;\n"
        + f"unspoiled u ({links}); assign {driven} = {expression}; endmodule\n"
    )
    return path


def failure(run):
    assert run.returncode == 1 and "PASS" not in run.stdout, run.stdout
    return re.search(r"^FAIL: .*", run.stdout, re.MULTILINE)[0]


BLOCK, AEAD = "3des-inner-lean-x2", "chacha20-poly1305-basic"


@pytest.mark.parametrize(
    ("words", "port", "expression", "cause"),
    [
        (BLOCK, "block_o", "true_value ^ 1", "the result is wrong"),
        (BLOCK, "block_o", "true_value ^ {1'b1, 127'd0}", "the result is wrong.*64 bytes"),
        (BLOCK, "block_o", "{true_value[127:1], 1'bx}", "unknown bits"),
        (BLOCK, "block_o", "128'bz", "unknown bits"),
        (BLOCK, "valid_o", "1'b0", "hangs"),
        (BLOCK, "valid_o", "1'b1", "came for no block"),
        (BLOCK, "ready_o", "1'bx", "handshake is unknown"),
        (BLOCK, "key_ready_o", "1'b1", "another time than is stated"),
        (SLOTS, "slot_i", "5'd2", "two keys gave one result"),
        (SLOTS, "key_slot_i", "5'd2", "hangs"),
        (AXIS_SLOTS, "s_key_tuser", "s_key_tuser[11:0]", "a beat has a fault"),
        (AXIS_SLOTS, "s_axis_tuser", "s_axis_tuser[127:0]", "names another slot"),
        (AXIS_SLOTS, "m_axis_tuser", "true_value & 9'h1f0", "an empty slot was used"),
        ("present-compact", "data_o", "true_value ^ 256", "the result is wrong"),
        ("trivium-b512", "data_o", "true_value ^ {1'b1, 511'd0}", "the result is wrong"),
        ("mickey-128-b1", "data_o", "1'bx", "unknown bits"),
        ("phelix-b16", "data_o", "true_value ^ (role_i == 3)", "the result is wrong"),
        (AEAD, "verdict_o", "true_value ^ 1", "the result is wrong"),
        (AEAD, "verdict_o", "true_value[127:0]", "a forged message was accepted"),
        (AEAD, "verdict_o", "{message_i[191], true_value[127:0]}", "a true message was refused"),
        (AEAD, "erased_o", "1'b0", "hangs"),
        (AXIS_BLOCK, "m_axis_tdata", "true_value ^ 1", "the result is wrong"),
        (AXIS_BLOCK, "m_axis_tkeep", "8'hff", "wrong length.*cut short"),
        (AXIS_BLOCK, "m_axis_tlast", "1'b0", "hangs"),
        (AXIS_BLOCK, "m_axis_tuser", "4'd3", "a fault"),
        (AXIS_BLOCK, "m_axis_tvalid", "true_value && !m_axis_tready", "hangs"),
        (AXIS_AEAD, "m_axis_tuser", "true_value & 6'h30", "a forged message was accepted"),
        (MMIO, "m_axil_wdata", "true_value ^ 1", "the result is wrong.*master port"),
        (MMIO, "s_axil_bresp", "2'd2", "a bus error"),
        (MMIO, "irq", "1'b0", "hangs"),
        (f"{MMIO} --bus wishbone", "s_ack_o", "1'b0", "hangs"),
    ],
)
def test_a_spoiled_port_fails_the_bench(exported, tmp_path, words, port, expression, cause):
    export = exported(words)
    spoiled = with_port_spoiled(export, port, expression, tmp_path / "spoiled.v")
    assert re.search(cause, failure(export.simulated("+quick", design=spoiled)))


def test_one_wrong_entry_of_an_sbox_fails_the_bench(exported, tmp_path):
    export = exported("aes-basic-lean")
    text = export.design.read_text()
    assert "637c777b" in text
    (spoiled := tmp_path / "spoiled.v").write_text(text.replace("637c777b", "637c767b"))
    assert "the result is wrong" in failure(export.simulated(design=spoiled))
