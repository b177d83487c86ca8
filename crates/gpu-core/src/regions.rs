//! Cuts a picture into regions that each fit a device's limits.

use std::ops::Range;

use crate::{Error, Rect};

/// Regions are whole rows of the picture until they would be thinner than this, or than their width
/// over `MAX_ASPECT`. After that they are cut the other way too, or halos would be much of the work.
const THIN_ROWS: u32 = 192;
const MAX_ASPECT: u32 = 16;

/// One of a picture's two directions. As a `usize` it indexes a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Along a row.
    X,
    /// Down a column.
    Y,
}

/// A quantity that grows with a region, and how large it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    what: &'static str,
    limit: &'static str,
    needed: u64,
    allowed: u64,
    axis: Option<Axis>,
}

impl Demand {
    /// `what` needs an amount of which the named `limit` allows only so much.
    pub const fn new(what: &'static str, limit: &'static str, needed: u64, allowed: u64) -> Self {
        Self { what, limit, needed, allowed, axis: None }
    }

    /// States that only a region that is shorter along `axis` needs less.
    #[must_use]
    pub const fn along(self, axis: Axis) -> Self {
        Self { axis: Some(axis), ..self }
    }

    /// Fails with [`Error::LimitExceeded`] if more is needed than allowed.
    pub const fn check(self) -> Result<(), Error> {
        let Self { what, limit, needed, allowed, .. } = self;
        if needed > allowed {
            return Err(Error::LimitExceeded { what, limit, needed, allowed });
        }
        Ok(())
    }
}

/// A part of a picture that is processed in one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// The pixels that it writes.
    pub area: Rect,
    /// The pixels that it reads: its own and the halo, as far as they lie in the picture.
    pub window: Rect,
}

/// The greatest widths and heights among a plan's regions, from which its [`Demand`]s follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// Of [`Region::area`].
    pub area: [u32; 2],
    /// Of [`Region::window`].
    pub window: [u32; 2],
}

/// Cuts a picture into few regions of about equal size: whole rows while those fit, then columns too.
///
/// ```
/// use twinpass_gpu_core::{Demand, Planner};
///
/// let regions = Planner::new([1000, 3000]).halo([2, 2]).regions(|extent| {
///     let bytes = 4 * u64::from(extent.window[0]) * u64::from(extent.window[1]);
///     [Demand::new("a region's input", "max_storage_buffer_binding_size", bytes, 8 << 20)]
/// })?;
/// assert_eq!((regions[1].area.rows(), regions[1].window.rows()), (1500..3000, 1498..3000));
/// # Ok::<(), twinpass_gpu_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Planner {
    size: [u32; 2],
    halo: [u32; 2],
    period: [u32; 2],
    tile: [u32; 2],
    whole_rows: bool,
}

impl Planner {
    /// A planner for a picture of this width and height, with no halo, that may cut anywhere.
    pub const fn new(size: [u32; 2]) -> Self {
        Self { size, halo: [0; 2], period: [1; 2], tile: [1; 2], whole_rows: false }
    }

    /// A region reads this many columns and rows beyond its own, on either side.
    pub const fn halo(self, halo: [u32; 2]) -> Self {
        Self { halo, ..self }
    }

    /// Regions start on multiples of this, which keeps the phase of a repeating pattern or a grid.
    pub fn period(self, period: [u32; 2]) -> Self {
        Self { period: period.map(|side| side.max(1)), ..self }
    }

    /// Large regions are a whole number of these, such as a workgroup's pixels, so that no work is
    /// wasted at a cut.
    pub fn tile(self, tile: [u32; 2]) -> Self {
        Self { tile: tile.map(|side| side.max(1)), ..self }
    }

    /// Every region is as wide as the picture.
    pub const fn whole_rows(self) -> Self {
        Self { whole_rows: true, ..self }
    }

    /// The regions in reading order. `demands` lists what regions of an extent need.
    ///
    /// # Errors
    /// [`Error::LimitExceeded`], if even the smallest region needs too much.
    pub fn regions<D: IntoIterator<Item = Demand>>(
        &self,
        demands: impl Fn(Extent) -> D,
    ) -> Result<Vec<Region>, Error> {
        let step = self.step(demands)?;
        let [columns, rows] = [0, 1].map(|axis| {
            let (side, step) = (self.size[axis], step[axis]);
            (0..side).step_by(step as usize).map(move |at| at..at.saturating_add(step).min(side))
        });
        let row = |rows: Range<u32>| {
            columns.clone().map(move |columns| {
                let area = Rect::from_ranges(columns, rows.clone());
                Region { area, window: area.grown(self.halo, self.size) }
            })
        };
        Ok(rows.flat_map(row).collect())
    }

    /// The columns and rows from one region's corner to the next's, for a kernel that lays its
    /// regions out itself. Both are multiples of the period.
    ///
    /// # Errors
    /// As [`Planner::regions`].
    pub fn step<D: IntoIterator<Item = Demand>>(
        &self,
        demands: impl Fn(Extent) -> D,
    ) -> Result<[u32; 2], Error> {
        let mut parts = [1u32; 2];
        loop {
            let step = [0, 1].map(|axis| self.share(axis, parts[axis]));
            let extent = |margin: [u32; 2]| {
                [0, 1]
                    .map(|i| step[i].saturating_add(margin[i].saturating_mul(2)).min(self.size[i]))
            };
            let extent = Extent { area: extent([0; 2]), window: extent(self.halo) };
            let mut demands = demands(extent).into_iter();
            let Some((demand, error)) =
                demands.find_map(|demand| Some((demand, demand.check().err()?)))
            else {
                return Ok(step);
            };
            let is_thin = step[1] <= THIN_ROWS.min(step[0]).max(step[0] / MAX_ASPECT);
            let order = if is_thin { [Axis::X, Axis::Y] } else { [Axis::Y, Axis::X] };
            let helps = |&axis: &Axis| {
                demand.axis.is_none_or(|only| only == axis)
                    && step[axis as usize] > self.period[axis as usize]
                    && !(self.whole_rows && axis == Axis::X)
            };
            let parts = &mut parts[order.into_iter().find(helps).ok_or(error)? as usize];
            *parts = parts.saturating_add(parts.div_ceil(8));
        }
    }

    /// The length of each of so many parts of an axis.
    fn share(&self, axis: usize, parts: u32) -> u32 {
        let (share, period) = (self.size[axis].div_ceil(parts).max(1), self.period[axis]);
        let round = |length: u32, unit| length.checked_next_multiple_of(unit).unwrap_or(u32::MAX);
        let in_tiles = parts > 1 && share / 2 > self.tile[axis];
        round(if in_tiles { round(share, self.tile[axis]) } else { share }, period)
    }
}

/// A run of rows that is processed in one piece.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Band {
    /// The rows that the band writes.
    pub rows: Range<u32>,
    /// The rows that it reads: its own and the halo, as far as they lie in the image.
    pub source_rows: Range<u32>,
}

/// Splits `height` rows into bands of about equal size that each read at most `max_rows` rows: a
/// [`Planner`] for one dimension.
///
/// A band reads `halo` rows beyond its own on either side, and starts on a multiple of `period`.
///
/// ```
/// let bands = twinpass_gpu_core::bands(100, 60, 4, 2)?;
/// assert_eq!((bands[1].rows.clone(), bands[1].source_rows.clone()), (50..100, 46..100));
/// # Ok::<(), twinpass_gpu_core::Error>(())
/// ```
pub fn bands(height: u32, max_rows: u32, halo: u32, period: u32) -> Result<Vec<Band>, Error> {
    let planner = Planner::new([1, height]).halo([0, halo]).period([1, period]);
    let regions = planner.regions(|extent| {
        let (rows, limit) = (extent.window[1].into(), "number of rows in one buffer");
        [Demand::new("a band with its halo", limit, rows, max_rows.into())]
    })?;
    let band =
        |region: &Region| Band { rows: region.area.rows(), source_rows: region.window.rows() };
    Ok(regions.iter().map(band).collect())
}
