//! What usvg's tree has no place for, carried through it in a value that it does keep.

/// Added to the miter limit of a `non-scaling-stroke`. Other limits are cut to below it, which no eye can tell.
const NON_SCALING: f32 = 4096.0;

/// The `stroke-miterlimit` to give usvg.
pub(super) fn miter_limit(limit: f32, non_scaling: bool) -> f32 {
    limit.clamp(1.0, NON_SCALING / 2.0) + if non_scaling { NON_SCALING } else { 0.0 }
}

/// The true miter limit, if the stroke's width and dashes are not transformed with its shape.
pub(super) fn non_scaling(stroke: &usvg::Stroke) -> Option<f32> {
    Some(stroke.miterlimit().get() - NON_SCALING).filter(|limit| *limit > 0.0)
}
