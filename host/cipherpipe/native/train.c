// A train is the messages that follow one job in a batch, and take their headers from its header.
// The guard's checks may come between them, or make up a train by themselves.
// Python's objects are read or made first, so that all the copying can be done without the GIL.
#include <stdlib.h>
#include <string.h>

#include "message.h"

enum { kMostChecks = 6 };  // ahead of one message

typedef struct {
  Header lead;
  Py_buffer room;
  const Header* check;  // the job that every check is made from, if there may be any
  size_t most, count, request_bytes, reply_bytes;
  size_t owed_bytes;  // of the room, which later checks will need
  Sent* jobs;
  Payload* payloads;
} Train;

// It takes over both buffers. Whatever it returns, `close_train` must follow.
static bool open_train(Train* train, Py_buffer* header, const Py_buffer* room, size_t most) {
  *train = (Train){.room = *room, .most = most};
  const bool is_whole = header->len == sizeof train->lead;
  if (is_whole) train->lead = *(const Header*)header->buf;
  PyBuffer_Release(header);
  if (!is_whole) return misuse("a header has the wrong size");
  train->jobs = malloc(most * sizeof *train->jobs + 1);
  train->payloads = malloc(most * sizeof *train->payloads + 1);
  return (train->jobs && train->payloads) || PyErr_NoMemory();
}

static bool take_check_job(Train* train, PyObject* job) {
  const Py_ssize_t size = PyBytes_Size(job);
  if (size < 0) return false;
  const Header* header = train->check = (const Header*)PyBytes_AsString(job);
  const bool is_sound = (size_t)size >= sizeof *header && header->key_bytes <= kKeyBytes &&
                        !header->aad_length && (size_t)size == request_bytes(0, header->length);
  return is_sound || misuse("a check is no whole job");
}

static size_t check_bytes(const Train* train) { return request_bytes(0, train->check->length); }

static bool has_room(const Train* train, size_t jobs, size_t size) {
  const size_t needed = train->request_bytes + train->owed_bytes + size;
  return train->count + jobs <= train->most && needed <= (size_t)train->room.len;
}

// Writes the header but for its CRC, and takes over the payload.
static void add_job(Train* train, const Header* like, const Payload* payload, bool is_check) {
  Header* header = (Header*)((uint8_t*)train->room.buf + train->request_bytes);
  *header = *like;
  Sent* job = &train->jobs[train->count];
  train->payloads[train->count++] = *payload;
  job->job_id = header->job_id = train->lead.job_id + train->count;
  job->length = header->length = payload->length;
  job->aad_length = header->aad_length = payload->aad.len;
  job->operation = like->operation;
  job->is_check = is_check;
  memcpy(job->tag, like->tag, kTagBytes);
  train->request_bytes += request_bytes(job->aad_length, job->length);
  train->reply_bytes += reply_bytes(job->length);
}

static bool add_check(Train* train, PyObject* check) {
  PyObject *key = PyTuple_GetItem(check, 0), *number = key ? PyTuple_GetItem(check, 1) : NULL;
  const Py_ssize_t slot = number ? PyLong_AsSsize_t(number) : -1;
  if ((size_t)slot > UINT8_MAX || PyBytes_Size(key) != train->check->key_bytes ||
      !has_room(train, 1, check_bytes(train))) {
    return misuse("a check is no (key, slot), or does not fit");
  }
  Header* header = (Header*)((uint8_t*)train->room.buf + train->request_bytes);
  const Payload payload = {.data.buf = (void*)(train->check + 1), .length = train->check->length};
  add_job(train, train->check, &payload, true);
  memcpy(header->key, PyBytes_AsString(key), train->check->key_bytes);
  header->slot = slot;
  return true;
}

static bool add_checks(Train* train, PyObject* checks, Py_ssize_t count) {
  bool is_added = count >= 0;
  for (Py_ssize_t n = 0; is_added && n < count; n++) {
    PyObject* check = PySequence_GetItem(checks, n);
    is_added = check && add_check(train, check);
    Py_DecRef(check);
  }
  return is_added;
}

// Asks the guard for the slot of this header's key, and adds the checks that must go first.
static bool turn_to(Train* train, PyObject* turn, Header* header, Py_ssize_t key_bytes) {
  PyObject* key = PyBytes_FromStringAndSize((const char*)header->key, key_bytes);
  PyObject* answer = key ? PyObject_CallFunctionObjArgs(turn, key, NULL) : NULL;
  PyObject* checks;
  unsigned char owed = 0;
  const bool has_turned = answer &&
                          PyArg_ParseTuple(answer, "bOb", &header->slot, &checks, &owed) &&
                          add_checks(train, checks, PySequence_Size(checks));
  train->owed_bytes += owed * check_bytes(train);
  Py_DecRef(answer);
  Py_DecRef(key);
  return has_turned;
}

// Adds as many messages as are alike and fit. Returns their number, and may have raised.
static size_t gather(Train* train, const Pattern* pattern, PyObject* messages, Py_ssize_t start,
                     PyObject* turn) {
  Header header = train->lead, previous = header;
  header.state_units = 0;  // a whole message has no use for its stream's state
  Payload payload;
  size_t count = 0;
  for (; read_message(pattern, messages, start + count, &header, &payload); count++) {
    const size_t size = request_bytes(payload.aad.len, payload.length);
    bool follows = is_alike(pattern, &previous, &header, &payload) && has_room(train, 1, size);
    if (follows && turn && !has_same_key(&previous, &header)) {
      // The guard counts on the job once it has been asked, so the job must be sure to fit.
      follows = has_room(train, 1 + kMostChecks, size + kMostChecks * check_bytes(train));
      const size_t most_jobs = train->count + kMostChecks;
      follows = follows && turn_to(train, turn, &header, pattern->key_bytes);
      if (follows && train->count > most_jobs) follows = misuse("a key has too many checks");
      previous = header;
    }
    if (!follows) {
      release_payload(&payload);
      break;
    }
    add_job(train, &header, &payload, false);
  }
  explicit_bzero(&header, sizeof header);
  explicit_bzero(&previous, sizeof previous);
  return count;
}

static void prefetch_start(const uint8_t* data, size_t size) {
  for (size_t at = 0; at < size && at < 1024; at += 64) __builtin_prefetch(data + at);
}

static void copy_payloads(Train* train) {
  PyThreadState* thread = leave_python(train->request_bytes);
  uint8_t* request = train->room.buf;
  const Payload* payloads = train->payloads;
  for (size_t n = 0; n < train->count; n++) {
    if (n + 1 < train->count) prefetch_start(payloads[n + 1].data.buf, payloads[n + 1].length);
    Sent* job = &train->jobs[n];
    wire_frame(request, job, payloads[n].aad.buf, payloads[n].data.buf);
    request += request_bytes(job->aad_length, job->length);
  }
  return_to_python(thread);
}

// Finishes the jobs, unless there is an exception. `count` is the number to return with them.
static PyObject* close_train(Train* train, size_t count) {
  PyObject* result = NULL;
  if (!PyErr_Occurred()) {
    copy_payloads(train);
    PyObject* table = PyBytes_FromStringAndSize((char*)train->jobs, train->count * sizeof(Sent));
    result = Py_BuildValue("Nnnn", table, count, train->request_bytes, train->reply_bytes);
  }
  for (size_t n = 0; n < train->count; n++) release_payload(&train->payloads[n]);
  free(train->jobs);
  free(train->payloads);
  PyBuffer_Release(&train->room);
  explicit_bzero(&train->lead, sizeof train->lead);
  return result;
}

PyObject* frame_messages(PyObject* module, PyObject* arguments) {
  Pattern pattern;
  PyObject *messages, *escort, *job, *turn = NULL;
  Py_ssize_t start;
  unsigned short most;
  Py_buffer header, room;
  if (!PyArg_ParseTuple(arguments, "O&OnOHy*w*", parse_pattern, &pattern, &messages, &start,
                        &escort, &most, &header, &room)) {
    return NULL;
  }
  Train train;
  bool is_open = open_train(&train, &header, &room, most);
  if (is_open && escort != Py_None) {
    is_open = PyArg_ParseTuple(escort, "OO", &job, &turn) && take_check_job(&train, job);
  }
  return close_train(&train, is_open ? gather(&train, &pattern, messages, start, turn) : 0);
}

PyObject* frame_checks(PyObject* module, PyObject* arguments) {
  PyObject *job, *checks;
  unsigned short most;
  Py_buffer header, room;
  if (!PyArg_ParseTuple(arguments, "OOHy*w*", &job, &checks, &most, &header, &room)) return NULL;
  Train train;
  if (open_train(&train, &header, &room, most) && take_check_job(&train, job)) {
    const Py_ssize_t count = PySequence_Size(checks);
    add_checks(&train, checks, count < most ? count : most);
  }
  return close_train(&train, train.count);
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
