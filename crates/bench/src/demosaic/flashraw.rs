//! FlashRaw, from decoded samples to 8-bit sRGB with the same levels, balance and matrix.
//!
//! Its AHD and edge-aware methods are timed on the CPU only: the last published GPU backend, 0.1.1,
//! has bilinear interpolation alone.

use std::sync::Arc;

use anyhow::Result;
use flashraw::low_level::core::{PixelData, RawImage};
use flashraw::process::{DevelopParams, develop_rgba8};
use flashraw::{Demosaic, NoiseReduction};
use flashraw_gpu::{DevelopOutput, DevelopSpec, GpuContext, GpuFrame, GpuOp};
use twinpass_demosaic::{Cfa, Method};
use twinpass_gpu_core::Gpu;

use super::Beside;
use super::frame::{BLACK, Frame, MATRIX, WHITE, WHITE_BALANCE};
use crate::harness::{Bench, Sample};

const BALANCE: [f32; 4] = [WHITE_BALANCE[0], WHITE_BALANCE[1], WHITE_BALANCE[2], WHITE_BALANCE[1]];

/// The frame's description, in the types of either release.
macro_rules! frame_info {
    ($release:ident, $frame:expr) => {{
        let ([width, height], cfa) = ($frame.size, $frame.cfa);
        let (layout, period) = if cfa == Cfa::RGGB {
            ($release::SensorLayout::Bayer, 2_u32)
        } else {
            ($release::SensorLayout::XTrans, 6)
        };
        let letter = |i| ['R', 'G', 'B'][cfa.colour(i % period, i / period)];
        let letters: String = (0..period * period).map(letter).collect();
        let mut info = $release::FrameInfo::new(width, height, 14);
        (info.cfa, info.layout) = ($release::CfaPattern::parse(&letters), layout);
        info.black_level = $release::BlackLevel::uniform(BLACK.into());
        info.white_level = $release::WhiteLevel::uniform(WHITE.into());
        info
    }};
}

/// The same method on the CPU, with its smoothing off as ours is, if FlashRaw has it.
pub(super) fn cpu(bench: &Bench, frame: &Frame, method: Method) -> Result<Beside> {
    let (name, demosaic) = match method {
        Method::Bilinear => ("FlashRaw 0.3.1 bilinear", Demosaic::Bilinear),
        Method::Ahd => ("FlashRaw 0.3.1 AHD", Demosaic::Ahd),
        Method::EdgeAware => ("FlashRaw 0.3.1 edge-aware", Demosaic::EdgeAware),
        _ => return Ok(None),
    };
    let ([width, height], info) = (frame.size, frame_info!(flashraw, frame));
    let data = PixelData::U16(frame.samples.clone());
    let image = RawImage { width, height, cpp: 1, data, float_max: None };
    let params = DevelopParams {
        wb: BALANCE,
        dm_wb: BALANCE,
        cam_to_rgb: MATRIX,
        noise: NoiseReduction::Off,
        ..DevelopParams::new(&info, demosaic, info.crop)
    };
    let sample =
        bench.time_cpu(|| Ok(develop_rgba8(&image, &info, (0, 0), &params, true).map(drop)?))?;
    Ok(Some((name, sample)))
}

/// Host to host on our device. Its better methods move the same bytes and compute more.
pub(super) fn gpu_bilinear(
    bench: &Bench,
    gpu: &Gpu,
    frame: &Frame,
) -> Result<(&'static str, Sample)> {
    let (device, queue) = (gpu.device().clone(), gpu.queue().clone());
    let context = Arc::new(GpuContext::from_device(device, queue, gpu.info()));
    let info = frame_info!(flashraw_gpu_core, frame);
    let input = GpuFrame::from_u16(&frame.samples, frame.size[0], frame.size[1], 1);
    let develop = GpuOp::Develop(DevelopSpec {
        crop: info.crop,
        half_size: false,
        wb: BALANCE,
        cam_to_rgb: MATRIX,
        orientation: info.orientation,
        output: DevelopOutput::Rgba8,
        levels: None,
        curve: None,
    });
    let run = || context.run_blocking(&input, &info, &develop);
    Ok((
        "FlashRaw 0.1.1 bilinear",
        bench.time_host(gpu, || Ok(run()?.image.download().map(drop)?))?,
    ))
}
