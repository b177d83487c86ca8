//! The GPU against the CPU twin on random scenes, in bands and under views.

use proptest::prelude::*;
use twinpass_gpu_core::testing::{self, seeded};
use twinpass_vector::kurbo::{Affine, BezPath, Cap, Join, PathEl, Point, Rect, Shape, Stroke};
use twinpass_vector::peniko::{BlendMode, Color, Compose, Fill, Gradient, Mix};
use twinpass_vector::{
    Alpha, CoreError, Error, Gpu, Mask, Options, PlaneMut, Renderer, Scene, Status, render,
};

use crate::picture::{BLUE, RED, fill, polyline};
use crate::texture::target;

/// The GPU rounds lines to 1/256 of a pixel, which is about a level for each edge in a pixel, and the two may cut a
/// curve into a different number of chords, each within 1/15 of a pixel of it.
const LINE_LEVELS: u8 = 5;
pub(crate) const CURVE_LEVELS: u8 = 24;

pub(crate) type Pixels = Vec<[u8; 4]>;

pub(crate) fn pixels(
    [width, height]: [u32; 2],
    draw: impl FnOnce(PlaneMut<'_, [u8; 4]>) -> Result<(), Error>,
) -> Pixels {
    // Rows are padded, and the padding must be left alone.
    let stride = width as usize + 3;
    let mut padded = vec![[7; 4]; stride * height as usize];
    draw(PlaneMut::with_stride(&mut padded, width, height, stride).unwrap()).unwrap();
    assert!(padded.chunks(stride).all(|row| row[width as usize..] == [[7; 4]; 3]));
    padded.chunks(stride).flat_map(|row| &row[..width as usize]).copied().collect()
}

pub(crate) fn options(transform: Affine) -> Options {
    let mut options = Options::default();
    (options.transform, options.alpha) = (transform, Alpha::Premultiplied);
    options
}

#[track_caller]
pub(crate) fn assert_near(got: &Pixels, want: &Pixels, levels: u8) {
    assert_eq!(got.len(), want.len());
    for (index, (got, want)) in got.iter().zip(want).enumerate() {
        let near = got.iter().zip(want).all(|(got, want)| got.abs_diff(*want) <= levels);
        assert!(near, "pixel {index} is {got:?}, not {want:?}");
    }
}

#[track_caller]
fn assert_twins(gpu: &Gpu, scene: &Scene, size: [u32; 2], options: &Options, levels: u8) -> Pixels {
    let got = pixels(size, |out| Renderer::new(gpu)?.run(scene, out, options));
    assert_near(&got, &pixels(size, |out| render(scene, out, options)), levels);
    got
}

#[derive(Clone, Debug)]
enum Step {
    Fill(Fill, Color, BezPath),
    Gradient(Color, BezPath),
    Stroke(Stroke, Affine, Color, BezPath),
    Clip(Fill, BezPath),
    Layer(BlendMode, f32),
    Mask,
    Pop,
}

fn point() -> impl Strategy<Value = Point> {
    let coordinate = || prop_oneof![10 => -20.0..100.0, 5 => (-1..6).prop_map(|tile| f64::from(tile) * 16.0), 1 => -3e3..3e3];
    (coordinate(), coordinate()).prop_map(Point::from)
}

fn path(curves: bool) -> impl Strategy<Value = BezPath> {
    let element = (0..8, point(), point(), point()).prop_map(move |(kind, a, b, c)| match kind {
        0 => PathEl::MoveTo(a),
        1 => PathEl::ClosePath,
        2..5 if curves => PathEl::CurveTo(a, b, c),
        _ => PathEl::LineTo(a),
    });
    (point(), prop::collection::vec(element, 1..7))
        .prop_map(|(start, rest)| [PathEl::MoveTo(start)].into_iter().chain(rest).collect())
}

fn transform() -> impl Strategy<Value = Affine> {
    let skewed = (0.0..6.3, 0.4..2.5, -2.5..2.5_f64).prop_map(|(angle, x, y)| {
        Affine::translate((40.0, 40.0))
            * Affine::rotate(angle)
            * Affine::scale_non_uniform(x, y + 0.3 * y.signum())
            * Affine::translate((-40.0, -40.0))
    });
    prop_oneof![Just(Affine::IDENTITY), skewed]
}

fn steps(curves: bool) -> impl Strategy<Value = Vec<Step>> {
    use prop::sample::select;
    let color = || {
        (any::<[u8; 3]>(), select(vec![255, 255, 90]))
            .prop_map(|([r, g, b], a)| Color::from_rgba8(r, g, b, a))
    };
    let rule = || select(vec![Fill::NonZero, Fill::EvenOdd]);
    let (joins, caps) =
        (vec![Join::Miter, Join::Bevel, Join::Round], vec![Cap::Butt, Cap::Square, Cap::Round]);
    let kinds = if curves { 3 } else { 2 };
    let style = (
        0.1..14.0,
        select(joins[..kinds].to_vec()),
        select(caps[..kinds].to_vec()),
        select(vec![vec![], vec![], vec![9.0, 5.0]]),
    )
        .prop_map(|(width, join, cap, dashes)| {
            Stroke::new(width).with_join(join).with_caps(cap).with_dashes(1.0, dashes)
        });
    let blends: Vec<BlendMode> = vec![
        Mix::Normal.into(),
        Mix::Multiply.into(),
        Compose::Xor.into(),
        Compose::SrcIn.into(),
        Compose::Copy.into(),
    ];
    let step = prop_oneof![
        4 => (rule(), color(), path(curves)).prop_map(|(rule, color, path)| Step::Fill(rule, color, path)),
        1 => (color(), path(curves)).prop_map(|(color, path)| Step::Gradient(color, path)),
        4 => (style, transform(), color(), path(curves)).prop_map(|(style, map, color, path)| Step::Stroke(style, map, color, path)),
        2 => (rule(), path(curves)).prop_map(|(rule, path)| Step::Clip(rule, path)),
        1 => (select(blends), 0.3..1.0_f32).prop_map(|(blend, opacity)| Step::Layer(blend, opacity)),
        1 => Just(Step::Mask),
        4 => Just(Step::Pop),
    ];
    prop::collection::vec(step, 0..14)
}

fn scene(steps: &[Step]) -> Scene {
    scene_with(steps, true)
}

fn scene_with(steps: &[Step], supersampling: bool) -> Scene {
    let (mut scene, here) = (Scene::new(), Affine::IDENTITY);
    scene.set_supersampling(supersampling);
    for step in steps {
        match step {
            Step::Fill(rule, color, path) => scene.fill(*rule, here, color, None, path),
            Step::Gradient(color, path) => scene.fill(
                Fill::NonZero,
                here,
                &Gradient::new_linear((0.0, 0.0), (80.0, 30.0)).with_stops([*color, BLUE]),
                None,
                path,
            ),
            Step::Stroke(style, transform, color, path) => {
                scene.stroke(style, *transform, color, None, path)
            }
            Step::Clip(rule, path) => scene.push_clip(*rule, here, path),
            Step::Layer(blend, opacity) => scene.push_layer(*blend, *opacity),
            Step::Mask => scene.push_mask(Mask::Luminance),
            Step::Pop => scene.pop().or(Ok(())),
        }
        .unwrap();
    }
    while scene.pop().is_ok() {}
    scene
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn lines_match_the_twin(steps in steps(false), size in [1..90_u32, 1..90]) {
        for gpu in testing::gpus() {
            assert_twins(gpu, &scene_with(&steps, false), size, &options(Affine::IDENTITY), LINE_LEVELS);
        }
    }

    #[test]
    fn subpixels_match_the_twin(steps in steps(false), size in [1..90_u32, 1..90]) {
        for gpu in testing::gpus() {
            assert_twins(gpu, &scene(&steps), size, &options(Affine::IDENTITY), LINE_LEVELS);
        }
    }

    #[test]
    fn curves_match_the_twin(steps in steps(true), size in [1..90_u32, 1..90], view in transform()) {
        let Some(gpu) = testing::gpu() else { return Ok(()) };
        assert_twins(gpu, &scene(&steps), size, &options(view), CURVE_LEVELS);
    }

    #[test]
    fn a_prepared_scene_matches_the_twin_under_any_view(steps in steps(true), views in [transform(), transform()]) {
        let Some(gpu) = testing::gpu() else { return Ok(()) };
        let (scene, renderer) = (scene(&steps), Renderer::new(gpu).unwrap());
        let prepared = renderer.prepare(&scene).unwrap();
        for options in views.map(options) {
            let got = pixels([80, 70], |out| renderer.read(&prepared, out, &options));
            assert_near(&got, &pixels([80, 70], |out| render(&scene, out, &options)), CURVE_LEVELS);
        }
    }

    #[test]
    fn a_first_frame_is_whole(steps in steps(true), view in transform(), zoom in 0.05..6.0, prepared: bool) {
        let Some(gpu) = testing::gpu() else { return Ok(()) };
        let (scene, renderer) = (scene(&steps), Renderer::new(gpu).unwrap());
        let (options, target) = (options(Affine::scale(zoom) * view), target(gpu, [150, 110]));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let frame = match prepared {
            true => renderer.encode(&mut encoder, &renderer.prepare(&scene).unwrap(), &target, &options),
            false => renderer.encode_scene(&mut encoder, &scene, &target, &options),
        };
        gpu.queue().submit([encoder.finish()]);
        assert_eq!(frame.unwrap().status().unwrap(), Status::Complete);
    }

    #[test]
    fn bands_do_not_change_a_bit(steps in steps(true), view in transform()) {
        let (Some(gpu), Some(tiny)) = (testing::gpu(), testing::tiny_gpu()) else { return Ok(()) };
        let (scene, options) = (scene(&steps), options(Affine::scale(2.0) * view));
        let [whole, banded] = [gpu, tiny].map(|gpu| pixels([170, 150], |out| Renderer::new(gpu)?.run(&scene, out, &options)));
        assert_near(&banded, &whole, 0);
    }
}

/// A path whose points lie near the picture or up to `10^reach` away.
fn far_path(reach: f64) -> impl Strategy<Value = BezPath> {
    (path(true), prop::collection::vec(prop_oneof![Just(0.0), 0.0..reach - 3.5], 20)).prop_map(
        |(path, powers)| {
            let mut scales = powers.into_iter().cycle().map(|power| 10_f64.powf(power));
            let mut far = |point: Point| Affine::scale(scales.next().unwrap()) * point;
            let moved = |element| match element {
                PathEl::MoveTo(to) => PathEl::MoveTo(far(to)),
                PathEl::LineTo(to) => PathEl::LineTo(far(to)),
                PathEl::CurveTo(a, b, to) => PathEl::CurveTo(far(a), far(b), far(to)),
                other => other,
            };
            path.into_iter().map(moved).collect()
        },
    )
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn far_points_match_the_twin(path in far_path(9.0), width in 0.5..20.0) {
        let Some(gpu) = testing::gpu() else { return Ok(()) };
        let steps = [Step::Fill(Fill::EvenOdd, BLUE, path.clone()), Step::Stroke(Stroke::new(width), Affine::IDENTITY, RED, path)];
        assert_twins(gpu, &scene(&steps), [64, 64], &options(Affine::IDENTITY), CURVE_LEVELS);
    }

    /// Past the precision of `f32` no picture is right, but every call must end, and with the same one.
    #[test]
    fn absurd_sizes_end_with_a_repeatable_picture(path in far_path(14.0), powers in [-12.0..14.0, -14.0..14.0, -14.0..14.0], dashed: bool) {
        let Some(gpu) = testing::gpu() else { return Ok(()) };
        let [width, across, down] = powers.map(|power| 10_f64.powf(power));
        let style = if dashed { Stroke::new(width).with_caps(Cap::Butt).with_dashes(0.0, [width]) } else { Stroke::new(width) };
        let scene = scene(&[Step::Fill(Fill::NonZero, BLUE, path.clone()), Step::Stroke(style, Affine::IDENTITY, RED, path)]);
        let (renderer, options) = (Renderer::new(gpu).unwrap(), options(Affine::scale_non_uniform(across, down)));
        let attempt = |backend| {
            let mut pixels = vec![[0; 4]; 32 * 32];
            let out = PlaneMut::new(&mut pixels, 32, 32).unwrap();
            let result = match backend {
                0 => render(&scene, out, &options),
                1 => renderer.run(&scene, out, &options),
                _ => renderer.prepare(&scene).and_then(|prepared| renderer.read(&prepared, out, &options)),
            };
            let refused = matches!(result, Err(Error::TooMany { .. } | Error::Core(CoreError::LimitExceeded { .. })));
            assert!(result.is_ok() || (dashed && refused), "{result:?}");
            pixels
        };
        for backend in 0..3 {
            assert_near(&attempt(backend), &attempt(backend), 0);
        }
    }
}

#[test]
fn a_prepared_chart_is_outlined_when_its_pen_is_thin_wide_or_skewed() {
    let Some(gpu) = testing::gpu() else { return };
    let scene = crate::picture::stroked(&Stroke::new(1.5), Affine::IDENTITY, &series(9000));
    let renderer = Renderer::new(gpu).unwrap();
    let prepared = renderer.prepare(&scene).unwrap();
    for options in [[0.3, 0.3], [2.0, 2.0], [400.0, 2.0]]
        .map(|[x, y]| options(Affine::scale_non_uniform(x, y)))
    {
        let got = pixels([64, 64], |out| renderer.read(&prepared, out, &options));
        assert!(got.contains(&[255; 4]));
        assert_near(&got, &pixels([64, 64], |out| render(&scene, out, &options)), CURVE_LEVELS);
    }
}

/// A noisy series across 100 pixels.
fn series(points: u32) -> BezPath {
    let point = |index: u32| {
        let x = 100.0 * f64::from(index) / f64::from(points);
        (x, 24.0 + 14.0 * (x / 7.0).sin() + f64::from(index * 7919 % 101) / 25.0)
    };
    polyline(&(0..points).map(point).collect::<Vec<_>>())
}

#[test]
fn long_polylines_match_the_twin_at_every_width() {
    let Some(gpu) = testing::gpu() else { return };
    for (points, width, cap) in [
        (200, 1.0, Cap::Butt),
        (200, 4.0, Cap::Square),
        (9000, 2.0, Cap::Round),
        (9000, 9.0, Cap::Round),
    ] {
        let scene = crate::picture::stroked(
            &Stroke::new(width).with_caps(cap),
            Affine::IDENTITY,
            &series(points),
        );
        // Hundreds of outlines overlap in a pixel of the widest, and each is rounded.
        let levels = if width > 4.0 { CURVE_LEVELS } else { LINE_LEVELS };
        assert_twins(gpu, &scene, [104, 48], &options(Affine::IDENTITY), levels);
    }
}

#[test]
fn a_tile_with_more_work_than_one_pass_may_do_is_whole() {
    let Some(gpu) = testing::gpu() else { return };
    // 70,000 segments in one path, and then 9,000 paths in a clip, all in one tile. The last of each shows.
    let mut points: Vec<_> =
        (0..70_000).map(|index| (2.0 + f64::from(index % 2), 2.0 + f64::from(index % 3))).collect();
    points.push((14.0, 3.0));
    let mut scene =
        crate::picture::stroked(&Stroke::new(2.0), Affine::IDENTITY, &polyline(&points));
    scene.push_clip(Fill::NonZero, Affine::IDENTITY, &Rect::new(0.0, 8.0, 12.0, 16.0)).unwrap();
    for index in (0..9000).rev() {
        fill(
            &mut scene,
            if index == 0 { RED } else { BLUE },
            &Rect::new(f64::from(index % 5), 9.0, 15.0, 14.0),
        );
    }
    scene.pop().unwrap();
    let got = assert_twins(gpu, &scene, [20, 16], &options(Affine::IDENTITY), LINE_LEVELS);
    assert_eq!(
        [got[2 * 20 + 13], got[10 * 20 + 11], got[10 * 20 + 12]],
        [[255; 4], [255, 0, 0, 255], [0; 4]]
    );
}

#[test]
fn a_supersampled_path_is_resumed_from_pass_to_pass() {
    let Some(gpu) = testing::gpu() else { return };
    // Each of the 4 rounds has 20,000 segments.
    let square = Rect::new(2.25, 2.5, 13.5, 13.75);
    let mut scene = Scene::new();
    fill(
        &mut scene,
        Color::WHITE,
        &(0..10_000).flat_map(|_| square.path_elements(0.1)).collect::<BezPath>(),
    );
    let got = assert_twins(gpu, &scene, [16, 16], &options(Affine::IDENTITY), 1);
    assert_near(
        &[2, 8, 13].map(|x| got[13 * 16 + x]).to_vec(),
        &vec![[143; 4], [191; 4], [96; 4]],
        1,
    );
}

#[test]
fn a_tile_past_a_drivers_loop_limit_is_right_or_an_error() {
    let Some(gpu) = testing::gpu() else { return };
    let mut scene = Scene::new();
    for index in (0..280_000).rev() {
        fill(&mut scene, if index == 0 { RED } else { BLUE }, &Rect::new(2.0, 2.0, 4.0, 4.0));
    }
    let mut got = [[0; 4]; 8 * 8];
    let out = PlaneMut::new(&mut got, 8, 8).unwrap();
    match Renderer::new(gpu).unwrap().run(&scene, out, &Options::default()) {
        Ok(()) => assert_eq!(got[3 * 8 + 3], [255, 0, 0, 255]),
        Err(error) => assert!(matches!(error, Error::TileTooFull { x: 0, y: 0, .. }), "{error}"),
    }
}
