from dataclasses import dataclass

import pytest

import cipherpipe
from cipherpipe.catalogue.designs import find_design
from support.catalogue import SUITES


@dataclass(frozen=True)
class Held:
    """An open card, and the AEADs that its design serves."""

    card: cipherpipe.Card
    design: str
    names: list[str]

    def draw(self, rng):
        """A cipher name, a key and an IV."""
        name = rng.choice(self.names)
        return name, rng.randbytes(SUITES[name].key_bytes), rng.randbytes(SUITES[name].iv_bytes)

    @property
    def is_slow(self):
        """Its core takes several clocks for a word of the bus."""
        return find_design(self.design).bits_per_clock <= 32


@pytest.fixture(
    params=[
        "chacha20-poly1305-mixed",
        pytest.param("chacha20-poly1305-basic", marks=pytest.mark.slow),
        pytest.param("aes-gcm-mixed", marks=pytest.mark.slow),
        pytest.param("phelix-b32", marks=pytest.mark.slow),
        pytest.param("chacha20-poly1305-mixed-kcu116", marks=pytest.mark.slow),
        pytest.param("aes-gcm-mixed-u50-key128", marks=pytest.mark.slow),
        pytest.param("aes-gcm-mixed-kcu116", marks=pytest.mark.sweep),
        pytest.param("chacha20-poly1305-mixed-u50", marks=pytest.mark.sweep),
        pytest.param("aes-gcm-mixed-u50", marks=pytest.mark.sweep),
        pytest.param("chacha20-poly1305-mixed-x2-s1", marks=pytest.mark.sweep),
        pytest.param("aes-gcm-mixed-x4-s1-w256", marks=pytest.mark.sweep),
        pytest.param("phelix-b16", marks=pytest.mark.sweep),
        pytest.param("phelix-b16-key128-w512", marks=pytest.mark.sweep),
        pytest.param("chacha20-poly1305-mixed-s1-w512", marks=pytest.mark.sweep),
        pytest.param("chacha20-poly1305-mixed-s3-w256", marks=pytest.mark.sweep),
        pytest.param("chacha20-poly1305-basic-s2", marks=pytest.mark.sweep),
        pytest.param("aes-gcm-mixed-s1-w256", marks=pytest.mark.sweep),
        pytest.param("aes-gcm-mixed-s9", marks=pytest.mark.sweep),
    ]
)
def held(request):
    design = find_design(request.param)
    suites = (suite for suite in SUITES.values() if not suite.lacking_in(design, decrypt=False))
    names = [suite.name for suite in suites if suite.mode.tag_bytes]
    with cipherpipe.open(f"sim:{request.param}") as card:
        yield Held(card, request.param, names)


@pytest.fixture
def chacha():
    with cipherpipe.open("sim") as card:
        yield card
