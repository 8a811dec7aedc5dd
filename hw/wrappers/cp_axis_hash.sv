// GHASH or Poly1305 of messages that follow each other, and whose lengths are not known beforehand.
//
// As in cp_hash, the blocks are dealt out in turn to Ways sums. Each sum is multiplied by the key
// to the power Ways, except at its last block, which takes one more than the blocks still to come.
// Two things differ:
// - A block waits in a queue until Ways more have come, or the last. Only then is its power known.
// - The table of powers has two pages. The next message's powers are made in one, in 15 turns of
//   the multiplier, while this message's blocks use the other. That takes about 90 clocks for
//   Poly1305, and the queue holds the blocks that come meanwhile. With key slots each has a page,
//   which is made for the first message under each key.
//
// Bit order: byte n of a word is bits [8n+7:8n].
// Timing: each clock with room_o permits one word, up to Lag clocks later. A message's words are
// its key, its mask, any blocks, and its lengths; those of other roles are ignored. tag_o stays
// until tag_take_i. A long reset with zeros on word_i erases it.
module cp_axis_hash
  import cp_axis_aead_pkg::*;
  import cp_hash_pkg::*;
#(
  parameter bit IsGcm = 1'b1,
  parameter int Ways  = 16,  // 1 or 16
  parameter int Depth = 64,  // of the queue
  parameter int Lag   = 4,   // at most 8
  parameter int Slots = 1    // for keys; several only for GHASH
) (
  input  logic                   clk_i,
  input  logic                   rst_i,
  // GHASH's key stays the same until new_key_i, which comes only while no message has that key.
  input  logic                   new_key_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  cp_axis_pkg::key_slot_t key_slot_i,  // one key needs neither
  input  keying_t                keying_i,    // comes with each word
  /* verilator lint_on UNUSEDSIGNAL */
  output logic                   idle_o,
  output logic                   room_o,
  input  logic                   valid_i,
  input  role_e                  role_i,
  input  word_t                  word_i,
  output logic                   tag_valid_o,
  input  logic                   tag_take_i,
  output word_t                  tag_o
);
  localparam int Bits = IsGcm ? WordBits : $bits(cp_poly1305_pkg::limbs_t);
  localparam int MultiplierClocks = IsGcm ? 6 : cp_poly1305_pkg::multiplier_clocks(Ways == 1);
  localparam int LapClocks = MultiplierClocks + 4;  // from reading a sum until it may be read again
  localparam int Rows = Ways > 1 ? Ways : 2;
  localparam int Messages = 8;
  localparam int PageBits = cp_common_pkg::index_bits(Slots), Pages = 2 ** PageBits;
  localparam int AddressBits = $clog2(Depth);
  typedef logic [$clog2(Rows)-1:0] row_t;
  typedef logic [$clog2(Messages)-1:0] message_t;
  typedef logic [AddressBits:0] pointer_t;
  typedef logic [PageBits-1:0] page_t;
  localparam row_t LastRow = row_t'(Ways - 1);

  // Messages are numbered in turn. Each of these counts those that have passed a step, and so is
  // also the number of the one that comes to it next.
  message_t keyed_q, ended_q, powered_q, hashed_q, tagged_q;

  // What comes in.
  logic is_block;
  pointer_t write_q, read_q, queued;
  pointer_t ends_q[Messages];  // where each message's blocks stop
  word_t key, mask, block;

  assign is_block = valid_i && role_i inside {RoleAad, RoleText, RoleLengths};
  assign queued   = write_q - read_q;
  assign idle_o   = keyed_q == tagged_q;

  always_ff @(posedge clk_i) begin
    // A message is at least four words, so the permits that are out can start three more.
    room_o <= !rst_i && queued <= pointer_t'(Depth - Lag - 2)
           && message_t'(keyed_q - tagged_q) <= message_t'(Messages - 4);
    if (is_block) ends_q[ended_q] <= write_q + 1'b1;
    if (rst_i) begin
      {write_q, keyed_q, ended_q} <= '0;
    end else begin
      if (is_block) write_q <= write_q + 1'b1;
      if (valid_i && role_i == RoleHashKey) keyed_q <= keyed_q + 1'b1;
      if (valid_i && role_i == RoleLengths) ended_q <= ended_q + 1'b1;
    end
  end

  cp_erasable_ram #(.Width(WordBits), .Depth(Messages)) u_keys (
    .write_clk_i(clk_i), .erase_i(rst_i), .write_i(valid_i && role_i == RoleHashKey),
    .write_address_i(ended_q), .data_i(word_i),
    .read_clk_i(clk_i), .read_address_i(powered_q), .data_o(key)
  );
  cp_erasable_ram #(.Width(WordBits), .Depth(Messages)) u_masks (
    .write_clk_i(clk_i), .erase_i(rst_i), .write_i(valid_i && role_i == RoleMask),
    .write_address_i(ended_q), .data_i(word_i),
    .read_clk_i(clk_i), .read_address_i(tagged_q), .data_o(mask)
  );
  cp_erasable_ram #(.Width(WordBits), .Depth(Depth)) u_blocks (
    .write_clk_i(clk_i), .erase_i(rst_i), .write_i(is_block),
    .write_address_i(write_q[AddressBits-1:0]), .data_i(word_i),
    .read_clk_i(clk_i), .read_address_i(read_q[AddressBits-1:0]), .data_o(block)
  );

  // The pages of the messages whose powers are made next, and whose blocks are hashed next.
  page_t new_page, page;
  logic needs_no_powers;  // its key is refused, so no one will see its tag
  logic [Pages-1:0] outdated;

  if (Slots == 1) begin : gen_pages_in_turn
    assign {new_page, page, needs_no_powers} = {powered_q[0], hashed_q[0], 1'b0};
    assign outdated = {Pages{new_key_i}};
  end else begin : gen_pages_by_slot
    logic [PageBits:0] pages_q[Messages];

    always_ff @(posedge clk_i) begin
      if (valid_i && role_i == RoleHashKey) begin
        pages_q[ended_q] <= {keying_i.goes_past, page_t'(keying_i.key_slot)};
      end
    end
    assign {needs_no_powers, new_page} = pages_q[powered_q];
    assign page     = page_t'(pages_q[hashed_q]);
    assign outdated = new_key_i ? Pages'(1) << page_t'(key_slot_i) : '0;
  end

  // What a product is for. This travels beside it through the multiplier.
  typedef struct packed {
    logic valid;
    logic is_power;  // else it is a sum
    logic closing;   // a sum's last product
    logic last;      // of its round of doubling, or of the message
    row_t row;       // where it is stored
  } purpose_t;

  typedef struct packed {
    purpose_t purpose;
    logic     adds_sum;  // the block is not the first of its sum
    page_t    page;      // these two are the address of its power
    row_t     power_row;
  } order_t;

  order_t order;
  /* verilator lint_off UNUSEDSIGNAL */
  order_t looked_up, asked;  // each is read for its own fields
  /* verilator lint_on UNUSEDSIGNAL */
  purpose_t made;

  // Making a page of the table, whose row n is the key to the power n + 1. Each round doubles it,
  // by multiplying every entry by the highest so far.
  typedef enum logic [2:0] {
    AwaitKey,  // or a page that no message needs
    Read,      // the key is on its way from its RAM
    Take,      // it becomes the highest power
    Store,     // and row 0
    Double,    // a round's products are ordered
    AwaitRound
  } table_e;

  table_e table_q;
  logic [Pages-1:0] made_q;  // for each page: it holds the powers of GHASH's present key
  logic wanted, round_ends, made_highest, table_done;
  row_t new_row_q, factor_row_q;

  assign wanted       = powered_q != keyed_q && message_t'(powered_q - hashed_q) < message_t'(2);
  assign round_ends   = (new_row_q & (new_row_q + 1'b1)) == '0;  // at rows 1, 3, 7 and 15
  assign made_highest = made.valid && made.is_power && made.last;

  always_comb begin
    unique case (table_q)
      AwaitKey:   table_done = wanted && (made_q[new_page] || needs_no_powers);
      Store:      table_done = Ways == 1;
      AwaitRound: table_done = made_highest && new_row_q == '0;
      default:    table_done = 1'b0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    for (int n = 0; n < Pages; n++) begin
      if (rst_i || outdated[n]) made_q[n] <= 1'b0;
      else if (table_done && !needs_no_powers && new_page == page_t'(n)) made_q[n] <= IsGcm;
    end

    if (table_q == AwaitKey) new_row_q <= 1;
    else if (table_q == Double) new_row_q <= new_row_q + 1'b1;
    factor_row_q <= table_q == Double ? factor_row_q + 1'b1 : '0;

    if (rst_i || table_done) begin
      table_q   <= AwaitKey;
      powered_q <= rst_i ? '0 : powered_q + 1'b1;
    end else begin
      unique case (table_q)
        AwaitKey:   if (wanted) table_q <= Read;
        Read:       table_q <= Take;
        Take:       table_q <= Store;
        Store:      table_q <= Double;
        Double:     if (round_ends) table_q <= AwaitRound;
        AwaitRound: if (made_highest) table_q <= Double;
        default:    table_q <= AwaitKey;
      endcase
    end
  end

  // The blocks take the turns that the table leaves. A message's closing products also wait until
  // the last tag has been taken, as they add up in its place.
  logic has_ended, closing, is_last, hashes, lap_ends, lapping_q, lapped_q;
  pointer_t later;  // once its message has ended: the blocks after the oldest
  row_t turn_q;

  assign has_ended = hashed_q != ended_q;
  assign later     = ends_q[hashed_q] - read_q - 1'b1;
  assign closing   = has_ended && later < pointer_t'(Ways);
  assign is_last   = closing && row_t'(later) == '0;
  assign hashes    = hashed_q != powered_q && table_q != Double && !lapping_q
      && (has_ended || queued >= pointer_t'(Ways)) && (!closing || hashed_q == tagged_q);

  // A lone sum must come back from the multiplier before the next block can be added to it.
  cp_valid_delay #(.Clocks(Ways > 1 ? 0 : LapClocks - 1)) u_lap (
    .clk_i, .rst_i, .d_i(hashes), .q_o(lap_ends)
  );

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {read_q, hashed_q, turn_q, lapped_q, lapping_q} <= '0;
    end else begin
      lapping_q <= Ways == 1 && (hashes || lapping_q) && !lap_ends;
      if (hashes) begin
        read_q   <= read_q + 1'b1;
        hashed_q <= hashed_q + message_t'(is_last);
        turn_q   <= is_last ? '0 : (turn_q + 1'b1) & LastRow;
        lapped_q <= !is_last && (lapped_q || turn_q == LastRow);
      end
    end
  end

  always_comb begin
    order = '0;
    if (table_q == Double) begin
      order.purpose = '{
          valid: 1'b1, is_power: 1'b1, closing: 1'b0, last: round_ends, row: new_row_q
      };
      order.page      = new_page;
      order.power_row = factor_row_q;
    end else if (hashes) begin
      order.purpose = '{valid: 1'b1, is_power: 1'b0, closing: closing, last: is_last, row: turn_q};
      order.adds_sum  = lapped_q;
      order.page      = page;
      order.power_row = closing ? row_t'(later) : LastRow;
    end
  end

  // The operands. An order waits until its block is a clock away, so that all three meet. A table
  // of several banks is a clock slower, and is asked that much sooner.
  localparam int OrderClocks = Depth > cp_prim_pkg::BankWords ? 2 : 1;
  localparam int SoonerClocks = Pages * Rows > cp_prim_pkg::BankWords ? 1 : 0;

  logic takes_highest_q, adds_sum, multiply, closes, done;
  logic [Bits-1:0] key_number, block_number, highest_q, addend_q, stored_sum, power, product;

  cp_delay #(.Width($bits(order_t)), .Clocks(OrderClocks - SoonerClocks)) u_order (
    .clk_i, .d_i(order), .q_o(looked_up)
  );
  cp_delay #(.Width($bits(order_t)), .Clocks(SoonerClocks)) u_asked (
    .clk_i, .d_i(looked_up), .q_o(asked)
  );
  cp_delay #(.Width($bits(purpose_t)), .Clocks(3 + MultiplierClocks)) u_purpose (
    .clk_i, .d_i(asked.purpose), .q_o(made)
  );
  cp_delay #(.Clocks(2)) u_adds_sum (.clk_i, .d_i(asked.adds_sum), .q_o(adds_sum));
  cp_delay #(.Clocks(3)) u_multiply (.clk_i, .d_i(rst_i || asked.purpose.valid), .q_o(multiply));

  always_ff @(posedge clk_i) begin
    if (rst_i || table_q == Take) highest_q <= key_number;
    else if (made_highest) highest_q <= product;
    takes_highest_q <= asked.purpose.is_power;
    addend_q        <= takes_highest_q ? highest_q : block_number;
  end

  cp_erasable_ram #(.Width(Bits), .Depth(Pages * Rows)) u_powers (
    .write_clk_i(clk_i), .erase_i(rst_i),
    .write_i(table_q == Store || (made.valid && made.is_power)),
    .write_address_i({new_page, table_q == Store ? row_t'(0) : made.row}),
    .data_i(rst_i || table_q == Store || Ways == 1 ? highest_q : product),
    .read_clk_i(clk_i), .read_address_i({looked_up.page, looked_up.power_row}), .data_o(power)
  );
  cp_erasable_ram #(.Width(Bits), .Depth(Rows)) u_sums (
    .write_clk_i(clk_i), .erase_i(rst_i), .write_i(made.valid && !made.is_power),
    .write_address_i(made.row), .data_i(product),
    .read_clk_i(clk_i), .read_address_i(asked.purpose.row), .data_o(stored_sum)
  );

  assign closes = made.valid && made.closing;

  cp_axis_hash_field #(.IsGcm(IsGcm), .Serial(Ways == 1)) u_field (
    .clk_i, .rst_i, .key_i(key), .key_o(key_number), .block_i(block), .block_o(block_number),
    .sum_i(adds_sum ? stored_sum : '0), .addend_i(addend_q), .power_i(power),
    .multiply_i(multiply), .product_o(product), .clear_i(rst_i || tag_take_i), .closes_i(closes),
    .ends_i(closes && made.last), .mask_i(mask), .done_o(done), .tag_o
  );

  always_ff @(posedge clk_i) begin
    tag_valid_o <= !rst_i && (done || (tag_valid_o && !tag_take_i));
    if (rst_i) tagged_q <= '0;
    else if (tag_take_i) tagged_q <= tagged_q + 1'b1;
  end

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      never_overflows : assert (queued <= pointer_t'(Depth));
      never_underflows : assert (!hashes || queued != '0);
      numbers_are_not_reused :
      assert (!(valid_i && role_i == RoleHashKey) || message_t'(keyed_q + 1'b1) != tagged_q);
      takes_only_a_tag : assert (!tag_take_i || tag_valid_o);
    end
  end
`endif
endmodule
