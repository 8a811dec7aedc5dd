import pytest

from cipherpipe import cluster
from support.cluster import running


@pytest.fixture(scope="session")
def _site(tmp_path_factory):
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
def remote(site):
    with cluster.connect(site.address, tls=site.tls) as connected:
        yield connected
