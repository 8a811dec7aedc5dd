// Brings each built round what its S-boxes need: their entries if they are stored, and their key if
// they are computed. Both are handed from round to round, so that no net spans the whole core. With
// several slots a wipe's zeros go the same way, and each round keeps a key for each slot.
//
// The whitening keys have as far to go, and are ready first, so they borrow the S-box key's wires.
//
// Timing: fill_o[r] and fill_slot_o[r] follow fill_i by r + 1 clocks, as whiten_o[r] and pair_o[r]
// do their inputs. sbox_key_i is steady while entries are filled. block_slot_o[r] and sbox_key_o[r]
// come as cp_twofish_round reads them.
module cp_twofish_sbox_keys
  import cp_slots_pkg::*;
  import cp_twofish_math_pkg::*;
#(
  parameter  int Unroll   = 16,
  parameter  int Stages   = 1,
  parameter  bit Computed = 1'b0,
  parameter  int Slots    = 1,
  localparam int Passes   = cp_common_pkg::ring_passes(cp_twofish_pkg::rounds(0), Unroll),
  localparam int Places   = ring_places(Unroll, Stages),
  localparam int TagBits  = tag_bits(Passes, Slots)
) (
  input  logic                           clk_i,
  input  store_t                         store_i,
  input  fill_t                          fill_i,
  input  pair_t                          sbox_key_i,
  input  logic [3:0]                     whiten_i,   // one-hot: pair_i is that whitening key
  input  logic                           whitens_i,  // any bit of that is set
  input  pair_t                          pair_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [Places-1:0][TagBits-1:0] pass_i,  // the ring's pass_o; few places are read
  /* verilator lint_on UNUSEDSIGNAL */
  output logic [3:0]                     whiten_o[Unroll],
  output pair_t                          pair_o[Unroll],
  output fill_t                          fill_o[Unroll],
  output slot_t                          fill_slot_o[Unroll],
  output slot_t                          block_slot_o[Unroll],  // in the bits that Slots needs
  output pair_t                          sbox_key_o[Unroll]
);
  typedef struct packed {
    fill_t      fill;
    slot_t      slot;
    logic [3:0] whiten;
    pair_t      sbox_key;
  } parcel_t;

  parcel_t first, parcel[Unroll+1];

  always_comb begin
    first = '{fill: fill_i, slot: store_i.slot, whiten: whiten_i, sbox_key: pair_i};
    if (Computed && !whitens_i) first.sbox_key = sbox_key_i;
    if (Slots > 1 && !store_i.load) begin
      first.fill     = '{write: store_i.wipe, address: store_i.row, entries: '0};
      first.sbox_key = '0;
    end
  end
  assign parcel[0] = first;

  for (genvar r = 0; r < Unroll; r++) begin : gen_round
    parcel_t here;
    cp_cut #(.Width($bits(parcel_t))) u_relay (.clk_i, .d_i(parcel[r]), .q_o(here));
    assign parcel[r+1] = here;

    assign fill_o[r]      = here.fill;
    assign fill_slot_o[r] = here.slot;
    assign whiten_o[r]    = here.whiten;
    assign pair_o[r]      = here.sbox_key;
    cp_cut #(.Width($bits(slot_t))) u_block_slot (
      .clk_i, .d_i(slot_t'(pass_i[r*Stages])), .q_o(block_slot_o[r])
    );

    if (Computed && Slots > 1) begin : gen_by_slot
      store_t store;
      assign store = '{load: here.fill.write, slot: here.slot, default: '0};

      for (genvar n = 0; n < 2; n++) begin : gen_word
        cp_slot_key #(.Slots(Slots), .Registered(1'b1)) u_key (
          .clk_i, .store_i(store), .write_i(1'b1), .word_i(here.sbox_key[n]),
          .slot_i(slot_t'(pass_i[r*Stages+sbox_key_stage(Stages, n)])), .key_o(sbox_key_o[r][n])
        );
      end
    end else begin : gen_steady
      assign sbox_key_o[r] = here.sbox_key;
    end
  end
endmodule
