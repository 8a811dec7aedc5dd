// Adds up the closing products of several lanes, up to 16 in each, to one term for cp_poly1305_tag.
// That module's total has no room for so many by itself.
//
// Timing: last_i comes with the last add_i of any lane. done_o pulses four clocks later, and term_o
// then stays until clear_i. Its limbs are under 2^13 + 2^9.
module cp_poly1305_gather
  import cp_poly1305_pkg::*;
#(
  parameter int Lanes = 4  // 2 or 4
) (
  input  logic               clk_i,
  input  logic               clear_i,
  input  logic [Lanes-1:0]   add_i,
  input  logic               last_i,
  input  limbs_t [Lanes-1:0] terms_i,
  output logic               done_o,
  output limbs_t             term_o
);
  // A term's limbs are under 2^13 + 16. So 16 of them are just over 2^17, and 64 just over 2^19.
  typedef logic [17:0] total_t;
  typedef logic [19:0] sum_t;

  sum_t [Limbs-1:0] sum_q;

  cp_delay #(.Clocks(4)) u_done (.clk_i, .d_i(last_i), .q_o(done_o));

  for (genvar k = 0; k < Limbs; k++) begin : gen_limb
    total_t [Lanes-1:0] total_q;
    sum_t [1:0] half_q;
    logic [LimbRoom-1:0] carry;

    // Whatever leaves the top limb comes in at the bottom, times 5.
    assign carry = LimbRoom'(sum_q[(k+Limbs-1)%Limbs] >> LimbBits);

    always_ff @(posedge clk_i) begin
      for (int lane = 0; lane < Lanes; lane++) begin
        if (clear_i) total_q[lane] <= '0;
        else if (add_i[lane]) total_q[lane] <= total_q[lane] + total_t'(terms_i[lane][k]);
      end
      for (int n = 0; n < 2; n++) begin
        half_q[n] <= sum_t'(total_q[n]) + (Lanes > 2 ? sum_t'(total_q[Lanes-1-n]) : '0);
      end
      sum_q[k]  <= half_q[0] + half_q[1];
      term_o[k] <= LimbRoom'(sum_q[k][LimbBits-1:0]) + (k == 0 ? (carry << 2) + carry : carry);
    end
  end
endmodule
