// GCM's key stream, from the AES core. The engine wants the hash key and the mask as the last two
// blocks of a unit of four. With J for the counter block that the standard calls J0, a job's are:
//
//   block   what is enciphered   its use
//   0, 1    anything             thrown away
//   2       zeros                the hash key H
//   3       J                    the mask
//   4 on    J + 1, J + 2, ...    the payload's key stream; only J's last four bytes count, and wrap
//
// J is the 96-bit IV and then a count of 1, or with counter_block_i the whole of the job's IV.
//
// Timing: the job_ ports and release_i are cp_gcm_keys's. The job is steady until two clocks after
// starting_i, and no word is then in flight. step_i is allowed with ready_o, from the sixth clock
// after starting_i. Its word comes the core's latency() after entered_o.
module cp_gcm_stream
  import cp_engine_pkg::*;
  import cp_hash_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,
  parameter int         Unroll   = 14,  // all rounds
  parameter int         Stages   = 3,
  parameter int         Lanes    = 1,
  parameter int         Slots    = 1
) (
  input  logic              clk_i,
  input  logic              rst_i,
  input  logic              core_rst_i,  // these two are cp_erase_timer's
  input  logic              dummy_key_i,
  input  logic              job_valid_i,
  output logic              job_valid_o,
  input  logic              job_take_i,
  input  job_t              job_i,
  input  logic              release_i,
  input  logic              starting_i,
  input  logic              counter_block_i,
  output logic              ready_o,
  input  logic              step_i,
  output logic              entered_o,
  output logic              valid_o,
  output word_t [Lanes-1:0] word_o
);
  localparam int UnitWords = 4 / Lanes, HashKeyBlock = 2;

  logic key_load, key_ready, has_key;
  logic [255:0] key;
  logic [1:0] key_size;
  cp_slots_pkg::slot_t key_slot, slot;

  cp_gcm_keys #(.KeySizes(KeySizes), .Slots(Slots)) u_keys (
    .clk_i, .rst_i, .dummy_key_i, .job_valid_i, .job_valid_o, .starting_i, .ready_o, .job_i,
    .job_take_i, .release_i, .has_key_i(has_key), .key_ready_i(key_ready), .key_load_o(key_load),
    .key_o(key), .key_size_o(key_size), .key_slot_o(key_slot), .slot_o(slot)
  );

  logic start, step_q, stepped_q;
  logic [95:0] iv;
  logic [31:0] first_count, count_q;  // of a word's top lane
  logic [UnitWords-1:0] place_q;  // one-hot: the next word's place in the first unit, or 0 after it
  logic counting_q;  // the next word is that unit's last, or a later one
  word_t [Lanes-1:0] blocks_q;

  assign first_count = counter_block_i ? 32'(reverse_bytes(job_i.iv)) : 32'd1;

  cp_copy u_start (.clk_i, .d_i(starting_i), .q_o(start));
  cp_select_reg #(.Width(96)) u_iv (
    .clk_i, .pick_i(rst_i || start), .picked_i(job_i.iv[95:0]), .else_i(iv), .q_o(iv)
  );

  always_ff @(posedge clk_i) begin
    // A step reaches the counter two clocks late, which keeps its 32 enables off the handshake.
    {entered_o, stepped_q, step_q} <= {stepped_q, step_q, step_i};
    if (rst_i || start) begin
      count_q    <= first_count;
      place_q    <= UnitWords'(1);
      counting_q <= UnitWords == 1;
    end else if (stepped_q) begin
      if (counting_q) count_q <= count_q + Lanes;
      place_q    <= place_q << 1;
      counting_q <= counting_q || place_q << 1 >> (UnitWords - 1) != '0;
    end
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic is_hash_key;
    logic [31:0] count;

    assign is_hash_key = lane == HashKeyBlock % Lanes && place_q[HashKeyBlock/Lanes];
    assign count       = count_q - 32'(Lanes - 1 - lane);

    always_ff @(posedge clk_i) begin
      blocks_q[lane] <= is_hash_key ? '0 : reverse_bytes(word_t'(count)) | word_t'(iv);
    end
  end

  cp_aes_core #(
    .KeySizes(KeySizes), .Decrypt(1'b0), .Unroll(Unroll), .Stages(Stages), .Lanes(Lanes),
    .Slots(Slots)
  ) u_core (
    .clk_i, .rst_i(core_rst_i), .key_load_i(key_load), .key_i(key), .key_size_i(key_size),
    .decrypt_i(1'b0), .key_ready_o(key_ready), .valid_i(entered_o), .ready_o(has_key),
    .block_i(blocks_q), .valid_o, .block_o(word_o), .key_slot_i(key_slot), .slot_i(slot)
  );
endmodule
