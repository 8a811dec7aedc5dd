// What every engine is told of a job, and the timing that it shares with the shell.
// Byte n of the key and the IV is bits [8n+7:8n].
package cp_engine_pkg;
  localparam int UnitBits = 512;  // a job is padded to a whole number of these units

  /* verilator lint_off UNUSEDPARAM */
  localparam int JobsInFlight = 32;  // the most that are taken and still await their trailers
  /* verilator lint_on UNUSEDPARAM */

  // From an engine's out_pop_i to its out_data_o: as long as a RAM of several banks takes.
  localparam int ResultClocks = cp_prim_pkg::ReadClocks + 1;

  // A job's length: its whole units, and whether a padded one follows.
  typedef struct packed {
    logic [25:0] whole;
    logic        partial;
  } size_t;

  // All that a key schedule depends on.
  typedef struct packed {
    logic         decrypt;
    logic [1:0]   size;  // the core's key_size_i
    logic [255:0] bits;
  } key_t;

  // Where the host wants a job's key to be looked for and kept.
  typedef struct packed {
    logic       named;   // otherwise that is left to the engine
    logic [4:0] number;  // from 0. A named slot is one that the design has
  } slot_wish_t;

  typedef struct packed {
    // A sync job, or one that was refused. Its words are counted through, but never reach the
    // cipher, and its key is not loaded.
    logic               blank;
    logic               authenticated;  // it is sealed or opened, and a message_t comes with it
    cp_mode_pkg::mode_e mode;
    size_t              size;
    logic [127:0]       iv;
    slot_wish_t         slot;
    key_t               key;
  } job_t;
endpackage
