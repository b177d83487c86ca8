//! The memory of the CPU's surfaces. Fresh pages cost more than a blur of them does.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The most idle buffers that are kept.
const MAX_IDLE: usize = 64;
/// Shorter buffers, in floats, are left to the allocator, which reuses them well.
const MIN_POOLED: usize = 1 << 13;
/// The floats in a cache line.
const LINE: usize = 16;

#[derive(Default)]
pub(crate) struct Pool(Mutex<Vec<Vec<f32>>>);

/// Floats that start on a cache line, and hold whatever bits they last did. They go back to their pool when dropped.
pub(crate) struct Floats<'a> {
    pool: &'a Pool,
    buffer: Vec<f32>,
    start: usize,
    len: usize,
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Vec<f32>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn take(&self, len: usize) -> Floats<'_> {
        let wanted = len + LINE;
        let buffer = if len < MIN_POOLED {
            vec![0.0; wanted]
        } else {
            // Pages cost nothing until they are touched, so there is room for a larger surface later.
            self.reuse(wanted).unwrap_or_else(|| vec![0.0; wanted.next_power_of_two()])
        };
        let start = buffer.as_ptr().align_offset(size_of::<[f32; LINE]>()).min(LINE);
        Floats { pool: self, buffer, start, len }
    }

    /// The shortest idle buffer that is long enough. If there is none, one is freed, so that the pool does not grow.
    fn reuse(&self, len: usize) -> Option<Vec<f32>> {
        let mut idle = self.idle();
        let fitting = (0..idle.len()).filter(|&at| idle[at].len() >= len);
        let Some(best) = fitting.min_by_key(|&at| idle[at].len()) else {
            idle.pop();
            return None;
        };
        Some(idle.swap_remove(best))
    }
}

impl Drop for Floats<'_> {
    fn drop(&mut self) {
        if self.len >= MIN_POOLED {
            let mut idle = self.pool.idle();
            if idle.len() < MAX_IDLE {
                idle.push(std::mem::take(&mut self.buffer));
            }
        }
    }
}

impl Deref for Floats<'_> {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.buffer[self.start..][..self.len]
    }
}

impl DerefMut for Floats<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.start..][..self.len]
    }
}
