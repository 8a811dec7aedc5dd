"""`explore --cluster`, with a stand-in for the measuring."""

import csv
import json
import signal
from pathlib import Path

import psutil

from support.cluster import wait_until
from support.results import STALE, made_up

EXPLORE = "explore", "trivium", "--unroll", "2-8", "--target", "ecp5-lut4", "-o", "out"


def give(site, name, **changes):
    result = made_up(name, "ecp5-lut4", **changes)
    (site.folder / f"{name}.ecp5-lut4").write_text(json.dumps(result))


def rows():
    with Path("out/trivium.ecp5-lut4.csv").open() as file:
        return {row["design"]: row for row in csv.DictReader(file)}


def test_points_come_from_the_workers_and_ctrl_c_ends_their_tools(site):
    give(site, "trivium-b2", luts=222)
    give(site, "trivium-b4", **STALE)
    process = site.start("command", *EXPLORE, "--cluster", site.address)
    wait_until(lambda: site.read("trivium-b8", "pid") and len(site.read("command", "log")) == 3)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    wait_until(lambda: not psutil.pid_exists(int(site.read("trivium-b8", "pid")[0])))

    assert "measuring 3, 2 at a time" in site.read("command", "log")[0]
    assert (rows()["trivium-b2"]["status"], rows()["trivium-b2"]["luts"]) == ("measured", "222")
    assert "it has other sources than this host" in rows()["trivium-b4"]["problem"]
    assert rows()["trivium-b8"]["status"] == "not measured"
