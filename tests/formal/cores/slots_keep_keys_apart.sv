// The parts that every core with key slots is made of, with any key schedule and one-bit keys.
// A block is taken only for a slot that holds a key. In each round, and as it enters and leaves, it
// meets just what the latest load of that slot wrote there. Loads, interruptions and resets may
// come at any time that docs/cores.md allows.
//
// In place of data, a block carries its slot and the number of its next round.
module slots_keep_keys_apart
  import cp_slots_pkg::*;
#(
  parameter int Slots    = 3,
  parameter int Unroll   = 4,
  parameter int Stages   = 1,
  parameter int KeyStage = 0,
  parameter int Words    = 1,
  parameter int Lead     = 0,
  parameter int Rounds   = 4,
  parameter int Skip     = 0   // the rounds that the smaller of two key sizes leaves out
) (
  input logic                      clk_i,
  input logic                      rst_i,
  input logic                      key_load_i,
  input slot_t                     key_slot_i,
  input logic                      long_key_i,
  input logic                      decrypt_i,
  input logic                      valid_i,
  input slot_t                     slot_i,
  // The key schedule.
  input logic [Words-1:0]          write_i,
  input logic                      whiten_i,
  input logic [$clog2(Rounds)-1:0] round_i,
  input logic                      word_i,
  input logic                      expanded_i
);
  localparam int Passes = Rounds / Unroll, Places = ring_places(Unroll, Stages);
  localparam int MaxSkip = Passes == 1 ? Skip : 0;
  typedef logic [$clog2(Rounds)-1:0] round_t;

  typedef struct packed {
    logic   valid;
    logic   watched;  // it is of the slot that the proof follows
    round_t round;
  } block_t;

  // The proof follows any one slot, and any one round of it.
  slot_t watched;
  round_t watched_round;
  logic was_reset;

  formal_reset u_reset (.clk_i, .rst_i, .was_reset_o(was_reset));
  formal_constant #(.Width($bits({watched, watched_round}))) u_watched (
    .clk_i, .value_o({watched, watched_round})
  );

  // ---- The parts, joined as in a core.
  logic key_stored, key_ready, has_key, ready, entry_key, exit_key, long_key_q, decrypt_q;
  logic [Words-1:0] round_key[Unroll];
  logic [Places-1:0][tag_bits(Passes, Slots)-1:0] tag;
  store_t store;
  round_t skip;
  block_t taken, lead[Lead+1], place[Places], head;

  assign skip = long_key_q ? '0 : round_t'(Skip);

  cp_key_ready #(.StoreClocks(2)) u_ready (
    .clk_i, .rst_i, .load_i(key_load_i), .expanded_i, .stored_o(key_stored), .ready_o(key_ready)
  );
  cp_key_slots #(.KeySizes(3'b011), .Rows(Passes), .Slots(Slots)) u_slots (
    .clk_i, .rst_i, .load_i(key_load_i), .key_slot_i, .key_size_i(2'(long_key_i)), .decrypt_i,
    .slot_i, .key_stored_i(key_stored), .key_ready_i(key_ready), .has_key_o(has_key),
    .store_o(store)
  );
  cp_round_keys #(
    .WordBits(1), .Words(Words), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages),
    .KeyStage(KeyStage), .MaxSkip(MaxSkip), .Slots(Slots)
  ) u_keys (.clk_i, .write_i, .round_i, .word_i, .pass_i(tag), .store_i(store), .key_o(round_key));
  cp_slot_key #(.WordBits(1), .Slots(Slots)) u_entry (
    .clk_i, .store_i(store), .write_i(whiten_i), .word_i, .slot_i, .key_o(entry_key)
  );
  cp_slot_key #(.WordBits(1), .Slots(Slots), .Registered(1'b1)) u_exit (
    .clk_i, .store_i(store), .write_i(whiten_i), .word_i, .slot_i(slot_t'(tag[Places-1])),
    .key_o(exit_key)
  );
  /* verilator lint_off PINCONNECTEMPTY */
  cp_round_ring #(
    .Width($bits(block_t)), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages), .Lead(Lead),
    .MaxSkip(MaxSkip), .Slots(Slots)
  ) u_ring (
    .clk_i, .rst_i, .key_ready_i(has_key), .slot_i, .skip_i(skip), .valid_i, .ready_o(ready),
    .valid_o(), .block_i(rst_i ? '0 : lead[Lead]), .head_o(head),
    .tail_i(rst_i ? '0 : place[Places-1]), .pass_o(tag)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  // ---- The blocks. Stages is at least 1.
  logic [Lead+Places:0] in_flight, watched_in_flight;

  assign taken    = '{valid: valid_i && ready, watched: slot_i == watched, round: skip};
  assign lead[0]  = taken;
  assign place[0] = head;

  for (genvar n = 0; n < Lead; n++) begin : gen_lead
    block_t block_q;
    always_ff @(posedge clk_i) block_q <= rst_i ? '0 : lead[n];
    assign lead[n+1] = block_q;
  end

  // What goes on from each place. An unrolled ring's short keys jump from the head.
  block_t leaving[Places];
  for (genvar p = 0; p < Places; p++) begin : gen_place
    logic jumps;
    assign jumps      = MaxSkip > 0 && skip != '0;
    assign leaving[p] = jumps && p == Skip * Stages ? head : jumps && p == 0 ? '0 : place[p];

    if (p > 0) begin : gen_register
      block_t block_q;
      always_ff @(posedge clk_i) begin
        block_q <= leaving[p-1];
        if (p % Stages == 0) block_q.round <= leaving[p-1].round + 1'b1;
        if (rst_i) block_q <= '0;
      end
      assign place[p] = block_q;
    end
  end

  for (genvar n = 0; n <= Lead + Places; n++) begin : gen_flight
    /* verilator lint_off UNUSEDSIGNAL */
    block_t block;
    /* verilator lint_on UNUSEDSIGNAL */
    if (n <= Lead) begin : gen_leading
      assign block = lead[n];
    end else begin : gen_in_the_ring
      assign block = place[n-Lead-1];
    end
    assign {in_flight[n], watched_in_flight[n]} = {block.valid, block.valid && block.watched};
  end

  // ---- What the watched slot should hold.
  logic changes, starting_q, expanding_q, expanded_q, is_latest_q, full_q, full, whitening_q;
  logic whitened_q;
  logic [Words-1:0] key_q, written_q;

  assign changes = {long_key_i, decrypt_i} != {long_key_q, decrypt_q};
  assign full    = full_q || (is_latest_q && key_ready && int'(watched) < Slots);

  always_ff @(posedge clk_i) begin
    if (key_load_i) {long_key_q, decrypt_q} <= {long_key_i, decrypt_i};
    if (key_load_i) is_latest_q <= key_slot_i == watched;
    starting_q  <= !rst_i && key_load_i;
    expanding_q <= !rst_i && !key_load_i && (starting_q || (expanding_q && !expanded_i));
    expanded_q  <= !rst_i && !key_load_i && (expanded_q || expanded_i);
    full_q      <= full && !rst_i && !(key_load_i && (changes || key_slot_i == watched));

    if (expanding_q && is_latest_q) begin
      if (whiten_i) {whitened_q, whitening_q} <= {1'b1, word_i};
      for (int w = 0; w < Words; w++) begin
        if (write_i[w] && round_i == watched_round) {written_q[w], key_q[w]} <= {1'b1, word_i};
      end
    end
    if (key_load_i && key_slot_i == watched) {whitened_q, written_q} <= '0;
  end

  always_comb begin
    if (was_reset) begin
      // A schedule may write anything, such as the rest of an interrupted key, until it is done.
      ends_only_once : assume (!expanded_i || expanding_q);
      rests_when_done : assume (!expanded_q || (write_i == '0 && !whiten_i));

      loads_only_an_idle_slot : assume (
          !(key_load_i && key_slot_i == watched) || watched_in_flight == '0);
      changes_only_when_idle : assume (!(key_load_i && changes) || in_flight == '0);

      if (slot_i == watched) begin
        has_a_key_when_due : assert (has_key == full);
        no_block_for_an_empty_slot : assert (full || !ready);
      end
      if (taken.valid && taken.watched && whitened_q) begin
        enters_with_its_own_key : assert (entry_key == whitening_q);
      end
      if (place[Places-1].valid && place[Places-1].watched && whitened_q) begin
        leaves_with_its_own_key : assert (exit_key == whitening_q);
      end
      leaves_during_another_load : cover (
          watched_in_flight[Lead+Places] && whitened_q && written_q == '1 && expanding_q);
    end
  end

  for (genvar r = 0; r < Unroll; r++) begin : gen_round
    block_t block;
    assign block = leaving[r*Stages+KeyStage];
    always_comb begin
      if (was_reset && block.valid && block.watched && block.round == watched_round) begin
        meets_its_own_key : assert (((round_key[r] ^ key_q) & written_q) == '0);
      end
    end
  end
endmodule
