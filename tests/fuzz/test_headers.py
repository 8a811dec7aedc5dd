"""Job headers into the RTL, below the library. A hang is counted in clocks, not in seconds."""

import random

import pytest

from cipherpipe.catalogue.designs import find_design
from cipherpipe.transport.dma import address_of, allocate
from cipherpipe.transport.sim.model import Model
from fuzz import trivium_state
from fuzz.card_model import Header, adding_operation, predict
from rtl.shell import protocol as spec
from rtl.shell.protocol import RESUME, STATE_UNIT, UNIT, Register
from support.suites import keyed

QUICK_DESIGNS = "aes-mixed", "3des-basic", "trivium-b128"  # which other tests build anyway
# A folded core with no inverse, key slots and 64-bit blocks in two lanes, and a two-word header.
OTHER_DESIGNS = "aes-inner-lean", "3des-mixed-acorn", "aes-mixed-x4-w512"
# The stream engine with that header, with a core that has no state, and with ChaCha20's counter.
OTHER_DESIGNS += "trivium-b512", "salsa20-mixed", "chacha20-mixed"
# Some of the modes in a folded core, beside two other ciphers.
OTHER_DESIGNS += ("aes-basic-key128-nocfb+trivium-b128+3des-basic-lean-x2",)

PATIENCE = 100_000  # clocks without a beat, while one is due
SILENCE = 400  # clocks without a beat, when none is due
BUFFER_BYTES = 64 << 10


class Pins:
    def __init__(self, design):
        self.model = Model(design)
        # A generate job is silent until its end, and a basic core takes a clock for each round.
        self._patience = PATIENCE * max(
            part.rounds if part.architecture == "basic" else 1 for part in design.parts
        )
        self._sent, self._received = allocate(BUFFER_BYTES), allocate(BUFFER_BYTES)

    def reset(self):
        self.model.streams.h2c_left = self.model.streams.c2h_left = 0
        self.model.write_register(Register.CONTROL, spec.RESET)
        assert any(self.model.read_register(Register.STATUS) == 0 for _ in range(PATIENCE))

    def exchange(self, data, due, takes_all):
        """Return all that comes back, and where each tlast fell.

        A wide word in a serial mode takes longer than SILENCE, so input is waited for as output is.
        """
        streams, lasts = self.model.streams, []
        self._sent[: len(data)] = data
        streams.h2c, streams.h2c_left = address_of(self._sent), len(data)
        streams.c2h, streams.c2h_left = address_of(self._received), BUFFER_BYTES
        waited = 0
        while True:
            left = streams.c2h_left
            idle = self.model.run(PATIENCE, SILENCE)
            waited = waited + idle if streams.c2h_left == left else 0
            assert waited < self._patience, "the card hangs"
            assert streams.c2h_left, "the card babbles"
            if streams.c2h_saw_last:
                lasts.append(BUFFER_BYTES - streams.c2h_left)
                streams.c2h_saw_last = False
            elif takes_all and streams.h2c_left:
                continue
            elif idle == SILENCE and BUFFER_BYTES - streams.c2h_left >= due:
                return bytes(self._received[: BUFFER_BYTES - streams.c2h_left]), lasts


@pytest.fixture(
    params=[*QUICK_DESIGNS, *(pytest.param(it, marks=pytest.mark.soak) for it in OTHER_DESIGNS)]
)
def design(request):
    return find_design(request.param)


@pytest.fixture
def pins(design):
    predict(plain_job(random.Random(0), design), design)  # builds the oracle
    yield (pins := Pins(design))
    pins.model.close()


def job(rng, design, **changes):
    """A good one, but for `changes`. Keys come from a few, so that some jobs share one."""
    design = rng.choice(design.parts)
    operations = sorted(spec.operations_of(design))
    if design.engine == "stream":
        operations = [spec.SYNC, spec.GENERATE, *[adding_operation(design)] * 3]
    operation = rng.choice(operations)
    mode = spec.MODES.get(operation)
    unit = design.cipher.block_bytes if mode in ("ecb", "cbc") else 1
    size = rng.choice(design.key_bits) // (4 if mode == "xts" else 8)
    header = Header(
        operation=operation,
        cipher=spec.CIPHER_CODES[design.cipher.name],
        key_bytes=size,
        job_id=rng.getrandbits(32),
        length=rng.randrange(200) // unit * unit,
        iv=rng.choice([rng.randbytes(16), b"\xff" * 16]),
        key=random.Random(rng.randrange(3)).randbytes(size),
    )
    if design.core.is_resumable and operation == spec.STREAM and rng.random() < 0.7:
        reserved = STATE_UNIT | rng.choice([0, RESUME])  # any bytes at all may be its state
        header = header._replace(length=UNIT + header.length, reserved=reserved)
    if mode == "xts":
        reserved = rng.choice([0, *spec.SECTORS[:2]]) | rng.choice([0, spec.COUNTS_CHUNKS])
        length = rng.choice([0, 0, 512, 1024]) + 16 + header.length
        header = header._replace(length=length, reserved=reserved)
    if design.slots > 1:
        slot = rng.choice([0, 1, 2, design.slots, design.slots + 1, 255])
        header = header._replace(reserved=header.reserved | slot << spec.KEY_SLOT_SHIFT)
    header = header._replace(**changes)
    follows = 0 if header.operation == spec.GENERATE else min(header.padded, 2048)
    return bytes(header) + rng.randbytes(follows)


def plain_job(rng, design):
    """No design refuses it."""
    part, iv = rng.choice(design.parts), bytes(4) + rng.randbytes(12)
    plain = {"key_bytes": part.key_bits[0] // 8, "reserved": 0}
    return job(rng, part, operation=adding_operation(part), iv=iv, **plain)


def odd_field(rng, design):
    def number(bits, usual):
        return rng.choice([rng.choice(usual), rng.choice(usual), 1 << rng.randrange(bits)])

    fields = {
        "magic": rng.choice([b"CPTR", b"BJPC", b"CPJ" + rng.randbytes(1), rng.randbytes(4)]),
        "version": number(8, [0, 2, 3, 255]),
        "operation": number(8, [2, 2, *range(16), 255]),
        "cipher": number(8, [*range(7), 17, 0x81, 0x85]),
        "key_bytes": number(8, [0, 15, 16, 17, 24, 32, 48, 64, 0x90, 255]),
        "length": number(
            32, [0, 1, 8, 15, 63, 64, 65, 513, 1039, 2047, 2**32 - 64, 2**32 - 63, 2**32 - 1]
        ),
        "key": rng.randbytes(64),
        "tag": rng.randbytes(16),
        "aad_length": 1 << rng.randrange(32),
        "reserved": 1 << rng.randrange(64),
    }
    choices = [*fields.items(), *((n, fields[n]) for n in ("operation", "length"))]
    if "xts" in design.modes:
        sectors = number(16, [0, 256, 513, 768, 1536, *spec.SECTORS])
        choices += [("reserved", sectors | rng.choice([0, spec.COUNTS_CHUNKS]))] * 2
    if any(part.engine == "stream" for part in design.parts):
        state_use = number(8, [0, 1, 1, 2, 3, 255]) * STATE_UNIT | rng.choice([0, RESUME])
        choices += [("reserved", state_use)] * 2
        choices += [("operation", rng.choice([spec.GENERATE, 13, spec.STREAM, 15, 0x8E]))]
    return rng.choice(choices)


def with_odd_fields(rng, design):
    def changes():
        return dict(odd_field(rng, design) for _ in range(rng.choice([0, 1, 1, 2, 3])))

    return b"".join(job(rng, design, **changes()) for _ in range(rng.randint(1, 6)))


def with_raw_damage(rng, design):
    jobs = [bytearray(job(rng, design)) for _ in range(rng.randint(1, 4))]
    victim = rng.choice(jobs)
    at, unit = rng.randrange(rng.choice([6, 128, len(victim)])), rng.randrange(0, len(victim), UNIT)
    match rng.randrange(6):
        case 0 | 1:
            victim[at] ^= 1 << rng.randrange(8)
        case 2:
            victim[at : at + 4] = rng.randbytes(len(victim[at : at + 4]))
        case 3:
            del victim[unit : unit + UNIT]
        case 4:
            victim[unit:unit] = rng.choice([victim[unit : unit + UNIT], bytes(UNIT)])
        case 5:
            victim[at:] = victim[at + 1 :] + b"\0"
    return b"".join(jobs)


def judge(pins, design, stream):
    """Compare the card with the model, and return the model's prediction."""
    expected = predict(stream, design)
    due = sum(len(reply.payload) + UNIT for reply in expected.replies)
    takes_all = expected.unfinished != b""  # else a long generate job may hold the input back
    received, lasts = pins.exchange(stream, due, takes_all)
    at, syncs, last_end = 0, [], 0
    for reply in expected.replies:
        end = at + len(reply.payload) + UNIT
        stamps = received[end - 40 : end - 24]
        assert received[at:end].hex() == reply.filled_in(received[at:end]).hex()
        started, ended = int.from_bytes(stamps[:8], "little"), int.from_bytes(stamps[8:], "little")
        assert max(started, last_end) < ended
        at, last_end = end, ended
        syncs += [end] * (reply.operation == spec.SYNC)
    assert lasts == syncs
    assert (expected.unfinished or b"").startswith(received[due:])

    status = pins.model.read_register(Register.STATUS)
    assert status == (expected.fault and expected.fault << spec.FAULT_SHIFT | spec.DRAINING)
    assert pins.model.read_register(Register.JOBS) == len(expected.replies)
    return expected


def test_the_models_trivium_is_the_reference_one():
    case = keyed("trivium")
    first, state = trivium_state.run(trivium_state.set_up(case.key, case.iv), UNIT)
    assert first + trivium_state.run(state, UNIT)[0] == case.raw(bytes(2 * UNIT))


@pytest.mark.parametrize("mutate", [with_odd_fields, with_raw_damage])
def test_any_stream_gets_the_reply_or_the_fault_that_the_protocol_gives(fuzz, pins, design, mutate):
    if mutate is with_odd_fields:
        kind, faults = "fields", (spec.BAD_MAGIC, spec.BAD_VERSION, spec.AAD_LENGTH)
        statuses = {*range(7)} - ({spec.NO_INVERSE} if design.decrypt else set())
        if design.cipher.name == "salsa20":
            statuses.remove(spec.BAD_LENGTH)
        wanted = ["unfinished", *(f"status {status}" for status in statuses)]
    else:
        kind, faults = "raw", (spec.BAD_MAGIC, spec.BAD_VERSION, spec.BAD_CRC)
        wanted = ["status 0"]
    wanted += [f"fault {fault}" for fault in faults]
    count = 1500 if mutate is with_odd_fields else 1000

    @fuzz(f"headers, {kind}: {design.name}", random.Random, count, wanted)
    def check(rng):
        pins.reset()
        # The job at the end shows that the card is in step, or that it drains.
        expected = judge(pins, design, mutate(rng, design) + job(rng, design))
        pins.reset()
        (afterwards,) = judge(pins, design, plain_job(rng, design)).replies
        assert afterwards.status == spec.DONE
        found = [f"status {reply.status}" for reply in expected.replies]
        found += [f"fault {expected.fault}"] * bool(expected.fault)
        return found + ["unfinished"] * (expected.unfinished is not None) or ["no reply"]
