"""The names that users type: each of a cipher's keys in each of its modes."""

import functools

from cipherpipe.catalogue.ciphers import Cipher, ciphers
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError
from cipherpipe.modes.aead import EXTENDED_POLY1305, GCM, PHELIX, POLY1305
from cipherpipe.modes.chacha20 import CHACHA20
from cipherpipe.modes.chained import CBC, CFB, OFB
from cipherpipe.modes.ctr import CTR
from cipherpipe.modes.ecb import ECB
from cipherpipe.modes.stream import SALSA20, STREAM
from cipherpipe.modes.task import Bytes, Suite, Task, make_sectors, make_task
from cipherpipe.modes.unknown_names import why_unknown
from cipherpipe.modes.xts import XTS

_BLOCK_MODES = ECB, CBC, CFB, OFB, XTS, CTR
MODES = {
    mode.name: mode for mode in (*_BLOCK_MODES, CHACHA20, GCM, POLY1305, STREAM, SALSA20, PHELIX)
}


def suites_of(cipher: Cipher, key_bits: int) -> list[Suite]:
    """In each of its modes. The last is the usual one."""
    if unknown := set(cipher.modes) - MODES.keys():
        raise UsageError(f"the cipher.toml of {cipher.name} names an unknown mode, {min(unknown)}")
    return [Suite(cipher, key_bits, MODES[name]) for name in cipher.modes]


def suites_in(design: Design, key_bits: int) -> list[Suite]:
    """Those of them that the design has, for its first cipher."""
    modes = design.modes
    return [suite for suite in suites_of(design.cipher, key_bits) if suite.mode.name in modes]


@functools.cache
def suites() -> dict[str, Suite]:
    every = (suites_of(cipher, bits) for cipher in ciphers().values() for bits in cipher.rounds)
    return {suite.name: suite for some in every for suite in some}


def find_suite(name: str) -> Suite:
    """Look up a cipher name in any letter case, or say what was probably meant."""
    if not isinstance(name, str):
        raise UsageError(f"the cipher name must be a string, not {type(name).__name__}")
    typed = name.strip().lower()
    if suite := _with_aliases().get(typed):
        return suite
    raise UsageError(why_unknown(typed[:64], _with_aliases()))


def find_cipher_or_suite(name: str) -> Cipher | Suite:
    """As far as a card can tell one from another."""
    if cipher := ciphers().get(name.strip().lower()):
        return cipher
    return (suite := find_suite(name)).mode.suite_on_card(suite)


@functools.cache
def _with_aliases() -> dict[str, Suite]:
    of_keys = {
        suite.mode.suite_name(alias): suite
        for suite in suites().values()
        for alias, name in suite.cipher.aliases.items()
        if name == suite.key.name
    }
    short = {
        alias: suites()[name]
        for cipher in ciphers().values()
        for alias, name in cipher.short_names.items()
    }
    extended = (
        suite.in_mode(EXTENDED_POLY1305) for suite in suites().values() if suite.mode is POLY1305
    )
    return suites() | of_keys | short | {suite.name: suite for suite in extended}


def find_task(
    cipher: str,
    decrypt: bool,
    key: Bytes,
    iv: Bytes | None,
    sector_size: int | None,
    tweak_step: int,
    fresh_key: bool = False,
) -> Task:
    """From the arguments of a library call that streams."""
    sectors = make_sectors(suite := find_suite(cipher), sector_size, tweak_step)
    return make_task(suite, decrypt, key, iv, fresh_key=fresh_key, sectors=sectors)
