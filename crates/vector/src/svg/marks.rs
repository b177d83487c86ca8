//! What usvg's tree has no place for, carried through it in a value that it does keep.

/// Added to the miter limit of a `non-scaling-stroke`. Other limits are cut to below it, which no eye can tell.
const NON_SCALING: f32 = 4096.0;

/// Written before each CSS filter function. usvg gives a function a region, where browsers cut nothing off, and then it
/// looks like any `<filter>`. No eye can tell so small a turn of hue.
pub(super) const FUNCTION: &str = "hue-rotate(0.0009765625deg)";
const FUNCTION_DEGREES: f32 = 1.0 / 1024.0;

/// Whether this is the filter that [`FUNCTION`] became.
pub(super) fn is_function(filter: &usvg::filter::Filter) -> bool {
    use usvg::filtra_types::{ColorMatrix, Primitive};

    matches!(filter.nodes(), [only] if matches!(only.primitive, Primitive::ColorMatrix(ColorMatrix::HueRotate(FUNCTION_DEGREES))))
}

/// The `stroke-miterlimit` to give usvg.
pub(super) fn miter_limit(limit: f32, non_scaling: bool) -> f32 {
    limit.clamp(1.0, NON_SCALING / 2.0) + if non_scaling { NON_SCALING } else { 0.0 }
}

/// The true miter limit, if the stroke's width and dashes are not transformed with its shape.
pub(super) fn non_scaling(stroke: &usvg::Stroke) -> Option<f32> {
    Some(stroke.miterlimit().get() - NON_SCALING).filter(|limit| *limit > 0.0)
}
