// The ports of the two ECP5 cells that Trivium's steps name. Yosys learns of them only after it
// has read the design, and then puts its own definitions in place of these.
`ifdef CP_ECP5
// verilog_lint: waive-start module-filename
(* blackbox *)
module LUT4 #(parameter logic [15:0] INIT = '0) (input logic A, B, C, D, output logic Z);
endmodule

(* blackbox *)
module PFUMX (input logic ALUT, BLUT, C0, output logic Z);  // Z = C0 ? ALUT : BLUT
endmodule
// verilog_lint: waive-stop module-filename
`endif
