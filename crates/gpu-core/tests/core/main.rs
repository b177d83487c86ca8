//! Tests of planes, bands, transfers, dispatch and faults.

#[cfg(feature = "gpu")]
mod faults;
mod planes;
mod regions;
#[cfg(feature = "gpu")]
mod resources;
#[cfg(feature = "gpu")]
mod shaders;
#[cfg(feature = "gpu")]
mod transfers;
