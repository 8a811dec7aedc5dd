"""The `cipherpipe` command as a member of a test's cluster: FOLDER NAME ARGUMENTS...

It can reach nothing but loopback. As a worker, it notes each part in FOLDER/NAME.parts, and does
with it what the first word of FOLDER/NAME.script says. Each part uses up a word, but for the last.
FOLDER/test is a link to the folder of the test that is running.
"""

import os
import signal
import sys
import time
from pathlib import Path

import msgspec

from cipherpipe.cli import main
from cipherpipe.errors import DeviceError, WrongAnswers

FOLDER, NAME = Path(sys.argv.pop(1)), sys.argv.pop(1)

# In place of a point of `explore`: it answers from DESIGN.TARGET, or else it waits to be killed.
STAND_IN = """cd "$0"; echo $$ > "$1.pid"; test -e "$1.$2" || exec sleep 600; cat "$1.$2" """


def keep_to_loopback(event, arguments):
    is_placed = event in ("socket.bind", "socket.connect", "socket.sendto")
    if is_placed and isinstance(place := arguments[1], tuple) and place[0] != "127.0.0.1":
        note("outside", f"{event} {place}")
        raise PermissionError("only loopback")


def note(kind, line):
    with (FOLDER / f"{NAME}.{kind}").open("a") as file:
        print(line, file=file)


def next_word():
    script = FOLDER / f"{NAME}.script"
    first, *rest = script.read_text().split() if script.exists() else ["work"]
    if rest:
        script.write_text(" ".join(rest))
    return first


def wait_for(condition):
    while not condition():
        time.sleep(0.01)


def scribble(order):
    """The test's own way to spoil a part's place in the draft, through a descriptor held open."""
    descriptor = os.open(order.draft.path, os.O_WRONLY)
    return lambda: os.pwrite(descriptor, b"spoilt", order.draft_at + order.part.keep_from)


def scripted(do_part):
    def run(card, order, is_wanted):
        if not Path(os.fsdecode(order.draft.path)).parent.samefile(FOLDER / "test"):
            raise DeviceError("this part was left over from an earlier test")
        note("parts", word := next_word())
        if word in ("die", "spoil", "lose-card"):
            end = do_part(card, order, is_wanted)
            scribble(order)()
        match word:
            case "die":
                os.kill(os.getpid(), signal.SIGKILL)
            case "spoil":
                return end
            case "lose-card":
                raise DeviceError("the card reads all ones")
            case "fail-exam":
                raise WrongAnswers("the card failed its exam")
            case "bug":
                raise KeyError(order.key.hex())
            case "pause":
                wait_for((FOLDER / "go").exists)
            case "straggle":
                write = scribble(order)
                note("events", "holds the draft")
                wait_for((FOLDER / "go").exists)
                write()
                note("events", "wrote late")
            case "until-called-off":
                wait_for(lambda: not is_wanted())
                note("events", "called off")
            case "own-input":
                own = order.input._replace(path=bytes(FOLDER / "own-input"))
                order = msgspec.structs.replace(order, input=own)
            case "no-draft" | "own-draft" | "overlay":
                path = FOLDER / "own-draft"
                if word != "no-draft":
                    path.touch()
                marks = (path.stat().st_ino, os.geteuid()) if word == "overlay" else None
                own = order.draft._replace(path=bytes(path), marks=marks or order.draft.marks)
                order = msgspec.structs.replace(order, draft=own)
        return do_part(card, order, is_wanted)

    return run


sys.addaudithook(keep_to_loopback)
if sys.argv[1:3] == ["cluster", "worker"]:
    from cipherpipe.cluster import worker
    from cipherpipe.flows.explore import workers

    worker.do_part = scripted(worker.do_part)
    workers._COMMAND = "sh", "-c", STAND_IN, str(FOLDER)
main()
