// A compact core's 32-bit ports, in the lowest bits of those that core_harness.cpp drives. The macro
// CORE is its module with its parameters.
module word_bench (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic [1:0]   key_size_i,
  input  logic         valid_i,
  output logic         ready_o,
  output logic         valid_o,
  output logic [511:0] block_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [255:0] key_i,
  input  logic [511:0] block_i,
  input  logic         key_load_i,
  input  logic         decrypt_i,
  input  logic [4:0]   key_slot_i,
  input  logic [4:0]   slot_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output logic         key_ready_o,
  output int           latency_o,
  output int           key_clocks_o
);
  logic [31:0] result;

  `CORE u_core (.key_i(key_i[31:0]), .data_i(block_i[31:0]), .data_o(result), .*);

  assign block_o = 512'(result);
  assign {key_ready_o, latency_o, key_clocks_o} = '0;
endmodule
