// Poly1305 (RFC 8439, 2.5) of whole blocks. The key r and the mask s come in front of them.
//
// Bit order: byte n of a word is bits [8n+7:8n].
// Timing: each lane's words come as cp_hash describes. done_o pulses a fixed time after the last
// block, and tag_o then stays until the next start_i. A long reset with no secret on word_i erases
// it.
module cp_poly1305
  import cp_hash_pkg::*;
  import cp_poly1305_pkg::*;
#(
  parameter int Ways  = 16,  // 16 takes a block a clock; 1 takes one in 20, with far fewer DSPs
  parameter int Lanes = 1
) (
  input  logic                     clk_i,
  input  logic                     rst_i,
  input  logic                     start_i,
  input  block_count_t [Lanes-1:0] later_blocks_i,
  input  logic [Lanes-1:0]         valid_i,
  output logic [Lanes-1:0]         pop_o,
  input  word_t [Lanes-1:0]        word_i,
  output logic                     done_o,
  output word_t                    tag_o
);
  localparam bit Serial = Ways == 1;
  localparam word_t Clamp = 128'h0ffffffc_0ffffffc_0ffffffc_0fffffff;

  logic rst, add, last;
  logic [Lanes-1:0] closes;
  limbs_t [Lanes-1:0] products;
  limbs_t term;
  /* verilator lint_off UNUSEDSIGNAL */
  logic [Lanes-1:0] clear, ends;  // lane 0 has the last block, and speaks for all
  word_t [Lanes-1:0] mask;
  /* verilator lint_on UNUSEDSIGNAL */

  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic is_key, multiply;
    limbs_t element, sum, addend, power, factor_q;

    // The key is clamped, and a block gets a 1 above its last byte.
    assign element = to_limbs(is_key ? 130'(word_i[lane] & Clamp) : {2'b01, word_i[lane]});

    cp_hash #(
      .Bits($bits(limbs_t)), .Ways(Ways), .MultiplierClocks(multiplier_clocks(Serial)),
      .Lanes(Lanes), .Lane(lane)
    ) u_hash (
      .clk_i, .rst_i(rst), .start_i, .later_blocks_i(later_blocks_i[lane]), .valid_i(valid_i[lane]),
      .pop_o(pop_o[lane]), .word_i(word_i[lane]), .is_key_o(is_key), .element_i(element),
      .sum_o(sum), .addend_o(addend), .power_o(power), .multiply_o(multiply),
      .product_i(products[lane]), .top_product_i(products[Lanes-1]),
      .clear_o(clear[lane]), .closes_o(closes[lane]), .ends_o(ends[lane]), .mask_o(mask[lane])
    );

    always_ff @(posedge clk_i) for (int n = 0; n < Limbs; n++) factor_q[n] <= sum[n] + addend[n];

    cp_poly1305_multiplier #(.Serial(Serial)) u_multiplier (
      .clk_i, .valid_i(multiply), .a_i(factor_q), .b_i(power), .product_o(products[lane])
    );
  end

  if (Lanes == 1) begin : gen_one_lane
    assign {add, last, term} = {closes, ends, products};
  end else begin : gen_gather
    cp_poly1305_gather #(.Lanes(Lanes)) u_gather (
      .clk_i, .clear_i(clear[0]), .add_i(closes), .last_i(ends[0]), .terms_i(products),
      .done_o(last), .term_o(term)
    );
    assign add = last;
  end

  cp_poly1305_tag u_tag (
    .clk_i, .rst_i(rst), .clear_i(clear[0]), .add_i(add), .last_i(last), .term_i(term),
    .mask_i(mask[0]), .done_o, .tag_o
  );
endmodule
