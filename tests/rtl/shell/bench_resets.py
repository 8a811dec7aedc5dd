"""A reset at any moment leaves a card that works, and that holds nothing of its last user."""

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from rtl.shell import protocol
from rtl.shell.driver import DESIGN, OPERATIONS, WORD_BYTES, Shell
from rtl.shell.protocol import DRAINING, RESETTING, Register, stream
from rtl.shell.state import differing, state


async def soft_reset(shell):
    await shell.request_reset()
    assert await shell.read(Register.STATUS) & 0xFF == RESETTING | DRAINING
    await shell.until_sent()


async def hard_reset(shell):
    await shell.pulse_aresetn(shell.rng.choice((1, 1, 300)))


@cocotb.test
@cocotb.parametrize(
    (
        ("core", "reset", "times"),
        [
            ("equal", soft_reset, 3),
            ("slower", hard_reset, 2),
            ("racing", soft_reset, 1),
            ("crawling", hard_reset, 1),
        ],
    )
)
async def reset_in_mid_job(dut, core, reset, times):
    shell = await Shell.start(dut, core)
    key = shell.key()
    for _ in range(times):
        shell.stall(c2h=0.5)
        cut = stream([shell.job(length=500, key=key), shell.job(length=500)])
        shell.send(cut[: 64 * shell.rng.randrange(3, len(cut) // 64)])
        await shell.idle(shell.rng.randrange(1, 200))
        await reset(shell)
        await shell.until_reset_ends()
        shell.c2h.clear()

        for counter in (Register.JOBS, Register.BYTES_OUT, Register.BYTES_IN, Register.STATUS):
            assert await shell.read(counter) == 0
        shell.stall()
        await shell.expect_silence(8)
        # The same key, which the core no longer holds.
        await shell.run([shell.job(key=key)])


@cocotb.test
async def a_key_of_zeros_is_not_mistaken_for_the_erased_one(dut):
    shell = await Shell.start(dut)
    await shell.run([shell.job(key=bytes(min(DESIGN.key_bits) // 8))])


@cocotb.test
async def a_reset_erases_keys_and_payload(dut):
    """Two users with the same timing but other secrets must leave the same state behind."""
    shell = await Shell.start(dut)
    used, erased = [], []
    for _ in range(2):
        # The register snapshot runs freely: start in step with it.
        await RisingEdge(dut.gen_shell.u_report.offered_q)
        key = shell.key(max(DESIGN.key_bits))
        jobs = [shell.job(operation, 40 * WORD_BYTES, key=key) for operation in OPERATIONS]
        shell.send(stream(jobs)[: -protocol.UNIT])
        await shell.expect(jobs[:-1])
        await shell.until_sent()
        shell.c2h.pause = True
        await ClockCycles(dut.axi_aclk, 20)
        dut.s_axis_h2c_tdata.value = 0  # the DMA core's register, not the shell's
        used.append(state(dut))

        await shell.reset()
        erased.append(state(dut))
        shell.c2h.clear()
        shell.c2h.pause = False

    seen = " ".join(differing(used))
    h2c = "u_h2c.u_fifo.u_ram.gen_column[0].gen_bank[0].ram"
    for place in (h2c, "u_parser.header_words", "u_key.key_o", ".u_core."):
        assert place in seen
    assert differing(erased) == []
