// Poly1305 or GHASH: the sum of the blocks times falling powers of the key, down to the first.
//
// Horner's rule would leave a pipelined multiplier idle, so Ways sums take turns in it. Each is
// multiplied by the key's Ways-th power, until its last block, which takes the power that is left.
// Those last products add up to the hash. The powers are worked out for each message, by doubling.
//
// After start_i the words are the key, the mask, and then later_blocks_i + 1 whole blocks.
// Timing: word_i follows a pop by ReadClocks. done_o pulses when tag_o is right, a fixed time after
// the last block. A long reset with no secret on word_i erases it.
module cp_hash
  import cp_aead_pkg::*;
#(
  parameter int Cipher = cp_cipher_pkg::ChaCha20Poly1305,
  parameter int Ways   = 16  // 1 or 16
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         start_i,
  input  block_count_t later_blocks_i,
  input  logic         valid_i,
  output logic         pop_o,
  input  word_t        word_i,
  output logic         done_o,
  output word_t        tag_o
);
  localparam bit Poly = Cipher == cp_cipher_pkg::ChaCha20Poly1305;
  localparam int Bits = Poly ? $bits(limbs_t) : WordBits;
  localparam int Rows = Ways > 1 ? Ways : 2;
  localparam int MultiplierClocks = multiplier_clocks(Cipher, Ways);
  localparam int LapClocks = MultiplierClocks + 4;  // from reading a sum until it may be read again
  typedef logic [$clog2(Rows)-1:0] row_t;
  localparam row_t LastRow = row_t'(Ways - 1);

  // What a product is for. Row n of the powers is the key to the n + 1.
  typedef struct packed {
    logic valid;
    logic power;    // else a block's
    logic closing;  // its sum's last
    logic last;     // of its round of doubling, or of the message
    row_t row;      // where it goes
  } use_t;

  logic rst;
  cp_copy u_rst (.clk_i, .d_i(rst_i), .q_o(rst));

  // Taking words.
  logic open_q, has_key_q, has_mask_q, popped, is_key, is_mask, is_block, rested, powers_done;

  assign pop_o    = open_q;
  assign popped   = open_q && valid_i;
  assign is_key   = popped && !has_key_q;
  assign is_mask  = popped && has_key_q && !has_mask_q;
  assign is_block = popped && has_mask_q;

  cp_valid_delay #(.Clocks(Ways > 1 ? 0 : LapClocks - 1)) u_rested (
    .clk_i, .rst_i(rst), .d_i(is_block), .q_o(rested)
  );

  block_count_t later_q;
  row_t turn_q, later_low_q, power_row, next_power_q, factor_row_q;
  logic block_q, closing_q, lapped_q, carries_q, doubling_q, round_ends;

  always_ff @(posedge clk_i) begin
    open_q      <= !rst && (start_i || powers_done || rested || (open_q && !is_mask && !is_block));
    block_q     <= is_block;
    closing_q   <= later_q >> $clog2(Ways) == '0;
    later_low_q <= row_t'(later_q);
    // One way leaves clocks between blocks, so its count need not hang on the handshake.
    if (rst || start_i) later_q <= later_blocks_i;
    else if (Ways > 1 ? is_block : block_q) later_q <= later_q - 1'b1;

    if (rst || start_i) begin
      {has_key_q, has_mask_q, turn_q, lapped_q} <= '0;
    end else begin
      if (popped) {has_key_q, has_mask_q} <= {1'b1, has_key_q};
      if (block_q) {turn_q, lapped_q} <= {(turn_q + 1'b1) & LastRow, lapped_q || turn_q == LastRow};
    end
  end

  // Doubling the table of powers: its highest, in addend_q, times each of them.
  logic takes_word_q, takes_mask, first_round, round_done_q;
  use_t asked, made;

  cp_delay #(.Clocks(2)) u_mask (.clk_i, .d_i(rst || is_mask), .q_o(takes_mask));

  assign first_round = takes_mask && !rst && has_mask_q;
  assign round_ends  = (next_power_q & (next_power_q + 1'b1)) == '0;
  assign powers_done = Ways > 1 ? round_done_q && next_power_q == '0 : first_round;

  always_ff @(posedge clk_i) begin
    round_done_q <= made.valid && made.power && made.last;
    if (rst || Ways == 1) doubling_q <= 1'b0;
    else doubling_q <= first_round || (round_done_q && !powers_done) || (doubling_q && !round_ends);
    if (!has_mask_q) next_power_q <= 1;
    else if (doubling_q) next_power_q <= next_power_q + 1'b1;
    factor_row_q <= doubling_q ? factor_row_q + 1'b1 : '0;
  end

  always_comb begin
    if (doubling_q) asked = '{1'b1, 1'b1, 1'b0, round_ends, next_power_q};
    else asked = '{block_q, 1'b0, closing_q, closing_q && later_low_q == '0, turn_q};
  end
  assign power_row = doubling_q ? factor_row_q : closing_q ? later_low_q : LastRow;

  // The loop: (sum + addend) * power.
  logic [Bits-1:0] element, addend_q, sum, power, carried, left, left_q, product;
  logic key_q, keying_q, issued, carries, opening;
  word_t mask_q;

  cp_delay #(.Width($bits(use_t)), .Clocks(3 + MultiplierClocks)) u_use (
    .clk_i, .d_i(asked), .q_o(made)
  );
  cp_delay #(.Clocks(3)) u_issued (.clk_i, .d_i(rst || asked.valid), .q_o(issued));
  cp_copy u_carries (.clk_i, .d_i(carries_q), .q_o(carries));
  cp_copy u_opening (.clk_i, .d_i(rst || !has_mask_q), .q_o(opening));

  always_ff @(posedge clk_i) begin
    {keying_q, key_q} <= {key_q, is_key};
    takes_word_q      <= rst || key_q || block_q;
    carries_q         <= block_q && lapped_q;

    if (takes_word_q) addend_q <= element;
    else if (Ways > 1 && made.valid && made.power && made.last) addend_q <= product;
    if (takes_mask) mask_q <= word_i;
    left_q <= left;
  end
  assign carried = carries ? sum : '0;

  logic seeds;  // row 0 is the key itself
  cp_delay #(.Clocks(1)) u_seeds (.clk_i, .d_i(rst || keying_q), .q_o(seeds));

  cp_erasable_ram #(.Width(Bits), .Depth(Rows)) u_powers (
    .write_clk_i(clk_i), .erase_i(rst), .write_i(seeds || (made.valid && made.power)),
    .write_address_i(seeds ? '0 : made.row), .data_i(seeds || Ways == 1 ? addend_q : product),
    .read_clk_i(clk_i), .read_address_i(power_row), .data_o(power)
  );
  cp_erasable_ram #(.Width(Bits), .Depth(Rows)) u_sums (
    .write_clk_i(clk_i), .erase_i(rst), .write_i(made.valid), .write_address_i(made.row),
    .data_i(product), .read_clk_i(clk_i), .read_address_i(turn_q), .data_o(sum)
  );

  logic closes, ends;
  assign {closes, ends} = {made.closing, made.closing && made.last} & {2{made.valid}};

  if (Poly) begin : gen_poly1305
    localparam word_t Clamp = 128'h0ffffffc_0ffffffc_0ffffffc_0fffffff;

    assign element = to_limbs(keying_q ? 130'(word_i & Clamp) : {2'b01, word_i});
    for (genvar n = 0; n < Bits; n += LimbRoom) begin : gen_limb
      assign left[n+:LimbRoom] = carried[n+:LimbRoom] + addend_q[n+:LimbRoom];
    end
    cp_poly1305_multiplier #(.Serial(Ways == 1)) u_multiplier (
      .clk_i, .valid_i(issued), .a_i(left_q), .b_i(power), .product_o(product)
    );
    cp_poly1305_tag u_tag (
      .clk_i, .rst_i(rst), .clear_i(opening), .add_i(closes), .last_i(ends), .term_i(product),
      .mask_i(mask_q), .done_o, .tag_o
    );
  end else begin : gen_ghash
    /* verilator lint_off UNUSEDSIGNAL */
    logic unused;  // this multiplier takes factors in every clock
    /* verilator lint_on UNUSEDSIGNAL */
    word_t right_q, total_q;

    assign {unused, element, left} = {issued, word_i, carried ^ addend_q};
    cp_ghash_multiplier u_multiplier (.clk_i, .a_i(left_q), .b_i(right_q), .product_o(product));

    always_ff @(posedge clk_i) begin
      right_q <= power;
      if (opening) total_q <= '0;
      else if (closes) total_q <= total_q ^ product;
      done_o <= ends;
    end
    assign tag_o = total_q ^ mask_q;
  end
endmodule
