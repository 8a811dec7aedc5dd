// cp_block_dealer, with messages of any length whose words hold any number of blocks. Each block
// carries its own name: how many more follow it. Every lane must get the key, the mask, and then
// just the blocks that it was told of, in order.
module lanes_get_their_blocks
  import cp_hash_pkg::*;
#(
  parameter int Lanes   = 4,
  parameter int KeyLane = 0
) (
  input logic             clk_i,
  input logic             rst_i,
  input logic             start_i,
  input block_count_t     later_blocks_i,
  input logic [Lanes-1:0] present_i
);
  localparam int LaneBits = $clog2(Lanes);
  localparam word_t FirstWord = word_t'(1) << 127;  // marks that word's blocks, beside their lanes
  typedef logic [$bits(block_count_t)-LaneBits-1:0] share_t;

  block_count_t [Lanes-1:0] later_blocks_o;
  word_t [Lanes-1:0] word_i, block_o;
  logic [Lanes-1:0] push_o;

  formal_long_reset u_reset (.*);
  cp_block_dealer #(.Lanes(Lanes), .KeyLane(KeyLane)) u_dealer (.*);

  // Bit or element n of these is as things stood n clocks ago.
  logic [3:1] had_key_q, had_word_q;
  block_count_t [2:0] later_q;  // behind the next block

  logic started_q, awaits_key_q, has_key, checking;
  block_count_t told_q;

  assign has_key  = awaits_key_q && present_i[0];
  assign checking = started_q && !rst_i;

  always_comb begin
    for (int n = 0; n < Lanes; n++) begin
      if (awaits_key_q) word_i[n] = FirstWord | word_t'(n);
      else word_i[n] = word_t'({later_q[0] - block_count_t'(n)});
    end
  end

  always_ff @(posedge clk_i) begin
    started_q    <= !rst_i && (started_q || start_i);
    awaits_key_q <= rst_i || start_i || (awaits_key_q && !has_key);
    had_key_q    <= {had_key_q[2:1], has_key};
    had_word_q   <= {had_word_q[2:1], present_i[0]};
    told_q       <= later_blocks_i;
    later_q[2:1] <= later_q[1:0];
    if (start_i) later_q <= {3{later_blocks_i}};
    else if (!awaits_key_q) later_q[0] <= later_q[0] - block_count_t'($countones(present_i));
  end

  always_comb begin
    blocks_have_no_gap : assume ((present_i & (present_i + 1'b1)) == '0);
    words_follow_a_start : assume (!present_i[0] || (started_q && !start_i && !had_key_q[1]));
    first_word_has_both : assume (!has_key || present_i[KeyLane+1]);
    starts_when_empty : assume (!start_i || had_word_q == '0);
    count_is_steady : assume (!start_i || later_blocks_i == told_q);

    if (checking) begin
      knows_of_the_key : assert (u_dealer.awaits_key_q == awaits_key_q);
      follows_the_count : assert (u_dealer.next_lane_q == later_q[0][LaneBits-1:0]);
      ends_a_message : cover (gen_lane[0].gets_block && gen_lane[0].share_q == '0 && push_o == '1);
    end
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    share_t share_q;  // counts down as the lane's cp_hash does
    logic gets_block;

    assign gets_block = push_o[lane] && had_key_q[3:2] == '0;

    always_ff @(posedge clk_i) begin
      share_q <= start_i ? share_t'(later_blocks_o[lane]) : share_q - share_t'(gets_block);
    end

    always_comb begin
      if (checking) begin
        if (had_key_q[3:2] != '0) begin
          gets_key_then_mask : assert (push_o[lane]
              && block_o[lane] == (FirstWord | word_t'(KeyLane)) + word_t'(had_key_q[3]));
        end
        gets_its_own_in_order : assert (!gets_block
            || block_count_t'(block_o[lane]) == {share_q, LaneBits'(lane)});
        // So once the message's count has passed 0, every lane's has too.
        misses_none : assert (share_q == share_t'((later_q[2] - block_count_t'(lane)) >> LaneBits));
      end
    end
  end
endmodule
