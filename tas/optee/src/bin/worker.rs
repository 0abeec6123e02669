//! The worker TA.

#![no_std]
#![no_main]

// The heap holds a request, a reply, the leased keys and an Ed25519 message. The stack is the keys
// TA's, for the same arithmetic.
teasel_ta_optee::trusted_application!(Worker, WorkerTa, heap_kib: 160, stack_kib: 96);
