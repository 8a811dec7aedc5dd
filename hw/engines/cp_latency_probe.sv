// Times the first block after each key_load_i, which comes only when the core is known to be empty.
// clocks_o is the count from valid_i with ready_i to finished_i, and stays until the next one.
module cp_latency_probe (
  input  logic        clk_i,
  input  logic        rst_i,
  input  logic        key_load_i,
  input  logic        valid_i,
  input  logic        ready_i,
  input  logic        finished_i,
  output logic [15:0] clocks_o
);
  logic valid_q, ready_q, accepted, finished_q;
  logic armed_q;  // a key was loaded, and no block has gone in since
  logic timing_q;  // that first block is in the core
  logic [15:0] count_q;

  // The core has this AND too. Sharing that one would pull the core's handshake towards the probe,
  // so the probe registers both inputs and makes its own.
  assign accepted = valid_q && ready_q;

  always_ff @(posedge clk_i) begin
    {valid_q, ready_q, finished_q} <= {valid_i, ready_i, finished_i};
    count_q <= timing_q ? count_q + 1'b1 : 16'd1;
    if (rst_i) begin
      {armed_q, timing_q, clocks_o} <= '0;
    end else begin
      armed_q  <= key_load_i || (armed_q && !accepted);
      timing_q <= timing_q ? !finished_q : armed_q && accepted;
      if (timing_q && finished_q) clocks_o <= count_q;
    end
  end
endmodule
