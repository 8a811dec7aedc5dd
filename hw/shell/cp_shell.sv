// The appliance, less its PCIe core: connect it to XDMA's stream channel 0 and AXI-Lite master.
// docs/protocol.md describes the streams, and docs/registers.md the registers.
//
// Bit order: the lowest host address is tdata[7:0]. Jobs are framed by byte count; H2C tlast is
// ignored, since the driver sends it wherever its descriptor ring wraps.
// Timing: every port is on axi_aclk. core_clk need have no relation to it, and needs no reset.
// AXI-Stream's rules hold, except that a C2H beat which nobody has taken is withdrawn by a soft
// reset, or when the shell gives up on a stalled job.
module cp_shell #(
  // The files that are compiled hold one core of one cipher. Cipher and Core must name it. If they
  // hold several ciphers, the parameters are the first one's, and cp_cipher_pkg fixes the others'.
  parameter int          Cipher   = cp_cipher_pkg::Cipher,
  // These five are the core's: see docs/cores.md.
  parameter logic [2:0]  KeySizes = cp_cipher_pkg::AllKeySizes,
  parameter bit          Decrypt  = 1'b1,
  parameter int          Unroll   = cp_cipher_pkg::default_unroll(KeySizes),
  parameter int          Stages   = cp_cipher_pkg::default_stages(Decrypt),
  parameter int          Lanes    = 1,    // a power of two, 512 bits of blocks at most
  parameter int          BusWidth = 128,  // 128, 256 or 512
  // The shell erases its keys after 2^IdleLog2 bus clocks without a beat, or 16 times as many in
  // the middle of a job. The core must be able to empty its FIFOs in the longer time.
  parameter int          IdleLog2 = 28,
  // These four are only shown in the registers.
  parameter int          Board    = 0,
  parameter int          BusKhz   = 0,
  parameter int          CoreKhz  = 0,
  parameter logic [31:0] BuildId  = '0,
  parameter int          Core     = cp_cipher_pkg::Core,  // among the cipher's, from 0
  // A block cipher's modes besides ECB and CTR. Bits 0 to 3 build CBC, CFB, OFB and XTS.
  parameter logic [3:0]  Modes    = '0,
  parameter int          Slots    = 1     // the keys that it holds at once: docs/protocol.md
) (
  input  logic                  axi_aclk,
  input  logic                  axi_aresetn,
  input  logic                  core_clk,

  input  logic [BusWidth-1:0]   s_axis_h2c_tdata,
  input  logic [BusWidth/8-1:0] s_axis_h2c_tkeep,
  input  logic                  s_axis_h2c_tvalid,
  output logic                  s_axis_h2c_tready,

  output logic [BusWidth-1:0]   m_axis_c2h_tdata,
  output logic [BusWidth/8-1:0] m_axis_c2h_tkeep,
  output logic                  m_axis_c2h_tlast,
  output logic                  m_axis_c2h_tvalid,
  input  logic                  m_axis_c2h_tready,

  input  logic [31:0]           s_axil_awaddr,
  input  logic                  s_axil_awvalid,
  output logic                  s_axil_awready,
  input  logic [31:0]           s_axil_wdata,
  input  logic [3:0]            s_axil_wstrb,
  input  logic                  s_axil_wvalid,
  output logic                  s_axil_wready,
  output logic [1:0]            s_axil_bresp,
  output logic                  s_axil_bvalid,
  input  logic                  s_axil_bready,
  input  logic [31:0]           s_axil_araddr,
  input  logic                  s_axil_arvalid,
  output logic                  s_axil_arready,
  output logic [31:0]           s_axil_rdata,
  output logic [1:0]            s_axil_rresp,
  output logic                  s_axil_rvalid,
  input  logic                  s_axil_rready,

  /* verilator lint_off UNUSEDSIGNAL */
  input  logic                  s_axis_h2c_tlast,  // these three are here to match XDMA
  input  logic [2:0]            s_axil_awprot,
  input  logic [2:0]            s_axil_arprot
  /* verilator lint_on UNUSEDSIGNAL */
);
  import cp_registers_pkg::*;

  localparam cp_traits_pkg::traits_t Traits =
      cp_cipher_pkg::traits(KeySizes, Decrypt, Unroll, Stages, Lanes, Modes, Slots);
  localparam cp_traits_pkg::further_t Further = cp_cipher_pkg::further();
  localparam int WordBits = Lanes * Traits.block_bits;
  localparam int CrossingDepth = cp_prim_pkg::BankWords;

  if (Cipher != Traits.cipher || Core != Traits.core) begin : gen_check_cipher
    $fatal(1, "cp_shell: Cipher and Core must be those that cp_cipher_pkg was written for");
  end else if (KeySizes == '0 || (KeySizes & ~cp_cipher_pkg::AllKeySizes) != '0)
  begin : gen_check_key_sizes
    $fatal(1, "cp_shell: KeySizes must name at least one key size, and only the cipher's own");
  end else if (BusWidth != 128 && BusWidth != 256 && BusWidth != 512) begin : gen_check_bus_width
    $fatal(1, "cp_shell: BusWidth must be 128, 256 or 512");
  end else if (WordBits < 64 || WordBits > 512 || (WordBits & (WordBits - 1)) != 0)
  begin : gen_check_lanes
    $fatal(1, "cp_shell: Lanes must be a power of two, and at most 512 bits of blocks");
  end else if (Lanes != 1 && !cp_cipher_pkg::HasLanes) begin : gen_check_one_lane
    $fatal(1, "cp_shell: Lanes must be 1, as this core has only one");
  end else if ((Modes & ~cp_cipher_pkg::AllModes) != '0) begin : gen_check_modes
    $fatal(1, "cp_shell: Modes must name only modes that this core can have");
  end else if (Slots < 1 || Slots > cp_cipher_pkg::MostSlots) begin : gen_check_slots
    $fatal(1, "cp_shell: Slots must be at least 1, and no more than this core can have");
  end else if (Further.count != 0
               && WordBits != Further.ciphers[0].lanes * Further.ciphers[0].block_bits)
  begin : gen_check_word
    $fatal(1, "cp_shell: Lanes must make a word as wide as those of the image's other ciphers");
  end else begin : gen_shell
    logic port_rst, soft_reset, flush, bus_rst, core_rst, erased;
    logic erase, own_reset, host_rst, pause, abandoned;

    cp_copy u_port_rst (.clk_i(axi_aclk), .d_i(!axi_aresetn), .q_o(port_rst));

    // Once the core's side is erased, zeros must still fill C2H's crossing FIFO and then its skid
    // FIFO. Each takes at most CrossingDepth clocks.
    cp_reset #(.HoldClocks(2 * CrossingDepth)) u_reset (
      .bus_clk_i(axi_aclk), .start_i(port_rst || soft_reset || erase), .bus_rst_o(bus_rst),
      .core_clk_i(core_clk), .core_rst_o(core_rst), .erased_i(erased)
    );

    // When the shell erases itself, all that the host can see stays as it was.
    assign host_rst = bus_rst && !own_reset;

    // The two streams at the bus.
    logic flushing, partial_beat, framing_lost_q, beat_in, beat_out, c2h_valid;
    logic h2c_room, h2c_push, reply_valid, reply_pop, reply_last;
    logic [BusWidth-1:0] h2c_data, reply_data;

    cp_bus_streams #(
      .Width(BusWidth), .ReplyReadClocks(cp_prim_pkg::crossing_clocks(WordBits, BusWidth))
    ) u_streams (
      .clk_i(axi_aclk), .rst_i(bus_rst), .host_rst_i(host_rst), .flush_i(flush),
      .framing_lost_i(framing_lost_q), .pause_i(pause), .abandoned_i(abandoned),
      .flushing_o(flushing), .partial_beat_o(partial_beat), .beat_in_o(beat_in),
      .beat_out_o(beat_out),
      .h2c_tdata_i(s_axis_h2c_tdata), .h2c_tkeep_i(s_axis_h2c_tkeep),
      .h2c_tvalid_i(s_axis_h2c_tvalid), .h2c_tready_o(s_axis_h2c_tready),
      .room_i(h2c_room), .push_o(h2c_push), .data_o(h2c_data),
      .reply_valid_i(reply_valid), .reply_pop_o(reply_pop), .reply_last_i(reply_last),
      .reply_i(reply_data),
      .c2h_tdata_o(m_axis_c2h_tdata), .c2h_tlast_o(m_axis_c2h_tlast), .c2h_tvalid_o(c2h_valid),
      .c2h_tready_i(m_axis_c2h_tready)
    );

    assign m_axis_c2h_tvalid = axi_aresetn && !port_rst && c2h_valid;
    assign m_axis_c2h_tkeep  = '1;

    // Over to the core clock and back.
    logic in_valid, in_pop, out_room, out_push, out_last;
    logic [WordBits-1:0] in_data, out_data;

    /* verilator lint_off PINCONNECTEMPTY */
    cp_stream_crossing #(
      .InBits(BusWidth), .OutBits(WordBits), .Depth(CrossingDepth), .Lag(cp_job_pkg::BeatClocks)
    ) u_h2c (
      .in_clk_i(axi_aclk), .in_rst_i(bus_rst), .room_o(h2c_room),
      .push_i(h2c_push), .last_i(1'b0), .data_i(h2c_data),
      .out_clk_i(core_clk), .out_rst_i(core_rst),
      .valid_o(in_valid), .pop_i(in_pop), .last_o(), .data_o(in_data)
    );
    /* verilator lint_on PINCONNECTEMPTY */

    cp_stream_crossing #(
      .InBits(WordBits), .OutBits(BusWidth), .Depth(CrossingDepth), .Lag(cp_job_pkg::ReplyClocks)
    ) u_c2h (
      .in_clk_i(core_clk), .in_rst_i(core_rst), .room_o(out_room),
      .push_i(out_push), .last_i(out_last), .data_i(out_data),
      .out_clk_i(axi_aclk), .out_rst_i(bus_rst),
      .valid_o(reply_valid), .pop_i(reply_pop), .last_o(reply_last), .data_o(reply_data)
    );

    typedef struct packed {
      fault_e      fault;
      logic [15:0] measured_latency;
      logic [31:0] jobs;
      logic [63:0] clocks;
    } report_t;

    report_t core_report, report;
    fault_e fault;
    logic keep_counts, core_between_jobs, core_generating, between_jobs, generating;

    always_ff @(posedge axi_aclk) framing_lost_q <= report.fault != FaultNone;

    cp_sync u_keep_counts (.clk_i(core_clk), .d_i(own_reset), .q_o(keep_counts));
    cp_sync #(.Width(2)) u_activity (
      .clk_i(axi_aclk), .d_i({core_between_jobs, core_generating}), .q_o({between_jobs, generating})
    );
    cp_idle_watch #(.IdleLog2(IdleLog2), .BusWidth(BusWidth)) u_idle (
      .clk_i(axi_aclk), .rst_i(port_rst || soft_reset || host_rst),
      .beat_in_i(beat_in), .beat_out_i(beat_out), .offering_i(c2h_valid),
      .between_jobs_i(between_jobs), .generating_i(generating),
      .fault_i(partial_beat ? FaultPartialBeat : report.fault),
      .pause_o(pause), .erase_o(erase), .own_reset_o(own_reset), .resetting_i(bus_rst),
      .abandoned_o(abandoned), .fault_o(fault)
    );

    cp_job_path #(
      .Traits(Traits), .Further(Further),
      .InClocks(cp_prim_pkg::crossing_clocks(BusWidth, WordBits))
    ) u_path (
      .clk_i(core_clk), .rst_i(core_rst), .erased_o(erased), .keep_counts_i(keep_counts),
      .between_jobs_o(core_between_jobs), .generating_o(core_generating),
      .in_valid_i(in_valid), .in_pop_o(in_pop), .in_data_i(in_data),
      .out_room_i(out_room), .out_push_o(out_push), .out_last_o(out_last), .out_data_o(out_data),
      .fault_o(core_report.fault), .clocks_o(core_report.clocks), .jobs_o(core_report.jobs),
      .measured_latency_o(core_report.measured_latency)
    );

    cp_snapshot #(.Width($bits(report_t))) u_report (
      .source_clk_i(core_clk), .d_i(core_report), .clk_i(axi_aclk), .q_o(report)
    );

    // The registers.
    logic registers_rst, write;
    logic [3:0] write_strobes;
    logic [15:0] write_address, read_address;
    logic [31:0] write_data, read_data;
    logic [15:0] measured_latency_q;
    status_t status_q;

    always_ff @(posedge axi_aclk) begin
      // When the shell erases itself, the probe reads 0 until it has timed another block. The
      // register keeps the last figure meanwhile.
      if (registers_rst || report.measured_latency != '0) begin
        measured_latency_q <= report.measured_latency;
      end
      status_q <= '{
          resetting: host_rst || soft_reset,
          flushing: flushing,
          draining: host_rst || flushing || fault != FaultNone,
          fault: fault,
          default: '0
      };
    end

    cp_axil_port u_axil (
      .clk_i(axi_aclk), .rst_i(port_rst),
      .write_o(write), .write_address_o(write_address), .write_strobes_o(write_strobes),
      .write_data_o(write_data), .read_address_o(read_address), .read_data_i(read_data), .*
    );

    cp_copy u_registers_rst (.clk_i(axi_aclk), .d_i(host_rst), .q_o(registers_rst));

    cp_register_file #(
      .Traits(Traits), .Further(Further), .BusWidth(BusWidth), .Board(Board), .BusKhz(BusKhz),
      .CoreKhz(CoreKhz), .BuildId(BuildId)
    ) u_registers (
      .clk_i(axi_aclk), .rst_i(registers_rst),
      .write_i(write), .write_address_i(write_address), .write_strobes_i(write_strobes),
      .write_data_i(write_data), .read_address_i(read_address), .read_data_o(read_data),
      .reset_o(soft_reset), .flush_o(flush), .status_i(status_q),
      .beat_in_i(beat_in), .beat_out_i(beat_out), .core_clocks_i(report.clocks),
      .jobs_i(report.jobs), .measured_latency_i(measured_latency_q)
    );
  end
endmodule
