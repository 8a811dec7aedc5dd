// AXI-Stream's rules on either wrapper's ports, whatever its cipher does and whatever it is given.
// A reset may come at any time, and be as short as one clock. The macro WRAPPER is the module with
// its parameters.
module axis_ports_keep_rules #(
  parameter int Width       = 128,
  parameter int KeyUserBits = 12,
  parameter int UserBits    = 128,
  parameter int OutUserBits = 4
) (
  input logic                   aclk,
  input logic                   aresetn,
  input logic                   s_key_tvalid,
  input logic [255:0]           s_key_tdata,
  input logic [KeyUserBits-1:0] s_key_tuser,
  input logic                   s_axis_tvalid,
  input logic [Width-1:0]       s_axis_tdata,
  input logic [Width/8-1:0]     s_axis_tkeep,
  input logic                   s_axis_tlast,
  input logic [UserBits-1:0]    s_axis_tuser,
  input logic                   m_axis_tready
);
  logic erasing_o, s_key_tready, s_axis_tready, m_axis_tvalid, m_axis_tlast, was_reset;
  logic [Width-1:0] m_axis_tdata;
  logic [Width/8-1:0] m_axis_tkeep;
  logic [OutUserBits-1:0] m_axis_tuser;

  `WRAPPER u_wrapper (.*);
  formal_reset u_reset (.clk_i(aclk), .rst_i(!aresetn), .was_reset_o(was_reset));
  formal_channel #(.Width(Width + Width / 8 + 1 + OutUserBits)) u_output (
    .clk_i(aclk), .rst_i(!aresetn), .valid_i(m_axis_tvalid), .ready_i(m_axis_tready),
    .data_i({m_axis_tdata, m_axis_tkeep, m_axis_tlast, m_axis_tuser})
  );

  logic [16:1] reset_q;  // bit n: aresetn was low n clocks ago
  logic was_erasing_q;

  always_ff @(posedge aclk) {reset_q, was_erasing_q} <= {reset_q[15:1], !aresetn, erasing_o};

  always_comb begin
    no_valid_in_reset : assert (aresetn || !m_axis_tvalid);
    if (was_reset) begin
      // The other proofs start from these two.
      erasure_is_long : assert (reset_q == '0 || erasing_o);
      only_a_reset_erases : assert (!erasing_o || was_erasing_q || reset_q[1]);

      nothing_moves_in_erasure : assert (
          !erasing_o || !(m_axis_tvalid || s_axis_tready || s_key_tready));
    end
  end
endmodule
