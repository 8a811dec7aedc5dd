// The wrapper of a block or stream cipher.

integer key_user;  // the key's size, its mode and its direction
integer keys;      // XTS has two

task collect;
  begin
    if (m_axis_tuser[3:0] != 0) fail("a beat has a fault");
    take(m_axis_tdata, kept(m_axis_tkeep));
  end
endtask

task run;
  integer each;  // bytes of one key
  begin
    each = size[Key] / keys;
    begin_message(word(Key, 0, each) | word(Key, each, each) << 256, key_user);
    s_axis_tuser = word(Iv, 0, 16) | own_slot << InSlotShift;
    send_field(Text, 1'b1);
    end_message;
  end
endtask
