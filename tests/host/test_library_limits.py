"""The library's exact limits and whole messages, and what reaches a card before it refuses."""

import gc
import io
import os

import pytest

import cipherpipe
from cipherpipe import DataError, DeviceError, InvalidTag, UsageError
from cipherpipe.context import _overlap
from support.aead_oracles import chacha20, sealed
from support.model_card import ModelCard, opened, refused, standing_in, with_a_bit_flipped
from support.suites import keyed, noise

CTR, ECB, AEAD = keyed("aes-128-ctr"), keyed("aes-128-ecb"), keyed("chacha20-poly1305")
CHACHA = "chacha20-poly1305-mixed"


@pytest.fixture
def aes():
    with opened() as both:
        yield both


@pytest.fixture
def card(aes):
    return aes[0]


@pytest.fixture(params=["file", "pipe"])
def source_of(request, tmp_path):
    """A file's length is known at the start, and a pipe's only at its end."""

    def make(data):
        if request.param == "pipe":
            return io.BytesIO(data)
        (tmp_path / "in").write_bytes(data)
        return tmp_path / "in"

    return make


def test_a_card_is_zeroised_at_the_end_of_its_block():
    with opened() as (_card, model):
        assert model.events == []
    assert model.events == ["reset", "close"]


def test_so_is_a_card_that_is_dropped():
    with standing_in(model := ModelCard()) as device:
        cipherpipe.open(device).info()
    gc.collect()
    assert model.events[-2:] == ["reset", "close"]


def test_a_message_is_numbered_only_where_it_is_not_the_first(card):
    good, bad = (ECB.key, None, bytes(16)), (ECB.key, None, bytes(17))
    cause = "aes-128-ecb without padding takes whole 16-byte blocks, but the input has 17 bytes"
    with refused(DataError, cause):
        card.encrypt(ECB.name, ECB.key, bytes(17))
    with refused(DataError, f"message 2: {cause}"):
        card.encrypt_many(ECB.name, [good, good, bad])


@pytest.mark.parametrize(
    ("size", "hint"), [(32, ": for a key of 32 bytes, use aes-256-ctr"), (17, ""), (0, "")]
)
def test_a_key_of_another_size_gets_a_hint_only_if_the_cipher_has_that_size(card, size, hint):
    with refused(UsageError, f"aes-128-ctr needs a key of 16 bytes, not {size}{hint}"):
        card.encrypt(CTR.name, bytes(size), b"", iv=CTR.iv)


@pytest.mark.parametrize("offset", [-1, 2**64, 1.0, "1"])
def test_an_offset_out_of_range_is_refused_at_once(card, offset):
    message = "the offset must be a whole number of bytes from 0 to 2^64 - 1"
    with refused(UsageError, message):
        card.encryptor(CTR.name, CTR.key, iv=CTR.iv, offset=offset)
    with refused(UsageError, message):
        card.encrypt_file(CTR.name, CTR.key, io.BytesIO(), io.BytesIO(), iv=CTR.iv, offset=offset)


def test_the_largest_offset_works_and_ecb_takes_none(card):
    stream = card.encryptor(CTR.name, CTR.key, iv=bytes(16), offset=2**64 - 1)
    assert stream.update(b"\0") == card.encrypt(ECB.name, CTR.key, (2**60 - 1).to_bytes(16))[15:]
    with pytest.raises(UsageError, match="ECB blocks do not depend on their position"):
        card.decryptor(ECB.name, ECB.key, offset=16)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("aes-128-ecb", "it has no inverse cipher, which ECB decryption needs"),
        ("aes-256-ctr", "it takes only 128-bit keys"),
        ("serpent-128-ctr", "it holds aes, not serpent"),
    ],
)
def test_a_stream_that_the_design_cannot_do_fails_before_any_data(name, reason):
    case = keyed(name)
    with opened("aes-mixed-lean") as (card, _):
        with pytest.raises(DeviceError, match=reason):
            card.decryptor(name, case.key, iv=case.iv)
        assert card.encrypt(ECB.name, ECB.key, bytes(16)) == ECB.raw(bytes(16))
        assert card.decrypt(CTR.name, CTR.key, b"text", iv=CTR.iv) == CTR.raw(b"text")


def test_a_forked_child_is_refused_ahead_of_a_lock_that_it_may_have_copied(card, monkeypatch):
    stream = card.encryptor(CTR.name, CTR.key, iv=CTR.iv)
    stream._lock = None  # to take it would be to wait for ever
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: 0)
        for call in (stream.finalize, lambda: stream.update(b"text")):
            with pytest.raises(DeviceError, match="after a fork"):
                call()


def test_update_into_needs_no_more_room_than_it_writes(card):
    stream, output = card.encryptor(ECB.name, ECB.key), bytearray(16)
    assert stream.update_into(bytearray(5), bytearray()) == 0
    assert stream.update_into(bytearray(), output) == 0
    assert stream.update_into(bytearray(26), output) == 16
    assert output == ECB.raw(bytes(16))


@pytest.mark.parametrize(("start", "overlaps"), [(6, False), (7, True), (17, True), (18, False)])
def test_output_is_staged_only_if_it_shares_a_byte_with_the_input(start, overlaps):
    memory = memoryview(bytearray(30))
    assert _overlap(memory[start : start + 4], memory[10:18]) is overlaps


@pytest.mark.parametrize("size", [0, 1, 15, 16, 1023, 1024, 1025, 2048])
def test_only_ecb_pads_a_file_and_only_when_it_is_asked_to(card, source_of, size):
    def through(call, case, data, **how):
        call(case.name, case.key, source_of(data), output := io.BytesIO(), iv=case.iv, **how)
        return output.getvalue()

    data, blocks = noise(size), noise(size - size % 16)
    for case in (ECB, CTR):
        assert through(card.encrypt_file, case, data) == case.file(data)
        assert through(card.decrypt_file, case, case.file(data)) == data
    assert through(card.encrypt_file, ECB, blocks, pad=False) == ECB.raw(blocks)
    assert through(card.decrypt_file, ECB, ECB.raw(blocks), pad=False) == blocks


@pytest.mark.parametrize(
    "ending", [b"\0", bytes(16), b"\x01\x02", b"\x11" * 16, b"\x0f" + b"\x10" * 15]
)
def test_every_byte_of_the_padding_must_be_right(card, ending):
    source = io.BytesIO(ECB.raw(ending.rjust(32, b"\x11")))
    with pytest.raises(DataError, match=r"^bad padding"):
        card.decrypt_file(ECB.name, ECB.key, source, io.BytesIO())


@pytest.mark.parametrize("size", [0, 17, 1031])
def test_ciphertext_that_is_cut_short_is_told_its_length(card, source_of, size):
    message = (
        "padded aes-128-ecb ciphertext is one or more 16-byte blocks, "
        f"but the input has {size} bytes: it is cut short, or in another mode"
    )
    with refused(DataError, message):
        card.decrypt_file(ECB.name, ECB.key, source_of(bytes(size)), io.BytesIO())


def test_without_padding_a_part_of_a_block_is_never_dropped(card, source_of):
    with pytest.raises(DataError, match="but the input has 1031 bytes"):
        card.encrypt_file(ECB.name, ECB.key, source_of(bytes(1031)), io.BytesIO(), pad=False)


def test_a_file_of_the_wrong_length_never_reaches_the_card(aes, tmp_path):
    card, model = aes
    (tmp_path / "in").write_bytes(bytes(5001))
    with pytest.raises(DataError, match="has 5001 bytes"):
        card.decrypt_file(ECB.name, ECB.key, tmp_path / "in", io.BytesIO())
    assert model.events == []


def test_a_stream_stops_before_chacha20s_counter_would_wrap(source_of):
    iv, output = (2**32 - 32).to_bytes(4, "little") + AEAD.iv, io.BytesIO()
    with opened(CHACHA) as (card, model):
        with pytest.raises(DataError, match="it leaves 2048 bytes"):
            card.encrypt_file("chacha20", AEAD.key, source_of(bytes(9000)), output, iv=iv)
        assert {job.iv[4:] for job in model.jobs if job.key == AEAD.key} <= {AEAD.iv}
        card.encrypt_file(
            "chacha20", AEAD.key, source_of(bytes(2000)), output := io.BytesIO(), iv=iv
        )
    assert output.getvalue() == chacha20(AEAD.key, iv, bytes(2000))


@pytest.mark.parametrize("size", [0, 20, 3000])
def test_a_forgery_is_numbered_only_among_several_messages(size):
    good = sealed(AEAD.name, AEAD.key, AEAD.iv, noise(size))
    messages = [(AEAD.key, AEAD.iv, data) for data in (with_a_bit_flipped(good), good)]
    cause = (
        "the tag does not match: the key, the IV or the aad is wrong, or the message was changed"
    )
    with opened(CHACHA) as (card, _):
        assert card.decrypt_many(AEAD.name, messages[1:]) == [noise(size)]
        with refused(InvalidTag, cause):
            card.decrypt_many(AEAD.name, messages[:1])
        with refused(InvalidTag, f"message 0: {cause}"):
            card.decrypt_many(AEAD.name, messages)


@pytest.mark.parametrize(
    ("aad", "size", "calls"), [(0, 1024, 1), (64, 960, 1), (65, 960, 3), (0, 1025, 3), (2048, 0, 3)]
)
def test_a_message_takes_one_dma_call_if_it_fits(aad, size, calls):
    """One that does not fit takes a call for each piece, and one more for its checks."""
    with opened(CHACHA) as (card, model):
        output = card.encrypt(AEAD.name, AEAD.key, noise(size), iv=AEAD.iv, aad=noise(aad))
        assert model.events == ["send"] * calls
    assert output == sealed(AEAD.name, AEAD.key, AEAD.iv, noise(size), noise(aad))


def test_damage_to_a_message_of_many_dma_calls_is_noticed():
    with opened(CHACHA) as (card, model):
        model.delivers = lambda reply: reply if model.jobs else with_a_bit_flipped(reply)
        with pytest.raises(DeviceError, match="damaged on its way from the card"):
            card.encrypt(AEAD.name, AEAD.key, bytes(3000), iv=AEAD.iv)
