// Holds the block core that Traits names. Only that core's files need be compiled.
// Written by tools/generate_wrappers.py from each cipher.toml: do not edit.
module cp_axis_block_select
  import cp_axis_ciphers_pkg::*;
#(
  parameter  cp_traits_pkg::traits_t Traits = '0,
  localparam int                     Width  = Traits.lanes * Traits.block_bits
) (
  input  logic clk_i, rst_i, key_load_i, decrypt_i, valid_i,
  input  logic [255:0] key_i,
  input  logic [1:0] key_size_i,
  input  logic [Width-1:0] block_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [4:0] key_slot_i, slot_i,  // not every core has key slots
  /* verilator lint_on UNUSEDSIGNAL */
  output logic key_ready_o, ready_o, valid_o,
  output logic [Width-1:0] block_o
);
  if (Traits.cipher == Aes && Traits.core == 0) begin : gen_aes_0
    cp_aes_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Unroll(Traits.unroll),
      .Stages(Traits.stages),
      .Lanes(Traits.lanes),
      .Slots(Traits.slots)
    ) u_core (.*);
  end
  if (Traits.cipher == Aes && Traits.core == 1) begin : gen_aes_1
    cp_aes_low_latency_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Aes && Traits.core == 2) begin : gen_aes_2
    if (Traits.decrypt || Traits.unroll != 1 || Traits.stages != 0) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Decrypt must be 0, Unroll 1 and Stages 0");
    end
    cp_aes_compact_core #(
      .KeySizes(Traits.key_sizes),
      .Sbox('d2)
    ) u_core (.*);
  end
  if (Traits.cipher == Aes && Traits.core == 3) begin : gen_aes_3
    if (Traits.decrypt || Traits.unroll != 1 || Traits.stages != 0) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Decrypt must be 0, Unroll 1 and Stages 0");
    end
    cp_aes_compact_core #(
      .KeySizes(Traits.key_sizes),
      .Sbox('d0)
    ) u_core (.*);
  end
  if (Traits.cipher == Aes && Traits.core == 4) begin : gen_aes_4
    if (Traits.decrypt || Traits.unroll != 1 || Traits.stages != 0) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Decrypt must be 0, Unroll 1 and Stages 0");
    end
    cp_aes_compact_core #(
      .KeySizes(Traits.key_sizes),
      .Sbox('d1)
    ) u_core (.*);
  end
  if (Traits.cipher == Aes && Traits.core == 5) begin : gen_aes_5
    if (Traits.decrypt || Traits.unroll != 1 || Traits.stages != 0) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Decrypt must be 0, Unroll 1 and Stages 0");
    end
    cp_aes_iterative_core #(
      .Sbox('d0)
    ) u_core (.*);
  end
  if (Traits.cipher == Serpent && Traits.core == 0) begin : gen_serpent_0
    cp_serpent_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Unroll(Traits.unroll),
      .Stages(Traits.stages),
      .Lanes(Traits.lanes),
      .Slots(Traits.slots)
    ) u_core (.*);
  end
  if (Traits.cipher == Twofish && Traits.core == 0) begin : gen_twofish_0
    cp_twofish_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Unroll(Traits.unroll),
      .Stages(Traits.stages),
      .Lanes(Traits.lanes),
      .Slots(Traits.slots)
    ) u_core (.*);
  end
  if (Traits.cipher == Rc6 && Traits.core == 0) begin : gen_rc6_0
    cp_rc6_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Unroll(Traits.unroll),
      .Stages(Traits.stages),
      .Lanes(Traits.lanes),
      .Slots(Traits.slots)
    ) u_core (.*);
  end
  if (Traits.cipher == TripleDes && Traits.core == 0) begin : gen_3des_0
    cp_3des_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Unroll(Traits.unroll),
      .Stages(Traits.stages),
      .Lanes(Traits.lanes),
      .Slots(Traits.slots)
    ) u_core (.*);
  end
  if (Traits.cipher == Present && Traits.core == 0) begin : gen_present_0
    cp_present_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Present && Traits.core == 1) begin : gen_present_1
    if (Traits.decrypt || Traits.unroll != 1 || Traits.stages != 0) begin : gen_check_shape
      $fatal(1, "cp_axis_cipher: with this core Decrypt must be 0, Unroll 1 and Stages 0");
    end
    cp_present_compact_core #(
      .KeySizes(Traits.key_sizes)
    ) u_core (.*);
  end
  if (Traits.cipher == Klein && Traits.core == 0) begin : gen_klein_0
    cp_klein_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Led && Traits.core == 0) begin : gen_led_0
    cp_led_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Mcrypton && Traits.core == 0) begin : gen_mcrypton_0
    cp_mcrypton_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Mcrypton && Traits.core == 1) begin : gen_mcrypton_1
    cp_mcrypton_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits)),
      .Shared(1'b1)
    ) u_core (.*);
  end
  if (Traits.cipher == MiniAes && Traits.core == 0) begin : gen_mini_aes_0
    cp_mini_aes_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Noekeon && Traits.core == 0) begin : gen_noekeon_0
    cp_noekeon_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Noekeon && Traits.core == 1) begin : gen_noekeon_1
    cp_noekeon_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits)),
      .Shared(1'b1)
    ) u_core (.*);
  end
  if (Traits.cipher == Prince && Traits.core == 0) begin : gen_prince_0
    cp_prince_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits))
    ) u_core (.*);
  end
  if (Traits.cipher == Prince && Traits.core == 1) begin : gen_prince_1
    cp_prince_core #(
      .KeySizes(Traits.key_sizes),
      .Decrypt(Traits.decrypt),
      .Clocks(cp_axis_pkg::clocks(Traits)),
      .Shared(1'b1)
    ) u_core (.*);
  end
endmodule
