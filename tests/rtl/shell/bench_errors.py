"""Refused jobs, lost framing and the ways back from it."""

from dataclasses import replace

import cocotb

from rtl.shell import protocol
from rtl.shell.driver import BEAT_BYTES, BLOCK_BYTES, DESIGN, MORE_THAN_FITS, WHOLE_BEAT, Shell
from rtl.shell.protocol import (
    BAD_LENGTH,
    DRAINING,
    ECB_DECRYPT,
    ECB_ENCRYPT,
    FAULT_SHIFT,
    FLUSHING,
    HEADER_BYTES,
    NO_CIPHER,
    NO_INVERSE,
    NO_KEY_SIZE,
    NO_OPERATION,
    RESERVED_SET,
    UNASSIGNED,
    UNIT,
    Register,
    stream,
)


def refused_jobs(shell):
    job, own = shell.job, protocol.CIPHER_CODES[DESIGN.cipher.name]
    for operation in (5, 14, UNASSIGNED, 0x81, 0xFF):  # 5 and 14 are for other engines
        yield job(operation, status=NO_OPERATION)
    for cipher in (0, own + 1, own | 0x80):
        yield job(length=0, cipher=cipher, status=NO_CIPHER)
    for size in (
        0,
        17,
        64,
        0x90,
        *(bits // 8 for bits in (64, 80, 96, 128, 192, 256) if bits not in DESIGN.key_bits),
    ):
        yield job(length=5, key_bytes=size, status=NO_KEY_SIZE)
    for length in (1, BLOCK_BYTES // 2, UNIT + BLOCK_BYTES - 1):
        yield job(ECB_ENCRYPT, length, status=BAD_LENGTH)
    for bit in (0, 16, 24, 40, 63):  # 16 and 24 ask for a stream's state
        yield job(length=130, reserved=1 << bit, status=RESERVED_SET)
    if DESIGN.slots == 1:
        yield job(reserved=1 << protocol.KEY_SLOT_SHIFT, status=RESERVED_SET)
    if not DESIGN.decrypt:
        yield job(ECB_DECRYPT, status=NO_INVERSE)

    # Several apply.
    yield job(UNASSIGNED, 1, cipher=0, key_bytes=0, reserved=1, status=RESERVED_SET)
    yield job(UNASSIGNED, 1, cipher=0, key_bytes=0, status=NO_OPERATION)
    yield job(ECB_DECRYPT, 1, cipher=0, key_bytes=0, status=NO_CIPHER)
    yield job(ECB_DECRYPT, 1, key_bytes=0, status=NO_KEY_SIZE)
    yield job(ECB_DECRYPT, 1, status=BAD_LENGTH if DESIGN.decrypt else NO_INVERSE)
    yield shell.sync(reserved=1, status=RESERVED_SET)


@cocotb.test
async def refused_jobs_get_zeros_and_a_status(dut):
    shell = await Shell.start(dut)
    shell.stall(0.2, 0.2)
    key = shell.key()
    jobs = [shell.job(key=key)]
    for refused in (*refused_jobs(shell), shell.sync(100)):
        jobs += [refused, shell.job(key=key)]
    # The key of a refused job was never loaded.
    jobs += [refused := shell.job(ECB_ENCRYPT, 1, status=BAD_LENGTH), shell.job(key=refused.key)]
    await shell.run(jobs)
    assert await shell.read(Register.STATUS) == 0


def flip(job, bit):
    data = bytearray(bytes(job))
    data[bit // 8] ^= 1 << bit % 8
    return bytes(data)


def broken_jobs(shell):
    job = shell.job(length=3 * UNIT)
    yield protocol.BAD_MAGIC, bytes(replace(job, magic=b"CPJb"))
    yield protocol.BAD_MAGIC, bytes(HEADER_BYTES)
    yield protocol.BAD_VERSION, bytes(replace(job, version=0x81))
    yield protocol.BAD_VERSION, flip(job, 8 * 4)  # another version may have its CRC elsewhere
    yield protocol.AAD_LENGTH, bytes(replace(job, aad_length=1 << 31))
    yield protocol.BAD_CRC, flip(job, 8 * 15 + 7)  # the length now reads 2 GiB
    yield protocol.BAD_CRC, flip(job, 8 * 112)  # an AAD length that was never meant
    yield protocol.BAD_CRC, flip(shell.job(length=0), 8 * HEADER_BYTES - 1)


async def expect_fault(shell, fault):
    await shell.until_sent()
    await shell.expect_silence()
    assert await shell.read(Register.STATUS) == fault << FAULT_SHIFT | DRAINING


@cocotb.test
async def a_broken_header_is_a_fault_until_reset(dut):
    shell = await Shell.start(dut)
    for fault, broken in broken_jobs(shell):
        earlier = shell.mixed_jobs(2, longest=UNIT)
        shell.send(stream(earlier) + broken + stream([shell.job(), shell.sync()]))
        await shell.expect(earlier)
        await expect_fault(shell, fault)
        assert await shell.read(Register.JOBS) == len(earlier)
        await shell.reset()
        assert await shell.read(Register.STATUS) == 0
    await shell.run([shell.job()])


@cocotb.test
async def a_fault_drains_input_while_replies_wait(dut):
    shell = await Shell.start(dut, "slower")
    shell.c2h.pause = True
    earlier = [shell.job()]
    data = stream(earlier) + bytes(shell.job(length=MORE_THAN_FITS, version=2))
    shell.send(data)
    await shell.until_sent()
    assert await shell.read(Register.BYTES_IN) == len(data)
    shell.c2h.pause = False
    await shell.expect(earlier)
    await expect_fault(shell, protocol.BAD_VERSION)

    shell.send(bytes(BEAT_BYTES), tkeep=1)
    await expect_fault(shell, protocol.BAD_VERSION)


@cocotb.test
async def a_partial_beat_is_a_fault_until_reset(dut):
    shell = await Shell.start(dut)
    for tkeep, at in ((WHOLE_BEAT >> 1, 0), (WHOLE_BEAT - 1, HEADER_BYTES), (0, UNIT)):
        earlier, cut = [shell.job()], stream([shell.job(), shell.sync()])
        shell.send(stream(earlier) + cut[:at])
        shell.send(cut[at : at + BEAT_BYTES], tkeep=tkeep)
        shell.send(cut[at:] + bytes(MORE_THAN_FITS if at == 0 else 0))
        await shell.expect(earlier)
        await expect_fault(shell, protocol.PARTIAL_BEAT)
        await shell.reset()
    await shell.run([shell.job()])


@cocotb.test
@cocotb.parametrize(blocked=[False, True])
async def flush_reset_and_sync_take_a_card_over(dut, blocked):
    """The last user left in mid-job, with a write and perhaps a reply stuck."""
    shell = await Shell.start(dut, "faster")
    shell.c2h.pause = blocked
    abandoned = shell.job(length=MORE_THAN_FITS)
    shell.send(bytes(abandoned))
    await shell.until(lambda: dut.m_axis_c2h_tvalid.value, "the reply to start")

    await shell.write(Register.CONTROL, protocol.FLUSH)
    await shell.until_sent()
    assert await shell.read(Register.STATUS) == FLUSHING | DRAINING
    shell.stall(c2h=0.3)
    shell.send(bytes(shell.sync()))
    await shell.idle(200)
    data, lasts = await shell.receive_waiting()
    replied = await shell.read(Register.BYTES_OUT)
    assert 0 < replied < len(data)
    assert data[:replied] == abandoned.answer(DESIGN.cipher.name)[:replied]
    assert data[replied:] == bytes(len(data) - replied)
    assert lasts == list(range(replied + BEAT_BYTES, len(data) + 1, BEAT_BYTES))

    await shell.reset()
    assert await shell.read(Register.STATUS) == 0
    filler, _ = await shell.receive_waiting()
    assert not any(filler)
    await shell.run([shell.sync(), shell.job()])
