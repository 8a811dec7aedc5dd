"""What the host makes of the capabilities register and of the core's number."""

import struct
from types import SimpleNamespace

import pytest

from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.modes.mode import Operation
from cipherpipe.shell.identity import UnsupportedDesign, read_identity
from rtl.shell.protocol import Register
from support import ROOT

RECORDED = ROOT / "tests" / "released" / "312f00d" / "jobs"


def identity_of(design, **changes):
    """From the registers that a released image gave, with some bits flipped."""
    words = list(struct.unpack("<32I", (RECORDED / f"{design}.registers").read_bytes()))
    for name, bits in changes.items():
        words[Register[name] // 4] ^= bits
    return read_identity(SimpleNamespace(name="card", read_register=lambda at: words[at // 4]))


@pytest.mark.parametrize(
    ("design", "changes", "operations"),
    [
        ("aes-mixed", {}, {0, 1, 2, 3, 4}),
        ("aes-mixed", {"CIPHER": 1 << 16}, {0, 1, 3, 4}),  # without the inverse cipher
        ("chacha20-poly1305-mixed", {}, {0, 3, 4, 5, 6}),
    ],
)
def test_an_image_without_the_register_has_version_1s_operations(design, changes, operations):
    assert identity_of(design, **changes).operations == operations


def test_the_register_is_believed_and_bits_of_a_later_release_are_passed_over():
    identity = identity_of("aes-mixed", CAPABILITIES=0b1001 | 1 << 15 | 1 << 31)
    assert identity.operations == {Operation.SYNC, Operation.CTR}
    assert identity.describe()["operations"] == ["sync", "ctr"]


def test_the_core_number_is_read():
    count = len(ciphers()["aes"].cores)
    with pytest.raises(UnsupportedDesign, match=f"number 1, core {count}"):
        identity_of("aes-mixed", PIPELINE=count << 24)
    only_128_bit_keys = 0b110 << 8  # which every core of AES can have
    last = identity_of("aes-mixed", PIPELINE=(count - 1) << 24, CIPHER=only_128_bit_keys)
    assert last.design.core_number == count - 1
