// The mathematics of Twofish. First comes a plain round in the words of the specification. No
// circuit is built from it: it is there to be read, and cp_twofish_round is proved equal to it.
// Then come the places where that round may be cut, and the pieces that lie between the cuts.
//
// Bit order: words are little-endian, as in the specification, so byte n is bits [8n+7:8n].
package cp_twofish_math_pkg;
  typedef logic [31:0] word_t;
  typedef logic [1:0][31:0] pair_t;
  typedef logic [3:0][31:0] state_t;

  function automatic word_t rotl(word_t w, int n);
    return (w << n) | (w >> (32 - n));
  endfunction

  function automatic word_t rotr(word_t w, int n);
    return (w >> n) | (w << (32 - n));
  endfunction

  // The 4-bit table t0 to t3 of q0 or q1. The specification lists entry 0 leftmost.
  function automatic logic [15:0][3:0] q_table(bit q, int t);
    logic [15:0][3:0] listed;
    case (t)
      0:       listed = q ? 64'h28bd_f76e_3194_0ac5 : 64'h817d_6f32_0b59_eca4;
      1:       listed = q ? 64'h1e2b_4c37_6da5_f908 : 64'hecb8_1235_f4a6_709d;
      2:       listed = q ? 64'h4c75_169a_0ed8_2b3f : 64'hba5e_6d90_c8f3_2471;
      default: listed = q ? 64'hb951_c3de_647f_208a : 64'hd7f4_126e_9b30_85ca;
    endcase
    for (int n = 0; n < 16; n++) q_table[n] = listed[15-n];
  endfunction

  // ---- The plain round --------------------------------------------------------------------------

  // The permutation q0 or q1.
  function automatic logic [7:0] q_permutation(bit q, logic [7:0] x);
    logic [3:0][15:0][3:0] t = {q_table(q, 3), q_table(q, 2), q_table(q, 1), q_table(q, 0)};
    logic [3:0] a, b;
    {a, b} = x;
    {a, b} = {a ^ b, a ^ {b[0], b[3:1]} ^ (a << 3)};
    {a, b} = {t[0][a], t[1][b]};
    {a, b} = {a ^ b, a ^ {b[0], b[3:1]} ^ (a << 3)};
    {a, b} = {t[2][a], t[3][b]};
    return {b, a};
  endfunction

  // Byte n of the word goes through q0 or q1, as the nth of the four numbers says.
  function automatic word_t q_bytes(logic [3:0][7:0] y, bit q_0, bit q_1, bit q_2, bit q_3);
    y[0] = q_permutation(q_0, y[0]);
    y[1] = q_permutation(q_1, y[1]);
    y[2] = q_permutation(q_2, y[2]);
    y[3] = q_permutation(q_3, y[3]);
    return y;
  endfunction

  // The four key-dependent S-boxes, which are h up to its MDS matrix. The list has k words: 2, 3
  // or 4 for a key of 128, 192 or 256 bits.
  function automatic word_t key_dependent_sboxes(word_t x, logic [3:0][31:0] list, int k);
    if (k == 4) x = q_bytes(x, 1, 0, 0, 1) ^ list[3];
    if (k >= 3) x = q_bytes(x, 1, 1, 0, 0) ^ list[2];
    x = q_bytes(x, 0, 1, 0, 1) ^ list[1];
    x = q_bytes(x, 0, 0, 1, 1) ^ list[0];
    return q_bytes(x, 1, 0, 1, 0);
  endfunction

  // The product in GF(2^8), modulo x^8 + x^6 + x^5 + x^3 + 1.
  function automatic logic [7:0] multiply(logic [7:0] a, logic [7:0] b);
    logic [7:0] product = '0;
    for (int i = 0; i < 8; i++) begin
      product ^= b & {8{a[i]}};
      b = (b << 1) ^ (8'h69 & {8{b[7]}});
    end
    return product;
  endfunction

  function automatic word_t mds_matrix(logic [3:0][7:0] y);
    logic [3:0][7:0] z;
    z[0] = y[0] ^ multiply(8'hef, y[1]) ^ multiply(8'h5b, y[2]) ^ multiply(8'h5b, y[3]);
    z[1] = multiply(8'h5b, y[0]) ^ multiply(8'hef, y[1]) ^ multiply(8'hef, y[2]) ^ y[3];
    z[2] = multiply(8'hef, y[0]) ^ multiply(8'h5b, y[1]) ^ y[2] ^ multiply(8'hef, y[3]);
    z[3] = multiply(8'hef, y[0]) ^ y[1] ^ multiply(8'hef, y[2]) ^ multiply(8'h5b, y[3]);
    return z;
  endfunction

  // g(X), which is h(X, S).
  function automatic word_t g_function(word_t x, logic [3:0][31:0] s, int k);
    return mds_matrix(key_dependent_sboxes(x, s, k));
  endfunction

  // {F1, F0}. In round r, key[0] is K[2r + 8] and key[1] is K[2r + 9].
  function automatic pair_t f_function(pair_t r, pair_t key, logic [3:0][31:0] s, int k);
    word_t t0 = g_function(r[0], s, k);
    word_t t1 = g_function(rotl(r[1], 8), s, k);
    return {t0 + (t1 << 1) + key[1], t0 + t1 + key[0]};
  endfunction

  function automatic state_t encrypt_round(state_t r, pair_t key, logic [3:0][31:0] s, int k);
    pair_t f = f_function(r[1:0], key, s, k);
    return {r[1], r[0], rotl(r[3], 1) ^ f[1], rotr(r[2] ^ f[0], 1)};
  endfunction

  // The cipher undoes its last swap, so decryption finds the halves where encryption does. It takes
  // the round keys in reverse order, and the one-bit rotations change sides.
  function automatic state_t decrypt_round(state_t r, pair_t key, logic [3:0][31:0] s, int k);
    pair_t f = f_function(r[1:0], key, s, k);
    return {r[1], r[0], rotr(r[3] ^ f[1], 1), rotl(r[2], 1) ^ f[0]};
  endfunction

  // ---- The pipelined round ----------------------------------------------------------------------

  // One entry of each of the four key-dependent S-boxes, on its way to the rounds' RAMs.
  typedef struct packed {
    logic       write;
    logic [7:0] address;
    word_t      entries;
  } fill_t;

  // A step of the key schedule: the input of h, and what its result is for.
  typedef struct packed {
    logic       for_key;
    logic       for_sbox;
    logic [7:0] index;
  } step_t;

  // Each one-bit cut is named for the value that it holds.
  typedef struct packed {
    logic       computed;     // the S-boxes are no RAMs, but three layers of q with two cuts each
    logic [2:0] entered;      // bit n: in computed layer n, after the key and the first mix
    logic       addressed;    // in front of the S-box RAMs
    logic       substituted;  // after the S-boxes
    logic       summed;       // after the first of the MDS matrix's three steps
    logic       scaled;       // after the second
    logic       mixed;        // after the third, so g
    logic       spread;       // after the pseudo-Hadamard transform
    logic       carried;      // the same again, on its way from one carry chain to the next
    logic       keyed;        // after the addition of the round keys, so F
    logic       crossed;      // after the XOR into the other half
    logic [3:0] slices;       // of each adder, with a cut in the carry chain between neighbours
  } cuts_t;

  // The cuts that are registers at this depth. Computed S-boxes take two stages a layer, so there
  // is room for them only in the deepest rounds, and only for the three layers of a 128-bit key.
  function automatic cuts_t cuts(int stages, logic [2:0] key_sizes);
    cuts_t on;
    bit computed = key_sizes == 3'b001 && stages >= 10;
    on.computed    = computed;
    on.entered     = computed ? {stages >= 13, stages >= 14, stages >= 15} : '0;
    on.crossed     = stages >= 1;
    on.mixed       = stages == 2 || stages >= 4;
    on.spread      = stages >= 3;
    on.carried     = computed && stages >= 12;
    on.substituted = !computed && stages >= 3;
    on.keyed       = stages >= 5;
    on.addressed   = !computed && stages >= 7;
    on.summed      = stages >= (computed ? 11 : 8);
    on.scaled      = !computed && stages >= 9;
    on.slices      = 4'(stages <= 5 || computed ? 1 : stages <= 9 ? 2 : stages - 7);
    return on;
  endfunction

  // Clocks into a round at which it reads the lowest slice of its key.
  function automatic int key_stage(int stages, logic [2:0] key_sizes);
    cuts_t on = cuts(stages, key_sizes);
    on.keyed   = 1'b0;
    on.crossed = 1'b0;
    on.slices  = '0;
    return $countones(on) + (on.computed ? 5 : 0);
  endfunction

  // Clocks into a round with computed S-boxes at which layer 0 or 1 reads its word of their key.
  function automatic int sbox_key_stage(int stages, int layer);
    /* verilator lint_off UNUSEDSIGNAL */
    cuts_t on = cuts(stages, 3'b001);
    /* verilator lint_on UNUSEDSIGNAL */
    return 2 * (2 - layer) + $countones(on.entered >> (layer + 1));
  endfunction

  // The lowest bit of a slice; 32 for the one past the last.
  function automatic int slice_start(int slice, int slices);
    return 32 * slice / slices;
  endfunction

  // Bit n is set if byte n of h passes q1 in this layer, and clear for q0. Layer 0 is the last.
  function automatic logic [3:0] q_choice(int layer);
    case (layer)
      0:       return 4'b0101;
      1:       return 4'b1100;
      2:       return 4'b1010;
      3:       return 4'b0011;
      default: return 4'b1001;
    endcase
  endfunction

  // The linear step of q, in each byte: nibbles {a, b} become {a ^ b, a ^ (b >>> 1) ^ 8a}.
  function automatic word_t mix_nibbles(word_t w);
    word_t a = (w >> 4) & 32'h0f0f0f0f;
    word_t b = w & 32'h0f0f0f0f;
    word_t turned = ((b >> 1) & 32'h07070707) | ((b << 3) & 32'h08080808);
    return ((a ^ b) << 4) | (a ^ ((a << 3) & 32'h08080808) ^ turned);
  endfunction

  // Each byte divided by x in the MDS matrix's field, modulo x^8 + x^6 + x^5 + x^3 + 1.
  function automatic word_t mds_over_x(word_t w);
    word_t odd = w & 32'h01010101;
    return ((w >> 1) & 32'h7f7f7f7f) ^ (odd << 7) ^ (odd << 5) ^ (odd << 4) ^ (odd << 2);
  endfunction

  // A byte times the RS code's generator y^4 + cy^3 + xy^2 + cy + 1, less its highest term.
  // c is x + 1/x, and the field is modulo x^8 + x^6 + x^3 + x^2 + 1.
  function automatic word_t rs_multiple(logic [7:0] factor);
    logic [7:0] times_x = (factor << 1) ^ (factor[7] ? 8'h4d : 8'h00);
    logic [7:0] times_c = (factor >> 1) ^ (factor[0] ? 8'ha6 : 8'h00) ^ times_x;
    return {times_c, times_x, times_c, factor};
  endfunction
endpackage
