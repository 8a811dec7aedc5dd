"""XChaCha20-Poly1305, and the commands with an AEAD, against outside libraries."""

import base64
import random

import pytest
from Crypto.Cipher import AES, ChaCha20_Poly1305

import cipherpipe
from cipherpipe import InvalidTag, UsageError
from cipherpipe.transport.sim.transport import SimulatedTransport
from faults.forked import Command
from support.suites import noise

GCM, XCHACHA, KEY = "aes-256-gcm", "xchacha20-poly1305", noise(32)

pytestmark = pytest.mark.slow


def by_pycryptodome(name, key, iv, data, aad=b""):
    """`cryptography` has no XChaCha."""
    if name == XCHACHA:
        cipher = ChaCha20_Poly1305.new(key=key, nonce=iv)
    else:
        cipher = AES.new(key, AES.MODE_GCM, nonce=iv)
    cipher.update(aad)
    return b"".join(cipher.encrypt_and_digest(data))


def both_ways(card, name, messages):
    made = [by_pycryptodome(name, *message) for message in messages]
    assert card.encrypt_many(name, messages) == made
    opening = [(key, iv, each, aad) for (key, iv, _, aad), each in zip(messages, made, strict=True)]
    assert card.decrypt_many(name, iter(opening)) == [each[2] for each in messages]


def test_xchacha(chacha):
    rng = random.Random(2)
    drawn = [(32, 24, size, rng.randrange(40)) for size in range(140)]
    messages = [tuple(map(rng.randbytes, each)) for each in drawn]
    messages += [(KEY, bytes([value]) * 24, b"text", b"") for value in (0, 255)]
    both_ways(chacha, XCHACHA, messages)
    assert chacha.can(XCHACHA)
    good = by_pycryptodome(XCHACHA, KEY, bytes(24), b"text")
    for byte in range(24):
        with pytest.raises(InvalidTag):
            chacha.decrypt(XCHACHA, KEY, good, iv=(1 << 8 * byte).to_bytes(24))


def test_a_message_in_many_dma_calls(monkeypatch):
    monkeypatch.setattr(SimulatedTransport, "chunk_bytes", 256)
    with cipherpipe.open("sim") as card:
        both_ways(card, XCHACHA, [(KEY, noise(24), noise(1500), noise(300))])


@pytest.mark.parametrize("given_as", [list, iter])
def test_one_call_cannot_use_such_a_nonce_twice(chacha, given_as):
    ivs = noise(24), b"x" + noise(24)[1:], noise(24)[:-1] + b"x", noise(24)
    messages = [(KEY, iv, bytes([n])) for n, iv in enumerate(ivs)]
    assert len(chacha.encrypt_many(XCHACHA, given_as(messages[:3]))) == 3
    with pytest.raises(UsageError, match="messages 0 and 3 have the same key and nonce"):
        chacha.encrypt_many(XCHACHA, given_as(messages))


def command(verb, name, iv, *options):
    keyed = "--key", KEY.hex(), *(("--iv", iv.hex()) if iv else ())
    return Command(verb, "-c", name, "--device", "sim", *keyed, *options).finish()


@pytest.mark.parametrize(("name", "iv_bytes"), [(GCM, 12), (XCHACHA, 24)])
def test_the_commands_take_one_whole_message(name, iv_bytes, tmp_path):
    plain, made, aad, out = (tmp_path / each for each in ("plain", "made", "aad", "out"))
    plain.write_bytes(noise(3000))
    aad.write_bytes(b"to Bob\n")
    iv = noise(iv_bytes)
    right = by_pycryptodome(name, KEY, iv, noise(3000), b"to Bob\n")
    in_hex = "--aad", b"to Bob\n".hex()
    assert command("encrypt", name, iv, *in_hex, "-i", plain) == (0, [], right)
    options = "--aad-file", aad, "--base64"
    assert command("encrypt", name, iv, *options, "-i", plain, "-o", made) == (0, [], b"")
    assert base64.b64decode(made.read_bytes()) == right

    out.write_bytes(b"old")
    for wrong in ([], ["--aad", "00"]):
        status, [error], _ = command("decrypt", name, iv, *wrong, "--base64", "-i", made, "-o", out)
        assert (status, out.read_bytes()) == (InvalidTag.exit_status, b"old")
        assert "tag does not match" in error
    assert command("decrypt", name, iv, *options, "-i", made, "-o", out) == (0, [], b"")
    assert out.read_bytes() == noise(3000)


@pytest.mark.parametrize(
    ("name", "iv", "options", "cause"),
    [
        (GCM, b"", [], "cipherpipe seal"),
        (GCM, noise(12), ["--offset", "16"], "one whole message"),
        (GCM, noise(12), ["--aad", "abc"], "each byte takes two"),
        (GCM, noise(12), ["--aad", "to Bob"], "--aad"),
        (GCM, noise(12), ["--aad", "00", "--aad-file", "in"], "only one of"),
        (GCM, noise(12), ["--aad-file", "aad", "-o", "aad"], "the aad file"),
        (GCM, noise(12), ["-i", "huge"], "limit of 2^31 - 1 bytes"),
        (XCHACHA, noise(12), [], "IV of 24 bytes"),
        ("aes-256-ctr", noise(16), ["--aad", "00"], "takes no aad"),
    ],
)
def test_the_command_refuses(name, iv, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("in", "aad", "huge"):
        (tmp_path / file).write_bytes(noise(5000))
    with (tmp_path / "huge").open("ab") as huge:
        huge.truncate(2**31)
    status, [error], printed = command("encrypt", name, iv, "-i", "in", *options)
    assert status
    assert cause in error
    assert (printed, (tmp_path / "aad").read_bytes()) == (b"", noise(5000))
