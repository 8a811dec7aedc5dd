"""The AXI-Stream wrapper of a design: its top, files and parameters, and the codes on its ports."""

import enum
from typing import NamedTuple

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.ciphers import Cipher, Core
from cipherpipe.catalogue.circuits import Circuit
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError

CIPHER_TOP, AEAD_TOP = "cp_axis_cipher", "cp_axis_aead"
FUSESOC = {
    CIPHER_TOP: "cipherpipe:wrappers:axis-cipher",
    AEAD_TOP: "cipherpipe:wrappers:axis-aead",
}
MODES = "ecb", "ctr", "cbc", "cfb", "ofb", "xts"  # by their codes in s_key_tuser

# Where a key slot's number starts in s_key_tuser, s_axis_tuser and m_axis_tuser.
SLOT_SHIFTS = {CIPHER_TOP: (12, 128, 4), AEAD_TOP: (8, 99, 6)}

_PARAMETERS = {
    CIPHER_TOP: ("Cipher", "Core", "KeySizes", "Decrypt", "Unroll", "Stages", "Lanes", "Modes"),
    AEAD_TOP: ("Cipher", "KeySizes", "Unroll", "Stages"),
}


class _Build(NamedTuple):
    top: str
    unbuilt: tuple[str, ...]  # modules that the wrapper names only in branches that it leaves out
    fusesoc: str = ""  # of the core inside, where that is not the design's own


_BY_ENGINE = {
    "block": _Build(CIPHER_TOP, ("cp_axis_stream_engine",)),
    "stream": _Build(CIPHER_TOP, ("cp_axis_block_engine", "cp_axis_chacha20")),
}
# The cores that a wrapper does not hold as they are, but builds anew from their parts.
REBUILT = {
    "cp_aes_gcm_core": _Build(AEAD_TOP, ("cp_axis_chacha20",), "cipherpipe:cores:aes"),
    "cp_chacha20_poly1305_core": _Build(AEAD_TOP, (), "cipherpipe:cores:chacha20"),
    "cp_chacha20_core": _Build(
        CIPHER_TOP,
        ("cp_axis_block_engine", "cp_axis_stream_select", "cp_setup_feeder", "cp_word_maker"),
    ),
}


class Fault(enum.IntEnum):
    NONE = 0
    NO_KEY = 1
    KEY_SIZE = 2
    MODE = 3
    EQUAL_KEYS = 4
    KEEP = 5
    PARTIAL_BLOCK = 6
    TOO_LONG = 7
    ORDER = 8
    FORGED = 9
    NO_SLOT = 10
    UNLIKE_KEY = 11


class Part(enum.IntEnum):
    TEXT = 0
    AAD = 1
    TAG = 2


def serves(cipher: Cipher, core: Core) -> bool:
    """cp_axis_aead is a key stream and a hash, so it has no place for any other kind of AEAD."""
    return core.top in REBUILT or cipher.engine_of(core) in _BY_ENGINE


def constant_name(cipher: Cipher) -> str:
    """In cp_axis_ciphers_pkg."""
    return cipher.name.replace("3des", "triple-des").title().replace("-", "")


def key_user(key_bytes: int, mode: str = "ctr", decrypt: bool = False) -> int:
    """cp_axis_cipher's s_key_tuser. A stream cipher's mode is ctr."""
    return decrypt << 11 | MODES.index(mode) << 8 | key_bytes


def circuit(design: Design) -> Circuit:
    if design.further:
        names = ", ".join(part.name for part in design.parts)
        raise UsageError(f"a wrapper holds one cipher, but {design.name} has several: {names}")
    if not serves(design.cipher, design.core):
        raise UsageError(
            f"{design.cipher.title} has no AXI-Stream wrapper: "
            "the AEADs that have one are AES-GCM and ChaCha20-Poly1305"
        )
    top, unbuilt, core = REBUILT.get(design.core.top) or _BY_ENGINE[design.engine]
    if top == AEAD_TOP and design.lanes != 1:
        raise UsageError(f"an AEAD's wrapper has one lane, but {design.name} has {design.lanes}")
    sources = rtl.top_sources(FUSESOC[top], top, [core or design.core.fusesoc], unbuilt)
    [table] = (path for path in sources if path.stem == "cp_axis_ciphers_pkg")
    if f" {constant_name(design.cipher)} = {design.cipher.number};" not in table.read_text():
        raise UsageError(f"{table} does not know {design.cipher.title}: run `make wrappers`")
    values = {"Core": 0, "Modes": 0} | design.shell_parameters
    parameters = {name: int(values[name]) for name in _PARAMETERS[top]}
    if design.slots != 1:
        parameters["Slots"] = design.slots
    return Circuit(top, sources, parameters, "aclk", design=design)
