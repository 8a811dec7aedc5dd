// What the parts of an AEAD engine share. Both AEADs are a key stream and a polynomial hash of
// 16-byte blocks, under a hash key and a mask that come first in that stream.
package cp_aead_pkg;
  localparam int WordBits = 128;
  typedef logic [WordBits-1:0] word_t;  // byte n is bits [8n+7:8n]
  typedef logic [28:0] block_count_t;

  function automatic word_t reverse_bytes(word_t word);
    for (int n = 0; n < WordBits; n += 8) reverse_bytes[n+:8] = word[WordBits-8-n+:8];
  endfunction

  // A design whose key stream gives a word a clock hashes as fast, with this many blocks in its
  // multiplier. Any other has one there.
  function automatic int hash_ways(int cipher, logic [2:0] key_sizes, int unroll);
    int words = cipher == cp_cipher_pkg::ChaCha20Poly1305 ? 4 : 1;
    return words * unroll >= cp_cipher_pkg::rounds(cipher, key_sizes) ? 16 : 1;
  endfunction

  // Poly1305's numbers are ten limbs of 13 bits, each with room to run over. 2^130 is 5.
  localparam int Limbs = 10, LimbBits = 13, LimbRoom = 15;
  typedef logic [Limbs-1:0][LimbRoom-1:0] limbs_t;

  function automatic limbs_t to_limbs(logic [Limbs*LimbBits-1:0] number);
    for (int n = 0; n < Limbs; n++) to_limbs[n] = LimbRoom'(number[n*LimbBits+:LimbBits]);
  endfunction

  // Clocks from the factors to their product.
  function automatic int multiplier_clocks(int cipher, int ways);
    if (cipher != cp_cipher_pkg::ChaCha20Poly1305) return 6;
    return ways > 1 ? 12 : 16;
  endfunction
endpackage
