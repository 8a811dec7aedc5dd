// The constants of cp_twofish_core. They are the same for every key size and both directions.
package cp_twofish_pkg;
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int rounds(int key_size);
    return 16;
  endfunction

  function automatic int default_stages();
    return 12;
  endfunction

  // The last three are for a core that fills a part with 4-input LUTs, and so has long wires.
  function automatic int max_stages(bit decrypt);
    return 15;
  endfunction

  // Clocks from key_load_i to key_ready_o: one for each of 40 key words and 256 S-box entries, 25
  // for the last entry to be computed, and 18 for it to reach the last of 16 rounds.
  function automatic int key_clocks(int key_size);
    return 339;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // Clocks from an accepted block to its valid_o. The last one is the output whitening.
  function automatic int latency(int unroll, int stages, int key_size);
    return cp_common_pkg::ring_latency(rounds(key_size), unroll, stages) + 1;
  endfunction
endpackage
