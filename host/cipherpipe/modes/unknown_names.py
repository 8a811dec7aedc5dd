"""What to say of a cipher name that is not offered. The nearest one may be another cipher."""

import difflib
import re
from collections.abc import Mapping

from cipherpipe.catalogue.ciphers import Cipher, ciphers
from cipherpipe.modes.ctr import CTR
from cipherpipe.modes.task import Suite

_THEN_A_MODE = "then a mode such as -ctr or -cbc"


def why_unknown(typed: str, names: Mapping[str, Suite]) -> str:
    """What was typed is repeated only once it is known not to be a key."""
    prefix, _, mode = typed.rpartition("-")
    if f"{typed}-ctr" in names:
        return f"{typed} names no mode: add one of {_endings(names[f'{typed}-ctr'].cipher)}"
    if f"{prefix}-ctr" in names and mode in ("cfb1", "cfb8"):
        return (
            f"{typed} is not offered: {prefix}-cfb feeds back whole blocks, and gives other output"
        )
    if f"{prefix}-ctr" in names and mode == "xts":
        having = ", ".join(cipher.name for cipher in ciphers().values() if "xts" in cipher.modes)
        return f"XTS mode is not offered for {prefix}: only {having} have it"
    xts = re.fullmatch(r"([a-z0-9]+)(?:-384|-512)?-xts(?:-plain(?:64)?)?", typed)
    if xts and f"{xts[1]}-256-xts" in names:
        return (
            f"an XTS name gives the size of each of its two keys: use {xts[1]}-256-xts for 512 "
            "bits in all, or -128-xts for 256"
        )
    if f"{prefix}-ctr" in names and mode in ("gcm", "ccm", "ocb", "siv"):
        return (  # not a slip for the nearest name, which would protect less
            f"{mode.upper()} mode is not offered for {prefix}, and none of its modes detects "
            "tampering: use `cipherpipe seal`, or AES-GCM or ChaCha20-Poly1305 in the library"
        )
    if typed.startswith("xchacha"):
        return (
            "XChaCha20 is not offered by itself or with fewer rounds: there is xchacha20-poly1305"
        )
    if re.match("prince[-_ ]?v2", typed):
        return "PRINCEv2 is not offered: prince-128 is the first version, and gives other output"
    if versions := _stream_versions(typed, names):
        return (
            f"unknown cipher name: use {' or '.join(versions)}, with no mode after it. Any other "
            "version or number of rounds gives other output, and is not offered"
        )
    family, bits = _family_and_size(typed)
    if sizes := _sizes_offered(typed, family, bits):
        return f"unknown cipher name: {sizes}"
    # A weak cipher is suggested only to someone who seems to have asked for it.
    likely = [name for name, suite in names.items() if _is_sound(suite) or suite.cipher is family]
    if nearest := difflib.get_close_matches(typed, likely, n=1, cutoff=0.4):
        return f"unknown cipher name: did you mean {nearest[0]}?"
    return "unknown cipher name: use one such as aes-256-ctr; `cipherpipe encrypt -h` lists them"


def _endings(cipher: Cipher) -> str:
    """The usual one first."""
    return ", ".join(f"-{mode}" for mode in (cipher.modes[-1], *cipher.modes[:-1]))


def _stream_versions(typed: str, names: Mapping[str, Suite]) -> list[str]:
    """The stream ciphers whose first word is in the name, as grain is in grain-128a."""

    def is_meant(cipher: Cipher) -> bool:
        word = max(re.findall("[a-z]+", cipher.name), key=len)
        return cipher.cores[0].is_stream and word in typed

    return [name for name, suite in names.items() if is_meant(suite.cipher)]


def _is_sound(suite: Suite) -> bool:
    return suite.cipher.security_of(suite.key_bits).status == "sound"


def _family_and_size(typed: str) -> tuple[Cipher | None, str]:
    """The cipher that a name seems to start with, and the digits after that."""
    if not (parts := re.match(r"(rc6|3?[a-z]+(?:[-_ ]aes)?)[-_ ]?([0-9]*)", typed)):
        return None, ""
    families = {name: cipher for name, cipher in ciphers().items() if CTR.name in cipher.modes}
    families |= {"des": ciphers()["3des"], "chacha": ciphers()["chacha20-poly1305"]}
    nearest = difflib.get_close_matches(parts[1], families, n=1, cutoff=0.75)
    return families[nearest[0]] if nearest else None, parts[2]


def _sizes_offered(typed: str, family: Cipher | None, bits: str) -> str | None:
    """For a name whose key size is missing or wrong. The nearest name would be another cipher."""
    match family:
        case Cipher(name="chacha20-poly1305"):
            if re.match(r"chacha(?!20)[0-9]|chacha(?:20)?-(?!20|256)[0-9]", typed):
                return "ChaCha has 20 rounds and a 256-bit key only: use chacha20"
        case Cipher(name="3des"):
            if not re.search(r"ede3?(?![0-9])(?!-[0-9])", typed):
                return f"3DES is des-ede (16-byte key) or des-ede3 (24), {_THEN_A_MODE}"
        case Cipher(keys=keys) if bits not in (str(key.bits) for key in keys):
            *others, last = (key.name for key in keys)
            if not others:
                return f"the only key size is {last}, {_THEN_A_MODE}"
            return f"the key sizes are {', '.join(others)} and {last}, {_THEN_A_MODE}"
    return None
