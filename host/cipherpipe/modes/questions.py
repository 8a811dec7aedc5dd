"""The parts that the modes make their exams from.

Keys and data are pseudo-random, and follow from their labels. After any change to a question, run
`make answers`; tests/checks/test_coverage.py then shows whether every S-box entry is still reached.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.design import Design
from cipherpipe.modes.task import Question, Record, Suite, Task

SHORT_BYTES = 64  # a block in every lane of the widest design
LONG_BYTES = 4 << 10  # of the checks that go with a large batch

_RANDOM_KEYS = 12  # Serpent's key schedule needs the most of them
_BYTES_TO_A_DIFFERENCE = 8  # between two keys that a simulated card must tell apart


def noise(label: str, size: int) -> bytes:
    """A shorter one is the start of a longer one."""
    return hashlib.shake_128(label.encode()).digest(size)


def known_task(suite: Suite, decrypt: bool = False, opposite: bool = False) -> Task:
    """The opposite key has every bit flipped, so that an exam has each as 0 and as 1."""
    key, iv = noise("key", suite.key_bytes), noise("iv", suite.iv_bytes)
    return Task(suite, decrypt, bytes(byte ^ 0xFF for byte in key) if opposite else key, iv)


def record_of(task: Task, data: bytes, aad: bytes = b"", tag: bytes = b"") -> Record:
    return Record(task, memoryview(data), memoryview(aad), tag)


def plain_question(suite: Suite, inverse: bool, size: int) -> Question:
    """One job. The inverse cipher has the opposite key."""
    check = f"{suite.name} {'decrypt' if inverse else 'encrypt'}"
    record = record_of(known_task(suite, inverse, opposite=inverse), noise("data", size))
    return Question(check, f"{check} {size}", [record])


def is_largest(design: Design, suite: Suite) -> bool:
    """Only the largest key passes through every round, so it gets the long questions."""
    return suite.key_bits == max(design.key_bits)


def covering_blocks(design: Design, suite: Suite) -> int:
    """Enough to reach every S-box entry. A folded core has fewer S-boxes, and so needs fewer."""
    if not is_largest(design, suite):
        return 16
    if design.core.is_low_latency:  # in two clocks, some of its rounds may still serve only once
        return suite.cipher.exam.blocks
    needed = -(-suite.cipher.exam.blocks * design.unroll // design.rounds)
    return 1 << (needed - 1).bit_length()


def many_keys(suite: Suite) -> Question:
    """For the key schedule's own S-boxes."""
    data = noise("data", suite.cipher.block_bytes)
    records = [record_of(replace(known_task(suite), key=key), data) for key in _keys(suite)]
    return Question(f"{suite.name} many keys", f"{suite.name} keys", records)


def keys_for_every_round(suite: Suite) -> Question:
    """For a key schedule that is built once for each round, and so needs a key for each block."""
    return _numbered_keys(suite, suite.cipher.exam.blocks, "keys for every round")


def keys_for_a_serial_core(design: Design, suite: Suite) -> Question:
    """Its key schedule runs beside its rounds, and so needs as many keys as they need blocks.

    The picked keys would not do: the compact AES turns some words before its S-boxes.
    """
    count = covering_blocks(design, suite)
    return _numbered_keys(suite, count, f"{count} keys")


def of_slots(suite: Suite, slots: int, every_copy: bool) -> Iterator[Question]:
    """For a cipher that holds so many keys at once. Each job has a block for every lane."""
    check, task, data = f"{suite.name} key slots", known_task(suite), noise("data", SHORT_BYTES)

    # Every slot gets a key of its own, and once all are written each is used again. The count is
    # rounded up so that few answers need be stored.
    count = 1 << (slots - 1).bit_length()
    numbers = [*range(count), *reversed(range(count))]
    keys = (numbered_key(suite, number.to_bytes(2)) for number in numbers)
    records = [record_of(replace(task, key=key), data) for key in keys]
    yield Question(check, f"{check} {count}", records, slots=[1 + n % slots for n in numbers])

    # One slot gets keys that each differ from the last in one bit, which is never DES's parity.
    key = bytearray(noise("alike keys", suite.key_bytes))
    records = [record_of(replace(task, key=bytes(key)), data)]
    for at in range(0, len(key), 1 if every_copy else _BYTES_TO_A_DIFFERENCE):
        key[at] ^= 2 << at % 7
        records.append(record_of(replace(task, key=bytes(key)), data))
    yield Question(check, f"{check} alike {len(records)}", records, slots=[slots] * len(records))


def _numbered_keys(suite: Suite, count: int, name: str) -> Question:
    task, data = known_task(suite), noise("data", suite.cipher.block_bytes)
    keys = (numbered_key(suite, number.to_bytes(2)) for number in range(count))
    records = [record_of(replace(task, key=key), data) for key in keys]
    return Question(f"{suite.name} many keys", f"{suite.name} {name}", records)


def numbered_key(suite: Suite, number: bytes) -> bytes:
    return noise(f"key {number.hex()}", suite.key_bytes)


def _keys(suite: Suite) -> Iterator[bytes]:
    match suite.cipher.exam.keys:
        case "random":
            return (numbered_key(suite, number.to_bytes(2)) for number in range(_RANDOM_KEYS))
        case "picked":  # AES would need five times as many random ones
            picked = answers.stored(suite.cipher, f"{suite.name} keys picked")
            return (numbered_key(suite, picked[at : at + 2]) for at in range(0, len(picked), 2))
        case "first-round":  # a nonce fixes most of its inputs, so only new keys go through them
            rest = noise("key", suite.key_bytes - 16)
            return (bytes([value]) * 16 + rest for value in range(256))
