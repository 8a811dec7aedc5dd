// A train is the messages that follow one job in a batch, and take their headers from its header.
// Python's objects are read or made first, so that all the copying can be done without the GIL.
#include <stdlib.h>
#include <string.h>

#include "message.h"

typedef struct {
  size_t count, request_bytes, reply_bytes;
} Extent;

// Holds as many messages as are alike and fit, and writes their headers but for the CRCs.
static Extent gather(const Pattern* pattern, PyObject* messages, Py_ssize_t start, Header* first,
                     const Py_buffer* room, size_t most, Sent* jobs, Payload* payloads) {
  Extent taken = {0};
  Header header = *first;
  header.state_units = 0;  // a whole message has no use for its stream's state
  for (; taken.count < most; taken.count++) {
    Payload* payload = &payloads[taken.count];
    if (!read_message(pattern, messages, start + taken.count, &header, payload)) break;
    const size_t size = request_bytes(payload->aad.len, payload->length);
    if (!is_alike(pattern, first, &header, payload) || size > room->len - taken.request_bytes) {
      release_payload(payload);
      break;
    }
    Sent* job = &jobs[taken.count];
    job->job_id = ++header.job_id;
    job->length = header.length = payload->length;
    job->aad_length = header.aad_length = payload->aad.len;
    job->operation = header.operation;
    memcpy(job->tag, header.tag, kTagBytes);
    *(Header*)((uint8_t*)room->buf + taken.request_bytes) = header;
    taken.request_bytes += size;
    taken.reply_bytes += reply_bytes(payload->length);
  }
  explicit_bzero(&header, sizeof header);
  return taken;
}

static void prefetch_start(const uint8_t* data, size_t size) {
  for (size_t at = 0; at < size && at < 1024; at += 64) __builtin_prefetch(data + at);
}

static PyObject* frame(const Pattern* pattern, PyObject* messages, Py_ssize_t start, Header* first,
                       const Py_buffer* room, size_t most) {
  Sent* jobs = malloc(most * sizeof *jobs + 1);
  Payload* payloads = malloc(most * sizeof *payloads + 1);
  Extent taken = {0};
  if (jobs && payloads) taken = gather(pattern, messages, start, first, room, most, jobs, payloads);

  PyThreadState* thread = leave_python(taken.request_bytes);
  uint8_t* request = room->buf;
  for (size_t n = 0; n < taken.count; n++) {
    if (n + 1 < taken.count) prefetch_start(payloads[n + 1].data.buf, jobs[n + 1].length);
    wire_frame(request, &jobs[n], payloads[n].aad.buf, payloads[n].data.buf);
    request += request_bytes(jobs[n].aad_length, jobs[n].length);
  }
  return_to_python(thread);

  for (size_t n = 0; n < taken.count; n++) release_payload(&payloads[n]);
  PyObject* table = jobs && payloads
                        ? PyBytes_FromStringAndSize((char*)jobs, taken.count * sizeof *jobs)
                        : PyErr_NoMemory();
  free(jobs);
  free(payloads);
  return Py_BuildValue("Nnnn", table, taken.count, taken.request_bytes, taken.reply_bytes);
}

PyObject* frame_messages(PyObject* module, PyObject* arguments) {
  Pattern pattern;
  PyObject* messages;
  Py_ssize_t start;
  unsigned short most;
  Py_buffer header, room;
  if (!PyArg_ParseTuple(arguments, "O&OnHy*w*", parse_pattern, &pattern, &messages, &start, &most,
                        &header, &room)) {
    return NULL;
  }
  Header first;
  PyObject* result = NULL;
  if (header.len == sizeof first) {
    first = *(const Header*)header.buf;
    result = frame(&pattern, messages, start, &first, &room, most);
    explicit_bzero(&first, sizeof first);
  } else {
    misuse("a header has the wrong size");
  }
  PyBuffer_Release(&header);
  PyBuffer_Release(&room);
  return result;
}

typedef struct {
  Sent job;
  uint8_t* bytes;
  bool is_forged;
} Output;

// A list of new bytes that are yet to be filled, or else of slices of the replies themselves.
static PyObject* make_outputs(const Sent* jobs, size_t count, const Py_buffer* replies,
                              bool in_place, Output* outputs) {
  size_t size = 0;
  for (size_t n = 0; n < count && size <= (size_t)replies->len; n++) {
    outputs[n].job = jobs[n];
    size += reply_bytes(outputs[n].job.length);
  }
  if (size != (size_t)replies->len) return misuse("the replies have the wrong size");
  PyObject* list = PyList_New(0);
  for (size_t n = 0, at = 0; list && n < count; at += reply_bytes(outputs[n++].job.length)) {
    size = output_bytes(&outputs[n].job);
    PyObject* output = in_place ? PySequence_GetSlice(replies->obj, at, at + size)
                                : PyBytes_FromStringAndSize(NULL, size);
    if (output && !in_place) outputs[n].bytes = (uint8_t*)PyBytes_AsString(output);
    if (!output || PyList_Append(list, output)) {
      Py_DecRef(list);
      list = NULL;
    }
    Py_DecRef(output);
  }
  return list;
}

// It takes over `list`, and gives it out only if every reply is sound.
static PyObject* unframe(const Py_buffer* replies, size_t count, Output* outputs, PyObject* list) {
  PyThreadState* thread = leave_python(replies->len);
  uint8_t* reply = replies->buf;
  Flaw flaw = kSound;
  for (size_t n = 0; n < count && !flaw; n++) {
    flaw = wire_unframe(reply, &outputs[n].job, outputs[n].bytes, &outputs[n].is_forged);
    reply += reply_bytes(outputs[n].job.length);
  }
  return_to_python(thread);

  if (flaw) {
    Py_DecRef(list);
    return Py_BuildValue("i[]", flaw);
  }
  for (size_t n = 0; n < count; n++) {
    if (outputs[n].is_forged) PyList_SetItem(list, n, none());
  }
  return Py_BuildValue("iN", flaw, list);
}

PyObject* unframe_messages(PyObject* module, PyObject* arguments) {
  Py_buffer table, replies;
  int in_place;
  if (!PyArg_ParseTuple(arguments, "y*w*p", &table, &replies, &in_place)) return NULL;
  const size_t count = table.len / sizeof(Sent);
  Output* outputs = calloc(count + 1, sizeof *outputs);
  PyObject* list =
      outputs ? make_outputs(table.buf, count, &replies, in_place, outputs) : PyErr_NoMemory();
  PyObject* result = list ? unframe(&replies, count, outputs, list) : NULL;
  free(outputs);
  PyBuffer_Release(&table);
  PyBuffer_Release(&replies);
  return result;
}

PyObject* wipe_headers(PyObject* module, PyObject* arguments) {
  Py_buffer jobs;
  if (!PyArg_ParseTuple(arguments, "w*", &jobs)) return NULL;
  for (size_t at = 0; at + sizeof(Header) <= (size_t)jobs.len;) {
    Header* header = (Header*)((uint8_t*)jobs.buf + at);
    if (memcmp(header->magic, "CPJB", 4)) break;
    at += request_bytes(header->aad_length, header->length);
    memset(header, 0, sizeof *header);
  }
  PyBuffer_Release(&jobs);
  return none();
}
