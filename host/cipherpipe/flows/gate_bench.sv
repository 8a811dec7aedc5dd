// Drives the synthesised netlist of a core for gate_test.py: a reset, one key, then the words of
// words.hex as fast as the core takes them. It prints each result, and the first one's latency.
//
// Bit order: the core's. Timing: it gives up after Patience clocks without a result.
module gate_bench #(
  parameter int Width = 128,
  parameter int Words = 1
);
  localparam int Patience = 5000;

  logic clk_i = 1'b0, rst_i = 1'b1, key_load_i = 1'b0, decrypt_i, valid_i;
  logic key_ready_o, ready_o, valid_o;
  logic [255:0] key_i;
  logic [1:0] key_size_i;
  logic [4:0] key_slot_i = '0, slot_i = '0;  // for the cores that have them
  logic [Width-1:0] block_i, block_o;

  logic [258:0] key_load[1];
  logic [Width-1:0] words[Words];
  int now = 0, taken = 0, finished = 0, first_taken_at = 0, last_result_at = 0;

  gates u_gates (.*);

  initial begin
    $readmemh("key.hex", key_load);
    $readmemh("words.hex", words);
    forever #1 clk_i = !clk_i;
  end

  // The key is on the ports only while it is sampled.
  assign {decrypt_i, key_size_i, key_i} = key_load_i ? key_load[0] : ~key_load[0];
  assign valid_i = now > 2 && taken < Words;
  assign block_i = taken < Words ? words[taken] : '0;

  always @(posedge clk_i) begin
    now        <= now + 1;
    rst_i      <= 1'b0;
    key_load_i <= now == 1;
    if (valid_i && ready_o) begin
      taken <= taken + 1;
      if (taken == 0) first_taken_at <= now;
    end
    if (!rst_i && valid_o !== 1'b0) begin
      if (finished == 0) $display("latency %0d", now - first_taken_at);
      $display("word %h", block_o);
      finished       <= finished + 1;
      last_result_at <= now;
    end
    if (finished == Words || now - last_result_at > Patience) $finish;
  end
endmodule
