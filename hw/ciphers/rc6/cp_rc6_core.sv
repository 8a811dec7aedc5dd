// RC6-32/20 in any of the four architectures, with its key schedule. docs/cores.md describes the
// ports, which all cores share.
//
// Bit order: byte n of a key or a block is bits [8n+7:8n]; lane 0 is lowest.
// Timing: valid_o follows an accepted block by cp_rc6_pkg::latency() clocks, and key_ready_o
// follows key_load_i by cp_rc6_pkg::key_clocks(). Load a slot only when none of its blocks
// is in flight. cp_core_rules, cp_key_ready and cp_key_slots have the timing diagrams.
module cp_rc6_core
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
  import cp_rc6_math_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,  // bit 0: 128 bits, bit 1: 192, bit 2: 256
  parameter bit         Decrypt  = 1'b1,    // build the inverse cipher too
  parameter int         Unroll   = cp_rc6_pkg::rounds(0),
  parameter int         Stages   = cp_rc6_pkg::dsp48_stages(Decrypt),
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
  localparam int Rounds = cp_rc6_pkg::rounds(0);

  if (KeySizes == '0) begin : gen_check_key_sizes
    $fatal(1, "cp_rc6_core: KeySizes must name at least one key size");
  end else if (Unroll < 1 || Rounds % Unroll != 0) begin : gen_check_unroll
    $fatal(1, "cp_rc6_core: Unroll must be 1, 2, 4, 5, 10 or 20");
  end else if (Stages < 0 || Stages > cp_rc6_pkg::max_stages(Decrypt)) begin : gen_check_stages
    $fatal(1, "cp_rc6_core: Stages must be 0 to 10, or 0 to 9 without Decrypt");
  end else if (Lanes < 1) begin : gen_check_lanes
    $fatal(1, "cp_rc6_core: Lanes must be at least 1");
  end else if (Slots < 1 || Slots > 32) begin : gen_check_slots
    $fatal(1, "cp_rc6_core: Slots must be 1 to 32");
  end else begin : gen_core
    localparam cuts_t Cut = cuts(Stages, Decrypt);
    localparam int WhiteningClocks = $countones({Cut.rotated, Cut.halves, Cut.delivered});
    localparam int Passes = ring_passes(Rounds, Unroll);
    localparam int Places = ring_places(Unroll, Stages);

    logic decrypt;
    logic [1:0] key_write, write_entry, write_exit;
    logic [4:0] key_round;
    word_t key_word;
    pair_t entry_key, exit_key;
    logic [63:0] early_key[Unroll], late_key[Unroll];
    logic [Lanes*128-1:0] whitened, head, tail;
    logic [Places-1:0][tag_bits(Passes, Slots)-1:0] tag;
    logic key_stored, has_key;
    store_t store;

    cp_key_slots #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Rows(Passes), .Slots(Slots)) u_slots (
      .clk_i, .rst_i, .load_i(key_load_i), .key_slot_i, .key_size_i, .decrypt_i, .slot_i,
      .key_stored_i(key_stored), .key_ready_i(key_ready_o), .has_key_o(has_key), .store_o(store)
    );

    cp_rc6_key_schedule #(.KeySizes(KeySizes), .Decrypt(Decrypt)) u_schedule (
      .clk_i, .rst_i, .load_i(key_load_i), .key_i, .key_size_i, .decrypt_i,
      .stored_o(key_stored), .ready_o(key_ready_o), .decrypt_o(decrypt),
      .write_entry_o(write_entry), .write_exit_o(write_exit), .write_o(key_write),
      .round_o(key_round), .word_o(key_word)
    );

    // Each direction has its own store, and fills the other's with zeros: registers cost less than
    // a gate in front of every adder.
    cp_round_keys #(
      .Words(2), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .KeyStage(late_key_stage(Stages, Decrypt)), .Slots(Slots)
    ) u_late_keys (
      .clk_i, .write_i(key_write), .round_i(key_round), .word_i(decrypt ? '0 : key_word),
      .pass_i(tag), .store_i(store), .key_o(late_key)
    );
    if (Decrypt) begin : gen_early_keys
      cp_round_keys #(
        .Words(2), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
        .KeyStage(early_key_stage(Stages)), .Slots(Slots)
      ) u_early_keys (
        .clk_i, .write_i(key_write), .round_i(key_round), .word_i(decrypt ? key_word : '0),
        .pass_i(tag), .store_i(store), .key_o(early_key)
      );
    end else begin : gen_no_early_keys
      assign early_key = '{default: '0};
    end

    // The exit's key is read a clock before the block meets it, so this follows u_finished below.
    slot_t exit_slot;
    cp_cut #(.Width($bits(slot_t)), .On(Stages == 0)) u_exit_slot (
      .clk_i, .d_i(slot_t'(tag[Places-1])), .q_o(exit_slot)
    );

    cp_slot_key #(.WordBits(32), .Words(2), .Slots(Slots)) u_entry_key (
      .clk_i, .store_i(store), .write_i(write_entry), .word_i(key_word), .slot_i, .key_o(entry_key)
    );

    // The exit may be far from the schedule, so its key takes another clock to get there.
    logic [1:0] exit_write;
    word_t exit_word;
    cp_copy #(.Width(34)) u_exit_relay (
      .clk_i, .d_i({write_exit, key_word}), .q_o({exit_write, exit_word})
    );
    cp_slot_key #(.WordBits(32), .Words(2), .Slots(Slots), .Registered(1'b1)) u_exit_key (
      .clk_i, .store_i(store), .write_i(exit_write), .word_i(exit_word),
      .slot_i(exit_slot), .key_o(exit_key)
    );

    cp_round_ring #(
      .Width(Lanes * 128), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .Lead(WhiteningClocks), .Trail(int'(Stages == 0) + WhiteningClocks + 1), .Slots(Slots)
    ) u_ring (
      .clk_i, .rst_i, .key_ready_i(has_key), .slot_i, .skip_i('0),
      .valid_i, .ready_o, .valid_o, .block_i(whitened), .head_o(head), .tail_i(tail), .pass_o(tag)
    );

    // The direction is handed from round to round, so that no one register drives them all. It has
    // the whole key set-up to get there.
    logic [Unroll-1:0] decrypt_q;
    always_ff @(posedge clk_i) decrypt_q <= Unroll'({decrypt_q, decrypt});

    for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
      state_t block, finished, result;

      // Decryption starts by squaring A and C, so its words move up one place here, and back below.
      assign block = block_i[128*lane+:128];
      cp_rc6_whitening #(.Odd(1'b1), .Clocks(WhiteningClocks), .Halves(Cut.halves)) u_entry (
        .clk_i, .key_i(entry_key), .state_i(decrypt ? {block[2:0], block[3]} : block),
        .state_o(whitened[128*lane+:128])
      );

      for (genvar r = 0; r < Unroll; r++) begin : gen_round
        state_t state_in, state_out;
        if (r == 0) begin : gen_first
          assign state_in = head[128*lane+:128];
        end else begin : gen_next
          assign state_in = gen_round[r-1].state_out;
        end

        cp_rc6_round #(.Stages(Stages), .Decrypt(Decrypt)) u_round (
          .clk_i, .decrypt_i(decrypt_q[r]), .early_key_i(early_key[r]), .late_key_i(late_key[r]),
          .state_i(state_in), .state_o(state_out)
        );
      end
      assign tail[128*lane+:128] = gen_round[Unroll-1].state_out;

      cp_cut #(.Width(128), .On(Stages == 0)) u_finished (
        .clk_i, .d_i(tail[128*lane+:128]), .q_o(finished)
      );
      cp_rc6_whitening #(.Odd(1'b0), .Clocks(WhiteningClocks), .Halves(Cut.halves)) u_exit (
        .clk_i, .key_i(exit_key), .state_i(finished), .state_o(result)
      );
      cp_cut #(.Width(128)) u_result (
        .clk_i, .d_i(decrypt ? {result[0], result[3:1]} : result), .q_o(block_o[128*lane+:128])
      );
    end
  end

`ifndef SYNTHESIS
  cp_slot_rules #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Slots(Slots)) u_rules (
    .clk_i, .rst_i, .key_load_i, .key_slot_i, .key_size_i, .decrypt_i, .slot_i, .valid_i,
    .key_ready_i(key_ready_o), .ready_i(ready_o), .finished_i(valid_o)
  );
`endif
endmodule
