"""Keys and messages for cp_axis_cipher, and what outside libraries make of them."""

from typing import NamedTuple

from cipherpipe.catalogue import wrappers
from cipherpipe.modes.suites import find_suite
from support import mode_oracles, stream_oracles
from wrappers.bench import Beat, Key


class Use(NamedTuple):
    """A key with its mode and direction. XTS's is the data key and then the tweak key."""

    design: object
    mode: str
    key: bytes
    decrypt: bool = False

    @property
    def transfer(self):
        key, size = self.key, len(self.key)
        if self.mode == "xts":
            size //= 2
            key = key[:size].ljust(32, b"\xa5") + key[size:]
        return Key(key, wrappers.key_user(size, self.mode, self.decrypt))

    def expected(self, iv, data):
        cipher = self.design.cipher
        if not data:
            return b""
        if self.design.engine == "stream":
            return stream_oracles.enciphered(cipher.name, self.key, iv, data)
        bits = 8 * len(self.key) // (2 if self.mode == "xts" else 1)
        suite = find_suite(f"{cipher.key(bits).name}-{self.mode}")
        iv = b"" if self.mode == "ecb" else iv
        return mode_oracles.enciphered(
            suite, self.key, iv, data, self.decrypt and self.mode != "ctr"
        )

    def fitting(self, size):
        """The nearest length that this mode takes."""
        if self.mode in ("ecb", "cbc"):
            return size - size % self.design.cipher.block_bytes
        return size + 16 if self.mode == "xts" and 0 < size < 16 else size


def use(design, rng, mode="ctr", decrypt=False, bits=None):
    size = (bits or rng.choice(design.key_bits)) // 8
    return Use(design, mode, rng.randbytes(size * (2 if mode == "xts" else 1)), decrypt)


def every_use(design, rng):
    """Each mode in each direction that the design has, under keys of all its sizes."""
    modes = ["ctr"] if design.engine == "stream" else design.modes
    kinds = [
        (mode, decrypt)
        for mode in modes
        for decrypt in (False, True)
        if design.decrypt or not decrypt or mode not in ("ecb", "cbc", "xts")
    ]
    rng.shuffle(kinds)
    sizes = design.key_bits
    for n in range(max(len(kinds), len(sizes))):
        yield use(design, rng, *kinds[n % len(kinds)], sizes[n % len(sizes)])


def new_iv(design, rng):
    """A block counter in it is far from its end."""
    if design.engine != "stream":
        return rng.randbytes(design.cipher.block_bytes)
    iv = bytearray(rng.randbytes(design.cipher.iv_bits_of(design.core) // 8))
    iv[3] &= 0x7F
    return bytes(iv)


def beats(bench, iv, data, empty_last=False):
    """`empty_last` ends the message with a beat of no bytes, if the others are whole."""
    size = bench.beat_bytes
    pieces = [data[at : at + size] for at in range(0, len(data), size)]
    if not pieces or (empty_last and len(pieces[-1]) == size):
        pieces.append(b"")
    first_user = int.from_bytes(iv + bench.rng.randbytes(16 - len(iv)), "little")
    return [
        Beat(piece, n == len(pieces) - 1, bench.rng.getrandbits(128) if n else first_user)
        for n, piece in enumerate(pieces)
    ]
