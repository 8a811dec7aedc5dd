// RC6's x(2x + 1) mod 2^32 in two DSP blocks. With x = 2^16 h + l it is
//
//   l(2l + 1) + 2^16 h(4l + 1)
//
// because the two cross terms of a square are equal and h^2 falls off the top. No factor is over
// 17 bits, so each product fits an 18 x 18 multiplier, signed or not.
//
// Timing: square_o follows x_i by a clock for each cut. CutSpare is behind the low product and in
// front of the high one, so that on DSP48s the low block's P register feeds the high block's adder.
module cp_rc6_square
  import cp_rc6_math_pkg::*;
#(
  parameter bit CutSpare      = 1'b1,
  parameter bit CutMultiplied = 1'b1,
  parameter bit CutFetched    = 1'b0,
  parameter bit CutSquared    = 1'b1
) (
  input  logic  clk_i,
  input  word_t x_i,
  output word_t square_o
);
  word_t low, fetched_low;
  logic [15:0] high, fetched_high;

  cp_multiplier #(
    .BBits(17), .Before(0), .After(int'(CutMultiplied) + int'(CutSpare))
  ) u_low (.clk_i, .a_i(x_i[15:0]), .b_i({x_i[15:0], 1'b1}), .product_o(low));

  cp_multiplier #(.Bits(16), .Before(int'(CutSpare)), .After(int'(CutMultiplied))) u_high (
    .clk_i, .a_i(x_i[31:16]), .b_i({x_i[13:0], 2'b01}), .product_o(high)
  );

  cp_cut #(.Width(48), .On(CutFetched)) u_fetched (
    .clk_i, .d_i({high, low}), .q_o({fetched_high, fetched_low})
  );

  cp_cut #(.Width(32), .On(CutSquared)) u_squared (
    .clk_i, .d_i({fetched_high + fetched_low[31:16], fetched_low[15:0]}), .q_o(square_o)
  );
endmodule
