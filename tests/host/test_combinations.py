"""Designs that leave modes out, and images of several ciphers: their names and their parameters."""

import pytest

from cipherpipe.catalogue.boards import boards
from cipherpipe.catalogue.designs import (
    catalogue,
    combinations,
    find_design,
    from_parameters,
    together,
)
from cipherpipe.errors import UsageError
from support.command import output_of, refusal

EVERY_MODE = "ecb", "cbc", "cfb", "ofb", "xts", "ctr"


@pytest.mark.parametrize(
    ("name", "modes", "parameter"),
    [
        ("aes-mixed", EVERY_MODE, 15),
        ("aes-mixed-noxts", ("ecb", "cbc", "cfb", "ofb", "ctr"), 7),
        ("rc6-inner-nocfb-noofb-x2", ("ecb", "cbc", "xts", "ctr"), 9),
        ("3des-mixed", ("ecb", "cbc", "cfb", "ofb", "ctr"), 7),
        ("aes-1clock", ("ecb", "cbc", "cfb", "ofb", "ctr"), 7),
        ("aes-compact", ("ecb", "ctr"), None),
        ("aes-gcm-mixed", ("gcm",), None),
    ],
)
def test_a_design_says_which_modes_it_has(name, modes, parameter):
    design = find_design(name)
    assert (design.modes, design.shell_parameters.get("Modes")) == (modes, parameter)
    assert from_parameters(design.shell_parameters) == design


def test_no_lean_design_has_an_optional_mode():
    lean = [design for name, design in catalogue().items() if name.endswith("-lean")]
    assert len(lean) > 20
    assert not any(design.optional_modes for design in lean)


def test_a_name_stands_for_its_older_image_but_not_for_one_with_other_modes():
    full, bare = find_design("aes-mixed"), find_design("aes-mixed-nocbc-nocfb-noofb-noxts")
    assert from_parameters(bare.shell_parameters).name == "aes-mixed"
    assert full.names(bare)
    assert not full.names(find_design("aes-mixed-noxts"))
    assert not bare.names(full)
    assert not full.names(find_design("volumes"))


@pytest.mark.parametrize("board", boards().values(), ids=boards())
def test_each_board_has_an_image_for_volumes_and_a_general_one(board):
    volumes, general = (combinations()[f"{name}-{board.name}"] for name in ("volumes", "general"))
    assert [part.cipher.name for part in volumes.parts] == ["aes", "serpent", "twofish"]
    assert all(part.modes == EVERY_MODE for part in volumes.parts)
    assert all(part.bits_per_clock == board.bus_bits for part in volumes.parts)
    assert {"aes", "chacha20-poly1305"} < {part.cipher.name for part in general.parts}
    assert general.bus_bits == board.bus_bits


def test_parts_come_together_under_the_images_own_name():
    parts = find_design("AES-mixed + serpent-mixed+twofish-mixed").parts
    assert together(parts) == find_design("volumes")
    assert together(parts[:2]).name == "aes-mixed+serpent-mixed"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("aes-mixed+aes-inner", "each cipher once"),
        ("aes-mixed+3des-mixed", "aes-mixed has 128 bits and 3des-mixed 64: change the lanes"),
        ("aes-mixed+rc6-mixed-w256", "one bus: use rc6-mixed-w256-w128"),
        ("aes-mixed+", "unknown design ''"),
        ("aes-mixed+volumes", "unknown design 'volumes'"),
        ("volume", "did you mean volumes"),
        ("+".join(9 * ["aes-mixed"]), "holds 2 to 8, not 9"),
    ],
)
def test_what_cannot_be_one_image(name, message):
    with pytest.raises(UsageError, match=message):
        find_design(name)


@pytest.mark.parametrize("flow", ["synth", "asic", "gate-test", "leakage"])
def test_no_flow_takes_the_first_core_for_the_whole_image(flow):
    assert "volumes" in refusal(2, flow, "volumes")


def test_designs_lists_what_each_image_holds():
    lines = [line.split(None, 1) for line in output_of("designs").decode().splitlines()]
    assert ["volumes", "aes-mixed + serpent-mixed + twofish-mixed"] in lines


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("aes-mixed-kcu116", "aes-mixed-x2-w256"),
        ("volumes-u50", "aes-mixed-u50-k1+serpent-mixed-u50-k1+twofish-mixed-u50"),
        ("general-u50", "+".join(f"{p.name}-k1" for p in find_design("general-u50").parts)),
    ],
)
def test_an_image_from_before_the_slots_still_goes_by_its_name(name, before):
    assert find_design(name).slots == 16
    assert find_design(name).names(find_design(before))


def test_a_name_that_asks_for_slots_means_no_image_without_them():
    assert not find_design("aes-mixed-k16").names(find_design("aes-mixed"))
