// cp_block_engine with any core that behaves as core_key_timing and core_block_timing prove,
// whatever its latency and its time for a key. Jobs, stalls and resets come at any time, and so
// do XTS's first tweaks.
//
// With several slots, cp_key_lookahead is left out, and offers any jobs as jobs_find_their_keys
// proves that it does. Each block must then bring its job's slot to the core.
module engine_keeps_credits
  import cp_block_pkg::*;
  import cp_engine_pkg::*;
#(
  parameter  logic [2:0] KeySizes = 3'b001,
  parameter  bit         Decrypt  = 1'b1,
  parameter  int         Unroll   = 1,
  parameter  int         Stages   = 0,
  parameter  int         Lanes    = 1,
  parameter  logic [3:0] Modes    = '0,
  parameter  int         Slots    = 1,
  parameter  int         Credits  = 32,    // these two must be what the engine works out
  parameter  bit         Folded   = 1'b1,
  localparam cp_traits_pkg::traits_t Traits =
      cp_cipher_pkg::traits(KeySizes, Decrypt, Unroll, Stages, Lanes, Modes, Slots),
  localparam int         Width    = Lanes * Traits.block_bits
) (
  input logic             clk_i,
  input logic             rst_i,
  input logic             job_valid_i,
  input job_t             job_i,
  input block_job_t       block_job_i,
  input logic             release_i,
  input logic             in_valid_i,
  input logic [Width-1:0] in_data_i,
  input logic             out_pop_i
);
  localparam bit OneKey = Slots == 1;

  logic job_take_o, in_pop_o, out_valid_o;

  formal_long_reset u_reset (.*);
  /* verilator lint_off PINCONNECTEMPTY */
  cp_block_engine #(.Traits(Traits)) u_engine (
    .*, .erased_o(), .measured_latency_o(), .out_data_o()
  );
  /* verilator lint_on PINCONNECTEMPTY */

  typedef logic [$clog2(Credits):0] count_t;

  // The side of the parser, or else of cp_key_lookahead.
  job_t job, job_q;
  block_job_t block_job, block_job_q;
  logic valid, take, offered_q, taken_q, same_job, counts;
  logic [3:1] steady_q;

  assign {valid, take, job, block_job} = OneKey ? {job_valid_i, job_take_o, job_i, block_job_i}
      : {u_engine.next_valid, u_engine.take, u_engine.next, u_engine.next_block};
  assign same_job = job == job_q && block_job == block_job_q;
  assign counts   = u_engine.start || u_engine.restart;

  always_ff @(posedge clk_i) begin
    {job_q, block_job_q} <= {job, block_job};
    steady_q  <= rst_i ? '0 : {steady_q[2:1], same_job};
    offered_q <= !rst_i && valid && !take;
    taken_q   <= !rst_i && take;
  end

  always_comb begin
    job_comes_settled : assume (!valid || ((OneKey ? &steady_q : steady_q[1]) && same_job));
    job_waits : assume (!offered_q || valid || rst_i);
    job_ends : assume (!taken_q || (!valid && same_job));
    only_one_side_offers : assume (OneKey || !job_valid_i);
  end

  // The core's side.
  key_t core_key_q, job_key_q;
  count_t in_core_q;
  logic accepted, has_key, loaded_q, was_ready_q, just_loaded_q;

  assign accepted = u_engine.block_valid && u_engine.core_ready;
  assign has_key  = OneKey ? u_engine.key_ready : loaded_q;

  always_ff @(posedge clk_i) begin
    if (u_engine.key_load) begin
      core_key_q <= {u_engine.key.decrypt, u_engine.key_size_q, u_engine.key.bits};
    end
    if (take && !job.blank) job_key_q <= job.key;
    just_loaded_q <= u_engine.key_load;
    loaded_q      <= !u_engine.core_rst && (loaded_q || u_engine.key_load);
    was_ready_q   <= !u_engine.core_rst && !u_engine.key_load && u_engine.key_ready;
    if (u_engine.core_rst) in_core_q <= '0;
    else in_core_q <= in_core_q + count_t'(accepted) - count_t'(u_engine.core_valid);
  end

  always_comb begin
    key_takes_time : assume (!u_engine.key_ready || (loaded_q && !just_loaded_q));
    key_stays : assume (u_engine.key_ready || !was_ready_q);
    ready_needs_a_key : assume (has_key || !u_engine.core_ready);
    unrolled_never_stalls : assume (Folded || u_engine.core_ready == has_key);
    results_need_blocks : assume (!u_engine.core_valid || in_core_q != '0);
  end

  // Where each admitted word is.
  count_t held_q, on_the_way, in_skid, awaited, finished;
  logic [3:0] empty_q;
  logic [4:1] started_q;
  logic came, went, in_flight;
  int claimed;

  always_ff @(posedge clk_i) begin
    held_q    <= rst_i ? '0 : held_q + count_t'(came) - count_t'(went);
    empty_q   <= rst_i || held_q != '0 ? '0 : {empty_q[2:0], 1'b1};
    started_q <= {started_q[3:1], counts};
  end

  assign came       = in_pop_o && in_valid_i;
  assign went       = out_pop_i && out_valid_o;
  assign on_the_way = count_t'($countones(u_engine.u_steps.popped_q[3:1]));
  assign awaited    = u_engine.u_results.claimed - u_engine.u_results.filled_q;
  assign finished   = u_engine.u_results.filled_q - u_engine.u_results.read;
  assign claimed    = int'(awaited) + int'(finished);
  assign in_flight  = awaited != '0 || (on_the_way != '0 && !u_engine.blank_q);

  if (Folded) begin : gen_folded
    logic [4:0] in_ram;
    assign in_ram =
        u_engine.u_feed.gen_folded.u_skid.write - u_engine.u_feed.gen_folded.u_skid.read;
    assign in_skid = count_t'(in_ram) + count_t'(u_engine.u_feed.word_valid);
    always_comb if (!rst_i) skid_never_overflows : assert (in_ram <= 5'd16);
  end else begin : gen_unrolled
    assign in_skid = '0;
  end

  always_comb begin
    if (!rst_i) begin
      has_this_shape : assert (u_engine.Credits == Credits && u_engine.Passes > 1 == Folded);
      never_overflows : assert (int'(held_q) <= Credits);
      credits_are_conserved : assert (int'(held_q) == int'(on_the_way) + claimed);
      every_ticket_awaits_a_block : assert (
          u_engine.u_feed.in_serial_part || int'(awaited) == int'(in_skid) + int'(in_core_q));
      credit_comes_back : assert (!empty_q[3] || u_engine.credit);
      gives_only_finished_words : assert (!out_valid_o || finished != '0);
      blanks_meet_no_result : assert (!u_engine.skip_q || awaited == '0);

      if (OneKey) begin
        no_block_before_its_key : assert (!u_engine.block_valid || u_engine.key_ready);
        blocks_meet_their_own_key : assert (
            !in_flight || (u_engine.key_ready && core_key_q == job_key_q));
        loads_only_when_idle : assert (!u_engine.key_load || !in_flight);
      end

      jobs_are_five_clocks_apart : assert (!counts || started_q == '0);
      counter_has_time_to_load : assert (
          !u_engine.u_steps.popped_q[2] || {started_q, counts} == '0);

      skips_the_schedule : cover (take && in_core_q != '0);
      changes_the_key : cover (accepted && finished != '0 && awaited <= 1 && started_q == '0
          && u_engine.u_probe.armed_q);
      passes_a_blank_job : cover (went && u_engine.blank_q);
    end
  end

  // Lemmas about the steps of a job.
  logic idle, draining, loading, scheduling, starting, running;
  logic settling, restarting, serial, finishing, under_way;
  logic [3:0] counting;
  logic changing, has_job_key, stored;

  assign {running, starting, scheduling, loading, draining, idle} = u_engine.u_steps.state_q[5:0];
  assign {finishing, serial, restarting, settling} = u_engine.u_steps.state_q[9:6];
  assign under_way   = running || settling || restarting || serial || finishing;
  assign counting    = {
    u_engine.u_steps.u_words.loaded_q, u_engine.u_steps.more, u_engine.u_steps.done
  };
  assign changing    = (draining && !job.blank) || loading || scheduling;
  assign has_job_key = core_key_q == job.key && u_engine.key == job.key;

  if (OneKey) begin : gen_one_key
    assign stored = u_engine.gen_one_key.u_key.stored_q;
  end else begin : gen_slots
    logic [4:0] job_slot_q, word_slot;
    logic was_reset_q, load_q;

    assign stored = 1'b0;
    always_ff @(posedge clk_i) {was_reset_q, load_q} <= {u_engine.rst, u_engine.load};
    always_ff @(posedge clk_i) if (take) job_slot_q <= job.slot.number;
    formal_delay #(.Width(5), .Clocks(3)) u_word (.clk_i, .d_i(job_slot_q), .q_o(word_slot));

    // A folded core's words pass the skid FIFO, which skid_keeps_order proves.
    logic [4:0] fed_slot, left_slot;

    if (Folded) begin : gen_folded
      assign fed_slot  = 5'(u_engine.u_feed.gen_folded.u_skid.data_i >> Width);
      assign left_slot = 5'(u_engine.u_feed.gen_folded.u_skid.data_o >> Width);
    end else begin : gen_unrolled
      assign {fed_slot, left_slot} = {2{u_engine.block_slot}};
    end

    always_comb begin
      slot_is_built : assume (int'(job.slot.number) < Slots);
      no_load_in_a_reset : assume (!(was_reset_q && u_engine.load));
      job_comes_with_its_key : assume (!valid || job.blank || has_key);
      if (!rst_i) begin
        word_has_a_key : assert (has_key || !(in_flight || (under_way && !u_engine.blank_q)));
        word_has_its_slot : assert (!u_engine.u_feed.feed_valid_q || fed_slot == word_slot);
        block_has_its_slot : assert (!u_engine.block_valid
            || u_engine.block_slot == (u_engine.u_feed.in_serial_part ? job_slot_q : left_slot));
        tweaks_have_their_slot : assert (
            !under_way || (u_engine.slot_q == job_slot_q && int'(job_slot_q) < Slots));
        ready_tells_of_the_latest_load : assert (
            !u_engine.key_ready_q || (u_engine.key_ready && !load_q));
        only_a_blank_job_drains : assert (!changing);
        follows_another_slot : cover (
            take && u_engine.u_feed.feed_valid_q && job.slot.number != word_slot);
      end
    end
  end

  always_comb begin
    if (u_reset.lasted_q[5] && !u_reset.running_q) core_is_emptied : assert (in_core_q == '0);
    if (!rst_i) begin
      one_step : assert ($countones(u_engine.u_steps.state_q) == 1);
      counts_while_running : assert ($countones(counting) == int'(running || serial));
      job_is_held : assert (idle || under_way || valid);
      only_the_modes_go_further : assert (Modes != '0 || under_way == running);
      start_takes_the_job : assert (starting == take);
      if (scheduling) begin
        schedules_the_job : assert (stored && !job.blank && held_q == finished);
        schedules_its_key : assert (u_engine.key_load || has_job_key);
      end
      if (stored && !changing) begin
        memo_is_the_core_s_key : assert (u_engine.key_ready && core_key_q == u_engine.key);
      end
      if (under_way) begin
        runs_with_its_key : assert (u_engine.blank_q
            ? awaited == '0 : !OneKey || (stored && core_key_q == job_key_q));
      end
    end
  end

  // A job's serial part. Each of its blocks is in exactly one place, until its word is whole.
  `define SERIAL u_engine.u_feed.gen_serial.u_serial

  if (Modes != '0) begin : gen_serial
    logic [Lanes-1:0] waiting, lane;
    logic in_part, on_a_trip, robbed_waits;
    int fed, gathered, blocks;

    assign in_part      = u_engine.u_feed.in_serial_part;
    assign waiting      = `SERIAL.waiting_q;
    assign lane         = `SERIAL.lane_q;
    assign on_a_trip    = !`SERIAL.idle_q;
    assign robbed_waits = on_a_trip ? `SERIAL.is_short
                                    : `SERIAL.is_robbed;
    assign fed = $countones({
      `SERIAL.taken_q, u_engine.u_feed.gen_serial.own_feed_valid
    });
    assign gathered = $countones(Lanes'(lane - 1'b1)) + $countones({
      `SERIAL.emits_q, `SERIAL.stole_q,
      `SERIAL.emits_chain_q
    });
    assign blocks = $countones({waiting, on_a_trip, robbed_waits}) + gathered + Lanes * $countones({
      `SERIAL.coming_q, u_engine.u_feed.gen_serial.own_result_valid
    });

    always_comb begin
      if (!rst_i) begin
        every_ticket_awaits_its_blocks : assert (
            blocks == (in_part ? Lanes * (int'(on_the_way) + int'(awaited)) : 0));
        one_block_at_a_time : assert (int'(on_a_trip) == fed + (in_part ? int'(in_core_q) : 0));
        has_the_core_to_itself : assert (
            !in_part || (in_skid == '0 && !u_engine.u_feed.feed_valid_q));
        blank_job_has_no_such_part : assert (!under_way || !u_engine.blank_q
            || (running && !u_engine.has_serial_part));
        word_is_in_one_piece : assert ($countones(lane) == 1 && (waiting & (waiting + 1'b1)) == '0);
        ends_a_trip : cover (in_part && u_engine.core_valid && finished != '0);
      end
    end
  end

  if (Modes[3]) begin : gen_steals
    always_comb if (!rst_i) one_theft : assert ($countones(`SERIAL.gen_steals.place_q) <= 1);
  end

  // XTS's second core holds the key that follows the first in the job's key field.
  if (Modes[3] && OneKey) begin : gen_xts
    typedef logic [257:0] sized_t;

    function automatic sized_t cut(logic [1:0] size, logic [255:0] key);
      return {size, key & ~({256{1'b1}} << 128 + 64 * int'(size))};
    endfunction

    function automatic sized_t second(logic [1:0] size, logic [511:0] field);
      return cut(size, 256'(field >> 128 + 64 * int'(size)));
    endfunction

    sized_t second_key_q, of_the_job, of_the_memo;
    logic [255:0] upper;
    logic has_loaded;

    assign has_loaded  = stored
                      && (scheduling ? !u_engine.key_load && !just_loaded_q : !changing);
    assign upper       = u_engine.upper_key;
    assign of_the_job  = second(job_i.key.size, {block_job_i.upper_key, job_i.key.bits});
    assign of_the_memo = second(u_engine.key.size, {upper, u_engine.key.bits});

    always_ff @(posedge clk_i) begin
      if (u_engine.gen_xts.tweak_key_load) begin
        second_key_q <= cut(u_engine.gen_xts.tweak_key_size, u_engine.gen_xts.tweak_key);
      end
    end

    always_comb begin
      key_size_is_legal : assume (job_i.key.size != 2'd3);
      if (!rst_i) begin
        if (scheduling) schedules_both_keys : assert (upper == block_job_i.upper_key);
        if (has_loaded) memo_is_the_second_key : assert (second_key_q == of_the_memo);
        tweaks_meet_their_own_key : assert (!u_engine.gen_xts.starts || second_key_q == of_the_job);
      end
    end
  end
endmodule
