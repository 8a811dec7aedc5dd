// The values of the wrappers' parameter Cipher, and the facts of each cipher's cores.
// Written by tools/generate_wrappers.py from each cipher.toml: do not edit.
package cp_axis_ciphers_pkg;
  /* verilator lint_off UNUSEDPARAM */
  localparam int Aes = 1;
  localparam int Serpent = 2;
  localparam int Twofish = 3;
  localparam int Rc6 = 4;
  localparam int TripleDes = 5;
  localparam int Chacha20Poly1305 = 6;
  localparam int AesGcm = 7;
  localparam int Present = 8;
  localparam int Klein = 9;
  localparam int Led = 10;
  localparam int Mcrypton = 11;
  localparam int MiniAes = 12;
  localparam int Noekeon = 13;
  localparam int Prince = 14;
  localparam int GrainV1 = 15;
  localparam int Grain128 = 16;
  localparam int Trivium = 17;
  localparam int Mickey128 = 18;
  localparam int FFcsrH = 19;
  localparam int Salsa20 = 20;
  localparam int Sosemanuk = 21;
  /* verilator lint_on UNUSEDPARAM */

  // The first of a cipher's cores that cp_axis_cipher can hold.
  function automatic int first_core(int cipher);
    if (cipher == Chacha20Poly1305) return 1;
    return 0;
  endfunction

  function automatic cp_axis_pkg::facts_t facts(int cipher, int core);
    if (cipher == Aes && core == 0) begin  // cp_aes_core
      return '{
          cipher: Aes, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd14, 8'd12, 8'd10},
          default_unroll: {8'd14, 8'd12, 8'd10}, least_unroll: 1, default_stages: 6,
          default_stages_forward: 3, most_stages_forward: 9, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 32, slot_rows: 0, modes: 4'b1111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Aes && core == 1) begin  // cp_aes_low_latency_core
      return '{
          cipher: Aes, core: 1, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd10},
          default_unroll: {8'd0, 8'd0, 8'd10}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Aes && core == 2) begin  // cp_aes_compact_core
      return '{
          cipher: Aes, core: 2, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd14, 8'd12, 8'd10},
          default_unroll: {8'd1, 8'd1, 8'd1}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 60, decrypts: 1'b0,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Aes && core == 3) begin  // cp_aes_compact_core
      return '{
          cipher: Aes, core: 3, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd14, 8'd12, 8'd10},
          default_unroll: {8'd1, 8'd1, 8'd1}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 60, decrypts: 1'b0,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Aes && core == 4) begin  // cp_aes_compact_core
      return '{
          cipher: Aes, core: 4, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd14, 8'd12, 8'd10},
          default_unroll: {8'd1, 8'd1, 8'd1}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 60, decrypts: 1'b0,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Aes && core == 5) begin  // cp_aes_iterative_core
      return '{
          cipher: Aes, core: 5, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd10},
          default_unroll: {8'd0, 8'd0, 8'd1}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 11, decrypts: 1'b0,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Serpent && core == 0) begin  // cp_serpent_core
      return '{
          cipher: Serpent, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd32, 8'd32, 8'd32},
          default_unroll: {8'd32, 8'd32, 8'd32}, least_unroll: 8, default_stages: 3,
          default_stages_forward: 3, most_stages_forward: 3, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 32, slot_rows: 0, modes: 4'b1111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Twofish && core == 0) begin  // cp_twofish_core
      return '{
          cipher: Twofish, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd16, 8'd16, 8'd16},
          default_unroll: {8'd16, 8'd16, 8'd16}, least_unroll: 1, default_stages: 12,
          default_stages_forward: 12, most_stages_forward: 15, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 8, slot_rows: 256, modes: 4'b1111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Rc6 && core == 0) begin  // cp_rc6_core
      return '{
          cipher: Rc6, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd20, 8'd20, 8'd20},
          default_unroll: {8'd20, 8'd20, 8'd20}, least_unroll: 1, default_stages: 9,
          default_stages_forward: 8, most_stages_forward: 9, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 32, slot_rows: 0, modes: 4'b1111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == TripleDes && core == 0) begin  // cp_3des_core
      return '{
          cipher: TripleDes, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b011, key_bytes: {8'd0, 8'd24, 8'd16}, rounds: {8'd0, 8'd48, 8'd48},
          default_unroll: {8'd0, 8'd48, 8'd48}, least_unroll: 1, default_stages: 2,
          default_stages_forward: 2, most_stages_forward: 3, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 32, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Chacha20Poly1305 && core == 0) begin  // cp_chacha20_poly1305_core
      return '{
          cipher: Chacha20Poly1305, core: 0, engine: cp_traits_pkg::AeadEngine, block_bits: 128,
          key_sizes: 3'b100, key_bytes: {8'd32, 8'd0, 8'd0}, rounds: {8'd20, 8'd0, 8'd0},
          default_unroll: {8'd5, 8'd0, 8'd0}, least_unroll: 1, default_stages: 4,
          default_stages_forward: 4, most_stages_forward: 4, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 0, iv_bits: 96,
          msb_first: 1'b0, words_a_block: 4, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Chacha20Poly1305 && core == 1) begin  // cp_chacha20_core
      return '{
          cipher: Chacha20Poly1305, core: 1, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b100, key_bytes: {8'd32, 8'd0, 8'd0}, rounds: {8'd20, 8'd0, 8'd0},
          default_unroll: {8'd5, 8'd0, 8'd0}, least_unroll: 1, default_stages: 4,
          default_stages_forward: 4, most_stages_forward: 4, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 128,
          iv_bits: 128, msb_first: 1'b0, words_a_block: 4, counter_low: 0, counter_bits: 32
      };
    end
    if (cipher == AesGcm && core == 0) begin  // cp_aes_gcm_core
      return '{
          cipher: AesGcm, core: 0, engine: cp_traits_pkg::AeadEngine, block_bits: 128,
          key_sizes: 3'b111, key_bytes: {8'd32, 8'd24, 8'd16}, rounds: {8'd14, 8'd12, 8'd10},
          default_unroll: {8'd14, 8'd12, 8'd10}, least_unroll: 10, default_stages: 3,
          default_stages_forward: 3, most_stages_forward: 9, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 32, slot_rows: 0, modes: 4'b0000, word_bits: 0, iv_bits: 96,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Present && core == 0) begin  // cp_present_core
      return '{
          cipher: Present, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b011, key_bytes: {8'd0, 8'd16, 8'd10}, rounds: {8'd0, 8'd31, 8'd31},
          default_unroll: {8'd0, 8'd31, 8'd31}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Present && core == 1) begin  // cp_present_compact_core
      return '{
          cipher: Present, core: 1, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b011, key_bytes: {8'd0, 8'd16, 8'd10}, rounds: {8'd0, 8'd31, 8'd31},
          default_unroll: {8'd0, 8'd1, 8'd1}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 36, decrypts: 1'b0,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Klein && core == 0) begin  // cp_klein_core
      return '{
          cipher: Klein, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b111, key_bytes: {8'd12, 8'd10, 8'd8}, rounds: {8'd20, 8'd16, 8'd12},
          default_unroll: {8'd20, 8'd16, 8'd12}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Led && core == 0) begin  // cp_led_core
      return '{
          cipher: Led, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b011, key_bytes: {8'd0, 8'd16, 8'd8}, rounds: {8'd0, 8'd48, 8'd32},
          default_unroll: {8'd0, 8'd48, 8'd32}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Mcrypton && core == 0) begin  // cp_mcrypton_core
      return '{
          cipher: Mcrypton, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b111, key_bytes: {8'd16, 8'd12, 8'd8}, rounds: {8'd12, 8'd12, 8'd12},
          default_unroll: {8'd12, 8'd12, 8'd12}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Mcrypton && core == 1) begin  // cp_mcrypton_core
      return '{
          cipher: Mcrypton, core: 1, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b111, key_bytes: {8'd16, 8'd12, 8'd8}, rounds: {8'd12, 8'd12, 8'd12},
          default_unroll: {8'd12, 8'd12, 8'd12}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == MiniAes && core == 0) begin  // cp_mini_aes_core
      return '{
          cipher: MiniAes, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd8}, rounds: {8'd0, 8'd0, 8'd10},
          default_unroll: {8'd0, 8'd0, 8'd10}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Noekeon && core == 0) begin  // cp_noekeon_core
      return '{
          cipher: Noekeon, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd16},
          default_unroll: {8'd0, 8'd0, 8'd16}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Noekeon && core == 1) begin  // cp_noekeon_core
      return '{
          cipher: Noekeon, core: 1, engine: cp_traits_pkg::BlockEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd16},
          default_unroll: {8'd0, 8'd0, 8'd16}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Prince && core == 0) begin  // cp_prince_core
      return '{
          cipher: Prince, core: 0, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd12},
          default_unroll: {8'd0, 8'd0, 8'd12}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Prince && core == 1) begin  // cp_prince_core
      return '{
          cipher: Prince, core: 1, engine: cp_traits_pkg::BlockEngine, block_bits: 64,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd12},
          default_unroll: {8'd0, 8'd0, 8'd12}, least_unroll: 0, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0111, word_bits: 0, iv_bits: 0,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == GrainV1 && core == 0) begin  // cp_grain_v1_core
      return '{
          cipher: GrainV1, core: 0, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd10}, rounds: {8'd0, 8'd0, 8'd1},
          default_unroll: {8'd0, 8'd0, 8'd16}, least_unroll: 1, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 0, iv_bits: 64,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Grain128 && core == 0) begin  // cp_grain_128_core
      return '{
          cipher: Grain128, core: 0, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd1},
          default_unroll: {8'd0, 8'd0, 8'd32}, least_unroll: 1, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 0, iv_bits: 96,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Trivium && core == 0) begin  // cp_trivium_core
      return '{
          cipher: Trivium, core: 0, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd10}, rounds: {8'd0, 8'd0, 8'd1},
          default_unroll: {8'd0, 8'd0, 8'd128}, least_unroll: 1, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b1, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 0, iv_bits: 80,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Mickey128 && core == 0) begin  // cp_mickey_128_core
      return '{
          cipher: Mickey128, core: 0, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd16}, rounds: {8'd0, 8'd0, 8'd1},
          default_unroll: {8'd0, 8'd0, 8'd1}, least_unroll: 1, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 1, iv_bits: 128,
          msb_first: 1'b1, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == FFcsrH && core == 0) begin  // cp_f_fcsr_h_core
      return '{
          cipher: FFcsrH, core: 0, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b001, key_bytes: {8'd0, 8'd0, 8'd10}, rounds: {8'd0, 8'd0, 8'd1},
          default_unroll: {8'd0, 8'd0, 8'd1}, least_unroll: 1, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 8, iv_bits: 80,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    if (cipher == Salsa20 && core == 0) begin  // cp_salsa20_pipelined_core
      return '{
          cipher: Salsa20, core: 0, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b101, key_bytes: {8'd32, 8'd0, 8'd16}, rounds: {8'd20, 8'd0, 8'd20},
          default_unroll: {8'd5, 8'd0, 8'd5}, least_unroll: 1, default_stages: 4,
          default_stages_forward: 4, most_stages_forward: 4, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 128,
          iv_bits: 128, msb_first: 1'b0, words_a_block: 4, counter_low: 64, counter_bits: 64
      };
    end
    if (cipher == Salsa20 && core == 1) begin  // cp_salsa20_core
      return '{
          cipher: Salsa20, core: 1, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b101, key_bytes: {8'd32, 8'd0, 8'd16}, rounds: {8'd20, 8'd0, 8'd20},
          default_unroll: {8'd32, 8'd0, 8'd32}, least_unroll: 1, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 32, iv_bits: 128,
          msb_first: 1'b0, words_a_block: 1, counter_low: 64, counter_bits: 64
      };
    end
    if (cipher == Sosemanuk && core == 0) begin  // cp_sosemanuk_core
      return '{
          cipher: Sosemanuk, core: 0, engine: cp_traits_pkg::StreamEngine, block_bits: 128,
          key_sizes: 3'b101, key_bytes: {8'd32, 8'd0, 8'd16}, rounds: {8'd1, 8'd0, 8'd1},
          default_unroll: {8'd1, 8'd0, 8'd1}, least_unroll: 1, default_stages: 0,
          default_stages_forward: 0, most_stages_forward: 0, block_clocks: 0, decrypts: 1'b1,
          has_lanes: 1'b0, most_slots: 1, slot_rows: 0, modes: 4'b0000, word_bits: 32, iv_bits: 128,
          msb_first: 1'b0, words_a_block: 1, counter_low: 0, counter_bits: 0
      };
    end
    return '0;
  endfunction
endpackage
