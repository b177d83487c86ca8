//! Draws every frame of a Lottie animation through velato: `lottie ANIMATION.json FOLDER`.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use anyrender::{AntiAliasing, ImageRenderer, PaintScene};
use twinpass_anyrender::{Error, GpuImageRenderer, Painter};
use twinpass_anyrender_demos::{fill, save};
use twinpass_vector::kurbo::{Affine, Rect, Shape, Stroke};
use twinpass_vector::peniko::{BlendMode, Brush, BrushRef, Color, Fill};
use velato::model::ImageAsset;

struct Sink<'a>(&'a mut Painter);

impl velato::RenderSink for Sink<'_> {
    fn push_layer(
        &mut self,
        blend: impl Into<BlendMode>,
        alpha: f32,
        transform: Affine,
        shape: &impl Shape,
    ) {
        self.0.push_layer(Fill::NonZero, blend, alpha, transform, shape, None, None);
    }

    fn push_clip_layer(&mut self, transform: Affine, shape: &impl Shape) {
        self.0.push_clip_layer(Fill::NonZero, transform, shape);
    }

    fn pop_layer(&mut self) {
        self.0.pop_layer();
    }

    fn draw(
        &mut self,
        stroke: Option<&Stroke>,
        transform: Affine,
        brush: &Brush,
        shape: &impl Shape,
    ) {
        let (brush, smooth) = (BrushRef::from(brush), AntiAliasing::Enabled);
        match stroke {
            Some(stroke) => self.0.stroke(stroke, transform, brush, None, shape, smooth),
            None => self.0.fill(Fill::NonZero, transform, brush, None, shape, smooth),
        }
    }

    fn draw_image(&mut self, image: &ImageAsset, _: Affine, _: f64) {
        eprintln!("image {:?} is not drawn: this demo loads none", image.id);
    }
}

fn main() -> anyhow::Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let (input, folder) =
        paths.next().zip(paths.next()).context("usage: lottie ANIMATION.json FOLDER")?;
    let animation = velato::Composition::from_slice(std::fs::read(input)?)
        .map_err(|error| anyhow!("{error}"))?;
    let size @ [width, height] = [animation.width.try_into()?, animation.height.try_into()?];
    let (mut player, mut renderer) =
        (velato::Renderer::new(), GpuImageRenderer::new(width, height));
    let mut pixels = Vec::new();
    std::fs::create_dir_all(&folder)?;
    for frame in animation.frames.start as i32..animation.frames.end as i32 {
        let draw = |scene: &mut Painter| {
            fill(scene, Color::WHITE, &Rect::new(0.0, 0.0, width.into(), height.into()));
            player.append(&animation, frame.into(), Affine::IDENTITY, 1.0, &mut Sink(scene));
        };
        renderer.render_to_vec(draw, &mut pixels);
        match renderer.take_error() {
            // velato passes on some paths that hold NaN. The rest of such a frame is drawn.
            Some(Error::Vector(error @ twinpass_vector::Error::NotFinite { .. })) => {
                eprintln!("frame {frame} lacks a shape: {error}");
            }
            error => error.map_or(Ok(()), Err)?,
        }
        save(folder.join(format!("{frame:04}.png")), size, &pixels)?;
    }
    Ok(())
}
