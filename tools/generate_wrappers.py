"""Write what the AXI-Stream wrappers know of the ciphers, from every cipher.toml.

The files are committed, so that a design can use any cipher by a parameter and run no Python.
"""

import argparse
import os
import sys
import textwrap
from collections.abc import Iterator, Sequence

from cipherpipe.catalogue import rtl, wrappers
from cipherpipe.catalogue.cipher_select import literal
from cipherpipe.catalogue.ciphers import Cipher, Core, ciphers
from cipherpipe.catalogue.core_kinds import kind_of
from cipherpipe.catalogue.design import mode_bits
from cipherpipe.files.paths import HW

FOLDER = HW / "wrappers"
NOTICE = "Written by tools/generate_wrappers.py from each cipher.toml: do not edit."

# By mode, the lowest bit and the width of the block counter in a stream core's IV.
COUNTERS = {"chacha20": (0, 32), "salsa20": (64, 64)}

# Each parameter that a core may have, and its value in a select.
VALUES = {
    "KeySizes": "Traits.key_sizes",
    "Decrypt": "Traits.decrypt",
    "Unroll": "Traits.unroll",
    "Stages": "Traits.stages",
    "Lanes": "Traits.lanes",
    "Width": "Traits.stream.word_bits",
    "Resumable": "1'b0",
    "Clocks": "cp_axis_pkg::clocks(Traits)",
}

PACKAGE = """\
// The values of the wrappers' parameter Cipher, and the facts of each cipher's cores.
// {notice}
package cp_axis_ciphers_pkg;
  /* verilator lint_off UNUSEDPARAM */
{names}
  /* verilator lint_on UNUSEDPARAM */

  // The first of a cipher's cores that cp_axis_cipher can hold.
  function automatic int first_core(int cipher);
{first_cores}
    return 0;
  endfunction

  function automatic cp_axis_pkg::facts_t facts(int cipher, int core);
{facts}
    return '0;
  endfunction
endpackage
"""

SELECT = """\
// Holds the {engine} core that Traits names. Only that core's files need be compiled.
// {notice}
module cp_axis_{engine}_select
  import cp_axis_ciphers_pkg::*;
#(
  parameter  cp_traits_pkg::traits_t Traits = '0,
  localparam int                     Width  = {width}
) (
{ports}
{branches}
endmodule
"""

BLOCK_PORTS = """\
  input  logic clk_i, rst_i, key_load_i, decrypt_i, valid_i,
  input  logic [255:0] key_i,
  input  logic [1:0] key_size_i,
  input  logic [Width-1:0] block_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [4:0] key_slot_i, slot_i,  // not every core has key slots
  /* verilator lint_on UNUSEDSIGNAL */
  output logic key_ready_o, ready_o, valid_o,
  output logic [Width-1:0] block_o
);"""

STREAM_PORTS = """\
  input  logic clk_i, rst_i, valid_i,
  input  logic [Width-1:0] data_i,
  output logic ready_o, valid_o,
  output logic [Width-1:0] data_o,
  // Not every core has the rest.
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [1:0] key_size_i
);
  logic restore_i;
  logic [511:0] state_i;
  /* verilator lint_off UNDRIVEN */
  logic [511:0] state_o;
  /* verilator lint_on UNDRIVEN */
  /* verilator lint_on UNUSEDSIGNAL */

  assign {restore_i, state_i} = '0;
"""

CORE_FILE = """\
CAPI=2:
# {notice}
name: cipherpipe:parts:wrapped-cores:0.1.0
description: Every core that cp_axis_cipher can hold
license: Apache-2.0

filesets:
  rtl:
    file_type: systemVerilogSource
    depend:
{depend}

targets:
  default:
    filesets: [rtl]
"""


def cores(*engines: str) -> Iterator[tuple[Cipher, int, Core]]:
    for cipher in ciphers().values():
        for number, core in enumerate(cipher.cores):
            if cipher.engine_of(core) in engines and wrappers.serves(cipher, core):
                yield cipher, number, core


def facts(cipher: Cipher, number: int, core: Core) -> str:
    kind, keys = kind_of(core), [cipher.key(bits) for bits in cipher.key_bits_of(core)]
    by_index = {key.index: key for key in keys}

    def by_size(values: dict[int, int]) -> str:
        return "{" + ", ".join(f"8'd{values.get(index, 0)}" for index in (2, 1, 0)) + "}"

    def first_given(*choices: int | None) -> int:
        return next((choice for choice in choices if choice is not None), 0)

    most_forward = first_given(core.max_stages_forward, core.max_stages)
    counter = COUNTERS.get(cipher.modes_of(core)[-1], (0, 0))
    fields = {
        "cipher": wrappers.constant_name(cipher),
        "core": number,
        "engine": f"cp_traits_pkg::{cipher.engine_of(core).title()}Engine",
        "block_bits": cipher.block_bits,
        "key_sizes": f"3'b{sum(1 << index for index in by_index):03b}",
        "key_bytes": by_size({index: key.bits // 8 for index, key in by_index.items()}),
        "rounds": by_size({index: key.rounds for index, key in by_index.items()}),
        "default_unroll": by_size({key.index: kind.default_unroll(core, key) for key in keys}),
        "least_unroll": min(core.unrolls, default=0),
        "default_stages": first_given(core.default_stages, core.max_stages),
        "default_stages_forward": first_given(
            core.default_stages_forward, core.default_stages, most_forward
        ),
        "most_stages_forward": most_forward,
        "block_clocks": max(core.block_clocks.values(), default=0),
        "decrypts": literal(kind.can_decrypt),
        "has_lanes": literal(kind.has_lanes(core)),
        "most_slots": core.max_slots,
        "slot_rows": core.slot_rows,
        "modes": f"4'b{mode_bits(cipher.optional_modes_of(core)):04b}",
        "word_bits": core.word_bits or 0,
        "iv_bits": cipher.iv_bits_of(core),
        "msb_first": literal(core.msb_first),
        "words_a_block": core.words_a_block,
        "counter_low": counter[0],
        "counter_bits": counter[1],
    }
    # The spaces inside a field are hidden from the wrapping, so that no field is split.
    listed = ", ".join(f"{name}: {value}".replace(" ", "~") for name, value in fields.items())
    lines = textwrap.fill(listed, 100, initial_indent=" " * 10, subsequent_indent=" " * 10)
    return (
        f"    if (cipher == {fields['cipher']} && core == {number}) begin  // {core.top}\n"
        f"      return '{{\n{lines.replace('~', ' ')}\n      }};\n    end"
    )


def package() -> str:
    first_cores: dict[str, int] = {}
    for cipher, number, _ in cores("block", "stream"):
        first_cores.setdefault(wrappers.constant_name(cipher), number)
    served = list(cores("block", "stream", "aead"))
    return PACKAGE.format(
        notice=NOTICE,
        names="\n".join(
            f"  localparam int {wrappers.constant_name(cipher)} = {cipher.number};"
            for cipher in dict.fromkeys(cipher for cipher, _, _ in served)
        ),
        first_cores="\n".join(
            f"    if (cipher == {name}) return {number};"
            for name, number in first_cores.items()
            if number
        ),
        facts="\n".join(facts(*each) for each in served),
    )


def branch(cipher: Cipher, number: int, core: Core) -> str:
    values = {name: VALUES[name] for name in core.parameters}
    values |= {name: literal(value) for name, value in core.settings.items()}
    if core.max_slots > 1:
        values["Slots"] = "Traits.slots"
    settings = ",\n".join(f"      .{name}({value})" for name, value in values.items())
    check = ""
    if refusal := kind_of(core).refusal(core):
        message = f"cp_axis_cipher: with this core {refusal[1]}"
        pieces = textwrap.wrap(message, 80, drop_whitespace=False)
        arguments = ",\n             ".join(f'"{piece}"' for piece in pieces)
        check = (
            f"    if ({refusal[0].replace('  ||', '    ||')}) begin : gen_check_shape\n"
            f"      $fatal(1, {arguments});\n    end\n"
        )
    name = wrappers.constant_name(cipher)
    label = f"gen_{cipher.name.replace('-', '_')}_{number}"
    instance = f"{core.top} #(\n{settings}\n    )" if settings else core.top
    return (
        f"  if (Traits.cipher == {name} && Traits.core == {number}) begin : {label}\n"
        f"{check}    {instance} u_core (.*);\n  end"
    )


def select(engine: str, width: str, ports: str) -> str:
    held = (each for each in cores(engine) if each[2].top not in wrappers.REBUILT)
    branches = "\n".join(branch(*each) for each in held)
    return SELECT.format(engine=engine, notice=NOTICE, width=width, ports=ports, branches=branches)


def file_list(top: str, held: Sequence[str]) -> str:
    """With every core that the wrapper can hold, in the order of compilation."""
    sources = rtl.top_sources(wrappers.FUSESOC[top], top, held)
    heading = f"// All that {top} needs with any cipher, from this folder.\n// {NOTICE}\n"
    return heading + "".join(f"{os.path.relpath(path, FOLDER)}\n" for path in sources)


def files() -> Iterator[tuple[str, str]]:
    """The file lists come last, as they are read from the others."""
    held = list(dict.fromkeys(core.fusesoc for _, _, core in cores("block", "stream")))
    depend = "\n".join(f"      - {name}" for name in held)
    block_width = "Traits.lanes * Traits.block_bits"
    yield "cp_axis_ciphers_pkg.sv", package()
    yield "cp_axis_block_select.sv", select("block", block_width, BLOCK_PORTS)
    yield "cp_axis_stream_select.sv", select("stream", "Traits.stream.word_bits", STREAM_PORTS)
    yield "cipherpipe_wrapped_cores.core", CORE_FILE.format(notice=NOTICE, depend=depend)
    key_streams = [build.fusesoc for build in wrappers.REBUILT.values() if build.fusesoc]
    for top, inside in ((wrappers.CIPHER_TOP, held), (wrappers.AEAD_TOP, key_streams)):
        yield f"{top}.f", file_list(top, inside)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a file is out of date")
    check = parser.parse_args().check

    for name, text in files():
        if not check:
            (FOLDER / name).write_text(text)
        elif (FOLDER / name).read_text() != text:
            sys.exit(f"hw/wrappers/{name} is out of date: run `make wrappers`")


if __name__ == "__main__":
    main()
