"""Published vectors, through the library and the whole shell."""

import itertools
import re
from pathlib import Path

import cryptography_vectors
import pytest

import cipherpipe
from support.catalogue import SUITES

VECTORS = Path(cryptography_vectors.__file__).parent / "ciphers"


def records(path):
    """Each record's fields, as bytes. A counter stays in decimal digits."""
    for text in re.split(r"(?im)^count = \d+", (VECTORS / path).read_text())[1:]:
        fields = dict(re.findall(r"(?m)^(\w+) *= *(.*?)\s*?$", text))
        yield {name.lower(): _bytes_of(name, value) for name, value in fields.items()} | {
            "fails": "FAIL" in text or "ERROR" in text
        }


def _bytes_of(name, value):
    if "COUNTER" not in name and re.fullmatch("(?:[0-9a-fA-F]{2})*", value):
        return bytes.fromhex(value)
    return value.strip('"').encode()


@pytest.mark.parametrize("design", ["mixed", pytest.param("basic", marks=pytest.mark.slow)])
def test_rfc_8439_and_the_vectors_of_openssl_and_boringssl(design):
    with cipherpipe.open(f"sim:chacha20-poly1305-{design}") as card:
        streams = list(records("ChaCha20/rfc7539.txt"))
        for v in streams:
            iv = int(v["initial_block_counter"]).to_bytes(4, "little") + v["nonce"]
            assert card.encrypt("chacha20", v["key"], v["plaintext"], iv=iv) == v["ciphertext"]

        ours = [
            (v["key"], v["iv"], v["aad"], v["plaintext"], v["ciphertext"] + v["tag"], v["fails"])
            for v in records("ChaCha20Poly1305/openssl.txt")
        ]
        theirs = [
            (v["key"], v["nonce"], v["ad"], v["in"], v["ct"] + v["tag"], False)
            for v in records("ChaCha20Poly1305/boringssl.txt")
        ]
        for vector in ours + theirs:
            check(card, "chacha20-poly1305", *vector)
    assert (len(streams), len(ours), len(theirs)) == (3, 5, 66)
    # Those of the RFC's sections 2.8.2 and A.5 are among them.
    tags = {vector[4][-16:].hex() for vector in ours + theirs}
    assert {"1ae10b594f09e26a7e902ecbd0600691", "eead9d67890cbb22392336fea1851f38"} < tags


def check(card, name, key, iv, aad, plaintext, message, fails, **options):
    if fails:
        with pytest.raises(cipherpipe.InvalidTag):
            card.decrypt(name, key, message, iv=iv, aad=aad, **options)
    else:
        assert card.encrypt(name, key, plaintext, iv=iv, aad=aad, **options) == message
        assert card.decrypt(name, key, message, iv=iv, aad=aad, **options) == plaintext


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bits", "step"),
    [(128, 15), *(pytest.param(n, 1, marks=pytest.mark.sweep) for n in (128, 192, 256))],
)
def test_nists_gcm_vectors(bits, step):
    """Their IVs have 1, 12 and 128 bytes, and their tags 4 to 16. Each set of lengths has 15."""
    name = f"aes-{bits}-gcm"
    sealing, opening = (
        list(records(f"AES/GCM/gcm{kind}{bits}.rsp")) for kind in ("EncryptExtIV", "Decrypt")
    )
    assert len(sealing) == len(opening) == 7875
    sealing, opening = sealing[::step], opening[::step]
    with cipherpipe.open("sim") as card:
        for size, group in itertools.groupby(
            sorted((v for v in sealing + opening if not v["fails"]), key=tag_length), tag_length
        ):
            good = list(group)
            plain = [(v["key"], v["iv"], v["pt"], v["aad"]) for v in good]
            made = [(v["key"], v["iv"], v["ct"] + v["tag"], v["aad"]) for v in good]
            assert card.encrypt_many(name, plain, tag_length=size) == [each[2] for each in made]
            assert card.decrypt_many(name, made, tag_length=size) == [v["pt"] for v in good]
        for v in (v for v in opening if v["fails"]):
            parts = v["key"], v["iv"], v["aad"], None, v["ct"] + v["tag"]
            check(card, name, *parts, fails=True, tag_length=tag_length(v))


def tag_length(vector):
    return len(vector["tag"])


def test_the_xchacha_drafts_vector(chacha):
    """From draft-irtf-cfrg-xchacha-03, A.3.1. Its key, text and aad are those of RFC 8439."""
    rfc = SUITES["chacha20-poly1305"].key.vector
    message = bytes.fromhex(
        "bd6d179d3e83d43b9576579493c0e939572a1700252bfaccbed2902c21396cbb731c7f1b0b4aa6440bf3a82f"
        "4eda7e39ae64c6708c54c216cb96b72e1213b4522f8c9ba40db5d945b11b69b982c1bb9e3f3fac2bc369488f"
        "76b2383565d3fff921f9664c97637da9768812f615c68b13b52ec0875924c1c7987947deafd8780acf49"
    )
    nonce = bytes(range(0x40, 0x58))
    check(chacha, "xchacha20-poly1305", rfc.key, nonce, rfc.aad, rfc.plaintext, message, False)
