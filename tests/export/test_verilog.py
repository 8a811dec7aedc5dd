"""What the Verilog keeps of the SystemVerilog, and how it gets on in another project."""

import re
import subprocess

import pytest

from cipherpipe.catalogue import peripheral, results
from cipherpipe.catalogue.designs import find_design
from cipherpipe.catalogue.targets import find_target
from cipherpipe.flows import yosys
from cipherpipe.flows.export.hierarchy import tidied
from cipherpipe.flows.netlist import Netlist
from export.exports import MMIO, Export

AEAD = "chacha20-poly1305-basic"
VERILATOR = "verilator", "--default-language", "1364-2005"


def modules_in(export):
    return re.findall(r"^module (\w+)", export.design.read_text(), re.MULTILINE)


def test_it_is_the_same_each_time_and_in_any_folder(exported, tmp_path):
    first, second = exported(AEAD), Export.made(AEAD, tmp_path / "a b")
    files = [
        {path.name: path.read_bytes() for path in each.folder.iterdir()} for each in (first, second)
    ]
    assert files[0] == files[1] and len(files[0]) == 5


def test_exports_share_no_module_and_no_tool_minds_them_together(exported, tmp_path):
    exports = [exported(words) for words in (AEAD, MMIO, f"{MMIO} --bus wishbone", "aes-inner")]
    names = [name for export in exports for name in modules_in(export)]
    assert len(set(names)) == len(names)
    assert not [name for name in names if name.startswith("cp_")]
    files = [str(path) for export in exports for path in (export.design, export.bench)]
    yosys.run(f"read_slang --std 1364-2005 --ast-compilation-only {' '.join(files)}", tmp_path)
    designs = (export.design for export in exports)
    subprocess.run([*VERILATOR, "--lint-only", "-Wno-MULTITOP", *designs], check=True)


@pytest.mark.sweep
def test_a_bench_passes_in_verilator_too(exported, tmp_path):
    export = exported("present-compact")
    command = *VERILATOR, "--binary", "-o", "bench", export.design, export.bench
    subprocess.run(command, cwd=tmp_path, check=True)
    assert b"PASS" in subprocess.check_output(tmp_path / "obj_dir" / "bench")


def test_hierarchy_and_names_are_kept_and_equal_instances_share_a_module(exported):
    export = exported("aes-inner")
    modules = export.netlist()
    round_ = modules[
        modules[export.module]["cells"]["gen_core_gen_lane_0_gen_round_0_u_round"]["type"]
    ]
    assert "gen_column_3_premixed" in round_["netnames"]
    look_ups = [cell["type"] for name, cell in round_["cells"].items() if name.endswith("u_lookup")]
    assert len(look_ups) == 4 and len(set(look_ups)) == 1
    text = export.design.read_text()
    assert "\\" not in text and "parameter" not in text
    assert "cp_aes_core with KeySizes=7, Decrypt=1, Unroll=1, Stages=6, Lanes=1" in text
    assert export.facts["rtl_hash"] in text


def test_copies_keep_their_attributes_and_rams_are_still_rams(exported):
    export = exported(AEAD)
    text = export.design.read_text()
    assert re.search(r'\(\* keep = "true" \*\)\n *reg copy_q', text)
    modules = export.netlist("proc; opt; memory -nomap").values()
    cells = [cell for module in modules for cell in module["cells"].values()]
    assert any(cell["type"] == "$dff" and "keep" in cell["attributes"] for cell in cells)
    rams = [
        cell
        for cell in cells
        if cell["type"] == "$mem_v2" and int(cell["parameters"]["WR_PORTS"], 2)
    ]
    assert {ram["attributes"]["ram_style"] for ram in rams} == {"distributed"}
    assert {int(ram["parameters"]["WR_PORTS"], 2) for ram in rams} == {1}


def test_names_that_would_become_equal_stay_apart():
    wires = "".join(f"  wire \\{name}\n" for name in ("a[0].b", "a_0_b", "a.0.b"))
    text = tidied(f"module \\top\n{wires}  connect \\a[0].b \\a.0.b\nend\n", "top", "new").rtlil
    first, second, third = re.findall(r"wire \\(\w+)\n", text)
    assert second == "a_0_b" and len({first, second, third}) == 3
    assert f"connect \\{first} \\{third}\n" in text


@pytest.mark.sweep
@pytest.mark.parametrize(
    "words", ["aes-inner", "serpent-inner", "twofish-inner", "rc6-inner", "3des-inner", AEAD, MMIO]
)
def test_it_synthesises_to_what_the_systemverilog_does(exported, words):
    export, target = exported(words), find_target("xc7")
    if words == MMIO:
        recorded = peripheral.last_area("axil")
    else:
        recorded = results.last_result(find_design(words), target.name)
    assert recorded.rtl_hash == export.facts["rtl_hash"]
    module = export.netlist(f"{target.method.synthesis} -top {export.module}")[export.module]
    area = Netlist(module, target).area()
    print(f"\n{words}: {area}, against {recorded.luts} LUTs and {recorded.ffs} flip-flops")
    assert area["luts"] < 1.06 * recorded.luts
    assert area["ffs"] == pytest.approx(recorded.ffs, rel=0.02)
    assert area["dsps"] == recorded.dsps and not area["brams"]
