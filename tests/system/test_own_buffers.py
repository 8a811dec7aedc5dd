"""`update_into` with buffers from `Card.allocate`, which the card reads and writes itself."""

import numpy as np
import pytest

import cipherpipe
from cipherpipe import DeviceError, UsageError
from cipherpipe.errors import WrongAnswers
from cipherpipe.transport.dma import address_of
from cipherpipe.transport.sim.transport import SimulatedTransport
from support import mode_oracles
from support.model_card import opened, with_a_bit_flipped
from support.suites import keyed, noise

CTR, BATCH = keyed("aes-128-ctr"), 1024
slow = pytest.mark.slow


@pytest.fixture
def moved(monkeypatch):
    """The start and the length of each DMA call, each way, with small batches."""

    def noting(name):
        def call(transport, view):
            assert not (address_of(view) | len(view)) % 64 and len(view) and not view.readonly
            assert type(view.obj) is type(cipherpipe.transport.dma.allocate(1).obj)
            calls[name].append((address_of(view), len(view)))
            return move(transport, view)

        move = getattr(SimulatedTransport, name)
        return call

    calls = {"send": [], "receive": []}
    monkeypatch.setattr(SimulatedTransport, "chunk_bytes", BATCH)
    monkeypatch.setattr("cipherpipe.transport.sim.transport._MOMENT_SECONDS", 0.001)
    for name in calls:
        monkeypatch.setattr(SimulatedTransport, name, noting(name))
    return calls


@pytest.fixture
def card(moved):
    with cipherpipe.open("sim") as simulated:
        yield simulated


def within(calls, buffer):
    start = address_of(memoryview(buffer))
    return sum(size for at, size in calls if start <= at < start + len(buffer))


def holding(buffer, data):
    buffer[: len(data)] = data
    return memoryview(buffer)


@pytest.mark.parametrize("own", ["data", "output", "data and output"])
@pytest.mark.parametrize(
    ("name", "decrypt"),
    [
        *((f"aes-128-{mode}", False) for mode in ("ctr", "ecb", "cbc", "ofb")),
        *((f"aes-128-{mode}", True) for mode in ("cbc", "cfb")),
        ("chacha20", False),
        pytest.param("trivium", False, marks=slow),
    ],
)
def test_the_card_uses_them_directly_and_the_stream_goes_on(card, moved, name, decrypt, own):
    case, size = keyed(name), 9 * BATCH + 16
    plain, make = noise(size + 48), lambda side: card.allocate if side in own else bytearray
    data, output = holding(make("data")(size), plain[:size]), make("output")(size + 1)
    context = (card.decryptor if decrypt else card.encryptor)(name, case.key, iv=case.iv)
    assert context.update_into(data, output) == size
    assert bytes(output[:size]) + context.update(plain[size:]) == case.raw(plain, decrypt)
    assert data == plain[:size] and output[size] == 0
    for side, calls, buffer in ("data", "send", data), ("output", "receive", output):
        direct = within(moved[calls], buffer)
        assert direct > size - BATCH // 4 if side in own else direct == 0


@pytest.mark.parametrize(("mode", "batches"), [("ctr", 8), ("cbc", 1)])
def test_no_call_is_so_long_that_a_slow_core_would_time_out(card, moved, mode, batches):
    case, size = keyed(f"aes-128-{mode}"), 20 * BATCH
    context, data = card.encryptor(case.name, case.key, iv=case.iv), card.allocate(size)
    moved["send"].clear()
    context.update_into(data, card.allocate(size))
    assert max(length for _, length in moved["send"]) == batches * BATCH


@pytest.mark.parametrize(("sector", "direct"), [(512, 5120), (1024, 5120), (520, 0)])
def test_sectors(card, moved, sector, direct):
    case, size = keyed("aes-128-xts"), 5120 // sector * sector
    data, output = holding(card.allocate(size), noise(size)), card.allocate(size)
    card.encryptor(case.name, case.key, iv=case.iv, sector_size=sector).update_into(data, output)
    assert output == mode_oracles.enciphered(
        case.suite, case.key, case.iv, data, False, (sector, 1)
    )
    assert within(moved["send"], data) == direct


@pytest.mark.parametrize(
    ("start", "offset", "size", "direct"),
    [(64, 0, 2048, 2048), (0, 16, 2050, 2048), (8, 0, 2048, 0), (0, 5, 2048, 0), (0, 0, 255, 0)],
)
def test_what_is_small_or_out_of_line_is_copied(card, moved, start, offset, size, direct):
    data, output = holding(card.allocate(4096), noise(4096))[start:][:size], card.allocate(size)
    card.encryptor(CTR.name, CTR.key, iv=CTR.iv, offset=offset).update_into(data, output)
    assert output == CTR.raw(bytes(offset) + data)[offset:]
    assert within(moved["send"], data) == direct


def test_a_numpy_array_or_a_constant_view_of_one_counts_too(card, moved):
    data, output = holding(card.allocate(4096), noise(4096)), card.allocate(4096)
    array = np.frombuffer(output, np.uint32).reshape(32, 32)
    card.encryptor(CTR.name, CTR.key, iv=CTR.iv).update_into(data.toreadonly(), array)
    assert output == CTR.raw(data)
    assert (within(moved["send"], data), within(moved["receive"], output)) == (4096, 4096)


@pytest.mark.parametrize("size", [0, -1, 1.0, "1"])
def test_a_size_must_be_a_count(card, size):
    with pytest.raises(UsageError, match="whole number"):
        card.allocate(size)


@pytest.mark.parametrize("size", [1 << 60, 1 << 70])
def test_one_that_is_too_large_is_a_memory_error(card, size):
    with pytest.raises(MemoryError):
        card.allocate(size)


def damaged(model):
    model.delivers = lambda reply: with_a_bit_flipped(reply, 9) if len(reply) > 2000 else reply


def miscomputed(model):
    model.computes = lambda _job, output: output and with_a_bit_flipped(output)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(("spoil", "error"), [(damaged, DeviceError), (miscomputed, WrongAnswers)])
def test_output_that_fails_its_check_is_taken_back(spoil, error, in_place):
    with opened(chunk_bytes=4096) as (card, model):
        data = holding(card.allocate(40_000), plain := noise(40_000))
        output = data if in_place else card.allocate(len(data))
        context, sound = card.encryptor(CTR.name, CTR.key, iv=CTR.iv), dict(vars(model))
        spoil(model)
        with pytest.raises(error):
            context.update_into(data, output)
        assert data == plain and (in_place or not any(output))
        model.computes, model.delivers = sound["computes"], sound["delivers"]
        context.update_into(data, output)
        assert output == CTR.raw(plain)
