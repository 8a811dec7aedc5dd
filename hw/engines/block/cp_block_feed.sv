// Brings cp_mode's feed to the core, and the core's results back, each word with its key slot. A
// folded core may refuse a word, so it gets a skid FIFO. A job's serial part takes the place of
// both streams: cp_serial_mode then has the core to itself.
//
// Bit order: a word is Lanes blocks, and byte n is bits [8n+7:8n].
// Timing: data_i follows a word's pop by ReadClocks, and feed_i and slot_i by one more. job_i and
// block_job_i are steady from two clocks before start_i until a clock after it.
module cp_block_feed
  import cp_block_pkg::*;
  import cp_engine_pkg::*;
  import cp_mode_pkg::*;
#(
  parameter  int BlockBits = 128,
  parameter  int Lanes     = 1,
  parameter  int Slots     = 1,
  parameter  bit Folded    = 1'b0,
  parameter  bit HasSerial = 1'b0,
  parameter  bit Steals    = 1'b0,  // build the end of XTS
  localparam int Width     = Lanes * BlockBits
) (
  input  logic                 clk_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic                 rst_i,  // an unrolled core with no serial mode needs few of these
  input  job_t                 job_i,
  input  block_job_t           block_job_i,
  input  logic                 start_i,
  input  logic                 restart_i,
  input  logic                 serial_i,
  input  logic                 popped_i,
  input  logic [Width-1:0]     data_i,
  input  logic [BlockBits-1:0] tweak_i,
  input  logic                 ready_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output size_t                size_o,  // of the part that starts
  output logic                 has_serial_part_o,
  output logic                 room_o,

  input  logic                 feed_coming_i,  // feed_i holds a word in the next clock
  input  logic [Width-1:0]     feed_i,
  input  logic [4:0]           slot_i,

  output logic                 valid_o,
  output logic [Width-1:0]     block_o,
  output logic [4:0]           slot_o,
  input  logic                 finished_i,
  input  logic [Width-1:0]     block_i,

  output logic                 result_valid_o,
  output logic [Width-1:0]     result_o
);
  logic in_serial_part, feed_valid_q, feed_room, serial_room, word_valid;
  logic [Width-1:0] word;
  logic [4:0] word_slot;

  assign room_o = feed_room && serial_room;
  always_ff @(posedge clk_i) feed_valid_q <= feed_coming_i && !in_serial_part;

  if (Folded) begin : gen_folded
    localparam int SlotBits = $clog2(Slots);

    logic [SlotBits+Width-1:0] skidded;

    cp_skid_fifo #(.Width(SlotBits + Width), .Lag(cp_prim_pkg::ReadClocks + 1)) u_skid (
      .clk_i, .rst_i, .room_o(feed_room), .push_i(feed_valid_q),
      .data_i($bits(skidded)'({slot_i, feed_i})), .valid_o(word_valid), .ready_i, .data_o(skidded)
    );
    assign {word_slot, word} = (5 + Width)'(skidded);
    assign slot_o = in_serial_part ? slot_i : word_slot;
  end else begin : gen_unrolled
    // Once it has its key, such a core is always ready.
    assign feed_room = 1'b1;
    assign {word_valid, word_slot, word} = {feed_valid_q, slot_i, feed_i};
    assign slot_o = word_slot;
  end

  if (HasSerial) begin : gen_serial
    logic splits, own_feed_valid, own_result_valid;
    logic [BlockBits-1:0] own_feed, first_lane;
    logic [Width-1:0] own_result;
    size_t parallel_size, serial_size, serial_size_q;
    steal_t steal;

    cp_job_split #(.Steals(Steals)) u_split (
      .clk_i, .job_i, .block_job_i, .parallel_o(parallel_size), .has_serial_o(splits),
      .serial_o(serial_size), .steal_o(steal)
    );

    always_ff @(posedge clk_i) begin
      if (rst_i || start_i) {has_serial_part_o, serial_size_q} <= {splits, serial_size};
      in_serial_part <= !rst_i && serial_i;
    end

    cp_serial_mode #(.BlockBits(BlockBits), .Lanes(Lanes), .Steals(Steals)) u_serial (
      .clk_i, .rst_i, .start_i, .mode_i(job_i.mode), .iv_i(job_i.iv[BlockBits-1:0]),
      .steal_i(steal), .take_tweak_i(restart_i), .tweak_i,
      .room_o(serial_room), .popped_i(popped_i && in_serial_part), .data_i,
      .feed_valid_o(own_feed_valid), .feed_ready_i(ready_i), .feed_o(own_feed),
      .result_valid_i(finished_i && in_serial_part), .result_i(block_i[BlockBits-1:0]),
      .valid_o(own_result_valid), .data_o(own_result)
    );
    cp_select #(.Width(BlockBits + Width)) u_own (
      .clk_i, .pick_i(in_serial_part), .picked_i({own_feed, own_result}),
      .else_i({word[BlockBits-1:0], block_i}), .word_o({first_lane, result_o})
    );

    assign size_o         = restart_i ? serial_size_q : parallel_size;
    assign valid_o        = word_valid || own_feed_valid;
    assign block_o        = (word >> BlockBits << BlockBits) | Width'(first_lane);
    assign result_valid_o = in_serial_part ? own_result_valid : finished_i;
  end else begin : gen_no_serial
    assign {has_serial_part_o, in_serial_part, serial_room} = 3'b001;
    assign size_o = job_i.size;
    assign {valid_o, block_o}         = {word_valid, word};
    assign {result_valid_o, result_o} = {finished_i, block_i};
  end
endmodule
