//! The canvas on which a GIF or an animated PNG draws its frames.

use crate::Error;
use crate::samples::{Code, allocate};

/// What becomes of a patch's area before the next frame is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Disposal {
    Keep,
    Clear,
    Restore,
}

/// The part of the canvas that one frame changes.
pub(super) struct Patch<'a, T> {
    pub(super) left: usize,
    pub(super) top: usize,
    pub(super) width: usize,
    pub(super) pixels: &'a [[T; 4]],
    /// Whether it is drawn over the canvas, rather than in its place.
    pub(super) blends: bool,
    pub(super) disposal: Disposal,
}

/// What the next frame is drawn on. It starts transparent.
#[derive(Default)]
pub(super) struct Canvas<T> {
    samples: Vec<T>,
}

impl<T: Code> Canvas<T> {
    /// The RGBA samples of the frame that `patch` makes. What lies outside the canvas is dropped.
    pub(super) fn draw(
        &mut self,
        width: u32,
        height: u32,
        patch: &Patch<'_, T>,
    ) -> Result<Vec<T>, Error> {
        if self.samples.is_empty() {
            self.samples = allocate(width, height, 4)?;
        }
        let mut frame = allocate(width, height, 4)?;
        frame.copy_from_slice(&self.samples);
        let width = width as usize;
        let columns = patch.left.min(width)..(patch.left + patch.width).min(width);
        let rows = (frame.as_chunks_mut().0.chunks_mut(width))
            .zip(self.samples.as_chunks_mut().0.chunks_mut(width))
            .skip(patch.top);
        for ((shown, kept), source) in rows.zip(patch.pixels.chunks(patch.width.max(1))) {
            let (shown, kept) = (&mut shown[columns.clone()], &mut kept[columns.clone()]);
            for (below, &above) in shown.iter_mut().zip(source) {
                *below = if patch.blends { over(above, *below) } else { above };
            }
            match patch.disposal {
                Disposal::Keep => kept.copy_from_slice(shown),
                Disposal::Clear => kept.fill([T::zeroed(); 4]),
                Disposal::Restore => {}
            }
        }
        Ok(frame)
    }
}

fn over<T: Code>(above: [T; 4], below: [T; 4]) -> [T; 4] {
    if above[3] == T::FULL {
        return above;
    }
    if above[3] == T::zeroed() {
        return below;
    }
    let (above, below): ([f32; 4], [f32; 4]) = (above.map(T::into), below.map(T::into));
    let through = below[3] * (1.0 - above[3] / T::FULL.into());
    let alpha = above[3] + through;
    let mix = |c: usize| (above[c] * above[3] + below[c] * through) / alpha;
    [mix(0), mix(1), mix(2), alpha].map(T::from_f32)
}
