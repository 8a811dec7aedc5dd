// Turns a long reset into the steps that erase a core: reset it, load a dummy key, and wait Clocks
// for that key and a dummy block to reach every register.
//
// Timing: done_o stays until rst_i falls.
//
//   clock        0   1   2   ..  13  14  ..  17+Clocks
//   rst_i        1   1   1       1   1       1
//   core_rst_o   .   1   .       .   .       .
//   key_load_o   .   .   .       1   .       .
//   done_o       .   .   .       .   .       1
module cp_erase_timer #(
  parameter int Clocks = 100
) (
  input  logic clk_i,
  input  logic rst_i,
  output logic core_rst_o,
  output logic key_load_o,
  output logic done_o
);
  // Enough for the zeros that reset puts on the engine's inputs to reach the core's.
  localparam int SettleClocks = 12;
  localparam int Total = SettleClocks + 4 + Clocks;
  typedef logic [$clog2(Total + 2)-1:0] count_t;

  // These run during reset, so they have power-up values instead.
  /* verilator lint_off PROCASSINIT */
  count_t count_q = '0;
  logic awake_q = 1'b0, started_q = 1'b0, counted_q = 1'b0, done_q = 1'b0;
  /* verilator lint_on PROCASSINIT */

  // rst_i comes through registers that wake up unknown in a four-state simulator, which must not
  // spoil the count. An `if` takes an unknown for low. Exported Verilog has `?:` in its place,
  // which does not, so the first clock is left out as well.
  always_ff @(posedge clk_i) begin
    awake_q <= 1'b1;
    if (rst_i && awake_q) begin
      if (!done_q) count_q <= count_q + 1'b1;
      started_q  <= 1'b1;
      core_rst_o <= !started_q;
      counted_q  <= count_q == count_t'(Total - 1);
      done_q     <= done_q || counted_q;
    end else begin
      {count_q, started_q, core_rst_o, counted_q, done_q} <= '0;
    end
    key_load_o <= count_q == count_t'(SettleClocks);
  end

  assign done_o = done_q;
endmodule
