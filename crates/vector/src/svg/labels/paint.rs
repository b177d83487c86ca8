//! Writes boxes that have been laid out as plain SVG.

use std::collections::BTreeMap;
use std::rc::Rc;

use kurbo::{Affine, Insets, Line as Segment, Point, Rect, Shape, Vec2};
use peniko::Color;
use usvg::roxmltree::Node;

use super::boxes::{Border, BoxStyle, Dashes, Display};
use super::build::{Block, Content};
use super::layout::{Fragment, lay_out};
use super::lines::Line;
use super::paragraph::{Kind, Paragraph};
use crate::svg::marks;
use crate::svg::markup::{Matrix, Outline, put};
use crate::svg::style::tokens::parts;
use crate::svg::style::{Frame, Hex, Inherited};
use crate::svg::text::{Ink, Typesetter};

/// How closely rounded corners follow their arcs, in pixels.
const TOLERANCE: f64 = 0.01;

/// A label as SVG.
#[derive(Default)]
pub(in crate::svg) struct Output<'a> {
    pub(in crate::svg) markup: String,
    /// The `<svg>` elements to insert: the place in the markup, the element, what it inherits, and its box.
    pub(in crate::svg) drawings: Vec<(usize, Node<'a, 'a>, Rc<Inherited>, Rect)>,
}

struct Painter<'p, 't, 'a> {
    output: Output<'a>,
    typesetter: &'p mut Typesetter<'t>,
    new_id: &'p mut dyn FnMut() -> String,
}

/// Lays out a label in `area`, and paints it.
pub(in crate::svg) fn paint<'a>(
    label: &Block<'a>,
    area: Rect,
    typesetter: &mut Typesetter<'_>,
    new_id: &mut dyn FnMut() -> String,
) -> Output<'a> {
    let mut painter = Painter { output: Output::default(), typesetter, new_id };
    painter.fragment(&lay_out(label, [area.width() as f32, area.height() as f32]), area.origin());
    painter.output
}

fn vector([x, y]: [f32; 2]) -> Vec2 {
    Vec2::new(x.into(), y.into())
}

fn insets([top, right, bottom, left]: [f32; 4]) -> Insets {
    Insets::new(left.into(), top.into(), right.into(), bottom.into())
}

/// The path of a box whose border box is `area`, `depth` pixels inside it.
fn rounded(own: &BoxStyle, area: Rect, depth: f64) -> String {
    let [a, b, c, d] = own.radii.map(|it| f64::from(it.of(area.size().min_side() as f32)));
    let inner = area.inset(-depth);
    if a + b + c + d <= 0.0 || !inner.is_finite() {
        return Outline(inner).to_string();
    }
    let [a, b, c, d] = [a, b, c, d].map(|radius| (radius - depth).max(0.0));
    inner
        .to_rounded_rect((a, b, c, d))
        .to_path(TOLERANCE.max(inner.size().max_side() * 1e-6))
        .to_svg()
}

impl<'a> Painter<'_, '_, 'a> {
    fn fill(&mut self, path: impl std::fmt::Display, colour: Color) {
        put!(&mut self.output.markup, r#"<path fill="{}" d="{path}"/>"#, Hex(colour));
    }

    fn fragment(&mut self, fragment: &Fragment<'_, 'a>, origin: Point) {
        let Block { style, own, content, .. } = fragment.block;
        let area = Rect::from_origin_size(
            origin + vector(fragment.corner),
            vector(fragment.size).to_size(),
        );
        let mut groups = 0;
        let transform = own.transform.as_ref().and_then(|(transform, pivot)| {
            let frame = Frame { units: style.units, area };
            let pivot = frame.position(&parts(pivot))?.to_vec2();
            Some(Affine::translate(pivot) * frame.transform(transform)? * Affine::translate(-pivot))
        });
        if transform.is_some() || own.opacity.is_some() {
            let (matrix, opacity) =
                (Matrix(transform.unwrap_or_default()), own.opacity.unwrap_or(1.0));
            put!(&mut self.output.markup, r#"<g transform="{matrix}" opacity="{opacity}">"#);
            groups += 1;
        }
        if style.visible {
            self.decorate(own, area, 1.0);
        }
        if own.clips {
            let (id, depth) = ((self.new_id)(), own.border_widths()[0].into());
            let path = rounded(own, area.round(), depth);
            put!(
                &mut self.output.markup,
                r#"<clipPath id="{id}"><path d="{path}"/></clipPath><g clip-path="url(#{id})">"#
            );
            groups += 1;
        }
        let (start, inner) =
            (area.origin() + vector(fragment.inset), area - insets(fragment.edges));
        match content {
            Content::Paragraph(paragraph) => {
                fragment.lines.iter().for_each(|it| self.line(paragraph, it, start))
            }
            Content::Picture(index, _) if style.visible && inner.area() > 0.0 => {
                let (Point { x, y }, width, height) =
                    (inner.origin(), inner.width(), inner.height());
                put!(
                    &mut self.output.markup,
                    r#"<image href="{index}" x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none"/>"#
                );
            }
            Content::Svg(node, _) => self.output.drawings.push((
                self.output.markup.len(),
                *node,
                Rc::clone(style),
                inner,
            )),
            _ => {}
        }
        if let Some([baseline, _]) =
            fragment.baselines.filter(|_| own.display == Display::ListItem && style.visible)
        {
            self.bullet(style, Point::new(area.x0, start.y + f64::from(baseline)));
        }
        fragment.children.iter().for_each(|child| self.fragment(child, start));
        (0..groups).for_each(|_| self.output.markup.push_str("</g>"));
    }

    /// Draws a box's shadows, background and borders, which browsers move to whole pixels.
    fn decorate(&mut self, own: &BoxStyle, area: Rect, opacity: f32) {
        let area = area.round();
        for shadow in own.shadows.iter().rev() {
            let path = rounded(own, area + vector(shadow.offset), (-shadow.spread).into());
            let (colour, deviation) = (Hex(shadow.colour), shadow.blur.max(0.0) / 2.0);
            put!(
                &mut self.output.markup,
                r#"<path fill="{colour}" filter="{} blur({deviation})" d="{path}"/>"#,
                marks::FUNCTION
            );
        }
        if let Some(colour) = own.background {
            self.fill(rounded(own, area, 0.0), colour.multiply_alpha(opacity));
        }
        let corners =
            [(area.x0, area.y0), (area.x1, area.y0), (area.x1, area.y1), (area.x0, area.y1)];
        let is_round = own.radii.iter().any(|radius| radius.of(1.0) > 0.0)
            && own.borders.iter().all(Option::is_some);
        for (side, border) in own.borders.iter().enumerate().take(if is_round { 1 } else { 4 }) {
            let Some(Border { width, colour, dashes }) = *border else { continue };
            let half = f64::from(width) / 2.0;
            let inwards =
                half * Vec2::from([(0.0, 1.0), (-1.0, 0.0), (0.0, -1.0), (1.0, 0.0)][side]);
            let straight = || {
                (Segment::new(corners[side], corners[(side + 1) % 4]) + inwards)
                    .to_path(TOLERANCE)
                    .to_svg()
            };
            let path = if is_round { rounded(own, area, half) } else { straight() };
            let [dash, gap] = match dashes {
                Dashes::Solid => [0.0; 2],
                Dashes::Dashed => [3.0 * width, 2.0 * width],
                Dashes::Dotted => [width; 2],
            };
            let colour = Hex(colour.multiply_alpha(opacity));
            put!(
                &mut self.output.markup,
                r#"<path fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dash} {gap}" d="{path}"/>"#
            );
        }
    }

    /// To the left of a list item's first baseline, by Chromium's measures.
    fn bullet(&mut self, style: &Inherited, at: Point) {
        /// Between the bullet's own box and the item, in pixels.
        const GAP: f64 = 7.0;

        let ascent = f64::from(self.typesetter.metrics(style).ascent.round());
        let offset = (ascent * 2.0 / 3.0).floor();
        let (side, top) =
            (((offset + 1.0) / 2.0).floor(), (1.5 * (ascent - offset)).floor() - ascent);
        let area = Rect::from_origin_size(at + Vec2::new(-offset - GAP, top), (side, side)).round();
        let (round, colour) =
            (area.to_ellipse().to_path(TOLERANCE.max(side * 1e-4)).to_svg(), style.palette.current);
        match &*style.list_style {
            "disc" => self.fill(round, colour),
            "square" => self.fill(Outline(area), colour),
            "circle" => put!(
                &mut self.output.markup,
                r#"<path fill="none" stroke="{}" d="{round}"/>"#,
                Hex(colour)
            ),
            _ => {}
        }
    }

    fn line(&mut self, paragraph: &Paragraph, line: &Line, origin: Point) {
        let (spans, pieces) = (&paragraph.spans, &paragraph.pieces);
        // Browsers set a line's text on a whole pixel.
        let baseline =
            |span: usize| (origin.y + f64::from(line.baseline - spans[span].rise)).round();
        let mut extents = BTreeMap::<usize, [f32; 2]>::new();
        for &(piece, [left, right]) in &line.pieces {
            let around = |&span: &usize| spans[spans[span].parent].decorated;
            for span in std::iter::successors(spans[pieces[piece].span].decorated, around) {
                let extent = extents.entry(span).or_insert([left, right]);
                *extent = [extent[0].min(left), extent[1].max(right)];
            }
        }
        for (index, [left, right]) in
            extents.into_iter().filter(|(span, _)| spans[*span].style.visible)
        {
            let (span, y) = (&spans[index], baseline(index));
            let (top, bottom) =
                (y - f64::from(span.metrics.ascent), y + f64::from(span.metrics.descent));
            let area =
                Rect::new(origin.x + f64::from(left), top, origin.x + f64::from(right), bottom);
            self.decorate(&span.own, area + insets(span.own.edges(0.0)), span.opacity);
        }
        for run in line.pieces.chunk_by(|a, b| pieces[a.0].span == pieces[b.0].span) {
            let (index, mut ink) = (pieces[run[0].0].span, Ink::default());
            let (span, y, mut extent) = (&spans[index], baseline(index), None);
            for &(piece, [left, right]) in run.iter().filter(|_| span.style.visible) {
                if let Kind::Cluster(cluster) | Kind::Space(cluster) = pieces[piece].kind {
                    let place = Affine::translate((origin.x + f64::from(left), y));
                    self.typesetter.draw(
                        &mut ink,
                        &paragraph.text,
                        &paragraph.shaped,
                        &paragraph.shaped.clusters[cluster],
                        place,
                    );
                    extent = Some([extent.map_or(left, |[first, _]: [f32; 2]| first), right]);
                }
            }
            let Some([left, right]) = extent.map(|it| it.map(|x| origin.x + f64::from(x))) else {
                continue;
            };
            // Chromium's thickness and places.
            let (thickness, ascent) =
                (f64::from(span.style.font_size() / 10.0).max(1.0), f64::from(span.metrics.ascent));
            let tops = [
                (thickness / 2.0).ceil(),
                -ascent - thickness.floor(),
                -ascent / 3.0 - thickness / 2.0,
            ];
            ink.write_shadows(&mut self.output.markup, &span.style.shadows);
            if !ink.outlines.is_empty() {
                self.fill(&ink.outlines, span.style.palette.current.multiply_alpha(span.opacity));
            }
            self.output.markup.push_str(&ink.coloured);
            for (top, colour) in tops.into_iter().zip(span.style.lines) {
                let Some(colour) = colour else { continue };
                let top = (y + top).round();
                self.fill(
                    Outline(Rect::new(left, top, right, top + thickness.floor())),
                    colour.multiply_alpha(span.opacity),
                );
            }
        }
    }
}
