"""A checked request: which cipher in which mode, which way, and under which key and IV."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from cipherpipe.catalogue.ciphers import Cipher, Key
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError
from cipherpipe.modes.mode import Mode, Operation
from cipherpipe.modes.pattern import Pattern

Bytes: TypeAlias = bytes | bytearray | memoryview

LARGEST_MESSAGE = 2**31 - 1  # an AEAD's, and its associated data: each is one job
FEWEST_SAFE_KEY_BITS = 112

# In a buffer's format, without the names of its fields: objects, pointers and C strings.
_ADDRESSES = re.compile(r"[OPXz&]|Z(?![fdg])")


@dataclass(frozen=True)
class Suite:
    """A cipher with a key size and a mode: what a name such as aes-256-ctr stands for."""

    cipher: Cipher
    key_bits: int
    mode: Mode

    @property
    def key(self) -> Key:
        return self.cipher.key(self.key_bits)

    @functools.cached_property
    def name(self) -> str:
        return self.mode.suite_name(self.key.name)

    @property
    def key_bytes(self) -> int:
        return self.mode.keys * self.key_bits // 8

    @functools.cached_property
    def block_bytes(self) -> int:
        return self.mode.block_bytes(self)

    @property
    def unit_bytes(self) -> int:
        return self.mode.unit_bytes(self)

    @functools.cached_property
    def iv_bytes(self) -> int:
        return self.mode.iv_bytes(self)

    @property
    def weakness(self) -> str | None:
        """Why no new data should be trusted to it, in words that can follow its name."""
        status = self.cipher.security_of(self.key_bits).status
        if status == "broken":
            return "is broken"
        if status == "toy":
            return "is a toy, made for study"
        if self.key_bits < FEWEST_SAFE_KEY_BITS:
            return f"has a key of only {self.key_bits} bits"
        return None

    def in_mode(self, mode: Mode) -> "Suite":
        return Suite(self.cipher, self.key_bits, mode)

    def sized_for(self, key_bytes: int) -> "Suite":
        """A name that states no key size, such as salsa20, stands for each of its cipher's."""
        if key_bytes == self.key_bytes or key_bytes not in self.key_lengths:
            return self
        return Suite(self.cipher, 8 * key_bytes, self.mode)

    @property
    def key_lengths(self) -> list[int]:
        """The bytes that a key may have under this name."""
        states_none = self.key.name == self.cipher.name
        return [bits // 8 for bits in self.cipher.rounds] if states_none else [self.key_bytes]

    def lacking_in(self, design: Design, decrypt: bool) -> str | None:
        """Why that design cannot run it, if it cannot."""
        if not (part := design.part_with(self.cipher)):
            held = " and ".join(each.cipher.name for each in design.parts)
            return f"it holds {held}, not {self.cipher.name}"
        if self.mode.name not in part.modes:
            return f"it does only {' and '.join(part.modes)}"
        if self.key_bits not in part.key_bits:
            return f"it takes only {'- or '.join(map(str, part.key_bits))}-bit keys"
        if self.mode.needs_inverse(decrypt) and not part.decrypt:
            return f"it has no inverse cipher, which {self.mode.name.upper()} decryption needs"
        return None

    def check_streams(self) -> None:
        """For callers that pass output on as it comes."""
        if not self.mode.streams:
            raise UsageError(
                f"{self.name} cannot be streamed, as its tag comes last: for files use `cipherpipe "
                "seal` and `cipherpipe unseal`, and for messages Card.encrypt and Card.decrypt"
            )

    def other_size_hint(self, key_bytes: int) -> str:
        bits, rest = divmod(8 * key_bytes, self.mode.keys)
        if rest or bits not in self.cipher.rounds:
            return ""
        other = Suite(self.cipher, bits, self.mode)
        return f": for a key of {key_bytes} bytes, use {other.name}"


class Bookmark(NamedTuple):
    """Where a stream that cannot seek can go on. The state is as secret as the key."""

    position: int = 0
    state: bytes = b""  # none at the start, where the key and the IV stand for it

    def __repr__(self) -> str:
        return f"Bookmark({self.position})"


START = Bookmark()


class Sectors(NamedTuple):
    """How XTS cuts a stream into data units."""

    size: int
    step: int = 1  # from one's tweak to the next one's


class Form(NamedTuple):
    """How an AEAD's message differs from the usual one. Native code takes only usual ones."""

    derived: bool = False  # the key or the IV is not the caller's own
    counter_block: bool = False  # the IV is the whole of GCM's first one
    short_tag: int = 0  # its bytes, or 0 for a whole one

    @property
    def needs_capability(self) -> bool:
        return self.counter_block or bool(self.short_tag)


USUAL = Form()


@dataclass(frozen=True)
class Task:
    suite: Suite
    decrypt: bool
    key: bytes = field(repr=False)
    iv: bytes = field(repr=False)
    fresh_key: bool = False  # the key serves this stream alone, as one derived from a salt does
    bookmark: Bookmark = START
    sectors: Sectors | None = None
    form: Form = USUAL

    @property
    def tag_bytes(self) -> int:
        return self.form.short_tag or self.suite.mode.tag_bytes

    @property
    def inverse(self) -> bool:
        """Whether it needs the inverse cipher."""
        return self.suite.mode.needs_inverse(self.decrypt)

    @property
    def operation(self) -> Operation:
        return self.suite.mode.operation(self.decrypt)

    @property
    def cut_bytes(self) -> int:
        return self.suite.mode.cut_bytes(self)

    def can_go_on_from(self, position: int) -> bool:
        return self.suite.mode.can_go_on_from(self, position)

    def pattern(self) -> Pattern:
        return self.suite.mode.pattern(self)

    def at(self, bookmark: Bookmark) -> "Task":
        return self if bookmark is self.bookmark else replace(self, bookmark=bookmark)

    def iv_at(self, position: int) -> bytes:
        """Of the job that starts with the block which holds this byte of the stream."""
        return self.suite.mode.iv_at(self, position) if position else self.iv

    def check_length(self, length: int) -> None:
        self.suite.mode.check_length(self, length)

    def check_offset(self, offset: int) -> None:
        if not isinstance(offset, int) or not 0 <= offset <= Mode.largest_offset:
            raise UsageError("the offset must be a whole number of bytes from 0 to 2^64 - 1")
        if offset:
            self.suite.mode.check_offset(self, offset)
        if offset > (largest := self.suite.mode.largest_offset):
            raise UsageError(
                f"{self.suite.name} cannot seek, and has to make all the key stream that it skips: "
                f"its offset is limited to 2^{largest.bit_length() - 1} bytes"
            )


class Record(NamedTuple):
    """A whole message."""

    task: Task
    data: memoryview
    aad: memoryview
    tag: bytes  # to check, when decrypting


class Question(NamedTuple):
    """Jobs whose answer is known."""

    check: str  # what `selftest` calls it; several questions may share one
    name: str  # of its stored answer
    records: list[Record]
    in_every_lane: bool = False  # each block is to be sent once for each lane
    cut_at: int = 0  # each record is to go as two jobs, and the second starts at this byte
    slots: Sequence[int] = ()  # the key slot of each record, unless the card is to choose


def make_sectors(suite: Suite, size: int | None, step: int) -> Sectors | None:
    if size is None:
        if step != 1:
            raise UsageError("a step for the tweak needs a sector size")
        return None
    suite.mode.check_sectors(suite, sectors := Sectors(size, step))
    return sectors


def short_tag_of(suite: Suite, length: int | None) -> int:
    """0 for a whole tag, which is what a caller gets who names no length."""
    if length is None:
        return 0
    if not (whole := suite.mode.tag_bytes):
        raise UsageError(f"{suite.name} authenticates nothing, so it takes no tag length")
    short = suite.mode.short_tags
    if not isinstance(length, int) or not (length == whole or length in short):
        lengths = f"{short[0]} to {whole}" if short else f"only {whole}"
        raise UsageError(f"{suite.name} takes a tag length of {lengths} bytes")
    return length % whole


def make_task(
    suite: Suite,
    decrypt: bool,
    key: Bytes,
    iv: Bytes | None,
    *,
    fresh_key: bool = False,
    sectors: Sectors | None = None,
    short_tag: int = 0,
) -> Task:
    """Sectors are numbered from 0 if there is no IV."""
    key = bytes(as_view(key, "the key"))
    if len(key) != suite.key_bytes and (suite := suite.sized_for(len(key))).key_bytes != len(key):
        lengths, hint = " or ".join(map(str, suite.key_lengths)), suite.other_size_hint(len(key))
        raise UsageError(f"{suite.name} needs a key of {lengths} bytes, not {len(key)}{hint}")
    if sectors and iv is None:
        iv = bytes(suite.iv_bytes)
    if suite.iv_bytes and iv is None:
        raise UsageError(f"{suite.name} needs an IV of {suite.iv_bytes} bytes: pass iv=")
    iv = b"" if iv is None else bytes(as_view(iv, "the IV"))
    if iv and not suite.iv_bytes:
        raise UsageError(f"{suite.name} takes no IV: leave it out, or use CTR")
    if len(iv) != suite.iv_bytes and len(iv) not in suite.mode.other_iv_bytes:
        hint = suite.mode.iv_hint
        raise UsageError(f"{suite.name} needs an IV of {suite.iv_bytes} bytes, not {len(iv)}{hint}")
    form = Form(short_tag=short_tag) if short_tag else USUAL
    task = Task(suite, decrypt, key, iv, fresh_key, START, sectors, form)
    suite.mode.check_key(task)
    return suite.mode.for_card(task)


def as_view(data: Bytes, what: str) -> memoryview:
    """The bytes of any buffer, such as a NumPy array, copied only if they are not contiguous."""
    try:
        view = memoryview(data)
    except (TypeError, ValueError):  # NumPy has no buffer of dates, or of strings of any length
        raise UsageError(f"{what} must be bytes, not {type(data).__name__}") from None
    if view.format != "B" and _ADDRESSES.search(re.sub(":[^:]*:", "", view.format)):
        raise UsageError(
            f"{what} holds the addresses of objects, not their bytes: convert it first"
        )
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())
