// Up to 64 steps of Trivium. No tap reads a register's newest 65 bits, so they are independent.
//
// Bit order: the state is as in cp_trivium_core, and the first bit of key stream is lowest.
// Timing: combinational.
module cp_trivium_steps
  import cp_trivium_pkg::*;
#(
  parameter int Steps   = 64,
  /* verilator lint_off UNUSEDPARAM */
  parameter bit Chained = 1'b0  // a clock has several of these in a row, which matters on an ECP5
  /* verilator lint_on UNUSEDPARAM */
) (
  input  logic [287:0]          state_i,
  output logic [287:0]          state_o,
  output logic [1:0][Steps-1:0] shares_o  // the key stream is their sum
);
  taps_t taps;
  logic [2:0][Steps-1:0] fed;  // by each register to the next

  assign taps = taps_of(state_i);

`ifdef CP_ECP5
  // Each of the four sums fits two LUTs. Left to itself, Yosys spends up to twice as many to save
  // a level, and the longer wires then lose more time than that gains. So the LUTs are named here.
  localparam logic [15:0] A = 16'haaaa, B = 16'hcccc, C = 16'hf0f0, D = 16'hff00;

  for (genvar n = 0; n < Steps; n++) begin : gen_step
    LUT4 #(.INIT(A ^ B ^ C ^ D)) u_first_two (
      .A(taps.last[0][n]), .B(taps.last[1][n]), .C(taps.middle[0][n]), .D(taps.middle[1][n]),
      .Z(shares_o[0][n])
    );
    assign shares_o[1][n] = taps.middle[2][n] ^ taps.last[2][n];

    for (genvar r = 0; r < 3; r++) begin : gen_register
      logic rest;  // all but the middle bit, which is the newest
      LUT4 #(.INIT(A ^ (B & C) ^ D)) u_rest (
        .A(taps.last[r][n]), .B(taps.factor0[r][n]), .C(taps.factor1[r][n]), .D(taps.ahead[r][n]),
        .Z(rest)
      );

      if (Chained) begin : gen_one_level
        // Two LUTs and the multiplexer between them make one level of five inputs.
        logic not_rest;
        LUT4 #(.INIT(~(A ^ (B & C) ^ D))) u_not_rest (
          .A(taps.last[r][n]), .B(taps.factor0[r][n]), .C(taps.factor1[r][n]),
          .D(taps.ahead[r][n]), .Z(not_rest)
        );
        PFUMX u_sum (.C0(taps.middle[r][n]), .ALUT(not_rest), .BLUT(rest), .Z(fed[r][n]));
      end else begin : gen_two_levels
        // This LUT has two inputs to spare, which load the key or the IV.
        assign fed[r][n] = rest ^ taps.middle[r][n];
      end
    end
  end
`else
  logic [2:0][Steps-1:0] sum;

  for (genvar r = 0; r < 3; r++) begin : gen_register
    assign sum[r] = Steps'(taps.middle[r] ^ taps.last[r]);
    assign fed[r] = Steps'(feedback(taps, 2'(r)));
  end
  assign shares_o = {sum[2], sum[0] ^ sum[1]};
`endif

  assign state_o = {
    fed[1], state_i[287:177+Steps], fed[0], state_i[176:93+Steps], fed[2], state_i[92:Steps]
  };
endmodule
