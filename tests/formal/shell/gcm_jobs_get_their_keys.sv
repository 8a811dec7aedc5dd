// cp_gcm_keys with its directory, between any engine and any AES core that keep to their contracts.
// The core takes every block of a job, under that job's key and size, and no load disturbs a block
// in flight. Jobs name any slots, and stalls and resets come at any time.
//
// The core is its own cp_key_slots, with a schedule that takes any time. Keys differ only in one
// bit and in their size: jobs_find_their_keys holds the directory to whole keys.
module gcm_jobs_get_their_keys
  import cp_engine_pkg::*;
  import cp_slots_pkg::*;
#(
  parameter int Slots = 3
) (
  input logic       clk_i,
  input logic       rst_i,
  // The next job, and whether it stays to be offered.
  input logic       blank_i,
  input logic       key_i,
  input logic       long_key_i,
  input slot_wish_t wish_i,
  input logic       offer_i,
  // What the engine, the reply builder and the key schedule do if they may.
  input logic       step_i,
  input logic       finish_i,
  input logic       release_i,
  input logic       expanded_i
);
  formal_long_reset u_reset (.*);

  // ---- The shell. A job is steady from four clocks before its offer until after its take.
  job_t job;
  logic job_valid_q, take_q, taken_q, blank_q, key_q, long_key_q;
  logic [2:0] steady_q;
  slot_wish_t wish_q;

  always_comb begin
    job             = '0;
    job.blank       = blank_q;
    job.slot        = wish_q;
    job.key.size    = 2'(long_key_q);
    job.key.bits[0] = key_q;
  end

  always_ff @(posedge clk_i) begin
    taken_q <= take_q;
    if (rst_i || taken_q || !(job_valid_q || offer_i)) begin
      {blank_q, key_q, long_key_q, wish_q} <= {blank_i, key_i, long_key_i, wish_i};
      {steady_q, job_valid_q} <= '0;
    end else begin
      steady_q    <= {steady_q[1:0], 1'b1};
      job_valid_q <= steady_q[2] && !take_q;
    end
  end

  // ---- The engine. It runs one job at a time, and ends that only when its blocks have come back
  // and the job before it has been released. A step reaches the core three clocks later.
  logic offered, ready, starting, released, finishes, running_q, may_step_q, has_verdict_q;
  logic own_blank_q, own_key_q, own_long_key_q;
  logic [5:2] started_q;  // bit n: the job started n clocks ago or more
  logic [3:1] stepped_q;

  assign starting = offered && !running_q && !blank_q;
  assign released = release_i && has_verdict_q;
  assign finishes = finish_i && started_q[5] && !step_i && stepped_q == '0 && !has_verdict_q;

  always_ff @(posedge clk_i) begin
    if (take_q) {own_blank_q, own_key_q, own_long_key_q} <= {blank_q, key_q, long_key_q};
    take_q        <= !rst_i && offered && !running_q;
    running_q     <= !rst_i && (running_q ? !finishes : offered);
    has_verdict_q <= !rst_i && (finishes || (has_verdict_q && !released));
    started_q     <= rst_i || finishes ? '0 : {started_q[4:2], running_q};
    may_step_q    <= !rst_i && !finishes && started_q[5] && !own_blank_q;
    stepped_q     <= rst_i ? '0 : {stepped_q[2:1], step_i && may_step_q && ready};
  end

  // ---- The part that is proved, and the core.
  logic load, stored, key_ready, has_key, expanded, loaded_q, expanding_q;
  /* verilator lint_off UNUSEDSIGNAL */
  logic [255:0] key;
  /* verilator lint_on UNUSEDSIGNAL */
  logic [1:0] key_size, size_q;
  logic [31:0] held_q;  // the key of each slot
  slot_t key_slot, slot, own_slot_q;

  cp_gcm_keys #(.KeySizes(3'b011), .Slots(Slots)) u_keys (
    .clk_i, .rst_i, .dummy_key_i(1'b0), .job_valid_i(job_valid_q), .job_valid_o(offered),
    .starting_i(starting), .ready_o(ready), .job_i(job), .job_take_i(take_q), .release_i(released),
    .has_key_i(has_key), .key_ready_i(key_ready), .key_load_o(load), .key_o(key),
    .key_size_o(key_size), .key_slot_o(key_slot), .slot_o(slot)
  );

  assign expanded = expanded_i && expanding_q && !loaded_q;  // no sooner than cp_key_ready allows

  cp_key_ready #(.StoreClocks(1)) u_ready (
    .clk_i, .rst_i, .load_i(load), .expanded_i(expanded), .stored_o(stored), .ready_o(key_ready)
  );
  /* verilator lint_off PINCONNECTEMPTY */
  cp_key_slots #(.KeySizes(3'b011), .Decrypt(1'b0), .Slots(Slots)) u_slots (
    .clk_i, .rst_i, .load_i(load), .key_slot_i(key_slot), .key_size_i(key_size), .decrypt_i(1'b0),
    .slot_i(slot), .key_stored_i(stored), .key_ready_i(key_ready), .has_key_o(has_key), .store_o()
  );
  /* verilator lint_on PINCONNECTEMPTY */

  // A block may be in flight until its job ends.
  logic enters, in_flight_q;
  assign enters = stepped_q[3];

  always_ff @(posedge clk_i) begin
    if (load) {held_q[key_slot], size_q} <= {key[0], key_size};
    if (enters) own_slot_q <= slot;
    loaded_q    <= load;
    expanding_q <= !rst_i && (load || (expanding_q && !expanded));
    in_flight_q <= !rst_i && !finishes && (in_flight_q || enters);
  end

  always_comb begin
    names_a_built_slot : assume (!wish_i.named || int'(wish_i.number) < Slots);

    if (!rst_i) begin
      every_block_is_taken : assert (!enters || has_key);
      block_meets_its_jobs_key : assert (
          !enters || {held_q[slot], size_q} == {own_key_q, 2'(own_long_key_q)});
      loads_only_an_idle_slot : assert (
          !load || !((in_flight_q && key_slot == own_slot_q) || (enters && key_slot == slot)));
      changes_only_when_idle : assert (!(load && (in_flight_q || enters)) || key_size == size_q);
      loads_only_a_built_slot : assert (!load || int'(key_slot) < Slots);
      no_load_is_interrupted : assert (!load || !(expanding_q || stored));

      streams_beside_a_load : cover (enters && expanding_q);
      starts_under_a_key_that_is_loading : cover (starting && expanding_q && has_verdict_q);
    end
  end

  // ---- Lemmas.
  logic [4:0] step;  // of the directory: Rest, Take, Decide, Compare and Idle
  logic [2:0] next, oldest, uses_a_slot, running_place, waiting_place;
  logic [31:0] known;  // the slots that the directory takes to be full
  logic waiting, is_loading;

  function automatic logic [2:0] moved_on(logic [2:0] place, logic condition);
    return condition ? {place[1:0], place[2]} : place;
  endfunction

  assign step          = u_keys.gen_many.u_directory.state_q;
  assign known         = 32'(u_keys.gen_many.u_directory.full_q);
  assign next          = 3'(u_keys.gen_many.u_directory.u_users.next_q);
  assign oldest        = 3'(u_keys.gen_many.u_directory.u_users.oldest_q);
  assign uses_a_slot   = 3'(u_keys.gen_many.u_directory.u_users.has_key_q);
  assign waiting       = offered && !take_q;
  assign running_place = moved_on(oldest, has_verdict_q);
  assign waiting_place = moved_on(running_place, running_q);
  assign is_loading    = expanding_q || stored;

  always_comb begin
    if (!rst_i) begin
      one_step : assert ($countones(step) == 1);
      rests_after_a_take : assert (
          $countones(u_keys.gen_many.u_directory.taken_q) == int'(step[4]));
      job_is_held : assert (!(offered || step[3:1] != '0) || job_valid_q);
      job_is_placed_once : assert (!offered || step[3:1] == '0);
      knows_the_load : assert (!is_loading || (u_keys.gen_many.loading_q && !key_ready));
      core_knows_the_load : assert (u_slots.gen_many.shape_q == 3'(size_q) || known == '0 || load);
      ring_counts : assert ($countones(oldest) == 1 && next == moved_on(waiting_place, waiting));
      flies_in_its_job : assert (
          !in_flight_q || (running_q && may_step_q && own_slot_q == slot));
      wish_is_built : assert (!wish_q.named || int'(wish_q.number) < Slots);
      slots_are_built : assert (int'(key_slot) < Slots && int'(slot) < Slots);
    end
  end

  for (genvar s = 0; s < Slots; s++) begin : gen_slot
    logic in_directory;
    assign in_directory = u_keys.gen_many.u_directory.u_keys.gen_column[0].gen_bank[0].ram[s][0];

    always_comb begin
      if (!rst_i && known[s] && !load) begin
        knows_the_key : assert (
            in_directory == held_q[s] && u_keys.gen_many.u_directory.use_q == 3'(size_q));
        // So no job waits for a key that is not coming.
        key_is_there_or_loading : assert (u_slots.gen_many.full_q[s]
            || (is_loading && int'(u_slots.gen_many.load_slot_q) == s));
      end
    end
  end

  for (genvar n = 0; n < 3; n++) begin : gen_place
    slot_t noted;
    assign noted = slot_t'(u_keys.gen_many.u_directory.u_users.slots_q[n]);

    always_comb begin
      if (!rst_i && waiting && waiting_place[n] && !blank_q) begin
        waiting_job_has_its_key : assert (uses_a_slot[n] && noted == key_slot && known[key_slot]
            && (load || {held_q[key_slot], size_q} == {key_q, 2'(long_key_q)}));
      end
      if (!rst_i && started_q[2] && running_place[n] && !own_blank_q) begin
        running_job_has_its_key : assert (uses_a_slot[n] && noted == slot && known[slot]
            && {held_q[slot], size_q} == {own_key_q, 2'(own_long_key_q)});
      end
    end
  end
endmodule
