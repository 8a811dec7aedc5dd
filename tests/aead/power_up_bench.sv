// What counts during a reset, behind a chain of copies of a reset that is high from time 0.
// It prints their outputs in each clock, from the first in which the reset has come through.
module power_up_bench #(
  parameter int Copies = 1
);
  logic clk_i = 1'b0;
  logic core_rst_o, key_load_o, done_o;
  logic [4:0] row;
  wire [Copies:0] rst;

  assign rst[0] = 1'b1;
  for (genvar n = 0; n < Copies; n++) begin : gen_copy
    cp_copy u_rst (.clk_i, .d_i(rst[n]), .q_o(rst[n+1]));
  end

  cp_erase_timer #(.Clocks(20)) u_timer (.rst_i(rst[Copies]), .*);
  cp_sweep u_sweep (.clk_i, .erase_i(rst[Copies]), .address_i(5'd0), .address_o(row));

  initial begin
    repeat (Copies) begin
      #1 clk_i = 1'b1;
      #1 clk_i = 1'b0;
    end
    repeat (40) begin
      $display("%b %b %b %0d", core_rst_o, key_load_o, done_o, row);
      #1 clk_i = 1'b1;
      #1 clk_i = 1'b0;
    end
  end
endmodule
