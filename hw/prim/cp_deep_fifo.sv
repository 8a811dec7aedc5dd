// A FIFO of many banks that empties itself into a cp_fifo. The two together are as quick to read as
// the small one, and as deep as both.
//
// Timing: both sides work on cp_fifo's permits. push_o comes DeepFifoClocks after the room_i that
// allowed it, and four more after its word's push_i at the soonest.
//
// A reset erases it, as cp_erasable_ram's erase_i does. data_o is zero from its fourth clock on,
// so the next FIFO need not wait for that.
module cp_deep_fifo
  import cp_prim_pkg::*;
#(
  parameter int Width = 32,  // whole columns
  parameter int Depth = 64,  // a power of two, more than BankWords
  parameter int Lag   = 0
) (
  input  logic             clk_i,
  input  logic             rst_i,
  output logic             room_o,
  input  logic             push_i,
  input  logic [Width-1:0] data_i,
  input  logic             room_i,
  output logic             push_o,
  output logic [Width-1:0] data_o
);
  localparam int AddressBits = $clog2(Depth);

  logic rst, room, stored;
  logic [AddressBits:0] write, read;
  logic [Width-1:0] data_q, oldest;

  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));
  cp_copy u_room (.clk_i, .d_i(room_i), .q_o(room));

  cp_fifo_writer #(.Depth(Depth), .Lag(Lag)) u_writer (
    .clk_i, .rst_i(rst), .room_o, .push_i, .write_o(write), .read_i(read)
  );
  cp_fifo_reader #(.Depth(Depth)) u_reader (
    .clk_i, .rst_i(rst), .valid_o(stored), .pop_i(room), .read_o(read), .write_i(write)
  );

  // An address cannot reach every bank of every column in a clock, so each column has its own.
  always_ff @(posedge clk_i) data_q <= data_i;

  for (genvar low = 0; low < Width; low += ColumnBits) begin : gen_column
    logic erase, push;
    logic [AddressBits-1:0] write_address, read_address;

    cp_copy #(.Width(2 + 2 * AddressBits)) u_control (
      .clk_i, .d_i({rst, push_i, write[AddressBits-1:0], read[AddressBits-1:0]}),
      .q_o({erase, push, write_address, read_address})
    );
    cp_erasable_ram #(.Width(ColumnBits), .Depth(Depth)) u_ram (
      .write_clk_i(clk_i), .erase_i(erase), .write_i(push), .write_address_i(write_address),
      .data_i(data_q[low+:ColumnBits]), .read_clk_i(clk_i), .read_address_i(read_address),
      .data_o(oldest[low+:ColumnBits])
    );
  end

  cp_select_reg #(.Width(Width)) u_out (
    .clk_i, .pick_i(rst), .picked_i('0), .else_i(oldest), .q_o(data_o)
  );
  cp_delay #(.Clocks(DeepFifoClocks - 1)) u_push (.clk_i, .d_i(stored && room), .q_o(push_o));

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i(rst), .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      never_overflows : assert (!push_i || write - read != (AddressBits + 1)'(Depth));
    end
  end
`endif
endmodule
