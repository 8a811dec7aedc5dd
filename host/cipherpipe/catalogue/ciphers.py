"""The ciphers, as each hw/ciphers/NAME/cipher.toml describes its own.

docs/adding-a-cipher.md explains the keys of that file, which are the fields here.
"""

import functools
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from cipherpipe.errors import UsageError
from cipherpipe.files.paths import HW
from cipherpipe.files.small_files import decode

FOLDER = HW / "ciphers"
TAG_BYTES = 16  # as a trailer holds it
TWO_CORE_MODE = "xts"
OPTIONAL_MODES = "cbc", "cfb", "ofb", TWO_CORE_MODE  # by their bits in the shell's Modes

Count = Annotated[int, Meta(ge=1, le=255)]  # as a register holds it
Stages = Annotated[int, Meta(ge=0, le=255)]
Slots = Annotated[int, Meta(ge=1, le=32)]  # as five bits number them
Name = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]*\Z", max_length=100)]  # safe in any script
Identifier = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9]*\Z", max_length=100)]
Engine = Literal["block", "aead", "stream"]
IvBits = Annotated[int, Meta(ge=8, le=128, multiple_of=8)]


class Hex(bytes):
    """Bytes that the file spells in hex."""


class _Table(msgspec.Struct, eq=False, forbid_unknown_fields=True):
    pass


class Vector(_Table):
    origin: str
    key: Hex
    plaintext: Hex
    ciphertext: Hex  # an AEAD's ends with its tag
    iv: Hex = Hex()
    aad: Hex = Hex()


class Security(_Table):
    status: Literal["sound", "legacy", "broken", "toy"]
    note: str


class Key(_Table):
    bits: Annotated[int, Meta(ge=8, le=256, multiple_of=8)]
    index: Literal[0, 1, 2]  # the core's key_size_i, and the bit in its KeySizes
    name: Name  # what users type in front of a mode
    rounds: Count
    vector: Vector
    libraries: dict[Literal["cryptography", "gcrypt", "nettle", "tomcrypt"], str] = {}
    security: Security | None = None  # where this size stands otherwise than its cipher


class Core(_Table):
    fusesoc: str
    top: Name
    parameters: tuple[str, ...] = ("KeySizes", "Decrypt", "Unroll", "Stages", "Lanes")
    settings: dict[Identifier, bool | Stages] = {}  # of other parameters, which never change
    key_bits: frozenset[int] | None = None
    engine: Engine | None = None  # where that is not the cipher's kind
    modes: tuple[Name, ...] = ()  # where it has only some of the cipher's
    word_top: Name = ""  # a module with narrow ports inside the top, which the flows measure
    # A serial core has these, by key bits.
    block_clocks: dict[int, Count] = {}
    key_clocks: dict[int, Count] = {}
    # A stream core has the first of these, or else the parameter Width.
    word_bits: Literal[1, 2, 4, 8, 16, 32, 64, 128] | None = None
    iv_bits: IvBits | None = None  # where it takes a block counter too
    msb_first: bool = False
    unit_clocks: dict[int, Annotated[int, Meta(ge=1)]] = {}  # for 64 bytes, by Unroll
    # Only a pipelined or a stream core has the rest.
    package: Name = ""
    unrolls: tuple[Count, ...] = ()
    max_stages: Stages | None = None
    max_stages_forward: Stages | None = None
    default_stages: Stages | None = None  # of cp_shell, where that is not the most
    default_stages_forward: Stages | None = None
    min_stages: Stages = 0
    folds: bool = True
    architectures: dict[int, Name] = {}
    words_a_block: Count = 1
    nonces_and_tags: bool = False  # of an AEAD: a job may give its counter block and its tag's size
    slow_word_clocks: Count | None = None
    max_slots: Slots = 1  # with more than one, the core has the parameter Slots
    slot_rows: Annotated[int, Meta(ge=0, le=256)] = 0  # in a slot, if more than a block's passes

    def __post_init__(self) -> None:
        for field in ("package", "unrolls", *([] if self.is_stream else ["max_stages"])):
            is_given = getattr(self, field) not in ("", (), None)
            if [is_given, self.is_serial, self.is_low_latency].count(True) != 1:
                raise ValueError(
                    f"a core has one of `{field}`, `block_clocks` and the parameter Clocks"
                )
        if self.key_clocks and not self.is_serial:
            raise ValueError("only a core with `block_clocks` has `key_clocks`")
        if self.word_top and not (self.is_serial or self.is_stream):
            raise ValueError("only a stream core or one with `block_clocks` has `word_top`")
        for field in ("iv_bits", "msb_first", "unit_clocks"):
            if getattr(self, field) and not self.is_stream:
                raise ValueError(f"only a core with `word_bits` or a Width has `{field}`")
        if self.is_serial and set(self.parameters) - {"KeySizes"}:
            raise ValueError("with `block_clocks`, `parameters` must be given as KeySizes or none")

    @property
    def is_pipelined(self) -> bool:
        """Its Unroll and Stages set its shape, and its package states its timing."""
        return bool(self.package) and not self.is_stream

    @property
    def is_serial(self) -> bool:
        """It only encrypts, one block at a time, in a shape that no parameter changes."""
        return bool(self.block_clocks)

    @property
    def is_low_latency(self) -> bool:
        """It has no registers among its rounds, and its Clocks stands for Unroll and Stages."""
        return "Clocks" in self.parameters

    @property
    def is_stream(self) -> bool:
        """It takes its IV and its key word by word, and then gives key stream."""
        return self.word_bits is not None or "Width" in self.parameters

    @property
    def is_resumable(self) -> bool:
        """It can give its state out, and go on from one."""
        return "Resumable" in self.parameters


class Entry(_Table):
    """A named design."""

    unroll: Count | None = None
    stages: Stages | None = None
    clocks: Literal[1, 2] | None = None  # of a low-latency core, in place of those two
    key_bits: frozenset[int] | None = None
    decrypt: bool = True
    optional_modes: frozenset[Name] | None = None  # by default all, or none without `decrypt`
    lanes: Count = 1
    released_lanes: Count | None = None  # that a release gave this name, if not `lanes`
    slots: Slots = 1
    bus_bits: int = 128
    core: Annotated[int, Meta(ge=0)] = 0
    stages_for: dict[str, Stages] = {}


class Exam(_Table):
    blocks: Annotated[int, Meta(ge=16)] = 512
    keys: Literal["random", "picked", "first-round"] = "random"


class Cipher(_Table, dict=True):
    name: Name  # the folder's
    number: Count  # in job headers and the identity registers
    title: str
    kind: Engine
    block_bits: Literal[64, 128]
    modes: Annotated[tuple[Name, ...], Meta(min_length=1)]  # the last is the usual one
    default_design: Name
    security: Security
    keys: Annotated[tuple[Key, ...], Meta(min_length=1)]
    cores: Annotated[tuple[Core, ...], Meta(min_length=1)]
    designs: dict[Name, Entry]
    iv_bits: IvBits | None = None  # of a stream cipher's IV, or an AEAD's nonce
    exam: Exam = msgspec.field(default_factory=Exam)
    measured: dict[str, tuple[Name, ...]] = {}
    headline: tuple[Name, ...] = ()  # designs whose clock is the median of several routings
    extras: frozenset[Literal["mixed-pipelining", "low-latency", "stream-study", "hls"]] = (
        frozenset()
    )
    aliases: dict[Name, Name] = {}  # for the names of keys
    short_names: dict[Name, Name] = {}  # for whole names, with their modes
    des_keys: bool = False

    def __post_init__(self) -> None:
        for field in ("bits", "index"):
            values = [getattr(key, field) for key in self.keys]
            if values != sorted(set(values)):
                raise ValueError(f"`{field}` must rise from each of the keys to the next")
        if any(8 * len(key.vector.key) != key.bits for key in self.keys):
            raise ValueError("a vector's key is not of its own size")
        if any(not self.key_bits_of(core) for core in self.cores):
            raise ValueError("a core's `key_bits` must name one of the keys")
        for core in (core for core in self.cores if core.is_serial):
            if not set(core.block_clocks) == set(core.key_clocks) == set(self.key_bits_of(core)):
                raise ValueError("`block_clocks` and `key_clocks` must name each of a core's keys")
        if any(set(core.modes) - set(self.modes) for core in self.cores):
            raise ValueError("a core's `modes` must be among the cipher's")
        if TWO_CORE_MODE in self.modes and not (
            self.block_bits == 128 and all(key.bits == 128 + 64 * key.index for key in self.keys)
        ):
            raise ValueError("XTS needs 128-bit blocks, and 128, 192 and 256 bits as keys 0, 1, 2")
        if any(core.is_stream for core in self.cores) and not self.iv_bits:
            raise ValueError("a cipher with a stream core needs `iv_bits`")
        if self.default_design not in self.designs:
            raise ValueError("`default_design` must be one of the designs")

    def __repr__(self) -> str:
        return f"Cipher({self.name})"

    @property
    def folder(self) -> Path:
        return FOLDER / self.name

    @property
    def block_bytes(self) -> int:
        return self.block_bits // 8

    @functools.cached_property
    def rounds(self) -> dict[int, int]:
        """By key bits."""
        return {key.bits: key.rounds for key in self.keys}

    def key(self, bits: int) -> Key:
        return next(key for key in self.keys if key.bits == bits)

    def security_of(self, bits: int) -> Security:
        return self.key(bits).security or self.security

    def key_bits_of(self, core: Core) -> tuple[int, ...]:
        """The sizes that this core can be built with."""
        return tuple(bits for bits in self.rounds if core.key_bits is None or bits in core.key_bits)

    def modes_of(self, core: Core) -> tuple[str, ...]:
        """Those that its designs can have. XTS needs a second core, which must fold."""
        modes = core.modes or self.modes
        return tuple(mode for mode in modes if mode != TWO_CORE_MODE or core.is_pipelined)

    def optional_modes_of(self, core: Core) -> frozenset[str]:
        return frozenset(self.modes_of(core)).intersection(OPTIONAL_MODES)

    def engine_of(self, core: Core) -> Engine:
        return core.engine or self.kind

    def iv_bits_of(self, core: Core) -> int:
        """What a stream core takes in front of its key."""
        return core.iv_bits or self.iv_bits or 0

    def key_bits_in(self, key_sizes: int) -> tuple[int, ...]:
        """What a KeySizes parameter stands for. Empty if it has a bit that means nothing here."""
        built = [key for key in self.keys if key_sizes >> key.index & 1]
        return tuple(key.bits for key in built) if len(built) == key_sizes.bit_count() else ()


@functools.cache
def ciphers() -> dict[str, Cipher]:
    """Every cipher by name, in the order of their numbers."""
    by_number: dict[int, Cipher] = {}
    for path in sorted(FOLDER.glob("*/cipher.toml")):
        cipher = _read(path)
        if (other := by_number.setdefault(cipher.number, cipher)) is not cipher:
            raise UsageError(f"{path}: the number {cipher.number} is taken by {other.name}")
    return {cipher.name: cipher for _, cipher in sorted(by_number.items())}


def ciphers_with(extra: str) -> dict[str, Cipher]:
    return {name: cipher for name, cipher in ciphers().items() if extra in cipher.extras}


def numbered(number: int) -> Cipher | None:
    return next((cipher for cipher in ciphers().values() if cipher.number == number), None)


def _read(path: Path) -> Cipher:
    def from_hex(kind: type[Hex], text: Any) -> Hex:
        return kind.fromhex(text)

    try:
        table = msgspec.toml.decode(decode(path.read_bytes())) | {"name": path.parent.name}
        return msgspec.convert(table, Cipher, dec_hook=from_hex, str_keys=True)
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise UsageError(f"{path}: {error}") from error
