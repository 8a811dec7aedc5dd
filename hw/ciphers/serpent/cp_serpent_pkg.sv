// The constants of cp_serpent_core. They are the same for every key size and both directions.
package cp_serpent_pkg;
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int rounds(int key_size);
    return 32;
  endfunction

  function automatic int max_stages(bit decrypt);
    return 3;
  endfunction

  // Clocks from key_load_i to key_ready_o: one for each of 132 prekey words, then twelve to
  // substitute and store the last.
  function automatic int key_clocks(int key_size);
    return 144;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // Clocks from an accepted block to its valid_o.
  function automatic int latency(int unroll, int stages, int key_size);
    return cp_common_pkg::ring_latency(rounds(key_size), unroll, stages) + int'(stages == 0);
  endfunction
endpackage
