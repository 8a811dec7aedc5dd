"""The SystemVerilog that joins cores to the shell: a module for each engine, which holds them."""

import textwrap
from typing import NamedTuple

from cipherpipe.catalogue import cipher_package
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import UsageError

_SELECT = """\
// Holds {tops} for the shell. Written from its cipher.toml: do not edit.
module {engine.select} #(
  parameter  cp_traits_pkg::traits_t Traits = '0,
  localparam int                     Width  = {engine.width}
) (
{engine.ports}
);
{body}\
endmodule
"""

_CHECK = """\
  if ({wrong}) begin : gen_check_shape
    $fatal(1, "cp_shell: with this core {rule}");
  end
"""

_BLOCK_PORTS = """\
  input  logic clk_i, rst_i, key_load_i, decrypt_i, valid_i,
  input  logic [255:0] key_i,
  input  logic [1:0] key_size_i,
  input  logic [Width-1:0] block_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [4:0] key_slot_i, slot_i,  // not every core has key slots
  /* verilator lint_on UNUSEDSIGNAL */
  output logic key_ready_o, ready_o, valid_o,
  output logic [Width-1:0] block_o"""

_AEAD_PORTS = """\
  input  logic clk_i, rst_i, job_valid_i, in_valid_i, out_pop_i, verdict_take_i, verdict_release_i,
  input  cp_engine_pkg::job_t job_i,
  input  cp_message_pkg::message_t message_i,
  input  logic [Width-1:0] in_data_i,
  output logic erased_o, job_take_o, in_pop_o, out_valid_o, verdict_valid_o,
  output logic [15:0] measured_latency_o,
  output cp_message_pkg::verdict_t verdict_o,
  output logic [Width-1:0] out_data_o"""

_STREAM_PORTS = """\
  input  logic clk_i, rst_i, valid_i,
  input  logic [Width-1:0] data_i,
  output logic ready_o, valid_o,
  output logic [Width-1:0] data_o,
  // Not every core has the rest.
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [1:0] key_size_i,
  input  logic restore_i,
  input  logic [511:0] state_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output logic [511:0] state_o"""


class _Engine(NamedTuple):
    select: str  # the module that the shell's side instantiates
    ports: str
    width: str = "Traits.lanes * Traits.block_bits"
    without_state: str = ""  # what stands in for the ports that only a resumable core has


_ENGINES = {
    "block": _Engine("cp_cipher_select", _BLOCK_PORTS),
    "aead": _Engine("cp_aead_select", _AEAD_PORTS),
    "stream": _Engine(
        "cp_stream_select",
        _STREAM_PORTS,
        width="Traits.stream.word_bits",
        without_state="  assign state_o = '0;\n",
    ),
}

# Each parameter that a core may have, and where traits_t holds it.
_TRAITS = {
    "KeySizes": "key_sizes",
    "Decrypt": "decrypt",
    "Unroll": "unroll",
    "Stages": "stages",
    "Lanes": "lanes",
    "Width": "stream.word_bits",
    "Resumable": "stream.resumable",
    "Clocks": "keys[cp_common_pkg::largest_key_size(Traits.key_sizes)].latency",
}


def files(design: Design) -> dict[str, str]:
    """With cp_cipher_pkg: their texts by name, in the order of compilation."""
    texts = {"cp_cipher_pkg.sv": cipher_package.text(design)}
    for name, engine in _ENGINES.items():
        if parts := [part for part in design.parts if part.engine == name]:
            tops = ", ".join(part.core.top for part in parts)
            body = _body(parts[0]) if len(parts) == 1 else "".join(map(_branch, parts))
            texts[f"{engine.select}.sv"] = _SELECT.format(tops=tops, engine=engine, body=body)
    return texts


def literal(value: int) -> str:
    """A parameter's value, in a form that fits the parameter's width. It suits Verilator's -G."""
    return f"1'b{value:d}" if isinstance(value, bool) else f"'d{value}"


def _branch(part: Design) -> str:
    """For a select that holds several cores."""
    number = part.cipher.number
    body = textwrap.indent(_body(part), "  ")
    return f"  if (Traits.cipher == {number}) begin : gen_cipher_{number}\n{body}  end\n"


def _body(design: Design) -> str:
    """A core, and what the select needs beside it."""
    cipher, core = design.cipher, design.core
    if unknown := set(core.parameters) - _TRAITS.keys():
        raise UsageError(f"{cipher.folder / 'cipher.toml'}: no core has a parameter {min(unknown)}")
    values = {name: f"Traits.{_TRAITS[name]}" for name in core.parameters}
    values |= {name: literal(value) for name, value in core.settings.items()}
    if core.max_slots > 1:
        values["Slots"] = "Traits.slots"
    settings = ",\n".join(f"    .{name}({value})" for name, value in values.items())
    refusal = design.kind.refusal(core)
    check = _CHECK.format(wrong=refusal[0], rule=refusal[1]) if refusal else ""
    state = "" if core.is_resumable else _ENGINES[design.engine].without_state
    return f"{check}{state}  {core.top} #(\n{settings}\n  ) u_core (.*);\n"
