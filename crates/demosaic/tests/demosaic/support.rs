//! Scenes, and the backends to run them on.

#[cfg(feature = "gpu")]
use twinpass_demosaic::Demosaicer;
use twinpass_demosaic::{Cfa, Error, Method, Mosaic, Options, Pixel, Plane, PlaneMut};

/// The most by which a method's GPU result may differ from its twin's at any pixel, where the scene
/// spans 0 to 1.
#[cfg(feature = "gpu")]
pub(crate) fn tolerance(method: Method, gpu: &twinpass_demosaic::Gpu) -> f32 {
    use twinpass_gpu_core::{Tier, wgpu::DeviceType};

    match method {
        // Only the order of the sums differs.
        Method::Bilinear => 1e-6,
        // Approximate reciprocals and square roots in the weights.
        Method::Ahd | Method::EdgeAware => 1e-4,
        // Half-precision activations.
        _ if gpu.has(Tier::F16) && gpu.info().device_type != DeviceType::Cpu => 0.015,
        _ => 1e-4,
    }
}

/// Each method with a pattern of each layout that it takes, in a phase that is not the canonical one.
pub(crate) fn methods() -> impl Iterator<Item = (Method, Cfa)> {
    let pairs = Method::ALL.iter().flat_map(|&m| [(m, Cfa::GBRG), (m, Cfa::XTRANS.shifted(1, 2))]);
    pairs.filter(|&(method, cfa)| method != Method::Ahd || cfa.period() == 2)
}

pub(crate) fn with_method(method: Method) -> Options {
    let mut options = Options::default();
    options.method = method;
    options
}

/// A repeatable stream of numbers (SplitMix64).
pub(crate) struct Random(pub(crate) u64);

impl Random {
    /// From 0 up to 1.
    pub(crate) fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (z >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn normal(&mut self) -> f32 {
        (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (std::f32::consts::TAU * self.unit()).cos()
    }
}

/// A mosaic of floats.
#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) samples: Vec<f32>,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) cfa: Cfa,
}

impl Frame {
    pub(crate) fn new(
        cfa: Cfa,
        width: u32,
        height: u32,
        mut scene: impl FnMut(u32, u32) -> [f32; 3],
    ) -> Self {
        let sample = |i| scene(i % width, i / width)[cfa.colour(i % width, i / width)];
        Self { samples: (0..width * height).map(sample).collect(), width, height, cfa }
    }

    pub(crate) fn mosaic(&self) -> Mosaic<'_> {
        Mosaic::new(Plane::new(&self.samples, self.width, self.height).unwrap(), self.cfa)
    }
}

/// Slanted stripes and a disc, under slowly changing colour.
pub(crate) fn scene(x: u32, y: u32) -> [f32; 3] {
    let (x, y) = (x as f32, y as f32);
    let stripes = 0.45 + 0.25 * (0.83 * x + 0.31 * y + 0.002 * x * y).sin();
    let light = if (x % 70.0 - 30.0).hypot(y % 60.0 - 25.0) < 14.0 { 0.08 } else { stripes };
    [light * (1.0 + 0.3 * (x / 23.0).sin()), light, light * (0.8 + 0.3 * (y / 17.0).cos())]
}

pub(crate) enum Backend {
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(Demosaicer),
}

impl std::fmt::Debug for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if matches!(self, Self::Cpu) { "the CPU" } else { "the GPU" })
    }
}

impl Backend {
    /// The twin, and the shared device unless GPU tests are waived.
    pub(crate) fn all() -> Vec<Self> {
        let cpu = std::iter::once(Self::Cpu);
        #[cfg(feature = "gpu")]
        let cpu = cpu.chain(twinpass_gpu_core::testing::gpu().map(Self::on));
        cpu.collect()
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn on(gpu: &twinpass_demosaic::Gpu) -> Self {
        Self::Gpu(Demosaicer::new(gpu).unwrap())
    }

    pub(crate) fn run_into<P: Pixel>(
        &self,
        mosaic: &Mosaic<'_>,
        out: PlaneMut<'_, P>,
        options: &Options,
    ) -> Result<(), Error> {
        match self {
            Self::Cpu => twinpass_demosaic::demosaic(mosaic, out, options),
            #[cfg(feature = "gpu")]
            Self::Gpu(demosaicer) => demosaicer.run(mosaic, out, options),
        }
    }

    pub(crate) fn run<P: Pixel>(&self, mosaic: &Mosaic<'_>, options: &Options) -> Vec<P> {
        let (width, height) = options.output_size(mosaic.width(), mosaic.height());
        let mut pixels = vec![P::zeroed(); (width * height) as usize];
        self.run_into(mosaic, PlaneMut::new(&mut pixels, width, height).unwrap(), options).unwrap();
        pixels
    }

    pub(crate) fn rgb(&self, frame: &Frame, options: &Options) -> Vec<[f32; 3]> {
        self.run(&frame.mosaic(), options)
    }
}

/// The largest difference of any channel. NaN in either picture gives NaN, which fails any bound.
pub(crate) fn worst(a: &[[f32; 3]], b: &[[f32; 3]]) -> f32 {
    assert_eq!(a.len(), b.len());
    let differences = a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| (a - b).abs());
    differences.max_by(f32::total_cmp).unwrap()
}
