// What the drivers of both AXI-Stream wrappers share. Each side stalls at random, in one clock of
// four. The wrapper's own part follows, and gives `collect`, which reads a beat that comes out.

integer seed = 1;
reg has_ended;  // the beat with tlast has come out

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
      collect;
    end
    tick;
    if (key_is_taken) s_key_tvalid = 1'b0;
    if (beat_is_taken) s_axis_tvalid = 1'b0;
  end
endtask

task send_key;
  begin
    has_ended = 1'b0;
    s_key_tvalid = 1'b1;
    while (s_key_tvalid) step;
    s_key_tdata = ~s_key_tdata;  // it is on the port only until it is taken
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
