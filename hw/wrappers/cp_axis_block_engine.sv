// Runs cp_axis_intake's beats through a block cipher in its mode, for cp_axis_outlet. It joins the
// same parts as cp_block_engine does, but learns a message's length only from its last beat.
//
// Most beats go through cp_mode, one in each clock. Those of a mode that chains its results go
// through cp_serial_mode. So do the one or two with which XTS steals ciphertext, which is why a
// beat of XTS waits until the next one is known.
//
// With key slots, each message has its own slot and mode. One whose key is refused goes past the
// core, which takes no block for an empty slot, once the beats before it are out.
//
// Timing: the key ports are a core's, and a slot is loaded only while none of its beats is under
// way. Between two messages there are four idle clocks, in which cp_mode loads its counter:
//
//   clock       0   1   2   3   4   5   6   7   8
//   pop_o       1   .   .   .   .   1   1   1   1
//   head_i      Z   A   A   A   A   A   B   C   D
//   iv_used_o   .   .   .   1   .   .   .   .   .
//   data_i              Z                   A   B
//   ticket_o                Z                   A
module cp_axis_block_engine
  import cp_axis_pkg::*;
  import cp_mode_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter  traits_t    Traits  = '0,
  parameter  logic [3:0] Modes   = '0,
  localparam int         Width   = Traits.lanes * Traits.block_bits,
  localparam int         KeyBits = Modes[3] ? 512 : 256
) (
  input  logic               clk_i,
  input  logic               rst_i,
  input  logic               core_rst_i,

  input  logic               key_load_i,
  input  logic [KeyBits-1:0] key_i,
  input  key_slot_t          key_slot_i,
  input  key_shape_t         shape_i,
  output logic               key_ready_o,

  /* verilator lint_off UNUSEDSIGNAL */
  input  key_use_t           use_i,  // these four are those of the next message to start
  input  key_slot_t          slot_i,
  input  logic               has_key_i,
  input  logic [127:0]       iv_i,  // not every mode needs all of these
  input  beat_t              head_i,
  input  beat_t              second_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic               head_valid_i,
  input  logic               second_valid_i,
  output logic               iv_used_o,
  output logic               pop_o,
  input  logic [Width-1:0]   data_i,

  input  logic               credit_i,
  input  logic               drained_i,
  output logic [Width-1:0]   ticket_o,
  output logic               result_valid_o,
  output logic [Width-1:0]   result_o
);
  localparam int BlockBits = Traits.block_bits, Lanes = Traits.lanes;
  localparam int FeedClocks = cp_prim_pkg::ReadClocks + 1;  // from pop_o to the feed
  localparam key_traits_t Largest = largest_key(Traits);
  localparam bit HasXts = Modes[3], HasSerial = Modes != '0;
  localparam bit HasSlots = Traits.slots > 1;
  localparam bit Folded = Traits.unroll < Largest.rounds;

  typedef enum logic [2:0] {
    Idle,   // no message has come, or the core is not ready for it
    Start,  // the modes' parts are started
    Load,   // they take the IV
    Pause,  // the counter works out its carries
    Run,    // beats are popped
    Drain   // the beats before those that steal are still in the core
  } state_e;

  state_e state_q;
  logic is_xts, chains_results, serial_q, stealing_q;
  logic steals_in_head, steals_in_second, must_steal, may_pop;
  logic feed_room, serial_room, tweak_room;

  // The next message may start.
  logic next_goes_past, may_start;

  assign chains_results = HasSerial
      && (use_i.mode == ModeOfb || (!use_i.decrypt && use_i.mode inside {ModeCbc, ModeCfb}));
  assign next_goes_past = HasSlots && use_i.fault != FaultNone;
  assign may_start = head_valid_i
      && (next_goes_past ? drained_i : has_key_i && (drained_i || !(serial_q || chains_results)));

  // The message that has started. With one slot, its use changes only when no beat is under way.
  mode_e mode;
  key_slot_t slot;
  logic goes_past;
  /* verilator lint_off UNUSEDSIGNAL */
  logic decrypt;  // only the end of XTS asks
  /* verilator lint_on UNUSEDSIGNAL */

  if (HasSlots) begin : gen_own_use
    always_ff @(posedge clk_i) begin
      if (rst_i || (state_q == Idle && may_start)) begin
        mode <= use_i.mode;
        {decrypt, slot, goes_past} <= {use_i.decrypt, slot_i, next_goes_past};
      end
    end
  end else begin : gen_one_use
    assign mode = use_i.mode;
    assign {decrypt, slot, goes_past} = {use_i.decrypt, slot_i, 1'b0};
  end

  assign is_xts = HasXts && mode == ModeXts;

  // XTS's short block robs the one before it, which is in the same beat or ends the beat before.
  assign steals_in_head = Lanes > 1 && head_i.last && head_i.bytes[3:0] != '0;
  assign steals_in_second = !head_i.last && second_valid_i && second_i.last
      && second_i.bytes[6:4] == '0 && second_i.bytes[3:0] != '0;
  assign must_steal = is_xts && !stealing_q && head_valid_i && (steals_in_head || steals_in_second);

  assign may_pop = state_q == Run && credit_i && (serial_q ? serial_room : feed_room && tweak_room);
  assign pop_o   = may_pop && head_valid_i && !must_steal
      && (!is_xts || head_i.last || second_valid_i);
  assign iv_used_o = state_q == Load && !stealing_q;

  // A beat's way through is chosen by serial_q, so that changes only when none is under way.
  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q <= Idle;
      {serial_q, stealing_q} <= '0;
    end else begin
      unique case (state_q)
        Idle: begin
          if (may_start) begin
            state_q    <= Start;
            serial_q   <= chains_results;
            stealing_q <= 1'b0;
          end
        end
        Start: state_q <= Load;
        Load:  state_q <= Pause;
        Pause: state_q <= Run;
        Run: begin
          if (must_steal) state_q <= Drain;
          else if (pop_o && head_i.last) state_q <= Idle;
        end
        Drain: begin
          if (drained_i && tweak_room) begin
            state_q <= Start;
            {serial_q, stealing_q} <= {2{HasXts}};
          end
        end
        default: state_q <= Idle;
      endcase
    end
  end

  // The modes at full rate.
  logic starts, core_key_ready, core_ready, core_valid, word_valid, block_valid, went_past;
  logic [FeedClocks:1] fed_q;  // bit n: a beat for cp_mode was popped n clocks ago
  logic [Width-1:0] tweaks, feed, ticket, word, block, core_block;
  key_slot_t feed_slot, word_slot, block_slot;

  assign starts   = state_q == Start && !stealing_q;
  assign ticket_o = serial_q ? '0 : ticket;

  always_ff @(posedge clk_i) begin
    fed_q <= rst_i ? '0 : {fed_q[FeedClocks-1:1], pop_o && !serial_q && !goes_past};
  end
  cp_valid_delay #(.Clocks(HasSlots ? FeedClocks : 0)) u_went_past (
    .clk_i, .rst_i, .d_i(pop_o && goes_past), .q_o(went_past)
  );
  cp_delay #(.Width($bits(key_slot_t)), .Clocks(HasSlots ? FeedClocks : 0)) u_feed_slot (
    .clk_i, .d_i(slot), .q_o(feed_slot)
  );

  cp_mode #(.BlockBits(BlockBits), .Lanes(Lanes), .Chains(Modes[0] || Modes[1])) u_mode (
    .clk_i, .rst_i, .start_i(starts), .mode_i(mode), .iv_i(iv_i[BlockBits-1:0]),
    .coming_i(fed_q[1]), .data_i, .tweaks_i(tweaks), .feed_o(feed), .ticket_o(ticket)
  );

  // A folded core refuses a word without notice.
  if (Folded) begin : gen_folded
    localparam int Bits = slot_bits(Traits.slots) + Width;
    logic [Bits-1:0] oldest;

    cp_skid_fifo #(.Width(Bits), .Lag(FeedClocks)) u_feed (
      .clk_i, .rst_i, .room_o(feed_room), .push_i(fed_q[FeedClocks]),
      .data_i(Bits'({feed_slot, feed})), .valid_o(word_valid), .ready_i(core_ready), .data_o(oldest)
    );
    assign {word_slot, word} = ($bits(key_slot_t) + Width)'(oldest);
  end else begin : gen_unrolled
    logic unused_ready;
    assign unused_ready = core_ready;
    assign {feed_room, word_valid, word_slot, word} = {1'b1, fed_q[FeedClocks], feed_slot, feed};
  end

  assign block_slot = Folded && serial_q ? feed_slot : word_slot;

  cp_axis_block_select #(.Traits(Traits)) u_cipher (
    .clk_i, .rst_i(core_rst_i), .key_load_i, .key_i(key_i[255:0]), .key_slot_i,
    .key_size_i(shape_i.size), .decrypt_i(shape_i.inverse), .key_ready_o(core_key_ready),
    .valid_i(block_valid), .ready_o(core_ready), .block_i(block), .slot_i(block_slot),
    .valid_o(core_valid), .block_o(core_block)
  );

  // The modes that take a block at a time.
  logic serial_valid;
  logic [Width-1:0] serial_word;

  if (HasSerial) begin : gen_serial
    logic feed_valid;
    logic [BlockBits-1:0] serial_feed;
    steal_t steal;

    assign steal = '{
            decrypt: decrypt,
            robbed: head_i.last ? head_i.bytes[5:4] - 1'b1 : 2'(Lanes - 1),
            bytes: head_i.last ? head_i.bytes[3:0] : second_i.bytes[3:0]
        };

    cp_serial_mode #(.BlockBits(BlockBits), .Lanes(Lanes), .Steals(HasXts)) u_serial (
      .clk_i, .rst_i, .start_i(state_q == Start && serial_q), .mode_i(mode),
      .iv_i(iv_i[BlockBits-1:0]), .steal_i(steal), .take_tweak_i(state_q == Pause),
      .tweak_i(tweaks[BlockBits-1:0]), .room_o(serial_room), .popped_i(pop_o && serial_q), .data_i,
      .feed_valid_o(feed_valid), .feed_ready_i(core_ready), .feed_o(serial_feed),
      .result_valid_i(core_valid && serial_q), .result_i(core_block[BlockBits-1:0]),
      .valid_o(serial_valid), .data_o(serial_word)
    );

    assign block_valid = word_valid || feed_valid;
    always_comb begin
      block = word;
      if (serial_q) block[BlockBits-1:0] = serial_feed;
    end
  end else begin : gen_no_serial
    assign {serial_room, serial_valid, serial_word} = '0;
    assign {block_valid, block} = {word_valid, word};
  end

  always_ff @(posedge clk_i) begin
    result_valid_o <= !rst_i && (serial_q ? serial_valid : core_valid || went_past);
    result_o       <= serial_q ? serial_word : core_block;
  end

  // XTS's first tweak is the IV, enciphered by a second core under the second key.
  if (HasXts) begin : gen_xts
    logic tweak_key_ready, first_valid;
    logic [127:0] first, first_q;

    /* verilator lint_off PINCONNECTEMPTY */
    cp_axis_block_select #(.Traits(tweak_traits(Traits))) u_tweak_cipher (
      .clk_i, .rst_i(core_rst_i), .key_load_i, .key_i(key_i[KeyBits-1-:256]), .key_slot_i,
      .key_size_i(shape_i.size), .decrypt_i(1'b0), .key_ready_o(tweak_key_ready),
      .valid_i(is_xts && iv_used_o), .ready_o(), .block_i(iv_i), .slot_i(slot),
      .valid_o(first_valid), .block_o(first)
    );
    cp_xts_tweaks #(.Lanes(Lanes)) u_tweaks (
      .clk_i, .rst_i, .start_i(starts), .xts_i(is_xts), .sector_i('0),
      .first_valid_i(first_valid), .first_pop_o(), .first_i(first_q),
      .room_o(tweak_room), .popped_i(pop_o), .tweaks_o(tweaks)
    );
    /* verilator lint_on PINCONNECTEMPTY */

    always_ff @(posedge clk_i) if (rst_i || first_valid) first_q <= rst_i ? '0 : first;
    assign key_ready_o = core_key_ready && tweak_key_ready;
  end else begin : gen_no_xts
    assign {tweak_room, tweaks, key_ready_o} = {1'b1, Width'(0), core_key_ready};
  end
endmodule
