"""Stands where XDMA would: drives cp_shell's clocks, streams and registers."""

import itertools
import json
import logging
import os
import random
from dataclasses import replace
from typing import ClassVar

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, RisingEdge, Timer
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)

from cipherpipe.catalogue.designs import find_design
from rtl.shell import protocol
from rtl.shell.protocol import CTR, ECB_DECRYPT, ECB_ENCRYPT, SYNC, Job, Register

DESIGN = find_design(os.environ["SHELL_DESIGN"])
if "Modes" in json.loads(os.environ["SHELL_LABELS"]):  # no name gives a lean design its modes
    DESIGN = replace(DESIGN, optional_modes=DESIGN.cipher.optional_modes_of(DESIGN.core))
BLOCK_BYTES = DESIGN.cipher.block_bytes
WORD_BYTES = DESIGN.lanes * BLOCK_BYTES
BEAT_BYTES = DESIGN.bus_bits // 8
WHOLE_BEAT = 2**BEAT_BYTES - 1
BACKLOG = 8192 * any(part.slots > 1 for part in DESIGN.parts)  # its bytes, at most
MORE_THAN_FITS = 80 * max(BEAT_BYTES, WORD_BYTES) + 128 * WORD_BYTES + BACKLOG  # in all the FIFOs
OPERATIONS = (CTR, ECB_ENCRYPT, ECB_DECRYPT) if DESIGN.decrypt else (CTR, ECB_ENCRYPT)

BUS_PS = 4000
CORE_PS = {"equal": BUS_PS, "faster": 1714, "slower": 6598, "racing": 346, "crawling": 37_002}
PATIENCE = 20_000 if DESIGN.engine == "stream" else 4000  # clocks of the slower side


class BeatBus(AxiStreamBus):
    """tlast and tkeep pass as side bands: the shell's streams have no frames, only beats."""

    _optional_signals: ClassVar = {
        "tvalid": "tvalid",
        "tready": "tready",
        "tuser": "tlast",
        "tid": "tkeep",
    }


class Shell:
    def __init__(self, dut, core):
        self.dut = dut
        self.rng = random.Random(random.getrandbits(64))  # cocotb seeds each test
        self.core_ps = CORE_PS[core]
        self.slow_ps = max(self.core_ps, BUS_PS)
        self.core_clock = Clock(dut.core_clk, self.core_ps, "ps", impl="gpi")
        self.may_withdraw = True
        self.last_beat_at = None
        self._stalls = []

        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        timing = dut.axi_aclk, dut.axi_aresetn, False
        self.h2c = AxiStreamSource(BeatBus(dut, "s_axis_h2c"), *timing, byte_lanes=1)
        self.c2h = AxiStreamSink(BeatBus(dut, "m_axis_c2h"), *timing, byte_lanes=1)
        self.axil = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), *timing)

    @classmethod
    async def start(cls, dut, core="equal"):
        dut.axi_aresetn.value = 0
        Clock(dut.axi_aclk, BUS_PS, "ps", impl="gpi").start()
        await ClockCycles(dut.axi_aclk, 2)
        shell = cls(dut, core)
        shell.core_clock.start()
        await shell.pulse_aresetn()
        await shell.until_reset_ends()
        cocotb.start_soon(shell._check_that_offers_stand())
        return shell

    async def idle(self, clocks):
        """Wait for this many clocks of the slower side."""
        await Timer(clocks * self.slow_ps, "ps")

    async def until(self, condition, what):
        for _ in range(PATIENCE // 8):
            if condition():
                return
            await self.idle(8)
        raise AssertionError(f"gave up waiting for {what}")

    # Registers

    async def read(self, address):
        answer = await self.axil.read(address, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def read_wide(self, address):
        return await self.read(address) | await self.read(address + 4) << 32

    async def write(self, address, value, size=4):
        answer = await self.axil.write(address, value.to_bytes(size, "little"))
        assert answer.resp == AxiResp.OKAY

    async def timing(self, index):
        """The latency and the key schedule's clocks that the core states for its nth key size."""
        word = await self.read(Register[f"TIMING_{(128, 192, 256)[index]}"])
        return word & 0xFFFF, word >> 16

    # Resets

    async def pulse_aresetn(self, clocks=1):
        self.may_withdraw = True
        await RisingEdge(self.dut.axi_aclk)
        self.dut.axi_aresetn.value = 0
        self.h2c.clear()
        await ClockCycles(self.dut.axi_aclk, clocks)
        self.dut.axi_aresetn.value = 1
        await ClockCycles(self.dut.axi_aclk, 2)

    async def request_reset(self):
        self.may_withdraw = True
        await self.write(Register.CONTROL, protocol.RESET)

    async def until_reset_ends(self):
        for _ in range(PATIENCE // 16):
            if not await self.read(Register.STATUS) & protocol.RESETTING:
                self.may_withdraw = False
                return
            await self.idle(16)
        raise AssertionError("the reset never ended")

    async def reset(self):
        await self.request_reset()
        await self.until_reset_ends()

    # Streams

    def stall(self, h2c=0.0, c2h=0.0):
        """Pause each stream for about this share of the time, in bursts both short and long."""

        async def pause_at_random(port, share):
            while True:
                port.pause = self.rng.random() < share
                await Timer(self.rng.choice((1, 1, 1, 1, 1, 2, 2, 5, 40)) * BUS_PS, "ps")

        while self._stalls:
            self._stalls.pop().cancel()
        for port, share in ((self.h2c, h2c), (self.c2h, c2h)):
            port.pause = False
            if share:
                self._stalls.append(cocotb.start_soon(pause_at_random(port, share)))

    def send(self, data, tlast=0.0, tkeep=WHOLE_BEAT):
        """`tlast` is each beat's chance of having one."""
        beats = [
            int.from_bytes(data[at : at + BEAT_BYTES], "little")
            for at in range(0, len(data), BEAT_BYTES)
        ]
        lasts = [int(self.rng.random() < tlast) for _ in beats]
        self.h2c.send_nowait(AxiStreamFrame(beats, tuser=lasts, tid=tkeep))

    async def until_sent(self):
        await self.until(self.h2c.idle, "the shell to take its input")

    async def receive(self, size):
        """The next bytes, and for each beat with tlast the count of bytes up to its end."""
        data, lasts = b"", []
        while len(data) < size:
            await self.until(self.c2h.count, "a reply")
            beat = self.c2h.recv_nowait(compact=False)
            assert beat.tid == [WHOLE_BEAT]
            data += beat.tdata[0].to_bytes(BEAT_BYTES, "little")
            lasts += [len(data)] * beat.tuser[0]
            self.last_beat_at = beat.sim_time_end
        return data, lasts

    async def receive_waiting(self):
        return await self.receive(self.c2h.count() * BEAT_BYTES)

    async def expect(self, jobs):
        """Judge the replies to these jobs, and return their trailers."""
        trailers = []
        for job in jobs:
            reply, lasts = await self.receive(job.reply_bytes)
            trailers.append(job.judge(reply, DESIGN.cipher.name))
            assert lasts == [len(reply)] * (job.operation == SYNC)
            assert trailers[-1].start < trailers[-1].end
        for earlier, later in itertools.pairwise(trailers):
            assert earlier.start < later.start
            assert earlier.end < later.end
        return trailers

    async def expect_silence(self, clocks=40):
        await self.idle(clocks)
        assert self.c2h.empty()
        assert not self.dut.m_axis_c2h_tvalid.value

    async def run(self, jobs, tlast=0.0):
        self.send(protocol.stream(jobs), tlast)
        trailers = await self.expect(jobs)
        await self.expect_silence(16)
        return trailers

    async def _check_that_offers_stand(self):
        """AXI-Stream's rule: a beat stays, unchanged, until it is taken."""
        dut = self.dut
        valid, ready = dut.m_axis_c2h_tvalid, dut.m_axis_c2h_tready
        offer = valid, dut.m_axis_c2h_tdata, dut.m_axis_c2h_tlast
        edge, refused = RisingEdge(dut.axi_aclk), None
        while True:
            if not refused and not valid.value:
                await RisingEdge(valid)
            await edge
            if refused or not ready.value:
                now = [str(signal.value) for signal in offer]
                assert refused in (None, now) or self.may_withdraw, f"at {get_sim_time()} ps"
                refused = now if valid.value and not ready.value else None

    # Jobs

    def key(self, bits=None):
        return self.rng.randbytes((bits or self.rng.choice(DESIGN.key_bits)) // 8)

    def job(self, operation=CTR, length=protocol.UNIT, **fields):
        """A job that the design can do, with whatever is not given drawn at random."""
        drawn = {
            "cipher": protocol.CIPHER_CODES[DESIGN.cipher.name],
            "key": self.key(),
            "iv": self.rng.randbytes(BLOCK_BYTES),
            "payload": self.rng.randbytes(length),
            "id": self.rng.getrandbits(32),
            "padding": self.rng.getrandbits(8),
        }
        return Job(operation, **drawn | fields)

    def sync(self, length=0, **fields):
        return self.job(SYNC, length, **{"cipher": 0, "key": b"", "iv": b""} | fields)

    def mixed_jobs(self, count, longest=200):
        """Each has an even chance of keeping the last one's key."""
        jobs, key = [], self.key()
        for _ in range(count):
            key = self.rng.choice((key, self.key()))
            operation, length = self.rng.choice(OPERATIONS), self.rng.randrange(longest)
            length -= 0 if operation == CTR else length % BLOCK_BYTES
            jobs.append(self.job(operation, length, key=key))
        return jobs
