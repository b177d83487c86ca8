//! usvg's plain values as kurbo's and peniko's.

use kurbo::{Affine, Cap, Join, Rect, Stroke};
use peniko::{BlendMode, Compose, Fill, Mix};

use crate::Scene;

pub(super) fn blend_mode(mode: usvg::BlendMode) -> BlendMode {
    BlendMode::from(match mode {
        usvg::BlendMode::Normal => Mix::Normal,
        usvg::BlendMode::Multiply => Mix::Multiply,
        usvg::BlendMode::Screen => Mix::Screen,
        usvg::BlendMode::Overlay => Mix::Overlay,
        usvg::BlendMode::Darken => Mix::Darken,
        usvg::BlendMode::Lighten => Mix::Lighten,
        usvg::BlendMode::ColorDodge => Mix::ColorDodge,
        usvg::BlendMode::ColorBurn => Mix::ColorBurn,
        usvg::BlendMode::HardLight => Mix::HardLight,
        usvg::BlendMode::SoftLight => Mix::SoftLight,
        usvg::BlendMode::Difference => Mix::Difference,
        usvg::BlendMode::Exclusion => Mix::Exclusion,
        usvg::BlendMode::Hue => Mix::Hue,
        usvg::BlendMode::Saturation => Mix::Saturation,
        usvg::BlendMode::Color => Mix::Color,
        usvg::BlendMode::Luminosity => Mix::Luminosity,
        usvg::BlendMode::PlusLighter => return Compose::PlusLighter.into(),
    })
}

pub(super) fn fill_rule(fill: &usvg::Fill) -> Fill {
    match fill.rule() {
        usvg::FillRule::NonZero => Fill::NonZero,
        usvg::FillRule::EvenOdd => Fill::EvenOdd,
    }
}

pub(super) fn rect(rect: usvg::Rect) -> Rect {
    Rect::new(rect.left().into(), rect.top().into(), rect.right().into(), rect.bottom().into())
}

pub(super) fn affine(transform: usvg::Transform) -> Affine {
    Affine::new(
        [transform.sx, transform.ky, transform.kx, transform.sy, transform.tx, transform.ty]
            .map(f64::from),
    )
}

/// `miter-clip` becomes `miter`.
pub(super) fn stroke_style(stroke: &usvg::Stroke) -> Stroke {
    let join = match stroke.linejoin() {
        usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
        usvg::LineJoin::Round => Join::Round,
        usvg::LineJoin::Bevel => Join::Bevel,
    };
    let cap = match stroke.linecap() {
        usvg::LineCap::Butt => Cap::Butt,
        usvg::LineCap::Round => Cap::Round,
        usvg::LineCap::Square => Cap::Square,
    };
    let mut style = Stroke::new(stroke.width().get().into()).with_join(join).with_caps(cap);
    style.miter_limit = stroke.miterlimit().get().into();
    if let Some(dashes) = stroke.dasharray() {
        // A huge length is a common way to say "to the end".
        style
            .dash_pattern
            .extend(dashes.iter().map(|&length| f64::from(length).min(Scene::MAX_COORDINATE)));
        style.dash_offset = stroke.dashoffset().into();
    }
    style
}
