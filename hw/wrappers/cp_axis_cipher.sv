// A block cipher in its modes, or a stream cipher, between two AXI-Stream ports. One beat comes out
// for each that goes in. docs/axi-stream.md has the ports, their timing and the faults.
//
// Bit order: byte n of the key, the IV and a beat is bits [8n+7:8n].
// Timing: aresetn is synchronous, and one clock of it starts the erasure of every secret.
module cp_axis_cipher
  import cp_axis_pkg::*;
#(
  parameter  int     Cipher   = cp_axis_ciphers_pkg::Aes,
  parameter  int     Core     = cp_axis_ciphers_pkg::first_core(Cipher),
  localparam facts_t Facts    = cp_axis_ciphers_pkg::facts(Cipher, Core),
  parameter  int     KeySizes = int'(Facts.key_sizes),  // bit n builds the cipher's key size n
  parameter  int     Decrypt  = int'(Facts.decrypts),   // 0 leaves out the inverse cipher
  parameter  int     Unroll   = default_unroll(Facts, KeySizes),
  parameter  int     Stages   = default_stages(Facts, Decrypt),
  parameter  int     Lanes    = 1,
  parameter  int     Modes    = 0,  // bits 0 to 3 build CBC, CFB, OFB and XTS, beside ECB and CTR
  localparam int     Width    = beat_bits(Facts, Lanes),
  localparam int     KeyBits  = Modes[3] ? 512 : 256
) (
  input  logic               aclk,
  input  logic               aresetn,
  output logic               erasing_o,

  input  logic               s_key_tvalid,
  output logic               s_key_tready,
  input  logic [KeyBits-1:0] s_key_tdata,  // XTS's tweak key starts at bit 256
  input  logic [11:0]        s_key_tuser,  // {decrypt, mode[2:0], the key's bytes[7:0]}

  input  logic               s_axis_tvalid,
  output logic               s_axis_tready,
  input  logic [Width-1:0]   s_axis_tdata,
  input  logic [Width/8-1:0] s_axis_tkeep,
  input  logic               s_axis_tlast,
  input  logic [127:0]       s_axis_tuser,  // the IV, with a message's first beat

  output logic               m_axis_tvalid,
  input  logic               m_axis_tready,
  output logic [Width-1:0]   m_axis_tdata,
  output logic [Width/8-1:0] m_axis_tkeep,
  output logic               m_axis_tlast,
  output logic [3:0]         m_axis_tuser  // a cp_axis_pkg::fault_e
);
  if (Facts.block_bits == 0 || Facts.engine == cp_traits_pkg::AeadEngine) begin : gen_check_cipher
    $fatal(1, "cp_axis_cipher: Cipher and Core must name a block cipher's core or a stream core");
  end else if (KeySizes == 0 || (KeySizes & ~int'(Facts.key_sizes)) != 0) begin : gen_check_sizes
    $fatal(1, "cp_axis_cipher: KeySizes must name one or more of this core's key sizes");
  end else if ((Modes & ~int'(Facts.modes)) != 0) begin : gen_check_modes
    $fatal(1, "cp_axis_cipher: Modes names a mode that this core cannot have");
  end else if (Lanes != 1 && !(Facts.has_lanes && Lanes inside {2, 4, 8} && Width <= 512))
  begin : gen_check_lanes
    $fatal(1, "cp_axis_cipher: Lanes must be 1 or, if the core has lanes, 2, 4 or 8 to 512 bits");
  end else begin : gen_wrapper
    localparam cp_traits_pkg::traits_t Traits =
        traits(Facts, KeySizes, Decrypt, Unroll, Stages, Lanes);
    localparam cp_traits_pkg::key_traits_t Largest = largest_key(Traits);
    localparam bit IsBlock = Facts.engine == cp_traits_pkg::BlockEngine;
    localparam int Credits = credits(Facts, Unroll, Stages);

    // Zeros must pass the core, and fill a RAM or two on each side of it. A stream core needs 64
    // clocks more, and its narrowest words take 128 to fill a beat.
    localparam int FlushClocks = Largest.latency + 4 * cp_prim_pkg::BankWords + (IsBlock ? 0 : 128);

    logic clk_i, core_rst, dummy_key, answered, ending, key_load;
    logic [KeyBits-1:0] key;

    assign clk_i    = aclk;
    assign key_load = s_key_tvalid && s_key_tready;
    assign key      = s_key_tready ? s_key_tdata : '0;

    cp_axis_eraser #(.Clocks(FlushClocks)) u_eraser (
      .clk_i, .rst_i(!aresetn), .erasing_o, .core_rst_o(core_rst), .key_load_o(dummy_key),
      .answered_i(answered), .ending_o(ending)
    );

    logic seen_valid, seen_first, iv_used, head_valid, second_valid, pop, drained, inverse, decrypt;
    logic [1:0] size;
    logic [127:0] iv;
    logic [Width-1:0] data;
    beat_t seen, head, second;
    fault_e fault;
    cp_mode_pkg::mode_e mode;

    cp_axis_intake #(.Width(Width), .HeaderBits(128)) u_intake (
      .clk_i, .rst_i(!aresetn), .erasing_i(erasing_o),
      .key_valid_i(s_key_tvalid), .key_ready_o(s_key_tready), .idle_i(drained),
      .valid_i(s_axis_tvalid), .ready_o(s_axis_tready), .data_i(s_axis_tdata),
      .keep_i(s_axis_tkeep), .last_i(s_axis_tlast), .part_i(PartText), .header_i(s_axis_tuser),
      .seen_valid_o(seen_valid), .seen_first_o(seen_first), .seen_o(seen), .fault_i(fault),
      .header_o(iv), .header_used_i(iv_used), .head_valid_o(head_valid), .head_o(head),
      .second_valid_o(second_valid), .second_o(second), .pop_i(pop), .data_o(data)
    );

    cp_axis_cipher_rules #(.Facts(Facts), .Traits(Traits), .Modes(4'(Modes))) u_rules (
      .clk_i, .rst_i(erasing_o), .key_load_i(key_load), .key_i(key),
      .key_bytes_i(s_key_tuser[7:0]), .key_mode_i(s_key_tuser[10:8]),
      .key_decrypt_i(s_key_tuser[11]), .size_o(size), .inverse_o(inverse), .mode_o(mode),
      .decrypt_o(decrypt), .iv_i(iv), .seen_valid_i(seen_valid), .seen_first_i(seen_first),
      .seen_i(seen), .fault_o(fault)
    );

    logic credit, claim, result_valid, sending;
    logic [Width-1:0] ticket, result;

    if (IsBlock) begin : gen_block
      logic unused_ending;
      assign unused_ending = ending;
      assign claim         = pop;

      cp_axis_block_engine #(.Traits(Traits), .Modes(4'(Modes))) u_engine (
        .clk_i, .rst_i(erasing_o), .core_rst_i(core_rst), .key_load_i(key_load || dummy_key),
        .key_i(key), .key_size_i(size), .inverse_i(inverse), .key_ready_o(answered), .mode_i(mode),
        .decrypt_i(decrypt), .iv_i(iv), .iv_used_o(iv_used), .head_valid_i(head_valid),
        .head_i(head), .second_valid_i(second_valid), .second_i(second), .pop_o(pop), .data_i(data),
        .credit_i(credit), .drained_i(drained), .ticket_o(ticket), .result_valid_o(result_valid),
        .result_o(result)
      );
    end else begin : gen_stream
      logic unused_for_blocks;
      assign unused_for_blocks = ^{dummy_key, inverse, mode, decrypt, second_valid, second};
      assign ticket            = data;

      cp_axis_stream_engine #(.Facts(Facts), .Traits(Traits)) u_engine (
        .clk_i, .rst_i(erasing_o), .core_rst_i(core_rst), .answered_o(answered), .ending_i(ending),
        .key_load_i(key_load), .key_i(key), .key_size_i(size), .iv_i(iv), .iv_used_o(iv_used),
        .head_valid_i(head_valid), .head_last_i(head.last), .pop_o(pop), .credit_i(credit),
        .drained_i(drained), .claim_o(claim), .result_valid_o(result_valid), .result_o(result)
      );
    end

    cp_axis_outlet #(
      .Width(Width), .Depth(Credits), .Lag(cp_prim_pkg::ReadClocks + int'(IsBlock))
    ) u_outlet (
      .clk_i, .rst_i(erasing_o), .credit_o(credit), .claim_i(claim), .padding_i(claim && !pop),
      .beat_i(head), .ticket_i(ticket), .result_valid_i(result_valid), .result_i(result),
      .drained_o(drained), .valid_o(sending), .ready_i(m_axis_tready), .data_o(m_axis_tdata),
      .keep_o(m_axis_tkeep), .last_o(m_axis_tlast), .fault_o(m_axis_tuser)
    );

    assign m_axis_tvalid = sending && aresetn && !erasing_o;
  end
endmodule
