// Drives a stream core: a reset, the IV, the key, and then requests. It adds the key stream itself.

localparam integer UnitBits = 512;  // a pipelined core gives only whole blocks of this size

integer setup_clocks;  // as README.md states them for this key's size

assign controls = ^{ready_o, valid_o};

task reset;
  begin
    rst_i = 1'b1;
    pass_clocks(1);
    rst_i = 1'b0;
  end
endtask

// The place in its byte of a stream's bit, where words are narrower than bytes.
function integer place(input integer at);
  place = HighBitFirst ? 8 - WordBits - at % 8 : at % 8;
endfunction

// The word that starts at this bit of a field.
function [WordBits-1:0] bits_of(input integer field, input integer at);
  bits_of = word(field, at / 8, (WordBits + 7) / 8) >> (WordBits < 8 ? place(at) : 0);
endfunction

function integer rounded_up(input integer bits, input integer unit);
  rounded_up = (bits + unit - 1) / unit * unit;
endfunction

task run;
  integer key_at, requests_at, end_at, sent, got, since, count;  // but for the last two, in bits
  reg [7:0] gathered;
  begin
    reset;
    choose_key_size;
    key_at = rounded_up(8 * size[Iv], WordBits);
    requests_at = key_at + rounded_up(8 * size[Key], WordBits);
    end_at = requests_at + rounded_up(8 * size[Text], UnitBits);
    sent = 0;
    got = 0;
    since = now;
    while (size[Result] < size[Text]) begin
      valid_i = sent < end_at;
      if (sent < key_at) data_i = bits_of(Iv, sent);
      else data_i = sent < requests_at ? bits_of(Key, sent - key_at) : 0;
      settle;
      if (valid_i && ready_o) sent = sent + WordBits;
      if (valid_o) begin
        if (got == 0 && now - since != setup_clocks) fail("set-up took another time than is stated");
        count = least((WordBits + 7) / 8, size[Text] - size[Result]);
        if (WordBits >= 8) begin
          take(data_o ^ word(Text, size[Result], count), count);
        end else begin
          gathered = (got % 8 == 0 ? 8'd0 : gathered) | data_o << place(got);
          if ((got + WordBits) % 8 == 0) take(gathered ^ word(Text, size[Result], 1), 1);
        end
        got = got + WordBits;
      end
      tick;
    end
    valid_i = 1'b0;
  end
endtask
