// AXI4-Lite, for the peripheral's driver.

assign interrupt = irq;
assign controls = ^{irq, s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready,
                    s_axil_rvalid, m_axil_awvalid, m_axil_wvalid, m_axil_arvalid};

task reset;
  begin
    aresetn = 1'b0;
    pass_clocks(ResetClocks);
    {aresetn, s_axil_bready, s_axil_rready} = 3'b111;
  end
endtask

task access(input is_write, input [6:0] offset, input [3:0] lanes, input [31:0] value);
  reg [2:0] offered;
  reg is_answered;
  begin
    {s_axil_awaddr, s_axil_araddr, s_axil_wstrb, s_axil_wdata} = {offset, offset, lanes, value};
    {offered, is_answered} = {is_write, is_write, !is_write, 1'b0};
    while (!is_answered) begin
      {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = offered;
      settle;
      offered = offered & ~{s_axil_awready, s_axil_wready, s_axil_arready};
      is_answered = is_write ? s_axil_bvalid : s_axil_rvalid;
      if (is_answered && (is_write ? s_axil_bresp : s_axil_rresp) !== 2'b00) fail("a bus error");
      reply = s_axil_rdata;
      tick;
    end
    {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = 3'b000;
  end
endtask

wire stores = m_axil_awready && m_axil_awvalid;
wire may_store = was_reset && m_axil_awvalid && m_axil_wvalid && !m_axil_awready && !m_axil_bvalid;
wire fetches = m_axil_arready && m_axil_arvalid;

always @(posedge clock) begin
  m_axil_awready <= may_store;
  m_axil_wready <= may_store;
  m_axil_bvalid <= stores || (m_axil_bvalid && !m_axil_bready);
  if (stores) store(m_axil_awaddr, m_axil_wstrb, m_axil_wdata);

  m_axil_arready <= was_reset && m_axil_arvalid && !m_axil_arready && !m_axil_rvalid;
  m_axil_rvalid <= fetches || (m_axil_rvalid && !m_axil_rready);
  if (fetches) m_axil_rdata <= memory[m_axil_araddr/4];
end
