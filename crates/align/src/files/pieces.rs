//! Sorts the frames of a recording into the stretches that join, and tells the page from junk.
//!
//! A frame that joins no stretch starts a new one. At the end, a stretch that shows something else
//! than the page is junk. If more than one is left, part of the page is missing.

use std::sync::Arc;

use crate::backend::Backend;
use crate::features::Features;
use crate::geometry::{Rect, Y};
use crate::link::{Cause, Hints};
use crate::patches::Pictures;
use crate::refused::Refused;
use crate::shot::Shot;
use crate::stitcher::Guess;
use crate::tuning::{ALIKE, FAN, FLICKER};
use crate::{Error, Options, Page, Sample, Stitcher};

/// The most stretches that are kept. With more, the frames are no scroll at all.
const MOST: usize = 256;

/// What a frame looks like from afar.
#[derive(Clone, Copy, Debug)]
struct Look {
    /// The share of the pixels in each range of luma.
    tones: [f32; 32],
    /// The share of the cells that have detail.
    detail: f32,
}

impl Look {
    fn of(features: &Features) -> Self {
        let rows = (0..features.luma.size[Y]).step_by(7).map(|y| features.luma.row(y));
        let mut counts = [0u32; 32];
        rows.flat_map(|row| row.iter().step_by(7)).for_each(|&v| counts[usize::from(v) / 8] += 1);
        let (all, ink) = (counts.iter().sum::<u32>() as f32, &features.ink.values);
        let detail = ink.iter().filter(|&&ink| ink > 0).count() as f32 / ink.len() as f32;
        Self { tones: counts.map(|count| count as f32 / all), detail }
    }

    fn is_like(&self, other: &Self) -> bool {
        let shared: f32 = self.tones.iter().zip(other.tones).map(|(a, b)| a.min(b)).sum();
        let [less, more] = [f32::min, f32::max].map(|pick| pick(self.detail, other.detail));
        shared >= ALIKE && less >= (1.0 - ALIKE) * more
    }
}

/// Frames that join.
pub(super) struct Piece<T> {
    pub(super) frames: Vec<usize>,
    /// Why its first frame joined no other stretch.
    pub(super) refusal: Option<(Error, Option<Refused<T>>)>,
    /// How many stretches began before it.
    rank: usize,
    /// Of its first frame and its last.
    looks: [Look; 2],
    /// Whether most of its first frame is another stretch's last, as when a panel starts to slide in.
    starts_on_another: bool,
    /// How far it has scrolled, in screens.
    travel: f32,
    is_named: bool,
    /// Whether it followed something that slid over the page. No more frames join it.
    is_panel: bool,
    /// Whether an earlier stretch went on after it.
    is_interlude: bool,
}

pub(super) type Finished<T> = (Piece<T>, Page<T>);

pub(super) struct Pieces<'a, T> {
    backend: &'a Backend,
    options: &'a Options,
    is_video: bool,
    begun: usize,
    /// The one that took a frame last is last.
    open: Vec<(Piece<T>, Stitcher<T>)>,
    closed: Vec<Finished<T>>,
}

impl<'a, T: Sample> Pieces<'a, T> {
    pub(super) fn new(backend: &'a Backend, options: &'a Options, is_video: bool) -> Self {
        Self { backend, options, is_video, begun: 0, open: Vec::new(), closed: Vec::new() }
    }

    fn stitcher(&self) -> Result<Stitcher<T>, Error> {
        let mut stitcher = Stitcher::with_backend(self.backend.clone(), self.options)?;
        stitcher.is_continuous = self.is_video;
        Ok(stitcher)
    }

    pub(super) fn guess(&self, shots: &[Arc<Shot<T>>]) -> Result<Vec<Option<Guess<T>>>, Error> {
        Ok(match self.open.last() {
            Some((_, stitcher)) => stitcher.guess(shots),
            None => self.stitcher()?.guess(shots),
        })
    }

    /// How many stretches there are, junk included.
    pub(super) fn len(&self) -> usize {
        self.open.len() + self.closed.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.len() >= MOST
    }

    /// `is_named` says that the frame is no junk.
    pub(super) fn push(
        &mut self,
        shot: &Arc<Shot<T>>,
        index: usize,
        is_named: bool,
        mut guess: Option<Guess<T>>,
    ) -> Result<(), Error> {
        let look = Look::of(&shot.features);
        if look.detail == 0.0 && !is_named {
            return Ok(());
        }
        // One bad frame must not lead the rest of the page away, so a young stretch comes last.
        let current = self.open.len().saturating_sub(1);
        let mut order: Vec<usize> = (0..self.open.len()).rev().collect();
        order.retain(|&i| i == current || self.open[i].0.looks[1].is_like(&look));
        order.retain(|&i| !self.open[i].0.is_panel);
        order.sort_by_key(|&i| i == current && self.open[i].0.frames.len() < FLICKER);
        let (mut refusal, mut swept) = (None, Rect::default());
        for i in order {
            let (piece, stitcher) = &mut self.open[i];
            match stitcher.push_shot(shot, index, guess.take_if(|_| i == current)) {
                Ok(_) => {
                    piece.travel = stitcher.travel();
                    piece.frames.push(index);
                    (piece.looks[1], piece.is_named) = (look, piece.is_named || is_named);
                    self.open[i..].rotate_left(1);
                    self.open[i..current]
                        .iter_mut()
                        .for_each(|(piece, _)| piece.is_interlude = true);
                    return Ok(());
                }
                Err(error) if error.refused_pair().is_some() => {
                    let refused = stitcher.refused.take();
                    if let Some(Cause::Slid { viewport, goes_on, .. }) =
                        refused.as_ref().map(|r| r.refusal.cause)
                    {
                        swept = swept.union(viewport);
                        piece.is_panel |= goes_on;
                    }
                    refusal =
                        refusal.filter(|_| !is_named || i != current).or(Some((error, refused)));
                }
                Err(error) => return Err(error),
            }
        }

        let mut stitcher = self.stitcher()?;
        stitcher.swept = swept;
        stitcher.push_shot(shot, index, None)?;
        if self.open.len() == FAN {
            let worth =
                |&i: &usize| (self.open[i].0.travel > 0.0, self.open[i].0.frames.len() >= FLICKER);
            self.close((0..FAN).min_by_key(worth).unwrap_or(0))?;
        }
        let (frames, rank, looks) = (vec![index], self.begun, [look; 2]);
        self.begun += 1;
        let refused = refusal.as_ref().and_then(|(_, refused)| refused.as_ref());
        let starts_on_another = refused.is_some_and(|Refused { pair, .. }| {
            let pictures = Pictures::new(pair.each_ref().map(|shot| &shot.features));
            self.is_video && pictures.survey(&Hints::default()).is_mostly_still()
        });
        let piece = Piece {
            frames,
            refusal,
            rank,
            looks,
            starts_on_another,
            travel: 0.0,
            is_named,
            is_panel: false,
            is_interlude: false,
        };
        self.open.push((piece, stitcher));
        Ok(())
    }

    fn close(&mut self, index: usize) -> Result<(), Error> {
        let (mut piece, stitcher) = self.open.remove(index);
        // Only the first gap is drawn, and each picture of one holds on to two frames.
        if let Some((_, refused)) = piece.refusal.as_mut().filter(|_| self.closed.len() >= FAN) {
            *refused = None;
        }
        let is_only = self.open.is_empty() && self.closed.is_empty();
        if !self.is_video
            || piece.is_named
            || piece.frames.len() >= FLICKER
            || piece.travel > 0.0
            || is_only
        {
            self.closed.push((piece, stitcher.finish()?));
        }
        Ok(())
    }

    /// The stretches of the page, in the order in which they began. Frames that were cut short
    /// cannot be a whole page, so nothing counts as junk then.
    pub(super) fn finish(mut self, is_cut_short: bool) -> Result<Vec<Finished<T>>, Error> {
        while !self.open.is_empty() {
            self.close(0)?;
        }
        let mut pieces = self.closed;
        pieces.sort_by_key(|(piece, _)| piece.rank);
        let longest =
            pieces.iter().map(|(piece, _)| piece).max_by(|a, b| a.travel.total_cmp(&b.travel));
        // If nothing scrolled, nothing says what the page looks like.
        let Some((travel, looks)) = longest
            .filter(|piece| piece.travel > 0.0 && !is_cut_short)
            .map(|piece| (piece.travel, piece.looks))
        else {
            return Ok(pieces);
        };
        // In a video, a panel that slides in moves too, but by less than a screen. Beside a page
        // that scrolled no further, it may be the page.
        let least = if self.is_video && travel > 1.0 { 1.0 } else { 0.0 };
        pieces.retain(|(piece, _)| {
            // The frames in which a panel starts or ends its slide show mostly the page.
            let own =
                &piece.looks[usize::from(piece.starts_on_another)..2 - usize::from(piece.is_panel)];
            let is_alike = own.iter().any(|own| looks.iter().any(|look| own.is_like(look)));
            piece.is_named || piece.travel > least || (is_alike && !piece.is_interlude)
        });
        Ok(pieces)
    }
}
