// Lays each of cp_axis_intake's messages out as slots, and says which block to encipher for each.
// The next message's slots follow at once, so its hash key and mask are made while the last
// message is still in the cipher.
//
//   slot       key   mask  aad ..  padding  text ..  lengths  tag  padding
//   GCM        0     IV,1                   IV,2 ..
//   ChaCha20   block 0 ...                  block 1 ...
//
// ChaCha20's blocks are four slots long, and the text starts a new one. GCM needs no padding.
//
// Bit order: byte n of the nonce, the data and the block is bits [8n+7:8n].
// Timing: a slot is made only in a clock with room_i, and comes out two clocks later, when a popped
// beat's data is on data_i.
module cp_axis_aead_slots
  import cp_axis_aead_pkg::*;
  import cp_axis_pkg::*;
  import cp_hash_pkg::*;
#(
  parameter bit IsGcm      = 1'b1,
  parameter int LengthBits = 35
) (
  input  logic        clk_i,
  input  logic        rst_i,
  input  logic        key_ready_i,
  input  logic [95:0] nonce_i,
  input  logic        opening_i,
  input  keying_t     keying_i,
  output logic        header_used_o,
  input  logic        head_valid_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  beat_t       head_i,  // it has 16 bytes at most
  /* verilator lint_on UNUSEDSIGNAL */
  output logic        pop_o,
  input  word_t       data_i,
  output logic        idle_o,

  input  logic        room_i,
  output logic        valid_o,
  output slot_t       slot_o,
  output keying_t     keying_o,
  output word_t       data_o,
  output word_t       block_o
);
  // The next slot.
  typedef enum logic [2:0] {
    HashKey,  // waits for a message
    Mask,
    Beats,
    Lengths,  // when the last beat was not a tag
    Tag,
    Padding
  } state_e;

  state_e state_q;
  role_e role;
  fault_e fault, fault_q;
  logic [1:0] place_q;  // of the next slot in its block
  logic starts_block, ends_block, has_slot, pops, made, opening_q, in_text_q, tag_came_q;
  logic [LengthBits:0] aad_bytes_q, text_bytes_q;  // the top bit is set in a part that is too long

  assign starts_block = IsGcm || place_q == 2'd0;
  assign ends_block   = IsGcm || place_q == 2'd3;
  assign fault = aad_bytes_q[LengthBits] || text_bytes_q[LengthBits] ? FaultTooLong : fault_q;

  always_comb begin
    role     = RolePadding;
    has_slot = 1'b1;
    pops     = 1'b0;
    unique case (state_q)
      HashKey: {role, has_slot} = {RoleHashKey, head_valid_i && key_ready_i};
      Mask:    role = RoleMask;
      Beats: begin
        has_slot = head_valid_i;
        if (head_i.bytes == '0 || fault != FaultNone) pops = 1'b1;
        else if (head_i.part == PartAad) {role, pops} = {RoleAad, 1'b1};
        else if (head_i.part == PartTag) role = RoleLengths;
        else if (in_text_q || starts_block) {role, pops} = {RoleText, 1'b1};
      end
      Lengths: role = RoleLengths;
      Tag:     {role, pops} = {RoleTag, tag_came_q};
      default: role = RolePadding;
    endcase
  end

  assign made          = has_slot && room_i;
  assign pop_o         = made && pops;
  assign header_used_o = made && state_q == HashKey;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q <= HashKey;
      place_q <= '0;
    end else if (made) begin
      place_q <= place_q + 1'b1;
      unique case (state_q)
        HashKey: state_q <= Mask;
        Mask:    state_q <= Beats;
        Beats: begin
          if (role == RoleLengths) state_q <= Tag;
          else if (pops && head_i.last) state_q <= Lengths;
        end
        Lengths: state_q <= Tag;
        default: state_q <= ends_block ? HashKey : Padding;
      endcase
    end
  end

  // What is known of the message so far.
  logic [95:0] nonce_q;
  logic [31:0] count_q;
  keying_t keying_q;

  always_ff @(posedge clk_i) begin
    if (rst_i || header_used_o) begin
      {keying_q, opening_q, nonce_q} <= {keying_i, opening_i, nonce_i};
      {aad_bytes_q, text_bytes_q, in_text_q, tag_came_q} <= '0;
      count_q <= 32'(IsGcm);
      fault_q <= FaultNone;
    end else if (made && state_q == Beats) begin
      if (role == RoleAad) aad_bytes_q <= aad_bytes_q + (LengthBits + 1)'(head_i.bytes[4:0]);
      if (role == RoleText) begin
        text_bytes_q <= text_bytes_q + (LengthBits + 1)'(head_i.bytes[4:0]);
        in_text_q    <= 1'b1;
        if (starts_block) count_q <= count_q + 1'b1;
      end
      tag_came_q <= role == RoleLengths;
      fault_q    <= head_i.fault;
    end
  end

  // In the clock after a slot is made, those registers have its own counter. They keep the lengths
  // for one clock more, since a slot for the tag lies between them and the next message.
  logic made_q;
  slot_t slot_q;
  word_t lengths;

  always_ff @(posedge clk_i) begin
    {valid_o, made_q} <= rst_i ? '0 : {made_q, made};
    {slot_o, keying_o} <= {slot_q, keying_q};
    if (rst_i) begin
      slot_q <= '0;
    end else begin
      slot_q <= '{role: role, opening: opening_q, fault: fault, bytes: '0};
      if (role inside {RoleAad, RoleText}) slot_q.bytes <= head_i.bytes[4:0];
      if (role inside {RoleLengths, RoleTag}) slot_q.bytes <= 5'd16;
    end

    if (!IsGcm) block_o <= {nonce_q, count_q};
    else if (slot_q.role == RoleHashKey) block_o <= '0;
    else block_o <= reverse_bytes(word_t'(count_q)) | word_t'(nonce_q);
  end

  // GCM counts bits, big-endian.
  assign lengths = IsGcm ? reverse_bytes({64'(aad_bytes_q) << 3, 64'(text_bytes_q) << 3})
                         : {64'(text_bytes_q), 64'(aad_bytes_q)};
  assign data_o = slot_o.role == RoleLengths ? lengths : data_i;
  assign idle_o = state_q == HashKey && !made_q && !valid_o;
endmodule
