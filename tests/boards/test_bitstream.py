"""`make bitstream`, with the real Tcl under tclsh and a stand-in for Vivado's commands."""

import hashlib
import json
import re
import signal
import subprocess

import filelock
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cipherpipe.catalogue import boards
from cipherpipe.catalogue.designs import find_design
from cipherpipe.errors import UsageError
from cipherpipe.flows.vivado_inputs import gather_inputs, tcl_value
from cipherpipe.manage.swap.images import Image, find_image
from support import ROOT

STEM = "aes-basic-lean-w128.acorn"


def error_line(result):
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


def test_manifest_describes_the_image(built, top):
    board = top.board
    design = find_design(f"aes-basic-lean-w{board.bus_bits}")
    stem, files = f"{design.name}.{board.name}", built.published()
    assert sorted(files) == [f"{stem}.{suffix}" for suffix in ("bit", "json", "mcs", "prm")]
    manifest = json.loads(files[f"{stem}.json"])
    commit = manifest.pop("commit")
    assert re.fullmatch("[0-9a-f]{40}(-dirty)?", commit) if (ROOT / ".git").exists() else not commit
    build_id = manifest.pop("build_id")
    assert f"BuildId = {build_id};".encode() in files[f"{stem}.bit"]
    assert manifest == {
        "further": [],
        "schema": 1,
        "design": design.name,
        "parameters": design.shell_parameters,
        "board": board.name,
        "part": board.part,
        "protocol": 1,
        "image": f"{stem}.bit",
        "sha256": hashlib.sha256(files[f"{stem}.bit"]).hexdigest(),
        "flash_image": f"{stem}.mcs",
        "flash_sha256": hashlib.sha256(files[f"{stem}.mcs"]).hexdigest(),
        "bus_mhz": top.build.bus_mhz,
        "core_mhz": 200,
        "tool": "Vivado 2024.1",
        "slack": {"setup_ns": 0.112, "hold_ns": 0.021},
        "utilisation": {"luts": 40001, "ffs": 50002, "brams": 36.5, "dsps": 0},
    }


def test_the_loader_finds_what_was_built(built, top, monkeypatch):
    board = top.board
    design = find_design(f"aes-basic-lean-w{board.bus_bits}")
    monkeypatch.setenv("CIPHERPIPE_IMAGES", str(built.output))
    monkeypatch.setattr(Image, "read", lambda image: b"")  # the stand-in's image has no header
    image = find_image(design, board)
    assert (image.design, image.board, image.build_id) == (design, board, top.inputs.build_id)
    assert image.sha256 == hashlib.sha256(image.path.read_bytes()).hexdigest()


def test_vivado_gets_the_rtl_that_was_checked_and_a_streaming_xdma(built, top):
    board = top.board
    calls = built.calls(board.name)
    calls = calls[calls.index(["close_project"]) :]
    sources = [call[2] for call in calls if call[0] == "read_verilog"]
    assert sources == [name for name in top.arguments if name.startswith("rtl/")]
    defines = [] if board.part.startswith("xc7") else ["-verilog_define", "CP_ULTRASCALE_PLUS"]
    (synthesis,) = (call[1:] for call in calls if call[0] == "synth_design")
    assert synthesis[:-2] == ["-top", f"cp_{board.name}_top", "-part", board.part, *defines]

    words = next(call[2] for call in calls if call[0] == "set_property").split()
    settings = dict(zip(words[::2], words[1::2], strict=True))
    assert all(["get_property", name, "xdma_0"] in calls for name in settings)
    assert settings["CONFIG.xdma_axi_intf_mm"] == "AXI_Stream"
    names = "pl_link_cap_max_link_width pl_link_cap_max_link_speed axi_data_width pf0_device_id"
    known = {
        "acorn": "X4 5.0_GT/s 128_bit 7024",
        "kcu116": "X8 8.0_GT/s 256_bit 9038",
        "u50": "X16 8.0_GT/s 512_bit 903F",
    }
    if board.name in known:
        assert " ".join(settings[f"CONFIG.{name}"] for name in names.split()) == known[board.name]


def test_our_tables_stay_out_of_block_ram_and_twin_registers_stay_apart(built, top):
    calls = {call[0]: call[1:] for call in built.calls(top.board.name)}
    assert calls["synth_design"][-2:] == ["-max_bram", "0"]
    # The XDMA core needs its block RAMs, so it is synthesised first and with no such limit.
    assert list(calls).index("synth_ip") < list(calls).index("synth_design")
    assert calls["synth_ip"] == ["xdma_0"]
    assert calls["opt_design"] == []  # UG904: by default it merges no equivalent drivers


def test_the_shell_is_elaborated_as_it_will_be_built_and_needs_no_vendor_module(built, top):
    board = top.board
    calls = built.calls(board.name)
    calls = calls[: calls.index(["close_project"])]
    command, *words = calls[-1]
    options = list(zip(words[::2], words[1::2], strict=True))
    assert (command, options[0]) == ("synth_design -rtl", ("-top", "cp_shell"))
    generics = [value for option, value in options if option == "-generic"]
    wanted = find_design(f"aes-basic-lean-w{board.bus_bits}").shell_parameters
    assert generics == [f"{name}={value:d}" for name, value in wanted.items()]

    sources = [call[2] for call in calls if call[0] == "read_verilog"]
    script = f"read_slang --ast-compilation-only --top cp_shell -G {' -G '.join(generics)} "
    subprocess.run(["yosys", "-q", "-p", script + " ".join(sources)], cwd=top.folder, check=True)


def test_rtl_that_vivado_refuses_is_found_before_the_xdma_core_is_made(bench):
    result = bench.run(fail="synth_design -rtl")
    assert result.returncode == 1
    assert "could not elaborate cp_shell" in error_line(result)
    assert not [call for call in bench.calls() if call[0].endswith("_ip")]


def test_a_vivado_that_will_not_start_is_told_from_one_that_crashes(bench):
    assert "licence" not in error_line(bench.run(crash="create_project"))
    bench.vivado.write_text("#!/bin/sh\nexit 1\n")
    result = bench.run()
    assert result.returncode == 1
    assert re.search("before it ran the script.*licence file.*use 2025.2", error_line(result))


@pytest.mark.parametrize(
    ("faults", "reason"),
    [
        ({"version": "2021.2"}, "Vivado 2021.2 is too old: use 2025.2"),
        ({"version": "dev"}, "cannot tell which release"),
        ({"has_part": 0}, "has no part xc7a200tfbg484-2"),
        ({"ip": {"CONFIG.axi_data_width": "64_bit"}}, "axi_data_width is '64_bit', not '128_bit'"),
        ({"ip": {"CONFIG.pciebar2axibar_axil_master": "0x40000000"}}, "did not keep its settings"),
        ({"fail": "synth_design"}, "synth_design failed"),
        ({"period_scale": 2}, "has a period of 16.0 ns, not 8.000"),
        ({"fail": "route_design"}, "route_design failed"),
        ({"setup": -0.001}, "timing is not met (setup slack -0.001 ns"),
        ({"hold": -0.05}, "hold slack -0.05 ns"),
        ({"pulse_width_ok": 0}, "timing is not met"),
        ({"setup": ""}, "timed no path"),
        ({"report_rows": ["Tables", "Registers"]}, "no count of luts"),
        ({"fail": "write_bitstream"}, "write_bitstream failed"),
        ({"fail": "write_cfgmem"}, "write_cfgmem failed"),
        ({"skip": "write_cfgmem"}, "wrote no flash.mcs"),
        ({"crash": "write_cfgmem"}, "ended with status 139"),
    ],
)
def test_failed_build_says_why_and_keeps_the_earlier_image(bench, faults, reason):
    bench.output.mkdir()
    earlier = {f"{STEM}.{suffix}": b"earlier" for suffix in ("bit", "json", "mcs", "prm")}
    for name, content in earlier.items():
        (bench.output / name).write_bytes(content)
    result = bench.run(**faults)
    assert result.returncode == 1
    assert reason in error_line(result)
    assert bench.published() == earlier


def test_failed_first_build_leaves_no_image_anywhere(bench):
    assert bench.run(fail="write_cfgmem").returncode == 1
    assert not bench.published()
    assert not list(bench.root.rglob("*.bit"))


def test_terminated_build_leaves_nothing(bench):
    # The real `vivado` is a script too, which starts the program as its child.
    bench.vivado.write_text("#!/bin/sh\nsleep 60 &\necho started\nwait\n")
    with subprocess.Popen(bench.command(), stdout=subprocess.PIPE) as build:
        assert build.stdout.readline() == b"started\n"
        build.terminate()
        build.communicate(timeout=10)  # the pipe ends only when all that hold it have
    assert build.returncode == 128 + signal.SIGTERM
    assert not bench.published()


@pytest.mark.parametrize("version", ["2022.1", "2025.2.1", "2026.1"])
def test_releases_and_their_spellings_are_accepted(bench, version):
    respelled = {
        "CONFIG.pciebar2axibar_axil_master": "0x0000000000000000",
        "CONFIG.cfg_mgmt_if": "FALSE",
    }
    result = bench.run(version=version, ip=respelled)
    assert json.loads(bench.published()[f"{STEM}.json"])["tool"] == f"Vivado {version}"
    warning = re.search("WARNING.*licence file.*use 2025.2", result.stdout)
    assert bool(warning) == ("WARNING" in result.stdout) == (version == "2026.1")


def test_build_id_follows_the_inputs():
    def build_id(core_mhz):
        return gather_inputs(
            boards.find_board("acorn"), find_design("aes-basic"), core_mhz
        ).build_id

    assert build_id(None) == build_id(125) != build_id(150)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--board=zcu102"], "choose one of acorn"),
        (["--design=aes-mixd"], "did you mean aes-mixed"),
        (["--board=kcu116", "--design=aes-mixed"], "aes-mixed-w256"),
        (["--core-mhz=fast"], "not a valid float"),
        (["--core-mhz=nan"], "must be 50 to 600 MHz"),
        (["--core-mhz=601"], "must be 50 to 600 MHz"),
        (["--vivado=no-such-vivado"], "settings64.sh"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(bench, options, reason):
    result = bench.run(*options)
    assert result.returncode == 2
    assert reason in error_line(result)
    assert not bench.work.exists() and not bench.output.exists()


def test_unusable_output_folder_is_found_before_vivado_runs(bench):
    bench.output.write_text("a file")
    result = bench.run()
    assert result.returncode == 3
    assert bench.output.name in error_line(result)
    assert not (bench.folder() / "calls.tsv").exists()


def test_second_build_of_the_same_image_leaves_the_first_alone(bench):
    assert bench.run().returncode == 0
    with filelock.FileLock(f"{bench.folder()}.lock"):
        assert "another build" in error_line(bench.run())
    assert (bench.folder() / "image.bit").exists()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"series7"', '"versal"', "needs a build.family of series7 or"),
        ("bus_mhz = 125", 'bus_mhz = "125"', "build.bus_mhz"),
        (", address = 0", "", "missing required field `address`"),
        (", dsps = 740", "", "build.capacity"),
        ('"X0Y0"', "true", "got `bool`.*build.xdma"),
        ("bus_mhz = 125", "bus_mhz = 125\ncore_mhz = 200", "unknown field `core_mhz`"),
        ("link_gts = 5.0", "link_gts = 4", "`link_gts` must be"),
    ],
)
def test_a_bad_board_file_is_named(tmp_path, monkeypatch, old, new, reason):
    text = (boards.FOLDER / "acorn" / "board.toml").read_text()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "board.toml").write_text(text.replace(old, new))
    monkeypatch.setattr(boards, "FOLDER", tmp_path)
    with pytest.raises(UsageError, match=f"mine.*{reason}"):
        gather_inputs(boards.boards.__wrapped__()["mine"], find_design("aes-basic"), None)


@given(st.lists(st.text(st.sampled_from('a0 \t\n\\"{}[]$;#*é'), max_size=8), min_size=1))
def test_text_stays_text_in_tcl(texts):
    script = (
        f"foreach text [dict get {tcl_value({'texts': texts})} texts] "
        "{ puts [binary encode hex [encoding convertto utf-8 $text]] }"
    )
    result = subprocess.run(["tclsh"], input=script, capture_output=True, text=True, check=True)
    assert [bytes.fromhex(line).decode() for line in result.stdout.splitlines()] == texts
