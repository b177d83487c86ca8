//! The four jobs, on the device if one is given and else on the CPU twins.

use anyhow::Context;
use twinpass_align::{Aligner, Frame, Stitcher};
use twinpass_demosaic::{Demosaicer, Method};
use twinpass_dilate::files::{Channels, Frame, Palette, Wanted};
use twinpass_dilate::{DepthKind, Dilator};
use twinpass_formats::{picture, sensor};
use twinpass_gpu_core::{Gpu, PlaneMut};
use twinpass_vector::kurbo::Affine;
use twinpass_vector::{Renderer, Scene, svg};

use crate::Picture;

impl Picture {
    fn new(width: u32, height: u32) -> anyhow::Result<Self> {
        let bytes = usize::try_from(u64::from(width) * u64::from(height) * 4).ok();
        let rgba = bytes.and_then(|bytes| bytemuck::try_zeroed_vec(bytes).ok());
        let rgba = rgba
            .with_context(|| format!("there is not enough memory for {width}x{height} pixels"))?;
        Ok(Self { width, height, rgba, warnings: Vec::new() })
    }

    fn plane(&mut self) -> PlaneMut<'_, [u8; 4]> {
        PlaneMut::new(self.rgba.as_chunks_mut().0, self.width, self.height)
            .expect("the bytes fill the size")
    }
}

pub(crate) async fn align(
    gpu: Option<&Gpu>,
    files: impl Iterator<Item = Vec<u8>>,
) -> anyhow::Result<Picture> {
    let options = twinpass_align::Options::default();
    let mut stitcher = match gpu {
        Some(gpu) => Aligner::new(gpu)?.stitcher(&options)?,
        None => Stitcher::new(&options)?,
    };
    for (index, file) in files.enumerate() {
        let (mut frame, orientation) =
            picture::decode(&file).with_context(|| format!("frame {index}"))?;
        frame.apply_orientation(orientation);
        let (width, height) = (frame.width(), frame.height());
        let pixels: Vec<[u8; 4]> = frame.into_rgba8().as_chunks().0.to_vec();
        stitcher.push_async(Frame::new(pixels, width, height)?).await?;
    }
    let page = stitcher.finish()?;
    let mut picture = Picture::new(page.width(), page.height())?;
    let mut plane = picture.plane();
    (0..page.height()).for_each(|y| page.read_row(y, plane.row_mut(y)));
    Ok(picture)
}

pub(crate) async fn demosaic(
    gpu: Option<&Gpu>,
    file: &[u8],
    cfa: &str,
    method: &str,
) -> anyhow::Result<Picture> {
    let mut source = match cfa {
        "" => sensor::raw::read(file)?,
        pattern => sensor::plain::read(file, pattern.parse()?)?,
    };
    source.options.method = *Method::ALL
        .iter()
        .find(|known| known.name() == method)
        .context("there is no such method")?;
    source.options.noise = source.noise()?;
    let (width, height) = source.output_size();
    let mut picture = Picture::new(width, height)?;
    let (out, options) = (picture.plane(), &source.options);
    match (source.mosaic()?, gpu) {
        (Some(mosaic), Some(gpu)) => Demosaicer::new(gpu)?.run_async(&mosaic, out, options).await?,
        (Some(mosaic), None) => twinpass_demosaic::demosaic(&mosaic, out, options)?,
        (None, _) => twinpass_demosaic::develop(source.rgb()?, out, options)?,
    }
    Ok(Picture { warnings: source.warnings, ..picture })
}

pub(crate) async fn vector(gpu: Option<&Gpu>, file: &[u8], side: u32) -> anyhow::Result<Picture> {
    let document = svg::Document::parse(file, &svg::Options::default())?;
    let zoom = f64::from(side) / document.size().max_side();
    let size = (document.size() * zoom).round();
    let mut scene = Scene::new();
    scene.set_supersampling(true);
    let warnings = document.draw(&mut scene, Affine::scale(zoom))?;
    let mut picture = Picture::new((size.width as u32).max(1), (size.height as u32).max(1))?;
    let options = twinpass_vector::Options::default();
    match gpu {
        Some(gpu) => Renderer::new(gpu)?.run_async(&scene, picture.plane(), &options).await?,
        None => twinpass_vector::render(&scene, picture.plane(), &options)?,
    }
    Ok(Picture { warnings: warnings.iter().map(ToString::to_string).collect(), ..picture })
}

pub(crate) async fn dilate(
    gpu: Option<&Gpu>,
    motion: &[u8],
    depth: Option<&[u8]>,
) -> anyhow::Result<Picture> {
    let (options, channels) =
        (twinpass_dilate::Options::new(DepthKind::Linear), Channels::default());
    let frame = match depth {
        Some(depth) => Frame::from_passes(depth, motion, &channels)?,
        None => Frame::from_exr(motion, &channels)?,
    };
    let dilated = match gpu {
        Some(gpu) => frame.dilate_on(&Dilator::new(gpu)?, &options, Wanted::default()).await?,
        None => frame.dilate(&options, Wanted::default())?,
    };
    let (before, after) = (frame.motion, dilated.motion);

    let palette = Palette::new(&after.values, [1.0; 2]);
    let mut picture = Picture::new(2 * before.size[0], before.size[1])?;
    let mut plane = picture.plane();
    for y in 0..plane.height() {
        let side_by_side = before.plane()?.row(y).iter().chain(after.plane()?.row(y));
        for (pixel, &motion) in plane.row_mut(y).iter_mut().zip(side_by_side) {
            let [r, g, b] = palette.colour(motion);
            *pixel = [r, g, b, u8::MAX];
        }
    }
    Ok(picture)
}
