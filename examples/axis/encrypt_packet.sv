// Encrypts one packet of 21 bytes with AES-128 in CTR mode, and prints it. docs/axi-stream.md says
// how to run this. Byte 0 of a key, an IV or a beat is its lowest, so the constants are reversed.
module encrypt_packet;
  logic clk, rst_n, key_valid, key_ready;
  logic in_valid, in_ready, in_last, out_valid, out_ready, out_last;
  logic [127:0] key, iv, in_data, out_data;
  logic [15:0] in_keep, out_keep;
  logic [3:0] fault;

  cp_axis_cipher #(
    .Cipher(cp_axis_ciphers_pkg::Aes), .KeySizes('b001), .Decrypt(0), .Stages(1)
  ) u_aes_ctr (
    .aclk(clk), .aresetn(rst_n), .erasing_o(),
    .s_key_tvalid(key_valid), .s_key_tready(key_ready), .s_key_tdata({128'b0, key}),
    .s_key_tuser({1'b0, cp_mode_pkg::ModeCtr, 8'd16}),  // encrypt, CTR, a key of 16 bytes
    .s_axis_tvalid(in_valid), .s_axis_tready(in_ready), .s_axis_tdata(in_data),
    .s_axis_tkeep(in_keep), .s_axis_tlast(in_last), .s_axis_tuser(iv),
    .m_axis_tvalid(out_valid), .m_axis_tready(out_ready), .m_axis_tdata(out_data),
    .m_axis_tkeep(out_keep), .m_axis_tlast(out_last), .m_axis_tuser(fault)
  );

  // The key and the IV of NIST SP 800-38A, F.5.1.
  assign key       = {<<8{128'h2b7e1516_28aed2a6_abf71588_09cf4f3c}};
  assign iv        = {<<8{128'hf0f1f2f3_f4f5f6f7_f8f9fafb_fcfdfeff}};
  assign out_ready = 1'b1;

  // Inputs change at the falling edge, and the wrapper takes them at the rising one.
  task automatic send(string text, logic last);
    {in_valid, in_last, in_keep} = {1'b1, last, ~(16'hffff << text.len())};
    foreach (text[n]) in_data[8*n+:8] = text[n];
    while (!in_ready) @(negedge clk);
    @(negedge clk) in_valid = 1'b0;
  endtask

  initial begin
    {clk, rst_n, key_valid, in_valid} = '0;
    @(negedge clk) {rst_n, key_valid} = '1;
    while (!key_ready) @(negedge clk);
    @(negedge clk) key_valid = 1'b0;
    send("A packet of two ", 1'b0);
    send("beats", 1'b1);
  end

  always #5 clk = !clk;

  always @(posedge clk) begin
    if (out_valid && out_ready) begin
      if (fault != 0) $fatal(1, "fault %0d", fault);
      for (int n = 0; n < 16; n++) if (out_keep[n]) $write("%h", out_data[8*n+:8]);
      $display;
      if (out_last) $finish;
    end
  end
endmodule
