"""An image of several ciphers, of every kind of engine: each judges its own jobs, in order."""

import json
import os

import cocotb
from cocotb.triggers import RisingEdge

from rtl.shell import protocol
from rtl.shell.bench_aead import message
from rtl.shell.driver import DESIGN, MORE_THAN_FITS
from rtl.shell.mode_driver import ModeShell, carrying, every_pair
from rtl.shell.protocol import (
    CIPHER_CODES,
    CTR,
    FORGED,
    NO_CIPHER,
    NO_OPERATION,
    OPEN,
    RESERVED_SET,
    RESUME,
    SEAL,
    STATE_UNIT,
    STREAM,
    UNIT,
    Register,
    operations_of,
    stream,
)
from rtl.shell.state import differing, state
from rtl.shell.stream_driver import KeyStream, StreamJob

PARTS, LABELS = DESIGN.parts, json.loads(os.environ["SHELL_LABELS"])
FIRST = PARTS[0]
USUAL = {"block": CTR, "aead": SEAL, "stream": STREAM}
FURTHER_BANKS, BANK_BYTES = 0x100, 0x40


class SeveralShell(ModeShell):
    def __init__(self, dut, core):
        super().__init__(dut, core)
        self.new_keys()

    def new_keys(self):
        self.kept = {part.name: self.keys(max(part.key_bits), part) for part in PARTS}

    def of(self, part, operation=None, length=UNIT, aad_length=0, **fields):
        """A job for that cipher, under the key that is kept for it."""
        operation = USUAL[part.engine] if operation is None else operation
        fields |= {"keys": self.kept[part.name], "design": part}
        if part.engine == "aead" or aad_length:
            return message(self, operation, length, aad_length, **fields)
        if part.engine == "block":
            return self.job(operation, length, **fields)
        iv = self.rng.randbytes(part.cipher.iv_bits_of(part.core) // 8)
        job = self.job(operation, length, iv=iv, **fields)
        source = KeyStream(job.key, iv, part.cipher.name)
        return StreamJob(**vars(job), source=source)

    def any_of(self, part):
        rng, length = self.rng, self.rng.choice((0, self.rng.randrange(150)))
        if part.engine == "block":
            return self.any_job(rng.choice(carrying(part)), self.kept[part.name], part, longest=100)
        if part.engine == "stream":
            carries = part.core.is_resumable and rng.random() < 0.5
            return self.of(part, STREAM, length + UNIT * carries, reserved=STATE_UNIT * carries)
        operation, status = rng.choice([(SEAL, 0), (OPEN, 0), (OPEN, FORGED)])
        return self.of(part, operation, length, rng.choice((0, 70)), status=status)


@cocotb.test
@cocotb.parametrize(
    (("core", "h2c", "c2h"), [("equal", 0, 0), ("faster", 0.5, 0.1), ("slower", 0.1, 0.7)])
)
async def each_cipher_follows_each(dut, core, h2c, c2h):
    shell = await SeveralShell.start(dut, core)
    shell.stall(h2c, c2h)
    walk = every_pair(PARTS)
    await shell.run([shell.any_of(part) for part in walk])
    await shell.run([shell.of(part, length=0) for part in walk])


@cocotb.test
async def a_reply_that_waits_holds_back_the_next_cipher(dut):
    shell = await SeveralShell.start(dut, "faster")
    for part, other in zip(PARTS, (*PARTS[1:], FIRST), strict=True):
        jobs = [shell.of(part, length=MORE_THAN_FITS // 4), shell.of(other), shell.of(part)]
        shell.c2h.pause = True
        shell.send(stream(jobs))
        await shell.idle(600)
        shell.stall(c2h=0.3)
        await shell.expect(jobs)
        shell.stall()


def refused_jobs(shell):
    for cipher in (0, 0xFF, *(CIPHER_CODES[part.cipher.name] | 0x80 for part in PARTS)):
        yield shell.of(FIRST, cipher=cipher, status=NO_CIPHER)
    others = set().union(*map(operations_of, PARTS)) - operations_of(FIRST)
    yield shell.of(FIRST, min(others), cipher=0, status=NO_OPERATION)
    for part in PARTS:
        yield shell.of(part, protocol.SYNC, 70)
        yield shell.of(part, key_bytes=1, status=protocol.NO_KEY_SIZE)
        for operation in {protocol.XTS_ENCRYPT, *USUAL.values()} - operations_of(part):
            yield shell.of(part, operation, status=NO_OPERATION)
        if not part.core.is_resumable:
            yield shell.of(part, reserved=STATE_UNIT | RESUME, status=RESERVED_SET)
        yield shell.of(part, reserved=512, status=RESERVED_SET)


@cocotb.test
async def each_cipher_judges_its_own_jobs_and_the_first_the_rest(dut):
    shell = await SeveralShell.start(dut, "faster")
    shell.stall(0.2, 0.2)
    jobs = []
    for refused in refused_jobs(shell):
        jobs += [refused, shell.of(shell.rng.choice(PARTS), length=16)]
    await shell.run(jobs)
    assert await shell.read(Register.STATUS) == 0


@cocotb.test
async def associated_data_is_a_fault_for_any_cipher_but_an_aead(dut):
    shell = await SeveralShell.start(dut, "faster")
    for part in (each for each in PARTS if each.engine != "aead"):
        earlier = shell.of(PARTS[-1])
        shell.send(stream([earlier, shell.of(part, aad_length=1, status=NO_CIPHER), earlier]))
        await shell.expect([earlier])
        await shell.until_sent()
        await shell.expect_silence(100)
        assert await shell.read(Register.STATUS) >> protocol.FAULT_SHIFT == protocol.AAD_LENGTH
        await shell.reset()


def bank_of(part):
    sizes = sum(1 << part.cipher.key(bits).index for bits in part.key_bits)
    shape = part.unroll | part.stages << 8 | part.lanes << 16
    return {
        Register.CIPHER: CIPHER_CODES[part.cipher.name] | sizes << 8 | part.decrypt << 16,
        Register.PIPELINE: shape | part.core_number << 24,
        Register.WIDTHS: part.bus_bits | part.cipher.block_bits << 16,
        Register.BUS_KHZ: LABELS["BusKhz"],
        Register.CORE_KHZ: LABELS["CoreKhz"],
        Register.CAPABILITIES: protocol.capabilities_of(part) | 1 << 28,
        Register.RESOURCES: (len(PARTS) - 1) << 8 | protocol.resources_of(part),
    }


@cocotb.test
async def each_cipher_has_its_registers_and_keeps_its_key(dut):
    shell = await SeveralShell.start(dut)
    bases = [0, *(FURTHER_BANKS + BANK_BYTES * n for n in range(len(PARTS) - 1))]
    for base, part in zip(bases, PARTS, strict=True):
        expected = bank_of(part)
        assert {register: await shell.read(base + register) for register in expected} == expected
    outside = [base + at for base in bases[1:] for at in (0, 0xC, 0x38, 0x3C)]
    outside += [0x90, 0xD0, bases[-1] + BANK_BYTES + 0x10, 0x310, 0x8110]
    assert {await shell.read(address) for address in outside} == {0}

    cold = [await shell.run([shell.of(part)]) for part in PARTS]
    for base, part, [first] in zip(bases, PARTS, cold, strict=True):
        [again] = await shell.run([shell.of(part)])
        index = part.cipher.key(max(part.key_bits)).index
        timing = await shell.read(base + Register.TIMING_128 + 4 * index)
        if part.engine == "block":
            # With slots a schedule starts two clocks early, and only `again` always meets a switch.
            assert first.clocks - again.clocks + 3 * (part.slots > 1) >= timing >> 16 > 0
            assert await shell.read(Register.MEASURED_LATENCY) == timing & 0xFFFF


async def by_a_reset(shell):
    await shell.reset()
    return 0


async def by_stalling(shell):
    await shell.idle(2 ** (LABELS["IdleLog2"] + 4) + 1000)
    return protocol.ABANDONED << protocol.FAULT_SHIFT | protocol.DRAINING


@cocotb.test
@cocotb.parametrize(erase=[by_a_reset, by_stalling])
async def no_secret_of_any_cipher_outlasts_its_user(dut, erase):
    """Two users with the same timing but other secrets must leave the same state behind."""
    shell = await SeveralShell.start(dut)
    used, erased = [], []
    last = next(part for part in PARTS if "xts" in part.modes)
    for _ in range(2):
        await RisingEdge(dut.gen_shell.u_report.offered_q)  # the snapshot runs freely
        await shell.reset()
        shell.c2h.clear()
        shell.new_keys()
        await shell.run([shell.of(part) for part in PARTS])
        shell.may_withdraw = True
        shell.send(bytes(shell.of(last, protocol.XTS_ENCRYPT, 2 * UNIT + 5))[:-UNIT])
        await shell.idle(500)
        dut.s_axis_h2c_tdata.value = 0  # the DMA core's register, not the shell's
        used.append(state(dut))
        status = await erase(shell)
        erased.append(state(dut))
        assert await shell.read(Register.STATUS) == status

    for n in range(len(PARTS)):
        assert any(f"gen_cipher[{n}]" in name and ".u_core." in name for name in differing(used))
    assert ".held" in " ".join(differing(used))
    assert differing(erased) == []
    await shell.reset()
    shell.c2h.clear()
    await shell.run([shell.of(part) for part in reversed(PARTS)])
