// Looking over a call's messages before any is sent, and finding two that share key stream.
#include <stdlib.h>
#include <string.h>

#include "message.h"

// The IVs that a message takes under its key. modes/reuse.py knows the size.
typedef struct OVERLAY {
  Wide first;
  uint64_t count;
  uint32_t key;  // numbered from 1, in the order met; 0 if the message takes no IV
  uint32_t message;
} Span;

_Static_assert(sizeof(Span) == 32, "see modes/reuse.py");

// Adds the key to the dict `numbers` if it is new. Returns -1 with an exception.
static Py_ssize_t number_of_key(PyObject* numbers, const Header* header, Py_ssize_t size) {
  PyObject* key = PyBytes_FromStringAndSize((const char*)header->key, size);
  PyObject* known = key ? PyDict_GetItemWithError(numbers, key) : NULL;
  Py_ssize_t number = known ? PyLong_AsSsize_t(known) : -1;
  if (!known && !PyErr_Occurred()) {
    PyObject* next = PyLong_FromSize_t(number = PyDict_Size(numbers) + 1);
    if (!next || PyDict_SetItem(numbers, key, next)) number = -1;
    Py_DecRef(next);
  }
  Py_DecRef(key);
  return number;
}

PyObject* survey(PyObject* module, PyObject* arguments) {
  Pattern pattern;
  PyObject *messages, *key_numbers;
  Py_ssize_t start;
  Py_buffer spans;
  if (!PyArg_ParseTuple(arguments, "O&Onw*O", parse_pattern, &pattern, &messages, &start, &spans,
                        &key_numbers)) {
    return NULL;
  }
  Header header = {0}, previous = {0};
  Payload payload;
  Py_ssize_t n = start, longest_at = start, key = 0;
  size_t longest = 0;
  for (; key >= 0 && read_message(&pattern, messages, n, &header, &payload); n++) {
    const bool is_checked = n == start || is_alike(&pattern, &previous, &header, &payload);
    release_payload(&payload);
    if (!is_checked) break;
    if (payload.length > longest) longest = payload.length, longest_at = n;
    if ((size_t)n < spans.len / sizeof(Span)) {
      if (!key || !has_same_key(&previous, &header)) {
        key = number_of_key(key_numbers, &header, pattern.key_bytes);
      }
      const size_t count = ivs_taken(&pattern, payload.length);
      ((Span*)spans.buf)[n] = (Span){iv_number(&pattern, &header), count, count ? key : 0, 0};
    }
    previous = header;
  }
  explicit_bzero(&header, sizeof header);
  explicit_bzero(&previous, sizeof previous);
  PyBuffer_Release(&spans);
  return PyErr_Occurred() ? NULL : Py_BuildValue("nnn", n, longest, longest_at);
}

static int compare(const void* left, const void* right) {
  const Span *one = left, *other = right;
  if (one->key != other->key) return one->key < other->key ? -1 : 1;
  if (one->first != other->first) return one->first < other->first ? -1 : 1;
  return (one->message > other->message) - (one->message < other->message);
}

PyObject* sort_spans(PyObject* module, PyObject* arguments) {
  Py_buffer buffer;
  if (!PyArg_ParseTuple(arguments, "w*", &buffer)) return NULL;
  Span* spans = buffer.buf;
  const size_t count = buffer.len / sizeof *spans;
  if (count && count <= UINT32_MAX) {
    PyThreadState* thread = leave_python(buffer.len);
    for (size_t n = 0; n < count; n++) spans[n].message = n;
    qsort(spans, count, sizeof *spans, compare);
    return_to_python(thread);
  }
  PyBuffer_Release(&buffer);
  return count <= UINT32_MAX ? none() : misuse("one call takes fewer than 2^32 messages");
}

// The next span under the same key. IVs wrap round, so after the last comes the first.
static const Span* span_after(const Span* spans, size_t count, size_t n) {
  if (n + 1 < count && spans[n + 1].key == spans[n].key) return &spans[n + 1];
  while (n && spans[n - 1].key == spans[n].key) n--;
  return &spans[n];
}

PyObject* next_overlap(PyObject* module, PyObject* arguments) {
  Py_buffer buffer;
  Py_ssize_t start;
  unsigned char iv_bytes;
  if (!PyArg_ParseTuple(arguments, "y*nb", &buffer, &start, &iv_bytes)) return NULL;
  const Span* spans = buffer.buf;
  const size_t count = buffer.len / sizeof *spans;
  for (size_t n = start; n < count; n++) {
    const Span *one = &spans[n], *other = span_after(spans, count, n);
    const Wide distance = (other->first - one->first) & largest_of(iv_bytes);
    if (one != other && distance < one->count) {
      PyObject* result = Py_BuildValue("nIIi", n + 1, one->message, other->message, !distance);
      PyBuffer_Release(&buffer);
      return result;
    }
  }
  PyBuffer_Release(&buffer);
  return none();
}
