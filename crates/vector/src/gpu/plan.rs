//! Decides how a picture is cut into bands, and how large each band's buffers are, from the counts of earlier frames.

use bytemuck::{Pod, Zeroable};

use crate::Error;
use crate::tile::TILE;

/// The buffers that are sized by counting, as in `shared.wgsl`, in the order in which the stages fill them.
pub(super) const ROWS: usize = 0;
pub(super) const LINES: usize = 1;
pub(super) const CELLS: usize = 2;
pub(super) const COMMANDS: usize = 3;
pub(super) const SEGMENTS: usize = 4;
pub(super) const STACK: usize = 5;
/// No buffer: how many dispatches paint the band.
pub(super) const PASSES: usize = 6;
/// No buffer: the bit of [`Counts::short`] that reports a driver which cut a loop short.
const LOOPS: usize = 7;

/// The bytes of one item of each buffer, and what the items are.
pub(super) const ITEM_BYTES: [u64; PASSES] = [16, 16, 16, 32, 8, 2048];
const ITEMS: [&str; LOOPS + 1] = [
    "paths",
    "lines",
    "paths",
    "paths",
    "lines",
    "nested clips and layers",
    "lines",
    "paths or lines",
];

/// No buffer is larger, whatever the device allows. It bounds both the memory and the time of one dispatch.
const MAX_BUFFER_BYTES: u64 = 128 << 20;
/// The most tiles along a band's side: a cell has 20 bits for its tile.
const MAX_BAND_SIDE: u32 = 1024;
/// The most parts that a band is cut into at once. Counts are least reliable when they are furthest off.
const MAX_PARTS: u32 = 64;

/// How many items each buffer holds.
pub(super) type Room = [u32; PASSES + 1];

/// What a band needed. `Counts` in `shared.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counts {
    pub(super) needed: Room,
    /// A bit for each buffer that was too small. Buffers after the first such are not counted in full.
    pub(super) short: u32,
}

/// A rectangle of tiles that is drawn in one go.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Band {
    pub(super) corner: [u32; 2],
    pub(super) size: [u32; 2],
    pub(super) room: Room,
}

/// The most that the device lets a band hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    room: Room,
    tiles: u32,
    side: u32,
}

impl Limits {
    pub(super) fn new(binding_bytes: u64, groups_per_dimension: u32) -> Self {
        let bytes = binding_bytes.min(MAX_BUFFER_BYTES);
        Self {
            room: std::array::from_fn(|buffer| {
                ITEM_BYTES.get(buffer).map_or(u32::MAX, |size| (bytes / size) as u32)
            }),
            // A band's pixels fit a buffer too.
            tiles: (bytes / (4 * TILE * TILE) as u64).max(1) as u32,
            side: MAX_BAND_SIDE.min(groups_per_dimension).max(1),
        }
    }

    fn clamp(&self, wanted: [u64; PASSES + 1]) -> Room {
        std::array::from_fn(|buffer| wanted[buffer].min(self.room[buffer].into()) as u32)
    }

    /// Room for these counts, and for some growth as the view changes.
    fn room_for(&self, needed: [u64; PASSES + 1]) -> Room {
        let mut wanted = needed.map(|count| count + count / 2 + 256);
        wanted[PASSES] = needed[PASSES].max(1);
        self.clamp(wanted)
    }

    /// The fewest bands that cover a picture of `size` pixels, each with room for a guess at its counts.
    pub(super) fn first_bands(&self, size: [u32; 2], guess: [u64; PASSES + 1]) -> Vec<Band> {
        let [across, down] = size.map(|side| side.div_ceil(TILE as u32));
        let width = across.min(self.side).min(self.tiles).max(1);
        let height = (self.tiles / width).min(self.side);
        let room = self.clamp(guess);
        let band = |x, y| Band {
            corner: [x, y],
            size: [width.min(across - x), height.min(down - y)],
            room,
        };
        (0..down)
            .step_by(height as usize)
            .flat_map(|y| (0..across).step_by(width as usize).map(move |x| band(x, y)))
            .collect()
    }

    /// The bands for the next frame, after these were all drawn. They are joined again if the view has become simple.
    pub(super) fn settle(&self, size: [u32; 2], drawn: Vec<(Band, Counts)>) -> Vec<Band> {
        let mut total = [0; PASSES + 1];
        for (_, counts) in &drawn {
            (0..PASSES).for_each(|buffer| total[buffer] += u64::from(counts.needed[buffer]));
            total[PASSES] = total[PASSES].max(counts.needed[PASSES].into());
        }
        if drawn.len() > 1
            && (0..PASSES).all(|buffer| total[buffer] <= u64::from(self.room[buffer] / 2))
        {
            return self.first_bands(size, self.room_for(total).map(u64::from));
        }
        let resized = |(band, counts): (Band, Counts)| {
            let ideal = self.room_for(counts.needed.map(u64::from));
            // Sizes stay as they are while they are near enough, so that pooled buffers keep fitting.
            let room = std::array::from_fn(|buffer| {
                let (room, ideal) = (band.room[buffer], ideal[buffer]);
                if buffer < PASSES && room >= ideal - ideal / 5 && room <= ideal + ideal / 2 {
                    room
                } else {
                    ideal
                }
            });
            Band { room, ..band }
        };
        drawn.into_iter().map(resized).collect()
    }

    /// What to draw instead of a band that fell short: the same with more room, or its parts.
    pub(super) fn enlarge(&self, band: &Band, counts: &Counts) -> Result<Vec<Band>, Error> {
        let too_full = |buffer: usize| {
            let [x, y] = band.corner.map(|tile| tile * TILE as u32);
            Error::TileTooFull { what: ITEMS[buffer], x, y }
        };
        let mut needed = counts.needed.map(u64::from);
        // How many bands the fullest buffer asks for.
        let (mut excess, mut worst) = (0, LOOPS);
        for buffer in (0..=PASSES).filter(|buffer| counts.short & 1 << buffer != 0) {
            if needed[buffer] <= band.room[buffer].into() {
                // The counter has wrapped.
                needed[buffer] += 1 << 32;
            }
            if needed[buffer] > self.room[buffer].into() {
                (excess, worst) = (
                    excess.max((needed[buffer] * 5 / 4).div_ceil(self.room[buffer].max(1).into())),
                    buffer,
                );
            }
        }
        // Later stages did not run, but their counts follow the earlier ones, and guessing them saves a round.
        if counts.short & ((1 << SEGMENTS) - 1) != 0 {
            needed[SEGMENTS] = needed[LINES] * 2;
            needed[CELLS] = needed[CELLS].max(needed[ROWS] * 2);
            needed[COMMANDS] = needed[COMMANDS].max(needed[CELLS]);
        }
        let axis = usize::from(band.size[1] > 1);
        let parts = excess.clamp(1 + u64::from(counts.short >> LOOPS), MAX_PARTS.into()) as u32;
        if parts > 1 && band.size[axis] == 1 {
            return Err(too_full(worst));
        }
        let parts = parts.min(band.size[axis]);
        let ideal = self.room_for(needed);
        let room = std::array::from_fn(|buffer| ideal[buffer].max(band.room[buffer]));
        let part = |index: u32| {
            let [start, end] = [index, index + 1].map(|edge| edge * band.size[axis] / parts);
            let mut part = Band { room, ..*band };
            (part.corner[axis], part.size[axis]) = (band.corner[axis] + start, end - start);
            part
        };
        Ok((0..parts).map(part).collect())
    }
}
