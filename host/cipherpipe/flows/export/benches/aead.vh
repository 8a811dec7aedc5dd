// Drives an AEAD's engine: one job, its words in and out, and its verdict.

localparam integer UnitBytes = 64;  // associated data and text are each padded to a multiple
localparam [2:0] CounterMode = 3'd1;

assign controls = ^{job_take_o, in_pop_o, out_valid_o, verdict_valid_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(8);  // until then, erased_o may still show how the registers woke up
    while (erased_o !== 1'b1) pass_clocks(1);
    rst_i = 1'b0;
    pass_clocks(4);
  end
endtask

function integer padded(input integer field);
  padded = (size[field] + UnitBytes - 1) / UnitBytes * UnitBytes;
endfunction

task run;
  reg [255:0] key;
  reg [127:0] iv, tag, given_tag;
  reg [31:0] text_bytes, aad_bytes;
  reg [3:0] popped_in, popped_out;  // bit n: a word was popped n clocks ago
  reg is_offered, has_verdict;
  integer asked, sent, got;  // in bytes
  begin
    key = word(Key, 0, 32);
    iv = word(Iv, 0, 16);
    given_tag = word(Tag, 0, 16);
    text_bytes = size[Text];
    aad_bytes = size[Aad];
    // With key slots, two jobs in three name theirs.
    job_i = {2'b01, CounterMode, text_bytes[31:6], |text_bytes[5:0], iv};
    if (Slots > 1) job_i = {job_i, number % 3 != 2 ? {1'b1, own_slot[4:0]} : 6'd0};
    job_i = {job_i, 1'b0, key_size[1:0], key};
    message_i = {5'd0, decrypt, aad_bytes[30:0], text_bytes, given_tag};
    pass_clocks(4);

    {popped_in, popped_out, is_offered, has_verdict} = {8'd0, 1'b1, 1'b0};
    {asked, sent, got} = 0;
    out_pop_i = 1'b1;
    while (got < padded(Text) || !has_verdict) begin
      {popped_in, popped_out} = {popped_in[2:0], 1'b0, popped_out[2:0], 1'b0};
      job_valid_i = is_offered;
      in_valid_i = asked < padded(Aad) + padded(Text);
      verdict_take_i = verdict_valid_o && !has_verdict;
      if (popped_in[2]) begin
        if (sent < padded(Aad)) in_data_i = word(Aad, sent, WordBytes);
        else in_data_i = word(Text, sent - padded(Aad), WordBytes);
        sent = sent + WordBytes;
      end
      settle;
      if (job_take_o) is_offered = 1'b0;
      popped_in[0] = in_valid_i && in_pop_o;
      popped_out[0] = out_valid_o;
      if (popped_in[0]) asked = asked + WordBytes;
      if (popped_out[3]) begin
        if (got >= padded(Text)) fail("the result is too long");
        take(out_data_o, least(WordBytes, size[Text] - size[Result]));
        got = got + WordBytes;
      end
      if (verdict_take_i) begin
        if (^verdict_o === 1'bx) fail("the verdict has unknown bits");
        {has_verdict, refused, tag} = {1'b1, verdict_o};
      end
      tick;
    end
    if (!decrypt) take(tag, 16);
    {verdict_take_i, verdict_release_i} = 2'b01;
    pass_clocks(1);
    verdict_release_i = 1'b0;
  end
endtask
