use crate::plan::{ExtraSizes, Plan};
use crate::{Error, Options, Plane, PlaneMut, Rect};

/// Optional outputs of the pass, in host memory. Set the ones that you need.
///
/// All but the tile maximum have the size of the motion image, and share its viewport.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Extras<'a> {
    /// The depth of each pixel's source.
    pub depth: Option<PlaneMut<'a, f32>>,
    /// From each pixel to its source, in pixels of the motion image with y down.
    pub offset: Option<PlaneMut<'a, [i16; 2]>>,
    /// The longest known dilated motion in each tile of [`tile_size`](crate::Options::tile_size),
    /// in pixels towards the previous frame with y down. Tiles start at the viewport's corner, and
    /// are written from (0, 0).
    pub tile_max: Option<PlaneMut<'a, [f32; 2]>>,
    /// The disocclusion mask: 1 where a pixel has no history, else 0. It has none if its dilated
    /// motion is unknown, leads off screen, or leads to where a nearer surface of this frame was.
    pub mask: Option<PlaneMut<'a, f32>>,
    /// In place of `mask`: the previous frame's undilated depth, and the mask. The depth is read only
    /// under a [`disocclusion_threshold`](Options::disocclusion_threshold), and then says what was
    /// nearer. That finds surfaces which have left the view since, but fails if the camera backs
    /// away by more than the threshold.
    pub disocclusion: Option<(Plane<'a, f32>, PlaneMut<'a, f32>)>,
}

/// The previous depth if it is to be read, and the mask.
pub(crate) fn history_and_mask<P, K>(
    mask: Option<K>,
    pair: Option<(P, K)>,
    options: &Options,
) -> Result<(Option<P>, Option<K>), Error> {
    match (mask, pair) {
        (Some(_), Some(_)) => Err(Error::TwoMasks),
        (mask, None) => Ok((None, mask)),
        (None, Some((previous, mask))) => {
            Ok(((options.disocclusion_threshold > 0.0).then_some(previous), Some(mask)))
        }
    }
}

/// The optional images of a call, or of one band of it.
#[derive(Default)]
pub(crate) struct Optional<'a> {
    pub depth: Option<PlaneMut<'a, f32>>,
    pub offset: Option<PlaneMut<'a, [i16; 2]>>,
    pub tile_max: Option<PlaneMut<'a, [f32; 2]>>,
    pub mask: Option<PlaneMut<'a, f32>>,
    pub previous: Option<Plane<'a, f32>>,
}

impl<'a> Optional<'a> {
    /// Checks a call on depth, motion and an output of these sizes, and crops `extras` to its plan.
    pub(crate) fn plan(
        sizes: [[u32; 2]; 3],
        extras: Extras<'a>,
        options: &Options,
    ) -> Result<(Plan, Self), Error> {
        let (previous, mask) = history_and_mask(extras.mask, extras.disocclusion, options)?;
        let extra_sizes = ExtraSizes {
            depth: extras.depth.as_ref().map(PlaneMut::size),
            offset: extras.offset.as_ref().map(PlaneMut::size),
            tile_max: extras.tile_max.as_ref().map(PlaneMut::size),
            previous_depth: previous.as_ref().map(Plane::size),
            disocclusion: mask.as_ref().map(PlaneMut::size),
        };
        let plan = Plan::new(sizes, extra_sizes, options)?;
        let cropped = Self {
            depth: extras.depth.map(|plane| crop_mut(plane, plan.viewport)),
            offset: extras.offset.map(|plane| crop_mut(plane, plan.viewport)),
            tile_max: extras.tile_max.map(|plane| crop_mut(plane, plan.tiles())),
            mask: mask.map(|plane| crop_mut(plane, plan.viewport)),
            previous: previous.map(|plane| crop(plane, plan.previous_viewport)),
        };
        Ok((plan, cropped))
    }
}

pub(crate) fn crop<T>(plane: Plane<'_, T>, rect: Rect) -> Plane<'_, T> {
    plane.crop(rect.columns(), rect.rows())
}

pub(crate) fn crop_mut<T>(plane: PlaneMut<'_, T>, rect: Rect) -> PlaneMut<'_, T> {
    plane.crop(rect.columns(), rect.rows())
}
