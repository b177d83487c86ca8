//! Pairs each input with its output, before any work starts.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::args::{Args, Depth, Primaries};
use super::encode::Format;
use crate::exit::Usage;
use crate::output::{Output, Outputs, extension};

/// What is taken from a folder, which often holds JPEGs and sidecars too.
const RAW_EXTENSIONS: &[&str] = &[
    "3fr", "ari", "arw", "cr2", "cr3", "crw", "dcr", "dcs", "dng", "erf", "fff", "gpr", "iiq",
    "kdc", "mdc", "mef", "mos", "mrw", "nef", "nrw", "orf", "ori", "pef", "raf", "raw", "rw2",
    "rwl", "sr2", "srf", "srw", "x3f",
];
const MOSAIC_EXTENSIONS: &[&str] = &["pgm", "png", "pnm", "tif", "tiff"];

pub(super) struct File {
    pub(super) input: PathBuf,
    pub(super) output: Output,
    pub(super) format: Format,
}

pub(super) fn list(args: &Args) -> anyhow::Result<Vec<File>> {
    let several = args.inputs.len() > 1 || args.inputs[0].is_dir();
    let (out, named) = (&args.output, Format::of_extension(&extension(&args.output)));
    let is_folder = out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator);
    let into_folder = several || is_folder;
    let format = match (named.filter(|_| !is_folder), args.format) {
        (Some(_), _) if several => {
            bail!(Usage(format!("{} must be a folder, for several inputs", out.display())))
        }
        (named, Some(given))
            if named.map_or(!into_folder && out.extension().is_some(), |named| named != given) =>
        {
            bail!(Usage(format!(
                "{} is not a name for --format {}",
                out.display(),
                given.extension()
            )))
        }
        (Some(format), _) | (_, Some(format)) => format,
        (None, None) if into_folder => Format::Png,
        (None, None) => {
            bail!(Usage(format!("{} must end in .png, .tiff, .ppm, .jpg or .exr", out.display())))
        }
    };
    check_format(args, format)?;

    let mut inputs = Vec::new();
    for input in &args.inputs {
        match input.is_dir() {
            true => inputs.extend(files_in(input, args.cfa.is_some())?),
            false => inputs.push(input.clone()),
        }
    }
    let paths = if into_folder {
        std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        output_names(&inputs, format, out).iter().map(|name| out.join(name)).collect()
    } else {
        vec![out.clone()]
    };
    let mut outputs = Outputs::new(&inputs);
    let file = |(input, path): (PathBuf, PathBuf)| {
        Ok(File { input, output: outputs.claim(&path)?, format })
    };
    inputs.into_iter().zip(paths).map(file).collect()
}

fn check_format(args: &Args, format: Format) -> Result<(), Usage> {
    if args.depth.is_some_and(|depth| !format.depths().contains(&depth)) {
        return Err(Usage(format!("a .{} file cannot have that --depth", format.extension())));
    }
    let linear = format == Format::Exr || args.depth == Some(Depth::Float);
    if args.primaries == Primaries::Camera && !linear {
        return Err(Usage(
            "--primaries camera needs linear output: EXR, or TIFF with --depth 32".to_owned(),
        ));
    }
    Ok(())
}

fn files_in(folder: &Path, mosaics: bool) -> anyhow::Result<Vec<PathBuf>> {
    let (extensions, kind) = if mosaics {
        (MOSAIC_EXTENSIONS, "PGM, PNG or TIFF")
    } else {
        (RAW_EXTENSIONS, "camera raw")
    };
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut files: Vec<PathBuf> = entries
        .with_context(|| format!("cannot read {}", folder.display()))?
        .iter()
        // macOS leaves a `._NAME` beside each file on a memory card.
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .filter(|path| extensions.contains(&extension(path).as_str()) && !path.is_dir())
        .collect();
    ensure!(!files.is_empty(), "{} holds no {kind} files", folder.display());
    files.sort();
    Ok(files)
}

/// `a.cr2` gives `a.png`, unless there is an `a.dng` too: then they give `a.cr2.png` and `a.dng.png`.
/// A JPEG beside its raw also gets the long name, since the short one is the camera's own JPEG.
fn output_names(inputs: &[PathBuf], format: Format, folder: &Path) -> Vec<OsString> {
    let folder = folder.canonicalize().ok().filter(|_| format == Format::Jpeg);
    let is_beside =
        |input: &Path| folder.is_some() && input.with_file_name(".").canonicalize().ok() == folder;
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_ascii_lowercase();
    let mut uses = HashMap::<_, usize>::new();
    inputs.iter().for_each(|input| *uses.entry(stem(input)).or_default() += 1);
    let name = |input: &PathBuf| {
        let base = if uses[&stem(input)] > 1 || is_beside(input) {
            input.file_name()
        } else {
            input.file_stem()
        };
        let mut name = base.unwrap_or_default().to_owned();
        name.push(format!(".{}", format.extension()));
        name
    };
    inputs.iter().map(name).collect()
}
