// Drives a core with block ports: a key, and then blocks as fast as it takes them.
//
// With key slots, another slot then gets the key's complement. The first blocks are each sent under
// that key too, right behind their own, and a third slot loads meanwhile.

integer latency, key_clocks;  // as README.md states them for this key's size

assign controls = ^{key_ready_o, ready_o, valid_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(1);
    rst_i = 1'b0;
  end
endtask

task start_load(input integer slot, input [255:0] key);
  begin
    {key_load_i, key_slot_i, key_i} = {1'b1, slot[4:0], key};
    {key_size_i, decrypt_i} = {key_size[1:0], decrypt};
  end
endtask

// The key is on the ports only while it is sampled.
task end_load;
  if (key_load_i) begin
    {key_load_i, key_slot_i, key_i} = ~{key_load_i, key_slot_i, key_i};
    {key_size_i, decrypt_i} = ~{key_size_i, decrypt_i};
  end
endtask

task await_key;
  begin
    settle;
    while (!key_ready_o && !valid_o) begin
      tick;
      settle;
    end
    if (valid_o) fail("a result came for no block");
    tick;
  end
endtask

task load(input integer slot, input [255:0] key);
  integer since;
  begin
    start_load(slot, key);
    pass_clocks(1);
    since = now;
    end_load;
    await_key;
    if (now - since != key_clocks) fail("the key took another time than is stated");
  end
endtask

task run;
  integer sent, since, twice;  // so many bytes go under both keys
  reg sends_other, awaits_other;
  reg [WordBits-1:0] own_result;
  begin
    load(own_slot, word(Key, 0, 32));
    if (Slots > 1) load(other_slot, ~word(Key, 0, 32));
    if (Slots > 2) start_load((other_slot + 1) % Slots, 256'd0);

    twice = Slots > 1 ? 256 : 0;
    {sent, sends_other, awaits_other} = 0;
    while (size[Result] < size[Text] || awaits_other) begin
      valid_i = sent < size[Text];
      block_i = word(Text, sent, WordBits / 8);
      slot_i = sends_other ? other_slot : own_slot;
      settle;
      if (valid_i && ready_o) begin
        if (sent == 0 && !sends_other) since = now;
        sends_other = !sends_other && sent < twice;
        if (!sends_other) sent = sent + WordBits / 8;
      end
      if (valid_o && awaits_other) begin
        if ((block_o != own_result) !== 1'b1) fail("two keys gave one result");
        awaits_other = 1'b0;
      end else if (valid_o) begin
        if (size[Result] == 0 && now - since != latency) fail("the latency is not the stated one");
        {own_result, awaits_other} = {block_o, size[Result] < twice};
        take(block_o, least(WordBits / 8, size[Text] - size[Result]));
      end
      tick;
      end_load;
    end
    valid_i = 1'b0;
    await_key;
  end
endtask
