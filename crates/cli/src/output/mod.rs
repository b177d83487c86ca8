//! Outputs, which appear whole or not at all, and never in place of an input.

mod hidden;
mod place;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, bail};
use twinpass_picture::{Encoding, Format, Rows};

use self::hidden::Hidden;
use self::place::{Place, real_file};
use crate::exit::Usage;
use crate::input::is_dash;

/// A whole output that has yet to replace a file.
#[derive(Debug)]
struct Replacement {
    hidden: Hidden,
    target: PathBuf,
    path: PathBuf,
}

type Waiting = Arc<Mutex<Vec<Replacement>>>;

/// Hands out a command's outputs, and refuses any that is one of its inputs or is used twice.
pub(crate) struct Outputs {
    inputs: Mutex<HashSet<PathBuf>>,
    claimed: HashSet<Place>,
    /// `None` where all the inputs are known from the start.
    waiting: Option<Waiting>,
}

/// A place that can be written, checked before the work starts.
#[derive(Debug)]
pub(crate) struct Output {
    /// As the user gave it.
    path: PathBuf,
    place: Place,
    waiting: Option<Waiting>,
}

/// What an output's contents are written to.
pub(crate) trait Sink: Write + Seek + Send {}

impl<T: Write + Seek + Send> Sink for T {}

fn also_an_input(path: &Path) -> Usage {
    Usage(format!("the output {} is also an input", path.display()))
}

fn cannot_write(path: &Path) -> String {
    let path = if is_dash(path) { Path::new("standard output") } else { path };
    format!("cannot write {}", path.display())
}

impl Outputs {
    pub(crate) fn new<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) -> Self {
        let outputs = Self { inputs: Mutex::default(), claimed: HashSet::new(), waiting: None };
        inputs.into_iter().for_each(|path| outputs.add_input(path.as_ref()));
        outputs
    }

    pub(crate) fn add_input(&self, path: &Path) {
        let file = real_file(if is_dash(path) { Path::new("/dev/stdin") } else { path });
        self.inputs.lock().expect("no holder panics").extend(file);
    }

    fn is_input(&self, file: &Path) -> bool {
        self.inputs.lock().expect("no holder panics").contains(file)
    }

    pub(crate) fn claim(&mut self, path: &Path) -> anyhow::Result<Output> {
        // First, since an input may be write-protected too.
        if !is_dash(path) && real_file(path).is_some_and(|file| self.is_input(&file)) {
            bail!(also_an_input(path));
        }
        let place = Place::of(path).with_context(|| cannot_write(path))?;
        if place.file().is_some_and(|file| self.is_input(&file)) {
            bail!(also_an_input(path));
        }
        if !self.claimed.insert(place.clone()) && path != Path::new("/dev/null") {
            bail!(Usage(format!("{} would be written twice", path.display())));
        }
        Ok(Output { path: path.to_owned(), place, waiting: self.waiting.clone() })
    }
}

/// An SVG names further inputs, and in a batch they may be the outputs of files before it.
#[cfg_attr(not(feature = "vector"), allow(dead_code))]
impl Outputs {
    /// For a command that learns of more inputs as it goes, and calls [`Outputs::add_input`].
    /// Files that exist are replaced only by [`Outputs::finish`].
    pub(crate) fn discovering<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) -> Self {
        Self { waiting: Some(Waiting::default()), ..Self::new(inputs) }
    }

    /// Replaces the files that have not turned out to be inputs, and fails if any has.
    pub(crate) fn finish(&self) -> anyhow::Result<()> {
        let Some(waiting) = &self.waiting else { return Ok(()) };
        let mut waiting = std::mem::take(&mut *waiting.lock().expect("no holder panics"));
        waiting.sort_by(|a, b| a.path.cmp(&b.path));
        let mut outcome = Ok(());
        for Replacement { hidden, target, path } in waiting {
            let replaced = if self.is_input(&target) {
                Err(also_an_input(&path).into())
            } else {
                hidden.rename(&target).with_context(|| cannot_write(&path))
            };
            if replaced.is_err()
                && let Err(earlier) = std::mem::replace(&mut outcome, replaced)
            {
                crate::message::line(crate::exit::describe(&earlier));
            }
        }
        outcome
    }
}

impl Output {
    /// The only output of a command that reads no files.
    pub(crate) fn alone(path: &Path) -> anyhow::Result<Self> {
        Outputs::new::<&Path>([]).claim(path)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The extension in lower case, or "" if there is none.
    pub(crate) fn extension(&self) -> String {
        extension(&self.path)
    }

    pub(crate) fn is_stdout(&self) -> bool {
        self.place == Place::StandardOutput
    }

    pub(crate) fn write_picture(
        &self,
        format: Format,
        rows: &Rows<'_>,
        encoding: &Encoding,
    ) -> anyhow::Result<()> {
        self.write(|file| Ok(twinpass_picture::write(file, format, rows, encoding)?))
    }

    /// A file is written beside the output, and renamed over it once it is whole. A stream gets
    /// nothing until its contents are whole in memory, where a writer can also seek.
    pub(crate) fn write(
        &self,
        contents: impl FnOnce(&mut Box<dyn Sink + '_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let _span = tracing::info_span!("write").entered();
        match &self.place {
            Place::File(target) => self.replace(target, contents),
            Place::StandardOutput => send(contents, || Ok(io::stdout().lock())),
            Place::Stream(path) => send(contents, || File::options().append(true).open(path)),
        }
        .with_context(|| cannot_write(&self.path))
    }

    /// Like `write`, and then writes `others`. A file is replaced only once they are written too, and
    /// they are written only once a stream has taken all of its contents.
    #[cfg(feature = "dilate")]
    pub(crate) fn write_before(
        &self,
        contents: impl FnOnce(&mut Box<dyn Sink + '_>) -> anyhow::Result<()>,
        others: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if !matches!(self.place, Place::File(_)) {
            return self.write(contents).and_then(|()| others());
        }
        self.write(|file| {
            contents(file)?;
            file.flush()?;
            others()
        })
    }

    fn replace(
        &self,
        target: &Path,
        contents: impl FnOnce(&mut Box<dyn Sink + '_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let existing = fs::metadata(target).ok();
        let (hidden, file) = Hidden::beside(target)?;
        if let Some(existing) = &existing {
            file.set_permissions(existing.permissions())?;
        }
        let mut sink: Box<dyn Sink> = Box::new(BufWriter::with_capacity(256 << 10, file));
        contents(&mut sink)?;
        sink.flush()?;
        drop(sink);
        match self.waiting.as_ref().filter(|_| existing.is_some()) {
            Some(waiting) => {
                let replacement =
                    Replacement { hidden, target: target.into(), path: self.path.clone() };
                waiting.lock().expect("no holder panics").push(replacement);
            }
            None => hidden.rename(target)?,
        }
        Ok(())
    }
}

fn send<W: Write>(
    contents: impl FnOnce(&mut Box<dyn Sink + '_>) -> anyhow::Result<()>,
    open: impl FnOnce() -> io::Result<W>,
) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    contents(&mut (Box::new(Cursor::new(&mut bytes)) as Box<dyn Sink>))?;
    let mut stream = open()?;
    stream.write_all(&bytes)?;
    Ok(stream.flush()?)
}

/// A path's extension in lower case, or "" if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
