// The skeleton of every core, folded or unrolled. Its parent wires Unroll rounds of Stages clocks
// each from head_o to tail_i; the ring sends each block Rounds / Unroll times round that chain and
// keeps track of it. Nothing stalls: blocks leave in order, a fixed time after they came.
//
// Timing, for a block accepted (valid_i && ready_o) in clock 0:
//   clock Lead                          it is on block_i; the parent's input logic takes Lead clocks
//   clock Lead + 1                      it is on head_o
//   clock Lead + ring_latency()         the result is on tail_i
//   clock Lead + ring_latency() + Trail valid_o; the parent's output logic takes Trail clocks
//
// Place p is p clocks behind head_o, and is empty or holds a block. A block that comes round again
// has right of way at the head, so ready_o is low Lead clocks before. With two passes, two places
// and no Lead or Trail:
//
//   clock      0   1   2   3   4   5   6
//   valid_i    1   1   1   1   1   .   .
//   ready_o    1   1   .   .   1   1   .
//   block_i    A   B   C   C   C
//   place 0        A0  B0  A1  B1  C0          the block and its pass; this place is head_o
//   place 1            A0  B0  A1  B1  C0      and this one is tail_i
//   valid_o    .   .   .   .   1   1   .
//
// pass_o[p] is the tag of the block that will be in place p in the next clock: its pass, from 0,
// and below that its key slot if there are several. It comes a clock early so that what it selects,
// such as a round key, can be registered.
//
// A key size with fewer rounds sets skip_i, and its blocks start at that round. A folded ring
// starts them at a later pass. An unrolled parent must itself feed head_o to round skip_i.
module cp_round_ring
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
#(
  parameter  int Width    = 128,
  parameter  int Rounds   = 16,
  parameter  int Unroll   = Rounds,  // divides Rounds
  parameter  int Stages   = 1,
  parameter  int Lead     = 0,       // when folded, at most Unroll * Stages
  parameter  int Trail    = 0,
  parameter  int MaxSkip  = 0,       // the largest skip_i of an unrolled ring
  parameter  int Slots    = 1,
  localparam int Passes   = ring_passes(Rounds, Unroll),
  localparam int Places   = ring_places(Unroll, Stages),
  localparam int PassBits = index_bits(Passes),
  localparam int TagBits  = tag_bits(Passes, Slots),
  localparam int SkipBits = index_bits(Rounds)
) (
  input  logic                           clk_i,
  input  logic                           rst_i,
  input  logic                           key_ready_i,  // there is a key for slot_i
  input  logic [SkipBits-1:0]            skip_i,       // steady while blocks are in flight
  input  logic                           valid_i,
  output logic                           ready_o,
  output logic                           valid_o,
  input  logic [Width-1:0]               block_i,
  output logic [Width-1:0]               head_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [Width-1:0]               tail_i,       // unused when fully unrolled
  /* verilator lint_on UNUSEDSIGNAL */
  output logic [Places-1:0][TagBits-1:0] pass_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  slot_t                          slot_i = '0   // comes with valid_i
  /* verilator lint_on UNUSEDSIGNAL */
);
  logic entering;  // a new block is on block_i
  logic finished;  // a result is on tail_i
  logic again;     // the block on tail_i goes round again
  logic [Places-1:0] filled_d, filled_q;
  logic [Places-1:0][PassBits-1:0] pass_d;

  cp_valid_delay #(.Clocks(Lead)) u_lead (
    .clk_i, .rst_i, .d_i(valid_i && ready_o), .q_o(entering)
  );

  // An unrolled ring spans the chip, so it is emptied a clock after the reset, from registers of
  // its own. In that clock nothing may leave it, and nothing can enter, as the reset took the key.
  logic emptying, exit_emptying, leaving;
  if (Passes == 1) begin : gen_late_reset
    cp_copy u_emptying (.clk_i, .d_i(rst_i), .q_o(emptying));
    cp_copy u_exit_emptying (.clk_i, .d_i(rst_i), .q_o(exit_emptying));
    assign valid_o = leaving && !exit_emptying;
  end else begin : gen_reset
    assign {emptying, exit_emptying} = {2{rst_i}};
    assign valid_o = leaving;
  end

  always_ff @(posedge clk_i) filled_q <= emptying ? '0 : filled_d;

  cp_valid_delay #(.Clocks(Trail)) u_trail (
    .clk_i, .rst_i(exit_emptying), .d_i(finished), .q_o(leaving)
  );

  if (Unroll < 1 || Rounds % Unroll != 0) begin : gen_check_unroll
    $fatal(1, "cp_round_ring: Unroll must divide Rounds");
  end else if (Passes == 1) begin : gen_unrolled
    localparam int AfterHead = Stages > 0 ? 1 : 0;  // without Stages, the head is the only place

    always_comb begin
      filled_d = Places'({filled_q, entering});
      // Every block passes the head. With a short key it then jumps to its own first round.
      for (int skip = 1; skip <= MaxSkip; skip++) begin
        if (Stages > 0 && skip_i == SkipBits'(skip)) begin
          filled_d[AfterHead]                 = 1'b0;
          filled_d[AfterHead + skip * Stages] = filled_q[0];
        end
      end
    end
    always_ff @(posedge clk_i) head_o <= block_i;

    assign ready_o = key_ready_i;
    assign again   = 1'b0;
    assign pass_d  = '0;
  end else if (Lead >= Places) begin : gen_check_lead
    $fatal(1, "cp_round_ring: a folded ring needs Lead <= Unroll * Stages");
  end else begin : gen_folded
    // The block now in this place reaches the tail just as one accepted now reaches block_i.
    localparam int MeetingPlace = Places - 1 - Lead;
    localparam logic [PassBits-1:0] LastPass = PassBits'(Passes - 1);

    logic head_claimed_q;  // the block in MeetingPlace will need the head, so none is accepted
    logic [PassBits-1:0] first_pass, next_pass;
    logic [Places-1:0][PassBits-1:0] pass_q;

    assign first_pass = PassBits'(int'(skip_i) / Unroll);
    assign next_pass  = again ? pass_q[Places-1] + 1'b1 : first_pass;
    assign pass_d     = (Places * PassBits)'({pass_q, next_pass});
    assign filled_d   = Places'({filled_q, entering || again});

    always_ff @(posedge clk_i) begin
      head_o         <= again ? tail_i : block_i;
      pass_q         <= pass_d;
      head_claimed_q <= !rst_i && filled_d[MeetingPlace] && pass_d[MeetingPlace] != LastPass;
    end
    cp_valid_delay #(.Clocks(Lead)) u_again (.clk_i, .rst_i, .d_i(head_claimed_q), .q_o(again));

    assign ready_o = key_ready_i && !head_claimed_q;
  end

  assign finished = filled_q[Places-1] && !again;

  if (Slots == 1) begin : gen_one_slot
    assign pass_o = pass_d;
  end else begin : gen_slots
    localparam int SlotBits = $clog2(Slots);

    logic [SlotBits-1:0] entering_slot, next_slot;
    logic [Places-1:0][SlotBits-1:0] slot_d, slot_q;

    cp_delay #(.Width(SlotBits), .Clocks(Lead)) u_lead (
      .clk_i, .d_i(SlotBits'(slot_i)), .q_o(entering_slot)
    );
    assign next_slot = again ? slot_q[Places-1] : entering_slot;

    always_comb begin
      slot_d = (Places * SlotBits)'({slot_q, next_slot});
      // For a short key, the head stands in for the place in front of its first round.
      for (int skip = 1; skip <= (Passes == 1 ? MaxSkip : 0); skip++) begin
        if (skip_i == SkipBits'(skip)) slot_d[skip*Stages] = next_slot;
      end
      for (int p = 0; p < Places; p++) pass_o[p] = {pass_d[p], slot_d[p]};
    end
    always_ff @(posedge clk_i) slot_q <= slot_d;
  end

`ifndef SYNTHESIS
  // What the parent must keep to. Checking starts after the first reset.
  /* verilator lint_off PROCASSINIT */
  logic was_reset_q = 1'b0;
  /* verilator lint_on PROCASSINIT */
  logic [SkipBits-1:0] last_skip_q;

  always_ff @(posedge clk_i) begin
    was_reset_q <= was_reset_q || rst_i;
    last_skip_q <= skip_i;

    if (was_reset_q && !rst_i && !emptying && filled_q != '0) begin
      // With several slots, cp_slot_rules checks this for each.
      key_stays : assert (key_ready_i || Slots > 1)
      else $error("the key changed while a block was in the ring");
      skip_stays : assert (skip_i == last_skip_q)
      else $error("skip_i changed while a block was in the ring");
    end
  end
`endif
endmodule
