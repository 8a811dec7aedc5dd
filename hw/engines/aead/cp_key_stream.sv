// Has a cipher make a job's key stream ahead of its use, and keeps it in a FIFO. The cipher cannot
// stall, so each word claims its slot before it is asked for. An authenticated job's stream has one
// more unit in front, which holds the hash's key and mask.
//
// Timing: size_i and authenticated_i are steady until two clocks after starting_i, and all words of
// the last job have been popped by then. cipher_step_o asks for one word, and comes only with
// cipher_ready_i. The words come back in order, any time later. cipher_entered_i tells when one is
// Latency clocks away, and serves only to measure that.
//
//   clock            0   1   ..  6   7   ..  m  m+1 ..  m+4 m+5 m+6 m+7 m+8
//   starting_i       1   .       .   .
//   cipher_start_o   .   1       .   .
//   cipher_step_o    .   .       1   1
//   cipher_valid_i                           1   1
//   cipher_word_i                            A   B
//   valid_o, pop_i                                       1   1   .   .   .
//   word_o                                               .   .   .   A   B
//
// Hold rst_i until erased_o. The cipher sees that as cipher_erase_o. One with a key schedule also
// gets the two pulses of cp_erase_timer, as cipher_core_rst_o and cipher_dummy_key_o.
module cp_key_stream
  import cp_engine_pkg::*;
  import cp_prim_pkg::*;
#(
  parameter int Latency   = 1,
  parameter int KeyClocks = 0,
  parameter bit FullRate  = 1'b1,
  parameter int Width     = 128  // of a word
) (
  input  logic             clk_i,
  input  logic             rst_i,
  output logic             erased_o,
  output logic [15:0]      measured_latency_o,

  input  logic             starting_i,
  input  size_t            size_i,  // of the payload
  input  logic             authenticated_i,

  output logic             valid_o,
  input  logic             pop_i,
  output logic [Width-1:0] word_o,

  output logic             cipher_erase_o,
  output logic             cipher_core_rst_o,
  output logic             cipher_dummy_key_o,
  output logic             cipher_start_o,
  input  logic             cipher_ready_i,
  output logic             cipher_step_o,
  input  logic             cipher_entered_i,
  input  logic             cipher_valid_i,
  input  logic [Width-1:0] cipher_word_i
);
  // At full rate, enough for the words that fill the cipher and those on their way to and from it.
  localparam int Depth = FullRate ? 2 ** $clog2(Latency + 24) : BankWords;
  localparam int AddressBits = $clog2(Depth);

  logic rst;
  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));
  assign cipher_erase_o = rst;

  // In a reset, zeros must pass the cipher, and then fill five RAMs in turn: this FIFO, the
  // engine's two, and the hash's two. Each takes BankWords clocks.
  cp_erase_timer #(.Clocks(KeyClocks + Latency + 5 * BankWords)) u_erase (
    .clk_i, .rst_i(rst), .core_rst_o(cipher_core_rst_o), .key_load_o(cipher_dummy_key_o),
    .done_o(erased_o)
  );

  // Asking for words. The stream's length takes two clocks to work out, and is then counted off.
  logic authenticated_q, size_is_next_q, size_ready_q, more, credit;
  size_t payload_size_q, size_q;
  logic [AddressBits:0] read;

  cp_copy u_start (.clk_i, .d_i(starting_i), .q_o(cipher_start_o));

  always_ff @(posedge clk_i) begin
    size_is_next_q  <= cipher_start_o;
    size_ready_q    <= size_is_next_q;
    payload_size_q  <= size_i;
    authenticated_q <= authenticated_i;
    size_q.whole    <= payload_size_q.whole + 26'(authenticated_q);
    size_q.partial  <= payload_size_q.partial;
  end

  assign cipher_step_o = more && credit && cipher_ready_i;

  /* verilator lint_off PINCONNECTEMPTY */
  cp_countdown #(.Width(Width)) u_words (
    .clk_i, .rst_i(rst), .load_i(size_ready_q), .size_i(size_q), .step_i(cipher_step_o),
    .more_o(more), .done_o()
  );
  cp_fifo_writer #(.Depth(Depth)) u_credits (
    .clk_i, .rst_i(rst), .room_o(credit), .push_i(cipher_step_o), .write_o(), .read_i(read)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  cp_latency_probe u_probe (
    .clk_i, .rst_i(rst), .key_load_i(cipher_start_o), .valid_i(cipher_entered_i), .ready_i(1'b1),
    .finished_i(cipher_valid_i), .clocks_o(measured_latency_o)
  );

  // Storing them. A word is written a clock after it comes, so the reader is told a clock late too.
  logic [AddressBits:0] filled_q, written_q;
  logic [Width-1:0] word_q, stored;

  always_ff @(posedge clk_i) begin
    if (rst) filled_q <= '0;
    else if (cipher_valid_i) filled_q <= filled_q + 1'b1;
    written_q <= filled_q;
    word_q    <= cipher_word_i;
  end

  cp_fifo_reader #(.Depth(Depth)) u_reader (
    .clk_i, .rst_i(rst), .valid_o, .pop_i, .read_o(read), .write_i(written_q)
  );

  // With up to 16 banks, one write address cannot reach every column in a clock.
  for (genvar low = 0; low < Width; low += ColumnBits) begin : gen_column
    logic erase, write;
    logic [AddressBits-1:0] address;

    cp_copy #(.Width(2 + AddressBits)) u_write (
      .clk_i, .d_i({rst, cipher_valid_i, filled_q[AddressBits-1:0]}), .q_o({erase, write, address})
    );
    cp_erasable_ram #(.Width(ColumnBits), .Depth(Depth)) u_ram (
      .write_clk_i(clk_i), .erase_i(erase), .write_i(write), .write_address_i(address),
      .data_i(word_q[low+:ColumnBits]), .read_clk_i(clk_i),
      .read_address_i(read[AddressBits-1:0]), .data_o(stored[low+:ColumnBits])
    );
  end

  // A RAM of one bank is a clock quicker, so it gets a register to keep to ResultClocks.
  cp_cut #(.Width(Width), .On(Depth <= BankWords)) u_word (.clk_i, .d_i(stored), .q_o(word_o));

`ifndef SYNTHESIS
  logic checking;
  int awaited_q;  // words that were asked for and have not come
  cp_after_reset u_checking (.clk_i, .rst_i(rst), .checking_o(checking));

  always_ff @(posedge clk_i) begin
    awaited_q <= rst ? 0 : awaited_q + int'(cipher_step_o) - int'(cipher_valid_i);
    if (checking) begin
      every_word_was_asked_for : assert (!cipher_valid_i || awaited_q > 0);
      starts_with_no_word_in_flight : assert (!cipher_start_o || awaited_q == 0);
    end
  end
`endif
endmodule
