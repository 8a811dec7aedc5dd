import functools

import pytest

from export.exports import Export


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """From the command's arguments, in one string. Each export is made once, and only read."""
    return functools.cache(lambda words: Export.made(words, tmp_path_factory.mktemp("export")))
