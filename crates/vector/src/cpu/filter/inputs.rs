//! What a step reads its pixels through. Each step makes a *run*: up to 256 pixels of one row.

use bytemuck::Zeroable;

use crate::lanes::{Block, LANES};
use crate::tile::Pixels;

/// The most blocks, and the most pixels, in a run.
pub(super) const RUN_BLOCKS: usize = size_of::<Pixels>() / size_of::<Block>();
pub(super) const RUN: usize = RUN_BLOCKS * LANES;

pub(super) trait Inputs: Sync {
    /// Fills `out` with the run of an input that starts at a pixel.
    fn read(&self, input: usize, at: [i64; 2], out: &mut [Block]);

    /// One pixel of the first input, which must have been stored.
    fn pixel(&self, at: [i64; 2]) -> [f32; 4];

    /// The planes of the first input from a pixel on, as `Stored::planes` gives them, if they are in memory and hold
    /// all that is needed of the run that starts there.
    fn planes(&self, at: [i64; 2], blocks: usize) -> Option<[&[f32]; 4]>;

    /// The same as `read`, into a run of its own.
    #[inline(always)]
    fn run(&self, input: usize, at: [i64; 2], blocks: usize) -> Pixels {
        let mut run = Pixels::zeroed();
        self.read(input, at, &mut run.0[..blocks]);
        run
    }
}

#[inline(always)]
pub(super) fn set_lane(block: &mut Block, lane: usize, pixel: [f32; 4]) {
    for (channel, value) in block.iter_mut().zip(pixel) {
        channel[lane] = value;
    }
}
