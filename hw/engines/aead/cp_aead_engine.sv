// Runs the jobs of an AEAD that is a key stream and a polynomial hash. An AEAD's core connects
// this engine to its own cipher, by the cipher_ ports, and to its own hash, by the hash_ ports.
//
// A job takes its associated data and then its payload, each padded to a unit, and gives its
// payload. The padding of an authenticated job comes back as zeros. A job that is not authenticated
// only has the key stream added. A job's key stream starts while the last job's hash is finishing.
//
// Bit order: a word is a 16-byte block for each lane. Its byte n is bits [8n+7:8n].
// Timing: the job, in_ and out_ ports are as cp_block_engine's, and message_i goes with job_i.
// Every job has a verdict, with cp_tag_check's timing. cp_key_stream describes the cipher_ ports,
// and cp_hash each lane's hash_ ports.
//
// Hold rst_i until erased_o, and soon bring the job and in_data_i to zero: no secret is then left.
module cp_aead_engine
  import cp_engine_pkg::*;
  import cp_hash_pkg::*;
  import cp_message_pkg::*;
#(
  parameter  int Latency   = 1,     // of the cipher, with its largest key
  parameter  int KeyClocks = 0,     // likewise
  parameter  bit FullRate  = 1'b1,  // the cipher can give a word in every clock
  // An authenticated job's key stream starts with a unit that holds the hash's key and mask. They
  // are its first two blocks, or else its last two.
  parameter  bit KeysFirst = 1'b1,
  parameter  int Lanes     = 1,     // 1, 2 or 4
  localparam int Width     = Lanes * WordBits
) (
  input  logic                     clk_i,
  input  logic                     rst_i,
  output logic                     erased_o,
  output logic [15:0]              measured_latency_o,

  input  logic                     job_valid_i,
  output logic                     job_take_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  job_t                     job_i,  // the cipher reads the key and the IV for itself
  /* verilator lint_on UNUSEDSIGNAL */
  input  message_t                 message_i,

  input  logic                     in_valid_i,
  output logic                     in_pop_o,
  input  logic [Width-1:0]         in_data_i,

  output logic                     out_valid_o,
  input  logic                     out_pop_i,
  output logic [Width-1:0]         out_data_o,

  output logic                     verdict_valid_o,
  input  logic                     verdict_take_i,
  input  logic                     verdict_release_i,
  output verdict_t                 verdict_o,

  output logic                     cipher_erase_o,
  output logic                     cipher_core_rst_o,
  output logic                     cipher_dummy_key_o,
  output logic                     cipher_starting_o,
  output logic                     cipher_start_o,
  input  logic                     cipher_ready_i,
  output logic                     cipher_step_o,
  input  logic                     cipher_entered_i,
  input  logic                     cipher_valid_i,
  input  logic [Width-1:0]         cipher_word_i,

  output logic                     hash_start_o,
  output block_count_t [Lanes-1:0] hash_blocks_o,
  output logic [Lanes-1:0]         hash_valid_o,
  input  logic [Lanes-1:0]         hash_pop_i,
  output word_t [Lanes-1:0]        hash_word_o,
  input  logic                     hash_done_i,
  input  word_t                    hash_tag_i,

  // The last block that is hashed holds these two lengths, in a form that each AEAD sets.
  output logic [63:0]              aad_bytes_o,
  output logic [63:0]              payload_bytes_o,
  input  word_t                    lengths_i
);
  localparam int BlockBytes = WordBits / 8, WordBytes = Width / 8;
  localparam int MixClocks = ResultClocks + 1;  // from a step to the mixer's outputs
  // And on to the hash's FIFOs. The dealer takes two, and a third for the mask.
  localparam int DealClocks = Lanes > 1 ? 3 : 0;

  logic rst;
  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));

  // The steps of a job. state_q has one bit for each. The last four are its phases, in each of
  // which cp_countdown counts off words.
  typedef enum logic [3:0] {
    Idle,        // no job has come
    Take,        // the job is taken, and its key stream starts
    Store,       // message_i is stored
    RoundUp,     // each of its lengths is rounded up to blocks
    AddUp,       // the two are added
    AwaitCheck,  // the last job's verdict has yet to be released
    Begin,       // the hash and the tag check start
    Keys,        // the hash gets its key and mask from the key stream
    Aad,         // it gets the associated data
    Payload,     // the payload is enciphered, and the hash gets the ciphertext
    Lengths      // the hash gets the block of lengths
  } state_e;
  typedef logic [Lengths:0] states_t;

  states_t state_d, state_q;
  logic check_idle, more, done, step;

  function automatic states_t move(state_e from, state_e to, logic condition);
    return states_t'(state_q[from] && condition) << to;
  endfunction

  always_comb begin
    state_d = move(Idle,       Idle,       !job_valid_i)
            | move(Idle,       Take,       job_valid_i)
            | move(Take,       Store,      1'b1)
            | move(Store,      RoundUp,    1'b1)
            | move(RoundUp,    AddUp,      1'b1)
            | move(AddUp,      AwaitCheck, 1'b1)
            | move(AwaitCheck, AwaitCheck, !check_idle)
            | move(AwaitCheck, Begin,      check_idle)
            | move(Begin,      Keys,       1'b1)
            | move(Keys,       Keys,       !done)
            | move(Keys,       Aad,        done)
            | move(Aad,        Aad,        !done)
            | move(Aad,        Payload,    done)
            | move(Payload,    Payload,    !done)
            | move(Payload,    Lengths,    done)
            | move(Lengths,    Lengths,    !done)
            | move(Lengths,    Idle,       done);
  end

  logic new_phase_q, blank_q, hashed_q;
  message_t message;

  assign job_take_o = state_q[Take];

  cp_select_reg #(.Width($bits(message_t))) u_message (
    .clk_i, .pick_i(rst || state_q[Take]), .picked_i(message_i), .else_i(message), .q_o(message)
  );

  always_ff @(posedge clk_i) begin
    if (rst) begin
      state_q     <= states_t'(1) << Idle;
      new_phase_q <= 1'b0;
      blank_q     <= 1'b1;
      hashed_q    <= 1'b0;
    end else begin
      state_q     <= state_d;
      new_phase_q <= state_q[Begin] || (done && !state_q[Lengths]);
      if (state_q[Take]) begin
        blank_q  <= job_i.blank;
        hashed_q <= job_i.authenticated && !job_i.blank;
      end
    end
  end

  // A step is one word of a phase. It needs room in every FIFO, and in some phases a word of input
  // or of key stream. Each source is popped when all else is there.
  logic needs_input_q, needs_stream_q, stream_valid, out_room, room_q;
  logic [Lanes-1:0] hash_room;
  logic has_input, has_stream, stream_pop, load_q, stepped_q;
  logic [31:0] bytes_q;  // of this phase
  logic [32:0] left_q;  // of those, from the next word on; negative in the padding
  size_t size;

  assign has_input  = in_valid_i || !needs_input_q;
  assign has_stream = stream_valid || !needs_stream_q;
  assign step       = more && room_q && has_input && has_stream;
  assign in_pop_o   = more && room_q && has_stream && needs_input_q;
  assign stream_pop = more && room_q && has_input && needs_stream_q;

  always_ff @(posedge clk_i) begin
    load_q         <= new_phase_q;
    needs_input_q  <= state_q[Aad] || state_q[Payload];
    needs_stream_q <= state_q[Keys] || (state_q[Payload] && !blank_q);
    room_q         <= out_room && &hash_room;
    stepped_q      <= step;

    if (state_q[Aad]) bytes_q <= 32'(message.aad_bytes);
    else if (state_q[Payload]) bytes_q <= message.bytes;
    else if (!hashed_q) bytes_q <= '0;
    else bytes_q <= state_q[Keys] ? UnitBits / 8 : BlockBytes;

    if (rst || load_q) left_q <= 33'(bytes_q);
    else if (stepped_q) left_q <= left_q - 33'(WordBytes);
  end

  assign size = '{whole: bytes_q[31:6], partial: |bytes_q[5:0]};

  cp_countdown #(.Width(Width)) u_words (
    .clk_i, .rst_i(rst), .load_i(load_q), .size_i(size), .step_i(step), .more_o(more), .done_o(done)
  );

  logic [Width-1:0] stream, sent, hashed, result;
  logic [Lanes-1:0] hashes;
  logic sends;

  assign cipher_starting_o = !rst && state_d[Take] && !job_i.blank;

  cp_key_stream #(
    .Latency(Latency), .KeyClocks(KeyClocks), .FullRate(FullRate), .Width(Width)
  ) u_stream (
    .clk_i, .rst_i, .erased_o, .measured_latency_o,
    .starting_i(cipher_starting_o), .size_i(job_i.size), .authenticated_i(job_i.authenticated),
    .valid_o(stream_valid), .pop_i(stream_pop), .word_o(stream),
    .cipher_erase_o, .cipher_core_rst_o, .cipher_dummy_key_o, .cipher_start_o, .cipher_ready_i,
    .cipher_step_o, .cipher_entered_i, .cipher_valid_i, .cipher_word_i
  );

  assign aad_bytes_o     = 64'(message.aad_bytes);
  assign payload_bytes_o = 64'(message.bytes);

  cp_word_mixer #(.KeysFirst(KeysFirst), .Lanes(Lanes)) u_mixer (
    .clk_i, .rst_i(rst), .stepped_i(stepped_q), .left_i(left_q), .in_keys_i(state_q[Keys]),
    .in_payload_i(state_q[Payload]), .in_lengths_i(state_q[Lengths]), .hashed_i(hashed_q),
    .opening_i(message.opening), .data_i(in_data_i), .lengths_i, .stream_i(stream),
    .sends_o(sends), .sent_o(sent), .hashes_o(hashes), .hashed_o(hashed)
  );

  cp_fifo #(.Width(Width), .Lag(MixClocks + 1)) u_results (
    .clk_i, .rst_i, .room_o(out_room), .push_i(sends), .data_i(sent),
    .valid_o(out_valid_o), .pop_i(out_pop_i), .data_o(result)
  );
  always_ff @(posedge clk_i) out_data_o <= result;

  // The hash is told one block fewer than it gets, so the block of lengths is left out of this sum.
  block_count_t aad_blocks_q, payload_blocks_q, later_blocks_q;

  assign hash_start_o = state_q[Begin];

  always_ff @(posedge clk_i) begin
    aad_blocks_q     <= block_count_t'((33'(message.aad_bytes) + 15) >> 4);
    payload_blocks_q <= block_count_t'((33'(message.bytes) + 15) >> 4);
    later_blocks_q   <= aad_blocks_q + payload_blocks_q;
  end

  logic [Lanes-1:0] pushes;
  word_t [Lanes-1:0] dealt;

  if (Lanes == 1) begin : gen_one_lane
    assign {pushes, dealt, hash_blocks_o} = {hashes, hashed, later_blocks_q};
  end else begin : gen_dealer
    cp_block_dealer #(.Lanes(Lanes), .KeyLane(KeysFirst ? 0 : Lanes - 2)) u_dealer (
      .clk_i, .rst_i(rst), .start_i(state_q[Begin]), .later_blocks_i(later_blocks_q),
      .later_blocks_o(hash_blocks_o), .present_i(hashes), .word_i(hashed), .push_o(pushes),
      .block_o(dealt)
    );
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    cp_fifo #(.Width(WordBits), .Lag(MixClocks + DealClocks + 1)) u_blocks (
      .clk_i, .rst_i, .room_o(hash_room[lane]), .push_i(pushes[lane]), .data_i(dealt[lane]),
      .valid_o(hash_valid_o[lane]), .pop_i(hash_pop_i[lane]), .data_o(hash_word_o[lane])
    );
  end

  // A job with nothing to hash has its verdict at once.
  cp_tag_check u_check (
    .clk_i, .rst_i(rst), .idle_o(check_idle), .start_i(state_q[Begin]), .hashed_i(hashed_q),
    .opening_i(message.opening), .expected_i(message.tag),
    .done_i(hash_done_i || (state_q[Begin] && !hashed_q)), .tag_i(hash_tag_i),
    .valid_o(verdict_valid_o), .take_i(verdict_take_i), .release_i(verdict_release_i),
    .forged_o(verdict_o.forged), .tag_o(verdict_o.tag)
  );

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      one_state : assert ($countones(state_q) == 1);
      job_waits_to_be_taken : assert (!state_q[Take] || job_valid_i);
      job_is_steady : assert (!(job_valid_i || state_q[Store]) || job_i == $past(job_i));
      last_key_stream_is_used_up : assert (!state_q[Take] || !stream_valid);
      last_blocks_are_used_up : assert (!state_q[Begin] || hash_valid_o == '0);
    end
  end
`endif
endmodule
