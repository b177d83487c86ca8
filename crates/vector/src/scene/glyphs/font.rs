//! One instance of a font, and its outlines.

use kurbo::{Affine, BezPath, PathEl, Point};
use peniko::FontData;
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlineGlyphCollection, OutlinePen};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};

use crate::Error;

pub(super) struct Font<'a> {
    pub(super) tables: FontRef<'a>,
    outlines: OutlineGlyphCollection<'a>,
    coords: Vec<NormalizedCoord>,
    glyphs: u32,
    /// From the font's units to ems.
    pub(super) to_ems: Affine,
}

pub(super) fn damaged(glyph: GlyphId, reason: impl std::fmt::Display) -> Error {
    Error::Font { reason: format!("glyph {} is damaged: {reason}", glyph.to_u32()) }
}

impl<'a> Font<'a> {
    pub(super) fn new(data: &'a FontData, coords: &[i16]) -> Result<Self, Error> {
        let refuse = |reason: &str| Error::Font { reason: reason.to_owned() };
        let bytes = data.data.data();
        if bytes.starts_with(b"wOF") {
            return Err(refuse("it is WOFF, which must be unpacked first"));
        }
        let tables = FontRef::from_index(bytes, data.index).map_err(|_| {
            refuse(&format!("it holds no TrueType or OpenType font at index {}", data.index))
        })?;
        let (Ok(head), Ok(maxp)) = (tables.head(), tables.maxp()) else {
            return Err(refuse("its head or maxp table is missing or cut short"));
        };
        if head.units_per_em() == 0 {
            return Err(refuse("its em has no size"));
        }
        let font = Self {
            outlines: tables.outline_glyphs(),
            coords: coords.iter().copied().map(NormalizedCoord::from_bits).collect(),
            glyphs: maxp.num_glyphs().into(),
            to_ems: Affine::scale(f64::from(head.units_per_em()).recip()),
            tables,
        };
        if font.outlines.format().is_none() && !font.has_bitmaps() {
            return Err(refuse("its outlines are missing or cut short"));
        }
        Ok(font)
    }

    pub(super) fn coords_for(&self, settings: &[([u8; 4], f32)]) -> Vec<i16> {
        let settings = settings.iter().map(|(tag, value)| (Tag::new(tag), *value));
        self.tables.axes().location(settings).coords().iter().map(|coord| coord.to_bits()).collect()
    }

    pub(super) fn location(&self) -> LocationRef<'_> {
        LocationRef::new(&self.coords)
    }

    pub(super) fn has_bitmaps(&self) -> bool {
        !self.tables.bitmap_strikes().is_empty()
    }

    pub(super) fn has_outlines(&self) -> bool {
        self.outlines.format().is_some()
    }

    pub(super) fn glyph(&self, id: u32) -> Result<GlyphId, Error> {
        if id >= self.glyphs {
            return Err(Error::Font {
                reason: format!("it has {} glyphs, and none is {id}", self.glyphs),
            });
        }
        Ok(GlyphId::new(id))
    }

    /// A glyph's outline in the font's units. It is empty in a font of bitmaps.
    pub(super) fn outline(&self, glyph: GlyphId) -> Result<BezPath, Error> {
        let mut pen = Pen(Vec::new());
        if self.has_outlines() {
            let outline =
                self.outlines.get(glyph).ok_or_else(|| damaged(glyph, "it has no outline"))?;
            let settings = DrawSettings::unhinted(Size::unscaled(), self.location());
            outline.draw(settings, &mut pen).map_err(|error| damaged(glyph, error))?;
        }
        match pen.0.first() {
            None | Some(PathEl::MoveTo(_)) => Ok(BezPath::from_vec(pen.0)),
            Some(_) => Err(damaged(glyph, "its outline does not start with a move")),
        }
    }
}

struct Pen(Vec<PathEl>);

pub(super) fn point(x: f32, y: f32) -> Point {
    Point::new(x.into(), y.into())
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.push(PathEl::MoveTo(point(x, y)));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.push(PathEl::LineTo(point(x, y)));
    }

    fn quad_to(&mut self, ax: f32, ay: f32, x: f32, y: f32) {
        self.0.push(PathEl::QuadTo(point(ax, ay), point(x, y)));
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.0.push(PathEl::CurveTo(point(ax, ay), point(bx, by), point(x, y)));
    }

    fn close(&mut self) {
        self.0.push(PathEl::ClosePath);
    }
}
