"""What docs/protocol.md says that a card makes of any stream. The host's framing is not used."""

import struct
from typing import NamedTuple

from crc32c import crc32c

from fuzz import trivium_state
from rtl.shell import protocol as spec
from support.oracles import xor
from support.stream_oracles import enciphered

LONGEST_GENERATED = 64 << 10  # a longer job is left running, for the reset to end


class Header(NamedTuple):
    magic: bytes = b"CPJB"
    version: int = 1
    operation: int = spec.SYNC
    cipher: int = 0
    key_bytes: int = 0
    job_id: int = 0
    length: int = 0
    iv: bytes = b""
    key: bytes = b""
    tag: bytes = b""
    aad_length: int = 0
    reserved: int = 0

    def __bytes__(self):
        body = _HEADER.pack(*self)
        return body + crc32c(body).to_bytes(4, "little")

    @property
    def padded(self):
        return self.length + -self.length % spec.UNIT


_HEADER = struct.Struct("<4s4B2I16s64s16sIQ")


class Reply(NamedTuple):
    operation: int
    status: int
    payload: bytes
    trailer_start: bytes  # up to the stamps
    free_bytes: int = 0  # of padding, which after stolen ciphertext may be anything

    def filled_in(self, received):
        """With what the protocol leaves open taken from the reply that came."""
        payload, start, end = self.payload, self.trailer_start, len(self.payload)
        if self.free_bytes:
            payload = payload[: -self.free_bytes] + received[end - self.free_bytes : end]
            start = start[:-4] + crc32c(payload).to_bytes(4, "little")
        return payload + start + received[-40:-24] + bytes(24)


class Prediction(NamedTuple):
    replies: list[Reply]
    fault: int = 0
    unfinished: bytes | None = None  # the most that a job whose input stops short may send


def predict(stream, image):
    replies, at = [], 0
    while len(raw := stream[at : at + spec.HEADER_BYTES]) == spec.HEADER_BYTES:
        header = Header(*_HEADER.unpack_from(raw))
        if fault := _fault(header, raw):
            return Prediction(replies, fault)
        at += spec.HEADER_BYTES
        generated = header.operation == spec.GENERATE
        if generated and header.padded > LONGEST_GENERATED:
            return Prediction(replies, unfinished=b"")
        taken = bytes(header.padded) if generated else stream[at : at + header.padded]
        at += 0 if generated else header.padded
        design = _judge_of(header, image)
        if design.slots > 1:  # any slot may be named, and none changes a result
            header = header._replace(reserved=header.reserved & ~(0xFF << spec.KEY_SLOT_SHIFT))
        status = _status(header, design)
        given = bytes(len(taken)) if status else _output(header, design, taken)
        if len(taken) < header.padded:
            return Prediction(replies, unfinished=given)
        fields = header.operation, status, header.job_id, header.length
        trailer = struct.pack("<4s3Bx4I", b"CPTR", 1, *fields, crc32c(taken), crc32c(given))
        free = header.padded - header.length if _steals(header) and not status else 0
        replies.append(Reply(header.operation, status, b"" if generated else given, trailer, free))
    return Prediction(replies)


def _judge_of(header, image):
    named = (part for part in image.parts if spec.CIPHER_CODES[part.cipher.name] == header.cipher)
    return next(named, image.parts[0])


def _is_xts(header):
    return spec.MODES.get(header.operation) == "xts"


def _steals(header):
    return _is_xts(header) and header.length % 16


def _fault(header, raw):
    faults = {
        spec.BAD_MAGIC: header.magic != b"CPJB",
        spec.BAD_VERSION: header.version != 1,
        spec.BAD_CRC: bytes(header) != raw,
        spec.AAD_LENGTH: header.aad_length,
    }
    return next((fault for fault, applies in faults.items() if applies), 0)


def adding_operation(design):
    """The one that adds a key stream to a payload."""
    return spec.STREAM if design.cipher.kind == "stream" else spec.CTR


def _status(header, design):
    known = (0xFF * spec.STATE_UNIT | spec.RESUME) * design.core.is_resumable
    if _is_xts(header) and "xts" in design.modes:
        known = spec.SECTOR_BYTES | spec.COUNTS_CHUNKS
    if header.reserved & ~known:
        return spec.RESERVED_SET
    if header.operation == spec.SYNC:
        return spec.DONE
    knows = spec.MODES.get(header.operation) in design.modes
    key_bits = header.key_bytes * (4 if _is_xts(header) else 8)
    refusals = {
        spec.NO_OPERATION: not knows and header.operation not in spec.operations_of(design),
        spec.NO_CIPHER: header.cipher != spec.CIPHER_CODES[design.cipher.name],
        spec.NO_KEY_SIZE: key_bits not in design.key_bits,
        spec.NO_INVERSE: header.operation in spec.INVERSE and not design.decrypt,
        spec.BAD_LENGTH: _has_a_bad_length(header, design),
    }
    return min((status for status, applies in refusals.items() if applies), default=spec.DONE)


def _has_a_bad_length(header, design):
    if spec.MODES.get(header.operation) in ("ecb", "cbc"):
        return header.length % design.cipher.block_bytes
    if _is_xts(header):
        size = header.reserved & spec.SECTOR_BYTES
        return size not in (0, *spec.SECTORS) or 0 < header.length % (size or 2**32) < 16
    if design.cipher.name == "chacha20-poly1305":
        return int.from_bytes(header.iv[:4], "little") + header.padded // spec.UNIT > 2**32
    can_carry = header.length >= spec.UNIT and header.operation != spec.GENERATE
    return header.reserved not in (0, *[spec.STATE_UNIT, spec.STATE_UNIT | spec.RESUME] * can_carry)


def _trivium_output(header, taken):
    """A job whose input stops short gives no state."""
    state, data = trivium_state.set_up(header.key[:10], header.iv[:10]), taken
    if header.reserved & spec.STATE_UNIT:
        data = taken[spec.UNIT :]
    if header.reserved & spec.RESUME:
        state = taken[: spec.UNIT]
    output = xor(data, trivium_state.run(state, len(data))[0])
    if header.reserved and len(taken) == header.padded:
        output += trivium_state.run(state, (header.length // spec.UNIT - 1) * spec.UNIT)[1]
    return output


def _output(header, design, data):
    if header.operation == spec.SYNC or not data:
        return bytes(len(data))
    if design.cipher.name == "trivium":
        return _trivium_output(header, data)
    if design.engine == "stream":
        return enciphered(design.cipher.name, header.key[: header.key_bytes], header.iv, data)
    operation = spec.CTR if header.operation == spec.GENERATE else header.operation
    key, iv = header.key[: header.key_bytes], header.iv[: design.cipher.block_bytes]
    given = data[: header.length] if _steals(header) and len(data) == header.padded else data
    output = spec.in_a_mode(design.cipher.name, operation, key, iv, given, header.reserved)
    return output.ljust(len(data), b"\0")
