"""Install the conda-forge programs that the tests and flows need into the folder given.

Icarus Verilog, the cell libraries, and what a waveform is compressed with, go into the cache,
where an installed copy would look for them too.
"""

import sys
from pathlib import Path

from cipherpipe.catalogue.targets import libraries, tools
from cipherpipe.flows.tools import find_liberty, find_tool
from cipherpipe.transport.sim.toolchain import VERILATOR_SPEC, install_conda_packages
from cipherpipe.transport.sim.traced_build import fetched_compressors

PACKAGES = [
    VERILATOR_SPEC,
    tools()["yosys"].conda,
    "nettle 3.10.*",
    "cryptopp 8.9.*",
    "libfuse3 3.*",
    "tk 8.6.*",
    "openssl 3.*",
    "age 1.3.*",
    "openssh",
]

if __name__ == "__main__":
    install_conda_packages(PACKAGES, Path(sys.argv[1]).resolve())
    for library in libraries():
        find_liberty(library)
    find_tool("icarus")
    fetched_compressors()
