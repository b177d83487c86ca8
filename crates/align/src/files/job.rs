//! Runs the frames through the stitcher, a batch at a time while the next is decoded.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::pieces::{Finished, Pieces};
use super::read::{Channel, Entry, Kind, Reader, Source, scan};
use super::{
    Error, FrameName, Input, MAX_FRAMES, MAX_UNORDERED_FRAMES, Settings, Stitched, natural,
};
use crate::backend::Backend;
use crate::easel::Easel;
use crate::shot::{Placed, Shot};
use crate::{Layout, Options, Page, Stitcher};

/// Pixels in a batch of frames that are decoded together.
const BATCH_PIXELS: u64 = 1 << 26;

pub(super) fn run(
    backend: &Backend,
    inputs: &[Input],
    settings: &Settings,
) -> Result<Stitched, Error> {
    settings.options.validate()?;
    let sources = scan(inputs)?;
    let count = sources.iter().map(|source| Some(source.header()?.frames)).sum();
    let limit = if settings.unordered { MAX_UNORDERED_FRAMES } else { MAX_FRAMES };
    if count > Some(limit) {
        return Err(Error::TooManyFrames { limit });
    }
    let reader = Reader::new(&sources, &settings.ignored);
    let job = Job { backend, settings, sources: &sources, reader, count };
    match sources.iter().filter_map(Source::header).any(|header| header.deep) {
        true => job.run::<u16>(),
        false => job.run::<u8>(),
    }
}

struct Job<'a> {
    backend: &'a Backend,
    settings: &'a Settings,
    sources: &'a [Source],
    reader: Reader<'a>,
    /// Of frames. A video does not say.
    count: Option<usize>,
}

/// Frames that were decoded together. For each, its index and whether the caller named it.
type Batch<T> = (Vec<Arc<Shot<T>>>, Vec<(usize, bool)>);

/// No method of the job, which other threads cannot borrow whole where its device is a browser's.
fn report(settings: &Settings, done: usize, count: Option<usize>) -> Result<(), Error> {
    match settings.progress.as_ref().map(|progress| progress.0(done, count)) {
        Some(ControlFlow::Break(())) => Err(Error::Cancelled),
        _ => Ok(()),
    }
}

impl Job<'_> {
    fn run<T: Channel>(&self) -> Result<Stitched, Error> {
        let recording = self.sources.iter().find(|source| !matches!(source.kind, Kind::Still(_)));
        let is_whole = self.settings.unordered || self.settings.layout.is_some();
        // Single pictures can be counted without decoding them.
        let mut names: Vec<_> = self.sources.iter().map(|source| source.name(None)).collect();
        let stitched = match (recording, &self.settings.layout) {
            (None, _) if is_whole => self.in_any_order::<T>(&names),
            (Some(_), Some(layout)) => self.as_laid_out::<T>(layout, &mut names),
            (Some(source), None) if is_whole => {
                Err(Error::UnorderedRecording { path: source.input.path.clone() })
            }
            _ => self.in_order::<T>(&mut names),
        };
        stitched
            .map_err(|error| error.named(&|index| names[index].clone(), self.settings.unordered))
    }

    fn stitched<T: Channel>(
        &self,
        page: Page<T>,
        frames: Vec<usize>,
        names: &Arc<[FrameName]>,
    ) -> Stitched {
        let (tags, channels) = (self.reader.tags.clone(), self.reader.channels());
        Stitched::new(T::pixels(page), frames, names.clone(), tags, channels)
    }

    /// Single pictures, whose places are given or to be found.
    fn in_any_order<T: Channel>(&self, names: &[FrameName]) -> Result<Stitched, Error> {
        let (options, count, loads) = (&self.settings.options, names.len(), AtomicUsize::new(0));
        let passes = if self.settings.layout.is_some() { 1 } else { 2 };
        let &Self { settings, sources, ref reader, count: total, .. } = self;
        let load = |index: usize| {
            let done = count.min(loads.fetch_add(1, Ordering::Relaxed) / passes);
            report(settings, done, total)?;
            reader.frame::<T>(sources[index].still())
        };
        if let Some(layout) = &self.settings.layout {
            if layout.frames.len() != count {
                return Err(Error::LayoutLength { listed: layout.frames.len() });
            }
            let frames = (0..count).filter(|&index| layout.frames[index].is_some()).collect();
            return Ok(self.stitched(layout.paint(load, options)?, frames, &names.into()));
        }
        match crate::unordered::stitch(self.backend, count, &load, options) {
            Ok(page) => Ok(self.stitched(page, (0..count).collect(), &names.into())),
            Err(Error::Stitch(cause)) if let Some(pair) = cause.refused_pair() => {
                let mut stitcher = Stitcher::new(options)?;
                let again = stitcher.push_all(vec![load(pair[0])?, load(pair[1])?]);
                let picture = again.err().and_then(|_| stitcher.refused_pair());
                Err(self.refusal(cause, picture, Vec::new(), &names.into()))
            }
            Err(error) => Err(error),
        }
    }

    /// A recording whose places are given.
    fn as_laid_out<T: Channel>(
        &self,
        layout: &Layout,
        names: &mut Vec<FrameName>,
    ) -> Result<Stitched, Error> {
        let (options, places) = (&self.settings.options, layout.places()?);
        let (mut easel, mut wanted) = (Easel::<T>::new(), places.iter().peekable());
        self.decode(&(0..self.sources.len()).collect::<Vec<_>>(), names, |(shots, entries)| {
            for (shot, (index, _)) in shots.into_iter().zip(entries) {
                if let Some(&(_, place)) = wanted.next_if(|(wanted, _)| *wanted == index) {
                    let new = Placed { shot, index, place };
                    easel.check(&new, options)?;
                    easel.add(&new, None, !easel.is_near(&new), None, options)?;
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if layout.frames.len() != names.len() {
            return Err(Error::LayoutLength { listed: layout.frames.len() });
        }
        let frames = places.iter().map(|&(index, _)| index).collect();
        Ok(self.stitched(easel.finish(options)?, frames, &names[..].into()))
    }

    fn in_order<T: Channel>(&self, names: &mut Vec<FrameName>) -> Result<Stitched, Error> {
        let given: Vec<usize> = (0..self.sources.len()).collect();
        let are_named = self.sources.iter().all(|source| source.is_named);
        let stops_at_a_gap = are_named && !self.settings.partial;
        let mut pieces = self.pieces::<T>(&given, names, stops_at_a_gap)?;
        if pieces.len() > 1 && are_named {
            let name = |index: usize| self.sources[index].input.path.to_string_lossy();
            let mut natural = given.clone();
            natural.sort_by(|&a, &b| natural::compare(&name(a), &name(b)));
            if natural != given {
                let other = self.pieces::<T>(&natural, names, stops_at_a_gap)?;
                let flaws = |pieces: &[Finished<T>]| (pieces.len(), !pieces[0].0.frames.len());
                pieces = if flaws(&other) < flaws(&pieces) { other } else { pieces };
            }
        }
        let names: Arc<[FrameName]> = names[..].into();
        let [(before, _), (after, _), ..] = &mut pieces[..] else {
            let blank = |source: &Source| Error::Blank { path: source.input.path.clone() };
            let none = self.sources.first().map_or(crate::Error::NoFrames.into(), blank);
            let (piece, page) = pieces.pop().ok_or(none)?;
            return Ok(self.stitched(page, piece.frames, &names));
        };

        // A file that cannot be read matters more than a pair before it that does not match.
        let reader = &self.reader;
        let read = |source: &Source| reader.frame::<T>(source.still()).err();
        let unread = self.sources.par_iter().filter(|_| stops_at_a_gap);
        if let Some(error) = unread.find_map_first(read) {
            return Err(error);
        }
        // What the first frame after the gap was refused by may have been junk.
        let second = after.frames[0];
        let earlier = before.frames.iter().take_while(|&&frame| frame < second || are_named);
        let first = *earlier.last().unwrap_or(&before.frames[0]);
        let is_of_page = |error: &crate::Error| {
            error.refused_pair().is_some_and(|[first, _]| before.frames.contains(&first))
        };
        let refusal = after.refusal.take().filter(|(error, _)| is_of_page(error));
        let (cause, refused) = refusal.unwrap_or((crate::Error::NoOverlap { first, second }, None));
        pieces.retain(|_| self.settings.partial);
        let pieces =
            pieces.into_iter().map(|(piece, page)| self.stitched(page, piece.frames, &names));
        Err(self.refusal(cause, refused.map(|refused| refused.draw()), pieces.collect(), &names))
    }

    fn refusal<T: Channel>(
        &self,
        cause: crate::Error,
        picture: Option<Page<T>>,
        pieces: Vec<Stitched>,
        names: &Arc<[FrameName]>,
    ) -> Error {
        let frames = cause.refused_pair().unwrap_or_default().into();
        let mut error =
            Error::from(cause).named(&|index| names[index].clone(), self.settings.unordered);
        if let Error::Refused(refusal) = &mut error {
            refusal.pair = picture.map(|page| self.stitched(page, frames, names));
            refusal.pieces = pieces;
        }
        error
    }

    /// The stretches of the page, from the sources in this order.
    fn pieces<T: Channel>(
        &self,
        order: &[usize],
        names: &mut Vec<FrameName>,
        stops_at_a_gap: bool,
    ) -> Result<Vec<Finished<T>>, Error> {
        let is_video = self.sources.iter().any(|source| source.header().is_none());
        let mut pieces = Pieces::new(self.backend, &self.settings.options, is_video);
        let mut is_cut_short = false;
        self.decode(order, names, |(shots, entries)| {
            let mut guesses = pieces.guess(&shots)?.into_iter();
            for (shot, (index, is_named)) in shots.iter().zip(entries) {
                pieces.push(shot, index, is_named, guesses.next().flatten())?;
                is_cut_short = pieces.is_full();
                if is_cut_short || (stops_at_a_gap && pieces.len() > 1) {
                    return Ok(ControlFlow::Break(()));
                }
            }
            // Giving a frame's memory back takes a millisecond.
            shots.into_par_iter().for_each(drop);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(pieces.finish(is_cut_short)?)
    }

    /// Hands each batch of frames to `take`, and names them. Only single pictures may come in
    /// another order than that given.
    fn decode<T: Channel>(
        &self,
        order: &[usize],
        names: &mut Vec<FrameName>,
        mut take: impl FnMut(Batch<T>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let are_single = self.count == Some(self.sources.len());
        names.retain(|_| are_single);
        let (options, reader): (&Options, _) = (&self.settings.options, &self.reader);
        let mut entries = order.iter().flat_map(|&index| self.sources[index].entries()).enumerate();
        let mut batch = || -> Result<Batch<T>, Error> {
            let (mut batch, mut pixels) = (Vec::<(usize, Entry<'_>)>::new(), 0);
            while batch.len() < rayon::current_num_threads()
                && pixels < BATCH_PIXELS
                && let Some((rank, entry)) = entries.next()
            {
                let entry = entry?;
                if rank == MAX_FRAMES {
                    return Err(Error::TooManyFrames { limit: MAX_FRAMES });
                } else if !are_single {
                    names.push(entry.name());
                }
                pixels += entry.pixels();
                batch.push((if are_single { order[rank] } else { rank }, entry));
            }
            let indices =
                batch.iter().map(|(index, entry)| (*index, entry.source.is_named)).collect();
            let prepare = |(index, entry)| Ok(Shot::new(reader.frame(entry)?, options, index)?);
            let shots: Vec<Result<_, Error>> = batch.into_par_iter().map(prepare).collect();
            Ok((shots.into_iter().collect::<Result<_, _>>()?, indices))
        };
        let (mut next, mut done) = (batch(), 0);
        loop {
            let current = std::mem::replace(&mut next, Ok(Batch::default()))?;
            if current.0.is_empty() {
                return Ok(());
            }
            done += current.0.len();
            let flow = rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = batch());
                take(current)
            });
            if flow?.is_break() {
                return Ok(());
            }
            report(self.settings, done, self.count)?;
        }
    }
}
