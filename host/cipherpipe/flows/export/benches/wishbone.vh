// Wishbone, for the peripheral's driver.

assign interrupt = irq_o;
assign controls = ^{irq_o, s_ack_o, s_err_o, m_cyc_o, m_stb_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(ResetClocks);
    rst_i = 1'b0;
  end
endtask

task access(input is_write, input [6:0] offset, input [3:0] lanes, input [31:0] value);
  begin
    {s_cyc_i, s_stb_i, s_we_i, s_adr_i, s_sel_i, s_dat_i} =
        {2'b11, is_write, offset[6:2], lanes, value};
    settle;
    while (!s_ack_o) begin
      if (s_err_o) fail("a bus error");
      tick;
      settle;
    end
    reply = s_dat_o;
    tick;
    {s_cyc_i, s_stb_i} = 2'b00;
  end
endtask

wire is_asked = was_reset && m_cyc_o && m_stb_o && !m_ack_i;

always @(posedge clock) begin
  m_ack_i <= is_asked;
  if (is_asked && m_we_o) store({m_adr_o, 2'b00}, m_sel_o, m_dat_o);
  if (is_asked && !m_we_o) m_dat_i <= memory[m_adr_o];
end
