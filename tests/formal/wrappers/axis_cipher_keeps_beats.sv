// cp_axis_cipher neither loses a beat nor makes one, and none of its FIFOs runs over or under. Its
// core is any that answers only what it was asked, however late. The erasure is any that lasts, as
// axis_ports_keep_rules proves of the real one.
`define DUT u_wrapper.gen_wrapper
module axis_cipher_keeps_beats
  import cp_axis_pkg::*;
#(
  parameter  int     Cipher   = 1,
  parameter  int     Core     = 0,
  parameter  int     KeySizes = 1,
  parameter  int     Decrypt  = 1,
  parameter  int     Unroll   = 1,
  parameter  int     Stages   = 0,
  parameter  int     Lanes    = 1,
  parameter  int     Modes    = 0,
  parameter  int     Slots    = 1,
  localparam int     SlotBits = slot_bits(Slots),
  localparam facts_t Facts    = cp_axis_ciphers_pkg::facts(Cipher, Core),
  localparam int     Width    = beat_bits(Facts, Lanes),
  localparam int     KeyBits  = Modes[3] ? 512 : 256
) (
  input logic                  aclk,
  input logic                  s_key_tvalid,
  input logic [KeyBits-1:0]    s_key_tdata,
  input logic [SlotBits+11:0]  s_key_tuser,
  input logic                  s_axis_tvalid,
  input logic [Width-1:0]      s_axis_tdata,
  input logic [Width/8-1:0]    s_axis_tkeep,
  input logic                  s_axis_tlast,
  input logic [SlotBits+127:0] s_axis_tuser,
  input logic                  m_axis_tready
);
  localparam int Credits = credits(Facts, Unroll, Stages);
  localparam bit IsBlock = Facts.engine == cp_traits_pkg::BlockEngine;
  localparam int Lag = IsBlock ? 3 : 2;
  typedef logic [$clog2(Credits):0] count_t;

  logic erasing_o, s_axis_tready, m_axis_tvalid, runs;

  /* verilator lint_off PINCONNECTEMPTY */
  cp_axis_cipher #(
    .Cipher(Cipher), .Core(Core), .KeySizes(KeySizes), .Decrypt(Decrypt), .Unroll(Unroll),
    .Stages(Stages), .Lanes(Lanes), .Modes(Modes), .Slots(Slots)
  ) u_wrapper (
    .aresetn(1'b1), .s_key_tready(), .m_axis_tdata(), .m_axis_tkeep(), .m_axis_tlast(),
    .m_axis_tuser(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */
  formal_long_reset u_reset (.clk_i(aclk), .rst_i(erasing_o));
  assign runs = !erasing_o;

  // Each stage holds just what went into it and has not come out. They are counted one by one,
  // since a solver is slow to see that one long sum is another.
  count_t on_the_way, awaited;
  count_t claims_q, held;
  logic [3:0] in_intake_q;
  logic [4:0] in_skid, sent_q;
  logic [1:0] leaving_q;
  logic leaves;

  assign leaves = `DUT.u_outlet.u_skid.push_i
               || (`DUT.u_outlet.popped && `DUT.u_outlet.note.padding);

  always_ff @(posedge aclk) begin
    if (runs) begin
      in_intake_q <= in_intake_q + 4'(s_axis_tvalid && s_axis_tready) - 4'(`DUT.pop);
      claims_q    <= claims_q + count_t'(`DUT.claim);
      leaving_q   <= leaving_q + 2'(`DUT.u_outlet.stored && `DUT.u_outlet.room) - 2'(leaves);
      sent_q      <= sent_q + 5'(m_axis_tvalid && m_axis_tready);
    end else begin
      {in_intake_q, claims_q, leaving_q, sent_q} <= '0;
    end
  end

  assign on_the_way = count_t'($countones(`DUT.u_outlet.claimed_q[Lag:1]));
  assign awaited    = `DUT.u_outlet.u_results.claimed - `DUT.u_outlet.u_results.filled_q;
  assign held       = `DUT.u_outlet.u_results.claimed - `DUT.u_outlet.u_results.read;
  assign in_skid    = `DUT.u_outlet.u_skid.write - `DUT.u_outlet.u_skid.read;

  always_comb begin
    if (runs) begin
      intake_fits : assert (in_intake_q <= 8 && `DUT.u_intake.stored_q <= 8);
      intake_keeps_beats : assert (`DUT.u_intake.claimed_q == in_intake_q
          && `DUT.u_intake.stored_q + 4'(`DUT.seen_valid) == in_intake_q);
      intake_has_its_pointers : assert (
          `DUT.u_intake.write_q == `DUT.u_intake.read_q + 3'(`DUT.u_intake.stored_q));
      each_beat_claims_a_slot : assert (IsBlock ? `DUT.claim == `DUT.pop : `DUT.claim || !`DUT.pop);
      each_claim_has_a_ticket : assert (claims_q == `DUT.u_outlet.u_results.claimed + on_the_way);
      results_fit : assert (int'(held) <= Credits && awaited <= held);
      each_result_leaves : assert (
          int'(leaving_q) == $countones(`DUT.u_outlet.u_popped.gen_line.line_q));
      skid_fits : assert (in_skid <= 16);
      skid_keeps_beats : assert (`DUT.u_outlet.u_skid.read == sent_q + 5'(m_axis_tvalid));
      sends_a_beat : cover (m_axis_tvalid && m_axis_tready && awaited != '0);
    end
  end

  // The core, and what the engine holds beside it.
  count_t in_core_q;
  logic asked, answered;

  always_ff @(posedge aclk) begin
    in_core_q <= runs ? in_core_q + count_t'(asked) - count_t'(answered) : '0;
  end
  always_comb answers_need_questions : assume (!answered || in_core_q != '0);

  if (IsBlock) begin : gen_block
    `define ENGINE `DUT.gen_block.u_engine
    localparam bit Folded = Unroll < int'(Facts.rounds[$clog2(KeySizes + 1) - 1]);

    logic [4:0] stored;
    count_t in_feed, result;

    assign asked    = `ENGINE.block_valid && `ENGINE.core_ready;
    assign answered = `ENGINE.core_valid;
    assign result   = count_t'(`DUT.result_valid);

    if (Folded) begin : gen_folded
      assign stored  = `ENGINE.gen_folded.u_feed.write - `ENGINE.gen_folded.u_feed.read;
      assign in_feed = count_t'(stored) + count_t'(`ENGINE.word_valid);
    end else begin : gen_unrolled
      assign {stored, in_feed} = '0;
    end

    // A core's key stays until the next load, and an unrolled core is ready whenever it has one.
    // With key slots, axis_keys_meet_messages proves that it has each block's.
    logic had_key_q, newest_is_last;

    assign newest_is_last = `DUT.seen_valid
        ? `DUT.seen.last : `DUT.u_intake.beats_q[3'(`DUT.u_intake.write_q - 1'b1)].last;
    always_ff @(posedge aclk) had_key_q <= runs && `ENGINE.core_key_ready && !`DUT.key_load;

    always_comb begin
      key_stays : assume (`ENGINE.core_key_ready || !had_key_q);
      unrolled_never_stalls : assume (
          Folded || `ENGINE.core_ready == (Slots > 1 || `ENGINE.core_key_ready));
      if (runs && Slots == 1) begin
        key_meets_no_beat : assert (!`DUT.key_load || {in_intake_q, on_the_way, awaited} == '0);
        no_block_before_its_key : assert ({on_the_way, awaited} == '0 || `ENGINE.core_key_ready);
        message_keeps_its_key : assert (`ENGINE.state_q == '0
            || (`ENGINE.core_key_ready && (in_intake_q != '0 || !`DUT.u_intake.first)));
      end
      if (runs && (`ENGINE.goes_past || `ENGINE.went_past)) begin
        overtakes_no_block : assert (
            {in_feed, in_core_q, `ENGINE.fed_q} == '0 && (!`ENGINE.serial_q || !`ENGINE.goes_past));
      end
      if (runs) begin
        only_the_modes_are_serial : assert (Modes != 0 || !`ENGINE.serial_q);
        feed_fits : assert (stored <= 16 && in_core_q <= awaited && in_feed <= awaited);
        every_ticket_awaits_a_block : assert (
            `ENGINE.serial_q || awaited == in_feed + in_core_q + result);
        message_has_its_end : assert (!`DUT.u_intake.first || in_intake_q == '0 || newest_is_last);
        message_has_begun : assert (`DUT.u_intake.first || `DUT.u_intake.u_turns.in_message_q);
      end
    end

    // Each block of a serial beat is in exactly one place, until its beat is whole again.
    if (Modes != 0) begin : gen_serial
      `define SERIAL `ENGINE.gen_serial.u_serial
      logic [Lanes-1:0] waiting;
      logic on_a_trip, robbed_waits;
      int fed, gathered, blocks;

      assign waiting      = `SERIAL.waiting_q;
      assign on_a_trip    = !`SERIAL.idle_q;
      assign robbed_waits = on_a_trip ? `SERIAL.is_short : `SERIAL.is_robbed;
      assign fed          = $countones({`SERIAL.taken_q, `SERIAL.feed_valid_o});
      assign gathered = $countones(Lanes'(`SERIAL.lane_q - 1'b1))
                      + $countones({`SERIAL.emits_q, `SERIAL.stole_q, `SERIAL.emits_chain_q});
      assign blocks = $countones({waiting, on_a_trip, robbed_waits}) + gathered
          + Lanes * $countones({`SERIAL.coming_q, `SERIAL.valid_o, `ENGINE.serial_q && result[0]});

      always_comb begin
        if (runs) begin
          every_ticket_awaits_its_blocks : assert (
              blocks == (`ENGINE.serial_q ? Lanes * (int'(on_the_way) + int'(awaited)) : 0));
          one_block_at_a_time : assert (
              int'(on_a_trip) == fed + (`ENGINE.serial_q ? int'(in_core_q) : 0));
          has_the_core_to_itself : assert (
              !`ENGINE.serial_q || (in_feed == '0 && `ENGINE.fed_q == '0));
          beat_is_in_one_piece : assert (
              $countones(`SERIAL.lane_q) == 1 && (waiting & (waiting + 1'b1)) == '0);
          ends_a_trip : cover (`ENGINE.serial_q && answered);
        end
      end

      if (Modes[3]) begin : gen_xts
        always_comb if (runs) one_theft : assert ($countones(`SERIAL.gen_steals.place_q) <= 1);
      end
    end
  end else if (Cipher == cp_axis_ciphers_pkg::Chacha20Poly1305) begin : gen_overlapped
    `define STREAM `DUT.gen_stream.u_engine.gen_overlapped.u_stream.gen_ring
    logic [4:0] stored;

    assign asked    = `STREAM.waiting && `STREAM.ready;
    assign answered = `DUT.result_valid;
    assign stored   = `STREAM.u_steps.write - `STREAM.u_steps.read;

    always_comb begin
      if (runs) begin
        steps_fit : assert (stored <= 16 && int'(in_core_q) <= Credits);
        every_ticket_awaits_a_word : assert (
            on_the_way + awaited == count_t'(stored) + count_t'(`STREAM.waiting) + in_core_q);
      end
    end
  end else begin : gen_one_by_one
    `define SOURCE `DUT.gen_stream.u_engine.gen_one_by_one
    localparam int Pieces = Width / (Facts.word_bits != 0 ? Facts.word_bits : Unroll * Lanes);

    count_t ordered;
    logic [15:0] pieces_q;  // that the core has been asked for, and has not given
    int begun, joined, made;

    assign asked    = 1'b0;
    assign answered = 1'b0;
    assign ordered  = `SOURCE.u_maker.ordered_q - `SOURCE.u_maker.u_orders.read_o;
    assign begun    = Pieces > 1 ? int'(`SOURCE.u_maker.asked_q) : 0;
    assign made     = $countones({`SOURCE.u_maker.completing_q, `DUT.result_valid});
    assign joined   = Pieces > 1 ? int'(`SOURCE.u_maker.joined_q) : 0;

    always_ff @(posedge aclk) begin
      pieces_q <= !runs ? '0 : pieces_q - 16'(`DUT.answered)
                + 16'(`SOURCE.asking && `SOURCE.core_ready && !`SOURCE.feeding);
    end

    always_comb begin
      pieces_need_requests : assume (!`DUT.answered || pieces_q != '0);
      if (runs) begin
        orders_fit : assert (int'(ordered) <= Credits && (ordered != '0 || begun == 0));
        knows_its_last_piece : assert (
            Pieces == 1 || `SOURCE.u_maker.asks_for_last_q == (begun == Pieces - 1));
        every_ticket_awaits_its_pieces : assert (
            Pieces * (int'(on_the_way) + int'(awaited)) + begun == int'(pieces_q) + joined
            + Pieces * (int'(ordered) + made));
      end
    end
  end
endmodule
