// cp_fifo for any depth: each clock with room_o permits one push, up to Lag clocks later, and a
// word is popped in each clock with both pop_i and valid_o.
//
// Timing: as cp_fifo's, but a popped word comes ReadClocks + 1 clocks later, whatever the depth.
// A reset erases it, as cp_erasable_ram's erase_i does.
module cp_axis_queue #(
  parameter int Width = 128,
  parameter int Depth = 128,  // a power of two
  parameter int Lag   = 0
) (
  input  logic             clk_i,
  input  logic             rst_i,
  output logic             room_o,
  input  logic             push_i,
  input  logic [Width-1:0] data_i,
  output logic             valid_o,
  input  logic             pop_i,
  output logic [Width-1:0] data_o
);
  logic [Width-1:0] word;

  cp_fifo #(.Width(Width), .Depth(Depth), .Lag(Lag)) u_fifo (.data_o(word), .*);

  // A RAM of several banks takes a clock to choose among them. One of a single bank is quicker.
  cp_cut #(.Width(Width), .On(Depth <= cp_prim_pkg::BankWords)) u_word (
    .clk_i, .d_i(word), .q_o(data_o)
  );
endmodule
