//! Glyphs that are pictures: the CBDT, sbix and EBDT tables.

use kurbo::{Affine, Rect, Vec2};
use peniko::{Color, Fill, ImageAlphaType, ImageBrush, ImageData, ImageFormat};
use skrifa::bitmap::{BitmapData, Origin};
use skrifa::instance::Size;
use skrifa::{GlyphId, MetadataProvider};

use super::font::{Font, damaged, point};
use crate::error::check_limit;
use crate::{Error, Scene};

/// The most pixels along the side of a glyph's picture. Emoji fonts have up to 320.
const MAX_SIDE: usize = 4096;

/// Records the picture that best suits a size, in ems. Returns whether it uses `foreground` and its bytes, or `None` if
/// the font has no picture that is better than the glyph's outline.
pub(super) fn paint(
    font: &Font<'_>,
    glyph: GlyphId,
    pixels_per_em: f32,
    foreground: Color,
    scene: &mut Scene,
) -> Result<Option<(bool, usize)>, Error> {
    let strikes = font.tables.bitmap_strikes();
    let Some(bitmap) = strikes.glyph_for_size(Size::new(pixels_per_em), glyph) else {
        return Ok(None);
    };
    let (mut width, mut height) = (bitmap.width, bitmap.height);
    let is_mask = matches!(bitmap.data, BitmapData::Mask(_));
    if width == 0 || height == 0 || (is_mask && font.has_outlines()) {
        return Ok(None);
    }
    check_limit("pixels along a glyph's side", width.max(height) as usize, MAX_SIDE)?;
    let (bytes, format, alpha_type) = match bitmap.data {
        BitmapData::Png(file) => {
            let refuse = |error: twinpass_picture::Error| damaged(glyph, error);
            twinpass_picture::Header { width, height, .. } =
                twinpass_picture::header(file).map_err(refuse)?;
            check_limit("pixels along a glyph's side", width.max(height) as usize, MAX_SIDE)?;
            let pixels = twinpass_picture::read(file).map_err(refuse)?.into_srgb8();
            (pixels.into_flattened(), ImageFormat::Rgba8, ImageAlphaType::Alpha)
        }
        BitmapData::Bgra(bytes) => {
            (bytes.to_vec(), ImageFormat::Bgra8, ImageAlphaType::AlphaPremultiplied)
        }
        BitmapData::Mask(mask) => {
            let levels = mask
                .decode(width, height)
                .map_err(|_| damaged(glyph, "its bitmap is cut short"))?;
            let tinted = |level: u8| {
                foreground.multiply_alpha(f32::from(level) / 255.0).to_rgba8().to_u8_array()
            };
            (
                levels.into_iter().flat_map(tinted).collect(),
                ImageFormat::Rgba8,
                ImageAlphaType::Alpha,
            )
        }
    };
    let size = bytes.len();
    let image =
        ImageBrush::new(ImageData { data: bytes.into(), format, alpha_type, width, height });
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    // The picture's top left corner, in its own pixels from the glyph's outer bearings.
    let above = if bitmap.placement_origin == Origin::BottomLeft { area.y1 } else { 0.0 };
    let corner = point(bitmap.inner_bearing_x, bitmap.inner_bearing_y) + Vec2::new(0.0, above);
    let place = (Affine::translate(corner.to_vec2()) * Affine::FLIP_Y)
        .then_scale_non_uniform(f64::from(bitmap.ppem_x).recip(), f64::from(bitmap.ppem_y).recip())
        .then_translate((font.to_ems * point(bitmap.bearing_x, bitmap.bearing_y)).to_vec2());
    scene.fill(Fill::NonZero, place, &image, None, &area)?;
    Ok(Some((is_mask, size)))
}
