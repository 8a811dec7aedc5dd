// The wait that docs/cores.md adds to an erasure, as the package states it.
module wipe_constants #(
  parameter int Rows  = 1,
  parameter int Slots = 1
) (
  output int wipe_clocks_o
);
  localparam int WipeClocks = cp_slots_pkg::wipe_clocks(Rows, Slots);
  assign wipe_clocks_o = WipeClocks;
endmodule
