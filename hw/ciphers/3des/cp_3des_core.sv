// Triple DES (FIPS 46-3, encrypt-decrypt-encrypt) in any of the four architectures, with its key
// schedule. docs/cores.md describes the ports, which all cores share.
//
// Bit order: byte n of a key or a block is bits [8n+7:8n]; lane 0 is lowest. Key bytes 0 to 7 are
// K1, then come K2 and K3; with two keys K3 is K1. Parity bits are ignored.
// Timing: valid_o follows an accepted block by cp_3des_pkg::latency() clocks, and key_ready_o
// follows key_load_i by cp_3des_pkg::key_clocks(). Load a slot only when none of its blocks
// is in flight. cp_core_rules, cp_key_ready and cp_key_slots have the timing diagrams.
module cp_3des_core
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b011,  // bit 0: two keys, bit 1: three
  parameter bit         Decrypt  = 1'b1,    // build the inverse cipher too
  parameter int         Unroll   = cp_3des_pkg::rounds(int'(largest_key_size(KeySizes))),
  parameter int         Stages   = cp_3des_pkg::logic_stages(),
  parameter int         Lanes    = 1,
  parameter int         Slots    = 1  // keys held at once
) (
  input  logic                clk_i,
  input  logic                rst_i,
  input  logic                key_load_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [255:0]        key_i,  // as wide as every core's; 192 bits are read
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [1:0]          key_size_i,
  input  logic                decrypt_i,
  output logic                key_ready_o,
  input  logic                valid_i,
  output logic                ready_o,
  input  logic [Lanes*64-1:0] block_i,
  output logic                valid_o,
  output logic [Lanes*64-1:0] block_o,
  input  logic [4:0]          key_slot_i = '0,  // these two are ignored with one slot
  input  logic [4:0]          slot_i     = '0
);
  import cp_3des_math_pkg::*;

  localparam int Rounds = cp_3des_pkg::rounds(int'(largest_key_size(KeySizes)));

  if (KeySizes == '0 || KeySizes[2]) begin : gen_check_key_sizes
    $fatal(1, "cp_3des_core: KeySizes must name two keys (bit 0), three keys (bit 1) or both");
  end else if (Unroll != Rounds && (Unroll < 1 || 16 % Unroll != 0)) begin : gen_check_unroll
    $fatal(1, "cp_3des_core: Unroll must be 1, 2, 4, 8, 16 or 48");
  end else if (Stages < 0 || Stages > cp_3des_pkg::max_stages(Decrypt)) begin : gen_check_stages
    $fatal(1, "cp_3des_core: Stages must be 0 to 3");
  end else if (Lanes < 1) begin : gen_check_lanes
    $fatal(1, "cp_3des_core: Lanes must be at least 1");
  end else if (Slots < 1 || Slots > 32) begin : gen_check_slots
    $fatal(1, "cp_3des_core: Slots must be 1 to 32");
  end else begin : gen_core
    localparam int Passes = ring_passes(Rounds, Unroll);
    localparam int Places = ring_places(Unroll, Stages);
    localparam int KeyStage = key_stage(Stages);

    logic key_whiten, key_write, ends_des_q;
    /* verilator lint_off UNUSEDSIGNAL */
    logic mask_is_final;  // unused with one slot
    /* verilator lint_on UNUSEDSIGNAL */
    logic [5:0] key_round;
    logic [47:0] key_word, whitening, round_key[Unroll];
    half_t key_mask, mask;
    state_t [Lanes-1:0] entering, head, tail;
    logic [Places-1:0][tag_bits(Passes, Slots)-1:0] tag;
    logic key_stored, has_key;
    store_t store;

    cp_key_slots #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Rows(Passes), .Slots(Slots)) u_slots (
      .clk_i, .rst_i, .load_i(key_load_i), .key_slot_i, .key_size_i, .decrypt_i, .slot_i,
      .key_stored_i(key_stored), .key_ready_i(key_ready_o), .has_key_o(has_key), .store_o(store)
    );

    cp_3des_key_schedule #(.KeySizes(KeySizes), .Decrypt(Decrypt)) u_schedule (
      .clk_i, .rst_i, .load_i(key_load_i), .key_i(key_i[191:0]), .key_size_i, .decrypt_i,
      .stored_o(key_stored), .ready_o(key_ready_o), .mask_o(key_mask),
      .mask_is_final_o(mask_is_final), .whiten_o(key_whiten), .write_o(key_write),
      .round_o(key_round), .word_o(key_word)
    );

    cp_round_keys #(
      .WordBits(48), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages), .KeyStage(KeyStage),
      .Slots(Slots)
    ) u_keys (
      .clk_i, .write_i(key_write), .round_i(key_round), .word_i(key_word), .pass_i(tag),
      .store_i(store), .key_o(round_key)
    );

    cp_slot_key #(.WordBits(48), .Slots(Slots)) u_whitening (
      .clk_i, .store_i(store), .write_i(key_whiten), .word_i(key_word), .slot_i, .key_o(whitening)
    );

    // The mask is used behind the last round, which may be across the chip, so it gets two clocks.
    if (Slots == 1) begin : gen_one_mask
      cp_delay #(.Width($bits(half_t)), .Clocks(2)) u_mask (.clk_i, .d_i(key_mask), .q_o(mask));
    end else begin : gen_masks
      cp_slot_key #(.WordBits($bits(half_t)), .Slots(Slots), .Registered(1'b1)) u_mask (
        .clk_i, .store_i(store), .write_i(mask_is_final), .word_i(key_mask),
        .slot_i(slot_t'(tag[Places-1])), .key_o(mask)
      );
    end

    cp_round_ring #(
      .Width(Lanes * $bits(state_t)), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages), .Trail(1),
      .Slots(Slots)
    ) u_ring (
      .clk_i, .rst_i, .key_ready_i(has_key), .slot_i, .skip_i('0),
      .valid_i, .ready_o, .valid_o, .block_i(entering), .head_o(head), .tail_i(tail), .pass_o(tag)
    );

    // With fewer than 16 rounds built, a DES takes 16 / Unroll passes. That is a power of two, so
    // the last built round ends a DES when the low bits of the pass number are all ones.
    localparam int PassInDes = 15 / Unroll << $clog2(Slots);
    always_ff @(posedge clk_i) begin
      ends_des_q <= (int'(tag[(Unroll-1)*Stages+KeyStage]) & PassInDes) == PassInDes;
    end

    for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
      half_t left, right;
      assign {left, right} = initial_permutation(swap_bytes(block_i[64*lane+:64]));
      assign entering[lane] = '{left: left, right: expand(right) ^ whitening};

      for (genvar r = 0; r < Unroll; r++) begin : gen_round
        state_t state_in, state_out;
        if (r == 0) begin : gen_first
          assign state_in = head[lane];
        end else begin : gen_next
          assign state_in = gen_round[r-1].state_out;
        end

        cp_3des_round #(.Stages(Stages)) u_round (
          .clk_i, .last_i(r % 16 == 15 || (r == Unroll - 1 && ends_des_q)),
          .key_i(round_key[r]), .state_i(state_in), .state_o(state_out)
        );
      end
      assign tail[lane] = gen_round[Unroll-1].state_out;

      logic [63:0] preoutput_q;
      always_ff @(posedge clk_i) begin
        preoutput_q <= {tail[lane].left ^ mask, contract(tail[lane].right)};
      end
      assign block_o[64*lane+:64] = swap_bytes(final_permutation(preoutput_q));
    end
  end

`ifndef SYNTHESIS
  cp_slot_rules #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Slots(Slots)) u_rules (
    .clk_i, .rst_i, .key_load_i, .key_slot_i, .key_size_i, .decrypt_i, .slot_i, .valid_i,
    .key_ready_i(key_ready_o), .ready_i(ready_o), .finished_i(valid_o)
  );
`endif
endmodule
