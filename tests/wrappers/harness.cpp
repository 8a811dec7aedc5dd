// Steps either AXI-Stream wrapper one clock at a time for bench.py.
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "Vtop.h"

namespace {

struct Channel {
  uint8_t data[64], user[24];
  uint64_t keep;
  int32_t valid, ready, last;
};

struct Pins {
  Channel key, in, out;
  int32_t resetn, erasing, failures;
};

struct Bench {
  VerilatedContext context;
  Vtop* top;
};

// A port's C++ type depends on its width, and each is little-endian.
template <typename Port>
void drive(Port& port, const void* bytes) {
  std::memcpy(&port, bytes, sizeof port);
}

template <typename Port>
void sample(void* bytes, const Port& port) {
  std::memcpy(bytes, &port, sizeof port);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Every register starts with random bits, as nothing may rely on more than reset.
Bench* bench_open(int seed) {
  auto* bench = new Bench;
  bench->context.threads(1);
  bench->context.randReset(2);
  bench->context.randSeed(seed);
  bench->context.errorLimit(INT_MAX);  // a failed assertion is counted, and ends no process
  bench->top = new Vtop(&bench->context);
  return bench;
}

// Drives the inputs, samples the outputs, then gives one rising edge.
void bench_clock(Bench* bench, Pins* pins) {
  Verilated::threadContextp(&bench->context);
  Vtop& top = *bench->top;
  top.aclk = 0;
  top.aresetn = pins->resetn;
  top.s_key_tvalid = pins->key.valid;
  drive(top.s_key_tdata, pins->key.data);
  drive(top.s_key_tuser, pins->key.user);
  top.s_axis_tvalid = pins->in.valid;
  top.s_axis_tlast = pins->in.last;
  drive(top.s_axis_tdata, pins->in.data);
  drive(top.s_axis_tkeep, &pins->in.keep);
  drive(top.s_axis_tuser, pins->in.user);
  top.m_axis_tready = pins->out.ready;
  top.eval();
  pins->erasing = top.erasing_o;
  pins->key.ready = top.s_key_tready;
  pins->in.ready = top.s_axis_tready;
  pins->out.valid = top.m_axis_tvalid;
  pins->out.last = top.m_axis_tlast;
  sample(pins->out.data, top.m_axis_tdata);
  sample(&pins->out.keep, top.m_axis_tkeep);
  sample(pins->out.user, top.m_axis_tuser);
  top.aclk = 1;
  top.eval();
  pins->failures = bench->context.errorCount();
  std::fflush(stdout);  // so that a test can read what an assertion printed
}

void bench_close(Bench* bench) {
  Verilated::threadContextp(&bench->context);
  delete bench->top;
  delete bench;
}
}
#pragma GCC visibility pop
