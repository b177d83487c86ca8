//! A font at one setting of its axes: its metrics, its shaper and its outlines.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use harfrust::{Buffer, Feature, ShapeOptions, ShapePlan, ShapePlanKey, ShaperFont};
use kurbo::{Affine, BezPath, Diagonal2, Join};
use skrifa::font::glyph::outline::{DrawOptions, PathSink};
use skrifa::raw::TableProvider;
use skrifa::{DrawMemory, Font, GlyphId};

/// How far a false bold moves each edge, in ems, and how far a false italic leans. Both are Skia's.
const FALSE_BOLD_EMS: f64 = 1.0 / 56.0;
const FALSE_ITALIC_SLOPE: f64 = 0.25;

/// Distances from the baseline, which are all positive in an ordinary font.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::svg) struct Metrics {
    pub(in crate::svg) ascent: f32,
    pub(in crate::svg) descent: f32,
    pub(in crate::svg) line_gap: f32,
    pub(in crate::svg) x_height: f32,
    pub(in crate::svg) underline_drop: f32,
    pub(in crate::svg) line_through_rise: f32,
    pub(in crate::svg) line_thickness: f32,
    pub(in crate::svg) subscript_drop: f32,
    pub(in crate::svg) superscript_rise: f32,
}

/// What is imitated because the family has no such face.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Imitation {
    pub(super) bold: bool,
    pub(super) italic: bool,
}

pub(super) enum Glyph {
    /// In ems, with y down.
    Outline(BezPath),
    Coloured,
}

pub(in crate::svg) struct Face {
    font: Font,
    /// The font file's place in the typesetter's list.
    pub(super) file: usize,
    imitation: Imitation,
    plans: RefCell<Vec<ShapePlan>>,
    glyphs: RefCell<HashMap<u32, Rc<Glyph>>>,
}

pub(super) fn has_colour(font: &Font) -> bool {
    !font.color_glyphs().is_empty()
        || !font.bitmap_strikes().is_empty()
        || font.tables().svg().is_ok()
}

impl Face {
    pub(super) fn new(font: Font, file: usize, imitation: Imitation) -> Self {
        Self { font, file, imitation, plans: RefCell::default(), glyphs: RefCell::default() }
    }

    /// Ems for each font unit.
    pub(super) fn scale(&self) -> f32 {
        1.0 / f32::from(self.font.units_per_em().max(1))
    }

    /// In pixels. What a font does not say is made up as CSS Inline 3 proposes.
    pub(in crate::svg) fn metrics(&self, size: f32) -> Metrics {
        let (general, style, scale) =
            (self.font.metrics(), self.font.style_metrics(), self.scale() * size);
        let line = general.h_line().unwrap_or_default();
        let (ascent, descent) = (line.ascender.to_f32() * scale, -line.descender.to_f32() * scale);
        let x_height = general.x_height.map(|it| it.to_f32() * scale).filter(|it| *it > 0.0);
        let x_height = x_height.unwrap_or(0.45 * (ascent + descent));
        let thickness =
            style.underline.map(|it| it.thickness.to_f32() * scale).filter(|it| *it > 0.0);
        Metrics {
            ascent,
            descent,
            line_gap: line.line_gap.to_f32() * scale,
            x_height,
            underline_drop: style.underline.map_or(size / 9.0, |it| -it.position.to_f32() * scale),
            line_through_rise: style
                .strike_through
                .map_or(x_height / 2.0, |it| it.position.to_f32() * scale),
            line_thickness: thickness.unwrap_or(size / 12.0),
            subscript_drop: style.subscript.map_or(size / 5.0, |it| it.y_offset.to_f32() * scale),
            superscript_rise: style
                .superscript
                .map_or(size / 3.0, |it| it.y_offset.to_f32() * scale),
        }
    }

    /// Leaves the glyphs in `buffer`, in font units. It is empty if the font's rules ran away.
    pub(super) fn shape(&self, buffer: &mut Buffer, features: &[Feature]) {
        let (mut plans, script, direction) =
            (self.plans.borrow_mut(), buffer.script(), buffer.direction());
        let key = ShapePlanKey::new(&self.font, script, direction).features(features);
        let index = plans.iter().position(|plan| key.matches(plan)).unwrap_or_else(|| {
            /// Real documents need a few for each font. Looking one up must stay cheap.
            const MAX_PLANS: usize = 64;
            plans.truncate(MAX_PLANS);
            plans.push(ShapePlan::new(&self.font, direction, script, None, features));
            plans.len() - 1
        });
        let options = ShapeOptions::new().features(features).plan(Some(&plans[index]));
        if harfrust::shape(&ShaperFont::new(&self.font), buffer, options).is_err() {
            buffer.clear();
        }
    }

    pub(super) fn glyph(&self, id: u32) -> Rc<Glyph> {
        Rc::clone(
            self.glyphs.borrow_mut().entry(id).or_insert_with(|| Rc::new(self.load(id.into()))),
        )
    }

    fn load(&self, id: GlyphId) -> Glyph {
        let font = &self.font;
        let mut pen = Pen(BezPath::new());
        if let Some(glyph) = font.outline_glyphs().get(id)
            && glyph.draw(&DrawOptions::default(), DrawMemory::Scratch, &mut pen).is_err()
        {
            pen.0.truncate(0);
        }
        // Some text fonts have black and white bitmaps for small sizes, besides their outlines.
        if font.color_glyphs().get(id).is_some()
            || font.tables().svg().is_ok_and(|table| table.glyph_data(id).is_some())
            || (pen.0.is_empty() && font.bitmap_strikes().select_bitmap(id, None).is_some())
        {
            return Glyph::Coloured;
        }
        let scale = f64::from(self.scale());
        let mut outline = pen.0;
        if self.imitation.bold && !outline.is_empty() {
            let (reach, tolerance) = (FALSE_BOLD_EMS / scale, 0.5);
            outline = kurbo::expand_path(
                &outline,
                Diagonal2 { xx: reach, yy: reach },
                Join::Miter,
                4.0,
                tolerance,
            );
        }
        let slope = if self.imitation.italic { FALSE_ITALIC_SLOPE } else { 0.0 };
        Glyph::Outline(Affine::new([scale, 0.0, slope * scale, -scale, 0.0, 0.0]) * outline)
    }
}

struct Pen(BezPath);

impl PathSink for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, ax: f32, ay: f32, x: f32, y: f32) {
        self.0.quad_to((ax, ay), (x, y));
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.0.curve_to((ax, ay), (bx, by), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
