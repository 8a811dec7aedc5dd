// cp_rc6_round against the plain round, in one direction, multipliers included.
//
// A SAT solver cannot show that two different 32-bit multipliers agree. So here the plain round's
// quadratic() is rc6_halves_pkg's, which has the round's own partial products.
module round_rc6
  import cp_rc6_math_pkg::*;
#(
  parameter int Stages     = 0,
  parameter bit Decrypt    = 1'b1,
  parameter bit Decrypting = 1'b0
) (
  input logic   clk_i,
  input pair_t  s_i,
  input state_t state_i
);
  pair_t early, late, early_key, late_key;
  state_t entering, plain, pipelined;

  if (Decrypt && Decrypting) begin : gen_decrypting
    // The plain round moves the words before it works on them, and the pipelined one afterwards.
    state_t result;
    assign entering = {state_i[2:0], state_i[3]};
    assign result   = decrypt_round(state_i, s_i);
    assign plain    = {result[0], result[3:1]};
    assign early    = {-s_i[1], -s_i[0]};
    assign late     = '0;
  end else begin : gen_encrypting
    assign entering = state_i;
    assign plain    = encrypt_round(state_i, s_i);
    assign early    = '0;
    assign late     = s_i;
  end

  formal_delay #(.Width(64), .Clocks(early_key_stage(Stages))) u_early_key (
    .clk_i, .d_i(early), .q_o(early_key)
  );
  formal_delay #(.Width(64), .Clocks(late_key_stage(Stages, Decrypt))) u_late_key (
    .clk_i, .d_i(late), .q_o(late_key)
  );
  cp_rc6_round #(.Stages(Stages), .Decrypt(Decrypt)) u_round (
    .clk_i, .decrypt_i(Decrypting), .early_key_i(early_key), .late_key_i(late_key),
    .state_i(entering), .state_o(pipelined)
  );

  round_matches #(.Stages(Stages)) u_check (.clk_i, .plain_i(plain), .pipelined_i(pipelined));
endmodule
