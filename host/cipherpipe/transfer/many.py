"""A caller's messages: checking them, with little memory and mostly in native code."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from cipherpipe import native
from cipherpipe.errors import DataError, UsageError
from cipherpipe.modes.reuse import Spans
from cipherpipe.modes.task import USUAL, Record, Sectors, Suite, as_view, make_task
from cipherpipe.shell.link import Link
from cipherpipe.transfer.messages import (
    make_record,
    refuse_forgeries,
    replace_by_outputs,
    run_records,
)

# Runs the work on the link that can do this suite in this direction, as `Device.call` does.
WithLink = Callable[[Callable[[Link], Any], Suite, bool], Any]

_HELD_BYTES = 16 << 20  # of an iterator's messages at one time
_BYTES_TO_HOLD_ONE = 256  # beside its data
_CONSTANT = {bytes, type(None)}


class Call(NamedTuple):
    """What all the messages of one call share."""

    suite: Suite
    decrypt: bool
    sectors: Sectors | None
    with_link: WithLink
    short_tag: int = 0

    def one(self, message: Any) -> bytes:
        suite = (record := self._record(message)).task.suite
        outputs: list[bytes] = self.with_link(
            lambda link: run_records(link, [record]), suite, self.decrypt
        )
        return outputs[0]

    def many(self, messages: Iterable[Any]) -> list[bytes]:
        """A list is checked whole before any of it is sent. An iterator is taken in stretches.

        It is never advanced while the card is held, since it may use the card itself.
        """
        spans = Spans(self.suite) if self.suite.mode.has_key_stream and not self.decrypt else None
        outputs: list[Any] = []
        is_list = isinstance(messages, list | tuple)
        for stretch, is_last in [(list(messages), True)] if is_list else self._stretches(messages):
            is_whole = is_last and not outputs
            demanding = self._check(stretch, len(outputs), spans)
            if spans and is_whole:
                self._refuse_reuse_among(stretch, spans)
                spans = None  # which frees them before the outputs need the memory
            self._replace_by_outputs(stretch, demanding)
            if is_whole:
                outputs = stretch
            else:
                outputs += stretch
        if spans:
            spans.refuse_reuse(outputs.__getitem__)
        if self.decrypt and self.suite.mode.tag_bytes:
            refuse_forgeries(outputs)
        return outputs

    def _stretches(self, messages: Iterable[Any]) -> Iterator[tuple[list[Any], bool]]:
        """Each with whether it is the last. They hold copies, as a generator may reuse a buffer."""
        stretch, room = list[Any](), _HELD_BYTES
        for number, message in enumerate(messages):
            if room <= 0:
                yield stretch, False
                stretch, room = [], _HELD_BYTES
            if type(message) is tuple and len(message) == 3:  # the usual case, in few steps
                key, iv, data = message
                if type(key) is type(iv) is type(data) is bytes:
                    stretch.append(message)
                    room -= _BYTES_TO_HOLD_ONE + len(data)
                    continue
            stretch.append(copy := self._copied(message, number))
            room -= _BYTES_TO_HOLD_ONE + len(copy[2] or b"") + len(copy[3] or b"")
        yield stretch, True

    def _copied(self, message: Any, number: int) -> tuple[bytes | None, ...]:
        is_tuple = type(message) is tuple and 3 <= len(message) <= 4
        if is_tuple and _CONSTANT.issuperset(map(type, message)):
            return (*message, None)[:4]
        names = "the key", "the IV", "the data", "the aad"
        try:
            return tuple(
                part if type(part) in _CONSTANT else bytes(as_view(part, name))
                for part, name in zip(_unpack(message), names, strict=True)
            )
        except UsageError as error:
            raise _numbered(error, number) from None

    def _check(self, messages: list[Any], first_number: int, spans: Spans | None) -> list[Record]:
        """Afterwards each is a tuple, with plain buffers for its data.

        Returns those that ask most of a card: one that needs a capability, and the longest.
        """
        room = spans.room_for(len(messages)) if spans else bytearray()
        key_numbers = spans.key_numbers if spans else {}
        at, longest, longest_at, special = 0, -1, 0, list[Record]()
        while at < len(messages):
            try:
                key, iv, data, aad = _unpack(messages[at])
                record = self._record((key, iv, data, aad))
            except (DataError, UsageError) as error:
                raise _numbered(error, first_number + at) from None
            end, length, place = _survey(record, messages, at, room, key_numbers)
            if end == at:  # native code cannot take this one, so it stands alone
                if not record.task.form.derived:
                    key, iv = record.task.key, record.task.iv
                messages[at] = key, iv, *_plain(data, aad, record)
                end, length, place = at + 1, len(record.data), at
                if spans:
                    spans.note(room, at, record)
            if record.task.form.needs_capability:
                special = [record]
            at = end
            if length > longest:
                longest, longest_at = length, place
        if spans:
            spans.add(room)
        return [*special, self._record(messages[longest_at])] if messages else []

    def _refuse_reuse_among(self, messages: list[Any], spans: Spans) -> None:
        spans.refuse_reuse(lambda n: as_view(messages[n][2], "the data"))

    def _replace_by_outputs(self, messages: list[Any], demanding: list[Record]) -> None:
        def record_at(n: int) -> Record:
            return self._record(messages[n])

        def work(link: Link) -> None:
            for record in demanding:
                link.prepare_for(record)
            replace_by_outputs(link, messages, record_at)

        suite = record_at(0).task.suite if messages else self.suite  # a key may choose its size
        self.with_link(work, suite, self.decrypt)

    def _record(self, message: Any) -> Record:
        key, iv, data, aad = _unpack(message)
        task = make_task(
            self.suite, self.decrypt, key, iv, sectors=self.sectors, short_tag=self.short_tag
        )
        return make_record(task, data, aad)


def _survey(
    record: Record, messages: list[Any], at: int, room: bytearray, key_numbers: dict[bytes, int]
) -> tuple[int, int, int]:
    """As `native.survey`, from the message of this record, if the card takes it as it is."""
    if (task := record.task).form is not USUAL:
        return at, 0, at
    return native.survey(task.pattern()._replace(any_key=True), messages, at, room, key_numbers)


def _unpack(message: Iterable[Any]) -> tuple[Any, Any, Any, Any]:
    try:
        key, iv, data, *rest = itertools.islice(message, 5)
        (aad,) = rest or [None]
    except (TypeError, ValueError):
        raise UsageError(
            "each message must be a (key, iv, data) tuple, or (key, iv, data, aad)"
        ) from None
    return key, iv, data, aad


def _plain(data: Any, aad: Any, record: Record) -> tuple[memoryview, memoryview | None]:
    return as_view(data, "the data"), None if aad is None else record.aad


def _numbered(error: DataError | UsageError, number: int) -> DataError | UsageError:
    return type(error)(f"message {number}: {error}") if number else error
