// The functions that Python calls, and what they share. __init__.pyi describes each.
//
// None trusts its arguments: every length is taken from a buffer that is held, or tested against
// one, so a wrong call raises an exception and can never reach other memory.
#pragma once

#include <python_abi.h>
#include <stddef.h>

PyObject* frame_messages(PyObject* module, PyObject* arguments);
PyObject* frame_checks(PyObject* module, PyObject* arguments);
PyObject* unframe_messages(PyObject* module, PyObject* arguments);
PyObject* wipe_headers(PyObject* module, PyObject* arguments);
PyObject* survey(PyObject* module, PyObject* arguments);
PyObject* sort_spans(PyObject* module, PyObject* arguments);
PyObject* next_overlap(PyObject* module, PyObject* arguments);

// Lets other threads run, if there are so many bytes to work on that it pays.
static inline PyThreadState* leave_python(size_t bytes) {
  return bytes >= 32 << 10 ? PyEval_SaveThread() : NULL;
}

static inline void return_to_python(PyThreadState* thread) {
  if (thread) PyEval_RestoreThread(thread);
}

static inline PyObject* misuse(const char* reason) {
  PyErr_SetString(PyExc_ValueError, reason);
  return NULL;
}

static inline PyObject* none(void) { return Py_BuildValue(""); }
