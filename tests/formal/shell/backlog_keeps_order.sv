// cp_deep_fifo, with any writer that keeps its rules, any room behind it, and resets at any time.
module backlog_keeps_order #(
  parameter int Depth = 64,
  parameter int Lag   = 4
) (
  input logic clk_i,
  input logic rst_i,
  input logic push_i,
  input logic data_i,
  input logic room_i
);
  localparam int Banks = Depth / cp_prim_pkg::BankWords, Clocks = cp_prim_pkg::DeepFifoClocks;

  logic room_o, push_o, permitted, popped, was_popped, had_room;
  /* verilator lint_off UNUSEDSIGNAL */
  logic [31:0] data_o;  // one bit stands for all
  /* verilator lint_on UNUSEDSIGNAL */

  assign popped = u_fifo.stored && u_fifo.room;

  formal_long_reset u_reset (.*);
  cp_deep_fifo #(.Width(32), .Depth(Depth), .Lag(Lag)) u_fifo (.*, .data_i(32'(data_i)));
  formal_permit #(.Lag(Lag)) u_permit (.*, .room_i(room_o), .permitted_o(permitted));
  formal_order #(.Depth(Depth), .ReadClocks(Clocks - 1)) u_order (
    .*, .pushed_i(data_i), .pop_i(popped), .popped_i(data_o[0])
  );
  formal_delay #(.Width(1), .Clocks(Clocks - 1)) u_popped (.clk_i, .d_i(popped), .q_o(was_popped));
  formal_delay #(.Width(1), .Clocks(Clocks)) u_room (.clk_i, .d_i(room_i), .q_o(had_room));

  logic [Banks-1:0] row;  // of the chosen word, in each bank
  logic [3:0] filled_q;
  logic stored_q, in_ram;

  for (genvar b = 0; b < Banks; b++) begin : gen_bank
    assign row[b] = u_fifo.gen_column[0].u_ram.gen_column[0].gen_bank[b].ram[5'(u_order.chosen)][0];
  end
  assign in_ram = row[u_order.chosen[5+:$clog2(Banks)]];

  always_ff @(posedge clk_i) begin
    stored_q <= u_order.stored;
    filled_q <= rst_i || popped || u_order.level == '0 ? '0 : {filled_q[2:0], 1'b1};
  end

  always_comb begin
    pushes_when_permitted : assume (!push_i || permitted);
    if (!rst_i) begin
      gives_each_word_once : assert (push_o == was_popped);
      gives_only_with_room : assert (!push_o || had_room);
      a_word_is_offered : assert (!filled_q[3] || u_fifo.stored);
      gives_a_word : cover (push_o && u_order.level != '0);

      // Lemmas.
      pointers_count : assert ({u_fifo.write, u_fifo.read} == {u_order.pushes_q, u_order.pops_q});
      ram_holds_the_word : assert (!(u_order.stored && stored_q) || in_ram == u_order.word_q);
    end
  end
endmodule
