// Counts off the words of a job. step_i is allowed only with more_o.
//
// Timing: done_o pulses as more_o falls. For an empty job more_o never rises, and done_o pulses in
// clock 3. The next load_i may follow done_o. For a job of two words:
//
//   clock            0   1   2   3   4   5   6
//   load_i, size_i   1   .   .   .   .   .   .
//   more_o           .   .   .   1   1   1   .
//   step_i           .   .   .   1   .   1   .
//   done_o           .   .   .   .   .   .   1
module cp_countdown
  import cp_engine_pkg::*;
  import cp_prim_pkg::*;
#(
  parameter int Width = 128  // of a word
) (
  input  logic  clk_i,
  input  logic  rst_i,
  input  logic  load_i,
  input  size_t size_i,
  input  logic  step_i,
  output logic  more_o,
  output logic  done_o
);
  localparam int UnitShift = $clog2(UnitBits / Width);
  localparam int LowBits = 3 + UnitShift;

  // The count is in three pieces, so that no carry chain is long. low_q takes each step a clock
  // late, and its borrows reach middle_q and high_q later still. That does no harm while many words
  // are left, which the three registered flags tell. Only the last few are counted exactly, from
  // the lowest bits of low_q and the two steps that it has yet to take.
  //
  // low_q counts words, and the other two count units. It has a spare bit on top, so that adding
  // the partial unit at a load carries no further.
  logic [LowBits:0] low_q;
  logic [11:0] middle_q;
  logic [10:0] high_q;
  logic [2:1] loaded_q;  // bit n: load_i was n clocks ago
  logic stepped_q, low_borrow_q, middle_borrow_q, low_many_q, middle_any_q, high_any_q;
  logic counting, many, more;
  logic [3:0] low_units;

  assign low_units = 4'(size_i.whole[2:0]) + 4'(size_i.partial);
  assign counting  = loaded_q[2] || more_o;

  // Whether a word is left, with a step in this clock and without. Synthesis must keep both wires,
  // so that step_i, which comes late, has only to choose between them.
  (* keep = "true" *) logic with_step, without_step;

  assign many         = high_any_q || middle_any_q || low_many_q;
  assign with_step    = many || outlasts(low_q[2:0], stepped_q, 1'b1);
  assign without_step = many || outlasts(low_q[2:0], stepped_q, 1'b0);
  assign more         = step_i ? with_step : without_step;

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      {high_q, middle_q} <= size_i.whole[25:3];
      low_q <= (LowBits + 1)'(low_units) << UnitShift;
    end else begin
      if (stepped_q) low_q <= {1'b0, low_q[LowBits-1:0] - 1'b1};
      if (low_borrow_q) middle_q <= middle_q - 1'b1;
      if (middle_borrow_q) high_q <= high_q - 1'b1;
    end
    loaded_q        <= {loaded_q[1], load_i};
    stepped_q       <= step_i;
    low_borrow_q    <= stepped_q && low_q == '0;
    middle_borrow_q <= low_borrow_q && !middle_any_q;
    low_many_q      <= |low_q[LowBits:2];
    middle_any_q    <= |middle_q;
    high_any_q      <= |high_q;

    if (rst_i) begin
      more_o <= 1'b0;
      done_o <= 1'b0;
    end else begin
      more_o <= counting && more;
      done_o <= counting && !more;
    end
  end

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      steps_only_with_more : assert (!step_i || more_o);
      loads_only_when_done : assert (!load_i || !(more_o || loaded_q != '0));
    end
  end
`endif
endmodule
