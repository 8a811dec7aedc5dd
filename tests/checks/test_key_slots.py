"""The guard and the exam on a card with key slots, which is in software here."""

import itertools
import random
from collections import defaultdict

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given, settings
from hypothesis import strategies as st

from cipherpipe.errors import WrongAnswers
from cipherpipe.modes.questions import LONG_BYTES, SHORT_BYTES, noise
from cipherpipe.shell import link
from cipherpipe.shell.checks import guard, watches
from support.model_card import ModelCard, opened
from support.slot_card import Schedule, SlotCard

KEYS = [noise(f"user {n}", 32) for n in range(80)]
KNOWN_KEY = noise("key", 32)
OPPOSITE_KEY = bytes(byte ^ 0xFF for byte in KNOWN_KEY)  # for the inverse cipher
WITNESSES = {noise("data", size) for size in (SHORT_BYTES, LONG_BYTES)}
IVS = (noise(f"iv {n}", 16) for n in itertools.count())


def card_with(slots, chunk_bytes=1 << 16):
    return opened(f"aes-mixed-lean-k{slots}", chunk_bytes, SlotCard)


def encrypt(card, numbers, size=48, keys=KEYS):
    """A message under each of these keys, judged by `cryptography`."""
    messages = [(keys[n][:16], next(IVS), bytes(size)) for n in numbers]
    outputs = card.encrypt_many("aes-128-ctr", messages)
    assert outputs == [
        Cipher(algorithms.AES(key), modes.CTR(iv)).encryptor().update(data)
        for key, iv, data in messages
    ]


def asked(model):
    """As "A1 a1 ?2": a user's job under key A in slot 1, its witness, and a known answer."""

    def letter(job):
        if KNOWN_KEY.startswith(job.key) or OPPOSITE_KEY.startswith(job.key):
            return "?"
        upper = chr(ord("A") + [key[: len(job.key)] for key in KEYS].index(job.key))
        return upper.lower() if job.data in WITNESSES else upper

    jobs = " ".join(f"{letter(job)}{job.slot}" for job in model.jobs)
    model.forget()
    return jobs


class Auditor:
    """Holds what a card was asked to the rules of docs/security.md, by the card's own slots."""

    def __init__(self, model):
        self._model = model
        self._witnessed_in = defaultdict(set)  # the slots, by key and witness

    def audit(self):
        jobs = list(enumerate(zip(self._model.jobs, self._model.served, strict=True)))
        for start, end in itertools.pairwise([0, *self._model.sends]):
            self._audit_batch(jobs[start:end])
        self._model.forget()

    def _audit_batch(self, jobs):
        due, first_seen, known_at = set(), {}, -1
        for place, (job, schedule) in jobs:
            if job.data not in WITNESSES:
                due.add(schedule)
            elif KNOWN_KEY.startswith(job.key):
                known_at = place if schedule.first_job == place else known_at
            else:
                due.discard(schedule)
                if not self._witnessed_in[name := (job.key, job.operation, job.data)]:
                    first_seen[name] = place
                self._witnessed_in[name].add(schedule.slot)
        assert not due, "a schedule was not witnessed after its last use"
        for name, place in first_seen.items():
            assert len(self._witnessed_in[name]) > 1, "a new witness had one schedule"
            assert known_at > place, "no known answer was scheduled after a new witness"


def test_a_new_key_costs_two_more_schedules_and_a_cached_one_none():
    steps = [
        ([0], "A1 a1 a2 ?2"),
        ([0, 0], "A1 A1 a1"),
        ([1, 2, 0], "B2 b5 C3 A1 b2 c3 a1 c4 ?4"),
        ([2, 1, 0, 1, 2], "C3 B2 A1 B2 C3 a1 b2 c3"),
    ]
    with card_with(8) as (card, model):
        for numbers, expected in steps:
            encrypt(card, numbers)
            assert asked(model) == expected


@pytest.mark.parametrize("slots", [2, 3, 16, 32])
@pytest.mark.parametrize("one_by_one", [False, True])
def test_as_many_keys_as_slots_come_to_rest_whatever_was_there(slots, one_by_one):
    with card_with(slots) as (card, model):
        encrypt(card, range(40, 80))
        made = []
        for _ in range(4):
            model.forget()
            for numbers in [[n] for n in range(slots)] if one_by_one else [[*range(slots)] * 5]:
                encrypt(card, numbers)
            made.append(model.schedules_made)
    assert made[0] <= 3 * slots and made[1] <= 2 and made[2:] == [0, 0]


def test_second_schedules_are_spread_among_new_keys_and_their_slots_witnessed_early():
    with card_with(16) as (card, model):
        encrypt(card, range(80))
        own = [n for n, job in enumerate(model.jobs) if job.data not in WITNESSES]
        loads = [n for n, schedule in enumerate(model.served) if schedule.first_job == n]
        assert len(loads) == 2 * 80 + 1 and sum(n > own[-1] for n in loads) <= 3
        for before, job in itertools.pairwise(own[20:]):
            slots = {model.jobs[n].slot for n in loads if before < n <= job}
            others = {model.jobs[n].slot for n in range(before, job) if n not in loads}
            assert len(slots) == 2 and not slots & others


def test_messages_under_cached_keys_go_as_one_train(monkeypatch):
    with card_with(16, 1 << 18) as (card, _):
        leads, add_record = [], guard.GuardedBatch.add_record
        monkeypatch.setattr(
            guard.GuardedBatch, "add_record", lambda *both: leads.append(1) or add_record(*both)
        )
        encrypt(card, [*range(16)] * 20 + [*range(80)])
    assert len(leads) == 1


CALLS = st.lists(
    st.tuples(
        st.lists(st.integers(0, 9) | st.integers(0, 40), min_size=1, max_size=40),
        st.sampled_from([16, 48, 400, 3000]),
        st.sampled_from(["", "", "", "erased", "scrambled", "exam"]),
    ),
    min_size=1,
    max_size=5,
)
SLOTS = st.sampled_from([2, 3, 4, 5, 8, 16, 32])


@pytest.fixture(scope="module")
def short_exam():
    """These tests open many cards, and are not about the exam."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(link.exam, "questions_for", link.exam.questions_of_slots)
        patch.setattr(guard, "_LARGE_BATCH", 8000)
        yield


@pytest.mark.usefixtures("short_exam")
@settings(max_examples=100)
@given(SLOTS, st.sampled_from([1024, 4096, 1 << 14]), CALLS, st.sampled_from([0, 5, 4096]))
def test_every_schedule_is_witnessed_whatever_the_card_really_holds(slots, chunk, calls, train):
    with card_with(slots, chunk) as (card, model), pytest.MonkeyPatch.context() as patch:
        patch.setattr("cipherpipe.shell.batch.LONGEST_TRAIN", train)
        auditor = Auditor(model)
        for numbers, size, event in calls:
            if event == "erased":
                model.held.clear()
            elif event == "scrambled":  # which no card does, but the host's belief is then wrong
                model.held = {n % slots + 1: each for n, each in model.held.items()}
                for number, each in model.held.items():
                    each.slot = number
            elif event == "exam":
                card.run(lambda opened_link: opened_link.examine(every_copy=False))
                model.forget()
            encrypt(card, numbers, size)
            auditor.audit()


@pytest.mark.usefixtures("short_exam")
@pytest.mark.parametrize("slots", [2, 3, 8])
def test_the_known_answer_is_scheduled_though_every_slot_had_its_key(slots):
    """A new key comes alone, after others, and before one that is trusted but has no slot."""
    with card_with(slots) as (card, model):
        auditor = Auditor(model)
        for numbers in range(20), [20], [0, 21], [22, 1], [23, 24, 2, 3]:
            model.held = {n: Schedule(n, KNOWN_KEY[:16], -1) for n in range(1, slots + 1)}
            encrypt(card, numbers)
            auditor.audit()


@pytest.mark.usefixtures("short_exam")
@pytest.mark.parametrize("slots", [2, 3, 8])
@pytest.mark.parametrize("for_good", [False, True], ids=["one schedule", "the whole card"])
def test_an_upset_at_any_job_fails_its_call(slots, for_good):
    """Some keys are cached, some trusted and some new, and most are replaced within the batch."""

    def strike(job, schedule):
        if is_own := job.data not in WITNESSES:
            own_jobs.append(job)
        if len(own_jobs) > when:
            schedule.is_upset |= for_good or (is_own and len(own_jobs) == when + 1)

    numbers = [9, 8, 9, *range(14), 13, 2, 12]
    for when in range(len(numbers)):  # noqa: B007
        with card_with(slots) as (card, model):
            encrypt(card, range(5, 10))
            own_jobs, model.before = [], strike
            with pytest.raises(WrongAnswers, match="went with the data"):
                encrypt(card, numbers)


@pytest.mark.usefixtures("short_exam")
@pytest.mark.parametrize("slots", [2, 3, 4, 16])
def test_a_comparator_that_confuses_keys_never_gives_a_wrong_result(slots):
    """Keys 2n and 2n + 1 differ only in the byte that it ignores."""
    keys, caught = [KEYS[n // 2][:15] + bytes([n % 2]) for n in range(80)], 0
    for seed in range(60):
        rng = random.Random(seed)
        with card_with(slots) as (card, model):
            model.is_same = lambda one, other: one[:15] == other[:15]
            try:
                for _ in range(8):
                    numbers = rng.choices(range(slots + 3), k=rng.choice([1, 1, 2, 5, 12]))
                    encrypt(card, numbers, keys=keys)
            except WrongAnswers:
                caught += 1
    assert caught > 10


@pytest.mark.usefixtures("short_exam")
def test_a_wrong_answer_to_any_check_of_a_crowded_batch_is_noticed():
    def spoil(_job, output):
        return output[:-1] + bytes([output[-1] ^ 1]) if len(model.jobs) == place else output

    numbers = [0, 1, 2, 3, 4, 0, 5, 6, 1]
    with card_with(4) as (card, model):
        encrypt(card, numbers)
        checks = [n for n, job in enumerate(model.jobs) if job.data in WITNESSES]
    assert len(checks) > 2 * len(set(numbers))
    for place in checks:  # noqa: B007
        with card_with(4) as (card, model), pytest.raises(WrongAnswers):
            model.computes = spoil
            encrypt(card, numbers)


@pytest.mark.parametrize("slots", [2, 32])
@pytest.mark.parametrize("chunk", [64, 1000, 20_000])
@pytest.mark.usefixtures("short_exam")
def test_the_checks_fit_in_any_batch_and_leave_no_key_stream_in_it(slots, chunk):
    with card_with(slots, chunk) as (card, model):
        answers = []
        model.computes = lambda job, out: answers.extend([out] * (job.data in WITNESSES)) or out
        encrypt(card, [*range(80), *range(30)], size=1)
        replies = card.run(lambda link: b"".join(batch.buffers()[1] for batch in link._batches))
    assert answers and not any(answer[:SHORT_BYTES] in replies for answer in answers)


def test_another_key_size_or_direction_empties_the_slots():
    block = bytes(16)
    with opened("aes-mixed-k4", 4096, SlotCard) as (card, model):
        for call, name, size, expected in [
            (card.encrypt, "aes-128-ecb", 16, "A1 a1 a2 ?2"),
            (card.decrypt, "aes-128-ecb", 16, "A1 a1 a2 ?2"),
            (card.encrypt, "aes-256-ecb", 32, "A1 a1 a2 ?2"),
            (card.encrypt, "aes-128-ecb", 16, "A1 a1"),  # whose witness is still trusted
        ]:
            call(name, KEYS[0][:size], block)
            assert model.served[0].first_job == 0
            assert asked(model) == expected


def test_a_failed_call_forgets_the_slots_and_the_witnesses():
    with card_with(4) as (card, model):
        encrypt(card, [1, 0])
        model.delivers = lambda reply: bytes(len(reply))
        with pytest.raises(link.DeviceError):
            encrypt(card, [0])
        model.delivers = lambda reply: reply
        model.forget()
        encrypt(card, [0])
        del model.jobs[0]  # the sync job
        assert asked(model) == "A1 a1 a2 ?2"


def test_ctrl_c_while_a_train_asks_for_a_slot_leaves_no_key_in_its_batch(monkeypatch):
    def interrupted(watch, key):
        if key == KEYS[9][:16]:
            raise KeyboardInterrupt
        return turn(watch, key)

    turn = watches.ManyKeys.turn
    with card_with(4) as (card, model):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(watches.ManyKeys, "turn", interrupted)
            encrypt(card, range(12))
        requests = card.run(lambda link: b"".join(batch.buffers()[0] for batch in link._batches))
        assert not any(key[:16] in requests for key in KEYS)
        card.run(lambda opened_link: opened_link.examine(every_copy=False))
        model.forget()
        encrypt(card, range(12))
        Auditor(model).audit()


def test_only_so_many_witnesses_are_remembered(monkeypatch):
    monkeypatch.setattr(watches, "MOST_TRUSTED", 3)
    with card_with(8) as (card, model):
        encrypt(card, range(4))
        model.forget()
        encrypt(card, [1, 2, 3])
        assert "?" not in asked(model)
        encrypt(card, [0])
        assert "?" in asked(model)


def test_an_image_without_slots_is_never_given_one():
    with opened("aes-mixed-lean", 4096) as (card, model):
        encrypt(card, [0, 1, 2, 0])
        assert asked(model) == "A0 a0 B0 b0 C0 c0 A0 a0 ?0 c0 b0 a0"
    link.Link(model := ModelCard("aes-mixed-lean")).close()
    assert {job.slot for job in model.jobs} == {0}


@pytest.mark.parametrize("slots", [2, 3, 5, 16, 32])
def test_the_exam_finds_any_slot_that_is_dead_or_meets_anothers_keys(slots):
    def kill(_job, schedule):
        schedule.is_upset = schedule.slot == dead

    def fails(**faults):
        vars(model := SlotCard(f"aes-basic-lean-k{slots}")).update(faults)
        try:
            link.Link(model, every_copy=False).close()
        except WrongAnswers as error:
            return "aes-128-ecb key slots" in str(error)
        return False

    assert not fails()
    for dead in range(1, slots + 1):  # noqa: B007
        assert fails(before=kill)
    for bit in (1 << n for n in range((slots - 1).bit_length())):
        assert fails(wired_to=lambda slot, bit=bit: 1 + ((slot - 1) | bit))
        assert fails(wired_to=lambda slot, bit=bit: 1 + ((slot - 1) & ~bit))


@pytest.mark.parametrize(("every_copy", "width"), [(False, 8), (True, 1)])
def test_the_exam_finds_a_comparator_that_skips_a_part_of_the_key(every_copy, width):
    for at in range(0, 32, width):
        model = SlotCard("aes-basic-k2")
        model.is_same = lambda a, b, at=at: (a[:at], a[at + width :]) == (b[:at], b[at + width :])
        with pytest.raises(WrongAnswers, match=r"\(aes-256-ecb key slots\)"):
            link.Link(model, every_copy=every_copy)
