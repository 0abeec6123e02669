//! The digest TA.

#![no_std]
#![no_main]

// The heap holds a request, a reply and a session's streams. Every client loads an instance.
teasel_ta_optee::trusted_application!(Digest, DigestTa, heap_kib: 48, stack_kib: 8);
