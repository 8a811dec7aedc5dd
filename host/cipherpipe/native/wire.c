#include "wire.h"

#include <string.h>

#include "crc.h"

static uint32_t copy_padded(uint32_t crc, uint8_t* to, const uint8_t* from, size_t size) {
  const size_t padding = padded(size) - size;
  memset(to + size, 0, padding);
  return crc_copy(crc_copy(crc, to, from, size), NULL, to + size, padding);
}

void wire_frame(uint8_t* request, Sent* job, const uint8_t* aad, const uint8_t* data) {
  ((Header*)request)->crc = crc_copy(0, NULL, request, offsetof(Header, crc));
  uint8_t* body = request + sizeof(Header);
  const uint32_t crc = job->aad_length ? copy_padded(0, body, aad, job->aad_length) : 0;
  job->crc_in = copy_padded(crc, body + padded(job->aad_length), data, job->length);
}

// No CRC covers a trailer, so a verdict counts only with the tag that goes with it.
static bool tag_is_sound(const Sent* job, const Trailer* trailer) {
  uint8_t wrong = 0;
  for (int n = 0; n < kTagBytes / 2; n++) {
    wrong |= trailer->tag[n] ^ trailer->tag[n + kTagBytes / 2] ^ trailer->tag_check[n];
  }
  for (int n = 0; job->operation == kOpen && n < kTagBytes; n++) {
    wrong |= trailer->tag[n] ^ (trailer->status == kForged ? 0 : job->tag[n]);
  }
  return !wrong;
}

Flaw wire_judge(const Sent* job, const Trailer* trailer, uint32_t crc_out) {
  if (memcmp(trailer->magic, "CPTR", 4) || trailer->version != 1) return kOutOfStep;
  if (trailer->operation != job->operation) return kOutOfStep;
  if (trailer->job_id != job->job_id || trailer->length != job->length) return kOutOfStep;
  const bool is_forged = job->operation == kOpen && trailer->status == kForged;
  if (trailer->status && !is_forged) return kRefused + trailer->status;
  if (job->operation == kGenerate) return kSound;
  if (trailer->crc_in != job->crc_in) return kDamagedIn;
  if (trailer->crc_out != crc_out) return kDamagedOut;
  const bool has_tag = job->operation == kSeal || job->operation == kOpen;
  return has_tag && !tag_is_sound(job, trailer) ? kDamagedTag : kSound;
}

Flaw wire_unframe(uint8_t* reply, const Sent* job, uint8_t* output, bool* is_forged) {
  const size_t length = job->length;
  const Trailer trailer = *(const Trailer*)(reply + padded(length));
  *is_forged = trailer.status == kForged;
  uint32_t crc = crc_copy(0, trailer.status ? NULL : output, reply, length);
  crc = crc_copy(crc, NULL, reply + length, padded(length) - length);
  if (*is_forged) memset(reply, 0, padded(length));
  if (job->operation == kSeal) memcpy((output ? output : reply) + length, trailer.tag, kTagBytes);
  return wire_judge(job, &trailer, crc);
}
