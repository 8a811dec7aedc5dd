// A long buffer is cut into strips that are summed side by side. That hides the latency of the
// CRC instruction, and memory serves several streams faster than one.
//
// A state is a polynomial modulo Castagnoli's, whose bit 31 is the coefficient of x^0.
#include "crc.h"

#include <stdbool.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { kLineBytes = 64, kCrcStrips = 3, kFewestBytesForStrips = 16 << 10 };
enum { kShortStripBytes = 168 };  // three of them nearly make up 512 bytes, and six 1 KiB
enum { kAheadBytes = 1280 };  // to prefetch, since the CPU by itself stops at the end of each page
static const uint32_t kPolynomial = 0x82F63B78;

static uint32_t byte_table[256];
static uint32_t short_strip_table[4][256];  // moves each byte of a state past a short strip
static uint32_t doubled_powers[64];         // entry n is x^(2^n)
static bool has_instructions;

static uint32_t times_x(uint32_t state) { return state >> 1 ^ (kPolynomial & -(state & 1)); }

static uint32_t product(uint32_t one, uint32_t other) {
  uint32_t sum = 0;
  for (; one; one <<= 1, other = times_x(other)) sum ^= other & -(one >> 31);
  return sum;
}

static uint32_t power_of_x(uint64_t exponent) {
  uint32_t power = 1u << 31;
  for (int n = 0; exponent; n++, exponent >>= 1) {
    if (exponent & 1) power = product(power, doubled_powers[n]);
  }
  return power;
}

#if defined(__x86_64__)
#include <cpuid.h>
#include <emmintrin.h>

static bool find_instructions(void) {
  unsigned a, b, features, d;
  return __get_cpuid(1, &a, &b, &features, &d) && (features & bit_SSE4_2) &&
         (features & bit_PCLMUL);
}

INLINE uint64_t add_word(uint64_t state, uint64_t word) {
  __asm__("crc32q %1, %0" : "+r"(state) : "r"(word));
  return state;
}

// The CRC instruction alone is slower than memory, so the multiplier takes a fourth strip. It
// keeps one line that has the same CRC as all of its strip so far.
enum { kFoldedStrips = 1 };

INLINE void fold(uint8_t* sum, const uint8_t* next, const uint64_t factors[2]) {
  __m128i low = _mm_loadu_si128((const void*)sum), high = low;
  const __m128i both = _mm_loadu_si128((const void*)factors);
  __asm__("pclmulqdq $0x00, %1, %0" : "+x"(low) : "x"(both));
  __asm__("pclmulqdq $0x11, %1, %0" : "+x"(high) : "x"(both));
  _mm_storeu_si128((void*)sum, low ^ high ^ _mm_loadu_si128((const void*)next));
}
#else
enum { kFoldedStrips = 0 };
#define fold(sum, next, factors) (void)(factors)

#if defined(__aarch64__)
#include <asm/hwcap.h>
#include <sys/auxv.h>

static bool find_instructions(void) { return getauxval(AT_HWCAP) & HWCAP_CRC32; }

INLINE uint64_t add_word(uint64_t state, uint64_t word) {
  __asm__(".arch_extension crc\n\tcrc32cx %w0, %w0, %x1" : "+r"(state) : "r"(word));
  return state;
}
#else
#define find_instructions() false
#define add_word(state, word) (state)
#endif
#endif

static uint64_t fold_factors[2];  // move the halves of 16 bytes on by a line

void crc_prepare(void) {
  doubled_powers[0] = 1u << 30;
  for (int n = 1; n < 64; n++) {
    doubled_powers[n] = product(doubled_powers[n - 1], doubled_powers[n - 1]);
  }
  const uint32_t past_a_byte = power_of_x(8), past_a_strip = power_of_x(8 * kShortStripBytes);
  for (uint32_t byte = 0; byte < 256; byte++) {
    byte_table[byte] = product(byte, past_a_byte);
    for (int n = 0; n < 4; n++) short_strip_table[n][byte] = product(byte << 8 * n, past_a_strip);
  }
  // The product of reflected numbers, of which one is only 32 bits wide, gains x^33 by itself.
  fold_factors[0] = power_of_x(8 * kLineBytes + 64 - 33);
  fold_factors[1] = power_of_x(8 * kLineBytes - 33);
  has_instructions = find_instructions();
}

INLINE uint64_t word_at(const uint8_t* from) {
  uint64_t word;
  memcpy(&word, from, sizeof word);
  return word;
}

INLINE uint32_t past_a_short_strip(uint32_t state) {
  return short_strip_table[0][state & 0xFF] ^ short_strip_table[1][state >> 8 & 0xFF] ^
         short_strip_table[2][state >> 16 & 0xFF] ^ short_strip_table[3][state >> 24];
}

INLINE uint32_t add_short_strips(uint64_t first, const uint8_t* from) {
  uint64_t second = 0, third = 0;
  for (size_t at = 0; at < kShortStripBytes; at += 8) {
    first = add_word(first, word_at(from + at));
    second = add_word(second, word_at(from + kShortStripBytes + at));
    third = add_word(third, word_at(from + 2 * kShortStripBytes + at));
  }
  return past_a_short_strip(past_a_short_strip(first) ^ second) ^ third;
}

// Each strip has `size` bytes, in whole lines.
INLINE uint32_t add_strips(uint32_t state, uint8_t* to, const uint8_t* from, size_t size) {
  uint64_t states[kCrcStrips] = {state};
  uint8_t folded[kLineBytes] = {0};
  for (size_t line = 0; line < size; line += kLineBytes) {
#pragma GCC unroll 8
    for (size_t at = 0; at < kLineBytes; at += 8) {
#pragma GCC unroll 3
      for (size_t n = 0; n < kCrcStrips; n++) {
        states[n] = add_word(states[n], word_at(from + n * size + line + at));
      }
      if (at % 16 == 0) fold(folded + at, from + kCrcStrips * size + line + at, fold_factors);
    }
#pragma GCC unroll 4
    for (size_t n = 0; n < kCrcStrips + kFoldedStrips; n++) {
      const size_t at = n * size + line;
      __builtin_prefetch(from + at + kAheadBytes);
      if (to) __builtin_prefetch(to + at + kAheadBytes, 1);
      if (to) memcpy(to + at, from + at, kLineBytes);
    }
  }
  const uint32_t past_a_strip = power_of_x(8 * (uint64_t)size);
  uint32_t sum = 0;
  for (size_t n = 0; n < kCrcStrips; n++) sum = product(sum, past_a_strip) ^ (uint32_t)states[n];
  if (!kFoldedStrips) return sum;
  uint64_t last = 0;
  for (size_t at = 0; at < kLineBytes; at += 8) last = add_word(last, word_at(folded + at));
  return product(sum, past_a_strip) ^ (uint32_t)last;
}

uint32_t crc_copy(uint32_t crc, uint8_t* to, const uint8_t* from, size_t size) {
  uint64_t state = ~crc;
  size_t done = 0;
  if (has_instructions && size >= kFewestBytesForStrips) {
    // With an odd number of lines in each, the strips do not compete for one set of the cache.
    const size_t strips = kCrcStrips + kFoldedStrips;
    const size_t strip = ((size / strips / kLineBytes - 1) | 1) * kLineBytes;
    // Two calls, so that each is compiled with no test of `to` in its loop.
    state = to ? add_strips(~crc, to, from, strip) : add_strips(~crc, NULL, from, strip);
    done = strips * strip;
  }
  if (to && done < size) memcpy(to + done, from + done, size - done);
  for (; has_instructions && size - done >= 3 * kShortStripBytes; done += 3 * kShortStripBytes) {
    state = add_short_strips(state, from + done);
  }
  for (; has_instructions && size - done >= 8; done += 8) {
    state = add_word(state, word_at(from + done));
  }
  for (; done < size; done++) state = state >> 8 ^ byte_table[(state ^ from[done]) & 0xFF];
  return ~(uint32_t)state;
}
