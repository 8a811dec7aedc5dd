// One Twofish round with its swap of halves: cp_twofish_math_pkg's encrypt_round(), or with
// decrypt_i its decrypt_round(). The S-boxes are RAMs written by fill_i or, where cuts() says so,
// computed from sbox_key_i.
//
// Bit order: word n of the state is R[n].
// Timing: state_o follows state_i by Stages clocks. Slice n of key_i is read key_stage() + n
// clocks after state_i. Each word of sbox_key_i is read its sbox_key_stage() after state_i.
// decrypt_i is steady.
module cp_twofish_round
  import cp_slots_pkg::*;
  import cp_twofish_math_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,
  parameter int         Stages   = 1,
  /* verilator lint_off UNUSEDPARAM */
  parameter int         Slots    = 1  // unused by computed S-boxes
  /* verilator lint_on UNUSEDPARAM */
) (
  input  logic   clk_i,
  input  logic   decrypt_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  fill_t  fill_i,      // each kind of S-box uses one of these two
  input  pair_t  sbox_key_i,  // word n is for layer n, and has passed mix_nibbles()
  /* verilator lint_on UNUSEDSIGNAL */
  input  pair_t  key_i,
  input  state_t state_i,
  output state_t state_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  slot_t  fill_slot_i = '0,  // these two are for RAMs with several slots
  input  slot_t  slot_i      = '0   // comes with state_i
  /* verilator lint_on UNUSEDSIGNAL */
);
  localparam cuts_t Cut = cuts(Stages, KeySizes);

  for (genvar n = 0; n < 2; n++) begin : gen_g
    word_t word, substituted, mixed;
    assign word = n == 0 ? state_i[0] : rotl(state_i[1], 8);

    if (Cut.computed) begin : gen_computed
      word_t first, second;
      cp_twofish_q_layer #(.Layer(2), .CutFirst(Cut.entered[2])) u_first (
        .clk_i, .mixed_key_i('0), .word_i(word), .word_o(first)
      );
      cp_twofish_q_layer #(.Layer(1), .CutFirst(Cut.entered[1])) u_second (
        .clk_i, .mixed_key_i(sbox_key_i[1]), .word_i(first), .word_o(second)
      );
      cp_twofish_q_layer #(.Layer(0), .CutFirst(Cut.entered[0])) u_third (
        .clk_i, .mixed_key_i(sbox_key_i[0]), .word_i(second), .word_o(substituted)
      );
    end else if (Slots > 1) begin : gen_stored_by_slot
      cp_twofish_slot_rams #(
        .CutAddressed(Cut.addressed), .CutSubstituted(Cut.substituted), .Slots(Slots)
      ) u_rams (
        .clk_i, .fill_i, .fill_slot_i, .slot_i, .word_i(word), .word_o(substituted)
      );
    end else begin : gen_stored
      cp_twofish_sbox_rams #(
        .CutAddressed(Cut.addressed), .CutSubstituted(Cut.substituted)
      ) u_rams (
        .clk_i, .fill_i, .word_i(word), .word_o(substituted)
      );
    end

    cp_twofish_mds #(.CutSummed(Cut.summed), .CutScaled(Cut.scaled), .CutMixed(Cut.mixed)) u_mds (
      .clk_i, .word_i(substituted), .word_o(mixed)
    );
  end

  pair_t f, target, crossed;

  cp_twofish_pht #(
    .Slices(int'(Cut.slices)), .CutSpread(Cut.spread), .CutCarried(Cut.carried),
    .CutKeyed(Cut.keyed)
  ) u_pht (.clk_i, .t0_i(gen_g[0].mixed), .t1_i(gen_g[1].mixed), .key_i, .pair_o(f));

  // One round's u_source runs straight into the next one's u_target: a single shift register.
  cp_delay #(.Width(64), .Clocks(Stages)) u_source (.clk_i, .d_i(state_i[1:0]), .q_o(state_o[3:2]));
  cp_delay #(.Width(64), .Clocks(Stages - int'(Cut.crossed))) u_target (
    .clk_i, .d_i(state_i[3:2]), .q_o(target)
  );

  assign crossed[0] = decrypt_i ? rotl(target[0], 1) ^ f[0] : rotr(target[0] ^ f[0], 1);
  assign crossed[1] = decrypt_i ? rotr(target[1] ^ f[1], 1) : rotl(target[1], 1) ^ f[1];
  cp_cut #(.Width(64), .On(Cut.crossed)) u_crossed (.clk_i, .d_i(crossed), .q_o(state_o[1:0]));
endmodule
