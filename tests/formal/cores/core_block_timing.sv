// Each block that `CORE accepts gives one valid_o, latency() clocks later, and no other comes.
// A reset may come at any time, and drops the blocks in flight.
//
// key_ready_o is cut from the key schedule. core_key_timing proves more than key_takes_time assumes.
module core_block_timing
  import cp_common_pkg::*;
#(
  parameter logic [2:0] KeySizes  = 3'b001,
  parameter bit         Decrypt   = 1'b1,
  parameter int         Unroll    = 1,
  parameter int         Stages    = 0,
  parameter int         Lanes     = 1,
  parameter int         BlockBits = 128
) (
  input logic                       clk_i,
  input logic                       rst_i,
  input logic                       key_load_i,
  input logic [255:0]               key_i,
  input logic [1:0]                 key_size_i,
  input logic                       decrypt_i,
  input logic                       valid_i,
  input logic [Lanes*BlockBits-1:0] block_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input logic [4:0]                 key_slot_i,  // a core with one slot must ignore these
  input logic [4:0]                 slot_i
  /* verilator lint_on UNUSEDSIGNAL */
);
  localparam int Largest = int'(largest_key_size(KeySizes));
  localparam int Longest = `CORE_PKG::latency(Unroll, Stages, Largest);
  localparam int Rounds = `CORE_PKG::rounds(Largest);
  localparam int Passes = Rounds / Unroll;
  localparam int Places = cp_slots_pkg::ring_places(Unroll, Stages);

  logic was_reset, key_ready_o, ready_o, valid_o;

  formal_reset u_reset (.clk_i, .rst_i, .was_reset_o(was_reset));

  /* verilator lint_off PINCONNECTEMPTY */
  `CORE #(
    .KeySizes(KeySizes), .Decrypt(Decrypt), .Unroll(Unroll), .Stages(Stages), .Lanes(Lanes)
  ) u_core (.*, .block_o());
  /* verilator lint_on PINCONNECTEMPTY */

  logic [1:0] size_q;
  logic [3:0] loaded_q;              // bit n: the last load was more than n clocks ago
  logic [Longest-1:0] entry, due_q;  // bit n: a result is due n clocks from now

  always_comb begin
    entry = '0;
    for (int size = 0; size <= Largest; size++) begin
      if (KeySizes[size] && size_q == 2'(size)) begin
        entry[`CORE_PKG::latency(Unroll, Stages, size)-1] = valid_i && ready_o;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (key_load_i) size_q <= built_key_size(KeySizes, key_size_i);
    loaded_q <= rst_i ? '0 : key_load_i ? 4'd1 : loaded_q | loaded_q << 1;
    due_q    <= rst_i ? '0 : due_q >> 1 | entry;
  end

  always_comb begin
    if (was_reset) begin
      key_takes_time : assume (loaded_q[3] || !key_ready_o);
      loads_only_when_idle : assume (!key_load_i || (due_q == '0 && !valid_i));

      results_come_when_due : assert (valid_o == due_q[0]);
      no_block_before_its_key : assert (key_ready_o || !ready_o);
      ready_unless_a_block_circles : assert (ready_o == key_ready_o || (Passes > 1 && due_q != '0));

      hint_no_pause : assume (!rst_i && key_load_i != loaded_q[0] && valid_i == loaded_q[3]);
      result_with_a_block_behind : cover (valid_o && due_q >> 1 != '0);
    end
  end

  // The rest are lemmas about the ring, which keep the induction short.
  logic [7:0] skip;
  assign skip = 8'(u_core.gen_core.u_ring.skip_i);

  always_comb if (was_reset) blocks_need_a_key : assert (loaded_q[3] || due_q == '0);

  for (genvar size = 0; size < 4; size++) begin : gen_size
    localparam bit Built = built_key_size(KeySizes, 2'(size)) == 2'(size);
    localparam int Latency = `CORE_PKG::latency(Unroll, Stages, size);

    always_comb begin
      if (was_reset && loaded_q[3] && size_q == 2'(size)) begin
        nothing_is_due_later : assert (due_q >> Latency == '0);
        skip_suits_the_key : assert (Built && skip == 8'(Rounds - `CORE_PKG::rounds(size)));
      end
    end
  end

  for (genvar place = 0; place < Places; place++) begin : gen_place
    logic [Passes-1:0] due;  // bit p: a block in this place, in pass p, would be on time
    logic filled, agrees;

    // An unrolled ring is emptied a clock after the reset, and what it holds till then is lost.
    assign filled = u_core.gen_core.u_ring.filled_q[place]
        && (Passes > 1 || !u_core.gen_core.u_ring.emptying);
    for (genvar p = 0; p < Passes; p++) begin : gen_pass
      assign due[p] = due_q[u_core.gen_core.u_ring.Trail+(Passes-p)*Places-1-place];
    end

    if (Passes > 1) begin : gen_folded
      logic [index_bits(Passes)-1:0] pass;
      assign pass   = u_core.gen_core.u_ring.gen_folded.pass_q[place];
      assign agrees = due == Passes'(filled) << pass && (due != '0) == filled;
    end else if (place > 0) begin : gen_unrolled
      assign agrees = filled == (due[0] && skip < 8'((place + Stages - 1) / Stages));
    end else begin : gen_head
      assign agrees = filled == due[0] || skip != '0;
    end
    always_comb if (was_reset) place_says_when_due : assert (agrees);
  end
endmodule
