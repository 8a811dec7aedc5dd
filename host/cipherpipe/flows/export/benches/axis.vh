// What the drivers of both AXI-Stream wrappers share. Each side stalls at random, in one clock of
// four. The wrapper's own part follows, and gives `collect`, which reads a beat that comes out.
//
// With key slots, a case's slot must first refuse a message. It then gets its key, and another slot
// gets that key's complement. The other slot is emptied while the message goes, and its own after.

integer seed = 1;
reg has_ended;  // the beat with tlast has come out
reg must_refuse = 1'b0;

assign controls = ^{erasing_o, s_key_tready, s_axis_tready, m_axis_tvalid};

task reset;
  begin
    aresetn = 1'b0;
    pass_clocks(1);
    aresetn = 1'b1;
    while (erasing_o !== 1'b0) pass_clocks(1);
  end
endtask

// The bytes that the beat which comes out has.
function integer kept(input [BeatBytes-1:0] keep);
  integer n;
  begin
    kept = 0;
    for (n = 0; n < BeatBytes; n = n + 1) if (keep[n]) kept = n + 1;
  end
endfunction

// One clock, in which each port that is ready takes its offer.
task step;
  reg key_is_taken, beat_is_taken;
  begin
    m_axis_tready = $random(seed) % 4 != 0;
    settle;
    {key_is_taken, beat_is_taken} = {s_key_tready, s_axis_tready};
    if (m_axis_tvalid && m_axis_tready) begin
      if (^{m_axis_tkeep, m_axis_tlast, m_axis_tuser} === 1'bx) fail("a beat has unknown bits");
      if (m_axis_tkeep & m_axis_tkeep + 1'b1) fail("tkeep has a gap");
      if (has_ended) fail("a beat came after the last");
      has_ended = m_axis_tlast;
      if (m_axis_tuser >> OutSlotShift != own_slot) fail("a beat names another slot");
      if (!must_refuse) collect;
      else if (m_axis_tkeep != 0 || m_axis_tuser[3:0] == 0) fail("an empty slot was used");
    end
    tick;
    if (key_is_taken) s_key_tvalid = 1'b0;
    if (beat_is_taken) s_axis_tvalid = 1'b0;
  end
endtask

// A `user` of zero is a key of no bytes, which empties the slot.
task offer_key(input integer slot, input [511:0] key, input integer user);
  begin
    while (s_key_tvalid) step;
    s_key_tdata = key;
    s_key_tuser = user | slot << KeySlotShift;
    s_key_tvalid = 1'b1;
  end
endtask

task begin_message(input [511:0] key, input integer user);
  begin
    if (Slots > 1) begin
      {must_refuse, has_ended} = 2'b10;
      s_axis_tuser = own_slot << InSlotShift;
      s_axis_tkeep = {BeatBytes{1'b1}};
      {s_axis_tvalid, s_axis_tlast} = 2'b11;
      while (!has_ended) step;
    end
    {must_refuse, has_ended} = 2'b00;
    offer_key(own_slot, key, user);
    if (Slots > 1) begin
      offer_key(other_slot, ~key, user);
      offer_key(other_slot, 512'd0, 0);
    end else begin
      while (s_key_tvalid) step;
      s_key_tdata = ~key;  // it is on the port only until it is taken
    end
  end
endtask

task end_message;
  begin
    while (!has_ended) step;
    if (Slots > 1) offer_key(own_slot, 512'd0, 0);
    while (s_key_tvalid) step;
  end
endtask

task send_field(input integer field, input ends_message);
  integer at;
  for (at = 0; at < size[field]; at = at + BeatBytes) begin
    while ($random(seed) % 4 == 0) step;
    s_axis_tdata = word(field, at, BeatBytes);
    s_axis_tkeep = ~({BeatBytes{1'b1}} << size[field] - at);
    s_axis_tlast = ends_message && at + BeatBytes >= size[field];
    s_axis_tvalid = 1'b1;
    while (s_axis_tvalid) step;
  end
endtask
