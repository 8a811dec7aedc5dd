// Turns a reset of one clock into the long one that erases the engines' parts, and into the steps
// that erase a core: reset it, give it a dummy key, and let that reach every register.
//
// Timing, where answered_i says that the core has finished with the dummy key:
//
//   clock        0   1   ..  16  17  ..  n   ..  m  m+1 ..  m+16 m+17    m is n + Clocks
//   rst_i        1   .       .   .       .       .   .       .    .
//   erasing_o        1       1   1       1       1   1       1    .
//   core_rst_o       1       1   .       .       .   .       .    .
//   key_load_o       .       .   1       .       .   .       .    .
//   answered_i                           1
//   ending_o         .       .   .       .       .   1       1    .
module cp_axis_eraser #(
  parameter int Clocks = 100
) (
  input  logic clk_i,
  input  logic rst_i,
  output logic erasing_o,
  output logic core_rst_o,
  output logic key_load_o,
  input  logic answered_i,
  output logic ending_o
);
  // Enough for the zeros that erasing_o puts on the parts' inputs to reach the core's.
  localparam int SettleClocks = 16;
  typedef logic [$clog2(Clocks + SettleClocks)-1:0] count_t;

  logic awaiting_q, flushing_q, due;
  count_t left_q;

  assign due = left_q == '0;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {erasing_o, core_rst_o} <= '1;
      {key_load_o, awaiting_q, flushing_q, ending_o} <= '0;
      left_q <= count_t'(SettleClocks - 1);
    end else begin
      core_rst_o <= core_rst_o && !due;
      key_load_o <= core_rst_o && due;
      awaiting_q <= key_load_o || (awaiting_q && !answered_i);
      flushing_q <= (awaiting_q && answered_i) || (flushing_q && !due);
      ending_o   <= due ? flushing_q : ending_o;
      erasing_o  <= erasing_o && !(ending_o && due);

      if (awaiting_q) left_q <= count_t'(Clocks - 1);
      else if (!due) left_q <= left_q - 1'b1;
      else if (flushing_q) left_q <= count_t'(SettleClocks - 1);
    end
  end
endmodule
