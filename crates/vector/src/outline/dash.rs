//! Cuts subpaths into dashes, in time and memory that are bounded by what can be seen.

use kurbo::{Affine, Cap, ParamCurveArclen, Point, Rect};

use super::segment::Segment;
use super::writer::{MAX_HALVINGS, hull};
use crate::Error;
use crate::budget::Budget;
use crate::scene::list::StrokeStyle;

/// A task adds its dashes to the scene's count once it has this many.
const COUNT_BATCH: f64 = 1024.0;

/// Dashes closer than this many pixels cannot be told apart. Many of them fade into a translucent solid stroke.
const FADE_SPACING: f64 = 0.125;
/// A path with no more dashes than this is dashed in full.
const FEW_DASHES: f64 = 256.0;

/// The error allowed in the length of a curve, in pixels.
const LENGTH_TOLERANCE: f64 = 1e-3;

/// Takes each dash, and whether it is a whole closed subpath.
type Sink<'a> = dyn FnMut(&[Segment], bool) -> Result<(), Error> + 'a;

pub(super) struct Dasher<'a> {
    budget: &'a Budget,
    window: Rect,
    uncounted: f64,
    pattern: &'a [f64],
    period: f64,
    offset: f64,
    tolerance: f64,
    /// For a path with many dashes: its transform, and the window grown by the pen's reach.
    visible: Option<(Affine, Rect)>,
    /// The place in the pattern, and the length left there. Even places are dashes.
    index: usize,
    left: f64,
    dash: Vec<Segment>,
    /// A closed subpath's first dash waits here, to be joined to its last.
    first_dash: Vec<Segment>,
    hold_next: bool,
}

impl<'a> Dasher<'a> {
    pub(super) fn new(budget: &'a Budget, window: Rect) -> Self {
        Self {
            budget,
            window,
            uncounted: 0.0,
            pattern: &[],
            period: 0.0,
            offset: 0.0,
            tolerance: 0.0,
            visible: None,
            index: 0,
            left: 0.0,
            dash: Vec::new(),
            first_dash: Vec::new(),
            hold_next: false,
        }
    }

    /// Starts a path. If its dashes fade, returns the opacity of the solid stroke that stands for them.
    pub(super) fn begin(
        &mut self,
        points: &[Point],
        pattern: &'a [f64],
        style: &StrokeStyle,
        scale: f64,
        reach: f64,
        transform: Affine,
    ) -> Option<f32> {
        self.pattern = pattern;
        self.period = pattern.iter().sum();
        self.offset = style.dash_offset;
        self.tolerance = LENGTH_TOLERANCE / scale;
        let steps = points
            .windows(2)
            .map(|pair| (pair[1].x - pair[0].x).abs() + (pair[1].y - pair[0].y).abs());
        let many = steps.sum::<f64>() > FEW_DASHES * self.spacing();
        let margin = 2.0 * reach * scale + 2.0;
        self.visible = many.then(|| (transform, self.window.inflate(margin, margin)));
        (many && self.spacing() * scale < FADE_SPACING).then(|| {
            let caps = [style.start_cap, style.end_cap]
                .map(|cap| if cap == Cap::Butt { 0.0 } else { style.half_width });
            let ink =
                pattern.as_chunks().0.iter().map(|&[dash, gap]| dash + gap.min(caps[0] + caps[1]));
            (ink.sum::<f64>() / self.period).min(1.0) as f32
        })
    }

    /// Whether the path is dashed only near the window.
    pub(super) fn is_windowed(&self) -> bool {
        self.visible.is_some()
    }

    /// The mean distance from one dash to the next.
    fn spacing(&self) -> f64 {
        2.0 * self.period / self.pattern.len() as f64
    }

    pub(super) fn dash(
        &mut self,
        subpath: &[Segment],
        closed: bool,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        (self.index, self.left) = (0, self.pattern[0]);
        self.skip(self.offset);
        self.hold_next = closed && self.is_dash();
        for segment in subpath {
            self.cull(segment, 0, sink)?;
        }
        if self.hold_next {
            sink(&self.dash, true)?;
        } else {
            self.dash.append(&mut self.first_dash);
            sink(&self.dash, false)?;
        }
        self.dash.clear();
        Ok(())
    }

    fn is_dash(&self) -> bool {
        self.index.is_multiple_of(2)
    }

    fn step(&mut self) {
        self.index = if self.index + 1 == self.pattern.len() { 0 } else { self.index + 1 };
        self.left = self.pattern[self.index];
    }

    /// Moves on through the pattern without drawing. A dash of no length at the very end is not passed.
    fn skip(&mut self, length: f64) {
        let mut length = if length < self.period { length } else { length % self.period };
        while length > 0.0 && length >= self.left {
            length -= self.left;
            self.step();
        }
        self.left -= length;
    }

    fn end_dash(&mut self, sink: &mut Sink<'_>) -> Result<(), Error> {
        if std::mem::take(&mut self.hold_next) {
            std::mem::swap(&mut self.dash, &mut self.first_dash);
        } else {
            sink(&self.dash, false)?;
        }
        self.dash.clear();
        Ok(())
    }

    fn length(&self, segment: &Segment) -> f64 {
        segment.curve().map_or(segment.straight, |curve| curve.arclen(self.tolerance))
    }

    /// Dashes what can be seen of a segment, and skips the rest.
    fn cull(&mut self, segment: &Segment, halvings: u32, sink: &mut Sink<'_>) -> Result<(), Error> {
        if let Some((transform, window)) = self.visible {
            let bounds = segment.curve().map_or_else(
                || Rect::from_points(transform * segment.from, transform * segment.to),
                |curve| hull(transform * curve),
            );
            if !window.overlaps(bounds) {
                self.end_dash(sink)?;
                self.skip(self.length(segment));
                return Ok(());
            }
            if halvings < MAX_HALVINGS
                && bounds.size().max_side() > 2.0 * window.size().max_side() + 1.0
            {
                self.cull(&segment.part(0.0..0.5), halvings + 1, sink)?;
                return self.cull(&segment.part(0.5..1.0), halvings + 1, sink);
            }
        }
        self.cut(segment, sink)
    }

    fn cut(&mut self, segment: &Segment, sink: &mut Sink<'_>) -> Result<(), Error> {
        let length = self.length(segment);
        self.count(length / self.spacing())?;
        let (mut done, mut start) = (0.0, 0.0);
        while self.left < length - done {
            done += self.left;
            let end = match segment.curve() {
                None => done / length,
                Some(curve) => curve.inv_arclen(done, self.tolerance).max(start),
            };
            if self.is_dash() {
                // A dash of no length is kept for its caps, but not the empty rest of one that ended at a corner.
                if end > start || self.dash.is_empty() {
                    self.dash.push(segment.part(start..end));
                }
                self.end_dash(sink)?;
            }
            start = end;
            self.step();
        }
        self.left -= length - done;
        if self.is_dash() {
            self.dash.push(if start == 0.0 { *segment } else { segment.part(start..1.0) });
        }
        Ok(())
    }

    fn count(&mut self, dashes: f64) -> Result<(), Error> {
        self.uncounted += dashes;
        if self.uncounted < COUNT_BATCH {
            return Ok(());
        }
        self.budget.spend(std::mem::take(&mut self.uncounted) as usize)
    }
}
