use rayon::prelude::*;

use crate::compose::painter::Painter;
use crate::compose::seam::Seam;
use crate::frame::View;
use crate::geometry::{Point, Rect, X, Y, add};
use crate::matching::features::Features;
use crate::matching::kernels::Backend;
use crate::matching::{Reach, link};
use crate::{Error, Frame, Options, Page, Placement, Sample};

/// Builds a page from frames as they arrive.
///
/// Each frame is matched with the one before it and painted at once, so a push costs the same
/// however long the page is, and only the last frame is kept. A frame that is refused changes
/// nothing: a live capture can go on with the next.
///
/// `T` is the channel type of the frames and the page.
#[derive(Debug)]
pub struct Stitcher<T = u8> {
    options: Options,
    backend: Backend,
    page: Page<T>,
    last: Option<Prepared<T>>,
}

#[derive(Debug)]
struct Prepared<T> {
    frame: Frame<T>,
    features: Features,
    /// The part that goes into the page.
    shown: Rect,
}

impl<T: Sample> Prepared<T> {
    fn new(frame: Frame<T>, options: &Options, index: usize) -> Result<Self, Error> {
        let shown = frame.view().visible(options.output_crop, index)?.rect;
        Ok(Self { features: Features::new(frame.view(), options, index)?, frame, shown })
    }

    fn view(&self) -> View<'_, T> {
        self.frame.view().within(self.shown)
    }
}

/// How a frame joins the one before it.
struct Joint<T> {
    offset: Point,
    confidence: f32,
    seam: Option<Seam<T>>,
}

impl<T: Sample> Stitcher<T> {
    /// A stitcher that matches on the CPU.
    pub fn new(options: &Options) -> Result<Self, Error> {
        Self::with_backend(Backend::Cpu, options)
    }

    pub(crate) fn with_backend(backend: Backend, options: &Options) -> Result<Self, Error> {
        options.validate()?;
        let page = Page { painter: Painter::default(), placements: Vec::new() };
        Ok(Self { options: *options, backend, page, last: None })
    }

    /// Adds a frame, and returns its place relative to the first frame.
    pub fn push(&mut self, frame: Frame<T>) -> Result<Placement, Error> {
        self.backend.clone().block_on(self.push_async(frame))
    }

    /// [`Stitcher::push`] without waiting for a GPU, as a browser requires.
    pub async fn push_async(&mut self, frame: Frame<T>) -> Result<Placement, Error> {
        let index = self.page.placements.len();
        let new = Prepared::new(frame, &self.options, index)?;
        let joint = match &self.last {
            Some(last) => Some(
                join(&self.backend, [last, &new], index, &self.options, Reach::Anywhere).await?,
            ),
            None => None,
        };
        self.place(vec![(new, joint)])?;
        Ok(self.page.placements[index])
    }

    /// Pushes several frames, matching them in parallel. After an error, the frames before the
    /// one that failed are on the page.
    pub fn push_all(&mut self, frames: Vec<Frame<T>>) -> Result<(), Error> {
        self.extend(frames, |_| Reach::Anywhere)
    }

    /// `reach` gives the shifts to consider between the frame with an index and the one before.
    pub(crate) fn extend(
        &mut self,
        frames: Vec<Frame<T>>,
        reach: impl Fn(usize) -> Reach + Sync,
    ) -> Result<(), Error> {
        let (start, options) = (self.page.placements.len(), &self.options);
        let frames: Vec<_> = frames
            .into_par_iter()
            .enumerate()
            .map(|(i, frame)| Prepared::new(frame, options, start + i))
            .collect();
        let indices: Vec<usize> =
            (0..frames.iter().take_while(|frame| frame.is_ok()).count()).collect();
        let last = self.last.as_ref();
        let joints = self.backend.map(&indices, |backend, &i| {
            let previous = i.checked_sub(1).map_or(last, |before| frames[before].as_ref().ok());
            let pair = previous.zip(frames[i].as_ref().ok());
            let join = |(previous, new)| {
                join(backend, [previous, new], start + i, options, reach(start + i))
            };
            pair.map(|pair| backend.block_on(join(pair))).transpose()
        });
        let (mut joints, mut joined) = (joints.into_iter(), Vec::new());
        let matched = frames.into_iter().try_for_each(|frame| {
            joined.push((frame?, joints.next().unwrap_or(Ok(None))?));
            Ok(())
        });
        self.place(joined).and(matched)
    }

    /// Paints the frames in one pass over the tiles, up to the first that makes the page too large.
    fn place(&mut self, mut frames: Vec<(Prepared<T>, Option<Joint<T>>)>) -> Result<(), Error> {
        let Page { painter, placements } = &mut self.page;
        let (start, mut strokes) = (placements.len(), Vec::new());
        let mut previous = self.last.as_ref().zip(placements.last().map(|last| [last.x, last.y]));
        let result = frames.iter().try_for_each(|(new, joint)| {
            let joined = previous.zip(joint.as_ref());
            let position = joined.map_or([0, 0], |((_, last), joint)| add(last, joint.offset));
            let seam = joined.and_then(|((last, position), joint)| {
                Some(((last.view(), position), joint.seam.as_ref()?))
            });
            self.options.check_page(painter.bounds.union(new.shown.moved(position)))?;
            strokes.extend(painter.add((new.view(), position), seam));
            let confidence = joint.as_ref().map_or(1.0, |joint| joint.confidence);
            placements.push(Placement { x: position[X], y: position[Y], confidence });
            previous = Some((new, position));
            Ok(())
        });
        painter.canvas.paint(&strokes);
        frames.truncate(placements.len() - start);
        self.last = frames.pop().map(|(frame, _)| frame).or(self.last.take());
        // Giving a frame's memory back takes a millisecond.
        frames.into_par_iter().for_each(drop);
        result
    }

    /// The page so far, for a preview. It is empty before the first frame.
    pub fn page(&self) -> &Page<T> {
        &self.page
    }

    /// The page, or [`Error::NoFrames`].
    pub fn finish(self) -> Result<Page<T>, Error> {
        self.last.map(|_| self.page).ok_or(Error::NoFrames)
    }
}

async fn join<T: Sample>(
    backend: &Backend,
    frames: [&Prepared<T>; 2],
    index: usize,
    options: &Options,
    reach: Reach,
) -> Result<Joint<T>, Error> {
    let features = frames.map(|frame| &frame.features);
    let link = link(backend, features, [index - 1, index], options, reach).await?;
    let touch = |[a, b]: [Rect; 2]| !a.grown(1).intersect(b.moved(link.offset)).is_empty();
    if touch(frames.map(|frame| frame.frame.view().rect))
        && !touch(frames.map(|frame| frame.shown))
        && options.output_crop > 0
    {
        return Err(Error::CropLeavesGap { first: index - 1, second: index });
    }
    let seam =
        Seam::plan(frames.map(Prepared::view), features.map(|features| features.origin), &link);
    Ok(Joint { offset: link.offset, confidence: link.confidence, seam })
}
