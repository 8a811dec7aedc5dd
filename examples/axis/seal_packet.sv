// Seals one packet with ChaCha20-Poly1305, and prints its ciphertext and its tag.
// docs/axi-stream.md says how to run this. Byte 0 of a key, a nonce or a beat is its lowest.
module seal_packet;
  logic clk, rst_n, key_valid, key_ready, opening;
  logic in_valid, in_ready, in_last, out_valid, out_ready, out_last;
  logic [255:0] key;
  logic [127:0] in_data, out_data;
  logic [95:0] nonce;
  logic [15:0] in_keep, out_keep;
  logic [3:0] fault;
  logic [1:0] in_part, out_part;

  cp_axis_aead #(.Cipher(cp_axis_ciphers_pkg::Chacha20Poly1305)) u_aead (
    .aclk(clk), .aresetn(rst_n), .erasing_o(),
    .s_key_tvalid(key_valid), .s_key_tready(key_ready), .s_key_tdata(key), .s_key_tuser(8'd32),
    .s_axis_tvalid(in_valid), .s_axis_tready(in_ready), .s_axis_tdata(in_data),
    .s_axis_tkeep(in_keep), .s_axis_tlast(in_last), .s_axis_tuser({in_part, opening, nonce}),
    .m_axis_tvalid(out_valid), .m_axis_tready(out_ready), .m_axis_tdata(out_data),
    .m_axis_tkeep(out_keep), .m_axis_tlast(out_last), .m_axis_tuser({out_part, fault})
  );

  // The key and the nonce of RFC 8439, 2.8.2.
  always_comb for (int n = 0; n < 32; n++) key[8*n+:8] = 8'h80 + 8'(n);
  assign nonce     = {<<8{96'h07000000_40414243_44454647}};
  assign opening   = 1'b0;
  assign out_ready = 1'b1;

  // Inputs change at the falling edge, and the wrapper takes them at the rising one.
  task automatic send(cp_axis_pkg::part_e part, string text, logic last);
    {in_valid, in_part, in_last, in_keep} = {1'b1, part, last, ~(16'hffff << text.len())};
    foreach (text[n]) in_data[8*n+:8] = text[n];
    while (!in_ready) @(negedge clk);
    @(negedge clk) in_valid = 1'b0;
  endtask

  initial begin
    {clk, rst_n, key_valid, in_valid} = '0;
    @(negedge clk) {rst_n, key_valid} = '1;
    while (!key_ready) @(negedge clk);
    @(negedge clk) key_valid = 1'b0;
    send(cp_axis_pkg::PartAad, "A header", 1'b0);
    send(cp_axis_pkg::PartText, "A packet of two ", 1'b0);
    send(cp_axis_pkg::PartText, "beats", 1'b1);
  end

  always #5 clk = !clk;

  always @(posedge clk) begin
    if (out_valid && out_ready) begin
      if (fault != 0) $fatal(1, "fault %0d", fault);
      if (out_part == cp_axis_pkg::PartTag) $write("tag ");
      for (int n = 0; n < 16; n++) if (out_keep[n]) $write("%h", out_data[8*n+:8]);
      $display;
      if (out_last) $finish;
    end
  end
endmodule
