// The 48 subkeys of Triple DES in the order of use, and then one of zeros. Key byte n is
// key_i[8n+7:8n]; subkeys are in the bit order of cp_3des_math_pkg.
//
// Each DES takes 29 clocks: its key is fetched into C and D, which then rotate by one place a clock
// until they have made a whole turn. A subkey is taken at the 16 places that the standard's shifts
// add up to. Rotating by one place only keeps C and D behind a single LUT.
//
// Timing: load_i samples the inputs and starts again. subkey_o is the next subkey in each clock
// with valid_o. The zeros come 91 clocks after load_i, with last_o. starting_o follows load_i by a
// clock, and a subkey that comes with it is still the old key's.
module cp_3des_key_expansion
  import cp_3des_math_pkg::*;
#(
  parameter bit Decrypt = 1'b1
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             load_i,
  input  logic [2:0][63:0] key_i,
  input  logic             three_keys_i,
  input  logic             decrypt_i,
  output logic             starting_o,
  output logic             valid_o,
  output logic             follows_o,  // as valid_o, but not for the first subkey of a DES
  output logic             last_o,
  output expanded_t        subkey_o
);
  localparam logic [31:0] LeftPlaces = subkey_places(1'b1), RightPlaces = subkey_places(1'b0);

  // What is fetched next.
  typedef enum logic [1:0] {FirstDes, SecondDes, ThirdDes, Zeros} turn_e;
  turn_e turn_q;

  // The states. A fetch comes after the start, and again in the last clock of each rotation.
  logic starting_q, fetching_q, rotating_q, ending_q;

  cd_t key1_q, key2_q, key3_q, next_q, cd_q;
  logic [4:0] place_q;          // how far cd_q has rotated
  logic [28:0] subkey_ahead_q;  // bit n: cd_q gives a subkey n clocks from now
  logic first_q;                // no subkey has been taken since the fetch
  logic decrypt_q, decrypt, restart, fetch_is_next_q, next_enciphers, next_left_q, left_q;

  assign decrypt = Decrypt && decrypt_q;
  assign restart = rst_i || load_i;

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      key1_q    <= permuted_choice_1(swap_bytes(key_i[0]));
      key2_q    <= permuted_choice_1(swap_bytes(key_i[1]));
      key3_q    <= permuted_choice_1(swap_bytes(three_keys_i ? key_i[2] : key_i[0]));
      decrypt_q <= decrypt_i;
    end

    case (turn_q)
      FirstDes:  next_q <= decrypt ? key3_q : key1_q;
      SecondDes: next_q <= key2_q;
      ThirdDes:  next_q <= decrypt ? key1_q : key3_q;
      default:   next_q <= '0;
    endcase

    // A DES that deciphers needs its subkeys last first, so it rotates to the right.
    for (int h = 0; h < 2; h++) begin
      if (fetching_q) cd_q[h] <= next_q[h];
      else if (left_q) cd_q[h] <= {cd_q[h][26:0], cd_q[h][27]};
      else cd_q[h] <= {cd_q[h][0], cd_q[h][27:1]};
    end
    subkey_o <= permuted_choice_2(cd_q);
  end

  // Encryption is encipher, decipher, encipher, and decryption the opposite.
  assign next_enciphers = turn_q != Zeros && (turn_q == SecondDes) == decrypt;

  always_ff @(posedge clk_i) begin
    if (load_i) turn_q <= FirstDes;
    else if (fetching_q) turn_q <= turn_e'(turn_q + 1'b1);

    next_left_q <= next_enciphers;
    if (fetching_q) begin
      left_q         <= next_left_q;
      subkey_ahead_q <= 29'(next_left_q ? LeftPlaces : RightPlaces);
    end else begin
      subkey_ahead_q <= subkey_ahead_q >> 1;
    end

    // A whole turn is 28 places. The comparison and fetching_q each take a clock, hence 26.
    place_q         <= rotating_q && !fetching_q ? place_q + 1'b1 : '0;
    fetch_is_next_q <= place_q == 5'd26;

    starting_q <= !rst_i && load_i;
    fetching_q <= !restart && (starting_q || (rotating_q && fetch_is_next_q));
    rotating_q <= !restart && (fetching_q || (rotating_q && !ending_q));
    ending_q   <= fetching_q && turn_q == Zeros;

    // valid_o and load_i each have many loads, so no path leads from the one to the other.
    first_q   <= fetching_q || (first_q && !subkey_ahead_q[0]);
    valid_o   <= rotating_q && subkey_ahead_q[0];
    follows_o <= rotating_q && subkey_ahead_q[0] && !first_q;
    last_o    <= !restart && ending_q;
  end
  assign starting_o = starting_q;
endmodule
