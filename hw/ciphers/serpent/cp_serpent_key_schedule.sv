// Expands a key, splits each round key into the halves that cp_serpent_round adds, and says where
// they go. The first key in the order of use whitens the block; the others go to rounds 0 to 31.
// Key byte n is key_i[8n+7:8n].
//
// Timing: load_i samples the inputs, and may come at any time. ready_o falls in the next clock and
// rises key_clocks() after load_i, when cp_round_keys has taken the last key.
module cp_serpent_key_schedule
  import cp_serpent_math_pkg::*;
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
  output logic         whiten_o,  // whole_o is the whitening key
  output state_t       whole_o,
  output logic         write_o,
  output logic [4:0]   round_o,
  output half_t        early_o,
  output half_t        late_o
);
  logic decrypt_q, restarted, valid;
  state_t expanded;

  always_ff @(posedge clk_i) if (load_i) decrypt_q <= decrypt_i;
  assign decrypt_o = Decrypt && decrypt_q;

  cp_serpent_key_expansion u_expansion (
    .clk_i, .rst_i, .load_i, .key_i,
    .key_size_i(cp_common_pkg::built_key_size(KeySizes, key_size_i)),
    .restarted_o(restarted), .valid_o(valid), .round_key_o(expanded)
  );

  // Which of K0 to K32 comes next. Keys are four clocks apart, which leaves time to decode that.
  logic [5:0] number_q;
  logic [4:0] previous_q;  // number_q - 1, without a subtraction
  logic is_k32;
  logic eighth_q;          // it is a multiple of eight
  logic outer_q;           // it is K0 or K32
  logic whitens_q;         // it is K0 when encrypting, or K32 when decrypting

  assign is_k32 = number_q[5];

  always_ff @(posedge clk_i) begin
    if (restarted) number_q <= '0;
    else if (valid) number_q <= number_q + 1'b1;
    if (valid) previous_q <= number_q[4:0];

    eighth_q  <= number_q[2:0] == '0;
    outer_q   <= eighth_q && number_q[4:3] == '0;
    whitens_q <= outer_q && is_k32 == decrypt_o;
  end

  // K1 to K31 follow a linear transformation. Carried back through its second step, they can be
  // added inside it. Kn goes to round n - 1 when encrypting, and to round 31 - n when decrypting.
  logic swap_q;
  state_t key_q;

  always_ff @(posedge clk_i) begin
    key_q    <= outer_q ? expanded : unmix_even(expanded, '0);
    swap_q   <= decrypt_o && !outer_q;
    round_o  <= decrypt_o ? ~number_q[4:0] : previous_q;
    write_o  <= valid && !whitens_q;
    whiten_o <= valid && whitens_q;
  end
  assign whole_o = key_q;

  // An inverse round takes its two steps in the other order.
  assign early_o = swap_q ? {key_q[2], key_q[0]} : {key_q[3], key_q[1]};
  assign late_o  = swap_q ? {key_q[3], key_q[1]} : {key_q[2], key_q[0]};

  cp_key_ready #(.StoreClocks(3)) u_ready (
    .clk_i, .rst_i, .load_i, .expanded_i(valid && is_k32), .stored_o, .ready_o
  );
endmodule
