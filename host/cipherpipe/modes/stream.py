"""The stream ciphers. Their key stream follows from a key and an IV, and most cannot seek in it."""

from collections.abc import Iterator
from dataclasses import replace

from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError
from cipherpipe.modes import questions
from cipherpipe.modes.mode import Encipher, Mode, Operation
from cipherpipe.modes.task import Question, Record, Suite, Task

_UNIT_BYTES = 64  # a state stands only between two of the card's units
_LONG_QUESTION_BYTES = 4 << 10  # twice round the deepest FIFO of a narrow core
# Each bit of a state is then 0 in some and 1 in others, but for once in 2^31.
_RESUMED_KEYS = 32


class Stream(Mode):
    """The card gives its state back with each job, and the stream's next job brings it again."""

    name, has_key_stream = "stream", True
    state_bytes = _UNIT_BYTES
    largest_offset = 2**40  # the card has to make all the key stream that it skips

    def suite_name(self, key_name: str) -> str:
        return key_name

    def operation(self, decrypt: bool) -> Operation:
        return Operation.STREAM

    def iv_bytes(self, suite: Suite) -> int:
        return (suite.cipher.iv_bits or 0) // 8

    def block_bytes(self, suite: Suite) -> int:
        return _UNIT_BYTES

    def can_go_on_from(self, task: Task, position: int) -> bool:
        return not self.state_bytes or 0 <= position - task.bookmark.position < _UNIT_BYTES

    def iv_at(self, task: Task, position: int) -> bytes:
        if not task.can_go_on_from(position):
            raise RuntimeError(f"a job of {task.suite.name} lacks the state that it starts from")
        return task.iv

    def check_offset(self, task: Task, offset: int) -> None:
        pass

    def refuse_overlap(self, which: str, is_repeat: bool) -> None:
        if not is_repeat:  # which gives nothing away
            raise UsageError(
                f"{which} have the same key and IV, which would give away their XOR: give each "
                "its own IV"
            )

    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]:
        yield questions.plain_question(suite, False, _LONG_QUESTION_BYTES - 1)
        check = f"{suite.name} encrypt"
        yield Question(check, f"{suite.name} published", [self.published(suite, False)[0]])

        # The first has every bit of the key and the IV the other way.
        first = questions.known_task(suite, opposite=True)
        tasks = [replace(first, iv=bytes(byte ^ 0xFF for byte in first.iv))]
        for number in range(_RESUMED_KEYS if every_copy else 0):
            tasks.append(replace(first, key=questions.numbered_key(suite, number.to_bytes(2))))
        records = [questions.record_of(task, questions.noise("data", 150)) for task in tasks]
        name = f"{suite.name} goes on in another job"
        yield Question(name, f"{name} {len(records)}", records, cut_at=_UNIT_BYTES + 7)

    def again(self, task: Task) -> Task:
        return task

    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        vector = suite.key.vector
        task = Task(suite, decrypt, vector.key, vector.iv)
        return questions.record_of(task, vector.plaintext), vector.ciphertext

    def generating(self, suite: Suite) -> Suite:
        return suite

    def bench_output(self, task: Task, size: int, encipher: Encipher) -> Iterator[bytes]:
        """The same core's two halves, of which the second starts at an offset."""
        half = size // 2
        yield encipher(task, bytes(half), 0)
        yield encipher(task, bytes(size - half), half)


class Salsa20(Stream):
    """It can seek, and so needs no state: a job's IV is the nonce and then a block counter."""

    name, gcrypt_number = "salsa20", 4
    state_bytes = 0
    largest_offset = Mode.largest_offset

    def iv_at(self, task: Task, position: int) -> bytes:
        return task.iv + (position // _UNIT_BYTES).to_bytes(8, "little")

    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]:
        yield from super().questions(design, suite, every_copy)
        # A carry into each byte of the counter that an offset can reach.
        task, data = questions.known_task(suite), questions.noise("data", 150)
        ivs = (task.iv + (256**size - 1).to_bytes(8, "little") for size in range(1, 8))
        records = [questions.record_of(replace(task, iv=iv), data) for iv in ivs]
        yield Question(f"{suite.name} counter carries", f"{suite.name} carries", records)


STREAM, SALSA20 = Stream(), Salsa20()
