//! A frame that is ready to be matched and painted.

use std::sync::Arc;

use crate::features::Features;
use crate::frame::{View, on_frame};
use crate::geometry::{Rect, X, Y};
use crate::link::Hints;
use crate::{Error, Frame, Options, Placement, Sample};

#[derive(Debug)]
pub(crate) struct Shot<T> {
    pub(crate) frame: Arc<Frame<T>>,
    pub(crate) features: Features,
    /// The part that goes into the page.
    pub(crate) shown: Rect,
    /// The bits of a sample that the features take to reach from black to white.
    depth: u32,
}

impl<T: Sample> Shot<T> {
    /// `index` names the frame in an error.
    pub(crate) fn new(
        frame: Frame<T>,
        options: &Options,
        index: usize,
    ) -> Result<Arc<Self>, Error> {
        let depth = frame.view(8).used_depth();
        let shown = frame.view(depth).visible(options.output_crop, index)?.rect;
        let features = Features::of_view(frame.view(depth), options, index)?;
        Ok(Arc::new(Self { frame: Arc::new(frame), features, shown, depth }))
    }

    pub(crate) fn view(&self) -> View<'_, T> {
        self.frame.view(self.depth).within(self.shown)
    }

    /// Both frames on one scale of brightness, which is that of the brighter.
    pub(crate) fn alike(pair: [&Arc<Self>; 2], options: &Options) -> Result<[Arc<Self>; 2], Error> {
        let depth = pair[0].depth.max(pair[1].depth);
        let [first, second] = pair.map(|shot| {
            if shot.depth == depth {
                return Ok(shot.clone());
            }
            let features = Features::of_view(shot.frame.view(depth), options, 0)?;
            Ok::<_, Error>(Arc::new(Self { frame: shot.frame.clone(), features, depth, ..**shot }))
        });
        Ok([first?, second?])
    }
}

/// What the caller has said of a pair. `ignored` are both frames' ignored rectangles.
pub(crate) fn hints<'a>(options: &Options, ignored: &'a [Rect]) -> Hints<'a> {
    let region = options.region.map(on_frame);
    Hints { direction: options.direction, region, ignored, ..Hints::default() }
}

pub(crate) fn ignored<T>(pair: &[Arc<Shot<T>>; 2]) -> Vec<Rect> {
    pair.iter().flat_map(|shot| &shot.frame.ignored).copied().collect()
}

/// A frame at its place.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub(crate) shot: Arc<Shot<T>>,
    pub(crate) index: usize,
    pub(crate) place: Placement,
}

impl<T> Placed<T> {
    /// The part of the page that it shows.
    pub(crate) fn area(&self) -> Rect {
        self.shot.shown.moved(self.place.corner())
    }

    /// Where another frame lies in this one.
    pub(crate) fn offset_to(&self, other: &Placement) -> [f64; 2] {
        [X, Y].map(|axis| other.position()[axis] - self.place.position()[axis])
    }
}
