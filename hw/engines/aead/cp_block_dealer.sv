// Deals the blocks of a message out to the lanes of a hash, which each have a FIFO of their own.
//
// A word's blocks cannot just stay in their lanes, because the associated data and the payload may
// each end in the middle of a word. They are dealt as if from the message's end: a block with n
// more behind it goes to lane n % Lanes. That is the order which cp_hash's lanes expect.
//
// The first word after start_i holds the hash's key and mask, and every lane gets both in turn.
//
// Timing: later_blocks_i is steady from the clock before start_i, and later_blocks_o follows it by
// a clock. No word is in here at start_i, and none comes in the clock after the first.
//
//   clock               0   1   2   3   ..  n  n+1 n+2
//   present_i, word_i   K,M .   .   .       B   .   .
//   push_o, block_o     .   .   K   M       .   .   B
module cp_block_dealer
  import cp_hash_pkg::*;
#(
  parameter int Lanes   = 4,  // 2 or 4
  parameter int KeyLane = 0   // where the key lies in the first word; the mask is in the next lane
) (
  input  logic                     clk_i,
  input  logic                     rst_i,
  input  logic                     start_i,
  input  block_count_t             later_blocks_i,  // the message's blocks, less one
  output block_count_t [Lanes-1:0] later_blocks_o,  // the same for each lane that gets any
  input  logic [Lanes-1:0]         present_i,       // the word's blocks, from lane 0 with no gap
  input  word_t [Lanes-1:0]        word_i,
  output logic [Lanes-1:0]         push_o,
  output word_t [Lanes-1:0]        block_o
);
  localparam int LaneBits = $clog2(Lanes);
  typedef logic [LaneBits-1:0] lane_t;

  logic awaits_key_q, deals_key, deals_mask_q;
  lane_t next_lane_q;  // for the next word's first block
  word_t [Lanes-1:0] word_q;

  assign deals_key = awaits_key_q && present_i[0];

  always_ff @(posedge clk_i) begin
    deals_mask_q <= deals_key;
    if (rst_i || start_i) begin
      awaits_key_q <= 1'b1;
      next_lane_q  <= lane_t'(later_blocks_i);
    end else if (awaits_key_q) begin
      awaits_key_q <= !present_i[0];
    end else begin
      next_lane_q <= next_lane_q - lane_t'($countones(present_i));
    end
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    lane_t source;
    logic push_q;

    // The mask follows the key through the key's lane.
    if (lane == KeyLane) begin : gen_key_then_mask
      cp_select_reg #(.Width(WordBits)) u_word (
        .clk_i, .pick_i(deals_key), .picked_i(word_q[lane+1]), .else_i(word_i[lane]),
        .q_o(word_q[lane])
      );
    end else begin : gen_plain
      always_ff @(posedge clk_i) word_q[lane] <= word_i[lane];
    end

    assign source = awaits_key_q || deals_mask_q ? lane_t'(KeyLane) : next_lane_q - lane_t'(lane);

    always_ff @(posedge clk_i) begin
      later_blocks_o[lane] <= (later_blocks_i - block_count_t'(lane)) >> LaneBits;
      push_q               <= deals_mask_q || present_i[source];
      push_o[lane]         <= push_q;
    end

    for (genvar low = 0; low < WordBits; low += cp_prim_pkg::ColumnBits) begin : gen_column
      lane_t from;
      cp_copy #(.Width(LaneBits)) u_from (.clk_i, .d_i(source), .q_o(from));
      always_ff @(posedge clk_i) begin
        block_o[lane][low+:cp_prim_pkg::ColumnBits] <= word_q[from][low+:cp_prim_pkg::ColumnBits];
      end
    end
  end
endmodule
