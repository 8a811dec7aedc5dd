// Lets a core with key slots schedule a job's key while earlier jobs still stream. A job is taken
// as soon as it has a slot, waits in a queue without its key, and is offered again once that slot
// is ready. Its payload waits meanwhile in cp_job_path's FIFOs.
//
// Timing: the job_ and load ports are cp_key_directory's. key_ready_i is low from the clock after
// load_o until the core has that key. A queued job is offered eight clocks after it was taken, at
// the soonest. It is steady from two clocks before queued_valid_o until the clock after
// queued_take_i. Its slot is the one that holds its key, and the bits of its keys are zeros.
//
// A reset erases it, as cp_erasable_ram's erase_i does, with the job on its inputs.
module cp_key_lookahead
  import cp_block_pkg::*;
  import cp_engine_pkg::*;
  import cp_prim_pkg::*;
#(
  parameter int Slots   = 2,
  parameter bit TwoKeys = 1'b0,
  parameter int Jobs    = JobsInFlight  // a power of two, from 4
) (
  input  logic         clk_i,
  input  logic         rst_i,

  input  logic         job_valid_i,
  output logic         job_take_o,
  input  job_t         job_i,
  input  block_job_t   block_job_i,
  input  logic         release_i,

  output logic         load_o,
  output logic [4:0]   load_slot_o,
  output key_t         key_o,
  output logic [255:0] upper_key_o,
  input  logic         key_ready_i,

  output logic         queued_valid_o,
  input  logic         queued_take_i,
  output job_t         queued_o,
  output block_job_t   queued_block_o
);
  typedef logic [$clog2(Slots)-1:0] slot_t;

  logic room, loading_q;
  slot_t loading_slot_q;

  cp_key_directory #(.Slots(Slots), .TwoKeys(TwoKeys), .Jobs(Jobs)) u_directory (
    .clk_i, .rst_i, .job_valid_i, .job_i, .upper_key_i(block_job_i.upper_key), .room_i(room),
    .take_o(job_take_o), .slot_o(load_slot_o), .may_load_i(!loading_q), .load_o, .key_o,
    .upper_key_o, .release_i
  );

  always_ff @(posedge clk_i) begin
    loading_q <= !rst_i && (load_o || (loading_q && !key_ready_i));
    if (rst_i || load_o) loading_slot_q <= slot_t'(load_slot_o);
  end

  typedef struct packed {
    slot_t                slot;
    logic                 blank;
    cp_mode_pkg::mode_e   mode;
    size_t                size;
    logic                 decrypt;
    logic                 serial;
    logic [5:0]           odd_bytes;
    cp_mode_pkg::sector_t sector;
    logic                 counts_chunks;
    logic [127:0]         iv;
  } entry_t;

  entry_t newest, oldest;
  logic waiting;

  assign newest = '{
          slot: slot_t'(load_slot_o),
          blank: job_i.blank,
          mode: job_i.mode,
          size: job_i.size,
          decrypt: job_i.key.decrypt,
          serial: block_job_i.serial,
          odd_bytes: block_job_i.odd_bytes,
          sector: block_job_i.sector,
          counts_chunks: block_job_i.counts_chunks,
          iv: job_i.iv
      };

  cp_fifo #(.Width($bits(entry_t)), .Depth(Jobs)) u_queue (
    .clk_i, .rst_i, .room_o(room), .push_i(job_take_o), .data_i(newest),
    .valid_o(waiting), .pop_i(queued_take_i), .data_o(oldest)
  );

  assign queued_o = '{
          blank: oldest.blank,
          authenticated: 1'b0,
          mode: oldest.mode,
          size: oldest.size,
          iv: oldest.iv,
          slot: '{named: 1'b1, number: 5'(oldest.slot)},
          key: '{decrypt: oldest.decrypt, default: '0}
      };
  assign queued_block_o = '{
          serial: oldest.serial,
          odd_bytes: oldest.odd_bytes,
          sector: oldest.sector,
          counts_chunks: oldest.counts_chunks,
          upper_key: '0
      };

  // A slot is loaded only when no earlier job needs it, so a queued job in the slot that is loading
  // must be waiting for that very key.
  logic [ReadClocks+1:1] shown_q;  // bit n: the same job has been the oldest for n clocks
  logic lacks_key_q;

  always_ff @(posedge clk_i) begin
    lacks_key_q <= loading_q && loading_slot_q == oldest.slot;
    if (rst_i || queued_take_i) begin
      {shown_q, queued_valid_o} <= '0;
    end else begin
      shown_q        <= {shown_q[ReadClocks:1], waiting};
      queued_valid_o <= queued_valid_o || (shown_q[ReadClocks+1] && !lacks_key_q);
    end
  end
endmodule
