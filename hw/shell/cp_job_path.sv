// All that runs on the core clock: jobs in, replies out, as words of the design's lanes of blocks.
//
//   in -> cp_job_parser -> payload FIFO -> cp_engines -> cp_reply_builder -> out
//              |                               ^                ^
//              +-------------- job ------------+                |
//              +--------- FIFOs of plans, records and CRCs -----+
//
// Timing: the in_ ports are the reading side of a cp_fifo, and the out_ ports the writing side.
// Both face a cp_stream_crossing. Hold rst_i until erased_o.
module cp_job_path
  import cp_job_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter  traits_t  Traits   = '0,
  parameter  further_t Further  = '0,
  parameter  int       InClocks = 2,  // from in_pop_o to in_data_i
  localparam int       Width    = Traits.lanes * Traits.block_bits
) (
  input  logic                     clk_i,
  input  logic                     rst_i,
  output logic                     erased_o,
  input  logic                     keep_counts_i,   // rst_i leaves clocks_o and jobs_o alone
  output logic                     between_jobs_o,  // these two are for cp_idle_watch
  output logic                     generating_o,

  input  logic                     in_valid_i,
  output logic                     in_pop_o,
  input  logic [Width-1:0]         in_data_i,

  input  logic                     out_room_i,
  output logic                     out_push_o,
  output logic                     out_last_o,
  output logic [Width-1:0]         out_data_o,

  output cp_registers_pkg::fault_e fault_o,
  output logic [63:0]              clocks_o,
  output logic [31:0]              jobs_o,
  output logic [15:0]              measured_latency_o
);
  localparam int JobsInFlight = cp_engine_pkg::JobsInFlight;
  localparam int PayloadWords = 32;  // covers the time that a header takes to be checked
  localparam int BacklogWords = backlog_words(lookahead_clocks(Traits, Further), Width);

  logic job_valid, job_take, job_room, job_done, plan_valid, plan_pop, crc_valid;
  logic awaiting_header, generating, reply_due;
  logic [Further.count:0] wanted;
  cp_engine_pkg::job_t [Further.count:0] job;
  cp_block_pkg::block_job_t [Further.count:0] block_job;
  cp_message_pkg::message_t message;
  cp_stream_pkg::state_use_t state_use;
  plan_t new_plan, plan;
  record_t new_record, record;
  logic [31:0] new_crc, crc;

  cp_message_pkg::verdict_t verdict;
  logic verdict_valid, verdict_take;

  logic parsed_room, parsed_push, payload_valid, payload_pop, result_valid, result_pop;
  logic [Width-1:0] parsed, payload, result;

  cp_job_parser #(.Traits(Traits), .Further(Further), .Width(Width), .InClocks(InClocks)) u_parser (
    .clk_i, .rst_i, .now_i(clocks_o), .fault_o, .in_valid_i, .in_pop_o, .in_data_i,
    .awaiting_header_o(awaiting_header), .generating_o(generating),
    .job_room_i(job_room), .job_valid_o(job_valid), .job_take_i(job_take), .job_o(job),
    .wanted_o(wanted), .block_job_o(block_job), .message_o(message), .state_use_o(state_use),
    .plan_o(new_plan), .record_o(new_record),
    .payload_room_i(parsed_room), .payload_push_o(parsed_push), .payload_data_o(parsed),
    .crc_valid_o(crc_valid), .crc_o(new_crc)
  );

  // A header comes right behind the last job's payload. So its key can be scheduled ahead of need
  // only if the engine lags the parser, and the words between the two wait here.
  localparam int ParserLag = InClocks + 2;
  localparam int PayloadLag = BacklogWords == 0 ? ParserLag : cp_prim_pkg::DeepFifoClocks;

  logic payload_room, payload_push;
  logic [Width-1:0] due;

  if (BacklogWords == 0) begin : gen_no_backlog
    assign {parsed_room, payload_push, due} = {payload_room, parsed_push, parsed};
  end else begin : gen_backlog
    cp_deep_fifo #(.Width(Width), .Depth(BacklogWords), .Lag(ParserLag)) u_backlog (
      .clk_i, .rst_i, .room_o(parsed_room), .push_i(parsed_push), .data_i(parsed),
      .room_i(payload_room), .push_o(payload_push), .data_o(due)
    );
  end

  cp_fifo #(.Width(Width), .Depth(PayloadWords), .Lag(PayloadLag)) u_payload (
    .clk_i, .rst_i, .room_o(payload_room), .push_i(payload_push), .data_i(due),
    .valid_o(payload_valid), .pop_i(payload_pop), .data_o(payload)
  );

  cp_engines #(.Traits(Traits), .Further(Further)) u_engines (
    .clk_i, .rst_i, .erased_o, .measured_latency_o, .reply_due_i(reply_due),
    .job_valid_i(job_valid), .job_take_o(job_take), .wanted_i(wanted), .job_i(job),
    .block_job_i(block_job), .message_i(message), .state_use_i(state_use),
    .in_valid_i(payload_valid), .in_pop_o(payload_pop), .in_data_i(payload),
    .out_valid_o(result_valid), .out_pop_i(result_pop), .out_data_o(result),
    .verdict_valid_o(verdict_valid), .verdict_take_i(verdict_take),
    .verdict_release_i(job_done), .verdict_o(verdict)
  );

  // Each job has one entry in each of these three FIFOs. The record stays longest, so room for a
  // record is room for all three, and the parser asks for it before it reads a header. The record
  // and the CRC always get here well before the trailer is sent, so that does not wait for them.
  /* verilator lint_off UNUSEDSIGNAL */
  logic crc_waits;  // only an assertion reads it
  /* verilator lint_on UNUSEDSIGNAL */

  /* verilator lint_off PINCONNECTEMPTY */
  cp_fifo #(.Width($bits(plan_t)), .Depth(JobsInFlight)) u_plans (
    .clk_i, .rst_i, .room_o(), .push_i(job_take), .data_i(new_plan),
    .valid_o(plan_valid), .pop_i(plan_pop), .data_o(plan)
  );
  cp_fifo #(.Width($bits(record_t)), .Depth(JobsInFlight), .Lag(2)) u_records (
    .clk_i, .rst_i, .room_o(job_room), .push_i(job_take), .data_i(new_record),
    .valid_o(reply_due), .pop_i(job_done), .data_o(record)
  );
  cp_fifo #(.Width(32), .Depth(JobsInFlight)) u_crcs (
    .clk_i, .rst_i, .room_o(), .push_i(crc_valid), .data_i(new_crc),
    .valid_o(crc_waits), .pop_i(job_done), .data_o(crc)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  cp_reply_builder #(.Width(Width)) u_reply (
    .clk_i, .rst_i, .now_i(clocks_o),
    .plan_valid_i(plan_valid), .plan_pop_o(plan_pop), .plan_i(plan),
    .in_valid_i(result_valid), .in_pop_o(result_pop), .in_data_i(result),
    .record_i(record), .crc_in_i(crc), .record_pop_o(job_done),
    .verdict_valid_i(verdict_valid), .verdict_take_o(verdict_take), .verdict_i(verdict),
    .room_i(out_room_i), .valid_o(out_push_o), .last_o(out_last_o), .data_o(out_data_o)
  );

  always_ff @(posedge clk_i) begin
    between_jobs_o <= awaiting_header && !reply_due;
    generating_o   <= generating;
  end

  logic clear_counts;
  assign clear_counts = rst_i && !keep_counts_i;

  cp_counter #(.Width(64)) u_clocks (
    .clk_i, .load_i(clear_counts), .value_i('0), .step_i(1'b1), .count_o(clocks_o)
  );
  cp_counter #(.Width(32)) u_jobs (
    .clk_i, .load_i(clear_counts), .value_i('0), .step_i(job_done), .count_o(jobs_o)
  );

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      trailer_has_its_record_and_crc : assert (!job_done || (reply_due && crc_waits));
    end
  end
`endif
endmodule
