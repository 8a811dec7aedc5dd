// cp_axis_outlet pairs each claim with its own ticket and result, and passes all but padding on to
// its last FIFO, in order. skid_keeps_order proves the rest of the way.
module axis_outlet_keeps_order
  import cp_axis_pkg::*;
#(
  parameter int Lag = 3
) (
  input logic       clk_i,
  input logic       rst_i,
  input logic       claim_i,
  input logic       padding_i,
  input logic       last_i,
  input logic [7:0] ticket_i,
  input logic       result_valid_i,
  input logic [7:0] result_i,
  input logic       ready_i
);
  localparam int Depth = 32;

  logic credit_o, ticket_comes;
  logic [1:0] marks;
  logic [9:0] ticket_q;  // the chosen claim's padding, last and ticket
  logic [5:0] tickets_q, held;
  logic [2:1] claimed_q;
  logic claimed;

  formal_long_reset u_reset (.*);
  /* verilator lint_off PINCONNECTEMPTY */
  cp_axis_outlet #(.Width(8), .Depth(Depth), .Lag(Lag)) u_outlet (
    .beat_i('{last: last_i, part: PartText, fault: FaultNone, bytes: 7'd1}), .drained_o(),
    .valid_o(), .data_o(), .keep_o(), .last_o(), .fault_o(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */
  formal_delay #(.Width(3), .Clocks(Lag)) u_claims (
    .clk_i, .d_i({claim_i && !rst_i, padding_i, last_i}), .q_o({ticket_comes, marks})
  );
  formal_order #(.Width(10), .Depth(Depth), .ReadClocks(3)) u_order (
    .clk_i, .rst_i, .push_i(result_valid_i), .pushed_i(ticket_q ^ 10'(result_i)),
    .pop_i(u_outlet.stored && u_outlet.room),
    .popped_i({!u_outlet.u_skid.push_i, u_outlet.u_skid.data_i[13], u_outlet.u_skid.data_i[7:0]})
  );

  assign held    = tickets_q - u_order.pops_q;
  assign claimed = u_order.chosen - u_order.pops_q < held;

  always_ff @(posedge clk_i) begin
    tickets_q <= rst_i ? '0 : tickets_q + 6'(ticket_comes);
    claimed_q <= rst_i ? '0 : {claimed_q[1], claimed};
    if (ticket_comes && tickets_q == u_order.chosen) ticket_q <= {marks, ticket_i};
  end

  logic [20:0] ticket, result;  // in the chosen claim's row

  assign ticket = u_outlet.u_results.u_tickets.gen_column[0].gen_bank[0].ram[5'(u_order.chosen)];
  assign result = u_outlet.u_results.u_results.gen_column[0].gen_bank[0].ram[5'(u_order.chosen)];

  function automatic logic [20:0] noted(logic [9:0] word);
    return {word[9:8], 4'd0, 7'd1, word[7:0]};
  endfunction

  always_comb begin
    claims_have_credit : assume (!claim_i || credit_o);
    results_have_tickets : assume (!result_valid_i || u_order.pushes_q != tickets_q);
    if (!rst_i) begin
      tickets_fit : assert (int'(held) <= Depth && u_order.level <= held);

      // Lemmas.
      tickets_count : assert (u_outlet.u_results.claimed == tickets_q);
      results_count : assert (u_outlet.u_results.filled_q == u_order.pushes_q);
      pops_count : assert (u_outlet.u_results.read == u_order.pops_q);
      ticket_is_kept : assert (!(claimed && &claimed_q) || ticket == noted(ticket_q));
      result_is_kept : assert (!u_order.stored || (ticket ^ result) == noted(u_order.word_q));
    end
  end
endmodule
