//! Strokes a path: chooses its pen, cuts it into dashes, and outlines each or keeps its centre line.

use kurbo::{Affine, Cap, CubicBez, Ellipse, Join, Point, Rect, Vec2};

use super::bounds::FAR;
use super::dash::Dasher;
use super::edges::{Draw, Load, distance_radius, edge, flag};
use super::pen::{Corner, Pen};
use super::segment::Segment;
use super::writer::Writer;
use crate::Error;
use crate::budget::Budget;
use crate::scene::list::{List, Path, StrokeStyle, tag};

/// A round-joined polyline keeps its centre line if its subpaths average this many points and it is thin enough to be
/// shaded by distance. On shorter ones the outline costs little, and its coverage is more exact.
const LONG_POLYLINE: usize = 64;
/// From this many points on it keeps its centre line at any width, which takes a sixth of the memory.
const HUGE_POLYLINE: usize = 8192;

/// The least radius of an aliased pen, in pixels. A thinner one could pass between two pixels' centres.
const ALIASED_RADIUS: f64 = 0.5;

/// Strokes paths, and keeps its scratch between them.
pub(super) struct Stroker<'a> {
    list: &'a List,
    dasher: Dasher<'a>,
    subpath: Vec<Segment>,
    /// A dash or a subpath in the space of a widened pen.
    mapped: Vec<Segment>,
    corners: Vec<Corner>,
}

impl<'a> Stroker<'a> {
    pub(super) fn new(list: &'a List, dashes: &'a Budget, window: Rect) -> Self {
        let dasher = Dasher::new(dashes, window);
        Self { list, dasher, subpath: Vec::new(), mapped: Vec::new(), corners: Vec::new() }
    }

    /// Writes a stroke's edges, and sets the pen, bounds, flags and opacity of its draw.
    pub(super) fn stroke(
        &mut self,
        path: &Path,
        style: &StrokeStyle,
        transform: Affine,
        aliased: bool,
        writer: &mut Writer<'_>,
        draw: &mut Draw,
    ) -> Result<Load, Error> {
        let (points, tags) = self.list.points_of(&path.points);
        let scale = longer_axis(transform);
        let reach = style.half_width
            * if style.join == Join::Miter { style.miter_limit.max(1.5) } else { 1.5 };
        draw.flags = flag::STROKE
            | if points.len() == 2 { flag::STRAIGHT } else { 0 }
            | if aliased { flag::ALIASED | flag::AT_LEAST_A_PIXEL } else { 0 };
        if !writer.place(points, path.reach, reach, transform) {
            draw.flags |= flag::WINDOWED;
            return Ok(Load::default());
        }
        let mut pattern = self.list.dashes_of(style);
        if !pattern.is_empty() {
            if let Some(opacity) =
                self.dasher.begin(points, pattern, style, scale, reach, transform)
            {
                (pattern, draw.opacity) = (&[], opacity);
                draw.flags |= flag::FADED;
            } else if self.dasher.is_windowed() {
                draw.flags |= flag::WINDOWED;
            }
        }
        let widened = if aliased { widened_pen(transform, style.half_width) } else { None };
        let (pen_space, radius) = widened.map_or((transform, style.half_width), |pen| (pen, 1.0));
        let [a, b, c, d, ..] = pen_space.as_coeffs();
        draw.pen = [a, b, c, d].map(|value| ((value * radius) as f32).clamp(-FAR, FAR));

        let mut centre_line = false;
        if pattern.is_empty() && !aliased && !writer.is_far() && keeps_spine(tags, style, draw.pen)
        {
            write_spine(points, tags, style, writer);
            draw.flags |= flag::POLYLINE;
            centre_line = true;
        } else {
            let Self { dasher, subpath, mapped, corners, .. } = self;
            writer.set_transform(pen_space);
            let to_pen_space = widened.map(|pen| pen.inverse() * transform);
            let mut pen =
                Pen::new(writer, style, radius, radius * widened.map_or(scale, longer_axis));
            let mut outline = |segments: &[Segment], closed: bool| {
                if let Some(map) = to_pen_space {
                    mapped.clear();
                    mapped.extend(segments.iter().map(|segment| segment.mapped(map)));
                    pen.outline(mapped, closed, corners);
                } else {
                    pen.outline(segments, closed, corners);
                }
                pen.writer.charge()
            };
            subpath.clear();
            for (index, &word) in tags.iter().enumerate() {
                let at = |step: usize| points[index + step];
                // A push in each arm, or the segment would go through the stack.
                match word & tag::KIND {
                    tag::LINE => subpath.push(Segment::line(at(0), at(1))),
                    tag::CUBIC => {
                        centre_line = true;
                        let curve = CubicBez::new(at(0), at(1), at(2), at(3));
                        subpath.push(Segment::cubic(curve, Vec2::new(1.0, 0.0)));
                    }
                    _ => continue,
                }
                if word & tag::LAST != 0 {
                    let closed = word & tag::CLOSED != 0;
                    if pattern.is_empty() {
                        outline(subpath, closed)?;
                    } else {
                        dasher.dash(subpath, closed, &mut outline)?;
                    }
                    subpath.clear();
                }
            }
        }
        let measure = writer.measure();
        draw.bounds = measure.bounds;
        if centre_line {
            let ([a, b, c, d], [left, top, right, bottom]) = (draw.pen, measure.bounds);
            let [across, down] = [(a * a + c * c).sqrt(), (b * b + d * d).sqrt()];
            draw.bounds = [left - across, top - down, right + across, bottom + down];
        }
        Ok(measure.load)
    }
}

#[inline]
fn longer_axis(transform: Affine) -> f64 {
    let [a, b, c, d, ..] = transform.as_coeffs();
    (a * a + b * b).max(c * c + d * d).sqrt()
}

/// If the pen is less than a pixel wide in some direction: the map from the unit circle to one that is not.
fn widened_pen(transform: Affine, radius: f64) -> Option<Affine> {
    let (radii, angle) = Ellipse::from_affine(transform.pre_scale(radius)).radii_and_rotation();
    let [longer, shorter] = [radii.x, radii.y].map(|radius| radius.max(ALIASED_RADIUS));
    (radii.y < ALIASED_RADIUS).then(|| Affine::rotate(angle).pre_scale_non_uniform(longer, shorter))
}

fn keeps_spine(tags: &[u8], style: &StrokeStyle, pen: [f32; 4]) -> bool {
    if style.join != Join::Round || tags.len() < LONG_POLYLINE {
        return false;
    }
    let count = |mask: u8, value: u8| tags.iter().filter(|&&word| word & mask == value).count();
    let enough = if distance_radius(pen).is_some() { LONG_POLYLINE } else { HUGE_POLYLINE };
    count(tag::KIND, tag::CUBIC) == 0 && tags.len() >= enough * count(tag::FIRST, tag::FIRST)
}

/// Writes a polyline's centre line. A square cap becomes a butt cap on a longer segment.
fn write_spine(points: &[Point], tags: &[u8], style: &StrokeStyle, writer: &mut Writer<'_>) {
    let mut start = 0;
    for last in (0..tags.len()).filter(|&index| tags[index] & tag::LAST != 0) {
        let subpath = &points[start..last + 2];
        start = last + 2;
        let (first, end) = (subpath[0], subpath[subpath.len() - 1]);
        let (second, before_end) = (subpath[1], subpath[subpath.len() - 2]);
        if tags[last] & tag::CLOSED != 0 {
            subpath[..subpath.len() - 1]
                .iter()
                .for_each(|&point| writer.spine_point(point, edge::SPINE));
            // The last segment looks one point ahead for its join.
            writer.spine_point(end, 0);
            writer.spine_point(second, 0);
            continue;
        }
        let cap = |cap, butt, round| match cap {
            Cap::Butt => (butt, 0.0),
            Cap::Square => (butt, style.half_width),
            Cap::Round => (round, 0.0),
        };
        let (mut word, before) = cap(style.start_cap, edge::BUTT_START, edge::ROUND_START);
        let (end_word, after) = cap(style.end_cap, edge::BUTT_END, edge::ROUND_END);
        let mut point = first - Segment::line(first, second).leaving * before;
        for &next in &subpath[1..subpath.len() - 1] {
            writer.spine_point(point, edge::SPINE | word);
            (point, word) = (next, 0);
        }
        writer.spine_point(point, edge::SPINE | word | end_word);
        writer.spine_point(end + Segment::line(before_end, end).leaving * after, 0);
    }
}
