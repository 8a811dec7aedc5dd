// A RAM's write address: address_i, or during erase_i every address in turn.
module cp_sweep #(
  parameter int Width = 5
) (
  input  logic             clk_i,
  input  logic             erase_i,
  input  logic [Width-1:0] address_i,
  output logic [Width-1:0] address_o
);
  /* verilator lint_off PROCASSINIT */
  logic [Width-1:0] sweep_q = '0;  // counts during reset, so it has a power-up value instead
  /* verilator lint_on PROCASSINIT */

  // erase_i may wake up unknown in a simulator. An `if` takes that for low, and `?:` would not.
  always_ff @(posedge clk_i) begin
    if (erase_i) sweep_q <= sweep_q + 1'b1;
    else sweep_q <= '0;
  end

  assign address_o = erase_i ? sweep_q : address_i;
endmodule
