// The four key-dependent S-boxes of each of several slots: byte n of the word goes through S-box n
// of slot_i. One slot is filled while the others are read, so unlike cp_twofish_sbox_rams these
// have two ports. With CutSubstituted, synthesis may use block RAM.
//
// Timing: word_o follows word_i and slot_i by a clock for each cut. An entry can be read from the
// clock after it is filled.
module cp_twofish_slot_rams
  import cp_slots_pkg::*;
  import cp_twofish_math_pkg::*;
#(
  parameter bit CutAddressed   = 1'b1,
  parameter bit CutSubstituted = 1'b1,
  parameter int Slots          = 2
) (
  input  logic  clk_i,
  input  fill_t fill_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  slot_t fill_slot_i,  // only the bits that Slots needs are read
  input  slot_t slot_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  word_t word_i,
  output word_t word_o
);
  localparam int SlotBits = $clog2(Slots);

  logic [SlotBits-1:0] slot;
  word_t addressed, substituted;

  cp_cut #(.Width(SlotBits + 32), .On(CutAddressed)) u_addressed (
    .clk_i, .d_i({SlotBits'(slot_i), word_i}), .q_o({slot, addressed})
  );

  for (genvar n = 0; n < 4; n++) begin : gen_sbox
    logic [7:0] ram[256<<SlotBits];
    always_ff @(posedge clk_i) begin
      if (fill_i.write) ram[{SlotBits'(fill_slot_i), fill_i.address}] <= fill_i.entries[8*n+:8];
    end
    assign substituted[8*n+:8] = ram[{slot, addressed[8*n+:8]}];
  end

  cp_cut #(.Width(32), .On(CutSubstituted)) u_substituted (
    .clk_i, .d_i(substituted), .q_o(word_o)
  );
endmodule
