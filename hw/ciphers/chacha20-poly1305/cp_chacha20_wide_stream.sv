// ChaCha20's key stream (RFC 8439, 2.4) as words of half a block or a whole one, a word a clock.
// With two lanes a block passes twice through ten rounds, and with four once through all twenty.
//
// Bit order: byte n of the key, the nonce and a word is bits [8n+7:8n].
// Timing: first_count_i is taken in the clock after start_i, when no word is in flight. The nonce
// and the key are steady from the first step_i. step_i asks for a word, and is allowed with
// ready_o. The step for a block's last word enters that block, and its first word follows entered_o
// by as many clocks as in cp_chacha20_stream.
module cp_chacha20_wide_stream #(
  parameter  int Lanes  = 4,  // 2 or 4
  parameter  int Stages = 4,
  localparam int Width  = 128 * Lanes
) (
  input  logic              clk_i,
  input  logic              rst_i,
  input  logic              start_i,
  input  logic [31:0]       first_count_i,  // the number of the first block
  input  logic [96+256-1:0] nonce_and_key_i,
  output logic              ready_o,
  input  logic              step_i,
  output logic              entered_o,
  output logic              valid_o,
  output logic [Width-1:0]  word_o
);
  // "expand 32-byte k"
  localparam logic [127:0] Constants = 128'h6b206574_79622d32_3320646e_61707865;
  localparam int Rounds = cp_chacha20_pkg::Rounds, LaneRounds = Rounds / 4;
  localparam int Unroll = LaneRounds * Lanes;
  localparam bit Halved = Lanes == 2;

  // Fewer trips round the ring save a few clocks. A block waits those out before it enters, so that
  // the latency is one lane's, and the handshake is far from the 512 bits that it steers.
  localparam int Trail = 2;
  localparam int Lead = cp_stream_ring_pkg::block_latency(Rounds, LaneRounds, Stages) - Trail
                      - cp_common_pkg::ring_latency(Rounds, Unroll, Stages);

  logic load, ring_ready, entering, finished, first_half_q, summed_q, shown_q;
  logic [31:0] entering_count_q, leaving_count_q;
  logic [95:0] nonce;
  logic [255:0] key;
  logic [15:0][31:0] start, sum_q, states[Unroll+1];
  logic [511:0] words;

  assign {nonce, key} = nonce_and_key_i;
  assign ready_o      = ring_ready || first_half_q;
  assign entered_o    = step_i && !first_half_q;

  cp_copy u_load (.clk_i, .d_i(rst_i || start_i), .q_o(load));
  cp_valid_delay #(.Clocks(Lead)) u_entering (.clk_i, .rst_i, .d_i(entered_o), .q_o(entering));

  always_ff @(posedge clk_i) begin
    if (load) begin
      {entering_count_q, leaving_count_q} <= {2{first_count_i}};
    end else begin
      if (entering) entering_count_q <= entering_count_q + 1'b1;
      if (finished) leaving_count_q <= leaving_count_q + 1'b1;
    end

    first_half_q <= Halved && (rst_i || first_half_q != step_i);
    summed_q     <= !rst_i && finished;
    shown_q      <= !rst_i && summed_q;
    valid_o      <= !rst_i && (summed_q || (Halved && shown_q));
  end

  /* verilator lint_off PINCONNECTEMPTY */
  cp_round_ring #(
    .Width(512), .Rounds(Rounds), .Unroll(Unroll), .Stages(Stages), .Lead(Lead)
  ) u_ring (
    .clk_i, .rst_i, .key_ready_i(1'b1), .skip_i('0), .valid_i(entered_o), .ready_o(ring_ready),
    .valid_o(finished), .block_i({nonce, entering_count_q, key, Constants}), .head_o(states[0]),
    .tail_i(states[Unroll]), .pass_o()
  );
  /* verilator lint_on PINCONNECTEMPTY */

  for (genvar r = 0; r < Unroll; r++) begin : gen_round
    cp_chacha20_round #(.Stages(Stages)) u_round (
      .clk_i, .state_i(states[r]), .state_o(states[r+1])
    );
  end

  // ChaCha20 ends by adding the state that the block started from.
  assign start = {nonce, leaving_count_q, key, Constants};

  always_ff @(posedge clk_i) for (int n = 0; n < 16; n++) sum_q[n] <= states[Unroll][n] + start[n];

  cp_select_reg #(.Width(512)) u_words (
    .clk_i, .pick_i(finished), .picked_i(sum_q), .else_i(words >> Width), .q_o(words)
  );
  assign word_o = words[Width-1:0];
endmodule
