// What an engine that authenticates is told besides the job, and what it answers for each job.
// Byte n of a tag is bits [8n+7:8n].
package cp_message_pkg;
  typedef struct packed {
    // A job that uses these two is blank, unless its design has the trait nonces_and_tags.
    logic         counter_block;  // the job's IV is the whole of GCM's first counter block
    logic [3:0]   tag_bytes;      // 0 for all 16
    logic         opening;        // else sealing
    logic [30:0]  aad_bytes;
    logic [31:0]  bytes;
    logic [127:0] tag;            // the one that an opened message must have
  } message_t;

  typedef struct packed {
    logic         forged;
    logic [127:0] tag;  // zeros if the message is forged, or the job is not authenticated
  } verdict_t;
endpackage
