// The key schedule's copy of h, up to the MDS matrix. All four bytes of its input are the step's
// index. Its list is sbox_key_i for an S-box entry, else the even or the odd words of the key, as
// the index is even or odd. A shorter key enters at a later layer.
//
// Timing: word_o and step_o follow step_i by 25 clocks, five a layer, for every key size.
module cp_twofish_key_layers
  import cp_twofish_math_pkg::*;
#(
  parameter int ListWords = 4  // of the largest key size built
) (
  input  logic                         clk_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [1:0]                   key_size_i,  // unused with 128-bit keys alone
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [2*ListWords-1:0][31:0] key_i,
  input  logic [ListWords-1:0][31:0]   sbox_key_i,
  input  step_t                        step_i,
  output step_t                        step_o,
  output word_t                        word_o
);
  localparam int LayerClocks = 5;

  // Element n + 1 enters layer n, and element n leaves it.
  step_t step[ListWords+2];
  word_t word[ListWords+1];

  cp_delay #(.Width($bits(step_t)), .Clocks(LayerClocks * (4 - ListWords))) u_layers_not_built (
    .clk_i, .d_i(step_i), .q_o(step[ListWords+1])
  );

  for (genvar n = 0; n <= ListWords; n++) begin : gen_layer
    word_t keyed_q;

    if (n == ListWords) begin : gen_first
      always_ff @(posedge clk_i) keyed_q <= {4{step[n+1].index}};
    end else begin : gen_next
      logic enters;
      word_t listed;
      assign enters = n >= 2 && key_size_i == 2'(n - 2);
      assign listed = step[n+1].for_sbox ? sbox_key_i[n] :
                      step[n+1].index[0] ? key_i[2*n+1] : key_i[2*n];
      always_ff @(posedge clk_i) keyed_q <= enters ? {4{step[n+1].index}} : word[n+1] ^ listed;
    end

    cp_twofish_q_layer #(.Layer(n), .CutFirst(1'b1), .CutSecond(1'b1)) u_q (
      .clk_i, .mixed_key_i('0), .word_i(keyed_q), .word_o(word[n])
    );
    cp_delay #(.Width($bits(step_t)), .Clocks(LayerClocks)) u_step (
      .clk_i, .d_i(step[n+1]), .q_o(step[n])
    );
  end

  assign step_o = step[0];
  assign word_o = word[0];
endmodule
