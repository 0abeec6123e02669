//! The lattice TA.

#![no_std]
#![no_main]

// The heap holds a request, a reply, a message and eight expanded keys. Signing the representative
// of a long message with ML-DSA-87 needs the most stack.
teasel_ta_optee::trusted_application!(Lattice, LatticeTa, heap_kib: 256, stack_kib: 624);
