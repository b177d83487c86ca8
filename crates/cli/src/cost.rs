//! Roughly the seconds that one core spends on the work which a GPU would take over. `auto` goes by
//! these, in the command and in Python.

/// For interpolating so many pixels. The networks' are halved, because compiling them doubles the
/// time that a GPU needs to start.
#[cfg(feature = "demosaic")]
pub fn demosaic(method: twinpass_demosaic::Method, pixels: f64) -> f64 {
    use twinpass_demosaic::Method;
    let seconds_per_megapixel = match method {
        Method::Bilinear => 0.005,
        Method::Ahd | Method::EdgeAware => 0.025,
        Method::Fast => 0.018,
        Method::Balanced => 0.04,
        _ => 0.2,
    };
    pixels / 1e6 * seconds_per_megapixel
}

/// For a picture of `size` from an SVG of `bytes`, beyond what the GPU path also spends on the host.
#[cfg(feature = "vector")]
pub fn vector([width, height]: [u32; 2], bytes: usize) -> f64 {
    const SECONDS_PER_PIXEL: f64 = 1e-9;
    const SECONDS_PER_BYTE: f64 = 1e-8;
    f64::from(width) * f64::from(height) * SECONDS_PER_PIXEL + bytes as f64 * SECONDS_PER_BYTE
}

/// For the motion blur of a frame of `size`, in which much moves by some 30 pixels.
#[cfg(feature = "dilate")]
pub fn blur([width, height]: [u32; 2]) -> f64 {
    const SECONDS_PER_PIXEL: f64 = 6e-8;
    f64::from(width) * f64::from(height) * SECONDS_PER_PIXEL
}
