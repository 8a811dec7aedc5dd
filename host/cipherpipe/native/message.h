// Reading a caller's (key, iv, data[, aad]), and holding it to a pattern that its mode has given.
#pragma once

#include <stdbool.h>

#include "calls.h"
#include "wire.h"

typedef unsigned __int128 Wide;

// As Pattern in modes/pattern.py.
typedef struct {
  Py_ssize_t key_bytes, iv_bytes, tag_bytes, unit_bytes, longest, counter_bytes, block_bytes;
  int decrypt, any_key, little_endian, halves_differ;
} Pattern;

typedef struct {
  Py_buffer data, aad;
  size_t length;  // of the data, without a tag to check
} Payload;

// A converter for the "O&" of PyArg_ParseTuple.
int parse_pattern(PyObject* tuple, void* pattern);

// Whether messages[n] has the pattern's form. If so, its key, its IV and any tag are now in
// `header`, and `payload` must be released. It raises nothing: Python will say what is wrong.
bool read_message(const Pattern* pattern, PyObject* messages, Py_ssize_t n, Header* header,
                  Payload* payload);

void release_payload(Payload* payload);

// Whether a message that was read needs no more checks, given that `first` has passed them.
bool is_alike(const Pattern* pattern, const Header* first, const Header* header,
              const Payload* payload);

bool has_same_key(const Header* one, const Header* other);

// The IV as a number, whose low bytes are any counter.
Wide iv_number(const Pattern* pattern, const Header* header);

// How many IVs a message uses up.
size_t ivs_taken(const Pattern* pattern, size_t length);

static inline Wide largest_of(Py_ssize_t bytes) {
  return bytes >= kIvBytes ? ~(Wide)0 : ((Wide)1 << 8 * bytes) - 1;
}
