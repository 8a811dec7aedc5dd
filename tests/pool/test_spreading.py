"""Two simulated cards give an outside library's bytes, also when one is lost in mid-job."""

import io
from dataclasses import replace

import pytest

from age import tools as age
from cipherpipe import DataError, DeviceError, InvalidTag, volume
from support import aead_oracles
from support.gcrypt_card import xts_sectors
from support.pools import pool_of
from support.suites import keyed, noise

DATA = noise(50_003)
AEAD = "chacha20-poly1305-mixed"
# The second card has room for more than the first, which may have to do its jobs again.
UNEQUAL = 4096, 8192


@pytest.fixture(scope="module")
def two():
    with pool_of("aes-mixed", "aes-mixed", chunk_bytes=UNEQUAL) as pool:
        yield pool


def through_files(run, case, data, **options):
    run(case.name, case.key, io.BytesIO(data), output := io.BytesIO(), iv=case.iv, **options)
    return output.getvalue()


def shares(cards, work):
    """What it returns, and whether each card was sent at least a fifth of DATA."""
    before = [card.sent for card in cards]
    result = work()
    return result, [
        each.sent - old > len(DATA) / 5 for each, old in zip(cards, before, strict=True)
    ]


@pytest.mark.parametrize(
    ("mode", "encrypts_on_both", "decrypts_on_both"),
    [("ctr", True, True), ("ecb", True, True), ("cbc", False, True), ("ofb", False, False)],
)
def test_a_file_in_each_kind_of_mode(two, mode, encrypts_on_both, decrypts_on_both):
    (card, cards), case = two, keyed(f"aes-128-{mode}")
    data = DATA if decrypts_on_both else DATA[:12_000]
    found = shares(cards, lambda: through_files(card.encrypt_file, case, data))
    assert found == (case.file(data), [True, encrypts_on_both])
    found = shares(cards, lambda: through_files(card.decrypt_file, case, case.file(data)))
    assert found == (data, [True, decrypts_on_both])


def test_buffers_contexts_and_many_messages(two):
    (card, cards), case = two, keyed("aes-256-ctr")
    expected = case.raw(DATA), [True, True]
    assert shares(cards, lambda: card.encrypt(case.name, case.key, DATA, iv=case.iv)) == expected

    context = card.encryptor(case.name, case.key, iv=case.iv)
    assert shares(cards, lambda: context.update(DATA[:5]) + context.update(DATA[5:])) == expected

    cases = [keyed(case.name, seed // 3) for seed in range(6)]
    messages = [(each.key, noise(16, n), DATA[: 1900 * n]) for n, each in enumerate(cases)]
    outputs = [type(case)(case.suite, key, iv).raw(data) for key, iv, data in messages]
    assert shares(cards, lambda: card.encrypt_many(case.name, messages)) == (outputs, [True, True])


@pytest.mark.parametrize("sector", [512, 528])
def test_xts_sectors(two, sector):
    (card, cards), key, data = two, noise(32), DATA[: 90 * sector]
    found = shares(cards, lambda: card.encrypt("aes-128-xts", key, data, sector_size=sector))
    assert found == (xts_sectors("aes-128-xts", key, data, 0, size=sector), [True, True])


def test_a_volume(two, tmp_path):
    (card, cards), data, image = two, DATA[: 96 * 512], tmp_path / "disk.luks"
    volume.encrypt(card, "aes-128-xts", io.BytesIO(data), image, "sesame", luks=1, iterations=1000)
    with volume.open(card, image, "sesame") as plain:
        assert shares(cards, plain.read) == (data, [True, True])


def test_bad_padding_is_no_cards_fault(two, caplog):
    with pytest.raises(DataError, match="bad padding"):
        through_files(two[0].decrypt_file, keyed("aes-128-ecb"), DATA[:32_000])
    assert (len(two[0].info()["cards"]), caplog.messages) == (2, [])


@pytest.mark.parametrize(
    ("design", "name", "decrypt", "lost"),
    [
        ("aes-mixed", "aes-128-ctr", False, 1),
        ("aes-mixed", "aes-128-cbc", True, 0),
        ("aes-mixed", "aes-128-cfb", False, 0),
        ("trivium-b128", "trivium", False, 0),
    ],
)
def test_a_card_that_dies_in_mid_file(caplog, design, name, decrypt, lost):
    case, plain = keyed(name), DATA[:30_001]
    given, expected = (plain, case.file(plain))[:: -1 if decrypt else 1]
    with pool_of(design, design, chunk_bytes=UNEQUAL) as (card, cards):
        cards[lost].fail("dead", after=10_000)
        run = card.decrypt_file if decrypt else card.encrypt_file
        assert through_files(run, case, given) == expected
        assert [each.is_closed for each in cards] == [lost == 0, lost == 1]
    (notice,) = caplog.messages
    assert f"going on without card {lost + 1} (sim:{design}): " in notice
    assert "reads all ones" in notice


def test_seal_and_unseal_with_age_and_a_card_lost_in_each(tmp_path, caplog):
    person, plain = age.make_identity(tmp_path), noise(7 * age.CHUNK + 5)
    with pool_of(AEAD, AEAD, AEAD, chunk_bytes=(140_000, 280_000)) as (card, cards):
        cards[1].fail("noise", after=1)
        sealed = card.run(lambda link: age.seal(link, plain, person.wrap), "chacha20-poly1305")
        assert age.run("age", "-d", "-i", person.file, data=sealed) == plain
        assert len(caplog.messages) == 1

        forged = sealed[:-100] + bytes(1) + sealed[-99:]
        message, released = card.run(lambda link: age.failure(link, forged, person.unwrap))
        assert "fails authentication" in message and released == plain[: 6 * age.CHUNK]
        assert len(caplog.messages) == 1

        cards[0].fail("time-out", after=150_000)
        by_age = person.sealed_by_age(plain)
        assert card.run(lambda link: age.unseal(link, by_age, person.unwrap)) == plain
        assert len(caplog.messages) == 2


def test_a_long_message_starts_again_on_another_card(caplog):
    name, key, iv = "chacha20-poly1305", noise(32), noise(12)
    with pool_of(AEAD, AEAD, AEAD) as (card, cards):
        cards[0].fail("noise", after=20_000)
        sealed = card.encrypt(name, key, DATA, iv=iv, aad=b"to Bob")
        assert sealed == aead_oracles.sealed(name, key, iv, DATA, b"to Bob")
        for given in sealed, aead_oracles.sealed(name, key, iv, b"short", b"to Bob"):
            with pytest.raises(InvalidTag):
                card.decrypt(name, key, given, iv=iv, aad=b"to Eve")
    assert len(caplog.messages) == 1


@pytest.mark.slow
def test_a_card_with_an_older_gcm_sits_out_the_messages_that_it_cannot_take(caplog):
    def make_older(number):
        link = card._device._cards[number].call(lambda link: link)
        link.identity = link.exchange.identity = replace(link.identity, nonces_and_tags=False)

    case, iv = keyed("aes-128-gcm"), noise(20)
    with pool_of("aes-gcm-mixed", "aes-gcm-mixed") as (card, cards):
        make_older(0)
        for _ in range(2):
            sealed = card.encrypt(case.name, case.key, b"text", iv=iv)
            assert sealed == aead_oracles.sealed(case.name, case.key, iv, b"text")
        (notice,) = caplog.messages
        assert "card 1" in notice and "sits out" in notice and not cards[0].sent
        make_older(1)
        with pytest.raises(DeviceError, match="an older one"):
            card.encrypt(case.name, case.key, b"text", iv=iv)
        card.encrypt(case.name, case.key, b"text", iv=case.iv)
        assert cards[0].sent and not any(each.is_closed for each in cards)
