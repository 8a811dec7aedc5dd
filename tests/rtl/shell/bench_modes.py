"""Every mode that a block design has, beside every other: order, keys, refusals and erasure."""

import itertools

import cocotb
from cocotb.triggers import RisingEdge

from rtl.shell import protocol
from rtl.shell.driver import BLOCK_BYTES, DESIGN, MORE_THAN_FITS, WORD_BYTES
from rtl.shell.mode_driver import ModeShell, carrying, every_pair, in_mode
from rtl.shell.protocol import (
    BAD_LENGTH,
    CBC_DECRYPT,
    CBC_ENCRYPT,
    CFB_DECRYPT,
    CFB_ENCRYPT,
    CHUNK,
    COUNTS_CHUNKS,
    ECB_DECRYPT,
    ECB_ENCRYPT,
    MODES,
    NO_CIPHER,
    NO_INVERSE,
    NO_KEY_SIZE,
    NO_OPERATION,
    OFB,
    RESERVED_SET,
    UNIT,
    Register,
)
from rtl.shell.state import differing, state

SMALLEST = min(DESIGN.key_bits)
CHAINED = in_mode("cbc", "cfb", "ofb")
SERIAL = [each for each in CHAINED if each in (CBC_ENCRYPT, CFB_ENCRYPT, OFB)]
OPTIONAL = [*CHAINED, *in_mode("xts")]
TRIP_CLOCKS = 3  # that docs/protocol.md adds to the latency, for each block of a serial mode


@cocotb.test
async def each_operation_follows_each_under_one_key(dut):
    """The next job is always waiting, so whatever can overlap in the core does."""
    shell = await ModeShell.start(dut, "equal")
    keys, jobs = shell.keys(SMALLEST), []
    for operation in every_pair([*carrying(), protocol.SYNC]):
        length = 37 if MODES.get(operation) == "xts" and shell.rng.random() < 0.5 else 48
        # The whole key field stays the same, as it must for XTS to follow ECB with no schedule.
        jobs.append(shell.job(operation, length, keys, key=keys))
    await shell.run(jobs)


@cocotb.test
@cocotb.parametrize(
    (("core", "h2c", "c2h"), [("equal", 0.4, 0.4), ("faster", 0.7, 0.1), ("slower", 0.1, 0.7)])
)
async def mixed_jobs_under_stalls(dut, core, h2c, c2h):
    shell = await ModeShell.start(dut, core)
    shell.stall(h2c, c2h)
    jobs, keys = [], shell.keys()
    for operation in shell.rng.sample(carrying(), len(carrying())):
        keys = shell.rng.choice((keys, shell.keys()))
        jobs.append(shell.any_job(operation, keys))
    await shell.run(jobs)


@cocotb.test
async def empty_jobs_leave_nothing_for_the_next(dut):
    shell = await ModeShell.start(dut, "faster")
    keys = shell.keys(SMALLEST)
    await shell.run([shell.job(each, n, keys) for each in OPTIONAL for n in (0, 0, 16)])


@cocotb.test(skip=not CHAINED)
async def a_chain_waits_for_a_reader_and_for_a_writer(dut):
    shell = await ModeShell.start(dut, "faster")
    keys = shell.keys(SMALLEST)
    # The first job takes every credit, so that the chains meet a full result FIFO.
    jobs = [shell.job(ECB_ENCRYPT, MORE_THAN_FITS // 2, keys)]
    jobs += [shell.job(operation, 2 * UNIT, keys) for operation in CHAINED]
    shell.c2h.set_pause_generator(itertools.cycle([False] + [True] * 6))
    await shell.run(jobs)
    shell.c2h.clear_pause_generator()
    shell.c2h.pause = False
    shell.h2c.set_pause_generator(itertools.cycle([False] + [True] * 30))
    await shell.run([shell.job(operation, 2 * UNIT, keys) for operation in CHAINED])


def refused_jobs(shell):
    job, xts = shell.job, [] if "xts" in DESIGN.modes else [protocol.XTS_ENCRYPT]
    for operation, mode in MODES.items():
        if mode not in DESIGN.modes:
            yield job(operation, 70, status=NO_OPERATION)
        elif operation not in carrying():
            yield job(operation, 1, status=NO_INVERSE)
    for operation in OPTIONAL:
        yield job(operation, 70, cipher=0, status=NO_CIPHER)
    for operation in in_mode("cbc"):
        yield job(operation, UNIT + BLOCK_BYTES // 2, status=BAD_LENGTH)
    for operation in CHAINED:
        yield job(operation, 0, key_bytes=64, status=NO_KEY_SIZE)
    # Only XTS has these fields.
    for operation in (
        protocol.SYNC,
        protocol.CTR,
        *CHAINED[:1],
        *xts,
    ):
        for field in (CHUNK, COUNTS_CHUNKS):
            yield job(operation, 16, reserved=field, status=RESERVED_SET)


@cocotb.test
async def refused_jobs_get_zeros_and_a_status(dut):
    shell = await ModeShell.start(dut, "faster")
    shell.stall(0.2, 0.2)
    keys, jobs = shell.keys(SMALLEST), []
    forward = [each for each in OPTIONAL if each not in protocol.INVERSE]
    for refused, operation in zip(refused_jobs(shell), itertools.cycle(forward)):
        jobs += [refused, shell.job(operation, 16, keys, key=keys)]
    await shell.run(jobs)
    assert await shell.read(Register.STATUS) == 0


@cocotb.test(skip=not SERIAL)
async def a_serial_block_costs_the_latency_and_three_clocks(dut):
    shell = await ModeShell.start(dut)
    keys = shell.keys(SMALLEST)
    latency, _ = await shell.timing(DESIGN.cipher.key(SMALLEST).index)
    for operation in SERIAL:
        lengths = BLOCK_BYTES, UNIT, 2 * UNIT
        padded, one, two = [await shell.clocks(shell.job(operation, n, keys)) for n in lengths]
        assert padded == one
        assert two - one == UNIT // BLOCK_BYTES * (latency + TRIP_CLOCKS)
    assert await shell.read(Register.MEASURED_LATENCY) == latency


@cocotb.test(skip=not CHAINED)
async def decryption_in_a_chain_costs_what_ecb_does(dut):
    shell = await ModeShell.start(dut)
    keys = shell.keys(SMALLEST)
    for chained, plain in (CFB_DECRYPT, ECB_ENCRYPT), (CBC_DECRYPT, ECB_DECRYPT):
        if chained in CHAINED:
            spans = []
            for operation in (plain, chained):
                await shell.run([shell.job(operation, 0, keys)])
                first, _, last = await shell.run(
                    [shell.job(operation, 8 * WORD_BYTES, keys) for _ in range(3)]
                )
                spans.append(last.end - first.start)
            assert spans[0] == spans[1]


def unfinished(shell, operation, keys):
    """The start of a job. One in XTS has tweaks waiting, or stops where it steals."""
    if MODES[operation] != "xts":
        return bytes(shell.job(operation, 3 * UNIT, keys))[:-UNIT]
    if operation == protocol.XTS_DECRYPT:
        return bytes(shell.job(operation, 2 * UNIT + 5, keys))[:-UNIT]
    return bytes(shell.job(operation, 40 * CHUNK, keys, reserved=CHUNK))[: 5 * UNIT]


@cocotb.test
async def a_reset_in_mid_job_leaves_a_card_that_works(dut):
    shell = await ModeShell.start(dut, "faster")
    keys = shell.keys(SMALLEST)
    latency, key_clocks = await shell.timing(DESIGN.cipher.key(SMALLEST).index)
    for operation in OPTIONAL:
        shell.send(unfinished(shell, operation, keys))
        await shell.idle(shell.rng.randrange(20, 40 + (key_clocks + 6 * latency) // 2))
        await shell.rng.choice((shell.request_reset, shell.pulse_aresetn))()
        await shell.until_sent()
        await shell.until_reset_ends()
        shell.c2h.clear()
        await shell.expect_silence(8)
        await shell.run([shell.any_job(operation, keys, longest=40)])


@cocotb.test
async def a_reset_erases_chains_and_tweaks(dut):
    """Two users with the same timing but other secrets must leave the same state behind."""
    shell = await ModeShell.start(dut)
    latency, key_clocks = await shell.timing(DESIGN.cipher.key(max(DESIGN.key_bits)).index)
    used, erased = [], []
    for _ in range(2):
        await RisingEdge(dut.gen_shell.u_report.offered_q)  # the snapshot runs freely
        keys = shell.keys(max(DESIGN.key_bits))
        await shell.run([shell.job(operation, 32, keys) for operation in OPTIONAL])
        shell.send(unfinished(shell, OPTIONAL[-1], keys))
        await shell.idle(100 + key_clocks + 6 * latency)
        dut.s_axis_h2c_tdata.value = 0  # the DMA core's register, not the shell's
        used.append(state(dut))
        await shell.reset()
        erased.append(state(dut))
        shell.c2h.clear()

    places = ["u_serial.chain", "u_serial.data_o", *["gen_chains.carried"] * bool(CHAINED)]
    if "xts" in DESIGN.modes:
        places += ["u_tweak_key.key_o", "u_sectors.u_cipher.", "u_sectors.u_tweaks.", ".held"]
    for place in places:
        assert place in " ".join(differing(used))
    assert differing(erased) == []
