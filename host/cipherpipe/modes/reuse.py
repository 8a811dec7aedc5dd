"""Refusing to use a key stream twice, where one call shows both uses."""

from collections.abc import Callable

from cipherpipe import native
from cipherpipe.modes.task import Bytes, Record, Suite

_SPAN_BYTES = 32  # as in native/spans.c


class Spans:
    """The IVs that each message of a call takes under its key, as `native.survey` notes them."""

    def __init__(self, suite: Suite) -> None:
        self._suite, self._table = suite, bytearray()
        self.key_numbers: dict[bytes, int] = {}

    def room_for(self, count: int) -> bytearray:
        return bytearray(count * _SPAN_BYTES)

    def note(self, room: bytearray, place: int, record: Record) -> None:
        """For a message that `native.survey` cannot read as the caller gave it."""
        task = record.task
        pattern = task.pattern()._replace(iv_bytes=len(task.iv))
        with memoryview(room)[place * _SPAN_BYTES :] as rest:
            native.survey(pattern, [(task.key, task.iv, record.data)], 0, rest, self.key_numbers)

    def add(self, room: bytearray) -> None:
        if self._table:
            self._table += room
        else:
            self._table = room

    def refuse_reuse(self, text_of: Callable[[int], Bytes]) -> None:
        """`text_of` gives each message's input, or else each one's output."""
        native.sort_spans(self._table)
        at = 0
        while overlap := native.next_overlap(self._table, at, self._suite.iv_bytes):
            at, one, other, have_one_iv = overlap
            is_repeat = bool(have_one_iv) and text_of(one) == text_of(other)
            which = f"messages {min(one, other)} and {max(one, other)}"
            self._suite.mode.refuse_overlap(which, is_repeat)
