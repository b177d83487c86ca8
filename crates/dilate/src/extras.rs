use crate::plan::{ExtraSizes, Plan};
use crate::{Plane, PlaneMut, Rect};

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
    /// The longest finite dilated motion in each tile of [`tile_size`](crate::Options::tile_size),
    /// in pixels towards the previous frame with y down. Tiles start at the viewport's corner, and
    /// are written from (0, 0).
    pub tile_max: Option<PlaneMut<'a, [f32; 2]>>,
    /// The previous frame's undilated depth, and the mask that is made from it: 1 where a pixel has
    /// no history, else 0. It has none if its motion is not finite, or leads off screen or to a
    /// surface in front of the pixel's dilated depth.
    pub disocclusion: Option<(Plane<'a, f32>, PlaneMut<'a, f32>)>,
}

impl Extras<'_> {
    pub(crate) fn sizes(&self) -> ExtraSizes {
        ExtraSizes {
            depth: self.depth.as_ref().map(PlaneMut::size),
            offset: self.offset.as_ref().map(PlaneMut::size),
            tile_max: self.tile_max.as_ref().map(PlaneMut::size),
            previous_depth: self.disocclusion.as_ref().map(|(previous, _)| previous.size()),
            disocclusion: self.disocclusion.as_ref().map(|(_, mask)| mask.size()),
        }
    }

    /// The parts that the plan reads and writes.
    pub(crate) fn cropped(self, plan: &Plan) -> Self {
        Self {
            depth: self.depth.map(|plane| crop_mut(plane, plan.viewport)),
            offset: self.offset.map(|plane| crop_mut(plane, plan.viewport)),
            tile_max: self.tile_max.map(|plane| crop_mut(plane, plan.tiles())),
            disocclusion: self.disocclusion.map(|(previous, mask)| {
                (crop(previous, plan.previous_viewport), crop_mut(mask, plan.viewport))
            }),
        }
    }
}

pub(crate) fn crop<T>(plane: Plane<'_, T>, rect: Rect) -> Plane<'_, T> {
    plane.crop(rect.columns(), rect.rows())
}

pub(crate) fn crop_mut<T>(plane: PlaneMut<'_, T>, rect: Rect) -> PlaneMut<'_, T> {
    plane.crop(rect.columns(), rect.rows())
}
