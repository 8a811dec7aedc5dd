// The constants of cp_rc6_core. key_size is 0, 1 or 2 for 128, 192 or 256 bits, and changes none.
package cp_rc6_pkg;
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int rounds(int key_size);
    return 20;
  endfunction

  // Clocks from key_load_i to key_ready_o: seven for each step of the mixing, and four more.
  function automatic int key_clocks(int key_size);
    return 132 * 7 + 4;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // The most Stages with which the adder behind the multipliers can be a DSP48's own.
  function automatic int dsp48_stages(bit decrypt);
    return decrypt ? 9 : 8;
  endfunction

  // One more is for parts on which that adder is in the fabric, and may be far away.
  function automatic int max_stages(bit decrypt);
    return dsp48_stages(decrypt) + 1;
  endfunction

  // Clocks from an accepted block to its valid_o. Each of the two whitenings is cut as finely as
  // the rounds' adders.
  function automatic int latency(int unroll, int stages, int key_size);
    int whitening = int'(stages >= 4) + int'(stages >= 8);
    int ring = cp_common_pkg::ring_latency(rounds(key_size), unroll, stages);
    return ring + 2 * whitening + int'(stages == 0) + 1;
  endfunction
endpackage
