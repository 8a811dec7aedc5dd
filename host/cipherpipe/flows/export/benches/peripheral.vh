// Drives the peripheral as its C driver does, by the registers or by the master port. The bus's own
// part follows it, and gives `reset`, `access`, `interrupt` and the other end of the master port.

localparam integer AadAt = 'h0100, TextAt = 'h0400, ResultAt = 'h2000;  // in the memory
localparam integer ResetClocks = 1;

reg by_master_port;
reg [31:0] memory [0:4095];
reg [31:0] reply;  // to the last read
wire interrupt;

task store(input [31:0] address, input [3:0] lanes, input [31:0] value);
  integer n;
  for (n = 0; n < 4; n = n + 1) if (lanes[n]) memory[address/4][8*n+:8] = value[8*n+:8];
endtask

task write(input [6:0] offset, input [31:0] value);
  access(1'b1, offset, 4'b1111, value);
endtask

task read(input [6:0] offset);
  begin
    access(1'b0, offset, 4'b1111, 32'd0);
    if (^reply === 1'bx) fail("a register has unknown bits");
  end
endtask

task write_words(input [6:0] offset, input integer step, input integer field);
  integer at;
  for (at = 0; at < size[field]; at = at + 4) write(offset + at / 4 * step, word(field, at, 4));
endtask

task pass_through_registers(input integer field);
  integer at, count;
  for (at = 0; at < size[field]; at = at + 4) begin
    count = least(4, size[field] - at);
    access(1'b1, field == Aad ? CP_REG_AAD : CP_REG_TEXT, (1 << count) - 1, word(field, at, 4));
    if (field == Text) begin
      read(CP_REG_TEXT);
      take(reply, count);
    end
  end
endtask

task transfer(input integer field, input integer source);
  integer at;
  begin
    for (at = 0; at < size[field]; at = at + 4) begin
      memory[(source+at)/4] = word(field, at, 4);
      memory[(ResultAt+at)/4] = 32'd0;
    end
    write(CP_REG_SOURCE, source);
    write(CP_REG_DESTINATION, ResultAt);
    write(CP_REG_LENGTH, size[field]);
    write(CP_REG_IRQ_PENDING, CP_IRQ_PENDING_DONE_MASK);
    write(CP_REG_COMMAND, field == Aad ? CP_COMMAND_FETCH_AAD : CP_COMMAND_FETCH_TEXT);
    last_result_at = now + 4 * size[field];  // its results are not seen until its end
    while (!interrupt) pass_clocks(1);
    for (at = 0; field == Text && at < size[field]; at = at + 4) begin
      take(memory[(ResultAt+at)/4], least(4, size[field] - at));
    end
  end
endtask

task run;
  integer at;
  begin
    read(CP_REG_MAGIC);
    if (reply != CP_MAGIC_VALUE) fail("the magic number is wrong");
    write(CP_REG_COMMAND, CP_COMMAND_ERASE);
    write(CP_REG_IRQ_ENABLE, CP_IRQ_ENABLE_DONE_MASK);
    write_words(CP_REG_KEY, 0, Key);
    write_words(CP_REG_NONCE_0, 4, Iv);
    write(CP_REG_COMMAND, decrypt ? CP_COMMAND_OPEN : CP_COMMAND_SEAL);
    if (by_master_port) begin
      if (size[Aad] > 0) transfer(Aad, AadAt);
      transfer(Text, TextAt);
    end else begin
      pass_through_registers(Aad);
      pass_through_registers(Text);
    end
    write(CP_REG_COMMAND, CP_COMMAND_FINISH);
    write_words(CP_REG_EXPECTED, 0, Tag);
    for (at = 0; !decrypt && at < 16; at = at + 4) begin
      read(CP_REG_TAG_0 + at);
      take(reply, 4);
    end
    read(CP_REG_STATUS);
    if (reply & CP_STATUS_FAULT_MASK) fail("the status shows a fault");
    refused = decrypt && !(reply & CP_STATUS_AUTHENTIC_MASK);
  end
endtask
