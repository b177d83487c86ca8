//! Seeds, devices and layout checks for the workspace's own tests. Not part of the stable API.

#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
mod devices;
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
mod layout;

#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
pub use {devices::*, layout::*};

use proptest::test_runner::{Config, RngSeed};

/// A proptest configuration with `cases` cases and a fixed seed.
///
/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override them, for a longer hunt.
pub fn seeded(cases: u32) -> Config {
    let config = Config::default();
    let is_set = |name| std::env::var_os(name).is_some();
    Config {
        cases: if is_set("PROPTEST_CASES") { config.cases } else { cases },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { config.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        max_shrink_time: 10_000,
        ..config
    }
}
