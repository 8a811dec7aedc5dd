"""When Yosys fails, the user is told why."""

import pytest

from cipherpipe import Error
from cipherpipe.flows import yosys
from support.command import cipherpipe


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("t.sv", "assign q = missing;", "t.sv:1:32: error: use of undeclared identifier 'missing'"),
        ("t.sv", 'if (1) begin : g $fatal(1, "Width is odd"); end', "encountered: Width is odd"),
        ("t.sv", "absent u ();", "unknown module 'absent'"),
        ("t.v", "assign q = ;", "t.v:1: ERROR: syntax error"),
    ],
)
def test_its_messages_are_above(tmp_path, name, body, cause):
    (tmp_path / name).write_text(f"module t(output q); {body} endmodule\n")
    done = cipherpipe("synth", "--top=t", f"--files={name}", cwd=tmp_path)
    *above, last = done.notices
    assert (done.returncode, last) == (1, "cipherpipe: Yosys failed: its messages are above")
    assert "\n".join(above).count(cause) == 1


def test_one_that_is_killed_has_no_messages_and_none_are_promised(tmp_path, monkeypatch):
    (program := tmp_path / "yosys").write_text("#!/bin/sh\nkill -KILL $$\n")
    program.chmod(0o755)
    monkeypatch.setattr(yosys, "find_tool", lambda _: program)
    with pytest.raises(Error, match=r"a signal ended it \(Killed\)"):
        yosys.run("help", tmp_path)
