// GCM's key stream, from the AES core. The engine wants the hash key and the mask as the last two
// blocks of a unit of four. With J for the counter block that the standard calls J0, a job's are:
//
//   block   what is enciphered   its use
//   0, 1    anything             thrown away
//   2       zeros                the hash key H
//   3       J                    the mask
//   4 on    J + 1, J + 2, ...    the payload's key stream; only J's last four bytes count, and wrap
//
// J is the 96-bit IV and then a count of 1, or with counter_block_i the whole of iv_i.
//
// Timing: the job is steady from four clocks before starting_i until two after, and no word is then
// in flight. step_i is allowed with ready_o, from the sixth clock after starting_i. Its word comes
// the core's latency() after entered_o. A job with the key of the last one skips the key schedule.
module cp_gcm_stream
  import cp_engine_pkg::*;
  import cp_hash_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,
  parameter int         Unroll   = 14,  // all rounds
  parameter int         Stages   = 3,
  parameter int         Lanes    = 1
) (
  input  logic              clk_i,
  input  logic              rst_i,
  input  logic              core_rst_i,  // these two are cp_erase_timer's
  input  logic              dummy_key_i,
  input  logic              starting_i,
  input  key_t              key_i,
  input  word_t             iv_i,
  input  logic              counter_block_i,
  output logic              ready_o,
  input  logic              step_i,
  output logic              entered_o,
  output logic              valid_o,
  output word_t [Lanes-1:0] word_o
);
  localparam int UnitWords = 4 / Lanes, HashKeyBlock = 2;

  /* verilator lint_off UNUSEDSIGNAL */
  key_t key;  // its direction is always forward
  /* verilator lint_on UNUSEDSIGNAL */
  logic same_key, start, store, key_load, key_ready, step_q, stepped_q;
  logic [2:1] stored_q;  // bit n: a new key was stored n clocks ago
  logic [1:0] key_size_q;
  logic [95:0] iv;
  logic [31:0] first_count, count_q;  // of a word's top lane
  logic [UnitWords-1:0] place_q;  // one-hot: the next word's place in the first unit, or 0 after it
  logic counting_q;  // the next word is that unit's last, or a later one
  word_t [Lanes-1:0] blocks_q;

  assign first_count = counter_block_i ? 32'(reverse_bytes(iv_i)) : 32'd1;

  cp_copy u_start (.clk_i, .d_i(starting_i), .q_o(start));
  cp_copy u_store (.clk_i, .d_i(starting_i && !same_key), .q_o(store));
  cp_key_memo u_key (.clk_i, .rst_i, .key_i, .store_i(store), .key_o(key), .same_o(same_key));
  cp_select_reg #(.Width(96)) u_iv (
    .clk_i, .pick_i(rst_i || start), .picked_i(iv_i[95:0]), .else_i(iv), .q_o(iv)
  );
  cp_copy u_key_load (.clk_i, .d_i(stored_q[2] || dummy_key_i), .q_o(key_load));

  always_ff @(posedge clk_i) begin
    stored_q   <= {stored_q[1], store};
    key_size_q <= rst_i ? cp_common_pkg::largest_key_size(KeySizes) : key.size;
    ready_o    <= key_ready && !key_load;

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

  /* verilator lint_off PINCONNECTEMPTY */
  cp_aes_core #(
    .KeySizes(KeySizes), .Decrypt(1'b0), .Unroll(Unroll), .Stages(Stages), .Lanes(Lanes)
  ) u_core (
    .clk_i, .rst_i(core_rst_i), .key_load_i(key_load), .key_i(key.bits), .key_size_i(key_size_q),
    .decrypt_i(1'b0), .key_ready_o(key_ready), .valid_i(entered_o), .ready_o(), .block_i(blocks_q),
    .valid_o, .block_o(word_o)
  );
  /* verilator lint_on PINCONNECTEMPTY */
endmodule
