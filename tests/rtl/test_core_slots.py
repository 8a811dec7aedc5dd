"""Key slots, as docs/cores.md has them, in each bare core that has them."""

import itertools
import random
import subprocess

import pytest

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.ciphers import ciphers_with
from cipherpipe.catalogue.designs import find_design
from support.core_bench import CoreBench, elaborate
from support.core_designs import deepest, distinct, lean, shaped, smallest_cores, unrolled
from support.slot_traffic import SlotTraffic

SMALLEST = list(smallest_cores(ciphers_with("mixed-pipelining")))
FOLDED = [deepest(design) for design in SMALLEST]


def most_slots(design):
    return 8 if design.cipher.name == "twofish" else 32


def swept_designs(smallest):
    """Stages moves the clock in which each key is read, and Unroll the kind of store."""
    yield smallest
    yield shaped(smallest, unroll=smallest.legal_unrolls[1], stages=1, lanes=2)
    yield unrolled(smallest)
    yield shaped(unrolled(smallest), stages=1)
    yield unrolled(deepest(smallest))
    yield deepest(lean(smallest))
    yield unrolled(deepest(lean(smallest)))
    if smallest.cipher.name == "aes":  # AES-GCM's core, whose short keys enter by a register
        yield shaped(unrolled(smallest), decrypt=False, stages=3)


def cases():
    for design in FOLDED:
        yield pytest.param(design, 3, id=f"{design.name}-k3", marks=pytest.mark.slow)
    swept = distinct(design for smallest in SMALLEST for design in swept_designs(smallest))
    for design, slots in zip(swept, itertools.cycle((2, 32, 5))):
        slots = min(slots, most_slots(design))
        yield pytest.param(design, slots, id=f"{design.name}-k{slots}", marks=pytest.mark.sweep)


@pytest.mark.parametrize(("design", "slots"), list(cases()))
def test_random_slots_loads_and_gaps_equal_the_libraries(design, slots):
    rng = random.Random(design.name)
    shapes = list(itertools.product(design.key_bits, sorted({False, design.decrypt})))
    with CoreBench(design, slots=slots) as core:
        traffic = SlotTraffic(design, core, slots, rng)
        # The first loads come while the reset's wipe is under way, which must spare them.
        for slot in rng.sample(range(slots), slots):
            traffic.load(slot, shapes[0])
        for _ in range(300 * slots):
            traffic.clock(traffic.any_offer())

        for shape in [*shapes, shapes[0]]:
            first, second = rng.sample(range(slots), 2)
            traffic.load(first, shape)
            traffic.load(second)
            for clocks in (0, rng.randrange(traffic.key_clocks), traffic.key_clocks - 2):
                traffic.load(rng.randrange(slots), clocks=clocks)  # the next one interrupts it
            traffic.drain()
            traffic.load(first)
            assert traffic.clock(first) or traffic.flights
            traffic.load(second)
            traffic.clock(second)
            traffic.load(first, clocks=rng.randrange(traffic.key_clocks))

        # A reset in mid-load, with blocks in flight. Then a block in its key's very first clock.
        traffic.reset()
        traffic.load(slots - 1)
        assert traffic.clock(slots - 1)
        traffic.drain()
    assert len(traffic.seen) == 5 and all(traffic.seen.values()), traffic.seen


@pytest.mark.slow
def test_sixteen_keys_take_turns_at_a_block_a_clock():
    design = find_design("aes-outer-lean")
    with CoreBench(design, slots=16) as core:
        traffic = SlotTraffic(design, core, 16, random.Random(16))
        for slot in range(16):
            traffic.load(slot, (128, False))
        assert all(traffic.clock(n % 16) for n in range(160))

        # Nor is a clock lost while one of them is replaced.
        assert all(traffic.clock(n % 15) for n in range(traffic.latency))
        assert traffic.clock(0, load=15)
        assert all(traffic.clock(n % 15) for n in range(1, traffic.key_clocks))
        assert all(traffic.clock((15 + n) % 16) for n in range(160))
        traffic.drain()


@pytest.mark.slow
@pytest.mark.parametrize("design", FOLDED, ids=lambda design: design.name)
def test_loading_a_slot_under_its_block_fails_an_assertion(design, capfd):
    with CoreBench(design, slots=3) as core:
        traffic = SlotTraffic(design, core, 3, random.Random(1))
        traffic.load(2, (design.key_bits[0], False))
        assert traffic.clock(2)
        with pytest.raises(AssertionError, match="an assertion in the RTL failed"):
            traffic.clock(load=2)
    assert "slot 2 was loaded while one of its blocks was in flight" in capfd.readouterr().out


@pytest.mark.parametrize("design", SMALLEST, ids=lambda design: design.name)
def test_an_illegal_number_of_slots_stops_elaboration(design):
    for slots in (0, most_slots(design) + 1):
        status, printed = elaborate(design, {"Unroll": design.unroll, "Slots": slots})
        assert status != 0
        assert f": Slots must be 1 to {most_slots(design)}" in printed


@pytest.mark.parametrize("design", SMALLEST, ids=lambda design: design.name)
def test_a_parent_that_knows_nothing_of_slots_gets_no_warning(design, tmp_path):
    inputs = "clk_i, rst_i, key_load_i, decrypt_i, valid_i"
    outputs, top = "key_ready_o, ready_o, valid_o", design.cipher.block_bits - 1
    ports = f"{inputs}, {outputs}, key_i, key_size_i, block_i, block_o".replace(", ", ", .")
    (tmp_path / "parent.sv").write_text(f"""
        module parent (
          input logic {inputs}, input logic [255:0] key_i, input logic [1:0] key_size_i,
          input logic [{top}:0] block_i, output logic {outputs}, output logic [{top}:0] block_o
        );
          {design.core.top} #(.Unroll({design.unroll})) u_core (.{ports});
        endmodule\n""")
    command = ["verilator", "--lint-only", "-Wall", "--top-module", "parent"]
    files = [*rtl.core_sources(design), tmp_path / "parent.sv"]
    result = subprocess.run([*command, *files], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
