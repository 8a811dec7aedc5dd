"""Keys and IVs as people type and save them. No message repeats any part of one."""

import contextlib
import os

from cipherpipe.errors import UsageError
from cipherpipe.files.small_files import decode
from cipherpipe.formats.hex_text import hex_digits
from cipherpipe.formats.secret_files import LARGEST_SECRET, read_secret_file
from cipherpipe.modes.task import Suite

KEY_FILE = "the key file"

# The kind of a key file is never guessed: 32 hex digits are also a valid raw 256-bit key.
_OR_RAW = "; if it is the key's bytes themselves, use --raw-key-file"


def parse_key(text: str, suite: Suite, where: str = "--key", advice: str = "") -> bytes:
    digits = _digits(text, "key", where, advice)
    hint = "" if len(digits) % 2 else suite.other_size_hint(len(digits) // 2)
    return _exactly(digits, suite.key_lengths, f"{suite.name} needs a key", where, hint)


def parse_iv(text: str, suite: Suite) -> bytes:
    if suite.mode.other_iv_bytes:
        return parse_any_length(text, "iv")
    digits = _digits(text, "iv", "--iv")
    return _exactly(digits, [suite.iv_bytes], f"{suite.name} needs an IV", "--iv", "")


def parse_any_length(text: str, option: str) -> bytes:
    digits = _digits(text, option, f"--{option}")
    if len(digits) % 2:
        raise UsageError(f"--{option} has {len(digits)} hex digits, but each byte takes two")
    return bytes.fromhex(digits)


def parse_salt(text: str, size: int) -> bytes:
    digits = _digits(text, "salt", "--salt")
    hint = ": OpenSSL pads -S with zeros or cuts it, to 8 bytes unless it has -pbkdf2 and -saltlen"
    return _exactly(digits, [size], "this derivation needs a salt", "--salt", hint)


def read_hex_key(path: str, suite: Suite) -> bytes:
    content = read_secret_file(path, KEY_FILE)
    try:
        text = decode(content)
    except ValueError:
        raise UsageError(f"the key file is not UTF-8 or UTF-16 text{_OR_RAW}") from None
    is_binary = not "".join(text.split()).isprintable()
    could_be_raw = is_binary or 8 * len(content) in suite.cipher.rounds
    return parse_key(text, suite, KEY_FILE, _OR_RAW if could_be_raw else "")


def read_raw_key(path: str, suite: Suite) -> bytes:
    key = read_secret_file(path, KEY_FILE)
    if len(key) in suite.key_lengths:
        return key
    raise UsageError(
        f"{suite.name} needs a key of {_either(suite.key_lengths)} bytes, but the raw key file has "
        f"{len(key)}{_raw_key_hint(key, suite)}"
    )


def _raw_key_hint(content: bytes, suite: Suite) -> str:
    if any(content[size:] in (b"\n", b"\r\n", b" \r\n") for size in suite.key_lengths):
        return ": it ends in a newline, which an editor or echo may have added"
    with contextlib.suppress(ValueError):
        if hex_digits(decode(content), "key"):
            return ": it looks like hex text, which --key-file reads"
    return suite.other_size_hint(len(content))


def is_single_des(suite: Suite, key: bytes) -> bool:
    """Two equal neighbours among a cipher's DES keys undo each other. Parity bits do not count."""
    if not suite.cipher.des_keys:
        return False
    parts = [bytes(byte & 0xFE for byte in key[at : at + 8]) for at in range(0, len(key), 8)]
    return parts[1] in (parts[0], *parts[2:])


def generate_key(suite: Suite) -> bytes:
    while True:
        key = os.urandom(suite.key_bytes)
        if suite.cipher.des_keys:  # odd parity, which some other programs insist on
            key = bytes(byte ^ (byte.bit_count() + 1) % 2 for byte in key)
        if not is_single_des(suite, key):
            return key


def _digits(text: str, label: str, where: str, advice: str = "") -> str:
    if len(text) > LARGEST_SECRET:
        raise UsageError(f"{where} is longer than the limit of 64 KiB")
    try:
        return hex_digits(text, label)
    except ValueError as error:
        raise UsageError(f"{where} {error}{advice}") from None


def _exactly(digits: str, sizes: list[int], needs: str, where: str, hint: str) -> bytes:
    if len(digits) not in (counts := [2 * size for size in sizes]):
        found = "an odd number" if len(digits) % 2 else f"{len(digits) // 2} bytes"
        raise UsageError(
            f"{needs} of {_either(sizes)} bytes ({_either(counts)} hex digits), but {where} has "
            f"{len(digits)} digits ({found}){hint}"
        )
    return bytes.fromhex(digits)


def _either(numbers: list[int]) -> str:
    return " or ".join(map(str, numbers))
