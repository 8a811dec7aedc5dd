"""What the host makes of a card's identity and status registers."""

from types import SimpleNamespace

import pytest

from cipherpipe import DeviceError
from cipherpipe.catalogue.boards import find_board
from cipherpipe.catalogue.designs import find_design
from cipherpipe.shell import control
from cipherpipe.shell.identity import read_identity
from cipherpipe.shell.registers import Register
from support.model_card import ModelCard, refused


class Resetting:
    """A card that is in reset for so many polls, and a clock that only those polls move."""

    name = "xdma:0"

    def __init__(self, monkeypatch, polls, seconds_a_poll=0):
        self.polls, self.now, self.steps = polls, 100, []
        self.seconds_a_poll = seconds_a_poll
        clock = SimpleNamespace(monotonic=lambda: self.now, sleep=self.sleep)
        monkeypatch.setattr(control, "time", clock)

    def sleep(self, _seconds):
        self.steps.append("pause")

    def read_register(self, _offset):
        self.now += self.seconds_a_poll
        self.polls -= 1
        self.steps.append("busy" if self.polls >= 0 else "ready")
        return int(self.polls >= 0)

    def write_register(self, offset, value):
        self.steps.append(
            {(Register.CONTROL, 1): "reset", (Register.CONTROL, 2): "flush"}[offset, value]
        )


def identity_of(design, **registers):
    model = ModelCard(design)
    for name, value in registers.items():
        model.registers[Register[name]] = value
    return read_identity(model)


def test_key_slots_count_only_with_their_capability_and_within_the_cores_limit():
    assert identity_of("aes-mixed-k16").describe()["slots"] == 16
    assert identity_of("aes-mixed-k16", CAPABILITIES=0).describe()["slots"] == 1
    with pytest.raises(DeviceError, match="states 33 key slots"):
        identity_of("aes-mixed-k16", RESOURCES=33)


def test_a_reset_returns_only_when_the_card_is_ready(monkeypatch):
    control.reset(card := Resetting(monkeypatch, polls=2))
    assert card.steps == ["reset", "busy", "busy", "ready"]


def test_an_open_descriptor_is_flushed_after_any_reset_and_given_time_to_close(monkeypatch):
    control.close_descriptor(card := Resetting(monkeypatch, polls=1))
    assert card.steps == ["busy", "ready", "flush", "pause"]


@pytest.mark.parametrize(
    ("seconds_a_poll", "most_polls"), [(1, 5000), (2 / 8192, 8192)], ids=["slow", "quick"]
)
def test_a_reset_may_take_both_5000_polls_and_2_seconds(monkeypatch, seconds_a_poll, most_polls):
    control.await_reset(Resetting(monkeypatch, most_polls, seconds_a_poll))
    with pytest.raises(DeviceError, match="xdma:0 does not come out of reset"):
        control.await_reset(Resetting(monkeypatch, most_polls + 1, seconds_a_poll))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (1, "the card lost track of its input (bad magic)"),
        (5, "the card lost track of its input (partial beat)"),
        (6, "the card gave up on a job that stood still, and erased it"),
        (200, "the card lost track of its input (200)"),
    ],
)
def test_a_fault_is_put_into_words(code, message):
    model = ModelCard()
    control.check_fault(model)
    model.registers[Register.STATUS] = code << 8
    with refused(DeviceError, message):
        control.check_fault(model)


@pytest.mark.parametrize(
    ("design", "operations"),
    [
        ("aes-mixed", "sync ecb_encrypt ecb_decrypt ctr generate"),
        ("aes-mixed-lean", "sync ecb_encrypt ctr generate"),
        ("chacha20-poly1305-mixed", "sync ctr generate seal open"),
        ("aes-gcm-mixed", "sync seal open"),
    ],
)
def test_an_image_that_states_no_operations_has_those_of_its_design(design, operations):
    assert identity_of(design).describe()["operations"] == operations.split()


def test_an_image_that_states_its_operations_is_believed_as_far_as_they_are_known():
    identity = identity_of("aes-mixed", CAPABILITIES=1 << 20 | 0b1001)
    assert identity.describe()["operations"] == ["sync", "ctr"]


def test_a_board_and_its_clocks_are_described_only_where_the_image_states_them():
    def described(**registers):
        facts = identity_of("aes-mixed", **registers).describe()
        return facts["board"], facts["bus_mhz"], facts["core_mhz"]

    assert described() == (None, None, None)
    stated = described(BOARD=find_board("u50").code, BUS_KHZ=250_000, CORE_KHZ=187_500)
    assert stated == ("u50", 250, 187.5)
    assert described(BOARD=255)[0] == "board-255"


def test_on_a_board_a_name_also_means_that_boards_own_design():
    held = identity_of("aes-mixed-u50-k1", BOARD=find_board("u50").code)
    assert held.match(find_design("aes-mixed")).name == "aes-mixed-u50"
    assert held.match(find_design("aes-basic")) is None
    assert identity_of("aes-mixed-u50").match(find_design("aes-mixed")) is None


@pytest.mark.parametrize("name", ["aes-gcm-mixed", "aes-gcm-mixed-u50"])
@pytest.mark.parametrize(("lanes", "slots"), [(1, 1), (4, 16)])
def test_an_aeads_name_means_the_lanes_that_the_card_has(name, lanes, slots):
    held = identity_of(f"aes-gcm-mixed-x{lanes}-k{slots}-w512", BOARD=find_board("u50").code)
    assert held.match(find_design(name)).is_built_as(held.design)
    assert bool(held.match(find_design("aes-gcm-mixed-u50-x4"))) == (lanes == 4)


@pytest.mark.parametrize(
    ("registers", "cause"),
    [
        ({"VERSION": 2}, "speaks protocol 2, and this cipherpipe 1"),
        ({"CIPHER": 0x1_07_FE}, r"a cipher \(number 254\)"),
        ({"CIPHER": 0x1_00_01}, r"a cipher \(number 1\)"),
        ({"PIPELINE": 0xFE_01_06_0E}, r"a cipher \(number 1, core 254\)"),
        ({"PIPELINE": 0x05_01_06_0E}, "192-bit keys, which this cipherpipe does not know"),
        ({"PIPELINE": 0x01_06_00}, "no rounds, lanes or bus"),
        ({"PIPELINE": 0x00_06_0E}, "no rounds, lanes or bus"),
        ({"PIPELINE": 0x01_01_00_00, "CIPHER": 0x1_01_01}, "no rounds, lanes or bus"),
        ({"WIDTHS": 0x0080_0000}, "no rounds, lanes or bus"),
    ],
)
def test_an_image_that_makes_no_sense_here_is_refused(registers, cause):
    with pytest.raises(DeviceError, match=cause):
        identity_of("aes-mixed", **registers)
