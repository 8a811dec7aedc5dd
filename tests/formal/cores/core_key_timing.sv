// When the key of `CORE is ready, and that it takes no block before. Nothing is assumed but a reset
// in the first clock: loads and resets may come at any time, even together.
module core_key_timing #(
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
  logic was_reset, key_ready_o, ready_o;

  formal_reset u_reset (.clk_i, .rst_i, .was_reset_o(was_reset));

  /* verilator lint_off PINCONNECTEMPTY */
  `CORE #(
    .KeySizes(KeySizes), .Decrypt(Decrypt), .Unroll(Unroll), .Stages(Stages), .Lanes(Lanes)
  ) u_core (.*, .valid_o(), .block_o());
  /* verilator lint_on PINCONNECTEMPTY */

  localparam int Largest = int'(cp_common_pkg::largest_key_size(KeySizes));
  typedef logic [$clog2(`CORE_PKG::key_clocks(Largest) + 1)-1:0] count_t;

  logic loaded_q, interrupted_q, due;
  logic [1:0] size_q;
  count_t waited_q, key_clocks[3];

  for (genvar size = 0; size < 3; size++) begin : gen_size
    assign key_clocks[size] = count_t'(`CORE_PKG::key_clocks(size));
  end
  assign due = loaded_q && waited_q == key_clocks[size_q];

  always_ff @(posedge clk_i) begin
    loaded_q <= !rst_i && (loaded_q || key_load_i);
    if (key_load_i) begin
      size_q        <= cp_common_pkg::built_key_size(KeySizes, key_size_i);
      waited_q      <= 1;
      interrupted_q <= was_reset && loaded_q && !due;
    end else if (!due) begin
      waited_q <= waited_q + 1'b1;
    end
  end

  always_comb begin
    if (was_reset) begin
      key_is_ready_when_due : assert (key_ready_o == due);
      no_block_before_its_key : assert (key_ready_o || !ready_o);

      hint_two_loads : assume (!rst_i && key_load_i == !(loaded_q && interrupted_q));
      ready_after_an_interrupted_load : cover (ready_o && interrupted_q);
    end
  end
endmodule
