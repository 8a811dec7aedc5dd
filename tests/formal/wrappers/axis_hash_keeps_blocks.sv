// cp_axis_hash multiplies each block once, and its queue and its table never run over, for any
// words in the order of axis_slots_follow_beats. A message's tag is the only one being added up.
module axis_hash_keeps_blocks
  import cp_axis_aead_pkg::*;
#(
  parameter bit IsGcm = 1'b1,
  parameter int Ways  = 16,
  parameter int Depth = 32
) (
  input logic  clk_i,
  input logic  rst_i,
  input logic  valid_i,
  input role_e role_i,
  input logic  tag_take_i
);
  localparam int Lag = 4;
  // From an order to its product.
  localparam int RoundClocks = (Depth > 32 ? 5 : 4) + (IsGcm ? 6 : Ways > 1 ? 12 : 16);
  typedef logic [$clog2(Depth):0] pointer_t;
  typedef logic [2:0] message_t;

  logic room_o, tag_valid_o, permitted, is_open_q;

  formal_long_reset #(.Clocks(RoundClocks + 2)) u_reset (.*);
  /* verilator lint_off PINCONNECTEMPTY */
  cp_axis_hash #(.IsGcm(IsGcm), .Ways(Ways), .Depth(Depth), .Lag(Lag)) u_hash (
    .new_key_i(1'b0), .key_slot_i('0), .keying_i('0), .idle_o(), .word_i('0), .tag_o(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */
  formal_delay #(.Clocks(Lag)) u_permit (.clk_i, .d_i(room_o), .q_o(permitted));

  logic [3:1] keyed_q;  // bit n: a key came n clocks ago
  message_t keyed, ended, powered, hashed;  // each counted from the oldest message

  logic [RoundClocks:1] round_q;  // bit n: a round's last product was ordered n clocks ago
  logic awaits_key, doubles, awaits_round;

  assign awaits_key   = u_hash.table_q == 3'd0;
  assign doubles      = u_hash.table_q == 3'd4;
  assign awaits_round = u_hash.table_q == 3'd5;

  always_ff @(posedge clk_i) begin
    round_q <= rst_i ? '0 : {round_q[RoundClocks-1:1], doubles && u_hash.round_ends};
    keyed_q <= {keyed_q[2:1], valid_i && role_i == RoleHashKey};
    if (rst_i) is_open_q <= 1'b0;
    else if (valid_i && role_i inside {RoleHashKey, RoleLengths}) is_open_q <= !is_open_q;
  end

  assign keyed   = u_hash.keyed_q - u_hash.tagged_q;
  assign ended   = u_hash.ended_q - u_hash.tagged_q;
  assign powered = u_hash.powered_q - u_hash.tagged_q;
  assign hashed  = u_hash.hashed_q - u_hash.tagged_q;

  always_comb begin
    words_have_permits : assume (!valid_i || permitted);
    key_starts_a_message : assume (
        !(valid_i && role_i == RoleHashKey) || (!is_open_q && keyed_q == '0));
    blocks_follow_a_key : assume (!u_hash.is_block || is_open_q);
    takes_only_a_tag : assume (!tag_take_i || tag_valid_o);
    // The arithmetic is left out. It finishes a tag once, after its message's last block.
    tag_follows_its_blocks : assume (!u_hash.done || (hashed != '0 && !tag_valid_o));

    if (!rst_i) begin
      queue_fits : assert (u_hash.queued <= pointer_t'(Depth));
      numbers_are_not_reused : assert (keyed == ended + message_t'(is_open_q) && ended <= keyed);
      steps_keep_their_order : assert (hashed <= powered && powered <= keyed && hashed <= ended);
      two_halves_are_enough : assert (
          powered - hashed <= (awaits_key ? 3'd2 : 3'd1));
      table_has_a_key : assert (awaits_key || powered < keyed);
      one_round_at_a_time : assert ($countones(round_q) == int'(awaits_round));
      round_ends_on_time : assert (u_hash.made_highest == round_q[RoundClocks]);
      one_tag_at_a_time : assert (hashed <= 3'd1 && (!tag_valid_o || hashed == 3'd1));
      takes_a_tag : cover (tag_take_i && keyed > 3'd1);
    end
  end

  // Each message that has ended has blocks left, which lie after those of the message before.
  for (genvar n = 0; n < 8; n++) begin : gen_message
    message_t place;
    pointer_t left, before_it;

    assign place     = message_t'(n) - u_hash.tagged_q;
    assign left      = u_hash.ends_q[n] - u_hash.read_q;
    assign before_it = place == hashed ? '0 : u_hash.ends_q[(n+7)%8] - u_hash.read_q;

    always_comb begin
      if (!rst_i && place >= hashed && place < ended) begin
        has_its_own_blocks : assert (before_it < left && left <= u_hash.queued);
      end
    end
  end
endmodule
