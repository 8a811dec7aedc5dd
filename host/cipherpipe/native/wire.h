// Job headers and reply trailers, as docs/protocol.md lays them out. Nothing here knows Python.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(size_t) == 8,
               "cipherpipe needs a 64-bit little-endian machine");

// For a struct that is laid over bytes, at any address.
#define OVERLAY __attribute__((packed, may_alias))

enum { kUnitBytes = 64, kIvBytes = 16, kKeyBytes = 64, kTagBytes = 16 };
enum { kGenerate = 4, kSeal = 5, kOpen = 6 };  // operations
enum { kForged = 7 };                          // a status

typedef struct OVERLAY {
  uint8_t magic[4], version, operation, cipher, key_bytes;
  uint32_t job_id, length;
  uint8_t iv[kIvBytes], key[kKeyBytes], tag[kTagBytes];
  uint32_t aad_length;
  uint16_t sector_bytes;
  uint8_t state_units, flags, slot, reserved[3];
  uint32_t crc;
} Header;

typedef struct OVERLAY {
  uint8_t magic[4], version, operation, status, reserved;
  uint32_t job_id, length, crc_in, crc_out;
  uint64_t start_clock, end_clock;
  uint8_t tag[kTagBytes], tag_check[kTagBytes / 2];
} Trailer;

_Static_assert(sizeof(Header) == 128 && sizeof(Trailer) == 64, "see docs/protocol.md");

// What is kept of a job, to judge its reply by. It holds no secret.
typedef struct OVERLAY {
  uint32_t job_id, length, aad_length, crc_in;
  uint8_t operation, tag[kTagBytes];
  uint8_t is_check;  // the guard's own job, and no caller's
} Sent;

// What can be wrong with a reply. shell/job.py has the words for each.
typedef enum {
  kSound,
  kOutOfStep,
  kDamagedIn,
  kDamagedOut,
  kDamagedTag,
  kRefused = 256,  // plus the status
} Flaw;

static inline size_t padded(size_t size) { return (size + kUnitBytes - 1) & -(size_t)kUnitBytes; }

static inline size_t request_bytes(size_t aad_length, size_t length) {
  return sizeof(Header) + padded(aad_length) + padded(length);
}

static inline size_t reply_bytes(size_t length) { return padded(length) + sizeof(Trailer); }

// Of a message's output, which after sealing ends with its tag.
static inline size_t output_bytes(const Sent* job) {
  return (size_t)job->length + (job->operation == kSeal ? kTagBytes : 0);
}

// Finishes a job whose header is at `request`, but for its CRC, and notes the CRC of its input.
void wire_frame(uint8_t* request, Sent* job, const uint8_t* aad, const uint8_t* data);

// A sound reply has the status 0, or that of a forged message.
Flaw wire_judge(const Sent* job, const Trailer* trailer, uint32_t crc_out);

// Judges a whole reply, and copies its output. A forged message's is wiped instead. If `output` is
// null it stays at `reply`, and any new tag is moved up behind it.
Flaw wire_unframe(uint8_t* reply, const Sent* job, uint8_t* output, bool* is_forged);
