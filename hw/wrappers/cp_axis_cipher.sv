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
  parameter  int     Slots    = 1,  // keys held at once
  localparam int     SlotBits = slot_bits(Slots),  // 5, or none with one slot
  localparam int     Width    = beat_bits(Facts, Lanes),
  localparam int     KeyBits  = Modes[3] ? 512 : 256
) (
  input  logic                  aclk,
  input  logic                  aresetn,
  output logic                  erasing_o,

  input  logic                  s_key_tvalid,
  output logic                  s_key_tready,
  input  logic [KeyBits-1:0]    s_key_tdata,  // XTS's tweak key starts at bit 256
  input  logic [SlotBits+11:0]  s_key_tuser,  // {slot, decrypt, mode[2:0], the key's bytes[7:0]}

  input  logic                  s_axis_tvalid,
  output logic                  s_axis_tready,
  input  logic [Width-1:0]      s_axis_tdata,
  input  logic [Width/8-1:0]    s_axis_tkeep,
  input  logic                  s_axis_tlast,
  input  logic [SlotBits+127:0] s_axis_tuser,  // {slot, IV}, with a message's first beat

  output logic                  m_axis_tvalid,
  input  logic                  m_axis_tready,
  output logic [Width-1:0]      m_axis_tdata,
  output logic [Width/8-1:0]    m_axis_tkeep,
  output logic                  m_axis_tlast,
  output logic [SlotBits+3:0]   m_axis_tuser  // {slot, cp_axis_pkg::fault_e}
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
  end else if (Slots != 1 && Facts.most_slots == 1) begin : gen_check_has_slots
    $fatal(1, "cp_axis_cipher: Slots must be 1, as only the pipelined cores of AES, Serpent, ",
           "Twofish, RC6 and 3DES have key slots");
  end else if (Slots < 1 || Slots > Facts.most_slots) begin : gen_check_slots
    $fatal(1, "cp_axis_cipher: Slots must be 1 to %0d with this cipher", Facts.most_slots);
  end else begin : gen_wrapper
    localparam cp_traits_pkg::traits_t Traits =
        traits(Facts, KeySizes, Decrypt, Unroll, Stages, Lanes, Slots);
    localparam cp_traits_pkg::key_traits_t Largest = largest_key(Traits);
    localparam bit IsBlock = Facts.engine == cp_traits_pkg::BlockEngine;
    localparam int Credits = credits(Facts, Unroll, Stages);

    // Key slots are wiped a row at a time. A row is a pass through the rounds, of which XTS's
    // second core has the most, or an entry of Twofish's S-boxes.
    localparam int LeastUnroll = Modes[3] ? Traits.tweak.unroll : Unroll;
    localparam int Passes = LeastUnroll > 0 ? Largest.rounds / LeastUnroll : 1;
    localparam int Rows = Facts.slot_rows != 0 ? Facts.slot_rows : Passes;
    localparam int WipeClocks = cp_slots_pkg::wipe_clocks(Rows, Slots);

    // Zeros must then pass the core, and fill a RAM or two on each side of it. A stream core needs
    // 64 clocks more, and its narrowest words take 128 to fill a beat.
    localparam int FlushClocks = Largest.latency + 4 * cp_prim_pkg::BankWords + (IsBlock ? 0 : 128);

    logic clk_i, core_rst, dummy_key, answered, ending, key_load;
    logic [KeyBits-1:0] key;

    assign clk_i = aclk;
    assign key   = s_key_tready ? s_key_tdata : '0;

    cp_axis_eraser #(.Clocks(WipeClocks + FlushClocks)) u_eraser (
      .clk_i, .rst_i(!aresetn), .erasing_o, .core_rst_o(core_rst), .key_load_o(dummy_key),
      .answered_i(answered), .ending_o(ending)
    );

    logic seen_valid, seen_first, iv_used, head_valid, second_valid, pop, drained;
    logic may_load, apart, may_begin, waiting, begins, has_key;
    logic [127:0] iv;
    logic [Width-1:0] data;
    beat_t seen, head, second;
    fault_e fault;
    key_use_t key_use, message_use;
    key_shape_t key_shape, shape;
    key_slot_t load_slot, slot, sent_slot;

    cp_axis_intake #(.Width(Width), .HeaderBits(128), .HasSlots(Slots > 1)) u_intake (
      .clk_i, .rst_i(!aresetn), .erasing_i(erasing_o),
      .key_valid_i(s_key_tvalid), .key_ready_o(s_key_tready), .idle_i(may_load),
      .apart_i(apart), .may_begin_i(may_begin), .waiting_o(waiting), .begins_o(begins),
      .valid_i(s_axis_tvalid), .ready_o(s_axis_tready), .data_i(s_axis_tdata),
      .keep_i(s_axis_tkeep), .last_i(s_axis_tlast), .part_i(PartText),
      .header_i(s_axis_tuser[127:0]),
      .seen_valid_o(seen_valid), .seen_first_o(seen_first), .seen_o(seen), .fault_i(fault),
      .header_o(iv), .header_used_i(iv_used), .head_valid_o(head_valid), .head_o(head),
      .second_valid_o(second_valid), .second_o(second), .pop_i(pop), .data_o(data)
    );

    cp_axis_cipher_rules #(.Facts(Facts), .Traits(Traits), .Modes(4'(Modes))) u_rules (
      .clk_i, .rst_i(erasing_o), .key_i(s_key_tdata), .key_bytes_i(s_key_tuser[7:0]),
      .key_mode_i(s_key_tuser[10:8]), .key_decrypt_i(s_key_tuser[11]), .key_use_o(key_use),
      .key_shape_o(key_shape), .use_i(message_use), .iv_i(iv), .seen_valid_i(seen_valid),
      .seen_first_i(seen_first), .seen_i(seen), .fault_o(fault)
    );

    logic sent;
    assign sent = m_axis_tvalid && m_axis_tready;

    cp_axis_keys #(.Slots(Slots)) u_keys (
      .clk_i, .rst_i(erasing_o), .key_valid_i(s_key_tvalid), .key_ready_i(s_key_tready),
      .key_slot_i(key_slot_t'(s_key_tuser >> 12)), .key_use_i(key_use), .key_shape_i(key_shape),
      .drained_i(drained), .may_load_o(may_load), .load_o(key_load), .load_slot_o(load_slot),
      .shape_o(shape), .scheduled_i(answered), .waiting_i(waiting),
      .slot_i(key_slot_t'(s_axis_tuser >> 128)), .apart_o(apart), .may_begin_o(may_begin),
      .begins_i(begins), .use_o(message_use), .slot_o(slot), .has_key_o(has_key),
      .sent_slot_o(sent_slot), .ends_i(sent && m_axis_tlast),
      .moves_i(sent || (s_axis_tvalid && s_axis_tready))
    );

    logic credit, claim, result_valid, sending;
    logic [Width-1:0] ticket, result;
    logic [3:0] sent_fault;

    if (IsBlock) begin : gen_block
      logic unused_ending;
      assign unused_ending = ending;
      assign claim         = pop;

      cp_axis_block_engine #(.Traits(Traits), .Modes(4'(Modes))) u_engine (
        .clk_i, .rst_i(erasing_o), .core_rst_i(core_rst), .key_load_i(key_load || dummy_key),
        .key_i(key), .key_slot_i(load_slot), .shape_i(shape), .key_ready_o(answered),
        .use_i(message_use), .slot_i(slot), .has_key_i(has_key),
        .iv_i(iv), .iv_used_o(iv_used), .head_valid_i(head_valid), .head_i(head),
        .second_valid_i(second_valid), .second_i(second), .pop_o(pop), .data_i(data),
        .credit_i(credit), .drained_i(drained), .ticket_o(ticket), .result_valid_o(result_valid),
        .result_o(result)
      );
    end else begin : gen_stream
      logic unused_for_blocks;
      assign unused_for_blocks =
          ^{dummy_key, shape, load_slot, slot, has_key, second_valid, second};
      assign ticket = data;

      cp_axis_stream_engine #(.Facts(Facts), .Traits(Traits)) u_engine (
        .clk_i, .rst_i(erasing_o), .core_rst_i(core_rst), .answered_o(answered), .ending_i(ending),
        .key_load_i(key_load), .key_i(key), .key_size_i(shape.size), .iv_i(iv),
        .iv_used_o(iv_used), .head_valid_i(head_valid), .head_last_i(head.last), .pop_o(pop),
        .credit_i(credit), .drained_i(drained), .claim_o(claim), .result_valid_o(result_valid),
        .result_o(result)
      );
    end

    cp_axis_outlet #(
      .Width(Width), .Depth(Credits), .Lag(cp_prim_pkg::ReadClocks + int'(IsBlock))
    ) u_outlet (
      .clk_i, .rst_i(erasing_o), .credit_o(credit), .claim_i(claim), .padding_i(claim && !pop),
      .beat_i(head), .ticket_i(ticket), .result_valid_i(result_valid), .result_i(result),
      .drained_o(drained), .valid_o(sending), .ready_i(m_axis_tready), .data_o(m_axis_tdata),
      .keep_o(m_axis_tkeep), .last_o(m_axis_tlast), .fault_o(sent_fault)
    );

    assign m_axis_tvalid = sending && aresetn && !erasing_o;
    assign m_axis_tuser  = (SlotBits + 4)'({sent_slot, sent_fault});
  end
endmodule
