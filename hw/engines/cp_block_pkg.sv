// What the parts of the block engine share.
package cp_block_pkg;
  // The trips that a block makes through the built rounds. The last one may be short.
  function automatic int passes(int rounds, int unroll);
    return unroll > 0 ? (rounds - 1) / unroll + 1 : 1;
  endfunction

  // What it is told of a job besides its job_t. Only the optional modes need it.
  typedef struct packed {
    logic                 serial;         // each block waits for the one before it
    // The rest is for XTS.
    logic [5:0]           odd_bytes;      // the length, less its whole units
    cp_mode_pkg::sector_t sector;
    logic                 counts_chunks;  // the tweak counts chunks, and not sectors
    logic [255:0]         upper_key;      // the header's key goes on here
  } block_job_t;
endpackage
