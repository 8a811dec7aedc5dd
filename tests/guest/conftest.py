import os
import re
from pathlib import Path

import pytest

from support.guest import booted

_KERNEL_TROUBLE = re.compile(r"BUG|Oops|Call Trace|corruption")


@pytest.fixture(scope="module")
def xdma_module():
    """AMD's driver, if the user has built one."""
    return Path(name).resolve() if (name := os.environ.get("XDMA_MODULE")) else None


@pytest.fixture(scope="module")
def machine(tmp_path_factory, xdma_module):
    with booted(tmp_path_factory.mktemp("guest"), xdma_module=xdma_module) as machine:
        yield machine


@pytest.fixture
def driver():
    return "vfio"


@pytest.fixture
def guest(machine, driver):
    """With a sound card that the driver has. No test may upset the kernel or misuse the core."""
    machine.plug_in(driver)
    machine.card.core.violations.clear()
    machine.card.core.started_while_busy = 0
    yield machine
    assert machine.card.core.violations == []
    assert driver == "xdma" or not machine.card.core.started_while_busy
    assert not _KERNEL_TROUBLE.search(console := machine.console.read_text()), console
