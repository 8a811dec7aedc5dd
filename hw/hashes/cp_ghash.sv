// GHASH (SP 800-38D, 6.4) of whole blocks, a block a clock in each lane, with a mask XORed into the
// result. The key H and the mask come in front of the blocks.
//
// Bit order: byte n of a word is bits [8n+7:8n].
// Timing: each lane's words come as cp_hash describes. done_o pulses a fixed time after the last
// block, and tag_o then stays until the next start_i. A long reset with no secret on word_i erases
// it.
module cp_ghash
  import cp_hash_pkg::*;
#(
  parameter int Lanes = 1
) (
  input  logic                     clk_i,
  input  logic                     rst_i,
  input  logic                     start_i,
  input  block_count_t [Lanes-1:0] later_blocks_i,
  input  logic [Lanes-1:0]         valid_i,
  output logic [Lanes-1:0]         pop_o,
  input  word_t [Lanes-1:0]        word_i,
  input  logic [15:0]              in_tag_i,  // the other bytes are zeros; steady after start_i
  output logic                     done_o,
  output word_t                    tag_o
);
  localparam int MultiplierClocks = 6;  // of cp_ghash_multiplier

  logic rst, seeds;
  word_t [Lanes-1:0] products, total_q;
  word_t tag;
  /* verilator lint_off UNUSEDSIGNAL */
  logic [Lanes-1:0] clear, ends;  // lane 0 has the last block, and speaks for all
  word_t [Lanes-1:0] mask;
  /* verilator lint_on UNUSEDSIGNAL */

  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));

  // Lane 0's total starts as the mask, which comes two clocks after clear has fallen.
  cp_delay #(.Clocks(2)) u_seeds (.clk_i, .d_i(clear[0]), .q_o(seeds));

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic closes;
    word_t sum, addend, power, factor_q, power_q;

    // A word is a number as it stands, and the multiplier takes factors in every clock.
    /* verilator lint_off PINCONNECTEMPTY */
    cp_hash #(
      .Bits(WordBits), .Ways(16), .MultiplierClocks(MultiplierClocks), .Lanes(Lanes), .Lane(lane)
    ) u_hash (
      .clk_i, .rst_i(rst), .start_i, .later_blocks_i(later_blocks_i[lane]), .valid_i(valid_i[lane]),
      .pop_o(pop_o[lane]), .word_i(word_i[lane]), .is_key_o(), .element_i(word_i[lane]),
      .sum_o(sum), .addend_o(addend), .power_o(power), .multiply_o(),
      .product_i(products[lane]), .top_product_i(products[Lanes-1]),
      .clear_o(clear[lane]), .closes_o(closes), .ends_o(ends[lane]), .mask_o(mask[lane])
    );
    /* verilator lint_on PINCONNECTEMPTY */

    cp_ghash_multiplier u_multiplier (
      .clk_i, .a_i(factor_q), .b_i(power_q), .product_o(products[lane])
    );

    always_ff @(posedge clk_i) begin
      factor_q <= sum ^ addend;
      power_q  <= power;
      for (int n = 0; n < WordBits; n += 8) begin
        if (!in_tag_i[n/8]) total_q[lane][n+:8] <= '0;
        else if (seeds) total_q[lane][n+:8] <= lane == 0 ? mask[0][n+:8] : '0;
        else if (closes) total_q[lane][n+:8] <= total_q[lane][n+:8] ^ products[lane][n+:8];
      end
    end
  end

  always_comb begin
    tag = '0;
    for (int lane = 0; lane < Lanes; lane++) tag ^= total_q[lane];
  end

  cp_cut #(.Width(WordBits), .On(Lanes > 1)) u_tag (.clk_i, .d_i(tag), .q_o(tag_o));
  cp_delay #(.Clocks(Lanes > 1 ? 2 : 1)) u_done (.clk_i, .d_i(ends[0]), .q_o(done_o));
endmodule
