//! Room for recursion. usvg recurses once for each level of a document, and a caller's thread may have only 1 MiB.

use crate::Error;

/// Stack that one level takes at most, in usvg or here. Unoptimised builds come nearest.
const BYTES_PER_LEVEL: usize = 16 << 10;

/// Levels that run on the caller's stack. Nearly all real documents have fewer.
const INLINE_DEPTH: usize = 48;

/// Runs `job` on a stack that holds `depth` levels.
pub(super) fn with_depth<T: Send>(
    depth: usize,
    job: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    if depth <= INLINE_DEPTH || cfg!(target_family = "wasm") {
        return job();
    }
    // A pool, not a bare thread: patterns render through rayon, and would wait for ever on a pool
    // whose threads are all blocked here.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .stack_size((2 << 20) + depth * BYTES_PER_LEVEL)
        .build();
    let reason = |error| {
        format!("it nests {depth} levels deep, and no stack could be had for that: {error}")
    };
    pool.map_err(|error| Error::Svg { reason: reason(error) })?.install(job)
}
