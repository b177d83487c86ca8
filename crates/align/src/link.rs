//! What goes into the matching of a pair, and what comes out. Positions are in pixels of the frame
//! that they belong to, padding included.

use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, sub};
use crate::{Direction, Error};

/// The side of a cell in pixels: eight bytes are what one lane of a SAD instruction sums.
pub(crate) const CELL: i32 = 8;

/// What is known before the frames are compared.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hints<'a> {
    pub(crate) direction: Direction,
    /// Whether either frame may be the earlier one.
    pub(crate) is_unordered: bool,
    /// The part of the screen that scrolls. Everything else is [`Label::Fixed`].
    pub(crate) region: Option<Rect>,
    /// Parts of the screen that say nothing about the shift. They are [`Label::Ignored`].
    pub(crate) ignored: &'a [Rect],
    /// Where a tracker expects the second frame.
    pub(crate) forecast: Option<Forecast>,
    /// The steps that are like the last one between screenshots.
    pub(crate) stride: Option<Forecast>,
    /// Cells that earlier pairs found [`Label::Fixed`]. They excuse conflicts.
    pub(crate) fixed: Option<&'a Labels>,
    /// The [`Link::noise`] of earlier pairs.
    pub(crate) noise: Option<f32>,
}

/// A shift within `radius` pixels of `offset` is favoured, which settles ties. Others may still win.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    pub(crate) offset: [f32; 2],
    pub(crate) radius: f32,
}

impl Forecast {
    /// How far an offset lies from the expected one, along the axis where that is more.
    pub(crate) fn miss(&self, offset: Shift) -> f32 {
        let [x, y] = [X, Y].map(|axis| (offset[axis] as f32 - self.offset[axis]).abs());
        x.max(y)
    }

    pub(crate) fn holds(&self, offset: Shift) -> bool {
        self.miss(offset) <= self.radius + 0.5
    }
}

/// How one shift explains a cell of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Label {
    /// Beyond the other frame, and not fixed.
    #[default]
    Alone,
    /// Has detail, and moved with the page.
    Moved,
    /// Agrees with the other frame under the shift, but proves nothing: it is blank, a straight
    /// line, or the same without the shift.
    Plain,
    /// Stays on the screen: a bar, a sidebar, a floating element, or blank margin beside those.
    Fixed,
    /// Shows the page where the other frame has something fixed.
    Revealed,
    /// Differs from the other frame, and neither is fixed there.
    Changed,
    /// Transparent, or in [`Hints::ignored`].
    Ignored,
}

/// A label for each whole cell of a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
    /// The top-left pixel of cell `[0, 0]`.
    pub(crate) origin: Point,
    pub(crate) cells: Grid<Label>,
    /// The frame without its fixed bars and side columns, to within a cell.
    pub(crate) viewport: Rect,
}

impl Labels {
    /// The label of the cell that holds a pixel, or of the nearest cell.
    pub(crate) fn at(&self, pixel: Point) -> Label {
        let (cell, rect) = (sub(pixel, self.origin).map(|v| v.div_euclid(CELL)), self.cells.rect);
        self.cells.get([X, Y].map(|axis| cell[axis].min(rect.max[axis] - 1).max(rect.min[axis])))
    }

    /// Whether no cell that touches an area is fixed or differs from the other frame.
    pub(crate) fn is_page(&self, area: Rect) -> bool {
        let mut cells = area.moved(self.origin.map(|v| -v)).squares(CELL).points();
        !cells.any(|at| matches!(self.cells.get(at), Label::Fixed | Label::Changed))
    }

    /// The pixels of a cell.
    pub(crate) fn pixels(&self, cell: Point) -> Rect {
        Rect::new(add(self.origin, cell.map(|v| v * CELL)), [CELL; 2])
    }
}

/// One shift between two frames, and how it explains them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    /// Where the second frame's top-left pixel lies in the first, to the nearest pixel.
    pub(crate) offset: Shift,
    /// What to add to `offset`, from -0.5 to 0.5. Exactly 0 between lossless frames.
    pub(crate) fraction: [f32; 2],
    /// Whether the page moved by a whole pixel or more. If not, the labels are only
    /// [`Label::Plain`], [`Label::Changed`], [`Label::Ignored`] and [`Label::Alone`].
    pub(crate) moved: bool,
    /// The model's probability of this shift.
    pub(crate) confidence: f32,
    /// The typical residual of matching cells, in levels of luma: 0 between lossless frames.
    pub(crate) noise: f32,
    /// Of the first and the second frame. Under `offset`, their cells lie exactly on one another.
    pub(crate) labels: [Labels; 2],
    /// A scrollbar's thumb in each frame, if one moved.
    pub(crate) thumb: Option<[Rect; 2]>,
}

/// Why a pair was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// No shift explains the frames.
    NoOverlap,
    /// Where the frames could overlap, there is nothing to match.
    Blank,
    /// These two offsets fit about equally well.
    Tie([Shift; 2]),
    /// The second frame shows the page this many times as large.
    Scale(f32),
    /// The parts of the overlap need different shifts.
    Distorted,
    /// The frames nearly fit at this offset, but part of the overlap shows other content.
    Differs(Shift),
    /// Something moved by this offset, while the rest of `viewport`, which scrolled before, did not.
    /// If it `goes_on` from the step before, the tracker has been following it.
    Slid { offset: Shift, viewport: Rect, goes_on: bool },
}

/// A pair that was not placed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Refusal {
    pub(crate) cause: Cause,
    /// The best of the rejected shifts, or no shift where none was proposed, for drawing.
    pub(crate) best: Link,
}

impl Cause {
    /// The error for the frames with these indices.
    pub(crate) fn error(self, [first, second]: [usize; 2]) -> Error {
        match self {
            Cause::NoOverlap => Error::NoOverlap { first, second },
            Cause::Blank => Error::BlankOverlap { first, second },
            Cause::Tie(shifts) => Error::Ambiguous { first, second, shifts },
            Cause::Scale(scale) => Error::OtherScale { first, second, scale },
            Cause::Distorted => Error::Distorted { first, second },
            Cause::Differs(shift) | Cause::Slid { offset: shift, .. } => {
                Error::ContentDiffers { first, second, shift }
            }
        }
    }
}
