// A cp_header_check for each cipher of an image, and the verdict of the one that a header names.
// A header that names none of them is the first one's to refuse.
//
// Timing: cp_header_check's. With several ciphers, the outputs that they share take a clock more.
module cp_header_checks
  import cp_job_pkg::*;
  import cp_registers_pkg::*;
  import cp_traits_pkg::*;
#(
  parameter  traits_t  Traits  = '0,
  parameter  further_t Further = '0,
  localparam int       Ciphers = 1 + Further.count
) (
  input  logic                                   clk_i,
  input  header_t                                header_i,
  output logic                                   framed_o,
  output fault_e                                 fault_o,
  output job_status_e                            status_o,
  output logic                                   blank_o,
  output logic                     [Ciphers-1:0] wanted_o,  // one-hot
  output cp_engine_pkg::job_t      [Ciphers-1:0] job_o,
  output cp_block_pkg::block_job_t [Ciphers-1:0] block_job_o,
  output cp_message_pkg::message_t               message_o,
  output cp_stream_pkg::state_use_t              state_use_o
);
  typedef struct packed {
    logic        framed;
    fault_e      fault;
    job_status_e status;
    logic        blank;
  } judgement_t;

  judgement_t [Ciphers-1:0] judgements;
  judgement_t judgement;

  for (genvar n = 0; n < Ciphers; n++) begin : gen_cipher
    cp_header_check #(.Traits(nth_traits(Traits, Further, n))) u_check (
      .clk_i, .header_i, .framed_o(judgements[n].framed), .fault_o(judgements[n].fault),
      .status_o(judgements[n].status), .job_o(job_o[n]), .block_job_o(block_job_o[n])
    );
    assign judgements[n].blank = job_o[n].blank;
  end

  if (Ciphers == 1) begin : gen_one
    assign wanted_o  = 1'b1;
    assign judgement = judgements[0];
  end else begin : gen_several
    logic [Ciphers-1:1] named_q;
    judgement_t chosen;

    always_comb begin
      chosen = '0;
      for (int n = 0; n < Ciphers; n++) if (wanted_o[n]) chosen |= judgements[n];
    end

    always_ff @(posedge clk_i) begin
      for (int n = 1; n < Ciphers; n++) begin
        named_q[n] <= header_i.cipher == 8'(Further.ciphers[n-1].cipher);
      end
      wanted_o  <= {named_q, named_q == '0};
      judgement <= chosen;
    end
  end

  assign {framed_o, fault_o, status_o, blank_o} = judgement;
  assign message_o = '{
          counter_block: header_i.extension.counter_block,
          tag_bytes: header_i.extension.tag_bytes[3:0],
          opening: header_i.operation == cp_mode_pkg::OpOpen,
          aad_bytes: header_i.aad_length[30:0],
          bytes: header_i.length,
          tag: header_i.tag
      };
  // With any other number of units than none or the right one, the job is blank.
  assign state_use_o = '{
          carried: header_i.extension.state_units[0],
          resumed: header_i.extension.resume
      };
endmodule
