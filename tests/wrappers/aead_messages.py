"""Keys and messages for cp_axis_aead, and what outside libraries make of them."""

from cipherpipe.catalogue.wrappers import Fault, Part
from support import aead_oracles
from wrappers.bench import Beat, Key

PART_SHIFT, OPEN_SHIFT = 97, 96  # in s_axis_tuser
OUT_PART_SHIFT = 4


def transfer(key):
    return Key(key, len(key))


def _pieces(part, data):
    return [(part, data[at : at + 16]) for at in range(0, len(data), 16)]


def from_pieces(rng, nonce, opening, pieces):
    """A beat for each (part, bytes). Only the first has the true nonce and direction."""
    header = opening << OPEN_SHIFT | int.from_bytes(nonce, "little")
    return [
        Beat(
            data, n == len(pieces) - 1, part << PART_SHIFT | (rng.getrandbits(97) if n else header)
        )
        for n, (part, data) in enumerate(pieces)
    ]


def beats(rng, nonce, aad, text, tag=None, empty_ends=False):
    """With a tag, the message is opened. `empty_ends` adds the empty beats that are allowed."""
    pieces = []
    for part, data in ((Part.AAD, aad), (Part.TEXT, text)):
        pieces += _pieces(part, data) + [(part, b"")] * (empty_ends and len(data) % 16 == 0)
    if tag is not None:
        pieces.append((Part.TAG, tag))
    return from_pieces(rng, nonce, tag is not None, pieces or [(Part.TEXT, b"")])


def output(text, tag=b"", fault=Fault.NONE, aad=b""):
    """The beats that must come out."""
    pieces = _pieces(Part.AAD, aad) + _pieces(Part.TEXT, text)
    body = [Beat(data, False, part << OUT_PART_SHIFT) for part, data in pieces]
    return [*body, Beat(tag, True, Part.TAG << OUT_PART_SHIFT | fault)]


def sealed(design, key, nonce, aad, text):
    """The ciphertext and the tag."""
    whole = aead_oracles.sealed(design.cipher.name, key, nonce, text, aad)
    return whole[:-16], whole[-16:]
