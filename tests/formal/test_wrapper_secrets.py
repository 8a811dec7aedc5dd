"""In an AXI-Stream wrapper no secret changes a handshake, and none outlives a short reset."""

import pytest

from cipherpipe.catalogue import wrappers
from cipherpipe.catalogue.designs import find_design
from formal.leaks import influences, leftovers
from formal.model import Model, case

SMALL = "present-compact"
DESIGNS = [SMALL, "aes-basic", "twofish-inner-x2", "prince-2clock", "trivium-b1", "salsa20-4h"]
DESIGNS += ["sosemanuk-b32", "chacha20-mixed", "chacha20-poly1305-basic"]
DESIGNS += ["chacha20-poly1305-mixed", "aes-gcm-mixed-s1"]
EACH = pytest.mark.parametrize("name", [case(n, id=n, quick=n == SMALL) for n in DESIGNS])

SECRETS = ["s_key_tdata", "s_axis_tdata"]
HANDSHAKES = ["s_key_tready", "s_axis_tready", "m_axis_tvalid", "erasing_o"]
# These outlive a reset. They hold the lengths and the faults of beats.
BOOKKEEPING = ".beats_q", ".ends_q", ".own_bytes"


def wrapper(name):
    circuit = wrappers.circuit(find_design(name))
    return Model(circuit.top, circuit.sources, circuit.parameters)


def left_by_a_reset(model, folder):
    """Of one clock, from any state in which no erasure is under way."""
    steps = [(3, {"aresetn": 1}), (1, {"aresetn": 0}), ("erasing_o", {"aresetn": 1})]
    [left] = leftovers(model, folder, steps, idle=("gen_wrapper.u_eraser.", "erasing_o"))
    return {name for name in left if not any(part in name for part in BOOKKEEPING)}


@EACH
def test_nothing_is_left(name, tmp_path):
    assert left_by_a_reset(wrapper(name), tmp_path) == set()


@pytest.mark.formal
def test_it_finds_a_key_that_a_reset_only_forgets(tmp_path):
    model = wrapper("trivium-b1").broken(
        "cp_axis_stream_engine.sv", "key_load_i || rst_i", "key_load_i"
    )
    assert any("key_q" in name for name in left_by_a_reset(model, tmp_path))


@pytest.mark.formal
@pytest.mark.parametrize("name", ["3des-basic", "trivium-b1", "chacha20-poly1305-basic"])
def test_no_secret_reaches_a_handshake(name, tmp_path):
    assert influences(wrapper(name), tmp_path, SECRETS, HANDSHAKES) == set()
