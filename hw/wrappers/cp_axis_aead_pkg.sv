// What the parts of cp_axis_aead share.
//
// A message goes through it as a row of slots. Each slot gets one word of key stream, whether it
// needs one or not, so that the two stay in step. A place for a key is always called a key slot.
package cp_axis_aead_pkg;
  typedef enum logic [2:0] {
    RolePadding,  // fills a block of key stream, or stands for a beat with no bytes
    RoleHashKey,  // its key stream is the hash's key
    RoleMask,     // its key stream is added to the hash, to make the tag
    RoleAad,
    RoleText,
    RoleLengths,  // the last block that is hashed
    RoleTag       // the last beat to go out. When opening, its data is the tag that came
  } role_e;

  typedef struct packed {
    role_e               role;
    logic                opening;
    cp_axis_pkg::fault_e fault;
    logic [4:0]          bytes;  // of its data
  } slot_t;

  // Where a message's key is. It is all zeros in a wrapper with one key.
  typedef struct packed {
    logic                   goes_past;  // its key is refused, so it does not enter the cipher
    cp_axis_pkg::key_slot_t key_slot;
  } keying_t;
endpackage
