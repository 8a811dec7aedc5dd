// cp_sector_tweaks with a core of any latency and a reader who may stall, for a job of any size.
// The core is given each sector's number once and in order, and the FIFO holds all that it makes.
// counter_adds proves that the number grows by one at each step, so only the steps are counted.
module sectors_get_their_numbers
  import cp_engine_pkg::*;
  import cp_mode_pkg::*;
(
  input logic    clk_i,
  input logic    rst_i,
  input logic    start_i,
  input size_t   size_i,
  input sector_t sector_i,
  input logic    counts_chunks_i,
  input logic    pop_i
);
  localparam cp_traits_pkg::traits_t Traits = cp_cipher_pkg::traits(3'b001, 1'b1, 1, 0, 1, 4'b1000);

  logic valid_o;

  formal_long_reset u_reset (.*);
  /* verilator lint_off PINCONNECTEMPTY */
  cp_sector_tweaks #(.Traits(Traits)) u_sectors (
    .*, .core_rst_i(rst_i), .key_load_i(1'b0), .key_size_i('0), .key_i('0), .iv_i('0), .tweak_o(),
    .key_slot_i('0), .slot_i('0)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  // The job, and how far it has come.
  logic [29:0] chunks, chunks_q, walked_q, offered_q, steps_q, left, begun;
  logic [5:0] in_core_q, stored;
  logic [1:0] shift_q;  // a sector is 2 to this power chunks
  logic counts_chunks_q, accepted, waiting, offering, stepping, starts_sector, busy;
  size_t size_q;
  sector_t sector_q;

  assign {stepping, offering, waiting} = u_sectors.state_q;
  assign accepted      = offering && u_sectors.core_ready;
  assign chunks        = (30'(size_i.whole) + 30'(size_i.partial) + 30'd7) >> 3;
  assign begun         = (walked_q + (30'd1 << shift_q) - 30'd1) >> shift_q;
  assign starts_sector = walked_q == walked_q >> shift_q << shift_q;
  assign stored        = u_sectors.u_tweaks.write - u_sectors.u_tweaks.read;
  assign busy          = u_sectors.u_words.loaded_q != '0 || u_sectors.more;

  always_ff @(posedge clk_i) begin
    {size_q, sector_q} <= {size_i, sector_i};
    in_core_q <= rst_i ? '0 : in_core_q + 6'(accepted) - 6'(u_sectors.made);
    if (rst_i || start_i) begin
      chunks_q        <= rst_i ? '0 : sector_i == '0 ? 30'(chunks != '0) : chunks;
      shift_q         <= {sector_i[3] || sector_i[2], sector_i[3] || sector_i[1]};
      counts_chunks_q <= counts_chunks_i;
      {walked_q, offered_q, steps_q} <= '0;
    end else begin
      walked_q  <= walked_q + 30'(stepping);
      offered_q <= offered_q + 30'(accepted);
      steps_q   <= steps_q + 30'(u_sectors.u_number.step_i);
    end
  end

  formal_countdown #(.Width(UnitBits)) u_left (
    .clk_i, .checking_i(!rst_i), .load_i(start_i), .size_i(u_sectors.chunks_q), .step_i(stepping),
    .left_o(left), .done_i(u_sectors.u_words.done_o), .more_i(u_sectors.more),
    .loaded_i(u_sectors.u_words.loaded_q),
    .upper_i({u_sectors.u_words.high_q, u_sectors.u_words.middle_q}),
    .low_i(u_sectors.u_words.low_q), .stepped_i(u_sectors.u_words.stepped_q),
    .borrows_i({u_sectors.u_words.middle_borrow_q, u_sectors.u_words.low_borrow_q})
  );

  always_comb begin
    sector_is_legal : assume ($countones(sector_i) <= 1);
    job_comes_settled : assume (!start_i || {size_i, sector_i} == {size_q, sector_q});
    last_job_is_over : assume (!start_i || (!rst_i && !busy && in_core_q == '0 && stored == '0));
    results_need_blocks : assume (!u_sectors.made || in_core_q != '0);

    if (!rst_i) begin
      fifo_never_overflows : assert (int'(in_core_q) + int'(stored) <= 32);
      gives_only_what_was_made : assert (!valid_o || stored != '0);
      if (offering) begin
        offers_only_a_sector : assert (starts_sector && walked_q < chunks_q);
        offers_its_number : assert (steps_q == (counts_chunks_q ? walked_q : offered_q));
      end
      each_sector_once : assert (offered_q == begun + 30'(stepping && starts_sector));
      ends_with_the_job : assert (busy || (waiting && walked_q == chunks_q));
      second_sector : cover (accepted && walked_q == 30'd2 && offered_q == 30'd1 && valid_o);

      // Lemmas.
      one_step : assert ($countones(u_sectors.state_q) == 1);
      unread_is_right : assert (u_sectors.unread_q == in_core_q + stored);
      offer_has_room : assert (!offering || !u_sectors.full);
      job_is_not_too_long : assert (chunks_q <= 30'd1 << 23 && walked_q <= chunks_q);
      counts_off_chunks : assert (!busy || start_i || left == chunks_q - walked_q);
      knows_its_place : assert (u_sectors.chunk_q == walked_q[2:0]
          && u_sectors.starts_sector_q == starts_sector);
      knows_the_job : assert (u_sectors.counts_chunks_q == counts_chunks_q
          && u_sectors.last_chunk_q == ~(3'b111 << shift_q));
      counts_steps : assert (steps_q == (counts_chunks_q ? walked_q : walked_q >> shift_q));
    end
  end
endmodule
