// RC6's key expansion: three laps of the 44 words of S, each step being
//
//   A = S[i] = (S[i] + A + B) <<< 3
//   B = L[j] = (L[j] + A + B) <<< (A + B)
//
// Every step needs the one before, so a step takes seven clocks, none deeper than a 16-bit carry
// chain or a 4:1 multiplexer. Key byte n is key_i[8n+7:8n].
//
// Timing: load_i samples key_i and starts again. In the last lap valid_o marks each finished
// S[index_o]; word_o and index_o then hold for five more clocks. last_o comes with S[43], 923
// clocks after load_i, whatever the key. rst_i stops the work a clock late.
module cp_rc6_key_mixing
  import cp_rc6_math_pkg::*;
(
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             load_i,
  input  logic [7:0][31:0] key_i,
  input  logic [1:0]       loaded_size_i,  // the key's size, from the clock after load_i
  output logic             valid_o,
  output logic             last_o,
  output logic [5:0]       index_o,
  output word_t            word_o
);
  localparam int Words = 44;
  localparam word_t P32 = 32'hb7e15163;  // from e
  localparam word_t Q32 = 32'h9e3779b9;  // from the golden ratio

  // The seven phases of a step, named for what happens to A and B. They index the one-hot phase_q.
  localparam int SumForA = 0;    // S[i] + A, which the step before prepared, meets B
  localparam int TakeA = 1;      // that sum is rotated into A
  localparam int SumForB = 2;    // L[j] + B meets the new A, which is also stored as S[i]
  localparam int CarryForB = 3;
  localparam int RotateBy1 = 4;  // the three steps of cp_rc6_rotator
  localparam int RotateBy7 = 5;
  localparam int TakeB = 6;

  // The laps, which index the one-hot lap_q.
  localparam int FirstLap = 0, SecondLap = 1, ThirdLap = 2, Finished = 3;

  // After a load, three clocks of starting_q prepare the first S[i] + A. Then the phases go round.
  // S is read a step ahead, so from TakeA on, next_index_q and lap_q are those of the next step.
  logic [2:0] starting_q;
  logic [TakeB:SumForA] phase_q;
  logic [Finished:FirstLap] lap_q;
  logic [5:0] next_index_q;
  logic step_over_q, lap_ends_q, in_third_lap_q, late_rst;

  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(late_rst));

  assign valid_o = phase_q[SumForB] && in_third_lap_q;
  assign last_o  = phase_q[SumForB] && lap_q[Finished];

  always_ff @(posedge clk_i) begin
    if (late_rst || load_i) begin
      starting_q  <= {2'b0, load_i};
      phase_q     <= '0;
      step_over_q <= 1'b0;
    end else begin
      starting_q         <= starting_q << 1;
      phase_q[SumForA]   <= starting_q[2] || (phase_q[TakeB] && !lap_q[Finished]);
      phase_q[TakeA]     <= phase_q[SumForA];
      phase_q[SumForB]   <= phase_q[TakeA];
      phase_q[CarryForB] <= phase_q[SumForB];
      phase_q[RotateBy1] <= phase_q[CarryForB];
      phase_q[RotateBy7] <= phase_q[RotateBy1];
      phase_q[TakeB]     <= phase_q[RotateBy7];
      step_over_q        <= phase_q[TakeB];
    end

    lap_ends_q <= next_index_q == 6'(Words - 1);
    if (phase_q[SumForA]) begin
      index_o        <= next_index_q;
      in_third_lap_q <= lap_q[ThirdLap];
      next_index_q   <= lap_ends_q ? '0 : next_index_q + 1'b1;
      if (lap_ends_q) lap_q <= {lap_q[ThirdLap], lap_q[SecondLap], lap_q[FirstLap], 1'b0};
    end
    if (load_i) begin
      next_index_q <= '0;
      lap_q        <= 4'(1 << FirstLap);
    end
  end

  // S. The first lap reads P32 + i * Q32 in its place, so the RAM needs no filling.
  word_t a_q, b_q, s_ram[Words], stored_q, initial_q, next_initial, s_q;
  logic [5:0] read_index_q;  // drives nothing but the RAM

  cp_rc6_adder #(.CutSum(1'b0)) u_initial (
    .clk_i, .a_i(initial_q), .b_i(Q32), .sum_o(next_initial)
  );

  always_ff @(posedge clk_i) begin
    if (phase_q[SumForB]) s_ram[index_o] <= a_q;
    read_index_q <= next_index_q;
    stored_q     <= s_ram[read_index_q];
    if (load_i) initial_q <= P32;
    else if (phase_q[SumForA]) initial_q <= next_initial;
    s_q <= lap_q[FirstLap] ? initial_q : stored_q;
  end

  // L moves down by a word in each step, so that L[j] is always word 0. When the step is over, B
  // goes in at the top as the new L[j]. Which word is the top depends on the key's size.
  logic [7:0][31:0] l_q;

  for (genvar w = 0; w < 8; w++) begin : gen_key_word
    logic is_last;
    assign is_last = w == 7 || (w == 5 && loaded_size_i == 2'd1) || (w == 3 && loaded_size_i == '0);

    always_ff @(posedge clk_i) begin
      if (load_i) l_q[w] <= key_i[w];
      else if (is_last ? step_over_q : phase_q[TakeA]) l_q[w] <= is_last ? b_q : l_q[(w+1)%8];
    end
  end

  // Only A and B have enables. The adders and the rotator work in every clock, and their results
  // are right in the phases that read them. A sum is named for its terms: s_a is S[i] + A.
  word_t s_a, s_a_b, l_b, l_b_a, next_b;
  logic [4:0] amount_q;

  // SumForA and TakeA.
  cp_rc6_adder #(.CutSum(1'b0)) u_s_a_b (.clk_i, .a_i(s_a), .b_i(b_q), .sum_o(s_a_b));
  cp_rc6_adder u_l_b (.clk_i, .a_i(l_q[0]), .b_i(b_q), .sum_o(l_b));
  // SumForB and CarryForB.
  cp_rc6_adder u_l_b_a (.clk_i, .a_i(l_b), .b_i(a_q), .sum_o(l_b_a));
  // RotateBy1 to TakeB, in which the next step's S[i] + A is made too.
  cp_rc6_adder u_s_a (.clk_i, .a_i(s_q), .b_i(a_q), .sum_o(s_a));
  cp_rc6_rotator u_rotator (
    .clk_i, .right_i(1'b0), .amount_i(amount_q), .word_i(l_b_a), .word_o(next_b)
  );

  always_ff @(posedge clk_i) begin
    amount_q <= a_q[4:0] + b_q[4:0];
    if (phase_q[TakeA]) a_q <= rotate_left(s_a_b, 3);
    if (phase_q[TakeB]) b_q <= next_b;
    if (load_i) begin
      a_q <= '0;
      b_q <= '0;
    end
  end

  assign word_o = a_q;
endmodule
