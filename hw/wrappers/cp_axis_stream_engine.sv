// Orders a word of key stream for each of cp_axis_intake's beats, whose data is its own ticket in
// cp_axis_outlet. A core that gives only whole blocks gets padding after a message's last beat.
//
// Timing: a key is loaded only while no beat is under way.
//
//   clock       0   1   2   3   4   5   6   7
//   head_i      A   A   A   B   Z
//   iv_used_o   .   .   1   .   .   .   .   .
//   pop_o       .   .   1   1   1   .   .   .
//   claim_o     .   .   1   1   1   1   .   .     with blocks of four words
module cp_axis_stream_engine
  import cp_axis_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter  facts_t  Facts  = '0,
  parameter  traits_t Traits = '0,
  localparam int      Width  = Traits.lanes * Traits.block_bits
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             core_rst_i,  // these three are for cp_axis_eraser
  output logic             answered_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic             ending_i,

  input  logic [1:0]       key_size_i,  // ChaCha20 has one size
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic             key_load_i,
  input  logic [255:0]     key_i,

  input  logic [127:0]     iv_i,
  output logic             iv_used_o,
  input  logic             head_valid_i,
  input  logic             head_last_i,
  output logic             pop_o,

  input  logic             credit_i,
  input  logic             drained_i,
  output logic             claim_o,
  output logic             result_valid_o,
  output logic [Width-1:0] result_o
);
  // ChaCha20 has no set-up, so one message follows another into it. Any other core is reset for
  // each message, and must first have finished the last.
  localparam bit Overlaps = Facts.cipher == cp_axis_ciphers_pkg::Chacha20Poly1305;

  typedef enum logic [1:0] {
    Idle,   // no message has come, or the core is not ready for it
    Start,  // the key stream is started
    Run,    // beats are popped
    Pad     // the rest of the last block is ordered
  } state_e;

  state_e state_q;
  logic [1:0] place_q;  // of the next word in its block
  logic ends_block, room;

  assign ends_block = place_q == 2'(Facts.words_a_block - 1);
  assign pop_o      = state_q == Run && credit_i && room && head_valid_i;
  assign claim_o    = pop_o || (state_q == Pad && credit_i && room);

  always_ff @(posedge clk_i) begin
    iv_used_o <= state_q == Start;
    if (rst_i) begin
      state_q <= Idle;
      place_q <= '0;
    end else begin
      if (claim_o) place_q <= ends_block ? '0 : place_q + 1'b1;
      unique case (state_q)
        Idle:    if (head_valid_i && (Overlaps || drained_i)) state_q <= Start;
        Start:   state_q <= Run;
        Run:     if (pop_o && head_last_i) state_q <= ends_block ? Idle : Pad;
        default: if (claim_o && ends_block) state_q <= Idle;
      endcase
    end
  end

  if (Overlaps) begin : gen_overlapped
    logic [95:0] nonce_q;
    logic [31:0] count_q;

    always_ff @(posedge clk_i) begin
      if (rst_i || state_q == Start) {nonce_q, count_q} <= iv_i;
      else if (claim_o && ends_block) count_q <= count_q + 1'b1;
    end

    cp_axis_chacha20 #(.Unroll(Traits.unroll), .Stages(Traits.stages)) u_stream (
      .clk_i, .rst_i, .key_load_i(key_load_i || core_rst_i), .key_i, .room_o(room),
      .step_i(claim_o), .block_i({nonce_q, count_q}), .valid_o(result_valid_o), .word_o(result_o)
    );
    assign answered_o = 1'b1;
  end else begin : gen_one_by_one
    logic [255:0] key_q;
    logic [1:0] size_q, key_size;
    logic core_rst_q, feeding, asking, core_ready;
    logic [Traits.stream.word_bits-1:0] setup_word, piece;

    // The core is erased by a set-up with zeros, and is then reset again to drop what it gives.
    always_ff @(posedge clk_i) begin
      if (key_load_i || rst_i) {size_q, key_q} <= {key_size_i, key_i};
      core_rst_q <= state_q == Start || core_rst_i || ending_i;
    end

    cp_setup_feeder #(.Traits(Traits)) u_feeder (
      .clk_i, .rst_i, .start_i(state_q == Start), .iv_i, .key_i(key_q), .key_size_i(size_q),
      .valid_o(feeding), .key_size_o(key_size), .data_o(setup_word)
    );
    cp_axis_stream_select #(.Traits(Traits)) u_cipher (
      .clk_i, .rst_i(core_rst_q), .key_size_i(key_size), .valid_i(feeding || asking || rst_i),
      .ready_o(core_ready), .data_i(setup_word), .valid_o(answered_o), .data_o(piece)
    );
    cp_word_maker #(
      .Width(Width), .PieceBits(Traits.stream.word_bits), .MsbFirst(Traits.stream.msb_first),
      .Depth(credits(Facts, Traits.unroll, Traits.stages))
    ) u_maker (
      .clk_i, .rst_i, .order_i(claim_o), .valid_o(result_valid_o), .word_o(result_o),
      .asking_o(asking), .ready_i(core_ready && !feeding), .piece_valid_i(answered_o),
      .piece_i(piece)
    );
    assign room = 1'b1;
  end
endmodule
