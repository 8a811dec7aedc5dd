// Says when a core's key may be used. A key schedule goes through four states:
//
//   no key      after a reset
//   expanding   from load_i, while the schedule makes round keys. It ends with expanded_i.
//   storing     for StoreClocks more, while the last of them travel to the rounds
//   ready       ready_o is high
//
// load_i starts again from any state, and rst_i overrides it. The schedule must then drop the
// expansion that it was making. expanded_i is ignored in that clock and the next, and after those
// must come only for the latest key.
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
  // rst_i and load_i reach much of a core, so here they drive only three registers.
  logic dropped_q, almost_stored;

  cp_valid_delay #(.Clocks(StoreClocks - 1)) u_storing (
    .clk_i, .rst_i(dropped_q), .d_i(expanded_i), .q_o(almost_stored)
  );

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {dropped_q, stored_o, ready_o} <= 3'b100;
    end else begin
      dropped_q <= load_i;
      stored_o  <= !load_i && !dropped_q && almost_stored;
      ready_o   <= !load_i && (ready_o || stored_o);
    end
  end
endmodule
