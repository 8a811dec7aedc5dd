// Remembers the key in each of a core's slots, and finds each job its slot. A job's key is compared
// with that of the slot that it names, or else with that of the latest job's. If they differ, the
// key is to be loaded: into the named slot, or else into the one after the latest job's. That waits
// until no earlier job uses the slot. The slots share a key size and a direction, so a change of
// either waits for all earlier jobs, and empties the other slots.
//
// A job is taken as its load starts, and the next may be given a slot that is still loading.
// Whoever runs the jobs must wait for that, and then release each of them in turn, blank ones too.
//
// Timing: the job is as cp_block_engine's. The comparison takes as long whatever the keys are.
// room_i and may_load_i count from the fourth clock after take_o. key_o is job_i's a clock later.
// slot_o stays until the next job that is not blank. A miss that need not wait goes like this, and
// a hit or a blank job likewise, without load_o:
//
//   clock              0   1   2   3   4   5
//   job_valid_i        1   1   1   1   .   .
//   room_i             1   .   .   .   .   .
//   may_load_i         .   1   .   .   .   .
//   take_o, load_o     .   .   .   1   .   .
//   slot_o             .   .   .   S   S   S
//
// A reset erases it, as cp_erasable_ram's erase_i does, with the keys on its inputs.
module cp_key_directory
  import cp_engine_pkg::*;
#(
  parameter int Slots   = 2,     // 2 to 32
  parameter bit TwoKeys = 1'b0,  // a slot also holds upper_key_i, which counts in an XTS job
  parameter int Jobs    = JobsInFlight
) (
  input  logic         clk_i,
  input  logic         rst_i,

  input  logic         job_valid_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  job_t         job_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [255:0] upper_key_i,
  input  logic         room_i,
  output logic         take_o,
  output logic [4:0]   slot_o,

  input  logic         may_load_i,  // no load is running
  output logic         load_o,
  output key_t         key_o,
  output logic [255:0] upper_key_o,

  input  logic         release_i
);
  localparam int SlotBits = $clog2(Slots), KeyBits = TwoKeys ? 512 : 256;
  typedef logic [SlotBits-1:0] slot_t;

  // Where to look for the job's key, and where to put it if it is not there.
  slot_t named, latest_q, look_at_q, put_at_q;

  assign named  = slot_t'(job_i.slot.number);
  assign slot_o = 5'(latest_q);

  always_ff @(posedge clk_i) begin
    look_at_q <= job_i.slot.named ? named : latest_q;
    put_at_q  <= job_i.slot.named ? named : int'(latest_q) == Slots - 1 ? '0 : latest_q + 1'b1;
  end

  // The keys. All of this runs in every clock, so the answer is nearly there when the job is valid.
  logic [KeyBits-1:0] offered, held;
  logic [KeyBits/8-1:0] same_byte_q;
  logic [KeyBits/64-1:0] same_word_q;
  logic one_key_q, same_key;

  cp_erasable_ram #(.Width(KeyBits), .Depth(2 ** SlotBits)) u_keys (
    .write_clk_i(clk_i), .erase_i(rst_i), .write_i(load_o), .write_address_i(latest_q),
    .data_i(KeyBits'({upper_key_i, job_i.key.bits})),
    .read_clk_i(clk_i), .read_address_i(look_at_q), .data_o(held)
  );

  assign offered = KeyBits'({upper_key_o, key_o.bits});

  always_ff @(posedge clk_i) begin
    {upper_key_o, key_o} <= {upper_key_i, job_i.key};
    one_key_q <= job_i.mode != cp_mode_pkg::ModeXts;
    for (int n = 0; n < KeyBits / 8; n++) same_byte_q[n] <= offered[8*n+:8] == held[8*n+:8];
    for (int n = 0; n < KeyBits / 64; n++) same_word_q[n] <= &same_byte_q[8*n+:8];
    same_key <= &same_word_q[3:0] && (one_key_q || &same_word_q);
  end

  // Which slots hold a key at all, and for what use.
  logic [2**SlotBits-1:0] full_q;
  logic [2:0] use_q;  // the direction and the size
  logic same_use_q, is_full_q, may_hit_q, blank_q;

  always_ff @(posedge clk_i) begin
    same_use_q <= {key_o.decrypt, key_o.size} == use_q;
    is_full_q  <= full_q[look_at_q];
    may_hit_q  <= is_full_q && same_use_q;
    blank_q    <= job_i.blank;

    if (rst_i) begin
      {full_q, use_q} <= '0;
    end else if (load_o) begin
      full_q <= (same_use_q ? full_q : '0) | $bits(full_q)'(1) << latest_q;
      use_q  <= {key_o.decrypt, key_o.size};
    end
  end

  logic slot_in_use, any_in_use, is_free_q;

  cp_slot_users #(.SlotBits(SlotBits), .Jobs(Jobs)) u_users (
    .clk_i, .rst_i, .take_i(take_o), .has_key_i(!blank_q), .slot_i(latest_q), .release_i,
    .asked_i(put_at_q), .asked_in_use_o(slot_in_use), .any_in_use_o(any_in_use)
  );

  always_ff @(posedge clk_i) is_free_q <= may_load_i && !(same_use_q ? slot_in_use : any_in_use);

  // The steps of a job. state_q has one bit for each.
  typedef enum logic [2:0] {
    Idle,     // no job has come, or there is no room for it
    Compare,  // the comparison ends
    Decide,   // a miss waits here until its slot is free
    Take,
    Rest      // what the job has changed reaches the comparison
  } state_e;
  typedef logic [Rest:0] states_t;

  states_t state_d, state_q;
  logic [3:1] taken_q;  // bit n: take_o was n clocks ago
  logic hit, decided;

  function automatic states_t move(state_e from, state_e to, logic condition);
    return states_t'(state_q[from] && condition) << to;
  endfunction

  assign hit     = same_key && may_hit_q;
  assign decided = blank_q || hit || is_free_q;
  assign take_o  = state_q[Take];

  always_comb begin
    state_d = move(Idle,    Idle,    !(job_valid_i && room_i))
            | move(Idle,    Compare, job_valid_i && room_i)
            | move(Compare, Decide,  1'b1)
            | move(Decide,  Decide,  !decided)
            | move(Decide,  Take,    decided)
            | move(Take,    Rest,    1'b1)
            | move(Rest,    Rest,    !taken_q[3])
            | move(Rest,    Idle,    taken_q[3]);
  end

  always_ff @(posedge clk_i) begin
    taken_q <= {taken_q[2:1], take_o};
    if (rst_i) begin
      state_q <= states_t'(1) << Idle;
      {load_o, latest_q} <= '0;
    end else begin
      state_q <= state_d;
      load_o  <= state_d[Take] && !blank_q && !hit;
      if (state_d[Take] && !blank_q) latest_q <= hit ? look_at_q : put_at_q;
    end
  end

`ifndef SYNTHESIS
  logic checking;
  logic [3:1] steady_q;  // bit n: n clocks ago, the key and the slot were those of a clock before
  slot_wish_t slot_q;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    slot_q   <= job_i.slot;
    steady_q <= {steady_q[2:1], job_i.slot == slot_q && job_i.key.bits == key_o.bits};
    if (checking) begin
      one_state : assert ($countones(state_q) == 1);
      job_waits_to_be_taken : assert (job_valid_i || state_q[Take:Compare] == '0);
      job_comes_early : assert (!job_valid_i || job_i.blank || steady_q == '1);
      names_a_built_slot : assert (!take_o || !job_i.slot.named || int'(job_i.slot.number) < Slots);
    end
  end
`endif
endmodule
