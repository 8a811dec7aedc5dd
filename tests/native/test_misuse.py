"""Calls that the package would never make. Each must return or raise, and write only where told.

`make sweep` runs this folder again under the sanitizers, which also see a stray read.
"""

import contextlib
import random
import struct
import sys

import pytest

from cipherpipe import native
from cipherpipe.modes.pattern import Pattern

SOUND = Pattern(16, 12, 16, 1, 2**31 - 1, 0, 16, False, True, False)
EDGES = [-(2**63), -1, 0, 1, 3, 12, 16, 17, 63, 64, 65, 128, 2**31, 2**32, 2**63 - 1, 2**64]
ROUNDS = 4000
REFUSALS = ValueError, TypeError, OverflowError, BufferError, SystemError


def any_bytes(rng, usual):
    size = usual if rng.random() < 0.9 else rng.choice([0, 1, 15, 16, 17, 64, 65, 127, 300])
    data = rng.randbytes(size)
    if rng.random() < 0.95:
        return rng.choice([bytes, bytearray, memoryview])(data)
    return rng.choice([None, "text", 7, [], memoryview(data)[::-1], memoryview(data).cast("b")])


def any_messages(rng):
    def message():
        parts = [any_bytes(rng, size) for size in (16, 12, rng.randrange(200), 5, 0)]
        return rng.choice([tuple] * 20 + [list])(parts[: rng.choice([3] * 9 + [4] * 9 + [0, 2, 5])])

    return rng.choice([list] * 20 + [tuple])(message() for _ in range(rng.randrange(8)))


def any_pattern(rng):
    fields = list(SOUND._replace(decrypt=rng.random() < 0.5, little_endian=rng.random() < 0.5))
    fields[-1] = rng.random() < 0.5
    for _ in range(rng.choice([0, 0, 1, 2])):
        fields[rng.randrange(len(fields))] = rng.choice(EDGES)
    return rng.choice([tuple(fields)] * 30 + [fields, tuple(fields[1:]), None])


def any_start(rng):
    return rng.choice([0, 0, 0, 0, 1, rng.choice(EDGES)])


def any_table(rng):
    """And the size of the replies that it describes."""
    lengths = [rng.choice([0, 1, 64, 100, 100, 2**32 - 1]) for _ in range(rng.randrange(4))]
    table = b"".join(struct.pack("<4IB16x?", 0, n, 0, 0, rng.randrange(8), n % 3) for n in lengths)
    size = min(2000, sum(n + -n % 64 + 64 for n in lengths)) + rng.choice([0, 0, 0, 1, 64])
    return table + rng.choice([b"", b"", b"x"]), size


def headers(rng, size):
    lengths = (rng.choice([0, 1, 64, 2**32 - 1]) for _ in range(2))
    return (struct.pack("<4s8xI96xI12x", b"CPJB", *lengths) * 20)[:size]


def any_check_job(rng):
    length, key_bytes = rng.choice([64] * 9 + [0, 65, 2**32 - 1]), rng.choice([16] * 9 + [0, 65])
    job = struct.pack("<4s3xB4xI96xI76x", b"CPJB", key_bytes, length, rng.random() < 0.05)
    return rng.choice([job] * 20 + [job[:100], bytearray(job), None])


def any_checks(rng):
    def check():
        key, slot = rng.choice([bytes(16)] * 30 + [b"", None]), rng.choice([1] * 90 + EDGES)
        return rng.choice([(key, slot)] * 30 + [(key,), [key, slot], None])

    checks = [check() for _ in range(rng.choice([0, 1, 1, 6, 7, 20]))]
    return rng.choice([checks] * 20 + [tuple(checks), None, iter(checks)])


def any_escort(rng):
    def turn(_key):
        answer = rng.choice([1] * 90 + EDGES), any_checks(rng), rng.choice([0, 2] * 40 + EDGES)
        return rng.choice([answer] * 20 + [answer[:2], list(answer), None])

    return any_check_job(rng), rng.choice([turn] * 20 + [None, int])


def calls(rng, room):
    """`room(content)` makes a buffer to write to."""
    size, (table, replies) = rng.randrange(1500), any_table(rng)
    start, most = any_start(rng), rng.choice([0, 1, 9, 9, 30, 4096, -1])
    many = any_pattern(rng), any_messages(rng), start
    behind, escort, checks = (most, any_bytes(rng, 128)), any_escort(rng), any_checks(rng)
    spans = bytes(rng.choices([0, 0, 0, 1, 255], k=size))
    trailer = any_bytes(rng, 64), rng.randrange(9), 0, 0, any_bytes(rng, 16), 0, 0
    return {
        "frame": lambda: native.frame_messages(*many, None, *behind, room(bytes(size))),
        "escort": lambda: native.frame_messages(*many, escort, *behind, room(bytes(3 * size))),
        "checks": lambda: native.frame_checks(escort[0], checks, *behind, room(bytes(size))),
        "unframe": lambda: native.unframe_messages(table, room(rng.randbytes(replies)), size % 2),
        "wipe": lambda: native.wipe_headers(room(headers(rng, size), may_fail=True)),
        "survey": lambda: native.survey(*many, room(spans), rng.choice([{}, {}, {}, None])),
        "sort": lambda: native.sort_spans(room(spans, may_fail=True)),
        "overlap": lambda: native.next_overlap(spans, start, rng.choice([0, 8, 16, 255])),
        "flaw": lambda: native.flaw_of(*trailer),
    }


@pytest.mark.parametrize(
    "name", ["frame", "escort", "checks", "unframe", "wipe", "survey", "sort", "overlap", "flaw"]
)
def test_any_arguments(name):
    def room(content, may_fail=False):
        if may_fail and rng.random() < 0.1:
            return content  # which is not writable
        margin = rng.choice([0, 33])  # with none, a sanitizer sees the first byte too many
        made.append((buffer := bytearray(b"\xee" * margin + content + b"\xee" * margin), margin))
        return memoryview(buffer)[margin : margin + len(content)]

    rng, refused = random.Random(name), 0
    for _ in range(ROUNDS):
        made = []
        try:
            calls(rng, room)[name]()
        except REFUSALS:
            refused += 1
        for buffer, margin in made:
            assert buffer[:margin] == buffer[len(buffer) - margin :] == b"\xee" * margin
            buffer.clear()  # which fails if the call has kept hold of it
    assert 0 < refused < 0.9 * ROUNDS


def test_no_message_is_held_after_its_call():
    rng = random.Random(0)
    for _ in range(300):
        messages = list(any_messages(rng))
        kinds = bytes, bytearray, memoryview
        parts = [p for each in messages for p in each if isinstance(p, kinds) and len(p) > 1]
        watched = [*parts, *filter(None, messages)]
        before = list(map(sys.getrefcount, watched))
        pattern = SOUND._replace(decrypt=rng.random() < 0.5)
        native.survey(pattern, messages, 0, bytearray(256), {})
        for escort in (None, any_escort(rng)):
            with contextlib.suppress(*REFUSALS if escort else ()):
                room = bytearray(rng.randrange(4000))
                native.frame_messages(pattern, messages, 0, escort, 9, bytes(128), room)
        assert list(map(sys.getrefcount, watched)) == before
