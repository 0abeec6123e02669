//! The leases TA.

#![no_std]
#![no_main]

// The heap holds a request, a reply, the list and a session for each worker.
teasel_ta_optee::trusted_application!(Leases, LeasesTa, heap_kib: 64, stack_kib: 8);
