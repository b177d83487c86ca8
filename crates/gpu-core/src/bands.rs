use std::ops::Range;

use crate::Error;

/// A run of rows that is processed in one piece.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Band {
    /// The rows that the band writes.
    pub rows: Range<u32>,
    /// The rows that it reads: its own and the halo, as far as they lie in the image.
    pub source_rows: Range<u32>,
}

/// Splits `height` rows into bands of about equal size that each read at most `max_rows` rows.
///
/// A band reads `halo` rows beyond its own on either side, and starts on a multiple of `period`,
/// which keeps the phase of a repeating pattern or a tile grid.
///
/// ```
/// let bands = twinpass_gpu_core::bands(100, 60, 4, 2)?;
/// assert_eq!((bands[1].rows.clone(), bands[1].source_rows.clone()), (50..100, 46..100));
/// # Ok::<(), twinpass_gpu_core::Error>(())
/// ```
pub fn bands(height: u32, max_rows: u32, halo: u32, period: u32) -> Result<Vec<Band>, Error> {
    let period = period.max(1);
    let step = if height <= max_rows {
        height.max(1)
    } else {
        let most = max_rows.saturating_sub(halo.saturating_mul(2)) / period * period;
        if most == 0 {
            return Err(Error::LimitExceeded {
                what: "a band with its halo",
                limit: "number of rows in one buffer",
                needed: 2 * u64::from(halo) + u64::from(period),
                allowed: max_rows.into(),
            });
        }
        height.div_ceil(height.div_ceil(most)).next_multiple_of(period)
    };
    let band = |top: u32| {
        let bottom = top.saturating_add(step).min(height);
        let source_rows = top.saturating_sub(halo)..bottom.saturating_add(halo).min(height);
        Band { rows: top..bottom, source_rows }
    };
    Ok((0..height).step_by(step as usize).map(band).collect())
}
