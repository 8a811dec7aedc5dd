"""The README.md of an export: its files, its ports and its timing."""

import itertools
import textwrap
from collections.abc import Iterable, Mapping, Sequence

from cipherpipe.flows.export.subject import Subject
from cipherpipe.flows.export.verilog import COLUMNS, Port

_CLOCKS = {
    "latency": "From a block to its result",
    "key_clocks": "From `key_load_i` to `key_ready_o`",
    "setup_clocks": "From the reset's end to the first `valid_o`",
}

_PAGE = """\
# {name}

{heading}

{cipher} is **{security.status}**. {security.note}

{files}

The bench ends with PASS, or else stops with FAIL. {long_messages}

```sh
iverilog -g2005 -o bench.vvp {name}.v {name}_bench.v && vvp -n bench.vvp
```

## Ports

Byte n of a key or of data is bits `[8n+7:8n]`. Everything happens on the rising edge of `{clock}`.
**Read the rules and the timing of these ports in cipherpipe's `docs/{page}`.**

{ports}

{clocks}{slots}## From the source

The comment at the top of `{top}.sv`:

```
{comment}
```
"""


def readme(subject: Subject, ports: Sequence[Port], files: Mapping[str, str], heading: str) -> str:
    """`files` says what each one holds."""
    design, circuit = subject.design, subject.circuit
    source = next(path for path in circuit.sources if path.stem == circuit.top)
    lines = source.read_text(encoding="utf-8").splitlines()
    comment = itertools.takewhile(lambda line: line.startswith("//"), lines)
    port_rows = (
        (f"`{port.name}{port.range}`", "in" if port.is_input else "out", port.bits)
        for port in ports
    )
    return _PAGE.format(
        name=subject.name,
        heading="\n".join(f"    {line}" for line in heading.splitlines()),
        cipher=design.cipher.title,
        security=design.cipher.security_of(max(design.key_bits)),
        files=_table(("File", "Holds"), ((f"`{name}`", what) for name, what in files.items())),
        clock=circuit.clock,
        long_messages=subject.long_messages,
        page=subject.page,
        ports=_table(("Port", "Direction", "Bits"), port_rows),
        clocks=_keys(subject, ports),
        slots=_slots(subject),
        top=circuit.top,
        comment="\n".join(line[3:] for line in comment),
    )


def _keys(subject: Subject, ports: Sequence[Port]) -> str:
    design = subject.design
    columns: dict[str, Mapping[int, object]] = {
        "Security": {bits: design.cipher.security_of(bits).status for bits in design.key_bits}
    }
    if any(port.name == "key_size_i" for port in ports):
        columns["`key_size_i`"] = {bits: design.cipher.key(bits).index for bits in design.key_bits}
    columns |= {_CLOCKS[name]: clocks for name, clocks in subject.clocks.items()}
    rows = ((bits, *(each[bits] for each in columns.values())) for bits in design.key_bits)
    note = "Times are in clocks, and the bench checks them.\n\n" if subject.clocks else ""
    return f"## Keys\n\n{note}{_table(('Key bits', *columns), rows)}\n\n"


def _slots(subject: Subject) -> str:
    count = subject.design.slots
    text = f"It holds {count} keys at once, in slots 0 to {count - 1}. {subject.slots}"
    return f"## Key slots\n\n{textwrap.fill(text, COLUMNS)}\n\n" if subject.slots else ""


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = headings, ["---"] * len(headings), *rows
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)
