// Drives a compact core: each block goes in beside its key, 32 bits at a time.

assign controls = ^{ready_o, valid_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(1);
    rst_i = 1'b0;
  end
endtask

task run;
  integer sent, at;  // bytes of whole blocks, and of the next one's key
  begin
    sent = 0;
    at = 0;
    key_size_i = key_size;
    while (size[Result] < size[Text]) begin
      valid_i = sent < size[Text];
      key_i = word(Key, at, 4);
      data_i = word(Text, sent + at, 4);
      settle;
      if (valid_i && ready_o) at = at + 4;
      if (at >= size[Key]) begin
        at = 0;
        sent = sent + BlockBits / 8;
      end
      if (valid_o) take(data_o, 4);
      tick;
    end
  end
endtask
