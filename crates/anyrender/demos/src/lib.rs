//! What the demos share: a frame of a made-up application, and a way to save pixels.

use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use anyrender::filters::FilterEffect;
use anyrender::{
    AntiAliasing, BoxShadowKind, Filter, Glyph, GlyphPixelSnap, NonUniformRoundedRect,
    NonUniformRoundedRectRadii, PaintRef, PaintScene,
};
use skrifa::MetadataProvider;
use twinpass_picture::{Channels, Encoding, Format, Rows};
use twinpass_vector::kurbo::{self, Affine, Point, Rect, Shape, Size, Stroke, Vec2};
use twinpass_vector::peniko::{Color, Fill, FontData, Gradient, Mix};

const CARD: Size = Size::new(220.0, 120.0);
const GAP: f64 = 24.0;
const INK: Color = Color::from_rgb8(30, 34, 48);

/// Scrolling cards with text and shadows, under a bar of frosted glass.
pub struct Dashboard {
    font: FontData,
}

impl Dashboard {
    pub fn new(font: impl AsRef<Path>) -> anyhow::Result<Self> {
        let bytes = std::fs::read(font).context("cannot read the font")?;
        skrifa::FontRef::from_index(&bytes, 0).context("the file is not a font")?;
        Ok(Self { font: FontData::new(bytes.into(), 0) })
    }

    pub fn draw(&self, scene: &mut impl PaintScene, size: Size, seconds: f64) {
        let sky = [Color::from_rgb8(214, 226, 255), Color::from_rgb8(255, 228, 214)];
        fill(
            scene,
            &Gradient::new_linear(Point::ZERO, (size.width, size.height)).with_stops(sky),
            &size.to_rect(),
        );
        let (pitch, scroll) = (CARD.to_vec2() + Vec2::splat(GAP), 30.0 * seconds);
        let (columns, first) =
            (((size.width - GAP) / pitch.x).max(1.0) as u32, (scroll / pitch.y) as u32);
        for index in first * columns..(first + (size.height / pitch.y) as u32 + 2) * columns {
            let (column, row) = (f64::from(index % columns), f64::from(index / columns));
            self.card(
                scene,
                Point::new(GAP + column * pitch.x, GAP + row * pitch.y - scroll),
                index,
                seconds,
            );
        }
        let bar = Rect::new(0.0, 0.0, size.width, 56.0);
        let frost = Some(Arc::new(Filter::single(FilterEffect::blur(8.0), bar)));
        scene.push_layer(Fill::NonZero, Mix::Normal, 1.0, Affine::IDENTITY, &bar, None, frost);
        fill(scene, Color::WHITE.with_alpha(0.45), &bar);
        self.text(scene, Point::new(GAP, 36.0), 22.0, &format!("Running for {seconds:.1} s"));
        scene.pop_layer();
    }

    fn card(&self, scene: &mut impl PaintScene, corner: Point, index: u32, seconds: f64) {
        let round = Vec2::splat(12.0);
        let radii = NonUniformRoundedRectRadii {
            top_left: round,
            top_right: round,
            bottom_right: round,
            bottom_left: round,
        };
        let card = NonUniformRoundedRect::new(Rect::from_origin_size(corner, CARD), radii);
        let (shade, kind) = (INK.with_alpha(0.3), BoxShadowKind::OutsetUnclipped);
        scene.draw_box_shadow(Affine::IDENTITY, &card, Vec2::new(0.0, 4.0), 0.0, 6.0, shade, kind);
        fill(scene, Color::WHITE, &card);
        let share = 0.5 + 0.45 * (seconds + f64::from(index)).sin();
        self.text(scene, corner + Vec2::new(16.0, 32.0), 18.0, &format!("Worker {index}"));
        self.text(
            scene,
            corner + Vec2::new(16.0, 100.0),
            13.0,
            &format!("{:.0}% of the queue is done", 100.0 * share),
        );
        let dial = kurbo::Arc::new(
            corner + Vec2::new(174.0, 46.0),
            (24.0, 24.0),
            -TAU / 4.0,
            TAU * share,
            0.0,
        );
        let color = Color::from_rgb8(60, 110, 240);
        scene.stroke(
            &Stroke::new(7.0),
            Affine::IDENTITY,
            color,
            None,
            &dial,
            AntiAliasing::Enabled,
        );
    }

    /// One glyph for each character. An application would use a shaper, such as parley.
    fn text(&self, scene: &mut impl PaintScene, origin: Point, size: f32, text: &str) {
        let Ok(font) = skrifa::FontRef::from_index(self.font.data.data(), 0) else { return };
        let metrics = font.glyph_metrics(
            skrifa::instance::Size::new(size),
            skrifa::instance::LocationRef::default(),
        );
        let (characters, mut pen) = (font.charmap(), 0.0);
        let place = |character| {
            let (id, x) = (characters.map(character).unwrap_or_default(), pen);
            pen += metrics.advance_width(id).unwrap_or_default();
            Glyph { id: id.to_u32(), x, y: 0.0 }
        };
        let glyphs: Vec<_> = text.chars().map(place).collect();
        let (snap, transform) = (GlyphPixelSnap::None, Affine::translate(origin.to_vec2()));
        let (glyphs, smooth) = (glyphs.into_iter(), AntiAliasing::Enabled);
        scene.draw_glyphs(
            &self.font,
            size,
            snap,
            &[],
            Vec2::ZERO,
            Fill::NonZero,
            INK,
            1.0,
            transform,
            None,
            glyphs,
            smooth,
        );
    }
}

pub fn fill<'a>(scene: &mut impl PaintScene, paint: impl Into<PaintRef<'a>>, shape: &impl Shape) {
    scene.fill(Fill::NonZero, Affine::IDENTITY, paint, None, shape, AntiAliasing::Enabled);
}

/// Writes opaque RGBA pixels as a PNG.
pub fn save(
    path: impl AsRef<Path>,
    [width, height]: [u32; 2],
    pixels: &[u8],
) -> anyhow::Result<()> {
    let rows = Rows::new(width, height, Channels::Rgba, pixels)?;
    Ok(twinpass_picture::write(
        std::fs::File::create(path)?,
        Format::Png,
        &rows,
        &Encoding::default(),
    )?)
}
