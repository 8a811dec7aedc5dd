// Remembers which key slot each job uses, from when it is taken until it is released. Jobs are
// released in their order, and no more than Jobs may be under way. It holds no secret.
//
// Timing: slot_i comes with take_i. Both outputs follow asked_i by two clocks, and a take or a
// release by three.
module cp_slot_users #(
  parameter int SlotBits = 5,
  parameter int Jobs     = 32
) (
  input  logic                clk_i,
  input  logic                rst_i,
  input  logic                take_i,
  input  logic                has_key_i,  // a blank job uses no slot
  input  logic [SlotBits-1:0] slot_i,
  input  logic                release_i,

  input  logic [SlotBits-1:0] asked_i,
  output logic                asked_in_use_o,
  output logic                any_in_use_o
);
  // The jobs lie in a ring. Every place is compared at once, so they are registers and not a RAM.
  logic [Jobs-1:0] next_q, oldest_q;  // one-hot
  logic [Jobs-1:0] has_key_q, uses_asked_q;
  logic [Jobs-1:0][SlotBits-1:0] slots_q;
  logic any_q;

  always_ff @(posedge clk_i) begin
    for (int n = 0; n < Jobs; n++) begin
      if (rst_i || (take_i && next_q[n])) slots_q[n] <= slot_i;
      uses_asked_q[n] <= has_key_q[n] && slots_q[n] == asked_i;
    end
    asked_in_use_o <= |uses_asked_q;
    any_q          <= |has_key_q;
    any_in_use_o   <= any_q;

    if (rst_i) begin
      next_q    <= Jobs'(1);
      oldest_q  <= Jobs'(1);
      has_key_q <= '0;
    end else begin
      if (take_i) next_q <= {next_q[Jobs-2:0], next_q[Jobs-1]};
      if (release_i) oldest_q <= {oldest_q[Jobs-2:0], oldest_q[Jobs-1]};
      has_key_q <= has_key_q & ~(release_i ? oldest_q : '0) | (take_i && has_key_i ? next_q : '0);
    end
  end

`ifndef SYNTHESIS
  logic checking;
  logic [$clog2(Jobs):0] under_way_q;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (rst_i) under_way_q <= '0;
    else if (take_i != release_i) under_way_q <= take_i ? under_way_q + 1'b1 : under_way_q - 1'b1;
    if (checking) begin
      ring_has_room : assert (!take_i || int'(under_way_q) < Jobs);
      releases_only_a_taken_job : assert (!release_i || under_way_q != '0);
    end
  end
`endif
endmodule
