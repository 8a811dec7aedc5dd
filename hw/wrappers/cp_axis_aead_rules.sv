// What cp_axis_aead refuses in the beats that cp_axis_intake shows it. A message is associated
// data, then text, and then, if it is being opened, one whole beat with its tag. Each part may
// end with a beat that is not whole.
//
// Timing: fault_o goes with seen_valid_i.
module cp_axis_aead_rules
  import cp_axis_pkg::*;
(
  input  logic   clk_i,
  input  logic   rst_i,
  input  fault_e key_fault_i,  // of the message's own key
  input  logic   opening_i,
  input  logic   seen_valid_i,
  input  logic   seen_first_i,
  input  beat_t  seen_i,
  output fault_e fault_o
);
  part_e part_q;  // of the beat before
  logic is_whole, was_whole_q, in_order, has_a_gap;

  assign is_whole = seen_i.bytes == 7'd16;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      part_q      <= PartText;
      was_whole_q <= 1'b0;
    end else if (seen_valid_i) begin
      part_q      <= seen_i.part;
      was_whole_q <= is_whole;
    end
  end

  always_comb begin
    unique case (seen_i.part)
      PartAad:  in_order = (seen_first_i || part_q == PartAad) && !(opening_i && seen_i.last);
      PartText: in_order = !(opening_i && seen_i.last);
      PartTag:  in_order = opening_i && seen_i.last;
      default:  in_order = 1'b0;
    endcase

    if (seen_i.part == PartTag) has_a_gap = !is_whole;
    else has_a_gap = !seen_first_i && seen_i.part == part_q && !was_whole_q;

    if (key_fault_i != FaultNone) fault_o = key_fault_i;
    else if (!in_order) fault_o = FaultOrder;
    else fault_o = has_a_gap ? FaultKeep : seen_i.fault;
  end
endmodule
