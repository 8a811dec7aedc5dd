// The wrapper of an AEAD.

integer aad_out;  // bytes of associated data that have come out

task collect;
  reg [1:0] part;
  reg [3:0] fault;
  begin
    {part, fault} = m_axis_tuser;
    refused = m_axis_tlast && fault == FaultForged;
    if (fault != 0 && !refused) fail("a beat has a fault");
    if (m_axis_tlast != (part == PartTag)) fail("the tag's beat is not the last");
    if (part == PartAad) begin
      if (m_axis_tdata !== word(Aad, aad_out, BeatBytes)) fail("the associated data was changed");
      aad_out = aad_out + kept(m_axis_tkeep);
    end else begin
      take(m_axis_tdata, kept(m_axis_tkeep));
    end
  end
endtask

task send_part(input [1:0] part, input integer field, input ends_message);
  reg [95:0] nonce;
  begin
    nonce = word(Iv, 0, 12);
    s_axis_tuser = {own_slot, part, decrypt, nonce};
    send_field(field, ends_message);
  end
endtask

task run;
  begin
    aad_out = 0;
    begin_message(word(Key, 0, 32), size[Key]);
    send_part(PartAad, Aad, 1'b0);
    send_part(PartText, Text, !decrypt);
    send_part(PartTag, Tag, 1'b1);
    end_message;
    if (aad_out != (PassAad ? size[Aad] : 0)) fail("the associated data has a wrong length");
  end
endtask
