// The constants of cp_3des_core. They are the same for two and three keys, and both directions.
package cp_3des_pkg;
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int rounds(int key_size);
    return 48;
  endfunction

  // The most Stages with logic in each.
  function automatic int logic_stages();
    return 2;
  endfunction

  // One more is for parts with 4-input LUTs, where an S-box leaves little time for a long wire.
  function automatic int max_stages(bit decrypt);
    return logic_stages() + 1;
  endfunction

  // Clocks from key_load_i to key_ready_o: 29 for each DES key, and eight to start and to store.
  function automatic int key_clocks(int key_size);
    return 95;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // Clocks from an accepted block to its valid_o.
  function automatic int latency(int unroll, int stages, int key_size);
    return cp_common_pkg::ring_latency(rounds(key_size), unroll, stages) + 1;
  endfunction
endpackage
