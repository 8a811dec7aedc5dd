"""A reset or an idle spell leaves a stream engine that works, and has nothing of its last user."""

import json
import os

import cocotb
from cocotb.triggers import RisingEdge

from rtl.shell.driver import DESIGN
from rtl.shell.protocol import ABANDONED, DRAINING, FAULT_SHIFT, UNIT, Register, stream
from rtl.shell.state import differing, state
from rtl.shell.stream_driver import RESUMABLE, StreamShell

IDLE = 2 ** json.loads(os.environ["SHELL_LABELS"])["IdleLog2"]
STALL = 16 * IDLE


async def setup_clocks(shell):
    return (await shell.timing(DESIGN.cipher.key(max(DESIGN.key_bits)).index))[1]


def going_on(shell, source, length):
    return shell.resumed(length, source) if RESUMABLE else shell.job(length=length, source=source)


@cocotb.test
@cocotb.parametrize(
    (("core", "soft", "times"), [("equal", True, 4), ("faster", False, 2), ("crawling", False, 1)])
)
async def a_stream_goes_on_after_a_reset_in_mid_job(dut, core, soft, times):
    shell = await StreamShell.start(dut, core)
    [source], longest = await shell.known_streams(1), 100 + await setup_clocks(shell)
    for _ in range(times):
        jobs = [shell.job(length=100), going_on(shell, source, 300)]
        cut = stream(shell.rng.sample(jobs, 2))
        shell.stall(c2h=0.5)
        shell.send(cut[: UNIT * shell.rng.randrange(2, len(cut) // UNIT)])
        await shell.idle(shell.rng.randrange(1, longest))
        await (shell.request_reset() if soft else shell.pulse_aresetn())
        await shell.until_sent()
        await shell.until_reset_ends()
        shell.c2h.clear()
        shell.stall()
        await shell.expect_silence(8)
        assert await shell.read(Register.STATUS) == 0
        await shell.run([going_on(shell, source, UNIT + 1)])


async def by_a_reset(shell, clocks):
    await shell.reset()
    return 0


async def by_standing_idle(shell, clocks):
    await shell.idle(IDLE + clocks)
    return 0


async def by_stalling(shell, clocks):
    await shell.idle(STALL + clocks)
    return ABANDONED << FAULT_SHIFT | DRAINING


@cocotb.test
@cocotb.parametrize(erase=[by_a_reset, by_standing_idle, by_stalling])
async def no_secret_outlasts_its_user(dut, erase):
    """Two users with the same timing but other secrets must leave the same state behind."""
    shell = await StreamShell.start(dut)
    used, erased, enough = [], [], 600 + 2 * await setup_clocks(shell)
    for _ in range(2):
        await RisingEdge(dut.gen_shell.u_report.offered_q)  # the snapshot runs freely
        await shell.reset()
        shell.c2h.clear()
        source = shell.key_stream(max(DESIGN.key_bits))
        await shell.run([shell.fresh(100, source) if RESUMABLE else shell.job(source=source)])
        if erase is not by_standing_idle:
            shell.may_withdraw = True
            shell.send(stream([going_on(shell, source, 2 * UNIT)])[:-UNIT])
            await shell.idle(enough // 2)
        dut.s_axis_h2c_tdata.value = 0  # the DMA core's register, not the shell's
        used.append(state(dut))
        status = await erase(shell, enough)
        erased.append(state(dut))
        assert await shell.read(Register.STATUS) == status

    seen, holds_state = " ".join(differing(used)), RESUMABLE and erase is not by_standing_idle
    for place in (".u_core.", "u_maker.word", *["u_buffer.state_o"] * holds_state):
        assert place in seen
    assert differing(erased) == []
    if erase is by_standing_idle:
        await shell.run([going_on(shell, source, UNIT)])
