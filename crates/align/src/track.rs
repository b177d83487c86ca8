//! Places each frame of a capture, with what the frames before it have shown.
//!
//! Screenshots lie far apart, and the model matches each with the one before it. Once the steps are
//! short, a few patches are enough. Those are measured against a key frame, so that an error is
//! added once for each key frame and not once for each step.

use std::sync::Arc;

use crate::backend::Backend;
use crate::geometry::{Rect, X, Y, main_axis};
use crate::join::{Experience, Join, Verdict, join};
use crate::link::{Cause, Forecast, Labels, Refusal};
use crate::patches::Pictures;
use crate::patches::follow::{Followed, Search, follow, is_opposed};
use crate::shot::{Placed, Shot, hints, ignored};
use crate::tuning::{FAR_WORSE, RESAMPLED, SHORT};
use crate::{Error, Options, Placement, Sample};

#[derive(Debug)]
pub(crate) struct Tracker<T> {
    key: Placed<T>,
    pub(crate) last: Placed<T>,
    /// The last step.
    velocity: [f64; 2],
    /// Whether the frames are those of a video, which follow one another closely.
    is_continuous: bool,
    /// Whether the last step that moved was short.
    is_dense: bool,
    /// The part of the screen that has been seen to move.
    viewport: Rect,
    has_stepped: bool,
    /// Around the corners of all frames so far.
    path: Rect,
    /// The worst misfit of any step so far.
    misfit: Option<f32>,
    /// The most conflicts among the patches of a step that the model was asked about and let stand.
    conflicts: usize,
    /// The labels and the noise of the last pair in which the model saw the page move.
    seen: Option<(Labels, f32)>,
}

/// Where a frame was found.
pub(crate) struct Sighting<T> {
    pub(crate) place: Placement,
    /// The frame that it was measured against.
    pub(crate) reference: Placed<T>,
    /// Whether it is far enough from that one to be the next key frame.
    pub(crate) is_key: bool,
    /// Absent where the patches were enough.
    pub(crate) join: Option<Box<Join<T>>>,
    moving: Rect,
    misfit: Option<f32>,
    /// Among the patches, if they were so many that the model was asked.
    conflicts: usize,
}

impl<T: Sample> Sighting<T> {
    fn new(reference: &Placed<T>, offset: [f64; 2], confidence: f32, moving: Rect) -> Self {
        let position = [X, Y].map(|axis| reference.place.position()[axis] + offset[axis]);
        Self {
            place: Placement::at(position, confidence),
            reference: reference.clone(),
            is_key: !is_short(offset, moving),
            join: None,
            moving,
            misfit: None,
            conflicts: 0,
        }
    }

    fn followed(reference: &Placed<T>, found: Followed) -> Self {
        let sighting = Self::new(reference, found.offset, found.agreement, found.moving);
        Self { misfit: Some(found.misfit), ..sighting }
    }

    fn joined(reference: &Placed<T>, join: Box<Join<T>>) -> Self {
        let sighting = Self::new(reference, join.offset, join.link.confidence, join.moving);
        Self { misfit: join.misfit, join: Some(join), ..sighting }
    }
}

fn is_short(step: [f64; 2], moving: Rect) -> bool {
    [X, Y].into_iter().all(|axis| step[axis].abs() <= 1.0 + SHORT * f64::from(moving.len(axis)))
}

impl<T: Sample> Tracker<T> {
    /// `viewport` must move as a whole in the first step, if that moves at all.
    pub(crate) fn new(first: Placed<T>, is_continuous: bool, viewport: Rect) -> Self {
        Self {
            key: first.clone(),
            last: first,
            velocity: [0.0; 2],
            is_continuous,
            is_dense: false,
            viewport,
            has_stepped: false,
            path: Rect::new([0, 0], [1, 1]),
            misfit: None,
            conflicts: 0,
            seen: None,
        }
    }

    /// Whether the patches are tried before the model.
    pub(crate) fn is_following(&self) -> bool {
        self.is_dense || self.is_continuous
    }

    /// How far apart the furthest frames lie, in screens.
    pub(crate) fn travel(&self) -> f32 {
        let along = |axis| (self.path.len(axis) - 1) as f32 / self.last.shot.shown.len(axis) as f32;
        along(X).max(along(Y))
    }

    /// Finds a frame, and changes nothing. `verdict` is the model's on the last frame and this one,
    /// without experience, if the caller has it already.
    pub(crate) async fn locate(
        &self,
        backend: &Backend,
        shot: &Arc<Shot<T>>,
        options: &Options,
        verdict: Option<Verdict<T>>,
    ) -> Result<Result<Sighting<T>, Box<Refusal>>, Error> {
        // Patches that fit much worse than ever before, or leave much more unexplained, may be other
        // content that looks alike.
        let (limit, mut rough) = (FAR_WORSE * self.misfit.unwrap_or(0.0) + RESAMPLED, None);
        let references = [&self.key, &self.last];
        let count = if self.key.index == self.last.index { 1 } else { 2 };
        for reference in references.into_iter().take(count).filter(|_| self.is_following()) {
            match self.follow(reference, shot, options)? {
                Some(found)
                    if found.misfit <= limit
                        && found.conflicts <= FAR_WORSE as usize * self.conflicts =>
                {
                    return Ok(Ok(Sighting::followed(reference, found)));
                }
                Some(found) => {
                    let conflicts = found.conflicts;
                    rough = Some(Sighting { conflicts, ..Sighting::followed(reference, found) });
                    break;
                }
                None => {}
            }
        }

        let pair = [&self.last.shot, shot];
        let (fixed, noise) = self.seen.as_ref().map(|(labels, noise)| (labels, *noise)).unzip();
        let experience =
            Experience { forecast: self.forecast(), stride: self.stride(), fixed, noise };
        let mut verdict = match (self.is_following(), verdict) {
            (true, _) => join(backend, pair, options, experience).await?,
            (false, Some(verdict)) => verdict,
            (false, None) => join(backend, pair, options, Experience::default()).await?,
        };
        // Screenshots are matched without experience, so that all pairs can be matched at once. It
        // gives a second opinion on a refusal, and on a step unlike the last.
        let stride = experience.stride;
        match &verdict {
            Err(_) if !self.is_following() && fixed.is_some() => {
                verdict = join(backend, pair, options, experience).await?.or(verdict);
            }
            Ok(found)
                if found.link.moved && stride.is_some_and(|s| !s.holds(found.link.offset)) =>
            {
                let habit = Experience { stride, ..Experience::default() };
                verdict = join(backend, pair, options, habit).await?;
            }
            _ => {}
        }
        Ok(match (verdict, rough) {
            (Ok(join), Some(rough)) if self.agrees(&join, &rough) => Ok(rough),
            (Ok(join), rough)
                if (rough.is_some() || self.is_continuous)
                    && !self.carries_on(&join)
                    && self.opposes(&join, shot, options)? =>
            {
                let goes_on = self.goes_on(&join);
                let cause =
                    Cause::Slid { offset: join.link.offset, viewport: self.viewport, goes_on };
                rough.ok_or_else(|| Box::new(Refusal { cause, best: join.link }))
            }
            (Ok(join), _) => Ok(Sighting::joined(&self.last, join)),
            // A video's frames cannot be far apart, however badly they are compressed.
            (Err(_), Some(rough)) if self.is_continuous => Ok(rough),
            (Err(refusal), _) => Err(refusal),
        })
    }

    /// Whether the model puts a frame where the patches do, which keeps the key frame.
    fn agrees(&self, join: &Join<T>, sighting: &Sighting<T>) -> bool {
        let offset = self.last.offset_to(&sighting.place);
        [X, Y].into_iter().all(|axis| (offset[axis] - join.offset[axis]).abs() <= 1.0)
    }

    /// Whether a step leads the way of the one before it.
    fn goes_on(&self, join: &Join<T>) -> bool {
        self.velocity[X] * join.offset[X] + self.velocity[Y] * join.offset[Y] > 1.0
    }

    /// Whether a step carries on a scroll of more than a screen, which no panel does. It is then the
    /// page's, even if a sidebar has come to its end and stopped.
    fn carries_on(&self, join: &Join<T>) -> bool {
        self.travel() > 1.0 && self.goes_on(join)
    }

    /// Whether the model has followed something that moves within a page at rest.
    fn opposes(
        &self,
        join: &Join<T>,
        shot: &Arc<Shot<T>>,
        options: &Options,
    ) -> Result<bool, Error> {
        let pair = Shot::alike([&self.last.shot, shot], options)?;
        let pictures = Pictures::new(pair.each_ref().map(|shot| &shot.features));
        // What stops beside a scroll that goes on is a sticky sidebar, and has no say.
        let across = 1 - main_axis(join.link.offset);
        let lane = self.viewport.with_range(across, join.moving.range(across));
        let area = if self.goes_on(join) { self.viewport.intersect(lane) } else { self.viewport };
        Ok(is_opposed(&pictures, &hints(options, &ignored(&pair)), area, join.link.offset))
    }

    fn speed(&self) -> f32 {
        self.velocity[X].abs().max(self.velocity[Y].abs()) as f32
    }

    /// A scroll may stop at once, or double its speed.
    fn forecast(&self) -> Option<Forecast> {
        let speed = self.speed();
        let forecast = Forecast { offset: self.velocity.map(|v| v as f32), radius: speed + 1.0 };
        (self.is_dense && speed > 0.0).then_some(forecast)
    }

    /// Screenshots are mostly taken the same way on, and about as far apart.
    fn stride(&self) -> Option<Forecast> {
        let speed = self.speed();
        let stride = Forecast { offset: self.velocity.map(|v| v as f32), radius: speed / 2.0 };
        (!self.is_following() && speed > 0.0).then_some(stride)
    }

    fn follow(
        &self,
        reference: &Placed<T>,
        shot: &Arc<Shot<T>>,
        options: &Options,
    ) -> Result<Option<Followed>, Error> {
        let pair = Shot::alike([&reference.shot, shot], options)?;
        let (behind, ignored) = (reference.offset_to(&self.last.place), ignored(&pair));
        let forecast = [X, Y].map(|axis| (behind[axis] + self.velocity[axis]).round() as i32);
        let radius = shot.shown.size().map(|side| (f64::from(side) * SHORT / (1.0 + SHORT)) as i32);
        let search =
            Search { forecast, axis: main_axis(forecast), radius, viewport: self.viewport };
        let pictures = Pictures::new(pair.each_ref().map(|shot| &shot.features));
        Ok(follow(&pictures, &hints(options, &ignored), &search))
    }

    /// Takes a frame as the last.
    pub(crate) fn accept(&mut self, new: Placed<T>, sighting: Sighting<T>) {
        self.velocity = self.last.offset_to(&new.place);
        if self.velocity != [0.0; 2] {
            self.is_dense = is_short(self.velocity, sighting.moving);
        }
        let before = if self.has_stepped { self.viewport } else { Rect::default() };
        (self.viewport, self.has_stepped) = (before.union(sighting.moving), true);
        self.path = self.path.union(Rect::new(new.place.corner(), [1, 1]));
        self.misfit = self.misfit.into_iter().chain(sighting.misfit).reduce(f32::max);
        self.conflicts = self.conflicts.max(sighting.conflicts);
        if let Some(link) = sighting.join.map(|join| join.link).filter(|link| link.moved) {
            let [_, labels] = link.labels;
            self.seen = Some((labels, link.noise));
        }
        // A page at rest may fade in, load or sharpen, and the scroll starts from how it ends up.
        let offset = sighting.reference.offset_to(&new.place);
        let is_at_rest = offset.iter().all(|part| part.abs() < f64::from(RESAMPLED) / 2.0);
        self.key = if sighting.is_key || is_at_rest { new.clone() } else { sighting.reference };
        self.last = new;
    }
}
