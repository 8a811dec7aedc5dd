// Gets each job's key into the AES core, unless it is there already, and says when it may be used.
//
// With one slot a job passes straight to the engine, and a new key is scheduled as the job starts.
// With several, a job is held back until cp_key_directory has found it a slot. That goes on while
// the engine is busy with the job before, so a new key is scheduled behind that job's stream. The
// engine may take a job whose key is still loading, and then waits for ready_o.
//
// Timing: the job is steady from four clocks before job_valid_i until the clock after job_take_i.
// At starting_i no word is in flight, and ready_o speaks of that job from the sixth clock after.
// With several slots, for a new key whose slot is free and an engine that is idle:
//
//   clock                  0   1   2   3   4   5   6  ... 4+K 5+K     K is the core's key_clocks()
//   job_valid_i            1   1   1   1   1   1   .
//   job_valid_o            .   .   .   .   1   1   .
//   starting_i             .   .   .   .   1   .   .
//   job_take_i             .   .   .   .   .   1   .
//   key_load_o             .   .   .   .   1   .   .
//   slot_o                                         S       S   S
//   ready_o                                                .   1
module cp_gcm_keys
  import cp_engine_pkg::*;
  import cp_slots_pkg::*;
#(
  parameter logic [2:0] KeySizes = 3'b111,
  parameter int         Slots    = 1
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         dummy_key_i,  // cp_erase_timer's

  input  logic         job_valid_i,
  output logic         job_valid_o,  // to the engine
  input  logic         starting_i,   // the job's key stream
  output logic         ready_o,
  /* verilator lint_off UNUSEDSIGNAL */
  input  job_t         job_i,        // one slot needs only its key, and none of the next three
  input  logic         job_take_i,
  input  logic         release_i,    // the oldest job has ended
  input  logic         has_key_i,    // the core's ready_o
  /* verilator lint_on UNUSEDSIGNAL */

  // The rest are the core's ports of these names.
  input  logic         key_ready_i,
  output logic         key_load_o,
  output logic [255:0] key_o,
  output logic [1:0]   key_size_o,
  output slot_t        key_slot_o,
  output slot_t        slot_o
);
  /* verilator lint_off UNUSEDSIGNAL */
  key_t key;  // its direction is always forward
  /* verilator lint_on UNUSEDSIGNAL */
  logic load;

  assign key_o = key.bits;

  cp_copy u_key_load (.clk_i, .d_i(load || dummy_key_i), .q_o(key_load_o));
  always_ff @(posedge clk_i) begin
    key_size_o <= rst_i ? cp_common_pkg::largest_key_size(KeySizes) : key.size;
  end

  if (Slots == 1) begin : gen_one
    logic same_key, store;

    cp_copy u_store (.clk_i, .d_i(starting_i && !same_key), .q_o(store));
    cp_key_memo u_key (
      .clk_i, .rst_i, .key_i(job_i.key), .store_i(store), .key_o(key), .same_o(same_key)
    );
    cp_delay #(.Clocks(2)) u_stored (.clk_i, .d_i(store), .q_o(load));

    always_ff @(posedge clk_i) ready_o <= key_ready_i && !key_load_o;

    assign job_valid_o = job_valid_i;
    assign {key_slot_o, slot_o} = '0;
  end else begin : gen_many
    // One job waits here, one is in the engine, and one has a verdict that is yet to be released.
    localparam int Jobs = 3;

    logic placed, start_q, loading_q;

    /* verilator lint_off PINCONNECTEMPTY */
    cp_key_directory #(.Slots(Slots), .Jobs(Jobs)) u_directory (
      .clk_i, .rst_i, .job_valid_i, .job_i, .upper_key_i('0), .room_i(!job_valid_o),
      .take_o(placed), .slot_o(key_slot_o), .may_load_i(!loading_q), .load_o(load), .key_o(key),
      .upper_key_o(), .release_i
    );
    /* verilator lint_on PINCONNECTEMPTY */

    always_ff @(posedge clk_i) begin
      job_valid_o <= !rst_i && (placed || (job_valid_o && !job_take_i));
      loading_q   <= !rst_i && (key_load_o || (loading_q && !key_ready_i));

      // The directory goes on to the next job, so the running job's slot needs a register.
      start_q <= starting_i;
      if (rst_i || start_q) slot_o <= key_slot_o;
      ready_o <= has_key_i;
    end
  end
endmodule
