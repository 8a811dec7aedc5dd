"""A design compiles and hashes only the files that it uses."""

import re
import shutil
from dataclasses import replace

import pytest

from cipherpipe.catalogue import cipher_select, ciphers, peripheral, rtl, wrappers
from cipherpipe.catalogue.designs import default_design, find_design
from cipherpipe.errors import UsageError
from cipherpipe.files.paths import HW
from support import ROOT

DESIGNS = {name: default_design(cipher) for name, cipher in ciphers.ciphers().items()}


@pytest.fixture
def hw(tmp_path, monkeypatch):
    """A copy of the RTL to edit. Lists are cached by their place, so edit it before asking."""
    copy = shutil.copytree(HW, tmp_path / "hw")
    monkeypatch.setattr(rtl, "HW", copy)
    return copy


def hashes():
    return {
        (name, sources.__name__): rtl.digest(sources(design))
        for name, design in DESIGNS.items()
        for sources in (rtl.core_sources, rtl.shell_sources)
    }


@pytest.fixture(scope="module")
def before():
    return hashes()


def changed_since(before):
    return {key for key, value in hashes().items() if value != before[key]}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_new_cipher_and_an_unused_module_change_nothing(before, hw):
    shutil.copytree(ROOT / "examples" / "toy", hw / "ciphers" / "toy-too")
    edit(hw / "ciphers/toy-too/cipherpipe_toy.core", "cores:toy", "cores:toy-too")
    (hw / "ciphers" / "empty").mkdir()
    (hw / "common" / "cp_spare.sv").write_text("module cp_spare; endmodule\n")
    edit(
        hw / "common/cipherpipe_common.core", "- cp_cut.sv\n", "- cp_cut.sv\n      - cp_spare.sv\n"
    )
    assert changed_since(before) == set()


@pytest.mark.parametrize(
    ("file", "users"),
    [
        ("ciphers/serpent/cp_serpent_pkg.sv", {"serpent"}),
        ("ciphers/aes/cp_aes_round.sv", {"aes", "aes-gcm"}),
        ("hashes/cp_ghash.sv", {"aes-gcm"}),
    ],
)
def test_an_edit_reaches_the_designs_that_use_the_file(before, hw, file, users):
    edit(hw / file, ";", "; ")
    assert changed_since(before) == {key for key in before if key[0] in users}


def test_an_edit_to_the_shell_leaves_the_cores(before, hw):
    edit(hw / "shell/cp_reset.sv", ";", "; ")
    assert changed_since(before) == {(name, "shell_sources") for name in DESIGNS}


def test_every_file_is_used_and_has_a_name_of_its_own():
    written = [path for path in HW.rglob("*.sv") if HW / "boards" not in path.parents]
    used = {
        path
        for cipher in ciphers.ciphers().values()
        for design in map(find_design, cipher.designs)
        for path in (*rtl.core_sources(design), *rtl.shell_sources(design))
    }
    used |= {path for bus in peripheral.BUSES for path in peripheral.circuit(bus).sources}
    for name in ("aes-basic", "trivium-b8", "chacha20-poly1305-basic"):
        used |= set(wrappers.circuit(find_design(name)).sources)
    assert set(written) <= used
    assert len({path.name for path in written}) == len(written)


def test_no_rtl_outside_a_ciphers_folder_names_it():
    plain_words = {"present": "cp_present", "led": "cp_led"}  # signals have these names too
    names = "|".join(plain_words.get(name, name.replace("-", "_")) for name in DESIGNS)
    for path in HW.rglob("*.sv"):
        # The peripheral has one cipher, and a wrapper chooses its own by a parameter.
        if {HW / "ciphers", HW / "peripheral", HW / "wrappers"}.isdisjoint(path.parents):
            code = re.sub("//.*", "", path.read_text())
            code = code.replace("salsa20_operations", "")  # its counter makes it a mode too
            assert not re.search(rf"(?i)(?<![a-z])({names})(?![a-z])", code), path


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cores:common", "cores:commons", "has the name cipherpipe:cores:commons"),
        ("cores:common", "cores:serpent", "depend on each other"),
        ("cores:serpent", "cores:aes", "another .core file has the name"),
        ("cp_serpent_round.sv", "cp_serpent_lost.sv", "cannot read .*cp_serpent_lost.sv"),
        ("- cp_serpent_round.sv", "- cp_serpent_pkg.sv", "listed twice"),
        ("  rtl:", "  hdl:", "no fileset called rtl"),
        ("files:", "files: [", "cipherpipe_serpent.core"),
    ],
)
def test_a_mistake_in_a_core_file_is_named(hw, old, new, message):
    edit(hw / "ciphers/serpent/cipherpipe_serpent.core", old, new)
    with pytest.raises(UsageError, match=message):
        rtl.core_sources(DESIGNS["serpent"])


def test_a_second_core_gets_a_select_and_a_number_of_its_own(monkeypatch):
    aes, serpent = DESIGNS["aes"], DESIGNS["serpent"]
    monkeypatch.setattr(aes.cipher, "cores", (aes.core, serpent.core))
    second = replace(aes, core_number=1)
    assert "int Core = 1;" in cipher_select.files(second)["cp_cipher_pkg.sv"]
    names = {path.stem for path in rtl.shell_sources(second)}
    assert "cp_serpent_core" in names and not any("aes" in name for name in names)


def test_a_compact_core_is_measured_without_its_adapter():
    design = find_design("aes-compact")
    left_out = set(rtl.core_sources(design)) - set(rtl.word_core_sources(design))
    assert {path.stem for path in left_out} >= {"cp_word_adapter", "cp_aes_compact_core"}


def test_a_word_top_that_is_not_listed_is_named(monkeypatch):
    design = find_design("aes-compact")
    monkeypatch.setattr(design.core, "word_top", "cp_aes_lost")
    with pytest.raises(UsageError, match="lists no cp_aes_lost"):
        rtl.word_core_sources(design)
