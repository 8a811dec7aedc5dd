// cp_axis_aead_slots makes one slot for each beat that has bytes, and one each of a key, a mask,
// lengths and a tag for each message, in the order that the hash and the outlet rely on.
module axis_slots_follow_beats
  import cp_axis_aead_pkg::*;
  import cp_axis_pkg::*;
#(
  parameter bit IsGcm = 1'b1
) (
  input logic  clk_i,
  input logic  rst_i,
  input logic  key_ready_i,
  input logic  head_valid_i,
  input beat_t head_i,
  input logic  room_i
);
  logic pop_o, valid_o, popped, ended, has_bytes, was_reset;
  /* verilator lint_off UNUSEDSIGNAL */
  slot_t slot_o;
  /* verilator lint_on UNUSEDSIGNAL */

  formal_long_reset #(.Clocks(3)) u_long_reset (.*);
  formal_reset u_reset (.was_reset_o(was_reset), .*);
  /* verilator lint_off PINCONNECTEMPTY */
  cp_axis_aead_slots #(.IsGcm(IsGcm), .LengthBits(8)) u_slots (
    .nonce_i('0), .opening_i(1'b0), .header_used_o(), .data_i('0), .idle_o(), .data_o(),
    .keying_i('0), .keying_o(), .block_o(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */
  formal_channel #(.Width($bits(beat_t)), .Assumed(1'b1)) u_head (
    .clk_i, .rst_i, .valid_i(head_valid_i), .ready_i(pop_o), .data_i(head_i)
  );
  formal_delay #(.Width(3), .Clocks(2)) u_popped (
    .clk_i, .d_i({pop_o, pop_o && head_i.last, head_i.bytes != '0 && head_i.part != PartTag}),
    .q_o({popped, ended, has_bytes})
  );

  role_e due_q;  // of the four that each message has
  logic ended_q, is_data;
  logic [1:0] place_q;

  assign is_data = valid_o && slot_o.role inside {RoleAad, RoleText};

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      due_q <= RoleHashKey;
      {ended_q, place_q} <= '0;
    end else if (valid_o) begin
      place_q <= place_q + 1'b1;
      ended_q <= slot_o.role != RoleTag && (ended_q || ended);
      if (slot_o.role == due_q) begin
        due_q <= due_q == RoleHashKey ? RoleMask : due_q == RoleMask ? RoleLengths
               : due_q == RoleLengths ? RoleTag : RoleHashKey;
      end
    end
  end

  always_comb begin
    // cp_axis_aead_rules takes the bytes from any other tag.
    a_tag_is_last : assume (head_i.part != PartTag || head_i.last || head_i.bytes == '0);
    if (was_reset && !rst_i) begin
      pops_what_is_there : assert (!pop_o || head_valid_i);
      each_beat_has_a_slot : assert (!popped || valid_o);
      data_comes_from_a_beat : assert (!is_data || (popped && has_bytes));
      no_bytes_are_lost : assert (!(popped && has_bytes) || is_data || slot_o.fault != FaultNone);
      no_beat_after_the_last : assert (!(popped && ended_q));
      if (valid_o && slot_o.role != RolePadding) begin
        keeps_the_order : assert (is_data ? due_q == RoleLengths : slot_o.role == due_q);
        tag_ends_its_message : assert (slot_o.role != RoleTag || ended_q || ended);
        message_starts_a_block : assert (IsGcm || slot_o.role != RoleHashKey || place_q == '0);
        opens_a_message : cover (slot_o.role == RoleTag && popped);
      end
    end
  end
endmodule
