//! Decides how a picture is cut into bands, and how large each band's buffers are.
//!
//! Buffers are sized by the picture's [`Bound`]. Only where that passes the device's limits can a band fall short, and
//! the renderer then remembers how to cut such a picture.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use twinpass_gpu_core::{Axis, Demand, Gpu, Planner, Rect, wgpu};

use super::bound::{Bound, CELLS, COMMANDS, LINES, PASSES, ROWS, SEGMENTS, STACK};
use crate::Error;
use crate::error::check_limit;
use crate::outline::LINES_IN_THE_PICTURE;
use crate::tile::TILE;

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
/// A call that waits can try again, so it starts with no larger buffers than this, however loose the bound is.
const FIRST_TRY_BYTES: u64 = 32 << 20;
/// The most tiles along a band's side: a cell has 20 bits for its tile.
const MAX_BAND_SIDE: u32 = 1024;
/// The most parts that a band is cut into at once. Counts are least reliable when they are furthest off.
const MAX_PARTS: u64 = 64;
/// The most parts and passes that the bound alone, with no count, makes a frame take.
const MAX_FIRST_PARTS: u64 = 4;
const MAX_FIRST_PASSES: u64 = 64;
/// The steps that one dispatch takes for a tile. lavapipe silently ends a thread's loops after 65,535, and a desktop
/// resets a GPU that is busy for 2 seconds.
const SOFTWARE_FUEL: u32 = 48_000;
const HARDWARE_FUEL: u32 = 1 << 20;
/// How many kinds of picture a renderer remembers.
const REMEMBERED: usize = 256;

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
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    pub(super) tiles: Rect,
    pub(super) room: Room,
}

impl Band {
    /// Its part of a picture of `size` pixels.
    pub(super) fn pixels(&self, size: [u32; 2]) -> Rect {
        let Rect { x, y, width, height } = self.tiles;
        let [x, y, width, height] = [x, y, width, height].map(|tiles| tiles * TILE as u32);
        Rect::new(x, y, width, height).intersect(Rect::of_size(size))
    }
}

/// What a plan needs to know of a picture.
#[derive(Debug)]
pub(super) struct Picture {
    pub(super) size: [u32; 2],
    pub(super) bound: Bound,
    /// The scene's points and items. An animation's next frame has about as many.
    pub(super) kind: [usize; 2],
    pub(super) max_lines: usize,
}

/// What pictures of one size and kind have turned out to need.
#[derive(Debug)]
struct Lesson {
    size: [u32; 2],
    kind: [usize; 2],
    bands: Vec<Rect>,
    room: Room,
}

impl Lesson {
    fn suits(&self, picture: &Picture) -> bool {
        let similar = |(own, other): (&usize, usize)| own.abs_diff(other) <= other / 4;
        self.size == picture.size && self.kind.iter().zip(picture.kind).all(similar)
    }
}

/// The most that a device lets a band hold, and the lessons of the pictures that fell short on it.
#[derive(Debug)]
pub(super) struct Plans {
    most: Room,
    tiles: u64,
    side: u32,
    pub(super) fuel: u32,
    lessons: Mutex<VecDeque<Lesson>>,
}

impl Plans {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let bytes = gpu.max_binding_bytes().min(MAX_BUFFER_BYTES);
        let on_hardware = matches!(
            gpu.info().device_type,
            wgpu::DeviceType::DiscreteGpu | wgpu::DeviceType::IntegratedGpu
        );
        Self {
            most: std::array::from_fn(|buffer| {
                ITEM_BYTES.get(buffer).map_or(u32::MAX, |size| (bytes / size) as u32)
            }),
            // A band's pixels fit a buffer too.
            tiles: (bytes / (4 * TILE * TILE) as u64).max(1),
            side: MAX_BAND_SIDE.min(gpu.limits().max_compute_workgroups_per_dimension).max(1),
            fuel: if on_hardware { HARDWARE_FUEL } else { SOFTWARE_FUEL },
            lessons: Mutex::default(),
        }
    }

    /// The bands to draw a picture in. A caller that `waits` can try again, and starts with less room.
    pub(super) fn bands(&self, picture: &Picture, waits: bool) -> Result<Vec<Band>, Error> {
        let mut wanted = picture.bound.counts;
        wanted[PASSES] = wanted[PASSES].min(if waits { 1 } else { MAX_FIRST_PASSES });
        let mut parts = 1;
        if waits {
            wanted.iter_mut().zip(ITEM_BYTES).for_each(|(count, bytes)| {
                *count = (*count).min(FIRST_TRY_BYTES / bytes);
            });
        } else {
            // These fall with a band's height. The bound on lines does not tell where they lie.
            let share = |buffer: usize| wanted[buffer].div_ceil(self.most[buffer].max(1).into());
            parts = share(COMMANDS).max(share(STACK)).min(MAX_FIRST_PARTS);
        }
        let mut room = self.clamp(wanted);
        let lessons = self.lessons.lock();
        let bands = match lessons.iter().find(|lesson| lesson.suits(picture)) {
            Some(lesson) => {
                room = larger(room, lesson.room);
                lesson.bands.clone()
            }
            None => {
                let largest = self.largest_bands(picture.size)?.into_iter();
                largest.flat_map(|tiles| cut(tiles, parts, &picture.bound.weights)).collect()
            }
        };
        Ok(bands.into_iter().map(|tiles| Band { tiles, room }).collect())
    }

    /// What to draw instead of a band that fell short: the same with more room, or its parts. The next pictures of the
    /// kind are drawn so too. `bands` are all that this one started with.
    pub(super) fn enlarge(
        &self,
        picture: &Picture,
        bands: impl Iterator<Item = Rect>,
        band: &Band,
        counts: &Counts,
    ) -> Result<Vec<Band>, Error> {
        let needed = estimate(picture, band, counts);
        check_limit(LINES_IN_THE_PICTURE, counts.needed[LINES] as usize, picture.max_lines)?;
        // How many bands the fullest buffer asks for.
        let (mut parts, mut worst) = (1 + u64::from(counts.short >> LOOPS), LOOPS);
        let is_tile = band.tiles.size() == [1, 1];
        for buffer in (0..PASSES).filter(|&buffer| needed[buffer] > self.most[buffer].into()) {
            // A single tile is refused only for what was counted.
            if !is_tile || counts.short & 1 << buffer != 0 {
                parts =
                    parts.max((needed[buffer] * 3 / 2).div_ceil(self.most[buffer].max(1).into()));
                worst = buffer;
            }
        }
        if parts > 1 && is_tile {
            let [x, y] = band.tiles.origin().map(|tile| tile * TILE as u32);
            return Err(Error::TileTooFull { what: ITEMS[worst], x, y });
        }
        let parts = cut(band.tiles, parts.min(MAX_PARTS), &picture.bound.weights);
        // There is room for some growth as the view changes.
        let mut wanted = needed.map(|count| count + count / 2 + 256);
        wanted[PASSES] = needed[PASSES];
        let room = larger(self.clamp(wanted), band.room);

        let mut lessons = self.lessons.lock();
        let known = lessons.iter().position(|lesson| lesson.suits(picture));
        let mut lesson = known.and_then(|index| lessons.remove(index)).unwrap_or_else(|| Lesson {
            size: picture.size,
            kind: picture.kind,
            bands: bands.collect(),
            room,
        });
        lesson.room = larger(lesson.room, room);
        // A status that is read late may tell of a band that has been cut already.
        if let Some(index) = lesson.bands.iter().position(|&tiles| tiles == band.tiles) {
            lesson.bands.splice(index..=index, parts.iter().copied());
        }
        lessons.truncate(REMEMBERED - 1);
        lessons.push_front(lesson);
        Ok(parts.into_iter().map(|tiles| Band { tiles, room }).collect())
    }

    fn clamp(&self, wanted: [u64; PASSES + 1]) -> Room {
        std::array::from_fn(|buffer| wanted[buffer].min(self.most[buffer].into()) as u32)
    }

    /// The fewest bands that cover a picture of `size` pixels.
    fn largest_bands(&self, size: [u32; 2]) -> Result<Vec<Rect>, Error> {
        let planner = Planner::new(size.map(|side| side.div_ceil(TILE as u32)));
        let regions = planner.regions(|extent| {
            let [across, down] = extent.area.map(u64::from);
            let side = |tiles| Demand::new("a band", "tiles along a side", tiles, self.side.into());
            let pixels = Demand::new("a band", "tiles in one buffer", across * down, self.tiles);
            [side(across).along(Axis::X), side(down).along(Axis::Y), pixels]
        })?;
        Ok(regions.iter().map(|region| region.area).collect())
    }
}

fn larger(a: Room, b: Room) -> Room {
    std::array::from_fn(|buffer| a[buffer].max(b[buffer]))
}

/// What a band that fell short needs. Stages after the first that fell short did not run, but guessing their counts
/// saves a round.
fn estimate(picture: &Picture, band: &Band, counts: &Counts) -> [u64; PASSES + 1] {
    let mut needed = counts.needed.map(u64::from);
    for buffer in (0..=PASSES).filter(|buffer| counts.short & 1 << buffer != 0) {
        if needed[buffer] <= band.room[buffer].into() {
            // The counter has wrapped.
            needed[buffer] += 1 << 32;
        }
    }
    let Bound { counts: bound, weights } = &picture.bound;
    let weight = |rows: &[f64]| rows.iter().sum::<f64>();
    let rows = band.tiles.rows();
    let across = f64::from(picture.size[0].div_ceil(TILE as u32));
    let share = weight(&weights[rows.start as usize..rows.end as usize]) / weight(weights)
        * (f64::from(band.tiles.width) / across);
    let guesses = [
        (LINES, bound[LINES] as f64 * share / 4.0),
        (CELLS, (bound[CELLS] as f64 * share).min(8.0 * needed[ROWS] as f64)),
        (COMMANDS, (bound[COMMANDS] as f64 * share).min(2.0 * needed[CELLS] as f64)),
        (SEGMENTS, 2.0 * needed[LINES] as f64),
        (STACK, (bound[STACK] as f64 * share).min(needed[CELLS] as f64) / 4.0),
    ];
    for (buffer, guess) in guesses {
        if counts.short & ((1 << buffer) - 1) != 0 {
            needed[buffer] = needed[buffer].max(guess as u64);
        }
    }
    needed
}

/// Cuts a band into rows of about equal weight, or a single row into columns. More than one part is more than one band.
fn cut(tiles: Rect, parts: u64, weights: &[f64]) -> Vec<Rect> {
    if parts == 1 {
        return vec![tiles];
    }
    let by_rows = tiles.height > 1;
    let range = if by_rows { tiles.rows() } else { tiles.columns() };
    let weight = |index: u32| if by_rows { weights[index as usize] } else { 1.0 };
    let share = range.clone().map(weight).sum::<f64>() / parts as f64;
    let (mut starts, mut sum) = (vec![range.start], weight(range.start));
    for index in range.clone().skip(1) {
        // A row goes to the band that would hold the greater part of it.
        if sum + weight(index) / 2.0 >= share || (index + 1 == range.end && starts.len() == 1) {
            starts.push(index);
            sum = 0.0;
        }
        sum += weight(index);
    }
    starts.push(range.end);
    let part = |ends: &[u32]| match by_rows {
        true => Rect::from_ranges(tiles.columns(), ends[0]..ends[1]),
        false => Rect::from_ranges(ends[0]..ends[1], tiles.rows()),
    };
    starts.windows(2).map(part).collect()
}
