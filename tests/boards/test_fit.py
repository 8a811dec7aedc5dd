"""What `make fit` counts. The figures themselves take Yosys minutes."""

from unittest.mock import Mock

import pytest
from msgspec.structs import replace

from cipherpipe import DataError, cli
from cipherpipe.catalogue import results
from cipherpipe.catalogue.boards import find_board
from cipherpipe.catalogue.designs import find_design
from cipherpipe.errors import UsageError
from cipherpipe.flows import fit
from support.results import STALE, write_result


@pytest.mark.parametrize(("core_dsps", "fits"), [(40, True), (41, False)])
def test_lanes_shell_and_xdma_all_count_against_the_part(core_dsps, fits, monkeypatch):
    build = replace(
        find_board("kcu116").build,
        capacity={"luts": 10_000_000, "ffs": 1000, "brams": 10, "dsps": 100},
        xdma_allowance={"luts": 900_000, "ffs": 300, "brams": 2, "dsps": 4},
    )
    core = {"luts": 500_000, "ffs": 100, "brams": 1, "dsps": core_dsps}
    shell = {"luts": 100_000, "ffs": 50, "brams": 0.5, "dsps": 1}
    dsps = 2 * core_dsps + 1
    cells = "1,100,000 (20%)", "250 (55%)", "2.5 (45%)", f"{dsps} ({dsps + 4}%)"
    monkeypatch.setattr(fit, "core_area", lambda _design: core)
    monkeypatch.setattr(fit, "shell_area", lambda _design: shell)
    design = find_design("aes-mixed-kcu116-noxts")
    assert fit.table_row(build, design, fit.design_area(design, design)) == [
        design.name,
        2,
        *cells,
        fits,
    ]


def test_second_cores_and_further_engines_count_too(monkeypatch):
    def in_luts(count):
        return {"luts": count, "ffs": 0, "brams": 0, "dsps": 0}

    def shell_area(design, without=""):
        return in_luts(1000 * design.bus_bits + (0 if without else 100 * design.lanes))

    monkeypatch.setattr(fit, "core_area", lambda design: in_luts(design.unroll))
    monkeypatch.setattr(fit, "shell_area", shell_area)
    typical = find_design("rc6-mixed-u50")
    cores = 4 * (14 + 32 + 16) + 2 + 8 + 4
    assert fit.design_area(find_design("volumes-u50"), typical)["luts"] == 512_400 + 2 * 400 + cores
    narrow = find_design("aes-mixed-noxts-w512+aes-gcm-mixed-w512+3des-mixed-x2-w512")
    assert fit.design_area(narrow, typical)["luts"] == 512_400 + 100 + 14 + 14 + 2 * 48


def test_a_core_counts_by_its_fresh_result_or_else_by_a_synthesis_of_one_lane(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(results, "RESULTS", tmp_path)
    monkeypatch.setattr(fit, "_area", lambda circuit, target: circuit.parameters)
    one_slot, slotted = find_design("aes-mixed-u50-k1"), find_design("aes-mixed-u50")
    write_result("aes-mixed", "xc7", luts=77)
    assert fit.core_area(one_slot)["luts"] == 77
    assert fit.core_area(slotted) == find_design("aes-mixed-k16").core_parameters
    write_result("aes-mixed", "xc7", **STALE)
    assert fit.core_area(one_slot) == find_design("aes-mixed").core_parameters


@pytest.mark.parametrize(
    ("name", "luts"),
    [("twofish-mixed-u50", 1), ("aes-mixed-u50", 16), ("twofish-mixed+aes-mixed-k4", 2 * 4)],
)
def test_a_shell_and_its_engines_count_with_the_designs_slots(name, luts, monkeypatch):
    nothing = dict.fromkeys(fit.TARGET.units, 0)

    def shell_area(design, without=""):
        return nothing | {"luts": 0 if without else design.slots}

    monkeypatch.setattr(fit, "core_area", lambda _design: nothing)
    monkeypatch.setattr(fit, "shell_area", shell_area)
    assert fit.design_area(find_design(name), find_design("rc6-mixed-u50"))["luts"] == luts


def test_the_command_fails_if_one_design_is_too_large(monkeypatch, capfd):
    area = {"luts": 30_000, "ffs": 0, "brams": 0, "dsps": 0}
    monkeypatch.setattr(fit, "_area", Mock(return_value=area))
    monkeypatch.setattr(fit, "find_result", Mock(return_value=None))
    with pytest.raises(DataError, match="not every design"):
        cli.cipherpipe.main(["fit", "--cipher=aes"], standalone_mode=False)
    rows = [line.split() for line in capfd.readouterr().out.splitlines() if "aes" in line]
    verdicts = {"aes-mixed-acorn": "no", "aes-mixed-kcu116": "yes", "aes-mixed-u50": "yes"}
    assert {row[0]: row[-1] for row in rows} == verdicts


def test_a_cipher_with_no_board_design_says_so_at_once(monkeypatch):
    monkeypatch.setattr(fit, "_area", area := Mock())
    with pytest.raises(UsageError, match="prince has no design for a board"):
        cli.cipherpipe.main(["fit", "--cipher=prince"], standalone_mode=False)
    assert not area.called


@pytest.mark.parametrize(
    ("names", "deepest"),
    [
        ("aes-mixed-s2 aes-mixed-s3 aes-mixed-s1", "aes-mixed-s3"),
        ("chacha20-poly1305-mixed aes-mixed-s1", "aes-mixed-s1"),
        ("chacha20-poly1305-mixed", "chacha20-poly1305-mixed"),
    ],
)
def test_a_shell_is_sized_for_the_deepest_core_that_has_lanes(names, deepest):
    assert fit.deepest([find_design(name) for name in names.split()]).name == deepest


@pytest.mark.sweep
def test_a_shell_is_counted_without_its_core():
    """Only RC6's core has multipliers."""
    area = fit.shell_area(find_design("rc6-mixed-acorn"))
    assert area["dsps"] == 0
    assert 3000 < area["luts"] < 15_000
