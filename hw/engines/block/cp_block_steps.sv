// Takes cp_block_engine through each job: it waits for the core to drain where it must, has the key
// loaded, and counts the words that are admitted, first at full rate and then in the serial part.
//
// Timing: cp_block_engine has a diagram. blank_i and has_key_i are steady from a clock before
// job_valid_i. size_i comes with start_o or restart_o.
module cp_block_steps
  import cp_engine_pkg::*;
#(
  parameter int Width      = 128,   // of a word
  parameter int FeedClocks = 3,     // from a word's pop to its ticket
  parameter bit LoadsKeys  = 1'b1,  // otherwise a job comes only once the core has its key
  parameter bit HasSerial  = 1'b0
) (
  input  logic                clk_i,
  input  logic                rst_i,

  input  logic                job_valid_i,
  input  logic                blank_i,
  input  logic                has_serial_part_i,  // of the job that was last started
  input  size_t               size_i,
  output logic                start_o,
  output logic                take_o,             // start_o again, for the far-off parser
  output logic                restart_o,          // the serial part starts
  output logic                serial_o,           // from restart_o to that part's last result

  input  logic                has_key_i,
  output logic                store_key_o,
  output logic                load_key_o,
  input  logic                key_ready_i,        // it is low from the clock after load_key_o

  input  logic                room_i,
  input  logic                tweak_room_i,
  input  logic                settled_i,          // a clock ago, every ticket had its result
  output logic                drained_o,
  input  logic                in_valid_i,
  output logic                in_pop_o,
  output logic [FeedClocks:0] popped_o            // bit n: a word was popped n clocks ago
);
  // state_q has one bit for each step, so that no output needs decoding.
  typedef enum logic [3:0] {
    Idle,      // no job has come
    Drain,     // the last job's blocks are leaving the core
    Load,      // the core is given the new key
    Schedule,  // it is working out the round keys
    Start,     // the job is taken
    Run,       // its words are admitted
    // The rest are for a job that has a serial part.
    Settle,    // the words before that part are leaving the core
    Restart,   // the serial part is counted
    Serial,    // its words are admitted
    Finish     // its last blocks are in the core
  } state_e;
  typedef logic [Finish:0] states_t;

  localparam states_t KeyStates = states_t'(1) << Load | states_t'(1) << Schedule;
  localparam states_t SerialStates = '1 << Settle;
  localparam states_t Built = ~((LoadsKeys ? '0 : KeyStates) | (HasSerial ? '0 : SerialStates));

  states_t state_d, state_q;
  logic follows_q, drained_q, more, done;

  function automatic states_t move(state_e from, state_e to, logic condition);
    return states_t'(state_q[from] && condition) << to;
  endfunction

  always_comb begin
    state_d = move(Idle,     Idle,     !job_valid_i)
            | move(Idle,     Start,    job_valid_i && follows_q)
            | move(Idle,     Drain,    job_valid_i && !follows_q)
            | move(Drain,    Drain,    !drained_q)
            | move(Drain,    Start,    drained_q && blank_i)
            | move(Drain,    Load,     drained_q && !blank_i)
            | move(Load,     Schedule, 1'b1)
            | move(Schedule, Schedule, !key_ready_i)
            | move(Schedule, Start,    key_ready_i)
            | move(Start,    Run,      1'b1)
            | move(Run,      Run,      !done)
            | move(Run,      Idle,     done && !has_serial_part_i)
            | move(Run,      Settle,   done && has_serial_part_i)
            | move(Settle,   Settle,   !(drained_q && tweak_room_i))
            | move(Settle,   Restart,  drained_q && tweak_room_i)
            | move(Restart,  Serial,   1'b1)
            | move(Serial,   Serial,   !done)
            | move(Serial,   Finish,   done)
            | move(Finish,   Finish,   !drained_q)
            | move(Finish,   Idle,     drained_q);
  end

  logic popped;
  logic [FeedClocks+1:1] popped_q;

  assign start_o     = state_q[Start];
  assign restart_o   = state_q[Restart];
  assign serial_o    = state_q[Restart] || state_q[Serial] || state_q[Finish];
  assign store_key_o = state_q[Drain] && !blank_i;
  assign load_key_o  = state_q[Load];
  assign drained_o   = drained_q;
  assign in_pop_o    = more && room_i && tweak_room_i;
  assign popped      = in_pop_o && in_valid_i;
  assign popped_o    = {popped_q[FeedClocks:1], popped};

  always_ff @(posedge clk_i) begin
    // A job whose key the core holds follows the last one in. A blank job waits for the core to
    // drain all the same, because its words go round the core and would overtake those inside.
    follows_q <= has_key_i && !blank_i;
    popped_q  <= popped_o;
    drained_q <= settled_i && popped_q == '0;
    state_q   <= rst_i ? states_t'(1) << Idle : state_d & Built;
  end

  cp_copy u_take (.clk_i, .d_i(!rst_i && state_d[Start]), .q_o(take_o));

  cp_countdown #(.Width(Width)) u_words (
    .clk_i, .rst_i, .load_i(start_o || restart_o), .size_i, .step_i(popped), .more_o(more),
    .done_o(done)
  );

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      one_state : assert ($countones(state_q) == 1);
      job_waits_to_be_taken : assert (job_valid_i || state_q[Start:Drain] == '0);
    end
  end
`endif
endmodule
