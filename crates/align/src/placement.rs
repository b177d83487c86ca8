use crate::geometry::{Point, X, Y};

/// Where a frame's top-left pixel lies, such that its scrolling content lines up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Pixels to the right.
    pub x: i32,
    /// Pixels down.
    pub y: i32,
    /// What to add to `x` and `y`, from -0.5 to 0.5, where the page moved by fractions of a pixel.
    pub fraction: [f32; 2],
    /// That of the [`Match`](crate::Match) that placed it, and 1 for the first frame. For
    /// unordered frames it is the lowest of the matches that join this one to the page. For a
    /// tracked frame it is the share of the voting patches that agreed.
    pub confidence: f32,
    /// The columns and rows that the frame added to the page. Both are 0 once a scroll has reached
    /// the end, and while it passes over what the page already has.
    pub grown: [u32; 2],
}

impl Placement {
    /// A place that is known for certain, for a [`Layout`](crate::Layout).
    pub fn new(x: i32, y: i32) -> Self {
        Self { x, y, fraction: [0.0; 2], confidence: 1.0, grown: [0; 2] }
    }

    pub(crate) fn at(position: [f64; 2], confidence: f32) -> Self {
        let [x, y] = position.map(|v| v.round() as i32);
        let fraction = position.map(|v| (v - v.round()) as f32);
        Self { fraction, confidence, ..Self::new(x, y) }
    }

    pub(crate) fn corner(&self) -> Point {
        [self.x, self.y]
    }

    pub(crate) fn position(&self) -> [f64; 2] {
        [X, Y].map(|axis| f64::from(self.corner()[axis]) + f64::from(self.fraction[axis]))
    }
}
