// The constants of cp_aes_core. key_size is 0, 1 or 2 for 128, 192 or 256 bits.
package cp_aes_pkg;
  function automatic int rounds(int key_size);
    return 10 + 2 * key_size;
  endfunction

  // The most Stages with S-boxes that are tables: one level of 6-input LUTs between registers.
  function automatic int table_stages(bit decrypt);
    return decrypt ? 6 : 3;
  endfunction

  // One level of 4-input LUTs.
  function automatic int max_stages(bit decrypt);
    return table_stages(decrypt) + 6;
  endfunction

  // Clocks from an accepted block to its valid_o.
  function automatic int latency(int unroll, int stages, int key_size);
    return cp_common_pkg::ring_latency(rounds(key_size), unroll, stages) + int'(stages == 0);
  endfunction

  // Clocks from key_load_i to key_ready_o: the laps of cp_aes_key_expansion, and seven more.
  function automatic int key_clocks(int key_size);
    return key_size == 0 ? 130 : key_size == 1 ? 106 : 150;
  endfunction
endpackage
