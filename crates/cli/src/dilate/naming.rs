//! The names of a sequence's outputs.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use crate::exit::Usage;
use crate::input::is_stream;
use crate::output::{Output, extension};

/// Runs `work`, and if it fails removes the folders that were made for `outputs` and stayed empty.
pub(super) fn without_leftovers<'a>(
    outputs: impl Iterator<Item = &'a PathBuf>,
    work: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut new: Vec<_> =
        outputs.flat_map(|path| path.ancestors()).filter(|path| !path.exists()).collect();
    new.sort_by(|a, b| b.cmp(a));
    work().inspect_err(|_| new.iter().for_each(|folder| drop(std::fs::remove_dir(folder))))
}

/// Which of `formats` an output has. A stream that names none has the first.
pub(super) fn format(output: &Output, formats: &[&'static str]) -> &'static str {
    formats.iter().find(|&&format| format == output.extension()).unwrap_or(&formats[0])
}

/// What a frame's outputs are named after.
pub(super) struct Name<'a> {
    pub frame: &'a Path,
    pub index: usize,
    pub is_alone: bool,
}

impl Name<'_> {
    /// The file that `given` means for this frame. In a folder it has the frame's name, `tag` and
    /// the first of `formats`.
    pub(super) fn resolve(
        &self,
        given: &Path,
        tag: &str,
        formats: &[&str],
    ) -> anyhow::Result<PathBuf> {
        if self.is_alone && is_stream(given) {
            return Ok(given.to_owned());
        }
        let stem = self.frame.file_stem().unwrap_or_default();
        let ends_like_a_folder = given.to_string_lossy().ends_with(std::path::is_separator);
        if given.is_dir() || ends_like_a_folder || (!self.is_alone && given.extension().is_none()) {
            std::fs::create_dir_all(given)
                .with_context(|| format!("cannot create {}", given.display()))?;
            let mut name = stem.to_owned();
            name.push(format!("{tag}.{}", formats[0]));
            return Ok(given.join(name));
        }
        if !formats.contains(&extension(given).as_str()) {
            bail!(Usage(format!("{} must end in .{}", given.display(), formats.join(" or ."))));
        }
        let name = given.file_name().unwrap_or_default().to_string_lossy();
        let Some(start) = name.find("##").or_else(|| name.find('#').filter(|_| !self.is_alone))
        else {
            if self.is_alone {
                return Ok(given.to_owned());
            }
            bail!(Usage(format!(
                "with several frames, {} must be a folder or hold ####",
                given.display()
            )));
        };
        let after = name[start..].trim_start_matches('#');
        let digits = name.len() - start - after.len();
        // The last number in the frame's name, or else its place in the list.
        let stem = stem.to_string_lossy();
        let number = stem.rsplit(|c: char| !c.is_ascii_digit()).find_map(|run| run.parse().ok());
        let number: usize = number.unwrap_or(self.index + 1);
        Ok(given.with_file_name(format!("{}{number:0digits$}{after}", &name[..start])))
    }
}
