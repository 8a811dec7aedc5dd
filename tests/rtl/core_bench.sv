// One bare cipher core beside the constants that it states. The macro CORE is its module with its
// parameters, and LATENCY and KEY_CLOCKS are expressions that may use key_size_i.
module core_bench #(
  parameter int Width = 128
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
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [511:0] block_i,  // as wide as the widest core, so that one harness fits all
  input  logic [4:0]   key_slot_i,
  input  logic [4:0]   slot_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output logic         valid_o,
  output logic [511:0] block_o,
  output int           latency_o,
  output int           key_clocks_o
);
  logic [Width-1:0] result;

  `CORE u_core (.block_i(block_i[Width-1:0]), .block_o(result), .*);

  assign block_o      = 512'(result);
  assign latency_o    = `LATENCY;
  assign key_clocks_o = `KEY_CLOCKS;
endmodule
