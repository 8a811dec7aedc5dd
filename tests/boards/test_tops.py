"""Each board's top: it elaborates, and is wired and clocked as the constraints assume."""

import functools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cipherpipe.catalogue.boards import boards
from cipherpipe.catalogue.designs import catalogue, combinations, find_design
from cipherpipe.flows.core_clock import FASTEST_MHZ, SLOWEST_MHZ, choose_core_clock

XDMA, MMCM = "u_card/u_xdma", "u_card/u_core_clock/u_mmcm"
GATE, REFCLK = "u_card/u_core_clock/u_gate", "u_card/u_refclk"


def pins(top, cell):
    return top.vendor_cells[cell]["connections"]


def net(top, name):
    return top.netlist["netnames"][name]["bits"]


def test_top_is_clean_under_verilator(top):
    result = top.verilator("--lint-only", "-Wall")
    assert result.returncode == 0, result.stderr


# A cipher need not have any.
BOARD_DESIGNS = [
    (board, name) for board in boards() for name in catalogue() if name.endswith(f"-{board}")
]
COMBINED = [(name.split("-")[1], name) for name in combinations() if "-" in name]


@pytest.mark.parametrize(("board", "name"), BOARD_DESIGNS)
def test_board_design_fills_the_bus(board, name):
    design = find_design(name)
    assert design.bus_bits == boards()[board].bus_bits
    if "Lanes" in design.core.parameters:
        assert design.bits_per_clock == design.bus_bits


@pytest.mark.sweep
@pytest.mark.parametrize(("board", "name"), BOARD_DESIGNS + COMBINED)
def test_board_design_is_clean_under_verilator(make_top, board, name):
    result = make_top(board, name).verilator("--lint-only", "-Wall")
    assert result.returncode == 0, result.stderr


def test_shell_and_mmcm_get_the_builds_parameters(make_top):
    design = find_design("aes-inner-noxts-u2-s3-x4-k3-w256")
    top = make_top("kcu116", design.name)
    result = top.verilator("--json-only", "--json-only-output", "tree.json")
    assert result.returncode == 0, result.stderr
    modules = json.loads((top.folder / "tree.json").read_text())["modulesp"]

    def parameters(name):
        (module,) = (module for module in modules if module["origName"] == name)
        texts = {v["name"]: v["valuep"][0]["name"] for v in module["stmtsp"] if v.get("isGParam")}
        return {k: int(v.split("h")[1], 16) if "h" in v else float(v) for k, v in texts.items()}

    shown = {"Board": 2, "BusKhz": 250_000, "CoreKhz": 200_000, "BuildId": top.inputs.build_id}
    defaults = {"IdleLog2": 28, "Core": 0}  # which a board keeps
    assert parameters("cp_shell") == design.shell_parameters | shown | defaults
    mmcm = parameters("MMCME4_BASE")
    vco_mhz = 1000 / mmcm["CLKIN1_PERIOD"] / mmcm["DIVCLK_DIVIDE"] * mmcm["CLKFBOUT_MULT_F"]
    assert vco_mhz / mmcm["CLKOUT0_DIVIDE_F"] == 200


def test_xdma_meets_the_shell_port_for_port(top):
    renames = {"m_axis_h2c": "s_axis_h2c", "s_axis_c2h": "m_axis_c2h", "m_axil": "s_axil"}
    xdma = pins(top, XDMA)
    bus_pins = [pin for pin in xdma if "axi" in pin]
    assert len(bus_pins) == 2 + 2 * 5 + 19
    for pin in bus_pins:
        port = re.sub("|".join(renames), lambda prefix: renames[prefix[0]], pin).removesuffix("_0")
        assert xdma[pin] == net(top, f"u_card.u_shell.{port}"), pin
    for pin, port in {"rxp": "rx_p_i", "rxn": "rx_n_i", "txp": "tx_p_o", "txn": "tx_n_o"}.items():
        assert xdma[f"pci_exp_{pin}"] == net(top, port)


def test_only_interrupt_outputs_of_xdma_are_left_open(make_top):
    top = make_top("u50", "aes-basic-lean-w512")
    card = top.folder / "rtl" / "cp_card.sv"
    card.write_text(card.read_text().replace("lint_off PINMISSING", "lint_on PINMISSING"))
    missing = re.findall(r"missing pin: '(\w+)'", top.verilator("--lint-only", "-Wall").stderr)
    assert sorted(missing) == ["msi_enable", "msi_vector_width", "usr_irq_ack"]


def test_clocks_and_reset_reach_the_right_pins(top):
    xdma, refclk, mmcm, gate = (pins(top, cell) for cell in (XDMA, REFCLK, MMCM, GATE))
    assert (refclk["I"], refclk["IB"]) == (net(top, "refclk_p_i"), net(top, "refclk_n_i"))
    assert refclk["CEB"] == ["0"]
    if top.board.part.startswith("xc7"):
        assert xdma["sys_clk"] == refclk["O"]
    else:
        assert (xdma["sys_clk"], xdma["sys_clk_gt"]) == (refclk["ODIV2"], refclk["O"])
    perst = pins(top, "u_card/u_perst")
    assert (perst["I"], perst["O"]) == (net(top, "perst_ni"), xdma["sys_rst_n"])

    (reset,) = (
        c for c in top.netlist["cells"].values() if c["connections"].get("Y") == mmcm["RST"]
    )
    assert "not" in reset["type"] and reset["connections"]["A"] == xdma["axi_aresetn"]
    assert (mmcm["CLKIN1"], mmcm["CLKFBIN"]) == (xdma["axi_aclk"], mmcm["CLKFBOUT"])
    assert (gate["I0"], gate["S0"]) == (mmcm["CLKOUT0"], mmcm["LOCKED"])
    assert gate["O"] == net(top, "u_card.u_shell.core_clk")


@pytest.mark.parametrize(("board", "port"), [("acorn", "clkreq_no"), ("u50", "hbm_cattrip_o")])
def test_pin_that_keeps_the_card_alive_is_low(small_top, board, port):
    assert small_top(board).netlist["ports"][port] == {"direction": "output", "bits": ["0"]}


def test_the_clocks_meet_only_where_the_constraints_say(top):
    """crossings.xdc relaxes every path between them, so it would hide a new, unsafe one."""
    cells = top.netlist["cells"]

    def bits(cell, direction):
        ports = [p for p, d in cell["port_directions"].items() if d == direction and p != "CLK"]
        return [bit for port in ports for bit in cell["connections"][port]]

    driver = {bit: name for name, cell in cells.items() for bit in bits(cell, "output")}
    writers = [cell for cell in cells.values() if cell["type"].startswith("$memwr")]
    memory_clock = {cell["parameters"]["MEMID"]: cell["connections"]["CLK"][0] for cell in writers}

    def clocks_into(cell):
        return set().union(*(clocks_from(driver[b]) for b in bits(cell, "input") if b in driver))

    @functools.cache
    def clocks_from(name):
        cell = cells[name]
        if "dff" in cell["type"]:
            return set(cell["connections"]["CLK"])
        if cell["type"].startswith("xdma_0"):
            return set(cell["connections"]["axi_aclk"])
        return clocks_into(cell) | {memory_clock.get(cell["parameters"].get("MEMID"))} - {None}

    def crosses(cell, clock_pin="CLK"):
        return bool(clocks_into(cell) - set(cell["connections"][clock_pin]))

    crossing = {name for name, cell in top.registers.items() if crosses(cell)}
    synchronisers = {name for name in top.registers if name.endswith("/meta_q_reg")}
    assert synchronisers <= crossing
    assert {re.sub(r"\[\d+\]", "", name) for name in crossing - synchronisers} == {
        "u_card/u_shell/gen_shell.u_h2c/u_fifo/u_ram/gen_column.gen_bank.gen_tile.word_q_reg",
        "u_card/u_shell/gen_shell.u_c2h/u_fifo/u_ram/gen_column.gen_bank.gen_tile.word_q_reg",
        "u_card/u_shell/gen_shell.u_report/copy_q_reg",
    }
    assert not any(map(crosses, writers))
    assert not crosses(top.vendor_cells[XDMA], "axi_aclk")
    for name in synchronisers:  # logic in front of one could glitch
        assert all(
            "dff" in cells[driver[bit]]["type"] for bit in bits(top.registers[name], "input")
        )


@given(
    st.sampled_from([125, 250]),
    st.floats(SLOWEST_MHZ, FASTEST_MHZ),
    st.sampled_from([(600, 1200), (800, 1600)]),
)
def test_core_clock_is_legal_and_just_below_the_wanted_one(bus_mhz, wanted, vco_range):
    clock = choose_core_clock(bus_mhz, wanted, vco_range)
    vco = bus_mhz / clock.in_divide * clock.multiply
    assert vco_range[0] <= round(vco, 6) <= vco_range[1]
    assert 2 <= clock.multiply <= 64 and 2 <= clock.out_divide <= 128
    assert bus_mhz / clock.in_divide >= 10
    assert 0.98 * wanted <= clock.mhz <= wanted
