"""The search for shared key stream, against trying every pair."""

import itertools
import random
import re

import pytest

from cipherpipe import UsageError
from cipherpipe.modes.suites import find_suite
from cipherpipe.transfer.many import Call


def blocks_taken(suite, key, iv, data):
    if suite.mode.name == "ctr":
        counts = range(int.from_bytes(iv), int.from_bytes(iv) - (-len(data) // len(iv)))
        return {(key, count % 256 ** len(iv)) for count in counts}
    if suite.mode.name == "chacha20":
        return {(key, iv[4:], iv[0] + n) for n in range(-(-len(data) // 64))}
    return {(key, iv)} if data or suite.mode.tag_bytes else set()


def any_iv(rng, suite):
    size = suite.iv_bytes
    if suite.mode.name == "chacha20":
        return bytes([rng.randrange(12), 0, 0, 0]) + rng.choice([b"a" * 12, b"a" * 11 + b"b"])
    return ((rng.randrange(-6, 6) + rng.choice([0, 0, 2**64])) % 256**size).to_bytes(size)


@pytest.mark.parametrize(
    "name",
    ["aes-128-ctr", "des-ede3-ctr", "chacha20", "aes-128-ofb", "trivium", "chacha20-poly1305"],
)
def test_exactly_the_calls_that_share_a_block_are_refused(name):
    def clash(one, other):
        is_harmless = one == other and not suite.mode.tag_bytes
        return blocks_taken(suite, *one) & blocks_taken(suite, *other) and not is_harmless

    suite, rng, refusals = find_suite(name), random.Random(name), 0
    keys = [rng.randbytes(suite.key_bytes) for _ in range(2)]
    texts = [b"", b"x", b"y", bytes(suite.block_bytes), bytes(2 * suite.block_bytes + 1)]
    for _ in range(500):
        count = rng.randrange(9)
        messages = [(rng.choice(keys), any_iv(rng, suite), rng.choice(texts)) for _ in range(count)]
        try:
            Call(suite, False, None, lambda *_: None).many(messages)
            assert not any(itertools.starmap(clash, itertools.combinations(messages, 2)))
        except UsageError as error:
            one, other = map(int, re.match(r"messages (\d) and (\d) ", str(error)).groups())
            assert one < other and clash(messages[one], messages[other])
            refusals += 1
    assert 25 < refusals < 475
