// Encrypts packets of two flows in turn, each under its own key, with AES-128 in CTR mode. It
// prints each with its slot. docs/axi-stream.md says how to run this.
module two_flows;
  localparam int Packets = 4;

  int received = 0;
  logic clk, rst_n, key_valid, key_ready;
  logic in_valid, in_ready, out_valid, out_last;
  logic [127:0] key, iv, in_data, out_data;
  logic [4:0] key_slot, in_slot, out_slot;
  logic [3:0] fault;

  cp_axis_cipher #(
    .Cipher(cp_axis_ciphers_pkg::Aes), .KeySizes('b001), .Decrypt(0), .Stages(1), .Slots(16)
  ) u_aes_ctr (
    .aclk(clk), .aresetn(rst_n), .erasing_o(),
    .s_key_tvalid(key_valid), .s_key_tready(key_ready), .s_key_tdata({128'b0, key}),
    .s_key_tuser({key_slot, 1'b0, cp_mode_pkg::ModeCtr, 8'd16}),
    .s_axis_tvalid(in_valid), .s_axis_tready(in_ready), .s_axis_tdata(in_data),
    .s_axis_tkeep('1), .s_axis_tlast(1'b1), .s_axis_tuser({in_slot, iv}),
    .m_axis_tvalid(out_valid), .m_axis_tready(1'b1), .m_axis_tdata(out_data),
    .m_axis_tkeep(), .m_axis_tlast(out_last), .m_axis_tuser({out_slot, fault})
  );

  // Inputs change at the falling edge, and the wrapper takes them at the rising one. Byte 0 of a
  // key, an IV or a beat is its lowest, so the constants are reversed.
  task automatic load(logic [4:0] slot, logic [127:0] bytes);
    {key_valid, key_slot} = {1'b1, slot};
    key = {<<8{bytes}};
    while (!key_ready) @(negedge clk);
    @(negedge clk) key_valid = 1'b0;
  endtask

  // The packet's number is the first byte of its IV, so no two packets share a counter block.
  task automatic send(logic [4:0] slot, logic [7:0] number);
    {in_valid, in_slot, iv} = {1'b1, slot, 128'(number)};
    in_data = {<<8{"A one-beat text."}};
    while (!in_ready) @(negedge clk);
    @(negedge clk) in_valid = 1'b0;
  endtask

  initial begin
    {clk, rst_n, key_valid, in_valid} = '0;
    @(negedge clk) rst_n = 1'b1;
    load(3, "The key of one..");
    load(9, "and of the other");
    for (int n = 0; n < Packets; n++) send(n % 2 == 0 ? 3 : 9, 8'(n));
  end

  always #5 clk = !clk;

  always @(posedge clk) begin
    if (out_valid && out_last) begin
      if (fault != 0) $fatal(1, "fault %0d", fault);
      $write("slot %0d ", out_slot);
      for (int n = 0; n < 16; n++) $write("%h", out_data[8*n+:8]);
      $display;
      if (++received == Packets) $finish;
    end
  end
endmodule
