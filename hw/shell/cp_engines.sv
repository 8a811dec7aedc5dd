// An engine for each of an image's ciphers, of the kind that the cipher needs, seen as one.
//
// Bit order and timing are those of the engines: see cp_block_engine. With several ciphers,
// cp_cipher_switch lets only one engine hold jobs at a time, and the others stand still.
module cp_engines
  import cp_block_pkg::*;
  import cp_engine_pkg::*;
  import cp_message_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter  traits_t  Traits  = '0,
  parameter  further_t Further = '0,
  localparam int       Ciphers = 1 + Further.count,
  localparam int       Width   = Traits.lanes * Traits.block_bits
) (
  input  logic                      clk_i,
  input  logic                      rst_i,
  output logic                      erased_o,
  output logic [15:0]               measured_latency_o,  // of the engine that is in use

  input  logic                      job_valid_i,
  output logic                      job_take_o,
  input  job_t [Ciphers-1:0]        job_i,

  input  logic                      in_valid_i,
  output logic                      in_pop_o,
  input  logic [Width-1:0]          in_data_i,

  output logic                      out_valid_o,
  input  logic                      out_pop_i,
  output logic [Width-1:0]          out_data_o,

  output logic                      verdict_valid_o,
  output verdict_t                  verdict_o,

  // Each of the rest serves only some images.
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [Ciphers-1:0]        wanted_i,
  input  logic                      reply_due_i,
  input  block_job_t [Ciphers-1:0]  block_job_i,
  input  cp_stream_pkg::state_use_t state_use_i,
  input  message_t                  message_i,
  input  logic                      verdict_take_i,
  input  logic                      verdict_release_i
  /* verilator lint_on UNUSEDSIGNAL */
);
  // What counts only from the engine that is in use.
  typedef struct packed {
    logic [15:0]      latency;
    verdict_t         verdict;
    logic             verdict_valid;
    logic [Width-1:0] data;
  } output_t;

  /* verilator lint_off UNUSEDSIGNAL */
  logic [Ciphers-1:0] in_use;
  /* verilator lint_on UNUSEDSIGNAL */
  logic [Ciphers-1:0] offered, erased, taken, pops, valids;
  output_t [Ciphers-1:0] outputs;
  output_t chosen;

  for (genvar n = 0; n < Ciphers; n++) begin : gen_cipher
    localparam traits_t Own = nth_traits(Traits, Further, n);

    if (Own.engine == AeadEngine) begin : gen_aead
      // An AEAD's core holds its engine.
      cp_aead_select #(.Traits(Own)) u_engine (
        .clk_i, .rst_i, .erased_o(erased[n]), .measured_latency_o(outputs[n].latency),
        .job_valid_i(offered[n]), .job_take_o(taken[n]), .job_i(job_i[n]), .message_i,
        .in_valid_i, .in_pop_o(pops[n]), .in_data_i,
        .out_valid_o(valids[n]), .out_pop_i, .out_data_o(outputs[n].data),
        .verdict_valid_o(outputs[n].verdict_valid), .verdict_take_i(verdict_take_i && in_use[n]),
        .verdict_release_i(verdict_release_i && in_use[n]), .verdict_o(outputs[n].verdict)
      );
    end else if (Own.engine == StreamEngine) begin : gen_stream
      cp_stream_engine #(.Traits(Own)) u_engine (
        .clk_i, .rst_i, .erased_o(erased[n]), .measured_latency_o(outputs[n].latency),
        .job_valid_i(offered[n]), .job_take_o(taken[n]), .job_i(job_i[n]), .state_use_i,
        .in_valid_i, .in_pop_o(pops[n]), .in_data_i,
        .out_valid_o(valids[n]), .out_pop_i, .out_data_o(outputs[n].data)
      );
    end else begin : gen_block
      cp_block_engine #(.Traits(Own)) u_engine (
        .clk_i, .rst_i, .erased_o(erased[n]), .measured_latency_o(outputs[n].latency),
        .job_valid_i(offered[n]), .job_take_o(taken[n]), .job_i(job_i[n]),
        .block_job_i(block_job_i[n]), .release_i(verdict_release_i && in_use[n]),
        .in_valid_i, .in_pop_o(pops[n]), .in_data_i,
        .out_valid_o(valids[n]), .out_pop_i, .out_data_o(outputs[n].data)
      );
    end

    if (Own.engine != AeadEngine) begin : gen_no_verdict
      // With no tag to wait for, every job's verdict is there at once.
      assign outputs[n].verdict_valid = 1'b1;
      assign outputs[n].verdict       = '0;
    end
  end

  if (Ciphers == 1) begin : gen_one
    assign in_use  = 1'b1;
    assign offered = job_valid_i;
    assign chosen  = outputs[0];
  end else begin : gen_several
    output_t [Ciphers-1:0] masked;

    cp_cipher_switch #(.Ciphers(Ciphers)) u_switch (
      .clk_i, .rst_i, .job_valid_i, .job_take_i(job_take_o), .wanted_i, .reply_due_i,
      .in_use_o(in_use), .offered_o(offered)
    );

    for (genvar n = 0; n < Ciphers; n++) begin : gen_mask
      cp_select #(.Width($bits(output_t))) u_mask (
        .clk_i, .pick_i(in_use[n]), .picked_i(outputs[n]), .else_i('0), .word_o(masked[n])
      );
    end

    always_comb begin
      chosen = '0;
      for (int n = 0; n < Ciphers; n++) chosen |= masked[n];
    end
  end

  assign erased_o    = &erased;
  assign job_take_o  = |taken;
  assign in_pop_o    = |pops;
  assign out_valid_o = |valids;
  assign {measured_latency_o, verdict_o, verdict_valid_o, out_data_o} = chosen;

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      others_stand_still : assert (((taken | pops | valids) & ~in_use) == '0);
    end
  end
`endif
endmodule
