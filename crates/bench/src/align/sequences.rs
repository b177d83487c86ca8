//! Many frames of one long page, in order and shuffled.

use anyhow::ensure;
use rayon::prelude::*;
use twinpass_align::{Error, Frame, Options, Page, Stitcher, stitch_unordered};

use super::frames::prose;
use crate::harness::Bench;

pub(super) fn run(bench: &Bench, [width, height]: [u32; 2]) -> anyhow::Result<()> {
    if !bench.cpu() || !bench.wants("align/sequence") {
        return Ok(());
    }
    let (count, step) = (if bench.args.small { 20 } else { 200 }, height / 2);
    let rows = (count as u32 - 1) * step + height;
    let grey: Vec<u8> = (0..rows)
        .into_par_iter()
        .flat_map_iter(|y| (0..width).map(move |x| prose(x, y)[0]))
        .collect();
    // Widening grey to RGBA stands in for decoding, which costs ten times as much.
    let load = |rank: usize| {
        let pixels = &grey[rank * (step * width) as usize..][..(width * height) as usize];
        Frame::new(pixels.iter().map(|&v| [v, v, v, 255]).collect(), width, height)
    };
    let check = |page: Page, rank: &dyn Fn(usize) -> usize| {
        let tops = page.placements().map(|placement| placement.y as usize);
        ensure!(tops.eq((0..count).map(|i| rank(i) * step as usize)), "a frame is misplaced");
        Ok(())
    };
    let options = Options::default();
    let ordered = bench.time_cpu(|| {
        let mut stitcher = Stitcher::new(&options)?;
        for ranks in (0..count).collect::<Vec<_>>().chunks(rayon::current_num_threads()) {
            stitcher
                .push_all(ranks.par_iter().map(|&rank| load(rank)).collect::<Result<_, _>>()?)?;
        }
        check(stitcher.finish()?, &|i| i)
    })?;
    bench.report(&format!("align/sequence/{count}-ordered"), ordered, None);
    // 77 shares no factor with either count, so this is a permutation.
    let rank = |i: usize| i * 77 % count;
    let unordered = bench.time_cpu(|| {
        check(stitch_unordered::<u8, Error>(count, |i| load(rank(i)), &options)?, &rank)
    })?;
    bench.report(
        &format!("align/sequence/{count}-unordered"),
        unordered,
        Some(("ordered", ordered)),
    );
    Ok(())
}
