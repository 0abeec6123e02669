//! What only the host can test: reboots, power cuts, memory dumps, and the board's own tools.
//!
//! The ignored tests build another firmware or boot often. `cargo xtask soak` runs them.

mod accidents;
mod addresses;
mod backup;
mod configuration;
mod confinement;
mod damage;
mod examples;
mod firmware;
mod fixture;
mod fleet;
mod loading;
mod mounts;
mod own_ta;
mod power_cuts;
mod production;
mod reset;
mod restore;
mod run;
mod ta_arithmetic;
