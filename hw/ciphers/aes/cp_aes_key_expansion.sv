// FIPS 197's KeyExpansion. Key byte n is key_i[8n+7:8n].
//
// A window holds the last Nk words, and turns by one word in every clock. The work goes in laps. A
// lap produces four words, or six for a 192-bit key, and then waits while the last of them passes
// the S-box. The wait must leave the window as it was. For a 128-bit key it is two turns, and for a
// 192-bit key one. For a 256-bit key it is one turn of the lower six words, while the others rest.
//
//   clock, with 128 bits   0   1   2   3   4  ...  9  10  11
//   producing_q            1   1   1   1   .       .   .   .    a word is produced
//   chaining_q             1   1   1   .   .       .   .   .    and is added to the next one
//   sbox_done_q            .   .   .   .   .       .   1   .    SubWord of the last is there
//   lap_ends_q             .   .   .   .   .       .   .   1
//
// At first the words produced are the key's own, and nothing is added to them. expanding_q rises
// when they have all been through.
//
// Timing: load_i samples key_i and starts again; size_i and run_i hold from the next clock. word_o
// is w[0] two clocks after load_i, and the next word in each later clock with valid_o. Without
// run_i the window empties.
module cp_aes_key_expansion
  import cp_aes_math_pkg::*;
#(
  parameter bit Tower    = 1'b1,  // the kind of S-box, which follows the rounds'
  parameter bit LongKeys = 1'b1   // size_i may be more than 0
) (
  input  logic             clk_i,
  input  logic             load_i,
  input  logic [7:0][31:0] key_i,
  input  logic [1:0]       size_i,
  input  logic             run_i,
  output logic             valid_o,
  output column_t          word_o
);
  localparam int FewWords = 4, ManyWords = 6;       // of a lap
  localparam int ShortLap = 4 + 6, LongLap = 4 + 8;  // in clocks. The long one is also 6 + 6

  logic nk_is_4, nk_is_6, nk_is_8;
  assign {nk_is_8, nk_is_6, nk_is_4} = {size_i, size_i == 2'd0};

  // The clock of the lap, one-hot. The last clock has a register of its own, lap_ends_q.
  logic [LongLap-2:0] clock_q;
  logic last_chained, last_produced, sbox_done_next, lap_ends_next;
  assign last_chained   = nk_is_6 ? clock_q[ManyWords-2] : clock_q[FewWords-2];
  assign last_produced  = nk_is_6 ? clock_q[ManyWords-1] : clock_q[FewWords-1];
  assign sbox_done_next = nk_is_8 ? clock_q[ShortLap-3] : clock_q[LongLap-3];
  assign lap_ends_next  = nk_is_8 ? clock_q[ShortLap-2] : clock_q[LongLap-2];

  logic lap_ends_q, producing_q, chaining_q, sbox_done_q, expanding_q, odd_lap_q;
  logic rotates, sbox_ends;
  logic chain_starts_q;            // a lap ends, and the next one adds to its words
  logic [7:0] rcon_q, rcon_now_q;  // the second is zero but with sbox_done_q

  // A 256-bit key fills two laps. Its odd laps end like any other, with RotWord, SubWord and Rcon.
  // Its even laps end with SubWord alone, and the very first ends with nothing.
  assign rotates   = !nk_is_8 || odd_lap_q;
  assign sbox_ends = sbox_done_next && (rotates || expanding_q);

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      clock_q     <= (LongLap - 1)'(1);
      producing_q <= 1'b1;
      rcon_q      <= 8'h01;
      {lap_ends_q, chaining_q, sbox_done_q, expanding_q, odd_lap_q, valid_o} <= '0;
      {chain_starts_q, rcon_now_q} <= '0;
    end else begin
      clock_q     <= {clock_q[LongLap-3:0], lap_ends_q && run_i};
      lap_ends_q  <= lap_ends_next;
      sbox_done_q <= sbox_ends;
      producing_q <= lap_ends_q ? run_i : producing_q && !last_produced;
      chaining_q  <= (chain_starts_q && run_i) || (chaining_q && !last_chained);
      expanding_q <= expanding_q || sbox_done_q;
      odd_lap_q   <= odd_lap_q ^ lap_ends_q;
      valid_o     <= producing_q;
      if (sbox_done_q && rotates) rcon_q <= 8'(xtime(32'(rcon_q)));
      chain_starts_q <= lap_ends_next && (expanding_q || sbox_done_q);
      rcon_now_q     <= rcon_q & {8{sbox_done_next && rotates}};
    end
  end

  // w[i] is w[i - Nk], at the bottom of the window, plus the standard's temp, which is addend_q.
  // Between laps addend_q is zero, so the window only turns. Rcon is no part of addend_q, but is
  // added to w[i - Nk] on its way down the window, where a LUT has room for it.
  logic [7:0][31:0] window_q;
  column_t addend_q, produced, looked_up, substituted_q;
  logic resting;

  assign produced = window_q[0] ^ addend_q;
  assign resting  = nk_is_8 && run_i && !producing_q;

  // SubWord may take all of the shortest wait but two clocks. word_o holds meanwhile.
  if (Tower) begin : gen_tower
    cp_aes_tower_lookup #(
      .Cut('{crossed: !LongKeys, inverted: !LongKeys, default: 1'b1})
    ) u_lookup (.clk_i, .column_i(word_o), .column_o(looked_up));
  end else begin : gen_table
    column_t substituted;
    cp_aes_lookup u_lookup (.column_i(word_o), .column_o(substituted));
    cp_delay #(.Width(32), .Clocks(2)) u_wait (.clk_i, .d_i(substituted), .q_o(looked_up));
  end

  // These two drive a word's resets and enables, which are slow pins, with no LUT in between.
  logic sbox_idle_q;  // the opposite of sbox_done_q
  logic settled_q;    // substituted_q is not the last key's, as it may be right after a load

  always_ff @(posedge clk_i) begin
    sbox_idle_q <= load_i || !sbox_ends;
    settled_q   <= !load_i;

    if (producing_q) word_o <= produced;
    if (sbox_idle_q) substituted_q <= '0;
    else substituted_q <= rotates ? rotate_rows(looked_up, 1) : looked_up;

    if (load_i) begin
      window_q <= key_i;
      addend_q <= '0;
    end else begin
      window_q <= {
        produced, window_q[7:3], window_q[2] ^ 32'(rcon_now_q), run_i ? window_q[1] : '0
      };
      if (nk_is_4) window_q[3] <= produced;
      if (nk_is_6 || resting) window_q[5] <= produced;
      if (resting) window_q[7:6] <= window_q[7:6];
      if (settled_q) addend_q <= chaining_q ? produced : substituted_q;
    end
  end
endmodule
