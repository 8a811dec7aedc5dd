// The registers of docs/registers.md, and the bus clock's counters. No key or payload comes here.
// Timing: read_data_o follows read_address_i by two clocks. A write takes effect in the clock after
// write_i, when write_data_i must still hold; reset_o and flush_o pulse then.
module cp_register_file
  import cp_registers_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter traits_t     Traits   = '0,
  parameter further_t    Further  = '0,
  parameter int          BusWidth = 128,
  parameter int          Board    = 0,
  parameter int          BusKhz   = 0,
  parameter int          CoreKhz  = 0,
  parameter logic [31:0] BuildId  = '0
) (
  input  logic        clk_i,
  input  logic        rst_i,

  input  logic        write_i,
  input  logic [15:0] write_address_i,
  input  logic [3:0]  write_strobes_i,
  input  logic [31:0] write_data_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [15:0] read_address_i,  // of a word
  /* verilator lint_on UNUSEDSIGNAL */
  output logic [31:0] read_data_o,

  output logic        reset_o,
  output logic        flush_o,
  input  status_t     status_i,
  input  logic        beat_in_i,
  input  logic        beat_out_i,
  input  logic [63:0] core_clocks_i,
  input  logic [31:0] jobs_i,
  input  logic [15:0] measured_latency_i
);
  // The registers that describe a cipher, by offset. Each further cipher has a bank of its own.
  localparam int BankWords = 16, FirstFurtherBank = 4;
  typedef logic [BankWords-1:0][31:0] bank_t;

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic timing_t timing(key_traits_t key);
    return '{latency: 16'(key.latency), key_clocks: 16'(key.key_clocks)};
  endfunction

  function automatic bank_t bank_of(traits_t traits);
    bank_of = '0;
    bank_of[RegCipher/4] = cipher_t'{
        code: 8'(traits.cipher), key_sizes: traits.key_sizes, decrypt: traits.decrypt, default: '0
    };
    bank_of[RegPipeline/4] = pipeline_t'{
        unroll: 8'(traits.unroll),
        stages: 8'(traits.stages),
        lanes: 8'(traits.lanes),
        core: 8'(traits.core)
    };
    bank_of[RegWidths/4] = widths_t'{bus_bits: 16'(BusWidth), block_bits: 16'(traits.block_bits)};
    bank_of[RegBusKhz/4] = BusKhz;
    bank_of[RegCoreKhz/4] = CoreKhz;
    bank_of[RegTiming128/4] = timing(traits.keys[0]);
    bank_of[RegTiming192/4] = timing(traits.keys[1]);
    bank_of[RegTiming256/4] = timing(traits.keys[2]);
    bank_of[RegCapabilities/4] = capabilities_t'{
        operations: traits.operations,
        sectors: cp_mode_pkg::has(traits.operations, cp_mode_pkg::OpXtsEncrypt),
        stream_state: traits.stream.resumable,
        key_slots: traits.slots > 1,
        nonces_and_tags: traits.nonces_and_tags,
        several_ciphers: Further.count != 0,
        default: '0
    };
    bank_of[RegResources/4] = resources_t'{
        key_slots: traits.slots > 1 ? 8'(traits.slots) : '0,
        further_ciphers: 8'(Further.count),
        state_units: traits.stream.resumable ? 8'(cp_stream_pkg::StateUnits) : '0,
        default: '0
    };
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  localparam bank_t FirstBank = bank_of(Traits);
  localparam int BeatShift = $clog2(BusWidth / 8);

  /* verilator lint_off UNUSEDSIGNAL */
  control_t control;
  /* verilator lint_on UNUSEDSIGNAL */
  logic controlled_q;
  logic [3:0] scratch_write_q;
  logic [3:0][7:0] scratch_q;

  assign control = write_data_i;
  assign reset_o = controlled_q && control.reset;
  assign flush_o = controlled_q && control.flush;

  always_ff @(posedge clk_i) begin
    controlled_q    <= write_i && write_address_i == RegControl && write_strobes_i[0];
    scratch_write_q <= write_i && write_address_i == RegScratch ? write_strobes_i : '0;
    for (int n = 0; n < 4; n++) begin
      if (rst_i) scratch_q[n] <= '0;
      else if (scratch_write_q[n]) scratch_q[n] <= write_data_i[8*n+:8];
    end
  end

  logic [63:0] bytes_in, bytes_out, bus_clocks;

  assign {bytes_in[BeatShift-1:0], bytes_out[BeatShift-1:0]} = '0;

  cp_counter #(.Width(64 - BeatShift)) u_beats_in (
    .clk_i, .load_i(rst_i), .value_i('0), .step_i(beat_in_i), .count_o(bytes_in[63:BeatShift])
  );
  cp_counter #(.Width(64 - BeatShift)) u_beats_out (
    .clk_i, .load_i(rst_i), .value_i('0), .step_i(beat_out_i), .count_o(bytes_out[63:BeatShift])
  );
  cp_counter #(.Width(64)) u_clocks (
    .clk_i, .load_i(rst_i), .value_i('0), .step_i(1'b1), .count_o(bus_clocks)
  );

  // One multiplexer for all words would be too deep. So each group of four chooses among its own,
  // or gives zeros if the address is not in it, and the answers are ORed together.
  localparam int Groups = int'(RegCoreClocksHigh) / 16 + 1;

  logic [4*Groups-1:0][31:0] words;

  always_comb begin
    words = $bits(words)'(FirstBank);
    words[RegMagic/4]           = MagicValue;
    words[RegVersion/4]         = version_t'{protocol: VersionProtocol, default: '0};
    words[RegBoard/4]           = board_t'{code: 8'(Board), default: '0};
    words[RegBuildId/4]         = BuildId;
    words[RegStatus/4]          = status_i;
    words[RegScratch/4]         = scratch_q;
    words[RegMeasuredLatency/4] = 32'(measured_latency_i);
    words[RegJobs/4]            = jobs_i;
    words[RegBytesInLow/4]      = bytes_in[31:0];
    words[RegBytesInHigh/4]     = bytes_in[63:32];
    words[RegBytesOutLow/4]     = bytes_out[31:0];
    words[RegBytesOutHigh/4]    = bytes_out[63:32];
    words[RegBusClocksLow/4]    = bus_clocks[31:0];
    words[RegBusClocksHigh/4]   = bus_clocks[63:32];
    words[RegCoreClocksLow/4]   = core_clocks_i[31:0];
    words[RegCoreClocksHigh/4]  = core_clocks_i[63:32];
  end

  logic [31:0] answers[Groups+Further.count];

  for (genvar g = 0; g < Groups; g++) begin : gen_group
    logic chosen_q;
    logic [1:0] index;
    logic [3:0][31:0] group;
    logic [31:0] answer_q;

    assign group = words[4*g+:4];
    cp_copy #(.Width(2)) u_index (.clk_i, .d_i(read_address_i[3:2]), .q_o(index));
    always_ff @(posedge clk_i) begin
      chosen_q <= read_address_i[15:4] == 12'(g);
      if (chosen_q) answer_q <= group[index];
      else answer_q <= '0;
    end
    assign answers[g] = answer_q;
  end

  for (genvar n = 0; n < Further.count; n++) begin : gen_further
    localparam bank_t Bank = bank_of(Further.ciphers[n]);

    logic chosen_q;
    logic [3:0] index_q;
    logic [31:0] answer_q;

    always_ff @(posedge clk_i) begin
      chosen_q <= read_address_i[15:6] == 10'(FirstFurtherBank + n);
      index_q  <= read_address_i[5:2];
      answer_q <= chosen_q ? Bank[index_q] : '0;
    end
    assign answers[Groups+n] = answer_q;
  end

  always_comb begin
    read_data_o = '0;
    for (int g = 0; g < Groups + Further.count; g++) read_data_o |= answers[g];
  end
endmodule
