// Keeps each slot until its key stream has come, and then gives the word to send and the word to
// hash. The hash takes the ciphertext, which is the input when opening and the output when sealing.
// Bytes past a slot's last are zeros in both.
//
// Bit order: byte n of a word is bits [8n+7:8n].
// Timing: each clock with credit_o permits one slot, up to two clocks later. Key stream comes in
// the slots' order. valid_o comes four clocks after room_i. drained_o says that every slot before
// this clock has come out.
module cp_axis_aead_mixer
  import cp_axis_aead_pkg::*;
  import cp_hash_pkg::*;
#(
  parameter int Depth    = 128,
  parameter bit HasSlots = 1'b0  // for keys. Without them, keying_o is zero
) (
  input  logic    clk_i,
  input  logic    rst_i,
  output logic    credit_o,
  input  logic    slot_valid_i,
  input  slot_t   slot_i,
  input  keying_t keying_i,
  input  word_t   data_i,
  input  logic    stream_valid_i,
  input  word_t   stream_i,
  output logic    drained_o,

  input  logic    room_i,
  output logic    valid_o,
  output slot_t   slot_o,
  output keying_t keying_o,
  output word_t   sent_o,
  output word_t   hashed_o
);
  localparam int Bits = (HasSlots ? $bits(keying_t) : 0) + $bits(slot_t) + WordBits;

  logic paired, popped;
  logic [$clog2(Depth):0] inside_q;
  logic [Bits-1:0] oldest;
  slot_t slot;
  keying_t keying;
  word_t data, stream;

  assign {keying, slot, data} = $bits({keying, slot, data})'(oldest);

  // A word of key stream always finds room, as its slot has found some, and that slot is waiting.
  /* verilator lint_off PINCONNECTEMPTY */
  cp_axis_queue #(.Width(Bits), .Depth(Depth), .Lag(2)) u_slots (
    .clk_i, .rst_i, .room_o(credit_o), .push_i(slot_valid_i),
    .data_i(Bits'({keying_i, slot_i, data_i})), .valid_o(), .pop_i(paired && room_i),
    .data_o(oldest)
  );
  cp_axis_queue #(.Width(WordBits), .Depth(Depth)) u_stream (
    .clk_i, .rst_i, .room_o(), .push_i(stream_valid_i), .data_i(stream_i),
    .valid_o(paired), .pop_i(room_i), .data_o(stream)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  cp_valid_delay #(.Clocks(cp_prim_pkg::ReadClocks + 1)) u_popped (
    .clk_i, .rst_i, .d_i(paired && room_i), .q_o(popped)
  );

  logic is_text, is_secret;
  word_t present, sent;

  assign is_text   = slot.role == RoleText;
  assign is_secret = !rst_i && slot.role inside {RoleHashKey, RoleMask};
  assign sent      = (data ^ (is_text ? stream : '0)) & present;
  assign drained_o = inside_q == '0;

  always_comb begin
    for (int n = 0; n < 16; n++) present[8*n+:8] = {8{!rst_i && slot.bytes > 5'(n)}};
  end

  always_ff @(posedge clk_i) begin
    valid_o  <= !rst_i && popped;
    slot_o   <= slot;
    keying_o <= keying;
    sent_o   <= sent;
    hashed_o <= is_secret ? stream : slot.opening ? data & present : sent;

    if (rst_i) inside_q <= '0;
    else if (slot_valid_i != valid_o) inside_q <= inside_q + (slot_valid_i ? 1 : '1);
  end
endmodule
