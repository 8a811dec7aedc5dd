// Finds XTS's second key, which follows the first in a job's key field. It is loaded with the
// first, whatever the job's mode, so the two always belong together.
//
// Bit order: byte n of a key is bits [8n+7:8n].
// Timing: the core's three inputs come out a clock later than they go in, beside the key, which is
// taken from field_i in the clock of load_i. The reset is among them so that no load outlives it.
module cp_tweak_key (
  input  logic         clk_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [511:0] field_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [1:0]   size_i,   // steady from a clock before load_i
  input  logic         load_i,
  input  logic         rst_i,
  output logic [1:0]   size_o,
  output logic         load_o,
  output logic         rst_o,
  output logic [255:0] key_o
);
  logic [255:0] shorter;

  // Sizes 0, 1 and 2 are 128, 192 and 256 bits. A core ignores what lies past its key.
  cp_select #(.Width(256)) u_shorter (
    .clk_i, .pick_i(size_i[0]), .picked_i(field_i[447:192]),
    .else_i({field_i[447:320], field_i[255:128]}), .word_o(shorter)
  );
  cp_select_reg #(.Width(256)) u_key (
    .clk_i, .pick_i(size_i[1]), .picked_i(field_i[511:256]), .else_i(shorter), .q_o(key_o)
  );

  always_ff @(posedge clk_i) {size_o, load_o, rst_o} <= {size_i, load_i, rst_i};
endmodule
