"""What a card is given in place of a nonce that it does not take as it is.

Both are derived from the key and the nonce alone, by `cryptography`. No payload comes here.
"""

import struct

from cipherpipe.modes.xor import xor

_CHACHA_CONSTANTS = b"expand 32-byte k"


def gcm_counter_block(key: bytes, nonce: bytes) -> bytes:
    """SP 800-38D's J0 for a nonce of other than 12 bytes, which is GHASH of it as a ciphertext.

    No library offers GHASH alone. But a tag is that plus a mask, which is an empty message's tag.
    """
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    gcm, any_nonce, size = AESGCM(key), bytes(12), len(nonce)
    plaintext = gcm.encrypt(any_nonce, nonce, None)[:size]  # which enciphers to the nonce again
    return xor(gcm.encrypt(any_nonce, plaintext, None)[size:], gcm.encrypt(any_nonce, b"", None))


def xchacha_key_and_nonce(key: bytes, nonce: bytes) -> tuple[bytes, bytes]:
    """The key is HChaCha20's: a ChaCha20 block's first and last rows, before its input is added."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

    block = Cipher(algorithms.ChaCha20(key, nonce[:16]), None).encryptor().update(bytes(64))
    sums = struct.unpack("<8I", block[:16] + block[48:])
    inputs = struct.unpack("<8I", _CHACHA_CONSTANTS + nonce[:16])
    words = ((total - added) % 2**32 for total, added in zip(sums, inputs, strict=True))
    return struct.pack("<8I", *words), bytes(4) + nonce[16:]
