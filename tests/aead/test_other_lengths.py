"""GCM's other nonce and tag lengths, and XChaCha20-Poly1305, against outside libraries."""

import base64
import random
from dataclasses import replace

import pytest
from Crypto.Cipher import AES, ChaCha20_Poly1305

import cipherpipe
from cipherpipe import DeviceError, InvalidTag, UsageError
from cipherpipe.transport.sim.transport import SimulatedTransport
from faults.forked import Command
from support.aead_oracles import nonce_of, sealed
from support.suites import noise

GCM, XCHACHA, KEY = "aes-256-gcm", "xchacha20-poly1305", noise(32)

pytestmark = pytest.mark.slow


def by_pycryptodome(name, key, iv, data, aad=b"", tag_length=16):
    """`cryptography` has no XChaCha, and only some of GCM's lengths."""
    if name == XCHACHA:
        cipher = ChaCha20_Poly1305.new(key=key, nonce=iv)
    else:
        cipher = AES.new(key, AES.MODE_GCM, nonce=iv, mac_len=tag_length)
    cipher.update(aad)
    return b"".join(cipher.encrypt_and_digest(data))


def both_ways(card, name, messages, **options):
    made = [by_pycryptodome(name, *message, **options) for message in messages]
    assert card.encrypt_many(name, messages, **options) == made
    opening = [(key, iv, each, aad) for (key, iv, _, aad), each in zip(messages, made, strict=True)]
    assert card.decrypt_many(name, iter(opening), **options) == [each[2] for each in messages]


@pytest.fixture(
    params=[
        "mixed",
        *(pytest.param(f"mixed-{b}", marks=pytest.mark.sweep) for b in ("kcu116", "u50")),
    ]
)
def gcm(request):
    with cipherpipe.open(f"sim:aes-gcm-{request.param}") as card:
        yield card


def test_nonces_of_every_length_among_usual_ones(gcm):
    rng = random.Random(1)
    sizes = [size for n in (*range(1, 66), 128, 1024) for size in (n, 16, 12, 12)]
    drawn = [(size, rng.randrange(150), rng.randrange(40)) for size in sizes]
    both_ways(gcm, GCM, [(KEY, *map(rng.randbytes, each)) for each in drawn])


def test_the_count_wraps_in_its_last_four_bytes_in_every_lane(gcm):
    for back in range(1, 10):
        nonce = nonce_of(KEY, b"\xff" * 12 + (2**32 - back).to_bytes(4))
        assert gcm.encrypt(GCM, KEY, noise(200), iv=nonce) == sealed(GCM, KEY, nonce, noise(200))


@pytest.mark.parametrize("size", range(4, 17))
def test_every_byte_of_a_short_tag_is_checked(gcm, size):
    messages = [(KEY, noise(n), noise(n), noise(3)) for n in (12, 8)]
    both_ways(gcm, GCM, messages, tag_length=size)
    good = by_pycryptodome(GCM, KEY, noise(12), b"text", tag_length=size)
    for byte in range(len(good)):
        bad = (int.from_bytes(good) ^ 1 << 8 * byte + byte % 8).to_bytes(len(good))
        with pytest.raises(InvalidTag):
            gcm.decrypt(GCM, KEY, bad, iv=noise(12), tag_length=size)


def test_a_tag_is_never_taken_to_be_short(gcm):
    for text in (b"", noise(40)):
        whole = sealed(GCM, KEY, noise(12), text)
        for cut in range(1, 17):
            with pytest.raises(InvalidTag):
                gcm.decrypt(GCM, KEY, whole[:-cut], iv=noise(12))
        with pytest.raises(InvalidTag):
            gcm.decrypt(GCM, KEY, whole, iv=noise(12), tag_length=12)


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


@pytest.mark.parametrize(
    ("name", "iv_bytes", "options"), [(GCM, 16, {"tag_length": 12}), (XCHACHA, 24, {})]
)
def test_a_message_in_many_dma_calls(name, iv_bytes, options, monkeypatch):
    monkeypatch.setattr(SimulatedTransport, "chunk_bytes", 256)
    with cipherpipe.open("sim") as card:
        both_ways(card, name, [(KEY, noise(iv_bytes), noise(1500), noise(300))], **options)


@pytest.mark.parametrize(
    ("name", "size", "other", "options"),
    [(GCM, 16, 12, {}), (GCM, 12, 16, {}), (GCM, 12, 12, {"tag_length": 8}), (XCHACHA, 24, 24, {})],
)
@pytest.mark.parametrize("given_as", [list, iter])
def test_one_call_cannot_use_such_a_nonce_twice(chacha, name, size, other, options, given_as):
    ivs = noise(size), bytes(other), noise(size)[:-1] + b"x", noise(size)
    messages = [(KEY, iv, bytes([n])) for n, iv in enumerate(ivs)]
    assert len(chacha.encrypt_many(name, given_as(messages[:3]), **options)) == 3
    with pytest.raises(UsageError, match="messages 0 and 3 have the same key and nonce"):
        chacha.encrypt_many(name, given_as(messages), **options)


def test_an_image_without_the_capability_does_the_usual_lengths_and_names_the_lack():
    with cipherpipe.open("sim:aes-gcm-mixed") as card:
        link = card.run(lambda link: link)
        assert f"{GCM} nonces and tags" in dict(link.checks)
        link.identity = link.exchange.identity = replace(link.identity, nonces_and_tags=False)
        assert f"{GCM} nonces and tags" not in dict(link.examine(every_copy=False))
        usual = KEY, noise(12), noise(99)
        with pytest.raises(DeviceError, match="only 12-byte IVs and 16-byte tags"):
            card.encrypt_many(GCM, [(KEY, noise(16), b""), usual])
        with pytest.raises(DeviceError, match="only 12-byte IVs and 16-byte tags"):
            card.encrypt_many(GCM, [usual], tag_length=12)
        assert card.encrypt_many(GCM, [usual], tag_length=16) == [sealed(GCM, *usual)]


def command(verb, name, iv, *options):
    keyed = "--key", KEY.hex(), *(("--iv", iv.hex()) if iv else ())
    return Command(verb, "-c", name, "--device", "sim", *keyed, *options).finish()


@pytest.mark.parametrize(
    ("name", "iv_bytes", "tag"), [(GCM, 12, 16), (GCM, 16, 12), (XCHACHA, 24, 16)]
)
def test_the_commands_take_one_whole_message(name, iv_bytes, tag, tmp_path):
    plain, made, aad, out = (tmp_path / each for each in ("plain", "made", "aad", "out"))
    plain.write_bytes(noise(3000))
    aad.write_bytes(b"to Bob\n")
    iv, length = noise(iv_bytes), ["--tag-length", str(tag)] * (tag != 16)
    right = by_pycryptodome(name, KEY, iv, noise(3000), b"to Bob\n", tag)
    in_hex = "--aad", b"to Bob\n".hex()
    assert command("encrypt", name, iv, *length, *in_hex, "-i", plain) == (0, [], right)
    options = *length, "--aad-file", aad, "--base64"
    assert command("encrypt", name, iv, *options, "-i", plain, "-o", made) == (0, [], b"")
    assert base64.b64decode(made.read_bytes()) == right

    out.write_bytes(b"old")
    for wrong in ([*length], [*in_hex, "--tag-length", "13"] if name == GCM else ["--aad", "00"]):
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
        (GCM, b"", ["--iv", "abc"], "each byte takes two"),
        (GCM, noise(12), ["--tag-length", "96"], "4 to 16 bytes"),
        (GCM, noise(12), ["--aad", "to Bob"], "--aad"),
        (GCM, noise(12), ["--aad", "00", "--aad-file", "in"], "only one of"),
        (GCM, noise(12), ["--aad-file", "aad", "-o", "aad"], "the aad file"),
        (GCM, noise(12), ["-i", "huge"], "limit of 2^31 - 1 bytes"),
        (XCHACHA, noise(12), [], "IV of 24 bytes"),
        ("aes-256-ctr", noise(16), ["--aad", "00"], "takes no aad"),
        ("aes-256-ctr", noise(16), ["--tag-length", "16"], "takes no tag length"),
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
