import pytest

import cipherpipe
from cipherpipe import cluster
from cipherpipe.cluster import file_job
from support.cluster import running


@pytest.fixture(scope="session")
def _site(tmp_path_factory):
    with cipherpipe.open("sim:aes-mixed") as card:  # so that no test waits for its build
        card.info()
    with running(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def site(_site, tmp_path, monkeypatch):
    """With the workers a and b, which have a simulated card each. A lost one is replaced."""
    monkeypatch.chdir(tmp_path)
    _site.forget()
    for name in "ab":
        if name not in _site.processes or _site.processes[name].poll() is not None:
            _site.add_worker(name)
    yield _site
    _site.release()


@pytest.fixture
def remote(site, monkeypatch):
    """It is patient with a worker that has another design to build."""
    monkeypatch.setattr(file_job, "_WORK", file_job._WORK._replace(overdue_seconds=None))
    with cluster.connect(site.address, tls=site.tls) as connected:
        yield connected
