// cp_axis_intake gives out each beat once and in order, and takes keys and messages in the order
// in which they were offered.
module axis_intake_keeps_order
  import cp_axis_pkg::*;
(
  input logic       clk_i,
  input logic       erasing_i,
  input logic       key_valid_i,
  input logic       idle_i,
  input logic       valid_i,
  input logic [7:0] data_i,
  input logic       last_i,
  input logic       header_i,
  input logic       header_used_i,
  input logic       pop_i
);
  logic key_ready_o, ready_o, head_valid_o, header_o, taken, key_taken;
  logic [7:0] data_o;
  logic [2:1] head_last_q;
  /* verilator lint_off UNUSEDSIGNAL */
  beat_t head_o;
  /* verilator lint_on UNUSEDSIGNAL */

  formal_long_reset u_reset (.clk_i, .rst_i(erasing_i));
  /* verilator lint_off PINCONNECTEMPTY */
  cp_axis_intake #(.Width(8), .HeaderBits(1)) u_intake (
    .rst_i(1'b0), .keep_i(1'b1), .part_i(PartText), .fault_i(FaultNone), .seen_valid_o(),
    .seen_first_o(), .seen_o(), .second_valid_o(), .second_o(), .apart_i(1'b0), .may_begin_i(1'b1),
    .waiting_o(), .begins_o(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */
  formal_channel #(.Width(10), .Assumed(1'b1)) u_beats (
    .clk_i, .rst_i(erasing_i), .valid_i, .ready_i(ready_o), .data_i({data_i, last_i, header_i})
  );
  formal_channel #(.Assumed(1'b1)) u_keys (
    .clk_i, .rst_i(erasing_i), .valid_i(key_valid_i), .ready_i(key_ready_o), .data_i(1'b0)
  );
  formal_order #(.Width(9), .Depth(8), .ReadClocks(2)) u_order (
    .clk_i, .rst_i(erasing_i), .push_i(taken), .pushed_i({last_i, data_i}), .pop_i,
    .popped_i({head_last_q[2], data_o})
  );

  assign taken     = valid_i && ready_o;
  assign key_taken = key_valid_i && key_ready_o;

  // A key that is on offer when a message is first offered is that message's, and no later one is.
  logic in_message_q, offered_q, key_is_due_q, key_is_due, header_q, holds_header_q;
  logic [2:0] queued_q;

  assign key_is_due = offered_q ? key_is_due_q : key_valid_i;

  always_ff @(posedge clk_i) begin
    head_last_q    <= {head_last_q[1], head_o.last};
    in_message_q   <= !erasing_i && (taken ? !last_i : in_message_q);
    offered_q      <= !erasing_i && valid_i && !ready_o && !in_message_q;
    key_is_due_q   <= key_is_due && !key_taken;
    queued_q       <= erasing_i ? '0 : {queued_q[1:0], u_order.queued};
    holds_header_q <= !erasing_i
                   && ((taken && !in_message_q) || (holds_header_q && !header_used_i));
    if (taken && !in_message_q) header_q <= header_i;
  end

  logic [2:0] place;
  assign place = 3'(u_order.chosen);

  always_comb begin
    pops_what_is_there : assume (!pop_i || head_valid_o);
    if (!erasing_i) begin
      key_comes_between_messages : assert (!key_taken || (!in_message_q && u_order.level == '0));
      message_gets_its_key : assert (!taken || in_message_q || !key_is_due);
      later_key_waits : assert (!key_taken || !offered_q || key_is_due);
      header_is_held : assert (!holds_header_q || header_o == header_q);
      key_overtakes_a_waiting_beat : cover (key_taken && offered_q);
      fills_up : cover (u_order.level == 8);

      // Lemmas.
      beats_count : assert (u_intake.claimed_q == u_order.level
          && u_intake.stored_q + 4'(u_intake.seen_valid_o) == u_order.level
          && u_intake.stored_q <= u_order.level);
      pointers_count : assert (u_intake.read_q == 3'(u_order.pops_q)
          && u_intake.write_q + 3'(u_intake.seen_valid_o) == 3'(u_order.pushes_q));
      last_is_kept : assert (!(u_order.queued && queued_q[0])
          || u_intake.beats_q[place].last == u_order.word_q[8]);
      data_is_kept : assert (!(u_order.queued && &queued_q)
          || u_intake.u_data.gen_column[0].gen_bank[0].ram[place] == u_order.word_q[7:0]);
      first_is_known : assert (u_intake.first == !in_message_q);
      header_is_known : assert (u_intake.header_held_q == holds_header_q);
      message_has_begun : assert (!in_message_q || u_intake.u_turns.in_message_q);
      begins_with_its_key : assert (in_message_q || !u_intake.u_turns.in_message_q
          || (offered_q && !key_is_due && !holds_header_q));
      order_is_known : assert (!offered_q || u_intake.u_turns.in_message_q
          || (u_intake.u_turns.earlier_q == !key_is_due && (key_valid_i || !key_is_due)));
    end
  end
endmodule
