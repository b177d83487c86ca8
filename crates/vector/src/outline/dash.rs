//! Cuts subpaths into dashes, in time and memory that are bounded by what can be seen.

use std::sync::atomic::{AtomicUsize, Ordering};

use kurbo::{Affine, Cap, ParamCurveArclen, Rect};

use super::segment::Segment;
use super::writer::{MAX_HALVINGS, hull};
use crate::Error;
use crate::error::check_limit;
use crate::scene::list::StrokeStyle;

/// The most dashes in one scene, not counting those that fade or lie outside the window.
const MAX_DASHES: usize = 1 << 21;
/// A task adds its dashes to the scene's count once it has this many.
const COUNT_BATCH: f64 = 1024.0;

/// Dashes closer than this many pixels cannot be told apart. Many of them fade into a translucent solid stroke.
const FADE_SPACING: f64 = 0.125;
/// A path with no more dashes than this is dashed in full. A prepared scene keeps more, for a zoom may reveal them.
const FEW_DASHES: f64 = 256.0;
const FEW_PREPARED_DASHES: f64 = 65_536.0;
/// Where a prepared scene keeps the dashes of a path that has more.
const PREPARED_WINDOW: Rect = Rect::new(-65_536.0, -65_536.0, 65_536.0, 65_536.0);

/// The error allowed in the length of a curve, in pixels.
const LENGTH_TOLERANCE: f64 = 1e-3;

/// What all of a scene's dashers share.
pub(super) struct DashLimits {
    window: Rect,
    few: f64,
    count: AtomicUsize,
}

impl DashLimits {
    /// `picture` is all that will be seen, if that is known.
    pub(super) fn new(picture: Option<Rect>) -> Self {
        let (window, few) =
            picture.map_or((PREPARED_WINDOW, FEW_PREPARED_DASHES), |window| (window, FEW_DASHES));
        Self { window, few, count: AtomicUsize::new(0) }
    }
}

/// Takes each dash, and whether it is a whole closed subpath.
type Sink<'a> = dyn FnMut(&[Segment], bool) + 'a;

pub(super) struct Dasher<'a> {
    limits: &'a DashLimits,
    uncounted: f64,
    pattern: &'a [f32],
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
    pub(super) fn new(limits: &'a DashLimits) -> Self {
        Self {
            limits,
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
        points: &[[f32; 2]],
        pattern: &'a [f32],
        style: &StrokeStyle,
        scale: f64,
        reach: f64,
        transform: Affine,
    ) -> Option<f32> {
        self.pattern = pattern;
        self.period = pattern.iter().copied().map(f64::from).sum();
        self.offset = style.dash_offset.into();
        self.tolerance = LENGTH_TOLERANCE / scale;
        let steps = points
            .windows(2)
            .map(|pair| (pair[1][0] - pair[0][0]).abs() + (pair[1][1] - pair[0][1]).abs());
        let many = f64::from(steps.sum::<f32>()) > self.limits.few * self.spacing();
        let margin = 2.0 * reach * scale;
        self.visible = many.then(|| (transform, self.limits.window.inflate(margin, margin)));
        (many && self.spacing() * scale < FADE_SPACING).then(|| {
            let caps = [style.start_cap, style.end_cap]
                .map(|cap| if cap == Cap::Butt { 0.0 } else { style.half_width });
            let ink = pattern
                .as_chunks()
                .0
                .iter()
                .map(|&[dash, gap]| f64::from(dash + gap.min(caps[0] + caps[1])));
            (ink.sum::<f64>() / self.period).min(1.0) as f32
        })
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
        (self.index, self.left) = (0, self.pattern[0].into());
        self.skip(self.offset);
        self.hold_next = closed && self.is_dash();
        for segment in subpath {
            self.cull(segment, 0, sink)?;
        }
        if self.hold_next {
            sink(&self.dash, true);
        } else {
            self.dash.append(&mut self.first_dash);
            sink(&self.dash, false);
        }
        self.dash.clear();
        Ok(())
    }

    fn is_dash(&self) -> bool {
        self.index.is_multiple_of(2)
    }

    fn step(&mut self) {
        self.index = if self.index + 1 == self.pattern.len() { 0 } else { self.index + 1 };
        self.left = self.pattern[self.index].into();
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

    fn end_dash(&mut self, sink: &mut Sink<'_>) {
        if std::mem::take(&mut self.hold_next) {
            std::mem::swap(&mut self.dash, &mut self.first_dash);
        } else {
            sink(&self.dash, false);
        }
        self.dash.clear();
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
                self.end_dash(sink);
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
                self.end_dash(sink);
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
        let dashes = std::mem::take(&mut self.uncounted).min(2.0 * MAX_DASHES as f64) as usize;
        check_limit(
            "dashes",
            self.limits.count.fetch_add(dashes, Ordering::Relaxed) + dashes,
            MAX_DASHES,
        )
    }
}
