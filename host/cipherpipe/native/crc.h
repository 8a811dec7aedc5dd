// CRC-32C, with a copy in the same pass if one is wanted.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Call it once, before any checksum.
void crc_prepare(void);

// Continues `crc`, which is 0 at the start, over `from`. Unless `to` is null, it gets a copy, and
// the two must not overlap.
uint32_t crc_copy(uint32_t crc, uint8_t* to, const uint8_t* from, size_t size);
