//! Tests of planes, bands, transfers, dispatch and faults.

#[cfg(feature = "gpu")]
mod faults;
mod planes;
#[cfg(feature = "gpu")]
mod transfers;
