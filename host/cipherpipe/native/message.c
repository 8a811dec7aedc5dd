#include "message.h"

#include <string.h>

int parse_pattern(PyObject* tuple, void* pattern) {
  Pattern* p = pattern;
  if (!PyArg_ParseTuple(tuple, "nnnnnnnpppp", &p->key_bytes, &p->iv_bytes, &p->tag_bytes,
                        &p->unit_bytes, &p->longest, &p->counter_bytes, &p->block_bytes,
                        &p->decrypt, &p->any_key, &p->little_endian, &p->halves_differ)) {
    return false;
  }
  const bool is_sound = (size_t)p->key_bytes <= kKeyBytes && (size_t)p->iv_bytes <= kIvBytes &&
                        (p->tag_bytes == 0 || p->tag_bytes == kTagBytes) && p->unit_bytes > 0 &&
                        (size_t)p->longest <= UINT32_MAX && p->block_bytes > 0 &&
                        (size_t)p->counter_bytes <= (size_t)p->iv_bytes;
  return is_sound || misuse("the pattern is out of range");
}

// Only contiguous bytes will do. Python knows what to make of any other buffer.
static bool hold_bytes(PyObject* object, Py_buffer* view) {
  if (PyObject_GetBuffer(object, view, PyBUF_FORMAT | PyBUF_ND)) return false;
  if (!view->format || (view->format[0] == 'B' && !view->format[1])) return true;
  PyBuffer_Release(view);
  return false;
}

static bool read_exactly(PyObject* object, uint8_t* to, Py_ssize_t size) {
  if (object == Py_None) return !size;
  Py_buffer view;
  if (!hold_bytes(object, &view)) return false;
  const bool fits = view.len == size;
  if (fits && size) memcpy(to, view.buf, size);
  PyBuffer_Release(&view);
  return fits;
}

static bool read_tuple(const Pattern* pattern, PyObject* tuple, Header* header, Payload* payload) {
  const Py_ssize_t parts = PyTuple_Size(tuple);
  if (parts != 3 && parts != 4) return false;
  PyObject* aad = parts == 4 ? PyTuple_GetItem(tuple, 3) : Py_None;
  if (!read_exactly(PyTuple_GetItem(tuple, 0), header->key, pattern->key_bytes) ||
      !read_exactly(PyTuple_GetItem(tuple, 1), header->iv, pattern->iv_bytes) ||
      !hold_bytes(PyTuple_GetItem(tuple, 2), &payload->data)) {
    return false;
  }
  payload->aad.obj = NULL;
  payload->aad.buf = NULL;
  payload->aad.len = 0;
  const Py_ssize_t tag_bytes = pattern->decrypt ? pattern->tag_bytes : 0;
  if (payload->data.len < tag_bytes ||
      (aad != Py_None && !(pattern->tag_bytes && hold_bytes(aad, &payload->aad)))) {
    PyBuffer_Release(&payload->data);
    return false;
  }
  payload->length = payload->data.len - tag_bytes;
  if (tag_bytes) memcpy(header->tag, (uint8_t*)payload->data.buf + payload->length, kTagBytes);
  return true;
}

// Each message's data lies somewhere else, and waiting for it would be most of the work here.
static void prefetch_message(PyObject* messages, size_t n) {
  if ((Py_ssize_t)n >= PyList_Size(messages)) return;
  PyObject* tuple = PyList_GetItem(messages, n);
  PyObject* data = tuple ? PyTuple_GetItem(tuple, 2) : NULL;
  if (data) __builtin_prefetch(data);
  if (!data) PyErr_Clear();
}

bool read_message(const Pattern* pattern, PyObject* messages, Py_ssize_t n, Header* header,
                  Payload* payload) {
  prefetch_message(messages, (size_t)n + 8);
  PyObject* tuple = PyList_GetItem(messages, n);
  Py_IncRef(tuple);  // asking for a buffer can run Python code, which could change the list
  const bool was_read = tuple && read_tuple(pattern, tuple, header, payload);
  if (!was_read) PyErr_Clear();
  Py_DecRef(tuple);
  return was_read;
}

void release_payload(Payload* payload) {
  PyBuffer_Release(&payload->data);
  PyBuffer_Release(&payload->aad);
}

// In a time that does not tell where they differ.
static inline bool are_equal(const uint8_t* one, const uint8_t* other, size_t size) {
  uint8_t difference = 0;
  for (size_t n = 0; n < size; n++) difference |= one[n] ^ other[n];
  return !difference;
}

bool has_same_key(const Header* one, const Header* other) {
  return are_equal(one->key, other->key, kKeyBytes);
}

Wide iv_number(const Pattern* pattern, const Header* header) {
  uint64_t halves[2];
  memcpy(halves, header->iv, kIvBytes);
  if (!pattern->iv_bytes) return 0;
  if (pattern->little_endian) {
    return ((Wide)halves[1] << 64 | halves[0]) & largest_of(pattern->iv_bytes);
  }
  const Wide whole = (Wide)__builtin_bswap64(halves[0]) << 64 | __builtin_bswap64(halves[1]);
  return whole >> 8 * (kIvBytes - pattern->iv_bytes);
}

size_t ivs_taken(const Pattern* pattern, size_t length) {
  if (!length) return pattern->tag_bytes != 0;  // a tag uses the nonce even then
  return pattern->counter_bytes ? (length - 1) / pattern->block_bytes + 1 : 1;
}

bool is_alike(const Pattern* pattern, const Header* first, const Header* header,
              const Payload* payload) {
  const size_t length = payload->length, taken = ivs_taken(pattern, length);
  if (!taken || length % pattern->unit_bytes) return false;
  if (length > (size_t)pattern->longest || payload->aad.len > pattern->longest) return false;
  const size_t half = pattern->key_bytes / 2;
  if (pattern->halves_differ && are_equal(header->key, header->key + half, half)) return false;
  // A mode has its own rules for a counter that wraps.
  const Wide counts_left = ~iv_number(pattern, header) & largest_of(pattern->counter_bytes);
  return taken - 1 <= counts_left && (pattern->any_key || has_same_key(first, header));
}
