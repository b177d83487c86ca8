//! The demo: a 1080p frame of a ball behind a wire fence, and a close look at one part of it.

use twinpass_dilate::files::{Frame, Grid, Wanted};
use twinpass_dilate::{DepthKind, Options};

use super::preview;
use crate::backend::Gpu;
use crate::demo::{Report, timed};
use crate::output::Output;

const SIZE: [u32; 2] = [1920, 1080];

/// The part that is shown, and how much it is enlarged so that a pixel's growth can be seen.
const DETAIL_CORNER: [u32; 2] = [900, 490];
const DETAIL_SIZE: [u32; 2] = [140, 100];
const ZOOM: u32 = 4;

pub(crate) fn demo(gpu: Option<&Gpu>, output: &Output) -> anyhow::Result<Report> {
    let pixels = (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| surface(x as f32, y as f32)));
    let (depth, motion) = pixels.unzip();
    let frame = Frame::new(Grid { size: SIZE, values: depth }, Grid { size: SIZE, values: motion });
    let (options, wanted) = (Options::new(DepthKind::Linear), Wanted::default());
    let (dilated, time) = match gpu {
        #[cfg(feature = "gpu")]
        Some(gpu) => {
            let dilator = twinpass_dilate::Dilator::new(gpu)?;
            timed(|| Ok(twinpass_gpu_core::block_on(frame.dilate_on(&dilator, &options, wanted))?))?
        }
        _ => timed(|| Ok(frame.dilate(&options, wanted)?))?,
    };
    preview::write(output, [&detail(&frame.motion), &detail(&dilated.motion)], [1.0; 2])?;
    Ok(Report { work: format!("{}x{} motion vectors", SIZE[0], SIZE[1]), time })
}

/// The distance and motion of what a pixel sees.
fn surface(x: f32, y: f32) -> (f32, [f32; 2]) {
    let [from_ball_x, from_ball_y] = [x - 985.0, y - 535.0];
    let is_wire = (x + 0.4 * y).rem_euclid(45.0) < 0.9 || (y - 0.15 * x).rem_euclid(38.0) < 0.7;
    if is_wire {
        (3.0, [-5.0, -1.5])
    } else if from_ball_x.hypot(from_ball_y) < 32.0 {
        (8.0, [4.0 - 0.06 * from_ball_y, 0.06 * from_ball_x])
    } else if y > 555.0 {
        (1000.0 / (y - 530.0), [-0.01 * (y - 500.0), 1.0])
    } else {
        (f32::INFINITY, [0.0, -0.5])
    }
}

fn detail(flow: &Grid<[f32; 2]>) -> Grid<[f32; 2]> {
    let size = DETAIL_SIZE.map(|side| side * ZOOM);
    let source = |x, y| (DETAIL_CORNER[1] + y / ZOOM) * SIZE[0] + DETAIL_CORNER[0] + x / ZOOM;
    let pixels =
        (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| flow.values[source(x, y) as usize]));
    Grid { size, values: pixels.collect() }
}
