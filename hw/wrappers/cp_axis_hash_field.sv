// The arithmetic of cp_axis_hash, from the card's multipliers: it works out (sum + addend) * power,
// and adds the closing products and the mask up to the tag.
//
// Timing, where P is the multiplier's clocks. done_o comes a fixed time after ends_i, and tag_o
// then stays until clear_i. mask_i is steady meanwhile.
//
//   clock                      0   1   ..  1+P
//   sum_i, addend_i, power_i   A   .       .
//   multiply_i                 .   1       .
//   product_o, closes_i        .   .       A
module cp_axis_hash_field
  import cp_hash_pkg::*;
  import cp_poly1305_pkg::*;
#(
  parameter  bit IsGcm  = 1'b1,
  parameter  bit Serial = 1'b0,  // Poly1305's small multiplier
  localparam int Bits   = IsGcm ? WordBits : $bits(limbs_t)
) (
  input  logic            clk_i,
  input  word_t           key_i,  // key_o and block_o are these words as numbers
  output logic [Bits-1:0] key_o,
  input  word_t           block_i,
  output logic [Bits-1:0] block_o,

  /* verilator lint_off UNUSEDSIGNAL */
  input  logic            rst_i,  // GHASH needs neither
  input  logic            multiply_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [Bits-1:0] sum_i,
  input  logic [Bits-1:0] addend_i,
  input  logic [Bits-1:0] power_i,
  output logic [Bits-1:0] product_o,

  input  logic            clear_i,
  input  logic            closes_i,
  input  logic            ends_i,
  input  word_t           mask_i,
  output logic            done_o,
  output word_t           tag_o
);
  if (IsGcm) begin : gen_ghash
    word_t factor_q, power_q, total_q;

    assign {key_o, block_o} = {key_i, block_i};
    assign tag_o            = total_q ^ mask_i;

    cp_ghash_multiplier u_multiplier (.clk_i, .a_i(factor_q), .b_i(power_q), .product_o);

    always_ff @(posedge clk_i) begin
      {factor_q, power_q, done_o} <= {sum_i ^ addend_i, power_i, ends_i};
      if (clear_i || closes_i) total_q <= clear_i ? '0 : total_q ^ product_o;
    end
  end else begin : gen_poly1305
    localparam word_t Clamp = 128'h0ffffffc_0ffffffc_0ffffffc_0fffffff;

    limbs_t sum, addend, factor_q;

    // The key is clamped, and a block gets a 1 above its last byte.
    assign key_o         = to_limbs(130'(key_i & Clamp));
    assign block_o       = to_limbs({2'b01, block_i});
    assign {sum, addend} = {sum_i, addend_i};

    always_ff @(posedge clk_i) for (int n = 0; n < Limbs; n++) factor_q[n] <= sum[n] + addend[n];

    cp_poly1305_multiplier #(.Serial(Serial)) u_multiplier (
      .clk_i, .valid_i(multiply_i), .a_i(factor_q), .b_i(power_i), .product_o
    );
    cp_poly1305_tag u_tag (
      .clk_i, .rst_i, .clear_i, .add_i(closes_i), .last_i(ends_i), .term_i(product_o), .mask_i,
      .done_o, .tag_o
    );
  end
endmodule
