//! Dilating motion, and blurring along it.

use anyhow::Context;
use twinpass_dilate::files::{Channels, Frame, Grid, Palette, Passes, Wanted};
use twinpass_dilate::{BlurOptions, Blurrer, DepthKind, Dilator, Options};
use twinpass_picture::{LinearToSrgb, Tags};
use wasm_bindgen::prelude::*;

use crate::host::{self, Input};

const CHANGED: [u8; 3] = [215, 0, 90];

/// With `motion` alone, it is an EXR file that holds depth too, and perhaps colour.
#[wasm_bindgen]
pub async fn dilate(
    motion: Input,
    depth: Option<Input>,
    colour: Option<Input>,
    depth_kind: String,
    on_gpu: bool,
) -> Result<(), JsError> {
    let depth_kind = match depth_kind.as_str() {
        "standard" => DepthKind::Standard,
        "reversed" => DepthKind::Reversed,
        _ => DepthKind::Linear,
    };
    run(&motion, depth.as_ref(), colour.as_ref(), depth_kind, on_gpu).await.map_err(host::to_js)
}

async fn run(
    motion: &Input,
    depth: Option<&Input>,
    colour: Option<&Input>,
    depth_kind: DepthKind,
    on_gpu: bool,
) -> anyhow::Result<()> {
    host::progress("Decoding", None);
    let decode = |file: &Input| Passes::decode(&file.bytes()).with_context(|| file.name());
    let names = || {
        [Some(motion), depth, colour]
            .into_iter()
            .flatten()
            .map(Input::name)
            .collect::<Vec<_>>()
            .join(" with ")
    };
    let (own, depth, colour) =
        (decode(motion)?, depth.map(decode).transpose()?, colour.map(decode).transpose()?);
    let layers = match depth {
        Some(_) => vec![Channels::default()],
        None => own.layers(&Channels::default()).with_context(names)?,
    };
    for layer in &layers {
        let frame = Frame::join(depth.as_ref().unwrap_or(&own), &own, layer).with_context(names)?;
        let to_srgb = LinearToSrgb::new(colour.as_ref().unwrap_or(&own).chromaticities())
            .with_context(|| format!("{}: its chromaticities are invalid", names()))?;
        let colour = match &colour {
            Some(file) => Some(frame.colour_in(file, layer).with_context(names)?),
            None => frame.colour_in(&own, layer).ok().filter(|_| depth.is_none()),
        };
        let prefix = layer.layer.as_ref().filter(|_| layers.len() > 1);
        let prefix = prefix.map(|name| format!("{name}: ")).unwrap_or_default();
        show_frame(&prefix, &frame, colour, to_srgb, depth_kind, on_gpu)
            .await
            .with_context(names)?;
    }
    Ok(())
}

async fn show_frame(
    prefix: &str,
    frame: &Frame,
    colour: Option<Grid<[f32; 4]>>,
    to_srgb: LinearToSrgb,
    depth_kind: DepthKind,
    on_gpu: bool,
) -> anyhow::Result<()> {
    host::progress("Dilating", None);
    let (gpu, options) = (host::gpu(on_gpu).await?, Options::new(depth_kind));
    let dilated = match &gpu {
        Some(gpu) => frame.dilate_on(&Dilator::new(gpu)?, &options, Wanted::default()).await?,
        None => frame.dilate(&options, Wanted::default())?,
    };
    dilated.warnings.iter().for_each(|warning| host::warn(&warning.to_string()));

    let (before, after) = (&frame.motion.values, &dilated.motion.values);
    let palette = Palette::new(after, [1.0; 2]);
    let paint = |motion: &[[f32; 2]]| motion.iter().map(|&vector| palette.colour(vector)).collect();
    let mark = |(before, after): (&[f32; 2], &[f32; 2])| match before.map(f32::to_bits)
        == after.map(f32::to_bits)
    {
        // Faded, so that the changes stand out.
        true => palette.colour(*after).map(|value| u8::MAX - (u8::MAX - value) / 4),
        false => CHANGED,
    };
    let views: [(_, Vec<_>); 3] = [
        ("Motion before", paint(before)),
        ("Motion after", paint(after)),
        ("Changed pixels", before.iter().zip(after).map(mark).collect()),
    ];
    for (label, pixels) in views {
        host::show(&format!("{prefix}{label}"), frame.motion.size, &pixels, Tags::srgb())?;
    }

    let Some(colour) = colour else { return Ok(()) };
    host::progress("Blurring", None);
    let options = BlurOptions::new(depth_kind);
    let blurred = match &gpu {
        Some(gpu) => frame.blur_on(&Blurrer::new(gpu)?, &colour, &options).await?,
        None => frame.blur(&colour, &options)?,
    };
    for (label, Grid { size, values }) in [("Sharp frame", colour), ("Motion blur", blurred.colour)]
    {
        // Premultiplied light, over black.
        let pixels: Vec<_> = values.iter().map(|&[r, g, b, _]| to_srgb.codes([r, g, b])).collect();
        host::show(&format!("{prefix}{label}"), size, &pixels, Tags::srgb())?;
    }
    Ok(())
}
