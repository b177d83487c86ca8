//! Lays out a `<text>` as SVG 2, section 11.5, does, and writes it as paths.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use kurbo::{Affine, Rect, Shape, Vec2};

use super::node::plain;
use super::spans::{Character, Content};
use super::writer::{Styled, Writer};
use crate::Error;
use crate::svg::markup::{Outline, put};
use crate::svg::text::{Cluster, Ink, visual_order};

/// A cluster on its line, whose x runs along the text.
#[derive(Clone, Copy)]
struct Slot {
    span: usize,
    /// The sum of `dx` and `dy` up to it.
    shift: Vec2,
    degrees: f32,
    advance: f64,
    stretch: f64,
}

/// What is drawn with one span's paint.
#[derive(Default)]
struct Marks {
    ink: Ink,
    /// Path data of the lines under the glyphs, and of those over them.
    lines: [String; 2],
}

struct Layout<'c, 'a> {
    content: &'c Content<'a>,
    marks: Vec<Marks>,
    /// Of the glyphs' cells, which is what `objectBoundingBox` means for a text.
    bounds: Option<Rect>,
    pen: Vec2,
    /// Where the text has got to on its path.
    on_track: Option<(usize, Vec2)>,
}

impl<'a> Writer<'a> {
    #[inline(never)]
    pub(super) fn text(&mut self, element: &Styled<'a>) -> Result<(), Error> {
        let content = self.gather_text(element)?;
        let marks = content.spans.iter().map(|_| Marks::default()).collect();
        let mut layout =
            Layout { content: &content, marks, bounds: None, pen: Vec2::ZERO, on_track: None };
        let track = |it: &Character| content.spans[it.span].track.as_ref().map(|track| track.0);
        let mut start = 0;
        for chunk in
            content.characters.chunk_by(|a, b| b.position == [None; 2] && track(a) == track(b))
        {
            self.chunk(&mut layout, start..start + chunk.len());
            start += chunk.len();
        }
        if let Some(bounds) = layout.bounds.filter(Rect::is_finite) {
            self.write_text(element, &layout, bounds);
        }
        self.count()
    }

    fn chunk(&mut self, layout: &mut Layout<'_, 'a>, range: Range<usize>) {
        let Content { text, characters, spans, .. } = layout.content;
        let end = characters.get(range.end).map_or(text.len(), |next| next.byte);
        let characters = &characters[range.clone()];
        let (first, vertical) = (characters[0], spans[0].style.vertical);
        let (text, style) = (&text[first.byte..end], &spans[first.span].style);
        let runs: Vec<_> = characters.chunk_by(|a, b| a.span == b.span).map(|run| run[0]).collect();
        let ends = runs.iter().skip(1).map(|run| run.byte - first.byte).chain([text.len()]);
        let styles: Vec<_> =
            ends.zip(&runs).map(|(end, run)| (end, &*spans[run.span].style)).collect();
        let shaped = self.typesetter.shape(text, &styles, style.right_to_left);

        // A vertical line is laid out as a horizontal one, and then turned.
        let to_line = |[x, y]: [f32; 2]| {
            if vertical { Vec2::new(y.into(), (-x).into()) } else { Vec2::new(x.into(), y.into()) }
        };
        let (mut shift, mut taken) = (Vec2::ZERO, 0);
        let slot = |cluster: &Cluster| {
            let own = taken
                + characters[taken..]
                    .partition_point(|it| it.byte - first.byte < cluster.bytes.start);
            let end = (own + 1).min(characters.len());
            shift += characters[std::mem::replace(&mut taken, end)..end]
                .iter()
                .map(|it| to_line(it.offset))
                .fold(Vec2::ZERO, |a, b| a + b);
            let (span, degrees) = (runs[cluster.span].span, characters[end - 1].degrees);
            Slot { span, shift, degrees, advance: cluster.advance.into(), stretch: 1.0 }
        };
        let mut slots: Vec<Slot> = shaped.clusters.iter().map(slot).collect();
        let Some(first_shift) = slots.first().map(|slot| slot.shift) else { return };
        fit_lengths(layout.content, range, &shaped.clusters, &mut slots);

        let order = visual_order(shaped.clusters.iter().map(|cluster| cluster.level));
        let (mut starts, mut along, mut extent) =
            (vec![0.0; slots.len()], 0.0, [f64::MAX, f64::MIN]);
        for &index in &order {
            starts[index] = along + slots[index].shift.x;
            along += slots[index].advance;
            let ends = [starts[index], starts[index] + slots[index].advance];
            extent = [extent[0].min(ends[0]).min(ends[1]), extent[1].max(ends[0]).max(ends[1])];
        }
        let anchored = first_shift.x
            - extent[0]
            - f64::from(style.anchor.share(style.right_to_left)) * (extent[1] - extent[0]);
        let reached = Vec2::new(anchored + along + shift.x, shift.y);

        let track = spans[first.span].track.as_ref();
        let [x, y] = first.position.map(|it| it.map(f64::from));
        let origin = Vec2::new(x.unwrap_or(layout.pen.x), y.unwrap_or(layout.pen.y));
        let mut line = Affine::translate(origin).pre_rotate(if vertical { FRAC_PI_2 } else { 0.0 });
        layout.pen = (line * reached.to_point()).to_vec2();
        let mut lead = Vec2::new(anchored, 0.0);
        if let Some((span, _, start)) = track {
            let so_far = layout.on_track.filter(|it| it.0 == *span).map_or(Vec2::ZERO, |it| it.1);
            let from = Vec2::new(if vertical { y } else { x }.unwrap_or(so_far.x), so_far.y);
            (lead, layout.on_track) =
                (lead + from + Vec2::new(*start, 0.0), Some((*span, from + reached)));
        }

        let mut stroke: Option<(usize, Affine, f64)> = None;
        for index in order {
            let (slot, cluster) = (slots[index], &shaped.clusters[index]);
            let (span, half) = (&spans[slot.span], f64::from(cluster.width) * slot.stretch / 2.0);
            let drop = f64::from(if vertical { 0.0 } else { span.drop } - span.rise);
            let mut at = lead + Vec2::new(starts[index], slot.shift.y + drop);
            if let Some((_, track, _)) = track {
                let Some(frame) = track.at(at.x + half, cluster.size) else { continue };
                (line, at.x) = (frame, -half);
                layout.pen = frame.translation() + Vec2::new(slot.advance, 0.0);
            }
            let cell = line.pre_translate(at).pre_rotate(f64::from(slot.degrees).to_radians());
            // A decoration runs on for as long as the glyphs stand in a row.
            let follows = |(_, start, length): &(usize, Affine, f64)| {
                let next = start.pre_translate(Vec2::new(*length, 0.0)).as_coeffs();
                next.iter().zip(cell.as_coeffs()).all(|(a, b)| (a - b).abs() < 1e-4)
            };
            match &mut stroke {
                Some(stroke) if stroke.0 == slot.span && follows(stroke) => {
                    stroke.2 += slot.advance
                }
                _ => layout.decorate(stroke.replace((slot.span, cell, slot.advance))),
            }
            let (glyph, area) = orient(cluster, text, vertical, slot.advance);
            let area = cell.transform_rect_bbox(area);
            layout.bounds = Some(layout.bounds.map_or(area, |bounds| bounds.union(area)));
            if span.style.visible {
                let transform = cell.pre_scale_non_uniform(slot.stretch, 1.0) * glyph;
                self.typesetter.draw(
                    &mut layout.marks[slot.span].ink,
                    text,
                    &shaped,
                    cluster,
                    transform,
                );
            }
        }
        layout.decorate(stroke);
    }

    fn write_text(&mut self, element: &Styled<'a>, layout: &Layout<'_, 'a>, bounds: Rect) {
        let spans = &layout.content.spans;
        let mut glyphs = String::from(r#"<path fill-rule="nonzero" stroke-linecap="butt""#);
        glyphs.push_str(if element.style.crisp_text {
            r#" shape-rendering="crispEdges""#
        } else {
            r#" shape-rendering="auto""#
        });
        if self.has_markers {
            glyphs.push_str(r#" marker-start="none" marker-mid="none" marker-end="none""#);
        }
        self.out.push_str(if element.place.in_clip { "<path" } else { "<g" });
        self.write_identity(element);
        if element.place.in_clip {
            // A clip may hold no groups, and has no paint.
            self.write_placement(element);
            self.out.push_str(r#" clip-rule="nonzero" visibility="visible" d=""#);
            self.out.extend(
                layout
                    .marks
                    .iter()
                    .flat_map(|marks| [&marks.lines[0], &marks.ink.outlines, &marks.lines[1]])
                    .map(String::as_str),
            );
            return self.out.push_str(r#""/>"#);
        }
        self.write_style(element);
        put!(&mut self.out, r#">{glyphs} fill="none" stroke="none" d="{}"/>"#, Outline(bounds));

        // Lines of no length draw nothing, and give each path the box of the whole text.
        let corners = format!(
            "M{} {}h0M{} {}h0",
            bounds.x0 as f32, bounds.y0 as f32, bounds.x1 as f32, bounds.y1 as f32
        );
        let path = |out: &mut String, span: usize, data: &str| {
            if !data.is_empty() {
                out.extend([
                    glyphs.as_str(),
                    r#" d=""#,
                    if spans[span].style.has_paint_server { &corners } else { "" },
                    data,
                    r#""/>"#,
                ]);
            }
        };
        let mut open: Vec<usize> = Vec::new();
        let close = |out: &mut String, span: usize| {
            path(out, span, &layout.marks[span].lines[1]);
            out.push_str(if spans[span].attributes.is_empty() { "" } else { "</g>" });
        };
        for (index, (span, marks)) in spans.iter().zip(&layout.marks).enumerate() {
            while let Some(done) = open.pop_if(|open| *open != span.parent) {
                close(&mut self.out, done);
            }
            open.push(index);
            if !span.attributes.is_empty() {
                put!(&mut self.out, "<g{}>", span.attributes);
            }
            marks.ink.write_shadows(&mut self.out, &span.style.shadows);
            path(&mut self.out, index, &marks.lines[0]);
            path(&mut self.out, index, &marks.ink.outlines);
            self.out.push_str(&marks.ink.coloured);
        }
        open.into_iter().rev().for_each(|span| close(&mut self.out, span));
        self.out.push_str("</g>");
    }
}

impl Layout<'_, '_> {
    /// Adds the decorations of a span's glyphs that stand in a row of some length.
    fn decorate(&mut self, row: Option<(usize, Affine, f64)>) {
        let Some((span, frame, length)) = row else { return };
        let span = &self.content.spans[span];
        let (metrics, half_height) =
            (span.metrics, (span.metrics.ascent + span.metrics.descent) / 2.0);
        let middles = if self.content.spans[0].style.vertical {
            [half_height, -half_height, 0.0]
        } else {
            [metrics.underline_drop, -metrics.ascent, -metrics.line_through_rise]
        };
        for (line, (owner, middle)) in span.lines.into_iter().zip(middles).enumerate() {
            let Some(owner) = owner.filter(|_| span.style.visible) else { continue };
            let [top, bottom] =
                [-0.5, 0.5].map(|side| f64::from(middle + side * metrics.line_thickness));
            let outline = frame * Rect::new(0.0, top, length, bottom).to_path(0.0);
            self.marks[owner].lines[line / 2].push_str(&outline.to_svg());
        }
    }
}

/// How a cluster's glyphs stand in their cell, and the cell.
fn orient(cluster: &Cluster, text: &str, vertical: bool, advance: f64) -> (Affine, Rect) {
    let metrics = cluster.face.metrics(cluster.size);
    let (ascent, descent, half) =
        (f64::from(metrics.ascent), f64::from(metrics.descent), f64::from(cluster.width) / 2.0);
    let cell = Rect::new(0.0, -ascent, advance, descent);
    if !vertical {
        return (Affine::IDENTITY, cell);
    }
    // A vertical line runs through the middle of its glyphs.
    let middle = Vec2::new(0.0, (ascent - descent) / 2.0);
    let first = text[cluster.bytes.start..].chars().next().unwrap_or(' ');
    if unicode_vo::char_orientation(first) == unicode_vo::Orientation::Upright {
        let turn = Affine::rotate_about(-FRAC_PI_2, (half, 0.0)) * Affine::translate(middle);
        (turn, Rect::new(0.0, -half, advance, half))
    } else {
        (Affine::translate(middle), cell + middle)
    }
}

/// Applies `textLength` to the elements that lie within the chunk, inner ones first.
fn fit_lengths(
    content: &Content<'_>,
    chunk: Range<usize>,
    clusters: &[Cluster],
    slots: &mut [Slot],
) {
    let byte = |character: usize| {
        content.characters.get(character).map_or(content.text.len(), |it| it.byte)
    };
    let first = content.spans.partition_point(|span| span.characters.start < chunk.start);
    let count = content.spans[first..].partition_point(|span| span.characters.start < chunk.end);
    for span in content.spans[first..first + count]
        .iter()
        .rev()
        .filter(|span| span.characters.end <= chunk.end)
    {
        let wanted = plain(span.node, "textLength")
            .and_then(|it| span.style.units.length(it, span.style.diagonal()));
        let Some(wanted) = wanted.filter(|it| *it >= 0.0).map(f64::from) else { continue };
        let [start, end] = [span.characters.start, span.characters.end].map(|it| {
            clusters.partition_point(|cluster| cluster.bytes.start < byte(it) - byte(chunk.start))
        });
        let slots = &mut slots[start..end];
        let length: f64 = slots.iter().map(|slot| slot.advance).sum();
        if plain(span.node, "lengthAdjust") == Some("spacingAndGlyphs") && length > 0.0 {
            for slot in slots {
                (slot.advance, slot.stretch) =
                    (slot.advance * wanted / length, slot.stretch * wanted / length);
            }
        } else if let Some((_, gaps)) = slots.split_last_mut() {
            let extra = (wanted - length) / gaps.len() as f64;
            gaps.iter_mut().for_each(|slot| slot.advance += extra);
        }
    }
}
