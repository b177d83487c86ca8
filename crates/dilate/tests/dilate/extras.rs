//! Sky motion, motion units and the optional outputs, against geometry.

use twinpass_dilate::{Camera, DepthKind, MotionUnits, Options};

use crate::cases::{Case, Grid, Outputs, Vector};

const SIZE: [u32; 2] = [96, 54];
/// In pixels.
const FOCAL: f32 = 80.0;

/// A reversed, infinite projection of a camera at `eye`, turned left by `yaw`, looking down -z.
fn view_projection(yaw: f32, eye: [f32; 3]) -> [[f32; 4]; 4] {
    let (sin, cos) = yaw.sin_cos();
    let [scale_x, scale_y] = SIZE.map(|side| 2.0 * FOCAL / side as f32);
    let row = |[x, y, z]: [f32; 3]| [x, y, z, -(x * eye[0] + y * eye[1] + z * eye[2])];
    let rows = [
        row([scale_x * cos, 0.0, -scale_x * sin]),
        row([0.0, scale_y, 0.0]),
        [0.0, 0.0, 0.0, 0.1],
        row([-sin, 0.0, -cos]),
    ];
    std::array::from_fn(|column| rows.map(|row| row[column]))
}

/// Sky with no motion of its own and one still pixel in it, seen by a camera that turned left.
pub(crate) fn turning<M: Vector>(turn: f32) -> Case<M> {
    let mut options = Options::new(DepthKind::Reversed);
    options.sky_camera = Some(Camera {
        current: view_projection(0.3 + turn, [5.0, 2.0, 7.0]),
        previous: view_projection(0.3, [-40.0, 0.0, 1.0]),
    });
    let depth = Grid::from_fn(SIZE, |x, y| if [x, y] == [9, 9] { 0.5 } else { 0.0 });
    let motion =
        Grid::from_fn(SIZE, |x, y| M::new([if [x, y] == [9, 9] { 0.0 } else { f32::NAN }; 2]));
    Case::plain(depth, motion, options)
}

/// Checks a [`turning`] case in every encoding. `share` is the format's own rounding.
pub(crate) fn check_sky_motion<M: Vector>(share: f32, run: impl Fn(&Case<M>) -> Outputs<M>) {
    // A few roundings of a coordinate up to 100.
    const TOLERANCE_PX: f32 = 1e-4;
    let [width, height] = SIZE.map(|side| side as f32);
    for (turn, units, forward, flip_y, to_pixels) in [
        (0.05, MotionUnits::Pixels, false, false, [1.0, 1.0]),
        (0.05, MotionUnits::Pixels, false, true, [1.0, -1.0]),
        (-0.2, MotionUnits::Uv, true, false, [-width, -height]),
        (0.1, MotionUnits::Ndc, false, false, [width / 2.0, -height / 2.0]),
        (0.0, MotionUnits::Pixels, false, false, [1.0, 1.0]),
    ] {
        let mut case = turning::<M>(turn);
        let encoding = &mut case.options.motion_encoding;
        (encoding.units, encoding.forward, encoding.flip_y) = (units, forward, flip_y);
        let out = run(&case).motion;
        for (x, y) in (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y))) {
            let [right, down] = [x as f32 + 0.5 - width / 2.0, y as f32 + 0.5 - height / 2.0];
            let (now, before) = ((right / FOCAL).atan(), (right / FOCAL).atan() - turn);
            let expected = [FOCAL * before.tan() - right, down * (now.cos() / before.cos() - 1.0)];
            let is_dilated = x.abs_diff(9) <= 1 && y.abs_diff(9) <= 1;
            for axis in 0..2 {
                let (got, want) = (
                    out.at(x, y).get()[axis] * to_pixels[axis],
                    if is_dilated { 0.0 } else { expected[axis] },
                );
                let tolerance = if turn == 0.0 { 0.0 } else { TOLERANCE_PX + share * want.abs() };
                let want = if turn == 0.0 { 0.0 } else { want };
                assert!(
                    (got - want).abs() <= tolerance,
                    "{units:?} at ({x}, {y}): {got}, not {want}"
                );
            }
        }
    }
    let outputs = run(&turning(std::f32::consts::PI));
    assert!(outputs.motion.data.iter().flat_map(|motion| motion.get()).all(f32::is_finite));
    assert_eq!(outputs.disocclusion.unwrap().at(48, 27), 1.0, "sky from behind the camera is new");
}

#[test]
fn sky_motion_follows_the_turn_and_not_the_move() {
    check_sky_motion::<[f32; 2]>(0.0, Case::twin);
}

/// A box at `left`, in front of a still wall.
fn box_at(left: u32) -> Grid<f32> {
    Grid::from_fn([40, 1], |x, _| if (left..left + 6).contains(&x) { 2.0 } else { 9.0 })
}

fn moving_box() -> Case<[f32; 2]> {
    let depth = box_at(14);
    // Four pixels to the right since the previous frame, as forward UV.
    let motion =
        Grid::from_fn(depth.size, |x, _| [if depth.at(x, 0) < 5.0 { 0.1 } else { 0.0 }, 0.0]);
    let mut options = Options::new(DepthKind::Linear);
    (options.motion_encoding.units, options.motion_encoding.forward) = (MotionUnits::Uv, true);
    Case { previous: box_at(10), ..Case::plain(depth, motion, options) }
}

#[test]
fn the_wall_that_a_box_uncovers_is_disoccluded() {
    let mut case = moving_box();
    case.motion.set(39, 0, [-0.1, 0.0]);
    case.motion.set(30, 0, [f32::NAN, 0.0]);
    // Something that has left the view since shows in the previous depth alone.
    case.previous.set(25, 0, 1.0);
    // Pixel 13 has taken the box's motion, and with it the box's history.
    for (threshold, marked) in [(0.0, &[10, 11, 12, 30, 39][..]), (0.1, &[10, 11, 12, 25, 30, 39])]
    {
        case.options.disocclusion_threshold = threshold;
        let mask = case.twin().disocclusion.unwrap();
        assert_eq!((0..40).filter(|&x| mask.at(x, 0) == 1.0).collect::<Vec<_>>(), marked);
    }
}

#[test]
fn dilated_depth_offsets_and_tile_maxima_follow_the_source() {
    let mut case = moving_box();
    case.motion.set(35, 0, [f32::INFINITY, 0.0]);
    let outputs = case.twin();
    assert_eq!(
        outputs.depth.unwrap().data[12..22],
        [9.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 9.0]
    );
    let offset = outputs.offset.unwrap();
    assert_eq!([12, 13, 14, 20].map(|x| offset.at(x, 0)), [[0, 0], [1, 0], [0, 0], [-1, 0]]);
    assert_eq!(outputs.tile_max.unwrap().data, [[-4.0, 0.0], [-4.0, 0.0], [0.0, 0.0]]);
}
