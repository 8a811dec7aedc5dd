// A core with one key has no ports for its slots, so these lead nowhere.

reg [4:0] key_slot_i, slot_i;
