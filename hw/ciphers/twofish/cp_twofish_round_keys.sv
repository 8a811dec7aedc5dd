// The round keys, staggered as the adders want them: one cp_round_keys for each slice.
// Word n of a pair is K[2r + 8 + n], and rounds count in the order of use.
//
// Timing: slice n of key_o[r] belongs to the block that is KeyStage + n clocks into built round r.
// A write shows within three clocks.
module cp_twofish_round_keys
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
  import cp_twofish_math_pkg::*;
#(
  parameter  int Rounds   = 16,
  parameter  int Unroll   = Rounds,
  parameter  int Stages   = 1,
  parameter  int KeyStage = 0,
  parameter  int Slices   = 1,
  parameter  int Slots    = 1,
  localparam int Places   = ring_places(Unroll, Stages),
  localparam int TagBits  = tag_bits(ring_passes(Rounds, Unroll), Slots)
) (
  input  logic                           clk_i,
  input  logic                           write_i,
  input  logic [3:0]                     round_i,
  input  pair_t                          pair_i,
  input  logic [Places-1:0][TagBits-1:0] pass_i,
  input  store_t                         store_i,
  output pair_t                          key_o[Unroll]
);
  for (genvar n = 0; n < Slices; n++) begin : gen_slice
    localparam int Low = slice_start(n, Slices);
    localparam int Bits = slice_start(n + 1, Slices) - Low;

    logic [2*Bits-1:0] stored[Unroll];

    cp_round_keys #(
      .WordBits(2 * Bits), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .KeyStage(KeyStage + n), .Slots(Slots)
    ) u_keys (
      .clk_i, .write_i, .round_i, .word_i({pair_i[1][Low+:Bits], pair_i[0][Low+:Bits]}), .pass_i,
      .store_i, .key_o(stored)
    );

    for (genvar r = 0; r < Unroll; r++) begin : gen_round
      assign key_o[r][0][Low+:Bits] = stored[r][0+:Bits];
      assign key_o[r][1][Low+:Bits] = stored[r][Bits+:Bits];
    end
  end
endmodule
