"""Damage to the two streams, and a card that resets or vanishes: an error, or the right bytes."""

import io
import itertools

import pytest

import cipherpipe
from cipherpipe.modes.questions import SHORT_BYTES
from cipherpipe.modes.suites import find_suite
from cipherpipe.modes.task import make_task
from cipherpipe.shell import protocol
from cipherpipe.shell.batch import Batch
from cipherpipe.shell.checks.guard import GuardedBatch
from cipherpipe.shell.checks.watches import OneKey
from cipherpipe.shell.protocol import HEADER_BYTES, TRAILER_BYTES
from faults.forked import Command
from faults.rigs import BEAT, CHUNK, amounts, any_case, on_both_rigs
from support.emulator.engines import Fault
from support.suites import keyed, link_of, noise

OVERHEAD = {"h2c": HEADER_BYTES, "c2h": TRAILER_BYTES}  # of a job, and all of the sync job
BEAT_FAULTS = "drop", "repeat", "corrupt"
CARD_FAULTS = "reset", "dead", "offline", "time-out", "engine-error"
NAMES = {
    "drop": "dropped beat",
    "repeat": "repeated beat",
    "corrupt": "flipped bit",
    "swap": "swapped beats",
    "reset": "card reset",
    "dead": "card gone",
    "offline": "card offline",
    "time-out": "DMA time-out",
    "engine-error": "DMA engine error",
}
CTR = keyed("aes-128-ctr")


def jobs_of(engine, payload, batches):
    """Where each job of a stream under a new key starts and ends, the guard's among them."""
    payloads = [payload, *[SHORT_BYTES] * 3, *[payload, SHORT_BYTES] * (batches - 1)]
    ends = list(itertools.accumulate(size + OVERHEAD[engine] for size in payloads))
    return [range(*each) for each in itertools.pairwise([0, *ends])]


def is_unchecked(engine, byte, jobs):
    """A trailer's reserved bytes, clock stamps and tag, which no output depends on."""
    in_trailer = byte - next(job for job in jobs if byte in job).stop + TRAILER_BYTES
    return engine == "c2h" and (in_trailer == 7 or in_trailer >= 24)


def must_fail(engine, fault, jobs):
    """Otherwise it may pass, with the right bytes: it can miss everything that matters."""
    if fault.kind == "corrupt":
        return not is_unchecked(engine, fault.at + fault.bit // 8, jobs)
    if fault.kind == "reset":  # the card may be idle, or have sent all that it had
        return engine == "h2c" and all(fault.at != job.start for job in jobs)
    if fault.kind == "repeat":  # at the very end, the extra beat is never read
        return fault.at not in jobs[-1]
    if fault.kind == "dead":  # the last batch may be on its way by then
        return fault.at < jobs[-2].start
    return fault.kind in ("drop", "time-out", "engine-error")


def outcome_of(rig, rng, card, engine, fault, work, expected):
    """Also checks that the same Card works afterwards."""
    with rig.fault(engine, fault):
        try:
            result = work()
        except cipherpipe.DeviceError:
            result = None
    if result is None:
        rig.check_usable(rng, card)
        return "error"
    assert result == expected, (engine, fault)
    try:
        rig.check_usable(rng, card)
    except cipherpipe.DeviceError:  # it met the surplus that the fault left behind
        rig.check_usable(rng, card)
        return "right; next call fails once"
    return "right"


@amounts(22, 220)
@on_both_rigs
def test_the_command_fails_cleanly_wherever_a_fault_strikes(rig, rng, tally, amount):
    kinds = itertools.cycle(BEAT_FAULTS * 2 + CARD_FAULTS)
    for kind in itertools.islice(kinds, amount):
        case, engine = any_case(rng), rng.choice(list(OVERHEAD))
        jobs, size = jobs_of(engine, CHUNK, 6), 6 * CHUNK - rng.randrange(1, 16)
        plain = rng.choice([noise(size), bytes(size)])
        verb, given, expected = rng.choice(
            [("encrypt", plain, case.file(plain)), ("decrypt", case.file(plain), plain)]
        )
        # As often in a header or a trailer as in a payload.
        job = rng.choice(jobs)
        framing = job[:HEADER_BYTES] if engine == "h2c" else job[-TRAILER_BYTES:]
        at = rng.choice(rng.choice([framing, job])[::BEAT])
        fault, to_file = Fault(kind, at, bit=rng.randrange(8 * BEAT)), rng.random() < 0.7

        with rig.fault(engine, fault._replace(at=rig.opening[engine] + at)):
            if to_file:
                status, errors, _ = rig.start(verb, case, given).finish()
            else:
                rig.plain.write_bytes(given)
                status, errors, output = Command(verb, *case.arguments, "-i", rig.plain).finish()
        story = engine, fault, case.name, verb, errors
        if status:
            assert (status, len(errors)) == (4, 1), story
            assert case.key.hex() not in errors[0]
        else:
            assert not must_fail(engine, fault, jobs), story
        if to_file:
            assert rig.files() == {"plain": given, "sealed": b"old" if status else expected}, story
        else:
            assert output == (expected[: len(output)] if status else expected), story
        rig.check_usable(rng)
        tally[NAMES[kind], "error" if status else "right"] += 1


@amounts(8, 80)
def test_a_fault_while_the_card_is_opened(rig, rng, tally, amount):
    """The take-over is tried twice, and the exam once. Neither may hide a fault from the data."""
    data = noise(100)
    for kind in itertools.islice(itertools.cycle(BEAT_FAULTS + CARD_FAULTS), amount):
        engine = rng.choice(list(OVERHEAD))
        at = rng.randrange(0, rng.choice([OVERHEAD[engine], rig.opening[engine]]), BEAT)
        with rig.fault(engine, Fault(kind, at, bit=rng.randrange(8 * BEAT))):
            status, errors, _ = rig.start("encrypt", CTR, data).finish()
        assert (status, len(errors)) in ((0, 0), (4, 1)), (engine, kind, at, errors)
        assert rig.files() == {"plain": data, "sealed": b"old" if status else CTR.raw(data)}
        rig.check_usable(rng)
        tally[NAMES[kind], "error" if status else "right"] += 1


@amounts(37, 1)
@pytest.mark.parametrize("engine", OVERHEAD)
@pytest.mark.parametrize("content", ["noise", "zeros in", "zeros out"])
def test_every_beat_of_a_stream(rig, rng, tally, engine, content, amount):
    """Beats of zeros are alike, so losing or repeating one changes only how many there are."""
    payload, jobs = 128, jobs_of(engine, 128, 3)
    size = 3 * payload - 40  # so that whole beats are padding
    data = {"noise": noise(size), "zeros in": bytes(size), "zeros out": CTR.raw(bytes(size))}
    rig.set_chunk(payload)
    places = range(0, jobs[-1].stop, BEAT)
    faults = [Fault(kind, at, bit=at % 127) for kind in (*BEAT_FAULTS, "reset") for at in places]
    faults += [Fault("swap", at, span=2 * BEAT) for at in places[:-1]]
    with cipherpipe.open() as card:

        def work():
            return card.encrypt(CTR.name, CTR.key, data[content], iv=CTR.iv)

        rig.check_usable(rng, card)
        for fault in rng.sample(faults, len(faults) // max(amount, rig.thinning)):
            outcome = outcome_of(rig, rng, card, engine, fault, work, CTR.raw(data[content]))
            assert outcome == "error" or not must_fail(engine, fault, jobs), fault
            tally[NAMES[fault.kind], outcome] += 1


@amounts(64, 1)
@pytest.mark.parametrize("engine", OVERHEAD)
def test_every_bit_of_a_job_and_its_reply(rig, rng, tally, engine, amount):
    data, jobs = noise(20), jobs_of(engine, 64, 1)  # most of the payload is padding
    bits = range(8 * jobs[0].stop)
    with cipherpipe.open() as card:

        def work():
            return card.encrypt(CTR.name, CTR.key, data, iv=CTR.iv)

        rig.check_usable(rng, card)
        for bit in rng.sample(bits, len(bits) // max(amount, rig.thinning)):
            fault = Fault("corrupt", bit // 128 * BEAT, bit=bit % 128)
            outcome = outcome_of(rig, rng, card, engine, fault, work, CTR.raw(data))
            assert outcome == ("right" if is_unchecked(engine, bit // 8, jobs) else "error"), bit
            tally[NAMES[fault.kind], outcome] += 1


@pytest.mark.parametrize("engine", OVERHEAD)
@pytest.mark.parametrize("kind", ["drop", "repeat", "swap", "replay"])
@pytest.mark.parametrize("payload", [64, CHUNK], ids=["in one call", "across calls"])
def test_whole_jobs_whose_crcs_are_all_good(rig, rng, tally, engine, kind, payload):
    """The inputs are equal, so only the job's id tells one reply from another."""
    cases, data = [keyed(CTR.name, seed) for seed in range(5)], bytes(payload)
    size = payload + OVERHEAD[engine]
    # A fault's span is whole jobs only while they are all of one size.
    rig.patch(OneKey, "make_way", lambda *_: [])
    rig.patch(GuardedBatch, "finish", lambda _: None)
    with cipherpipe.open() as card:

        def work():
            return card.encrypt_many(CTR.name, [(case.key, case.iv, data) for case in cases])

        rig.check_usable(rng, card)
        for job in range(4):
            fault = Fault(kind, job * size, span=size * (2 if kind in ("swap", "replay") else 1))
            assert outcome_of(rig, rng, card, engine, fault, work, None) == "error"
            tally[f"whole job: {kind}", "error"] += 1


@pytest.mark.parametrize("part", ["all", "payload"])
def test_a_stale_reply_to_the_same_input_under_another_key(rig, rng, tally, monkeypatch, part):
    replies, results, data = [], Batch.results, noise(64)
    monkeypatch.setattr(Batch, "results", lambda b: replies.append(bytes(b.reply)) or results(b))
    earlier = keyed(CTR.name, "earlier")
    with cipherpipe.open() as card:

        def work(case=CTR):
            return card.encrypt(case.name, case.key, data, iv=case.iv)

        assert work(earlier) == earlier.raw(data) == replies[-1][:64]
        fault = Fault("insert", 0, data=replies[-1][: None if part == "all" else 64])
        assert outcome_of(rig, rng, card, "c2h", fault, work, None) == "error"
    tally["stale reply", "error"] += 1


def test_a_read_that_returns_its_count_and_writes_nothing(sim, tally, monkeypatch):
    """The buffer then still holds the last reply, which was to the same input."""
    data, other = noise(64), keyed(CTR.name, 1)
    with cipherpipe.open() as card:
        card.encrypt(CTR.name, CTR.key, data, iv=CTR.iv)
        link = link_of(card)
        receive = link.transport.receive
        monkeypatch.setattr(link.transport, "receive", lambda into: receive(bytearray(len(into))))
        with pytest.raises(cipherpipe.DeviceError, match="out of step"):
            card.encrypt(other.name, other.key, data, iv=other.iv)
    tally["stale reply", "error"] += 1


def test_a_file_of_valid_jobs_is_not_obeyed_after_a_reset(rig, rng, tally):
    """A card that is reset in a payload takes what follows for a header, and here it is one."""
    batch, task = Batch(CHUNK), make_task(find_suite(CTR.name), False, bytes(16), bytes(16))
    for _ in range(4):
        batch.add(task, 0, 128)
    data = bytes(batch.request) * 3
    assert data[256:].startswith(protocol.HEADER_MAGIC)
    with cipherpipe.open() as card:

        def work():
            return card.encrypt(CTR.name, CTR.key, data, iv=CTR.iv)

        rig.check_usable(rng, card)
        for at in range(HEADER_BYTES, HEADER_BYTES + 256, BEAT):
            assert outcome_of(rig, rng, card, "h2c", Fault("reset", at), work, None) == "error"
            tally[NAMES["reset"], "error"] += 1


@pytest.mark.parametrize("name", ["aes-128-ctr", "aes-128-ecb"])
@pytest.mark.parametrize("read_only", [False, True])
def test_a_failed_update_in_place_spares_the_input(rig, tally, name, read_only):
    case, data = keyed(name), noise(8 * CHUNK)
    buffer = bytearray(data)
    given = memoryview(buffer).toreadonly() if read_only else buffer
    with cipherpipe.open() as card:
        context = card.encryptor(case.name, case.key, iv=case.iv)
        with rig.fault("c2h", Fault("corrupt", 6 * CHUNK)), pytest.raises(cipherpipe.DeviceError):
            context.update_into(given, buffer)
        assert buffer == data
        context.update_into(given, buffer)
    assert buffer == case.raw(data)
    tally[NAMES["corrupt"], "error"] += 1


def test_an_output_that_lies_ahead_of_its_input_in_one_buffer(sim):
    data = noise(8 * CHUNK)
    view = memoryview(bytearray(data + bytes(4 * CHUNK)))
    with cipherpipe.open() as card:
        context = card.encryptor(CTR.name, CTR.key, iv=CTR.iv)
        context.update_into(view[: len(data)], view[4 * CHUNK :])
    assert view[4 * CHUNK :] == CTR.raw(data)


def test_a_file_object_gets_only_checked_bytes(rig, tally):
    data, output = noise(8 * CHUNK), io.BytesIO()
    with cipherpipe.open() as card:
        card.info()
        fault = Fault("corrupt", jobs_of("c2h", CHUNK, 5)[-1].stop)
        with rig.fault("c2h", fault), pytest.raises(cipherpipe.DeviceError):
            card.encrypt_file(CTR.name, CTR.key, io.BytesIO(data), output, iv=CTR.iv)
    assert output.getvalue() == CTR.raw(data)[: 5 * CHUNK]
    tally[NAMES["corrupt"], "error"] += 1
