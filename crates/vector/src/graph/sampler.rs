//! How a view samples each image and surface: which texels, at what size, and with which kernel.

use kurbo::Affine;
use peniko::{Extend, ImageQuality};

use crate::id_map::IdMap;
use crate::resources::{Level, level_size};
use crate::scene::brush::{Image, Paints, Shader, ShaderKind};

/// Bilinear sampling reduces by up to this much before the next mipmap takes over, which it then enlarges by 4/3.
const MAX_BILINEAR_STEP: f64 = 1.5;
/// Up to this reduction Mitchell's cubic is smooth enough by itself.
const MAX_CUBIC_STEP: f64 = 1.25;
/// A transform is taken to move whole pixels if no pixel of the largest picture is off by more than this.
const ALIGNED: f64 = 1.0 / 256.0;

/// What lies beyond an image's edge. `paint.wgsl` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Pad = 0,
    Repeat = 1,
    Reflect = 2,
    Clear = 3,
}

/// How texels are weighed along one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kernel {
    Nearest,
    /// A triangle that reaches this many texels to each side, from 1 to 2. At 1 it interpolates linearly.
    Tent(f32),
    /// Mitchell and Netravali's cubic with B = C = 1/3.
    Cubic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// One of the scene's `images`, which is not a pattern.
    Image { index: u32, level: Level },
    /// One of the plan's surfaces.
    Surface(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampler {
    /// From the picture's pixels. Texel (i, j) covers the unit square whose least corner is (i, j).
    pub(crate) to_texels: Affine,
    pub(crate) size: [u32; 2],
    pub(crate) edges: [Edge; 2],
    pub(crate) kernels: [Kernel; 2],
    pub(crate) opacity: f32,
    /// An index into [`Samplers::sources`].
    pub(crate) source: usize,
}

/// Where a surface shows in the drawing that uses it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub(crate) shader: u32,
    pub(crate) surface: usize,
    /// From the drawing's pixels.
    pub(crate) to_texels: Affine,
    pub(crate) size: [u32; 2],
    pub(crate) edges: [Edge; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Samplers {
    /// One for each shader that has texels to show. It is empty if none has.
    by_shader: Vec<Option<Sampler>>,
    pub(crate) sources: Vec<Source>,
}

impl Samplers {
    /// For a drawing whose pixels `to_scene` maps to the scene.
    pub(crate) fn new(paints: &Paints, to_scene: Affine, placements: &[Placement]) -> Self {
        if paints.images.is_empty() && placements.is_empty() {
            return Self::default();
        }
        let (mut sources, mut known) = (Vec::new(), IdMap::default());
        let mut index_of = |source: Source| {
            *known.entry(source).or_insert_with(|| {
                sources.push(source);
                sources.len() - 1
            })
        };
        let sampler = |shader: &Shader| match &shader.kind {
            ShaderKind::Image(image) => of_image(image, shader.to_paint * to_scene, &mut index_of),
            _ => None,
        };
        let mut by_shader: Vec<_> = paints.shaders.iter().map(sampler).collect();
        for &Placement { shader, surface, to_texels, size, edges } in placements {
            let (kernel, opacity) = match paints.shaders[shader as usize].kind {
                ShaderKind::Pattern { opacity, .. } if is_unscaled(to_texels) => {
                    (Kernel::Nearest, opacity)
                }
                ShaderKind::Pattern { opacity, .. } => (Kernel::Cubic, opacity),
                ShaderKind::Filtered { opacity, .. } => (Kernel::Tent(1.0), opacity),
                _ => continue,
            };
            let source = index_of(Source::Surface(surface));
            let sampler = Sampler { to_texels, size, edges, kernels: [kernel; 2], opacity, source };
            by_shader[shader as usize] = Some(sampler.simplified());
        }
        Self { by_shader, sources }
    }

    #[inline]
    pub(crate) fn get(&self, shader: usize) -> Option<&Sampler> {
        self.by_shader.get(shader)?.as_ref()
    }
}

#[inline]
fn of_image(
    image: &Image,
    to_texels: Affine,
    index_of: impl FnOnce(Source) -> usize,
) -> Option<Sampler> {
    let [a, b, c, d, ..] = to_texels.as_coeffs();
    // How many texels one pixel spans along each of the image's axes.
    let steps = [(a * a + c * c).sqrt(), (b * b + d * d).sqrt()];
    let limit = match image.quality {
        ImageQuality::Low => f64::INFINITY,
        ImageQuality::Medium => MAX_BILINEAR_STEP,
        ImageQuality::High => 2.0,
    };
    let level = [0, 1].map(|axis| {
        let mut level = 0;
        while steps[axis] >= limit * f64::from(1_u32 << level) && image.size[axis] > 1 << level {
            level += 1;
        }
        level
    });
    let size = level_size(image.size, level);
    let scales = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(image.size[axis]));
    let kernels = [0, 1].map(|axis| match image.quality {
        ImageQuality::Low => Kernel::Nearest,
        ImageQuality::Medium => Kernel::Tent(1.0),
        ImageQuality::High if steps[axis] <= MAX_CUBIC_STEP => Kernel::Cubic,
        ImageQuality::High => Kernel::Tent((steps[axis] * scales[axis]).clamp(1.0, 2.0) as f32),
    });
    let edges = image.extend.map(|extend| match extend {
        Extend::Pad => Edge::Pad,
        Extend::Repeat => Edge::Repeat,
        Extend::Reflect => Edge::Reflect,
    });
    let to_texels = to_texels.then_scale_non_uniform(scales[0], scales[1]);
    to_texels.is_finite().then(|| {
        let source = index_of(Source::Image { index: image.index, level });
        Sampler { to_texels, size, edges, kernels, opacity: image.opacity, source }.simplified()
    })
}

fn is_unscaled(transform: Affine) -> bool {
    let [a, b, c, d, ..] = transform.as_coeffs();
    [a - 1.0, b, c, d - 1.0].iter().all(|error| error.abs() * f64::from(crate::MAX_SIDE) < ALIGNED)
}

impl Sampler {
    /// The same picture with numbers that suit `f32`, and with one tap where pixels and texels coincide.
    #[inline(always)]
    fn simplified(mut self) -> Self {
        let mut shift = [self.to_texels.translation().x, self.to_texels.translation().y];
        for (axis, shift) in shift.iter_mut().enumerate() {
            if matches!(self.edges[axis], Edge::Repeat | Edge::Reflect) {
                *shift = shift.rem_euclid(2.0 * f64::from(self.size[axis]));
            }
        }
        self.to_texels = self.to_texels.with_translation((shift[0], shift[1]).into());
        let whole = || shift.iter().all(|shift| (shift - shift.round()).abs() < ALIGNED);
        let copies = || {
            self.kernels == [Kernel::Nearest; 2]
                || (whole() && self.kernels == [Kernel::Tent(1.0); 2])
        };
        if is_unscaled(self.to_texels) && copies() {
            let [x, y] = shift.map(|shift| (shift + 0.5).floor());
            (self.to_texels, self.kernels) = (Affine::translate((x, y)), [Kernel::Nearest; 2]);
        }
        self
    }
}
