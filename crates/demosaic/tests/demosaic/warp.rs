//! Lens corrections and scaling, against the formulas in `f64`.

use proptest::prelude::*;
use twinpass_demosaic::{
    Cfa, Development, Method, Options, Orientation, Plane, PlaneMut, Rect, Warp,
};

use crate::support::{Backend, Frame, scene, with_method, worst};

/// `WarpRectilinear` as the DNG specification writes it.
fn source(warp: &Warp, plane: usize, [x, y]: [f64; 2], size: [u32; 2]) -> [f64; 2] {
    let [kr0, kr1, kr2, kr3, kt0, kt1] = warp.planes[plane].map(f64::from);
    let [x1, y1] = size.map(|length| f64::from(length - 1));
    let (cx, cy) = (f64::from(warp.centre[0]) * x1, f64::from(warp.centre[1]) * y1);
    let m = cx.max(x1 - cx).hypot(cy.max(y1 - cy));
    let (dx, dy) = ((x - cx) / m, (y - cy) / m);
    let r2 = dx * dx + dy * dy;
    let f = kr0 + kr1 * r2 + kr2 * r2 * r2 + kr3 * r2 * r2 * r2;
    [
        cx + m * (f * dx + kt0 * 2.0 * dx * dy + kt1 * (r2 + 2.0 * dx * dx)),
        cy + m * (f * dy + kt1 * 2.0 * dx * dy + kt0 * (r2 + 2.0 * dy * dy)),
    ]
}

/// Keys' cubic with `a = -0.5`.
fn kernel(distance: f64) -> f64 {
    match distance.abs() {
        d if d < 1.0 => 1.5 * d.powi(3) - 2.5 * d * d + 1.0,
        d => -0.5 * d.powi(3) + 2.5 * d * d - 4.0 * d + 2.0,
    }
}

/// The picture that `options` make of `plain`, which is their picture of the whole frame as it lies.
fn reference(plain: &[[f32; 3]], size: [u32; 2], options: &Options) -> Vec<[f32; 3]> {
    let (crop, turned) = (options.crop.unwrap(), options.orientation == Orientation::Rotate90);
    let (width, height) = options.output_size(size[0], size[1]);
    let scaled = if turned { [height, width] } else { [width, height] };
    let value = |i: u32, plane: usize| {
        let pixel =
            if turned { [i / width, width - 1 - i % width] } else { [i % width, i / width] };
        let corrected = [0, 1].map(|axis| {
            let step = f64::from(crop.size()[axis]) / f64::from(scaled[axis]);
            f64::from(crop.origin()[axis]) + (f64::from(pixel[axis]) + 0.5) * step - 0.5
        });
        let at =
            options.warps.iter().rev().fold(corrected, |at, warp| source(warp, plane, at, size));
        let [columns, rows] = [0, 1].map(|axis| {
            let last = f64::from(size[axis] - 1);
            let held = at[axis].clamp(0.0, last);
            [-1.0, 0.0, 1.0, 2.0]
                .map(|tap| held.floor() + tap)
                .map(|tap| (tap.clamp(0.0, last) as u32, kernel(held - tap)))
        });
        let taps = rows
            .iter()
            .flat_map(|&(y, down)| columns.map(|(x, across)| (y * size[0] + x, down * across)));
        taps.map(|(i, weight)| weight * f64::from(plain[i as usize][plane])).sum::<f64>() as f32
    };
    (0..width * height).map(|i| [0, 1, 2].map(|plane| value(i, plane))).collect()
}

fn warps() -> impl Strategy<Value = Warp> {
    let fringe = prop_oneof![Just(0f32), -0.01..0.01f32];
    (0.9..1.1f32, -0.15..0.15f32, -0.01..0.01f32, fringe, [0.3..0.7f32, 0.3..0.7f32]).prop_map(
        |(zoom, barrel, tilt, fringe, centre)| Warp {
            planes: [-1.0, 0.0, 1.0]
                .map(|side| [zoom + side * fringe, barrel, 0.02, -0.01, tilt, 0.004]),
            centre,
        },
    )
}

/// The twin, the device, and one whose bindings hold only a part of a frame.
fn backends() -> Vec<Backend> {
    #[allow(unused_mut)]
    let mut backends = Backend::all();
    #[cfg(feature = "gpu")]
    {
        static NARROW: std::sync::OnceLock<Option<twinpass_demosaic::Gpu>> =
            std::sync::OnceLock::new();
        let narrow = NARROW.get_or_init(|| twinpass_gpu_core::testing::limited_gpu(32 << 10));
        backends.extend(narrow.iter().map(Backend::on));
    }
    backends
}

proptest! {
    #![proptest_config(twinpass_gpu_core::testing::seeded(12))]

    #[test]
    fn both_backends_follow_the_specification(
        size in prop_oneof![3 => [8..90u32, 8..90u32], 1 => [570..620u32, 8..12u32], 1 => [8..12u32, 310..340u32]],
        warps in prop::collection::vec(warps(), 0..3),
        scale in prop::sample::select(vec![[1.0, 1.0], [1.5, 1.0], [0.75, 2.0]]),
        (xtrans, turned, inset) in (any::<bool>(), any::<bool>(), 0..4u32),
    ) {
        let frame = Frame::new(if xtrans { Cfa::XTRANS.shifted(1, 2) } else { Cfa::GBRG }, size[0], size[1], scene);
        let mut options = with_method(Method::Bilinear);
        let development = options.development.insert(Development::default());
        (development.white_balance, development.exposure) = ([1.2, 1.0, 1.1], 0.5);
        let plain = Backend::Cpu.rgb(&frame, &options);
        options.crop = Some(Rect::new(inset, 1, size[0] - inset - 1, size[1] - 1 - inset));
        (options.warps, options.scale) = (warps, scale);
        options.orientation = if turned { Orientation::Rotate90 } else { Orientation::Upright };
        let expected = reference(&plain, size, &options);
        for backend in backends() {
            // Positions up to 620 are within 6e-5 in f32 at each of a few steps, and the steepest edge is 0.4 a pixel.
            prop_assert!(worst(&backend.rgb(&frame, &options), &expected) < 1e-4, "{:?}", backend);
        }
    }
}

const BARREL: Warp = Warp { planes: [[1.0, -0.1, 0.0, 0.0, 0.0, 0.0]; 3], centre: [0.5; 2] };

#[test]
fn pixels_without_a_mosaic_are_warped_too() {
    let plain: Vec<_> = (0..40 * 30).map(|i| scene(i % 40, i / 40)).collect();
    let (mut options, mut picture) = (Options::default(), vec![[0.0; 3]; 40 * 30]);
    (options.warps, options.crop) = (vec![BARREL], Some(Rect::of_size([40, 30])));
    let out = PlaneMut::new(&mut picture, 40, 30).unwrap();
    twinpass_demosaic::develop(Plane::new(&plain, 40, 30).unwrap(), out, &options).unwrap();
    assert!(worst(&picture, &reference(&plain, [40, 30], &options)) < 1e-5);
}

#[cfg(feature = "gpu")]
#[test]
fn a_resident_mosaic_is_warped_in_the_callers_encoder() {
    use twinpass_demosaic::{Demosaicer, MosaicBuffer};
    let Some(gpu) = twinpass_gpu_core::testing::gpu() else { return };
    let (frame, mut options, mut job) =
        (Frame::new(Cfa::GBRG, 40, 30, scene), Options::default(), gpu.job());
    options.warps.push(BARREL);
    let mosaic = MosaicBuffer::new(
        &job.upload(Plane::new(&frame.samples, 40, 30).unwrap()).unwrap(),
        frame.cfa,
    );
    let image = gpu.image::<[f32; 4]>(40, 30).unwrap();
    Demosaicer::new(gpu).unwrap().encode(job.encoder(), &mosaic, &image, &options).unwrap();
    let download = job.download_image(&image).unwrap();
    job.submit().unwrap();
    let pixels = twinpass_gpu_core::block_on(download.to_vec()).unwrap();
    let picture: Vec<_> = pixels.into_iter().map(|[r, g, b, _]| [r, g, b]).collect();
    assert!(
        worst(&picture, &Backend::Cpu.rgb(&frame, &options))
            < crate::support::tolerance(options.method, gpu)
    );
}

#[test]
fn a_warp_that_no_lens_has_is_refused() {
    let (frame, mut pixels) = (Frame::new(Cfa::GBRG, 40, 30, scene), vec![[7u8; 3]; 40 * 30]);
    for [zoom, barrel] in [[1.0, f32::NAN], [1.0, 1e30], [1.0, 5.0], [0.0, 0.0]] {
        let mut options = Options::default();
        options.warps.push(Warp { planes: [[zoom, barrel, 0.0, 0.0, 0.0, 0.0]; 3], ..BARREL });
        for backend in Backend::all() {
            let out = PlaneMut::new(&mut pixels, 40, 30).unwrap();
            let message = backend.run_into(&frame.mosaic(), out, &options).unwrap_err().to_string();
            assert!(message.contains("the warp") && pixels[0] == [7; 3], "{message}");
        }
    }
}
