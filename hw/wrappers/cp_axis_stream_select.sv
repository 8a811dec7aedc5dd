// Holds the stream core that Traits names. Only that core's files need be compiled.
// Written by tools/generate_wrappers.py from each cipher.toml: do not edit.
module cp_axis_stream_select
  import cp_axis_ciphers_pkg::*;
#(
  parameter  cp_traits_pkg::traits_t Traits = '0,
  localparam int                     Width  = Traits.stream.word_bits
) (
  input  logic clk_i, rst_i, valid_i,
  input  logic [Width-1:0] data_i,
  output logic ready_o, valid_o,
  output logic [Width-1:0] data_o,
  // Not every core has the rest.
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [1:0] key_size_i
);
  logic restore_i;
  logic [511:0] state_i;
  /* verilator lint_off UNDRIVEN */
  logic [511:0] state_o;
  /* verilator lint_on UNDRIVEN */
  /* verilator lint_on UNUSEDSIGNAL */

  assign {restore_i, state_i} = '0;

  if (Traits.cipher == GrainV1 && Traits.core == 0) begin : gen_grain_v1_0
    if (!(Traits.unroll inside {1, 2, 4, 8, 16}) || Traits.stages > 0
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, 2, 4, 8, 16, Stages at ",
             "most 0");
    end
    cp_grain_v1_core #(
      .Width(Traits.stream.word_bits),
      .Resumable(1'b0)
    ) u_core (.*);
  end
  if (Traits.cipher == Grain128 && Traits.core == 0) begin : gen_grain_128_0
    if (!(Traits.unroll inside {1, 2, 4, 8, 16, 32}) || Traits.stages > 0
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, 2, 4, 8, 16, 32, Stages ",
             "at most 0");
    end
    cp_grain_128_core #(
      .Width(Traits.stream.word_bits),
      .Resumable(1'b0)
    ) u_core (.*);
  end
  if (Traits.cipher == Trivium && Traits.core == 0) begin : gen_trivium_0
    if (!(Traits.unroll inside {1, 2, 4, 8, 16, 32, 64, 128}) || Traits.stages > 0
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, 2, 4, 8, 16, 32, 64, ",
             "128, Stages at most 0, and Unroll 128 with several Lanes");
    end
    cp_trivium_core #(
      .Width(Traits.stream.word_bits),
      .Resumable(1'b0)
    ) u_core (.*);
  end
  if (Traits.cipher == Mickey128 && Traits.core == 0) begin : gen_mickey_128_0
    if (!(Traits.unroll inside {1}) || Traits.stages > 0
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, Stages at most 0");
    end
    cp_mickey_128_core #(
      .Resumable(1'b0)
    ) u_core (.*);
  end
  if (Traits.cipher == FFcsrH && Traits.core == 0) begin : gen_f_fcsr_h_0
    if (!(Traits.unroll inside {1}) || Traits.stages > 0
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, Stages at most 0");
    end
    cp_f_fcsr_h_core #(
      .Resumable(1'b0)
    ) u_core (.*);
  end
  if (Traits.cipher == Salsa20 && Traits.core == 0) begin : gen_salsa20_0
    if (!(Traits.unroll inside {1, 5}) || Traits.stages > 4
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, 5, Stages at most 4");
    end
    cp_salsa20_pipelined_core #(
      .KeySizes(Traits.key_sizes),
      .Unroll(Traits.unroll),
      .Stages(Traits.stages)
    ) u_core (.*);
  end
  if (Traits.cipher == Salsa20 && Traits.core == 1) begin : gen_salsa20_1
    if (!(Traits.unroll inside {1, 4, 16, 32}) || Traits.stages > 0
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, 4, 16, 32, Stages at ",
             "most 0");
    end
    cp_salsa20_core #(
      .KeySizes(Traits.key_sizes),
      .Unroll(Traits.unroll)
    ) u_core (.*);
  end
  if (Traits.cipher == Sosemanuk && Traits.core == 0) begin : gen_sosemanuk_0
    if (!(Traits.unroll inside {1}) || Traits.stages > 0
        || (Traits.lanes != 1 && Traits.unroll != 128)) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Unroll must be one of 1, Stages at most 0");
    end
    cp_sosemanuk_core #(
      .KeySizes(Traits.key_sizes),
      .Resumable(1'b0)
    ) u_core (.*);
  end
endmodule
