"""A card in software, for tests of what the host asks of a card and how it takes each answer.

It follows docs/protocol.md, with `cryptography` for AES and ChaCha20. It notes all that it is
asked, and a test can make it slow, stuck or wrong. What the RTL does is tested elsewhere.
"""

import contextlib
import struct
import threading
from collections import Counter
from typing import NamedTuple

import pytest
from crc32c import crc32c
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

import cipherpipe
from cipherpipe.catalogue.designs import find_design
from cipherpipe.modes.mode import Operation
from cipherpipe.shell.registers import Register

_HEADER = struct.Struct("<4sBBBBII16s64s16sI4xB7x")
_RESET, _FLUSH = 1, 2
_TIMEOUT_SECONDS = 20  # only a test that fails waits so long


class Job(NamedTuple):
    operation: Operation
    key: bytes
    iv: bytes
    aad: bytes
    data: bytes
    slot: int = 0


def identity_registers(design):
    values = design.shell_parameters
    pipeline = design.unroll, design.stages, design.lanes, design.core_number
    cipher = values["Cipher"], values["KeySizes"], design.decrypt
    return Counter(
        {
            Register.MAGIC: 0x43504950,
            Register.VERSION: 1,
            Register.CIPHER: int.from_bytes(bytes(cipher), "little"),
            Register.PIPELINE: int.from_bytes(bytes(pipeline), "little"),
            Register.WIDTHS: design.cipher.block_bits << 16 | design.bus_bits,
            Register.CAPABILITIES: (design.slots > 1) << 26,
            Register.RESOURCES: design.slots * (design.slots > 1),
        }
    )


class ModelCard:
    name = "the model"

    def __init__(self, design="aes-mixed", chunk_bytes=1024):
        self.design, self.chunk_bytes = find_design(design), chunk_bytes
        self.registers = identity_registers(self.design)
        self.events, self.jobs = [], []
        self.computes = lambda job, output: output  # before the CRC, so that only a check sees it
        self.delivers = lambda reply: reply  # after the CRC, as on the wire
        self.is_slow = False  # a read ends only after the host has polled the status
        self.is_stuck = False  # no transfer ends until a flush
        self.flushes_to_ignore = 0
        self.output = bytearray()
        self._input, self._given = bytearray(), 0
        self._polls, self._flushing = 0, False
        self._change = threading.Condition()

    def forget(self):
        self.events.clear()
        self.jobs.clear()

    def read_register(self, offset):
        with self._change:
            self._polls += 1
            self._change.notify_all()
            return self.registers[offset]

    def write_register(self, offset, value):
        with self._change:
            if offset != Register.CONTROL:
                self.registers[offset] = value
            elif value == _RESET:
                self.events.append("reset")
                self.output, self._input, self._given = bytearray(), bytearray(), 0
                self._flushing = False
            elif value == _FLUSH and self.flushes_to_ignore:
                self.flushes_to_ignore -= 1
            elif value == _FLUSH:
                self.events.append("flush")
                self._flushing = True
            self._change.notify_all()

    def send(self, data):
        with self._change:
            self.events.append("send")
            self._wait(lambda: not self.is_stuck)
            if not self._flushing:
                self._input += data
                while len(self._input) >= _HEADER.size and self._work():
                    pass
            self._change.notify_all()
        return len(data)

    def receive(self, into):
        with self._change:
            polls = self._polls
            self._wait(lambda: not self.is_slow or self._polls > polls)
            self._wait(lambda: len(self.output) >= len(into))
            into[:] = self.output[: len(into)].ljust(len(into), b"\0")
            del self.output[: len(into)]
        return len(into)

    def close(self):
        self.events.append("close")

    def _wait(self, until):
        if not self._change.wait_for(lambda: self._flushing or until(), _TIMEOUT_SECONDS):
            self.events.append("time-out")
            raise cipherpipe.DeviceError("a DMA call timed out")

    def _work(self):
        """Answer as much of the oldest job as has come, and return whether that was all of it."""
        fields = _HEADER.unpack_from(self._input)
        operation, _, key_bytes, job_id, length, iv, key, claimed, aad_length, slot = fields[2:]
        start = _HEADER.size + aad_length + -aad_length % 64
        end = start + length + -length % 64
        taken = bytes(self._input[_HEADER.size : end])
        data = bytes(self._input[start : start + length])
        job = Job(Operation(operation), key[:key_bytes], iv, taken[:aad_length], data, slot)
        computed = self.computes(job, self._compute(job))
        payload, tag = computed[: len(data)], computed[len(data) :].ljust(16, b"\0")
        if len(self._input) < end:
            self.output += payload[self._given :]
            self._given = len(payload)
            return False

        status = 0
        if operation == Operation.OPEN and tag != claimed:
            status, tag = 7, bytes(16)
        payload = payload.ljust(end - start, b"\0")
        fields = operation, status, job_id, length, crc32c(taken), crc32c(payload)
        tag_check = bytes(a ^ b for a, b in zip(tag[:8], tag[8:], strict=True))
        trailer = struct.pack("<4s3Bx4I16x", b"CPTR", 1, *fields) + tag + tag_check
        self.output += self.delivers(payload[self._given :] + trailer)
        self.jobs.append(job)
        self._input, self._given = self._input[end:], 0
        return True

    def _compute(self, job):
        """The output, and after it an AEAD's true tag."""
        is_chacha = self.design.cipher.name == "chacha20-poly1305"
        match job.operation:
            case Operation.SYNC:
                return b""
            case Operation.ECB_ENCRYPT:
                return Cipher(algorithms.AES(job.key), modes.ECB()).encryptor().update(job.data)
            case Operation.ECB_DECRYPT:
                return Cipher(algorithms.AES(job.key), modes.ECB()).decryptor().update(job.data)
            case Operation.CTR if is_chacha:
                stream = Cipher(algorithms.ChaCha20(job.key, job.iv), None)
                return stream.encryptor().update(job.data)
            case Operation.CTR:
                stream = Cipher(algorithms.AES(job.key), modes.CTR(job.iv))
                return stream.encryptor().update(job.data)
        aead = (ChaCha20Poly1305 if is_chacha else AESGCM)(job.key)
        sealed = aead.encrypt(job.iv[:12], job.data, job.aad)
        if job.operation == Operation.SEAL:
            return sealed
        plaintext = sealed[:-16]  # both AEADs add a key stream
        return plaintext + aead.encrypt(job.iv[:12], plaintext, job.aad)[-16:]


@contextlib.contextmanager
def standing_in(model):
    """Yield the name of a device that is this model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cipherpipe.device.device.SimulatedTransport", lambda _design: model)
        yield f"sim:{model.design.name}"


@contextlib.contextmanager
def opened(design="aes-mixed", chunk_bytes=1024, kind=ModelCard):
    """A Card that has passed its exam, and the model behind it with nothing noted yet."""
    model = kind(design, chunk_bytes)
    with standing_in(model) as device, cipherpipe.open(device) as card:
        card.info()
        model.forget()
        yield card, model


def with_a_bit_flipped(data, at=0):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


@contextlib.contextmanager
def refused(error, message):
    """As pytest.raises, for the whole of a message."""
    with pytest.raises(error) as caught:
        yield
    assert str(caught.value) == message
