// Serpent in any of the four architectures, with its key schedule. docs/cores.md describes the
// ports, which all cores share.
//
// Bit order: NESSIE's. Byte n of a key or a block is bits [8n+7:8n]; lane 0 is lowest.
// Timing: valid_o follows an accepted block by cp_serpent_pkg::latency() clocks, and key_ready_o
// follows key_load_i by cp_serpent_pkg::key_clocks(). Load a slot only when none of its blocks
// is in flight. cp_core_rules, cp_key_ready and cp_key_slots have the timing diagrams.
module cp_serpent_core
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,  // bit 0: 128 bits, bit 1: 192, bit 2: 256
  parameter bit         Decrypt  = 1'b1,    // build the inverse cipher too
  parameter int         Unroll   = cp_serpent_pkg::rounds(int'(largest_key_size(KeySizes))),
  parameter int         Stages   = cp_serpent_pkg::max_stages(Decrypt),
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
  localparam int Rounds = cp_serpent_pkg::rounds(int'(largest_key_size(KeySizes)));

  if (KeySizes == '0) begin : gen_check_key_sizes
    $fatal(1, "cp_serpent_core: KeySizes must name at least one key size");
  end else if (Unroll != 8 && Unroll != 16 && Unroll != 32) begin : gen_check_unroll
    $fatal(1, "cp_serpent_core: Unroll must be 8, 16 or 32");
  end else if (Stages < 0 || Stages > cp_serpent_pkg::max_stages(Decrypt)) begin : gen_check_stages
    $fatal(1, "cp_serpent_core: Stages must be 0 to 3");
  end else if (Lanes < 1) begin : gen_check_lanes
    $fatal(1, "cp_serpent_core: Lanes must be at least 1");
  end else if (Slots < 1 || Slots > 32) begin : gen_check_slots
    $fatal(1, "cp_serpent_core: Slots must be 1 to 32");
  end else begin : gen_core
    localparam int Passes = ring_passes(Rounds, Unroll);
    localparam int Places = ring_places(Unroll, Stages);

    logic decrypt, last_pass_q, key_whiten, key_write;
    logic [4:0] key_round;
    logic [63:0] early_half, late_half, early_key[Unroll], late_key[Unroll];
    logic [127:0] whole_key, whitening;
    logic [Lanes*128-1:0] head, tail;
    logic [Places-1:0][tag_bits(Passes, Slots)-1:0] tag;
    logic key_stored, has_key;
    store_t store;

    cp_key_slots #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Rows(Passes), .Slots(Slots)) u_slots (
      .clk_i, .rst_i, .load_i(key_load_i), .key_slot_i, .key_size_i, .decrypt_i, .slot_i,
      .key_stored_i(key_stored), .key_ready_i(key_ready_o), .has_key_o(has_key), .store_o(store)
    );

    cp_serpent_key_schedule #(.KeySizes(KeySizes), .Decrypt(Decrypt)) u_schedule (
      .clk_i, .rst_i, .load_i(key_load_i), .key_i, .key_size_i, .decrypt_i,
      .stored_o(key_stored), .ready_o(key_ready_o), .decrypt_o(decrypt), .whiten_o(key_whiten),
      .whole_o(whole_key), .write_o(key_write), .round_o(key_round), .early_o(early_half),
      .late_o(late_half)
    );

    // Two stores, because a round may read the halves of its key in different clocks.
    cp_round_keys #(
      .WordBits(64), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .KeyStage(cp_serpent_math_pkg::key_stage(Stages, 1'b0)), .Slots(Slots)
    ) u_early_keys (
      .clk_i, .write_i(key_write), .round_i(key_round), .word_i(early_half), .pass_i(tag),
      .store_i(store), .key_o(early_key)
    );
    cp_round_keys #(
      .WordBits(64), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .KeyStage(cp_serpent_math_pkg::key_stage(Stages, 1'b1)), .Slots(Slots)
    ) u_late_keys (
      .clk_i, .write_i(key_write), .round_i(key_round), .word_i(late_half), .pass_i(tag),
      .store_i(store), .key_o(late_key)
    );

    cp_slot_key #(.WordBits(128), .Slots(Slots)) u_whitening (
      .clk_i, .store_i(store), .write_i(key_whiten), .word_i(whole_key), .slot_i, .key_o(whitening)
    );

    cp_round_ring #(
      .Width(Lanes * 128), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .Trail(int'(Stages == 0)), .Slots(Slots)
    ) u_ring (
      .clk_i, .rst_i, .key_ready_i(has_key), .slot_i, .skip_i('0),
      .valid_i, .ready_o, .valid_o, .block_i(block_i ^ {Lanes{whitening}}), .head_o(head),
      .tail_i(tail), .pass_o(tag)
    );

    // The block that enters the last built round is on its last pass, so this is its last round.
    always_ff @(posedge clk_i) begin
      last_pass_q <= int'(tag[(Unroll-1)*Stages]) >> $clog2(Slots) == Passes - 1;
    end

    // The direction steers nearly every LUT, so each round has a copy of its own. The copies form a
    // chain, which synthesis cannot merge, and which settles long before the key is ready.
    logic [Unroll-1:0] decrypt_q;
    always_ff @(posedge clk_i) decrypt_q <= {decrypt_q[Unroll-2:0], decrypt};

    for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
      for (genvar r = 0; r < Unroll; r++) begin : gen_round
        logic [127:0] state_in, state_out;
        if (r == 0) begin : gen_first
          assign state_in = head[128*lane+:128];
        end else begin : gen_next
          assign state_in = gen_round[r-1].state_out;
        end

        cp_serpent_round #(.Box(r % 8), .Stages(Stages), .Decrypt(Decrypt)) u_round (
          .clk_i, .decrypt_i(decrypt_q[r]),
          .last_i(r == Unroll - 1 && (Passes == 1 || last_pass_q)),
          .early_key_i(early_key[r]), .late_key_i(late_key[r]),
          .state_i(state_in), .state_o(state_out)
        );
      end
      assign tail[128*lane+:128] = gen_round[Unroll-1].state_out;
    end

    cp_cut #(.Width(Lanes * 128), .On(Stages == 0)) u_result (.clk_i, .d_i(tail), .q_o(block_o));
  end

`ifndef SYNTHESIS
  cp_slot_rules #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Slots(Slots)) u_rules (
    .clk_i, .rst_i, .key_load_i, .key_slot_i, .key_size_i, .decrypt_i, .slot_i, .valid_i,
    .key_ready_i(key_ready_o), .ready_i(ready_o), .finished_i(valid_o)
  );
`endif
endmodule
