// The rules of docs/cores.md for a core with key slots, as assertions in simulation. With one slot
// they are those of cp_core_rules. Synthesis tools define SYNTHESIS, and then this file is empty.
// Checking starts after the first reset.
`ifndef SYNTHESIS
module cp_slot_rules
  import cp_slots_pkg::*;
#(
  /* verilator lint_off UNUSEDPARAM */
  parameter logic [2:0] KeySizes = 3'b111,
  parameter bit         Decrypt  = 1'b1,
  /* verilator lint_on UNUSEDPARAM */
  parameter int         Slots    = 1
) (
  input logic       clk_i,
  input logic       rst_i,
  input logic       key_load_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input slot_t      key_slot_i,  // one slot needs none of these four
  input logic [1:0] key_size_i,
  input logic       decrypt_i,
  input slot_t      slot_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input logic       valid_i,
  input logic       key_ready_i,  // the core's key_ready_o, ready_o and valid_o
  input logic       ready_i,
  input logic       finished_i
);
  if (Slots == 1) begin : gen_one
    cp_core_rules u_rules (.*);
  end else begin : gen_many
    /* verilator lint_off PROCASSINIT */
    logic was_reset_q = 1'b0;
    /* verilator lint_on PROCASSINIT */
    logic taken, key_dropped_q, is_idle, slot_is_idle;
    logic [2:0] shape, shape_q;
    slot_t load_slot_q;
    logic [31:0] full, full_q;

    // Results come in order. So a slot is idle once as many have come as had been taken with its
    // latest block.
    longint taken_q, finished_q, taken_with_q[32];

    assign taken = valid_i && ready_i;
    assign shape = {Decrypt && decrypt_i, cp_common_pkg::built_key_size(KeySizes, key_size_i)};
    assign full  = full_q | (key_ready_i && int'(load_slot_q) < Slots ? 32'd1 << load_slot_q : '0);

    assign is_idle      = finished_q == taken_q && !taken;
    assign slot_is_idle = finished_q >= taken_with_q[key_slot_i]
                          && !(taken && slot_i == key_slot_i);

    always_ff @(posedge clk_i) begin
      was_reset_q   <= was_reset_q || rst_i;
      key_dropped_q <= rst_i || key_load_i;
      if (key_load_i) {load_slot_q, shape_q} <= {key_slot_i, shape};

      if (rst_i || (key_load_i && shape != shape_q)) full_q <= '0;
      else full_q <= key_load_i ? full & ~(32'd1 << key_slot_i) : full;

      if (rst_i) begin
        {taken_q, finished_q} <= '0;
        taken_with_q          <= '{default: 0};
      end else begin
        taken_q    <= taken_q + longint'(taken);
        finished_q <= finished_q + longint'(finished_i);
        if (taken) taken_with_q[slot_i] <= taken_q + 1;
      end
    end

    // A reset overrides all else in its clock, so nothing that comes with it can break a rule.
    always_ff @(posedge clk_i) begin
      if (was_reset_q && !rst_i) begin
        // What the design around the core must keep to.
        loads_only_a_built_slot : assert (!key_load_i || int'(key_slot_i) < Slots)
        else $error("a key was loaded into slot %0d, but Slots is %0d", key_slot_i, Slots);
        loads_only_an_idle_slot : assert (!key_load_i || slot_is_idle)
        else $error("slot %0d was loaded while one of its blocks was in flight", key_slot_i);
        changes_only_when_idle : assert (!key_load_i || is_idle || shape == shape_q)
        else $error("the key size or the direction changed while a block was in flight");

        // What the core promises.
        old_key_is_dropped : assert (!(key_dropped_q && key_ready_i))
        else $error("key_ready_o did not fall after a load or a reset");
        no_block_for_an_empty_slot : assert (!taken || full[slot_i])
        else $error("a block was taken for slot %0d, which is empty", slot_i);
        no_result_without_a_block : assert (!finished_i || finished_q < taken_q)
        else $error("valid_o is high with no block in flight");
      end
    end
  end
endmodule
`endif
