// Trivium's sizes and taps, and its core's timing. The last two functions take the arguments that
// the shell gives every stream core's, of which only the width matters here.
package cp_trivium_pkg;
  localparam int KeyBits = 80;  // and the IV's
  localparam int MixSteps = 4 * 288;

  // Each register feeds the next in the ring with the sum of a middle bit, its last bit, the
  // product of the two before that, and a bit of the register ahead. Each word has one of those
  // for 64 steps, the first lowest.
  typedef struct packed {
    logic [2:0][63:0] middle, last, factor0, factor1, ahead;
  } taps_t;

  // The specification's bit s(k). The state is as in cp_trivium_core.
  function automatic logic [63:0] tap(logic [287:0] state, int k);
    return 64'(state >> (k <= 93 ? 93 - k : k <= 177 ? 93 + 177 - k : 177 + 288 - k));
  endfunction

  function automatic taps_t taps_of(logic [287:0] s);
    return '{
      middle: {tap(s, 243), tap(s, 162), tap(s, 66)},
      last: {tap(s, 288), tap(s, 177), tap(s, 93)},
      factor0: {tap(s, 286), tap(s, 175), tap(s, 91)},
      factor1: {tap(s, 287), tap(s, 176), tap(s, 92)},
      ahead: {tap(s, 69), tap(s, 264), tap(s, 171)}
    };
  endfunction

  function automatic logic [63:0] feedback(taps_t taps, logic [1:0] r);
    return taps.middle[r] ^ taps.last[r] ^ (taps.factor0[r] & taps.factor1[r]) ^ taps.ahead[r];
  endfunction

  function automatic int key_words(int width);
    return (KeyBits + width - 1) / width;
  endfunction

  function automatic int mix_clocks(int width);
    return (MixSteps + width - 1) / width;
  endfunction

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int latency(int width, int stages, int key_size);
    return 1;
  endfunction

  function automatic int setup_clocks(int width, int stages, int key_size);
    return 2 * key_words(width) + mix_clocks(width) + 1;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
endpackage
