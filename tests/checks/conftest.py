import shutil

import pytest

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.designs import find_design
from cipherpipe.transport.sim.model import build


@pytest.fixture
def spoil(tmp_path, monkeypatch):
    """Make the simulated card from a copy of the RTL, with some text replaced in one file."""

    def with_fault(design, file_name, *olds_and_news):
        copy = shutil.copytree(rtl.HW, tmp_path / "hw")
        (file,) = copy.rglob(file_name)
        for old, new in zip(olds_and_news[::2], olds_and_news[1::2], strict=True):
            assert file.read_text().count(old) == 1
            file.write_text(file.read_text().replace(old, new))
        monkeypatch.setattr(rtl, "HW", copy)
        monkeypatch.setenv("CIPHERPIPE_DEVICE", f"sim:{design}")
        build(find_design(design))

    return with_fault
