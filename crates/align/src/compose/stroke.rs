//! Paints one frame on one row of the canvas.

use std::cmp::Ordering;
use std::ops::Range;

use super::canvas::{Claim, Row, Span};
use super::exposure::Exposure;
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Point, Rect, X, Y, sub};

/// A part of a frame that is not plain page.
#[derive(Clone, Debug)]
pub(super) struct Patch<T> {
    pub(super) area: Rect,
    /// What is painted in place of the frame. Without it the frame is [`Claim::Covered`] there.
    pub(super) filler: Option<Filler<T>>,
}

/// One line of pixels as wide as its patch, repeated along an axis.
#[derive(Clone, Debug)]
pub(super) struct Filler<T> {
    pub(super) axis: usize,
    pub(super) line: Vec<[T; 4]>,
}

impl<T: Sample> Patch<T> {
    pub(super) fn covered(area: Rect) -> Self {
        Self { area, filler: None }
    }

    fn claim(&self) -> Claim {
        if self.filler.is_some() { Claim::Filler } else { Claim::Covered }
    }

    /// Writes the filler, if there is one, from this point of the frame on.
    fn fill(&self, start: Point, exposure: Exposure, out: &mut [[T; 4]]) {
        let Some(Filler { axis, line }) = &self.filler else { return };
        let [x, y] = sub(start, self.area.min).map(|v| v as usize);
        match *axis {
            Y => out.copy_from_slice(&line[x..][..out.len()]),
            _ => out.fill(line[y]),
        }
        exposure.apply_to(out);
    }
}

/// A frame that has been painted, or is being painted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Owner {
    pub(super) position: Point,
    /// On the page.
    pub(super) area: Rect,
    pub(super) exposure: Exposure,
}

/// Lowers a painted frame's claim on a patch, now that a later frame has shown what it is.
pub(super) fn amend<T: Sample>(
    row: &mut Row<T>,
    y: i32,
    (index, owner): (u32, Owner),
    patch: &Patch<T>,
) {
    let area = patch.area.moved(owner.position);
    if !area.range(Y).contains(&y) {
        return;
    }
    for span in row.spans(&area.range(X)).to_vec() {
        if span.owner == index && span.claim > patch.claim() {
            let columns = span.columns.start.max(area.min[X])..span.columns.end.min(area.max[X]);
            let start = sub([columns.start, y], owner.position);
            patch.fill(start, owner.exposure, row.pixels_mut(columns.clone()));
            row.assign(Span { columns, owner: index, claim: patch.claim() });
        }
    }
}

/// Paints another picture wherever a frame's own pixels are.
pub(super) fn replace<T: Sample>(
    row: &mut Row<T>,
    y: i32,
    (index, owner): (u32, Owner),
    view: View<'_, T>,
) {
    for Span { columns, owner: held, claim } in row.spans(&owner.area.range(X)).to_vec() {
        if held == index && claim != Claim::Filler {
            let run = view.run(sub([columns.start, y], owner.position), columns.len() as i32);
            let pixels = row.pixels_mut(columns).iter_mut().zip(run);
            for (out, &pixel) in pixels.filter(|(_, pixel)| !view.is_padding(pixel)) {
                let is_plain = owner.exposure == Exposure::UNCHANGED;
                *out = if is_plain { pixel } else { owner.exposure.apply(pixel) };
            }
        }
    }
}

/// The newest frame, and how it is weighed against those on the canvas.
pub(super) struct Stroke<'a, T> {
    pub(super) view: View<'a, T>,
    /// Every frame so far. The last is the newest.
    pub(super) owners: &'a [Owner],
    /// For each axis, the depth of the bars at a frame's start and at its end.
    pub(super) bars: [[i32; 2]; 2],
    /// The point that the seam with the frame before runs through, from midway between their centres.
    pub(super) pivot: [f64; 2],
    /// Half the depth of a blended seam, in pixels.
    pub(super) feather: f64,
}

impl<T: Sample> Stroke<'_, T> {
    fn newest(&self) -> &Owner {
        &self.owners[self.owners.len() - 1]
    }

    /// A frame's area without the bars. Every frame is held to the same bars, so that a better
    /// estimate of their depth favours none.
    fn viewport(&self, owner: &Owner) -> Rect {
        let Rect { min, max } = owner.area;
        Rect {
            min: [X, Y].map(|axis| min[axis] + self.bars[axis][0]),
            max: [X, Y].map(|axis| max[axis] - self.bars[axis][1]),
        }
    }

    fn standing(&self, owner: &Owner, claim: Claim, at: Point) -> Claim {
        if self.viewport(owner).contains(at) { claim } else { Claim::Bar }
    }

    /// How far a pixel lies on the newest frame's side of its seam with another, as the distance
    /// at column 0 and its change with each column.
    fn lead(&self, other: &Owner, pivot: [f64; 2], y: i32) -> [f64; 2] {
        let centre = |owner: &Owner| {
            let Rect { min, max } = owner.area;
            [X, Y].map(|axis| f64::from(min[axis] + max[axis]) / 2.0 + pivot[axis])
        };
        let (old, new) = (centre(other), centre(self.newest()));
        let [dx, dy] = [X, Y].map(|axis| new[axis] - old[axis]);
        let [x, y] =
            [(0, X), (y, Y)].map(|(at, axis)| f64::from(at) + 0.5 - old[axis].midpoint(new[axis]));
        match (dx * dx + dy * dy).sqrt() {
            0.0 => [f64::NEG_INFINITY, 0.0],
            length => [(x * dx + y * dy) / length, dx / length],
        }
    }

    /// `patches` are the newest frame's. `cuts` is scratch.
    pub(super) fn paint(
        &self,
        row: &mut Row<T>,
        y: i32,
        patches: &[&Patch<T>],
        cuts: &mut Vec<i32>,
    ) {
        let new = self.newest();
        let (columns, own_y) = (new.area.range(X), y - new.position[Y]);
        let patches = || patches.iter().filter(|patch| patch.area.range(Y).contains(&own_y));
        let ends = |rect: Rect| [rect.min[X], rect.max[X]];

        // Between two cuts, neither claim changes.
        cuts.clear();
        cuts.extend(ends(new.area).into_iter().chain(ends(self.viewport(new))));
        cuts.extend(patches().flat_map(|patch| ends(patch.area.moved(new.position))));
        for span in row.spans(&columns) {
            cuts.extend([span.columns.start, span.columns.end]);
            cuts.extend(ends(self.viewport(&self.owners[span.owner as usize])));
        }
        for hole in self.view.holes(own_y) {
            cuts.extend([hole.start, hole.end].map(|x| x + new.position[X]));
        }
        cuts.retain(|x| (columns.start..=columns.end).contains(x));
        cuts.sort_unstable();
        cuts.dedup();

        row.reserve(columns);
        for piece in cuts.windows(2).map(|pair| pair[0]..pair[1]) {
            let own = sub([piece.start, y], new.position);
            if !self.view.is_padding(&self.view.at(own)) {
                let here = patches().filter(|patch| patch.area.contains(own));
                self.contest(row, y, piece, here.min_by_key(|patch| patch.claim()).copied());
            }
        }
    }

    fn contest(&self, row: &mut Row<T>, y: i32, columns: Range<i32>, patch: Option<&Patch<T>>) {
        let (new, at) = (self.newest(), [columns.start, y]);
        let Some(held) = row.spans(&columns).first() else {
            return self.take(row, y, columns, patch);
        };
        let old = &self.owners[held.owner as usize];
        let standing = self.standing(new, patch.map_or(Claim::Page, Patch::claim), at);
        match standing.cmp(&self.standing(old, held.claim, at)) {
            Ordering::Less => {}
            Ordering::Greater => self.take(row, y, columns, patch),
            Ordering::Equal => {
                // Only the seam with the frame before was placed where both show the page. With any
                // other it runs midway, as far as can be from a bar that no pair has shown.
                let previous = self.owners.len() - 2;
                let pivot = if held.owner as usize == previous { self.pivot } else { [0.0; 2] };
                let leads =
                    [self.lead(old, pivot, y), self.lead(&self.owners[previous], self.pivot, y)];
                let beyond = |depth: f64| {
                    leads.iter().fold(columns.clone(), |columns, &lead| past(columns, lead, depth))
                };
                let feather = if standing == Claim::Page { self.feather } else { 0.0 };
                let (reached, whole) = (beyond(-feather), beyond(feather));
                let blended = match whole.is_empty() {
                    true => [reached, 0..0],
                    false => [reached.start..whole.start, whole.end..reached.end],
                };
                for x in blended.into_iter().flatten() {
                    let [a, b] = leads.map(|[start, slope]| start + slope * f64::from(x));
                    self.blend(row, [x, y], (0.5 + a.min(b) / (2.0 * feather)) as f32);
                }
                self.take(row, y, whole, patch);
            }
        }
    }

    fn blend(&self, row: &mut Row<T>, at: Point, share: f32) {
        let new = self.newest();
        let pixel = new.exposure.apply(self.view.at(sub(at, new.position)));
        let out = &mut row.pixels_mut(at[X]..at[X] + 1)[0];
        *out = [0, 1, 2, 3]
            .map(|c| T::from_f32(out[c].into() * (1.0 - share) + pixel[c].into() * share));
    }

    fn take(&self, row: &mut Row<T>, y: i32, columns: Range<i32>, patch: Option<&Patch<T>>) {
        if columns.is_empty() {
            return;
        }
        let new = self.newest();
        let (start, out) = (sub([columns.start, y], new.position), row.pixels_mut(columns.clone()));
        out.copy_from_slice(self.view.run(start, out.len() as i32));
        new.exposure.apply_to(out);
        if let Some(patch) = patch {
            patch.fill(start, new.exposure, out);
        }
        let claim = patch.map_or(Claim::Page, Patch::claim);
        row.assign(Span { columns, owner: self.owners.len() as u32 - 1, claim });
    }
}

/// The columns in which `start + slope * column` is more than `depth`.
fn past(columns: Range<i32>, [start, slope]: [f64; 2], depth: f64) -> Range<i32> {
    let crossing = (depth - start) / slope;
    match slope.partial_cmp(&0.0) {
        Some(Ordering::Greater) => columns.start.max((crossing.floor() + 1.0) as i32)..columns.end,
        Some(Ordering::Less) => columns.start..columns.end.min(crossing.ceil() as i32),
        _ if start > depth => columns,
        _ => columns.start..columns.start,
    }
}
