// What cp_axis_cipher refuses: first in a key, and then in each beat that cp_axis_intake shows it.
// A mode that is not built becomes ECB, so that its messages pass the engine like any other, and
// only lose their bytes.
//
// Timing: key_use_o and key_shape_o follow the key within the clock, and fault_o goes with
// seen_valid_i. In a reset, key_shape_o is that of the dummy key.
module cp_axis_cipher_rules
  import cp_axis_pkg::*;
  import cp_mode_pkg::*;
#(
  parameter  facts_t                 Facts   = '0,
  parameter  cp_traits_pkg::traits_t Traits  = '0,
  parameter  logic [3:0]             Modes   = '0,
  localparam int                     KeyBits = Modes[3] ? 512 : 256
) (
  input  logic               rst_i,

  input  logic [7:0]         key_bytes_i,
  input  logic [2:0]         key_mode_i,
  input  logic               key_decrypt_i,
  output key_use_t           key_use_o,
  output key_shape_t         key_shape_o,

  /* verilator lint_off UNUSEDSIGNAL */
  input  logic               clk_i,  // only a limit on the length needs it
  input  logic [KeyBits-1:0] key_i,  // only XTS has a rule for it
  input  logic [127:0]       iv_i,   // and only a block counter for this
  input  key_use_t           use_i,  // of the message's own key
  input  logic               seen_valid_i,
  input  logic               seen_first_i,
  input  beat_t              seen_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output fault_e             fault_o
);
  localparam bit IsBlock = Facts.engine == cp_traits_pkg::BlockEngine;
  localparam int BlockBytes = Facts.block_bits / 8, Bytes = Traits.lanes * BlockBytes;
  // Bit n stands for the mode with the code n. A stream cipher is used as CTR is.
  localparam logic [7:0] Built = {2'b00, Modes, 1'b1, IsBlock};

  logic [1:0] size;
  logic needs_inverse, has_mode, equal_keys;

  assign size          = size_of(Traits, key_bytes_i);
  assign needs_inverse = key_decrypt_i && mode_e'(key_mode_i) inside {ModeEcb, ModeCbc, ModeXts};
  assign has_mode      = Built[key_mode_i] && (Traits.decrypt || !needs_inverse);

  assign key_shape_o = '{
          inverse: Traits.decrypt && needs_inverse && !rst_i,
          size: cp_common_pkg::built_key_size(Traits.key_sizes, rst_i ? NoSize : size)
      };

  // XTS's keys are 16, 24 or 32 bytes each. As on the card, equal ones may still decrypt.
  if (Modes[3]) begin : gen_two_keys
    logic [255:0] differences;
    assign differences = key_i[511:256] ^ key_i[255:0];
    assign equal_keys = mode_e'(key_mode_i) == ModeXts && !key_decrypt_i && differences[127:0] == '0
        && (size < 2'd1 || differences[191:128] == '0)
        && (size < 2'd2 || differences[255:192] == '0);
  end else begin : gen_one_key
    assign equal_keys = 1'b0;
  end

  always_comb begin
    if (size == NoSize) key_use_o.fault = FaultKeySize;
    else if (!has_mode) key_use_o.fault = FaultMode;
    else key_use_o.fault = equal_keys ? FaultEqualKeys : FaultNone;
    key_use_o.mode    = has_mode ? mode_e'(key_mode_i) : ModeEcb;
    key_use_o.decrypt = key_decrypt_i;
  end

  // A message may be too long in two ways. A data unit of XTS has at most 2^20 blocks, and a block
  // counter in the IV must not wrap. Either way a count of beats runs over.
  logic ran_over;

  if (Modes[3] || Facts.counter_bits != 0) begin : gen_limit
    localparam int Bits = Modes[3] ? 20 - $clog2(Traits.lanes) : Facts.counter_bits + 2;

    logic [Bits:0] start, place, place_q;

    assign start    = Modes[3] ? '0 : {1'b0, Bits'(iv_i >> Facts.counter_low << 2)};
    assign place    = seen_first_i ? start : place_q;
    assign ran_over = place[Bits] && (!Modes[3] || use_i.mode == ModeXts);

    always_ff @(posedge clk_i) if (seen_valid_i || rst_i) place_q <= rst_i ? '0 : place + 1'b1;
  end else begin : gen_no_limit
    assign ran_over = 1'b0;
  end

  logic is_empty, is_cut_short, splits_a_block;

  assign is_empty     = seen_i.bytes == '0;
  assign is_cut_short = !seen_i.last && seen_i.bytes != bytes_t'(Bytes);

  always_comb begin
    unique case (use_i.mode)
      ModeEcb, ModeCbc: splits_a_block = (seen_i.bytes & bytes_t'(BlockBytes - 1)) != '0;
      ModeXts:          splits_a_block = seen_first_i && !is_empty && seen_i.bytes < 7'd16;
      default:          splits_a_block = 1'b0;
    endcase

    if (use_i.fault != FaultNone) fault_o = use_i.fault;
    else if (seen_i.fault != FaultNone || is_cut_short) fault_o = FaultKeep;
    else if (splits_a_block) fault_o = FaultPartialBlock;
    else fault_o = ran_over && !is_empty ? FaultTooLong : FaultNone;
  end
endmodule
