// Takes a wrapper's beats into a short queue, and holds each message's header, such as its IV.
//
// Each beat is first shown to the parent on the seen_ ports, and the parent answers with fault_i.
// From a message's first fault on, its beats carry that fault and have no bytes. So nothing after
// this module needs a path of its own for a message that is refused.
//
// Bit order: byte n of a beat is bits [8n+7:8n].
// Timing: the next message does not begin until header_used_i.
//
//   clock                  0   1   2   3   4
//   valid_i and ready_o    1   .   .   .   .
//   seen_valid_o, fault_i  .   1   .   .   .
//   header_o               .   H   H   H   H
//   head_valid_o, pop_i    .   .   1   .   .
//   data_o                 .   .   .   .   A
//
// erasing_i must last long enough for cp_erasable_ram.
module cp_axis_intake
  import cp_axis_pkg::*;
#(
  parameter  int Width      = 128,
  parameter  int HeaderBits = 128,
  parameter  bit HasSlots   = 1'b0,
  localparam int Bytes      = Width / 8
) (
  input  logic                  clk_i,
  input  logic                  rst_i,  // lowers both readys at once, and is followed by erasing_i
  input  logic                  erasing_i,

  input  logic                  key_valid_i,
  output logic                  key_ready_o,
  input  logic                  idle_i,  // no popped beat, or with key slots none, needs the key

  input  logic                  apart_i,  // these four are cp_axis_turns's, for cp_axis_keys
  input  logic                  may_begin_i,
  output logic                  waiting_o,
  output logic                  begins_o,

  input  logic                  valid_i,
  output logic                  ready_o,
  input  logic [Width-1:0]      data_i,
  input  logic [Bytes-1:0]      keep_i,
  input  logic                  last_i,
  input  part_e                 part_i,
  input  logic [HeaderBits-1:0] header_i,

  output logic                  seen_valid_o,
  output logic                  seen_first_o,
  output beat_t                 seen_o,  // its fault is only that of a gap in tkeep
  input  fault_e                fault_i,

  output logic [HeaderBits-1:0] header_o,
  input  logic                  header_used_i,
  output logic                  head_valid_o,
  output beat_t                 head_o,
  output logic                  second_valid_o,
  output beat_t                 second_o,
  input  logic                  pop_i,
  output logic [Width-1:0]      data_o
);
  localparam int AddressBits = 3, Depth = 2 ** AddressBits;
  typedef logic [AddressBits-1:0] address_t;
  typedef logic [AddressBits:0] count_t;

  logic taken, first, header_held_q;
  count_t claimed_q, stored_q;  // beats in the queue, with and without the one that is being seen

  cp_axis_turns #(.HasSlots(HasSlots)) u_turns (
    .clk_i, .rst_i(rst_i || erasing_i), .key_valid_i, .key_ready_o, .valid_i, .last_i, .ready_o,
    .first_o(first), .waiting_o, .begins_o, .apart_i,
    .idle_i(idle_i && (HasSlots || claimed_q == '0)), .may_begin_i(may_begin_i && !header_held_q),
    .room_i(claimed_q < count_t'(Depth - 1))
  );
  assign taken = valid_i && ready_o;

  function automatic bytes_t kept_bytes(logic [Bytes-1:0] keep);
    logic [Bytes-1:0] highest = keep & ~(keep >> 1);
    kept_bytes = '0;
    for (int n = 0; n < Bytes; n++) kept_bytes |= highest[n] ? bytes_t'(n + 1) : '0;
  endfunction

  logic [Width-1:0] data_q;

  always_ff @(posedge clk_i) begin
    seen_valid_o <= taken && !erasing_i;
    seen_first_o <= first;
    seen_o <= '{
        last: last_i,
        part: part_i,
        fault: (keep_i >> 1 & ~keep_i) != '0 ? FaultKeep : FaultNone,
        bytes: kept_bytes(keep_i)
    };
    data_q <= erasing_i ? '0 : data_i;

    if (erasing_i) header_o <= '0;
    else if (first && ready_o) header_o <= header_i;
    header_held_q <= !erasing_i && ((taken && first) || (header_held_q && !header_used_i));
  end

  fault_e fault, fault_q;
  beat_t beats_q[Depth];
  address_t write_q, read_q;

  assign fault = !seen_first_o && fault_q != FaultNone ? fault_q : fault_i;

  always_ff @(posedge clk_i) begin
    if (seen_valid_o || erasing_i) begin
      fault_q <= fault;
      beats_q[write_q] <= '{
          last: seen_o.last,
          part: seen_o.part,
          fault: fault,
          bytes: fault == FaultNone ? seen_o.bytes : '0
      };
    end

    if (erasing_i) begin
      {claimed_q, stored_q, write_q, read_q} <= '0;
    end else begin
      claimed_q <= claimed_q + count_t'(taken) - count_t'(pop_i);
      stored_q  <= stored_q + count_t'(seen_valid_o) - count_t'(pop_i);
      if (seen_valid_o) write_q <= write_q + 1'b1;
      if (pop_i) read_q <= read_q + 1'b1;
    end
  end

  assign head_valid_o   = stored_q != '0;
  assign second_valid_o = stored_q > count_t'(1);
  assign head_o         = beats_q[read_q];
  assign second_o       = beats_q[address_t'(read_q + 1'b1)];

  cp_erasable_ram #(.Width(Width), .Depth(Depth)) u_data (
    .write_clk_i(clk_i), .erase_i(erasing_i), .write_i(seen_valid_o), .write_address_i(write_q),
    .data_i(data_q), .read_clk_i(clk_i), .read_address_i(read_q), .data_o
  );

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i(erasing_i), .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      never_overflows : assert (claimed_q <= count_t'(Depth));
      never_underflows : assert (!pop_i || head_valid_o);
    end
  end
`endif
endmodule
