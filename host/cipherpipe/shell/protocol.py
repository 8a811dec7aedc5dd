"""Job headers and reply trailers, as docs/protocol.md lays them out."""

import struct
from typing import NamedTuple

from cipherpipe.modes.mode import Operation
from cipherpipe.native import crc32c
from cipherpipe.shell.registers import EXPECTED_VERSION_PROTOCOL as VERSION

UNIT_BYTES = 64
HEADER_BYTES = 128
TRAILER_BYTES = 64
HEADER_MAGIC = b"CPJB"
TRAILER_MAGIC = b"CPTR"

_HEADER_BODY = struct.Struct("<4sBBBBII16s64s16sIHBBBxBx")
_CRC = struct.Struct("<I")
_TRAILER = struct.Struct("<4sBBBxIIIIQQ16s8s")


REFUSALS = {
    1: "it does not know the operation",
    2: "it holds another cipher",
    3: "it lacks this key size",
    4: "it lacks the inverse cipher",
    5: "the length does not suit the operation",
    6: "a reserved field is not zero",
}
FORGED = 7  # a status too: the tag does not match


class Trailer(NamedTuple):
    magic: bytes
    version: int
    operation: int
    status: int
    job_id: int
    length: int
    crc_in: int
    crc_out: int
    start_clock: int
    end_clock: int
    tag: bytes
    tag_check: bytes

    @property
    def new_tag(self) -> bytes:
        """The tag of a message that was sealed, and otherwise nothing."""
        return self.tag if self.operation == Operation.SEAL else b""

    def cut_to(self, short_tag: int) -> "Trailer":
        """Without the zeros that follow a short tag."""
        return self._replace(tag=self.tag[:short_tag]) if short_tag else self

    def answers(self, operation: Operation, job_id: int, length: int) -> bool:
        found = self.magic, self.version, self.operation, self.job_id, self.length
        return found == (TRAILER_MAGIC, VERSION, operation, job_id, length)


def padded(length: int) -> int:
    return -(-length // UNIT_BYTES) * UNIT_BYTES


def write_header(
    into: memoryview,
    operation: Operation,
    job_id: int,
    length: int = 0,
    cipher: int = 0,
    key: bytes = b"",
    iv: bytes = b"",
    tag: bytes = b"",
    aad_length: int = 0,
    state_bytes: int = 0,
    resume: bool = False,
    sector_bytes: int = 0,
    counts_chunks: bool = False,
    counter_block: bool = False,
    short_tag: int = 0,
    slot: int = 0,
) -> None:
    lead = HEADER_MAGIC, VERSION, operation, cipher, len(key), job_id, length
    flags = resume | counts_chunks << 1 | counter_block << 2
    extension = sector_bytes, state_bytes // UNIT_BYTES, flags, slot, short_tag
    _HEADER_BODY.pack_into(into, 0, *lead, iv, key, tag, aad_length, *extension)
    _CRC.pack_into(into, _HEADER_BODY.size, crc32c(into[: _HEADER_BODY.size]))


def read_trailer(data: bytes | memoryview, offset: int = 0) -> Trailer:
    return Trailer._make(_TRAILER.unpack_from(data, offset))
