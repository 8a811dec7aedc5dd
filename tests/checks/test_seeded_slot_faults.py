"""Faults in key slots. Each gives wrong bytes without the checks, and an error with them."""

import pytest

import cipherpipe
from support.oracles import reference
from support.seeded_faults import blinded, later
from support.suites import noise

pytestmark = pytest.mark.slow

WITH_SLOTS = "aes-inner-lean-k8"
TO_THE_CORE = ".block_i(block), .slot_i(block_slot),"
COMPARED = "offered[8*n+:8] == held[8*n+:8]"


def struck_engine(block="block", slot="block_slot", held_until="1'b0"):
    """The core's two inputs, in terms of `struck`, which rises once the exam is over."""
    inputs = TO_THE_CORE, f".block_i({block}), .slot_i({slot}),"
    declared = "  logic [4:0] block_slot;"
    return "cp_block_engine.sv", *inputs, declared, declared + later(45_000, held_until)


# Each with whether it falls to the guard. Slots are numbered from 0 in the RTL.
IN_SLOTS = {
    "a byte of the key is not compared": (
        False,
        ("cp_key_directory.sv", COMPARED, f"n == 8 || {COMPARED}"),
    ),
    "a bit of the key is not compared": (
        True,
        ("cp_key_directory.sv", COMPARED, "(offered[8*n+:8] ^ held[8*n+:8]) <= 8'(n == 15)"),
    ),
    "one slot's blocks meet its neighbour's key": (
        False,
        struck_engine(slot="block_slot == 5'd5 ? 5'd4 : block_slot"),
    ),
    "one slot's blocks begin to meet its neighbour's key": (
        True,
        struck_engine(slot="struck && block_slot == 5'd1 ? 5'd0 : block_slot"),
    ),
    "the first round key is upset in one slot, which is replaced before the batch ends": (
        True,
        struck_engine(
            block="block ^ 128'(struck && block_slot == 5'd1)",
            held_until="key_load && key_slot == 5'd1",
        ),
    ),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if "upset" in name else pytest.mark.soak) for name in IN_SLOTS],
)
def test_a_seeded_fault_in_the_key_slots_ends_in_an_error(name, spoil):
    """Four keys take turns for long. Then come new ones, and then some that differ in one bit."""
    falls_to_the_guard, fault = IN_SLOTS[name]
    spoil(WITH_SLOTS, *fault)
    keys = [noise(16, n % 4) for n in range(100)]
    keys += [noise(16, 4 + n) for n in range(20)]
    for at in (8, 15):
        # Each takes the slot that had the second schedule of the third before it.
        for n in range(6):
            keys.append(bytes([at, n % 3]) + (n // 3 << 8 * at).to_bytes(16, "little")[2:])
    messages = [(key, noise(16, -1 - n), noise(1024, n)) for n, key in enumerate(keys)]
    right = [reference("aes", key, data, iv=iv) for key, iv, data in messages]

    def output():
        with cipherpipe.open() as card:
            return card.encrypt_many("aes-128-ctr", messages)

    with pytest.MonkeyPatch.context() as patch:
        blinded(patch)
        is_wrong = output() != right
    assert is_wrong
    which = "went with the data" if falls_to_the_guard else "aes-128-ecb key slots"
    with pytest.raises(cipherpipe.DeviceError, match=which):
        output()
