// The table of functions, and those that work on one buffer or one job.
#include <stdint.h>
#include <string.h>

#include "calls.h"
#include "crc.h"
#include "wire.h"

static PyObject* checksum(uint32_t crc, uint8_t* to, const Py_buffer* from) {
  PyThreadState* thread = leave_python(from->len);
  crc = crc_copy(crc, to, from->buf, from->len);
  return_to_python(thread);
  return PyLong_FromSize_t(crc);
}

static PyObject* crc32c(PyObject* module, PyObject* arguments) {
  Py_buffer data;
  unsigned crc = 0;
  if (!PyArg_ParseTuple(arguments, "y*|I", &data, &crc)) return NULL;
  PyObject* result = checksum(crc, NULL, &data);
  PyBuffer_Release(&data);
  return result;
}

static PyObject* copy(PyObject* module, PyObject* arguments) {
  Py_buffer to, from;
  unsigned crc = 0;
  if (!PyArg_ParseTuple(arguments, "w*y*|I", &to, &from, &crc)) return NULL;
  const uintptr_t one = (uintptr_t)to.buf, other = (uintptr_t)from.buf;
  const bool are_apart = (one < other ? other - one : one - other) >= (size_t)from.len;
  PyObject* result = to.len == from.len && are_apart
                         ? checksum(crc, to.buf, &from)
                         : misuse("a copy needs two buffers of one size that do not overlap");
  PyBuffer_Release(&to);
  PyBuffer_Release(&from);
  return result;
}

static PyObject* wipe(PyObject* module, PyObject* arguments) {
  Py_buffer data;
  if (!PyArg_ParseTuple(arguments, "w*", &data)) return NULL;
  PyThreadState* thread = leave_python(data.len);
  if (data.len) memset(data.buf, 0, data.len);
  return_to_python(thread);
  PyBuffer_Release(&data);
  return none();
}

static PyObject* address_of(PyObject* module, PyObject* arguments) {
  Py_buffer data;
  if (!PyArg_ParseTuple(arguments, "y*", &data)) return NULL;
  PyObject* result = PyLong_FromSize_t((uintptr_t)data.buf);
  PyBuffer_Release(&data);
  return result;
}

static PyObject* flaw_of(PyObject* module, PyObject* arguments) {
  Py_buffer trailer, tag;
  unsigned char operation;
  unsigned job_id, length, crc_in, crc_out;
  if (!PyArg_ParseTuple(arguments, "y*bIIy*II", &trailer, &operation, &job_id, &length, &tag,
                        &crc_in, &crc_out)) {
    return NULL;
  }
  Sent job = {.job_id = job_id, .length = length, .crc_in = crc_in, .operation = operation};
  if (tag.len == kTagBytes) memcpy(job.tag, tag.buf, kTagBytes);
  PyObject* result = trailer.len == sizeof(Trailer) && (tag.len == kTagBytes || operation != kOpen)
                         ? PyLong_FromSize_t(wire_judge(&job, trailer.buf, crc_out))
                         : misuse("a trailer or a tag has the wrong size");
  PyBuffer_Release(&trailer);
  PyBuffer_Release(&tag);
  return result;
}

#define FUNCTION(name) {#name, name, METH_VARARGS, NULL}

static PyMethodDef functions[] = {
    FUNCTION(crc32c),       FUNCTION(copy),
    FUNCTION(wipe),         FUNCTION(address_of),
    FUNCTION(flaw_of),      FUNCTION(frame_messages),
    FUNCTION(frame_checks), FUNCTION(unframe_messages),
    FUNCTION(wipe_headers), FUNCTION(survey),
    FUNCTION(sort_spans),   FUNCTION(next_overlap),
    {NULL, NULL, 0, NULL},
};

__attribute__((visibility("default"))) int add_functions(PyObject* module) {
  crc_prepare();
  return PyModule_AddFunctions(module, functions);
}
