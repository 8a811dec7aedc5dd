// Generated from hw/shell/registers.rdl by `make registers`: do not edit.
package cp_registers_pkg;
  typedef enum logic [15:0] {
    RegMagic = 16'h0000,
    RegVersion = 16'h0004,
    RegBoard = 16'h0008,
    RegBuildId = 16'h000c,
    RegCipher = 16'h0010,
    RegPipeline = 16'h0014,
    RegWidths = 16'h0018,
    RegBusKhz = 16'h001c,
    RegCoreKhz = 16'h0020,
    RegTiming128 = 16'h0024,
    RegTiming192 = 16'h0028,
    RegTiming256 = 16'h002c,
    RegCapabilities = 16'h0030,
    RegResources = 16'h0034,
    RegControl = 16'h0040,
    RegStatus = 16'h0044,
    RegScratch = 16'h0048,
    RegMeasuredLatency = 16'h004c,
    RegJobs = 16'h0050,
    RegBytesInLow = 16'h0060,
    RegBytesInHigh = 16'h0064,
    RegBytesOutLow = 16'h0068,
    RegBytesOutHigh = 16'h006c,
    RegBusClocksLow = 16'h0070,
    RegBusClocksHigh = 16'h0074,
    RegCoreClocksLow = 16'h0078,
    RegCoreClocksHigh = 16'h007c
  } address_e;

  localparam logic [31:0] MagicValue = 32'h43504950;
  localparam logic [7:0] VersionProtocol = 8'h1;

  typedef enum logic [7:0] {
    FaultNone = 8'd0,
    FaultBadMagic = 8'd1,
    FaultBadVersion = 8'd2,
    FaultBadCrc = 8'd3,
    FaultAadLength = 8'd4,
    FaultPartialBeat = 8'd5,
    FaultAbandoned = 8'd6
  } fault_e;

  typedef struct packed {
    logic [23:0] unused_8;
    logic [7:0] protocol;
  } version_t;

  typedef struct packed {
    logic [23:0] unused_8;
    logic [7:0] code;
  } board_t;

  typedef struct packed {
    logic [14:0] unused_17;
    logic decrypt;
    logic [4:0] unused_11;
    logic [2:0] key_sizes;
    logic [7:0] code;
  } cipher_t;

  typedef struct packed {
    logic [7:0] core;
    logic [7:0] lanes;
    logic [7:0] stages;
    logic [7:0] unroll;
  } pipeline_t;

  typedef struct packed {
    logic [15:0] block_bits;
    logic [15:0] bus_bits;
  } widths_t;

  typedef struct packed {
    logic [15:0] key_clocks;
    logic [15:0] latency;
  } timing_t;

  typedef struct packed {
    logic [2:0] unused_29;
    logic several_ciphers;
    logic nonces_and_tags;
    logic key_slots;
    logic stream_state;
    logic sectors;
    logic [23:0] operations;
  } capabilities_t;

  typedef struct packed {
    logic [7:0] unused_24;
    logic [7:0] state_units;
    logic [7:0] further_ciphers;
    logic [7:0] key_slots;
  } resources_t;

  typedef struct packed {
    logic [29:0] unused_2;
    logic flush;
    logic reset;
  } control_t;

  typedef struct packed {
    logic [15:0] unused_16;
    logic [7:0] fault;
    logic [4:0] unused_3;
    logic draining;
    logic flushing;
    logic resetting;
  } status_t;

  typedef struct packed {
    logic [15:0] unused_16;
    logic [15:0] clocks;
  } measured_latency_t;
endpackage
