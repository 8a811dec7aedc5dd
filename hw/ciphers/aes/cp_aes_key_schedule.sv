// Expands a key and says where each word goes. The rounds of a short key are the last ones of the
// core's Rounds. For decryption the order is reversed and the inner keys pass InvMixColumns.
// Key byte n is key_i[8n+7:8n].
//
// Timing: load_i samples the inputs, and may come at any time. ready_o falls in the next clock and
// rises key_clocks() after load_i, when cp_round_keys has taken the last word.
module cp_aes_key_schedule
  import cp_aes_math_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,
  parameter bit         Decrypt  = 1'b1,
  parameter int         Rounds   = 14,
  parameter bit         Tower    = 1'b1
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
  output logic [3:0]   skip_o,    // rounds that this key size leaves out
  output logic [3:0]   whiten_o,  // one-hot column of the whitening key
  output logic [3:0]   write_o,   // or of round_o's key
  output logic [3:0]   round_o,
  output column_t      word_o
);
  // The rounds that a key size leaves out, plus `more`. It chooses among constants, so that no
  // adder is built.
  function automatic logic [3:0] skipped(logic [1:0] key_size, int more);
    skipped = '0;
    for (int n = 0; n < 3; n++) begin
      if (key_size == 2'(n)) skipped = 4'(Rounds - cp_aes_pkg::rounds(n) + more);
    end
  endfunction

  logic [1:0] asked_size, size_q, size;
  logic decrypt_q, expanding_q, produced, valid;
  column_t word;

  assign asked_size = cp_common_pkg::built_key_size(KeySizes, key_size_i);
  assign size       = $onehot(KeySizes) ? cp_common_pkg::largest_key_size(KeySizes) : size_q;
  assign decrypt_o  = Decrypt && decrypt_q;
  assign valid      = produced && expanding_q;

  cp_aes_key_expansion #(.Tower(Tower), .LongKeys(KeySizes != 3'b001)) u_expansion (
    .clk_i, .load_i, .key_i, .size_i(size), .run_i(expanding_q), .valid_o(produced), .word_o(word)
  );

  // Where the expansion stands. The first and the last round key are special: the one that is used
  // first whitens the block, and neither passes InvMixColumns.
  logic [3:0] column_q;  // one-hot
  logic first_key_q, last_key_q, last_key_is_next_q, key_done;
  assign key_done = produced && column_q[3];

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      size_q      <= asked_size;
      decrypt_q   <= decrypt_i;
      column_q    <= 4'd1;
      first_key_q <= 1'b1;
      last_key_q  <= 1'b0;
    end else begin
      if (produced) column_q <= {column_q[2:0], column_q[3]};
      if (key_done) {first_key_q, last_key_q} <= {1'b0, last_key_is_next_q};
    end
  end

  // starting_q is the first clock of expanding_q, and finishing_q the last. The words of the last
  // round key come in consecutive clocks, so the last is two clocks after its second word.
  logic starting_q, nearly_done_q, finishing_q;

  always_ff @(posedge clk_i) begin
    starting_q    <= load_i;
    nearly_done_q <= valid && column_q[1] && last_key_q;
    finishing_q   <= nearly_done_q && expanding_q && !load_i && !starting_q;
    expanding_q   <= !rst_i && (load_i || (expanding_q && !finishing_q));
  end

  // The round that will use this key. Encryption counts up, from just before its first round, and
  // decryption down. A key lasts four clocks or more, which is time to work out the next round.
  logic [3:0] round_now_q, round_next_q, round_q;

  always_ff @(posedge clk_i) begin
    if (starting_q) round_now_q <= decrypt_o ? 4'(Rounds - 1) : skipped(size, -1);
    else if (key_done) round_now_q <= round_next_q;
    round_next_q       <= round_now_q + (decrypt_o ? -4'd1 : 4'd1);
    last_key_is_next_q <= round_now_q == (decrypt_o ? skip_o : 4'(Rounds - 2));
    skip_o             <= skipped(size, 0);
    round_q            <= round_now_q;
  end

  // InvMixColumns takes two clocks, and the word's destination is delayed to match.
  column_t premixed_q;
  logic [3:0] write_q, whiten_q;
  logic whitens, mixes, mixes_q;
  assign whitens = decrypt_o ? last_key_q : first_key_q;
  assign mixes   = decrypt_o && !first_key_q && !last_key_q;

  always_ff @(posedge clk_i) begin
    premixed_q <= mixes ? premix(word) : word;
    mixes_q    <= mixes;
    write_q    <= column_q & {4{valid && !whitens}};
    whiten_q   <= column_q & {4{valid && whitens}};

    word_o   <= mixes_q ? mix_pairs(pairs(premixed_q)) ^ rotate_rows(premixed_q, 1) : premixed_q;
    write_o  <= write_q;
    whiten_o <= whiten_q;
    round_o  <= round_q;
  end

  cp_key_ready #(.StoreClocks(4)) u_ready (
    .clk_i, .rst_i, .load_i, .expanded_i(finishing_q), .stored_o, .ready_o
  );
endmodule
