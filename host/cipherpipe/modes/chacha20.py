"""Plain ChaCha20, as `openssl enc -chacha20`: CTR with a 32-bit counter in front of a nonce."""

from collections.abc import Iterator
from dataclasses import replace

from cipherpipe.catalogue.design import Design
from cipherpipe.errors import DataError
from cipherpipe.modes import questions
from cipherpipe.modes.ctr import Ctr
from cipherpipe.modes.mode import PIECE_BYTES, Encipher
from cipherpipe.modes.pattern import Pattern
from cipherpipe.modes.task import Question, Record, Suite, Task

_BLOCK_BYTES = 64
_BLOCKS = 2**32  # that the card's counter holds


class ChaCha20(Ctr):
    name, gcrypt_number = "chacha20", 4
    iv_hint = ": a 4-byte little-endian counter, then the nonce"

    def suite_name(self, key_name: str) -> str:
        return key_name

    def block_bytes(self, suite: Suite) -> int:
        return _BLOCK_BYTES

    def pattern(self, task: Task) -> Pattern:
        return super().pattern(task)._replace(counter_bytes=4, little_endian=True)

    def iv_at(self, task: Task, position: int) -> bytes:
        """As in OpenSSL, the counter carries into the first word of the nonce."""
        count = int.from_bytes(task.iv[:8], "little") + position // _BLOCK_BYTES
        return (count % 2**64).to_bytes(8, "little") + task.iv[8:]

    def longest_job(self, task: Task, position: int) -> int:
        """The card does not make that carry, so a new job must start there."""
        lap = _BLOCKS * _BLOCK_BYTES
        return lap - (int.from_bytes(task.iv[:4], "little") * _BLOCK_BYTES + position) % lap

    def check_length(self, task: Task, length: int) -> None:
        """The carry leads into the key stream of another nonce, which may be in use."""
        if not (task.decrypt or task.fresh_key) and length > (limit := self.longest_job(task, 0)):
            raise DataError(
                f"chacha20's block counter, the IV's first 4 bytes, would wrap: it leaves "
                f"{limit} bytes of key stream"
            )

    def questions(self, design: Design, suite: Suite, every_copy: bool) -> Iterator[Question]:
        """A carry into each byte of the counter and into its top bit, and its last block."""
        records = []
        for first in (2**8 - 1, 2**16 - 1, 2**24 - 1, 2**31 - 1, 2**32 - 3):
            iv = first.to_bytes(4, "little") + questions.noise("nonce", 12)
            task = replace(questions.known_task(suite), iv=iv)
            records.append(questions.record_of(task, questions.noise("data", 150)))
        yield Question(suite.name, f"{suite.name} carries", records)

    def again(self, task: Task) -> Task:
        return task

    def of_aead(self, suite: Suite, key: bytes, nonce: bytes) -> Task:
        """The key stream that ChaCha20-Poly1305 adds to its payload, which starts at block 1."""
        return Task(suite.in_mode(self), False, key, (1).to_bytes(4, "little") + nonce)

    def published(self, suite: Suite, decrypt: bool) -> tuple[Record, bytes]:
        vector = suite.key.vector
        task = replace(self.of_aead(suite, vector.key, vector.iv), decrypt=decrypt)
        output = vector.ciphertext[: len(vector.plaintext)]
        return questions.record_of(task, vector.plaintext), output

    def bench_output(self, task: Task, size: int, encipher: Encipher) -> Iterator[bytes]:
        """By `cryptography`, under the exam's key. No payload comes here."""
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

        stream = Cipher(algorithms.ChaCha20(task.key, task.iv), None).encryptor()
        for start in range(0, size, PIECE_BYTES):
            yield stream.update(bytes(min(PIECE_BYTES, size - start)))


CHACHA20 = ChaCha20()
