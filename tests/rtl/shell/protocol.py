"""docs/protocol.md and docs/registers.md, written out again so that nothing comes from the host."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from crc32c import crc32c

from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.modes.suites import find_suite
from support import mode_oracles
from support.oracles import reference

UNIT = 64
HEADER_BYTES = 128
SYNC, ECB_ENCRYPT, ECB_DECRYPT, CTR, GENERATE, SEAL, OPEN = range(7)
CBC_ENCRYPT, CBC_DECRYPT, CFB_ENCRYPT, CFB_DECRYPT, OFB, XTS_ENCRYPT, XTS_DECRYPT = range(7, 14)
STREAM, UNASSIGNED = 14, 15
# The operations that put a payload through a block cipher.
MODES = {ECB_ENCRYPT: "ecb", ECB_DECRYPT: "ecb", CTR: "ctr", CBC_ENCRYPT: "cbc", CBC_DECRYPT: "cbc"}
MODES |= {
    CFB_ENCRYPT: "cfb",
    CFB_DECRYPT: "cfb",
    OFB: "ofb",
    XTS_ENCRYPT: "xts",
    XTS_DECRYPT: "xts",
}
INVERSE = {ECB_DECRYPT, CBC_DECRYPT, XTS_DECRYPT}  # these need the inverse cipher
DECRYPTING = INVERSE | {CFB_DECRYPT}
CIPHER_CODES = {"aes": 1, "serpent": 2, "twofish": 3, "rc6": 4, "3des": 5}
CIPHER_CODES |= {"chacha20-poly1305": 6, "aes-gcm": 7, "present": 8, "klein": 9, "led": 10}
CIPHER_CODES |= {"mcrypton": 11, "mini-aes": 12, "noekeon": 13, "prince": 14}
CIPHER_CODES |= {"grain-v1": 15, "grain-128": 16, "trivium": 17, "mickey-128": 18}
CIPHER_CODES |= {"f-fcsr-h": 19, "salsa20": 20, "sosemanuk": 21, "phelix": 22}
DONE, NO_OPERATION, NO_CIPHER, NO_KEY_SIZE, NO_INVERSE, BAD_LENGTH, RESERVED_SET, FORGED = range(8)
BAD_MAGIC, BAD_VERSION, BAD_CRC, AAD_LENGTH, PARTIAL_BEAT, ABANDONED = range(1, 7)

RESET, FLUSH = 1, 2  # of the control register
RESETTING, FLUSHING, DRAINING = 1, 2, 4  # of the status register
FAULT_SHIFT = 8
# In a job's `reserved`: a count of 1 in the byte of state units, and the bit for resuming.
STATE_UNIT, RESUME = 1 << 16, 1 << 24
SECTOR_BYTES, COUNTS_CHUNKS = 0xFFFF, 1 << 25  # and XTS's two fields there
KEY_SLOT_SHIFT = 32  # and the byte of the key slot
CHUNK = 512  # its smallest sector
SECTORS = tuple(CHUNK << n for n in range(4))


def operations_of(design):
    """Those that one cipher's design can do."""
    others = {"ctr": [GENERATE], "chacha20": [CTR, GENERATE]}
    found = {SYNC, *(each for mode in design.modes for each in others.get(mode, ()))}
    found |= {operation for operation, mode in MODES.items() if mode in design.modes}
    if design.engine == "aead":
        found |= {SEAL, OPEN}
    elif design.cipher.kind == "stream":
        found |= {STREAM, GENERATE}
    return found if design.decrypt else found - INVERSE


def capabilities_of(design):
    features = ("xts" in design.modes) << 24 | design.core.is_resumable << 25
    features |= (design.slots > 1) << 26 | ("gcm" in design.modes) << 27
    return features | sum(1 << operation for operation in operations_of(design))


def resources_of(design):
    """But for the count of further ciphers."""
    return design.slots * (design.slots > 1) | design.core.is_resumable << 16


def sectors_of(reserved):
    """An XTS job's sector size and the step of its tweak, if it has sectors."""
    size = reserved & SECTOR_BYTES
    return (size, size // CHUNK if reserved & COUNTS_CHUNKS else 1) if size else None


def in_a_mode(cipher, operation, key, iv, data, reserved):
    """The output that outside libraries give. The catalogue only names the suite for them."""
    mode = MODES[operation]
    name = ciphers()[cipher].key(len(key) * (4 if mode == "xts" else 8)).name
    suite, iv = find_suite(f"{name}-{mode}"), None if mode == "ecb" else iv
    decrypt = operation in DECRYPTING
    return mode_oracles.enciphered(suite, key, iv, data, decrypt, sectors_of(reserved))


class Register(IntEnum):
    MAGIC = 0x00
    VERSION = 0x04
    BOARD = 0x08
    BUILD_ID = 0x0C
    CIPHER = 0x10
    PIPELINE = 0x14
    WIDTHS = 0x18
    BUS_KHZ = 0x1C
    CORE_KHZ = 0x20
    TIMING_128 = 0x24
    TIMING_192 = 0x28
    TIMING_256 = 0x2C
    CAPABILITIES = 0x30
    RESOURCES = 0x34
    CONTROL = 0x40
    STATUS = 0x44
    SCRATCH = 0x48
    MEASURED_LATENCY = 0x4C
    JOBS = 0x50
    BYTES_IN = 0x60  # from here on, 64 bits each
    BYTES_OUT = 0x68
    BUS_CLOCKS = 0x70
    CORE_CLOCKS = 0x78


class Trailer(NamedTuple):
    magic: bytes
    version: int
    operation: int
    status: int
    spare: int
    id: int
    length: int
    crc_in: int
    crc_out: int
    start: int
    end: int
    zeros: bytes

    @property
    def clocks(self):
        return self.end - self.start


@dataclass(frozen=True)
class Job:
    operation: int
    cipher: int
    key: bytes
    iv: bytes
    payload: bytes
    id: int
    status: int = DONE  # that the reply should have
    padding: int = 0
    key_bytes: int | None = None
    magic: bytes = b"CPJB"
    version: int = 1
    tag: bytes = b""
    aad_length: int = 0
    reserved: int = 0

    @property
    def padded(self):
        """As it is in the stream. A generate job's `payload` only gives its length."""
        if self.operation == GENERATE:
            return b""
        return self.payload + bytes([self.padding]) * (-len(self.payload) % UNIT)

    @property
    def reply_bytes(self):
        return len(self.padded) + UNIT

    def __bytes__(self):
        key_bytes = len(self.key) if self.key_bytes is None else self.key_bytes
        header = struct.pack(
            "<4s4BII16s64s16sIQ",
            *(self.magic, self.version, self.operation, self.cipher, key_bytes),
            *(self.id, len(self.payload), self.iv, self.key, self.tag),
            *(self.aad_length, self.reserved),
        )
        return header + struct.pack("<I", crc32c(header)) + self.padded

    def answer(self, cipher):
        iv = self.iv if self.operation == CTR else None
        decrypt = self.operation == ECB_DECRYPT
        return reference(cipher, self.key, self.payload, iv=iv, decrypt=decrypt)

    def judge(self, reply, cipher):
        """Check all of a reply but its stamps and its padding, and return its trailer."""
        body = reply[:-UNIT]
        trailer = Trailer(*struct.unpack("<4s4B4I2Q24s", reply[-UNIT:]))
        taken, given = self.padded, body
        if self.operation == GENERATE:
            taken = given = bytes(len(self.payload) + -len(self.payload) % UNIT)
            if self.status == DONE and taken:
                given = reference(cipher, self.key, taken, iv=self.iv)
        assert trailer == Trailer(
            *(b"CPTR", 1, self.operation, self.status, 0, self.id, len(self.payload)),
            *(crc32c(taken), crc32c(given), trailer.start, trailer.end, bytes(24)),
        )
        if self.status != DONE or self.operation == SYNC:
            assert body == bytes(len(body))
        elif body:
            assert body[: len(self.payload)].hex() == self.answer(cipher).hex(), self
        return trailer


def stream(jobs):
    return b"".join(map(bytes, jobs))
