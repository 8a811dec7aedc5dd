"""What the library and the card refuse, and plain ChaCha20's counter."""

import io
import mmap
import os
import subprocess

import pytest

import cipherpipe
from cipherpipe import DataError, DeviceError, InvalidTag, UsageError
from cipherpipe.modes.suites import find_suite
from cipherpipe.modes.task import make_task
from cipherpipe.transfer.messages import make_record
from faults.forked import Command
from support.aead_oracles import chacha20, sealed
from support.command import output_of, refusal
from support.suites import noise

NAME, KEY, NONCE = "chacha20-poly1305", noise(32), noise(12)


def counting_from(block):
    return block.to_bytes(4, "little") + NONCE


@pytest.mark.parametrize(
    ("error", "cause", "name", "arguments"),
    [
        (UsageError, "not 0: .* from 1 to 1024", "aes-256-gcm", {"iv": b""}),
        (UsageError, "not 1025: .* from 1 to 1024", "aes-256-gcm", {"iv": bytes(1025)}),
        (UsageError, "not 24: .* use xchacha20-poly1305", NAME, {"iv": bytes(24)}),
        (UsageError, "IV of 24 bytes, not 12: .* use chacha20-poly1305", f"x{NAME}", {}),
        *(
            (UsageError, "tag length of 4 to 16 bytes", "aes-256-gcm", {"tag_length": length})
            for length in (0, 3, 17, 128, -4, 12.0, "12", True)
        ),
        (UsageError, "tag length of only 16", NAME, {"tag_length": 12}),
        (UsageError, "no tag length", "aes-256-ctr", {"iv": bytes(16), "tag_length": 16}),
        (UsageError, "IV of 12 bytes, not 8", NAME, {"iv": bytes(8)}),
        (UsageError, "IV of 12 bytes: pass iv=", NAME, {"iv": None}),
        (UsageError, "use aes-128-gcm", "aes-256-gcm", {"key": bytes(16)}),
        (UsageError, "counter, then the nonce", "chacha20", {}),
        (UsageError, "takes no aad", "aes-256-ctr", {"iv": bytes(16), "aad": b""}),
        (UsageError, "aad must be bytes", NAME, {"aad": "text"}),
        (UsageError, "not offered", "serpent-256-gcm", {}),
        (UsageError, "not offered by itself", "xchacha20", {}),
    ],
)
def test_bad_arguments(chacha, error, cause, name, arguments):
    with pytest.raises(error, match=cause):
        chacha.encrypt(name, **{"key": KEY, "data": b"x", "iv": NONCE} | arguments)


def test_a_message_and_its_aad_have_a_limit(chacha):
    huge = mmap.mmap(-1, 2**31)  # never touched
    with pytest.raises(DataError, match=r"up to 2\^31 - 1 bytes"):
        chacha.encrypt(NAME, KEY, huge, iv=NONCE)
    with pytest.raises(DataError, match="aad is limited"):
        chacha.encrypt(NAME, KEY, b"", iv=NONCE, aad=huge)


def test_the_limits_themselves_are_allowed():
    largest = mmap.mmap(-1, 2**31 - 1)
    record = make_record(make_task(find_suite(NAME), False, KEY, NONCE), largest, largest)
    assert len(record.data) == len(record.aad) == 2**31 - 1


def test_one_bad_tag_among_many_gives_nothing_and_is_named(chacha):
    good = sealed(NAME, KEY, NONCE, b"text")
    for bad, cause in [(good[::-1], "does not match"), (good[:15], "too few")]:
        with pytest.raises(InvalidTag, match=f"message 2: .*{cause}"):
            chacha.decrypt_many(NAME, [(KEY, NONCE, data) for data in (good, good, bad, good)])
    assert chacha.decrypt_many(NAME, []) == []


def test_a_generator_may_reuse_its_buffers(chacha):
    def messages():
        data, aad = bytearray(5), bytearray(3)
        for n in range(3):
            data[0] = aad[0] = n
            yield KEY, n.to_bytes(12), data, aad

    expected = [sealed(NAME, key, iv, bytes(data), bytes(aad)) for key, iv, data, aad in messages()]
    assert chacha.encrypt_many(NAME, messages()) == expected


def test_an_aead_cannot_be_streamed(chacha, tmp_path):
    with pytest.raises(UsageError, match="cipherpipe seal"):
        chacha.decryptor(NAME, KEY, iv=NONCE)
    with pytest.raises(UsageError, match="cipherpipe seal"):
        chacha.decrypt_file(NAME, KEY, io.BytesIO(bytes(20)), tmp_path / "out", iv=NONCE)
    assert not list(tmp_path.iterdir())


def test_a_design_for_another_cipher_is_named():
    with (
        cipherpipe.open(f"sim:{NAME}-mixed") as card,
        pytest.raises(DeviceError, match="aes-gcm-mixed"),
    ):
        card.encrypt("aes-256-gcm", KEY, b"", iv=NONCE)


@pytest.mark.parametrize("offset", [0, 1, 63, 64, 65, 1000])
def test_chacha20_from_any_offset_in_pieces(chacha, offset):
    data, iv = noise(600_000 if offset == 65 else 700), counting_from(2**16 - 3)
    stream = chacha.encryptor("chacha20", KEY, iv=iv, offset=offset)
    output = b"".join(map(stream.update, (data[:7], data[7:71], data[71:]))) + stream.finalize()
    assert output == chacha20(KEY, iv, bytes(offset) + data)[offset:]


def test_encrypting_chacha20_under_a_given_key_uses_its_last_block_and_never_wraps(
    chacha, tmp_path
):
    iv = counting_from(2**32 - 2)
    assert chacha.encrypt("chacha20", KEY, noise(128), iv=iv) == chacha20(KEY, iv, noise(128))
    with pytest.raises(DataError, match="leaves 128 bytes"):
        chacha.encrypt("chacha20", KEY, bytes(129), iv=iv)
    with pytest.raises(DataError, match="would wrap"):
        chacha.encryptor("chacha20", KEY, iv=iv, offset=128).update(b"x")
    arguments = "-c", "chacha20", "--key", KEY.hex(), "--iv", iv.hex(), "-o", tmp_path / "out"
    assert "would wrap" in refusal(1, "encrypt", *arguments, "--offset=100", data=bytes(29))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("nonce_word", [5, 2**32 - 1])
def test_decrypting_chacha20_carries_into_the_nonce_as_openssl_does(chacha, nonce_word):
    iv, data = (2**32 - 3 | nonce_word << 32).to_bytes(8, "little") + noise(8), noise(1000)
    theirs = ["openssl", "enc", "-chacha20", "-K", KEY.hex(), "-iv", iv.hex()]
    encrypted = subprocess.run(theirs, input=data, capture_output=True, check=True).stdout
    assert chacha.decrypt("chacha20", KEY, encrypted, iv=iv) == data
    for offset in (100, 191, 192, 193):
        rest = chacha.decryptor("chacha20", KEY, iv=iv, offset=offset)
        assert rest.update(encrypted[offset:]) == data[offset:]


def test_a_password_may_give_a_counter_near_its_end(monkeypatch, tmp_path):
    """With this salt it wraps within 400,000 bytes, as one in three does within 64 GiB."""
    salt, how = bytes.fromhex("00000000000036b0"), ("-chacha20", "-iter", "1", "-pass", "pass:pw")
    theirs = ["openssl", "enc", *how, "-S", salt.hex()]
    body = subprocess.run(theirs, input=bytes(400_000), capture_output=True, check=True).stdout
    ours, file = ("-c", "chacha20", "--iter", "1", "--pass", "pass:pw"), b"Salted__" + salt + body
    assert output_of("decrypt", *ours, data=file) == bytes(400_000)

    urandom = os.urandom
    monkeypatch.setattr(os, "urandom", lambda size: salt if size == 8 else urandom(size))
    (tmp_path / "zeros").write_bytes(bytes(400_000))
    ending = Command("encrypt", *ours, "--device", "sim", "-i", tmp_path / "zeros").finish()
    assert ending == (0, [], file)


def test_one_call_cannot_use_a_nonce_twice(chacha):
    messages = [(KEY, NONCE, b"one"), (KEY[::-1], NONCE, b"two"), (KEY, NONCE[::-1], b"three")]
    assert chacha.encrypt_many(NAME, messages) == [sealed(NAME, *each) for each in messages]
    for again in (b"one", b"four", b""):
        with pytest.raises(UsageError, match="messages 0 and 3 have the same key and nonce"):
            chacha.encrypt_many(NAME, [*messages, (bytearray(KEY), NONCE, again)])


def test_one_call_cannot_use_a_chacha20_block_twice(chacha):
    first = KEY, counting_from(7), bytes(129)
    assert len(chacha.encrypt_many("chacha20", [first, (KEY, counting_from(10), b"x")])) == 2
    with pytest.raises(UsageError, match="counters that overlap"):
        chacha.encrypt_many("chacha20", [first, (KEY, counting_from(9), b"x")])


def test_chacha20_files_are_openssls():
    theirs, data = ["openssl", "enc", "-chacha20", "-K", KEY.hex()], noise(70_001)
    iv = counting_from(7).hex()
    expected = subprocess.run([*theirs, "-iv", iv], input=data, capture_output=True).stdout
    assert (
        output_of("encrypt", "-c", "chacha20", "--key", KEY.hex(), "--iv", iv, data=data)
        == expected
    )
