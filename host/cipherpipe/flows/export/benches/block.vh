// Drives a core with block ports: a key, and then blocks as fast as it takes them.

integer latency, key_clocks;  // as README.md states them for this key's size

assign controls = ^{key_ready_o, ready_o, valid_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(1);
    rst_i = 1'b0;
  end
endtask

task run;
  integer sent, since;
  begin
    key_i = word(Key, 0, 32);
    key_size_i = key_size;
    decrypt_i = decrypt;
    key_load_i = 1'b1;
    since = now;
    pass_clocks(1);
    // The key is on the ports only while it is sampled.
    {key_load_i, key_i, key_size_i, decrypt_i} = ~{key_load_i, key_i, key_size_i, decrypt_i};
    settle;
    while (!key_ready_o) begin
      if (valid_o) fail("a result came for no block");
      tick;
      settle;
    end
    if (now - since != key_clocks) fail("the key took another time than is stated");
    tick;

    sent = 0;
    while (size[Result] < size[Text]) begin
      valid_i = sent < size[Text];
      block_i = word(Text, sent, WordBits / 8);
      settle;
      if (valid_i && ready_o) begin
        if (sent == 0) since = now;
        sent = sent + WordBits / 8;
      end
      if (valid_o) begin
        if (size[Result] == 0 && now - since != latency) fail("the latency is not the stated one");
        take(block_o, least(WordBits / 8, size[Text] - size[Result]));
      end
      tick;
    end
    valid_i = 1'b0;
    settle;
    if (valid_o) fail("a result came for no block");
    tick;
  end
endtask
