// TileLink-UL, for the peripheral's driver.

localparam [2:0] PutFullData = 3'd0, PutPartialData = 3'd1, Get = 3'd4;

assign interrupt = irq_o;
assign controls = ^{irq_o, s_a_ready_o, s_d_valid_o, m_a_valid_o, m_d_ready_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(ResetClocks);
    {rst_i, s_d_ready_i, m_a_ready_i} = 3'b011;
  end
endtask

task access(input is_write, input [6:0] offset, input [3:0] lanes, input [31:0] value);
  reg is_offered, is_answered;
  begin
    s_a_opcode_i = !is_write ? Get : &lanes ? PutFullData : PutPartialData;
    s_a_size_i = 2;
    s_a_source_i = s_a_source_i + 1;
    {s_a_address_i, s_a_mask_i, s_a_data_i} = {offset, lanes, value};
    {is_offered, is_answered} = 2'b10;
    while (!is_answered) begin
      s_a_valid_i = is_offered;
      settle;
      if (s_a_ready_o) is_offered = 1'b0;
      is_answered = s_d_valid_o;
      if (is_answered && s_d_denied_o !== 1'b0) fail("a bus error");
      if (is_answered && s_d_source_o !== s_a_source_i) fail("an answer is for another source");
      reply = s_d_data_o;
      tick;
    end
    s_a_valid_i = 1'b0;
  end
endtask

// The master has one access under way at a time, so the memory is always ready.
wire is_asked = was_reset && m_a_valid_o;

always @(posedge clock) begin
  m_d_valid_i <= is_asked || (m_d_valid_i && !m_d_ready_o);
  if (is_asked && m_a_opcode_o != Get) store(m_a_address_o, m_a_mask_o, m_a_data_o);
  if (is_asked && m_a_opcode_o == Get) m_d_data_i <= memory[m_a_address_o/4];
end
