// For each of cp_aead_engine's steps, the word to send and the blocks to hash. The hash takes the
// ciphertext, which is the input when opening and the output when sealing. Bytes past the end of
// the message are zeros in both, and a block that lies wholly past the end is not hashed.
//
// Timing, for a step in clock 0:
//
//   clock                           0   1   2   3   4
//   stepped_i, down to opening_i    .   1   .   .   .
//   data_i, lengths_i               .   .   D   .   .
//   stream_i                        .   .   .   S   .
//   sends_o, hashes_o               .   .   .   .   1
//   sent_o                          .   .   .   .  D^S
module cp_word_mixer
  import cp_hash_pkg::*;
#(
  parameter  bit KeysFirst = 1'b1,  // the hash's key and mask are the first half of their unit
  parameter  int Lanes     = 1,
  localparam int Width     = Lanes * WordBits
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             stepped_i,
  input  logic [32:0]      left_i,  // signed: the phase's bytes from this word on
  input  logic             in_keys_i,
  input  logic             in_payload_i,
  input  logic             in_lengths_i,
  input  logic             hashed_i,
  input  logic             opening_i,
  input  logic [Width-1:0] data_i,
  input  word_t            lengths_i,
  input  logic [Width-1:0] stream_i,
  output logic             sends_o,
  output logic [Width-1:0] sent_o,
  output logic [Lanes-1:0] hashes_o,  // for each block
  output logic [Width-1:0] hashed_o
);
  localparam int Bytes = Width / 8, ByteBits = $clog2(Bytes);

  logic [Width-1:0] data;

  cp_select_reg #(.Width(Width)) u_data (
    .clk_i, .pick_i(in_lengths_i), .picked_i(Width'(lengths_i)), .else_i(data_i), .q_o(data)
  );
  cp_delay #(.Clocks(3)) u_sends (.clk_i, .d_i(stepped_i && in_payload_i), .q_o(sends_o));

  // The unit with the hash's keys has four blocks, at which left_i is 64, 48, 32 and 16. So the
  // first two are those where it is 64, which is bit 6, or 48, which is bits 5 and 4. With four
  // lanes the whole unit is one word.
  logic in_first_half, is_a_key;
  assign in_first_half = left_i[6] || left_i[5:4] == 2'b11;
  assign is_a_key      = Lanes == 4 || (KeysFirst ? in_first_half : !in_first_half);

  // First clock: where the word lies in its phase, and what the phase does with it.
  logic past_end_q, hashes_q, hashes_data_q, hashes_stream_q, sends_padding_q;
  logic [1:0] whole_word_q;  // either bit says so: one OR of the whole count would be too deep
  logic [Bytes-1:0] part_of_word_q;  // the bytes that are present, if it is not a whole word

  always_ff @(posedge clk_i) begin
    past_end_q      <= rst_i || left_i[32];
    whole_word_q    <= {|left_i[31:18], |left_i[17:ByteBits]};
    part_of_word_q  <= ~({Bytes{1'b1}} << left_i[ByteBits-1:0]);
    hashes_q        <= stepped_i && hashed_i && (!in_keys_i || is_a_key);
    hashes_data_q   <= !in_keys_i;
    hashes_stream_q <= in_keys_i || (in_payload_i && !opening_i);
    sends_padding_q <= !rst_i && !hashed_i;
  end

  // Second clock: the same for each byte.
  logic [Lanes-1:0] hashes_block_q;
  logic [Bytes-1:0] present, sends_byte_q, hashes_data_byte_q, hashes_stream_byte_q;

  assign present = {Bytes{!past_end_q}} & ({Bytes{|whole_word_q}} | part_of_word_q);

  always_ff @(posedge clk_i) begin
    for (int lane = 0; lane < Lanes; lane++) hashes_block_q[lane] <= hashes_q && present[16*lane];
    sends_byte_q         <= present | {Bytes{sends_padding_q}};
    hashes_data_byte_q   <= present & {Bytes{hashes_data_q}};
    hashes_stream_byte_q <= present & {Bytes{hashes_stream_q}};
  end

  // Third clock: the words themselves.
  always_ff @(posedge clk_i) begin
    hashes_o <= hashes_block_q;
    for (int n = 0; n < Bytes; n++) begin
      sent_o[8*n+:8] <= (data[8*n+:8] ^ stream_i[8*n+:8]) & {8{sends_byte_q[n]}};
      hashed_o[8*n+:8] <= (data[8*n+:8] & {8{hashes_data_byte_q[n]}})
          ^ (stream_i[8*n+:8] & {8{hashes_stream_byte_q[n]}});
    end
  end
endmodule
