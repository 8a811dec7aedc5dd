// cp_aes_gcm_core, sealing messages of one length with no stalls. Each message's ciphertext and tag
// are gathered in registers of their own, so that a proof can ask what they depend on.
module gcm_messages_stay_apart
  import cp_engine_pkg::*;
#(
  parameter  int Lanes    = 1,
  parameter  int Slots    = 3,
  parameter  int Messages = 5,
  localparam int Width    = 128 * Lanes
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             job_valid_i,
  input  logic [4:0]       slot_i,
  input  logic [255:0]     key_i,
  input  logic [127:0]     iv_i,
  input  logic [Width-1:0] in_data_i,
  output logic             erasing_o,     // a proof waits for each of these three to fall
  output logic             untaken_o,
  output logic             unfinished_o,
  output logic             any_result_o   // keeps the registers from being left out as unused
);
  localparam int Bytes = 320 * Lanes;  // enough for every power of H, and a second lap of the sums

  job_t job_i;
  cp_message_pkg::message_t message_i;
  cp_message_pkg::verdict_t verdict_o;
  logic erased_o, job_take_o, out_valid_o, verdict_valid_o, verdict_release_i;
  logic [Width-1:0] out_data_o;

  always_comb begin
    {job_i, message_i}   = '0;
    job_i.authenticated  = 1'b1;
    job_i.size.whole     = 26'(Bytes / 64);
    job_i.iv             = iv_i;
    job_i.slot           = '{named: 1'b1, number: slot_i};
    job_i.key.bits       = key_i;
    message_i.aad_bytes  = 31'd13;
    message_i.bytes      = Bytes;
  end

  /* verilator lint_off PINCONNECTEMPTY */
  cp_aes_gcm_core #(
    .KeySizes(3'b001), .Unroll(10), .Stages(1), .Lanes(Lanes), .Slots(Slots)
  ) u_core (
    .*, .in_valid_i(1'b1), .out_pop_i(1'b1), .verdict_take_i(verdict_valid_o), .in_pop_o(),
    .measured_latency_o()
  );
  /* verilator lint_on PINCONNECTEMPTY */

  logic has_word;
  logic [Messages:0] turn_q;  // one-hot: the message whose results are coming
  logic [Messages-1:0] any;

  cp_delay #(.Clocks(ResultClocks)) u_word (.clk_i, .d_i(out_valid_o), .q_o(has_word));

  always_ff @(posedge clk_i) begin
    verdict_release_i <= verdict_valid_o;
    if (rst_i) turn_q <= 1;
    else if (verdict_valid_o) turn_q <= turn_q << 1;
  end

  for (genvar n = 0; n < Messages; n++) begin : gen_message
    logic text_q, tag_q;

    always_ff @(posedge clk_i) begin
      if (rst_i) begin
        {text_q, tag_q} <= '0;
      end else if (turn_q[n]) begin
        if (has_word) text_q <= ^{text_q, out_data_o};
        if (verdict_valid_o) tag_q <= ^verdict_o;
      end
    end
    assign any[n] = text_q || tag_q;
  end

  assign erasing_o    = !erased_o;
  assign untaken_o    = !job_take_o;
  assign unfinished_o = !turn_q[Messages];
  assign any_result_o = |any;
endmodule
