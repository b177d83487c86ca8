//! What the rules promise, on pictures small enough to work out by hand.

use twinpass_dilate::{DepthKind, Options, Rect, Rule, SkyFill};

use crate::cases::{Case, Grid, KINDS, Outputs};

const SKY: f32 = f32::INFINITY;

/// Each pixel's motion is its own position.
pub(crate) fn labelled(depth: Grid<f32>, options: Options) -> Case<[f32; 2]> {
    let motion = Grid::from_fn(depth.size, |x, y| [x as f32, y as f32]);
    Case::plain(depth, motion, options)
}

fn row(depth: &[f32]) -> Grid<f32> {
    Grid::from_fn([depth.len() as u32, 1], |x, _| depth[x as usize])
}

fn columns(outputs: &Outputs<[f32; 2]>) -> Vec<f32> {
    outputs.motion.data.iter().map(|&[x, _]| x).collect()
}

/// A distance as a depth buffer with these clip planes holds it.
pub(crate) fn encode(kind: DepthKind, [near, far]: [f64; 2], distance: f32) -> f32 {
    let reversed = (near / f64::from(distance).min(far) - near / far) / (1.0 - near / far);
    match kind {
        DepthKind::Standard => (1.0 - reversed) as f32,
        DepthKind::Reversed => reversed as f32,
        _ => distance,
    }
}

#[test]
fn the_threshold_is_a_share_of_the_distance() {
    for kind in KINDS {
        for distance in [0.5, 7.0, 80.0] {
            let depth = [1.11, 1.0, 1.09].map(|share| encode(kind, [0.1, 100.0], share * distance));
            let mut options = Options::new(kind);
            (options.threshold, options.clip_planes) = (0.1, Some([0.1, 100.0]));
            assert_eq!(
                columns(&labelled(row(&depth), options).twin()),
                [1.0, 1.0, 2.0],
                "{kind:?}"
            );
        }
    }
}

#[test]
fn a_step_is_found_from_any_distance_and_in_orthographic_depth() {
    for distance in [0.3, 30.0, 100.0] {
        let depth = [1.0, 1.0, 1.0, 0.995, 1.0, 1.0].map(|share| share * distance);
        let perspective = KINDS.map(|kind| (kind, depth.map(|z| encode(kind, [0.1, 1000.0], z))));
        let orthographic = [
            (DepthKind::Standard, depth.map(|z| z / 1000.0)),
            (DepthKind::Reversed, depth.map(|z| 1.0 - z / 1000.0)),
        ];
        for (kind, depth) in perspective.into_iter().chain(orthographic) {
            let outputs = labelled(row(&depth), Options::new(kind)).twin();
            assert_eq!(columns(&outputs), [0.0, 1.0, 3.0, 3.0, 3.0, 5.0], "{kind:?} at {distance}");
        }
    }
}

#[test]
fn a_grazing_floor_is_not_dilated_and_does_not_eat_the_foot_of_a_box() {
    let is_box = |x, y| (8..14).contains(&x) && (6..=20).contains(&y);
    for kind in KINDS {
        // The floor is 4% to 10% nearer with each row. The box meets it between rows 20 and 21.
        let distance = |x, y| 60.0 / (10.0 + if is_box(x, y) { 20.4 } else { y as f32 });
        let depth = Grid::from_fn([22, 30], |x, y| encode(kind, [0.1, 1000.0], distance(x, y)));
        let offsets = labelled(depth, Options::new(kind)).twin().offset.unwrap();
        for (x, y) in
            (1..30).flat_map(|y| (0..22).map(move |x| (x, y))).filter(|&(_, y)| y != 19 && y != 20)
        {
            let is_ring = (7..15).contains(&x) && (5..=20).contains(&y) && !is_box(x, y);
            assert_eq!(offsets.at(x, y) != [0, 0], is_ring, "{kind:?} at ({x}, {y})");
        }
        assert!((8..14).all(|x| offsets.at(x, 20) == [0, 0]), "{kind:?}");
    }
}

#[test]
fn every_kind_of_depth_gives_the_same_sources_under_a_threshold() {
    // Walls that face the camera, whose depth differs by rounding alone, on a floor under the sky.
    let distance = Grid::from_fn([320, 180], |x, y| {
        let rounding = 1.0 + ((x * 7 + y * 13) % 5) as f32 * 1e-7;
        let floor = if y > 100 { 450.0 / (y - 90) as f32 } else { SKY };
        let is_wall = x % 50 < 30 && (30 + x / 50 * 9..130).contains(&y);
        let is_wire = y == 20 + x / 9;
        rounding
            * floor.min(if is_wire {
                6.0
            } else if is_wall {
                9.0 + (x / 50) as f32
            } else {
                SKY
            })
    });
    let sources = |kind, far| {
        let depth =
            Grid::from_fn(distance.size, |x, y| encode(kind, [0.1, far], distance.at(x, y)));
        let mut options = Options::new(kind);
        options.threshold = 0.1;
        labelled(depth, options).twin().offset.unwrap().data
    };
    let linear = sources(DepthKind::Linear, 1000.0);
    assert!(linear.iter().filter(|&&offset| offset != [0, 0]).count() > 1500);
    for kind in [DepthKind::Standard, DepthKind::Reversed] {
        for far in [1000.0, f64::INFINITY] {
            let differing = sources(kind, far).iter().zip(&linear).filter(|(a, b)| a != b).count();
            assert!(differing * 1000 <= linear.len(), "{kind:?} to {far}: {differing} differ");
        }
    }
}

#[test]
fn invalid_depth_neither_gives_nor_takes() {
    let everywhere = [f32::NAN, -f32::NAN, f32::NEG_INFINITY, -0.25];
    for (kind, [near, far], own) in [
        (DepthKind::Standard, [0.2, 0.9], [1.5, SKY]),
        (DepthKind::Reversed, [0.8, 0.1], [1.5, SKY]),
        (DepthKind::Linear, [2.0, 9.0], [0.0, -0.0]),
    ] {
        for invalid in everywhere.into_iter().chain(own) {
            let outputs = labelled(row(&[far, invalid, near, far]), Options::new(kind)).twin();
            assert_eq!(columns(&outputs), [0.0, 1.0, 2.0, 2.0], "{kind:?} {invalid}");
        }
    }
}

#[test]
fn infinite_linear_depth_is_sky() {
    let outputs =
        labelled(row(&[SKY, 1e10, SKY, 5e8, SKY]), Options::new(DepthKind::Linear)).twin();
    assert_eq!(columns(&outputs), [0.0, 1.0, 3.0, 3.0, 3.0]);
}

#[test]
fn unknown_motion_yields_to_the_next_nearest() {
    for bad in [1_666_666_752.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut case = labelled(row(&[9.0, 1.0, 9.0, 4.0]), Options::new(DepthKind::Linear));
        case.motion.set(1, 0, [1.0, bad]);
        assert_eq!(columns(&case.twin()), [0.0, 1.0, 3.0, 3.0]);
    }
}

#[test]
fn each_rule_breaks_ties_in_its_own_order() {
    let pit = Grid::from_fn([5, 5], |x, y| if [x, y] == [2, 2] { 0.1 } else { 0.5 });
    for (rule, offset) in [
        (Rule::Default, [0, -1]),
        (Rule::D4r, [-1, -1]),
        (Rule::Fsr2, [1, 0]),
        (Rule::Bevy, [-2, 2]),
    ] {
        let outputs = labelled(pit.clone(), Options::preset(rule, DepthKind::Reversed)).twin();
        assert_eq!(outputs.offset.unwrap().at(2, 2), offset, "{rule:?}");
    }
}

#[test]
fn thin_sky_fill_takes_poles_and_leaves_walls() {
    let depth =
        Grid::from_fn([30, 6], |x, _| if (0..4).contains(&x) || x == 14 { 0.5 } else { 0.0 });
    let mut case = labelled(depth, Options::preset(Rule::D4r, DepthKind::Reversed));
    let sources =
        |case: &Case<[f32; 2]>| [4, 5, 6, 8, 22, 23].map(|x| case.twin().motion.at(x, 3)[0]);
    assert_eq!(sources(&case), [3.0, 3.0, 3.0, 3.0, 14.0, 23.0]);
    case.options.sky_fill = SkyFill::Thin;
    assert_eq!(sources(&case), [3.0, 5.0, 14.0, 14.0, 14.0, 23.0]);
}

#[test]
fn d4r_copies_pitch_padding_and_never_takes_from_it() {
    let mut case = labelled(row(&[0.0, 0.5]), Options::preset(Rule::D4r, DepthKind::Reversed));
    case.motion = Grid { size: [2, 1], stride: 3, data: (0..6).map(|i| [i as f32, 0.0]).collect() };
    case.blank.motion = Grid::unwritten([2, 1], 3, 6);
    assert_eq!(columns(&case.twin()), [1.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn nothing_outside_the_viewport_is_read_or_written() {
    let mut case = labelled(row(&[1.0, 9.0, 9.0, 4.0, 9.0]), Options::new(DepthKind::Linear));
    case.options.viewport = Some(Rect { x: 1, y: 0, width: 3, height: 1 });
    let untouched = case.blank.motion.data[0][0];
    assert_eq!(columns(&case.twin()), [untouched, 1.0, 3.0, 3.0, untouched]);
}

#[test]
fn upscaled_motion_keeps_its_detail_away_from_edges() {
    let mut options = Options::new(DepthKind::Linear);
    // Depth pixel 2 was sampled in display pixel 4, or with the other jitter in 5.
    for (jitter, expected) in [
        (-0.2, [0, 1, 4, 4, 4, 4, 4, 4, 8, 9].map(|x| x as f32)),
        (0.2, [0, 1, 5, 5, 5, 5, 5, 5, 8, 9].map(|x| x as f32)),
    ] {
        options.upscale_jitter = Some([jitter, 0.0]);
        let motion = Grid::from_fn([10, 1], |x, _| [x as f32, 0.0]);
        let case = Case::plain(row(&[9.0, 9.0, 2.0, 9.0, 9.0]), motion, options.clone());
        assert_eq!(columns(&case.twin()), expected);
    }
}
