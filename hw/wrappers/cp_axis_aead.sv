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
  parameter  int     LengthBits = 35,  // it and the text are each under 2 ** LengthBits bytes
  parameter  int     Slots      = 1,  // keys held at once
  localparam int     SlotBits   = slot_bits(Slots)  // 5, or none with one slot
) (
  input  logic                 aclk,
  input  logic                 aresetn,
  output logic                 erasing_o,

  input  logic                 s_key_tvalid,
  output logic                 s_key_tready,
  input  logic [255:0]         s_key_tdata,
  input  logic [SlotBits+7:0]  s_key_tuser,  // {slot, the key's bytes}

  input  logic                 s_axis_tvalid,
  output logic                 s_axis_tready,
  input  logic [127:0]         s_axis_tdata,
  input  logic [15:0]          s_axis_tkeep,
  input  logic                 s_axis_tlast,
  // {slot, part_e, open, nonce}. All but the part are read with a message's first beat.
  input  logic [SlotBits+98:0] s_axis_tuser,

  output logic                 m_axis_tvalid,
  input  logic                 m_axis_tready,
  output logic [127:0]         m_axis_tdata,
  output logic [15:0]          m_axis_tkeep,
  output logic                 m_axis_tlast,
  output logic [SlotBits+5:0]  m_axis_tuser  // {slot, part_e, fault_e}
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
  end else if (Slots != 1 && Facts.most_slots == 1) begin : gen_check_has_slots
    $fatal(1, "cp_axis_aead: Slots must be 1, as only AES-GCM has key slots");
  end else if (Slots < 1 || Slots > Facts.most_slots) begin : gen_check_slots
    $fatal(1, "cp_axis_aead: Slots must be 1 to %0d", Facts.most_slots);
  end else begin : gen_wrapper
    localparam cp_traits_pkg::traits_t Traits =
        traits(Facts, KeySizes, 0, Unroll, Stages, 1, Slots);
    localparam cp_traits_pkg::key_traits_t Largest = largest_key(Traits);
    localparam int MixClocks = 4;  // from the mixer's permit to its word

    // With one round, ChaCha20 is slow enough for Poly1305's small multiplier. At full rate the
    // hash is some 120 blocks behind the cipher, since it makes each message's powers first, and a
    // tag some 50 more. GHASH keeps its powers, and is only its 16 sums behind.
    localparam int Ways = IsGcm || Unroll > 1 ? 16 : 1;
    localparam int HashDepth = Ways == 1 ? 32 : 128;
    localparam int OutletDepth = Ways == 1 ? 32 : IsGcm ? 128 : 256;

    // Once its key slots are wiped, zeros must pass the cipher, and fill a RAM before it and three
    // in a row after it.
    localparam int WipeClocks = cp_slots_pkg::wipe_clocks(1, Slots);
    localparam int FlushClocks = Largest.latency + 5 * cp_prim_pkg::BankWords;

    logic clk_i, core_rst, dummy_key, key_load, key_ready;
    logic [1:0] size;
    logic [255:0] key;
    key_use_t key_use;
    key_shape_t key_shape;

    assign clk_i = aclk;
    assign key   = s_key_tready ? s_key_tdata : '0;
    assign size  = size_of(Traits, s_key_tuser[7:0]);

    assign key_use = '{
            fault: size == NoSize ? FaultKeySize : FaultNone,
            mode: cp_mode_pkg::ModeEcb,
            decrypt: 1'b0
        };
    assign key_shape = '{
            inverse: 1'b0,
            size: cp_common_pkg::built_key_size(Traits.key_sizes, erasing_o ? NoSize : size)
        };

    /* verilator lint_off PINCONNECTEMPTY */
    cp_axis_eraser #(.Clocks(WipeClocks + FlushClocks)) u_eraser (
      .clk_i, .rst_i(!aresetn), .erasing_o, .core_rst_o(core_rst), .key_load_o(dummy_key),
      .answered_i(key_ready), .ending_o()
    );

    logic seen_valid, seen_first, opening, header_used, head_valid, pop;
    logic slots_idle, hash_idle, drained, may_load, apart, may_begin, waiting, begins;
    logic [95:0] nonce;
    logic [127:0] data;
    beat_t seen, head;
    fault_e fault;

    cp_axis_intake #(.Width(128), .HeaderBits(97), .HasSlots(Slots > 1)) u_intake (
      .clk_i, .rst_i(!aresetn), .erasing_i(erasing_o), .key_valid_i(s_key_tvalid),
      .key_ready_o(s_key_tready), .idle_i(may_load),
      .apart_i(apart), .may_begin_i(may_begin), .waiting_o(waiting), .begins_o(begins),
      .valid_i(s_axis_tvalid), .ready_o(s_axis_tready), .data_i(s_axis_tdata),
      .keep_i(s_axis_tkeep), .last_i(s_axis_tlast), .part_i(part_e'(s_axis_tuser[98:97])),
      .header_i(s_axis_tuser[96:0]),
      .seen_valid_o(seen_valid), .seen_first_o(seen_first), .seen_o(seen), .fault_i(fault),
      .header_o({opening, nonce}), .header_used_i(header_used), .head_valid_o(head_valid),
      .head_o(head), .second_valid_o(), .second_o(), .pop_i(pop), .data_o(data)
    );
    /* verilator lint_on PINCONNECTEMPTY */

    /* verilator lint_off UNUSEDSIGNAL */
    key_use_t message_use;  // an AEAD has no modes
    key_shape_t shape;      // and ChaCha20 has one size
    /* verilator lint_on UNUSEDSIGNAL */
    key_slot_t load_slot, message_slot, sent_slot;
    logic has_key, went;

    assign went = m_axis_tvalid && m_axis_tready;

    // A new key waits for the last tag too, as GHASH keeps the powers of the present one.
    cp_axis_keys #(.Slots(Slots)) u_keys (
      .clk_i, .rst_i(erasing_o), .key_valid_i(s_key_tvalid), .key_ready_i(s_key_tready),
      .key_slot_i(key_slot_t'(s_key_tuser >> 8)), .key_use_i(key_use), .key_shape_i(key_shape),
      .drained_i(slots_idle && drained && hash_idle), .may_load_o(may_load), .load_o(key_load),
      .load_slot_o(load_slot), .shape_o(shape), .scheduled_i(key_ready), .waiting_i(waiting),
      .slot_i(key_slot_t'(s_axis_tuser >> 99)), .apart_o(apart), .may_begin_o(may_begin),
      .begins_i(begins), .use_o(message_use), .slot_o(message_slot), .has_key_o(has_key),
      .sent_slot_o(sent_slot), .ends_i(went && m_axis_tlast),
      .moves_i(went || (s_axis_tvalid && s_axis_tready))
    );

    cp_axis_aead_rules u_rules (
      .clk_i, .rst_i(erasing_o), .key_fault_i(message_use.fault), .opening_i(opening),
      .seen_valid_i(seen_valid), .seen_first_i(seen_first), .seen_i(seen), .fault_o(fault)
    );

    // With key slots, a message whose key is refused goes past the cipher, which takes no block for
    // an empty slot. It starts when the cipher is empty, so that the key stream keeps its order.
    cp_axis_aead_pkg::keying_t next_keying, keying, mixed_keying;
    logic may_start, goes_past;

    assign next_keying = '{
            goes_past: Slots > 1 && message_use.fault != FaultNone,
            key_slot: message_slot
        };
    assign may_start = next_keying.goes_past ? slots_idle && drained : has_key;
    assign goes_past = Slots > 1 && keying.goes_past;

    logic credit, cipher_room, slot_valid, stream_valid;
    logic [127:0] slot_data, block, stream;
    cp_axis_aead_pkg::slot_t slot, mixed;

    cp_axis_aead_slots #(.IsGcm(IsGcm), .LengthBits(LengthBits)) u_slots (
      .clk_i, .rst_i(erasing_o), .key_ready_i(may_start), .nonce_i(nonce), .opening_i(opening),
      .keying_i(next_keying), .keying_o(keying),
      .header_used_o(header_used), .head_valid_i(head_valid), .head_i(head), .pop_o(pop),
      .data_i(data), .idle_o(slots_idle), .room_i(credit && cipher_room), .valid_o(slot_valid),
      .slot_o(slot), .data_o(slot_data), .block_o(block)
    );

    if (IsGcm) begin : gen_aes
      /* verilator lint_off PINCONNECTEMPTY */
      cp_aes_core #(
        .KeySizes(Traits.key_sizes), .Decrypt(1'b0), .Unroll(Unroll), .Stages(Stages), .Slots(Slots)
      ) u_cipher (
        .clk_i, .rst_i(core_rst), .key_load_i(key_load || dummy_key), .key_i(key),
        .key_slot_i(load_slot), .key_size_i(shape.size), .decrypt_i(1'b0), .key_ready_o(key_ready),
        .valid_i(slot_valid && !goes_past), .ready_o(), .block_i(block),
        .slot_i(keying.key_slot), .valid_o(stream_valid), .block_o(stream)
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

    cp_axis_aead_mixer #(.Depth(credits(Facts, Unroll, Stages)), .HasSlots(Slots > 1)) u_mixer (
      .clk_i, .rst_i(erasing_o), .credit_o(credit), .slot_valid_i(slot_valid), .slot_i(slot),
      .keying_i(keying), .data_i(slot_data),
      .stream_valid_i(stream_valid || (slot_valid && goes_past)), .stream_i(stream),
      .drained_o(drained), .room_i(hash_room && outlet_room), .valid_o(mixed_valid), .slot_o(mixed),
      .keying_o(mixed_keying), .sent_o(sent), .hashed_o(hashed)
    );

    cp_axis_hash #(
      .IsGcm(IsGcm), .Ways(Ways), .Depth(HashDepth), .Lag(MixClocks), .Slots(Slots)
    ) u_hash (
      .clk_i, .rst_i(erasing_o), .new_key_i(key_load), .key_slot_i(load_slot), .idle_o(hash_idle),
      .room_o(hash_room), .valid_i(mixed_valid), .role_i(mixed.role), .keying_i(mixed_keying),
      .word_i(hashed), .tag_valid_o(tag_valid), .tag_take_i(tag_take), .tag_o(tag)
    );

    cp_axis_aead_outlet #(.PassAad(PassAad != 0), .Depth(OutletDepth), .Lag(MixClocks)) u_outlet (
      .clk_i, .rst_i(erasing_o), .room_o(outlet_room), .valid_i(mixed_valid), .slot_i(mixed),
      .data_i(sent), .tag_valid_i(tag_valid), .tag_take_o(tag_take), .tag_i(tag),
      .valid_o(sending), .ready_i(m_axis_tready), .data_o(m_axis_tdata), .keep_o(m_axis_tkeep),
      .last_o(m_axis_tlast), .part_o(part), .fault_o(verdict)
    );

    assign m_axis_tvalid = sending && aresetn && !erasing_o;
    assign m_axis_tuser  = (SlotBits + 6)'({sent_slot, part, verdict});
  end
endmodule
