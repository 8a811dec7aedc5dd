// The newest 64 bits of each register at the end of a wide core's clock. They are the feedback of
// its last 64 steps, unless the clock is short or the register is being loaded. The feedback comes
// at the end of the longest path, so on an ECP5 that choice is made ahead of its latest inputs.
//
// Bit order: each array has the first register lowest, and a word its oldest bit.
// Timing: combinational.
module cp_trivium_last_steps
  import cp_trivium_pkg::*;
(
  input  logic [287:0]     state_i,   // before the last 64 steps
  input  logic             short_i,
  input  logic [2:0][63:0] early_i,   // the newest bits after a short clock
  input  logic [2:0]       load_i,
  input  logic [63:0]      loaded_i,
  output logic [2:0][63:0] newest_o
);
  taps_t taps;
  assign taps = taps_of(state_i);

  for (genvar r = 0; r < 3; r++) begin : gen_register
    localparam logic [1:0] From = 2'((r + 2) % 3);  // the register before this one in the ring

    logic replace;
    assign replace = short_i || load_i[r];

`ifdef CP_ECP5
    localparam logic [15:0] A = 16'haaaa, B = 16'hcccc, C = 16'hf0f0, D = 16'hff00;

    for (genvar n = 0; n < 64; n++) begin : gen_step
      logic older, replacement, chosen;
      LUT4 #(.INIT(A ^ (B & C))) u_older (
        .A(taps.last[From][n]), .B(taps.factor0[From][n]), .C(taps.factor1[From][n]), .D(1'b0),
        .Z(older)
      );
      LUT4 #(.INIT((A & B) | (~A & C))) u_replacement (
        .A(load_i[r]), .B(loaded_i[n]), .C(early_i[r][n]), .D(1'b0), .Z(replacement)
      );
      PFUMX u_chosen (.C0(replace), .ALUT(replacement), .BLUT(older), .Z(chosen));

      // A LUT reaches the flip-flop beside it at once, where a slice's multiplexer needs a wire.
      LUT4 #(.INIT(A ^ (~B & (C ^ D)))) u_newest (
        .A(chosen), .B(replace), .C(taps.middle[From][n]), .D(taps.ahead[From][n]),
        .Z(newest_o[r][n])
      );
    end
`else
    assign newest_o[r] = !replace ? feedback(taps, From) : load_i[r] ? loaded_i : early_i[r];
`endif
  end
endmodule
