// The control and the storage of a polynomial hash: the sum of the blocks times falling powers of
// the key, down to the first power. Its parent, cp_poly1305 or cp_ghash, does the arithmetic.
//
// Horner's rule, sum = (sum + block) * key, would leave a pipelined multiplier idle while it waits
// for its own product. So the blocks are dealt out in turn to Ways sums. Each sum is multiplied by
// the key to the power Ways, except at its last block, which takes the power that is left: one more
// than the blocks still to come. Those closing products add up to the hash.
//
// The table of powers is made for each message. Each round doubles it, by multiplying every entry
// by the highest so far.
//
// A wide hash has one of these for each of its Lanes, and lane l gets the blocks that have l,
// l + Lanes, l + 2 Lanes and so on behind them. So row n of its table is the key to the power
// n Lanes + l + 1, and its sums are multiplied by the highest power in the top lane's table. All
// lanes get the key and the mask in the same clocks, and make their tables in step.
//
// Timing: after start_i come the key K, the mask M, and later_blocks_i + 1 blocks. A word moves in
// each clock with both valid_i and pop_o. pop_o is low while the powers are made, and with one way
// also while each block is in the multiplier. P stands for MultiplierClocks.
//
//   clock                       0   1   2   3   4   ..  n  n+1 n+2 n+3 n+4 ..  n+4+P
//   start_i                     1   .   .   .   .
//   valid_i and pop_o           .   1   1   .   .       1   .   .   .   .
//   word_i, element_i           .   .   .   K   M       .   .   B   .   .
//   sum_o, addend_o, power_o                            .   .   .   B   .
//   multiply_o                                          .   .   .   .   1
//   product_i, closes_o, ends_o                                                  B
//
// A long reset with no secret on word_i erases it.
module cp_hash
  import cp_hash_pkg::*;
#(
  parameter int Bits             = WordBits,  // of a number in the hash's field
  parameter int Ways             = 16,        // 1 or 16
  parameter int MultiplierClocks = 6,         // at most 12 with 16 ways
  parameter int Lanes            = 1,         // 1, or with 16 ways 2 or 4
  parameter int Lane             = 0
) (
  input  logic            clk_i,
  input  logic            rst_i,
  input  logic            start_i,
  input  block_count_t    later_blocks_i,
  input  logic            valid_i,
  output logic            pop_o,
  input  word_t           word_i,

  output logic            is_key_o,   // word_i is the key
  input  logic [Bits-1:0] element_i,  // word_i as a number

  // The parent works out (sum_o + addend_o) * power_o.
  output logic [Bits-1:0] sum_o,
  output logic [Bits-1:0] addend_o,
  output logic [Bits-1:0] power_o,
  output logic            multiply_o,
  input  logic [Bits-1:0] product_i,
  input  logic [Bits-1:0] top_product_i,  // the top lane's product_i

  // And it adds up the tag.
  output logic            clear_o,   // a message is starting
  output logic            closes_o,  // product_i is one of the tag's terms
  output logic            ends_o,    // and the last of them
  output word_t           mask_o
);
  localparam int Rows = Ways > 1 ? Ways : 2;
  localparam int LapClocks = MultiplierClocks + 4;  // from reading a sum until it may be read again
  typedef logic [$clog2(Rows)-1:0] row_t;
  localparam row_t LastRow = row_t'(Ways - 1);

  // The power that takes a sum on to its next block. With lanes it needs a row of its own.
  localparam int PowerRows = Lanes > 1 ? 2 * Rows : Rows;
  typedef logic [$clog2(PowerRows)-1:0] power_row_t;
  localparam power_row_t StrideRow = Lanes > 1 ? power_row_t'(Ways) : power_row_t'(LastRow);

  // What the next word is. state_q has one bit for each.
  typedef enum logic [1:0] {
    Key,
    Mask,
    Blocks
  } state_e;
  typedef logic [Blocks:0] states_t;

  states_t state_d, state_q;
  logic popped, pops_key, pops_mask, pops_block, next_block_may_come, powers_done;

  function automatic states_t move(state_e from, state_e to, logic condition);
    return states_t'(state_q[from] && condition) << to;
  endfunction

  always_comb begin
    state_d = move(Key,    Key,    !popped)
            | move(Key,    Mask,   popped)
            | move(Mask,   Mask,   !popped)
            | move(Mask,   Blocks, popped)
            | move(Blocks, Blocks, 1'b1);
  end

  assign popped     = pop_o && valid_i;
  assign pops_key   = popped && state_q[Key];
  assign pops_mask  = popped && state_q[Mask];
  assign pops_block = popped && state_q[Blocks];

  // A lone sum must come back from the multiplier before the next block can be added to it.
  cp_valid_delay #(.Clocks(Ways > 1 ? 0 : LapClocks - 1)) u_lap (
    .clk_i, .rst_i, .d_i(pops_block), .q_o(next_block_may_come)
  );

  // These describe the block that was popped in the last clock.
  logic block_q;  // there was one
  logic closing_q;  // it is the last of its sum
  logic lapped_q;  // it is not the first of its sum
  row_t turn_q;  // which sum it joins
  row_t later_low_q;  // if it is closing, how many blocks follow it
  block_count_t later_q;

  always_ff @(posedge clk_i) begin
    pop_o <= !rst_i
        && (start_i || powers_done || next_block_may_come || (pop_o && !pops_mask && !pops_block));
    block_q     <= pops_block;
    closing_q   <= later_q >> $clog2(Ways) == '0;
    later_low_q <= row_t'(later_q);

    // With one way there are idle clocks between blocks. The count then steps a clock late, which
    // keeps its many flip-flops off the handshake.
    if (rst_i || start_i) later_q <= later_blocks_i;
    else if (Ways > 1 ? pops_block : block_q) later_q <= later_q - 1'b1;

    if (rst_i || start_i) begin
      state_q  <= states_t'(1) << Key;
      turn_q   <= '0;
      lapped_q <= 1'b0;
    end else begin
      state_q <= state_d;
      if (block_q) begin
        turn_q   <= (turn_q + 1'b1) & LastRow;
        lapped_q <= lapped_q || turn_q == LastRow;
      end
    end
  end

  // What a product is for. This travels beside it through the multiplier.
  typedef struct packed {
    logic valid;
    logic is_power;  // else it is a sum
    logic closing;   // a sum's last product
    logic last;      // of its round of doubling, or of the message
    row_t row;       // where it is stored
  } purpose_t;

  purpose_t asked, made;

  // Making the table of powers, which starts with the key in row 0. The rounds fill row 1, rows 2
  // and 3, rows 4 to 7, and rows 8 to 15.
  //
  // Before those comes a round for each bit of the lane's number, which multiplies row 0 by the key
  // and then by its square. Where that bit is clear the product goes to row 1, and is overwritten.
  localparam int LaneBits = $clog2(Lanes);

  logic takes_mask, first_round, doubling_q, round_ends, made_highest, round_done_q;
  logic spreading, raises_row_0;
  logic [LaneBits:0] lane_bit_q;  // one-hot, and on top once those first rounds are over
  row_t new_row_q, factor_row_q;
  power_row_t power_row;

  cp_delay #(.Clocks(2)) u_mask (.clk_i, .d_i(rst_i || pops_mask), .q_o(takes_mask));

  assign first_round  = takes_mask && !rst_i && state_q[Blocks];
  assign round_ends   = (new_row_q >> 1 & ~new_row_q) == '0;  // at rows 1, 3, 7 and 15
  assign made_highest = made.valid && made.is_power && made.last;
  assign powers_done  = Ways > 1 ? round_done_q && new_row_q == '0 : first_round;
  assign spreading    = Lanes > 1 && !lane_bit_q[LaneBits];
  assign raises_row_0 = (lane_bit_q & (LaneBits + 1)'(Lane)) != '0;

  always_ff @(posedge clk_i) begin
    round_done_q <= made_highest;
    if (rst_i || Ways == 1) doubling_q <= 1'b0;
    else doubling_q <= first_round || (round_done_q && !powers_done) || (doubling_q && !round_ends);
    if (!state_q[Blocks]) begin
      new_row_q  <= 1;
      lane_bit_q <= 1;
    end else if (doubling_q) begin
      if (spreading) lane_bit_q <= lane_bit_q << 1;
      else new_row_q <= new_row_q + 1'b1;
    end
    factor_row_q <= doubling_q ? factor_row_q + 1'b1 : '0;
  end

  always_comb begin
    if (doubling_q) begin
      asked = '{
          valid: 1'b1,
          is_power: 1'b1,
          closing: 1'b0,
          last: round_ends,
          row: raises_row_0 ? '0 : new_row_q
      };
      power_row = power_row_t'(factor_row_q);
    end else begin
      asked = '{
          valid: block_q,
          is_power: 1'b0,
          closing: closing_q,
          last: closing_q && later_low_q == '0,
          row: turn_q
      };
      power_row = closing_q ? power_row_t'(later_low_q) : StrideRow;
    end
  end

  cp_delay #(.Width($bits(purpose_t)), .Clocks(3 + MultiplierClocks)) u_purpose (
    .clk_i, .d_i(asked), .q_o(made)
  );
  cp_delay #(.Clocks(3)) u_multiply (.clk_i, .d_i(rst_i || asked.valid), .q_o(multiply_o));

  // The operands. While the powers are made, the sum is zero and the addend is the highest power.
  logic key_q, takes_word_q, adds_sum_q, adds_sum, stores_addend;
  power_row_t addend_row;
  logic [Bits-1:0] stored_sum;

  always_ff @(posedge clk_i) begin
    key_q        <= pops_key;
    is_key_o     <= key_q;
    takes_word_q <= rst_i || key_q || block_q;
    adds_sum_q   <= block_q && lapped_q;

    if (takes_word_q) addend_o <= element_i;
    else if (Ways > 1 && made_highest) addend_o <= top_product_i;
    if (takes_mask) mask_o <= word_i;
  end

  cp_copy u_adds_sum (.clk_i, .d_i(adds_sum_q), .q_o(adds_sum));
  assign sum_o = adds_sum ? stored_sum : '0;

  // The table gets the key from the addend, and with lanes the highest power after each round too.
  cp_delay #(.Clocks(1)) u_stores_addend (
    .clk_i, .d_i(rst_i || is_key_o || (Lanes > 1 && made_highest)), .q_o(stores_addend)
  );
  assign addend_row = Lanes > 1 && round_done_q ? StrideRow : '0;

  cp_erasable_ram #(.Width(Bits), .Depth(PowerRows)) u_powers (
    .write_clk_i(clk_i), .erase_i(rst_i), .write_i(stores_addend || (made.valid && made.is_power)),
    .write_address_i(stores_addend ? addend_row : power_row_t'(made.row)),
    .data_i(stores_addend || Ways == 1 ? addend_o : product_i),
    .read_clk_i(clk_i), .read_address_i(power_row), .data_o(power_o)
  );
  // Powers land here too, but do no harm: a sum's first block does not read its row.
  cp_erasable_ram #(.Width(Bits), .Depth(Rows)) u_sums (
    .write_clk_i(clk_i), .erase_i(rst_i), .write_i(made.valid), .write_address_i(made.row),
    .data_i(product_i), .read_clk_i(clk_i), .read_address_i(turn_q), .data_o(stored_sum)
  );

  cp_copy u_clear (.clk_i, .d_i(rst_i || !state_q[Blocks]), .q_o(clear_o));
  assign closes_o = made.valid && made.closing;
  assign ends_o   = closes_o && made.last;

  if (Ways != 1 && (Ways != 16 || LapClocks > Ways)) begin : gen_check_ways
    $fatal(1, "cp_hash: Ways must be 1, or 16 with a multiplier of at most 12 clocks");
  end else if (Lanes != 1 && (Ways == 1 || !(Lanes inside {2, 4}))) begin : gen_check_lanes
    $fatal(1, "cp_hash: Lanes must be 1, or with 16 ways 2 or 4");
  end

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      one_state : assert ($countones(state_q) == 1);
      no_block_before_the_powers : assert (!(doubling_q && block_q));
      starts_with_an_empty_multiplier : assert (!start_i || !(asked.valid || made.valid));
    end
  end
`endif
endmodule
