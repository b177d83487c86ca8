//! Encoding bands of rows on all cores, and writing them in order.

use std::ops::Range;

use rayon::prelude::*;

use crate::Error;

/// Bands in a wave, for each thread.
const BANDS_PER_THREAD: usize = 8;

/// Encodes each band of `band_rows` rows, and hands the results to `emit` from the top down.
/// A wave is emitted while the next is encoded, so memory does not grow with the picture.
pub(super) fn in_bands<T: Send>(
    height: u32,
    band_rows: u32,
    encode: impl Fn(Range<u32>) -> T + Sync,
    mut emit: impl FnMut(T) -> Result<(), Error>,
) -> Result<(), Error> {
    let tops: Vec<u32> = (0..height).step_by(band_rows as usize).collect();
    let encode = |&top: &u32| encode(top..height.min(top + band_rows));
    let mut next = Vec::new();
    for wave in tops.chunks(BANDS_PER_THREAD * rayon::current_num_threads()) {
        let ready = std::mem::take(&mut next);
        if ready.is_empty() {
            next = wave.par_iter().with_max_len(1).map(encode).collect();
            continue;
        }
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = wave.par_iter().with_max_len(1).map(encode).collect());
            ready.into_iter().try_for_each(&mut emit)
        })?;
    }
    next.into_iter().try_for_each(emit)
}

/// Rows in a band of about 256 KiB: enough that restarting a compressor costs little.
pub(super) fn band_rows(row_bytes: usize) -> u32 {
    (256usize << 10).div_ceil(row_bytes) as u32
}

/// Turns 16-bit samples from the machine's byte order to big-endian.
pub(super) fn to_big_endian(bytes: &mut [u8]) {
    let pairs = bytes.as_chunks_mut().0.iter_mut();
    pairs.for_each(|pair| *pair = u16::from_ne_bytes(*pair).to_be_bytes());
}
