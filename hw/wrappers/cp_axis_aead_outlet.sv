// The output of cp_axis_aead. A message's last beat waits for its tag, and the next message waits
// behind it in a queue, so the cipher goes on meanwhile.
//
// When sealing, that beat holds the tag. When opening, it holds no bytes, and says whether the two
// tags were equal. They are compared whole in a fixed time, and the right one is never sent: it
// would let the sender forge the message.
//
// Timing: each clock with room_o permits one slot, up to Lag clocks later. Slots that are not for
// the output are ignored. tag_i stays from tag_valid_i until tag_take_o.
module cp_axis_aead_outlet
  import cp_axis_aead_pkg::*;
  import cp_axis_pkg::*;
  import cp_hash_pkg::*;
#(
  parameter bit PassAad = 1'b0,
  parameter int Depth   = 64,
  parameter int Lag     = 4
) (
  input  logic        clk_i,
  input  logic        rst_i,
  output logic        room_o,
  input  logic        valid_i,
  input  slot_t       slot_i,
  input  word_t       data_i,
  input  logic        tag_valid_i,
  output logic        tag_take_o,
  input  word_t       tag_i,

  output logic        valid_o,
  input  logic        ready_i,
  output word_t       data_o,
  output logic [15:0] keep_o,
  output logic        last_o,
  output part_e       part_o,
  output fault_e      fault_o
);
  localparam int Width = $bits(slot_t) + WordBits, QueueClocks = cp_prim_pkg::ReadClocks + 1;

  logic is_sent, stored, skid_room, popped, waiting, moves;
  logic [Width-1:0] oldest;
  slot_t slot;
  word_t data;

  assign is_sent = slot_i.role inside {RoleText, RoleTag} || (PassAad && slot_i.role == RoleAad);

  cp_axis_queue #(.Width(Width), .Depth(Depth), .Lag(Lag)) u_queue (
    .clk_i, .rst_i, .room_o, .push_i(valid_i && is_sent), .data_i({slot_i, data_i}),
    .valid_o(stored), .pop_i(skid_room), .data_o(oldest)
  );
  cp_valid_delay #(.Clocks(QueueClocks)) u_popped (
    .clk_i, .rst_i, .d_i(stored && skid_room), .q_o(popped)
  );
  cp_skid_fifo #(.Width(Width), .Lag(QueueClocks)) u_skid (
    .clk_i, .rst_i, .room_o(skid_room), .push_i(popped), .data_i(oldest), .valid_o(waiting),
    .ready_i(moves), .data_o({slot, data})
  );

  logic is_tag, free, compared_q, differs_q, sends_tag;

  assign is_tag     = slot.role == RoleTag;
  assign free       = !valid_o || ready_i;
  assign moves      = waiting && free && (!is_tag || compared_q);
  assign tag_take_o = moves && is_tag;
  assign sends_tag  = !slot.opening && slot.fault == FaultNone;

  always_ff @(posedge clk_i) begin
    compared_q <= !rst_i && waiting && is_tag && tag_valid_i && !tag_take_o;
    differs_q  <= tag_i != data;
    valid_o    <= !rst_i && (moves || !free);

    if (rst_i) begin
      {data_o, keep_o, last_o} <= '0;
      part_o  <= PartText;
      fault_o <= FaultNone;
    end else if (moves && is_tag) begin
      {data_o, keep_o} <= sends_tag ? {tag_i, 16'hffff} : '0;
      last_o  <= 1'b1;
      part_o  <= PartTag;
      fault_o <= slot.fault == FaultNone && slot.opening && differs_q ? FaultForged : slot.fault;
    end else if (moves) begin
      for (int n = 0; n < 16; n++) keep_o[n] <= slot.bytes > 5'(n);
      data_o  <= data;
      last_o  <= 1'b0;
      part_o  <= PassAad && slot.role == RoleAad ? PartAad : PartText;
      fault_o <= FaultNone;
    end
  end
endmodule
