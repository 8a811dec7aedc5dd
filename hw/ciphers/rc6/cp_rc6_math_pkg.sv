// The mathematics of RC6-32/20. First comes a plain round in the words of the specification. No
// circuit is built from it: it is there to be read, and cp_rc6_round is proved equal to it. Then
// come the places where that round may be cut.
//
// Bit order: words are little-endian. A state's words 0 to 3 are the specification's A, B, C and D.
package cp_rc6_math_pkg;
  typedef logic [31:0] word_t;
  typedef logic [1:0][31:0] pair_t;
  typedef logic [3:0][31:0] state_t;

  function automatic word_t rotate_left(word_t word, logic [4:0] amount);
    return 32'({word, word} << amount >> 32);
  endfunction

  // ---- The plain round --------------------------------------------------------------------------

  function automatic word_t rotate_right(word_t word, logic [4:0] amount);
    return 32'({word, word} >> amount);
  endfunction

  function automatic word_t quadratic(word_t x);
    return x * (2 * x + 1);
  endfunction

  // In round i, s[0] is S[2i] and s[1] is S[2i + 1].
  function automatic state_t encrypt_round(state_t state, pair_t s);
    word_t a, b, c, d, t, u;
    {d, c, b, a} = state;
    t = rotate_left(quadratic(b), 5);
    u = rotate_left(quadratic(d), 5);
    a = rotate_left(a ^ t, u[4:0]) + s[0];
    c = rotate_left(c ^ u, t[4:0]) + s[1];
    {a, b, c, d} = {b, c, d, a};
    return {d, c, b, a};
  endfunction

  function automatic state_t decrypt_round(state_t state, pair_t s);
    word_t a, b, c, d, t, u;
    {d, c, b, a} = state;
    {a, b, c, d} = {d, a, b, c};
    u = rotate_left(quadratic(d), 5);
    t = rotate_left(quadratic(b), 5);
    c = rotate_right(c - s[1], t[4:0]) ^ u;
    a = rotate_right(a - s[0], u[4:0]) ^ t;
    return {d, c, b, a};
  endfunction

  // ---- The pipelined round ----------------------------------------------------------------------

  // Each cut is named for the value that it holds. The masks are the specification's t and u.
  typedef struct packed {
    logic spare;       // a third register for each multiplier
    logic multiplied;  // the two products that make up quadratic()
    logic fetched;     // the same, on their way from the multipliers to the adder
    logic squared;     // their sum, which is the mask
    logic turned_1;    // rotated by bit 0 of the amount
    logic turned_7;    // and by bits 1 and 2
    logic rotated;     // and by bits 3 and 4
    logic unmasked;    // after the XOR with the mask, which comes here when decrypting
    logic halves;      // the two halves of each sum, before the carry between them
    logic keyed;       // after the addition of the key
    logic delivered;   // the same, on its way from the adder to the next round
  } cuts_t;

  // The cuts that are registers at this depth. Only a core with Decrypt has `unmasked`.
  // The whitenings have a clock for `rotated`, and one for `halves` or `delivered`, which
  // cp_rc6_pkg::latency() counts.
  function automatic cuts_t cuts(int stages, bit decrypt);
    cuts_t on;
    on.keyed      = stages >= 1;
    on.squared    = stages == 2 || stages >= 4;
    on.multiplied = stages >= 3;
    on.turned_7   = stages == 3 || stages >= 6;
    on.rotated    = stages >= 4;
    on.turned_1   = stages >= 5;
    on.spare      = stages >= 7;
    on.unmasked   = decrypt && stages >= 9;
    on.fetched    = stages > cp_rc6_pkg::dsp48_stages(decrypt);
    on.delivered  = on.fetched;
    on.halves     = stages >= 8 && !on.delivered;
    return on;
  endfunction

  // Clocks into a round at which it reads its keys. In a folded ring, a key that is read in the
  // first clock is looked up by a pass number that is not in a register yet, which is slow. So the
  // early keys wait a clock where the square is deep enough to leave time for it.
  function automatic int early_key_stage(int stages);
    return stages >= 4 ? 1 : 0;
  endfunction

  function automatic int late_key_stage(int stages, bit decrypt);
    cuts_t on = cuts(stages, decrypt);
    on.halves    = 1'b0;
    on.keyed     = 1'b0;
    on.delivered = 1'b0;
    return $countones(on);
  endfunction
endpackage
