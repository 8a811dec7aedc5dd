// Two cp_job_parsers get streams that differ in every key, IV, tag, CRC and payload, and between
// words. If they agree on whether each header is intact, they differ only in the key, the IV, the
// payload and the CRC that they pass on. Both power up as an FPGA does, with zeros.
module parser_hides_secrets
  import cp_engine_pkg::*;
  import cp_job_pkg::*;
  import cp_message_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter int Width    = 128,
  parameter int InClocks = 2
) (
  input logic             clk_i,
  input logic             rst_i,
  input logic [63:0]      now_i,
  input logic             in_valid_i,
  input logic [Width-1:0] stream_i[2],
  input logic             job_room_i,
  input logic             job_take_i,
  input logic             payload_room_i
);
  // The parser reads none of the traits that the pipeline's shape sets.
  localparam traits_t Traits =
      cp_cipher_pkg::traits(cp_cipher_pkg::AllKeySizes, 1'b1, 1, 1, 1, cp_cipher_pkg::AllModes);
  localparam further_t Further = cp_cipher_pkg::further();
  localparam int Ciphers = 1 + Further.count;

  // A job that would wrap ChaCha20's block counter is refused, which shows.
  function automatic bit counts_units();
    counts_units = 1'b0;
    for (int c = 0; c < Ciphers; c++) begin
      /* verilator lint_off UNUSEDSIGNAL */
      traits_t own = nth_traits(Traits, Further, c);
      /* verilator lint_on UNUSEDSIGNAL */
      counts_units |= own.engine != BlockEngine && own.operations[5'(cp_mode_pkg::OpCtr)];
    end
  endfunction

  localparam logic [127:0] Counter = counts_units() ? 128'hffffffff : '0;
  localparam header_t Public = '{crc: '0, tag: '0, key: '0, iv: Counter, default: '1};

  logic [Width-1:0] shared;

  always_comb begin
    shared = '0;
    for (int n = 0; n < $bits(header_t) / Width; n++) begin
      if (gen_copy[0].u_parser.arriving.header[n]) shared |= Public[n*Width+:Width];
    end
  end

  formal_long_reset #(.Clocks(10)) u_reset (.*);

  for (genvar n = 0; n < 2; n++) begin : gen_copy
    cp_registers_pkg::fault_e fault_o;
    logic in_pop_o, job_valid_o, payload_push_o, crc_valid_o, awaiting_header_o, generating_o;
    logic [Ciphers-1:0] wanted_o;
    job_t [Ciphers-1:0] job_o, public_job;
    cp_block_pkg::block_job_t [Ciphers-1:0] block_job_o, public_block_job;
    /* verilator lint_off UNUSEDSIGNAL */
    message_t message_o;  // its tag may differ
    /* verilator lint_on UNUSEDSIGNAL */
    cp_stream_pkg::state_use_t state_use_o;
    plan_t plan_o;
    record_t record_o;

    /* verilator lint_off PINCONNECTEMPTY */
    cp_job_parser #(.Width(Width), .InClocks(InClocks), .Traits(Traits), .Further(Further))
    u_parser (
      .*, .in_data_i((stream_i[0] & shared) | (stream_i[n] & ~shared)), .payload_data_o(), .crc_o()
    );
    /* verilator lint_on PINCONNECTEMPTY */

    always_comb begin
      {public_job, public_block_job} = {job_o, block_job_o};
      for (int c = 0; c < Ciphers; c++) begin
        {public_job[c].key.bits, public_job[c].iv, public_block_job[c].upper_key} = '0;
      end
    end

    logic [1023:0] control, state;
    logic [1024*(Ciphers+1)-1:0] description;

    assign control = 1024'({
      fault_o, in_pop_o, job_valid_o, payload_push_o, crc_valid_o, awaiting_header_o, generating_o
    });
    assign description = $bits(description)'({
      plan_o, record_o, wanted_o, public_job, public_block_job, message_o.opening,
      message_o.aad_bytes, message_o.bytes, message_o.counter_block, message_o.tag_bytes,
      state_use_o
    });
    assign state = 1024'({
      u_parser.expected_q, u_parser.state_q, u_parser.header_held_q,
      u_parser.empty_job_q, u_parser.generating_q, u_parser.lost_q, u_parser.crc_is_payload_q,
      u_parser.start_clock, u_parser.more, u_parser.u_words.low_q, u_parser.u_words.middle_q,
      u_parser.u_words.high_q
    });
  end

  header_t difference;
  assign difference = gen_copy[0].u_parser.header ^ gen_copy[1].u_parser.header;

  always_comb begin
    same_verdict : assume (gen_copy[0].u_parser.crc_good == gen_copy[1].u_parser.crc_good);

    same_control : assert (gen_copy[0].control == gen_copy[1].control);
    same_state : assert (gen_copy[0].state == gen_copy[1].state);
    if (!rst_i) begin
      same_description : assert (gen_copy[0].description == gen_copy[1].description);
      same_public_fields : assert ((difference & Public) == '0);
      keys_differ : cover (gen_copy[0].job_valid_o && gen_copy[0].job_o != gen_copy[1].job_o);
    end
  end
endmodule
