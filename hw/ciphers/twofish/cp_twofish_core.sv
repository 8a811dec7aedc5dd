// Twofish in any of the four architectures, with its key schedule. docs/cores.md describes the
// ports, which all cores share.
//
// Bit order: byte n of a key or a block is bits [8n+7:8n]; lane 0 is lowest.
// Timing: valid_o follows an accepted block by cp_twofish_pkg::latency() clocks, and key_ready_o
// follows key_load_i by cp_twofish_pkg::key_clocks(). Load a slot only when none of its blocks
// is in flight. cp_core_rules, cp_key_ready and cp_key_slots have the timing diagrams.
module cp_twofish_core
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
  import cp_twofish_math_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,  // bit 0: 128 bits, bit 1: 192, bit 2: 256
  parameter bit         Decrypt  = 1'b1,    // build the inverse cipher too
  parameter int         Unroll   = cp_twofish_pkg::rounds(int'(largest_key_size(KeySizes))),
  parameter int         Stages   = cp_twofish_pkg::default_stages(),
  parameter int         Lanes    = 1,
  parameter int         Slots    = 1  // keys held at once
) (
  input  logic                 clk_i,
  input  logic                 rst_i,
  input  logic                 key_load_i,
  input  logic [255:0]         key_i,
  input  logic [1:0]           key_size_i,
  input  logic                 decrypt_i,
  output logic                 key_ready_o,
  input  logic                 valid_i,
  output logic                 ready_o,
  input  logic [Lanes*128-1:0] block_i,
  output logic                 valid_o,
  output logic [Lanes*128-1:0] block_o,
  input  logic [4:0]           key_slot_i = '0,  // these two are ignored with one slot
  input  logic [4:0]           slot_i     = '0
);
  localparam int Rounds = cp_twofish_pkg::rounds(int'(largest_key_size(KeySizes)));

  if (KeySizes == '0) begin : gen_check_key_sizes
    $fatal(1, "cp_twofish_core: KeySizes must name at least one key size");
  end else if (Unroll < 1 || Rounds % Unroll != 0) begin : gen_check_unroll
    $fatal(1, "cp_twofish_core: Unroll must be 1, 2, 4, 8 or 16");
  end else if (Stages < 0 || Stages > cp_twofish_pkg::max_stages(Decrypt)) begin : gen_check_stages
    $fatal(1, "cp_twofish_core: Stages must be 0 to 15");
  end else if (Lanes < 1) begin : gen_check_lanes
    $fatal(1, "cp_twofish_core: Lanes must be at least 1");
  end else if (Slots < 1 || Slots > 8) begin : gen_check_slots
    $fatal(1, "cp_twofish_core: Slots must be 1 to 8");
  end else begin : gen_core
    localparam int Passes = ring_passes(Rounds, Unroll);
    localparam int Places = ring_places(Unroll, Stages);
    localparam cuts_t Cut = cuts(Stages, KeySizes);

    logic decrypt, key_write, key_whitens;
    logic [3:0] key_whiten, key_round;
    pair_t key_pair, round_key[Unroll], new_sbox_key, sbox_key[Unroll];
    /* verilator lint_off UNUSEDSIGNAL */
    logic [3:0] whiten[Unroll];  // these two are read only at the first round and the last
    pair_t handed[Unroll];
    /* verilator lint_on UNUSEDSIGNAL */
    fill_t new_fill, fill[Unroll];
    slot_t fill_slot[Unroll], block_slot[Unroll];
    state_t whiten_in, whiten_out;
    logic [Lanes*128-1:0] head, tail;
    logic [Places-1:0][tag_bits(Passes, Slots)-1:0] tag;
    logic key_stored, has_key;
    store_t store;

    cp_key_slots #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Rows(256), .Slots(Slots)) u_slots (
      .clk_i, .rst_i, .load_i(key_load_i), .key_slot_i, .key_size_i, .decrypt_i, .slot_i,
      .key_stored_i(key_stored), .key_ready_i(key_ready_o), .has_key_o(has_key), .store_o(store)
    );

    cp_twofish_key_schedule #(.KeySizes(KeySizes), .Decrypt(Decrypt)) u_schedule (
      .clk_i, .rst_i, .load_i(key_load_i), .key_i, .key_size_i, .decrypt_i,
      .stored_o(key_stored), .ready_o(key_ready_o), .decrypt_o(decrypt), .whiten_o(key_whiten),
      .whitens_o(key_whitens), .write_o(key_write), .round_o(key_round), .pair_o(key_pair),
      .fill_o(new_fill), .sbox_key_o(new_sbox_key)
    );

    cp_twofish_round_keys #(
      .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages), .KeyStage(key_stage(Stages, KeySizes)),
      .Slices(int'(Cut.slices)), .Slots(Slots)
    ) u_keys (
      .clk_i, .write_i(key_write), .round_i(key_round), .pair_i(key_pair), .pass_i(tag),
      .store_i(store), .key_o(round_key)
    );

    cp_twofish_sbox_keys #(
      .Unroll(Unroll), .Stages(Stages), .Computed(Cut.computed), .Slots(Slots)
    ) u_sbox_keys (
      .clk_i, .store_i(store), .fill_i(new_fill), .sbox_key_i(new_sbox_key), .pass_i(tag),
      .whiten_i(key_whiten), .whitens_i(key_whitens), .pair_i(key_pair),
      .whiten_o(whiten), .pair_o(handed),
      .fill_o(fill), .fill_slot_o(fill_slot), .block_slot_o(block_slot), .sbox_key_o(sbox_key)
    );

    cp_slot_key #(.WordBits(64), .Words(2), .Slots(Slots)) u_whiten_in (
      .clk_i, .store_i(store), .write_i(whiten[0][1:0]), .word_i(handed[0]),
      .slot_i, .key_o(whiten_in)
    );
    cp_slot_key #(.WordBits(64), .Words(2), .Slots(Slots), .Registered(1'b1)) u_whiten_out (
      .clk_i, .store_i(store), .write_i(whiten[Unroll-1][3:2]), .word_i(handed[Unroll-1]),
      .slot_i(slot_t'(tag[Places-1])), .key_o(whiten_out)
    );

    cp_round_ring #(
      .Width(Lanes * 128), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages), .Trail(1),
      .Slots(Slots)
    ) u_ring (
      .clk_i, .rst_i, .key_ready_i(has_key), .slot_i, .skip_i('0),
      .valid_i, .ready_o, .valid_o, .block_i(block_i ^ {Lanes{whiten_in}}), .head_o(head),
      .tail_i(tail), .pass_o(tag)
    );

    for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
      for (genvar r = 0; r < Unroll; r++) begin : gen_round
        state_t state_in, state_out;
        if (r == 0) begin : gen_first
          assign state_in = head[128*lane+:128];
        end else begin : gen_next
          assign state_in = gen_round[r-1].state_out;
        end

        cp_twofish_round #(.KeySizes(KeySizes), .Stages(Stages), .Slots(Slots)) u_round (
          .clk_i, .decrypt_i(decrypt), .fill_i(fill[r]), .sbox_key_i(sbox_key[r]),
          .fill_slot_i(fill_slot[r]), .slot_i(block_slot[r]),
          .key_i(round_key[r]), .state_i(state_in), .state_o(state_out)
        );
      end

      state_t last;
      assign last                = gen_round[Unroll-1].state_out;
      assign tail[128*lane+:128] = last;

      // The last round's swap is undone.
      always_ff @(posedge clk_i) block_o[128*lane+:128] <= {last[1:0], last[3:2]} ^ whiten_out;
    end
  end

`ifndef SYNTHESIS
  cp_slot_rules #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Slots(Slots)) u_rules (
    .clk_i, .rst_i, .key_load_i, .key_slot_i, .key_size_i, .decrypt_i, .slot_i, .valid_i,
    .key_ready_i(key_ready_o), .ready_i(ready_o), .finished_i(valid_o)
  );
`endif
endmodule
