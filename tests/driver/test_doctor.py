"""`doctor` tells each trouble from the others, gives its fix, and writes only to a free card."""

import fnmatch
import json
import re
from pathlib import Path

import pytest

from cipherpipe.manage.doctor import UDEV_RULE, examine
from cipherpipe.shell.registers import Register
from cipherpipe.transport.sim.transport import SimulatedTransport
from support import ROOT
from support.command import cipherpipe, environment
from support.emulator.fpga import Contents, with_spoilt_keys
from support.emulator.machine import Machine
from support.emulator.tree import write_tree
from support.emulator.user import STAND_INS

FOREIGN = Contents(None)
GUIDE = ROOT / "docs" / "bring-up.md"
LEAVE_IT_FIT_TO_TEST = {
    *("wrong-answers", "failed-transfer"),
    *("degraded-link", "old-driver", "no-timeout", "poll-mode"),
}


def check_findings(result, expected):
    """`expected` maps the code of everything that is not in order to a part of its fix."""
    report = json.loads(result.stdout)
    found = [finding for finding in report["findings"] if finding["level"] != "ok"]
    assert [finding["code"] for finding in found] == list(expected)
    for finding in found:
        assert expected[finding["code"]] in finding["fix"]
        assert f"`{finding['code']}`" in GUIDE.read_text()
    healthy = all(finding["level"] == "warning" for finding in found)
    assert (report["healthy"], result.returncode) == (healthy, 0 if healthy else 4)
    assert len(result.notices) == (not healthy) + ("old-driver" in expected)


def doctor_on(machine, root, **variables):
    """A still copy of the machine, which has no nodes."""
    own = {"CIPHERPIPE_SYSROOT": write_tree(machine, root), "CIPHERPIPE_DEVICE": "auto"}
    env = environment(**own | {"PATH": STAND_INS} | variables)
    return cipherpipe("doctor", "--json", env=env)


@pytest.mark.parametrize(
    ("card", "module", "expected"),
    [
        (None, "2025.2.0", {"no-card": "load --board"}),
        (None, None, {"no-card": "--device sim", "no-driver": "dma_ip_drivers"}),
        (FOREIGN, None, {"no-driver": "insmod xdma.ko"}),
        (FOREIGN, "mainline", {"mainline-driver": "rmmod xdma"}),
        (
            Contents(None, pci_id=(0x10EE, 0x5020)),
            "2020.2.2",
            {"foreign-bitstream": "--device 0000:01:00.0 --board BOARD"},
        ),
        (Contents(None, pci_id=(0x144D, 0xA808)), "2020.2.2", {"no-card": "seated"}),
        ({"contents": FOREIGN, "driver": "serial"}, "2020.2.2", {"other-driver": "serial/unbind"}),
        (
            {"contents": FOREIGN, "driver_override": "pci-stub"},
            "2025.2.0",
            {"driver-override": "driver_override"},
        ),
        ({"contents": FOREIGN, "quirks": {"failed probe"}}, "2020.2.2", {"failed-probe": "load"}),
        ({"contents": FOREIGN, "answers": False}, "2020.2.2", {"dead-card": "power"}),
        (FOREIGN, "2020.2.2", {"no-nodes": "container"}),
    ],
)
def test_what_sysfs_alone_shows(tmp_path, card, module, expected):
    check_findings(doctor_on(Machine([card], module), tmp_path), expected)


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        (None, {"no-driver": "insmod", "lockdown": "sign xdma.ko"}),
        ("2025.2.0", {"lockdown": "if `load` fails", "no-nodes": "container"}),
    ],
)
def test_secure_boot(tmp_path, module, expected):
    check_findings(doctor_on(Machine([FOREIGN], module, locked_down=True), tmp_path), expected)


@pytest.mark.parametrize(
    ("device", "programs", "fix"),
    [
        (0x7024, [], "--programmer"),
        (0x7024, ["openFPGALoader"], None),
        (0x9038, ["openFPGALoader"], "a later release"),
        (0x9038, ["openFPGALoader", "vivado"], None),
        (0x903F, ["openFPGALoader"], "--programmer"),
    ],
)
def test_a_programmer_that_is_missing_or_lacks_the_board(tmp_path, device, programs, fix):
    for name in programs:
        (tmp_path / name).symlink_to(STAND_INS / name)
    machine = Machine([Contents(None, pci_id=(0x10EE, device))])
    result = doctor_on(machine, tmp_path / "machine", PATH=tmp_path, STAND_IN="old")
    check_findings(result, {"no-nodes": ""} | ({"no-programmer": fix} if fix else {}))


@pytest.mark.parametrize(
    ("driver", "override", "code"),
    [
        ("serial", None, "other-driver"),
        ("pci-stub", "pci-stub", "other-driver"),
        (None, "pci-stub", "driver-override"),
        (None, "vfio-pci", "no-iommu"),
    ],
)
def test_the_fix_for_another_drivers_claim_works(boot, driver, override, code):
    user = boot({"contents": Contents(), "driver": driver, "driver_override": override})
    user.do_as_doctor_says(code)
    assert user.findings() == []


def test_a_card_whose_user_cannot_be_seen_is_not_disturbed(user, machine):
    machine.set("has_proc", False)
    with Path(f"{machine.prefix}_c2h_0").open("rb", 0):
        check_findings(user.run("doctor", "--json"), {"busy": "wait"})
    assert (machine.get("events"), user.boundary.calls()) == ([], [])


@pytest.mark.parametrize(
    ("card", "changes", "expected"),
    [
        (Contents(), {}, {}),
        (Contents(), {"may_open_nodes": False}, {"no-permission": str(UDEV_RULE)}),
        (Contents(None, streaming=False), {}, {"memory-mapped": "cipherpipe load"}),
        (FOREIGN, {}, {"foreign-bitstream": "cipherpipe load"}),
        (
            FOREIGN,
            {"card.nodes": ("h2c_0", "c2h_0", "control")},
            {"missing-node": "config_bar_num"},
        ),
        (Contents(), {"card.answers": False}, {"dead-card": "cipherpipe load"}),
        (Contents(registers={Register.VERSION: 2}), {}, {"other-release": "upgrade"}),
        (Contents(registers={Register.CIPHER: 0x163}), {}, {"other-release": "upgrade"}),
        (Contents(registers={Register.STATUS: 1}), {}, {"stopped-clock": "--force"}),
        (Contents(miscomputes=True), {}, {"wrong-answers": "cooling"}),
        (Contents(), {"card.interrupts_arrive": False}, {"failed-transfer": "rebinds"}),
        (Contents(), {"parameters": {"h2c_timeout": 10, "poll_mode": 1}}, {"poll-mode": "rmmod"}),
        (Contents(), {"card.link": (5.0, 1)}, {"degraded-link": "reseat"}),
        (
            Contents(),
            {"card.link": (2.5, 4), "card.port_link": (2.5, 16)},
            {"degraded-link": "its slot stops at Gen1 x16"},
        ),
        (Contents(), {"card.link": (None, 0)}, {}),
        (
            Contents(),
            {"module": "2019.2.51", "parameters": {"h2c_timeout": 10, "c2h_timeout": 0}},
            {"old-driver": "dma_ip_drivers", "no-timeout": "c2h_timeout"},
        ),
    ],
)
def test_what_the_nodes_show(boot, card, changes, expected):
    user = boot(card)
    for name, value in changes.items():
        user.machine.set(name, value)
    check_findings(user.run("doctor", "--json"), expected)
    tested = expected.keys() <= LEAVE_IT_FIT_TO_TEST
    assert (bool(user.machine.get("events")), bool(user.boundary.calls())) == (tested, tested)


def test_several_cards_in_words(boot):
    user = boot({"contents": Contents(), "link": (5.0, 2)}, FOREIGN)
    result = user.run("doctor")
    assert re.sub(r"all \d+ ", "all N ", result.stdout.decode()).splitlines() == [
        "ok       XDMA driver 2025.2.0",
        "ok       xdma:0 holds aes-mixed for acorn, build 0000600d",
        "ok       xdma:0 passed all N checks",
        "warning  the link of 0000:01:00.0 is Gen2 x2, 8 Gbit/s each way, "
        "but the card can do Gen2 x4",
        "  fix:   reseat the card, take out any riser, "
        "and check the slot's settings in the firmware",
        "problem  xdma:1 holds a streaming design that is not cipherpipe's",
        "  fix:   `cipherpipe load DESIGN --device 0000:02:00.0`",
        "ok       the link of 0000:02:00.0 is Gen2 x4, 16 Gbit/s each way",
        f"ok       `load` can use {STAND_INS}/openFPGALoader; "
        "if sudo does not find it, add --programmer and that path",
    ]
    assert result.notices == ["cipherpipe: not ready: foreign-bitstream"]
    assert user.findings("--device", "01:00.0") == ["degraded-link"]
    assert user.findings("--device", "xdma:7") == ["no-nodes"]

    listed = [
        (card["device"], card["design"], bool(card["problem"])) for card in user.json("devices")
    ]
    assert listed[:2] == [("xdma:0", "aes-mixed", False), ("xdma:1", None, True)]
    assert "several cards (xdma:0, xdma:1)" in user.failed_encryption(64)
    user.check_encrypts(64, "--device", "0000:01:00.0")


def test_the_simulated_card(tmp_path):
    check_findings(cipherpipe("doctor", "--json", "--device", "sim:aes-mixed"), {})
    (tmp_path / "file").touch()
    env = environment(CIPHERPIPE_CACHE=tmp_path / "file" / "cache")
    check_findings(cipherpipe("doctor", "--json", env=env), {"no-simulation": "CIPHERPIPE_CACHE"})


def test_a_simulated_card_that_computes_wrongly(monkeypatch):
    send = SimulatedTransport.send

    def send_other_keys(transport, data):
        data[:] = with_spoilt_keys(data)
        return send(transport, data)

    monkeypatch.setattr(SimulatedTransport, "send", send_other_keys)
    [finding] = examine("sim:aes-mixed")
    assert (finding.code, finding.level) == ("wrong-answers", "problem")


def test_the_udev_rule_opens_what_is_needed_and_no_more():
    rules = re.findall(
        r'^SUBSYSTEM=="xdma", KERNEL=="(.*?)".*MODE="(.*)"$', UDEV_RULE.read_text(), re.M
    )
    modes = {
        node: mode
        for node in (
            "h2c_0",
            "c2h_0",
            "user",
            "control",
            "xvc",
            "bypass",
            "bypass_h2c_0",
            "events_0",
        )
        for patterns, mode in rules
        if any(fnmatch.fnmatch(f"xdma12_{node}", pattern) for pattern in patterns.split("|"))
    }
    assert modes == {"h2c_0": "0660", "c2h_0": "0660", "user": "0660", "control": "0640"}
