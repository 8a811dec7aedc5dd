// cp_axis_aead neither loses a slot nor makes one, and none of its FIFOs runs over or under. Its
// cipher is any that answers only what it was asked, however late. axis_slots_follow_beats and
// axis_hash_keeps_blocks prove the rest. The erasure is as in axis_cipher_keeps_beats.
`define DUT u_wrapper.gen_wrapper
module axis_aead_keeps_slots
  import cp_axis_pkg::*;
#(
  parameter int Cipher   = 7,
  parameter int KeySizes = 1,
  parameter int Unroll   = 10,
  parameter int Stages   = 1
) (
  input logic         aclk,
  input logic         s_key_tvalid,
  input logic [255:0] s_key_tdata,
  input logic [7:0]   s_key_tuser,
  input logic         s_axis_tvalid,
  input logic [127:0] s_axis_tdata,
  input logic [15:0]  s_axis_tkeep,
  input logic         s_axis_tlast,
  input logic [98:0]  s_axis_tuser,
  input logic         m_axis_tready
);
  localparam bit IsGcm = Cipher == cp_axis_ciphers_pkg::AesGcm;
  localparam int Credits = credits(cp_axis_ciphers_pkg::facts(Cipher, 0), Unroll, Stages);
  localparam int OutletDepth = IsGcm ? 128 : Unroll > 1 ? 256 : 32;
  typedef logic [$clog2(Credits):0] count_t;
  typedef logic [$clog2(OutletDepth):0] out_pointer_t;

  logic erasing_o, m_axis_tvalid, runs;

  /* verilator lint_off PINCONNECTEMPTY */
  cp_axis_aead #(.Cipher(Cipher), .KeySizes(KeySizes), .Unroll(Unroll), .Stages(Stages)) u_wrapper (
    .aresetn(1'b1), .s_key_tready(), .s_axis_tready(), .m_axis_tdata(), .m_axis_tkeep(),
    .m_axis_tlast(), .m_axis_tuser(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */
  formal_long_reset u_reset (.clk_i(aclk), .rst_i(erasing_o));
  assign runs = !erasing_o;

  // From the slots to the mixer's output. Each slot waits there for one word of key stream.
  count_t slots, awaited, in_core_q, in_steps;
  logic asked;

  assign slots   = `DUT.u_mixer.u_slots.u_fifo.write - `DUT.u_mixer.u_slots.u_fifo.read;
  assign awaited = `DUT.u_mixer.u_slots.u_fifo.write - `DUT.u_mixer.u_stream.u_fifo.write;

  if (IsGcm) begin : gen_aes
    assign {asked, in_steps} = {`DUT.slot_valid, count_t'(0)};
  end else begin : gen_chacha20
    `define STREAM `DUT.gen_chacha20.u_cipher.gen_ring
    logic [4:0] stored;

    assign asked    = `STREAM.waiting && `STREAM.ready;
    assign stored   = `STREAM.u_steps.write - `STREAM.u_steps.read;
    assign in_steps = count_t'(stored) + count_t'(`STREAM.waiting);
    always_comb if (runs) steps_fit : assert (stored <= 16);
  end

  // From there to the port, stage by stage.
  out_pointer_t queued;
  logic [4:0] in_skid, sent_q;
  logic [1:0] leaving_q;
  logic went, tag_waits_q;

  assign went    = m_axis_tvalid && m_axis_tready;
  assign queued  = `DUT.u_outlet.u_queue.u_fifo.write - `DUT.u_outlet.u_queue.u_fifo.read;
  assign in_skid = `DUT.u_outlet.u_skid.write - `DUT.u_outlet.u_skid.read;

  always_ff @(posedge aclk) begin
    tag_waits_q <= `DUT.tag_valid && !`DUT.tag_take;
    if (runs) begin
      in_core_q <= in_core_q + count_t'(asked) - count_t'(`DUT.stream_valid);
      leaving_q <= leaving_q + 2'(`DUT.u_outlet.stored && `DUT.u_outlet.skid_room)
                 - 2'(`DUT.u_outlet.u_skid.push_i);
      sent_q    <= sent_q + 5'(went);
    end else begin
      {in_core_q, leaving_q, sent_q} <= '0;
    end
  end

  always_comb begin
    answers_need_questions : assume (!`DUT.stream_valid || in_core_q != '0);
    if (runs) begin
      slots_fit : assert (int'(slots) <= Credits && awaited <= slots && in_core_q <= awaited);
      each_slot_awaits_one_word : assert (awaited == in_steps + in_core_q);
      slots_leave_with_their_words : assert (
          `DUT.u_mixer.u_slots.u_fifo.read == `DUT.u_mixer.u_stream.u_fifo.read);
      outlet_fits : assert (int'(queued) <= OutletDepth && in_skid <= 16);
      each_beat_leaves : assert (
          int'(leaving_q) == $countones(`DUT.u_outlet.u_popped.gen_line.line_q));
      each_beat_is_sent_once : assert (`DUT.u_outlet.u_skid.read
          == sent_q + 5'(`DUT.u_outlet.waiting) + 5'(m_axis_tvalid));
      last_beat_takes_one_tag : assert (!`DUT.tag_take || tag_waits_q);
      sends_a_beat : cover (went && slots != '0);
    end
  end
endmodule
