"""CTR: a key stream from a counter, which can start anywhere. It runs the cipher forward only."""

from collections.abc import Iterator
from dataclasses import replace

from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError
from cipherpipe.modes import questions
from cipherpipe.modes.mode import PIECE_BYTES, Encipher, Mode, Operation
from cipherpipe.modes.pattern import Pattern
from cipherpipe.modes.task import Question, Record, Suite, Task

_LONGEST_QUESTION_BLOCKS = 512  # twice round the deepest FIFO


class Ctr(Mode):
    """The whole block counts, big-endian, and wraps."""

    name, gcrypt_number = "ctr", 6
    has_key_stream = True

    def operation(self, decrypt: bool) -> Operation:
        return Operation.CTR

    def iv_bytes(self, suite: Suite) -> int:
        return suite.cipher.block_bytes

    def iv_at(self, task: Task, position: int) -> bytes:
        size = len(task.iv)
        return ((int.from_bytes(task.iv) + position // size) % (1 << 8 * size)).to_bytes(size)

    def check_offset(self, task: Task, offset: int) -> None:
        pass

    def pattern(self, task: Task) -> Pattern:
        return super().pattern(task)._replace(counter_bytes=task.suite.iv_bytes)

    def refuse_overlap(self, which: str, is_repeat: bool) -> None:
        if not is_repeat:  # which gives nothing away
            raise UsageError(
                f"{which} have the same key, and counters that overlap, which would give away "
                "their XOR: give each a random IV"
            )

    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]:
        size = suite.block_bytes
        blocks = min(questions.covering_blocks(design, suite), _LONGEST_QUESTION_BLOCKS)
        yield questions.plain_question(suite, False, blocks * size - 1)._replace(check=suite.name)
        if not questions.is_largest(design, suite):
            return
        # A carry out of each byte, in another lane each time. The last is the wrap.
        opposite, records = not design.decrypt, []  # otherwise ECB has had that key
        for low_bytes in range(1, size + 1):
            low = 256**low_bytes - 1 - low_bytes % 7
            iv = questions.noise("counter", size - low_bytes) + low.to_bytes(low_bytes)
            task = replace(questions.known_task(suite, opposite=opposite), iv=iv)
            records.append(questions.record_of(task, questions.noise("data", 8 * size)))
        name = f"{suite.name} carries{' opposite' if opposite else ''}"
        yield Question(f"{suite.name} counter carries", name, records)

    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        vector = suite.key.vector
        task = Task(suite, decrypt, vector.key, vector.plaintext)
        return questions.record_of(task, bytes(suite.block_bytes)), vector.ciphertext

    def generating(self, suite: Suite) -> Suite | None:
        return suite

    def bench_output(self, task: Task, size: int, encipher: Encipher) -> Iterator[bytes]:
        """The same core's ECB of the counters."""
        from cipherpipe.modes.ecb import ECB  # which imports this module

        ecb, block = Task(task.suite.in_mode(ECB), False, task.key, b""), task.suite.block_bytes
        for start in range(0, size, PIECE_BYTES):
            end = min(size, start + PIECE_BYTES)
            counters = b"".join(self.iv_at(task, at) for at in range(start, end, block))
            yield encipher(ecb, counters, 0)[: end - start]


CTR = Ctr()
