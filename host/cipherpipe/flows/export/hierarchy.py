"""Tidy the hierarchy that read_slang elaborates, in the text of its RTLIL.

It makes a module of every instance, named after the instance's path. Here the equal ones become one
module again, and every name becomes one that Verilog need not escape.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from cipherpipe.errors import Error

_MODULE = re.compile(r"^module \\(\S+)\n(.*?)^end\n", re.M | re.S)
_NOTES = re.compile(r"^ *attribute \\(?:src|hdlname|full_case) .*\n", re.M)
_INSTANCE = re.compile(r"(?<=^  cell \\)\S+", re.M)
_DECLARED = re.compile(r"^  (?:wire|memory|cell) .*\\(\S+)$", re.M)
_NAME = re.compile(r'(?<=\\)[^\s"\\]+')  # also in the string by which a port names its memory


@dataclass(frozen=True)
class Hierarchy:
    rtlil: str
    origins: dict[str, str]  # each module's name in the SystemVerilog; the top is first


def tidied(rtlil: str, top: str, name: str) -> Hierarchy:
    """The top is called `name`, and the others `name__WHAT`, so that no two exports share one."""
    bodies = dict(_MODULE.findall(_NOTES.sub("", rtlil)))
    kinds: dict[tuple[str, str], str] = {}  # new names, by origin and body
    counts: Counter[str] = Counter()

    def visit(module: str) -> str:
        origin = module.partition("$")[0]
        body = _with_plain_names(_INSTANCE.sub(lambda match: visit(match[0]), bodies[module]))
        if (origin, body) not in kinds:
            counts[origin] += 1
            number = f"__{counts[origin]}" if counts[origin] > 1 else ""
            inner = f"{name}__{origin.removeprefix('cp_')}{number}"
            kinds[origin, body] = name if module == top else inner
        return kinds[origin, body]

    if top not in bodies:
        raise Error(f"Yosys made no module {top}")
    visit(top)
    text = "".join(f"module \\{new}\n{body}end\n" for (_, body), new in kinds.items())
    return Hierarchy(text, dict(sorted((new, origin) for (origin, _), new in kinds.items())))


def without_bits(rtlil: str, top: str, left_out: Mapping[str, range]) -> str:
    """Those bits of the top's inputs become zeros inside it. An input that has no others goes."""
    [body] = (body for module, body in _MODULE.findall(rtlil) if module == top)
    new = body
    for port, gone in left_out.items():
        # A cell's own port may have the same name, and is the first word of its `connect`.
        whole, name = f"\\whole_{port}", re.escape(f"\\{port}")
        new = re.sub(rf"(?<!^    connect ){name}(?=\s)", re.escape(whole), new, flags=re.M)
        found = re.search(rf"^  wire width (\d+) input (\d+) {re.escape(whole)}\n", new, re.M)
        if not found:
            raise Error(f"{top} has no input {port}")
        width = int(found[1])
        kept = width - len(gone)
        wires = f"  wire width {width} {whole}\n"
        wires += f"  wire width {kept} input {found[2]} \\{port}\n" if kept else ""
        above = f"\\{port} [{kept - 1}:{gone.start}]" if kept > gone.start else ""
        below = f"\\{port} [{gone.start - 1}:0]" if gone.start else ""
        zeros = f"{len(gone)}'{'0' * len(gone)}"
        new = f"{new.replace(found[0], wires)}  connect {whole} {{ {above} {zeros} {below} }}\n"
    return rtlil.replace(f"module \\{top}\n{body}", f"module \\{top}\n{new}")


def _with_plain_names(body: str) -> str:
    """gen_round[2].state_q becomes gen_round_2_state_q."""
    declared = _DECLARED.findall(body)
    taken, plain = set(declared), {}
    for old in declared:
        if (new := re.sub(r"\W+", "_", old.rstrip("]"))) != old:
            while new in taken:
                new += "_"
            taken.add(new)
            plain[old] = new
    return _NAME.sub(lambda match: plain.get(match[0], match[0]), body)
