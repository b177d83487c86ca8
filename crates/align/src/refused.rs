//! The picture that explains why a pair was refused.

use std::sync::Arc;

use crate::geometry::{X, Y, main_axis, on_axis};
use crate::link::{CELL, Label, Refusal};
use crate::shot::Shot;
use crate::{MarkKind, Page, Placement, Sample};

#[derive(Debug)]
pub(crate) struct Refused<T> {
    pub(crate) pair: [Arc<Shot<T>>; 2],
    pub(crate) refusal: Box<Refusal>,
}

impl<T: Sample> Refused<T> {
    /// The frames side by side, so that what the best shift lays together is level.
    pub(crate) fn draw(&self) -> Page<T> {
        let (best, [first, second]) = (&self.refusal.best, &self.pair);
        let axis = main_axis(best.offset);
        let beside = first.shown.max[1 - axis] - second.shown.min[1 - axis] + 2 * CELL;
        let positions = [[0, 0], on_axis(axis, best.offset[axis], beside)];
        let mut page = Page::empty();
        for ((shot, labels), position) in self.pair.iter().zip(&best.labels).zip(positions) {
            page.painter.add(shot.view(), &[], position, None);
            page.placements.push(Placement::new(position[X], position[Y]));
            let cells: Vec<_> = labels.cells.iter().collect();
            for run in cells.chunk_by(|a, b| a.0[Y] == b.0[Y] && a.1 == b.1) {
                let kind = match run[0].1 {
                    Label::Moved => MarkKind::Matching,
                    Label::Fixed => MarkKind::Fixed,
                    Label::Changed => MarkKind::Changing,
                    _ => continue,
                };
                let area = labels.pixels(run[0].0).union(labels.pixels(run[run.len() - 1].0));
                page.painter.marks.push((kind, area.moved(position)));
            }
        }
        page
    }
}
