//! Looks for other writing in a short overlap. Two passages of code or of a log can differ in one
//! digit, or in the few rows of a line that a frame's edge leaves. Cells take that for a pointer or
//! miss it, so this works on pixels.

use super::changes::Change;
use super::evidence::Evidence;
use super::features::{CELL, FLAT, Features, REACH};
use super::{Pair, rims};
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, sub};

/// Over more rows than this, one changed word is likelier a live counter than a repeated passage.
const SHORT_OVERLAP: i32 = 12 * CELL;
/// The tallest glyph. In a shorter overlap, nothing shows whether a mark is taller than its line.
const ONE_LINE: i32 = 3 * CELL;
/// A difference of edge values that a shadow or a tint does not make.
const STRONG: u8 = 20;
/// The least height and area of a glyph. An underline is lower.
const LEAST_HEIGHT: i32 = 6;
const LEAST_PIXELS: usize = 12;
/// The width of the widest pointer or button, and how far the rest of a line is looked for.
const NEIGHBOURHOOD: i32 = 12 * CELL;
/// The rows by which a glyph may stand out of its line.
const OVERHANG: usize = 2;
/// The width at each side where a scrollbar or a window's round corner can be.
const SIDE: i32 = 3 * CELL;

/// Whether a short vertical overlap of lossless frames has other writing in one than in the other.
pub(super) fn are_present(pair: &Pair<'_>, evidence: &Evidence) -> bool {
    let (shift, size) = (evidence.shift, pair.first.edges.size);
    let is_plain =
        shift[X] == 0 && evidence.roughness == 0.0 && !evidence.has_video && !evidence.has_bar;
    if !is_plain || size != pair.second.edges.size {
        return false;
    }
    let mut page = rims::page(pair, Y);
    let [is_top_bare, is_bottom_bare] = pair.changes.bare_ends[Y];
    page.min[Y] = if is_top_bare { 0 } else { page.min[Y] };
    page.max[Y] = if is_bottom_bare { size[Y] } else { page.max[Y] };
    let shared = page.intersect(page.moved(shift));
    if shared.len(Y) > SHORT_OVERLAP {
        return false;
    }
    let proof = Proof { pair, shift, shared };
    let marks = proof.marks();
    let cut_line = |rows| proof.is_cut_line(&marks, shared.with_range(Y, rows));
    marks.iter().any(|&mark| proof.is_glyph(mark))
        || (is_top_bare && cut_line(shared.min[Y]..shared.min[Y] + CELL))
        || (is_bottom_bare && cut_line(shared.max[Y] - CELL..shared.max[Y]))
}

/// The two frames, laid on one another in the first one's pixels.
struct Proof<'a> {
    pair: &'a Pair<'a>,
    shift: Shift,
    shared: Rect,
}

impl Proof<'_> {
    fn edges(&self, p: Point) -> [u8; 2] {
        [self.pair.first.edges.at(p), self.pair.second.edges.at(sub(p, self.shift))]
    }

    /// The places that differ, other than by fixed content. Each is kept or dropped whole, since a
    /// pointer that crosses a table's rule would otherwise fall into pieces of a glyph's size.
    fn marks(&self) -> Vec<Rect> {
        let Pair { first, second, .. } = self.pair;
        let is_fixed = |p| first.edges.at(p) != FLAT && first.edges.at(p) == second.edges.at(p);
        let has_moved = |&p: &Point| !is_fixed(p) && !is_fixed(sub(p, self.shift));
        let mut differs = Grid::<bool>::new(self.shared);
        for p in self.shared.points() {
            let [here, there] = self.edges(p);
            differs[p] = here.abs_diff(there) >= STRONG;
        }
        let places = differs.components(2, |differs| differs).into_iter();
        places.filter(|place| place.iter().any(has_moved)).map(Rect::around).collect()
    }

    /// Whether both frames have ink in a mark that keeps within a line of matching text. A pointer
    /// is taller than the line, or has no ink under it.
    fn is_glyph(&self, mark: Rect) -> bool {
        let shared = self.shared;
        let is_cut = mark.min[Y] == shared.min[Y] || mark.max[Y] == shared.max[Y];
        let Pair { first, second, changes } = self.pair;
        let is_picture_or_button = |frame: &Features, mark: Rect| {
            let floats = |cell| changes.stays(cell) && changes.at(cell) != Change::Fixed;
            let mut cells = mark.grown(CELL).squares(CELL).points();
            cells.any(|cell| floats(cell) || frame.tones.get(cell).is_shaded)
        };
        let has_ink = |side: usize| {
            let inner = mark.grown(-1).points();
            inner.filter(|&p| self.edges(p)[side].abs_diff(FLAT) >= STRONG).count() >= LEAST_PIXELS
        };
        // A rule, which goes on unchanged downwards or to the right, is no writing.
        let is_shared_ink = |p: Point| {
            let [here, there] = self.edges(p);
            let goes_on = |next| shared.contains(next) && self.edges(next)[0] == here;
            here == there && here != FLAT && !goes_on(add(p, [0, 1])) && !goes_on(add(p, [1, 0]))
        };
        let is_unwritten = |&y: &i32| {
            let row = mark.grown(NEIGHBOURHOOD).with_range(Y, y..y + 1).intersect(shared).points();
            row.filter(|&p| !mark.grown(REACH).contains(p) && is_shared_ink(p)).count() < 4
        };
        (!is_cut || shared.len(Y) < ONE_LINE)
            && (LEAST_HEIGHT..=ONE_LINE).contains(&mark.len(Y))
            && !is_picture_or_button(first, mark)
            && !is_picture_or_button(second, mark.moved(sub([0, 0], self.shift)))
            && has_ink(0)
            && has_ink(1)
            && mark.range(Y).filter(is_unwritten).count() <= OVERHANG
    }

    /// Whether the marks keep within the rows at one end, and lie too far apart to be one thing.
    fn is_cut_line(&self, marks: &[Rect], end: Rect) -> bool {
        let middle = end.with_range(X, SIDE..self.pair.first.edges.size[X] - SIDE);
        let touching = marks.iter().filter(|mark| !mark.intersect(middle).is_empty());
        let all = touching.fold(Rect::default(), |all, &mark| all.union(mark));
        let is_bar = |mark: &Rect| mark.len(X) > self.shared.len(X) / 2;
        all.intersect(end) == all && all.len(X) > NEIGHBOURHOOD && !marks.iter().any(is_bar)
    }
}
