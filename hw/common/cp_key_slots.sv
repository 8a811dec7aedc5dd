// Keeps track of which slots hold a key, and tells the stores of keys which slot to write. It holds
// no secret itself. With one slot it is a wire from key_ready_i to has_key_o.
//
// A load empties its slot, which is full again when the schedule raises key_ready_i. The rounds
// have one direction and one length, so a load that changes either empties all the other slots too.
//
// A reset starts a wipe, which goes once through the Rows rows of every slot. It has the RAMs'
// write ports only while no load runs, and leaves alone a slot that has been loaded meanwhile.
//
// Timing: has_key_o follows slot_i within the clock. For a load of slot 3 that takes n clocks:
//
//   clock                 0   1   2  ... n-1  n  n+1 n+2
//   load_i                1   .   .       .   .   .   .
//   key_slot_i            3
//   key_stored_i          .   .   .       1   .   .   .
//   key_ready_i           1   .   .       .   1   1   1
//   has_key_o of slot 3   1   .   .       .   1   1   1
//   store_o.load          .   .   1       1   1   .   .    so a schedule may write from clock 2 on
module cp_key_slots
  import cp_slots_pkg::*;
#(
  /* verilator lint_off UNUSEDPARAM */
  parameter logic [2:0] KeySizes = 3'b111,
  parameter bit         Decrypt  = 1'b1,
  parameter int         Rows     = 1,  // at most 256
  /* verilator lint_on UNUSEDPARAM */
  parameter int         Slots    = 1
) (
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic       clk_i,  // one slot uses only key_ready_i, and several use all but that
  input  logic       rst_i,
  input  logic       load_i,
  input  slot_t      key_slot_i,
  input  logic [1:0] key_size_i,
  input  logic       decrypt_i,
  input  slot_t      slot_i,
  input  logic       key_stored_i,  // these two are cp_key_ready's outputs
  input  logic       key_ready_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output logic       has_key_o,
  output store_t     store_o
);
  if (Slots == 1) begin : gen_one
    assign has_key_o = key_ready_i;
    assign store_o   = '0;
  end else begin : gen_many
    localparam int SlotBits = $clog2(Slots);
    localparam int Steps = Rows << SlotBits;

    // The latest load. One into a slot that is not built must not land in another.
    logic [2:0] shape, shape_q;
    logic loading_q, is_built_q, completes;
    slot_t load_slot_q;

    assign shape     = {Decrypt && decrypt_i, cp_common_pkg::built_key_size(KeySizes, key_size_i)};
    assign completes = key_stored_i && !load_i;

    always_ff @(posedge clk_i) begin
      loading_q <= !rst_i && (load_i || (loading_q && !key_stored_i));
      if (load_i) begin
        shape_q     <= shape;
        load_slot_q <= key_slot_i;
        is_built_q  <= int'(key_slot_i) < Slots;
      end
    end

    logic [Slots-1:0] full_q;
    logic [31:0] full;

    for (genvar s = 0; s < Slots; s++) begin : gen_slot
      logic emptied;
      assign emptied = rst_i || (load_i && (key_slot_i == slot_t'(s) || shape != shape_q));
      always_ff @(posedge clk_i) begin
        full_q[s] <= !emptied && (full_q[s] || (completes && load_slot_q == slot_t'(s)));
      end
    end

    assign full      = 32'(full_q);
    assign has_key_o = full[slot_i];

    // The wipe.
    logic [$clog2(Steps)-1:0] step_q;  // the row above the slot
    logic wiping_q, stepping;
    slot_t wiped_slot;

    assign stepping   = wiping_q && !loading_q;
    assign wiped_slot = slot_t'(step_q[SlotBits-1:0]);

    always_ff @(posedge clk_i) begin
      if (rst_i) begin
        wiping_q <= 1'b1;
        step_q   <= '0;
      end else if (stepping) begin
        wiping_q <= int'(step_q) != Steps - 1;
        step_q   <= step_q + 1'b1;
      end

      store_o.load <= loading_q && is_built_q;
      store_o.wipe <= stepping && !full[wiped_slot];
      store_o.slot <= loading_q ? load_slot_q : wiped_slot;
      store_o.row  <= 8'(step_q >> SlotBits);
    end
  end
endmodule
