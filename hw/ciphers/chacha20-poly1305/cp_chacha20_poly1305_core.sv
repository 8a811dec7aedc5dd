// ChaCha20-Poly1305 (RFC 8439, 2.8), and ChaCha20 alone: cp_aead_engine, with ChaCha20 for its key
// stream and Poly1305 for its hash. The ports, their bit order and their timing are that engine's.
module cp_chacha20_poly1305_core
  import cp_engine_pkg::*;
  import cp_hash_pkg::*;
  import cp_message_pkg::*;
#(
  parameter  logic [2:0] KeySizes = 3'b100,  // bit 2: 256 bits
  parameter  int         Unroll   = 5,       // rounds for each lane: 5 give a word a clock
  parameter  int         Stages   = 4,
  parameter  int         Lanes    = 1,
  localparam int         Width    = Lanes * WordBits
) (
  input  logic             clk_i,
  input  logic             rst_i,
  output logic             erased_o,
  output logic [15:0]      measured_latency_o,

  input  logic             job_valid_i,
  output logic             job_take_o,
  input  job_t             job_i,
  input  message_t         message_i,

  input  logic             in_valid_i,
  output logic             in_pop_o,
  input  logic [Width-1:0] in_data_i,

  output logic             out_valid_o,
  input  logic             out_pop_i,
  output logic [Width-1:0] out_data_o,

  output logic             verdict_valid_o,
  input  logic             verdict_take_i,
  input  logic             verdict_release_i,
  output verdict_t         verdict_o
);
  localparam bit FullRate = Unroll == 5;

  if (KeySizes != 3'b100) begin : gen_check_key_sizes
    $fatal(1, "cp_chacha20_poly1305_core: KeySizes must name 256-bit keys alone");
  end else if (Unroll != 1 && Unroll != 5) begin : gen_check_unroll
    $fatal(1, "cp_chacha20_poly1305_core: Unroll must be 1 or 5");
  end else if (Stages < 1 || Stages > 4) begin : gen_check_stages
    $fatal(1, "cp_chacha20_poly1305_core: Stages must be 1 to 4");
  end else if (Lanes != 1 && !(FullRate && Lanes inside {2, 4})) begin : gen_check_lanes
    $fatal(1, "cp_chacha20_poly1305_core: Lanes must be 1, or with Unroll 5 also 2 or 4");
  end else begin : gen_core
    logic erase, start, ready, step, entered, stream_valid;
    logic hash_start, hash_done;
    logic [Lanes-1:0] hash_valid, hash_pop;
    logic [63:0] aad_bytes, payload_bytes;
    block_count_t [Lanes-1:0] hash_blocks;
    word_t [Lanes-1:0] stream_word, hash_word;
    word_t lengths, tag;
    word_t counter_and_nonce;
    logic [96+256-1:0] nonce_and_key;

    assign lengths = {payload_bytes, aad_bytes};
    // The AEAD's IV is only the nonce, and its block counter starts at 0.
    assign counter_and_nonce = job_i.authenticated ? {job_i.iv[95:0], 32'd0} : job_i.iv;

    // There are no round keys to overwrite in a reset.
    /* verilator lint_off PINCONNECTEMPTY */
    cp_aead_engine #(
      .Latency(cp_chacha20_poly1305_pkg::latency(Unroll, Stages, 2)),
      .KeyClocks(cp_chacha20_poly1305_pkg::key_clocks(2)), .FullRate(FullRate), .KeysFirst(1'b1),
      .Lanes(Lanes)
    ) u_engine (
      .cipher_erase_o(erase), .cipher_core_rst_o(), .cipher_dummy_key_o(),
      .cipher_starting_o(), .cipher_start_o(start), .cipher_ready_i(ready), .cipher_step_o(step),
      .cipher_entered_i(entered), .cipher_valid_i(stream_valid), .cipher_word_i(stream_word),
      .hash_start_o(hash_start), .hash_blocks_o(hash_blocks), .hash_valid_o(hash_valid),
      .hash_pop_i(hash_pop), .hash_word_o(hash_word), .hash_done_i(hash_done), .hash_tag_i(tag),
      .aad_bytes_o(aad_bytes), .payload_bytes_o(payload_bytes), .lengths_i(lengths), .*
    );
    /* verilator lint_on PINCONNECTEMPTY */

    // The job's key and IV are there only in the clock after the start.
    cp_select_reg #(.Width($bits(nonce_and_key))) u_held (
      .clk_i, .pick_i(erase || start), .picked_i({counter_and_nonce[127:32], job_i.key.bits}),
      .else_i(nonce_and_key), .q_o(nonce_and_key)
    );

    if (Lanes == 1) begin : gen_rows
      cp_chacha20_stream #(.Unroll(Unroll), .Stages(Stages)) u_stream (
        .clk_i, .rst_i(erase), .start_i(start), .first_count_i(counter_and_nonce[31:0]),
        .nonce_and_key_i(nonce_and_key), .ready_o(ready), .step_i(step), .entered_o(entered),
        .valid_o(stream_valid), .word_o(stream_word)
      );
    end else begin : gen_wide
      cp_chacha20_wide_stream #(.Lanes(Lanes), .Stages(Stages)) u_stream (
        .clk_i, .rst_i(erase), .start_i(start), .first_count_i(counter_and_nonce[31:0]),
        .nonce_and_key_i(nonce_and_key), .ready_o(ready), .step_i(step), .entered_o(entered),
        .valid_o(stream_valid), .word_o(stream_word)
      );
    end

    cp_poly1305 #(.Ways(FullRate ? 16 : 1), .Lanes(Lanes)) u_hash (
      .clk_i, .rst_i, .start_i(hash_start), .later_blocks_i(hash_blocks), .valid_i(hash_valid),
      .pop_o(hash_pop), .word_i(hash_word), .done_o(hash_done), .tag_o(tag)
    );
  end
endmodule
