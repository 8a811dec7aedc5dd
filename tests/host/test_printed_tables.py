"""What the commands print for a person to read."""

import json

import click
import pytest

from cipherpipe import DeviceError, cli
from cipherpipe.cli import options
from cipherpipe.cli.bench_output import print_tables
from cipherpipe.cli.printing import print_table
from cipherpipe.manage import doctor
from cipherpipe.modes.suites import find_suite
from cipherpipe.shell.checks import exam
from released.files import RELEASE

ROW = json.loads((RELEASE / "bench.json").read_bytes())["results"][0]
BASELINE = ROW | {"library": "OpenSSL", "gbit_s": 2.5}


def run(*arguments):
    cli.cipherpipe.main(arguments, standalone_mode=False)


def words(capfd):
    """Each line, without the spaces that align it."""
    return [" ".join(line.split()) for line in capfd.readouterr().out.splitlines()]


def test_numbers_are_set_flush_right_and_words_flush_left(capfd):
    print_table([["name", "count", "rate", "fits", "board"], ["a", 1, 0.5, True, None]])
    assert capfd.readouterr().out == "name  count  rate  fits  board\na         1  0.50  yes   -\n"


def test_a_simulated_bench_says_what_its_figures_mean(capfd):
    print_tables([ROW], [BASELINE])
    assert words(capfd) == [
        "design cipher bytes bits/clock Gbit/s CPU Gbit/s latency job latency new key verified",
        "aes-mixed aes-256-ctr 64 4.23 1.06 2.50 85 121 182 yes",
        "",
        "Simulated clocks; Gbit/s is at 250 MHz (assumed).",
        "Latencies, and the cost of a new key, are in core clocks.",
        "The CPU is one core of this machine, with OpenSSL.",
        "A ratio of Gbit/s to it leaves out DMA, the PCIe link and the other CPU cores.",
    ]


@pytest.mark.parametrize(
    ("second_row", "added"),
    [
        ({"cipher": "aes-128-ctr"}, set()),
        ({"design": "aes-basic", "bytes": 16}, set()),
        ({"bytes": 16}, {"jobs/s"}),
        ({"direction": "decrypt"}, {"direction"}),
    ],
)
def test_a_bench_has_a_column_only_where_it_tells_something(capfd, second_row, added):
    print_tables([ROW, ROW | second_row], [])
    assert set(words(capfd)[0].split()) & {"jobs/s", "direction", "CPU"} == added


def test_a_cipher_that_no_library_has_is_named_once(capfd):
    lacking = ROW | {"cipher": "mini-aes-64-ctr"}
    print_tables([ROW, lacking, lacking | {"bytes": 16}], [BASELINE])
    assert words(capfd)[-1] == "No CPU figure: no installed library has mini-aes-64-ctr."


def test_selftest_lists_its_checks_and_then_its_verdict(capfd):
    run("selftest", "--device=sim:aes-mixed")
    *checks, verdict = words(capfd)
    assert {"ok registers", "ok aes-128-ecb decrypt"} < set(checks)
    assert verdict == f"aes-mixed on sim:aes-mixed passed all {len(checks)} checks"


def test_a_selftest_that_fails_shows_which_check_did(capfd, monkeypatch):
    monkeypatch.setattr(exam, "_scratch_holds", lambda _card: False)
    with pytest.raises(DeviceError, match=r"wrong answers \(registers\)"):
        run("selftest", "--device=sim:aes-mixed")
    assert [line for line in words(capfd) if not line.startswith("ok ")] == ["FAILED registers"]

    with pytest.raises(DeviceError):
        run("selftest", "--device=sim:aes-mixed", "--json")
    report = json.loads(capfd.readouterr().out)
    assert (report["passed"], report["checks"][0]["passed"]) == (False, False)


def test_a_warning_alone_leaves_the_machine_healthy(capfd, monkeypatch):
    warning = doctor.Finding(level="warning", code="slow", message="it is slow", fix="wait")
    monkeypatch.setattr(doctor, "examine", lambda _device: [warning])
    run("doctor", "--json")
    assert json.loads(capfd.readouterr().out)["healthy"] is True


def test_the_help_groups_the_ciphers_by_their_modes_and_names_the_aeads_apart(monkeypatch):
    names = ["aes-128-ecb", "aes-128-ctr", "aes-128-gcm", "rc6-256-ecb", "rc6-256-ctr", "chacha20"]
    monkeypatch.setattr(options, "suites", lambda: {name: find_suite(name) for name in names})
    command = click.command(options.cipher(lambda suite: None))
    _, text = command.params[0].get_help_record(click.Context(command))
    assert text.startswith("aes-128, rc6-256, then -ecb or -ctr; chacha20. For one message: ")
