// What the parts of a core with key slots share. docs/cores.md describes the slots.
package cp_slots_pkg;
  typedef logic [4:0] slot_t;

  // What cp_key_slots tells everything that stores keys to do in this clock.
  typedef struct packed {
    logic       load;  // store what the key schedule writes
    logic       wipe;  // write zeros over one row
    slot_t      slot;  // of either
    logic [7:0] row;   // of a wipe: a pass, or an entry of Twofish's S-boxes
  } store_t;

  // The places in cp_round_ring: the head register, and those of the rounds.
  function automatic int ring_places(int unroll, int stages);
    return cp_common_pkg::ring_slots(unroll, stages);
  endfunction

  // Bits of a block's tag, which is its pass above its slot. With one slot it is the pass alone.
  function automatic int tag_bits(int passes, int slots);
    return cp_common_pkg::index_bits(passes) + $clog2(slots);
  endfunction

  // Clocks without a load in which a reset's wipe ends, for a core that has `rows` rows in each
  // slot. The RAMs have room for a power of two of slots, and the last zeros take up to 20 clocks
  // to reach the farthest of them.
  function automatic int wipe_clocks(int rows, int slots);
    return slots > 1 ? (rows << $clog2(slots)) + 20 : 0;
  endfunction
endpackage
