// Cuts the input stream into jobs by byte count. Byte n of a word is bits [8n+7:8n].
//
// Payload moves on at once, while the header's CRC is still being worked out; the engine leaves it
// in its FIFO until job_valid_o vouches for the header. A header that cannot be trusted sets
// fault_o instead, and all input is then thrown away until reset. A generate job has no payload in
// the stream, and gets zeros for one. An AEAD's associated data counts as payload here.
//
// Timing: a word a clock, and at least one idle clock a job. in_data_i follows in_pop_o by
// InClocks, so the parser must decide what a word is for before it sees it. That is why it pops no
// payload until the length has come. payload_push_o comes InClocks + 2 after the payload_room_i
// that allowed it. Here is a job of four 128-bit words, with InClocks of 2:
//
//   clock            0   ..  7   8   9   10  11  12  13  14  15  16  17  18  19
//   state_q          Header      Payload             Between                 Header
//   in_pop_o         1       1   1   1   1   1   .   .   .   .   .   .   .   1
//   in_data_i        .       H5  H6  H7  A   B   C   D   .   .   .   .   .   .
//   payload_push_o   .       .   .   .   .   A   B   C   D   .   .   .   .   .
//   job_valid_o      .       .   .   .   .   .   .   .   .   .   1   1   .   .
//   job_take_i       .       .   .   .   .   .   .   .   .   .   .   1   .   .
//
// A long reset turns the header and payload_data_o to zeros.
module cp_job_parser
  import cp_block_pkg::*;
  import cp_engine_pkg::*;
  import cp_job_pkg::*;
  import cp_message_pkg::*;
  import cp_registers_pkg::*;
  import cp_stream_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter  traits_t  Traits   = '0,
  parameter  further_t Further  = '0,
  parameter  int       Width    = 128,
  parameter  int       InClocks = 2,
  localparam int       Ciphers  = 1 + Further.count
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic [63:0]      now_i,
  output fault_e           fault_o,
  output logic             awaiting_header_o,  // no word of the next job has come
  output logic             generating_o,       // zeros are being made for a payload

  input  logic             in_valid_i,
  output logic             in_pop_o,
  input  logic [Width-1:0] in_data_i,

  input  logic             job_room_i,
  output logic             job_valid_o,
  input  logic             job_take_i,
  output message_t         message_o,
  output state_use_t       state_use_o,
  output plan_t            plan_o,
  output record_t          record_o,

  output logic       [Ciphers-1:0] wanted_o,  // one-hot: the cipher that is to do the job
  output job_t       [Ciphers-1:0] job_o,     // the job as each cipher would take it
  output block_job_t [Ciphers-1:0] block_job_o,

  input  logic             payload_room_i,
  output logic             payload_push_o,
  output logic [Width-1:0] payload_data_o,

  output logic             crc_valid_o,  // once for each job, soon after its last word
  output logic [31:0]      crc_o
);
  localparam int HeaderWords = $bits(header_t) / Width;
  localparam logic [7:0] GenerateCode = cp_mode_pkg::OpGenerate;  // as a vector, to select bits of

  logic rst;
  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));

  // What is being popped. state_q has one bit for each of these.
  typedef enum logic [1:0] {
    Between,  // nothing: the last header has yet to be taken, or there is no room for another job
    Header,
    Payload
  } state_e;
  typedef logic [Payload:0] states_t;

  states_t state_d, state_q;
  logic must_wait_q, header_done, payload_done;

  function automatic states_t move(state_e from, state_e to, logic condition);
    return states_t'(state_q[from] && condition) << to;
  endfunction

  always_comb begin
    state_d = move(Between, Between, must_wait_q)
            | move(Between, Header,  !must_wait_q)
            | move(Header,  Header,  !header_done)
            | move(Header,  Payload, header_done)
            | move(Payload, Payload, !payload_done)
            | move(Payload, Between, payload_done && must_wait_q)
            | move(Payload, Header,  payload_done && !must_wait_q);
  end

  logic [HeaderWords-1:0] expected_q;  // one-hot: the header's next word
  logic header_held_q;  // a whole header is stored, and the engine has not taken it
  logic empty_job_q;  // the count of the payload ended while the header was still coming
  logic generating_q;  // this is a generate job
  logic lost_q;  // a header was bad
  logic pops_all_q;  // in a header, or once lost, every word that comes is popped
  logic stream_room_q, zeros_room_q;  // there is room for a word of the stream, or for one of zeros
  logic job_room_q;  // and for another job
  logic more, done, header_word, payload_word;

  assign header_word  = state_q[Header] && in_valid_i;
  assign header_done  = header_word && expected_q[HeaderWords-1];
  assign payload_word = state_q[Payload] && more && (zeros_room_q || (stream_room_q && in_valid_i));
  assign payload_done = done || empty_job_q;
  assign in_pop_o     = pops_all_q || (more && stream_room_q);

  assign awaiting_header_o = state_q[Header] && expected_q[0];
  assign generating_o      = state_q[Payload] && generating_q && !lost_q;

  always_ff @(posedge clk_i) begin
    stream_room_q <= payload_room_i && !generating_q;
    zeros_room_q  <= payload_room_i && generating_q;
    job_room_q    <= job_room_i;
    must_wait_q   <= header_done || (header_held_q && !job_take_i) || !job_room_q;

    if (rst) begin
      state_q    <= states_t'(1) << Between;
      expected_q <= HeaderWords'(1);
      {pops_all_q, header_held_q, empty_job_q} <= '0;
    end else begin
      state_q <= state_d;
      if (header_word) expected_q <= {expected_q[HeaderWords-2:0], expected_q[HeaderWords-1]};
      pops_all_q    <= state_d[Header] || lost_q;
      header_held_q <= header_done || (header_held_q && !job_take_i);
      empty_job_q   <= payload_done && !state_q[Payload];
    end
  end

  // A word's role is settled as it is popped. The role is then delayed to meet the word, first on
  // in_data_i and a clock later in `word`.
  typedef struct packed {
    logic [HeaderWords-1:0] header;  // one-hot
    logic                   payload;
    logic                   any;     // either of those, so it goes into the CRC
    logic                   finish;  // the CRC's message ends here
  } role_t;

  role_t popped, arriving;
  logic zeros, first_q, any_q, finish_q;
  logic [1:0] generate_half_q;
  logic [Width-1:0] word;

  assign popped = '{
          header: expected_q & {HeaderWords{header_word}},
          payload: payload_word,
          any: header_word || payload_word,
          finish: header_done || (state_q[Payload] && payload_done)
      };

  cp_delay #(.Width($bits(role_t)), .Clocks(InClocks)) u_role (
    .clk_i, .d_i(popped), .q_o(arriving)
  );
  cp_delay #(.Clocks(InClocks - 1)) u_zeros (
    .clk_i, .d_i(rst || (state_q[Payload] && generating_q)), .q_o(zeros)
  );
  cp_select_reg #(.Width(Width)) u_word (
    .clk_i, .pick_i(zeros), .picked_i('0), .else_i(in_data_i), .q_o(word)
  );
  assign payload_data_o = word;

  always_ff @(posedge clk_i) begin
    {payload_push_o, any_q, finish_q} <= {arriving.payload, arriving.any, arriving.finish};
    first_q <= arriving.header[0];
    for (int n = 0; n < 2; n++) begin
      generate_half_q[n] <= in_data_i[OperationBit+4*n+:4] == GenerateCode[4*n+:4];
    end
    if (first_q) generating_q <= &generate_half_q;
  end

  // The words to count off. With associated data that is known only at the header's end. Without,
  // it is taken from the passing word, so that the payload can follow the header with no gap.
  logic sized;
  size_t size;

  if (holds_aead(Traits, Further)) begin : gen_with_aad
    logic [25:0] aad_units_q, units_q;

    cp_delay #(.Clocks(4)) u_sized (.clk_i, .d_i(arriving.header[HeaderWords-1]), .q_o(sized));
    always_ff @(posedge clk_i) begin
      aad_units_q <= 26'((32'(message_o.aad_bytes) + 63) >> UnitByteBits);
      units_q     <= aad_units_q + job_o[0].size.whole;
    end
    assign size = '{whole: units_q, partial: job_o[0].size.partial};
  end else begin : gen_payload_alone
    logic partial_q;

    always_ff @(posedge clk_i) begin
      sized     <= arriving.header[LengthBit/Width];
      partial_q <= |in_data_i[LengthBit%Width+:UnitByteBits];
    end
    assign size = '{whole: word[LengthBit%Width+UnitByteBits+:26], partial: partial_q};
  end

  cp_countdown #(.Width(Width)) u_words (
    .clk_i, .rst_i(rst), .load_i(sized), .size_i(size), .step_i(payload_word), .more_o(more),
    .done_o(done)
  );

  logic [HeaderWords-1:0][Width-1:0] header_words;
  logic [HeaderWords-1:0] storing;
  logic [63:0] start_clock;
  header_t header;

  // A reset stores zeros in every word of the header. Those registers lie far apart, so the reset
  // is ORed into their enables here, in front of the delay, and needs no wire of its own to reach
  // them.
  cp_delay #(.Width(HeaderWords), .Clocks(InClocks)) u_storing (
    .clk_i, .d_i(popped.header | {HeaderWords{rst}}), .q_o(storing)
  );

  for (genvar n = 0; n < HeaderWords; n++) begin : gen_header
    cp_select_reg #(.Width(Width)) u_word (
      .clk_i, .pick_i(storing[n]), .picked_i(word), .else_i(header_words[n]),
      .q_o(header_words[n])
    );
  end
  cp_select_reg #(.Width(64)) u_start (
    .clk_i, .pick_i(storing[0]), .picked_i(now_i), .else_i(start_clock), .q_o(start_clock)
  );
  assign header = header_words;

  // One CRC serves headers and payloads, which alternate.
  logic crc_done, crc_good, crc_is_payload_q, judge, framed, blank, trusted;
  fault_e header_fault;
  job_status_e status;

  cp_crc32c #(.Width(Width)) u_crc (
    .clk_i, .rst_i(rst), .valid_i(any_q), .finish_i(finish_q), .data_i(word), .done_o(crc_done),
    .crc_o, .intact_o(crc_good)
  );
  cp_header_checks #(.Traits(Traits), .Further(Further)) u_check (
    .clk_i, .header_i(header), .framed_o(framed), .fault_o(header_fault), .status_o(status),
    .blank_o(blank), .wanted_o, .job_o, .block_job_o, .message_o, .state_use_o
  );

  assign judge   = crc_done && !crc_is_payload_q;
  assign trusted = crc_good && framed;

  always_ff @(posedge clk_i) begin
    if (rst) begin
      {crc_is_payload_q, job_valid_o, lost_q} <= '0;
      fault_o <= FaultNone;
    end else begin
      if (crc_done) crc_is_payload_q <= !crc_is_payload_q;
      job_valid_o <= (judge && trusted) || (job_valid_o && !job_take_i);

      // A bad header is never taken, so it stays held and no later one is judged.
      if (judge) begin
        lost_q <= !trusted;
        if (crc_good || header_fault inside {FaultBadMagic, FaultBadVersion}) begin
          fault_o <= header_fault;
        end else begin
          fault_o <= FaultBadCrc;
        end
      end
    end
  end

  assign crc_valid_o = crc_done && crc_is_payload_q;
  assign plan_o = '{generated: generating_q, blank: blank, size: job_o[0].size};
  assign record_o = '{
          start_clock: start_clock,
          length: header.length,
          id: header.id,
          status: status,
          operation: header.operation
      };

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i(rst), .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      one_state : assert ($countones(state_q) == 1);
      takes_only_a_valid_job : assert (!job_take_i || job_valid_o);
      held_header_is_not_overwritten : assert (!job_valid_o || storing == '0);
      no_job_after_a_fault : assert (!(lost_q && job_valid_o));
    end
  end
`endif
endmodule
