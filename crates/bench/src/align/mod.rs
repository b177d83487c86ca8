//! The strip search beside wonfy-tools, automatic matching, and whole sequences.

mod frames;
mod sequences;
mod track;

use anyhow::ensure;
use image::RgbaImage;
use twinpass_align::strip::{self, Picture, Search};
use twinpass_align::{Aligner, Error, Feature, Frame, Options, Plane, Stitcher, match_pair};

use crate::harness::{Bench, Sample};

pub(crate) fn run(bench: &Bench) -> anyhow::Result<()> {
    let size @ [width, height] = if bench.args.small { [270, 400] } else { [1080, 2400] };
    let step = height * 5 / 8;
    let page = std::cell::OnceCell::new();
    let cut = |origin, size| {
        if page.get().is_none() {
            page.set(frames::page(bench, width, 3 * height)?).ok();
        }
        anyhow::Ok(frames::cut(page.get().expect("it was just set"), origin, size))
    };

    for (name, feature) in [("edges", Feature::Edges), ("intensity", Feature::Intensity)] {
        for window in [6, 64] {
            let case = format!("align/strip/{name}/{window}-rows");
            if bench.wants(&case) {
                // A blank strip would tie everywhere, so the second frame starts in a line of text.
                let first = cut([0, 0], size)?;
                let has_text = |&y: &u32| {
                    (y..y + 3).all(|y| {
                        (1..width).filter(|&x| first[(x, y)] != first[(x - 1, y)]).count()
                            > width as usize / 8
                    })
                };
                let top = (step..height - window).find(has_text).unwrap_or(step);
                strip_search(bench, &case, &first, &cut([0, top], size)?, window, feature)?;
            }
        }
    }
    let narrower = [width - 40, height];
    let pairs = [
        ("align/match/vertical", size, [0, step], true),
        ("align/match/diagonal", narrower, [40, step], true),
        ("align/match/no-overlap", size, [0, height + 100], false),
    ];
    for (case, size, origin, overlaps) in pairs.into_iter().filter(|(case, ..)| bench.wants(case)) {
        automatic(
            bench,
            case,
            &cut([0, 0], size)?,
            &cut(origin, size)?,
            overlaps.then_some(origin),
        )?;
    }
    track::run(bench, size)?;
    if bench.cpu() && bench.wants("align/push") {
        let frames = [cut([0, 0], size)?, cut([0, step], size)?];
        let sample = bench.time_cpu(|| {
            let mut stitcher = Stitcher::new(&Options::default())?;
            for frame in &frames {
                stitcher.push(Frame::from_plane(plane(frame)?)?)?;
            }
            ensure!(stitcher.finish()?.height() == height + step, "the page has the wrong height");
            Ok(())
        })?;
        bench.report("align/push/two-frames", sample, None);
    }
    sequences::run(bench, size)
}

fn plane(image: &RgbaImage) -> anyhow::Result<Plane<'_, [u8; 4]>> {
    Ok(Plane::new(image.as_chunks().0, image.width(), image.height())?)
}

/// Every anchor and every sideways offset, from colours in memory to the answer.
fn strip_search(
    bench: &Bench,
    case: &str,
    first: &RgbaImage,
    second: &RgbaImage,
    window: u32,
    feature: Feature,
) -> anyhow::Result<()> {
    let (width, height) = first.dimensions();
    let search = Search {
        window,
        anchor_count: height - window + 1,
        offset_start: 1 - width as i32,
        offset_count: 2 * width,
    };
    let (a, b) = (Picture::Rgba(plane(first)?, feature), Picture::Rgba(plane(second)?, feature));
    let twin = strip::search(a, b, search)?;
    let check = |best| {
        ensure!(best == twin, "{case}: {best:?} is not the twin's {twin:?}");
        Ok(())
    };
    let peer =
        wonfy(bench, [first, second], window, feature, twin)?.map(|sample| ("wonfy-tools", sample));
    if bench.cpu() {
        bench.report(case, bench.time_cpu(|| check(strip::search(a, b, search)?))?, peer);
    }
    if let Some(gpu) = bench.gpu() {
        let aligner = Aligner::new(gpu)?;
        bench.report(case, bench.time_host(gpu, || check(aligner.search(a, b, search)?))?, peer);
        let kernels = || {
            Ok(gpu
                .profile(|| check(aligner.search(a, b, search)?))?
                .iter()
                .map(|&(_, time)| time)
                .sum())
        };
        bench.report(case, bench.time_gpu(gpu, crate::harness::Clock::GpuKernel, kernels)?, None);
    }
    Ok(())
}

/// wonfy-tools' search is private, so its smallest public call is timed: a stitch of two frames.
/// The same call without sideways offsets bounds what is not search, and is taken off.
#[cfg(feature = "peer-wonfy")]
fn wonfy(
    bench: &Bench,
    frames: [&RgbaImage; 2],
    window: u32,
    feature: Feature,
    twin: strip::Best,
) -> anyhow::Result<Option<Sample>> {
    use wonfy_tools::tool::stitcher::{CheckDirection, ImageStitcher, MatchMode, Order};

    // Its exhaustive search would take hours on a software driver.
    let is_hardware = |gpu: &&twinpass_align::Gpu| {
        gpu.info().device_type != twinpass_align::wgpu::DeviceType::Cpu
    };
    let Some(gpu) = bench.gpu().filter(is_hardware) else { return Ok(None) };
    let time = |direction| {
        bench.time_gpu(gpu, crate::harness::Clock::GpuHost, || {
            let mode = if feature == Feature::Edges { MatchMode::Edges } else { MatchMode::Normal };
            let images = frames.map(RgbaImage::clone).into();
            let stitcher = ImageStitcher::new(
                images,
                Order::Ordered,
                direction,
                window as usize,
                mode,
                0,
                None,
            );
            let start = std::time::Instant::now();
            let (_, places) = stitcher.stitch_blocking()?;
            let time = start.elapsed();
            ensure!(
                places[0].y.abs_diff(twin.anchor as i32) <= 1,
                "wonfy-tools found {places:?}, not {twin:?}"
            );
            Ok(time)
        })
    };
    let (sideways, vertical) = (time(CheckDirection::Sideways)?, time(CheckDirection::Vertical)?);
    Ok(Some(Sample { median: sideways.median.saturating_sub(vertical.median), ..sideways }))
}

#[cfg(not(feature = "peer-wonfy"))]
fn wonfy(
    _: &Bench,
    _: [&RgbaImage; 2],
    _: u32,
    _: Feature,
    _: strip::Best,
) -> anyhow::Result<Option<Sample>> {
    Ok(None)
}

fn automatic(
    bench: &Bench,
    case: &str,
    first: &RgbaImage,
    second: &RgbaImage,
    truth: Option<[u32; 2]>,
) -> anyhow::Result<()> {
    let (a, b, options) = (plane(first)?, plane(second)?, Options::default());
    let check = |result: Result<twinpass_align::Match, Error>| {
        let found = match result {
            Err(Error::NoOverlap { .. } | Error::BlankOverlap { .. }) => None,
            other => Some(other.map(|found| [found.x as u32, found.y as u32])?),
        };
        ensure!(found == truth, "{case}: found {found:?}, not {truth:?}");
        Ok(())
    };
    if bench.cpu() {
        bench.report(case, bench.time_cpu(|| check(match_pair(a, b, &options)))?, None);
    }
    if let Some(gpu) = bench.gpu() {
        let aligner = Aligner::new(gpu)?;
        bench.report(
            case,
            bench.time_host(gpu, || check(aligner.match_pair(a, b, &options)))?,
            None,
        );
    }
    Ok(())
}
