// Turns subkeys into what cp_3des_round adds, and says where each goes. Key byte n is
// key_i[8n+7:8n]; the outputs are in the bit order of cp_3des_math_pkg.
//
// The rounds keep the right half only with its subkey added. When it becomes the left half, those
// key bits are still on it, and are called its mask. This module keeps track of the mask on each
// half, and adds it to the next subkey that the half meets, where it cancels. The first subkey
// whitens the block. The last round gets zeros for a subkey, so only the left half's mask remains
// at the end: that is mask_o, from mask_is_final_o until the next load.
//
// Timing: load_i samples the inputs, and may come at any time. ready_o falls in the next clock and
// rises key_clocks() after load_i, when cp_round_keys has taken the last key.
module cp_3des_key_schedule
  import cp_3des_math_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b011,
  parameter bit         Decrypt  = 1'b1
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         load_i,
  input  logic [191:0] key_i,
  input  logic [1:0]   key_size_i,
  input  logic         decrypt_i,
  output logic         stored_o,
  output logic         ready_o,
  output half_t        mask_o,
  output logic         mask_is_final_o,  // for one clock
  output logic         whiten_o,         // word_o is the whitening key
  output logic         write_o,          // or round_o's
  output logic [5:0]   round_o,
  output expanded_t    word_o
);
  logic starting, valid, last;
  logic swaps;  // the round that adds this subkey swaps the halves, as all do but each DES's last
  expanded_t subkey;

  cp_3des_key_expansion #(.Decrypt(Decrypt)) u_expansion (
    .clk_i, .rst_i, .load_i, .key_i, .decrypt_i,
    .three_keys_i(cp_common_pkg::built_key_size(KeySizes, key_size_i) == 2'd1),
    .starting_o(starting), .valid_o(valid), .follows_o(swaps), .last_o(last), .subkey_o(subkey)
  );

  half_t left_mask_q, right_mask_q;
  logic [5:0] round_q;  // the round that adds this subkey; -1 for the whitening
  logic whitens_q;      // this is the first subkey

  always_ff @(posedge clk_i) begin
    if (starting) begin
      left_mask_q  <= '0;
      right_mask_q <= '0;
      round_q      <= '1;
      whitens_q    <= 1'b1;
    end else begin
      if (swaps) left_mask_q <= right_mask_q;
      if (valid) begin
        right_mask_q <= contract(subkey);
        round_q      <= round_q + 1'b1;
        whitens_q    <= 1'b0;
      end
    end

    word_o   <= subkey ^ expand(swaps ? left_mask_q : right_mask_q);
    round_o  <= round_q;
    write_o  <= valid && !whitens_q;
    whiten_o <= valid && whitens_q;

    mask_is_final_o <= valid && last;
  end
  assign mask_o = left_mask_q;

  cp_key_ready #(.StoreClocks(3)) u_ready (
    .clk_i, .rst_i, .load_i, .expanded_i(valid && last), .stored_o, .ready_o
  );
endmodule
