use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::backend::Backend;
use crate::easel::Easel;
use crate::geometry::Rect;
use crate::join::{Experience, Verdict, join};
use crate::refused::Refused;
use crate::shot::{Placed, Shot};
use crate::track::Tracker;
use crate::{Error, Frame, Options, Page, Placement, Sample};

/// Builds a page from frames as they arrive: screenshots, or every frame of a live capture.
///
/// A push costs the same however long the page is, and at most six frames are kept. Frames that
/// follow one another closely are tracked in fractions of a pixel, and only some are painted. A
/// frame that is refused changes nothing: a live capture can go on with the next.
///
/// `T` is the channel type of the frames and the page.
#[derive(Debug)]
pub struct Stitcher<T = u8> {
    options: Options,
    backend: Backend,
    /// Whether the frames are those of a video.
    pub(crate) is_continuous: bool,
    /// The part of the screen that a panel was sliding over just before the first frame.
    pub(crate) swept: Rect,
    tracker: Option<Tracker<T>>,
    easel: Easel<T>,
    preview: OnceLock<Page<T>>,
    pub(crate) refused: Option<Refused<T>>,
}

/// The model's verdict on a frame and the one that is expected before it, found ahead of time.
pub(crate) struct Guess<T> {
    previous: Arc<Shot<T>>,
    verdict: Verdict<T>,
}

impl<T: Sample> Stitcher<T> {
    /// A stitcher that matches on the CPU.
    pub fn new(options: &Options) -> Result<Self, Error> {
        Self::with_backend(Backend::Cpu, options)
    }

    pub(crate) fn with_backend(backend: Backend, options: &Options) -> Result<Self, Error> {
        options.validate()?;
        Ok(Self {
            options: *options,
            backend,
            is_continuous: false,
            swept: Rect::default(),
            tracker: None,
            easel: Easel::new(),
            preview: OnceLock::new(),
            refused: None,
        })
    }

    /// Adds a frame, and returns its place relative to the first frame and what it added.
    pub fn push(&mut self, frame: Frame<T>) -> Result<Placement, Error> {
        self.backend.clone().block_on(self.push_async(frame))
    }

    /// [`Stitcher::push`] without waiting for a GPU, as a browser requires.
    pub async fn push_async(&mut self, frame: Frame<T>) -> Result<Placement, Error> {
        let index = self.easel.page.placements.len();
        self.place(Shot::new(frame, &self.options, index)?, index, None).await
    }

    /// Pushes several frames, matching them in parallel. After an error, the frames before the
    /// one that failed are on the page.
    pub fn push_all(&mut self, frames: Vec<Frame<T>>) -> Result<(), Error> {
        let (start, options) = (self.easel.page.placements.len(), &self.options);
        let prepare = |(i, frame)| Shot::new(frame, options, start + i);
        let prepared: Vec<_> = frames.into_par_iter().enumerate().map(prepare).collect();
        let mut shots = Vec::new();
        let failure = prepared.into_iter().try_for_each(|shot| shot.map(|shot| shots.push(shot)));
        let mut guesses = self.guess(&shots).into_iter();
        let placed = (start..).zip(&shots).try_for_each(|(index, shot)| {
            self.push_shot(shot, index, guesses.next().flatten()).map(drop)
        });
        // Giving a frame's memory back takes a millisecond.
        shots.into_par_iter().for_each(drop);
        placed.and(failure)
    }

    /// Matches each of these frames with the one before it, unless the tracker will do it faster.
    pub(crate) fn guess(&self, shots: &[Arc<Shot<T>>]) -> Vec<Option<Guess<T>>> {
        if self.tracker.as_ref().map_or(self.is_continuous, Tracker::is_following) {
            return Vec::new();
        }
        let last = self.tracker.as_ref().map(|tracker| &tracker.last.shot);
        let pairs: Vec<_> = [last].into_iter().chain(shots.iter().map(Some)).zip(shots).collect();
        let options = &self.options;
        // A device's failure is met again, and reported, when the frame's turn comes.
        self.backend.map(&pairs, |backend, &(previous, shot)| {
            let joined = join(backend, [previous?, shot], options, Experience::default());
            Some(Guess { previous: previous?.clone(), verdict: backend.block_on(joined).ok()? })
        })
    }

    /// `index` names the frame in an error.
    pub(crate) fn push_shot(
        &mut self,
        shot: &Arc<Shot<T>>,
        index: usize,
        guess: Option<Guess<T>>,
    ) -> Result<Placement, Error> {
        self.backend.clone().block_on(self.place(shot.clone(), index, guess))
    }

    async fn place(
        &mut self,
        shot: Arc<Shot<T>>,
        index: usize,
        guess: Option<Guess<T>>,
    ) -> Result<Placement, Error> {
        let options = &self.options;
        self.refused = None;
        let Some(tracker) = &mut self.tracker else {
            let first = Placed { shot, index, place: Placement::new(0, 0) };
            self.easel.check(&first, options)?;
            self.tracker = Some(Tracker::new(first.clone(), self.is_continuous, self.swept));
            return self.easel.add(&first, None, true, None, options);
        };
        let guess = guess.filter(|guess| Arc::ptr_eq(&guess.previous, &tracker.last.shot));
        let located = tracker.locate(&self.backend, &shot, options, guess.map(|g| g.verdict));
        let mut sighting = match located.await? {
            Ok(sighting) => sighting,
            Err(refusal) => {
                let error = refusal.cause.error([tracker.last.index, index]);
                self.refused = Some(Refused { pair: [tracker.last.shot.clone(), shot], refusal });
                return Err(error);
            }
        };
        let new = Placed { shot, index, place: sighting.place };
        self.easel.check(&new, options)?;
        self.preview.take();
        let reference = sighting.reference.index;
        let planned = sighting.join.as_mut().map(|join| (reference, join.seam.take()));
        let place = self.easel.add(
            &new,
            Some(sighting.reference.area()),
            sighting.is_key,
            planned,
            options,
        )?;
        tracker.accept(new, sighting);
        Ok(place)
    }

    /// As [`Tracker::travel`].
    #[cfg(feature = "files")]
    pub(crate) fn travel(&self) -> f32 {
        self.tracker.as_ref().map_or(0.0, Tracker::travel)
    }

    /// The page so far, for a preview. It is empty before the first frame.
    pub fn page(&self) -> &Page<T> {
        if self.easel.is_current() {
            return &self.easel.page;
        }
        let finished = || self.easel.clone().finish(&self.options);
        self.preview.get_or_init(|| finished().unwrap_or_else(|_| self.easel.page.clone()))
    }

    /// If the last push was refused, the two frames side by side at the best of the rejected
    /// shifts. Its [marks](Page::marks) show what fits there and what does not.
    pub fn refused_pair(&self) -> Option<Page<T>> {
        self.refused.as_ref().map(Refused::draw)
    }

    /// The page, or [`Error::NoFrames`].
    pub fn finish(self) -> Result<Page<T>, Error> {
        drop(self.preview);
        self.tracker.ok_or(Error::NoFrames)?;
        self.easel.finish(&self.options)
    }
}
