// What every cipher core shares: the key size codes and the geometry of cp_round_ring.
package cp_common_pkg;
  // A cipher numbers its own key sizes 0, 1 and 2, from the smallest, and a core's key_size_i is
  // such a number. Its KeySizes parameter has bit n set when size n is built in.
  function automatic logic [1:0] largest_key_size(logic [2:0] key_sizes);
    return key_sizes[2] ? 2'd2 : key_sizes[1] ? 2'd1 : key_sizes[0] ? 2'd0 : 2'd3;
  endfunction

  // The size asked for if it is built in, else the largest that is. With one size built in this
  // is a constant, so synthesis drops the logic of the others.
  function automatic logic [1:0] built_key_size(logic [2:0] key_sizes, logic [1:0] key_size);
    if (key_sizes[0] && key_size == 2'd0) return 2'd0;
    if (key_sizes[1] && key_size == 2'd1) return 2'd1;
    return largest_key_size(key_sizes);
  endfunction

  // Bits of an index over `count` things; never 0.
  function automatic int index_bits(int count);
    return count > 1 ? $clog2(count) : 1;
  endfunction

  // Trips round the ring. An illegal Unroll gives 1, so that elaboration reaches its own message.
  function automatic int ring_passes(int rounds, int unroll);
    return unroll >= 1 && unroll <= rounds ? rounds / unroll : 1;
  endfunction

  // Registers in one trip: the head register, and those of the rounds. They have nothing to do with
  // key slots, so a core that has those says cp_slots_pkg::ring_places().
  function automatic int ring_slots(int unroll, int stages);
    return unroll >= 1 && stages >= 0 ? 1 + unroll * stages : 1;
  endfunction

  // Clocks from the ring's block_i to its tail_i, for a block that needs `rounds` rounds. A short
  // key may need fewer than are built, and then its blocks pass only those.
  function automatic int ring_latency(int rounds, int unroll, int stages);
    return ring_passes(rounds, unroll) * ring_slots(unroll < rounds ? unroll : rounds, stages);
  endfunction
endpackage
