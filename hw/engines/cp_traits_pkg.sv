// All that the shell and the engines know of a design. They never ask which cipher it is.
//
// cp_cipher_pkg::traits() fills this in. That package is written for each build, from the cipher's
// cipher.toml and its core's own package: see docs/adding-a-cipher.md.
package cp_traits_pkg;
  typedef enum logic [1:0] {
    BlockEngine  = 2'd0,
    AeadEngine   = 2'd1,
    StreamEngine = 2'd2
  } engine_e;

  // One of the cipher's key sizes. It is all zeros if that size is not built.
  typedef struct packed {
    int bytes;
    int rounds;
    int latency;     // clocks from a block to its result
    int key_clocks;  // clocks from a key to the first block
  } key_traits_t;

  // A core with the ports of docs/stream-cores.md. It is all zeros for any other.
  typedef struct packed {
    int   word_bits;
    int   iv_bits;
    logic msb_first;  // a byte's highest bit is its first
    logic resumable;
  } stream_traits_t;

  // The second core that XTS needs. It is all zeros in a design without XTS.
  typedef struct packed {
    int unroll;
    int stages;
    int latency;  // with the largest key
  } tweak_traits_t;

  typedef struct packed {
    int                       cipher;  // the number that job headers must carry
    int                       core;    // which of that cipher's cores
    engine_e                  engine;
    cp_mode_pkg::operations_t operations;
    int                       block_bits;
    key_traits_t [2:0]        keys;    // by the core's key_size_i
    stream_traits_t           stream;
    tweak_traits_t            tweak;
    logic                     nonces_and_tags;  // an AEAD that takes other sizes of both
    int                       slot_rows;  // that a wipe clears, if more than a block's passes
    // The core's parameters.
    logic [2:0]               key_sizes;
    logic                     decrypt;
    int                       unroll;
    int                       stages;
    int                       lanes;
    int                       slots;   // the keys that it holds at once
  } traits_t;

  // The parameters of that second core.
  function automatic traits_t tweak_traits(traits_t traits);
    tweak_traits         = traits;
    tweak_traits.decrypt = 1'b0;
    tweak_traits.unroll  = traits.tweak.unroll;
    tweak_traits.stages  = traits.tweak.stages;
    tweak_traits.lanes   = 1;
  endfunction

  // An image's ciphers after its first. All have words of the same width.
  typedef struct packed {
    int            count;
    traits_t [6:0] ciphers;
  } further_t;

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic traits_t nth_traits(traits_t first, further_t further, int n);
    if (n == 0) return first;
    return further.ciphers[n-1];
  endfunction

  function automatic logic holds_aead(traits_t first, further_t further);
    holds_aead = first.engine == AeadEngine;
    for (int n = 0; n < further.count; n++) holds_aead |= further.ciphers[n].engine == AeadEngine;
  endfunction

  // The longest key schedule among an image's ciphers that have slots, or 0 if none has.
  function automatic int lookahead_clocks(traits_t first, further_t further);
    lookahead_clocks = 0;
    for (int n = 0; n <= further.count; n++) begin
      traits_t own = nth_traits(first, further, n);
      for (int size = 0; size < 3; size++) begin
        if (own.slots > 1 && own.keys[size].key_clocks > lookahead_clocks) begin
          lookahead_clocks = own.keys[size].key_clocks;
        end
      end
    end
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
endpackage
