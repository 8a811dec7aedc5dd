// The round keys of a cp_round_ring, shared by all lanes. An unrolled core gets a register for
// each round, or with several slots a LUT RAM. A folded one gets a small RAM for each built round.
// The RAMs are read by the tag of each block, and store_i says which slot is written.
//
// A round key is Words words, word 0 lowest; write_i says which of them take word_i. Rounds count
// from 0 in the order of use.
//
// Timing: key_o[r] belongs to the block that is KeyStage clocks into built round r. A write is
// never refused, and may come in every clock. A block sees it if it enters the ring three clocks
// later or more:
//
//   clock                0   1   2   3
//   write_i              1   .   .   .
//   round_i, word_i      K
//   the ring's block_i               A     the first block that is sure to get K
module cp_round_keys
  import cp_common_pkg::*;
  import cp_slots_pkg::*;
#(
  parameter  int WordBits  = 32,
  parameter  int Words     = 1,
  parameter  int Rounds    = 16,
  parameter  int Unroll    = Rounds,
  parameter  int Stages    = 1,
  parameter  int KeyStage  = 0,
  parameter  int MaxSkip   = 0,  // as the ring's
  parameter  int Slots     = 1,
  localparam int Passes    = ring_passes(Rounds, Unroll),
  localparam int Places    = ring_places(Unroll, Stages),
  localparam int PassBits  = index_bits(Passes),
  localparam int TagBits   = tag_bits(Passes, Slots),
  localparam int RoundBits = index_bits(Rounds)
) (
  input  logic                           clk_i,
  input  logic [Words-1:0]               write_i,
  input  logic [RoundBits-1:0]           round_i,
  input  logic [WordBits-1:0]            word_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [Places-1:0][TagBits-1:0] pass_i,  // the ring's pass_o; one place a round is read
  output logic [Words*WordBits-1:0]      key_o[Unroll],
  input  store_t                         store_i = '0  // unused with one slot
  /* verilator lint_on UNUSEDSIGNAL */
);
  localparam int SlotBits = $clog2(Slots);

  // A wipe writes zeros to all words of all built rounds at once.
  logic wipe;
  logic [Words-1:0] write;
  logic [WordBits-1:0] written;

  assign wipe    = Slots > 1 && store_i.wipe;
  assign write   = write_i & {Words{Slots == 1 || store_i.load}};
  assign written = wipe ? '0 : word_i;

  // Which built round, and which pass, each round falls to. Tables, so that no divider is built.
  function automatic logic [Rounds-1:0] rounds_of(int built);
    for (int r = 0; r < Rounds; r++) rounds_of[r] = r % Unroll == built;
  endfunction

  function automatic logic [Rounds-1:0][PassBits-1:0] pass_of_round();
    for (int r = 0; r < Rounds; r++) pass_of_round[r] = PassBits'(r / Unroll);
  endfunction

  // Unrolled rounds span the chip, so a write travels along them through a chain of registers, each
  // of which serves about 144 key bits. It takes at most a clock for a round, and a block takes at
  // least one, so the write stays ahead. Rounds at which a block may start are all served first.
  localparam int RoundsPerRelay = Words * WordBits > 72 ? 1 : 144 / (Words * WordBits);

  function automatic int relay_of(int round);
    return Stages > 0 && round > MaxSkip ? (round - MaxSkip) / RoundsPerRelay : 0;
  endfunction

  if (Passes == 1) begin : gen_unrolled
    // The round's number is decoded in two clocks, so that one small LUT feeds each write enable.
    // For a key of one word, its low bits pick a strobe as the write sets out, and each round needs
    // only its strobe and the top three bits. Several words would each need their own strobes, so
    // there a round compares the whole number instead, a clock ahead.
    localparam bit Ahead = Words > 1;
    localparam int GroupBits = Ahead || RoundBits < 3 ? RoundBits : 3;
    localparam int Strobes = 2 ** (RoundBits - GroupBits);

    typedef struct packed {
      logic [Strobes-1:0][Words-1:0] strobe;
      logic [GroupBits-1:0]          group;
      logic                          wipe;
      slot_t                         slot;
    } order_t;

    order_t order;
    always_comb begin
      for (int n = 0; n < Strobes; n++) begin
        order.strobe[n] = write & {Words{int'(round_i) % Strobes == n}};
      end
      order.group = round_i[RoundBits-1-:GroupBits];
      order.wipe  = wipe;
      order.slot  = store_i.slot;
    end

    for (genvar n = 0; n <= relay_of(Unroll - 1); n++) begin : gen_relay
      /* verilator lint_off UNUSEDSIGNAL */
      order_t order_d, order_q;  // the last relay's rounds may not need all of it
      slot_t slot_q;             // this and word_q come with the rounds' own write_q
      /* verilator lint_on UNUSEDSIGNAL */
      logic [WordBits-1:0] word, word_q;
      if (n == 0) begin : gen_first
        assign order_d = order;
        always_ff @(posedge clk_i) word <= written;
      end else begin : gen_next
        assign order_d = gen_relay[n-1].order_q;
        assign word    = gen_relay[n-1].word_q;
      end
      always_ff @(posedge clk_i) {order_q, slot_q, word_q} <= {order_d, order_q.slot, word};
    end

    for (genvar r = 0; r < Unroll; r++) begin : gen_round
      localparam int Relay = relay_of(r);

      logic in_group, wiped;
      logic [Words-1:0] write_q;
      logic [GroupBits-1:0] group;

      assign group = Ahead ? gen_relay[Relay].order_d.group : gen_relay[Relay].order_q.group;
      assign wiped = Slots > 1 && gen_relay[Relay].order_q.wipe;
      cp_cut #(.On(Ahead)) u_in_group (
        .clk_i, .d_i(group == GroupBits'(r / Strobes)), .q_o(in_group)
      );

      // Written as a conditional, this would be mapped to the flip-flop's slower reset pin.
      always_ff @(posedge clk_i) begin
        write_q <= gen_relay[Relay].order_q.strobe[r%Strobes] & {Words{in_group}} | {Words{wiped}};
      end

      for (genvar w = 0; w < Words; w++) begin : gen_word
        logic [WordBits-1:0] key_q;
        if (Slots == 1) begin : gen_register
          always_ff @(posedge clk_i) if (write_q[w]) key_q <= gen_relay[Relay].word_q;
        end else begin : gen_ram
          (* ram_style = "distributed" *) logic [WordBits-1:0] ram[2**SlotBits];
          always_ff @(posedge clk_i) begin
            if (write_q[w]) ram[SlotBits'(gen_relay[Relay].slot_q)] <= gen_relay[Relay].word_q;
            key_q <= ram[SlotBits'(pass_i[r*Stages+KeyStage])];
          end
        end
        assign key_o[r][w*WordBits+:WordBits] = key_q;
      end
    end
  end else begin : gen_folded
    localparam logic [Rounds-1:0][PassBits-1:0] PassOfRound = pass_of_round();

    logic [PassBits-1:0] pass;
    logic [TagBits-1:0] tag, address_q;
    logic [WordBits-1:0] word_q;

    assign pass = wipe ? PassBits'(store_i.row) : PassOfRound[round_i];
    if (Slots == 1) begin : gen_one_slot
      assign tag = pass;
    end else begin : gen_slots
      assign tag = {pass, SlotBits'(store_i.slot)};
    end
    always_ff @(posedge clk_i) {address_q, word_q} <= {tag, written};

    for (genvar r = 0; r < Unroll; r++) begin : gen_round
      localparam logic [Rounds-1:0] Mine = rounds_of(r);

      logic [Words-1:0] write_q;
      always_ff @(posedge clk_i) write_q <= (Mine[round_i] ? write : '0) | {Words{wipe}};

      for (genvar w = 0; w < Words; w++) begin : gen_word
        logic [WordBits-1:0] ram[Passes<<SlotBits];
        logic [WordBits-1:0] key_q;
        always_ff @(posedge clk_i) begin
          if (write_q[w]) ram[address_q] <= word_q;
          key_q <= ram[pass_i[r*Stages+KeyStage]];
        end
        assign key_o[r][w*WordBits+:WordBits] = key_q;
      end
    end
  end
endmodule
