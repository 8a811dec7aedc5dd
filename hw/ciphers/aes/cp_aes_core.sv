// AES (FIPS 197) in any of the four architectures, with its key schedule. docs/cores.md describes
// the ports, which all cores share.
//
// Bit order: byte n of a key or a block is bits [8n+7:8n]; lane 0 is lowest.
// Timing: valid_o follows an accepted block by cp_aes_pkg::latency() clocks, and key_ready_o
// follows key_load_i by cp_aes_pkg::key_clocks(). Load a slot only when none of its blocks
// is in flight. cp_core_rules, cp_key_ready and cp_key_slots have the timing diagrams.
module cp_aes_core
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,  // bit 0: 128 bits, bit 1: 192, bit 2: 256
  parameter bit         Decrypt  = 1'b1,    // build the inverse cipher too
  parameter int         Unroll   = cp_aes_pkg::rounds(int'(largest_key_size(KeySizes))),
  parameter int         Stages   = cp_aes_pkg::table_stages(Decrypt),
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
  localparam int Rounds = cp_aes_pkg::rounds(int'(largest_key_size(KeySizes)));
  localparam int MaxSkip = Rounds - cp_aes_pkg::rounds(KeySizes[0] ? 0 : KeySizes[1] ? 1 : 2);

  function automatic bit unroll_is_legal();
    if (Unroll == Rounds) return 1'b1;
    if (Unroll < 1) return 1'b0;
    for (int size = 0; size < 3; size++) begin
      if (KeySizes[size] && cp_aes_pkg::rounds(size) % Unroll != 0) return 1'b0;
    end
    return 1'b1;
  endfunction

  // Whether the blocks of a short key start at this round of an unrolled core.
  function automatic bit is_entry(int r);
    return Unroll == Rounds && r <= MaxSkip && r % 2 == 0;
  endfunction

  if (KeySizes == '0) begin : gen_check_key_sizes
    $fatal(1, "cp_aes_core: KeySizes must name at least one key size");
  end else if (!unroll_is_legal()) begin : gen_check_unroll
    $fatal(1, "cp_aes_core: Unroll must divide the rounds of every key size, or equal the most");
  end else if (Stages < 0 || Stages > cp_aes_pkg::max_stages(Decrypt)) begin : gen_check_stages
    $fatal(1, "cp_aes_core: Stages must be 0 to 12, or 0 to 9 without Decrypt");
  end else if (Lanes < 1) begin : gen_check_lanes
    $fatal(1, "cp_aes_core: Lanes must be at least 1");
  end else if (Slots < 1 || Slots > 32) begin : gen_check_slots
    $fatal(1, "cp_aes_core: Slots must be 1 to 32");
  end else begin : gen_core
    localparam int Passes = ring_passes(Rounds, Unroll);
    localparam int Places = ring_places(Unroll, Stages);

    // Synthesis does not map an S-box as a table if a multiplexer feeds it. So where the blocks of
    // a short key enter just in front of one, the round before gives up a stage to that choice.
    localparam bit StagedEntry = !Decrypt && Stages == cp_aes_pkg::table_stages(Decrypt);

    logic decrypt, last_pass_q;
    logic [3:0] skip;
    logic [3:0] key_whiten, key_write, key_round;
    logic [31:0] key_word;
    logic [127:0] whitening, round_key[Unroll];
    logic [Lanes*128-1:0] whitened, head, tail;
    logic [Places-1:0][tag_bits(Passes, Slots)-1:0] tag;
    logic key_stored, has_key;
    store_t store;

    cp_key_slots #(.KeySizes(KeySizes), .Decrypt(Decrypt), .Rows(Passes), .Slots(Slots)) u_slots (
      .clk_i, .rst_i, .load_i(key_load_i), .key_slot_i, .key_size_i, .decrypt_i, .slot_i,
      .key_stored_i(key_stored), .key_ready_i(key_ready_o), .has_key_o(has_key), .store_o(store)
    );

    cp_aes_key_schedule #(
      .KeySizes(KeySizes), .Decrypt(Decrypt), .Rounds(Rounds),
      .Tower(Stages > cp_aes_pkg::table_stages(Decrypt))
    ) u_schedule (
      .clk_i, .rst_i, .load_i(key_load_i), .key_i, .key_size_i, .decrypt_i,
      .stored_o(key_stored), .ready_o(key_ready_o), .decrypt_o(decrypt), .skip_o(skip),
      .whiten_o(key_whiten), .write_o(key_write), .round_o(key_round), .word_o(key_word)
    );

    cp_round_keys #(
      .WordBits(32), .Words(4), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .KeyStage(cp_aes_math_pkg::key_stage(Stages, Decrypt)), .MaxSkip(MaxSkip), .Slots(Slots)
    ) u_keys (
      .clk_i, .write_i(key_write), .round_i(key_round), .word_i(key_word), .pass_i(tag),
      .store_i(store), .key_o(round_key)
    );

    cp_slot_key #(.WordBits(32), .Words(4), .Slots(Slots)) u_whitening (
      .clk_i, .store_i(store), .write_i(key_whiten), .word_i(key_word), .slot_i, .key_o(whitening)
    );
    assign whitened = block_i ^ {Lanes{whitening}};

    cp_round_ring #(
      .Width(Lanes * 128), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
      .Trail(int'(Stages == 0)), .MaxSkip(MaxSkip), .Slots(Slots)
    ) u_ring (
      .clk_i, .rst_i, .key_ready_i(has_key), .slot_i, .skip_i(skip),
      .valid_i, .ready_o, .valid_o, .block_i(whitened), .head_o(head), .tail_i(tail), .pass_o(tag)
    );

    // The block that enters the last built round is on its last pass, so this is its last round.
    always_ff @(posedge clk_i) begin
      last_pass_q <= int'(tag[(Unroll-1)*Stages]) >> $clog2(Slots) == Passes - 1;
    end

    for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
      for (genvar r = 0; r < Unroll; r++) begin : gen_round
        logic [127:0] state_in, state_out;
        if (r == 0) begin : gen_first
          assign state_in = head[128*lane+:128];
        end else if (is_entry(r)) begin : gen_short_key_entry
          // The blocks of a short key start here. Each column has its own copy of that choice, to
          // keep the fan-out low. The copies settle long before the key is ready.
          for (genvar c = 0; c < 4; c++) begin : gen_column
            (* keep = "true" *) logic enters_q;  // Vivado reads this one, and Yosys the next
            (* keep *) always_ff @(posedge clk_i) enters_q <= skip == 4'(r);

            logic [31:0] entering;
            assign entering = StagedEntry ? whitened[128*lane+32*c+:32] : head[128*lane+32*c+:32];
            cp_cut #(.Width(32), .On(StagedEntry)) u_entered (
              .clk_i, .d_i(enters_q ? entering : gen_round[r-1].state_out[32*c+:32]),
              .q_o(state_in[32*c+:32])
            );
          end
        end else begin : gen_next
          assign state_in = gen_round[r-1].state_out;
        end

        cp_aes_round #(
          .Stages(Stages - int'(StagedEntry && is_entry(r + 1))), .Decrypt(Decrypt)
        ) u_round (
          .clk_i, .decrypt_i(decrypt), .last_i(r == Unroll - 1 && (Passes == 1 || last_pass_q)),
          .key_i(round_key[r]), .state_i(state_in), .state_o(state_out)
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
