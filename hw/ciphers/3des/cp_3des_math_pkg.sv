// The mathematics of DES. First come the tables and a plain round, in the words of FIPS 46-3. No
// circuit is built from that round: it is there to be read, and cp_3des_round is proved equal to
// it. Then come the places where a round may be cut, and the pieces that lie between the cuts.
//
// Bit order: vectors are in the standard's order, so its bit 1 is the most significant.
package cp_3des_math_pkg;
  typedef logic [31:0] half_t;
  typedef logic [7:0][5:0] expanded_t;  // element 7 feeds S1
  typedef logic [1:0][27:0] cd_t;       // {C, D}

  // S1 to S8, as printed: a hex digit for each entry, column 0 at the left.
  localparam logic [63:0] Sboxes[8][4] = '{
    '{64'he4d12fb83a6c5907, 64'h0f74e2d1a6cb9538, 64'h41e8d62bfc973a50, 64'hfc8249175b3ea06d},
    '{64'hf18e6b34972dc05a, 64'h3d47f28ec01a69b5, 64'h0e7ba4d158c6932f, 64'hd8a13f42b67c05e9},
    '{64'ha09e63f51dc7b428, 64'hd709346a285ecbf1, 64'hd6498f30b12c5ae7, 64'h1ad069874fe3b52c},
    '{64'h7de3069a1285bc4f, 64'hd8b56f03472c1ae9, 64'ha690cb7df13e5284, 64'h3f06a1d8945bc72e},
    '{64'h2c417ab6853fd0e9, 64'heb2c47d150fa3986, 64'h421bad78f9c5630e, 64'hb8c71e2d6f09a453},
    '{64'hc1af92680d34e75b, 64'haf427c9561de0b38, 64'h9ef528c3704a1db6, 64'h432c95fabe17608d},
    '{64'h4b2ef08d3c975a61, 64'hd0b7491ae35c2f86, 64'h14bdc37eaf680592, 64'h6bd814a7950fe23c},
    '{64'hd2846fb1a93e50c7, 64'h1fd8a374c56b0e92, 64'h7b419ce206adf358, 64'h21e74a8dfc90356b}
  };

  localparam int P[32] = '{
    16,  7, 20, 21, 29, 12, 28, 17,  1, 15, 23, 26,  5, 18, 31, 10,
     2,  8, 24, 14, 32, 27,  3,  9, 19, 13, 30,  6, 22, 11,  4, 25
  };

  localparam int Pc1[56] = '{
    57, 49, 41, 33, 25, 17,  9,  1, 58, 50, 42, 34, 26, 18,
    10,  2, 59, 51, 43, 35, 27, 19, 11,  3, 60, 52, 44, 36,
    63, 55, 47, 39, 31, 23, 15,  7, 62, 54, 46, 38, 30, 22,
    14,  6, 61, 53, 45, 37, 29, 21, 13,  5, 28, 20, 12,  4
  };

  localparam int Pc2[48] = '{
    14, 17, 11, 24,  1,  5,  3, 28, 15,  6, 21, 10,
    23, 19, 12,  4, 26,  8, 16,  7, 27, 20, 13,  2,
    41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48,
    44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32
  };

  localparam int LeftShifts[16] = '{1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1};

  // Between the ports, where byte 0 is lowest, and the standard, where it is highest.
  function automatic logic [63:0] swap_bytes(logic [7:0][7:0] b);
    return {b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]};
  endfunction

  // Entry n of the table IP, from 0. Each row takes the same bit of every byte, last byte first.
  function automatic int ip(int n);
    return (n < 32 ? 58 : 49) + 2 * (n / 8) - 8 * (n % 8);
  endfunction

  function automatic logic [63:0] initial_permutation(logic [63:0] block);
    for (int n = 0; n < 64; n++) initial_permutation[63-n] = block[64-ip(n)];
  endfunction

  function automatic logic [63:0] final_permutation(logic [63:0] block);
    for (int n = 0; n < 64; n++) final_permutation[64-ip(n)] = block[63-n];
  endfunction

  // E: each group of four bits, between its two neighbours.
  function automatic expanded_t expand(half_t h);
    return {h[0], h[31:27], h[28:23], h[24:19], h[20:15], h[16:11], h[12:7], h[8:3], h[4:0], h[31]};
  endfunction

  function automatic cd_t permuted_choice_1(logic [63:0] key);
    logic [55:0] chosen;
    for (int n = 0; n < 56; n++) chosen[55-n] = key[64-Pc1[n]];
    return chosen;
  endfunction

  function automatic expanded_t permuted_choice_2(logic [55:0] cd);
    logic [47:0] chosen;
    for (int n = 0; n < 48; n++) chosen[47-n] = cd[56-Pc2[n]];
    return chosen;
  endfunction

  // ---- The plain round --------------------------------------------------------------------------

  // S1 to S8. The outer bits of each group of six choose the row, and the inner ones the column.
  function automatic half_t selection_functions(expanded_t groups);
    logic [7:0][3:0] selected;
    for (int n = 0; n < 8; n++) begin
      logic [5:0] b = groups[7-n];
      logic [15:0][3:0] row = Sboxes[n][{b[5], b[0]}];
      selected[7-n] = row[4'd15-b[4:1]];
    end
    return selected;
  endfunction

  function automatic half_t permutation(half_t in);
    half_t out;
    for (int n = 0; n < 32; n++) out[31-n] = in[32-P[n]];
    return out;
  endfunction

  // f(R, K).
  function automatic half_t cipher_function(half_t r, expanded_t k);
    return permutation(selection_functions(expand(r) ^ k));
  endfunction

  // From {L, R} to {L', R'}. The halves of the `last` of 16 rounds are exchanged, which gives the
  // preoutput. Deciphering is the same round, with the subkeys taken from K16 down to K1.
  function automatic logic [63:0] des_round(logic [63:0] block, expanded_t k, logic last);
    half_t l, r;
    {l, r} = block;
    {l, r} = {r, l ^ cipher_function(r, k)};
    return last ? {r, l} : {l, r};
  endfunction

  // ---- The pipelined round ----------------------------------------------------------------------

  // A block between rounds. Its right half is already expanded and keyed for the next round. Its
  // left half still carries the key bits from when it was the right half: its mask.
  typedef struct packed {
    half_t     left;
    expanded_t right;
  } state_t;

  // Each cut is named for the value that it holds.
  typedef struct packed {
    logic substituted;  // after the S-boxes and P, so f(R, K)
    logic keyed;        // after the sum with L, and the next round's E and subkey
    logic delivered;    // the same again, beside the next round's S-boxes
  } cuts_t;

  function automatic cuts_t cuts(int stages);
    cuts_t on;
    on.keyed       = stages >= 1;
    on.substituted = stages >= 2;
    on.delivered   = stages >= 3;
    return on;
  endfunction

  // Clocks into a round at which it reads its key.
  function automatic int key_stage(int stages);
    cuts_t on = cuts(stages);
    on.keyed     = 1'b0;
    on.delivered = 1'b0;
    return $countones(on);
  endfunction

  // Undoes E by dropping the neighbours.
  function automatic half_t contract(expanded_t e);
    half_t h = '0;
    for (int n = 0; n < 8; n++) h |= 32'(e[n][4:1]) << (4 * n);
    return h;
  endfunction

  // S-box `box`, from 0, with its four outputs already where P puts them and zeros elsewhere.
  // Input x is entry 63 - x.
  function automatic logic [63:0][31:0] permuted_sbox(logic [2:0] box);
    for (int x = 0; x < 64; x++) begin
      logic [15:0][3:0] row = Sboxes[box][{x[5], x[0]}];
      half_t placed = 32'(row[~x[4:1]]) << (28 - 4 * box);
      for (int n = 0; n < 32; n++) permuted_sbox[63-x][31-n] = placed[32-P[n]];
    end
  endfunction

  // Bit n is set if C and D give a subkey when rotated n places, to the left or to the right.
  function automatic logic [31:0] subkey_places(bit left);
    int place = 0;
    subkey_places = '0;
    for (int n = 0; n < 16; n++) begin
      place += LeftShifts[n];
      subkey_places[left ? place : 28 - place] = 1'b1;
    end
  endfunction
endpackage
