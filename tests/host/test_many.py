"""`encrypt_many` with every kind of message, from lists and from iterators."""

import array
import tracemalloc
from collections import namedtuple
from dataclasses import replace

import pytest

from cipherpipe import DataError, InvalidTag, UsageError
from cipherpipe.errors import WrongAnswers
from cipherpipe.transfer import many
from support.aead_oracles import sealed
from support.model_card import opened, with_a_bit_flipped
from support.suites import keyed, noise

CTR, AEAD = keyed("aes-128-ctr"), keyed("chacha20-poly1305")
CHACHA = "chacha20-poly1305-mixed"


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(many, "_HELD_BYTES", 1000)


def counted(count):
    return [(CTR.key, noise(16, n), noise(100, n)) for n in range(count)]


def expected(messages):
    return [replace(CTR, key=bytes(k), iv=bytes(iv)).raw(bytes(data)) for k, iv, data in messages]


@pytest.mark.parametrize("given", [list, tuple, iter])
@pytest.mark.usefixtures("short_stretches")
def test_odd_messages_among_plain_ones_keep_their_places(given):
    messages = counted(40)
    odd = [b"", noise(5000), array.array("I", range(9)), memoryview(noise(20))[::2], noise(1025)]
    for place, data in zip((0, 7, 8, 20, 39), odd, strict=True):
        messages[place] = *messages[place][:2], data
    messages[3] = list(messages[3])
    messages[4] = namedtuple("Message", "key iv data")(*messages[4])
    messages[30] = bytearray(16), b"\xff" * 16, noise(40)
    before = list(messages)
    with opened() as (card, _):
        assert card.encrypt_many(CTR.name, given(messages)) == expected(messages)
    assert all(one is other for one, other in zip(messages, before, strict=True))


def test_nothing_of_a_list_is_sent_if_its_last_message_is_refused():
    with opened() as (card, model):
        with pytest.raises(UsageError, match="messages 0 and 50 "):
            card.encrypt_many(CTR.name, [*counted(50), (CTR.key, noise(16, 0), b"other")])
        with pytest.raises(UsageError, match="message 50: "):
            card.encrypt_many(CTR.name, [*counted(50), (CTR.key, b"short", b"")])
        assert model.events == []


@pytest.mark.usefixtures("short_stretches")
def test_an_iterator_is_held_to_the_same_rules_across_its_stretches():
    messages = counted(50)
    with opened() as (card, _):
        with pytest.raises(UsageError, match="messages 1 and 50 "):
            card.encrypt_many(CTR.name, iter([*messages, (*messages[1][:2], noise(100))]))
        again = [*messages, messages[1]]
        assert card.encrypt_many(CTR.name, iter(again)) == expected(again)
        for bad in [(CTR.key, CTR.iv, "text"), (CTR.key,), (b"key", CTR.iv, b""), 5]:
            with pytest.raises(UsageError, match="message 50: "):
                card.encrypt_many(CTR.name, iter([*messages, bad]))


@pytest.mark.usefixtures("short_stretches")
def test_a_generator_may_use_the_card_itself():
    messages = counted(20)
    with opened() as (card, _):
        once = ((k, iv, card.encrypt(CTR.name, k, data, iv=iv)) for k, iv, data in messages)
        assert card.decrypt_many(CTR.name, once) == [data for _, _, data in messages]


@pytest.mark.parametrize("given", [list, iter])
@pytest.mark.usefixtures("short_stretches")
def test_a_forgery_is_named_wherever_it_lies(given):
    plain = [(noise(32, n), AEAD.iv, noise(n), noise(n % 3)) for n in range(20)]
    good = [(*each[:2], sealed(AEAD.name, *each), each[3]) for each in plain]
    with opened(CHACHA) as (card, _):
        assert card.encrypt_many(AEAD.name, given(plain)) == [each[2] for each in good]
        assert card.decrypt_many(AEAD.name, given(good)) == [each[2] for each in plain]
        for n, (key, iv, data, aad) in enumerate(good):
            messages = [*good[:n], (key, iv, with_a_bit_flipped(data), aad), *good[n + 1 :]]
            with pytest.raises(InvalidTag, match=f"message {n}: the tag"):
                card.decrypt_many(AEAD.name, given(messages))


def test_the_modes_rules_hold_for_a_message_that_follows_good_ones():
    with opened(CHACHA) as (card, _):
        last_block = b"\xff" * 4 + bytes(12)
        with pytest.raises(DataError, match=r"message 1: .*would wrap"):
            card.encrypt_many("chacha20", [(AEAD.key, last_block, bytes(n)) for n in (64, 65)])
        messages = [(noise(32), bytes(16), bytes(16)), (bytes(32), bytes(16), bytes(16))]
        with pytest.raises(UsageError, match=r"message 1: .*halves"):
            card.encrypt_many("aes-128-xts", messages)


def test_the_guard_repeats_the_last_message_of_a_train():
    def spoil(job, output):
        return with_a_bit_flipped(output, 199) if len(job.data) == 200 else output

    messages = [(noise(32, n), noise(12, n), noise(n)) for n in (10, 20, 200)]
    with opened(CHACHA) as (card, model):
        model.computes = spoil
        with pytest.raises(WrongAnswers):
            card.encrypt_many(AEAD.name, messages)


@pytest.mark.parametrize(("given", "bytes_for_each"), [(list, 0), (iter, 50)])
def test_the_memory_beside_the_outputs(given, bytes_for_each, monkeypatch):
    def beside_the_outputs(count):
        messages = [(AEAD.key, n.to_bytes(12), bytes(32)) for n in range(count)]
        source = given(messages)
        tracemalloc.start()
        try:
            outputs = card.encrypt_many(AEAD.name, source)
            held, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert len(outputs) == count
        return peak - held

    monkeypatch.setattr(many, "_HELD_BYTES", 50_000)
    with opened(CHACHA, 16 << 10) as (card, model):
        model.jobs = model.events = type("Forgetful", (list,), {"append": lambda *_: None})()
        assert beside_the_outputs(5000) - beside_the_outputs(1000) < 20_000 + 4000 * bytes_for_each
