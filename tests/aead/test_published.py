"""Published vectors, through the library and the whole shell."""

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


def check(card, name, key, iv, aad, plaintext, message, fails):
    if fails:
        with pytest.raises(cipherpipe.InvalidTag):
            card.decrypt(name, key, message, iv=iv, aad=aad)
    else:
        assert card.encrypt(name, key, plaintext, iv=iv, aad=aad) == message
        assert card.decrypt(name, key, message, iv=iv, aad=aad) == plaintext


@pytest.mark.slow
@pytest.mark.parametrize(
    "bits", [128, *(pytest.param(n, marks=pytest.mark.sweep) for n in (192, 256))]
)
def test_all_of_nists_gcm_vectors_with_96_bit_ivs(bits):
    name = f"aes-{bits}-gcm"
    sealing, opening = (
        [v for v in records(f"AES/GCM/gcm{kind}{bits}.rsp") if len(v["iv"]) == 12]
        for kind in ("EncryptExtIV", "Decrypt")
    )
    assert len(sealing) == len(opening) == 2625
    with cipherpipe.open("sim") as card:
        # A shorter tag is the start of the whole one, which is all that the card takes.
        good = [v for v in sealing + opening if not v["fails"]]
        made = card.encrypt_many(name, [(v["key"], v["iv"], v["pt"], v["aad"]) for v in good])
        for v, message in zip(good, made, strict=True):
            assert message.startswith(v["ct"] + v["tag"])
        for v in opening:
            if len(v["tag"]) == 16:
                message = v["ct"] + v["tag"]
                check(card, name, v["key"], v["iv"], v["aad"], v.get("pt"), message, v["fails"])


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
