// ChaCha20's key stream (RFC 8439, 2.3) for the wrappers. Unlike cp_chacha20_stream, it takes the
// counter and the nonce with each block, so several messages can be in the ring at once.
//
// Bit order: byte n of the key and of a word is bits [8n+7:8n]. block_i is {nonce, counter}.
// Timing: step_i asks for a word, and is allowed up to Lag clocks after room_o. Each fourth one
// takes block_i, and that block's four words come some time later. A key is loaded only while no
// word is awaited. A long reset with zeros on block_i erases all but the key.
module cp_axis_chacha20 #(
  parameter int Unroll = 5,  // rounds built: 1 or 5
  parameter int Stages = 4,  // registers in each: 1 to 4
  parameter int Lag    = 0
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         key_load_i,
  input  logic [255:0] key_i,
  output logic         room_o,
  input  logic         step_i,
  input  logic [127:0] block_i,
  output logic         valid_o,
  output logic [127:0] word_o
);
  localparam int Rounds = 20;
  // "expand 32-byte k"
  localparam logic [127:0] Constants = 128'h6b206574_79622d32_3320646e_61707865;

  if (Unroll != 1 && Unroll != 5) begin : gen_check_unroll
    $fatal(1, "cp_axis_chacha20: Unroll must be 1 or 5");
  end else if (Stages < 1 || Stages > 4) begin : gen_check_stages
    $fatal(1, "cp_axis_chacha20: Stages must be 1 to 4");
  end else begin : gen_ring
    logic waiting, ready;
    logic [255:0] key_q;
    logic [127:0] block, entering_q, leaving;
    logic [511:0] states[Unroll+1];

    // The ring refuses a step without notice, when a block that is going round again is in the way.
    cp_skid_fifo #(.Width(128), .Lag(Lag)) u_steps (
      .clk_i, .rst_i, .room_o, .push_i(step_i), .data_i(block_i), .valid_o(waiting),
      .ready_i(ready), .data_o(block)
    );

    always_ff @(posedge clk_i) begin
      if (key_load_i) key_q <= key_i;
      entering_q <= block;
    end

    // ChaCha20 ends by adding the state that the block started from, and this is its last row.
    cp_delay #(
      .Width(128), .Clocks(cp_stream_ring_pkg::block_latency(Rounds, Unroll, Stages))
    ) u_last_row (
      .clk_i, .d_i(entering_q), .q_o(leaving)
    );

    /* verilator lint_off PINCONNECTEMPTY */
    cp_stream_ring #(.Rounds(Rounds), .Unroll(Unroll), .Stages(Stages)) u_ring (
      .clk_i, .rst_i, .ready_o(ready), .step_i(waiting && ready), .entered_o(),
      .entering_i({entering_q, key_q, Constants}), .head_o(states[0]), .tail_i(states[Unroll]),
      .leaving_i({leaving, key_q, Constants}), .row_o(), .valid_o, .word_o
    );
    /* verilator lint_on PINCONNECTEMPTY */

    for (genvar r = 0; r < Unroll; r++) begin : gen_round
      cp_chacha20_round #(.Stages(Stages)) u_round (
        .clk_i, .state_i(states[r]), .state_o(states[r+1])
      );
    end
  end
endmodule
