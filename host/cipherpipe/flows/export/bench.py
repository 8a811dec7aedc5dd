"""The self-checking bench: the ports, the frame and the drivers of benches/, and the cases."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cipherpipe.flows.export.cases import Case
from cipherpipe.flows.export.subject import Subject
from cipherpipe.flows.export.verilog import Port

_PARTS = Path(__file__).with_name("benches")
_LINE_BYTES = 32  # as the frame's `give` takes them

_BENCH = """\
// It prints "ok" for each case and PASS at the end. At a wrong answer, an unknown bit or a hang it
// prints FAIL and stops. {long_messages}
module {name}_bench;
{body}endmodule
"""


def bench(subject: Subject, ports: Sequence[Port]) -> str:
    code = "\n".join((_PARTS / f"{name}.vh").read_text() for name in ("frame", *subject.drivers))
    # The catalogue's longer texts all start alike, so one copy serves them.
    long_text = max((bytes(case.record.data) for case in subject.cases), key=len)
    constants = {
        "Cases": len(subject.cases),
        "LongByDefault": not subject.is_slow,
        "LongBytes": len(long_text),
        "Slots": subject.design.slots if subject.slots else 1,
        **{name: value for name, value in subject.constants.items() if name in _words(code)},
    }
    pieces = ",\n".join(f"  {8 * len(piece)}'h{piece.hex()}" for piece in _pieces(long_text))
    parts = (
        _instance(subject, ports),
        "".join(f"localparam integer {name} = {value:d};\n" for name, value in constants.items()),
        f"reg [8*LongBytes-1:0] long_text = {{\n{pieces}\n}};\n",
        code,
        _choice_of_key_size(ports) if "choose_key_size" in code else "",
        _preparing(subject.cases, long_text),
    )
    body = textwrap.indent("\n".join(part for part in parts if part), "  ")
    return _BENCH.format(name=subject.name, long_messages=subject.long_messages, body=body)


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _instance(subject: Subject, ports: Sequence[Port]) -> str:
    lines, links = ["reg clock = 1'b0;"], []
    for port in ports:
        is_clock = port.name == subject.circuit.clock
        links.append(f"  .{port.name}({'clock' if is_clock else port.name})")
        signal = f"{port.range} {port.name}".lstrip()
        if not is_clock:
            start = int(port.name == "rst_i")  # either kind of reset is active from time 0
            lines.append(f"reg {signal} = {start};" if port.is_input else f"wire {signal};")
    return "\n".join([*lines, "", f"{subject.name} u_design (", ",\n".join(links), ");", ""])


def _choice_of_key_size(ports: Sequence[Port]) -> str:
    """Only a stream core with several sizes has the port."""
    has_port = any(port.name == "key_size_i" for port in ports)
    return _block(
        "task choose_key_size;", ["key_size_i = key_size;" if has_port else ";"], "endtask"
    )


def _preparing(cases: Sequence[Case], long_text: bytes) -> str:
    each = (_block(f"{n}: begin", _case(case, long_text), "end") for n, case in enumerate(cases))
    choice = _block("case (case_number)", each, "endcase")
    return _block("task prepare(input integer case_number);", [choice], "endtask")


def _case(case: Case, long_text: bytes) -> Iterator[str]:
    record, task = case.record, case.record.task
    title = re.sub(r'[^ -~]|["\\]', "?", case.title)
    yield f'start("{title}", {task.suite.key.index}, {task.decrypt:d});'
    yield from (f"{name} = {value:d};" for name, value in case.settings.items())
    if case.is_long:
        yield "is_long = 1'b1;"
    fields = {"Key": task.key, "Iv": task.iv, "Aad": bytes(record.aad), "Tag": record.tag}
    if len(record.data) > _LINE_BYTES and long_text.startswith(record.data):
        yield f"give_long_text({len(record.data)});"
    else:
        fields["Text"] = bytes(record.data)
    if case.digest:
        yield f"{{has_hash, wanted_hash}} = {{1'b1, 96'h{case.digest.hex()}}};"
    elif case.wanted is None:
        yield "is_forged = 1'b1;"
    else:
        fields["Wanted"] = case.wanted
    for field, value in fields.items():
        yield from (f"give({field}, {len(each)}, 256'h{each.hex()});" for each in _pieces(value))


def _pieces(value: bytes) -> Iterator[bytes]:
    return (value[at : at + _LINE_BYTES] for at in range(0, len(value), _LINE_BYTES))


def _block(opening: str, lines: Iterable[str], closing: str) -> str:
    inside = textwrap.indent("\n".join(line.rstrip() for line in lines), "  ")
    return f"{opening}\n{inside}\n{closing}\n"
