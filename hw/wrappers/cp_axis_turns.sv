// Decides whether a key or a message goes next, and drives both of their tready signals. They go
// in the order in which they were offered. If both are offered in one clock, the key is first.
//
// A key is taken only between messages, and only with idle_i. A message begins only with
// may_begin_i. A beat may be taken in the clock after room_i.
//
// With key slots, a key is also taken during a message. And a key and a message that are apart_i,
// as they are for different slots, do not wait for each other.
//
//   clock          0   1   2   3   4   5
//   key_valid_i    1   1   .   .   .   .
//   key_ready_o    .   1   .   .   .   .
//   valid_i        1   1   1   1   1   .
//   last_i         .   .   .   .   1   .
//   ready_o        .   .   .   1   1   .
//   first_o        1   1   1   1   .   1
module cp_axis_turns #(
  parameter bit HasSlots = 1'b0
) (
  input  logic clk_i,
  input  logic rst_i,
  input  logic key_valid_i,
  output logic key_ready_o,
  input  logic valid_i,
  input  logic last_i,
  output logic ready_o,
  output logic first_o,  // the next beat is a message's first
  output logic waiting_o,  // a message is on offer, and has not begun
  output logic begins_o,
  input  logic apart_i,
  input  logic idle_i,
  input  logic may_begin_i,
  input  logic room_i
);
  logic in_message_d, in_message_q, taken, key_is_due;
  logic earlier_d, earlier_q;  // a message was offered before any key that is on offer now

  assign taken        = valid_i && ready_o;
  assign waiting_o    = valid_i && !in_message_q;
  assign earlier_d    = waiting_o && (earlier_q || !key_valid_i || key_ready_o);
  assign begins_o     = ((earlier_d && !key_ready_o) || (waiting_o && apart_i)) && may_begin_i;
  assign in_message_d = begins_o || (in_message_q && !(taken && last_i));
  assign key_is_due   = (HasSlots || !in_message_q) && (!earlier_q || apart_i);

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {in_message_q, earlier_q, key_ready_o, ready_o} <= '0;
      first_o <= 1'b1;
    end else begin
      in_message_q <= in_message_d;
      earlier_q    <= earlier_d;
      key_ready_o  <= key_valid_i && !key_ready_o && key_is_due && idle_i;
      ready_o      <= in_message_d && room_i;
      if (taken) first_o <= last_i;
    end
  end
endmodule
