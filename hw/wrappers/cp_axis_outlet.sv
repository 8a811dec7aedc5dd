// The output of cp_axis_cipher. A core cannot stall, so each beat claims a slot in cp_result_fifo
// before it goes there. Its output is its ticket XOR its result, with zeros past its last byte.
//
// Bit order: byte n of a beat is bits [8n+7:8n].
// Timing: claim_i is allowed with credit_o, and ticket_i follows it by Lag clocks. Results come in
// order, each later than its ticket. drained_o says that every claim before this clock has had its
// result. A slot that is claimed with padding_i is never sent.
module cp_axis_outlet
  import cp_axis_pkg::*;
#(
  parameter  int Width = 128,
  parameter  int Depth = 32,
  parameter  int Lag   = 3,
  localparam int Bytes = Width / 8
) (
  input  logic             clk_i,
  input  logic             rst_i,
  output logic             credit_o,
  input  logic             claim_i,
  input  logic             padding_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  beat_t            beat_i,  // it is all text
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [Width-1:0] ticket_i,
  input  logic             result_valid_i,
  input  logic [Width-1:0] result_i,
  output logic             drained_o,

  output logic             valid_o,
  input  logic             ready_i,
  output logic [Width-1:0] data_o,
  output logic [Bytes-1:0] keep_o,
  output logic             last_o,
  output logic [3:0]       fault_o
);
  localparam int ResultClocks = cp_prim_pkg::ReadClocks + 1;

  typedef struct packed {
    logic       padding;
    logic       last;
    logic [3:0] fault;
    bytes_t     bytes;
  } note_t;

  note_t claimed, noted, note;
  logic [Lag+1:1] claimed_q;  // bit n: a slot was claimed n clocks ago
  logic settled, stored, room, popped, sends;
  logic [Width-1:0] sum, masked;
  logic [Bytes-1:0] keep;

  assign claimed   = rst_i ? '0 : {padding_i, beat_i.last, beat_i.fault, beat_i.bytes};
  assign drained_o = settled && claimed_q == '0;

  always_ff @(posedge clk_i) claimed_q <= rst_i ? '0 : {claimed_q[Lag:1], claim_i};
  cp_delay #(.Width($bits(note_t)), .Clocks(Lag)) u_note (.clk_i, .d_i(claimed), .q_o(noted));

  cp_result_fifo #(.Width($bits(note_t) + Width), .Depth(Depth), .Lag(Lag)) u_results (
    .clk_i, .rst_i, .credit_o, .ticket_push_i(claimed_q[Lag]), .ticket_i({noted, ticket_i}),
    .result_push_i(result_valid_i), .result_i({note_t'(0), result_i}), .skip_i(1'b0),
    .settled_o(settled), .valid_o(stored), .pop_i(room), .data_o({note, sum})
  );
  cp_valid_delay #(.Clocks(ResultClocks)) u_popped (
    .clk_i, .rst_i, .d_i(stored && room), .q_o(popped)
  );

  // Only bytes that are sent reach the last FIFO, so data_o never shows key stream, valid or not.
  assign sends = popped && !note.padding && !rst_i;

  always_comb begin
    for (int n = 0; n < Bytes; n++) begin
      keep[n]        = !rst_i && note.bytes > bytes_t'(n);
      masked[8*n+:8] = keep[n] ? sum[8*n+:8] : '0;
    end
  end

  cp_skid_fifo #(.Width(5 + Bytes + Width), .Lag(ResultClocks)) u_skid (
    .clk_i, .rst_i, .room_o(room), .push_i(sends), .data_i({note.last, note.fault, keep, masked}),
    .valid_o, .ready_i, .data_o({last_o, fault_o, keep_o, data_o})
  );
endmodule
