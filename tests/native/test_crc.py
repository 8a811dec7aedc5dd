"""The checksum and its copy, against the `crc32c` package."""

import pytest
from crc32c import crc32c

from cipherpipe import native
from support.suites import noise

DATA = memoryview(noise(1 << 20))
# Round each change of method, and each way to cut a buffer into strips.
SIZES = [
    *range(140),
    *range(490, 1100, 3),
    *range(16300, 17000, 7),
    16384,
    65536,
    65536 + 16,
    len(DATA) - 9,
]


def test_the_published_check_value():
    assert native.crc32c(b"123456789") == 0xE3069283


@pytest.mark.parametrize("start", [0, 1, 7])
def test_any_size_from_any_address_goes_on_from_any_sum(start):
    for size in SIZES:
        data, before = DATA[start : start + size], crc32c(DATA[:size])
        assert native.crc32c(data, before) == crc32c(data, before), size


@pytest.mark.parametrize("start", [0, 3])
def test_a_copy_is_whole_and_touches_nothing_beside_it(start):
    for size in SIZES:
        around = bytearray(b"\xee" * (start + size + 70))
        assert native.copy(memoryview(around)[start:-70], DATA[:size], 5) == crc32c(DATA[:size], 5)
        assert around == b"\xee" * start + DATA[:size] + b"\xee" * 70


@pytest.mark.parametrize("to", [slice(0, 7), slice(0, 9), slice(3, 11), slice(17, 25)])
def test_a_copy_of_another_size_or_onto_itself_is_refused(to):
    memory = memoryview(bytearray(range(30)))
    with pytest.raises(ValueError, match="one size that do not overlap"):
        native.copy(memory[to], memory[10:18])
    assert memory == bytes(range(30))


def test_only_a_writable_buffer_is_written():
    with pytest.raises(TypeError):
        native.wipe(b"constant")
    with pytest.raises(TypeError):
        native.copy(b"constant", b"eight...")
    native.wipe(memoryview(data := bytearray(b"abcd"))[1:3])
    assert data == b"a\0\0d"
