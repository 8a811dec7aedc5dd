// Runs one h function, a step a clock: first the 40 key words, while the RS code is worked out
// beside them, then the 256 entries of the S-boxes. For decryption the round keys are reversed and
// the whitening keys change places. Key byte n is key_i[8n+7:8n].
//
// Timing: load_i samples the inputs, and may come at any time. ready_o falls in the next clock and
// rises key_clocks() after load_i, which leaves fill_o time to pass from round to round.
module cp_twofish_key_schedule
  import cp_common_pkg::*;
  import cp_twofish_math_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,
  parameter bit         Decrypt  = 1'b1
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         load_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [255:0] key_i,        // unused past the largest size built
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [1:0]   key_size_i,
  input  logic         decrypt_i,
  output logic         stored_o,
  output logic         ready_o,
  output logic         decrypt_o,
  output logic [3:0]   whiten_o,     // one-hot: pair_o whitens the input (0, 1) or the output
  output logic         whitens_o,    // any bit of whiten_o is set
  output logic         write_o,      // pair_o is round_o's key
  output logic [3:0]   round_o,
  output pair_t        pair_o,
  output fill_t        fill_o,
  output pair_t        sbox_key_o    // of a 128-bit key, through mix_nibbles()
);
  localparam int ListWords = 2 + int'(largest_key_size(KeySizes));
  localparam int KeyWords = 40;
  localparam int Entries = 256;

  logic [64*ListWords-1:0] key_q;
  logic [1:0] size_q, size;
  logic decrypt_q;

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      key_q     <= (64 * ListWords)'(key_i);
      size_q    <= key_size_i;
      decrypt_q <= decrypt_i;
    end
  end
  assign size      = built_key_size(KeySizes, size_q);
  assign decrypt_o = Decrypt && decrypt_q;

  // The two phases of the expansion, which index the one-hot phase_q. It is zero outside them.
  // One count runs through both. The key words take 0 to 39, and the S-box entries go on from 40
  // to 255 and then from 0 to 39, so both phases end at the same count.
  localparam int MakingKeyWords = 0, MakingEntries = 1;
  localparam logic [7:0] LastCount = 8'(KeyWords - 1);

  logic [1:0] phase_q;
  logic [7:0] count_q;
  logic low_matches_q, phase_ends_q, restart;
  assign restart = rst_i || load_i;

  always_ff @(posedge clk_i) begin
    if (load_i) count_q <= '0;
    else if (phase_q != '0) count_q <= count_q + 1'b1;

    // phase_ends_q comes with LastCount. To keep each comparison to one LUT, the count's low four
    // bits are compared two clocks earlier, and its high four one clock earlier.
    low_matches_q <= count_q[3:0] == LastCount[3:0] - 4'd2;
    phase_ends_q  <= !load_i && low_matches_q && count_q[7:4] == LastCount[7:4];

    phase_q[MakingKeyWords] <= !rst_i && (load_i || (phase_q[MakingKeyWords] && !phase_ends_q));
    phase_q[MakingEntries] <=
        !restart && (phase_ends_q ? phase_q[MakingKeyWords] : phase_q[MakingEntries]);
  end

  cp_key_ready #(.StoreClocks(cp_twofish_pkg::key_clocks(0) - KeyWords - Entries - 1)) u_ready (
    .clk_i, .rst_i, .load_i, .expanded_i(phase_q[MakingEntries] && phase_ends_q),
    .stored_o, .ready_o
  );

  logic [ListWords-1:0][31:0] sbox_key;
  step_t next_step, step;
  word_t substituted;

  assign next_step =
      '{for_key: phase_q[MakingKeyWords], for_sbox: phase_q[MakingEntries], index: count_q};

  cp_twofish_rs_code #(.ListWords(ListWords)) u_rs_code (
    .clk_i, .run_i(phase_q[MakingKeyWords]), .index_i(count_q[5:0]), .key_i(256'(key_q)),
    .key_size_i(size), .sbox_key_o(sbox_key)
  );
  cp_twofish_key_layers #(.ListWords(ListWords)) u_layers (
    .clk_i, .key_size_i(size), .key_i(key_q), .sbox_key_i(sbox_key),
    .step_i(next_step), .step_o(step), .word_o(substituted)
  );

  assign fill_o     = '{write: step.for_sbox, address: step.index, entries: substituted};
  assign sbox_key_o = {mix_nibbles(sbox_key[1]), mix_nibbles(sbox_key[0])};

  // An odd step's result, with that of the even step before it, makes a pair of key words.
  word_t mixed, previous_q;
  pair_t spread;

  cp_twofish_mds u_mds (.clk_i, .word_i(substituted), .word_o(mixed));
  always_ff @(posedge clk_i) previous_q <= mixed;
  // The transform here has no key to add. CutKeyed is on all the same, because that register keeps
  // the adders apart from the long wires to the rounds.
  cp_twofish_pht #(.Slices(2), .CutSpread(1'b1), .CutKeyed(1'b1)) u_pht (
    .clk_i, .t0_i(previous_q), .t1_i(rotl(mixed, 8)), .key_i('0), .pair_o(spread)
  );
  assign pair_o = {rotl(spread[1], 9), spread[0]};

  // The matrix and the transform take six clocks. The pair's number is decoded in the last two,
  // with one 4-input LUT in each. Pairs 0 and 1 whiten the input, and 2 and 3 the output. Pair n + 4
  // goes to round n, or to round 15 - n when decrypting.
  logic paired, paired_q, whitens_q;
  logic [4:0] number;
  logic [3:0] number_q;

  cp_delay #(.Width(6), .Clocks(4)) u_place (
    .clk_i, .d_i({step.for_key && step.index[0], step.index[5:1]}), .q_o({paired, number})
  );

  always_ff @(posedge clk_i) begin
    paired_q  <= paired;
    number_q  <= number[3:0];
    whitens_q <= paired && number[4:2] == '0;

    whitens_o <= whitens_q;
    write_o   <= paired_q && !whitens_q;
    round_o   <= {number_q[3:2] - 2'd1, number_q[1:0]} ^ {4{decrypt_o}};
    whiten_o  <= 4'(whitens_q) << (number_q[1:0] ^ {decrypt_o, 1'b0});
  end
endmodule
