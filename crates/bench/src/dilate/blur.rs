//! Motion blur of half colour, beside a copy that moves the same bytes.

use anyhow::ensure;
use twinpass_dilate::wgpu::{TextureFormat, TextureUsages};
use twinpass_dilate::{
    BlurOptions, Blurrer, DepthKind, Gpu, Image, Plane, PlaneMut, f16, motion_blur,
};

use super::inputs::Frame;
use super::{download, floor, report_stages, textures, time_pass};
use crate::harness::Bench;

type Colour = [f16; 4];

/// A row's name, the smear in pixels, and whether things cross or all moves alike.
const SHOTS: [(&str, f32, bool); 5] = [
    ("still", 0.0, false),
    ("pan-32", 32.0, false),
    ("crossing-32", 32.0, true),
    ("pan-128", 128.0, false),
    ("crossing-128", 128.0, true),
];

struct Shot {
    name: String,
    frame: Frame,
    colour: Vec<Colour>,
    options: BlurOptions,
    expected: Vec<Colour>,
}

pub(super) fn run(bench: &Bench, size @ [width, height]: [u32; 2]) -> anyhow::Result<()> {
    for (name, smear, crosses) in SHOTS {
        let name = format!("dilate/blur/{name}");
        if !bench.wants(&name) {
            continue;
        }
        let mut options = BlurOptions::new(DepthKind::Reversed);
        options.shutter = 1.0;
        let shade = |index: u32| {
            index
                .wrapping_mul(0x9e37_79b1)
                .to_le_bytes()
                .map(|byte| f16::from_f32(f32::from(byte) / 64.0))
        };
        let colour: Vec<_> = (0..width * height).map(shade).collect();
        let mut shot = Shot {
            name,
            frame: Frame::moving(size, smear, crosses),
            expected: colour.clone(),
            colour,
            options,
        };

        let ((depth, motion), colour) =
            (shot.frame.planes()?, Plane::new(&shot.colour, width, height)?);
        let mut twin = || {
            Ok(motion_blur(
                colour,
                depth,
                motion,
                PlaneMut::new(&mut shot.expected, width, height)?,
                &shot.options,
            )?)
        };
        if bench.cpu() {
            bench.report(&shot.name, bench.time_cpu(twin)?, None);
        } else {
            twin()?;
        }
        if let Some(gpu) = bench.gpu() {
            shot.time_on(bench, gpu)?;
        }
    }
    Ok(())
}

impl Shot {
    fn time_on(&self, bench: &Bench, gpu: &Gpu) -> anyhow::Result<()> {
        let (Self { name, frame, options, .. }, size @ [width, height]) = (self, self.frame.size);
        let (blurrer, floor) =
            (Blurrer::new(gpu)?, Some(("copy", floor::time(bench, gpu, size, [4, 2])?)));
        let colour = Image::new(gpu.buffer_from(&self.colour)?, width, height, width as usize)?;
        let depth = Image::new(gpu.buffer_from(&frame.depth)?, width, height, width as usize)?;
        let motion = Image::new(gpu.buffer_from(&frame.motion)?, width, height, width as usize)?;
        let out = gpu.image(width, height)?;
        let record =
            |encoder: &mut _| Ok(blurrer.encode(encoder, &colour, &depth, &motion, &out, options)?);
        bench.report(name, time_pass(bench, gpu, record)?, floor);
        report_stages(bench, gpu, name, record)?;
        self.check(&download(gpu, &out)?)?;

        let colour = textures::input(gpu, size, TextureFormat::Rgba16Float, &self.colour);
        let depth = textures::input(gpu, size, TextureFormat::R32Float, &frame.depth);
        let motion = textures::input(gpu, size, TextureFormat::Rg16Float, &frame.motion);
        let out = textures::output(
            gpu,
            size,
            TextureFormat::Rgba16Float,
            TextureUsages::STORAGE_BINDING,
        )?;
        let record = |encoder: &mut _| {
            Ok(blurrer.encode_textures(encoder, &colour, &depth, &motion, &out, options)?)
        };
        bench.report(&format!("{name}/textures"), time_pass(bench, gpu, record)?, floor);
        self.check(&textures::download(gpu, &out)?)
    }

    /// A device may round the mean to the next half.
    fn check(&self, result: &[Colour]) -> anyhow::Result<()> {
        let mut pairs = result.as_flattened().iter().zip(self.expected.as_flattened());
        let agrees = pairs.all(|(got, want)| got.to_bits().abs_diff(want.to_bits()) <= 1);
        ensure!(agrees, "{}: the result differs from the twin's", self.name);
        Ok(())
    }
}
