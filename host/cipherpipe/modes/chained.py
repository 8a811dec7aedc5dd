"""CBC, CFB and OFB, as in `openssl enc`: each block is chained to the one before it.

A stream's bookmark is the next job's IV, and after it the input of a block that is not yet whole.
"""

import abc
from collections.abc import Iterator
from dataclasses import replace

from cipherpipe.catalogue.design import Design
from cipherpipe.modes import questions
from cipherpipe.modes.ecb import ECB, WholeBlocks
from cipherpipe.modes.mode import PIECE_BYTES, Encipher, Mode, Operation
from cipherpipe.modes.stream import STREAM
from cipherpipe.modes.task import Bookmark, Question, Record, Suite, Task
from cipherpipe.modes.xor import xor

# Each bit of a chain is then 0 in some and 1 in others, in each of up to eight lanes.
_QUESTION_BLOCKS = {"serial": 40, "parallel": 256}
_BRIEF_BYTES = 128  # two of the widest words. A serial block takes a simulation long.


class Chained(Mode):
    is_chained = True

    def iv_bytes(self, suite: Suite) -> int:
        return suite.cipher.block_bytes

    def is_serial(self, decrypt: bool) -> bool:
        return not decrypt

    def chain(self, task: Task, given: bytes, output: bytes) -> bytes:
        """What these blocks pass on, each to the one after it. Here that is their ciphertext."""
        return given if task.decrypt else output

    def can_go_on_from(self, task: Task, position: int) -> bool:
        return position == task.bookmark.position

    def iv_at(self, task: Task, position: int) -> bytes:
        if not task.can_go_on_from(position):
            raise RuntimeError(f"a job of {task.suite.name} lacks the block that it starts from")
        return task.bookmark.state[: len(task.iv)]

    def lead_in(self, task: Task, size: int) -> bytes:
        return task.bookmark.state[len(task.iv) :] if size else b""

    def bookmark_after(
        self, task: Task, position: int, given: memoryview, output: memoryview | None
    ) -> Bookmark | None:
        if output is None and self.is_serial(task.decrypt):
            return None
        size = len(task.iv)
        whole, iv = len(given) - len(given) % size, task.iv_at(position)
        if whole:
            last = slice(whole - size, whole)
            iv = self.chain(task, bytes(given[last]), bytes(output[last]) if output else b"")
        return Bookmark(position - position % size + len(given), iv + given[whole:])

    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]:
        """ECB's questions cover the core, so one key size will do."""
        if not questions.is_largest(design, suite):
            return
        for decrypt in (False, True):
            inverse = self.needs_inverse(decrypt)
            if design.decrypt or not inverse:
                blocks = _QUESTION_BLOCKS["serial" if self.is_serial(decrypt) else "parallel"]
                size, name = blocks * suite.block_bytes, "chain"
                if self.is_serial(decrypt) and not every_copy:
                    size, name = _BRIEF_BYTES, "brief chain"
                size -= suite.unit_bytes == 1
                task = questions.known_task(suite, decrypt, opposite=inverse)
                check = f"{suite.name} {'decrypt' if decrypt else 'encrypt'}"
                record = questions.record_of(task, questions.noise("data", size))
                yield Question(check, f"{check} {name}", [record])

    def witness(self, suite: Suite) -> Suite:
        return suite.in_mode(ECB)

    def bench_input(self, task: Task, size: int, encipher: Encipher) -> bytes:
        return ECB.bench_input(task, size, encipher)

    def bench_output(self, task: Task, size: int, encipher: Encipher) -> Iterator[bytes]:
        """Each block by the same core's ECB, from what the card chained to the block before."""
        ecb = Task(task.suite.in_mode(ECB), task.inverse, task.key, b"")
        data, block = self.bench_input(task, size, encipher), len(task.iv)
        for start in range(0, size, PIECE_BYTES):
            wanted = data[start : start + PIECE_BYTES]
            given = wanted + bytes(-len(wanted) % block)
            chain = task.iv + self.chain(task, given, encipher(task, given, 0))
            feed, ticket = self._feed_and_ticket(task, given, chain[:-block])
            yield xor(encipher(ecb, feed, 0), ticket)[: len(wanted)]
            task = replace(task, iv=chain[-block:])

    @abc.abstractmethod
    def _feed_and_ticket(self, task: Task, given: bytes, before: bytes) -> tuple[bytes, bytes]:
        """The output is the ticket XOR the cipher of the feed."""


class Cbc(Chained, WholeBlocks):
    name, gcrypt_number = "cbc", 3

    def operation(self, decrypt: bool) -> Operation:
        return Operation.CBC_DECRYPT if decrypt else Operation.CBC_ENCRYPT

    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        record, output = ECB.published(suite, decrypt)
        return record._replace(task=replace(record.task, iv=bytes(len(output)))), output

    def _feed_and_ticket(self, task: Task, given: bytes, before: bytes) -> tuple[bytes, bytes]:
        return (given, before) if task.decrypt else (xor(given, before), b"")


class Cfb(Chained):
    """The whole block is fed back."""

    name, gcrypt_number = "cfb", 2
    has_key_stream = True

    def operation(self, decrypt: bool) -> Operation:
        return Operation.CFB_DECRYPT if decrypt else Operation.CFB_ENCRYPT

    def refuse_overlap(self, which: str, is_repeat: bool) -> None:
        STREAM.refuse_overlap(which, is_repeat)

    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        vector = suite.key.vector
        task = Task(suite, decrypt, vector.key, vector.plaintext)
        return questions.record_of(task, bytes(suite.block_bytes)), vector.ciphertext

    def _feed_and_ticket(self, task: Task, given: bytes, before: bytes) -> tuple[bytes, bytes]:
        return before, given


class Ofb(Cfb):
    name, gcrypt_number = "ofb", 5

    def operation(self, decrypt: bool) -> Operation:
        return Operation.OFB

    def is_serial(self, decrypt: bool) -> bool:
        return True

    def chain(self, task: Task, given: bytes, output: bytes) -> bytes:
        return xor(given, output)


CBC, CFB, OFB = Cbc(), Cfb(), Ofb()
