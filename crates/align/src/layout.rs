use std::sync::Arc;

use rayon::prelude::*;

use crate::easel::Easel;
use crate::geometry::{Point, Rect, main_axis, sub};
use crate::join::seam_at;
use crate::shot::{Placed, Shot};
use crate::{Error, Frame, MAX_PAGE_SIDE, Options, Page, Placement, Sample};

/// Where each frame lies: a value that can be read, corrected, stored and painted again.
///
/// ```
/// use twinpass_align::{Error, Frame, Layout, Options, Placement};
///
/// // Two frames that have nothing to match, from a tool that knows how far it scrolled.
/// let load = |index: usize| Frame::new(vec![[index as u8, 0, 0, 255]; 40 * 30], 40, 30);
/// let layout: Layout = [Placement::new(0, 0), Placement::new(0, 25)].into_iter().collect();
/// let page = layout.paint(load, &Options::default())?;
/// assert_eq!((page.width(), page.height()), (40, 55));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// Each frame's place, or `None` for one that is left out.
    pub frames: Vec<Option<Placement>>,
}

impl FromIterator<Placement> for Layout {
    fn from_iter<I: IntoIterator<Item = Placement>>(places: I) -> Self {
        Self { frames: places.into_iter().map(Some).collect() }
    }
}

impl Layout {
    /// Paints the frames where the layout says, with bars and floating elements left out as usual.
    ///
    /// `load` gives the frame with an index. It is called once for each frame that has a place,
    /// from several threads. The page's placements are those of these frames.
    pub fn paint<T: Sample, E: From<Error> + Send>(
        &self,
        load: impl Fn(usize) -> Result<Frame<T>, E> + Sync,
        options: &Options,
    ) -> Result<Page<T>, E> {
        options.validate()?;
        let places = self.places()?;
        let (mut easel, mut last) = (Easel::new(), None::<Placed<T>>);
        let order = order(&places);
        for batch in order.chunks(rayon::current_num_threads()) {
            let prepare = |&(index, place): &(usize, Placement)| {
                Ok(Placed { shot: Shot::new(load(index)?, options, index)?, index, place })
            };
            let frames: Vec<Result<_, E>> = batch.par_iter().map(prepare).collect();
            let frames = frames.into_iter().collect::<Result<Vec<_>, E>>()?;
            let seam = |(i, new): (usize, &Placed<T>)| {
                let old = i.checked_sub(1).map_or(last.as_ref(), |i| Some(&frames[i]))?;
                let pair: [&Arc<_>; 2] = [&old.shot, &new.shot];
                Some(
                    seam_at(pair, old.offset_to(&new.place), options).map(|seam| (old.index, seam)),
                )
            };
            let seams: Vec<_> = frames.par_iter().enumerate().map(seam).collect();
            for (new, seam) in frames.iter().zip(seams) {
                easel.check(new, options)?;
                easel.add(new, None, true, seam.transpose()?, options)?;
            }
            last = frames.last().cloned();
            // Giving a frame's memory back takes a millisecond.
            frames.into_par_iter().for_each(drop);
        }
        let mut page = easel.finish(options)?;
        let mut painted: Vec<_> = order.iter().zip(page.placements).collect();
        painted.sort_by_key(|((index, _), _)| *index);
        page.placements = painted.into_iter().map(|(_, place)| place).collect();
        Ok(page)
    }

    /// The frames that have a place, with the least `x` and `y` as 0.
    pub(crate) fn places(&self) -> Result<Vec<(usize, Placement)>, Error> {
        let places =
            || self.frames.iter().enumerate().filter_map(|(i, place)| Some((i, (*place)?)));
        let ends = |axis: usize| {
            let values = || places().map(|(_, place)| place.corner()[axis]);
            values().min().zip(values().max()).ok_or(Error::NoFrames)
        };
        let ((left, right), (top, bottom)) = (ends(0)?, ends(1)?);
        let (width, height) = (right.abs_diff(left), bottom.abs_diff(top));
        if width.max(height) > MAX_PAGE_SIDE {
            return Err(Error::PageTooLarge { width, height });
        }
        let moved = |(index, place): (usize, Placement)| {
            let fraction = place.fraction.map(|v| if v.abs() <= 0.5 { v } else { 0.0 });
            (index, Placement { x: place.x - left, y: place.y - top, fraction, ..place })
        };
        Ok(places().map(moved).collect())
    }
}

/// The frames as they are given, or along the page unless that is the longer way through them.
fn order(places: &[(usize, Placement)]) -> Vec<(usize, Placement)> {
    let axis = main_axis(Rect::around(places.iter().map(|(_, place)| place.corner())).size());
    let mut sorted = places.to_vec();
    sorted.sort_by_key(|(_, place)| (place.corner()[axis], place.corner()[1 - axis]));
    let length = |order: &[(usize, Placement)]| -> u64 {
        let steps = order.windows(2).map(|pair| sub(pair[1].1.corner(), pair[0].1.corner()));
        steps.flat_map(|step: Point| step.map(|v| u64::from(v.unsigned_abs()))).sum()
    };
    if length(&sorted) <= length(places) { sorted } else { places.to_vec() }
}
