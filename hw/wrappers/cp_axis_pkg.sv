// The codes on the AXI-Stream wrappers' tuser ports (docs/axi-stream.md), and what the wrappers'
// parts share.
package cp_axis_pkg;
  typedef enum logic [3:0] {
    FaultNone         = 4'd0,
    FaultNoKey        = 4'd1,
    FaultKeySize      = 4'd2,
    FaultMode         = 4'd3,
    FaultEqualKeys    = 4'd4,
    FaultKeep         = 4'd5,
    FaultPartialBlock = 4'd6,
    FaultTooLong      = 4'd7,
    FaultOrder        = 4'd8,
    FaultForged       = 4'd9,
    FaultNoSlot       = 4'd10,
    FaultUnlikeKey    = 4'd11
  } fault_e;

  // What a beat of an authenticated message holds.
  typedef enum logic [1:0] {
    PartText     = 2'd0,
    PartAad      = 2'd1,
    PartTag      = 2'd2,
    PartReserved = 2'd3
  } part_e;

  typedef logic [6:0] bytes_t;  // of a beat, which has at most 64

  // All that is known of a beat but its data.
  typedef struct packed {
    logic   last;
    part_e  part;
    fault_e fault;
    bytes_t bytes;  // 0 with a fault
  } beat_t;

  typedef logic [4:0] key_slot_t;

  // What a key is for, or why it is of no use.
  typedef struct packed {
    fault_e             fault;
    cp_mode_pkg::mode_e mode;
    logic               decrypt;
  } key_use_t;

  // What all the key slots of a core share: its decrypt_i and its key_size_i.
  typedef struct packed {
    logic       inverse;
    logic [1:0] size;
  } key_shape_t;

  function automatic key_use_t refused(fault_e fault);
    return '{fault: fault, mode: cp_mode_pkg::ModeEcb, decrypt: 1'b0};
  endfunction

  // The bits that a key slot's number adds to the top of each tuser.
  function automatic int slot_bits(int slots);
    return slots > 1 ? $bits(key_slot_t) : 0;
  endfunction

  // What a cipher.toml says of one of its cores. It is all zeros if there is no such core.
  typedef struct packed {
    int cipher;
    int core;
    cp_traits_pkg::engine_e engine;
    int block_bits;
    logic [2:0] key_sizes;
    logic [2:0][7:0] key_bytes;  // these three are by key size
    logic [2:0][7:0] rounds;
    logic [2:0][7:0] default_unroll;
    int least_unroll;
    int default_stages;
    int default_stages_forward;
    int most_stages_forward;
    int block_clocks;  // of a serial core, with its largest key
    logic decrypts;
    logic has_lanes;
    int most_slots;
    int slot_rows;  // that a wipe clears in each, if more than a block's passes
    logic [3:0] modes;  // the optional ones, as in the parameter Modes
    // The rest are for a key stream.
    int word_bits;  // 0 if it is Unroll times Lanes
    int iv_bits;
    logic msb_first;
    int words_a_block;  // which the core gives only together
    int counter_low;  // where the IV holds the number of a 64-byte block
    int counter_bits;
  } facts_t;

  /* verilator lint_off UNUSEDSIGNAL */
  // An illegal shape gives a legal width, so that elaboration reaches its own message.
  function automatic int beat_bits(facts_t facts, int lanes);
    return facts.block_bits != 0 && lanes >= 1 ? lanes * facts.block_bits : 128;
  endfunction

  function automatic int default_unroll(facts_t facts, int key_sizes);
    return int'(facts.default_unroll[key_sizes[2] ? 2 : key_sizes[1] ? 1 : 0]);
  endfunction

  function automatic int default_stages(facts_t facts, int decrypt);
    return decrypt != 0 ? facts.default_stages : facts.default_stages_forward;
  endfunction

  // The traits that the engines' parts read. They need no cipher's own package, so a design need
  // not compile any cipher that it does not use. The latency is therefore an upper bound.
  function automatic cp_traits_pkg::traits_t traits(
      facts_t facts, int key_sizes, int decrypt, int unroll, int stages, int lanes, int slots);
    traits            = '0;
    traits.cipher     = facts.cipher;
    traits.core       = facts.core;
    traits.engine     = facts.engine;
    traits.block_bits = facts.block_bits;
    traits.key_sizes  = 3'(key_sizes);
    traits.decrypt    = decrypt != 0;
    traits.unroll     = unroll;
    traits.stages     = stages;
    traits.lanes      = lanes;
    traits.slots      = slots;
    for (int n = 0; n < 3; n++) begin
      if (key_sizes[n]) begin
        traits.keys[n].bytes   = int'(facts.key_bytes[n]);
        traits.keys[n].rounds  = int'(facts.rounds[n]);
        traits.keys[n].latency = facts.block_clocks + int'(facts.rounds[n]) * (stages + 1) + 8;
      end
    end
    traits.stream.word_bits = facts.word_bits != 0 ? facts.word_bits : unroll * lanes;
    traits.stream.iv_bits   = facts.iv_bits;
    traits.stream.msb_first = facts.msb_first;
    // XTS's second core has one block at a time, so it is folded as far as it can be. It only
    // encrypts, and so keeps up with the main one in fewer stages.
    traits.tweak.unroll = facts.least_unroll;
    traits.tweak.stages =
        stages > facts.default_stages ? facts.most_stages_forward : facts.default_stages_forward;
    if (traits.tweak.stages > stages) traits.tweak.stages = stages;
  endfunction

  function automatic cp_traits_pkg::key_traits_t largest_key(cp_traits_pkg::traits_t of);
    return of.keys[of.key_sizes[2] ? 2 : of.key_sizes[1] ? 1 : 0];
  endfunction

  // A low-latency core's Clocks. Any other shape gives 0, which that core refuses.
  function automatic int clocks(cp_traits_pkg::traits_t of);
    cp_traits_pkg::key_traits_t key = largest_key(of);
    if (of.stages != 0) return 0;
    return of.unroll == key.rounds ? 1 : of.unroll == (key.rounds + 1) / 2 ? 2 : 0;
  endfunction

  // Enough places for the words that fill the core, and for those on their way to and from it.
  function automatic int credits(facts_t facts, int unroll, int stages);
    return 2 ** $clog2(facts.words_a_block * cp_common_pkg::ring_slots(unroll, stages) + 28);
  endfunction

  // A core's key_size_i for a key of this length, or NoSize if that length is not built.
  localparam logic [1:0] NoSize = 2'd3;

  function automatic logic [1:0] size_of(cp_traits_pkg::traits_t of, logic [7:0] bytes);
    size_of = NoSize;
    for (int n = 0; n < 3; n++) begin
      if (of.key_sizes[n] && bytes == 8'(of.keys[n].bytes)) size_of = 2'(n);
    end
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
endpackage
