//! Pairs each input with its output, before any work starts.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, bail, ensure};
use twinpass_demosaic::raw::Settings;

use super::args::{Args, Primaries};
use super::format::{Depth, Format};
use crate::exit::Usage;
use crate::input;
use crate::output::{Output, Outputs, extension};

/// What is taken from a folder, which often holds JPEGs and sidecars too.
const RAW_EXTENSIONS: &[&str] = &[
    "3fr", "ari", "arw", "cr2", "cr3", "crw", "dcr", "dcs", "dng", "erf", "fff", "gpr", "iiq",
    "kdc", "mdc", "mef", "mos", "mrw", "nef", "nrw", "orf", "ori", "pef", "raf", "raw", "rw2",
    "rwl", "sr2", "srf", "srw", "x3f",
];
const FITS_EXTENSIONS: &[&str] = &["fit", "fits", "fts"];
const MOSAIC_EXTENSIONS: &[&str] = &["pgm", "png", "pnm", "tif", "tiff"];
const DUMP_EXTENSIONS: &[&str] = &["bayer", "bin", "dat", "raw"];

/// The fewest digits of a frame's number in a folder, and the digits where the count is unknown.
const MIN_DIGITS: usize = 4;
const STREAM_DIGITS: usize = 8;

pub(super) struct File {
    pub(super) input: PathBuf,
    pub(super) place: Place,
}

/// Where an input's frames go.
pub(super) enum Place {
    /// A file that holds one frame.
    One(Output),
    /// Standard output, which takes frame after frame.
    Stream(Output),
    /// A folder: this file for a lone frame, and its name with a number for each of several.
    Folder(Output),
    /// A name with `####`, whose numbers run on from one input to the next.
    Numbered,
}

pub(super) struct Files {
    pub(super) list: Vec<File>,
    pub(super) format: Format,
    /// The output as it was given.
    pattern: PathBuf,
    /// With the count of frames that `pattern` has numbered.
    outputs: Mutex<(Outputs, usize)>,
}

impl Files {
    pub(super) fn new(args: &Args, settings: &Settings) -> anyhow::Result<Self> {
        let out = &args.output;
        let is_folder = out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator);
        let numbered = !is_folder && hashes(out).is_some();
        let several = args.inputs.len() > 1 || args.inputs[0].is_dir();
        let into_folder = is_folder || several && !numbered && !input::is_stream(out);
        let format = format(args, is_folder, into_folder)?;
        check_format(args, format)?;

        let mut inputs = Vec::new();
        for input in &args.inputs {
            match input.is_dir() {
                true => inputs.extend(files_in(input, settings)?),
                false => inputs.push(input.clone()),
            }
        }
        let mut outputs = Outputs::new(&inputs);
        let places = if into_folder {
            std::fs::create_dir_all(out)
                .with_context(|| format!("cannot create {}", out.display()))?;
            let names = output_names(&inputs, format, out).into_iter();
            names
                .map(|name| outputs.claim(&out.join(name)).map(Place::Folder))
                .collect::<Result<_, _>>()?
        } else if numbered {
            inputs.iter().map(|_| Place::Numbered).collect()
        } else if several {
            bail!(Usage("several inputs need a folder, or a name with ####".to_owned()));
        } else {
            let output = outputs.claim(out)?;
            let joins =
                output.is_stdout() && matches!(format, Format::Ppm | Format::Png | Format::Jpeg);
            vec![if joins { Place::Stream(output) } else { Place::One(output) }]
        };
        let list =
            inputs.into_iter().zip(places).map(|(input, place)| File { input, place }).collect();
        Ok(Self { list, format, pattern: out.clone(), outputs: Mutex::new((outputs, 0)) })
    }

    /// The next output of a name with `####`, for a file of `total` frames.
    pub(super) fn next_numbered(&self, total: Option<usize>) -> anyhow::Result<Output> {
        let (outputs, count) = &mut *self.outputs.lock().expect("no holder panics");
        let (before, hashes, after) = hashes(&self.pattern).expect("the name has ####");
        let digits = hashes.max(digits(total.unwrap_or(0).max(self.list.len())));
        *count += 1;
        outputs.claim(&self.pattern.with_file_name(format!("{before}{count:0digits$}{after}")))
    }

    /// The output of frame `number` of `total`, where `lone` would be that of the only one.
    pub(super) fn frame_in_folder(
        &self,
        lone: &Output,
        number: usize,
        total: Option<usize>,
    ) -> anyhow::Result<Output> {
        let digits = total.map_or(STREAM_DIGITS, |total| digits(total).max(MIN_DIGITS));
        let mut name = lone.path().file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{number:0digits$}.{}", self.format.extension()));
        self.outputs.lock().expect("no holder panics").0.claim(&lone.path().with_file_name(name))
    }
}

fn digits(number: usize) -> usize {
    number.to_string().len()
}

/// What stands before the last run of two or more `#` in a file's name, its length, and what follows.
fn hashes(path: &Path) -> Option<(&str, usize, &str)> {
    let (start, after) = path.file_name()?.to_str()?.rsplit_once("##")?;
    let before = start.trim_end_matches('#');
    Some((before, start.len() - before.len() + 2, after))
}

fn format(args: &Args, is_folder: bool, into_folder: bool) -> Result<Format, Usage> {
    let (out, name) = (&args.output, args.output.display());
    match (Format::of_extension(&extension(out)).filter(|_| !is_folder), args.format) {
        (Some(_), _) if into_folder => {
            Err(Usage(format!("{name} must be a folder, for several inputs")))
        }
        (named, Some(given))
            if named.map_or(!into_folder && out.extension().is_some(), |named| named != given) =>
        {
            Err(Usage(format!("{name} is not a name for --format {}", given.extension())))
        }
        (Some(format), _) | (_, Some(format)) => Ok(format),
        (None, None) if into_folder || input::is_stream(out) => Ok(Format::Png),
        (None, None) => {
            Err(Usage(format!("{name} must end in .png, .tiff, .ppm, .jpg, .exr, .dng or .fits")))
        }
    }
}

fn check_format(args: &Args, format: Format) -> Result<(), Usage> {
    if args.depth.is_some_and(|depth| !format.depths().contains(&depth)) {
        return Err(Usage(format!("a .{} file cannot have that --depth", format.extension())));
    }
    if format == Format::Dng && args.primaries != Primaries::Srgb {
        return Err(Usage("a DNG keeps the camera's colours, and takes no --primaries".to_owned()));
    }
    let linear = matches!(format, Format::Exr | Format::Fits) || args.depth == Some(Depth::Float);
    if args.primaries == Primaries::Camera && !linear {
        return Err(Usage(
            "--primaries camera needs linear output: EXR, FITS, or TIFF with --depth 32".to_owned(),
        ));
    }
    Ok(())
}

fn files_in(folder: &Path, settings: &Settings) -> anyhow::Result<Vec<PathBuf>> {
    let (extensions, kind) = match (settings.dump, settings.cfa) {
        (Some(_), _) => (DUMP_EXTENSIONS.to_vec(), ".raw, .bin, .dat or .bayer"),
        (None, Some(_)) => {
            ([MOSAIC_EXTENSIONS, FITS_EXTENSIONS].concat(), "PGM, PNG, TIFF or FITS")
        }
        (None, None) => ([RAW_EXTENSIONS, FITS_EXTENSIONS].concat(), "camera raw or FITS"),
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
/// A JPEG, DNG or FITS file beside its input also gets the long name, since the short one may be the
/// camera's own file.
fn output_names(inputs: &[PathBuf], format: Format, folder: &Path) -> Vec<OsString> {
    let folder = folder
        .canonicalize()
        .ok()
        .filter(|_| matches!(format, Format::Jpeg | Format::Dng | Format::Fits));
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
        let mut name = base.filter(|&base| base != "-").unwrap_or("stdin".as_ref()).to_owned();
        name.push(format!(".{}", format.extension()));
        name
    };
    inputs.iter().map(name).collect()
}
