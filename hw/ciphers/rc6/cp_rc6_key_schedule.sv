// Expands a key and says where each word of S goes. Its 22 pairs are, in the order of use, the
// entry whitening, the 20 rounds and the exit whitening. For decryption that order is reversed and
// the words are negated, so that the data path only ever adds. Key byte n is key_i[8n+7:8n].
//
// Timing: load_i samples the inputs, and may come at any time. ready_o falls in the next clock and
// rises key_clocks() after load_i, when cp_round_keys has taken the last word.
module cp_rc6_key_schedule
  import cp_rc6_math_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,
  parameter bit         Decrypt  = 1'b1
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         load_i,
  input  logic [255:0] key_i,
  input  logic [1:0]   key_size_i,
  input  logic         decrypt_i,
  output logic         stored_o,
  output logic         ready_o,
  output logic         decrypt_o,
  output logic [1:0]   write_entry_o,  // one-hot half of the entry's key,
  output logic [1:0]   write_exit_o,   // of the exit's,
  output logic [1:0]   write_o,        // or of round_o's
  output logic [4:0]   round_o,
  output word_t        word_o
);
  localparam logic [4:0] LastPair = 5'd21;

  logic [1:0] size_q;
  logic [4:0] pair;
  logic decrypt_q, valid, last, odd;
  word_t word;

  always_ff @(posedge clk_i) if (load_i) {size_q, decrypt_q} <= {key_size_i, decrypt_i};
  assign decrypt_o = Decrypt && decrypt_q;

  cp_rc6_key_mixing u_mixing (
    .clk_i, .rst_i, .load_i, .key_i,
    .loaded_size_i(cp_common_pkg::built_key_size(KeySizes, size_q)),
    .valid_o(valid), .last_o(last), .index_o({pair, odd}), .word_o(word)
  );

  // For decryption the word is negated, as its complement plus one. That takes two clocks, in which
  // the word's destination is worked out.
  cp_rc6_adder u_negated (
    .clk_i, .a_i(word ^ {32{decrypt_o}}), .b_i(32'(decrypt_o)), .sum_o(word_o)
  );

  // A pair's even word goes to half 0 of a round, and its odd word to half 1. But when decrypting,
  // cp_rc6_round leaves the halves exchanged after every other round, so the words of the odd
  // rounds change places too. So do those of the exit, where half 0 holds D and half 1 holds B.
  logic valid_q, exchanged_q, enters_q, exits_q;
  logic [1:0] half;
  assign half = valid_q ? 2'b01 << (odd ^ exchanged_q) : '0;

  always_ff @(posedge clk_i) begin
    valid_q     <= valid;
    exchanged_q <= decrypt_o && (pair == '0 || (pair[0] && pair != LastPair));
    enters_q    <= pair == (decrypt_o ? LastPair : '0);
    exits_q     <= pair == (decrypt_o ? '0 : LastPair);

    write_entry_o <= enters_q ? half : '0;
    write_exit_o  <= exits_q ? half : '0;
    write_o       <= enters_q || exits_q ? '0 : half;
    // The round is pair - 1, or 20 - pair when decrypting. As ~pair + 21, both share one adder.
    round_o       <= (decrypt_o ? ~pair : pair) + (decrypt_o ? LastPair : '1);
  end

  cp_key_ready #(.StoreClocks(4)) u_ready (
    .clk_i, .rst_i, .load_i, .expanded_i(last), .stored_o, .ready_o
  );
endmodule
