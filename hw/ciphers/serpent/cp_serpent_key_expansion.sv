// Serpent's 33 round keys, K0 first, from a prekey word a clock. Key byte n is key_i[8n+7:8n].
//
// Timing: load_i samples key_i and key_size_i and starts again. Round key n is on round_key_o,
// with valid_o, 4n + 12 clocks later. restarted_o follows load_i or rst_i by a clock, and a round
// key that comes with it is still the old key's.
module cp_serpent_key_expansion
  import cp_serpent_math_pkg::*;
(
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             load_i,
  input  logic [7:0][31:0] key_i,
  input  logic [1:0]       key_size_i,
  output logic             restarted_o,
  output logic             valid_o,
  output state_t           round_key_o
);
  localparam word_t GoldenRatio = 32'h9e3779b9;

  // Round key n passes S-box 3 - n, modulo 8. It does so while the words of round key g = n + 1 are
  // being made, so the table is laid out by g: entry 16g + x is S-box 4 - g applied to x.
  function automatic logic [127:0][3:0] key_sboxes();
    for (int n = 0; n < 128; n++) key_sboxes[n] = 4'(Sboxes[(12-n/16)%8][n%16]);
  endfunction

  localparam logic [127:0][3:0] KeySboxes = key_sboxes();

  logic [7:0][31:0] padded;
  logic [7:0][31:0] window_q;  // the prekey words w[i - 8] to w[i - 1]
  logic [7:0] index_q;         // i
  word_t sum;
  logic expanding_q;       // a prekey word is made in this clock
  logic last_word_q;
  logic group_complete_q;  // the window ends in the four words of a round key

  // A short key gets a one and then zeros, up to 256 bits.
  always_comb begin
    case (key_size_i)
      2'd0:    padded = {128'd1, key_i[3:0]};
      2'd1:    padded = {64'd1, key_i[5:0]};
      default: padded = key_i;
    endcase
  end

  assign sum = window_q[0] ^ window_q[3] ^ window_q[5] ^ window_q[7] ^ GoldenRatio ^ 32'(index_q);

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      window_q <= padded;
      index_q  <= '0;
    end else if (expanding_q) begin
      window_q <= {rotl(sum, 11), window_q[7:1]};
      index_q  <= index_q + 1'b1;
    end
    // The last round key needs the words up to w[131], and three more steps to pass the S-box. 133
    // is the first count that has these three bits.
    last_word_q      <= !load_i && index_q[7] && index_q[2] && index_q[0];
    expanding_q      <= !rst_i && (load_i || (expanding_q && !last_word_q));
    group_complete_q <= expanding_q && index_q[1:0] == 2'd3;
    restarted_o      <= rst_i || load_i;
  end

  // Every fourth clock the window ends in a new group of four words. While the group moves down
  // the window it passes the S-box, a byte of each word in each clock. So byte b is taken when the
  // group has moved b places. The byte is chosen in two clocks, and so is the S-box.
  logic [3:0][7:0] bytes_q;
  logic upper_byte_q;

  for (genvar w = 0; w < 4; w++) begin : gen_word
    logic [3:0][7:0] diagonal;
    logic [1:0][7:0] pair_q;
    for (genvar b = 0; b < 4; b++) begin : gen_byte
      assign diagonal[b] = window_q[4+w-b][8*b+:8];
    end
    always_ff @(posedge clk_i) begin
      pair_q     <= index_q[0] ? {diagonal[3], diagonal[1]} : {diagonal[2], diagonal[0]};
      bytes_q[w] <= pair_q[upper_byte_q];
    end
  end

  logic [1:0][3:0][7:0] candidates, candidates_q;  // through one table from each half of the eight
  logic [2:0] group;
  logic upper_box_q;

  cp_delay #(.Width(3), .Clocks(2)) u_group (.clk_i, .d_i(index_q[4:2]), .q_o(group));

  always_comb begin
    for (int half = 0; half < 2; half++) begin
      for (int c = 0; c < 8; c++) begin
        logic [3:0] column;
        for (int w = 0; w < 4; w++) column[w] = bytes_q[w][c];
        column = KeySboxes[{1'(half), group[1:0], column}];
        for (int w = 0; w < 4; w++) candidates[half][w][c] = column[w];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    upper_byte_q <= index_q[1];
    upper_box_q  <= group[2];
    candidates_q <= candidates;
    for (int w = 0; w < 4; w++) begin
      round_key_o[w] <= {candidates_q[upper_box_q][w], round_key_o[w][31:8]};
    end
  end

  cp_valid_delay #(.Clocks(7)) u_valid (
    .clk_i, .rst_i(restarted_o), .d_i(group_complete_q), .q_o(valid_o)
  );
endmodule
