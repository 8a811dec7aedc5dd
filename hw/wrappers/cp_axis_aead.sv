// AES-GCM or ChaCha20-Poly1305 between two AXI-Stream ports. docs/axi-stream.md has the ports,
// their timing and the faults.
//
//   intake -> slots -+-> cipher -> mixer -+-> hash -+
//                    +-------------^      +---------+-> outlet
//
// Bit order: byte n of the key, the nonce and a beat is bits [8n+7:8n].
// Timing: aresetn is synchronous, and one clock of it starts the erasure of every secret.
module cp_axis_aead
  import cp_axis_pkg::*;
#(
  parameter  int     Cipher     = cp_axis_ciphers_pkg::AesGcm,
  localparam facts_t Facts      = cp_axis_ciphers_pkg::facts(Cipher, 0),
  parameter  int     KeySizes   = int'(Facts.key_sizes),  // bits 0 to 2: 128, 192 and 256 bits
  parameter  int     Unroll     = default_unroll(Facts, KeySizes),
  parameter  int     Stages     = default_stages(Facts, 0),
  parameter  int     PassAad    = 0,  // 1 sends the associated data out too, as it came
  parameter  int     LengthBits = 35  // it and the text are each under 2 ** LengthBits bytes
) (
  input  logic         aclk,
  input  logic         aresetn,
  output logic         erasing_o,

  input  logic         s_key_tvalid,
  output logic         s_key_tready,
  input  logic [255:0] s_key_tdata,
  input  logic [7:0]   s_key_tuser,  // the key's bytes

  input  logic         s_axis_tvalid,
  output logic         s_axis_tready,
  input  logic [127:0] s_axis_tdata,
  input  logic [15:0]  s_axis_tkeep,
  input  logic         s_axis_tlast,
  input  logic [98:0]  s_axis_tuser,  // {part_e, open, nonce}; the last two with a first beat

  output logic         m_axis_tvalid,
  input  logic         m_axis_tready,
  output logic [127:0] m_axis_tdata,
  output logic [15:0]  m_axis_tkeep,
  output logic         m_axis_tlast,
  output logic [5:0]   m_axis_tuser  // {part_e, fault_e}
);
  localparam bit IsGcm = Cipher == cp_axis_ciphers_pkg::AesGcm;

  if (!IsGcm && Cipher != cp_axis_ciphers_pkg::Chacha20Poly1305) begin : gen_check_cipher
    $fatal(1, "cp_axis_aead: Cipher must be AesGcm or Chacha20Poly1305");
  end else if (KeySizes == 0 || (KeySizes & ~int'(Facts.key_sizes)) != 0) begin : gen_check_sizes
    $fatal(1, "cp_axis_aead: KeySizes must name one or more of this cipher's key sizes");
  end else if (IsGcm && Unroll != default_unroll(Facts, KeySizes)) begin : gen_check_unroll
    $fatal(1, "cp_axis_aead: for AES-GCM, Unroll must be all the rounds of the largest key");
  end else if (LengthBits < 8 || LengthBits > 35) begin : gen_check_length
    // A text of 2^36 bytes would take GCM's counter round.
    $fatal(1, "cp_axis_aead: LengthBits must be 8 to 35");
  end else begin : gen_wrapper
    localparam cp_traits_pkg::traits_t Traits = traits(Facts, KeySizes, 0, Unroll, Stages, 1);
    localparam cp_traits_pkg::key_traits_t Largest = largest_key(Traits);
    localparam int MixClocks = 4;  // from the mixer's permit to its word

    // With one round, ChaCha20 is slow enough for Poly1305's small multiplier. At full rate the
    // hash is some 120 blocks behind the cipher, since it makes each message's powers first, and a
    // tag some 50 more. GHASH keeps its powers, and is only its 16 sums behind.
    localparam int Ways = IsGcm || Unroll > 1 ? 16 : 1;
    localparam int HashDepth = Ways == 1 ? 32 : 128;
    localparam int OutletDepth = Ways == 1 ? 32 : IsGcm ? 128 : 256;

    // Zeros must pass the cipher, and fill a RAM before it and three in a row after it.
    localparam int FlushClocks = Largest.latency + 5 * cp_prim_pkg::BankWords;

    logic clk_i, core_rst, dummy_key, key_load, key_ready;
    logic [1:0] size;
    logic [255:0] key;

    assign clk_i    = aclk;
    assign key_load = s_key_tvalid && s_key_tready;
    assign key      = s_key_tready ? s_key_tdata : '0;
    assign size     = size_of(Traits, s_key_tuser);

    /* verilator lint_off PINCONNECTEMPTY */
    cp_axis_eraser #(.Clocks(FlushClocks)) u_eraser (
      .clk_i, .rst_i(!aresetn), .erasing_o, .core_rst_o(core_rst), .key_load_o(dummy_key),
      .answered_i(key_ready), .ending_o()
    );

    logic seen_valid, seen_first, opening, header_used, head_valid, pop;
    logic slots_idle, hash_idle, drained;
    logic [95:0] nonce;
    logic [127:0] data;
    beat_t seen, head;
    fault_e fault;

    // A new key waits for the last tag too, as GHASH keeps the powers of the present one.
    cp_axis_intake #(.Width(128), .HeaderBits(97)) u_intake (
      .clk_i, .rst_i(!aresetn), .erasing_i(erasing_o), .key_valid_i(s_key_tvalid),
      .key_ready_o(s_key_tready), .idle_i(slots_idle && drained && hash_idle),
      .valid_i(s_axis_tvalid), .ready_o(s_axis_tready), .data_i(s_axis_tdata),
      .keep_i(s_axis_tkeep), .last_i(s_axis_tlast), .part_i(part_e'(s_axis_tuser[98:97])),
      .header_i(s_axis_tuser[96:0]),
      .seen_valid_o(seen_valid), .seen_first_o(seen_first), .seen_o(seen), .fault_i(fault),
      .header_o({opening, nonce}), .header_used_i(header_used), .head_valid_o(head_valid),
      .head_o(head), .second_valid_o(), .second_o(), .pop_i(pop), .data_o(data)
    );
    /* verilator lint_on PINCONNECTEMPTY */

    cp_axis_aead_rules u_rules (
      .clk_i, .rst_i(erasing_o), .key_load_i(key_load), .size_is_built_i(size != NoSize),
      .opening_i(opening), .seen_valid_i(seen_valid), .seen_first_i(seen_first), .seen_i(seen),
      .fault_o(fault)
    );

    logic credit, cipher_room, slot_valid, stream_valid;
    logic [127:0] slot_data, block, stream;
    cp_axis_aead_pkg::slot_t slot, mixed;

    cp_axis_aead_slots #(.IsGcm(IsGcm), .LengthBits(LengthBits)) u_slots (
      .clk_i, .rst_i(erasing_o), .key_ready_i(key_ready), .nonce_i(nonce), .opening_i(opening),
      .header_used_o(header_used), .head_valid_i(head_valid), .head_i(head), .pop_o(pop),
      .data_i(data), .idle_o(slots_idle), .room_i(credit && cipher_room), .valid_o(slot_valid),
      .slot_o(slot), .data_o(slot_data), .block_o(block)
    );

    if (IsGcm) begin : gen_aes
      /* verilator lint_off PINCONNECTEMPTY */
      cp_aes_core #(
        .KeySizes(Traits.key_sizes), .Decrypt(1'b0), .Unroll(Unroll), .Stages(Stages)
      ) u_cipher (
        .clk_i, .rst_i(core_rst), .key_load_i(key_load || dummy_key), .key_i(key),
        .key_size_i(erasing_o ? NoSize : size), .decrypt_i(1'b0), .key_ready_o(key_ready),
        .valid_i(slot_valid), .ready_o(), .block_i(block), .valid_o(stream_valid), .block_o(stream)
      );
      /* verilator lint_on PINCONNECTEMPTY */
      assign cipher_room = 1'b1;
    end else begin : gen_chacha20
      cp_axis_chacha20 #(.Unroll(Unroll), .Stages(Stages), .Lag(2)) u_cipher (
        .clk_i, .rst_i(erasing_o), .key_load_i(key_load || core_rst || dummy_key), .key_i(key),
        .room_o(cipher_room), .step_i(slot_valid), .block_i(block), .valid_o(stream_valid),
        .word_o(stream)
      );
      assign key_ready = 1'b1;
    end

    logic hash_room, outlet_room, mixed_valid, tag_valid, tag_take, sending;
    logic [127:0] sent, hashed, tag;
    part_e part;
    fault_e verdict;

    cp_axis_aead_mixer #(.Depth(credits(Facts, Unroll, Stages))) u_mixer (
      .clk_i, .rst_i(erasing_o), .credit_o(credit), .slot_valid_i(slot_valid), .slot_i(slot),
      .data_i(slot_data), .stream_valid_i(stream_valid), .stream_i(stream), .drained_o(drained),
      .room_i(hash_room && outlet_room), .valid_o(mixed_valid), .slot_o(mixed), .sent_o(sent),
      .hashed_o(hashed)
    );

    cp_axis_hash #(.IsGcm(IsGcm), .Ways(Ways), .Depth(HashDepth), .Lag(MixClocks)) u_hash (
      .clk_i, .rst_i(erasing_o), .new_key_i(key_load), .idle_o(hash_idle), .room_o(hash_room),
      .valid_i(mixed_valid), .role_i(mixed.role), .word_i(hashed), .tag_valid_o(tag_valid),
      .tag_take_i(tag_take), .tag_o(tag)
    );

    cp_axis_aead_outlet #(.PassAad(PassAad != 0), .Depth(OutletDepth), .Lag(MixClocks)) u_outlet (
      .clk_i, .rst_i(erasing_o), .room_o(outlet_room), .valid_i(mixed_valid), .slot_i(mixed),
      .data_i(sent), .tag_valid_i(tag_valid), .tag_take_o(tag_take), .tag_i(tag),
      .valid_o(sending), .ready_i(m_axis_tready), .data_o(m_axis_tdata), .keep_o(m_axis_tkeep),
      .last_o(m_axis_tlast), .part_o(part), .fault_o(verdict)
    );

    assign m_axis_tvalid = sending && aresetn && !erasing_o;
    assign m_axis_tuser  = {part, verdict};
  end
endmodule
