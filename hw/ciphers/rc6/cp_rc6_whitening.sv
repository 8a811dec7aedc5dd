// Adds a pair of keys to words B and D of a state if Odd is set, else to A and C.
//
// Timing: state_o follows state_i by Clocks, which is 0, 1 or 2. key_i comes with state_i.
module cp_rc6_whitening
  import cp_rc6_math_pkg::*;
#(
  parameter bit Odd    = 1'b1,
  parameter int Clocks = 1,
  parameter bit Halves = 1'b0  // the second clock is in the adder, and not behind it
) (
  input  logic   clk_i,
  input  pair_t  key_i,
  input  state_t state_i,
  output state_t state_o
);
  for (genvar w = 0; w < 4; w++) begin : gen_word
    if (w % 2 == int'(Odd)) begin : gen_keyed
      word_t sum;
      cp_rc6_adder #(.CutHalves(Halves), .CutSum(Clocks >= 1)) u_adder (
        .clk_i, .a_i(key_i[w/2]), .b_i(state_i[w]), .sum_o(sum)
      );
      cp_cut #(.Width(32), .On(Clocks == 2 && !Halves)) u_delivered (
        .clk_i, .d_i(sum), .q_o(state_o[w])
      );
    end else begin : gen_passed
      cp_delay #(.Width(32), .Clocks(Clocks)) u_delay (.clk_i, .d_i(state_i[w]), .q_o(state_o[w]));
    end
  end
endmodule
