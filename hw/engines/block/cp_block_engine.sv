// Runs jobs through a block cipher's core, in the modes of cp_mode and cp_serial_mode. A job takes
// as many words as its size says, and gives as many. Those of a blank job mean nothing.
//
// The core cannot stall, so a word is admitted only against a credit: a free slot in the result
// FIFO. The word claims that slot with its ticket, which is later XORed with the core's result.
//
// With one key slot, a job under a new key waits for the core to drain and then for its schedule.
// With more, cp_key_lookahead takes jobs early, and they run when their keys are ready.
//
// Bit order: a word is the design's lanes of blocks, and byte n is bits [8n+7:8n].
// Timing: a job is steady from four clocks before job_valid_i until the clock after job_take_o. A
// word moves in each clock with both a pop and its valid. Here is a job of four words under the key
// that a core of one slot already holds. Such jobs may be five clocks apart, and do not drain the
// core. An XTS job waits for its first tweak, and a job's serial part has the core to itself.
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
  input  logic             release_i,    // for slots: the oldest job's last word has been popped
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
  localparam int Passes = passes(Largest.rounds, Traits.unroll);
  // Enough for the words that fill the core, and for those on their way to and from it.
  localparam int Credits = 2 ** $clog2(Largest.latency / Passes + 24);
  localparam int FeedClocks = ReadClocks + 1;  // from in_pop_o to the feed and the ticket
  localparam bit HasXts = has(Traits.operations, OpXtsEncrypt);
  localparam bit HasSerial = HasXts || chains(Traits.operations);
  localparam bit HasSlots = Traits.slots > 1;

  logic rst;
  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));

  // The keys, and the job that is next to run.
  logic next_valid, has_key, start, take, load, key_ready_q, core_is_empty;
  logic [4:0] key_slot;
  /* verilator lint_off UNUSEDSIGNAL */
  job_t next;  // its key is not read
  block_job_t next_block;
  key_t key;  // its size is only compared
  logic [255:0] upper_key;
  logic store_key, load_key, drained;  // one slot needs the first two, and several the last
  /* verilator lint_on UNUSEDSIGNAL */

  if (HasSlots) begin : gen_slots
    cp_key_lookahead #(.Slots(Traits.slots), .TwoKeys(HasXts)) u_lookahead (
      .clk_i, .rst_i(rst), .job_valid_i, .job_take_o, .job_i, .block_job_i, .release_i,
      .load_o(load), .load_slot_o(key_slot), .key_o(key), .upper_key_o(upper_key),
      .key_ready_i(key_ready_q), .queued_valid_o(next_valid), .queued_take_i(take),
      .queued_o(next), .queued_block_o(next_block)
    );
    assign has_key       = 1'b1;
    assign core_is_empty = start && drained;
  end else begin : gen_one_key
    // The core reads a key only at a load, so the new one may be stored while it drains.
    logic same_key, same_upper;

    cp_key_memo u_key (
      .clk_i, .rst_i(rst), .key_i(job_i.key), .store_i(store_key), .key_o(key), .same_o(same_key)
    );

    if (HasXts) begin : gen_two_keys
      /* verilator lint_off UNUSEDSIGNAL */
      key_t upper;  // only its bits matter
      /* verilator lint_on UNUSEDSIGNAL */

      cp_key_memo u_upper (
        .clk_i, .rst_i(rst), .key_i('{bits: block_job_i.upper_key, default: '0}),
        .store_i(store_key), .key_o(upper), .same_o(same_upper)
      );
      assign upper_key = upper.bits;
    end else begin : gen_no_upper_key
      assign {same_upper, upper_key} = {1'b1, 256'b0};
    end

    assign {next_valid, next, next_block} = {job_valid_i, job_i, block_job_i};
    assign job_take_o    = take;
    assign has_key       = same_key && (same_upper || job_i.mode != ModeXts);
    assign load          = load_key;
    assign key_slot      = '0;
    assign core_is_empty = load_key;
  end

  // In a reset, zeros must fill the payload FIFO, then the skid FIFO, then the result FIFO. Each
  // takes BankWords clocks. XTS's core is erased beside the main one, and has the more passes.
  localparam int Latency =
      Largest.latency > Traits.tweak.latency ? Largest.latency : Traits.tweak.latency;
  localparam int MostPasses = HasXts ? passes(Largest.rounds, Traits.tweak.unroll) : Passes;
  localparam int WipeClocks = cp_slots_pkg::wipe_clocks(
      Traits.slot_rows > MostPasses ? Traits.slot_rows : MostPasses, Traits.slots);

  logic core_rst, dummy_key_load, key_load, key_ready;
  logic [1:0] key_size_q;

  cp_erase_timer #(.Clocks(Largest.key_clocks + WipeClocks + Latency + 3 * BankWords)) u_erase (
    .clk_i, .rst_i(rst), .core_rst_o(core_rst), .key_load_o(dummy_key_load), .done_o(erased_o)
  );
  cp_copy u_key_load (.clk_i, .d_i(load || dummy_key_load), .q_o(key_load));

  always_ff @(posedge clk_i) begin
    key_size_q <= rst ? LargestSize : job_i.key.size;
    // Until the core has seen the load, its key_ready still speaks of the old key.
    key_ready_q <= key_ready && !load && !key_load;
  end

  // The steps of a job.
  logic restart, serial, has_serial_part, credit, feed_room, tweak_room, settled, blank_q, skip_q;
  logic [FeedClocks:0] popped;
  logic [4:0] slot_q;
  size_t size;

  cp_block_steps #(
    .Width(Width), .FeedClocks(FeedClocks), .LoadsKeys(!HasSlots), .HasSerial(HasSerial)
  ) u_steps (
    .clk_i, .rst_i(rst), .job_valid_i(next_valid), .blank_i(next.blank),
    .has_serial_part_i(has_serial_part), .size_i(size), .start_o(start), .take_o(take),
    .restart_o(restart), .serial_o(serial),
    .has_key_i(has_key), .store_key_o(store_key), .load_key_o(load_key), .key_ready_i(key_ready_q),
    .room_i(credit && feed_room), .tweak_room_i(tweak_room),
    .settled_i(settled), .drained_o(drained), .in_valid_i, .in_pop_o, .popped_o(popped)
  );

  // A job's last word is fed in the clock of the next job's start, at the latest.
  always_ff @(posedge clk_i) begin
    skip_q <= popped[ReadClocks] && blank_q;
    if (rst) {blank_q, slot_q} <= '0;
    else if (start) {blank_q, slot_q} <= {next.blank, HasSlots ? next.slot.number : 5'b0};
  end

  // The words. Those of a serial part pass cp_mode as ECB, which gives them tickets of zeros.
  logic block_valid, core_ready, core_valid, result_valid;
  logic [Width-1:0] tweaks, feed, ticket, block, core_block, result;
  logic [4:0] block_slot;

  if (HasXts) begin : gen_xts
    logic starts, tweak_rst, tweak_key_load, first_valid, first_pop;
    logic [1:0] tweak_key_size;
    logic [127:0] first;
    logic [255:0] tweak_key;

    assign starts = start && next.mode == ModeXts && !next.blank;

    cp_tweak_key u_tweak_key (
      .clk_i, .field_i({upper_key, key.bits}), .size_i(key_size_q), .load_i(key_load),
      .rst_i(core_rst), .size_o(tweak_key_size), .load_o(tweak_key_load), .rst_o(tweak_rst),
      .key_o(tweak_key)
    );
    cp_sector_tweaks #(.Traits(Traits)) u_sectors (
      .clk_i, .rst_i(rst), .core_rst_i(tweak_rst), .key_load_i(tweak_key_load),
      .key_size_i(tweak_key_size), .key_i(tweak_key), .key_slot_i(key_slot), .slot_i(slot_q),
      .start_i(starts), .size_i(next.size), .sector_i(next_block.sector),
      .counts_chunks_i(next_block.counts_chunks), .iv_i(next.iv),
      .valid_o(first_valid), .pop_i(first_pop), .tweak_o(first)
    );
    cp_xts_tweaks #(.Lanes(Traits.lanes)) u_tweaks (
      .clk_i, .rst_i(rst), .start_i(start || restart), .xts_i(starts), .sector_i(next_block.sector),
      .first_valid_i(first_valid), .first_pop_o(first_pop), .first_i(first),
      .room_o(tweak_room), .popped_i(popped[0]), .tweaks_o(tweaks)
    );
  end else begin : gen_no_xts
    assign tweak_room = 1'b1;
    assign tweaks     = '0;
  end

  cp_mode #(
    .BlockBits(Traits.block_bits), .Lanes(Traits.lanes), .Chains(chains(Traits.operations))
  ) u_mode (
    .clk_i, .rst_i(rst), .start_i(start || restart), .mode_i(restart ? ModeEcb : next.mode),
    .iv_i(next.iv[Traits.block_bits-1:0]), .coming_i(popped[ReadClocks-1]), .data_i(in_data_i),
    .tweaks_i(tweaks), .feed_o(feed), .ticket_o(ticket)
  );

  cp_block_feed #(
    .BlockBits(Traits.block_bits), .Lanes(Traits.lanes), .Slots(Traits.slots), .Folded(Passes > 1),
    .HasSerial(HasSerial), .Steals(HasXts)
  ) u_feed (
    .clk_i, .rst_i(rst), .job_i(next), .block_job_i(next_block), .start_i(start),
    .restart_i(restart), .serial_i(serial), .size_o(size), .has_serial_part_o(has_serial_part),
    .room_o(feed_room), .popped_i(popped[0]), .data_i(in_data_i),
    .tweak_i(tweaks[Traits.block_bits-1:0]), .feed_coming_i(popped[ReadClocks] && !blank_q),
    .feed_i(feed), .slot_i(slot_q),
    .valid_o(block_valid), .ready_i(core_ready), .block_o(block), .slot_o(block_slot),
    .finished_i(core_valid), .block_i(core_block), .result_valid_o(result_valid), .result_o(result)
  );

  cp_cipher_select #(.Traits(Traits)) u_cipher (
    .clk_i, .rst_i(core_rst), .key_load_i(key_load), .key_i(key.bits), .key_size_i(key_size_q),
    .decrypt_i(key.decrypt), .key_slot_i(key_slot), .key_ready_o(key_ready),
    .valid_i(block_valid), .ready_o(core_ready), .block_i(block), .slot_i(block_slot),
    .valid_o(core_valid), .block_o(core_block)
  );

  cp_latency_probe u_probe (
    .clk_i, .rst_i(rst), .key_load_i(core_is_empty), .valid_i(block_valid), .ready_i(core_ready),
    .finished_i(core_valid), .clocks_o(measured_latency_o)
  );

  cp_result_fifo #(.Width(Width), .Depth(Credits), .Lag(FeedClocks)) u_results (
    .clk_i, .rst_i, .credit_o(credit), .ticket_push_i(popped[FeedClocks]), .ticket_i(ticket),
    .result_push_i(result_valid), .result_i(result), .skip_i(skip_q), .settled_o(settled),
    .valid_o(out_valid_o), .pop_i(out_pop_i), .data_o(out_data_o)
  );

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  // With slots, the core's own assertions see to the two rules about keys.
  always_ff @(posedge clk_i) begin
    if (checking) begin
      job_is_steady : assert (!job_valid_i || job_i == $past(job_i));
      key_loads_with_no_block_in_flight : assert (
          HasSlots || !key_load || (settled && !block_valid));
      no_block_before_its_key : assert (HasSlots || !block_valid || key_ready);
      unrolled_core_never_stalls : assert (Passes > 1 || !block_valid || core_ready);
    end
  end
`endif
endmodule
