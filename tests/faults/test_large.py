"""Offsets, lengths and counters past 32 bits.

4 GiB would take the RTL a quarter of an hour. So it gets the far offsets and the start of the
longest jobs, and the long streams go to a card in software, which tests the host alone.
"""

import fcntl
import itertools
import os
import queue
from dataclasses import replace

import pytest
from crc32c import crc32c
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import cipherpipe
from cipherpipe.catalogue.designs import find_design
from cipherpipe.device import device
from cipherpipe.modes.mode import Operation
from cipherpipe.shell import control, job, protocol
from cipherpipe.shell.protocol import HEADER_BYTES, TRAILER_BYTES
from cipherpipe.shell.registers import Register
from cipherpipe.transport.dma import DmaThread, allocate
from cipherpipe.transport.sim import model
from cipherpipe.transport.sim.transport import SimulatedTransport
from faults.forked import PATIENCE, Command
from faults.rigs import CHUNK
from support.suites import keyed, noise

CTR, ECB = keyed("aes-128-ctr"), keyed("aes-128-ecb")


def at_offset(case, offset, data):
    counter = (int.from_bytes(case.iv) + offset // 16) % 2**128
    skip = offset % 16
    return replace(case, iv=counter.to_bytes(16)).raw(bytes(skip) + data)[skip:]


@pytest.mark.parametrize("iv", [bytes(16), b"\xff" * 12 + bytes(4)], ids=["zeros", "wrapping"])
def test_a_stream_crosses_each_boundary_on_the_rtl(rig, rng, tally, iv):
    """At 2^36 bytes the count of blocks passes 2^32. The input is the far end of a sparse file."""
    case, data = replace(CTR, iv=iv), noise(3 * CHUNK)
    with cipherpipe.open() as card:
        for bits in (31, 32, 33, 35, 36, 63, 64):
            offset = 2**bits - rng.randrange(1, 2 * CHUNK)
            context = card.encryptor(case.name, case.key, iv=iv, offset=offset)
            assert context.update(data[:999]) + context.update(data[999:]) == at_offset(
                case, offset, data
            )
            tally["offset across 2^31 to 2^64", "right"] += 1
    with rig.plain.open("w+b", 0) as file:
        offset = file.seek(2**32 - 1001)
        os.pwrite(file.fileno(), data, offset)
        arguments = "decrypt", *case.arguments, "--offset", offset
        ending = Command(*arguments, stdin=file.fileno()).finish()
    assert ending == (0, [], at_offset(case, offset, data))


def test_job_ids_wrap(rig, monkeypatch):
    monkeypatch.setattr(job, "_job_numbers", itertools.count(2**32 - 3))
    with cipherpipe.open() as card:
        assert card.encrypt(ECB.name, ECB.key, noise(6 * CHUNK)) == ECB.raw(noise(6 * CHUNK))


def test_the_rtl_heeds_every_high_bit_of_a_length(tally):
    """One that dropped a bit would end the job after 64 bytes, or at once."""
    card, sender = SimulatedTransport(find_design("aes-mixed")), DmaThread("sender")
    request, reply = allocate(HEADER_BYTES + 8192), allocate(4096)
    for length in (*(2**bit + 64 for bit in range(16, 32)), 2**32 - 64, 2**32 - 1):
        control.reset(card)
        protocol.write_header(request, Operation.CTR, 1, length, 1, CTR.key, CTR.iv)
        sent = sender.submit(lambda: card.send(request), [])
        assert card.receive(reply) == len(reply)
        control.flush(card)
        sent.wait()
        assert reply == CTR.raw(bytes(len(reply)))
        tally["start of a job of up to 2^32 - 1", "right"] += 1
    sender.stop()
    card.close()


@pytest.mark.parametrize("reads_before_the_carry", range(5))
def test_a_counter_is_read_across_its_carry(reads_before_the_carry):
    class Counting:
        values = itertools.count(start := 2**32 - reads_before_the_carry)

        def read_register(self, offset):
            return next(self.values) >> 8 * (offset - Register.BYTES_IN_LOW) & 0xFFFFFFFF

    assert 0 <= control.read_counter(Counting(), Register.BYTES_IN_LOW) - Counting.start < 4


class SoftwareCard(SimulatedTransport):
    """OpenSSL's AES behind the job protocol. Only its registers are the RTL's."""

    # It knows only CTR and ECB, and the exam asks for every mode that the registers show.
    DESIGN = "aes-mixed-nocbc-nocfb-noofb-noxts"
    chunk_bytes = 4 << 20

    def __init__(self, design):
        super().__init__(design)
        self._replies = queue.SimpleQueue()

    def send(self, data):
        at, replies = 0, []
        while at < len(data):
            header, at = bytes(data[at : at + HEADER_BYTES]), at + HEADER_BYTES
            payload = data[at : at + protocol.padded(int.from_bytes(header[12:16], "little"))]
            replies += self._answer(header, payload)
            at += len(payload)
        self._replies.put(b"".join(replies))
        return len(data)

    def receive(self, into):
        into[:] = self._replies.get(timeout=PATIENCE)
        return len(into)

    def _answer(self, header, payload):
        output, operation = b"", header[5]
        if operation != Operation.SYNC:
            mode = modes.CTR(header[16:32]) if operation == Operation.CTR else modes.ECB()
            cipher = Cipher(algorithms.AES(header[32 : 32 + header[7]]), mode)
            way = cipher.decryptor if operation == Operation.ECB_DECRYPT else cipher.encryptor
            output = way().update(payload)
        crcs = b"".join(crc32c(each).to_bytes(4, "little") for each in (payload, output))
        trailer = b"CPTR" + header[4:6] + bytes(2) + header[8:16] + crcs
        return output, trailer.ljust(TRAILER_BYTES, b"\0")


@pytest.mark.soak
@pytest.mark.parametrize("case", [CTR, ECB], ids=["ctr", "ecb"])
def test_the_command_streams_more_than_4_gib(tmp_path, monkeypatch, tally, case):
    """Judged by one unbroken stream of OpenSSL's, and at the end by the other libraries too."""
    model.build(find_design(SoftwareCard.DESIGN))  # or the command would announce the build
    monkeypatch.setattr(device, "SimulatedTransport", SoftwareCard)
    start, end = 2**32 - 1024, noise(5001)
    (drain, their_output), total = os.pipe(), 0
    fcntl.fcntl(drain, fcntl.F_SETPIPE_SZ, 1 << 20)
    with (tmp_path / "plain").open("w+b") as plain:
        os.pwrite(plain.fileno(), end, start)
        files = "-i", plain.name, "--device", f"sim:{SoftwareCard.DESIGN}"
        running = Command("encrypt", *case.arguments, *files, stdout=their_output)
        os.close(their_output)
        mode = modes.CTR(case.iv) if case.iv else modes.ECB()
        oracle = Cipher(algorithms.AES(case.key), mode).encryptor()
        with os.fdopen(drain, "rb") as sealed:
            while total < start:
                size = min(1 << 20, start - total)
                matches = sealed.read(size) == oracle.update(bytes(size))
                assert matches, total
                total += size
            last = sealed.read()
    assert running.finish()[:2] == (0, [])
    assert last == (at_offset(case, start, end) if case.iv else case.file(end))
    tally["stream of over 4 GiB", "right"] += 1
