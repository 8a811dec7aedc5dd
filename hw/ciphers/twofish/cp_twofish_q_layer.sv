// One layer of h: a key word is added, then each byte passes q0 or q1. Layer 0 is the last.
// The key comes already through mix_nibbles(), so that adding it takes no LUT level of its own.
//
// Timing: word_o follows word_i by two clocks, each of two levels of 4-input LUTs. Each cut
// makes two clocks of one of them.
module cp_twofish_q_layer
  import cp_twofish_math_pkg::*;
#(
  parameter int Layer     = 0,
  parameter bit CutFirst  = 1'b0,
  parameter bit CutSecond = 1'b0
) (
  input  logic  clk_i,
  input  word_t mixed_key_i,
  input  word_t word_i,
  output word_t word_o
);
  localparam logic [3:0] Choice = q_choice(Layer);

  word_t first, halfway, halfway_q, second, permuted;

  cp_cut #(.Width(32), .On(CutFirst)) u_first (
    .clk_i, .d_i(mix_nibbles(word_i) ^ mixed_key_i), .q_o(first)
  );
  cp_cut #(.Width(32), .On(CutSecond)) u_second (
    .clk_i, .d_i(mix_nibbles(halfway_q)), .q_o(second)
  );

  for (genvar n = 0; n < 4; n++) begin : gen_byte
    localparam logic [15:0][3:0] T0 = q_table(Choice[n], 0);
    localparam logic [15:0][3:0] T1 = q_table(Choice[n], 1);
    localparam logic [15:0][3:0] T2 = q_table(Choice[n], 2);
    localparam logic [15:0][3:0] T3 = q_table(Choice[n], 3);

    assign halfway[8*n+:8]  = {T0[first[8*n+4+:4]], T1[first[8*n+:4]]};
    assign permuted[8*n+:8] = {T3[second[8*n+:4]], T2[second[8*n+4+:4]]};
  end

  always_ff @(posedge clk_i) begin
    halfway_q <= halfway;
    word_o    <= permuted;
  end
endmodule
