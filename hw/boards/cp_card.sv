// What every board holds: the PCIe reference clock, the XDMA core, the core clock and the shell.
// The build writes cp_build_pkg, makes xdma_0, and defines CP_ULTRASCALE_PLUS unless for 7 series.
//
// Bit order: bit n of a PCIe port is lane n.
// Timing: perst_ni and both status outputs are asynchronous. XDMA holds axi_aresetn low while the
// link is down; that stops the core clock, and the shell erases itself when it starts again.
module cp_card
  import cp_build_pkg::*;
(
  input  logic                 refclk_p_i,  // 100 MHz, from the slot
  input  logic                 refclk_n_i,
  input  logic                 perst_ni,
  input  logic [LinkLanes-1:0] rx_p_i,
  input  logic [LinkLanes-1:0] rx_n_i,
  output logic [LinkLanes-1:0] tx_p_o,
  output logic [LinkLanes-1:0] tx_n_o,
  output logic                 link_up_o,
  output logic                 core_clock_on_o
);
  logic sys_clk, sys_rst_n, axi_aclk, axi_aresetn, core_clk;

  IBUF u_perst (.I(perst_ni), .O(sys_rst_n));

`ifdef CP_ULTRASCALE_PLUS
  logic sys_clk_gt;

  // With this selection ODIV2, the only output that reaches the fabric, does not divide.
  IBUFDS_GTE4 #(.REFCLK_HROW_CK_SEL(2'b00)) u_refclk (
    .I(refclk_p_i), .IB(refclk_n_i), .CEB(1'b0), .O(sys_clk_gt), .ODIV2(sys_clk)
  );
`else
  /* verilator lint_off PINCONNECTEMPTY */
  IBUFDS_GTE2 u_refclk (.I(refclk_p_i), .IB(refclk_n_i), .CEB(1'b0), .O(sys_clk), .ODIV2());
  /* verilator lint_on PINCONNECTEMPTY */
`endif

  cp_core_clock u_core_clock (
    .bus_clk_i(axi_aclk), .rst_i(!axi_aresetn), .core_clk_o(core_clk), .locked_o(core_clock_on_o)
  );

  // These are named as the shell's ports.
  logic [BusWidth-1:0] s_axis_h2c_tdata, m_axis_c2h_tdata;
  logic [BusWidth/8-1:0] s_axis_h2c_tkeep, m_axis_c2h_tkeep;
  logic s_axis_h2c_tlast, s_axis_h2c_tvalid, s_axis_h2c_tready;
  logic m_axis_c2h_tlast, m_axis_c2h_tvalid, m_axis_c2h_tready;
  logic [31:0] s_axil_awaddr, s_axil_wdata, s_axil_araddr, s_axil_rdata;
  logic [3:0] s_axil_wstrb;
  logic [2:0] s_axil_awprot, s_axil_arprot;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axil_awvalid, s_axil_wvalid, s_axil_bvalid, s_axil_arvalid, s_axil_rvalid;
  logic s_axil_awready, s_axil_wready, s_axil_bready, s_axil_arready, s_axil_rready;

  // The interrupt outputs are left out: they are not needed, and they change with the settings.
  /* verilator lint_off PINMISSING */
  xdma_0 u_xdma (
`ifdef CP_ULTRASCALE_PLUS
    .sys_clk_gt,
`endif
    .sys_clk, .sys_rst_n, .axi_aclk, .axi_aresetn, .user_lnk_up(link_up_o), .usr_irq_req(1'b0),
    .pci_exp_rxp(rx_p_i), .pci_exp_rxn(rx_n_i), .pci_exp_txp(tx_p_o), .pci_exp_txn(tx_n_o),

    .m_axis_h2c_tdata_0(s_axis_h2c_tdata),   .s_axis_c2h_tdata_0(m_axis_c2h_tdata),
    .m_axis_h2c_tkeep_0(s_axis_h2c_tkeep),   .s_axis_c2h_tkeep_0(m_axis_c2h_tkeep),
    .m_axis_h2c_tlast_0(s_axis_h2c_tlast),   .s_axis_c2h_tlast_0(m_axis_c2h_tlast),
    .m_axis_h2c_tvalid_0(s_axis_h2c_tvalid), .s_axis_c2h_tvalid_0(m_axis_c2h_tvalid),
    .m_axis_h2c_tready_0(s_axis_h2c_tready), .s_axis_c2h_tready_0(m_axis_c2h_tready),

    .m_axil_awaddr(s_axil_awaddr),   .m_axil_awprot(s_axil_awprot),
    .m_axil_awvalid(s_axil_awvalid), .m_axil_awready(s_axil_awready),
    .m_axil_wdata(s_axil_wdata),     .m_axil_wstrb(s_axil_wstrb),
    .m_axil_wvalid(s_axil_wvalid),   .m_axil_wready(s_axil_wready),
    .m_axil_bresp(s_axil_bresp),
    .m_axil_bvalid(s_axil_bvalid),   .m_axil_bready(s_axil_bready),
    .m_axil_araddr(s_axil_araddr),   .m_axil_arprot(s_axil_arprot),
    .m_axil_arvalid(s_axil_arvalid), .m_axil_arready(s_axil_arready),
    .m_axil_rdata(s_axil_rdata),     .m_axil_rresp(s_axil_rresp),
    .m_axil_rvalid(s_axil_rvalid),   .m_axil_rready(s_axil_rready)
  );
  /* verilator lint_on PINMISSING */

  cp_shell #(
    .Cipher(Cipher), .KeySizes(3'(KeySizes)), .Decrypt(1'(Decrypt)), .Unroll(Unroll),
    .Stages(Stages), .Lanes(Lanes), .Modes(4'(Modes)), .Slots(Slots), .BusWidth(BusWidth),
    .Board(Board), .BusKhz(BusKhz), .CoreKhz(CoreKhz), .BuildId(BuildId)
  ) u_shell (.*);
endmodule
