// Judges a job header, apart from its CRC. It tells three things: whether the stream can still be
// cut into jobs after it, whether this design can do the job, and what the engine must be told.
//
// Timing: the outputs follow header_i by three clocks at most, and the key and the IV at once. With
// an AEAD engine the status takes a clock more. It may take longer still to follow the length and
// the IV, which does no harm, as those come early in a header.
module cp_header_check
  import cp_job_pkg::*;
  import cp_mode_pkg::*;
  import cp_registers_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter traits_t Traits = '0
) (
  input  logic                     clk_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  header_t                  header_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output logic                     framed_o,  // there is no fault
  output fault_e                   fault_o,
  output job_status_e              status_o,
  output cp_engine_pkg::job_t      job_o,
  output cp_block_pkg::block_job_t block_job_o
);
  localparam bit Authenticates = Traits.engine == AeadEngine;
  // A design that cannot decrypt still knows the operation, and refuses it by another status.
  localparam bit HasEcb = has(Traits.operations, OpEcbEncrypt);
  localparam bit HasCtr = has(Traits.operations, OpCtr);
  localparam bit HasXts = has(Traits.operations, OpXtsEncrypt);
  localparam bit HasStream = has(Traits.operations, OpStream);
  localparam bit Resumable = Traits.stream.resumable;
  localparam bit HasSlots = Traits.slots > 1;
  localparam extension_t Known = '{
      last_reserved: '0,
      tag_bytes: {8{Traits.nonces_and_tags}},
      reserved: '0,
      key_slot: {8{HasSlots}},
      reserved_flags: '0,
      counter_block: Traits.nonces_and_tags,
      counts_chunks: HasXts,
      resume: Resumable,
      state_units: {8{Resumable}},
      sector_bytes: {16{HasXts}}
  };

  logic [63:0] reserved;
  assign reserved = header_i.extension & ~Known;

  logic optional, optional_inverse, xts, stray;
  /* verilator lint_off UNUSEDSIGNAL */
  logic any_length, bad_sectors;  // only a block cipher's rules read these
  /* verilator lint_on UNUSEDSIGNAL */
  mode_e optional_mode;

  if (HasXts || chains(Traits.operations)) begin : gen_optional_modes
    cp_mode_check #(.Operations(Traits.operations)) u_modes (
      .clk_i, .header_i, .known_o(optional), .mode_o(optional_mode), .inverse_o(optional_inverse),
      .any_length_o(any_length), .xts_o(xts), .bad_sectors_o(bad_sectors), .stray_o(stray),
      .job_o(block_job_o)
    );
  end else begin : gen_no_optional_modes
    assign {optional, optional_inverse, any_length, xts, bad_sectors, stray, block_job_o} = '0;
    assign optional_mode = ModeEcb;
  end

  // Each field is compared by itself, and wide ones in pieces of 16 bits, to keep the logic
  // shallow.
  logic [1:0] magic_half_q, aad_half_q;
  logic [3:0] reserved_quarter_q;
  logic magic_q, version_q, aad_q, reserved_q, cipher_q, partial_q;
  logic sync_q, ecb_encrypt_q, ecb_decrypt_q;
  logic ctr_q;  // the job adds a key stream, from a counter or from a stream cipher
  logic [2:0] key_size_q;  // one-hot, or 0 for a size that is not built

  always_ff @(posedge clk_i) begin
    for (int n = 0; n < 2; n++) begin
      magic_half_q[n] <= header_i.magic[16*n+:16] == HeaderMagic[16*n+:16];
      aad_half_q[n]   <= header_i.aad_length[16*n+:16] != '0;
    end
    for (int n = 0; n < 4; n++) reserved_quarter_q[n] <= reserved[16*n+:16] != '0;

    magic_q       <= &magic_half_q;
    version_q     <= header_i.version == VersionProtocol;
    aad_q         <= |aad_half_q;
    reserved_q    <= |reserved_quarter_q || stray;
    cipher_q      <= header_i.cipher == 8'(Traits.cipher);
    partial_q     <= header_i.length[UnitByteBits-1:0] != '0;
    sync_q        <= header_i.operation == OpSync;
    ecb_encrypt_q <= HasEcb && header_i.operation == OpEcbEncrypt;
    ecb_decrypt_q <= HasEcb && header_i.operation == OpEcbDecrypt;
    ctr_q         <= (HasCtr && header_i.operation inside {OpCtr, OpGenerate})
                  || (HasStream && header_i.operation inside {OpStream, OpGenerate});
    for (int n = 0; n < 3; n++) begin
      key_size_q[n] <= Traits.key_sizes[n]
                    && header_i.key_bytes == 8'(Traits.keys[n].bytes) << xts;  // which has two keys
    end
  end

  // Each engine has its own rules for lengths. A bad one only fails its job. One that is unframed
  // leaves the parser unable to find the next header.
  logic seals_or_opens, bad_length, unframed;
  /* verilator lint_off UNUSEDSIGNAL */
  logic wraps;
  /* verilator lint_on UNUSEDSIGNAL */

  // Without a block cipher, CTR counts units in the IV's first four bytes, and must not wrap.
  if (HasCtr && Traits.engine != BlockEngine) begin : gen_unit_counter
    logic [32:0] end_count_q;

    always_ff @(posedge clk_i) begin
      end_count_q <= 33'(header_i.iv[31:0]) + 33'(header_i.length[31:UnitByteBits]);
      wraps       <= end_count_q[32] && (partial_q || end_count_q[31:0] != '0);
    end
  end else begin : gen_no_unit_counter
    assign wraps = 1'b0;
  end

  if (Authenticates) begin : gen_aead
    // Under 2^31 each, the two lengths add up in 32 bits, and no AEAD's counter can wrap.
    logic operation_q, unframed_q, bad_tag_q;
    logic [7:0] tag_bytes;  // 4 to 15, or 0 for all 16

    assign tag_bytes = header_i.extension.tag_bytes & Known.tag_bytes;

    always_ff @(posedge clk_i) begin
      operation_q <= header_i.operation inside {OpSeal, OpOpen};
      unframed_q  <= header_i.aad_length[31] || (header_i.length[31] && |aad_half_q);
      bad_tag_q   <= tag_bytes[7:4] != '0 || (tag_bytes[3:2] == '0 && tag_bytes[1:0] != '0);
    end

    assign seals_or_opens = operation_q;
    assign bad_length     = ctr_q ? wraps || aad_q : header_i.length[31] || bad_tag_q;
    assign unframed       = unframed_q;
  end else if (Traits.engine == StreamEngine) begin : gen_stream
    // A state counts in the length. A generate job has no payload to carry one in.
    localparam int StateUnits = cp_stream_pkg::StateUnits;

    logic could_carry_q, bad_state_q;

    always_ff @(posedge clk_i) begin
      could_carry_q <= header_i.length[31:UnitByteBits] >= 26'(StateUnits)
                    && header_i.operation != OpGenerate;
      if (header_i.extension.state_units == '0) bad_state_q <= header_i.extension.resume;
      else bad_state_q <= header_i.extension.state_units != 8'(StateUnits) || !could_carry_q;
    end

    assign seals_or_opens = 1'b0;
    assign bad_length     = wraps || (Resumable && bad_state_q);
    assign unframed       = aad_q;
  end else begin : gen_block_cipher
    localparam int BlockBytes = Traits.block_bits / 8;

    logic whole_blocks_q;
    always_ff @(posedge clk_i) whole_blocks_q <= header_i.length[$clog2(BlockBytes)-1:0] == '0;

    assign seals_or_opens = 1'b0;
    assign bad_length     = !(ctr_q || any_length || whole_blocks_q) || bad_sectors;
    assign unframed       = aad_q;
  end

  job_status_e status, status_q;
  logic blank_q, known, inverse;

  assign known   = ecb_encrypt_q || ecb_decrypt_q || ctr_q || optional || seals_or_opens;
  assign inverse = ecb_decrypt_q || optional_inverse;

  always_comb begin
    if (sync_q) status = JobDone;
    else if (!known) status = JobNoOperation;
    else if (!cipher_q) status = JobNoCipher;
    else if (key_size_q == '0) status = JobNoKeySize;
    else if (inverse && !Traits.decrypt) status = JobNoDirection;
    else if (bad_length) status = JobBadLength;
    else status = JobDone;
  end

  always_ff @(posedge clk_i) begin
    status_q <= status;
    status_o <= reserved_q ? JobReservedSet : status_q;
    blank_q  <= reserved_q || sync_q || status_q != JobDone;
    framed_o <= magic_q && version_q && !unframed;
    if (!magic_q) fault_o <= FaultBadMagic;
    else if (!version_q) fault_o <= FaultBadVersion;
    else if (unframed) fault_o <= FaultAadLength;
    else fault_o <= FaultNone;
  end

  // A slot that the design lacks is no error. It counts as none.
  cp_engine_pkg::slot_wish_t slot_q;

  always_ff @(posedge clk_i) begin
    slot_q.named  <= HasSlots && header_i.extension.key_slot inside {[8'd1 : 8'(Traits.slots)]};
    slot_q.number <= HasSlots ? header_i.extension.key_slot[4:0] - 1'b1 : '0;
  end

  // Without its bit 0, the one-hot key size reads 0, 1 or 2, which is the core's key_size_i.
  assign job_o = '{
          blank: blank_q,
          authenticated: Authenticates && !ctr_q,
          mode: Authenticates || ctr_q ? ModeCtr : optional_mode,
          size: '{whole: header_i.length[31:UnitByteBits], partial: partial_q},
          iv: header_i.iv,
          slot: slot_q,
          key: '{decrypt: inverse, size: key_size_q[2:1], bits: header_i.key[255:0]}
      };
endmodule
