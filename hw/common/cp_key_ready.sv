// Says when a core's key may be used. A key schedule goes through four states:
//
//   no key      after a reset
//   expanding   from load_i, while the schedule makes round keys. It ends with expanded_i.
//   storing     for StoreClocks more, while the last of them travel to the rounds
//   ready       ready_o is high
//
// load_i starts again from any state, and rst_i overrides it. The schedule must then drop the
// expansion that it was making, so that expanded_i comes only for the latest key.
//
// Timing, with StoreClocks 2. A core's key_clocks() is n + 3 here.
//
//   clock        0   1   2  ...  n  n+1 n+2 n+3
//   load_i       1   .   .       .   .   .   .
//   expanded_i   .   .   .       1   .   .   .
//   stored_o     .   .   .       .   .   1   .    ready_o rises next, but for a load or a reset
//   ready_o      1   .   .       .   .   .   1
module cp_key_ready #(
  parameter int StoreClocks = 3
) (
  input  logic clk_i,
  input  logic rst_i,
  input  logic load_i,
  input  logic expanded_i,
  output logic stored_o,
  output logic ready_o
);
  logic dropped;
  assign dropped = rst_i || load_i;

  cp_valid_delay #(.Clocks(StoreClocks)) u_storing (
    .clk_i, .rst_i(dropped), .d_i(expanded_i), .q_o(stored_o)
  );

  always_ff @(posedge clk_i) ready_o <= !dropped && (ready_o || stored_o);
endmodule
