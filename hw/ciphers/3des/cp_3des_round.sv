// One DES round, from the inputs of its S-boxes to those of the next round's, so that the Feistel
// sum and the next key addition share a LUT. key_i is the next subkey plus the mask that it has to
// cancel, from cp_3des_key_schedule. cp_3des_math_pkg has the plain des_round(), and its state_t
// gives the bit order.
//
// Timing: state_o follows state_i by Stages clocks. key_i and last_i are read key_stage() clocks
// after state_i. last_i marks the sixteenth round of a DES, which does not swap the halves.
module cp_3des_round
  import cp_3des_math_pkg::*;
#(
  parameter int Stages = 1
) (
  input  logic      clk_i,
  input  logic      last_i,
  input  expanded_t key_i,
  input  state_t    state_i,
  output state_t    state_o
);
  localparam cuts_t Cut = cuts(Stages);

  half_t f_d, f, left, right, sum, next_left;
  expanded_t keyed_d, next_right;

  cp_3des_sboxes u_sboxes (.keyed_i(state_i.right), .permuted_o(f_d));

  cp_cut #(.Width(32), .On(Cut.substituted)) u_substituted (.clk_i, .d_i(f_d), .q_o(f));
  cp_cut #(.Width(32), .On(Cut.substituted)) u_left (.clk_i, .d_i(state_i.left), .q_o(left));
  cp_cut #(.Width(32), .On(Cut.substituted)) u_right (
    .clk_i, .d_i(contract(state_i.right)), .q_o(right)
  );

  // keyed_d could be made from `sum`, but that would cost a level and 16 LUTs. So each of its 48
  // bits adds left and f again.
  assign sum     = left ^ f;
  assign keyed_d = last_i ? expand(right) ^ key_i : (expand(left) ^ key_i) ^ expand(f);

  cp_cut #(.Width(48), .On(Cut.keyed)) u_keyed (.clk_i, .d_i(keyed_d), .q_o(next_right));

  // At two stages a half waits in three registers in a row. As a shift register they would be
  // slower, and add 32 LUTs to the round's 80. Vivado reads the attributes on the signal, and
  // Yosys the one on the process.
  if (Cut.keyed) begin : gen_left_register
    (* shreg_extract = "no", keep = "true" *) half_t left_q;
    (* keep *) always_ff @(posedge clk_i) left_q <= last_i ? sum : right;
    assign next_left = left_q;
  end else begin : gen_left_wire
    assign next_left = last_i ? sum : right;
  end

  cp_cut #(.Width($bits(state_t)), .On(Cut.delivered)) u_delivered (
    .clk_i, .d_i(state_t'{left: next_left, right: next_right}), .q_o(state_o)
  );
endmodule
