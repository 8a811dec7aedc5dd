"""The shell erases itself when its streams stand still, and a user between jobs never notices."""

import json
import os

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from rtl.shell import protocol
from rtl.shell.driver import BEAT_BYTES, DESIGN, WORD_BYTES, Shell
from rtl.shell.protocol import ABANDONED, BAD_MAGIC, DRAINING, GENERATE, Register, stream
from rtl.shell.state import differing, state

IDLE = 2 ** json.loads(os.environ["SHELL_LABELS"])["IdleLog2"]
STALL = 16 * IDLE
ERASURE = 600  # more clocks than one takes


async def leave_idle(shell, job):
    await shell.run([job])
    return IDLE


async def leave_in_a_payload(shell, job):
    shell.send(stream([job])[: -protocol.UNIT])
    return STALL


async def leave_a_reply_unread(shell, job):
    shell.c2h.pause = True
    shell.send(stream([job]))
    return STALL


@cocotb.test
@cocotb.parametrize(leave=[leave_idle, leave_in_a_payload, leave_a_reply_unread])
async def no_secret_outlasts_its_user(dut, leave):
    """Two users with the same timing but other secrets must leave the same state behind."""
    shell = await Shell.start(dut)
    used, erased = [], []
    for _ in range(2):
        await RisingEdge(dut.gen_shell.u_report.offered_q)  # the snapshot runs freely
        await shell.reset()
        shell.c2h.clear()
        shell.c2h.pause, shell.may_withdraw = False, leave is not leave_idle
        limit = await leave(shell, shell.job(length=4 * WORD_BYTES))
        await shell.until_sent()
        dut.s_axis_h2c_tdata.value = 0  # the DMA core's register, not the shell's
        await shell.idle(limit - 100)
        used.append(state(dut))
        await shell.idle(100 + 2 * ERASURE)
        erased.append(state(dut))
        fault = 0 if leave is leave_idle else ABANDONED << 8 | DRAINING
        assert await shell.read(Register.STATUS) == fault

    assert ("u_key.key_o" if DESIGN.slots == 1 else "u_directory.u_keys.") in " ".join(
        differing(used)
    )
    assert differing(erased) == []


@cocotb.test
@cocotb.parametrize(core=["equal", "faster"])
async def a_job_may_come_at_any_moment_of_an_erasure(dut, core):
    shell = await Shell.start(dut, core)
    key, scheduled = shell.key(), set()
    await shell.run([shell.job(key=key)])
    await RisingEdge(dut.gen_shell.erase)
    await RisingEdge(dut.s_axis_h2c_tready)
    [cold], [warm] = [await shell.run([shell.job(key=key)]) for _ in range(2)]
    # `run` has itself waited some 20 clocks after the last beat.
    for wait in (*range(IDLE - 36, IDLE - 6), IDLE + 100):
        await ClockCycles(dut.axi_aclk, wait)
        [trailer] = await shell.run([shell.job(key=key)])
        scheduled.add(
            2 * (trailer.end - trailer.start) > cold.end - cold.start + warm.end - warm.start
        )
    assert scheduled == {False, True}
    assert await shell.read(Register.JOBS) == 34


@cocotb.test
async def no_register_shows_an_erasure_between_jobs(dut):
    shell = await Shell.start(dut)
    await shell.write(Register.SCRATCH, 0xFEED)
    await shell.run([shell.job()])
    kept = "STATUS", "SCRATCH", "JOBS", "BYTES_IN", "BYTES_OUT", "MEASURED_LATENCY"
    before = [await shell.read(Register[name]) for name in kept]
    clocks, erasing = [0, 0], set()
    while clocks[0] < 3 * IDLE + ERASURE:
        assert [await shell.read(Register[name]) for name in kept] == before
        earlier = clocks
        clocks = [await shell.read(Register[name]) for name in ("BUS_CLOCKS", "CORE_CLOCKS")]
        assert clocks[0] > earlier[0] and clocks[1] > earlier[1]
        erasing.add(bool(dut.gen_shell.bus_rst.value))
    assert erasing == {False, True}
    assert all(before[1:])


@cocotb.test
@cocotb.parametrize(sent=[BEAT_BYTES, protocol.UNIT, 3 * protocol.UNIT])
async def a_job_may_pause_for_longer_than_an_idle_card_waits(dut, sent):
    shell = await Shell.start(dut)
    await shell.run([shell.job()])
    job = shell.job(length=200)
    shell.send(stream([job])[:sent])
    await shell.idle(3 * IDLE)
    shell.send(stream([job])[sent:])
    await shell.expect([job])


@cocotb.test
async def a_generate_job_takes_no_beats_and_is_not_a_stall(dut):
    shell = await Shell.start(dut)
    # A folded core takes 10 clocks a word, and so the last words alone outlast IDLE.
    job = shell.job(GENERATE, STALL // 10 * WORD_BYTES)
    shell.send(stream([job]))
    await shell.idle(STALL)
    [trailer] = await shell.expect([job])
    assert trailer.end - trailer.start > STALL


@cocotb.test
async def an_abandoned_job_is_drained_until_a_reset_and_keeps_an_earlier_fault(dut):
    shell = await Shell.start(dut)
    await shell.run([shell.job()])
    shell.send(bytes(128))
    await RisingEdge(dut.gen_shell.erase)
    await shell.idle(ERASURE)
    shell.send(stream([shell.job()]))
    await shell.until_sent()
    await shell.expect_silence(400)
    assert await shell.read(Register.STATUS) == BAD_MAGIC << 8 | DRAINING
    await shell.reset()
    await shell.run([shell.job()])


@cocotb.test
@cocotb.parametrize(delay=[0, 100])
async def a_reset_during_an_erasure_is_a_whole_one(dut, delay):
    shell = await Shell.start(dut)
    await shell.run([shell.job()])
    await RisingEdge(dut.gen_shell.erase)
    await shell.idle(delay + 1)
    await shell.reset()
    for counter in (Register.JOBS, Register.BYTES_IN, Register.MEASURED_LATENCY):
        assert await shell.read(counter) == 0
    await shell.run([shell.job()])
