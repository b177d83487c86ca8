//! Roughly the seconds that one core spends on the work which a GPU would take over. `auto` goes by
//! these, in the command and in Python.

/// For a picture of `size` from an SVG of `bytes`, beyond what the GPU path also spends on the host.
#[cfg(feature = "vector")]
pub fn vector([width, height]: [u32; 2], bytes: usize) -> f64 {
    const SECONDS_PER_PIXEL: f64 = 1e-9;
    const SECONDS_PER_BYTE: f64 = 1e-8;
    f64::from(width) * f64::from(height) * SECONDS_PER_PIXEL + bytes as f64 * SECONDS_PER_BYTE
}
