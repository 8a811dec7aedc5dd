// Knows what each key slot of a wrapper holds, and says when a key may be loaded and which key a
// message gets. It holds no secret itself. With one slot it is a register for the latest key's use.
//
// With several, a message whose slot has no good key is refused, and never comes near the cipher.
// A key waits only for the key schedule and for the messages of its own slot. The slots share one
// size and one direction, so a key that differs in either from another slot's is refused. A refused
// key is still loaded, in the shape that the cipher has, so that it overwrites the one before it.
//
// Timing: a key is on offer for a clock or more before key_ready_i, and so is a message before it
// is apart_o. With several slots:
//
//   clock                 0   1   2   3   4   5
//   key_valid_i           1   1   .   .   .   .
//   key_ready_i, load_o   .   1   .   .   .   .
//   scheduled_i           1   1   .   .   .   1
//   begins_i, slot_i      .   .   1   .   .   .     a message for the slot of that key
//   use_o, slot_o         .   .   .   M   M   M
//   has_key_o                         .   .   1
module cp_axis_keys
  import cp_axis_pkg::*;
#(
  parameter int Slots   = 1,
  /* verilator lint_off UNUSEDPARAM */
  // A power of two above the messages under way. Those of one beat can keep the deepest core full.
  parameter int Numbers = 64
  /* verilator lint_on UNUSEDPARAM */
) (
  input  logic       clk_i,
  input  logic       rst_i,

  /* verilator lint_off UNUSEDSIGNAL */
  // The key on offer. One slot needs none of the ports that speak of slots or of messages.
  input  logic       key_valid_i,
  input  logic       key_ready_i,
  input  key_slot_t  key_slot_i,
  input  key_use_t   key_use_i,  // with the fault that it has by itself
  input  key_shape_t key_shape_i,
  input  logic       drained_i,  // no beat still needs a key
  output logic       may_load_o,

  // The cipher's key ports.
  output logic       load_o,
  output key_slot_t  load_slot_o,
  output key_shape_t shape_o,
  input  logic       scheduled_i,

  // The message on offer.
  input  logic       waiting_i,  // it has not begun
  input  key_slot_t  slot_i,
  output logic       apart_o,    // it and the key on offer are for different slots
  output logic       may_begin_o,
  input  logic       begins_i,

  // The message that began last.
  output key_use_t   use_o,
  output key_slot_t  slot_o,
  output logic       has_key_o,  // its slot is not being loaded

  // The oldest message, on the wrapper's output.
  output key_slot_t  sent_slot_o,
  input  logic       ends_i,  // its last beat is taken
  input  logic       moves_i  // any beat is taken, on the way in or out
  /* verilator lint_on UNUSEDSIGNAL */
);
  logic taken;
  assign taken = key_valid_i && key_ready_i;

  if (Slots == 1) begin : gen_one
    always_ff @(posedge clk_i) begin
      if (rst_i) use_o <= refused(FaultNoKey);
      else if (taken) use_o <= key_use_i;
    end

    assign {may_load_o, load_o, shape_o, has_key_o} = {drained_i, taken, key_shape_i, scheduled_i};
    assign {load_slot_o, apart_o, slot_o, sent_slot_o} = '0;
    assign may_begin_o = 1'b1;
  end else begin : gen_many
    typedef logic [Slots-1:0] set_t;  // a bit for each slot
    typedef logic [$clog2(Slots)-1:0] row_t;

    // It is empty for a slot that is not built.
    function automatic set_t only(key_slot_t slot);
      return set_t'(1) << slot;
    endfunction

    // The key on offer is judged in the clock before it is taken.
    set_t loaded_q, good_q;
    key_use_t uses_q[2**$bits(row_t)], verdict, verdict_q;
    key_shape_t shape_q;  // of the cipher
    key_slot_t latest_q;
    logic is_built_q, is_unlike;

    assign is_unlike = key_shape_i != shape_q && (good_q & ~only(key_slot_i)) != '0;
    assign load_o    = taken && is_built_q;

    always_comb begin
      if (key_use_i.fault != FaultNone) verdict = refused(key_use_i.fault);
      else verdict = is_unlike ? refused(FaultUnlikeKey) : key_use_i;
    end

    // In a reset, the cipher gets a dummy key in slot 0, with the shape on key_shape_i.
    always_ff @(posedge clk_i) begin
      if (load_o) uses_q[row_t'(load_slot_o)] <= verdict_q;

      if (rst_i) begin
        {loaded_q, good_q, load_slot_o, latest_q, is_built_q} <= '0;
        {shape_o, shape_q} <= {2{key_shape_i}};
        verdict_q <= refused(FaultNoKey);
      end else if (load_o) begin
        loaded_q <= loaded_q | only(load_slot_o);
        good_q <= verdict_q.fault == FaultNone ? good_q | only(load_slot_o)
                                               : good_q & ~only(load_slot_o);
        {latest_q, shape_q} <= {load_slot_o, shape_o};
      end else if (key_valid_i) begin
        {verdict_q, load_slot_o} <= {verdict, key_slot_i};
        is_built_q <= int'(key_slot_i) < Slots;
        shape_o    <= verdict.fault == FaultNone ? key_shape_i : shape_q;
      end
    end

    // A message takes what its slot holds when it begins.
    logic began_q, uses_its_slot;

    assign uses_its_slot = began_q && use_o.fault == FaultNone;
    assign has_key_o     = scheduled_i || slot_o != latest_q;

    always_ff @(posedge clk_i) begin
      began_q <= !rst_i && begins_i;
      apart_o <= !rst_i && waiting_i && key_valid_i && !key_ready_i && slot_i != key_slot_i;

      if (rst_i) begin
        {use_o, slot_o} <= {refused(FaultNoKey), key_slot_t'(0)};
      end else if (begins_i) begin
        slot_o <= slot_i;
        if (int'(slot_i) >= Slots) use_o <= refused(FaultNoSlot);
        else use_o <= loaded_q[row_t'(slot_i)] ? uses_q[row_t'(slot_i)] : refused(FaultNoKey);
      end
    end

    // Messages are numbered as they begin, and leave in that order. A slot is busy until its newest
    // has left.
    typedef logic [$clog2(Numbers)-1:0] number_t;

    number_t begun_q, ended_d, ended_q, newest_q[2**$bits(row_t)];
    key_slot_t order_q[Numbers];
    set_t busy_q, freed;

    assign ended_d    = ended_q + number_t'(ends_i);
    assign freed      = ends_i && newest_q[row_t'(sent_slot_o)] == ended_q ? only(sent_slot_o) : '0;
    assign may_load_o = scheduled_i && (busy_q & only(key_slot_i)) == '0;

    always_ff @(posedge clk_i) begin
      if (began_q) order_q[begun_q] <= slot_o;
      if (uses_its_slot) newest_q[row_t'(slot_o)] <= begun_q;

      if (rst_i) begin
        {begun_q, ended_q, busy_q, sent_slot_o, may_begin_o} <= '0;
      end else begin
        begun_q     <= begun_q + number_t'(began_q);
        ended_q     <= ended_d;
        busy_q      <= (busy_q & ~freed) | (uses_its_slot ? only(slot_o) : '0);
        sent_slot_o <= ended_d != begun_q ? order_q[ended_d] : '0;
        // One more may have begun that is not yet counted.
        may_begin_o <= number_t'(begun_q - ended_q) < number_t'(Numbers - 2);
      end
    end

`ifndef SYNTHESIS
    // A pause this long is legal, so it is only a warning. No key schedule takes a fifth of it.
    localparam int PatienceClocks = 5000;

    logic checking;
    int stuck_q;
    cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

    always_ff @(posedge clk_i) begin
      stuck_q <= checking && key_valid_i && !key_ready_i && !moves_i ? stuck_q + 1 : 0;
      if (checking) begin
        key_is_not_stuck : assert (stuck_q != PatienceClocks)
        else $warning("a key waits for a message of slot %0d that stands still: ", key_slot_i,
                      "neither s_axis_tvalid nor m_axis_tready may wait for s_key_tready");
      end
    end
`endif
  end
endmodule
