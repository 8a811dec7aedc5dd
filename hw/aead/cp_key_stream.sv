// Makes a job's key stream ahead of its use. The cipher cannot stall, so each word first claims a
// slot in a FIFO. An AEAD's stream starts with a unit that holds the hash key and the mask.
//
// Timing: job_i is steady from four clocks before starting_i until two after, and all words of the
// last job have been popped. word_o follows pop_i by ResultClocks. Hold rst_i until erased_o.
module cp_key_stream
  import cp_aead_pkg::*;
  import cp_engine_pkg::*;
#(
  parameter int         Cipher   = cp_cipher_pkg::ChaCha20Poly1305,
  parameter logic [2:0] KeySizes = 3'b100,
  parameter int         Unroll   = 5,
  parameter int         Stages   = 4
) (
  input  logic        clk_i,
  input  logic        rst_i,
  output logic        erased_o,
  output logic [15:0] measured_latency_o,
  input  logic        starting_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  job_t        job_i,  // each cipher uses a part
  /* verilator lint_on UNUSEDSIGNAL */
  output logic        valid_o,
  input  logic        pop_i,
  output word_t       word_o
);
  localparam int LargestKey = int'(cp_common_pkg::largest_key_size(KeySizes));
  localparam int Latency = cp_cipher_pkg::latency(Cipher, Unroll, Stages, LargestKey);
  localparam int KeyClocks = cp_cipher_pkg::key_clocks(Cipher, LargestKey);
  localparam int Depth = hash_ways(Cipher, KeySizes, Unroll) > 1 ? 2 ** $clog2(Latency + 24) : 32;
  localparam int AddressBits = $clog2(Depth);

  logic rst, start, headed_q, more, credit, ready, step, entered, made;
  logic [2:1] started_q;
  logic [AddressBits:0] filled_q, written_q, read;
  size_t payload_q, size_q;
  word_t word, word_q, stored;

  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));
  cp_copy u_start (.clk_i, .d_i(starting_i), .q_o(start));

  assign step = more && credit && ready;

  always_ff @(posedge clk_i) begin
    started_q <= {started_q[1], start};
    payload_q <= job_i.size;
    headed_q  <= !job_i.ctr;
    size_q    <= '{payload_q.whole + 26'(headed_q), payload_q.partial};
    if (rst) filled_q <= '0;
    else if (made) filled_q <= filled_q + 1'b1;
    {written_q, word_q} <= {filled_q, word};
  end

  /* verilator lint_off PINCONNECTEMPTY */
  cp_countdown #(.Width(WordBits)) u_words (
    .clk_i, .rst_i(rst), .load_i(started_q[2]), .size_i(size_q), .step_i(step), .more_o(more),
    .done_o()
  );
  cp_fifo_writer #(.Depth(Depth)) u_credits (
    .clk_i, .rst_i(rst), .room_o(credit), .push_i(step), .write_o(), .read_i(read)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  /* verilator lint_off UNUSEDSIGNAL */
  logic core_rst, dummy_key;  // ChaCha20 has no round keys to overwrite
  /* verilator lint_on UNUSEDSIGNAL */

  // Zeros pass the cipher, this FIFO, the hash's FIFO and its RAMs, at a sweep for each.
  cp_erase_timer #(.Clocks(KeyClocks + Latency + 5 * BankWords)) u_erase (
    .clk_i, .rst_i(rst), .core_rst_o(core_rst), .key_load_o(dummy_key), .done_o(erased_o)
  );

  if (Cipher == cp_cipher_pkg::ChaCha20Poly1305) begin : gen_chacha20
    cp_chacha20_stream #(.Unroll(Unroll), .Stages(Stages)) u_stream (
      .clk_i, .rst_i(rst), .start_i(start), .key_i(job_i.key.bits),
      .iv_i(job_i.ctr ? job_i.iv : {job_i.iv[95:0], 32'd0}),
      .ready_o(ready), .step_i(step), .entered_o(entered), .valid_o(made), .word_o(word)
    );
  end else begin : gen_gcm
    cp_gcm_stream #(.KeySizes(KeySizes), .Unroll(Unroll), .Stages(Stages)) u_stream (
      .clk_i, .rst_i(rst), .core_rst_i(core_rst), .dummy_key_i(dummy_key), .starting_i,
      .key_i(job_i.key), .iv_i(job_i.iv[95:0]),
      .ready_o(ready), .step_i(step), .entered_o(entered), .valid_o(made), .word_o(word)
    );
  end

  cp_latency_probe u_probe (
    .clk_i, .rst_i(rst), .key_load_i(start), .valid_i(entered), .ready_i(1'b1),
    .finished_i(made), .clocks_o(measured_latency_o)
  );

  cp_fifo_reader #(.Depth(Depth)) u_reader (
    .clk_i, .rst_i(rst), .valid_o, .pop_i, .read_o(read), .write_i(written_q)
  );

  // With up to 16 banks, one write address cannot reach every column in a clock.
  for (genvar low = 0; low < WordBits; low += ColumnBits) begin : gen_column
    logic erase, write;
    logic [AddressBits-1:0] address;

    cp_copy #(.Width(2 + AddressBits)) u_write (
      .clk_i, .d_i({rst, made, filled_q[AddressBits-1:0]}), .q_o({erase, write, address})
    );
    cp_erasable_ram #(.Width(ColumnBits), .Depth(Depth)) u_ram (
      .write_clk_i(clk_i), .erase_i(erase), .write_i(write), .write_address_i(address),
      .data_i(word_q[low+:ColumnBits]), .read_clk_i(clk_i),
      .read_address_i(read[AddressBits-1:0]), .data_o(stored[low+:ColumnBits])
    );
  end

  // A RAM of one bank is a clock quicker.
  cp_cut #(.Width(WordBits), .On(Depth <= BankWords)) u_word (.clk_i, .d_i(stored), .q_o(word_o));
endmodule
