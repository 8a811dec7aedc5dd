// The part of CPython's stable ABI that is used here, as of version 3.11.
//
// Many systems install Python without its headers, so these are declared here. No object's layout
// is among them. tests/native/test_build.py holds them to the real Python.h.
#pragma once

#include <sys/types.h>

typedef ssize_t Py_ssize_t;
typedef struct _object PyObject;
typedef struct _ts PyThreadState;

typedef struct {
  void* buf;
  PyObject* obj;
  Py_ssize_t len, itemsize;
  int readonly, ndim;
  char* format;
  Py_ssize_t *shape, *strides, *suboffsets;
  void* internal;
} Py_buffer;

typedef struct PyMethodDef {
  const char* ml_name;
  PyObject* (*ml_meth)(PyObject* module, PyObject* arguments);
  int ml_flags;
  const char* ml_doc;
} PyMethodDef;

#define METH_VARARGS 0x0001
#define PyBUF_FORMAT 0x0004
#define PyBUF_ND 0x0008

extern PyObject _Py_NoneStruct;
extern PyObject* PyExc_ValueError;
#define Py_None (&_Py_NoneStruct)

int PyArg_ParseTuple(PyObject*, const char*, ...);
void PyBuffer_Release(Py_buffer*);
char* PyBytes_AsString(PyObject*);
PyObject* PyBytes_FromStringAndSize(const char*, Py_ssize_t);
Py_ssize_t PyBytes_Size(PyObject*);
PyObject* PyDict_GetItemWithError(PyObject*, PyObject*);
int PyDict_SetItem(PyObject*, PyObject*, PyObject*);
Py_ssize_t PyDict_Size(PyObject*);
void PyErr_Clear(void);
PyObject* PyErr_NoMemory(void);
PyObject* PyErr_Occurred(void);
void PyErr_SetString(PyObject*, const char*);
void PyEval_RestoreThread(PyThreadState*);
PyThreadState* PyEval_SaveThread(void);
int PyList_Append(PyObject*, PyObject*);
PyObject* PyList_GetItem(PyObject*, Py_ssize_t);
PyObject* PyList_New(Py_ssize_t);
int PyList_SetItem(PyObject*, Py_ssize_t, PyObject*);
Py_ssize_t PyList_Size(PyObject*);
Py_ssize_t PyLong_AsSsize_t(PyObject*);
PyObject* PyLong_FromSize_t(size_t);
int PyModule_AddFunctions(PyObject*, PyMethodDef*);
PyObject* PyObject_CallFunctionObjArgs(PyObject*, ...);
int PyObject_GetBuffer(PyObject*, Py_buffer*, int);
PyObject* PySequence_GetItem(PyObject*, Py_ssize_t);
PyObject* PySequence_GetSlice(PyObject*, Py_ssize_t, Py_ssize_t);
Py_ssize_t PySequence_Size(PyObject*);
PyObject* PyTuple_GetItem(PyObject*, Py_ssize_t);
Py_ssize_t PyTuple_Size(PyObject*);
PyObject* Py_BuildValue(const char*, ...);
void Py_DecRef(PyObject*);
void Py_IncRef(PyObject*);
