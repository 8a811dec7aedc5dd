import pytest


@pytest.fixture(autouse=True)
def without_notices_of_builds(caplog):
    """Whichever test first uses a design is told that its card is being built."""

    def is_wanted(record):
        return not record.name.startswith("cipherpipe.transport.sim.")

    caplog.handler.addFilter(is_wanted)
    yield
    caplog.handler.removeFilter(is_wanted)
