"""XTS, of IEEE 1619: each data unit, such as a disk's sector, by itself under a tweak."""

import hmac
from collections.abc import Callable, Iterator
from dataclasses import replace

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.design import SECTOR_BLOCKS, Design
from cipherpipe.errors import DataError, UsageError
from cipherpipe.modes import questions
from cipherpipe.modes.ecb import ECB
from cipherpipe.modes.mode import PIECE_BYTES, Encipher, Mode, Operation
from cipherpipe.modes.pattern import Pattern
from cipherpipe.modes.task import Question, Record, Sectors, Suite, Task
from cipherpipe.modes.xor import xor

BLOCK_BYTES = 16
LARGEST_UNIT = BLOCK_BYTES << 20  # NIST SP 800-38E's limit
LARGEST_SECTOR = 64 << 10
LARGEST_STEP = 2**32

_CHUNK_BYTES = SECTOR_BLOCKS * BLOCK_BYTES
_CARD_SECTORS = tuple(_CHUNK_BYTES << n for n in range(4))  # the sizes that go many to a job
_REDUCTION = 1 << 128 | 0x87


class Xts(Mode):
    name, gcrypt_number, keys = "xts", 13, 2
    iv_hint = ": the sector's number, little-endian"
    usual_sectors = Sectors(_CHUNK_BYTES)

    def operation(self, decrypt: bool) -> Operation:
        return Operation.XTS_DECRYPT if decrypt else Operation.XTS_ENCRYPT

    def iv_bytes(self, suite: Suite) -> int:
        return BLOCK_BYTES

    def block_bytes(self, suite: Suite) -> int:
        return 1  # a job starts with its sector, wherever that lies

    def unit_bytes(self, suite: Suite) -> int:
        return BLOCK_BYTES

    def needs_inverse(self, decrypt: bool) -> bool:
        return decrypt

    def check_key(self, task: Task) -> None:
        half = len(task.key) // 2
        if not task.decrypt and hmac.compare_digest(task.key[:half], task.key[half:]):
            raise UsageError(
                f"the two halves of this {task.suite.name} key are equal, which makes XTS weak: "
                "make another with `cipherpipe keygen`"
            )

    def check_sectors(self, suite: Suite, sectors: Sectors) -> None:
        if not isinstance(sectors.size, int) or not BLOCK_BYTES <= sectors.size <= LARGEST_SECTOR:
            raise UsageError(f"the sector size must be {BLOCK_BYTES} to {LARGEST_SECTOR} bytes")
        if not isinstance(sectors.step, int) or not 1 <= sectors.step <= LARGEST_STEP:
            raise UsageError("the tweak's step must be a whole number from 1 to 2^32")

    def cut_bytes(self, task: Task) -> int:
        return task.sectors.size if task.sectors else LARGEST_UNIT

    def takes_a_job_a_cut(self, task: Task) -> bool:
        if not task.sectors or task.sectors.size not in _CARD_SECTORS:
            return True
        return task.sectors.step not in (1, task.sectors.size // _CHUNK_BYTES)

    def longest_job(self, task: Task, position: int) -> int:
        return task.cut_bytes if self.takes_a_job_a_cut(task) else 2**32 - task.cut_bytes

    def pattern(self, task: Task) -> Pattern:
        pattern = super().pattern(task)
        longest = min(pattern.longest, self.longest_job(task, 0))
        return pattern._replace(longest=longest, halves_differ=not task.decrypt)

    def header_sectors(self, task: Task) -> tuple[int, bool]:
        if not task.sectors or self.takes_a_job_a_cut(task):
            return 0, False
        return task.sectors.size, task.sectors.step != 1

    def iv_at(self, task: Task, position: int) -> bytes:
        if not task.sectors or position % task.sectors.size:
            raise RuntimeError(f"a job of {task.suite.name} starts inside a data unit")
        number = int.from_bytes(task.iv, "little")
        number += position // task.sectors.size * task.sectors.step
        return (number % 2**128).to_bytes(BLOCK_BYTES, "little")

    def check_length(self, task: Task, length: int) -> None:
        name = task.suite.name
        if not task.sectors and length > LARGEST_UNIT:
            raise DataError(
                f"{name} takes at most 16 MiB as one data unit: give the size of its sectors, "
                "with --sector-size or sector_size="
            )
        if 0 < (last := length % task.cut_bytes) < BLOCK_BYTES:
            what = "the last sector" if task.sectors else "the input"
            raise DataError(
                f"{name} needs at least {BLOCK_BYTES} bytes in a data unit, but {what} has {last}"
            )

    def check_offset(self, task: Task, offset: int) -> None:
        if not task.sectors or offset % task.sectors.size:
            raise UsageError(f"an offset in {task.suite.name} needs a sector size that divides it")

    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]:
        is_largest = questions.is_largest(design, suite)
        for decrypt in (False, True) if design.decrypt else (False,):
            task = questions.known_task(suite, decrypt, opposite=decrypt)
            check = f"{suite.name} {'decrypt' if decrypt else 'encrypt'}"
            yield Question(check, f"{check} stealing", [_sectors(task, 1, _CHUNK_BYTES + 85)])
            if is_largest and every_copy:  # a short block of every size, in every place
                records = [_sectors(task, 1, 16 * (1 + n % 4) + n) for n in range(1, BLOCK_BYTES)]
                yield Question(check, f"{check} every ending", records)
        if is_largest:
            task, check = questions.known_task(suite), f"{suite.name} sectors"
            yield Question(check, f"{check} of each size", list(_of_each_size(task)))
            if every_copy:
                yield from self._for_the_second_core(task, check)

    def _for_the_second_core(self, task: Task, check: str) -> Iterator[Question]:
        """Each of its S-boxes serves four rounds or more. It has a key schedule of its own."""
        suite = task.suite
        many = _sectors(task, 1, suite.cipher.exam.blocks // 4 * _CHUNK_BYTES)
        yield Question(check, f"{check} many", [many])

        # A carry out of each byte of the sector's number. The last is the wrap.
        ivs = (b"\xff" * size + task.iv[size:] for size in range(1, BLOCK_BYTES + 1))
        records = [_sectors(replace(task, iv=iv), 1, _CHUNK_BYTES + BLOCK_BYTES) for iv in ivs]
        yield Question(check, f"{check} carries", records)

        keys = questions.many_keys(suite.in_mode(ECB)).records
        first = task.key[: len(task.key) // 2]
        records = [each._replace(task=replace(task, key=first + each.task.key)) for each in keys]
        yield Question(check, f"{check} keys", records)

    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        """The cipher's vector serves as the tweak and as the block, so both keys are its key."""
        vector = suite.key.vector
        texts = xor(vector.plaintext, vector.ciphertext), bytes(BLOCK_BYTES)
        given, output = texts[:: -1 if decrypt else 1]
        task = Task(suite, decrypt, 2 * vector.key, vector.plaintext)
        return questions.record_of(task, given), output

    def sample(self, suite: Suite, decrypt: bool) -> tuple[Record, Callable[[bytes], bool]]:
        """OpenSSL would refuse the equal keys of the published one."""
        question = questions.plain_question(suite, decrypt, questions.SHORT_BYTES)
        return question.records[0], lambda out: answers.is_right(suite.cipher, question.name, [out])

    def bench_output(self, task: Task, size: int, encipher: Encipher) -> Iterator[bytes]:
        """By the main core's ECB, of the sectors' numbers and then of the tweaks."""
        half, ecb = len(task.key) // 2, task.suite.in_mode(ECB)
        for start in range(0, size, PIECE_BYTES):
            end = min(size, start + PIECE_BYTES)
            numbers = b"".join(task.iv_at(at) for at in range(start, end, _CHUNK_BYTES))
            firsts = encipher(Task(ecb, False, task.key[half:], b""), numbers, 0)
            tweaks = b"".join(_tweaks(firsts))[: end - start]
            yield xor(encipher(Task(ecb, task.decrypt, task.key[:half], b""), tweaks, 0), tweaks)


def _sectors(task: Task, chunks: int, size: int, step: int = 1) -> Record:
    task = replace(task, sectors=Sectors(chunks * _CHUNK_BYTES, step))
    return questions.record_of(task, questions.noise("data", size))


def _of_each_size(task: Task) -> Iterator[Record]:
    for chunks, step in (2, 1), (4, 4), (8, 1):
        yield _sectors(task, chunks, chunks * _CHUNK_BYTES + 4 * BLOCK_BYTES, step)


def _tweaks(firsts: bytes) -> Iterator[bytes]:
    for at in range(0, len(firsts), BLOCK_BYTES):
        tweak = int.from_bytes(firsts[at : at + BLOCK_BYTES], "little")
        for _ in range(SECTOR_BLOCKS):
            yield tweak.to_bytes(BLOCK_BYTES, "little")
            tweak = tweak << 1 ^ (_REDUCTION if tweak >> 127 else 0)


XTS = Xts()
