"""Verilator -Wall over the shell: once with each core, and at each ratio of word to bus width.

Then the same over the AXI-Stream wrappers.
The assertions are linted too. The bare cores are linted by their tests, at every set of parameters
that those build.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from cipherpipe.catalogue import rtl, wrappers
from cipherpipe.catalogue.cipher_select import literal
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import catalogue, find_design
from cipherpipe.files.paths import HW

# The shell's own branches, on small cores. The comments give the bits of the bus and of a word.
SHAPES = [
    "aes-outer-lean",  # 128, 128, and unrolled
    "aes-inner-lean-w512",  # 512, 128
    "aes-basic-lean-x2-w256",  # 256, 256
    "aes-basic-lean-x4",  # 128, 512
    "3des-inner-x8-w512",  # 512, 512
    "chacha20-poly1305-mixed-w256",  # 256, 128, and the parallel hash
    "chacha20-poly1305-mixed-kcu116-s1",  # the AEADs with lanes
    "aes-gcm-mixed-u50-key128-s1",
    "aes-basic-nocbc-nocfb-noofb",  # XTS with no chain
    "aes-outer-key128-x4-w512",  # every mode, in four unrolled lanes
    "aes-basic-noxts-x2",  # the chains with no stealing
    "aes-basic-k3",  # key slots: folded, with XTS's core
    "3des-outer-lean-x8-k32-w512",  # and unrolled, with the shortest backlog
    "3des-basic-x2+aes-basic+chacha20-poly1305-basic+trivium-b128",  # each kind of engine
    "3des-basic-lean+prince-2clock-lean+present-compact",  # and each kind of block core
]

# Each branch of the AXI-Stream wrappers.
WRAPPED = [
    "aes-basic-x2",  # every mode, folded, with lanes
    "aes-basic-k3",  # key slots
    "prince-1clock",  # the chains, unrolled
    "present-compact",  # ECB and CTR alone
    "trivium-b8",
    "salsa20-4h",  # a block counter
    "chacha20-mixed",
    "aes-gcm-mixed-key128-s1",
    "aes-gcm-mixed-key128-s1-k3",
    "chacha20-poly1305-basic",
    "chacha20-poly1305-mixed",
]


def smallest_of_each_core() -> list[str]:
    def size(design: Design) -> tuple[int, int, int]:
        return design.unroll * design.lanes, len(design.key_bits), design.stages

    largest_first = sorted(catalogue().values(), key=size, reverse=True)
    return list({design.core: design.name for design in largest_first}.values())


def lint(name: str) -> bool:
    design = find_design(name)
    settings = [f"-G{key}={literal(value)}" for key, value in design.shell_parameters.items()]
    return passes(name, rtl.SHELL_TOP, [*settings, *map(str, rtl.shell_sources(design))])


def lint_wrapper(name: str) -> bool:
    circuit = wrappers.circuit(find_design(name))
    settings = [f"-G{key}={value}" for key, value in circuit.parameters.items()]
    files = HW / "wrappers" / "shared_packages.vlt", *circuit.sources
    return passes(f"{name} in {circuit.top}", circuit.top, [*settings, *map(str, files)])


def passes(name: str, top: str, arguments: list[str]) -> bool:
    command = ["verilator", "--lint-only", "-Wall", "--top-module", top, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        print(f"{name}:\n{result.stderr}", file=sys.stderr)
    return not result.returncode


if __name__ == "__main__":
    designs = sys.argv[1:] or [*SHAPES, *smallest_of_each_core()]
    wrapped = [] if sys.argv[1:] else WRAPPED
    with ThreadPoolExecutor(2) as pool:
        verdicts = [*pool.map(lint, designs), *pool.map(lint_wrapper, wrapped)]
    sys.exit(not all(verdicts))
