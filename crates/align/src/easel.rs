//! Decides which of the placed frames are painted, and paints them.

use crate::compose::seam::Seam;
use crate::geometry::{Rect, X, Y};
use crate::join::seam_at;
use crate::shot::Placed;
use crate::{Error, Options, Page, Placement, Sample};

/// A page that is being painted. A frame near the one painted last waits, and is dropped if the
/// next shows all that it does.
#[derive(Clone, Debug)]
pub(crate) struct Easel<T> {
    pub(crate) page: Page<T>,
    /// Of every frame, painted or not.
    bounds: Rect,
    painted: Option<Placed<T>>,
    waiting: Option<Placed<T>>,
    /// The newest frame, if it lies where the one before it did. When the scroll goes on it is used
    /// for that place, since it has had time to load and to sharpen. At the end it is not, since a
    /// recording's last frames may be dimmed.
    rested: Option<Placed<T>>,
}

/// A seam that has been planned already, and the index of the frame that it leads from.
pub(crate) type Planned<T> = (usize, Option<Seam<T>>);

impl<T: Sample> Easel<T> {
    pub(crate) fn new() -> Self {
        Self {
            page: Page::empty(),
            bounds: Rect::default(),
            painted: None,
            waiting: None,
            rested: None,
        }
    }

    /// Whether the page has every frame.
    pub(crate) fn is_current(&self) -> bool {
        self.waiting.is_none()
    }

    /// Whether a frame is within an eighth of its size of the one painted last. That is a short
    /// step for a viewport of half the screen.
    #[cfg(feature = "files")]
    pub(crate) fn is_near(&self, new: &Placed<T>) -> bool {
        let shared = self.painted.as_ref().map_or(0, |old| old.area().intersect(new.area()).area());
        8 * shared > 7 * new.area().area()
    }

    /// Fails if the frame cannot go on the page.
    pub(crate) fn check(&self, new: &Placed<T>, options: &Options) -> Result<(), Error> {
        let whole =
            |placed: &Placed<T>| placed.shot.frame.view(8).rect.moved(placed.place.corner());
        let touch = |a: Rect, b: Rect| !a.grown(1).intersect(b).is_empty();
        if let Some(last) = self.waiting.as_ref().or(self.painted.as_ref())
            && options.output_crop > 0
            && touch(whole(last), whole(new))
            && !touch(last.area(), new.area())
        {
            return Err(Error::CropLeavesGap { first: last.index, second: new.index });
        }
        options.check_page(self.bounds.union(new.area()))
    }

    /// Adds a frame that has passed [`Easel::check`]. `reference` is the area of a frame that must
    /// be on the page before it. The frame itself is painted at once if `is_key`.
    pub(crate) fn add(
        &mut self,
        new: &Placed<T>,
        reference: Option<Rect>,
        is_key: bool,
        planned: Option<Planned<T>>,
        options: &Options,
    ) -> Result<Placement, Error> {
        let painted = self.painted.as_ref().map(Placed::area);
        if self.waiting.as_ref().map(Placed::area).or(painted) == Some(new.area()) {
            self.rested = Some(new.clone());
            return Ok(self.note(new.place, [0; 2]));
        }
        if let Some((last, painted)) = self.rested.take().or(self.waiting.take()).zip(painted)
            && ([Some(painted), reference].contains(&Some(last.area()))
                || !is_within(last.area(), [painted, new.area()]))
        {
            self.paint(last, None, options)?;
        }
        match is_key {
            true => self.paint(new.clone(), planned, options)?,
            false => self.waiting = Some(new.clone()),
        }
        let (before, after) = (self.bounds, self.bounds.union(new.area()));
        self.bounds = after;
        Ok(self.note(new.place, [X, Y].map(|axis| (after.len(axis) - before.len(axis)) as u32)))
    }

    /// Lists a frame's place.
    fn note(&mut self, place: Placement, grown: [u32; 2]) -> Placement {
        self.page.placements.push(Placement { grown, ..place });
        Placement { grown, ..place }
    }

    fn paint(
        &mut self,
        new: Placed<T>,
        planned: Option<Planned<T>>,
        options: &Options,
    ) -> Result<(), Error> {
        let (painter, Placed { shot, place, .. }) = (&mut self.page.painter, &new);
        let seam = match (&self.painted, planned) {
            (Some(old), _) if old.area() == new.area() => {
                painter.refresh(shot.view(), place.corner());
                self.painted = Some(new);
                return Ok(());
            }
            (Some(old), Some((from, seam))) if from == old.index => seam,
            (Some(old), _) => seam_at([&old.shot, shot], old.offset_to(place), options)?,
            (None, _) => None,
        };
        painter.add(shot.view(), &shot.frame.ignored, place.corner(), seam.as_ref());
        self.painted = Some(new);
        Ok(())
    }

    pub(crate) fn finish(mut self, options: &Options) -> Result<Page<T>, Error> {
        if let Some(waiting) = self.waiting.take() {
            self.paint(waiting, None, options)?;
        }
        Ok(self.page)
    }
}

/// Whether two rectangles together hold all of another.
fn is_within(rect: Rect, others: [Rect; 2]) -> bool {
    let [a, b] = others.map(|other| other.intersect(rect));
    a.area() + b.area() - a.intersect(b).area() == rect.area()
}
