"""Two outside libraries for the AEADs and plain ChaCha20, which must agree.

No library has Phelix. It is judged by the model.py in its folder, which its vectors vouch for.
"""

import functools

from Crypto.Cipher import AES, ChaCha20, ChaCha20_Poly1305
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

from support.oracles import model_of

phelix = functools.cache(functools.partial(model_of, "phelix"))


def sealed(name, key, iv, data, aad=b""):
    """The ciphertext, and then the tag."""
    if name.startswith("phelix"):
        return phelix()["seal"](key, iv, data, aad)
    if name.endswith("gcm"):
        first, second = AESGCM(key), AES.new(key, AES.MODE_GCM, nonce=iv)
    else:
        first, second = ChaCha20Poly1305(key), ChaCha20_Poly1305.new(key=key, nonce=iv)
    second.update(aad)
    output = first.encrypt(iv, data, aad)
    assert output == b"".join(second.encrypt_and_digest(data))
    return output


def opened(name, key, iv, ciphertext, aad=b""):
    """The plaintext, and the tag that the message must have had."""
    if name.startswith("phelix"):
        return phelix()["unseal"](key, iv, ciphertext, aad)
    # The others add a plain key stream, so sealing a ciphertext gives its plaintext.
    plaintext = sealed(name, key, iv, ciphertext)[:-16]
    return plaintext, sealed(name, key, iv, plaintext, aad)[-16:]


def nonce_of(key, counter_block):
    """The 16-byte GCM nonce N with this first counter block, which is N H^2 + 128 H."""
    h = int.from_bytes(AES.new(key, AES.MODE_ECB).encrypt(bytes(16)))
    inverse = 1 << 127  # which is 1 in GCM's bit order
    for _ in range(127):  # H to the power 2 + 4 + ... + 2^127
        inverse = _gcm_product(inverse, h := _gcm_product(h, h))
    first = _gcm_product(int.from_bytes(counter_block), inverse) ^ 128
    return _gcm_product(first, inverse).to_bytes(16)


def _gcm_product(a, b):
    product = 0
    for bit in reversed(range(128)):
        product ^= b * (a >> bit & 1)
        b = b >> 1 ^ (0xE1 << 120) * (b & 1)
    return product


def chacha20(key, iv, data):
    """The IV is a little-endian block counter, and then the nonce."""
    output = Cipher(algorithms.ChaCha20(key, iv), None).encryptor().update(data)
    if (first_block := int.from_bytes(iv[:4], "little")) < 2**31:  # it stops short of the last one
        second = ChaCha20.new(key=key, nonce=iv[4:])
        second.seek(64 * first_block)
        assert output == second.encrypt(data)
    return output
