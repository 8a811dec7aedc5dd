"""What the checks cost, when they run again, and what they leave behind."""

import io
import time
from dataclasses import replace

import pytest

import cipherpipe
from cipherpipe.catalogue import answers
from cipherpipe.modes.mode import Operation
from cipherpipe.shell import link, protocol
from cipherpipe.shell.checks import exam
from cipherpipe.shell.control import read_counter
from cipherpipe.shell.registers import Register
from cipherpipe.transport.sim.transport import SimulatedTransport
from support.suites import keyed, link_of, noise

CTR = keyed("aes-128-ctr")
slow = pytest.mark.slow
SUITES = [
    "aes-256-ctr",
    "chacha20-poly1305",
    *(pytest.param(name, marks=slow) for name in ("serpent-256-ctr", "twofish-256-ctr")),
    *(pytest.param(name, marks=slow) for name in ("rc6-256-ctr", "des-ede3-ctr", "aes-256-gcm")),
    pytest.param("trivium", marks=slow),
]


@pytest.fixture
def card():
    with cipherpipe.open("sim") as opened:
        yield opened


@pytest.fixture
def trailers(monkeypatch):
    monkeypatch.setattr("cipherpipe.shell.batch.LONGEST_TRAIN", 0)  # whose trailers stay unread
    seen, read_trailer = [], protocol.read_trailer
    monkeypatch.setattr(
        protocol, "read_trailer", lambda *at: seen.append(read_trailer(*at)) or seen[-1]
    )
    return seen


@pytest.fixture
def exams(monkeypatch):
    taken, examine = [], exam.examine
    monkeypatch.setattr(exam, "examine", lambda *a, **k: taken.append(k) or examine(*a, **k))
    return taken


@pytest.mark.parametrize("name", SUITES)
def test_the_exam_is_short_on_the_simulated_card(name):
    """Clocks are the same on any machine. `pytest -s` shows the time on this one."""
    seconds = []
    for _ in range(3):
        with cipherpipe.open("sim") as card:
            opened = link_of(card, name)
            clocks = read_counter(opened.transport, Register.CORE_CLOCKS_LOW)
            has_optional_modes = bool(opened.identity.design.optional_modes)
            has_other_lengths = opened.identity.nonces_and_tags
            start = time.perf_counter()
            opened.examine(every_copy=False)
            seconds.append(time.perf_counter() - start)
    print(f"{name}: {clocks} clocks, {1000 * min(seconds):.0f} ms")
    # A serial block takes a whole trip through the core, and XTS has keys of its own to schedule.
    # GCM's other nonces and tags take a dozen more messages.
    assert clocks < (32_000 if has_optional_modes else 15_500 if has_other_lengths else 14_000)


@slow
def test_the_exam_of_16_key_slots_is_short_too():
    def clocks_of_exams(design):
        with cipherpipe.open(f"sim:{design}") as card:
            opened = link_of(card)
            brief = read_counter(opened.transport, Register.CORE_CLOCKS_LOW)
            opened.examine()
            return brief, read_counter(opened.transport, Register.CORE_CLOCKS_LOW) - brief

    without, with_slots = map(clocks_of_exams, ("aes-mixed", "aes-mixed-k16"))
    print(f"A simulated and a real card's exam: {without} clocks, and {with_slots} with 16 slots")
    assert all(new < 1.3 * old for old, new in zip(without, with_slots, strict=True))


@pytest.mark.parametrize(
    ("device", "name"),
    [
        ("sim", "aes-256-ctr"),
        ("sim", "chacha20"),
        ("sim", "chacha20-poly1305"),
        pytest.param("sim:rc6-mixed", "rc6-256-ctr", marks=slow),
        pytest.param("sim", "trivium", marks=slow),
        pytest.param("sim:aes-mixed-x4-w512", "aes-256-ctr", marks=pytest.mark.sweep),
    ],
)
def test_the_guard_costs_under_1_percent_of_a_long_stream(device, name, trailers):
    """From the second batch on: the first also takes two key schedules."""
    case, size = keyed(name), SimulatedTransport.chunk_bytes
    with cipherpipe.open(device) as card:
        if case.suite.mode.tag_bytes:  # as `seal` does it
            length, ivs = 64 << 10, [n.to_bytes(12) for n in range(45)]
            card.encrypt_many(name, [(case.key, iv, bytes(length)) for iv in ivs])
        else:
            length = size
            data = bytes(3 * (size - case.suite.mode.state_bytes))
            card.encrypt(name, case.key, data, iv=case.iv)
        count = 17 if case.suite.mode.tag_bytes else 2 if name.endswith("ctr") else 3
        jobs = trailers[-count - 1 :]
    own = [job for job in jobs[1:] if job.length == length]
    checks = jobs[-1].end_clock - own[-1].end_clock
    share = checks / (jobs[-1].end_clock - jobs[0].end_clock)
    print(f"{device} {name}: {share:.2%} of the clocks")
    assert len(own) * length > 0.9 * size and 0 < share < 0.01


def test_a_key_in_use_needs_one_witness_and_a_new_one_three_checks(card, trailers):
    card.info()
    counts = []
    for key in (CTR.key, CTR.key, CTR.key[::-1]):
        trailers.clear()
        card.encrypt(CTR.name, key, b"abc", iv=CTR.iv)
        counts.append(len(trailers) - 1)
    assert counts == [3, 1, 3]


@pytest.mark.parametrize("chunk", [64, 1000, 4096])
def test_checks_fit_beside_any_number_of_keys(monkeypatch, chunk):
    monkeypatch.setattr(SimulatedTransport, "chunk_bytes", chunk)
    cases = [replace(keyed(CTR.name, n % 23), iv=noise(16, n)) for n in range(60)]
    with cipherpipe.open("sim") as card:
        messages = [(case.key, case.iv, noise(7 * n)) for n, case in enumerate(cases)]
        outputs = card.encrypt_many(CTR.name, messages)
    assert outputs == [case.raw(noise(7 * n)) for n, case in enumerate(cases)]


def test_a_failed_check_releases_nothing_and_the_exam_comes_before_more_data(card, exams):
    card.info()
    output = io.BytesIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(answers, "is_right", lambda *_: False)
        with pytest.raises(cipherpipe.DeviceError, match="went with the data"):
            card.encrypt_file(CTR.name, CTR.key, io.BytesIO(b"abc"), output, iv=CTR.iv)
        with pytest.raises(cipherpipe.DeviceError, match="aes-256-ecb decrypt"):
            card.encrypt_file(CTR.name, CTR.key, io.BytesIO(b"abc"), output, iv=CTR.iv)
    assert (output.getvalue(), len(exams)) == (b"", 2)
    assert card.encrypt(CTR.name, CTR.key, b"abc", iv=CTR.iv) == CTR.raw(b"abc")
    assert len(exams) == 3


def test_a_witness_that_was_never_checked_is_not_trusted(card, trailers, monkeypatch):
    card.info()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            link.GuardedBatch, "results", lambda _: (_ for _ in ()).throw(KeyboardInterrupt)
        )
        card.encrypt(CTR.name, CTR.key, b"abc", iv=CTR.iv)
    trailers.clear()
    card.encrypt(CTR.name, CTR.key, b"abc", iv=CTR.iv)
    assert [job.operation for job in trailers].count(Operation.CTR) == 4


def test_a_file_is_kept_back_until_an_exam_that_has_fallen_due(card, monkeypatch, tmp_path):
    card.info()
    monkeypatch.setattr(link, "EXAM_SECONDS", 0)
    is_right = answers.is_right
    monkeypatch.setattr(
        answers,
        "is_right",
        lambda cipher, name, got: "ecb" not in name and is_right(cipher, name, got),
    )
    with pytest.raises(cipherpipe.DeviceError, match="wrong answers"):
        card.encrypt_file(CTR.name, CTR.key, io.BytesIO(b"abc"), tmp_path / "out", iv=CTR.iv)
    assert not list(tmp_path.iterdir())


def test_a_user_who_comes_back_to_an_erased_card_notices_nothing(card, trailers):
    stream, data = card.encryptor(CTR.name, CTR.key, iv=CTR.iv), noise(300)
    output, clocks = b"", []
    for at, idle in ((0, 0), (100, 1000), (200, 70_000)):
        link_of(card).transport._model.run(idle, idle)
        trailers.clear()
        output += stream.update(data[at : at + 100])
        clocks.append(trailers[0].end_clock - trailers[0].start_clock)
    assert output == CTR.raw(data)
    assert clocks[0] == clocks[2] > clocks[1] + 100  # so the key had to be scheduled again
