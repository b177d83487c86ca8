//! Every input format, development, crop, orientation and output format, through the twin and each
//! GPU entry point, against the reference.

use proptest::prelude::*;
use twinpass_demosaic::*;
use twinpass_gpu_core::testing::seeded;

use crate::reference::{Map, Reference, srgb_curve};
use crate::support::{Backend, Random, with_method};

#[derive(Clone, Debug)]
struct Case {
    format: SampleFormat,
    cfa: Cfa,
    size: [u32; 2],
    /// In samples, or in bytes for the packed formats.
    padding: usize,
    /// 0 to 7: the channel type, and whether there is alpha.
    pixel: u8,
    options: Options,
    map: Option<Map>,
    seed: u64,
}

fn cases(max_size: [u32; 2]) -> impl Strategy<Value = Case> {
    use SampleFormat::*;
    let format = prop::sample::select(vec![U8, U16, F32, Raw10, Raw12]);
    let cfa = (any::<bool>(), 0..6u32, 0..6u32)
        .prop_map(|(bayer, x, y)| if bayer { Cfa::RGGB } else { Cfa::XTRANS }.shifted(x, y));
    let side = |max: u32| prop_oneof![1 => 0..4u32, 3 => 0..max];
    let choices = (0..8u8, 1..=8u32, 0..4u8, any::<bool>());
    (format, cfa, [side(max_size[0]), side(max_size[1])], 0..7usize, choices, any::<u64>())
        .prop_map(|(format, cfa, extra, padding, (pixel, orientation, steps, cropped), seed)| {
            let size = extra.map(|extra| cfa.period() + extra);
            let mut random = Random(seed);
            let mut below = |limit: u32| (random.unit() * limit as f32) as u32;
            let mut options = with_method(Method::Bilinear);
            options.orientation = Orientation::from_exif(orientation).unwrap();
            let [x, y] = size.map(|side| below(side / 2));
            let (width, height) =
                (size[0] - x - below(size[0] / 2), size[1] - y - below(size[1] / 2));
            options.crop = cropped.then_some(Rect { x, y, width, height });
            let map_size = [1 + below(5), 1 + below(5)];
            let gains = (0..map_size[0] * map_size[1])
                .map(|_| [(); 4].map(|()| 0.8 + random.unit()))
                .collect();
            let map = (steps == 3).then_some(Map { size: map_size, gains });
            let mut development = Development::default();
            development.white_balance = [(); 3].map(|()| 0.7 + 1.5 * random.unit());
            development.matrix = [[1.6, -0.5, -0.1], [-0.2, 1.5, -0.3], [0.05, -0.45, 1.4]];
            development.exposure = 0.3 + 0.5 * random.unit();
            development.recover_highlights = steps >= 2;
            development.gain_map =
                map.as_ref().map(|map| GainMap::new(map.size[0], map.size[1], &map.gains).unwrap());
            options.development = (steps > 0).then_some(development);
            Case { format, cfa, size, padding, pixel, options, map, seed }
        })
}

/// A case's samples, as values and as they lie in memory.
struct Input {
    raw: Vec<f32>,
    /// Words, so that any sample type is aligned.
    memory: Vec<u32>,
    stride: usize,
    levels: Levels,
}

impl Input {
    fn new(case: &Case) -> Self {
        let (full, unit) = match case.format {
            SampleFormat::U8 => (255.0, 1),
            SampleFormat::U16 => (65535.0, 2),
            SampleFormat::Raw10 => (1023.0, 1),
            SampleFormat::Raw12 => (4095.0, 1),
            _ => (1000.0, 4),
        };
        let [width, height] = case.size.map(|side| side as usize);
        let mut random = Random(!case.seed);
        let raw: Vec<f32> =
            (0..width * height).map(|_| (random.unit() * (full + 1.0)).floor()).collect();
        let stride = case.format.row_bytes(case.size[0]) as usize + case.padding * unit;
        let mut memory = vec![u32::MAX; (stride * height).div_ceil(4)];
        for (row, values) in
            bytemuck::cast_slice_mut(&mut memory).chunks_mut(stride).zip(raw.chunks(width))
        {
            let bytes = pack(case.format, values);
            row[..bytes.len()].copy_from_slice(&bytes);
        }
        let levels = Levels {
            black: [(); 4].map(|()| full * 0.1 * random.unit()),
            white: [(); 4].map(|()| full * (1.0 - 0.1 * random.unit())),
        };
        Self { raw, memory, stride: stride / unit, levels }
    }

    fn mosaic(&self, case: &Case) -> Mosaic<'_> {
        fn plain<'a, T: Sample>(input: &'a Input, case: &Case) -> Mosaic<'a> {
            let samples: &[T] = bytemuck::cast_slice(&input.memory);
            Mosaic::new(
                Plane::with_stride(samples, case.size[0], case.size[1], input.stride).unwrap(),
                case.cfa,
            )
        }
        let (bytes, [width, height]) = (bytemuck::cast_slice(&self.memory), case.size);
        let mosaic = match case.format {
            SampleFormat::U8 => plain::<u8>(self, case),
            SampleFormat::U16 => plain::<u16>(self, case),
            SampleFormat::Raw10 => {
                Mosaic::raw10(bytes, width, height, self.stride, case.cfa).unwrap()
            }
            SampleFormat::Raw12 => {
                Mosaic::raw12(bytes, width, height, self.stride, case.cfa).unwrap()
            }
            _ => plain::<f32>(self, case),
        };
        mosaic.with_levels(self.levels)
    }
}

fn pack(format: SampleFormat, values: &[f32]) -> Vec<u8> {
    let mipi = |count: usize, low_bits: usize| {
        let group = |values: &[f32]| {
            let codes = (0..count).map(|i| values.get(i).map_or(0, |&value| value as usize));
            let low = codes
                .clone()
                .enumerate()
                .map(|(i, code)| (code % (1 << low_bits)) << (i * low_bits))
                .sum();
            codes
                .map(|code| code >> low_bits)
                .chain([low])
                .map(|byte| byte as u8)
                .collect::<Vec<_>>()
        };
        values.chunks(count).flat_map(group).collect()
    };
    match format {
        SampleFormat::U8 => values.iter().map(|&value| value as u8).collect(),
        SampleFormat::U16 => {
            values.iter().flat_map(|&value| (value as u16).to_ne_bytes()).collect()
        }
        SampleFormat::Raw10 => mipi(4, 2),
        SampleFormat::Raw12 => mipi(2, 4),
        _ => bytemuck::cast_slice(values).to_vec(),
    }
}

trait Channel: bytemuck::Pod + Into<f64> + Send + Sync {
    const ONE: f64;
    /// What encoding may cost at `value`.
    fn rounding(_value: f64) -> f64 {
        0.5 / Self::ONE
    }
}
impl Channel for u8 {
    const ONE: f64 = 255.0;
}
impl Channel for u16 {
    const ONE: f64 = 65535.0;
}
impl Channel for f16 {
    const ONE: f64 = 1.0;
    /// A whole unit in the last place, since a GPU may round towards zero.
    fn rounding(value: f64) -> f64 {
        value.abs() / 1024.0
    }
}
impl Channel for f32 {
    const ONE: f64 = 1.0;
    fn rounding(_: f64) -> f64 {
        0.0
    }
}

/// Rounding in `f32`, made 13 times larger by the foot of the sRGB curve.
const ARITHMETIC: f64 = 2e-5;
/// The same, made 25 times larger again by the ramp to saturation.
const HIGHLIGHT_ARITHMETIC: f64 = 5e-4;

/// Checks rows of `stride` pixels against the linear reference, and that their padding is still zero.
fn check<T: Channel, const N: usize>(
    what: &str,
    case: &Case,
    pixels: &[[T; N]],
    stride: usize,
    linear: &[[f64; 3]],
) {
    let width = case.options.output_size(case.size[0], case.size[1]).0 as usize;
    let development = case.options.development.as_ref();
    let encode = |value: f64| match T::ONE > 1.0 {
        true if development.is_some() => srgb_curve(value.clamp(0.0, 1.0)),
        true => value.clamp(0.0, 1.0),
        false => value,
    };
    let slack = if development.is_some_and(|d| d.recover_highlights) {
        HIGHLIGHT_ARITHMETIC
    } else {
        ARITHMETIC
    };
    assert_eq!(pixels.len().div_ceil(stride), linear.len() / width);
    for (y, (row, expected)) in pixels.chunks(stride).zip(linear.chunks(width)).enumerate() {
        for (x, (pixel, expected)) in row.iter().zip(expected).enumerate() {
            for (c, &code) in pixel.iter().enumerate() {
                let (got, want) =
                    (code.into() / T::ONE, expected.get(c).map_or(1.0, |&value| encode(value)));
                assert!(
                    (got - want).abs() <= T::rounding(want) + slack,
                    "{what}: {got} for {want} at {x},{y} channel {c}"
                );
            }
        }
        assert!(
            row[width..].as_flattened().iter().all(|&code| code.into() == 0.0),
            "{what} wrote past row {y}"
        );
    }
}

fn expected(case: &Case, input: &Input) -> Vec<[f64; 3]> {
    let (size, cfa, options) = (case.size, case.cfa, &case.options);
    Reference { raw: &input.raw, size, cfa, levels: input.levels, map: case.map.as_ref(), options }
        .picture()
}

fn check_slices(backend: &Backend, case: &Case, input: &Input, linear: &[[f64; 3]]) {
    fn run<T: Channel, const N: usize>(
        backend: &Backend,
        case: &Case,
        input: &Input,
        linear: &[[f64; 3]],
    ) where
        [T; N]: Pixel,
    {
        let (width, height) = case.options.output_size(case.size[0], case.size[1]);
        let stride = width as usize + case.padding;
        let mut pixels = vec![[T::zeroed(); N]; stride * height as usize];
        let out = PlaneMut::with_stride(&mut pixels, width, height, stride).unwrap();
        backend.run_into(&input.mosaic(case), out, &case.options).unwrap();
        check(&format!("{backend:?}"), case, &pixels, stride, linear);
    }
    let runs = [
        run::<u8, 3>,
        run::<u8, 4>,
        run::<u16, 3>,
        run::<u16, 4>,
        run::<f16, 3>,
        run::<f16, 4>,
        run::<f32, 3>,
        run::<f32, 4>,
    ];
    runs[usize::from(case.pixel)](backend, case, input, linear);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_twin_matches_the_reference(case in prop_oneof![6 => cases([40, 40]), 1 => cases([900, 10]), 1 => cases([12, 200])]) {
        let input = Input::new(&case);
        check_slices(&Backend::Cpu, &case, &input, &expected(&case, &input));
    }
}

#[cfg(feature = "gpu")]
mod gpu {
    use std::sync::OnceLock;

    use twinpass_gpu_core::{block_on, testing};

    use super::*;

    /// Buffers may be large, but a binding is not, so every entry point must work in bands.
    fn narrow_gpu() -> Option<&'static Gpu> {
        static GPU: OnceLock<Option<Gpu>> = OnceLock::new();
        GPU.get_or_init(|| {
            testing::open(|request| request.limits.max_storage_buffer_binding_size = 32 << 10)
        })
        .as_ref()
    }

    fn resident(gpu: &Gpu, case: &Case, input: &Input) -> MosaicBuffer {
        fn plain<T: Sample>(gpu: &Gpu, case: &Case, input: &Input) -> MosaicBuffer {
            let buffer = gpu.buffer_from::<T>(bytemuck::cast_slice(&input.memory)).unwrap();
            MosaicBuffer::new(
                &Image::new(buffer, case.size[0], case.size[1], input.stride).unwrap(),
                case.cfa,
            )
        }
        let (bytes, [width, height]) =
            (gpu.buffer_from(bytemuck::cast_slice(&input.memory)).unwrap(), case.size);
        let mosaic = match case.format {
            SampleFormat::U8 => plain::<u8>(gpu, case, input),
            SampleFormat::U16 => plain::<u16>(gpu, case, input),
            SampleFormat::Raw10 => {
                MosaicBuffer::raw10(&bytes, width, height, input.stride, case.cfa)
            }
            SampleFormat::Raw12 => {
                MosaicBuffer::raw12(&bytes, width, height, input.stride, case.cfa)
            }
            _ => plain::<f32>(gpu, case, input),
        };
        mosaic.with_levels(input.levels)
    }

    fn check_encode<T: Channel>(
        gpu: &Gpu,
        case: &Case,
        input: &Input,
        linear: &[[f64; 3]],
        format: wgpu::TextureFormat,
    ) where
        [T; 4]: Pixel,
    {
        let (width, height) = case.options.output_size(case.size[0], case.size[1]);
        let stride = width as usize + case.padding;
        let image = Image::new(
            gpu.buffer::<[T; 4]>(stride * height as usize).unwrap(),
            width,
            height,
            stride,
        )
        .unwrap();
        let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let (demosaicer, mosaic, mut job) =
            (Demosaicer::new(gpu).unwrap(), resident(gpu, case, input), gpu.job());
        demosaicer.encode(job.encoder(), &mosaic, &image, &case.options).unwrap();
        demosaicer.encode(job.encoder(), &mosaic, &texture, &case.options).unwrap();
        let (buffer, texels) = (
            job.download(image.buffer()).unwrap(),
            job.download_texture::<[T; 4]>(&texture).unwrap(),
        );
        job.submit().unwrap();
        check("a buffer", case, &block_on(buffer.to_vec()).unwrap(), stride, linear);
        check("a texture", case, &block_on(texels.to_vec()).unwrap(), width as usize, linear);
    }

    proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn slices_buffers_and_textures_match_the_reference_in_bands(case in cases([150, 130])) {
            let Some(gpu) = narrow_gpu() else { return Ok(()) };
            let input = Input::new(&case);
            let linear = expected(&case, &input);
            check_slices(&Backend::on(gpu), &case, &input, &linear);
            match case.pixel {
                0 => check_encode::<u8>(gpu, &case, &input, &linear, wgpu::TextureFormat::Rgba8Unorm),
                1 => check_encode::<u8>(gpu, &case, &input, &linear, wgpu::TextureFormat::Rgba8UnormSrgb),
                2 | 3 => check_encode::<u16>(gpu, &case, &input, &linear, wgpu::TextureFormat::Rgba16Uint),
                4 | 5 => check_encode::<f16>(gpu, &case, &input, &linear, wgpu::TextureFormat::Rgba16Float),
                _ => check_encode::<f32>(gpu, &case, &input, &linear, wgpu::TextureFormat::Rgba32Float),
            }
        }
    }
}
