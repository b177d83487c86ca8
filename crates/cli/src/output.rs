//! Output files, which appear whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::exit::Usage;

/// Hands out a command's outputs, and refuses any that is one of its inputs or is used twice.
pub(crate) struct Outputs {
    inputs: HashSet<PathBuf>,
    claimed: HashSet<PathBuf>,
}

/// A place that can be written, checked before the work starts.
#[derive(Debug)]
pub(crate) struct Output {
    /// As the user gave it.
    path: PathBuf,
    /// With links resolved, so that the file is replaced and a link to it stays.
    target: PathBuf,
}

impl Outputs {
    pub(crate) fn new<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) -> Self {
        let inputs = inputs.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
        Self { inputs, claimed: HashSet::new() }
    }

    pub(crate) fn claim(&mut self, path: &Path) -> anyhow::Result<Output> {
        let target = resolve(path).with_context(|| format!("cannot write {}", path.display()))?;
        if self.inputs.contains(&target) {
            bail!(Usage(format!("the output {} is also an input", path.display())));
        }
        if !self.claimed.insert(target.clone()) {
            bail!(Usage(format!("{} would be written twice", path.display())));
        }
        Ok(Output { path: path.to_owned(), target })
    }
}

fn resolve(path: &Path) -> anyhow::Result<PathBuf> {
    if let Ok(existing) = fs::metadata(path) {
        ensure!(!existing.is_dir(), "it is a folder");
        return Ok(if existing.is_file() { fs::canonicalize(path)? } else { path.to_owned() });
    }
    let name = path.file_name().context("it has no file name")?;
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    Ok(fs::canonicalize(folder).with_context(|| format!("folder {}", folder.display()))?.join(name))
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

    /// Writes a hidden file beside the output, and renames it over the output once it is whole.
    pub(crate) fn write(
        &self,
        contents: impl FnOnce(&mut BufWriter<&File>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let _span = tracing::info_span!("write").entered();
        self.replace(|file| {
            let mut writer = BufWriter::with_capacity(256 << 10, file);
            contents(&mut writer)?;
            Ok(writer.flush()?)
        })
        .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn replace(&self, fill: impl FnOnce(&File) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let existing = fs::metadata(&self.target).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device is written to, not replaced.
            return fill(&File::create(&self.target)?);
        }
        let folder = self.target.parent().context("it has no folder")?;
        // `create_new` gives the permissions of an ordinary new file, where tempfile's are private.
        let partial = tempfile::Builder::new()
            .prefix(".twinpass-")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            partial.as_file().set_permissions(existing.permissions())?;
        }
        fill(partial.as_file())?;
        partial.persist(&self.target).map_err(|failure| failure.error)?;
        Ok(())
    }
}

/// A path's extension in lower case, or "" if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
