// Trivium, at Width steps a clock. docs/stream-cores.md has the ports.
//
// Bit order: a word's first bit is lowest. The key and the IV are little-endian numbers whose top
// bit becomes the first bit of a register, as in eSTREAM's vectors. Bits 92:0 of the state are
// s93 to s1, bits 176:93 are s177 to s94, and bits 287:177 are s288 to s178.
// Timing: a word a clock, and each comes a clock after its request. Above 128 bits a clock, the top
// 64 bits of data_o are the XOR of two registers.
module cp_trivium_core
  import cp_trivium_pkg::*;
#(
  parameter int Width     = 64,  // a power of two, up to 512
  parameter bit Resumable = 1'b0
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             valid_i,
  output logic             ready_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [Width-1:0] data_i,  // a key has only 80 bits
  input  logic             restore_i,
  input  logic [511:0]     state_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output logic             valid_o,
  output logic [Width-1:0] data_o,
  output logic [511:0]     state_o
);
  if (Width < 1 || Width > 512 || (Width & (Width - 1)) != 0) begin : gen_check_width
    $fatal(1, "cp_trivium_core: Width must be a power of two, up to 512");
  end

  localparam int Words = key_words(Width);
  localparam int Remainder = MixSteps % Width;  // the steps of one short clock of mixing, if any

  logic restore, taking_iv, taking_key, step;
  assign restore = Resumable && restore_i;

  /* verilator lint_off PINCONNECTEMPTY */
  cp_stream_phases #(.IvWords(Words), .KeyWords(Words), .MixClocks(mix_clocks(Width))) u_phases (
    .clk_i, .rst_i, .restore_i(restore), .valid_i, .ready_o, .valid_o, .taking_iv_o(taking_iv),
    .taking_key_o(taking_key), .mixing_o(), .running_o(), .step_o(step)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  // Each register has its oldest bit lowest.
  logic [92:0] a_q;
  logic [83:0] b_q;
  logic [110:0] c_q;

  localparam int Group = Width < 64 ? Width : 64;  // the steps that are worked out side by side
  localparam int Groups = Width / Group;
  localparam bit Wide = Groups > 2;
  logic [287:0] after[Groups+1]  /* verilator split_var */;  // the state after so many groups

  assign after[0] = {c_q, b_q, a_q};
  for (genvar n = 0; n < Groups; n++) begin : gen_group
    logic [1:0][Group-1:0] shares;
    cp_trivium_steps #(.Steps(Group), .Chained(Groups > 1)) u_steps (
      .state_i(after[n]), .state_o(after[n+1]), .shares_o(shares)
    );

    if (Wide && n == Groups - 1) begin : gen_sum_after
      // The last group's taps come so late that a second level of logic would set the clock.
      logic [1:0][Group-1:0] shares_q;
      always_ff @(posedge clk_i) if (step) shares_q <= shares;
      assign data_o[n*Group+:Group] = shares_q[0] ^ shares_q[1];
    end else begin : gen_sum_before
      logic [Group-1:0] sum_q;
      always_ff @(posedge clk_i) if (step) sum_q <= shares[0] ^ shares[1];
      assign data_o[n*Group+:Group] = sum_q;
    end
  end

  // The IV and the key are shifted into the top 80 bits of their registers. If 80 bits are not
  // whole words, the spare bits must go in first, so each word's top bits wait for the next word.
  localparam int SpareBits = Words * Width - KeyBits;
  localparam int EntryBits = Words == 1 ? KeyBits : Width;
  logic [EntryBits-1:0] entry;

  if (Words == 1 || SpareBits == 0) begin : gen_aligned
    assign entry = data_i[EntryBits-1:0];
  end else begin : gen_realigned
    logic [SpareBits-1:0] waiting_q;
    always_ff @(posedge clk_i) if (step) waiting_q <= data_i[Width-1-:SpareBits];
    assign entry = {data_i[Width-SpareBits-1:0], waiting_q};
  end

  function automatic logic [KeyBits-1:0] with_entry(logic [KeyBits-1:0] top);
    return KeyBits'({entry, top} >> EntryBits);
  endfunction

  logic short_q;  // this is the short clock of mixing
  logic [92:0] a_next;
  logic [83:0] b_next;
  logic [110:0] c_next;

  assign {c_next, b_next, a_next} = short_q ? after[Remainder/Group] : after[Groups];

  logic [2:0][63:0] newest;  // a wide core works out these bits of each register apart

  if (Wide) begin : gen_newest
    localparam int Short = Remainder / Group;
    cp_trivium_last_steps u_last (
      .state_i(after[Groups-1]), .short_i(short_q),
      .early_i({after[Short][287-:64], after[Short][176-:64], after[Short][92-:64]}),
      .load_i({1'b0, taking_iv, taking_key}), .loaded_i(entry[EntryBits-1-:64]), .newest_o(newest)
    );
  end else begin : gen_narrow
    assign newest = '0;
  end

  // Until its turn to be loaded, a register steps on from whatever it held, which costs no gates.
  always_ff @(posedge clk_i) begin
    short_q <= Remainder != 0 && taking_key;

    if (step) begin
      a_q[92:13] <= taking_key ? with_entry(a_q[92:13]) : a_next[92:13];
      if (!taking_key) b_q[83:4] <= taking_iv ? with_entry(b_q[83:4]) : b_next[83:4];
      {c_q, b_q[3:0], a_q[12:0]} <= {c_next, b_next[3:0], a_next[12:0]};
      if (Wide) {c_q[110-:64], a_q[92-:64]} <= {newest[2], newest[0]};
      if (Wide && !taking_key) b_q[83-:64] <= newest[1];
    end

    // The constants come with the key. Zeros enter the third register as the key enters the first.
    if (taking_key) begin
      {c_q[110-:EntryBits], b_q[3:0], a_q[12:0]} <= '0;
      c_q[30:0] <= 31'd7;
    end

    if (restore) {c_q, b_q, a_q} <= state_i[287:0];
  end

  assign state_o = Resumable ? 512'({c_q, b_q, a_q}) : '0;
endmodule
