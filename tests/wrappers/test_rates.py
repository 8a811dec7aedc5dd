"""With no stalls the wrappers take a beat in every clock, and lose little between packets."""

import itertools

import pytest

from wrappers.bench import Bench
from wrappers.rates import checked_run, measure, packets

pytestmark = pytest.mark.slow

CTR = [("aes-outer-key128", "ctr"), ("chacha20-mixed", "ctr"), ("aes-outer-key128", "cbc decrypt")]
AEADS = list(itertools.product(["aes-gcm-mixed", "chacha20-poly1305-mixed"], ["seal", "open"]))


@pytest.mark.parametrize(("name", "use"), [*CTR, ("aes-outer-key128", "xts"), *AEADS])
def test_a_beat_in_every_clock(name, use):
    """The first beats wait in the intake for the key schedule, or for XTS's first tweak."""
    with Bench(name) as bench:
        run = checked_run(bench, *packets(bench, use, 16_000, 1))
        assert run.taken_at[999] - run.taken_at[10] == 999 - 10
        assert run.sent_at[999] - run.sent_at[0] == 999


@pytest.mark.parametrize(
    ("name", "use", "least"), [*((*each, 0.9) for each in CTR), *((*each, 0.75) for each in AEADS)]
)
def test_packets_of_1500_bytes_keep_most_of_that(name, use, least):
    with Bench(name) as bench:
        assert least <= measure(bench, use, 1500).share <= 1
