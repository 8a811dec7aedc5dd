"""Whole messages through a link. Nothing is given out unless every tag matches."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from cipherpipe.errors import DataError, InvalidTag, UsageError
from cipherpipe.modes.task import LARGEST_MESSAGE, Bytes, Record, Task, as_view
from cipherpipe.shell.batch import Batch, Result, job_bytes
from cipherpipe.shell.link import Link
from cipherpipe.shell.protocol import FORGED, HEADER_BYTES
from cipherpipe.transfer.buffers import Request, transform
from cipherpipe.transfer.new_bytes import NewBytes

_MOST_LONG_AT_ONCE = 1024


def make_record(task: Task, data: Bytes, aad: Bytes | None) -> Record:
    """A checked message for any cipher. To decrypt, an AEAD's `data` ends with its tag."""
    if aad is not None and not task.suite.mode.tag_bytes:
        raise UsageError(f"{task.suite.name} authenticates nothing, so it takes no aad")
    view, tag = as_view(data, "the data"), b""
    associated = as_view(b"" if aad is None else aad, "the aad")
    if task.decrypt and (size := task.tag_bytes):
        if len(view) < size:
            raise InvalidTag(f"the message has {len(view)} bytes, too few to hold its tag")
        view, tag = view[:-size], bytes(view[-size:]).ljust(task.suite.mode.tag_bytes, b"\0")
    task.check_length(len(view))
    if len(associated) > LARGEST_MESSAGE:
        raise DataError(f"the aad is limited to 2^31 - 1 bytes, and has {len(associated)}")
    return Record(task, view, associated, tag)


def run_records(link: Link, records: Sequence[Record]) -> list[bytes]:
    if records:
        link.prepare_for(max(records, key=lambda record: len(record.data)))
    outputs: list[Any] = list(records)
    replace_by_outputs(link, outputs, records.__getitem__)
    refuse_forgeries(outputs)
    return outputs


def refuse_forgeries(outputs: list[Any]) -> None:
    if None in outputs:
        which = f"message {outputs.index(None)}: " if len(outputs) > 1 else ""
        raise InvalidTag(
            f"{which}the tag does not match: the key, the IV or the aad is wrong, "
            "or the message was changed"
        )


def replace_by_outputs(link: Link, messages: list[Any], record_at: Callable[[int], Record]) -> None:
    """Put each checked message's output in its place, or None if it is forged."""
    at = 0
    while at < len(messages):
        record = record_at(at)
        if _is_short(link, record):
            at = _run_short(link, messages, record_at, at, record)
        elif record.task.suite.mode.streams:
            at = _run_in_several_jobs(link, messages, record_at, at)
        else:
            messages[at] = _run_long(link, record)
            at += 1


def _is_short(link: Link, record: Record) -> bool:
    """Whether it is one job, which a batch can hold."""
    is_one_job = len(record.data) <= record.task.suite.mode.longest_job(record.task, 0)
    return is_one_job and job_bytes(record) <= HEADER_BYTES + link.transport.chunk_bytes


def _run_short(
    link: Link, messages: list[Any], record_at: Callable[[int], Record], at: int, record: Record
) -> int:
    """From this record, at its place, up to the next message that is not short."""
    places = deque[range]()  # of each train. A pool may bring one back as several results.

    def fill(batch: Batch, _idle: bool) -> bool:
        nonlocal at, record
        while True:
            if not record.data and record.task.suite.mode.streams:
                messages[at] = b""
                at += 1
            elif batch.add_record(record):
                places.append(range(at, at + 1 + batch.add_train(messages, at + 1)))
                at = places[-1].stop
            else:
                return True
            if at == len(messages) or not _is_short(link, record := record_at(at)):
                return False

    def consume(results: list[Result]) -> None:
        for result in results:
            train, outputs = places.popleft(), result.whole()
            messages[train.start : train.start + len(outputs)] = outputs
            if rest := train[len(outputs) :]:
                places.appendleft(rest)

    link.run(fill, consume)
    return at


def _run_in_several_jobs(
    link: Link, messages: list[Any], record_at: Callable[[int], Record], start: int
) -> int:
    """Up to the next message that is short."""
    records = []
    for at in range(start, min(len(messages), start + _MOST_LONG_AT_ONCE)):
        if _is_short(link, record := record_at(at)):
            break
        records.append((record, NewBytes(len(record.data))))
    transform(link, (Request(each.task, 0, each.data, output.view()) for each, output in records))
    messages[start : start + len(records)] = [output.finished() for _, output in records]
    return start + len(records)


def _run_long(link: Link, record: Record) -> bytes | None:
    size, task = len(record.data), record.task
    output = NewBytes(size + (0 if task.decrypt else task.tag_bytes))
    trailer = link.run_long(record, output.view())
    output.view()[size:] = trailer.new_tag
    return None if trailer.status == FORGED else output.finished()
