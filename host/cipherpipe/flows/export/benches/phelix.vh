// Drives Phelix: a reset, the nonce, the key, associated data, the text and the closing word.

localparam [1:0] Plaintext = 2'd0, Ciphertext = 2'd1, Associated = 2'd2, Closing = 2'd3;

integer got;  // bytes that have come out, with the padding of the text's last word

assign controls = ^{ready_o, valid_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(1);
    rst_i = 1'b0;
  end
endtask

// The core leaves it to its user to compare the tag.
task collect;
  integer tag_at;
  if (valid_o) begin
    tag_at = (size[Text] + 3) / 4 * 4;
    if (got < tag_at) take(data_o, least(4, size[Text] - got));
    else if (!decrypt) take(data_o, 4);
    else if (^data_o === 1'bx) fail("the tag has unknown bits");
    else if (data_o != word(Tag, got - tag_at, 4)) refused = 1'b1;
    got = got + 4;
  end
endtask

task send(input [1:0] role, input [31:0] value, input [2:0] padding);
  reg is_taken;
  begin
    {valid_i, role_i, data_i, padding_i} = {1'b1, role, value, padding};
    is_taken = 1'b0;
    while (!is_taken) begin
      settle;
      is_taken = ready_o;
      collect;
      tick;
    end
    valid_i = 1'b0;
  end
endtask

task send_field(input integer field, input [1:0] role);
  integer at;
  for (at = 0; at < size[field]; at = at + 4) begin
    send(role, word(field, at, 4), 4 - least(4, size[field] - at));
  end
endtask

task run;
  begin
    reset;
    key_size_i = key_size;
    got = 0;
    send_field(Iv, Plaintext);
    send_field(Key, Plaintext);
    send_field(Aad, Associated);
    send_field(Text, decrypt ? Ciphertext : Plaintext);
    send(Closing, size[Aad], 3'd0);
    while (got < size[Text] + 16) begin
      settle;
      collect;
      tick;
    end
  end
endtask
