// What every bench has: the clock, a message's bytes, and the verdicts. The driver that follows it
// gives the tasks `reset` and `run`, and `controls`. The task `prepare` sets up each case.

localparam integer Patience = 5000;  // clocks with no result, after which the design has hung
localparam integer Room = 4352;      // bytes in each field
localparam integer Key = 0, Iv = 1, Aad = 2, Text = 3, Tag = 4, Wanted = 5, Result = 6;

reg [7:0] bytes [0:7*Room-1];  // byte n of a field is at field * Room + n
integer size [0:6];
reg [8*160-1:0] title = "the reset";
integer key_size = 0;  // the number of the key's size
reg decrypt = 1'b0;
reg is_long, is_forged, has_hash;  // without a hash, the answer is in the field Wanted
reg [95:0] wanted_hash;
reg refused = 1'b0;    // the driver sets it if a tag is found wrong
integer own_slot = 0, other_slot = 0;  // for the case's key, and for one that must not disturb it
integer now = 0, last_result_at = 0;
reg was_reset = 1'b0;
wire controls;  // the XOR of the outputs that must be known in every clock after the reset

task fail(input [8*80-1:0] cause);
  begin
    $display("FAIL: %0s, in clock %0d of the bench: %0s", cause, now, title);
`ifdef __ICARUS__
    $finish_and_return(1);
`else
    $stop;  // Verilog-2005 has no other way to fail a simulator's run
    $finish;
`endif
    #1000;  // nothing further may run in this time step
  end
endtask

// A clock is: set the inputs, `settle`, read the outputs, `tick`. So nothing races with the edge.
task settle;
  begin
    #4;
    if (was_reset && controls !== 1'b0 && controls !== 1'b1) fail("a handshake is unknown");
  end
endtask

task tick;
  begin
    #1 clock = 1'b1;
    #5 clock = 1'b0;
    now = now + 1;
    if (now - last_result_at > Patience) fail("the design hangs");
  end
endtask

task pass_clocks(input integer count);
  repeat (count) begin
    settle;
    tick;
  end
endtask

// Appends to a field. The first byte is the leftmost, as test vectors are printed.
task give(input integer field, input integer count, input [255:0] value);
  integer n;
  begin
    for (n = 0; n < count; n = n + 1) bytes[field*Room+size[field]+n] = value[8*(count-1-n)+:8];
    size[field] = size[field] + count;
  end
endtask

// A field's bytes from `at` on, the first one lowest as on the ports. Zeros follow its end.
function [511:0] word(input integer field, input integer at, input integer count);
  integer n;
  begin
    word = 512'd0;
    for (n = 0; n < count && at + n < size[field]; n = n + 1) begin
      word[8*n+:8] = bytes[field*Room+at+n];
    end
  end
endfunction

function integer least(input integer a, input integer b);
  least = a < b ? a : b;
endfunction

// Appends a port's lowest bytes to the result.
task take(input [511:0] value, input integer count);
  integer n;
  begin
    if (size[Result] + count > Room) fail("the result is too long");
    for (n = 0; n < count; n = n + 1) begin
      if (^value[8*n+:8] === 1'bx) fail("a result has unknown bits");
      bytes[Result*Room+size[Result]+n] = value[8*n+:8];
    end
    size[Result] = size[Result] + count;
    if (count > 0) last_result_at = now;
  end
endtask

task start(input [8*160-1:0] name, input integer size_number, input is_decryption);
  integer field;
  begin
    for (field = Key; field <= Result; field = field + 1) size[field] = 0;
    title = name;
    key_size = size_number;
    decrypt = is_decryption;
    {is_long, is_forged, has_hash, refused} = 4'b0000;
    last_result_at = now;
  end
endtask

// cipherpipe stores only the start of a long answer's SHA-256 (FIPS 180-4).
localparam [255:0] HashStart =
    256'h6a09e667_bb67ae85_3c6ef372_a54ff53a_510e527f_9b05688c_1f83d9ab_5be0cd19;
localparam [2047:0] HashConstants = {
  256'h428a2f98_71374491_b5c0fbcf_e9b5dba5_3956c25b_59f111f1_923f82a4_ab1c5ed5,
  256'hd807aa98_12835b01_243185be_550c7dc3_72be5d74_80deb1fe_9bdc06a7_c19bf174,
  256'he49b69c1_efbe4786_0fc19dc6_240ca1cc_2de92c6f_4a7484aa_5cb0a9dc_76f988da,
  256'h983e5152_a831c66d_b00327c8_bf597fc7_c6e00bf3_d5a79147_06ca6351_14292967,
  256'h27b70a85_2e1b2138_4d2c6dfc_53380d13_650a7354_766a0abb_81c2c92e_92722c85,
  256'ha2bfe8a1_a81a664b_c24b8b70_c76c51a3_d192e819_d6990624_f40e3585_106aa070,
  256'h19a4c116_1e376c08_2748774c_34b0bcb5_391c0cb3_4ed8aa4a_5b9cca4f_682e6ff3,
  256'h748f82ee_78a5636f_84c87814_8cc70208_90befffa_a4506ceb_bef9a3f7_c67178f2
};

function [31:0] turned(input [31:0] x, input integer by);
  turned = x >> by | x << 32 - by;
endfunction

function [255:0] compressed(input [255:0] state, input [511:0] block);
  reg [511:0] w;  // the next 16 words of the schedule, the first one highest
  reg [31:0] a, b, c, d, e, f, g, h, t1, t2, w1, w14, next;
  integer n;
  begin
    {a, b, c, d, e, f, g, h} = state;
    w = block;
    for (n = 0; n < 64; n = n + 1) begin
      t1 = h + (turned(e, 6) ^ turned(e, 11) ^ turned(e, 25)) + (e & f ^ ~e & g)
         + HashConstants[32*(63-n)+:32] + w[511:480];
      t2 = (turned(a, 2) ^ turned(a, 13) ^ turned(a, 22)) + (a & b ^ a & c ^ b & c);
      {a, b, c, d, e, f, g, h} = {t1 + t2, a, b, c, d + t1, e, f, g};
      {w1, w14} = {w[479:448], w[63:32]};
      next = w[511:480] + (turned(w1, 7) ^ turned(w1, 18) ^ w1 >> 3) + w[223:192]
           + (turned(w14, 17) ^ turned(w14, 19) ^ w14 >> 10);
      w = {w[479:0], next};
    end
    compressed = {a, b, c, d, e, f, g, h};
    for (n = 0; n < 256; n = n + 32) compressed[n+:32] = compressed[n+:32] + state[n+:32];
  end
endfunction

task check_hash;
  reg [255:0] state;
  reg [511:0] block;
  integer n, padded;
  begin
    state = HashStart;
    padded = (size[Result] + 72) / 64 * 64;
    for (n = 0; n < padded; n = n + 1) begin
      block = {block[503:0], n < size[Result] ? bytes[Result*Room+n] : {n == size[Result], 7'd0}};
      if (n == padded - 1) block[31:0] = 8 * size[Result];
      if (n % 64 == 63) state = compressed(state, block);
    end
    if (state[255:160] !== wanted_hash) fail("the result is wrong");
  end
endtask

task check_bytes;
  integer n;
  begin
    if (size[Result] != size[Wanted]) fail("the result has a wrong length");
    for (n = 0; n < size[Wanted]; n = n + 1) begin
      if (bytes[Result*Room+n] !== bytes[Wanted*Room+n]) begin
        $display("byte %0d is %h, and should be %h", n, bytes[Result*Room+n], bytes[Wanted*Room+n]);
        fail("the result is wrong");
      end
    end
  end
endtask

task give_long_text(input integer count);
  integer n;
  begin
    for (n = 0; n < count; n = n + 1) bytes[Text*Room+n] = long_text[8*(LongBytes-1-n)+:8];
    size[Text] = count;
  end
endtask

integer number, passed = 0;

initial begin
  reset;
  was_reset = 1'b1;
  for (number = 0; number < Cases; number = number + 1) begin
    prepare(number);
    own_slot = Slots - 1 - number % Slots;
    other_slot = (own_slot + 1) % Slots;
    if (!is_long || $test$plusargs("long") || (LongByDefault && !$test$plusargs("quick"))) begin
      run;
      if (refused && !is_forged) fail("a true message was refused");
      if (is_forged && !refused) fail("a forged message was accepted");
      if (has_hash) check_hash;
      else if (!is_forged) check_bytes;
      $display("ok: %0s", title);
      passed = passed + 1;
    end
  end
  $display("PASS: %0d of %0d cases in %0d clocks", passed, Cases, now);
  $finish;
end
