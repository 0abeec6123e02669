//! The vault TA.

#![no_std]
#![no_main]

// The heap holds the index of a full store, the cache, a value and the largest shard. With
// arithmetic in the TAs, X25519 wipes 40 KiB of stack.
teasel_ta_optee::trusted_application!(Vault, VaultTa, heap_kib: 2048, stack_kib: 64);
