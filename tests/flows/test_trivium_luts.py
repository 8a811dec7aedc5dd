"""The LUTs that Trivium names for an ECP5 are proved equal to the logic that is simulated."""

import pytest

from cipherpipe import Error
from cipherpipe.flows import yosys
from support import ROOT

FOLDER = ROOT / "hw" / "ciphers" / "trivium"
FORMS = {
    "two-levels": ("cp_trivium_steps", "-G Steps=4 -G Chained=0"),
    "chained": ("cp_trivium_steps", "-G Steps=4 -G Chained=1"),
    "last": ("cp_trivium_last_steps", ""),
}


def prove_equal(form, folder, spoil=lambda source: source):
    top, parameters = FORMS[form]
    parts = [(FOLDER / f"{name}.sv").read_text() for name in ("cp_trivium_pkg", top)]
    (folder / "steps.sv").write_text(spoil("".join(parts)))
    (folder / "cells.sv").write_text((FOLDER / "cp_trivium_ecp5_cells.sv").read_text())
    read = f"read_slang --top {top} {parameters} cells.sv steps.sv"
    script = [
        f"{read}; rename {top} plain",
        f"{read} -D CP_ECP5; rename {top} named",
        "select -assert-min 16 named/t:LUT4",
        "read_verilog -overwrite +/lattice/common_sim.vh",
        "miter -equiv -make_assert plain named miter; hierarchy -top miter; proc; flatten -wb",
        "sat -verify -prove-asserts miter",
    ]
    yosys.run("; ".join(script), folder)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_the_same_steps(form, tmp_path):
    prove_equal(form, tmp_path)


def test_the_proof_finds_a_multiplexer_the_wrong_way_round(tmp_path, capfd):
    def swap(source):
        return source.replace(".ALUT(not_rest), .BLUT(rest)", ".ALUT(rest), .BLUT(not_rest)")

    with pytest.raises(Error):
        prove_equal("chained", tmp_path, swap)
    assert "proof did fail" in capfd.readouterr().err
