// cp_key_lookahead with a core whose key schedule takes any time. Jobs have any keys and name any
// slots, and are run and released whenever their order allows. Resets come at any time.
//
// The proof follows any one slot, and any one job that is given it. From when that job is taken
// until it is released, the slot's latest load was of its key. It is offered as it came, and only
// once that load has ended.
module jobs_find_their_keys
  import cp_block_pkg::*;
  import cp_engine_pkg::*;
#(
  parameter int Slots   = 3,
  parameter bit TwoKeys = 1'b0,
  parameter int Jobs    = 4,
  parameter bit FewJobs = 1'b0  // only to find a seeded fault sooner: most bits of a job are zero
) (
  input logic       clk_i,
  input logic       rst_i,
  input logic       job_valid_i,
  input job_t       any_job_i,
  input block_job_t any_block_job_i,
  input logic       release_i,
  input logic       key_ready_i,
  input logic       queued_take_i,
  input logic       follow_i  // this is the job that the proof follows
);
  localparam int SlotBits = $clog2(Slots), JobBits = $clog2(Jobs), KeyBits = TwoKeys ? 512 : 256;
  typedef logic [JobBits:0] count_t;

  job_t job_i;
  block_job_t block_job_i;

  always_comb begin
    {job_i, block_job_i} = {any_job_i, any_block_job_i};
    if (FewJobs) {job_i.size, job_i.iv, job_i.key.bits[254:0], block_job_i.upper_key[254:0]} = '0;
  end

  logic job_take_o, load_o, queued_valid_o;
  logic [4:0] load_slot_o;
  key_t key_o;
  logic [255:0] upper_key_o;
  job_t queued_o;
  block_job_t queued_block_o;
  logic [SlotBits-1:0] watched;

  formal_long_reset u_reset (.*);
  formal_constant #(.Width(SlotBits)) u_watched (.clk_i, .value_o(watched));
  cp_key_lookahead #(.Slots(Slots), .TwoKeys(TwoKeys), .Jobs(Jobs)) u_dut (.*);

  // The parser's, the engine's and the reply builder's side.
  job_t job_q;
  block_job_t block_job_q;
  logic offered_q, taken_q, same_job;
  logic [3:1] steady_q;
  count_t takes_q, runs_q, releases_q, under_way, in_queue;

  assign same_job  = job_i == job_q && block_job_i == block_job_q;
  assign under_way = takes_q - releases_q;
  assign in_queue  = takes_q - runs_q;

  always_ff @(posedge clk_i) begin
    {job_q, block_job_q} <= {job_i, block_job_i};
    steady_q   <= rst_i ? '0 : {steady_q[2:1], same_job};
    offered_q  <= !rst_i && job_valid_i && !job_take_o;
    taken_q    <= !rst_i && job_take_o;
    takes_q    <= rst_i ? '0 : takes_q + count_t'(job_take_o);
    runs_q     <= rst_i ? '0 : runs_q + count_t'(queued_take_i);
    releases_q <= rst_i ? '0 : releases_q + count_t'(release_i);
  end

  always_comb begin
    job_comes_settled : assume (!job_valid_i || (&steady_q && same_job));
    job_waits : assume (!offered_q || job_valid_i || rst_i);
    job_ends : assume (!taken_q || (!job_valid_i && same_job));
    slot_is_built : assume (!job_i.slot.named || int'(job_i.slot.number) < Slots);
    jobs_are_limited : assume (!job_valid_i || int'(under_way) < Jobs);
    releases_a_taken_job : assume (!release_i || under_way != '0);
    runs_an_offered_job : assume (!queued_take_i || queued_valid_o);
  end

  // The core, by the rules of docs/cores.md.
  logic [KeyBits-1:0] held_q;  // by the watched slot
  logic [2:0] use_q;
  logic [4:0] load_slot_q;
  logic loading_q, full_q, loads_watched, changes_use, is_ready;

  assign loads_watched = load_o && load_slot_o == 5'(watched);
  assign changes_use   = load_o && {key_o.decrypt, key_o.size} != use_q;
  assign is_ready      = full_q && !(loading_q && load_slot_q == 5'(watched));

  always_ff @(posedge clk_i) begin
    if (loads_watched) held_q <= KeyBits'({upper_key_o, key_o.bits});
    if (load_o) {use_q, load_slot_q} <= {key_o.decrypt, key_o.size, load_slot_o};
    loading_q <= !rst_i && (load_o || (loading_q && !key_ready_i));
    full_q    <= !rst_i && (loads_watched || (full_q && !changes_use));
  end

  // The job that is followed.
  job_t own_q, without_key;
  block_job_t own_block_q, without_upper_key;
  count_t number_q;
  logic follows, unreleased_q, has_run_q, is_offered, has_own_key;
  logic [1:0] queued_q;  // bit n: it has been in the queue for n clocks

  assign follows = follow_i && job_take_o && !job_i.blank && load_slot_o == 5'(watched)
                && !unreleased_q && !queued_q[0];
  assign is_offered  = queued_valid_o && queued_q[0] && runs_q == number_q;
  assign has_own_key = full_q && use_q == {own_q.key.decrypt, own_q.key.size}
      && held_q[255:0] == own_q.key.bits
      && (own_q.mode != cp_mode_pkg::ModeXts
          || held_q == KeyBits'({own_block_q.upper_key, own_q.key.bits}));

  always_comb begin
    {without_key, without_upper_key} = {own_q, own_block_q};
    {without_key.key.size, without_key.key.bits, without_key.authenticated} = '0;
    without_key.slot = '{named: 1'b1, number: 5'(watched)};
    without_upper_key.upper_key = '0;
  end

  always_ff @(posedge clk_i) begin
    if (follows) {own_q, own_block_q, number_q} <= {job_i, block_job_i, takes_q};
    unreleased_q <= !rst_i && (follows || (unreleased_q && !(release_i && releases_q == number_q)));
    has_run_q    <= !follows && (has_run_q || is_offered);
    if (rst_i || (is_offered && queued_take_i)) queued_q <= '0;
    else queued_q <= {queued_q[0], follows || queued_q[0]};
  end

  logic [2:1] loaded_q;
  logic [$bits({queued_o, queued_block_o})-1:0] shown_q[2];
  logic ran_q;

  always_ff @(posedge clk_i) begin
    loaded_q <= {loaded_q[1], load_o};
    ran_q    <= queued_take_i;
    shown_q  <= '{{queued_o, queued_block_o}, shown_q[0]};
  end

  always_comb begin
    if (u_reset.lasted_q[0] && !u_reset.running_q) no_load_in_a_reset : assert (!load_o);
    if (!rst_i) begin
      slot_holds_the_jobs_key : assert (!unreleased_q || has_own_key);
      key_is_ready_for_the_job : assert (!(unreleased_q && (is_offered || has_run_q)) || is_ready);
      loads_only_an_idle_slot : assert (!unreleased_q || !(loads_watched || changes_use));
      one_load_at_a_time : assert (!load_o || !loading_q);
      gives_only_built_slots : assert (int'(load_slot_o) < Slots);
      job_is_offered_as_it_came : assert (
          !is_offered || {queued_o, queued_block_o} == {without_key, without_upper_key});
      queue_never_overflows : assert (int'(in_queue) <= Jobs);
      // The core sees a load a clock late, and XTS's core two.
      load_stays : assert (loaded_q == '0 || load_slot_o == load_slot_q);
      key_stays : assert (!loaded_q[1] || load_slot_q != 5'(watched)
          || held_q == KeyBits'({upper_key_o, key_o.bits}));
      // What engine_keeps_credits assumes of a queued job.
      offer_is_steady : assert (!(queued_valid_o || ran_q)
          || ({queued_o, queued_block_o} == shown_q[0] && shown_q[0] == shown_q[1]));
      offer_ends : assert (!ran_q || !queued_valid_o);

      runs_beside_a_load : cover (is_offered && unreleased_q && loading_q);
      hits_a_slot_that_is_loading : cover (follows && !load_o && !is_ready);
    end
  end

  // Lemmas.
  logic idle, comparing, deciding, taking, resting, past_idle;
  logic [KeyBits-1:0] in_directory;
  logic [SlotBits+171:0] in_ram, entry;
  logic [JobBits-1:0] place;

  assign {resting, taking, deciding, comparing, idle} = u_dut.u_directory.state_q;
  assign past_idle = comparing || deciding || taking;
  assign place     = number_q[JobBits-1:0];

  for (genvar c = 0; c < KeyBits / 32; c++) begin : gen_key
    assign in_directory[32*c+:32] = u_dut.u_directory.u_keys.gen_column[c].gen_bank[0].ram[watched];
  end
  for (genvar c = 0; c < cp_prim_pkg::columns($bits(in_ram)); c++) begin : gen_entry
    assign in_ram[32*c+:cp_prim_pkg::column_bits($bits(in_ram), c)] =
        u_dut.u_queue.u_ram.gen_column[c].gen_bank[0].ram[place];
  end

  assign entry = {
    watched, own_q.blank, own_q.mode, own_q.size, own_q.key.decrypt, own_block_q.serial,
    own_block_q.odd_bytes, own_block_q.sector, own_block_q.counts_chunks, own_q.iv
  };

  always_comb begin
    if (!rst_i) begin
      one_step : assert ($countones({idle, comparing, deciding, taking, resting}) == 1);
      job_is_held : assert (!past_idle || (job_valid_i && int'(in_queue) < Jobs));
      rests_after_a_take : assert ($countones(u_dut.u_directory.taken_q) == int'(resting));
      knows_the_load : assert (u_dut.loading_q == loading_q
          && (!loading_q || 5'(u_dut.loading_slot_q) == load_slot_q));
      knows_the_use : assert (
          !u_dut.u_directory.full_q[watched] || (full_q && u_dut.u_directory.use_q == use_q));
      knows_the_key : assert (
          !u_dut.u_directory.full_q[watched] || loaded_q[1] || in_directory == held_q);
      ring_counts : assert (int'(under_way) <= Jobs
          && u_dut.u_directory.u_users.next_q == Jobs'(1) << takes_q[JobBits-1:0]
          && u_dut.u_directory.u_users.oldest_q == Jobs'(1) << releases_q[JobBits-1:0]);
      if (unreleased_q) begin
        ring_holds_the_job : assert (count_t'(number_q - releases_q) < under_way
            && u_dut.u_directory.u_users.has_key_q[place] && u_dut.u_directory.full_q[watched]
            && u_dut.u_directory.u_users.slots_q[place] == watched);
      end
      queue_counts : assert ({u_dut.u_queue.write, u_dut.u_queue.read} == {takes_q, runs_q});
      offers_only_a_job : assert (!queued_valid_o || (in_queue != '0 && &u_dut.shown_q));
      if (queued_q[0]) begin
        queue_holds_the_job : assert (count_t'(number_q - runs_q) < in_queue
            && (!queued_q[1] || in_ram == entry));
      end
    end
  end
endmodule
