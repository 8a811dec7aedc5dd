// The pseudo-Hadamard transform and the round key: word n of pair_o is t0 + (t1 << n) + key n.
//
// Timing: pair_o follows t0_i and t1_i by Slices - 1 clocks, and a clock for each cut. Slice n of
// key_i is read n + CutSpread + CutCarried clocks after them.
module cp_twofish_pht
  import cp_twofish_math_pkg::*;
#(
  parameter int Slices     = 2,
  parameter bit CutSpread  = 1'b1,
  parameter bit CutCarried = 1'b0,
  parameter bit CutKeyed   = 1'b1
) (
  input  logic  clk_i,
  input  word_t t0_i,
  input  word_t t1_i,
  input  pair_t key_i,
  output pair_t pair_o
);
  word_t t0;
  cp_twofish_skew #(.Slices(Slices)) u_t0 (.clk_i, .word_i(t0_i), .word_o(t0));

  for (genvar n = 0; n < 2; n++) begin : gen_word
    word_t t1, spread, carried, keyed;

    cp_twofish_skew #(.Slices(Slices)) u_t1 (.clk_i, .word_i(t1_i << n), .word_o(t1));
    cp_twofish_adder #(.Slices(Slices), .CutSum(CutSpread)) u_spread (
      .clk_i, .a_i(t0), .b_i(t1), .sum_o(spread)
    );
    cp_cut #(.Width(32), .On(CutCarried)) u_carried (.clk_i, .d_i(spread), .q_o(carried));
    cp_twofish_adder #(.Slices(Slices), .CutSum(CutKeyed)) u_keyed (
      .clk_i, .a_i(carried), .b_i(key_i[n]), .sum_o(keyed)
    );
    cp_twofish_skew #(.Slices(Slices), .Undo(1'b1)) u_aligned (
      .clk_i, .word_i(keyed), .word_o(pair_o[n])
    );
  end
endmodule
