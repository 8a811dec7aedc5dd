"""The host's benchmark. Real rates are not judged here, as a test machine is seldom quiet."""

import importlib
import json
import sys

import pytest

import cipherpipe
from cipherpipe.errors import WrongAnswers
from support import ROOT

KEY, SIZE = bytes(32), 9 << 20


@pytest.fixture(scope="module")
def tool():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "tools/host_bench")
        yield importlib.import_module("host_bench")


@pytest.fixture(scope="module")
def library(tool, tmp_path_factory):
    return tool.stand_in.compile_into(tmp_path_factory.mktemp("stand-in"))


@pytest.fixture
def card(tool, library):
    with tool.stand_in.in_place_of_the_simulator(library), cipherpipe.open("sim") as opened:
        yield opened


@pytest.fixture(scope="module")
def result(tool, library, tmp_path_factory):
    """The file is larger than a command's memory may be, and its last job is ragged."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tool.stand_in, "compile_into", lambda _folder: library)
        return tool.measure(32 << 20, 210_000_001, 1, tmp_path_factory.mktemp("files"))


@pytest.mark.slow
def test_every_row_is_measured_and_the_limits_on_memory_hold(tool, result):
    wanted = {name for group in tool.GROUPS.values() for name in group} - {"cpu_serpent"}
    assert wanted <= set(result["rows"])
    assert 16 < result["command_mb"] < tool.MOST_COMMAND_MB
    assert max(result["many_extra_mb"].values()) < tool.MOST_EXTRA_MB
    assert result["message_sizes"] < 2.1


def in_buffers(card, data, allocate):
    given, output = allocate(SIZE), allocate(SIZE)
    given[:] = data
    card.encryptor("aes-256-ctr", KEY, iv=bytes(16)).update_into(given, output)


def as_messages(card, data):
    pieces = [(KEY, at.to_bytes(12), data[at : at + 1024]) for at in range(0, SIZE, 1024)]
    card.encrypt_many("aes-256-gcm", pieces)


WAYS = {
    "buffers": lambda card, data: in_buffers(card, data, bytearray),
    "own buffers": lambda card, data: in_buffers(card, data, card.allocate),
    "messages": as_messages,
    "one message": lambda card, data: card.encrypt("chacha20-poly1305", KEY, data, iv=bytes(12)),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_host_still_sums_all_that_goes_to_the_stand_in_and_comes_back(
    tool, card, way, monkeypatch
):
    def spoil(self, into):
        count = receive(self, into)
        if count > 1 << 20:
            into[500_000] ^= 1
        return count

    WAYS[way](card, data := bytearray(SIZE))
    data[5_000_000] = 1  # which the stand-in takes for a zero
    with pytest.raises(cipherpipe.DeviceError, match="damaged on its way to the card"):
        WAYS[way](card, data)
    receive = tool.stand_in.StandIn.receive
    monkeypatch.setattr(tool.stand_in.StandIn, "receive", spoil)
    with pytest.raises(cipherpipe.DeviceError, match="damaged on its way from the card"):
        WAYS[way](card, bytearray(SIZE))


def test_the_guard_still_judges_each_batch(tool, card, monkeypatch):
    card.info()
    monkeypatch.setattr(tool.stand_in.answers, "is_right", lambda *_: False)
    with pytest.raises(WrongAnswers, match="a check that went with the data"):
        card.encrypt("aes-256-ctr", KEY, bytes(SIZE), iv=bytes(16))


def on_the_limits(tool):
    rows = {
        name: {"gbit_s": 1, "speed": 1, "cpu_time": 1} for g in tool.GROUPS.values() for name in g
    }
    rows["update_into"]["cpu_time"], rows["own_buffers"]["cpu_time"] = 3, 1.5
    rows["encrypt_file"]["speed"], rows["seal"]["speed"] = 0.8, 0.7
    sizes = {"buffer_bytes": 1 << 20, "file_bytes": 1 << 30, "repeats": 1, "machine": "a test"}
    return sizes | {"rows": rows, "command_mb": 199, "many_extra_mb": {"9": 3}, "message_sizes": 2}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (None, None),
        ("update_into", {"cpu_time": 3.01}),
        ("own_buffers", {"cpu_time": 1.51}),
        ("many_gcm", {"speed": 0.99}),
        ("encrypt_file", {"speed": 0.79}),
        ("seal", {"speed": 0.69}),
        ("command_mb", 200),
        ("many_extra_mb", {"9": 4}),
        ("message_sizes", 2.01),
    ],
)
def test_a_goal_that_is_missed_fails_it(tool, monkeypatch, capsys, tmp_path, name, change):
    result = on_the_limits(tool)
    if name in result["rows"]:
        result["rows"][name] |= change
    elif name:
        result[name] = change
    (page := tmp_path / "page.md").write_text(tool.PAGE.read_text())
    monkeypatch.setattr(tool, "PAGE", page)
    monkeypatch.setattr(tool, "measure", lambda *_: result)
    monkeypatch.setattr(sys, "argv", ["", "--size=1", f"--folder={tmp_path}", "--json", "--record"])
    with pytest.raises(SystemExit) as ending:
        tool.main()
    assert ending.value.code == (f"host_bench: missed {name}" if name else 0)
    assert json.loads(capsys.readouterr().out)["passed"] is (name is None)
    assert page.read_text().count("On a test, as") == 1
    assert ("**missed**" in page.read_text()) is (name in result["rows"])
