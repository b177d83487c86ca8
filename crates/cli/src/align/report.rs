//! The report of `--json`, which `--layout` reads back.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::{Value, json};
use twinpass_align::files::{FrameName, Stitched};
use twinpass_align::{Layout, Placement};

use crate::input;

fn frame(name: &FrameName, place: Option<Placement>) -> Value {
    let rounded = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
    let mut frame = json!({
        "path": name.path.to_string_lossy(),
        "x": place.map(|place| place.x),
        "y": place.map(|place| place.y),
        "confidence": place.map(|place| rounded(place.confidence)),
    });
    if let Some(number) = name.number {
        frame["frame"] = number.into();
    }
    if let Some(place) = place.filter(|place| place.fraction != [0.0; 2]) {
        frame["fraction"] = json!(place.fraction.map(rounded));
    }
    frame
}

pub(super) fn print(page: &Stitched) -> io::Result<()> {
    let frames: Vec<_> = page.frames().map(|(name, place)| frame(name, place)).collect();
    let report = json!({"width": page.width(), "height": page.height(), "frames": frames});
    writeln!(io::stdout(), "{report}")
}

/// Each frame's place is in the piece that holds it.
pub(super) fn print_pieces(pieces: &[Stitched], paths: &[PathBuf]) -> io::Result<()> {
    let names = pieces.iter().take(1).flat_map(Stitched::frames);
    let mut frames: Vec<_> = names.map(|(name, _)| frame(name, None)).collect();
    for (index, piece) in pieces.iter().enumerate() {
        for (entry, (name, place)) in frames.iter_mut().zip(piece.frames()) {
            if place.is_some() {
                *entry = frame(name, place);
                entry["piece"] = index.into();
            }
        }
    }
    let describe = |(piece, path): (&Stitched, &PathBuf)| json!({"path": path.to_string_lossy(), "width": piece.width(), "height": piece.height()});
    let pieces: Vec<_> = pieces.iter().zip(paths).map(describe).collect();
    writeln!(io::stdout(), "{}", json!({"pieces": pieces, "frames": frames}))
}

pub(super) fn read_layout(path: &Path) -> anyhow::Result<Layout> {
    let bytes = input::read(path)?;
    let place = |(index, frame): (usize, &Value)| {
        let whole = |name| frame[name].as_i64().and_then(|value| i32::try_from(value).ok());
        let mut place = match (whole("x"), whole("y")) {
            (Some(x), Some(y)) => Placement::new(x, y),
            _ if frame.get("x") == Some(&Value::Null) => return Ok(None),
            _ => bail!("frame {index} has neither whole numbers nor null for x and y"),
        };
        place.fraction = [0, 1].map(|axis| frame["fraction"][axis].as_f64().unwrap_or(0.0) as f32);
        Ok(Some(place))
    };
    let parse = || {
        let report: Value = serde_json::from_slice(&bytes)?;
        let frames = report["frames"].as_array().context("it has no list of frames")?;
        frames.iter().enumerate().map(place).collect::<anyhow::Result<_>>()
    };
    let frames =
        parse().with_context(|| format!("cannot use {} as a layout", input::name(path)))?;
    Ok(Layout { frames })
}
