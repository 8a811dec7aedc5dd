"""Chunks through the card: against the real age, and with every kind of damage."""

import io
import os
import threading

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from age.tools import (
    CHUNK,
    SEALED_CHUNK,
    failure,
    noise,
    payload_start,
    run,
    seal,
    source_of,
    unseal,
)
from cipherpipe import DataError
from cipherpipe.files.sink import Sink
from cipherpipe.files.source import Source, open_source
from cipherpipe.formats.age import payload
from cipherpipe.formats.age.files import Sealer, Unsealer
from cipherpipe.modes.task import Task
from cipherpipe.shell.batch import Batch
from support.pipes import slow_pipe

PLAIN = noise(2 * CHUNK + 100)


@pytest.fixture(scope="module")
def sealed(alice):
    return alice.sealed_by_age(PLAIN)


@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK, 10 * CHUNK + 7])
def test_files_go_both_ways_with_age(link, alice, size):
    plain = noise(size)
    assert run("age", "-d", "-i", alice.file, data=seal(link, plain, alice.wrap)) == plain
    assert unseal(link, alice.sealed_by_age(plain), alice.unwrap) == plain


# With 200 bytes around them, 38 to 41 end the armor with each padding, and with a full line.
@pytest.mark.parametrize("size", [0, 38, 39, 40, 41, 2 * CHUNK])
def test_armor_goes_both_ways_with_age(link, alice, size):
    plain = noise(size)
    ours, theirs = seal(link, plain, alice.wrap, armored=True), alice.sealed_by_age(plain, "-a")
    assert run("age", "-d", "-i", alice.file, data=ours) == plain
    assert list(map(len, ours.split(b"\n"))) == list(map(len, theirs.split(b"\n")))
    assert unseal(link, theirs, alice.unwrap) == plain


def test_the_card_takes_every_chunk_and_several_at_a_time(link, alice, monkeypatch):
    batches, results = [], Batch.results

    def counted(batch):
        found = results(batch)
        batches.append([len(output) for result in found for output in result.whole()])
        return found

    monkeypatch.setattr(Batch, "results", counted)
    unseal(link, seal(link, noise(3 * CHUNK), alice.wrap), alice.unwrap)
    # The short jobs among them are the checks on the card.
    assert [sum(size >= CHUNK for size in sizes) for sizes in batches] == [3, 3]


def test_no_two_files_share_a_key_or_a_nonce(link, alice):
    first, second = (seal(link, bytes(16), alice.wrap) for _ in range(2))
    assert first.split(b"\n")[1] != second.split(b"\n")[1]
    assert first[-48:-32] != second[-48:-32]
    assert first[-32:-16] != second[-32:-16]


@pytest.mark.parametrize("chunks", [0, 1, 2])
@pytest.mark.parametrize("beyond", [-1, 0, 1, 16, 17])
def test_a_cut_releases_only_the_whole_chunks_before_it(link, alice, sealed, chunks, beyond):
    cut = sealed[: payload_start(sealed) + chunks * SEALED_CHUNK + beyond]
    message, released = failure(link, cut, alice.unwrap)
    assert "cut short" in message
    assert released == PLAIN[: max(0, chunks - (beyond < 0)) * CHUNK]


@pytest.mark.parametrize(
    ("size", "extra", "kept", "cause"),
    [
        (0, 1, 0, "added to"),
        (100, 16, 0, "added to"),
        (CHUNK, 1, CHUNK, "after its end"),
        (CHUNK, SEALED_CHUNK, CHUNK, "after its end"),
    ],
)
def test_nothing_may_follow_the_last_chunk(link, alice, size, extra, kept, cause):
    longer = alice.sealed_by_age(noise(size)) + bytes(extra)
    message, released = failure(link, longer, alice.unwrap)
    assert cause in message
    assert released == noise(size)[:kept]


@pytest.mark.parametrize("at", [-1, 0, CHUNK, SEALED_CHUNK, 2 * SEALED_CHUNK + 115])
def test_nothing_is_released_from_a_changed_chunk_on(link, alice, sealed, at):
    changed = bytearray(sealed)
    changed[payload_start(sealed) + at] ^= 1
    message, released = failure(link, changed, alice.unwrap)
    assert released == PLAIN[: max(0, at) // SEALED_CHUNK * CHUNK]
    assert f"byte {len(released)} onwards fails authentication" in message


def test_good_batches_after_a_changed_one_are_withheld(link, alice):
    changed = bytearray(alice.sealed_by_age(noise(8 * CHUNK)))
    changed[payload_start(changed) + SEALED_CHUNK] ^= 1
    assert failure(link, changed, alice.unwrap)[1] == noise(8 * CHUNK)[:CHUNK]


@pytest.mark.parametrize(("order", "kept"), [("102", 0), ("0012", 1), ("02", 1), ("12", 0)])
def test_chunks_cannot_be_swapped_repeated_or_dropped(link, alice, sealed, order, kept):
    start = payload_start(sealed)
    chunks = [sealed[start + int(digit) * SEALED_CHUNK :][:SEALED_CHUNK] for digit in order]
    assert (
        failure(link, b"".join([sealed[:start], *chunks]), alice.unwrap)[1]
        == (PLAIN[: kept * CHUNK])
    )


def test_only_an_empty_file_may_end_in_an_empty_chunk(link, alice, monkeypatch):
    keys = []
    monkeypatch.setattr(payload, "Task", lambda *fields: keys.append(fields[2]) or Task(*fields))
    longer = seal(link, noise(CHUNK + 1), alice.wrap)
    empty = ChaCha20Poly1305(keys[0]).encrypt(bytes(10) + b"\1\1", b"", None)
    assert "empty chunk" in failure(link, longer[:-17] + empty, alice.unwrap)[0]


def test_a_chunk_is_passed_on_while_the_input_pauses(link, alice):
    reading, writing = os.pipe()
    passed_on, in_time = threading.Event(), []

    class Output(io.BytesIO):
        def write(self, data):
            if len(data) >= CHUNK:
                passed_on.set()
            return super().write(data)

    output = Output()

    def feed():
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(PLAIN[: CHUNK + 1])
            pipe.flush()
            in_time.append(passed_on.wait(60))
            pipe.write(PLAIN[CHUNK + 1 :])

    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    with os.fdopen(reading, "rb"), open_source(reading) as source:
        Sealer(source, [alice.wrap], False).run(link, Sink(output, "it"))
    feeder.join()
    assert in_time == [True]
    assert run("age", "-d", "-i", alice.file, data=output.getvalue()) == PLAIN


KEY = bytes(range(32))


def chunk(number, is_last, plain):
    return ChaCha20Poly1305(KEY).encrypt(number.to_bytes(11) + bytes([is_last]), plain, None)


def opening_failure(link, source):
    output = io.BytesIO()
    with pytest.raises(DataError) as caught:
        payload.Opening(KEY, source, Sink(output, "it")).run(link)
    return str(caught.value), output.getvalue()


def test_a_last_chunk_with_no_room_for_a_tag(link):
    message, _ = opening_failure(link, source_of(bytes(15)))
    assert message == "the file is cut short: its last chunk has no room for a tag"


def test_a_short_chunk_that_is_not_marked_as_the_last_is_not_released(link):
    message, released = opening_failure(link, source_of(chunk(0, False, noise(CHUNK - 1))))
    assert ("byte 0 onwards fails authentication" in message, released) == (True, b"")


def test_the_reading_stops_soon_after_a_changed_chunk(link):
    source = source_of(bytes(200 * SEALED_CHUNK))
    assert "byte 0 onwards" in opening_failure(link, source)[0]
    assert source.file.tell() < 100 * SEALED_CHUNK


def test_a_locked_identity_file_may_fill_a_whole_chunk(alice):
    sealed = source_of(alice.sealed_by_age(noise(CHUNK)))
    assert Unsealer(sealed, alice.unwrap).identity_file() == noise(CHUNK)


@pytest.mark.parametrize("idle", [True, False])
def test_input_is_waited_for_only_when_the_card_has_nothing_to_do(link, idle):
    with slow_pipe(b"", b"later") as (pipe, unsent):
        chunks = payload._Chunks(link, bytes(32), Source(pipe, "it"), decrypt=False)
        assert chunks.fill(batch := Batch(2 * CHUNK), idle) and not len(batch)
        assert unsent == ([] if idle else [b"later"])


def test_a_whole_chunk_goes_to_the_card_without_waiting_for_the_next(link):
    with slow_pipe(bytes(CHUNK), b"x", b"later") as (pipe, unsent):
        chunks, batch = payload._Chunks(link, bytes(32), Source(pipe, "it"), False), Batch(CHUNK)
        while not len(batch):
            assert chunks.fill(batch, idle=True)
        assert unsent == [b"later"]
