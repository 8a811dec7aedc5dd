"""In an AXI-Stream wrapper no secret changes a handshake, none outlives a short reset, and none
reaches a message of another key slot."""

import pytest

from cipherpipe.catalogue import wrappers
from cipherpipe.catalogue.designs import find_design
from formal.leaks import SECRET, influences, leftovers, reveals
from formal.model import Model, case
from wrappers.bench import Bench
from wrappers.flows import Traffic

SMALL = "present-compact"
DESIGNS = [SMALL, "aes-basic", "twofish-inner-x2", "prince-2clock", "trivium-b1", "salsa20-4h"]
DESIGNS += ["sosemanuk-b32", "chacha20-mixed", "chacha20-poly1305-basic"]
DESIGNS += ["chacha20-poly1305-mixed", "aes-gcm-mixed-s1"]
SLOTS, GCM_SLOTS = "3des-inner-k3", "aes-gcm-mixed-key128-s1-k3"
# The wipe is longest with many passes, with XTS's second core, and with Twofish's S-boxes.
LONG_WIPE = "3des-basic-lean-k16"
DESIGNS += [SLOTS, GCM_SLOTS, LONG_WIPE, "aes-outer-key128-k32", "twofish-inner-lean-k2"]
EACH = pytest.mark.parametrize("name", [case(n, id=n, quick=n in (SMALL, SLOTS)) for n in DESIGNS])

SECRETS = ["s_key_tdata", "s_axis_tdata"]
HANDSHAKES = ["s_key_tready", "s_axis_tready", "m_axis_tvalid", "erasing_o"]
# These outlive a reset. They hold the lengths and the faults of beats, and the slots and the
# modes of messages.
BOOKKEEPING = ".beats_q", ".ends_q", ".own_bytes", ".uses_q", ".order_q", ".newest_q", ".pages_q"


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
def test_it_finds_the_slots_that_a_hasty_erasure_leaves(tmp_path):
    model = wrapper(LONG_WIPE).broken("cp_axis_cipher.sv", "WipeClocks + Flush", "Flush")
    assert any(
        "u_core.u_keys" in name.replace("gen_core.", "")
        for name in left_by_a_reset(model, tmp_path)
    )


@pytest.mark.formal
@pytest.mark.parametrize("name", ["3des-basic", "trivium-b1", "chacha20-poly1305-basic", SLOTS])
def test_no_secret_reaches_a_handshake(name, tmp_path):
    assert influences(wrapper(name), tmp_path, SECRETS, HANDSHAKES) == set()


def among_secrets(name):
    """Slot 1's message goes between two of slot 0's, while slot 2 loads. All but its own is secret.

    A simulation gives the handshakes. Each procedure ends with one message's last beat on offer.
    """
    with Bench(name) as bench:
        traffic = Traffic(bench, opened_share=0)  # so that an AEAD's last beat is its tag
        for slot in (0, 1):
            traffic.load(slot)
            traffic.send(slot, 8)
        traffic.send(0, 40)
        traffic.load(2)
        traffic.send(1, 8 if traffic.is_aead else 16)
        traffic.send(0, 40)
        trace = bench.run(traffic.items, trace=True).trace
    key_shift, beat_shift, _ = wrappers.SLOT_SHIFTS[wrappers.circuit(bench.design).top]

    # The first reset only stops the counters that rely on their power-up values.
    idle = {"aresetn": 1, "s_key_tvalid": 0, "s_axis_tvalid": 0}
    reset = [(1, idle | {"aresetn": 0}), ("erasing_o", idle), (3, idle)]
    steps, procedures, slot = reset * 2, [], None
    for pins in trace:
        key, into, out = pins.key, pins.into, pins.out
        key_user, user = (int.from_bytes(each.user, "little") for each in (key, into))
        if into.valid and slot is None:
            slot = user >> beat_shift
        if out.valid and out.last:
            procedures.append(steps.copy())
        inputs = {"aresetn": 1, "m_axis_tready": 1}
        inputs |= {"s_key_tvalid": key.valid, "s_key_tuser": key_user}
        inputs |= {"s_axis_tvalid": into.valid, "s_axis_tuser": user}
        inputs |= {"s_axis_tkeep": into.keep, "s_axis_tlast": into.last}
        if not key.valid or key_user >> key_shift != 1:
            inputs["s_key_tdata"] = SECRET
        if not into.valid or slot != 1:
            inputs["s_axis_tdata"] = SECRET
        steps.append((1, inputs))
        if into.valid and into.ready and into.last:
            slot = None
    return procedures[-3:]


@pytest.mark.formal
@pytest.mark.parametrize("name", [SLOTS, "3des-outer-k3", GCM_SLOTS])
def test_a_message_depends_on_no_other_slots_key_or_data(name, tmp_path):
    found = reveals(wrapper(name), tmp_path, "m_axis_tdata", *among_secrets(name))
    assert found == [True, False, True]


@pytest.mark.formal
@pytest.mark.parametrize(
    ("name", "fault"),
    [
        (SLOTS, ("cp_axis_block_engine.sv", "? feed_slot : word_slot", "? word_slot : feed_slot")),
        (GCM_SLOTS, ("cp_axis_hash.sv", "(pages_q[hashed_q])", "(pages_q[powered_q - 1'b1])")),
    ],
    ids=["a block takes the next one's slot", "a hash takes the next one's powers"],
)
def test_it_finds_a_message_that_meets_another_slot(name, fault, tmp_path):
    own = among_secrets(name)[1]
    assert reveals(wrapper(name).broken(*fault), tmp_path, "m_axis_tdata", own) == [True]
