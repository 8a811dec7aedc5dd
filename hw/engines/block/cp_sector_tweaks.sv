// The first tweak of each of an XTS job's sectors: the sector's number, enciphered under the second
// key. A small folded core of the same cipher makes them ahead of need, into a FIFO.
//
// It walks the job in chunks, which are the smallest sectors. So it makes exactly as many tweaks as
// the job needs, and the sector's number can count either sectors or chunks.
//
// Bit order: byte n of the IV and of a tweak is bits [8n+7:8n]. The number is little-endian.
// Timing: the job is steady from two clocks before start_i until a clock after it. A sector takes
// three clocks if the core is ready, and each further chunk two. The last three ports are the
// reading side of a cp_fifo.
module cp_sector_tweaks
  import cp_engine_pkg::*;
  import cp_mode_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter traits_t Traits = '0  // of the engine, and not of this core
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         core_rst_i,
  input  logic         key_load_i,
  input  logic [1:0]   key_size_i,
  input  logic [255:0] key_i,
  input  logic [4:0]   key_slot_i,
  input  logic [4:0]   slot_i,  // the job's, from the clock after start_i

  input  logic         start_i,
  input  size_t        size_i,
  input  sector_t      sector_i,
  input  logic         counts_chunks_i,
  input  logic [127:0] iv_i,

  output logic         valid_o,
  input  logic         pop_i,
  output logic [127:0] tweak_o
);
  localparam int Depth = cp_prim_pkg::BankWords;
  localparam int ChunkUnitBits = $clog2(8 * ChunkBytes / UnitBits);

  // What happens to the next chunk. state_q has one bit for each of these.
  typedef enum logic [1:0] {
    Wait,   // for a chunk, and if it starts a sector, for room in the FIFO
    Offer,  // the core is given the sector's number
    Step    // the chunk is counted off
  } state_e;
  typedef logic [Step:0] states_t;

  states_t state_d, state_q;
  logic more, core_ready, starts_sector_q, full, may_offer;

  function automatic states_t move(state_e from, state_e to, logic condition);
    return states_t'(state_q[from] && condition) << to;
  endfunction

  assign may_offer = starts_sector_q && !full;

  always_comb begin
    state_d = move(Wait,  Wait,  !more || (starts_sector_q && full))
            | move(Wait,  Offer, more && may_offer)
            | move(Wait,  Step,  more && !starts_sector_q)
            | move(Offer, Offer, !core_ready)
            | move(Offer, Step,  core_ready)
            | move(Step,  Wait,  1'b1);
  end

  size_t chunks_q;  // a job that has no sectors counts as one chunk
  chunk_t chunk_q, last_chunk_q;
  logic counts_chunks_q, ends_sector_q;
  logic [$clog2(Depth):0] unread_q;  // tweaks in the core or in the FIFO

  assign full = unread_q[$clog2(Depth)];

  always_ff @(posedge clk_i) begin
    chunks_q.whole   <= sector_i == '0 ? '0 : size_i.whole >> ChunkUnitBits;
    chunks_q.partial <= sector_i == '0 ? size_i != '0 : size_i[ChunkUnitBits:0] != '0;
    ends_sector_q    <= (chunk_q & last_chunk_q) == last_chunk_q;

    if (rst_i || start_i) begin
      counts_chunks_q <= counts_chunks_i;
      last_chunk_q    <= last_chunk(sector_i);
      chunk_q         <= '0;
      starts_sector_q <= 1'b1;
    end else if (state_q[Step]) begin
      chunk_q         <= chunk_q + 1'b1;
      starts_sector_q <= ends_sector_q;
    end

    if (rst_i) begin
      state_q  <= states_t'(1) << Wait;
      unread_q <= '0;
    end else begin
      state_q  <= state_d;
      unread_q <= unread_q + $bits(unread_q)'(state_q[Offer] && core_ready)
                           - $bits(unread_q)'(pop_i && valid_o);
    end
  end

  logic made;
  logic [127:0] number, tweak;

  /* verilator lint_off PINCONNECTEMPTY */
  cp_countdown #(.Width(UnitBits)) u_words (
    .clk_i, .rst_i, .load_i(start_i), .size_i(chunks_q), .step_i(state_q[Step]), .more_o(more),
    .done_o()
  );
  cp_counter #(.Width(128)) u_number (
    .clk_i, .load_i(rst_i || start_i), .value_i(iv_i),
    .step_i(state_q[Step] && (counts_chunks_q || ends_sector_q)), .count_o(number)
  );
  cp_cipher_select #(.Traits(tweak_traits(Traits))) u_cipher (
    .clk_i, .rst_i(core_rst_i), .key_load_i, .key_i, .key_size_i, .decrypt_i(1'b0), .key_ready_o(),
    .valid_i(state_q[Offer]), .ready_o(core_ready), .block_i(number),
    .valid_o(made), .block_o(tweak), .key_slot_i, .slot_i
  );
  cp_fifo #(.Width(128), .Depth(Depth)) u_tweaks (
    .clk_i, .rst_i, .room_o(), .push_i(made), .data_i(tweak), .valid_o, .pop_i, .data_o(tweak_o)
  );
  /* verilator lint_on PINCONNECTEMPTY */

`ifndef SYNTHESIS
  logic checking;
  cp_after_reset u_checking (.clk_i, .rst_i, .checking_o(checking));

  always_ff @(posedge clk_i) begin
    if (checking) begin
      one_state : assert ($countones(state_q) == 1);
      starts_only_when_idle : assert (!start_i || (state_q[Wait] && unread_q == '0));
      key_loads_with_no_block_in_flight : assert (
          Traits.slots > 1 || !key_load_i || unread_q == '0);
    end
  end
`endif
endmodule
