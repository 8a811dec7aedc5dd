// A key of which each slot has just one, such as a whitening key. It is a register in a core with
// one slot, and else a LUT RAM. It has Words words, word 0 lowest; write_i says which take word_i.
//
// Timing: key_o is the key of slot_i, within the clock or, with Registered, a clock later. A write
// shows to a slot_i that comes two clocks after it. With one slot, it is on key_o after one.
module cp_slot_key
  import cp_slots_pkg::*;
#(
  parameter int WordBits   = 32,
  parameter int Words      = 1,
  parameter int Slots      = 1,
  /* verilator lint_off UNUSEDPARAM */
  parameter bit Registered = 1'b0
  /* verilator lint_on UNUSEDPARAM */
) (
  input  logic                           clk_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  store_t                         store_i,  // there is only one row
  input  slot_t                          slot_i,   // only the bits that Slots needs are read
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [Words-1:0]               write_i,
  input  logic [WordBits-1:0]            word_i,
  output logic [Words-1:0][WordBits-1:0] key_o
);
  if (Slots == 1) begin : gen_register
    always_ff @(posedge clk_i) for (int w = 0; w < Words; w++) if (write_i[w]) key_o[w] <= word_i;
  end else begin : gen_ram
    localparam int SlotBits = $clog2(Slots);

    logic [Words-1:0] write_q;
    logic [SlotBits-1:0] address_q;
    logic [WordBits-1:0] word_q;

    always_ff @(posedge clk_i) begin
      write_q   <= (write_i & {Words{store_i.load}}) | {Words{store_i.wipe}};
      address_q <= SlotBits'(store_i.slot);
      word_q    <= store_i.wipe ? '0 : word_i;
    end

    for (genvar w = 0; w < Words; w++) begin : gen_word
      (* ram_style = "distributed" *) logic [WordBits-1:0] ram[2**SlotBits];
      always_ff @(posedge clk_i) if (write_q[w]) ram[address_q] <= word_q;
      cp_cut #(.Width(WordBits), .On(Registered)) u_read (
        .clk_i, .d_i(ram[SlotBits'(slot_i)]), .q_o(key_o[w])
      );
    end
  end
endmodule
