"""Which checks go to a card and when, and that a wrong answer to any one of them is noticed."""

import gc
import hashlib
from functools import partial
from types import FunctionType, ModuleType, SimpleNamespace

import pytest

from cipherpipe.catalogue.designs import find_design
from cipherpipe.errors import WrongAnswers
from cipherpipe.modes.mode import Operation
from cipherpipe.modes.suites import find_suite
from cipherpipe.shell import link
from cipherpipe.shell.checks import exam
from cipherpipe.shell.registers import Register
from support.aead_oracles import sealed
from support.model_card import ModelCard, opened, refused, with_a_bit_flipped
from support.suites import link_of, noise

KEYS = {name: hashlib.sha256(name.encode()).digest() for name in "ABCDEFGHIJ"}
NAMES = {key: name for name, key in KEYS.items()}
DESIGNS = {
    "aes-256-ctr": "aes-mixed",
    "aes-256-gcm": "aes-gcm-mixed",
    "chacha20": "chacha20-poly1305-mixed",
    "chacha20-poly1305": "chacha20-poly1305-mixed",
}
LARGE = 512 << 10


def encrypt(card, name, jobs):
    """`jobs` is as "A5 B7": each message's key, and its length."""
    size = find_suite(name).iv_bytes
    messages = [
        (KEYS[job[0]], noise(size, n), bytes(int(job[1:]))) for n, job in enumerate(jobs.split())
    ]
    return card.encrypt_many(name, messages)


def asked(model):
    """The jobs since the last call, in the same form. A known answer's key is "?"."""
    jobs = " ".join(f"{NAMES.get(job.key, '?')}{len(job.data)}" for job in model.jobs)
    model.forget()
    return jobs


def wrong_answers(design, which):
    return refused(
        WrongAnswers,
        f"{design} on the model gives wrong answers ({which}): "
        "do not use it; check its timing report, power and cooling",
    )


BATCHES = [
    ("aes-256-ctr", "A5", "A5 A64 ?64 A64"),
    ("aes-256-ctr", "A5 A6", "A5 A6 A64 ?64 A64"),
    ("aes-256-ctr", "A5 B6", "A5 A64 B6 B64 ?64 B64 A64"),
    ("aes-256-ctr", "A5 B6 A7", "A5 A64 B6 B64 A7 A64 ?64 B64 A64"),
    ("aes-256-gcm", "A5 B6", "A5 A64 B6 B64 ?64 B64 A64"),
    ("aes-256-gcm", "A2049", "A2049 A4096 ?4096 A4096"),
    ("chacha20", "A5 B150", "A5 B150 B86 ?64"),  # from the start of a block
    ("chacha20-poly1305", "A5 B128", "A5 B128 B64 ?64"),
    ("chacha20-poly1305", "A0", "A0 ?64"),
    ("chacha20-poly1305", "A2048", "A2048 A64 ?64"),  # the most that a batch holds
    ("chacha20-poly1305", "A2049", "A2049 A65 ?4096"),
]


@pytest.mark.parametrize(("name", "given", "expected"), BATCHES)
def test_the_checks_that_go_with_the_data_and_each_of_them_counts(name, given, expected):
    def spoil_one(place, _job, output):
        return with_a_bit_flipped(output, -1) if len(model.jobs) == place else output

    with opened(DESIGNS[name], 2048) as (card, model):
        encrypt(card, name, given)
        assert asked(model) == expected
    checks = [n for n, job in enumerate(expected.split()) if job not in given.split()]
    for place in checks:
        with opened(DESIGNS[name], 2048) as (card, model):
            model.computes = partial(spoil_one, place)
            with wrong_answers(DESIGNS[name], "a check that went with the data"):
                encrypt(card, name, given)


def test_only_the_latest_keys_witnesses_are_remembered():
    steps = [
        ("A5", "A5 A64 ?64 A64"),
        ("A5", "A5 A64"),
        (f"A{LARGE - 192}", f"A{LARGE - 192} A64"),
        (f"A{LARGE - 128}", f"A{LARGE - 128} A4096 ?4096 A4096"),  # large, with its header
        ("A5", "A5 A64"),
        ("B5", "B5 B64 ?64 B64"),
        ("A5", "A5 A64 ?64 A64"),
    ]
    with opened(chunk_bytes=LARGE) as (card, model):
        for given, expected in steps:
            encrypt(card, "aes-256-ctr", given)
            assert asked(model) == expected


def test_a_key_that_is_upset_after_its_first_batch_is_noticed():
    with opened() as (card, model):
        encrypt(card, "aes-256-ctr", "A5")
        model.computes = lambda _job, output: with_a_bit_flipped(output)
        with wrong_answers("aes-mixed", "a check that went with the data"):
            encrypt(card, "aes-256-ctr", "A5")


@pytest.mark.parametrize("before", ["", "B1 C1 D1 E1 F1 G1 H1 I1 J1"])
def test_the_long_checks_fit_behind_a_batch_that_is_full(before):
    with opened(chunk_bytes=2 * LARGE) as (card, model):
        outputs = encrypt(card, "aes-256-ctr", f"{before} A{2 * LARGE + 1}")
        assert len(outputs[-1]) == 2 * LARGE + 1
        assert "A4096 ?4096 A4096" in asked(model)


def test_the_exam_falls_due_only_when_over_a_minute_has_passed(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(link, "time", clock)
    now = 1000
    with opened() as (card, model):
        for now, is_due in [(1060, False), (1060.5, True), (1120.5, False), (1121, True)]:
            encrypt(card, "aes-256-ctr", "A5")
            assert any(job.operation is Operation.ECB_DECRYPT for job in model.jobs) is is_due, now
            model.forget()


def test_a_long_gcm_message_follows_one_known_answer_that_counts_as_high():
    def known_lengths(size):
        key, iv = KEYS["A"], noise(12)
        output = card.encrypt("aes-256-gcm", key, bytes(size), iv=iv)
        assert output == sealed("aes-256-gcm", key, iv, bytes(size))
        return [job for job in asked(model).split() if job[0] == "?" and int(job[1:]) > 4096]

    with opened("aes-gcm-mixed", 64 << 10) as (card, model):
        # The first block has the count 2, so a count's bit is reached 32 bytes early.
        assert known_lengths(2**17 - 33) == []
        assert known_lengths(2**17 - 32) == [f"?{2**17}"]
        assert known_lengths(2**18 - 33) == []
        assert known_lengths(2**18) == [f"?{2**18}"]


def test_a_gcm_counter_with_a_bad_high_bit_never_gets_the_message():
    def stuck(job, output):
        return with_a_bit_flipped(output, -1) if len(job.data) == 2**17 else output

    with opened("aes-gcm-mixed", 64 << 10) as (card, model):
        model.computes = stuck
        with wrong_answers("aes-gcm-mixed", "aes-256-gcm of 131072 bytes"):
            encrypt(card, "aes-256-gcm", "A5 A140000")
        assert "A" not in asked(model)
        encrypt(card, "aes-256-gcm", "A5")
        assert any(job.operation is Operation.OPEN for job in model.jobs)  # the exam again


@pytest.mark.parametrize("design", ["aes-mixed-lean", "aes-mixed-lean-x4"])
def test_a_card_with_a_wrong_bit_in_its_last_lane_is_zeroised_and_let_go(design):
    def spoil(job, output):
        is_long_ecb = job.operation is Operation.ECB_ENCRYPT and len(output) > 16
        return with_a_bit_flipped(output, -1) if is_long_ecb else output

    model = ModelCard(design)
    link.Link(model).close()
    model.computes = spoil
    with wrong_answers(design, "aes-128-ecb encrypt"):
        link.Link(model)
    assert model.events[-2:] == ["reset", "close"]


def test_each_lane_is_given_every_block_of_the_exam():
    link.Link(model := ModelCard("aes-mixed-lean-x4"), every_copy=False).close()
    (data,) = [job.data for job in model.jobs if job.operation is Operation.ECB_ENCRYPT]
    blocks = [data[at : at + 16] for at in range(0, len(data), 16)]
    assert blocks[0::4] == blocks[1::4] == blocks[2::4] == blocks[3::4]
    assert len(set(blocks)) == 4096


@pytest.mark.parametrize(("high", "low"), [(1, 0), (2, 0), (0, 1), (0, 1 << 31)])
def test_a_register_bit_that_is_stuck_fails_the_exam(high, low):
    def write(offset, value):
        stuck = value & ~low | high if offset == Register.SCRATCH else value
        ModelCard.write_register(model, offset, stuck)

    model = ModelCard("aes-mixed-lean")
    model.write_register = write
    with wrong_answers("aes-mixed-lean", "registers"):
        link.Link(model)


@pytest.mark.parametrize("every_copy", [False, True])
def test_the_forgeries_meet_every_byte_or_bit_of_the_tag_and_the_ciphertext(every_copy):
    every = exam.questions_for(find_design("chacha20-poly1305-mixed"), every_copy=every_copy)
    true, *forged = next(each.records for each in every if "forgeries" in each.check)
    flips = [int.from_bytes(true.tag) ^ int.from_bytes(each.tag) for each in forged]
    bits = {flip.bit_length() - 1 for flip in flips if flip}
    assert {bit // 8 for bit in bits} == set(range(16))
    assert {bit % 8 for bit in bits} == set(range(8))
    assert len(bits) == (128 if every_copy else 16)
    assert [each.tag for each in forged if each.data != true.data] == [true.tag]


@pytest.mark.parametrize(
    ("design", "names"),
    [
        ("aes-mixed", ["aes-256-ecb keys"]),
        ("aes-gcm-mixed", ["aes-256-gcm keys"]),
        ("present-1clock", [f"present-{bits}-ecb keys for every round" for bits in (80, 128)]),
    ],
)
def test_only_the_exam_of_every_copy_takes_many_keys(design, names):
    for every_copy, expected in ((True, names), (False, [])):
        every = exam.questions_for(find_design(design), every_copy=every_copy)
        assert [each.name for each in every if "many keys" in each.check] == expected


@pytest.mark.parametrize("design", ["aes-mixed", "aes-mixed-k4"])
def test_the_guard_keeps_no_key_once_a_call_has_ended(design):
    with opened(design, 4096) as (card, model):
        encrypt(card, "aes-256-ctr", "A5000 B1 C1 D1 E1 F1 G1 A1")
        waiting, seen = [link_of(card)], {id(model)}
        while waiting:
            each = waiting.pop()
            if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType):
                seen.add(id(each))
                waiting += gc.get_referents(each)
                if isinstance(each, bytes | memoryview):
                    assert not any(key in bytes(each) for key in KEYS.values())
    assert len(seen) > 100
