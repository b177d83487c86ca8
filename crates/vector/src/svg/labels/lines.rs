//! Sets a paragraph's pieces in lines: CSS 2, section 10.8.

use std::rc::Rc;

use super::boxes::VerticalAlign;
use super::paragraph::{Kind, Paragraph, reach, rise};
use crate::svg::style::{Align, LineHeight, WordBreak};
use crate::svg::text::visual_order;

/// Something that stands in a line as a whole, with its margins.
pub(super) struct Atom {
    pub(super) size: [f32; 2],
    /// From its top.
    pub(super) baseline: f32,
    pub(super) align: VerticalAlign,
}

pub(super) struct Line {
    pub(super) baseline: f32,
    /// From left to right: a piece, and its left and right side without the room for its spans' edges.
    pub(super) pieces: Vec<(usize, [f32; 2])>,
}

#[derive(Default)]
pub(super) struct Lines {
    pub(super) lines: Vec<Line>,
    pub(super) height: f32,
    /// The top left corner of each atom.
    pub(super) corners: Vec<[f32; 2]>,
}

pub(super) fn set(paragraph: &Paragraph, atoms: &[Atom], width: f32) -> Lines {
    let (style, pieces) = (&paragraph.spans[0].style, &paragraph.pieces);
    let widths: Vec<f32> = atoms.iter().map(|atom| atom.size[0]).collect();
    let indent = |line: usize| if line == 0 { style.indent } else { 0.0 };
    let mut set = Lines { corners: vec![[0.0; 2]; atoms.len()], ..Lines::default() };
    for (range, used) in
        paragraph.break_lines(&widths, |line| width - indent(line), WordBreak::Overflow)
    {
        let [above, below] = line_reach(paragraph, range.clone(), atoms);
        let (top, baseline) = (set.height, set.height + above);
        set.height = baseline + below;

        let is_last = range.end == pieces.len() || pieces[range.end - 1].kind == Kind::Newline;
        let is_inked =
            |&index: &usize| matches!(pieces[index].kind, Kind::Cluster(_) | Kind::Atom(_));
        let shown = range.start..range.clone().rfind(is_inked).map_or(range.start, |last| last + 1);
        let (indent, backwards) = (indent(set.lines.len()), style.right_to_left);
        let free = width - indent - used;
        let spaces = shown.clone().filter(|index| !is_inked(index)).count();
        let justifies = style.align == Align::Justify && !is_last && spaces > 0 && free > 0.0;
        // A line that is too long sticks out at its end, however it is aligned.
        let share = if free < 0.0 { Align::Start } else { style.align }.share(backwards);
        let mut pen =
            if backwards { 0.0 } else { indent } + if justifies { 0.0 } else { share * free };

        let mut line = Line { baseline, pieces: Vec::with_capacity(shown.len()) };
        for index in visual_order(shown.clone().map(|index| pieces[index].level)) {
            let (index, left) = (shown.start + index, pen);
            let piece = &pieces[index];
            pen += piece.width(&widths)
                + if justifies && !is_inked(&index) { free / spaces as f32 } else { 0.0 };
            line.pieces.push((index, [left + piece.room[0], pen - piece.room[1]]));
            if let Kind::Atom(index) = piece.kind {
                let atom = &atoms[index];
                let y = match atom.align {
                    VerticalAlign::Top => top,
                    VerticalAlign::Bottom => set.height - atom.size[1],
                    align => {
                        baseline
                            - rise(align, atom.reach(), &paragraph.spans[piece.span])
                            - atom.baseline
                    }
                };
                set.corners[index] = [left + piece.room[0], y];
            }
        }
        set.lines.push(line);
    }
    set
}

impl Atom {
    fn reach(&self) -> [f32; 2] {
        [self.baseline, self.size[1] - self.baseline]
    }
}

/// How far a line reaches above and below its baseline.
fn line_reach(paragraph: &Paragraph, pieces: std::ops::Range<usize>, atoms: &[Atom]) -> [f32; 2] {
    let (mut all, mut last) = ([f32::MIN; 2], None);
    let mut include = |[above, below]: [f32; 2], rise: f32| {
        all = [all[0].max(above + rise), all[1].max(below - rise)]
    };
    let (mut from_top, mut from_bottom) = (0.0_f32, 0.0_f32);
    for piece in &paragraph.pieces[pieces] {
        let span = &paragraph.spans[piece.span];
        include(span.reach, 0.0);
        match piece.kind {
            Kind::Atom(atom) => match (&atoms[atom], atoms[atom].align) {
                (atom, VerticalAlign::Top) => from_top = from_top.max(atom.size[1]),
                (atom, VerticalAlign::Bottom) => from_bottom = from_bottom.max(atom.size[1]),
                (atom, align) => include(atom.reach(), rise(align, atom.reach(), span)),
            },
            // Under a normal line height, a fallback font has its say.
            Kind::Cluster(cluster) if matches!(span.style.line_height, LineHeight::Normal) => {
                let cluster = &paragraph.shaped.clusters[cluster];
                let key = Some((Rc::as_ptr(&cluster.face), piece.span));
                if std::mem::replace(&mut last, key) != key {
                    include(reach(cluster.face.metrics(cluster.size), &span.style), span.rise);
                }
            }
            _ => {}
        }
    }
    all[1] = all[1].max(from_top - all[0]);
    [all[0].max(from_bottom - all[1]), all[1]]
}
