// AES-GCM (SP 800-38D): cp_aead_engine, with AES for its key stream and GHASH for its hash. The
// ports, their bit order and their timing are that engine's. A message has a 96-bit IV, or brings
// the counter block that an IV of another length hashes to. It may ask for a shorter tag.
//
// With Slots it remembers that many keys: see cp_gcm_keys. The hash needs no slots, since each
// message gets H from its own key stream, and makes the powers of it anew.
module cp_aes_gcm_core
  import cp_engine_pkg::*;
  import cp_hash_pkg::*;
  import cp_message_pkg::*;
#(
  parameter  logic [2:0] KeySizes = 3'b111,  // bit 0: 128 bits, bit 1: 192, bit 2: 256
  parameter  int         Unroll   = 14,      // all rounds of the largest key
  parameter  int         Stages   = 3,
  parameter  int         Lanes    = 1,
  parameter  int         Slots    = 1,       // keys held at once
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
  localparam int LargestKey = int'(cp_common_pkg::largest_key_size(KeySizes));

  if (Unroll != cp_aes_pkg::rounds(LargestKey)) begin : gen_check_unroll
    $fatal(1, "cp_aes_gcm_core: Unroll must be all the rounds of the largest key");
  end else if (!(Lanes inside {1, 2, 4})) begin : gen_check_lanes
    $fatal(1, "cp_aes_gcm_core: Lanes must be 1, 2 or 4");
  end else if (Slots < 1 || Slots > 32) begin : gen_check_slots
    $fatal(1, "cp_aes_gcm_core: Slots must be 1 to 32");
  end else begin : gen_core
    // In an erasure the dummy key is followed by the core's wipe of all the other slots.
    localparam int KeyClocks =
        cp_aes_gcm_pkg::key_clocks(LargestKey) + cp_slots_pkg::wipe_clocks(1, Slots);

    logic job_valid, erase, core_rst, dummy_key, starting, ready, step, entered, stream_valid;
    logic hash_start, hash_done;
    logic [Lanes-1:0] hash_valid, hash_pop;
    logic [63:0] aad_bytes, payload_bytes;
    block_count_t [Lanes-1:0] hash_blocks;
    word_t [Lanes-1:0] stream_word, hash_word;
    word_t lengths, tag;

    // GCM counts bits, big-endian.
    assign lengths = reverse_bytes({aad_bytes << 3, payload_bytes << 3});

    /* verilator lint_off PINCONNECTEMPTY */
    cp_aead_engine #(
      .Latency(cp_aes_gcm_pkg::latency(Unroll, Stages, LargestKey)),
      .KeyClocks(KeyClocks), .FullRate(1'b1), .KeysFirst(1'b0), .Lanes(Lanes)
    ) u_engine (
      .job_valid_i(job_valid),
      .cipher_erase_o(erase), .cipher_core_rst_o(core_rst), .cipher_dummy_key_o(dummy_key),
      .cipher_starting_o(starting), .cipher_start_o(), .cipher_ready_i(ready), .cipher_step_o(step),
      .cipher_entered_i(entered), .cipher_valid_i(stream_valid), .cipher_word_i(stream_word),
      .hash_start_o(hash_start), .hash_blocks_o(hash_blocks), .hash_valid_o(hash_valid),
      .hash_pop_i(hash_pop), .hash_word_o(hash_word), .hash_done_i(hash_done), .hash_tag_i(tag),
      .aad_bytes_o(aad_bytes), .payload_bytes_o(payload_bytes), .lengths_i(lengths), .*
    );
    /* verilator lint_on PINCONNECTEMPTY */

    cp_gcm_stream #(
      .KeySizes(KeySizes), .Unroll(Unroll), .Stages(Stages), .Lanes(Lanes), .Slots(Slots)
    ) u_stream (
      .clk_i, .rst_i(erase), .core_rst_i(core_rst), .dummy_key_i(dummy_key), .starting_i(starting),
      .job_valid_i, .job_valid_o(job_valid), .job_take_i(job_take_o), .job_i,
      .release_i(verdict_release_i), .counter_block_i(message_i.counter_block),
      .ready_o(ready), .step_i(step), .entered_o(entered), .valid_o(stream_valid),
      .word_o(stream_word)
    );

    // A short tag is cut before the engine sees it, so its other bytes are neither compared nor
    // sent. The next job may be taken while this one's tag is awaited, hence the two registers.
    logic [3:0] tag_bytes_q;
    logic [15:0] in_tag_q;

    always_ff @(posedge clk_i) begin
      if (erase || job_take_o) tag_bytes_q <= message_i.tag_bytes;
      if (erase || hash_start) in_tag_q <= tag_bytes_q == '0 ? '1 : ~(16'hffff << tag_bytes_q);
    end

    cp_ghash #(.Lanes(Lanes)) u_hash (
      .clk_i, .rst_i, .start_i(hash_start), .later_blocks_i(hash_blocks), .valid_i(hash_valid),
      .pop_o(hash_pop), .word_i(hash_word), .in_tag_i(in_tag_q), .done_o(hash_done),
      .tag_o(tag)
    );
  end
endmodule
