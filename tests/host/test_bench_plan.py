"""Which designs and jobs the options of `bench` stand for."""

from types import SimpleNamespace

import pytest

from cipherpipe import DeviceError
from cipherpipe.bench import plan
from cipherpipe.catalogue.designs import find_design
from cipherpipe.device import device
from cipherpipe.device.locate import Real, Simulated
from cipherpipe.modes.suites import find_cipher_or_suite

CARD = Real("xdma:0", "/no/such/xdma0", None)


def designs(names):
    return [find_design(name) for name in names.split()]


def ciphers(names):
    return [find_cipher_or_suite(name) for name in names.split()]


@pytest.fixture(autouse=True)
def load(monkeypatch):
    """Gives the simulated card a design, whatever the cache remembers."""

    def load(name):
        for module in (plan, device):
            monkeypatch.setattr(module, "loaded_design", lambda: name and find_design(name))

    load(None)
    return load


@pytest.mark.parametrize("named", ["", "aes-mixed", "aes-mixed-u50"])
def test_a_card_is_measured_as_the_design_that_it_holds(monkeypatch, named):
    held = find_design("aes-mixed-u50")
    identity = SimpleNamespace(design=held, match=lambda _design: held)
    monkeypatch.setattr(plan, "peek", lambda _card: identity)
    assert plan.designs_in_place(CARD, designs(named), [], False) == [held]


def test_a_card_is_measured_under_the_name_that_was_given(monkeypatch):
    """Its registers hold only parameters, which several names may share."""
    identity = SimpleNamespace(design=find_design("aes-mixed"), match=lambda design: design)
    monkeypatch.setattr(plan, "peek", lambda _card: identity)
    named = designs("aes-mixed-acorn")
    assert plan.designs_in_place(CARD, named, [], False) == named


@pytest.mark.parametrize(
    ("named", "measured"), [("", "aes-mixed"), ("aes-mixed-acorn-k1", "aes-mixed-acorn-k1")]
)
def test_a_simulated_card_that_is_named_with_its_design(named, measured):
    place = Simulated(find_design("aes-mixed"))
    assert plan.designs_in_place(place, designs(named), [], False) == designs(measured)
    with pytest.raises(DeviceError, match="holds aes-mixed, not aes-basic"):
        plan.designs_in_place(place, designs("aes-basic"), [], False)


@pytest.mark.parametrize(
    ("named", "wanted", "decrypt", "measured"),
    [
        ("", "", False, "aes-basic-lean"),
        ("rc6-basic", "", False, "rc6-basic"),
        ("", "aes", False, "aes-basic-lean"),
        ("", "aes-128-ecb rc6", False, "aes-basic-lean rc6-mixed"),
        ("", "aes-128-ecb", True, "aes-mixed"),
        ("", "aes-256-ctr", False, "aes-mixed"),
    ],
)
def test_the_loaded_design_is_measured_where_it_serves(load, named, wanted, decrypt, measured):
    load("aes-basic-lean")
    found = plan.designs_in_place(Simulated(None), designs(named), ciphers(wanted), decrypt)
    assert found == designs(measured)


def test_a_blank_card_gets_each_ciphers_default_design():
    assert plan.designs_for(ciphers("rc6 aes"), None, False) == designs("rc6-mixed aes-mixed")


@pytest.mark.parametrize(
    ("named", "wanted", "suites"),
    [
        ("aes-mixed aes-basic-lean", "", [["aes-256-ctr"], ["aes-128-ctr"]]),
        ("aes-basic-lean", "aes", [["aes-128-ctr"]]),
        ("aes-mixed", "aes aes-256-ctr aes-128-ecb", [["aes-256-ctr", "aes-128-ecb"]]),
        ("aes-mixed rc6-mixed", "rc6-128-ecb aes", [["aes-256-ctr"], ["rc6-128-ecb"]]),
    ],
)
def test_each_design_runs_its_own_ciphers_once_with_its_largest_key(named, wanted, suites):
    jobs = plan.plan_jobs(designs(named), ciphers(wanted), [False], [64, 64], True, False)
    assert [[suite.name for suite, _, _ in each] for each in jobs.values()] == suites


def test_a_design_that_runs_none_of_the_ciphers_is_not_passed_over():
    with pytest.raises(DeviceError, match="rc6-mixed cannot run aes-256-ctr"):
        plan.plan_jobs(designs("aes-mixed rc6-mixed"), ciphers("aes"), [False], [], True, False)


@pytest.mark.parametrize(
    ("simulated", "sweep", "sizes"),
    [
        (False, False, [4 << 10, 64 << 10, 1 << 20, 4 << 20]),
        (False, True, [16 * 4**n for n in range(11)]),
        (True, False, [1 << 20]),
        (True, True, [16 * 4**n for n in range(9)]),
    ],
)
def test_the_usual_sizes(simulated, sweep, sizes):
    (jobs,) = plan.plan_jobs(designs("aes-mixed"), [], [False], [], simulated, sweep).values()
    assert [size for _, _, size in jobs] == sizes
