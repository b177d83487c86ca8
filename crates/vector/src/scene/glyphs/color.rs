//! Glyphs of coloured layers: OpenType's COLR table, versions 0 and 1, with the font's first palette.

use kurbo::{Affine, Rect};
use peniko::{BlendMode, Brush, Color, ColorStop, Compose, Extend, Fill, Gradient, Mix};
use skrifa::color::{self, ColorPainter, CompositeMode, Transform};
use skrifa::raw::types::BoundingBox;
use skrifa::{GlyphId, MetadataProvider};

use super::font::{Font, damaged, point};
use crate::{Error, Scene};

/// The palette index that stands for the text's colour.
const FOREGROUND: u16 = 0xffff;
/// In ems: what a paint with no shape of its own fills, within its clips.
const EVERYWHERE: Rect = Rect::new(-16.0, -16.0, 16.0, 16.0);

/// Records a glyph in ems. Returns whether it uses `foreground`, or `None` if the font has no layers for it.
pub(super) fn paint(
    font: &Font<'_>,
    glyph: GlyphId,
    foreground: Color,
    scene: &mut Scene,
) -> Result<Option<bool>, Error> {
    let Some(layers) = font.tables.color_glyphs().get(glyph) else { return Ok(None) };
    let palettes = font.tables.color_palettes();
    let palette = palettes.get(0);
    let mut painter = Painter {
        font,
        glyph,
        palette: palette.as_ref().map_or(&[], |palette| palette.colors()),
        foreground,
        uses_foreground: false,
        scene,
        transform: font.to_ems,
        outer_transforms: Vec::new(),
        result: Ok(()),
    };
    layers.paint(font.location(), &mut painter).map_err(|error| damaged(glyph, error))?;
    painter.result.map(|()| Some(painter.uses_foreground))
}

struct Painter<'a> {
    font: &'a Font<'a>,
    glyph: GlyphId,
    palette: &'a [color::Color],
    foreground: Color,
    uses_foreground: bool,
    scene: &'a mut Scene,
    transform: Affine,
    outer_transforms: Vec<Affine>,
    /// The first error. Nothing is recorded after it.
    result: Result<(), Error>,
}

impl Painter<'_> {
    fn step(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.result.is_ok() {
            self.result = step(self);
        }
    }

    fn color(&mut self, index: u16, alpha: f32) -> Result<Color, Error> {
        self.uses_foreground |= index == FOREGROUND;
        let color = match self.palette.get(usize::from(index)) {
            _ if index == FOREGROUND => self.foreground,
            Some(color) => Color::from_rgba8(color.red, color.green, color.blue, color.alpha),
            None => return Err(damaged(self.glyph, format!("its palette has no colour {index}"))),
        };
        Ok(color.multiply_alpha(alpha.clamp(0.0, 1.0)))
    }

    /// A brush, and the transform that places it.
    fn brush(&mut self, brush: color::Brush<'_>) -> Result<(Brush, Affine), Error> {
        use color::Brush::{LinearGradient, RadialGradient, Solid, SweepGradient};

        let (stops, extend) = match brush {
            Solid { palette_index, alpha } => {
                return Ok((self.color(palette_index, alpha)?.into(), Affine::IDENTITY));
            }
            LinearGradient { color_stops, extend, .. }
            | RadialGradient { color_stops, extend, .. }
            | SweepGradient { color_stops, extend, .. } => (color_stops, extend),
        };
        let stop = |stop: &color::ColorStop| {
            Ok((stop.offset, self.color(stop.palette_index, stop.alpha)?))
        };
        let mut stops = stops.iter().map(stop).collect::<Result<Vec<_>, Error>>()?;
        let (gradient, placement) = match brush {
            RadialGradient { c0, r0, c1, r1, .. } => {
                let mut circles = [(point(c0.x, c0.y), r0), (point(c1.x, c1.y), r1)];
                start_at_zero_radius(&mut circles, &mut stops);
                let [(from, from_radius), (to, to_radius)] = circles;
                (Gradient::new_two_point_radial(from, from_radius, to, to_radius), Affine::IDENTITY)
            }
            // skrifa's angles turn away from y, and peniko's towards it.
            SweepGradient { c0, start_angle, end_angle, .. } => {
                let (start, end) = (start_angle.to_radians(), end_angle.to_radians());
                (Gradient::new_sweep(point(c0.x, -c0.y), start, end), Affine::FLIP_Y)
            }
            LinearGradient { p0, p1, .. } => {
                (Gradient::new_linear(point(p0.x, p0.y), point(p1.x, p1.y)), Affine::IDENTITY)
            }
            Solid { .. } => (Gradient::default(), Affine::IDENTITY),
        };
        let extend = match extend {
            color::Extend::Repeat => Extend::Repeat,
            color::Extend::Reflect => Extend::Reflect,
            _ => Extend::Pad,
        };
        let stops: Vec<ColorStop> = stops.into_iter().map(Into::into).collect();
        Ok((gradient.with_stops(&stops[..]).with_extend(extend).into(), placement))
    }
}

/// Cuts off the end of a radial gradient at which the radius is negative.
fn start_at_zero_radius(circles: &mut [(kurbo::Point, f32); 2], stops: &mut Vec<(f32, Color)>) {
    let [(from, from_radius), (to, to_radius)] = *circles;
    if from_radius >= 0.0 && to_radius >= 0.0 {
        return;
    }
    if from_radius.max(to_radius) <= 0.0 {
        (circles[0].1, circles[1].1) = (0.0, 0.0);
        return stops.clear();
    }
    let zero = from_radius / (from_radius - to_radius);
    let after = stops.partition_point(|stop| stop.0 < zero);
    let (Some(&(start, before)), Some(&(end, next))) =
        (stops.get(after.saturating_sub(1)), stops.get(after).or(stops.last()))
    else {
        return;
    };
    let share = if end > start { (zero - start) / (end - start) } else { 0.0 };
    let cut = [(zero, before.lerp_rect(next, share))];
    let (kept_from, kept_to) = if from_radius < 0.0 { (zero, 1.0) } else { (0.0, zero) };
    stops.splice(if from_radius < 0.0 { 0..after } else { after..stops.len() }, cut);
    stops.iter_mut().for_each(|stop| stop.0 = (stop.0 - kept_from) / (kept_to - kept_from));
    circles[usize::from(to_radius < 0.0)] = (from.lerp(to, zero.into()), 0.0);
}

fn affine(Transform { xx, yx, xy, yy, dx, dy }: Transform) -> Affine {
    Affine::new([xx, yx, xy, yy, dx, dy].map(f64::from))
}

impl ColorPainter for Painter<'_> {
    fn push_transform(&mut self, transform: Transform) {
        self.outer_transforms.push(self.transform);
        self.transform *= affine(transform);
    }

    fn pop_transform(&mut self) {
        self.transform = self.outer_transforms.pop().unwrap_or(self.font.to_ems);
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        self.step(|this| {
            this.scene.push_clip(Fill::NonZero, this.transform, &this.font.outline(glyph)?)
        });
    }

    fn push_clip_box(&mut self, clip: BoundingBox<f32>) {
        let clip = Rect::from_points(point(clip.x_min, clip.y_min), point(clip.x_max, clip.y_max));
        self.step(|this| this.scene.push_clip(Fill::NonZero, this.transform, &clip));
    }

    fn pop_clip(&mut self) {
        self.step(|this| this.scene.pop());
    }

    fn fill(&mut self, brush: color::Brush<'_>) {
        self.step(|this| {
            let (brush, placement) = this.brush(brush)?;
            let placement = Some(this.transform * placement);
            this.scene.fill(Fill::NonZero, Affine::IDENTITY, &brush, placement, &EVERYWHERE)
        });
    }

    fn fill_glyph(
        &mut self,
        glyph: GlyphId,
        transform: Option<Transform>,
        brush: color::Brush<'_>,
    ) {
        self.step(|this| {
            let (brush, placement) = this.brush(brush)?;
            let placement = Some(transform.map(affine).unwrap_or_default() * placement);
            this.scene.fill(
                Fill::NonZero,
                this.transform,
                &brush,
                placement,
                &this.font.outline(glyph)?,
            )
        });
    }

    fn push_layer(&mut self, mode: CompositeMode) {
        self.step(|this| this.scene.push_layer(blend_mode(mode), 1.0));
    }

    fn pop_layer(&mut self) {
        self.step(|this| this.scene.pop());
    }
}

fn blend_mode(mode: CompositeMode) -> BlendMode {
    match mode {
        // The specification makes an unknown mode clear.
        CompositeMode::Clear | CompositeMode::Unknown => Compose::Clear.into(),
        CompositeMode::Src => Compose::Copy.into(),
        CompositeMode::Dest => Compose::Dest.into(),
        CompositeMode::SrcOver => Compose::SrcOver.into(),
        CompositeMode::DestOver => Compose::DestOver.into(),
        CompositeMode::SrcIn => Compose::SrcIn.into(),
        CompositeMode::DestIn => Compose::DestIn.into(),
        CompositeMode::SrcOut => Compose::SrcOut.into(),
        CompositeMode::DestOut => Compose::DestOut.into(),
        CompositeMode::SrcAtop => Compose::SrcAtop.into(),
        CompositeMode::DestAtop => Compose::DestAtop.into(),
        CompositeMode::Xor => Compose::Xor.into(),
        CompositeMode::Plus => Compose::Plus.into(),
        CompositeMode::Screen => Mix::Screen.into(),
        CompositeMode::Overlay => Mix::Overlay.into(),
        CompositeMode::Darken => Mix::Darken.into(),
        CompositeMode::Lighten => Mix::Lighten.into(),
        CompositeMode::ColorDodge => Mix::ColorDodge.into(),
        CompositeMode::ColorBurn => Mix::ColorBurn.into(),
        CompositeMode::HardLight => Mix::HardLight.into(),
        CompositeMode::SoftLight => Mix::SoftLight.into(),
        CompositeMode::Difference => Mix::Difference.into(),
        CompositeMode::Exclusion => Mix::Exclusion.into(),
        CompositeMode::Multiply => Mix::Multiply.into(),
        CompositeMode::HslHue => Mix::Hue.into(),
        CompositeMode::HslSaturation => Mix::Saturation.into(),
        CompositeMode::HslColor => Mix::Color.into(),
        CompositeMode::HslLuminosity => Mix::Luminosity.into(),
    }
}
