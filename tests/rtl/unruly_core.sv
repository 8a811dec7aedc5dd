// Stands in for a core, and breaks any rule on demand: the low bits of block_i say what it does.
/* verilator lint_off UNUSEDSIGNAL */
/* verilator lint_off UNUSEDPARAM */
/* verilator lint_off PINCONNECTEMPTY */
module unruly_core #(
  parameter logic [2:0] KeySizes = 3'b001,
  parameter bit         Decrypt  = 1'b1,
  parameter int         Unroll   = 1,
  parameter int         Stages   = 0,
  parameter int         Lanes    = 1,
  parameter int         Slots    = 1
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         key_load_i,
  input  logic [255:0] key_i,
  input  logic [1:0]   key_size_i,
  input  logic         decrypt_i,
  output logic         key_ready_o,
  input  logic         valid_i,
  output logic         ready_o,
  input  logic [63:0]  block_i,
  output logic         valid_o,
  output logic [63:0]  block_o,
  input  logic [4:0]   key_slot_i,
  input  logic [4:0]   slot_i
);
  logic skip, ring_valid;
  assign {skip, ring_valid, valid_o, ready_o, key_ready_o} = block_i[4:0];
  assign block_o = '0;

  cp_slot_rules #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Slots(Slots)) u_rules (
    .key_ready_i(key_ready_o), .ready_i(ready_o), .finished_i(valid_o), .*
  );
  cp_round_ring #(.Width(1), .Rounds(4), .Unroll(1)) u_ring (
    .clk_i, .rst_i, .key_ready_i(key_ready_o), .skip_i(2'(skip)), .valid_i(ring_valid), .ready_o(),
    .valid_o(), .block_i(1'b0), .head_o(), .tail_i(1'b0), .pass_o()
  );
endmodule
