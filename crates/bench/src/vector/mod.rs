//! `vector`, beside vello, vello_gpu and vello_cpu.
//!
//! A case is `vector/SCENE/SETTING`. The real scenes need `--data`, and a file there named for a stress scene, such as
//! `map.svg` or `map-load4.svg`, takes the place of the generated one. `page` needs a `font.ttf` there.

mod clip_stack;
mod compare;
mod drawing;
mod filters;
mod primitives;
mod stages;
mod stress;
#[cfg(feature = "peer-vello")]
mod vello;
#[cfg(feature = "peer-vello")]
mod vello_gpu;

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use twinpass_gpu_core::{Gpu, PlaneMut, block_on, wgpu};
use twinpass_vector::peniko::FontData;
use twinpass_vector::{Alpha, Frame, Options, Renderer, Scene, Status};

use self::drawing::Drawing;
use crate::harness::{Bench, Sample};

const WAKING_TIME: Duration = Duration::from_millis(400);

const REAL_SCENES: [&str; 5] = ["tiger", "asia", "bamboo", "violin", "page"];

/// A name, a picture size, a load, and whether supersampling is off. Only the stress scenes have loads above 1.
const SETTINGS: [(&str, [u32; 2], u32, bool); 5] = [
    ("1080p", [1920, 1080], 1, false),
    ("4k", [3840, 2160], 1, false),
    ("area", [1920, 1080], 1, true),
    ("load4", [1920, 1080], 4, false),
    ("load10", [1920, 1080], 10, false),
];

pub(crate) fn run(bench: &Bench) -> anyhow::Result<()> {
    clip_stack::run(bench)?;
    filters::run(bench)?;
    primitives::run(bench)?;
    let mut suite = Suite {
        bench,
        faults: Vec::new(),
        #[cfg(feature = "peer-vello")]
        vello: None,
    };
    let scenes = REAL_SCENES
        .map(|name| (name, None))
        .into_iter()
        .chain(stress::SCENES.map(|(name, maker)| (name, Some(maker))));
    for (setting, size, load, area_only) in SETTINGS {
        for (name, maker) in scenes.clone() {
            let case = format!("vector/{name}/{setting}");
            if !bench.wants(&case) {
                continue;
            }
            let (size, share) =
                if bench.args.small { (size.map(|side| side / 4), 0.02) } else { (size, 1.0) };
            let stem = if load == 1 { name.to_owned() } else { format!("{name}-{setting}") };
            let file = ["svg", "svgz"]
                .iter()
                .find_map(|extension| bench.data(&format!("{stem}.{extension}")));
            let mut drawing = match (file, maker) {
                (Some(file), _) => Drawing::from_svg(&std::fs::read(&file)?)
                    .with_context(|| file.display().to_string())?,
                (None, Some(maker)) => stress::make(maker, f64::from(load) * share),
                (None, None) => match bench.data("font.ttf") {
                    Some(file) if name == "page" && load == 1 => {
                        let font = FontData::new(std::fs::read(file)?.into(), 0);
                        let face = skrifa::FontRef::new(font.data.data())?;
                        stress::make(|sketch, load| stress::page(sketch, load, &font, &face), share)
                    }
                    _ => continue,
                },
            };
            drawing.area_only = area_only;
            // Under load and without supersampling, the point is how our own time changes.
            let timed_peers = load == 1 && !area_only;
            suite
                .case(&Case { name: &case, drawing: &drawing, size, load, timed_peers })
                .context(case.clone())?;
        }
    }
    ensure!(suite.faults.is_empty(), "wrong pictures:\n{}", suite.faults.join("\n"));
    Ok(())
}

struct Suite<'a> {
    bench: &'a Bench,
    /// Wrong pictures are reported at the end, so that one does not cost the other rows.
    faults: Vec<String>,
    #[cfg(feature = "peer-vello")]
    vello: Option<vello::Vello>,
}

struct Case<'a> {
    name: &'a str,
    drawing: &'a Drawing,
    size: [u32; 2],
    load: u32,
    #[cfg_attr(not(feature = "peer-vello"), allow(dead_code))]
    timed_peers: bool,
}

type Picture = Vec<[u8; 4]>;

impl Suite<'_> {
    fn case(&mut self, case: &Case<'_>) -> anyhow::Result<()> {
        let (bench, [width, height], fit) = (self.bench, case.size, case.drawing.fit(case.size));
        let mut options = Options::default();
        options.alpha = Alpha::Premultiplied;
        let (mut scene, mut twin) = (Scene::new(), vec![[0; 4]; width as usize * height as usize]);
        let mut draw = || {
            case.drawing.record(&mut scene, fit)?;
            Ok(twinpass_vector::render(&scene, PlaneMut::new(&mut twin, width, height)?, &options)?)
        };
        let ours = if bench.cpu() { Some(bench.time_cpu(draw)?) } else { draw().map(|()| None)? };
        let (theirs, independent) = self.cpu_peer(case, &twin)?;
        if let Some(ours) = ours {
            bench.report(case.name, ours, theirs.map(|sample| ("vello_cpu", sample)));
        }
        self.check(case, "the twin against vello_cpu", &twin, independent.as_ref());

        let Some(gpu) = bench.gpu() else { return Ok(()) };
        let (renderer, target) = (Renderer::new(gpu)?, texture(gpu, case.size));
        // Like vello's, a frame is recorded, submitted and waited for, and nothing is read back.
        let show = |record: &dyn Fn(
            &mut wgpu::CommandEncoder,
        ) -> Result<Frame, twinpass_vector::Error>| {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            let frame = record(&mut encoder)?;
            tracing::info_span!("submit").in_scope(|| gpu.queue().submit([encoder.finish()]));
            wait(gpu).map(|()| frame)
        };
        let live = |scene: &Scene| {
            show(&|encoder| renderer.encode_scene(encoder, scene, &target, &options))
        };
        // Past its stated load a scene may pass the device's limits, and then has two frames to settle.
        let frames = if case.load == 1 { 1 } else { 3 };
        let mut status = Status::Redraw;
        for _ in 0..frames {
            status = live(&scene)?.status()?;
        }
        self.faults.extend(
            (status != Status::Complete)
                .then(|| format!("{}: frame {frames} is not whole", case.name)),
        );
        let picture = download(gpu, &target)?;
        self.check(case, "the GPU against the twin", &picture, Some(&twin));
        self.check(case, "the GPU against vello_cpu", &picture, independent.as_ref());

        let prepared = renderer.prepare(&scene)?;
        let again =
            || show(&|encoder| renderer.encode(encoder, &prepared, &target, &options)).map(drop);
        let drawn = time_awake(bench, gpu, again)?;
        self.check(case, "the prepared scene", &download(gpu, &target)?, Some(&twin));
        drop(prepared);
        let from_paths = time_awake(bench, gpu, || {
            case.drawing.record_serially(&mut scene, fit)?;
            live(&scene).map(drop)
        })?;
        let with_preparation = bench.time_host(gpu, || {
            case.drawing.record_serially(&mut scene, fit)?;
            Ok(renderer.draw(&renderer.prepare(&scene)?, &target, &options)?)
        })?;
        let theirs = self.gpu_peer(case, gpu)?;
        for (row, ours, theirs_at) in [
            ("prepared", drawn, 0),
            ("from paths", from_paths, 1),
            ("prepare and draw", with_preparation, 1),
        ] {
            let beside = theirs.map(|(name, samples)| (name, samples[theirs_at]));
            bench.report(&format!("{}, {row}", case.name), ours, beside);
        }
        #[cfg(feature = "peer-vello")]
        if let Some(theirs) = self.strips_peer(case, gpu)? {
            let row = format!("{}, from paths", case.name);
            bench.report(&row, from_paths, Some(("vello_gpu", theirs)));
        }
        if bench.args.stages {
            stages::report(bench, gpu, case.name, || {
                tracing::info_span!("record")
                    .in_scope(|| case.drawing.record_serially(&mut scene, fit))?;
                live(&scene).map(drop)
            })?;
        }
        Ok(())
    }

    fn check(&mut self, case: &Case<'_>, what: &str, got: &Picture, want: Option<&Picture>) {
        let fault = want.and_then(|want| compare::difference(got, want, case.size));
        self.faults.extend(fault.map(|fault| format!("{}: {what}: {fault}", case.name)));
    }
}

/// vello's name for a row, and its times for a recorded scene and with the recording.
type GpuPeer = Option<(&'static str, [Sample; 2])>;

#[cfg(feature = "peer-vello")]
impl Suite<'_> {
    /// vello_cpu's time, and a picture to hold ours to: its own, or where that differs from the
    /// twin's, its supersampled one.
    fn cpu_peer(
        &self,
        case: &Case<'_>,
        twin: &Picture,
    ) -> anyhow::Result<(Option<Sample>, Option<Picture>)> {
        let (sample, picture) = vello::on_cpu(
            self.bench,
            case.drawing,
            case.size,
            case.timed_peers && self.bench.cpu(),
        )?;
        let agrees = compare::difference(twin, &picture, case.size).is_none();
        Ok((
            sample,
            Some(if agrees { picture } else { vello::supersampled(case.drawing, case.size)? }),
        ))
    }

    fn gpu_peer(&mut self, case: &Case<'_>, gpu: &Gpu) -> anyhow::Result<GpuPeer> {
        if !case.timed_peers {
            return Ok(None);
        }
        let peer = match &mut self.vello {
            Some(peer) => peer,
            empty => empty.insert(vello::Vello::new(gpu)?),
        };
        let (target, fit) = (texture(gpu, case.size), case.drawing.fit(case.size));
        let view = target.create_view(&Default::default());
        peer.record(case.drawing, fit);
        let drawn = time_awake(self.bench, gpu, || peer.draw(&view))?;
        let whole = time_awake(self.bench, gpu, || {
            peer.record(case.drawing, fit);
            peer.draw(&view)
        })?;
        // When its fixed buffers overflow, vello draws nothing and reports success.
        let blank = download(gpu, &target)?.iter().all(|pixel| *pixel == [0; 4]);
        Ok(Some((if blank { "vello's blank frame" } else { "vello" }, [drawn, whole])))
    }

    /// vello_gpu's time from paths. It has no prepared form.
    fn strips_peer(&self, case: &Case<'_>, gpu: &Gpu) -> anyhow::Result<Option<Sample>> {
        if !case.timed_peers || !vello_gpu::VelloGpu::takes(case.drawing) {
            return Ok(None);
        }
        let (target, fit) = (texture(gpu, case.size), case.drawing.fit(case.size));
        let view = target.create_view(&Default::default());
        let mut peer = vello_gpu::VelloGpu::new(gpu, &target);
        let sample = self.bench.time_host(gpu, || {
            peer.record(case.drawing, fit)?;
            peer.draw(&view)
        })?;
        let drew = download(gpu, &target)?.iter().any(|pixel| *pixel != [0; 4]);
        ensure!(drew, "vello_gpu drew nothing");
        Ok(Some(sample))
    }
}

#[cfg(not(feature = "peer-vello"))]
impl Suite<'_> {
    fn cpu_peer(
        &self,
        _: &Case<'_>,
        _: &Picture,
    ) -> anyhow::Result<(Option<Sample>, Option<Picture>)> {
        Ok((None, None))
    }

    fn gpu_peer(&mut self, _: &Case<'_>, _: &Gpu) -> anyhow::Result<GpuPeer> {
        Ok(None)
    }
}

/// Times `draw` after repeating it for a while. During the CPU rows a GPU drops to its idle clock,
/// at which a frame takes two to five times as long.
fn time_awake(
    bench: &Bench,
    gpu: &Gpu,
    mut draw: impl FnMut() -> anyhow::Result<()>,
) -> anyhow::Result<Sample> {
    let start = Instant::now();
    while !bench.args.small && start.elapsed() < WAKING_TIME {
        draw()?;
    }
    bench.time_host(gpu, draw)
}

/// Waits for the device by polling, as twinpass's own calls do at first. Waking from a sleep adds about 0.2 ms.
fn wait(gpu: &Gpu) -> anyhow::Result<()> {
    let _span = tracing::info_span!("wait").entered();
    let patience = (gpu.info().device_type != wgpu::DeviceType::Cpu).then_some(Duration::ZERO);
    let wait = wgpu::PollType::Wait { submission_index: None, timeout: patience };
    while let Err(error) = gpu.device().poll(wait.clone()) {
        ensure!(matches!(error, wgpu::PollError::Timeout), error);
    }
    Ok(())
}

fn texture(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::STORAGE_BINDING
            | wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

fn download(gpu: &Gpu, texture: &wgpu::Texture) -> anyhow::Result<Picture> {
    let mut job = gpu.job();
    let download = job.download_texture(texture)?;
    job.submit()?;
    Ok(block_on(download.to_vec())?)
}
