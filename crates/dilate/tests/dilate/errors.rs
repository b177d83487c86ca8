//! Bad sizes and options, which are checked in one place for the twin and the GPU.

use twinpass_dilate::{Camera, DepthKind, Options, Rect, Rule};

use crate::cases::{Case, Grid};
use crate::rules::labelled;

#[track_caller]
fn refuses(change: impl FnOnce(&mut Case<[f32; 2]>), message: &str) {
    let mut case = labelled(Grid::from_fn([20, 10], |_, _| 0.5), Options::new(DepthKind::Reversed));
    change(&mut case);
    let error = case.try_twin().expect_err(message).to_string();
    assert!(error.contains(message), "{error}");
}

fn blank<T: bytemuck::Pod>(size: [u32; 2]) -> Grid<T> {
    Grid::from_fn(size, |_, _| T::zeroed())
}

#[test]
fn sizes_must_agree() {
    refuses(|case| case.depth = blank([10, 5]), "motion is 20x10 but depth is 10x5");
    refuses(|case| case.blank.motion = blank([20, 11]), "the output is 20x11 but motion is 20x10");
    refuses(|case| case.blank.offset = Some(blank([2, 1])), "the offset output is 2x1");
    refuses(
        |case| (case.previous, case.options.disocclusion_threshold) = (blank([2, 1]), 0.1),
        "the previous depth is 2x1 but depth is 20x10",
    );
    refuses(
        |case| case.blank.tile_max = Some(blank([1, 1])),
        "2x1 pixels at (0, 0) do not fit in the tile",
    );
    refuses(
        |case| (case.depth, case.options.upscale_jitter) = (blank([21, 5]), Some([0.0; 2])),
        "motion is 20x10 but depth is 21x5",
    );
    refuses(|case| case.motion = blank([0, 10]), "motion is 0x10, but each side");
    refuses(|case| case.motion = blank([32_769, 1]), "from 1 to 32768");
    let beyond = Rect { x: u32::MAX, y: 0, width: 2, height: 2 };
    refuses(|case| case.options.viewport = Some(beyond), "do not fit in motion, which is 20x10");
}

#[test]
fn options_must_be_in_range() {
    refuses(|case| case.options.radius = 9, "the radius is 9, but must be at most 8");
    refuses(|case| case.options.threshold = -0.1, "the threshold is -0.1");
    refuses(
        |case| case.options.disocclusion_threshold = f32::NAN,
        "the disocclusion threshold is NaN",
    );
    refuses(|case| case.options.tile_size = 0, "the tile size is 0");
    refuses(|case| case.options.sky_depth = Some(2.0), "the sky depth is 2");
    refuses(|case| case.options.clip_planes = Some([1.0, 1.0]), "the far plane is 1");
    refuses(|case| case.options.upscale_jitter = Some([0.0, f32::NAN]), "the jitter is NaN");
    refuses(
        |case| case.options = Options::preset(Rule::D4r, DepthKind::Linear),
        "not for linear depth",
    );

    let orthographic =
        std::array::from_fn(|column| std::array::from_fn(|row| f32::from(row == column)));
    let camera = Camera { current: orthographic, previous: orthographic };
    refuses(
        |case| case.options.sky_camera = Some(camera),
        "the current camera matrix is not a perspective",
    );
}
