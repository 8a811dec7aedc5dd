"""Jobs in a block cipher's optional modes, for any cipher of an image."""

import itertools
from dataclasses import replace

from rtl.shell import protocol
from rtl.shell.driver import DESIGN, Shell
from rtl.shell.protocol import (
    CHUNK,
    COUNTS_CHUNKS,
    CTR,
    MODES,
    SECTORS,
    UNIT,
    Job,
    in_a_mode,
    operations_of,
)

CIPHER_NAMES = {code: name for name, code in protocol.CIPHER_CODES.items()}


def carrying(design=DESIGN):
    """The operations that put a payload through a design's block cipher."""
    return sorted(operations_of(design) & MODES.keys())


def in_mode(*modes):
    return [operation for operation in carrying() if MODES[operation] in modes]


def every_pair(items):
    """A walk in which each item follows each item: de Bruijn's sequence, from Lyndon words."""
    walk = []
    for place, first in enumerate(items):
        walk += [first, *(each for later in items[place + 1 :] for each in (first, later))]
    walk.append(items[0])
    assert set(itertools.pairwise(walk)) == set(itertools.product(items, items))
    return walk


class ModeJob(Job):
    def answer(self, _cipher):
        cipher, key = CIPHER_NAMES[self.cipher], self.key[: self.key_bytes]
        return in_a_mode(cipher, self.operation, key, self.iv, self.payload, self.reserved)


class ModeShell(Shell):
    def keys(self, bits=None, design=DESIGN):
        """A data key and a tweak key."""
        return self.rng.randbytes((bits or self.rng.choice(design.key_bits)) // 4)

    def job(self, operation=CTR, length=UNIT, keys=None, design=DESIGN, junk=False, **fields):
        """Outside XTS it takes the first of `keys`. With `junk`, noise fills the key field."""
        keys = keys or self.keys(design=design)
        key = keys if MODES.get(operation) == "xts" else keys[: len(keys) // 2]
        drawn = {
            "cipher": protocol.CIPHER_CODES[design.cipher.name],
            "key": key + self.rng.randbytes(64 - len(key)) * junk,
            "key_bytes": len(key),
            "iv": self.rng.randbytes(design.cipher.block_bytes),
        }
        plain = super().job(operation, length, **drawn | fields)
        return ModeJob(**vars(plain))

    def any_job(self, operation, keys=None, design=DESIGN, longest=200):
        """With any length and sectors that the operation allows."""
        rng, mode, block = self.rng, MODES[operation], design.cipher.block_bytes
        length, reserved = rng.randrange(longest), 0
        if mode in ("ecb", "cbc"):
            length -= length % block
        elif mode == "xts":
            reserved = rng.choice((0, CHUNK, *SECTORS)) | rng.choice((0, COUNTS_CHUNKS))
            length = rng.choice((0, 0, CHUNK)) + rng.choice((length + block, length // 16 * 16))
        return self.job(operation, length, keys, design, rng.random() < 0.2, reserved=reserved)

    async def clocks(self, job):
        """Of a job alone, under a key that the core already holds."""
        await self.run([replace(job, payload=b"")])
        if DESIGN.slots > 1:  # an empty job's trailer does not wait for its key's schedule
            await self.idle((await self.timing(DESIGN.cipher.key(max(DESIGN.key_bits)).index))[1])
        [trailer] = await self.run([job])
        return trailer.clocks
