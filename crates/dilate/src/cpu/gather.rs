//! Fetches the motion of each pixel's source.

use super::offset::{OFFSET_BITS, OWN, follow, pack, square, unpack};
use super::scan::{LANES, scan_among};
use crate::plan::Plan;
use crate::travel::travel;
use crate::{Motion, Plane, Rule};

/// What every row is made from. The planes are cropped to their viewports.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a, M> {
    pub plan: &'a Plan,
    pub taps: &'a [[i32; 2]],
    pub depth: Plane<'a, f32>,
    pub motion: Plane<'a, M>,
}

impl<M: Motion> Inputs<'_, M> {
    #[inline]
    pub(super) fn motion_at(&self, [x, y]: [u32; 2]) -> M {
        self.motion.row(y)[x as usize]
    }

    #[inline]
    pub(super) fn nearness_at(&self, [x, y]: [u32; 2]) -> f32 {
        self.plan.search.scale.nearness(self.depth.row(y)[x as usize])
    }

    /// The travel of a depth sample, or of the closest that the image has.
    #[inline]
    pub(super) fn travel_at(&self, sample: [u32; 2]) -> [i32; 2] {
        let inside = |axis: usize| sample[axis].min(self.depth.size()[axis] - 1);
        let pixel = [0, 1].map(|axis| self.plan.motion_pixel(axis, inside(axis)));
        travel(self.motion_at(pixel), self.plan.to_travel)
    }

    /// Whether the default rule has picked another pixel's unknown motion.
    #[inline]
    pub(super) fn is_spoilt(&self, motion: M, pixel: [u32; 2], source: [u32; 2]) -> bool {
        self.plan.search.rule == Rule::Default && !motion.is_known() && source != pixel
    }

    /// The source of a depth pixel among the taps whose motion is known.
    #[cold]
    pub(super) fn choose_again(&self, own: [u32; 2]) -> [u32; 2] {
        let is_known = |[x, y]: [u32; 2]| {
            self.motion_at([self.plan.motion_pixel(0, x), self.plan.motion_pixel(1, y)]).is_known()
        };
        scan_among(&self.plan.search, self.depth, self.taps, own, &is_known)
    }
}

/// Gathers where depth and motion have the same resolution.
pub(super) struct Gatherer<'a, M> {
    inputs: Inputs<'a, M>,
    /// For each packed offset, the elements from a pixel to its source, as a wrapping difference.
    steps: [usize; 1 << OFFSET_BITS],
}

impl<'a, M: Motion> Gatherer<'a, M> {
    pub(super) fn new(inputs: Inputs<'a, M>) -> Self {
        let mut steps = [0; 1 << OFFSET_BITS];
        for [dx, dy] in square(inputs.plan.search.reach()) {
            let rows = (dy as usize).wrapping_mul(inputs.motion.stride());
            steps[pack(dx, dy) as usize] = rows.wrapping_add(dx as usize);
        }
        Self { inputs, steps }
    }

    /// Writes row `y`, and corrects `offsets` where it had to choose again.
    pub(super) fn gather(&self, y: u32, offsets: &mut [u32], out: &mut [M]) {
        let Inputs { plan, motion, .. } = self.inputs;
        let (reach, size) = (plan.search.reach(), motion.size());
        let source = |x: usize, offset| follow([x as u32, y], unpack(offset), size);

        // Away from the edges, no offset needs clamping.
        let start = (reach as usize).min(out.len());
        let is_inner_row = y >= reach && y + reach < size[1];
        let inner = if is_inner_row { (out.len() - start).saturating_sub(start) } else { 0 };
        let inner = start..start + inner / LANES * LANES;
        for x in (0..inner.start).chain(inner.end..out.len()) {
            out[x] = self.inputs.motion_at(source(x, offsets[x]));
        }
        let first = y as usize * motion.stride() + inner.start;
        self.gather_inner(first, &offsets[inner.clone()], &mut out[inner]);

        if plan.search.rule != Rule::Default || out.iter().fold(true, |all, m| all & m.is_known()) {
            return;
        }
        for (x, (out, offset)) in out.iter_mut().zip(offsets).enumerate() {
            let pixel = [x as u32, y];
            if self.inputs.is_spoilt(*out, pixel, source(x, *offset)) {
                let source = self.inputs.choose_again(pixel);
                *offset = pack(source[0] as i32 - x as i32, source[1] as i32 - y as i32);
                *out = self.inputs.motion_at(source);
            }
        }
    }

    fn gather_inner(&self, first: usize, offsets: &[u32], out: &mut [M]) {
        let data = self.inputs.motion.data();
        let blocks = out.as_chunks_mut::<LANES>().0.iter_mut().zip(offsets.as_chunks::<LANES>().0);
        for (first, (out, offsets)) in (first..).step_by(LANES).zip(blocks) {
            if offsets.iter().fold(0, |differs, offset| differs | (offset ^ OWN)) == 0 {
                out.copy_from_slice(&data[first..first + LANES]);
                continue;
            }
            for (lane, (out, &offset)) in out.iter_mut().zip(offsets).enumerate() {
                let step = self.steps[offset as usize % self.steps.len()];
                *out = data[(first + lane).wrapping_add(step)];
            }
        }
    }
}
