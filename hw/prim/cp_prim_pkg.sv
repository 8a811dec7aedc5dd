// The geometry and the timing that the RAMs, the FIFOs and their users share.
package cp_prim_pkg;
  // One control signal for a whole word has too many loads to be fast. So a word is cut into
  // columns, and each column gets its own copy of the signal.
  localparam int ColumnBits = 32;

  function automatic int columns(int width);
    return (width + ColumnBits - 1) / ColumnBits;
  endfunction

  // The last column may be narrower than the others.
  function automatic int column_bits(int width, int column);
    return column < width / ColumnBits ? ColumnBits : width % ColumnBits;
  endfunction

  localparam int BankWords = 32;  // the depth of LUT RAM that is quick to read
  localparam int ReadClocks = 2;  // from address to data, in a RAM or FIFO of one bank
  /* verilator lint_off UNUSEDPARAM */
  localparam int DeepFifoClocks = ReadClocks + 4;  // from cp_deep_fifo's room_i to its push_o
  /* verilator lint_on UNUSEDPARAM */

  // Whether `count` words leave one over when `first` and `second` have each taken one. That is
  // count > first + second, but written as a comparison it would become a slow carry chain.
  function automatic logic outlasts(logic [2:0] count, logic first, logic second);
    if (first && second) return count[2] || &count[1:0];
    return first || second ? |count[2:1] : |count;
  endfunction

  // From cp_stream_crossing's pop_i to its data_o. Splitting a wide word takes one more clock.
  function automatic int crossing_clocks(int in_bits, int out_bits);
    return in_bits > out_bits ? ReadClocks + 1 : ReadClocks;
  endfunction
endpackage
