"""Results on standard output."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from cipherpipe.cli.messages import STDOUT, messages
from cipherpipe.files.sink import open_sink

_gathering: ContextVar[dict[str, Any] | None] = ContextVar("gathering", default=None)


def print_text(text: str) -> None:
    """Unlike print(), this turns a full disk or a closed pipe into a FileError."""
    with open_sink(STDOUT, private=False) as sink:
        messages.output = sink
        sink.write(os.fsencode(text + "\n"))


def print_json(value: Any) -> None:
    if (entry := _gathering.get()) is None:
        print_text(json.dumps(value, indent=2))
    else:
        entry.update(value)


@contextlib.contextmanager
def json_into(entry: dict[str, Any]) -> Iterator[None]:
    """An object that the block would print as JSON is added to `entry` instead."""
    earlier = _gathering.set(entry)
    try:
        yield
    finally:
        _gathering.reset(earlier)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Columns whose last row is a number are set flush right."""
    from tabulate import tabulate  # only a table pays for the import

    cells = [[in_words(value) for value in row] for row in rows]
    sides = ["right" if type(value) in (int, float) else "left" for value in rows[-1]]
    print_text(tabulate(cells, tablefmt="plain", colalign=sides, disable_numparse=True))


def in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, dict):  # a figure for each key size
        return ", ".join(f"{figure} ({bits}-bit key)" for bits, figure in value.items())
    if isinstance(value, list):
        return ", ".join(map(in_words, value))
    return "-" if value is None else str(value)
