"""An export, as its user's tools see it."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cipherpipe.flows import yosys
from cipherpipe.flows.tools import find_tool
from support.command import PATIENCE, cipherpipe

MMIO = "chacha20-poly1305 --wrapper mmio"
AXIS_BLOCK = "3des-basic-lean --wrapper axis"
SLOTS, AXIS_SLOTS = "3des-inner-lean-k3", "3des-basic-lean-k3 --wrapper axis"
AXIS_AEAD = "chacha20-poly1305-basic --wrapper axis"


@dataclass(frozen=True)
class Export:
    folder: Path
    facts: dict

    @classmethod
    def made(cls, words, folder):
        done = cipherpipe("export", *words.split(), "-o", folder, "--json")
        assert (done.returncode, done.notices) == (0, [])
        return cls(folder, json.loads(done.stdout))

    @property
    def module(self):
        return self.facts["module"]

    @property
    def design(self):
        return self.folder / f"{self.module}.v"

    @property
    def bench(self):
        return self.folder / f"{self.module}_bench.v"

    def simulated(self, *plus_arguments, design=None):
        """The bench's run in Icarus, with none of its extensions of Verilog-2005."""
        iverilog = find_tool("icarus")
        with tempfile.TemporaryDirectory() as scratch:
            strict = "-g2005", "-gno-xtypes", "-gno-icarus-misc"
            command = iverilog, *strict, "-o", "bench.vvp", design or self.design, self.bench
            assert subprocess.check_output(command, cwd=scratch, stderr=subprocess.STDOUT) == b""
            command = iverilog.with_name("vvp"), "-n", "bench.vvp", *plus_arguments
            return subprocess.run(
                command, cwd=scratch, capture_output=True, text=True, timeout=PATIENCE
            )

    def netlist(self, script="proc"):
        return read_by_yosys(self.design, self.module, script)


def read_by_yosys(path, top, script):
    """The modules that `read_verilog` and then the script make of a file."""
    with tempfile.TemporaryDirectory() as scratch:
        read = f'read_verilog "{path}"; hierarchy -check -top {top}'
        yosys.run(f"{read}; {script}; json -o out.json", Path(scratch))
        return json.loads(Path(scratch, "out.json").read_bytes())["modules"]


def ports_of(module):
    return {
        name: (port["direction"], len(port["bits"]), port.get("offset", 0))
        for name, port in module["ports"].items()
    }
