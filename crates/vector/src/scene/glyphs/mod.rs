//! Runs of glyphs from font data. Shaping and layout are the caller's, for instance with parley.

mod bitmap;
mod cache;
mod color;
mod font;

use kurbo::{Affine, Vec2};
use peniko::{BlendMode, Brush, BrushRef, Color, Fill, FontData, Style, StyleRef};

use self::cache::{Drawing, Face};
use self::font::Font;
use super::{Scene, stretch};
use crate::Error;
use crate::error::{check_finite, check_length};

/// One glyph of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glyph {
    /// Its index in the font.
    pub id: u32,
    /// Where its origin is in the run's space. Fractions of a pixel are kept.
    pub x: f32,
    /// Its baseline, with y running down.
    pub y: f32,
}

/// What the glyphs of a run share.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GlyphRun<'a> {
    /// A TrueType or OpenType font, or one of a collection.
    pub font: &'a FontData,
    /// The size of an em in the run's space.
    pub size: f32,
    /// Paints the outlines. A colour glyph has its own paints, and takes only a solid colour, where it asks for the text's.
    pub brush: BrushRef<'a>,
    /// From the run's space to the scene's.
    pub transform: Affine,
    /// Moves the brush within the run's space.
    pub brush_transform: Option<Affine>,
    /// Changes each glyph about its origin, with y running up. A skew makes a slanted face.
    pub glyph_transform: Option<Affine>,
    /// A variable font's position on each of its axes, normalised and in 2.14 fixed point, as shapers give it. Empty for
    /// the default. See [`GlyphRun::coords_for`].
    pub coords: &'a [i16],
    /// Whether outlines are filled or stroked. A stroke is measured in the run's space.
    pub style: StyleRef<'a>,
    /// How far each side of an outline moves out along x and y, in the run's space, to make a bold face.
    pub embolden: Vec2,
    /// The opacity of every glyph, colour glyphs too.
    pub alpha: f32,
}

impl<'a> GlyphRun<'a> {
    /// Filled glyphs of the font's default instance, in the scene's space.
    pub fn new(font: &'a FontData, size: f32, brush: impl Into<BrushRef<'a>>) -> Self {
        Self {
            font,
            size,
            brush: brush.into(),
            transform: Affine::IDENTITY,
            brush_transform: None,
            glyph_transform: None,
            coords: &[],
            style: StyleRef::Fill(Fill::NonZero),
            embolden: Vec2::ZERO,
            alpha: 1.0,
        }
    }

    /// The [`coords`](Self::coords) for settings such as `[(*b"wght", 650.0)]`. Axes that the font lacks are ignored.
    pub fn coords_for(font: &FontData, settings: &[([u8; 4], f32)]) -> Result<Vec<i16>, Error> {
        Ok(Font::new(font, &[])?.coords_for(settings))
    }
}

impl Scene {
    /// Draws glyphs: outlines, unhinted, or a colour font's layers (COLR) or pictures (CBDT, sbix).
    ///
    /// Each thread keeps the glyphs that it has read, by the identity of the font's blob, so keep one [`FontData`] for a
    /// font. A glyph's outline is stored once in a scene, whatever its sizes and places.
    ///
    /// ```no_run
    /// use twinpass_vector::peniko::{Color, FontData};
    /// use twinpass_vector::{Glyph, GlyphRun, Scene};
    ///
    /// let font = FontData::new(std::fs::read("font.ttf")?.into(), 0);
    /// let glyphs = [Glyph { id: 43, x: 10.0, y: 30.0 }, Glyph { id: 76, x: 22.4, y: 30.0 }];
    /// let mut scene = Scene::new();
    /// scene.draw_glyphs(&GlyphRun::new(&font, 16.0, Color::BLACK), glyphs)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn draw_glyphs(
        &mut self,
        run: &GlyphRun<'_>,
        glyphs: impl IntoIterator<Item = Glyph>,
    ) -> Result<(), Error> {
        self.draw_run(run, &mut glyphs.into_iter())
    }

    fn draw_run(
        &mut self,
        run: &GlyphRun<'_>,
        glyphs: &mut dyn Iterator<Item = Glyph>,
    ) -> Result<(), Error> {
        self.check_item(run.transform)?;
        check_length("a font size", run.size.into())?;
        check_finite("a run's opacity", [run.alpha.into()])?;
        check_finite("an emboldening", [run.embolden.x, run.embolden.y])?;
        if run.size == 0.0 {
            return Ok(());
        }
        let before = self.list.edit().items.len();
        let embolden = run.embolden / f64::from(run.size);
        cache::with_face(run.font, run.coords, embolden, |face| self.draw_face(run, face, glyphs))
            .inspect_err(|_| self.list.edit().items.truncate(before))
    }

    fn draw_face(
        &mut self,
        run: &GlyphRun<'_>,
        face: &mut Face<'_>,
        glyphs: &mut dyn Iterator<Item = Glyph>,
    ) -> Result<(), Error> {
        let (size, alpha) = (f64::from(run.size), run.alpha.clamp(0.0, 1.0));
        let faded = (alpha < 1.0).then(|| run.brush.to_owned().multiply_alpha(alpha));
        let brush = faded.as_ref().map_or(run.brush, BrushRef::from);
        let to_scene = run.transform * run.brush_transform.unwrap_or_default();
        let paint = self.paints.add(brush, || to_scene)?;
        let foreground = if let Brush::Solid(color) = run.brush { color } else { Color::BLACK };
        // Glyphs are kept in ems, with y running up.
        let shape = run.transform
            * Affine::FLIP_Y
            * run.glyph_transform.unwrap_or_default().pre_scale(size);
        let style = match run.style.to_owned() {
            Style::Stroke(mut pen) => {
                let lengths = [&mut pen.width, &mut pen.dash_offset].into_iter();
                lengths.chain(&mut pen.dash_pattern).for_each(|length| *length /= size);
                Style::Stroke(pen)
            }
            fill => fill,
        };
        let ([a, b, c, d, ..], pixels_per_em) = (run.transform.as_coeffs(), stretch(shape));
        for glyph in glyphs {
            let (x, y) = (f64::from(glyph.x), f64::from(glyph.y));
            let place = shape.then_translate(Vec2::new(a * x + c * y, b * x + d * y));
            match (face.glyph(glyph.id, pixels_per_em, foreground)?, &style) {
                (Drawing::Outline(outline), &Style::Fill(rule)) => {
                    self.check_item(place)?;
                    paint.map_or(Ok(()), |paint| self.fill_with(rule, place, paint, outline))?;
                }
                (Drawing::Outline(_), Style::Stroke(_)) if place.determinant() == 0.0 => {}
                (Drawing::Outline(outline), Style::Stroke(pen)) => {
                    self.stroke(pen, place, brush, Some(place.inverse() * to_scene), outline)?;
                }
                (Drawing::Color { scene, .. }, _) if alpha == 1.0 => self.append(scene, place)?,
                (Drawing::Color { scene, .. }, _) => {
                    self.push_layer(BlendMode::default(), alpha)?;
                    let appended = self.append(scene, place);
                    self.pop().and(appended)?;
                }
            }
        }
        Ok(())
    }
}
