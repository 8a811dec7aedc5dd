"""The AEADs. A message is one job, since its tag depends on all of it."""

import abc
import contextlib
from collections.abc import Iterator
from dataclasses import replace

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.ciphers import TAG_BYTES
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import DataError, InvalidTag, UsageError
from cipherpipe.modes import nonces, questions
from cipherpipe.modes.chacha20 import CHACHA20
from cipherpipe.modes.mode import Encipher, Mode, Operation
from cipherpipe.modes.task import LARGEST_MESSAGE, Form, Question, Record, Suite, Task

CHUNK_BYTES = 64 << 10  # as `seal` cuts a file
LONGEST_QUESTION = 1 << 30

_WORD_BYTES = 64  # of the widest design
_LAP_BYTES = 16 * _WORD_BYTES  # a block for each sum of its hash, and so for each power of the key


class Aead(Mode):
    tag_bytes, streams, has_key_stream = TAG_BYTES, False, True
    exam_bytes = CHUNK_BYTES  # of the long questions, which only the largest key gets

    def operation(self, decrypt: bool) -> Operation:
        return Operation.OPEN if decrypt else Operation.SEAL

    def iv_bytes(self, suite: Suite) -> int:
        if suite.cipher.iv_bits is None:
            raise UsageError(f"the cipher.toml of {suite.cipher.name} needs `iv_bits`")
        return suite.cipher.iv_bits // 8

    def check_length(self, task: Task, length: int) -> None:
        if length > LARGEST_MESSAGE:
            raise DataError(
                f"{task.suite.name} takes up to 2^31 - 1 bytes as one message, not {length}: "
                "for a file, use `cipherpipe seal`"
            )

    def refuse_overlap(self, which: str, is_repeat: bool) -> None:
        raise UsageError(
            f"{which} have the same key and nonce, which would give away their XOR and allow "
            "forgeries: give each its own nonce"
        )

    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]:
        is_largest = questions.is_largest(design, suite)
        yield questions.plain_question(suite, False, self.exam_bytes if is_largest else 1000)
        opening = self.ciphertext_to_open(suite, is_largest)
        name = f"{suite.name} decrypt {len(opening.data)}"
        opening = opening._replace(tag=answers.stored(suite.cipher, f"{name} tag"))
        yield Question(f"{suite.name} decrypt", name, [opening])
        sealing, _ = self.published(suite, decrypt=False)
        yield Question(f"{suite.name} encrypt", f"{suite.name} published", [sealing])

        # The true message; each bit of its tag, or one in each byte; and a bit of its ciphertext.
        one_in_each_byte = [8 * byte + byte % 8 for byte in range(TAG_BYTES)]
        bits = range(8 * TAG_BYTES) if every_copy else one_in_each_byte
        flips = 0, *(1 << bit for bit in bits if is_largest), 1 << 8 * TAG_BYTES
        true, task = suite.key.vector.ciphertext, replace(sealing.task, decrypt=True)
        changed = ((int.from_bytes(true) ^ flip).to_bytes(len(true)) for flip in flips)
        records = [
            Record(task, memoryview(each[:-TAG_BYTES]), sealing.aad, each[-TAG_BYTES:])
            for each in changed
        ]
        check = f"{suite.name} refuses forgeries"
        yield Question(check, f"{check} {len(records)}", records)
        if every_copy and is_largest:
            yield questions.many_keys(suite)
        if design.lanes > 1 and is_largest:
            yield from self._questions_for_lanes(suite, every_copy)

    def _questions_for_lanes(self, suite: Suite, every_copy: bool) -> Iterator[Question]:
        """The count of a message's blocks decides which lane of the hash each one goes to."""
        # Each of these takes a word's blocks to other lanes, and meets every sum and every power.
        sizes = [(17 * n + 1, 2 * _LAP_BYTES + 17 * n + 1) for n in range(4)]
        if every_copy:  # and these end at each byte of a word
            sizes += [(_WORD_BYTES - size, size) for size in range(_WORD_BYTES)]
        task = questions.known_task(suite)
        records = [
            questions.record_of(
                replace(task, iv=questions.noise(f"iv {size}", suite.iv_bytes)),
                questions.noise("data", size),
                questions.noise("aad", aad_bytes),
            )
            for aad_bytes, size in sizes
        ]
        yield Question(f"{suite.name} lanes", f"{suite.name} lanes {len(records)}", records)

    def ciphertext_to_open(self, suite: Suite, is_largest: bool) -> Record:
        """It lacks its tag, which is stored with the answers."""
        data = questions.noise("data", self.exam_bytes if is_largest else 1000)
        task = questions.known_task(suite, True, opposite=True)
        return questions.record_of(task, data, aad=questions.noise("aad", 300))

    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        vector = suite.key.vector
        body, tag = vector.ciphertext[:-TAG_BYTES], vector.ciphertext[-TAG_BYTES:]
        task = Task(suite, decrypt, vector.key, vector.iv)
        if decrypt:
            return questions.record_of(task, body, vector.aad, tag), vector.plaintext
        return questions.record_of(task, vector.plaintext, vector.aad), body

    def bench_input(self, task: Task, size: int, encipher: Encipher) -> bytes:
        return self._sealed_zeros(task, size, encipher) if task.decrypt else bytes(size)

    def bench_output(self, task: Task, size: int, encipher: Encipher) -> Iterator[bytes]:
        yield bytes(size) if task.decrypt else self._sealed_zeros(task, size, encipher)

    @abc.abstractmethod
    def _sealed_zeros(self, task: Task, size: int, encipher: Encipher) -> bytes:
        """By `cryptography` if it can: no stored answer suits any size. No payload comes here."""


class Gcm(Aead):
    name, gcrypt_number = "gcm", 9
    short_tags, other_iv_bytes = range(4, TAG_BYTES), range(1, 1025)
    iv_hint = f": for other programs' messages, any length from 1 to {other_iv_bytes[-1]} will do"

    def for_card(self, task: Task) -> Task:
        if len(task.iv) == task.suite.iv_bytes:
            return task
        form = task.form._replace(derived=True, counter_block=True)
        return replace(task, iv=nonces.gcm_counter_block(task.key, task.iv), form=form)

    def questions_of_forms(self, suite: Suite, every_copy: bool) -> Iterator[Question]:
        check, task = f"{suite.name} nonces and tags", questions.known_task(suite)
        data = questions.noise("data", 200)

        # Each bit of the count is loaded as 0 and as 1. It carries into every byte, and it wraps.
        counts = 0x0000FFFD, 0x00FFFFFE, 0x7FFFFFF8, 0xFFFFFFFB, 0x80000000, 0xFFFFFFFF
        form = Form(derived=True, counter_block=True)
        tasks = [replace(task, iv=task.iv + count.to_bytes(4), form=form) for count in counts]
        records = [questions.record_of(each, data) for each in tasks]

        # The published message with a short tag: sealed, opened, and forged in the tag's last byte.
        (sealing, _), (opening, _) = self.published(suite, False), self.published(suite, True)
        for size in self.short_tags if every_copy else (4, 11):
            form, tag = Form(short_tag=size), opening.tag[:size]
            records.append(sealing._replace(task=replace(sealing.task, form=form)))
            records += (
                opening._replace(
                    task=replace(opening.task, form=form), tag=each.ljust(TAG_BYTES, b"\0")
                )
                for each in (tag, tag[:-1] + bytes([tag[-1] ^ 1]))
            )
        yield Question(check, f"{check} {len(records)}", records)

    def _questions_for_lanes(self, suite: Suite, every_copy: bool) -> Iterator[Question]:
        yield from super()._questions_for_lanes(suite, every_copy)
        if every_copy:
            # Only one lane enciphers the block of zeros, which takes those keys through every entry
            # of the second round's S-boxes. A nonce of zeros does the like for the others.
            data, nonce = memoryview(questions.noise("data", _LAP_BYTES)), bytes(suite.iv_bytes)
            records = [
                each._replace(task=replace(each.task, iv=nonce), data=data)
                for each in questions.many_keys(suite).records
            ]
            yield Question(f"{suite.name} lanes", f"{suite.name} keys in every lane", records)

    def question_before(self, record: Record) -> Question | None:
        """Its counter starts at 1, so only a message as long can show that the high bits work."""
        size = min(LONGEST_QUESTION, 1 << (len(record.data) + 32).bit_length() - 1)
        if size <= CHUNK_BYTES:
            return None
        suite = record.task.suite
        zeros = questions.record_of(questions.known_task(suite), bytes(size))  # in no memory
        return Question(f"{suite.name} of {size} bytes", f"{suite.name} {size} zeros", [zeros])

    def _sealed_zeros(self, task: Task, size: int, encipher: Encipher) -> bytes:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        return AESGCM(task.key).encrypt(task.iv, bytes(size), None)


class Poly1305(Aead):
    name, gcrypt_number = "poly1305", 10
    iv_hint = ": for one of 24 bytes, use xchacha20-poly1305"

    def again(self, task: Task) -> Task:
        return CHACHA20.of_aead(task.suite, task.key, task.iv)

    def _sealed_zeros(self, task: Task, size: int, encipher: Encipher) -> bytes:
        from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

        return ChaCha20Poly1305(task.key).encrypt(task.iv, bytes(size), None)


class ExtendedPoly1305(Poly1305):
    """XChaCha20-Poly1305, which to a card is ChaCha20-Poly1305 under another key."""

    iv_hint = ": for one of 12 bytes, use chacha20-poly1305"

    def suite_name(self, key_name: str) -> str:
        return f"x{super().suite_name(key_name)}"

    def iv_bytes(self, suite: Suite) -> int:
        return 24

    def for_card(self, task: Task) -> Task:
        key, iv = nonces.xchacha_key_and_nonce(task.key, task.iv)
        return Task(self.suite_on_card(task.suite), task.decrypt, key, iv, form=Form(derived=True))

    def suite_on_card(self, suite: Suite) -> Suite:
        return suite.in_mode(POLY1305)


class Phelix(Aead):
    name = "phelix"
    exam_bytes = 4 << 10  # it has no tables to cover, and this goes eight times round its FIFOs

    def suite_name(self, key_name: str) -> str:
        return key_name

    def _sealed_zeros(self, task: Task, size: int, encipher: Encipher) -> bytes:
        """No library has it, so the card must open what it sealed. Else no job can match this."""
        sealed = encipher(replace(task, decrypt=False), bytes(size), 0)
        with contextlib.suppress(InvalidTag):
            if encipher(replace(task, decrypt=True), sealed, 0) == bytes(size):
                return sealed
        return bytes(size + TAG_BYTES)


GCM, POLY1305, EXTENDED_POLY1305, PHELIX = Gcm(), Poly1305(), ExtendedPoly1305(), Phelix()
