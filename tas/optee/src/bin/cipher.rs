//! The cipher TA.

#![no_std]
#![no_main]

// The heap holds a request, a reply, a session's streams and one reply's random bytes.
teasel_ta_optee::trusted_application!(Cipher, CipherTa, heap_kib: 48, stack_kib: 12);
