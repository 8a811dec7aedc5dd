"""The cocotb benches of the engines and the shell, with the RTL's assertions switched on.

COCOTB_TEST_FILTER picks benches by a regular expression; COCOTB_RANDOM_SEED draws other cases.
"""

import json

import pytest

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.designs import find_design
from rtl.shell.simulator import simulate
from support.stream_designs import STREAM_DESIGNS_BY_CORE

pytestmark = pytest.mark.slow

LABELS = {"Board": 0x83, "BusKhz": 250_000, "CoreKhz": 412_500, "BuildId": 0xC0FFEE42}


def swept(name):
    return pytest.param(name, marks=pytest.mark.sweep)


# The comments give the bits of the bus, and of a word of lanes.
DESIGNS = [
    swept("3des-inner"),  # 128, 64
    swept("aes-mixed-lean-s3"),  # 128, 128
    "aes-inner-x2-w256",  # 256, 256
    swept("aes-basic-lean-w256"),  # 256, 128
    swept("aes-inner-lean-x4"),  # 128, 512
    swept("aes-basic-lean-x4-w256"),  # 256, 512
    swept("aes-inner-lean-w512"),  # 512, 128
    swept("aes-inner-lean-x4-w512"),  # 512, 512
    swept("klein-1clock"),  # 128, 64, and the shortest latency
    swept("noekeon-2clock-shared"),  # 128, 128
    swept("present-compact"),  # 128, 64, and one block at a time
]


def sources_of_parts():
    return rtl.shell_sources(find_design("chacha20-poly1305-basic"))


def simulate_shell(name, benches, folder, **settings):
    design, labels = find_design(name), LABELS | settings
    sources = rtl.shell_sources(design)
    environment = {"SHELL_DESIGN": name, "SHELL_LABELS": json.dumps(labels)}
    simulate("cp_shell", sources, design.shell_parameters | labels, benches, folder, environment)


@pytest.mark.parametrize("name", DESIGNS)
def test_jobs_errors_resets_and_timing(name, tmp_path):
    simulate_shell(name, ["bench_jobs", "bench_errors", "bench_resets", "bench_timing"], tmp_path)


# The comments give the lanes. `make test` has the design that it builds anyway.
@pytest.mark.parametrize(
    "name",
    [
        "aes-inner-x2-w256",  # 2, folded
        swept("aes-outer-key128-x4-w512"),  # 4, unrolled
        swept("twofish-basic-nocbc-nocfb-noofb"),  # 1, folded, and XTS with no chain
        swept("3des-basic-nocfb-x8-w512"),  # 8 of 64 bits
        swept("klein-1clock"),  # 1 of 64 bits, and the shortest trip
    ],
)
def test_the_optional_modes(name, tmp_path):
    has_xts = "xts" in find_design(name).modes
    simulate_shell(name, ["bench_modes", *["bench_xts"] * has_xts], tmp_path)


@pytest.mark.sweep
def test_the_optional_modes_without_the_inverse_cipher(tmp_path):
    simulate_shell("aes-outer-lean", ["bench_modes", "bench_xts"], tmp_path, Modes=0b1111)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    [
        "aes-basic+chacha20-poly1305-basic+trivium-b128+3des-basic-x2",
        "3des-basic-x2-k2+trivium-b128+aes-basic-key128-k3",  # each has its own slots, or none
        # A header of two words leaves the checks the least time.
        "trivium-b512+aes-basic-key128-x4-w512",
    ],
)
def test_an_image_of_several_ciphers(name, tmp_path):
    simulate_shell(name, ["bench_several"], tmp_path, IdleLog2=9)


# The comments give the lanes.
@pytest.mark.parametrize(
    "name",
    [
        "3des-outer-k5",  # 1 of 64 bits, unrolled
        swept("aes-basic-k3"),  # 1, folded, with XTS and every key size
        swept("aes-outer-key128-k16"),  # 1, unrolled
        swept("aes-inner-key256-x4-k2-w512"),  # 4, folded
        swept("serpent-inner-lean-x2-k32"),  # 2, on a narrower bus
        swept("twofish-basic-key128-k2"),
        swept("rc6-basic-lean-k4"),
    ],
)
def test_key_slots(name, tmp_path):
    simulate_shell(name, ["bench_slots"], tmp_path)


@pytest.mark.sweep
def test_key_slots_change_no_other_behaviour(tmp_path):
    benches = ["bench_jobs", "bench_errors", "bench_xts"]
    simulate_shell("aes-outer-key128-k16", benches, tmp_path)


def test_what_no_design_changes(tmp_path):
    simulate_shell("aes-inner-x2-w256", ["bench_registers", "bench_reset_handshake"], tmp_path)


# A word must be wider than a beat, so that a header can begin unseen by the parser.
# `make test` sees the erasure from the host instead, in tests/checks and tests/driver.
@pytest.mark.sweep
@pytest.mark.parametrize("name", ["aes-inner-lean-x2", "aes-inner-lean-x4", "aes-inner-lean-x2-k2"])
def test_an_idle_shell_erases_itself(name, tmp_path):
    simulate_shell(name, ["bench_idle"], tmp_path, IdleLog2=9)


@pytest.mark.parametrize(
    "name",
    [
        "chacha20-poly1305-basic",
        swept("chacha20-poly1305-mixed-s1-w256"),
        "aes-gcm-mixed-s1",
        swept("chacha20-poly1305-mixed-kcu116-s1"),
        swept("aes-gcm-mixed-u50-key128-s1"),
    ],
)
def test_an_aead(name, tmp_path):
    simulate_shell(name, ["bench_aead"], tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    ["aes-gcm-mixed-s1-k3", "aes-gcm-mixed-key128-s1-x2-k32", "aes-gcm-mixed-u50-key128-s1-k2"],
)
def test_an_aeads_key_slots(name, tmp_path):
    simulate_shell(name, ["bench_aead_slots"], tmp_path, IdleLog2=10)


def stream_designs():
    """Each core's widest design, and a narrow one, whose words the engine must join."""
    names = ["trivium-b8", *(designs[-1].name for designs in STREAM_DESIGNS_BY_CORE)]
    return [name if name == "trivium-b512" else swept(name) for name in names]


@pytest.mark.parametrize("name", stream_designs())
def test_a_stream_cipher(name, tmp_path):
    # A slow core must not be given up on while it sets up.
    idle_log2 = 9 if find_design(name).bits_per_clock >= 8 else 11
    simulate_shell(name, ["bench_stream", "bench_stream_erasure"], tmp_path, IdleLog2=idle_log2)


@pytest.mark.parametrize("ways", [1, 16])
def test_poly1305_alone(ways, tmp_path):
    simulate("cp_poly1305", sources_of_parts(), {"Ways": ways}, ["bench_poly1305"], tmp_path, {})


@pytest.mark.parametrize("serial", [0, 1])
def test_poly1305_multiplier_alone(serial, tmp_path):
    sources, benches = sources_of_parts(), ["bench_poly1305_multiplier"]
    simulate("cp_poly1305_multiplier", sources, {"Serial": serial}, benches, tmp_path, {})


def test_counter(tmp_path):
    simulate("cp_counter", sources_of_parts(), {"Width": 58}, ["bench_counter"], tmp_path, {})


def test_an_assertion_stops_a_bench_that_breaks_a_rule(tmp_path, capfd):
    with pytest.raises((SystemExit, RuntimeError)):
        simulate("cp_fifo", sources_of_parts(), {"Depth": 8}, ["bench_overflow"], tmp_path, {})
    printed = "".join(capfd.readouterr())
    assert "Assertion failed in cp_fifo.never_overflows" in printed
    assert "pushed 8" in printed and "pushed 10" not in printed
