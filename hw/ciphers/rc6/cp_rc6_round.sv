// One RC6 round: cp_rc6_math_pkg's encrypt_round(), or with decrypt_i its decrypt_round(). Half 0
// is words A and B of the state, and half 1 is C and D. In each half the odd word makes a mask,
// the specification's t or u, and the even word, the target, becomes
//
//   encrypting   ((target ^ mask) <<< other half's mask) + late key
//   decrypting   ((target + early key) >>> other half's mask) ^ mask
//
// The key that a direction does not use must be zero. Words move on as in encryption. For
// decryption that leaves the halves exchanged after every other round, which the key schedule
// allows for, so no multiplexer is needed.
//
// Timing: state_o follows state_i by Stages clocks. The keys are read early_key_stage() and
// late_key_stage() clocks after state_i. decrypt_i is steady.
module cp_rc6_round
  import cp_rc6_math_pkg::*;
#(
  parameter int Stages  = 1,
  parameter bit Decrypt = 1'b1
) (
  input  logic   clk_i,
  input  logic   decrypt_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  pair_t  early_key_i,  // unused without Decrypt
  /* verilator lint_on UNUSEDSIGNAL */
  input  pair_t  late_key_i,
  input  state_t state_i,
  output state_t state_o
);
  localparam cuts_t Cut = cuts(Stages, Decrypt);
  localparam int SquareClocks = $countones({Cut.spare, Cut.multiplied, Cut.fetched, Cut.squared});
  localparam int RotateClocks = $countones({Cut.turned_1, Cut.turned_7, Cut.rotated});

  logic decrypt;
  word_t masks[2];
  assign decrypt = Decrypt && decrypt_i;

  for (genvar h = 0; h < 2; h++) begin : gen_half
    word_t square, mask, target, turned, rotated, unmasked, keyed, delivered, passed;

    cp_rc6_square #(
      .CutSpare(Cut.spare), .CutMultiplied(Cut.multiplied), .CutFetched(Cut.fetched),
      .CutSquared(Cut.squared)
    ) u_square (.clk_i, .x_i(state_i[2*h+1]), .square_o(square));
    assign mask     = rotate_left(square, 5);
    assign masks[h] = mask;

    cp_rc6_rotator #(.CutTurned1(Cut.turned_1), .CutTurned7(Cut.turned_7)) u_rotator (
      .clk_i, .right_i(decrypt), .amount_i(masks[1-h][4:0]),
      .word_i(target ^ (mask & {32{!decrypt}})), .word_o(turned)
    );
    cp_cut #(.Width(32), .On(Cut.rotated)) u_rotated (.clk_i, .d_i(turned), .q_o(rotated));

    if (Decrypt) begin : gen_both_ways
      localparam int Wait = early_key_stage(Stages);

      word_t waited, unkeyed, late_mask;
      cp_delay #(.Width(32), .Clocks(Wait)) u_waited (.clk_i, .d_i(state_i[2*h]), .q_o(waited));
      cp_rc6_adder #(.CutHalves(Cut.halves), .CutSum(1'b0)) u_unkeyed (
        .clk_i, .a_i(waited), .b_i(early_key_i[h]), .sum_o(unkeyed)
      );
      cp_delay #(.Width(32), .Clocks(SquareClocks - Wait - int'(Cut.halves))) u_target (
        .clk_i, .d_i(unkeyed), .q_o(target)
      );
      cp_delay #(.Width(32), .Clocks(RotateClocks)) u_mask (.clk_i, .d_i(mask), .q_o(late_mask));
      cp_cut #(.Width(32), .On(Cut.unmasked)) u_unmasked (
        .clk_i, .d_i(rotated ^ (late_mask & {32{decrypt}})), .q_o(unmasked)
      );
    end else begin : gen_forward
      cp_delay #(.Width(32), .Clocks(SquareClocks)) u_target (
        .clk_i, .d_i(state_i[2*h]), .q_o(target)
      );
      assign unmasked = rotated;
    end

    cp_rc6_adder #(.CutHalves(Cut.halves), .CutSum(Cut.keyed)) u_keyed (
      .clk_i, .a_i(late_key_i[h]), .b_i(unmasked), .sum_o(keyed)
    );
    cp_cut #(.Width(32), .On(Cut.delivered)) u_delivered (.clk_i, .d_i(keyed), .q_o(delivered));
    cp_delay #(.Width(32), .Clocks(Stages)) u_passed (.clk_i, .d_i(state_i[2*h+1]), .q_o(passed));
  end

  assign state_o = {
    gen_half[0].delivered, gen_half[1].passed, gen_half[1].delivered, gen_half[0].passed
  };
endmodule
