//! Random inputs with hostile values, and the outputs that they are dilated into.

use bytemuck::Pod;
use proptest::prelude::*;
use proptest::test_runner::{TestRng, TestRunner};
use twinpass_dilate::{
    DepthKind, Extras, Motion, MotionUnits, Options, Plane, PlaneMut, Rect, Rule, SkyFill,
    dilate_with, f16,
};
use twinpass_gpu_core::testing::seeded;

pub(crate) const RULES: [Rule; 4] = [Rule::Default, Rule::D4r, Rule::Fsr2, Rule::Bevy];
pub(crate) const FILLS: [SkyFill; 3] = [SkyFill::Off, SkyFill::All, SkyFill::Thin];
pub(crate) const KINDS: [DepthKind; 3] =
    [DepthKind::Standard, DepthKind::Reversed, DepthKind::Linear];

/// An image with its padding.
#[derive(Clone, Debug)]
pub(crate) struct Grid<T> {
    pub size: [u32; 2],
    pub stride: usize,
    pub data: Vec<T>,
}

impl<T: Pod> Grid<T> {
    pub(crate) fn from_fn(size: [u32; 2], mut value: impl FnMut(u32, u32) -> T) -> Self {
        let data = (0..size[0] * size[1]).map(|i| value(i % size[0], i / size[0])).collect();
        Self { size, stride: size[0] as usize, data }
    }

    /// Filled with a pattern that no output has, so that a stray write shows.
    pub(crate) fn unwritten(size: [u32; 2], stride: usize, len: usize) -> Self {
        let mut data = vec![T::zeroed(); len];
        bytemuck::cast_slice_mut::<_, u8>(&mut data).fill(0x5a);
        Self { size, stride, data }
    }

    pub(crate) fn at(&self, x: u32, y: u32) -> T {
        self.data[y as usize * self.stride + x as usize]
    }

    pub(crate) fn set(&mut self, x: u32, y: u32, value: T) {
        self.data[y as usize * self.stride + x as usize] = value;
    }

    pub(crate) fn plane(&self) -> Plane<'_, T> {
        Plane::with_stride(&self.data, self.size[0], self.size[1], self.stride).unwrap()
    }

    pub(crate) fn plane_mut(&mut self) -> PlaneMut<'_, T> {
        PlaneMut::with_stride(&mut self.data, self.size[0], self.size[1], self.stride).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_same_bits(&self, expected: &Self, what: &str) {
        assert_eq!(self.data.len(), expected.data.len(), "{what}");
        for (index, (got, want)) in self.data.iter().zip(&expected.data).enumerate() {
            let (got, want) = (bytemuck::bytes_of(got), bytemuck::bytes_of(want));
            assert_eq!(got, want, "{what} at ({}, {})", index % self.stride, index / self.stride);
        }
    }
}

/// A motion format, as the tests make and read it.
pub(crate) trait Vector: Motion + std::fmt::Debug {
    fn new(motion: [f32; 2]) -> Self;
    fn get(self) -> [f32; 2];
}

impl Vector for [f32; 2] {
    fn new(motion: [f32; 2]) -> Self {
        motion
    }

    fn get(self) -> [f32; 2] {
        self
    }
}

impl Vector for [f16; 2] {
    fn new(motion: [f32; 2]) -> Self {
        motion.map(f16::from_f32)
    }

    fn get(self) -> [f32; 2] {
        self.map(f16::to_f32)
    }
}

/// What picks a pipeline. A software driver compiles slowly, so GPU tests fix a few of these and
/// draw everything else.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    pub rule: Rule,
    pub radius: u32,
    pub sky_fill: SkyFill,
    pub upscaled: bool,
    /// Whether the default rule has a threshold.
    pub threshold: bool,
    /// A bit each for dilated depth, offsets, tile maxima and the mask.
    pub extras: u32,
    /// Whether the mask reads the previous depth.
    pub history: bool,
    pub copy_padding: bool,
    /// Viewports and strides in whole groups of four pixels, or else never so.
    pub aligned: bool,
    /// Only values that textures keep: no NaN payloads, and no subnormals.
    pub for_textures: bool,
}

impl Variant {
    pub(crate) const fn new(rule: Rule, radius: u32, sky_fill: SkyFill) -> Self {
        let [upscaled, threshold, history, copy_padding, aligned, for_textures] = [false; 6];
        Self {
            rule,
            radius,
            sky_fill,
            upscaled,
            threshold,
            extras: 0,
            history,
            copy_padding,
            aligned,
            for_textures,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Case<M> {
    pub depth: Grid<f32>,
    pub previous: Grid<f32>,
    pub motion: Grid<M>,
    pub options: Options,
    /// The outputs before the pass.
    pub blank: Outputs<M>,
}

#[derive(Clone, Debug)]
pub(crate) struct Outputs<M> {
    pub motion: Grid<M>,
    pub depth: Option<Grid<f32>>,
    pub offset: Option<Grid<[i16; 2]>>,
    pub tile_max: Option<Grid<[f32; 2]>>,
    pub disocclusion: Option<Grid<f32>>,
}

impl<M: Vector> Outputs<M> {
    pub(crate) fn split<'a>(
        &'a mut self,
        previous: &'a Grid<f32>,
    ) -> (PlaneMut<'a, M>, Extras<'a>) {
        let mut extras = Extras::default();
        extras.depth = self.depth.as_mut().map(Grid::plane_mut);
        extras.offset = self.offset.as_mut().map(Grid::plane_mut);
        extras.tile_max = self.tile_max.as_mut().map(Grid::plane_mut);
        extras.disocclusion =
            self.disocclusion.as_mut().map(|mask| (previous.plane(), mask.plane_mut()));
        (self.motion.plane_mut(), extras)
    }

    #[track_caller]
    pub(crate) fn assert_same_bits(&self, expected: &Self, options: &Options) {
        #[track_caller]
        fn compare<T: Pod>(got: &Option<Grid<T>>, want: &Option<Grid<T>>, what: String) {
            assert_eq!(got.is_some(), want.is_some(), "{what}");
            if let (Some(got), Some(want)) = (got, want) {
                got.assert_same_bits(want, &what);
            }
        }
        let name = |output| format!("{options:?}, {:?}: {output}", self.motion.size);
        self.motion.assert_same_bits(&expected.motion, &name("motion"));
        compare(&self.depth, &expected.depth, name("depth"));
        compare(&self.offset, &expected.offset, name("offset"));
        compare(&self.tile_max, &expected.tile_max, name("tile maximum"));
        compare(&self.disocclusion, &expected.disocclusion, name("disocclusion"));
    }
}

impl<M: Vector> Case<M> {
    /// Whole, packed images, with every output. The previous depth is this frame's.
    pub(crate) fn plain(depth: Grid<f32>, motion: Grid<M>, options: Options) -> Self {
        fn blank<T: Pod>(size: [u32; 2]) -> Grid<T> {
            Grid::unwritten(size, size[0] as usize, (size[0] * size[1]) as usize)
        }
        let (size, tiles) =
            (motion.size, motion.size.map(|side| side.div_ceil(options.tile_size.max(1))));
        let blank = Outputs {
            motion: blank(size),
            depth: Some(blank(size)),
            offset: Some(blank(size)),
            tile_max: Some(blank(tiles)),
            disocclusion: Some(blank(size)),
        };
        Self { previous: depth.clone(), depth, motion, options, blank }
    }

    pub(crate) fn try_twin(&self) -> Result<Outputs<M>, twinpass_dilate::Error> {
        let mut outputs = self.blank.clone();
        let (out, extras) = outputs.split(&self.previous);
        dilate_with(self.depth.plane(), self.motion.plane(), out, extras, &self.options)?;
        Ok(outputs)
    }

    pub(crate) fn twin(&self) -> Outputs<M> {
        self.try_twin().unwrap()
    }
}

/// Runs `check` on seeded cases of a variant, with sides up to `largest`.
pub(crate) fn for_cases<M: Vector>(
    count: u32,
    variants: impl Strategy<Value = Variant>,
    largest: [u32; 2],
    check: impl Fn(&Case<M>),
) {
    let side = |largest: u32| prop_oneof![1 => 1..=5u32, 4 => 1..=largest];
    let dice = Just(()).prop_perturb(|(), rng| Dice(rng));
    let result = TestRunner::new(seeded(count)).run(
        &(variants, side(largest[0]), side(largest[1]), dice),
        |(variant, width, height, mut dice)| {
            check(&dice.case(variant, [width, height]));
            Ok(())
        },
    );
    result.unwrap();
}

#[derive(Clone)]
struct Dice(TestRng);

impl std::fmt::Debug for Dice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0.next_u32() % bound
    }

    fn unit(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len() as u32) as usize]
    }

    fn maybe(&mut self) -> bool {
        self.below(2) == 0
    }

    fn case<M: Vector>(&mut self, variant: Variant, size: [u32; 2]) -> Case<M> {
        let kind = self.pick(&KINDS[..if variant.rule == Rule::D4r { 2 } else { 3 }]);
        let mut options = self.options(variant, kind);
        let depth_size = size.map(|side| {
            if variant.upscaled { side - self.below(side * 3 / 4 + 1).min(side - 1) } else { side }
        });
        let previous_size =
            depth_size.map(|side| if self.maybe() { side } else { 1 + self.below(side + 4) });

        let (viewport, mut motion) = self.allocation::<M>(variant, size);
        let (depth_viewport, mut depth) = self.allocation(variant, depth_size);
        let (previous_viewport, mut previous) = self.allocation(variant, previous_size);
        options.viewport = Some(viewport);
        options.depth_viewport = Some(depth_viewport);
        options.previous_viewport = Some(previous_viewport);
        self.paint_depth(&mut depth, variant, kind);
        self.paint_depth(&mut previous, variant, kind);
        self.paint_motion(&mut motion, variant, options.motion_encoding.to_pixels(size));

        let tiles = size.map(|side| side.div_ceil(options.tile_size) + self.below(2));
        let wanted = variant.extras;
        let blank = Outputs {
            motion: match self.below(4) {
                0 => self.padded(variant, motion.size),
                _ => Grid::unwritten(motion.size, motion.stride, motion.data.len()),
            },
            depth: (wanted & 1 != 0).then(|| self.padded(variant, motion.size)),
            offset: (wanted & 2 != 0).then(|| self.padded(variant, motion.size)),
            tile_max: (wanted & 4 != 0).then(|| self.padded(variant, tiles)),
            disocclusion: (wanted & 8 != 0).then(|| self.padded(variant, motion.size)),
        };
        Case { depth, previous, motion, options, blank }
    }

    fn options(&mut self, variant: Variant, kind: DepthKind) -> Options {
        let mut options = Options::preset(variant.rule, kind);
        (options.radius, options.sky_fill) = (variant.radius, variant.sky_fill);
        options.copy_padding = variant.copy_padding;
        options.threshold = if variant.threshold { self.pick(&[0.1, 0.1, 1e-9, 0.5]) } else { 0.0 };
        options.disocclusion_threshold =
            if variant.history { self.pick(&[0.1, 0.02]) } else { 0.0 };
        options.sky_depth =
            self.pick(&[None, None, Some(if kind == DepthKind::Linear { 50.0 } else { 0.5 })]);
        options.clip_planes = self.pick(&[None, None, Some([0.1, 50.0])]);
        options.upscale_jitter = variant.upscaled.then(|| [self.unit() - 0.5, self.unit() - 0.5]);
        options.tile_size = self.pick(&[8, 16, 32]);
        options.motion_encoding.units =
            self.pick(&[MotionUnits::Pixels, MotionUnits::Uv, MotionUnits::Ndc]);
        (options.motion_encoding.forward, options.motion_encoding.flip_y) =
            (self.maybe(), self.maybe());
        options
    }

    /// A viewport of `size`, in an image that is often larger.
    fn allocation<T: Pod>(&mut self, variant: Variant, size: [u32; 2]) -> (Rect, Grid<T>) {
        let [x, y, right, below] = [0; 4].map(|_| self.pick(&[0, 0, 1, 6, 35]));
        let x = if variant.aligned { x / 4 * 4 } else { x };
        // With padding to copy, so that one pipeline serves every case.
        let below = below + u32::from(variant.copy_padding);
        let image = self.padded(variant, [x + size[0] + right, y + size[1] + below]);
        (Rect { x, y, width: size[0], height: size[1] }, image)
    }

    fn padded<T: Pod>(&mut self, variant: Variant, size: [u32; 2]) -> Grid<T> {
        let [width, height] = size.map(|side| side as usize);
        if variant.for_textures {
            return Grid::unwritten(size, width, width * height);
        }
        let stride = width + self.pick(&[0, 0, 3, 17]);
        if variant.aligned {
            return Grid::unwritten(
                size,
                stride.next_multiple_of(4),
                stride.next_multiple_of(4) * height,
            );
        }
        let stride = stride + usize::from(stride.is_multiple_of(4));
        // The last row may lack its padding, and more rows may follow it.
        let tail = self.pick(&[width, stride, 2 * stride + 1]);
        Grid::unwritten(size, stride, stride * (height - 1) + tail)
    }

    /// Boxes and wires on sky or a slope, sprinkled with ties, near misses and invalid values.
    fn paint_depth(&mut self, grid: &mut Grid<f32>, variant: Variant, kind: DepthKind) {
        let encode = |reversed: f32| match kind {
            DepthKind::Standard => 1.0 - reversed,
            DepthKind::Reversed => reversed,
            _ => reversed.recip(),
        };
        let levels = [0; 3].map(|_| 0.02 + 0.8 * self.unit());
        let slope = self.pick(&[0.0, 0.0, 0.002, 0.03]);
        let (stride, rows) = (grid.stride as u32, grid.data.len().div_ceil(grid.stride) as u32);
        let boxes: Vec<_> = (0..1 + stride * rows / 600)
            .map(|_| {
                let [width, height] = [0; 2].map(|_| self.pick(&[1, 2, 3, 4, 5, 12, 40]));
                let (x, y) = (self.below(stride), self.below(rows));
                (x..x + width, y..y + height, self.pick(&levels))
            })
            .collect();
        let (speckle, hostile) =
            (self.pick(&[0.0, 0.0, 0.02, 0.5]), self.pick(&[0.0, 0.0, 0.002, 0.1]));
        let mut odd = vec![
            f32::NAN,
            f32::INFINITY,
            f32::NEG_INFINITY,
            0.0,
            -0.0,
            -0.5,
            1.0,
            1.5,
            f32::MAX,
            1e-7,
            1.0 - 1e-7,
        ];
        // The presets may flush these.
        odd.extend(
            [1e-40, -1e-40, -f32::NAN]
                .into_iter()
                .filter(|_| variant.rule == Rule::Default && !variant.for_textures),
        );
        for (index, depth) in (0..).zip(&mut grid.data) {
            let (x, y) = (index % stride, index / stride);
            let hit =
                boxes.iter().find(|(columns, rows, _)| columns.contains(&x) && rows.contains(&y));
            *depth = encode(hit.map_or((slope * (x + y) as f32).fract(), |&(.., level)| level));
            if self.unit() < speckle {
                let level = self.pick(&levels);
                let d4r = if kind == DepthKind::Standard {
                    encode(level) * 0.98 - 1e-7
                } else {
                    level * 1.02 + 1e-7
                };
                let edge = self.pick(&[
                    encode(level),
                    encode(level),
                    encode(level * 1.1),
                    encode(level * 1.02),
                    d4r,
                ]);
                *depth = f32::from_bits(edge.to_bits() + self.below(3) - 1);
            }
            if self.unit() < hostile {
                *depth = self.pick(&odd);
            }
        }
    }

    fn paint_motion<M: Vector>(
        &mut self,
        grid: &mut Grid<M>,
        variant: Variant,
        to_pixels: [f32; 2],
    ) {
        let hostile = self.pick(&[0.0, 0.0, 0.002, 0.2]);
        let mut odd = vec![f32::INFINITY, f32::NEG_INFINITY, 0.0, 60000.0];
        if !variant.for_textures {
            odd.extend(
                [
                    0x7fc1_2345,
                    0xffc0_0001,
                    0x7f80_0001,
                    0x8000_0000,
                    1,
                    0x7f00_0000,
                    0x4e6e_6b28,
                    0xce6e_6b29,
                ]
                .map(f32::from_bits),
            );
        }
        // Noise, or a field that zooms and turns.
        let (is_smooth, stride) = (self.below(3) == 0, grid.stride);
        let slopes = [[0; 2]; 2].map(|row| row.map(|_| self.unit() - 0.5));
        for (index, motion) in grid.data.iter_mut().enumerate() {
            let [x, y] = [index % stride % 32, index / stride % 32].map(|at| at as f32 - 16.0);
            *motion = M::new([0, 1].map(|axis| {
                let scale = to_pixels[axis];
                if self.unit() < hostile {
                    self.pick(&odd)
                } else if is_smooth {
                    ((slopes[axis][0] * x + slopes[axis][1] * y) * 32.0)
                        .round()
                        .mul_add(1.0 / 32.0, 1.0 / 64.0)
                        / scale
                } else {
                    (self.below(1200) as f32 - 600.5) / 100.0 / scale
                }
            }));
        }
    }
}
