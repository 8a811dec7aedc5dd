// Steps core_bench one clock at a time for tests/support/core_bench.py.
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "Vtop.h"
#include "verilated_syms.h"

namespace {

struct Pins {
  uint8_t key[32], block_in[64], block_out[64];
  int32_t rst, key_load, key_size, decrypt, valid_in, key_slot, slot;
  int32_t key_ready, ready, valid_out, latency, key_clocks, failures;
};

struct Bench {
  VerilatedContext context;
  Vtop* top;
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Every register starts with random bits, as nothing may rely on more than reset.
Bench* bench_open() {
  auto* bench = new Bench;
  bench->context.threads(1);
  bench->context.randReset(2);
  bench->context.randSeed(1);
  bench->context.errorLimit(INT_MAX);  // a failed assertion is counted, and ends no process
  bench->top = new Vtop(&bench->context);
  return bench;
}

// Drives the inputs, samples the outputs, then gives one rising edge.
void bench_clock(Bench* bench, Pins* pins) {
  Verilated::threadContextp(&bench->context);
  Vtop& top = *bench->top;
  top.clk_i = 0;
  top.rst_i = pins->rst;
  top.key_load_i = pins->key_load;
  top.key_size_i = pins->key_size;
  top.decrypt_i = pins->decrypt;
  top.valid_i = pins->valid_in;
  top.key_slot_i = pins->key_slot;
  top.slot_i = pins->slot;
  std::memcpy(top.key_i.data(), pins->key, sizeof pins->key);
  std::memcpy(top.block_i.data(), pins->block_in, sizeof pins->block_in);
  top.eval();
  pins->key_ready = top.key_ready_o;
  pins->ready = top.ready_o;
  pins->valid_out = top.valid_o;
  pins->latency = top.latency_o;
  pins->key_clocks = top.key_clocks_o;
  std::memcpy(pins->block_out, top.block_o.data(), sizeof pins->block_out);
  top.clk_i = 1;
  top.eval();
  pins->failures = bench->context.errorCount();
  if (pins->failures) std::fflush(stdout);
}

// Shows `visit` every signal and RAM of the model.
void bench_walk(Bench* bench, void (*visit)(const char*, const char*, const void*, size_t)) {
  for (const auto& [scope_name, scope] : *bench->context.scopeNameMap()) {
    if (!scope->varsp()) continue;
    for (const auto& [name, signal] : *scope->varsp()) {
      if (!signal.isParam()) visit(scope_name, name, signal.datap(), signal.totalSize());
    }
  }
}

void bench_close(Bench* bench) {
  Verilated::threadContextp(&bench->context);
  delete bench->top;
  delete bench;
}
}
#pragma GCC visibility pop
