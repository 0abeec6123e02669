//! The keys TA.

#![no_std]
#![no_main]

// The heap holds the index of a full store, the caches of records and of openings, and one shard
// being rewritten. The search for a prime of 2,048 bits needs the most stack.
teasel_ta_optee::trusted_application!(Keys, KeysTa, heap_kib: 1920, stack_kib: 96);
