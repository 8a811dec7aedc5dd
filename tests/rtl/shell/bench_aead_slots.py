"""An AEAD with key slots on the wire: any slot gives the right answer, and all are erased."""

import json
import os
from dataclasses import replace

import cocotb
from cocotb.triggers import RisingEdge

from rtl.shell import protocol
from rtl.shell.bench_aead import message, of_other_sizes
from rtl.shell.driver import DESIGN, Shell
from rtl.shell.protocol import FORGED, KEY_SLOT_SHIFT, OPEN, SEAL, SYNC
from rtl.shell.state import differing, state

SLOTS = range(1, DESIGN.slots + 1)
KEY_BITS = max(DESIGN.key_bits)
IDLE = 2 ** json.loads(os.environ["SHELL_LABELS"])["IdleLog2"]


def in_slot(job, slot):
    return replace(job, reserved=job.reserved | slot << KEY_SLOT_SHIFT)


def related_keys(shell):
    """More than there are slots. Some differ in one bit, and some only in their size."""
    keys = [shell.key(KEY_BITS) for _ in SLOTS]
    keys += [(int.from_bytes(keys[0]) ^ 1 << shell.rng.randrange(KEY_BITS)).to_bytes(KEY_BITS // 8)]
    short = shell.key(min(DESIGN.key_bits))
    return [*keys, bytes(KEY_BITS // 8), *(short.ljust(n // 8, b"\0") for n in DESIGN.key_bits)]


def any_message(shell, keys):
    """Its slot is most often its key's own, and else another key's, none, or one not built."""
    rng = shell.rng
    place = rng.randrange(rng.choice((DESIGN.slots, DESIGN.slots, len(keys))))
    slot = rng.choice((*[place + 1] * 4, rng.choice(SLOTS), 0, rng.choice((33, 129, 255))))
    lengths = rng.choice((0, rng.randrange(70), rng.randrange(900))), rng.choice((0, 13, 70))
    own = {"key": keys[place]}
    kinds = [
        *[lambda: message(shell, SEAL, *lengths, **own)] * 2,
        lambda: message(shell, OPEN, *lengths, **own),
        lambda: message(shell, OPEN, *lengths, **own, status=FORGED),
        lambda: of_other_sizes(shell, *lengths, **own),
        # These two bring a key that must not come to be in the slot.
        lambda: message(shell, SEAL, *lengths, cipher=1, status=protocol.NO_CIPHER),
        lambda: message(shell, SYNC, *lengths),
    ]
    return in_slot(rng.choice(kinds)(), slot)


def one_for_each_slot(shell, keys, length=40):
    return [in_slot(message(shell, SEAL, length, key=keys[n - 1]), n) for n in SLOTS]


@cocotb.test
@cocotb.parametrize(
    (("core", "h2c", "c2h"), [("equal", 0, 0), ("faster", 0.5, 0), ("slower", 0.2, 0.7)])
)
async def any_key_in_any_slot(dut, core, h2c, c2h):
    shell = await Shell.start(dut, core)
    shell.stall(h2c, c2h)
    keys = related_keys(shell)
    await shell.run([any_message(shell, keys) for _ in range(30)])


@cocotb.test
async def a_slot_or_a_size_is_not_changed_under_a_stalled_message(dut):
    shell = await Shell.start(dut)
    for slot, bits in (1, KEY_BITS), (2, KEY_BITS), (2, min(DESIGN.key_bits)):
        long = in_slot(message(shell, SEAL, 2200 * DESIGN.lanes, key=shell.key(KEY_BITS)), 1)
        jobs = [long, in_slot(message(shell, OPEN, 20, key=shell.key(bits)), slot)]
        shell.c2h.pause = True
        shell.send(protocol.stream(jobs))
        await shell.idle(700)
        shell.c2h.pause = False
        await shell.expect(jobs)


@cocotb.test
async def a_reset_at_any_point_of_a_load_empties_every_slot(dut):
    shell = await Shell.start(dut)
    keys = [shell.key(KEY_BITS) for _ in range(2)]
    first, second = (in_slot(message(shell, SEAL, 40, key=keys[n]), n + 1) for n in range(2))
    _, schedule = await shell.timing(DESIGN.cipher.key(KEY_BITS).index)
    around_the_start = range(18, 42, 4)
    for clocks in (*around_the_start, 100, *(n + schedule for n in around_the_start)):
        await shell.run([first])
        shell.send(protocol.stream([second]))
        await shell.idle(clocks)
        await shell.reset()
        shell.c2h.clear()
        await shell.run([second])
        await shell.reset()


@cocotb.test
@cocotb.parametrize(by_idling=[False, True])
async def nothing_is_left_of_any_slot(dut, by_idling):
    """Two users with the same timing but other secrets must leave the same state behind."""
    shell = await Shell.start(dut)
    used, erased = [], []
    for _ in range(2):
        await RisingEdge(dut.gen_shell.u_report.offered_q)  # the snapshot runs freely
        await shell.reset()
        await shell.run(one_for_each_slot(shell, [shell.key(KEY_BITS) for _ in SLOTS]))
        dut.s_axis_h2c_tdata.value = 0  # the DMA core's register, not the shell's
        used.append(state(dut))
        await (shell.idle(IDLE + 900) if by_idling else shell.reset())
        erased.append(state(dut))

    for place in "u_directory", "u_keys", "u_whitening", "u_powers":
        assert place in " ".join(differing(used))
    assert differing(erased) == []
