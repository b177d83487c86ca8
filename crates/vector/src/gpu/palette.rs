//! A scene's paints on the device, as one view sees them. `paint.wgsl` describes the words.

use bytemuck::{Pod, Zeroable};
use kurbo::Affine;
use peniko::ImageAlphaType;
use twinpass_gpu_core::{Binding, Buffer, Gpu, Image, wgpu};

use super::filter;
use super::images::Images;
use crate::graph::plan::Drawing;
use crate::graph::sampler::{Kernel, Sampler, Samplers, Source};
use crate::paint::shadow::{GENTLE, SHARP, Seen};
use crate::resources::{Packing, Texels, level_size};
use crate::scene::brush::{Paints, Picture, Ramp, ShaderKind};
use crate::{CoreError, Error};

const LINEAR: u32 = 1;
const RADIAL: u32 = 2;
const SWEEP: u32 = 3;
const IMAGE: u32 = 4;
const SHADOW: u32 = 5;

const EDGE_Y_SHIFT: u32 = 2;
const STRAIGHT: u32 = 16;
const BLUE_FIRST: u32 = 32;
const RESIDENT: u32 = 64;
const INVERTED: u32 = 128;

const STOP_WORDS: usize = 5;
/// A shadow's colour, radii and two rules.
const SHADOW_WORDS: usize = 4 + 8 + 2 * (GENTLE.len() + SHARP.len());

/// All zeros paints nothing.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Record {
    kind: u32,
    flags: u32,
    first: u32,
    count: u32,
    to_paint: [f32; 6],
    parameters: [f32; 5],
}

const RECORD_WORDS: usize = size_of::<Record>() / 4;

/// The two buffers that `composite.wgsl` paints from.
#[derive(Clone, Debug)]
pub(super) struct Palette {
    paint_data: Buffer<u8>,
    images: Buffer<u32>,
}

enum Held {
    Image(Texels),
    /// It is made anew for each frame, and copied to the end of `paint_data`.
    Surface(Image<[u8; 4]>),
}

impl Palette {
    /// `surfaces` holds the pixels of each surface that the drawing shows. `allocate` takes a number of bytes.
    pub(super) fn new(
        images: &Images,
        encoder: &mut wgpu::CommandEncoder,
        drawing: &Drawing<'_>,
        surfaces: &[Option<Image<[u8; 4]>>],
        allocate: impl FnOnce(usize) -> Result<Buffer<u8>, CoreError>,
    ) -> Result<Self, Error> {
        let paints = &drawing.scene.paints;
        if paints.shaders.is_empty() {
            return Ok(Self { paint_data: images.blank.as_bytes(), images: images.blank.clone() });
        }
        let (gpu, to_scene) = (images.gpu(), drawing.view.inverse());
        let samplers = Samplers::new(paints, to_scene, &drawing.placements);
        let hold = |source: &Source| hold(images, encoder, paints, *source, surfaces);
        let held = samplers.sources.iter().map(hold).collect::<Result<Vec<_>, _>>()?;
        let blobs = held.iter().filter_map(|held| match held {
            Held::Image(texels) => Some(&texels.bytes),
            Held::Surface(_) => None,
        });
        let (resident, starts) = images.resident(&blobs.collect::<Vec<_>>())?;

        let shadows = paints
            .shaders
            .iter()
            .filter(|shader| matches!(shader.kind, ShaderKind::Shadow(_)))
            .count();
        let host_words = paints.shaders.len() * RECORD_WORDS
            + paints.stops.len() * STOP_WORDS
            + shadows * SHADOW_WORDS;
        let (mut starts, mut all_words, mut copies) = (starts.into_iter(), host_words, Vec::new());
        // The flags, the start and any padded stride of each source.
        let locate = |held| match held {
            &Held::Image(Texels { packing: Packing { blue_first, straight }, .. }) => {
                let flags = RESIDENT
                    | (u32::from(blue_first) * BLUE_FIRST)
                    | (u32::from(straight) * STRAIGHT);
                (flags, starts.next().unwrap_or_default(), None)
            }
            Held::Surface(image) => {
                let start = all_words;
                all_words += image.buffer().len();
                copies.push((image.buffer(), start));
                (0, start as u32, Some(image.stride() as u32))
            }
        };
        let places: Vec<_> = held.iter().map(locate).collect();
        let (what, limit) =
            ("the scene's gradients, filters and patterns", "max_storage_buffer_binding_size");
        Gpu::check_limit(what, limit, 4 * all_words as u64, gpu.max_binding_bytes())?;

        let (words, paint_data) =
            (encode(paints, to_scene, &samplers, &places, host_words), allocate(4 * all_words)?);
        gpu.write_parts(encoder, &paint_data, &[bytemuck::cast_slice(&words)])?;
        for (pixels, start) in copies {
            encoder.copy_buffer_to_buffer(
                pixels.raw(),
                0,
                paint_data.raw(),
                4 * start as u64,
                4 * pixels.len() as u64,
            );
        }
        Ok(Self { paint_data, images: resident })
    }

    pub(super) fn bindings(&self) -> [Binding<'_, &'static str>; 2] {
        [("paint_data", self.paint_data.binding()), ("images", self.images.binding())]
    }
}

fn hold(
    images: &Images,
    encoder: &mut wgpu::CommandEncoder,
    paints: &Paints,
    source: Source,
    surfaces: &[Option<Image<[u8; 4]>>],
) -> Result<Held, Error> {
    let (index, level) = match source {
        Source::Image { index, level } => (index, level),
        Source::Surface(surface) => {
            return Ok(Held::Surface(
                surfaces[surface].clone().expect("a surface that is placed has pixels"),
            ));
        }
    };
    match &paints.images[index as usize] {
        (_, Picture::Bitmap(bitmap)) => Ok(Held::Image(bitmap.texels(level))),
        (key, Picture::Texture(name)) => {
            let (size, straight) =
                (level_size(key.size, level), key.alpha_type == ImageAlphaType::Alpha as u8);
            filter::reduce(images.gpu(), encoder, &images.texture(name)?, straight, size)
                .map(Held::Surface)
        }
        (_, Picture::Pattern(_)) => unreachable!("a pattern is sampled from a surface"),
    }
}

/// The records, then the stops, then the shadows' numbers.
fn encode(
    paints: &Paints,
    to_scene: Affine,
    samplers: &Samplers,
    places: &[(u32, u32, Option<u32>)],
    len: usize,
) -> Vec<u32> {
    let first_stop = paints.shaders.len() * RECORD_WORDS;
    let (mut words, mut rest) =
        (Vec::with_capacity(len), Vec::<f32>::with_capacity(len - first_stop));
    for stop in &paints.stops {
        rest.push(stop.offset);
        rest.extend(stop.color);
    }
    let narrow = |transform: Affine| transform.as_coeffs().map(|value| value as f32);
    for (index, shader) in paints.shaders.iter().enumerate() {
        let gradient = |kind: u32, ramp: &Ramp, [a, b, c]: [f32; 3]| Record {
            kind,
            flags: ramp.extend as u32 | (u32::from(ramp.straight) * STRAIGHT),
            first: (first_stop + ramp.stops.start as usize * STOP_WORDS) as u32,
            count: ramp.stops.len() as u32,
            to_paint: narrow(shader.to_paint * to_scene),
            parameters: [a, b, c, 0.0, 0.0],
        };
        let record = match (&shader.kind, samplers.get(index)) {
            (_, Some(&Sampler { to_texels, size, edges, kernels, opacity, source })) => {
                let (flags, first, stride) = places[source];
                let [across, down] = kernels.map(|kernel| match kernel {
                    Kernel::Nearest => 0.0,
                    Kernel::Tent(reach) => reach,
                    Kernel::Cubic => -1.0,
                });
                Record {
                    kind: IMAGE,
                    flags: flags | edges[0] as u32 | (edges[1] as u32) << EDGE_Y_SHIFT,
                    first,
                    count: stride.unwrap_or(size[0]),
                    to_paint: narrow(to_texels),
                    parameters: [size[0] as f32, size[1] as f32, opacity, across, down],
                }
            }
            (ShaderKind::Linear(ramp), _) => gradient(LINEAR, ramp, [0.0; 3]),
            (ShaderKind::Radial { ramp, shift, radius, growth }, _) => {
                gradient(RADIAL, ramp, [*shift, *radius, *growth])
            }
            (ShaderKind::Sweep { ramp, start, scale }, _) => {
                gradient(SWEEP, ramp, [*start, *scale, 0.0])
            }
            (ShaderKind::Shadow(shadow), _) => {
                let (seen, to_paint) = Seen::new(shadow, shader.to_paint * to_scene);
                let first = (first_stop + rest.len()) as u32;
                rest.extend(seen.color);
                rest.extend([&seen.radii[..], &GENTLE, &SHARP].into_iter().flatten().flatten());
                let (flags, [width, height]) =
                    (u32::from(seen.inverted) * INVERTED, seen.half_size);
                let parameters = [width, height, 0.0, 0.0, 0.0];
                Record {
                    kind: SHADOW,
                    flags,
                    first,
                    count: 0,
                    to_paint: narrow(to_paint),
                    parameters,
                }
            }
            (
                ShaderKind::Image(_) | ShaderKind::Pattern { .. } | ShaderKind::Filtered { .. },
                None,
            ) => Record::default(),
        };
        words.extend_from_slice(bytemuck::cast_slice(&[record]));
    }
    words.extend_from_slice(bytemuck::cast_slice(&rest));
    words
}
