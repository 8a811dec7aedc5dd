// With key slots, a message gets the latest key that was offered for its slot before it, or is
// refused. That key is whole in the cipher when the message starts, and stays until it has left.
// Keys, messages and resets come in any order, and the cipher takes any time.
//
// A key's mode and direction stand for the key. The proof follows any one slot, and any one message.
module axis_keys_meet_messages
  import cp_axis_pkg::*;
#(
  parameter int Slots = 3
) (
  input logic       clk_i,
  input logic       rst_i,
  input logic       key_valid_i,
  input key_slot_t  key_slot_i,
  input key_use_t   key_use_i,
  input key_shape_t key_shape_i,
  input logic       valid_i,
  input key_slot_t  slot_i,
  input logic       last_i,
  input logic       header_is_free_i,
  input logic       room_i,
  input logic       finishes_i,  // the key schedule
  input logic       ends_i,
  input logic       follows_i    // the message that begins
);
  localparam int Numbers = 4;

  logic key_ready, ready, first, waiting, begins, apart, may_load, may_begin, load, has_key;
  logic scheduled_q, was_reset;
  key_slot_t watched, load_slot, slot, sent_slot;
  key_shape_t shape;
  key_use_t message_use;

  formal_long_reset #(.Clocks(2)) u_long_reset (.*);
  formal_reset u_reset (.was_reset_o(was_reset), .*);
  formal_constant #(.Width($bits(watched))) u_watched (.clk_i, .value_o(watched));
  formal_channel #(.Width($bits({key_slot_i, key_use_i, key_shape_i})), .Assumed(1'b1)) u_offer (
    .clk_i, .rst_i, .valid_i(key_valid_i), .ready_i(key_ready),
    .data_i({key_slot_i, key_use_i, key_shape_i})
  );
  formal_channel #(.Width($bits({slot_i, last_i})), .Assumed(1'b1)) u_beat (
    .clk_i, .rst_i, .valid_i, .ready_i(ready), .data_i({slot_i, last_i})
  );

  cp_axis_turns #(.HasSlots(1'b1)) u_turns (
    .key_ready_o(key_ready), .ready_o(ready), .first_o(first), .waiting_o(waiting),
    .begins_o(begins), .apart_i(apart), .idle_i(may_load),
    .may_begin_i(may_begin && header_is_free_i), .*
  );
  cp_axis_keys #(.Slots(Slots), .Numbers(Numbers)) u_keys (
    .key_ready_i(key_ready), .drained_i(1'b0), .may_load_o(may_load), .load_o(load),
    .load_slot_o(load_slot), .shape_o(shape), .scheduled_i(scheduled_q), .waiting_i(waiting),
    .apart_o(apart), .may_begin_o(may_begin), .begins_i(begins), .use_o(message_use), .slot_o(slot),
    .has_key_o(has_key), .sent_slot_o(sent_slot), .moves_i(1'b1), .*
  );

  // ---- The key that is due, by the order of the offers alone.
  typedef struct packed {
    key_use_t   key_use;
    key_shape_t shape;
  } key_t;

  key_t on_offer, offered, offered_q, due_q;
  logic key_stalled_q, beat_stalled_q;

  assign on_offer = {key_use_i, key_shape_i};
  assign offered  = key_valid_i && !key_stalled_q && key_slot_i == watched ? on_offer : offered_q;

  always_ff @(posedge clk_i) begin
    key_stalled_q  <= key_valid_i && !key_ready;
    beat_stalled_q <= valid_i && !ready;
    offered_q      <= rst_i ? {refused(FaultNoKey), key_shape_t'(0)} : offered;
    if (valid_i && first && !beat_stalled_q) due_q <= offered;
  end

  // ---- The cipher, by the rules of docs/cores.md. A reset leaves it the dummy key's shape.
  key_t held_q;  // in the watched slot
  key_shape_t shape_q;
  logic is_loading_q, is_full_q, disturbed;

  assign disturbed = load && (load_slot == watched || shape != shape_q);

  always_ff @(posedge clk_i) begin
    scheduled_q <= rst_i || (!load && (scheduled_q || finishes_i));
    if (rst_i || load) shape_q <= rst_i ? key_shape_i : shape;
    if (rst_i || load) is_loading_q <= !rst_i && load_slot == watched;
    if (load && load_slot == watched) held_q <= {key_use_i, shape};
    is_full_q <= !rst_i && !disturbed && (is_full_q || (is_loading_q && !load && finishes_i));
  end

  // ---- The messages under way. None leaves within three clocks of its beginning.
  logic [2:1] began_q;
  logic [2:0] under_way_q, ahead_q;
  logic is_followed_q, is_newest_q, is_good_q, is_chosen;
  key_t its_key_q;

  assign is_chosen = began_q[1] && slot == watched && follows_i && !is_followed_q;

  always_ff @(posedge clk_i) begin
    began_q     <= rst_i ? '0 : {began_q[1], begins};
    under_way_q <= rst_i ? '0 : under_way_q + 3'(began_q[2]) - 3'(ends_i);
    is_newest_q <= (is_chosen || is_newest_q) && !begins;

    if (rst_i) is_followed_q <= 1'b0;
    else if (is_chosen) is_followed_q <= 1'b1;
    else if (ends_i && ahead_q == '0) is_followed_q <= 1'b0;

    ahead_q <= (is_chosen ? under_way_q : ahead_q) - 3'(ends_i);
    if (is_chosen) {is_good_q, its_key_q} <= {message_use.fault == FaultNone, due_q};
  end

  key_use_t wanted;

  always_comb begin
    if (int'(watched) >= Slots) wanted = refused(FaultNoSlot);
    else wanted = due_q.key_use.fault == FaultNone ? due_q.key_use : refused(due_q.key_use.fault);

    only_what_began_ends : assume (!ends_i || under_way_q != '0);
    if (was_reset && !rst_i) begin
      one_load_at_a_time : assert (!load || scheduled_q);
      loads_only_a_built_slot : assert (!load || int'(load_slot) < Slots);
      numbers_are_not_reused : assert (int'(under_way_q) < Numbers);
      if (began_q[1] && slot == watched) begin
        gets_the_key_that_is_due : assert (message_use == wanted
            || (wanted.fault == FaultNone && message_use == refused(FaultUnlikeKey)));
        key_stays_at_first : assert (message_use.fault != FaultNone || !disturbed);
      end
      if (is_followed_q && is_good_q) begin
        key_stays : assert (!disturbed);
        starts_with_its_key : assert (
            !(is_newest_q && has_key) || (is_full_q && held_q == its_key_q));
        another_slot_loads_meanwhile : cover (load && is_newest_q && is_full_q && ahead_q != '0);
      end
      if (is_followed_q && ahead_q == '0 && under_way_q != '0) begin
        output_names_its_slot : assert (sent_slot == watched);
      end
    end
  end
endmodule
