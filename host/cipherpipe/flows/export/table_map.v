// For Yosys's techmap. Left alone, a look-up in a table is written as a tree of multiplexers, one
// for each entry. This makes it a part-select again, as it is in the SystemVerilog.
module \$bmux (A, S, Y);
  parameter WIDTH = 1;
  parameter S_WIDTH = 1;
  localparam SHIFT = $clog2(WIDTH);

  input  [(WIDTH << S_WIDTH)-1:0] A;
  input  [S_WIDTH-1:0]            S;
  output [WIDTH-1:0]              Y;

  // Entries of another width would need a multiplier, and a small tree is as easy to read.
  wire _TECHMAP_FAIL_ = WIDTH != 1 << SHIFT || S_WIDTH < 3;
  wire [S_WIDTH+SHIFT-1:0] offset = S << SHIFT;

  \$shiftx #(
    .A_SIGNED(0), .B_SIGNED(0), .A_WIDTH(WIDTH << S_WIDTH), .B_WIDTH(S_WIDTH + SHIFT),
    .Y_WIDTH(WIDTH)
  ) _TECHMAP_REPLACE_ (.A(A), .B(offset), .Y(Y));
endmodule
