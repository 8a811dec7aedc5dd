"""What passes between a job and a worker. Dask sees an order only as bytes that it cannot read."""

import msgspec
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from cipherpipe.cluster.parts import Part
from cipherpipe.cluster.shared_files import SharedFile
from cipherpipe.modes.suites import find_suite
from cipherpipe.modes.task import Sectors, Task

_HPKE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)
_PURPOSE = b"cipherpipe cluster order"


class Order(msgspec.Struct, frozen=True, kw_only=True):
    cipher: str
    decrypt: bool
    key: bytes
    iv: bytes
    fresh_key: bool
    sectors: Sectors | None
    offset: int  # of the data in its stream
    pad: bool
    part: Part
    input: SharedFile
    input_at: int  # where the data starts in that file
    sample: bytes
    draft: SharedFile
    draft_at: int
    receipt: bytes  # to write past the draft's end, where the job will look for it
    receipt_at: int

    def __repr__(self) -> str:
        return f"Order({self.part})"

    @property
    def task(self) -> Task:
        suite = find_suite(self.cipher)
        return Task(suite, self.decrypt, self.key, self.iv, self.fresh_key, sectors=self.sectors)


def seal(order: Order, public_key: bytes) -> bytes:
    """So the key is in no scheduler's memory, log, dashboard or dump, whoever runs it."""
    recipient = X25519PublicKey.from_public_bytes(public_key)
    return _HPKE.encrypt(msgspec.json.encode(order), recipient, info=_PURPOSE)


def unseal(sealed: bytes, private_key: X25519PrivateKey) -> Order:
    return msgspec.json.decode(_HPKE.decrypt(sealed, private_key, info=_PURPOSE), type=Order)
