"""Finding an image, and refusing one that is not what it claims to be."""

import os

import pytest

from cipherpipe import DataError, Error, FileError, UsageError
from cipherpipe.catalogue.boards import boards, find_board
from cipherpipe.catalogue.designs import find_design
from cipherpipe.manage.swap import images
from cipherpipe.manage.swap.bit_header import parse_bit_header, same_part
from cipherpipe.manage.swap.images import find_image, missing_image, open_image
from support.catalogue import PIPELINED
from support.emulator.images import SYNC_WORD, bit_file, make_image

AES = find_design("aes-mixed")
GOOD = bit_file(SYNC_WORD + bytes(20))


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CIPHERPIPE_IMAGES", str(tmp_path / "chosen"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def test_the_order_of_the_search(tmp_path):
    order = [("aes-mixed", folder) for folder in ("chosen", "bitstreams", "data/cipherpipe")]
    for name, folder in reversed([*order, ("aes-mixed-acorn", "chosen")]):
        made = make_image(tmp_path / folder, name)
        assert find_image(AES, find_board("acorn")).path.samefile(made)
    assert find_image(AES, find_board("kcu116")) is None
    assert find_image(find_design("aes-inner"), find_board("acorn")) is None


@pytest.mark.parametrize("board", boards().values(), ids=boards())
def test_a_mixed_design_stands_for_the_boards_own(tmp_path, board):
    for cipher in PIPELINED:
        design, own = find_design(f"{cipher}-mixed"), f"{cipher}-mixed-{board.name}"
        assert f"BOARD={board.name} DESIGN={own}`" in str(missing_image(design, board))
        make_image(tmp_path / "chosen", own, board.name)
        assert find_image(design, board).design == find_design(own)


@pytest.mark.parametrize("board", ["kcu116", "u50"])
@pytest.mark.parametrize("cipher", ["aes-gcm", "chacha20-poly1305"])
def test_an_aeads_image_from_before_it_had_lanes_goes_by_its_name(tmp_path, cipher, board):
    own = find_design(f"{cipher}-mixed-{board}")
    assert own.lanes * 128 == own.bus_bits
    released = find_design(f"{own.name}-x1-k1").shell_parameters
    make_image(tmp_path / "chosen", own.name, board, parameters=released)
    for name in (own.name, f"{cipher}-mixed"):
        assert find_image(find_design(name), find_board(board)).design.lanes == 1
    beside_one_lane = find_design(f"{own.name}+aes-mixed-w{own.bus_bits}")
    assert [part.lanes for part in beside_one_lane.parts] == [1, 1]
    assert find_design(f"{own.name}+aes-mixed-{board}").lanes == own.lanes


def test_an_image_of_several_ciphers(tmp_path):
    own = find_design("volumes-u50")
    further = own.all_parameters[1:]
    make_image(tmp_path / "chosen", own.name, "u50", further=further)
    assert find_image(find_design("volumes"), find_board("u50")).design == own

    renamed = make_image(tmp_path, own.name, "u50", further=further[:1])
    assert open_image(renamed).design.name == "aes-mixed-u50+serpent-mixed-u50"
    with pytest.raises(UsageError, match="does not know"):
        open_image(make_image(tmp_path, own.name, "u50", further=[further[0] | {"Modes": 16}]))


def test_an_image_from_an_older_catalogue_loads_only_by_its_path(tmp_path):
    parameters = AES.shell_parameters | {"Stages": 4}
    image = make_image(tmp_path / "chosen", "aes-mixed", parameters=parameters)
    with pytest.raises(UsageError, match="other parameters"):
        find_image(AES, find_board("acorn"))
    assert open_image(image).design.name == "aes-mixed-s4"


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"sha256": "00" * 32}, DataError, "SHA-256"),
        ({"protocol": 2}, UsageError, "protocol 2"),
        ({"part": "xc7a100tfgg484-2"}, UsageError, "xc7a100tfgg484-2"),
        ({"header": {"part": "7a200tsbg484"}}, DataError, "7a200tsbg484"),
        ({"header": {"part": ""}}, DataError, "names no part"),
        ({"header": {"title": "top;PARTIAL=TRUE;Version=2024.2"}}, DataError, "partial"),
        ({"header": {"title": "x" * 5000}}, DataError, "over 4096 bytes"),
        ({"schema": 2}, DataError, "schema"),
        ({"sha256": None}, DataError, "sha256"),
        ({"protocol": True}, DataError, "got `bool`.*protocol"),
        ({"image": "../other.bit"}, DataError, r"\$\.image"),
        ({"image": "flash.mcs"}, DataError, r"\$\.image"),
        ({"image": "a\0.bit"}, DataError, r"\$\.image"),
        ({"image": "gone.bit"}, FileError, "No such file"),
        ({"parameters": {"Cipher": "1"}}, DataError, "got `str`.*parameters"),
        ({"parameters": {"Cipher": 1}}, UsageError, "does not know"),
        ({"parameters": AES.shell_parameters | {"Cipher": 99}}, UsageError, "does not know"),
        ({"parameters": AES.shell_parameters | {"KeySizes": 0}}, UsageError, "does not know"),
        ({"parameters": AES.shell_parameters | {"KeySizes": -1}}, UsageError, "does not know"),
        ({"parameters": AES.shell_parameters | {"Decrypt": 2}}, UsageError, "does not know"),
        ({"build_id": 2**32}, DataError, "build_id"),
        ({"padding": " " * (1 << 20)}, FileError, "limit is 1 MiB"),
    ],
)
def test_a_bad_image_is_refused(tmp_path, changes, error, words):
    manifest = make_image(tmp_path, "aes-mixed", **changes).with_suffix(".json")
    with pytest.raises(error, match=words):
        open_image(manifest)


@pytest.mark.parametrize(
    "text", [b"", b"[]", b"{", b"\xff\xfe\x00", b'{"more": ' + b"[" * 100_000, b"9" * 9999]
)
def test_a_manifest_that_is_not_one(tmp_path, text):
    (tmp_path / "a.json").write_bytes(text)
    with pytest.raises(DataError, match="not a usable manifest"):
        open_image(tmp_path / "a.json")


def test_files_that_are_not_images(tmp_path):
    image = make_image(tmp_path, "aes-mixed")
    os.truncate(image, images.LARGEST_IMAGE + 1)
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "zero.json").symlink_to("/dev/zero")
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "bare.bit").write_bytes(GOOD)
    for name, words in {
        image.name: "limit is 256 MiB",
        "pipe.json": "not a regular file",
        "zero.json": "not a regular file|other users can write to '/dev/zero'",
        "folder.json": "Is a directory",
        "bare.bit": "without its manifest",
        "absent.bit": "No such file",
        "flash.mcs": "that is for the flash",
    }.items():
        with pytest.raises(Error, match=words):
            open_image(tmp_path / name)


def test_an_image_is_checked_again_when_it_is_used(tmp_path):
    image = open_image(make_image(tmp_path, "aes-mixed"))
    image.path.write_bytes(GOOD)
    with pytest.raises(DataError, match="SHA-256"):
        image.read()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_that_has_been_through_windows(tmp_path, encoding):
    manifest = make_image(tmp_path, "aes-mixed").with_suffix(".json")
    text = manifest.read_text().replace(", ", ",\r\n")
    manifest.write_bytes(f"{text}\r\n\x1a".encode(encoding))
    assert open_image(manifest).design == AES
    manifest.write_bytes(text.replace('"board"', "\u201cboard\u201d").encode(encoding))
    with pytest.raises(DataError, match=r"malformed.*byte \d+"):
        open_image(manifest)


def test_a_bit_file_cut_anywhere_or_grown_is_refused():
    assert parse_bit_header(GOOD) == ("7a200tfbg484", False)
    for data in (*(GOOD[:size] for size in range(len(GOOD))), GOOD + b"\0", bit_file(bytes(99))):
        with pytest.raises(ValueError):
            parse_bit_header(data)


def test_parts_are_compared_by_die_and_package():
    assert same_part("7a200tfbg484", "xc7a200tfbg484-2")
    assert same_part("xcku5p-ffvb676-1-i", "XCKU5P-ffvb676-2-e")
    assert not same_part("xcku5p-ffva676-2-e", "xcku5p-ffvb676-2-e")
    assert not same_part("xcku3p-ffvb676-2-e", "xcku5p-ffvb676-2-e")


def test_each_flaw_of_a_bit_file_is_named():
    for data, words in [
        (b"\1" + GOOD[1:], "it does not start as a .bit file does"),
        (GOOD[:20], "its header is cut short, or is over 4096 bytes"),
        (GOOD[:-1], "its header promises 24 bytes, and 23 follow"),
        (bit_file(bytes(1021) + SYNC_WORD), "it has no sync word"),
    ]:
        with pytest.raises(ValueError) as caught:
            parse_bit_header(data)
        assert str(caught.value) == words
    assert parse_bit_header(bit_file(bytes(1020) + SYNC_WORD)).part == "7a200tfbg484"


def test_a_name_with_a_folder_or_a_suffix_is_a_file_and_any_other_a_design():
    names = "aes-mixed", "images/aes-mixed", "aes-mixed.BIT", "aes-mixed.mcs"
    assert list(map(images.names_a_file, names)) == [False, True, True, True]


def test_a_manifest_for_an_unknown_board_or_an_impossible_design(tmp_path):
    manifest = make_image(tmp_path, "aes-mixed").with_suffix(".json")
    manifest.write_text(manifest.read_text().replace('"acorn"', '"arty"'))
    with pytest.raises(UsageError, match="is for the board 'arty', and this cipherpipe knows only"):
        open_image(manifest)
    parameters = AES.shell_parameters | {"Lanes": 3}
    with pytest.raises(UsageError, match="does not know"):
        open_image(make_image(tmp_path, "aes-mixed", parameters=parameters))
