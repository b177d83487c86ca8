//! The numbers that are set by hand, from the features to the painting. The score's are fitted.
//!
//! Levels are those of 8-bit luma. Sizes that follow from a vector's width, and the sizes of tasks,
//! stand beside the code that they shape.

use crate::geometry::Point;
use crate::link::CELL;

// Noise and contrast.

/// A variance up to this is no texture and no difference: 5 levels, which covers dither and the
/// drift of a browser's antialiasing.
pub(crate) const FLAT: f32 = 25.0;
/// Noise grows with the root of this variance plus the cells' own: lossy coding disturbs detail
/// most. It is also the variance at which a cell counts as half sharp.
pub(crate) const GRAIN: f32 = 400.0;
/// The tolerance of a lossless pair, in levels.
pub(crate) const EXACT: f32 = 0.05;
/// A tolerance over the typical noise that it is estimated from.
pub(crate) const SLACK: f32 = 3.0;
/// Cells are not alike, however noisy, if their difference has over this share of their variances.
/// Half a pixel of shift leaves a thin line at half of it.
pub(crate) const LOOSE: f32 = 0.25;
/// Cells whose means differ by more levels are not alike: more than a change of exposure or a
/// highlight gives.
pub(crate) const LEVEL: f32 = 48.0;
/// The faintest edge of legible print or of a control, in levels.
pub(crate) const FAINT: u8 = (LEVEL / 2.0) as u8;
/// Levels of one colour that make an edge for the painter: more than text rings by in lossy frames.
pub(crate) const EDGE: u32 = 28;
/// The least and the most by which a patch can change and still be the same, as shares of its
/// contrast. A digit that differs in one of four characters is beyond the first, and other text
/// differs by about 1.
pub(crate) const SAME: [f32; 2] = [1.0 / 16.0, 0.4];

// Evidence.

/// The share of a sample that may be outliers: a bar's columns under a clock, cells that are alike
/// by chance, or rows with a hot pixel. Even a dense table leaves this share of its cells blank.
pub(crate) const STRAY: f32 = 0.15;
/// The share of its pixels that a video or a floating element surely hides. The rest is its shadow
/// and its soft rim, and print that changed leaves more of its paper alone.
pub(crate) const OPAQUE: f32 = 0.75;
/// One measure clearly beats another at this ratio: about the inverse of Lowe's ratio for features.
pub(crate) const CLEARLY: f32 = 1.5;
/// A fit is far worse than another at this ratio.
pub(crate) const FAR_WORSE: f32 = 2.0;
/// The fewest patches or cells that are more than chance: a word or two.
pub(crate) const ENOUGH: usize = 4;
/// A measured fraction of a pixel differs from 0 beyond this many standard errors. Among the
/// thousands of steps of a recording, chance seldom gets there.
pub(crate) const SIGNIFICANT: f32 = 4.0;

// Decisions.

/// The least probability that is an answer. `training/align/fit.py` prints what each choice costs
/// in refusals and saves in errors, on sites that the score was not fitted on.
pub(crate) const ACCEPT: f32 = 0.85;
/// The probability at which the first, sparse search is taken as final.
pub(crate) const SURE: f32 = 0.995;
/// The share of scrolls that go down, as among the pairs that the score is fitted on.
pub(crate) const DOWNWARDS: f32 = 0.7;
/// The odds of a step like the last one against another. Alone they fall short of an answer, so they
/// never decide an exact tie.
pub(crate) const HABIT: f32 = 5.0;

// Sizes on the screen.

/// Slopes are measured between pixels this far apart, which a pixel-doubled screen still shows.
pub(crate) const SLOPE_REACH: i32 = 2;
/// Conflicts are one region if they lie in squares of this many cells a side that touch. That
/// bridges the gaps between words and lines.
pub(crate) const REGION_BLOCK: i32 = 2;
/// The largest pointer, in cells: 32x48 points at twice the scale, badly aligned.
pub(crate) const POINTER_CELLS: Point = [9, 13];
/// A scrollbar's thumb is narrower than this, in pixels: 15 points at a scale of 2.
pub(crate) const THUMB_WIDTH: i32 = 4 * CELL;
/// A line that changed is part of a sidebar this near to one that did not, in pixels. That is a
/// highlighted entry of two lines of text.
pub(crate) const ENTRY: i32 = 6 * CELL;
/// Half the depth of a blended seam, in pixels.
pub(crate) const FEATHER: i32 = 24;
/// A bar keeps to this share of the screen. A step is short, and a key frame still near, up to this
/// share of what both frames show, which is a quarter of the viewport.
pub(crate) const SHORT: f64 = 1.0 / 3.0;

// Recordings.

/// A misfit that resampling alone leaves, in pixels.
pub(crate) const RESAMPLED: f32 = 0.1;
/// A video that shows something for fewer frames than this is passing through it.
#[cfg(feature = "files")]
pub(crate) const FLICKER: usize = 4;
/// Frames look alike if this share of their histograms is the same, and if they have at least the
/// rest of it of one another's detail. A system's controls darken the page and blur it.
#[cfg(feature = "files")]
pub(crate) const ALIKE: f32 = 0.7;

// Naming a refusal's cause.

/// A shift nearly fits with this many matching cells for each conflict, or the square of it in
/// support. An end of a frame is blank with this many blank rows of cells. This many corners agree
/// on a scale, of which unrelated text reaches about half.
pub(crate) const PLENTY: usize = 8;
/// Scales that are tried between 1 and 2, and between a half and 1. A patch survives the 6% that
/// lie between a scale and its nearest step.
pub(crate) const SCALE_STEPS: i32 = 6;

// Limits on work.

/// Patches that vote in a full search, and twice the corners.
pub(crate) const VOTERS: usize = 2048;
/// The sparse search has this many times fewer voters, and explains no shift that has this many
/// times fewer votes than another. The tracker's patches are as sparse, until they disagree.
pub(crate) const SPARSE: usize = 8;
/// Vertical shifts that a full search explains. Half as many come from corners.
pub(crate) const KEEP: usize = 6;
/// Rivals that are followed up: the frames that a corner or a frame is paired with when their order
/// is unknown, the boxes that a second search leaves out, and the stretches that a frame may join.
pub(crate) const FAN: usize = 4;
/// The size of a sample whose median or rough mean is wanted.
pub(crate) const FEW: usize = 32;
/// The size of a sample that a fit or a border rests on. The error of a fraction is then under a
/// twentieth of a pixel.
pub(crate) const MANY: usize = 256;
/// Of Gauss and Newton's iteration, which starts within a pixel.
pub(crate) const ROUNDS: usize = 4;
