//! Draws an HTML page through Blitz on both backends and on vello_cpu: `page PAGE.html FOLDER`.

mod bridge;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use anyrender::ImageRenderer;
use anyrender_vello_cpu::VelloCpuImageRenderer;
use blitz_dom::{BaseDocument, DocumentConfig};
use blitz_html::HtmlDocument;
use blitz_traits::net::{NetHandler, NetProvider, Request};
use blitz_traits::shell::{ColorScheme, Viewport};
use twinpass_anyrender::{CpuImageRenderer, GpuImageRenderer};
use twinpass_anyrender_demos::save;

use self::bridge::Bridge;

const WIDTH: u32 = 1024;
const HEIGHT: u32 = 720;

/// Loads `data:` links, and nothing from a network.
struct DataLinks;

impl NetProvider for DataLinks {
    fn fetch(&self, _: usize, request: Request, handler: Box<dyn NetHandler>) {
        let link = data_url::DataUrl::process(request.url.as_str());
        if let Some((bytes, _)) = link.ok().and_then(|link| link.decode_to_vec().ok()) {
            handler.bytes(request.url.to_string(), bytes.into());
        }
    }
}

fn paint(scene: &mut impl anyrender_0_14::PaintScene, page: &mut BaseDocument) {
    blitz_paint::paint_scene(scene, page, 1.0, WIDTH, HEIGHT, 0, 0);
}

/// Prints how far two pictures are apart, by each pixel's worst channel.
fn compare(names: &str, first: &[u8], second: &[u8]) {
    let worst = |(a, b): (&[u8], &[u8])| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max();
    let mut levels: Vec<u8> = first.chunks(4).zip(second.chunks(4)).filter_map(worst).collect();
    levels.sort_unstable();
    let mean = levels.iter().copied().map(f64::from).sum::<f64>() / levels.len() as f64;
    let [most, all] = [0.99, 1.0].map(|share| levels[((levels.len() - 1) as f64 * share) as usize]);
    println!("{names}: {mean:.2} levels on average, 99% within {most}, all within {all}");
}

fn main() -> anyhow::Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let (input, folder) = paths.next().zip(paths.next()).context("usage: page PAGE.html FOLDER")?;
    let config = DocumentConfig {
        viewport: Some(Viewport::new(WIDTH, HEIGHT, 1.0, ColorScheme::Light)),
        net_provider: Some(Arc::new(DataLinks)),
        ..DocumentConfig::default()
    };
    let mut page = HtmlDocument::from_html(&std::fs::read_to_string(input)?, config);
    // The first pass asks for the images that style sheets name, and the second has them.
    (0..2).for_each(|_| page.resolve(0.0));

    let (mut on_cpu, mut on_gpu) = (Vec::new(), Vec::new());
    let (mut cpu, mut gpu) =
        (CpuImageRenderer::new(WIDTH, HEIGHT), GpuImageRenderer::new(WIDTH, HEIGHT));
    cpu.render_to_vec(|scene| paint(&mut Bridge(scene), &mut page), &mut on_cpu);
    gpu.render_to_vec(|scene| paint(&mut Bridge(scene), &mut page), &mut on_gpu);
    cpu.take_error().or(gpu.take_error()).map_or(Ok(()), Err)?;
    let on_vello = anyrender_0_14::render_to_buffer::<VelloCpuImageRenderer, _>(
        |scene| paint(scene, &mut page),
        WIDTH,
        HEIGHT,
    );

    compare("CPU and GPU", &on_cpu, &on_gpu);
    compare("CPU and vello_cpu", &on_cpu, &on_vello);
    std::fs::create_dir_all(&folder)?;
    for (name, pixels) in [("cpu", on_cpu), ("gpu", on_gpu), ("vello_cpu", on_vello)] {
        save(folder.join(format!("{name}.png")), [WIDTH, HEIGHT], &pixels)?;
    }
    Ok(())
}
