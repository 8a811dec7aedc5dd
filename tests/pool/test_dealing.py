"""How a pool deals, waits and gives up, with cards in software."""

import io
import os
import random
import signal
import threading
import time
import tracemalloc
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from hypothesis import given
from hypothesis import strategies as st

import cipherpipe
from cipherpipe import DeviceError, UsageError
from cipherpipe.shell import link
from support.cluster import wait_until
from support.pools import pool_of
from support.suites import keyed, noise

AES, AEAD = "aes-mixed-lean", "chacha20-poly1305-mixed"
CASE, DATA = keyed("aes-128-ctr"), noise(100_003)
EXPECTED = CASE.raw(DATA)


def models(count=2, **options):
    return pool_of(*[AES] * count, model=True, **options)


def encrypt(card, data=DATA):
    return card.encrypt(CASE.name, CASE.key, data, iv=CASE.iv)


def encrypt_file(card, src=None, dst=None):
    dst = dst or io.BytesIO()
    card.encrypt_file(CASE.name, CASE.key, src or io.BytesIO(DATA), dst, iv=CASE.iv)
    return dst.getvalue() if isinstance(dst, io.BytesIO) else None


def thread_count():
    return len(list(Path("/proc/self/task").iterdir()))


@pytest.mark.parametrize("count", [2, 4])
def test_cards_work_at_the_same_time(count):
    with models(count) as (card, cards):
        for each in cards:
            each.seconds_a_batch = 0.05
        assert encrypt_file(card, io.BytesIO(DATA[: 24 * 4096])) == EXPECTED[: 24 * 4096]
    times = [span for each in cards for span in each.busy_times]
    busy = sum(end - start for start, end in times)
    elapsed = max(end for _, end in times) - min(start for start, _ in times)
    assert [len(each.busy_times) for each in cards] == [24 // count] * count
    assert busy / elapsed > 0.6 * count


def test_a_buffer_that_one_batch_could_hold_is_shared_too():
    data = noise(1 << 20)
    with models(3, chunk_bytes=[4 << 20]) as (card, cards):
        assert encrypt(card, data) == CASE.raw(data)
        assert all(340_000 < each.sent < 370_000 for each in cards)
        before = cards[1].sent
        assert encrypt(card) == EXPECTED
        assert cards[1].sent == before


@given(st.data())
def test_any_cards_may_fail_anywhere_but_for_one(data):
    sizes = data.draw(st.lists(st.sampled_from([2048, 4096, 16384]), min_size=2, max_size=4))
    faults = st.sampled_from(["dead", "time-out", "noise"])
    way = data.draw(st.sampled_from(["buffer", "file", "dma", "messages"]))
    with models(len(sizes), chunk_bytes=sizes) as (card, cards):
        for each in data.draw(st.permutations(cards))[1:]:
            each.fail(data.draw(faults), after=data.draw(st.integers(0, 50_000)))
        if way == "dma":
            source, output = card.allocate(len(DATA)), card.allocate(len(DATA))
            source[:] = DATA
            card.encryptor(CASE.name, CASE.key, iv=CASE.iv).update_into(source, output)
            assert output == EXPECTED
        elif way == "messages":
            rng = random.Random(len(sizes))
            cases = [keyed(CASE.name, n // 7) for n in range(120)]
            many = [(c.key, rng.randbytes(16), DATA[: rng.randrange(900)]) for c in cases]
            expected = [type(CASE)(CASE.suite, key, iv).raw(plain) for key, iv, plain in many]
            assert card.encrypt_many(CASE.name, many) == expected
        else:
            assert (encrypt if way == "buffer" else encrypt_file)(card) == EXPECTED


@pytest.mark.parametrize("failing", range(3))
def test_cards_with_other_numbers_of_slots_do_each_others_messages_again(failing):
    """A train that filled one card's batch needs more checks on another, and so is cut."""
    keys = [noise(16, n) for n in range(12)]
    many = [(keys[n % 12], noise(16, 100 + n), DATA[: 1 + n % 90]) for n in range(600)]
    expected = [type(CASE)(CASE.suite, key, iv).raw(plain) for key, iv, plain in many]
    with pool_of(f"{AES}-k16", AES, f"{AES}-k2", model=True) as (card, cards):
        cards[failing].fail("noise", after=20_000)
        assert card.encrypt_many(CASE.name, many) == expected
        assert [each.is_closed for each in cards] == [n == failing for n in range(3)]
    named = [{job.slot for job in each.inner.jobs if job.key in keys} for each in cards]
    assert len(named[0]) >= 12 and 0 not in named[0] and named[1:] == [{0}, {1, 2}]


def test_aead_messages_are_done_again_and_a_forgery_keeps_its_number():
    key = noise(32)
    plains = [(n.to_bytes(12), DATA[: 13 * n]) for n in range(100)]
    many = [(key, iv, ChaCha20Poly1305(key).encrypt(iv, plain, None)) for iv, plain in plains]
    with pool_of(AEAD, AEAD, AEAD, model=True, chunk_bytes=[4096, 16384]) as (card, cards):
        cards[1].fail("noise", after=9000)
        assert card.decrypt_many("chacha20-poly1305", many) == [plain for _, plain in plains]
        cards[0].fail("dead", after=20_000)
        many[77] = key, bytes(12), many[77][2]
        with pytest.raises(cipherpipe.InvalidTag, match="message 77"):
            card.decrypt_many("chacha20-poly1305", many)
        assert [each.is_closed for each in cards] == [True, True, False]


def test_wrong_answers_in_a_cards_first_batch_only_drop_it(caplog):
    with models() as (card, cards):
        encrypt(card)
        cards[0].fail("wrong", after=0)
        assert encrypt(card) == EXPECTED
    (notice,) = caplog.messages
    assert "without card 1" in notice and "gives wrong answers" in notice


def test_wrong_answers_after_some_output_fail_the_job(tmp_path):
    with models() as (card, cards):
        cards[0].fail("wrong", after=30_000)
        with pytest.raises(DeviceError, match="gives wrong answers"):
            encrypt_file(card, dst=tmp_path / "out")
        assert (list(tmp_path.iterdir()), cards[0].is_closed) == ([], True)
        assert encrypt(card) == EXPECTED


def test_an_exam_that_fails_after_the_output_fails_the_job(tmp_path, monkeypatch):
    """The fault spares the guard's witness, which is under the job's own key."""
    with models() as (card, cards):
        encrypt(card)
        cards[1].inner.computes = lambda job, out: out if job.key == CASE.key else out[::-1]
        monkeypatch.setattr(link, "EXAM_SECONDS", 0)
        with pytest.raises(DeviceError, match="gives wrong answers"):
            encrypt_file(card, dst=tmp_path / "out")
        assert (list(tmp_path.iterdir()), cards[1].is_closed) == ([], True)
        assert encrypt(card) == EXPECTED


def test_the_last_card_fails_the_job_and_can_be_tried_again(tmp_path, caplog):
    with models() as (card, cards):
        cards[0].fail("time-out", after=10_000)
        cards[1].fail("time-out", after=50_000)
        with pytest.raises(DeviceError, match=r"timed out .* it has been reset: try again"):
            encrypt_file(card, dst=tmp_path / "out")
        assert (list(tmp_path.iterdir()), len(caplog.messages)) == ([], 1)
        cards[1].fault = None
        assert encrypt(card) == EXPECTED
        assert len(card.info()["cards"]) == 1


def test_a_card_that_fails_its_first_exam_is_left_out(caplog):
    with models(prepare=lambda cards: cards[0].fail("wrong", after=0)) as (card, _):
        assert encrypt(card) == EXPECTED
    (notice,) = caplog.messages
    assert "without card 1" in notice and "gives wrong answers" in notice


def test_each_job_goes_to_the_cards_that_have_its_cipher(caplog):
    with pool_of(AEAD, AES, AES, model=True) as (card, cards):
        assert encrypt(card) == encrypt(card) == EXPECTED
        assert [each.sent > 0 for each in cards] == [False, True, True]
        assert caplog.messages == [f"card 1 (sim:{AEAD}) sits out, as its design lacks aes-128-ctr"]
        assert card.can("chacha20") and not card.can("serpent-128-ctr")
        with pytest.raises(DeviceError, match="cannot do this"):
            card.encrypt("serpent-128-ctr", CASE.key, b"", iv=CASE.iv)
        assert [each["design"] for each in card.info()["cards"]] == [AEAD, AES, AES]


def test_what_a_pipe_has_given_is_passed_on_while_it_pauses():
    (source, feed), (result, sink) = os.pipe(), os.pipe()
    with (
        models() as (card, _),
        io.FileIO(source) as src,
        io.FileIO(sink, "w") as dst,
        os.fdopen(result, "rb") as output,
    ):
        job = threading.Thread(target=encrypt_file, args=(card, src, dst))
        job.start()
        with io.FileIO(feed, "w") as producer:
            for start, end in (0, 5), (5, 20_000), (20_000, 20_001):
                producer.write(DATA[start:end])
                assert output.read(end - start) == EXPECTED[start:end]
        job.join()


def test_memory_is_constant():
    class Discarding(io.RawIOBase):
        def write(self, data):
            for each in cards:
                each.inner.forget()
            return len(data)

    source = io.BytesIO(bytes(32 << 20))
    with models(chunk_bytes=[64 << 10]) as (card, cards):
        tracemalloc.start()
        encrypt_file(card, source, Discarding())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 4 << 20


def test_ctrl_c_does_not_wait_for_a_card_that_hangs(caplog):
    with models() as (card, cards):
        cards[1].inner.is_stuck = True
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        start = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            encrypt(card)
        assert time.monotonic() - start < 10
        assert cards[1].inner.events[-1] == "reset"
        cards[1].inner.is_stuck = False
        assert (encrypt(card), caplog.messages) == (EXPECTED, [])


def test_after_ctrl_c_at_any_moment_the_next_call_is_right(caplog):
    def interrupt(*_):
        raise KeyboardInterrupt

    rng, earlier, interrupted = random.Random(3), signal.signal(signal.SIGALRM, interrupt), 0
    try:
        with models(3) as (card, cards):
            for _ in range(60):
                try:
                    signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 4e-3))
                    encrypt(card)
                    signal.setitimer(signal.ITIMER_REAL, 0)
                except KeyboardInterrupt:
                    interrupted += 1
                assert encrypt(card, DATA[:30_000]) == EXPECTED[:30_000]
    finally:
        signal.signal(signal.SIGALRM, earlier)
    assert interrupted > 10 and caplog.messages == []
    assert all(each.is_closed for each in cards)


def test_the_callers_own_errors_and_calls_fail_no_card(caplog):
    class Calling(io.RawIOBase):
        def write(self, _data):
            threads.add(threading.current_thread())
            encrypt(card)

    threads, before = set(), thread_count()
    with models() as (card, _):
        with pytest.raises(DeviceError, match="busy with the call that led to this one"):
            encrypt_file(card, dst=Calling())
        assert (encrypt(card), caplog.messages) == (EXPECTED, [])
    assert threads == {threading.current_thread()}
    wait_until(lambda: thread_count() <= before)
    with pytest.raises(UsageError, match="closed"):
        encrypt(card)


def test_a_forked_child_cannot_use_the_pool():
    with models() as (card, _):
        if not (child := os.fork()):
            try:
                encrypt(card)
            except DeviceError:
                card.close()
                os._exit(7)
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        assert encrypt(card) == EXPECTED
