// cp_aead_engine with any cipher that gives only the words it was asked for, and a hash whose lanes
// each stall as they please. Jobs of any length, stalls and resets come at any time.
module aead_keeps_credits
  import cp_engine_pkg::*;
#(
  parameter int Lanes     = 4,
  parameter bit KeysFirst = 1'b1
) (
  input logic                     clk_i,
  input logic                     rst_i,
  input logic                     job_valid_i,
  input job_t                     job_i,
  input cp_message_pkg::message_t message_i,
  input logic                     in_valid_i,
  input logic                     out_pop_i,
  input logic                     verdict_take_i,
  input logic                     verdict_release_i,
  input logic                     cipher_ready_i,
  input logic                     cipher_valid_i,
  input logic [Lanes-1:0]         hash_pop_i,
  input logic                     hash_done_i
);
  localparam int Latency = 43, StreamWords = 128, FifoWords = 32;

  logic in_pop_o, out_valid_o, checking;
  logic [Lanes-1:0] hash_valid_o;

  assign checking = !rst_i && !u_engine.rst;

  formal_long_reset #(.Clocks(12)) u_reset (.*);
  /* verilator lint_off PINCONNECTEMPTY */
  cp_aead_engine #(.Latency(Latency), .KeysFirst(KeysFirst), .Lanes(Lanes)) u_engine (
    .*, .in_data_i('0), .cipher_word_i('0), .hash_tag_i('0), .lengths_i('0),
    .cipher_entered_i(1'b0), .cipher_step_o(),
    .erased_o(), .measured_latency_o(), .job_take_o(), .out_data_o(), .verdict_valid_o(),
    .verdict_o(), .cipher_erase_o(), .cipher_core_rst_o(), .cipher_dummy_key_o(),
    .cipher_starting_o(), .cipher_start_o(), .hash_start_o(), .hash_blocks_o(), .hash_word_o(),
    .aad_bytes_o(), .payload_bytes_o()
  );
  /* verilator lint_on PINCONNECTEMPTY */

  // The key stream: its words are asked for, then written, and then read.
  logic [7:0] claimed, written, awaited;
  assign claimed = u_engine.u_stream.u_credits.write_o - u_engine.u_stream.read;
  assign written = u_engine.u_stream.filled_q - u_engine.u_stream.read;
  assign awaited = claimed - written;

  // The payload: each word that comes in is on its way, or stored, until it goes out.
  logic [5:0] held_q, stored;
  logic [3:0] on_the_way_q, empty_q;
  logic in_payload, in_phase, came, went;

  assign in_phase   = u_engine.state_q[10:7] != '0;
  assign in_payload = u_engine.state_q[9];
  assign came       = in_pop_o && in_valid_i && in_payload;
  assign went       = out_pop_i && out_valid_o;
  assign stored     = u_engine.u_results.write - u_engine.u_results.read;

  always_ff @(posedge clk_i) begin
    held_q       <= rst_i ? '0 : held_q + 6'(came) - 6'(went);
    on_the_way_q <= {on_the_way_q[2:0], came};
    empty_q      <= rst_i || held_q != '0 ? '0 : {empty_q[2:0], 1'b1};
  end

  always_comb begin
    gives_only_what_was_asked : assume (!cipher_valid_i || awaited != '0);
    hint_one_reset : assume (rst_i == !u_reset.lasted_q[11]);
    hint_no_stalls : assume (job_valid_i && in_valid_i && out_pop_i && cipher_ready_i
        && cipher_valid_i == (checking && awaited != '0) && hash_pop_i == '1);
    hint_short_jobs : assume (message_i.aad_bytes == '0 && message_i.bytes == 32'd256
        && job_i.size == 27'd8 && job_i.authenticated && !job_i.blank);

    if (checking) begin
      key_stream_never_overflows : assert (int'(claimed) <= StreamWords && written <= claimed);
      uses_only_written_key_stream : assert (!u_engine.stream_valid || written != '0);
      results_never_overflow : assert (int'(held_q) <= FifoWords);
      credits_are_conserved : assert (int'(held_q) == $countones(on_the_way_q) + int'(stored));
      credit_comes_back : assert (!empty_q[3] || u_engine.out_room);
      gives_only_finished_words : assert (!out_valid_o || stored != '0);
      input_and_key_stream_stay_in_step : assert (!(in_payload && !u_engine.blank_q)
          || came == (u_engine.stream_pop && u_engine.stream_valid));
      sends_and_hashes_payload : cover (went && hash_valid_o == '1);

      // Lemmas.
      one_step : assert ($countones(u_engine.state_q) == 1);
      counts_in_its_phases : assert (int'(in_phase) == $countones({u_engine.new_phase_q,
          u_engine.load_q, u_engine.u_words.loaded_q, u_engine.more, u_engine.done}));
    end
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic [5:0] blocks;
    assign blocks = u_engine.gen_lane[lane].u_blocks.write - u_engine.gen_lane[lane].u_blocks.read;

    always_comb begin
      if (checking) begin
        blocks_never_overflow : assert (int'(blocks) <= FifoWords);
        hashes_only_stored_blocks : assert (!hash_valid_o[lane] || blocks != '0);
      end
    end
  end
endmodule
