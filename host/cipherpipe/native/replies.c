// Judging the replies to a train, and making its outputs.
// Python's objects are made first, so that all the copying can be done without the GIL.
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "wire.h"

typedef struct {
  Sent job;
  uint8_t* bytes;
  bool is_forged;
} Output;

// Fills the two lists with new bytes that are yet to be written, or with slices of the replies.
static bool make_outputs(const Sent* jobs, size_t count, const Py_buffer* replies, bool in_place,
                         Output* outputs, PyObject* of_messages, PyObject* of_checks) {
  size_t size = 0;
  for (size_t n = 0; n < count && size <= (size_t)replies->len; n++) {
    outputs[n].job = jobs[n];
    size += reply_bytes(outputs[n].job.length);
  }
  if (size != (size_t)replies->len) return misuse("the replies have the wrong size");
  bool is_made = true;
  for (size_t n = 0, at = 0; is_made && n < count; at += reply_bytes(outputs[n++].job.length)) {
    size = output_bytes(&outputs[n].job);
    const bool is_check = outputs[n].job.is_check, is_slice = in_place && !is_check;
    PyObject* output = is_slice ? PySequence_GetSlice(replies->obj, at, at + size)
                                : PyBytes_FromStringAndSize(NULL, size);
    if (output && !is_slice) outputs[n].bytes = (uint8_t*)PyBytes_AsString(output);
    is_made = output && !PyList_Append(is_check ? of_checks : of_messages, output);
    Py_DecRef(output);
  }
  return is_made;
}

// It gives the lists out only if every reply is sound.
static PyObject* unframe(const Py_buffer* replies, size_t count, Output* outputs,
                         PyObject* of_messages, PyObject* of_checks) {
  PyThreadState* thread = leave_python(replies->len);
  uint8_t* reply = replies->buf;
  Flaw flaw = kSound;
  for (size_t n = 0; n < count && !flaw; n++) {
    const Sent* job = &outputs[n].job;
    flaw = wire_unframe(reply, job, outputs[n].bytes, &outputs[n].is_forged);
    if (job->is_check) memset(reply, 0, job->length);  // it is a user's key stream
    reply += reply_bytes(job->length);
  }
  return_to_python(thread);

  if (flaw) return Py_BuildValue("i[][]", flaw);
  for (size_t n = 0, message = 0; n < count; message += !outputs[n++].job.is_check) {
    if (!outputs[n].is_forged) continue;
    if (outputs[n].job.is_check) return misuse("a check opens no message");
    PyList_SetItem(of_messages, message, none());
  }
  return Py_BuildValue("iOO", flaw, of_messages, of_checks);
}

PyObject* unframe_messages(PyObject* module, PyObject* arguments) {
  Py_buffer table, replies;
  int in_place;
  if (!PyArg_ParseTuple(arguments, "y*w*p", &table, &replies, &in_place)) return NULL;
  const size_t count = table.len / sizeof(Sent);
  Output* outputs = calloc(count + 1, sizeof *outputs);
  PyObject *of_messages = PyList_New(0), *of_checks = PyList_New(0), *result = NULL;
  if (!outputs || !of_messages || !of_checks) {
    PyErr_NoMemory();
  } else if (make_outputs(table.buf, count, &replies, in_place, outputs, of_messages, of_checks)) {
    result = unframe(&replies, count, outputs, of_messages, of_checks);
  }
  Py_DecRef(of_messages);
  Py_DecRef(of_checks);
  free(outputs);
  PyBuffer_Release(&table);
  PyBuffer_Release(&replies);
  return result;
}
