// Runs jobs through a block cipher's core, in the modes of cp_mode and cp_serial_mode. A job takes
// as many words as its size says, and gives as many. Those of a blank job mean nothing.
//
// The core cannot stall, so a word is admitted only against a credit: a free slot in the result
// FIFO. The word claims that slot with its ticket, which is later XORed with the core's result.
//
// Bit order: a word is the design's lanes of blocks, and byte n is bits [8n+7:8n].
// Timing: a job is steady from four clocks before job_valid_i until the clock after job_take_o. A
// word moves in each clock with both a pop and its valid. Here is a job of four words under the key
// that the core already holds. Such jobs may be five clocks apart, and do not drain the core. An
// XTS job waits for its first tweak, and a job's serial part has the core to itself.
//
//   clock         0   1   2   3   4   5   6   7   8   9       n  n+1 n+2 n+3 n+4
//   job_i         J   J   J   .   .   .   .   .   .   .
//   job_valid_i   1   1   .   .   .   .   .   .   .   .
//   job_take_o    .   1   .   .   .   .   .   .   .   .
//   in_pop_o      .   .   .   .   1   1   1   1   .   .
//   in_data_i     .   .   .   .   .   .   A   B   C   D
//   out_pop_i                                                 1   1   .   .   .
//   out_data_o                                                .   .   .   A   B
//
// Hold rst_i until erased_o, and soon bring job_i and in_data_i to zero: no secret is then left.
module cp_block_engine
  import cp_block_pkg::*;
  import cp_engine_pkg::*;
  import cp_mode_pkg::*;
  import cp_prim_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter  traits_t Traits = '0,
  localparam int      Width  = Traits.lanes * Traits.block_bits
) (
  input  logic             clk_i,
  input  logic             rst_i,
  output logic             erased_o,
  output logic [15:0]      measured_latency_o,

  input  logic             job_valid_i,
  output logic             job_take_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  job_t             job_i,        // a 64-bit cipher uses half of the IV
  input  block_job_t       block_job_i,  // only the optional modes use this
  /* verilator lint_on UNUSEDSIGNAL */

  input  logic             in_valid_i,
  output logic             in_pop_o,
  input  logic [Width-1:0] in_data_i,

  output logic             out_valid_o,
  input  logic             out_pop_i,
  output logic [Width-1:0] out_data_o
);
  localparam logic [1:0] LargestSize = cp_common_pkg::largest_key_size(Traits.key_sizes);
  localparam key_traits_t Largest = Traits.keys[LargestSize];
  // The trips that a block makes through the built rounds. The last one may be short.
  localparam int Passes = Traits.unroll > 0 ? (Largest.rounds - 1) / Traits.unroll + 1 : 1;
  // Enough for the words that fill the core, and for those on their way to and from it.
  localparam int Credits = 2 ** $clog2(Largest.latency / Passes + 24);
  localparam int FeedClocks = ReadClocks + 1;  // from in_pop_o to the feed and the ticket
  localparam bit HasXts = has(Traits.operations, OpXtsEncrypt);
  localparam bit HasSerial = HasXts || chains(Traits.operations);

  logic rst;
  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));

  // The steps of a job. state_q has one bit for each, so that no output needs decoding.
  typedef enum logic [3:0] {
    Idle,      // no job has come
    Drain,     // the last job's blocks are leaving the core
    Load,      // the core is given the new key
    Schedule,  // it is working out the round keys
    Start,     // the job is taken
    Run,       // its words are admitted
    // The rest are for a job that has a serial part.
    Settle,    // the words before that part are leaving the core
    Restart,   // the serial part is counted
    Serial,    // its words are admitted
    Finish     // its last blocks are in the core
  } state_e;
  typedef logic [Finish:0] states_t;
  localparam states_t Built = HasSerial ? '1 : (states_t'(1) << Settle) - 1'b1;

  states_t state_d, state_q;
  logic same_key, follows_q, drained_q, key_load, key_ready, key_ready_q, more, done;
  logic has_serial_part, same_tweak_key, tweak_room;

  function automatic states_t move(state_e from, state_e to, logic condition);
    return states_t'(state_q[from] && condition) << to;
  endfunction

  always_comb begin
    state_d = move(Idle,     Idle,     !job_valid_i)
            | move(Idle,     Start,    job_valid_i && follows_q)
            | move(Idle,     Drain,    job_valid_i && !follows_q)
            | move(Drain,    Drain,    !drained_q)
            | move(Drain,    Start,    drained_q && job_i.blank)
            | move(Drain,    Load,     drained_q && !job_i.blank)
            | move(Load,     Schedule, 1'b1)
            | move(Schedule, Schedule, !key_ready_q)
            | move(Schedule, Start,    key_ready_q)
            | move(Start,    Run,      1'b1)
            | move(Run,      Run,      !done)
            | move(Run,      Idle,     done && !has_serial_part)
            | move(Run,      Settle,   done && has_serial_part)
            | move(Settle,   Settle,   !(drained_q && tweak_room))
            | move(Settle,   Restart,  drained_q && tweak_room)
            | move(Restart,  Serial,   1'b1)
            | move(Serial,   Serial,   !done)
            | move(Serial,   Finish,   done)
            | move(Finish,   Finish,   !drained_q)
            | move(Finish,   Idle,     drained_q);
  end

  logic blank_q, credit, feed_room, serial_room, popped, settled, counting;
  logic [FeedClocks+1:1] popped_q;  // bit n: a word was popped n clocks ago

  assign job_take_o = state_q[Start];
  assign in_pop_o   = more && credit && feed_room && tweak_room && serial_room;
  assign counting   = state_q[Start] || state_q[Restart];
  assign popped     = in_pop_o && in_valid_i;

  always_ff @(posedge clk_i) begin
    // A job with the core's own key follows the last one in. A blank job waits for the core to
    // drain all the same, because its words go round the core and would overtake those inside.
    follows_q <= same_key && same_tweak_key && !job_i.blank;
    popped_q  <= {popped_q[FeedClocks:1], popped};
    drained_q <= settled && popped_q == '0;
    // Until the core has seen the load, its key_ready still speaks of the old key.
    key_ready_q <= key_ready && !state_q[Load] && !key_load;

    if (rst) begin
      state_q <= states_t'(1) << Idle;
      blank_q <= 1'b0;
    end else begin
      state_q <= state_d & Built;
      if (state_q[Start]) blank_q <= job_i.blank;
    end
  end

  size_t size;

  cp_countdown #(.Width(Width)) u_words (
    .clk_i, .rst_i(rst), .load_i(counting), .size_i(size), .step_i(popped), .more_o(more),
    .done_o(done)
  );

  // The key. The core reads it only at a load, so the new one may be stored while it drains.
  /* verilator lint_off UNUSEDSIGNAL */
  key_t key;  // its size is only compared
  /* verilator lint_on UNUSEDSIGNAL */
  logic key_store, core_rst, dummy_key_load;
  logic [1:0] key_size_q;

  assign key_store = state_q[Drain] && !job_i.blank;

  cp_key_memo u_key (
    .clk_i, .rst_i(rst), .key_i(job_i.key), .store_i(key_store), .key_o(key), .same_o(same_key)
  );

  // In a reset, zeros must fill the payload FIFO, then the skid FIFO, then the result FIFO. Each
  // takes BankWords clocks. XTS's core is erased beside the main one.
  localparam int Latency =
      Largest.latency > Traits.tweak.latency ? Largest.latency : Traits.tweak.latency;

  cp_erase_timer #(.Clocks(Largest.key_clocks + Latency + 3 * BankWords)) u_erase (
    .clk_i, .rst_i(rst), .core_rst_o(core_rst), .key_load_o(dummy_key_load), .done_o(erased_o)
  );

  cp_copy u_key_load (.clk_i, .d_i(state_q[Load] || dummy_key_load), .q_o(key_load));
  always_ff @(posedge clk_i) key_size_q <= rst ? LargestSize : job_i.key.size;

  // The words. Those of a serial part pass cp_mode as ECB, which gives them tickets of zeros.
  logic feed_valid_q, skip_q, word_valid, block_valid, core_ready, core_valid, result_valid;
  logic [Width-1:0] tweaks, feed, ticket, word, block, core_block, result;
  mode_e mode;

  assign mode = state_q[Restart] ? ModeEcb : job_i.mode;

  if (HasXts) begin : gen_xts
    logic starts, same_upper, tweak_key_load, first_valid, first_pop;
    logic [1:0] tweak_key_size;
    logic [127:0] first;
    logic [255:0] tweak_key;

    assign starts         = state_q[Start] && job_i.mode == ModeXts && !job_i.blank;
    assign same_tweak_key = same_upper || job_i.mode != ModeXts;

    cp_tweak_key u_tweak_key (
      .clk_i, .rst_i(rst), .upper_i(block_job_i.upper_key), .store_i(key_store),
      .same_o(same_upper), .lower_i(key.bits), .size_i(key_size_q), .load_i(key_load),
      .size_o(tweak_key_size), .load_o(tweak_key_load), .key_o(tweak_key)
    );
    cp_sector_tweaks #(.Traits(Traits)) u_sectors (
      .clk_i, .rst_i(rst), .core_rst_i(core_rst),
      .key_load_i(tweak_key_load), .key_size_i(tweak_key_size), .key_i(tweak_key),
      .start_i(starts), .size_i(job_i.size), .sector_i(block_job_i.sector),
      .counts_chunks_i(block_job_i.counts_chunks), .iv_i(job_i.iv),
      .valid_o(first_valid), .pop_i(first_pop), .tweak_o(first)
    );
    cp_xts_tweaks #(.Lanes(Traits.lanes)) u_tweaks (
      .clk_i, .rst_i(rst), .start_i(counting), .xts_i(starts), .sector_i(block_job_i.sector),
      .first_valid_i(first_valid), .first_pop_o(first_pop), .first_i(first),
      .room_o(tweak_room), .popped_i(popped), .tweaks_o(tweaks)
    );
  end else begin : gen_no_xts
    assign {same_tweak_key, tweak_room} = '1;
    assign tweaks = '0;
  end

  cp_mode #(
    .BlockBits(Traits.block_bits), .Lanes(Traits.lanes), .Chains(chains(Traits.operations))
  ) u_mode (
    .clk_i, .rst_i(rst), .start_i(counting), .mode_i(mode), .iv_i(job_i.iv[Traits.block_bits-1:0]),
    .coming_i(popped_q[ReadClocks-1]), .data_i(in_data_i), .tweaks_i(tweaks),
    .feed_o(feed), .ticket_o(ticket)
  );

  logic in_serial_part;

  always_ff @(posedge clk_i) begin
    feed_valid_q <= popped_q[ReadClocks] && !blank_q && !in_serial_part;
    skip_q       <= popped_q[ReadClocks] && blank_q;
  end

  if (Passes == 1) begin : gen_unrolled
    // Once it has its key, such a core is always ready.
    assign feed_room  = 1'b1;
    assign word_valid = feed_valid_q;
    assign word       = feed;
  end else begin : gen_folded
    cp_skid_fifo #(.Width(Width), .Lag(FeedClocks)) u_skid (
      .clk_i, .rst_i(rst), .room_o(feed_room), .push_i(feed_valid_q), .data_i(feed),
      .valid_o(word_valid), .ready_i(core_ready), .data_o(word)
    );
  end

  if (HasSerial) begin : gen_serial
    localparam int BlockBits = Traits.block_bits;

    logic splits, own_feed_valid, own_result_valid;
    logic [BlockBits-1:0] own_feed, first_lane;
    logic [Width-1:0] own_result;
    size_t parallel_size, serial_size, serial_size_q;
    steal_t steal;

    cp_job_split #(.Steals(HasXts)) u_split (
      .clk_i, .job_i, .block_job_i, .parallel_o(parallel_size), .has_serial_o(splits),
      .serial_o(serial_size), .steal_o(steal)
    );

    always_ff @(posedge clk_i) begin
      if (rst || state_q[Start]) {has_serial_part, serial_size_q} <= {splits, serial_size};
      in_serial_part <= !rst && (state_q[Restart] || state_q[Serial] || state_q[Finish]);
    end

    cp_serial_mode #(.BlockBits(BlockBits), .Lanes(Traits.lanes), .Steals(HasXts)) u_serial (
      .clk_i, .rst_i(rst), .start_i(state_q[Start]), .mode_i(job_i.mode),
      .iv_i(job_i.iv[BlockBits-1:0]), .steal_i(steal),
      .take_tweak_i(state_q[Restart]), .tweak_i(tweaks[BlockBits-1:0]),
      .room_o(serial_room), .popped_i(popped && in_serial_part), .data_i(in_data_i),
      .feed_valid_o(own_feed_valid), .feed_ready_i(core_ready), .feed_o(own_feed),
      .result_valid_i(core_valid && in_serial_part), .result_i(core_block[BlockBits-1:0]),
      .valid_o(own_result_valid), .data_o(own_result)
    );
    cp_select #(.Width(BlockBits + Width)) u_own (
      .clk_i, .pick_i(in_serial_part), .picked_i({own_feed, own_result}),
      .else_i({word[BlockBits-1:0], core_block}), .word_o({first_lane, result})
    );

    assign size         = state_q[Restart] ? serial_size_q : parallel_size;
    assign block_valid  = word_valid || own_feed_valid;
    assign block        = (word >> BlockBits << BlockBits) | Width'(first_lane);
    assign result_valid = in_serial_part ? own_result_valid : core_valid;
  end else begin : gen_no_serial
    assign {has_serial_part, in_serial_part, serial_room} = 3'b001;
    assign size = job_i.size;
    assign {block_valid, block}   = {word_valid, word};
    assign {result_valid, result} = {core_valid, core_block};
  end

  cp_cipher_select #(.Traits(Traits)) u_cipher (
    .clk_i, .rst_i(core_rst), .key_load_i(key_load), .key_i(key.bits), .key_size_i(key_size_q),
    .decrypt_i(key.decrypt), .key_ready_o(key_ready), .key_slot_i('0), .slot_i('0),
    .valid_i(block_valid), .ready_o(core_ready), .block_i(block),
    .valid_o(core_valid), .block_o(core_block)
  );

  cp_latency_probe u_probe (
    .clk_i, .rst_i(rst), .key_load_i(state_q[Load]), .valid_i(block_valid), .ready_i(core_ready),
    .finished_i(core_valid), .clocks_o(measured_latency_o)
  );

  cp_result_fifo #(.Width(Width), .Depth(Credits), .Lag(FeedClocks)) u_results (
    .clk_i, .rst_i, .credit_o(credit), .ticket_push_i(popped_q[FeedClocks]), .ticket_i(ticket),
    .result_push_i(result_valid), .result_i(result), .skip_i(skip_q), .settled_o(settled),
    .valid_o(out_valid_o), .pop_i(out_pop_i), .data_o(out_data_o)
  );

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      one_state : assert ($countones(state_q) == 1);
      job_waits_to_be_taken : assert (job_valid_i || state_q[Start:Drain] == '0);
      job_is_steady : assert (!job_valid_i || job_i == $past(job_i));
      key_loads_with_no_block_in_flight : assert (!key_load || (settled && !block_valid));
      no_block_before_its_key : assert (!block_valid || key_ready);
      unrolled_core_never_stalls : assert (Passes > 1 || !block_valid || core_ready);
    end
  end
`endif
endmodule
