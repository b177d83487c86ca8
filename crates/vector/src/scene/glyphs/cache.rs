//! The glyphs that a thread has read, in ems, so that one serves every size.

use std::cell::Cell;
use std::collections::hash_map::Entry;

use kurbo::{Diagonal2, Join, Vec2};
use peniko::{Color, FontData};

use super::font::Font;
use super::{bitmap, color};
use crate::id_map::IdMap;
use crate::{Error, Scene, SharedPath};

/// A thread keeps this many faces and bytes. Beyond either, those that were used longest ago are dropped.
const MAX_FACES: usize = 64;
const MAX_BYTES: usize = 32 << 20;
/// The largest size that a picture of a glyph is chosen for, in pixels to the em, as a power of two.
const MAX_STRIKE_POWER: f64 = 12.0;
/// For emboldening: SVG's default miter limit, and the tolerance of joins in ems.
const MITER_LIMIT: f64 = 4.0;
const JOIN_TOLERANCE: f64 = 1e-4;

thread_local!(static FACES: Cell<Vec<Glyphs>> = const { Cell::new(Vec::new()) });

/// What a glyph draws.
pub(super) enum Drawing {
    Outline(SharedPath),
    Color {
        scene: Box<Scene>,
        /// The text's colour, if the glyph uses it.
        foreground: Option<Color>,
    },
}

/// The glyphs of one instance of a font.
struct Glyphs {
    /// The font's blob and index.
    font: (u64, u32),
    coords: Vec<i16>,
    embolden: Vec2,
    has_bitmaps: bool,
    /// By the glyph's index, and above that the size that its picture was chosen for.
    drawings: IdMap<u64, Drawing>,
    bytes: usize,
}

/// A font's instance while a run is drawn. Its tables are found only if a glyph is new.
pub(super) struct Face<'a> {
    data: &'a FontData,
    font: Option<Font<'a>>,
    glyphs: Glyphs,
}

/// Lends `draw` the face of a font whose outlines are moved out by `embolden` ems.
pub(super) fn with_face(
    data: &FontData,
    coords: &[i16],
    embolden: Vec2,
    draw: impl FnOnce(&mut Face<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut faces, key) = (FACES.take(), (data.data.id(), data.index));
    let is_wanted =
        |face: &Glyphs| face.font == key && face.coords == coords && face.embolden == embolden;
    let known = faces.iter().rposition(is_wanted).map(|index| faces.remove(index));
    FACES.set(faces);
    let mut face = match known {
        Some(glyphs) => Face { data, font: None, glyphs },
        None => {
            let font = Font::new(data, coords)?;
            let (coords, has_bitmaps) = (coords.to_vec(), font.has_bitmaps());
            let glyphs = Glyphs {
                font: key,
                coords,
                embolden,
                has_bitmaps,
                drawings: IdMap::default(),
                bytes: 0,
            };
            Face { data, font: Some(font), glyphs }
        }
    };
    let drawn = draw(&mut face);
    let mut faces = FACES.take();
    faces.push(face.glyphs);
    while faces.len() > MAX_FACES || faces.iter().map(|face| face.bytes).sum::<usize>() > MAX_BYTES
    {
        faces.remove(0);
    }
    FACES.set(faces);
    drawn
}

impl Face<'_> {
    #[inline]
    pub(super) fn glyph(
        &mut self,
        id: u32,
        pixels_per_em: f64,
        color: Color,
    ) -> Result<&Drawing, Error> {
        let Glyphs { coords, embolden, has_bitmaps, drawings, bytes, .. } = &mut self.glyphs;
        let power =
            if *has_bitmaps { pixels_per_em.log2().ceil().min(MAX_STRIKE_POWER) as u32 } else { 0 };
        let entry = match drawings.entry(u64::from(power) << 32 | u64::from(id)) {
            Entry::Occupied(known) if known.get().suits(color) => return Ok(known.into_mut()),
            entry => entry,
        };
        let font = match &mut self.font {
            Some(font) => font,
            empty => empty.insert(Font::new(self.data, coords)?),
        };
        let (drawing, size) = read(font, id, *embolden, (1 << power) as f32, color)?;
        *bytes += if let Entry::Vacant(_) = entry { size } else { 0 };
        Ok(entry.insert_entry(drawing).into_mut())
    }
}

impl Drawing {
    #[inline]
    fn suits(&self, color: Color) -> bool {
        !matches!(self, Self::Color { foreground: Some(own), .. } if *own != color)
    }
}

/// A glyph's drawing, and about how many bytes it takes.
#[cold]
fn read(
    font: &Font<'_>,
    id: u32,
    embolden: Vec2,
    pixels_per_em: f32,
    color: Color,
) -> Result<(Drawing, usize), Error> {
    let glyph = font.glyph(id)?;
    let mut scene = Box::new(Scene::new());
    let painted = match color::paint(font, glyph, color, &mut scene)? {
        Some(uses_color) => Some((uses_color, 0)),
        None => bitmap::paint(font, glyph, pixels_per_em, color, &mut scene)?,
    };
    if let Some((uses_color, picture_bytes)) = painted {
        let bytes =
            size_of::<Scene>() + picture_bytes + 2 * size_of_val(&scene.list.edit().points[..]);
        return Ok((Drawing::Color { scene, foreground: uses_color.then_some(color) }, bytes));
    }
    let mut outline = font.to_ems * font.outline(glyph)?;
    if embolden != Vec2::ZERO {
        let expansion = Diagonal2::new(embolden.x, embolden.y);
        outline = kurbo::expand_path(&outline, expansion, Join::Miter, MITER_LIMIT, JOIN_TOLERANCE);
    }
    let bytes = size_of::<Drawing>() + size_of_val(outline.elements());
    Ok((Drawing::Outline(SharedPath::new(&outline)?), bytes))
}
