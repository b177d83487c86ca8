//! Paints each frame onto the page as its seam says.

use super::canvas::Canvas;
use super::exposure::Exposure;
use super::seam::Seam;
use super::stroke::{Owner, Patch, Stroke, amend, replace};
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Point, Rect, X, Y};
use crate::mark::MarkKind;

/// Positions are those of the page, in which the first frame is at the origin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Painter<T> {
    pub(crate) canvas: Canvas<T>,
    pub(crate) bounds: Rect,
    pub(crate) marks: Vec<(MarkKind, Rect)>,
    /// The most bits that a frame's samples use.
    pub(crate) depth: u32,
    owners: Vec<Owner>,
    /// For each axis and each of a seam's sidebars, the frame that shows it.
    keepers: [[Option<usize>; 3]; 2],
    /// As the last pair that moved along each axis showed them.
    bars: [[i32; 2]; 2],
    pivot: [f64; 2],
}

impl<T: Sample> Painter<T> {
    /// Paints a frame. `seam` joins it to the one painted before.
    pub(crate) fn add(
        &mut self,
        view: View<'_, T>,
        ignored: &[Rect],
        position: Point,
        seam: Option<&Seam<T>>,
    ) {
        let _span = tracing::info_span!("paint").entered();
        let (index, area) = (self.owners.len(), view.rect.moved(position));
        let before = self.owners.last().map_or(Exposure::UNCHANGED, |owner| owner.exposure);
        let exposure = seam.map_or(before, |seam| before.after(seam.exposure));
        self.owners.push(Owner { position, area, exposure });
        (self.bounds, self.depth) = (self.bounds.union(area), self.depth.max(view.depth));

        let ignored: Vec<_> = ignored.iter().copied().map(Patch::covered).collect();
        let mut patches: Vec<_> = ignored.iter().map(|patch| (index, patch)).collect();
        if let Some(seam) = seam {
            self.pivot = seam.pivot;
            self.bars = [X, Y].map(|axis| seam.bars[axis].unwrap_or(self.bars[axis]));
            let pair = [index - 1, index];
            for (side, owner) in pair.into_iter().enumerate() {
                patches.extend(seam.covers[side].iter().map(|patch| (owner, patch)));
            }
            for (keeper, sidebar) in self.keepers[seam.axis].iter_mut().zip(&seam.sidebars) {
                let Some(sidebar) = sidebar else { continue };
                let start = |owner: usize| self.owners[owner].position[seam.axis];
                let outside = keeper.filter(|old| !pair.contains(old));
                let ahead = outside.filter(|&old| pair.iter().all(|&new| start(old) <= start(new)));
                *keeper = ahead.or(Some(pair[sidebar.keeper]));
                let frames = pair.into_iter().enumerate().chain(outside.map(|old| (0, old)));
                for (side, owner) in frames.filter(|&(_, owner)| Some(owner) != *keeper) {
                    patches.extend(sidebar.patches[side].iter().map(|patch| (owner, patch)));
                }
            }
            let origin = self.owners[index - 1].position;
            self.marks.extend(seam.marks.iter().map(|&(kind, rect)| (kind, rect.moved(origin))));
        }
        self.paint(view, &patches, seam.map_or(0.0, |seam| seam.feather));
    }

    /// Paints a frame that lies exactly on the last one in that one's place.
    pub(crate) fn refresh(&mut self, view: View<'_, T>, position: Point) {
        let index = self.owners.len() - 1;
        self.owners[index].position = position;
        let owner = (index as u32, self.owners[index]);
        self.canvas.paint(owner.1.area.range(Y), |_| move |y, row| replace(row, y, owner, view));
    }

    /// Amends the earlier frames' patches, and then paints the newest frame with its own.
    fn paint(&mut self, view: View<'_, T>, patches: &[(usize, &Patch<T>)], feather: f64) {
        let (owners, index) = (&self.owners[..], self.owners.len() - 1);
        let on_page =
            |&(owner, patch): &(usize, &Patch<T>)| patch.area.moved(owners[owner].position);
        let area = owners[index].area;
        let stroke = &Stroke { view, owners, bars: self.bars, pivot: self.pivot, feather };
        let rows = patches.iter().map(on_page).fold(area, Rect::union).intersect(self.bounds);
        self.canvas.paint(rows.range(Y), |band| {
            let band = rows.with_range(Y, band);
            let near = patches.iter().filter(|patch| !on_page(patch).intersect(band).is_empty());
            let (own, earlier): (Vec<_>, Vec<_>) = near.copied().partition(|p| p.0 == index);
            let own: Vec<_> = own.into_iter().map(|(_, patch)| patch).collect();
            let mut cuts = Vec::new();
            move |y, row| {
                for &(owner, patch) in &earlier {
                    amend(row, y, (owner as u32, owners[owner]), patch);
                }
                if area.range(Y).contains(&y) {
                    stroke.paint(row, y, &own, &mut cuts);
                }
            }
        });
    }
}
