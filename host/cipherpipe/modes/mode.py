"""What every mode must say of itself. docs/protocol.md has the operations."""

from __future__ import annotations

import abc
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import TYPE_CHECKING

from cipherpipe.errors import UsageError
from cipherpipe.modes.pattern import Pattern

if TYPE_CHECKING:
    from cipherpipe.catalogue.design import Design
    from cipherpipe.modes.task import Bookmark, Question, Record, Sectors, Suite, Task

# From that position, on a card that is checked. An AEAD's ciphertext ends with its tag.
PIECE_BYTES = 1 << 20  # of a benchmark's expected output, which is never held whole

Encipher = Callable[["Task", bytes, int], bytes]


class Operation(IntEnum):
    SYNC = 0
    ECB_ENCRYPT = 1
    ECB_DECRYPT = 2
    CTR = 3
    GENERATE = 4
    SEAL = 5
    OPEN = 6
    CBC_ENCRYPT = 7
    CBC_DECRYPT = 8
    CFB_ENCRYPT = 9
    CFB_DECRYPT = 10
    OFB = 11
    XTS_ENCRYPT = 12
    XTS_DECRYPT = 13
    STREAM = 14


class Mode(abc.ABC):
    name: str  # in a cipher.toml
    gcrypt_number: int  # Libgcrypt's for it, for the CPU's figures
    pads = False  # a file gets PKCS#7 padding
    keys = 1  # of the cipher's, one after the other
    tag_bytes = 0
    short_tags = range(0)  # the other lengths that a caller may ask for
    other_iv_bytes = range(0)  # the lengths that `for_card` can stand something in for
    state_bytes = 0  # that a job brings and takes back, in a stream that cannot seek
    largest_offset = 2**64 - 1
    streams = True  # output may be passed on before the input has ended
    is_chained = False  # a job goes on from the last one's blocks: see `bookmark_after`
    has_key_stream = False  # which no two messages may share: see `refuse_overlap`
    warning: str | None = None  # for someone who encrypts in it
    iv_hint = ""  # for someone whose IV has the wrong length
    usual_sectors: Sectors | None = None

    def __repr__(self) -> str:
        return self.name

    def suite_name(self, key_name: str) -> str:
        return f"{key_name}-{self.name}"

    # A job.

    @abc.abstractmethod
    def operation(self, decrypt: bool) -> Operation: ...

    @abc.abstractmethod
    def iv_bytes(self, suite: Suite) -> int: ...

    def block_bytes(self, suite: Suite) -> int:
        """A job starts only at a multiple of this in its stream."""
        return suite.cipher.block_bytes

    def unit_bytes(self, suite: Suite) -> int:
        """A length is a multiple of this."""
        return 1

    def needs_inverse(self, decrypt: bool) -> bool:
        return False

    def is_serial(self, decrypt: bool) -> bool:
        """Whether each block has to wait for the one before it."""
        return False

    def check_key(self, task: Task) -> None:  # noqa: B027
        """Refuse one that the mode is weak with."""

    def for_card(self, task: Task) -> Task:
        """With a key and an IV that the card takes, if it cannot take the caller's own."""
        return task

    def suite_on_card(self, suite: Suite) -> Suite:
        """That of the tasks which `for_card` gives."""
        return suite

    def check_sectors(self, suite: Suite, sectors: Sectors) -> None:
        raise UsageError(f"a sector size is for XTS: {suite.name} takes none")

    def header_sectors(self, task: Task) -> tuple[int, bool]:
        """A job's sector bytes, and whether its tweak counts chunks."""
        return 0, False

    # A stream of several jobs.

    def cut_bytes(self, task: Task) -> int:
        """A job that is not its stream's last is a multiple of this."""
        return self.unit_bytes(task.suite)

    def takes_a_job_a_cut(self, task: Task) -> bool:
        """Whether a job holds only that much, which may then be more than a batch does."""
        return False

    def can_go_on_from(self, task: Task, position: int) -> bool:
        """Whether a job can start with the block which holds this byte of the stream."""
        return True

    def bookmark_after(
        self, task: Task, position: int, given: memoryview, output: memoryview | None
    ) -> Bookmark | None:
        """Only for a mode that `is_chained`. `output` is None until it has come.

        Both start with the whole block that holds the byte at `position`.
        """
        return None

    def lead_in(self, task: Task, size: int) -> bytes:
        """What goes in front of input that starts so far into a block."""
        return bytes(size)

    def iv_at(self, task: Task, position: int) -> bytes:
        """The IV of the job that goes on from this byte, which is past the first.

        There is no default, since the same IV again would repeat a key stream with no error.
        """
        raise NotImplementedError(f"{task.suite.name} cannot say how a stream goes on")

    def longest_job(self, task: Task, position: int) -> int:
        return 2**32 - 1

    def check_length(self, task: Task, length: int) -> None:  # noqa: B027
        """Of the whole stream, from its byte 0."""

    def check_offset(self, task: Task, offset: int) -> None:
        """For a stream that does not start at its byte 0."""
        name = task.suite.name
        raise UsageError(f"an offset is for CTR, XTS and stream ciphers: {name} takes none")

    # Many messages.

    def pattern(self, task: Task) -> Pattern:
        """A mode with a rule on keys, lengths or IVs that this does not express must narrow it."""
        suite, longest = task.suite, 2**31 - 1
        sizes = suite.key_bytes, suite.iv_bytes, self.tag_bytes, suite.unit_bytes, longest
        any_key = self.again(task) is not None  # a train needs an escort to change a scheduled key
        return Pattern(*sizes, 0, suite.block_bytes, task.decrypt, any_key, little_endian=False)

    def refuse_overlap(self, which: str, is_repeat: bool) -> None:  # noqa: B027
        """For two messages that take the same IV, or counter, under one key.

        A repeat is the very same message twice.
        """

    # Checking a card, and measuring it.

    @abc.abstractmethod
    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]: ...

    def questions_of_forms(self, suite: Suite, every_copy: bool) -> Iterator[Question]:
        """For an image that says that it takes other nonces and tags."""
        return iter(())

    def question_before(self, record: Record) -> Question | None:
        """For a message that takes the card further than its exam did. The answer is its tag."""
        return None

    def again(self, task: Task) -> Task | None:
        """Where no key is scheduled: a task that gives any part of this one's output again."""
        return None

    def witness(self, suite: Suite) -> Suite:
        """The suite that shows soonest, in every lane, whether this one's key is still right."""
        return suite

    @abc.abstractmethod
    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        """The published vector, and its output without a tag."""

    def sample(self, suite: Suite, decrypt: bool) -> tuple[Record, Callable[[bytes], bool]]:
        """A message to try a CPU's library on, and the judge of its output without a tag."""
        record, output = self.published(suite, decrypt)
        return record, output.__eq__

    def generating(self, suite: Suite) -> Suite | None:
        """The suite whose traffic the card can make itself, with the same key."""
        return None

    def bench_input(self, task: Task, size: int, encipher: Encipher) -> bytes:
        return bytes(size)

    @abc.abstractmethod
    def bench_output(self, task: Task, size: int, encipher: Encipher) -> Iterator[bytes]:
        """In pieces, and by another way than one job of that size."""
