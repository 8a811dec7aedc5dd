// The job protocol of docs/protocol.md. Fields are little-endian, and byte n of a header or a
// trailer is bits [8n+7:8n], so each struct lists its last field first.
package cp_job_pkg;
  localparam int UnitByteBits = $clog2(cp_engine_pkg::UnitBits / 8);

  localparam logic [31:0] HeaderMagic = 32'h424a5043;  // "CPJB"
  localparam logic [31:0] TrailerMagic = 32'h52545043;  // "CPTR"

  typedef enum logic [7:0] {
    JobDone        = 8'd0,
    JobNoOperation = 8'd1,
    JobNoCipher    = 8'd2,
    JobNoKeySize   = 8'd3,
    JobNoDirection = 8'd4,
    JobBadLength   = 8'd5,
    JobReservedSet = 8'd6,
    JobForged      = 8'd7
  } job_status_e;

  // A design refuses a job with any bit set here that it has no use for.
  typedef struct packed {
    logic [7:0]  last_reserved;
    logic [7:0]  tag_bytes;
    logic [7:0]  reserved;
    logic [7:0]  key_slot;  // from 1
    logic [4:0]  reserved_flags;
    logic        counter_block;
    logic        counts_chunks;
    logic        resume;
    logic [7:0]  state_units;
    logic [15:0] sector_bytes;
  } extension_t;

  typedef struct packed {
    logic [31:0]  crc;
    extension_t   extension;
    logic [31:0]  aad_length;
    logic [127:0] tag;
    logic [511:0] key;
    logic [127:0] iv;
    logic [31:0]  length;
    logic [31:0]  id;
    logic [7:0]   key_bytes;
    logic [7:0]   cipher;
    logic [7:0]   operation;
    logic [7:0]   version;
    logic [31:0]  magic;
  } header_t;

  // Where the two fields start that the parser needs before it has the whole header.
  localparam int OperationBit = 8 * 5, LengthBit = 8 * 12;

  typedef struct packed {
    logic [63:0]  tag_check;
    logic [127:0] tag;
    logic [63:0]  end_clock;
    logic [63:0]  start_clock;
    logic [31:0]  crc_out;
    logic [31:0]  crc_in;
    logic [31:0]  length;
    logic [31:0]  id;
    logic [7:0]   spare;
    logic [7:0]   status;
    logic [7:0]   operation;
    logic [7:0]   version;
    logic [31:0]  magic;
  } trailer_t;

  // What the reply builder must know before a job's first word.
  typedef struct packed {
    logic                 generated;
    logic                 blank;
    cp_engine_pkg::size_t size;
  } plan_t;

  // What waits for the trailer while a job's payload passes the engine.
  typedef struct packed {
    logic [63:0] start_clock;
    logic [31:0] length;
    logic [31:0] id;
    job_status_e status;
    logic [7:0]  operation;
  } record_t;

  // The words that wait while keys are scheduled ahead: those of two schedules, since the host has
  // each new key scheduled twice. LUT RAM is dear, so they fill 8 KiB and 16 banks at most.
  function automatic int backlog_words(int key_clocks, int word_bits);
    int most = word_bits > 128 ? 65536 / word_bits : 512;
    if (key_clocks == 0) return 0;
    backlog_words = 2 * cp_prim_pkg::BankWords;
    while (backlog_words < 2 * key_clocks && backlog_words < most) backlog_words *= 2;
  endfunction

  localparam int BeatClocks = 3;  // from cp_bus_streams's room_i to its push_o
  // From cp_reply_builder's room_i to its valid_o.
  localparam int ReplyClocks = cp_engine_pkg::ResultClocks + cp_crc_pkg::CrcClocks + 3;
endpackage
