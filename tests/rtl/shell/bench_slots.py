"""Key slots: any job in any slot is right, and costs what docs/protocol.md says."""

from dataclasses import replace

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from rtl.shell import protocol
from rtl.shell.driver import BEAT_BYTES, DESIGN, WORD_BYTES
from rtl.shell.mode_driver import ModeShell, carrying, in_mode
from rtl.shell.protocol import (
    CTR,
    ECB_DECRYPT,
    ECB_ENCRYPT,
    GENERATE,
    HEADER_BYTES,
    INVERSE,
    KEY_SLOT_SHIFT,
    UNIT,
    XTS_ENCRYPT,
    Register,
    stream,
)
from rtl.shell.state import differing, state

SLOTS = DESIGN.slots
BITS = max(DESIGN.key_bits)
PASSES = DESIGN.passes
FORWARD = [operation for operation in carrying() if operation not in INVERSE]
# The costs that docs/protocol.md states.
SPLIT_CLOCKS = int(WORD_BYTES < BEAT_BYTES)
HEADER_WORDS = HEADER_BYTES // WORD_BYTES
HEADER_CHECK_CLOCKS = 13 + SPLIT_CLOCKS
BETWEEN_SCHEDULES = 5
LONE_MISS_CLOCKS = -2  # besides the schedule, which starts before the job would have


def in_slot(job, slot):
    return replace(job, reserved=job.reserved | slot << KEY_SLOT_SHIFT)


def twin(keys, bit):
    return (int.from_bytes(keys, "little") ^ 1 << bit).to_bytes(len(keys), "little")


def line_clocks(length):
    """Of a job under a cached key, in a stream of them: the slowest of parser, bus and core."""
    words = length // WORD_BYTES
    parser = max(
        HEADER_WORDS + HEADER_CHECK_CLOCKS, max(HEADER_WORDS, 6 + SPLIT_CLOCKS) + words + 1
    )
    return max(parser, (HEADER_BYTES + length) // BEAT_BYTES, words * PASSES)


async def key_clocks(shell):
    return (await shell.timing(DESIGN.cipher.key(BITS).index))[1]


async def alone(shell, job):
    [trailer] = await shell.run([job])
    return trailer.clocks


def any_slot(rng):
    """Mostly among a few, so that they are fought over."""
    return rng.choice((0, 1, 2, SLOTS, rng.randint(1, SLOTS), SLOTS + 1, rng.randint(1, 255)))


@cocotb.test
async def the_registers_tell_of_the_slots_and_of_the_latest_latency(dut):
    shell = await ModeShell.start(dut)
    assert await shell.read(Register.CAPABILITIES) == protocol.capabilities_of(DESIGN)
    assert await shell.read(Register.RESOURCES) == SLOTS
    for bits in DESIGN.key_bits:
        await shell.run([shell.job(CTR, 3 * UNIT, shell.keys(bits)) for _ in range(2)])
        latency, _ = await shell.timing(DESIGN.cipher.key(bits).index)
        assert await shell.read(Register.MEASURED_LATENCY) == latency


@cocotb.test
@cocotb.parametrize((("core", "stalls"), [("equal", 0), ("faster", 0.3), ("slower", 0.6)]))
async def any_job_in_any_slot(dut, core, stalls):
    shell = await ModeShell.start(dut, core)
    rng, jobs = shell.rng, []
    pools = {bits: [shell.keys(bits) for _ in range(2)] for bits in DESIGN.key_bits}
    for bits, pool in pools.items():
        pool += [twin(pool[0], rng.randrange(bits) | 1), twin(pool[0], bits + 1)]

    for _ in range(4):  # Within each of these, the size and the direction seldom change.
        pool = pools[rng.choice(DESIGN.key_bits)]
        operations = rng.choice((FORWARD, FORWARD, sorted(INVERSE.intersection(carrying()))))
        for _ in range(7):
            keys, kind = rng.choice(pool), rng.randrange(12)
            if kind == 0:
                job = shell.sync(rng.choice((0, 100)))
            elif kind == 1:
                job = shell.job(CTR, 100, keys, key_bytes=1, status=protocol.NO_KEY_SIZE)
            elif kind == 2:
                job = shell.job(GENERATE, rng.randrange(200), keys)
            elif kind == 3:
                job = shell.job(CTR, 0, keys)
            else:
                job = shell.any_job(rng.choice(operations or FORWARD), keys, longest=100)
            jobs.append(in_slot(job, any_slot(rng)))
    shell.stall(stalls / 2, stalls)
    await shell.run(jobs)


@cocotb.test
async def each_mode_follows_another_key_into_the_core(dut):
    shell = await ModeShell.start(dut)
    pool = [shell.keys(BITS) for _ in range(2)]
    jobs = []
    for operation in (*FORWARD, *sorted(INVERSE.intersection(carrying()))):
        plain = ECB_DECRYPT if operation in INVERSE else ECB_ENCRYPT
        jobs += (
            in_slot(shell.job(plain, 2 * UNIT, pool[0]), 1),
            in_slot(shell.job(operation, UNIT + 5 * (operation in in_mode("xts")), pool[1]), SLOTS),
        )
    await shell.run(jobs)


@cocotb.test
async def a_key_is_scheduled_only_when_its_slot_lacks_it(dut):
    """Against the rules of docs/protocol.md. A lone job's clocks tell a hit from a miss."""
    shell = await ModeShell.start(dut)
    rng, pool = shell.rng, [shell.keys(BITS) for _ in range(2)]
    miss = await alone(shell, in_slot(shell.job(keys=pool[0]), 1))
    hit = await alone(shell, shell.job(keys=pool[0]))
    assert miss - hit == await key_clocks(shell) + LONE_MISS_CLOCKS

    held, latest, inverse, seen = {1: pool[0]}, 1, False, []
    for step in range(24):
        keys, slot = rng.choice(pool), any_slot(rng)
        if DESIGN.decrypt and step in (16, 17):
            held, inverse = {}, not inverse
        if step % 8 == 0:  # these change nothing, whatever slot they name
            await shell.run([in_slot(shell.sync(), 1)])
        named = slot if 1 <= slot <= SLOTS else None
        hits = held.get(named or latest) == keys
        latest = named or (latest if hits else latest % SLOTS + 1)
        held[latest] = keys
        job = shell.job(ECB_DECRYPT if inverse else ECB_ENCRYPT, UNIT, keys)
        assert await alone(shell, in_slot(job, slot)) == (hit if hits else miss)
        seen.append(hits)
    assert len(set(seen)) == 2


@cocotb.test
async def every_word_of_the_key_is_compared(dut):
    shell = await ModeShell.start(dut)
    operation = XTS_ENCRYPT if in_mode("xts") else CTR
    keys, jobs = shell.keys(BITS), []
    for word in range(BITS // 64 * (2 if operation == XTS_ENCRYPT else 1)):
        jobs.append(in_slot(shell.job(operation, UNIT, keys), 2))
        keys = twin(keys, 64 * word + shell.rng.randrange(64) | 1)  # DES ignores each bit 0
    await shell.run([*jobs, in_slot(shell.job(operation, UNIT, keys), 2)])


@cocotb.test
async def cached_keys_cost_no_more_than_one_key(dut):
    shell = await ModeShell.start(dut)
    pool = [shell.keys(BITS) for _ in range(SLOTS)]
    await shell.run([in_slot(shell.job(keys=keys), n + 1) for n, keys in enumerate(pool)])

    async def ends(length, count):
        jobs = [
            in_slot(shell.job(CTR, length, pool[n % count]), n % count + 1)
            for n in range(max(SLOTS + 1, 8))
        ]
        trailers = await shell.run(jobs)
        return [trailer.end - trailers[0].start for trailer in trailers]

    for length in (UNIT, 16 * WORD_BYTES):
        cycling = await ends(length, SLOTS)
        assert cycling == await ends(length, 1)
        if PASSES == 1:
            assert cycling[-1] - cycling[0] == (len(cycling) - 1) * line_clocks(length)


@cocotb.test(skip=PASSES > 1 or SLOTS < 4)
async def schedules_follow_each_other(dut):
    shell = await ModeShell.start(dut)
    trailers = await shell.run([shell.job(keys=shell.keys(BITS)) for _ in range(4)])
    assert trailers[3].end - trailers[0].end == 3 * (await key_clocks(shell) + BETWEEN_SCHEDULES)


@cocotb.test(skip=PASSES > 1 or SLOTS < 4 or WORD_BYTES > 16)
async def two_schedules_hide_behind_a_job(dut):
    """As the host sends them: each new key has a short job too, in a slot of its own."""
    shell = await ModeShell.start(dut)
    both = 2 * (await key_clocks(shell) + BETWEEN_SCHEDULES)
    length = -(-both * WORD_BYTES // UNIT) * UNIT
    jobs = []
    for n in range(0, 8, 2):
        keys = shell.keys(BITS)
        jobs.append(in_slot(shell.job(CTR, length, keys), n % SLOTS + 1))
        jobs.append(in_slot(shell.job(CTR, UNIT, keys), (n + 1) % SLOTS + 1))
    trailers = await shell.run(jobs)
    assert trailers[7].end - trailers[3].end == 2 * (line_clocks(length) + line_clocks(UNIT))


@cocotb.test
async def a_full_queue_holds_back_the_input(dut):
    shell = await ModeShell.start(dut)
    pool = [shell.keys(BITS) for _ in range(2)]
    jobs = [in_slot(shell.job(keys=pool[n % 2]), n % 2 + 1) for n in range(70)]
    jobs.append(in_slot(shell.job(keys=shell.keys(BITS)), 1))
    shell.c2h.pause = True
    shell.send(stream(jobs))
    await shell.idle(2 * await key_clocks(shell) + 50 * line_clocks(UNIT) // PASSES)
    assert not shell.h2c.idle()
    shell.c2h.pause = False
    await shell.expect(jobs)


@cocotb.test
async def a_reset_in_mid_load_empties_every_slot(dut):
    shell = await ModeShell.start(dut)
    schedule = await key_clocks(shell)
    jobs = [in_slot(shell.job(keys=shell.keys(BITS)), slot) for slot in (1, SLOTS)]
    miss = await alone(shell, jobs[0])
    shell.send(bytes(jobs[1]))
    await shell.idle(shell.rng.randrange(40, schedule))
    await shell.reset()
    shell.c2h.clear()
    assert await shell.read(Register.JOBS) == 0
    assert [await alone(shell, job) for job in jobs] == [miss, miss]


@cocotb.test
async def a_reset_erases_every_slot_and_the_backlog(dut):
    """Two users with the same timing but other secrets must leave the same state behind."""
    shell = await ModeShell.start(dut)
    operation = XTS_ENCRYPT if in_mode("xts") else CTR
    used, erased = [], []
    for _ in range(2):
        await RisingEdge(dut.gen_shell.u_report.offered_q)
        await shell.run([shell.job(operation, UNIT, shell.keys(BITS)) for _ in range(SLOTS)])
        shell.c2h.pause = True
        shell.send(bytes(shell.job(CTR, 300 * WORD_BYTES, shell.keys(BITS)))[: 200 * WORD_BYTES])
        await shell.until_sent()
        await ClockCycles(dut.axi_aclk, 20)
        dut.s_axis_h2c_tdata.value = 0  # the DMA core's register, not the shell's
        used.append(state(dut))

        await shell.reset()
        erased.append(state(dut))
        shell.c2h.clear()
        shell.c2h.pause = False

    seen = " ".join(differing(used))
    for place in ("u_directory.u_keys.", "u_lookahead.u_queue.", "u_backlog.", ".u_core."):
        assert place in seen
    assert differing(erased) == []
