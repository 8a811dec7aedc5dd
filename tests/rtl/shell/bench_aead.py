"""An AEAD design on the wire: stalls, unrelated clocks, refusals and resets."""

import struct
from dataclasses import dataclass, replace

import cocotb
from crc32c import crc32c

from rtl.shell import protocol
from rtl.shell.driver import DESIGN, Shell
from rtl.shell.protocol import CTR, DONE, FORGED, GENERATE, OPEN, SEAL, SYNC, UNIT, Job, Register
from support.aead_oracles import chacha20, nonce_of, sealed

HAS_CTR = "chacha20" in DESIGN.cipher.modes
HAS_OTHER_SIZES = "gcm" in DESIGN.cipher.modes

# In a job's `reserved`: the flag for a whole counter block, and a count of 1 in the tag's bytes.
COUNTER_BLOCK, TAG_BYTE = 1 << 26, 1 << 48


@dataclass(frozen=True)
class Message(Job):
    aad: bytes = b""
    output: bytes = b""  # that the reply should have, before its padding
    verdict: bytes = bytes(16)  # and its tag

    @property
    def padded_aad(self):
        return self.aad + bytes([self.padding]) * (-len(self.aad) % UNIT)

    def __bytes__(self):
        whole = super().__bytes__()
        return whole[: protocol.HEADER_BYTES] + self.padded_aad + whole[protocol.HEADER_BYTES :]

    def judge(self, reply, _cipher):
        body, trailer = (
            reply[:-UNIT],
            protocol.Trailer(*struct.unpack("<4s4B4I2Q24s", reply[-UNIT:])),
        )
        check = bytes(a ^ b for a, b in zip(self.verdict[:8], self.verdict[8:], strict=True))
        assert body.hex() == self.output.ljust(len(body), b"\0").hex()
        assert trailer == protocol.Trailer(
            *(b"CPTR", 1, self.operation, self.status, 0, self.id, len(self.payload)),
            *(crc32c(self.padded_aad + self.padded), crc32c(body), trailer.start, trailer.end),
            self.verdict + check,
        )
        return trailer


def message(shell, operation, length, aad_length=0, **fields):
    """With `status`, one that the card should refuse."""
    job = shell.job(operation, length, **fields)
    drawn = Message(**vars(job) | {"aad_length": aad_length}, aad=shell.rng.randbytes(aad_length))
    if job.status not in (DONE, FORGED) or operation == SYNC:
        return drawn
    if operation == CTR:
        return replace(drawn, output=chacha20(job.key, job.iv, job.padded))
    name = "gcm" if job.cipher == protocol.CIPHER_CODES["aes-gcm"] else "chacha20-poly1305"
    nonce = nonce_of(job.key, job.iv) if job.reserved & COUNTER_BLOCK else job.iv[:12]
    made, tag_bytes = sealed(name, job.key, nonce, job.payload, drawn.aad), job.reserved // TAG_BYTE
    ciphertext, tag = made[:-16], made[-16:][: tag_bytes or 16].ljust(16, b"\0")
    if operation == SEAL:
        return replace(drawn, output=ciphertext, verdict=tag)
    opened = replace(drawn, payload=ciphertext, output=job.payload, tag=tag, verdict=tag)
    if job.status == FORGED:
        wrong = (int.from_bytes(tag) ^ 1 << shell.rng.randrange(128)).to_bytes(16)
        return replace(opened, tag=wrong, verdict=bytes(16))
    return opened


def of_other_sizes(shell, *lengths, **fields):
    """The counter soon wraps."""
    rng = shell.rng
    operation, status = rng.choice([(SEAL, DONE), (OPEN, DONE), (OPEN, FORGED)])
    reserved = rng.choice([0, COUNTER_BLOCK]) | TAG_BYTE * rng.choice([0, *range(4, 16)])
    iv = rng.randbytes(12) + (2**32 - rng.randrange(1, 9)).to_bytes(4)
    return message(shell, operation, *lengths, iv=iv, reserved=reserved, status=status, **fields)


def any_message(shell, key):
    rng = shell.rng
    lengths = (
        rng.choice((0, rng.randrange(70), rng.randrange(400))),
        rng.choice((0, rng.randrange(90))),
    )
    kinds = [
        lambda: message(shell, SEAL, *lengths, key=key),
        lambda: message(shell, OPEN, *lengths),
        lambda: message(shell, OPEN, *lengths, key=key, status=FORGED),
        lambda: message(shell, SEAL, *lengths, cipher=1, status=protocol.NO_CIPHER),
        lambda: message(shell, SYNC, *lengths),
        *[lambda: of_other_sizes(shell, *lengths)] * 2 * HAS_OTHER_SIZES,
        *[lambda: message(shell, CTR, lengths[0], iv=bytes(4) + rng.randbytes(12))] * HAS_CTR,
    ]
    return rng.choice(kinds)()


@cocotb.test
@cocotb.parametrize(
    (("core", "h2c", "c2h"), [("equal", 0, 0), ("faster", 0.5, 0), ("slower", 0.2, 0.7)])
)
async def mixed_jobs(dut, core, h2c, c2h):
    shell = await Shell.start(dut, core)
    shell.stall(h2c, c2h)
    key = shell.key()
    await shell.run([any_message(shell, key) for _ in range(14)])


@cocotb.test
async def a_stalled_reader_fills_every_fifo_and_loses_nothing(dut):
    shell = await Shell.start(dut)
    jobs = [message(shell, SEAL, 4500 * DESIGN.lanes, 700), message(shell, OPEN, 0)]
    shell.c2h.pause = True
    shell.send(protocol.stream(jobs))
    await shell.idle(2500 if DESIGN.architecture == "basic" else 700)
    assert not shell.h2c.idle()
    shell.stall(c2h=0.3)
    await shell.expect(jobs)


@cocotb.test
async def refusals(dut):
    shell = await Shell.start(dut)
    known = [SYNC, SEAL, OPEN, *([CTR, GENERATE] if HAS_CTR else [])]
    operations = sum(1 << operation for operation in known)
    features = (DESIGN.slots > 1) << 26 | HAS_OTHER_SIZES << 27
    assert await shell.read(Register.CAPABILITIES) == operations | features
    unknown = [1, 2, 7] + [CTR] * (not HAS_CTR)
    jobs = [message(shell, operation, 64, status=protocol.NO_OPERATION) for operation in unknown]
    jobs.append(message(shell, OPEN, 70, 9, key=bytes(20), status=protocol.NO_KEY_SIZE))
    jobs.append(message(shell, SEAL, 5, 65, reserved=1, status=protocol.RESERVED_SET))
    bad_tag = protocol.BAD_LENGTH if HAS_OTHER_SIZES else protocol.RESERVED_SET
    for size in (1, 2, 3, 16, 20, 40, 72, 136):
        jobs.append(message(shell, OPEN, 9, reserved=size * TAG_BYTE, status=bad_tag))
    for field in [1 << 27, 1 << 40, 1 << 56] + [COUNTER_BLOCK, 8 * TAG_BYTE] * (
        not HAS_OTHER_SIZES
    ):
        jobs.append(message(shell, SEAL, 9, reserved=field, status=protocol.RESERVED_SET))
    if HAS_CTR:
        near_end = (2**32 - 2).to_bytes(4, "little") + bytes(12)
        jobs.append(message(shell, CTR, 128, iv=near_end))
        jobs += [
            message(shell, CTR, n, iv=near_end, status=protocol.BAD_LENGTH) for n in (129, 192)
        ]
        jobs.append(message(shell, CTR, 1, 1, iv=bytes(16), status=protocol.BAD_LENGTH))
    else:
        jobs.append(shell.job(GENERATE, 100, status=protocol.NO_OPERATION))
    await shell.run([*jobs, message(shell, SEAL, 33, 3)])


@cocotb.test
@cocotb.parametrize((("length", "aad_length"), [(0, 2**31), (2**31, 1)]))
async def lengths_that_cannot_be_framed(dut, length, aad_length):
    shell = await Shell.start(dut)
    header = bytearray(bytes(shell.job(SEAL, 0, aad_length=aad_length)))
    struct.pack_into("<I", header, 12, length)
    struct.pack_into("<I", header, 124, crc32c(header[:124]))
    shell.send(header + bytes(2048))
    await shell.until_sent()
    await shell.expect_silence()
    assert await shell.read(Register.STATUS) >> protocol.FAULT_SHIFT == protocol.AAD_LENGTH


@cocotb.test
async def reset_in_mid_job(dut):
    shell = await Shell.start(dut, "faster")
    key = shell.key()
    for clocks in (30, 90, 140, 260):
        shell.send(protocol.stream([message(shell, SEAL, 300, 20, key=key)] * 2)[:-UNIT])
        await shell.idle(clocks)
        await shell.request_reset()
        await shell.until_sent()
        await shell.until_reset_ends()
        shell.c2h.clear()
        await shell.run([message(shell, OPEN, 20, 1, key=key)])
