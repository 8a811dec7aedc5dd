"""Each of these that works through much data releases the GIL meanwhile."""

from collections.abc import Sequence
from typing import Any, TypeAlias

_Bytes: TypeAlias = bytes | bytearray | memoryview
_Writable: TypeAlias = bytearray | memoryview
_Pattern: TypeAlias = tuple[int, ...]  # see modes/pattern.py

def crc32c(data: _Bytes, crc: int = 0, /) -> int:
    """Continues `crc`."""

def copy(to: _Writable, data: _Bytes, crc: int = 0, /) -> int:
    """As `crc32c`, and copies in the same pass, which takes no longer than a plain copy."""

def wipe(data: _Writable, /) -> None: ...
def address_of(data: _Bytes, /) -> int: ...
def flaw_of(
    trailer: _Bytes,
    operation: int,
    job_id: int,
    length: int,
    tag: bytes,
    crc_in: int,
    crc_out: int,
    /,
) -> int:
    """What is wrong with a job's reply, as `Flaw` in wire.h: 0 if it is sound."""

def frame_messages(
    pattern: _Pattern,
    messages: list[Any],
    start: int,
    escort: tuple[bytes, Any] | None,  # see shell/batch.py
    most: int,
    header: _Bytes,
    room: _Writable,
    /,
) -> tuple[bytes, int, int, int]:
    """Make jobs of the messages from `start`, while they are like the header's and fit.

    Their ids follow the header's. Returns a table for `unframe_messages`, the number of
    messages, and the bytes of the requests and of the replies. An escort's checks count in all but
    that number, and towards `most`.
    """

def frame_checks(
    job: bytes, checks: Sequence[tuple[Any, ...]], most: int, header: _Bytes, room: _Writable, /
) -> tuple[bytes, int, int, int]:
    """The same for an escort's checks alone, of which it returns the number."""

def unframe_messages(
    table: bytes, replies: memoryview, in_place: bool, /
) -> tuple[int, list[bytes | memoryview | None], list[bytes]]:
    """The first flaw and no outputs, or else 0 and each output. A forged message's is None.

    The outputs are bytes, or with `in_place` slices of `replies`, whose trailers are then spoilt.
    Those of checks come apart, always as bytes, and are wiped from `replies`.
    """

def wipe_headers(jobs: _Writable, /) -> None:
    """Of what `frame_messages` wrote."""

def survey(
    pattern: _Pattern,
    messages: list[Any],
    start: int,
    spans: _Writable,
    key_numbers: dict[bytes, int],
    /,
) -> tuple[int, int, int]:
    """Pass over the message at `start`, which the caller has checked, and those like it.

    Each one's span is written to its place in `spans`, if that reaches so far. Returns where
    they end, and the length and the place of the longest. They end at `start` itself unless
    that message is a tuple of contiguous bytes.
    """

def sort_spans(spans: _Writable, /) -> None: ...
def next_overlap(spans: _Bytes, start: int, iv_bytes: int, /) -> tuple[int, int, int, int] | None:
    """Where to go on, two messages whose spans overlap, and whether those start at one IV."""
