//! The keys TA.

#![no_std]
#![no_main]

// The heap holds the index of a full store, the cache of records and one shard being rewritten.
// The stack holds numbers of 4,096 bits.
teasel_ta_optee::trusted_application!(Keys, KeysTa, heap_kib: 1280, stack_kib: 64);
