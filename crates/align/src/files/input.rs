use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Error, Format, natural};

/// Pictures that phones and browsers save and we cannot read. In a folder they count as frames, so
/// that the error names them and the page does not silently end early.
const UNREADABLE: [&str; 4] = ["avif", "heic", "heif", "jxl"];

/// A picture, an animation, a video, or a folder of pictures.
#[derive(Clone, Debug)]
pub struct Input {
    pub(super) path: PathBuf,
    pub(super) bytes: Option<Arc<Vec<u8>>>,
}

impl Input {
    /// A file or a folder. A file's format is told by its contents, not by its name.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), bytes: None }
    }

    /// A file that is in memory, and the name that reports and errors call it by.
    pub fn bytes(name: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { path: name.into(), bytes: Some(Arc::new(bytes)) }
    }

    /// The files that it stands for. Those of a folder are the ones with a picture's extension that
    /// are not hidden, in natural order.
    pub fn files(&self) -> Result<Vec<PathBuf>, Error> {
        if !self.is_folder() {
            return Ok(vec![self.path.clone()]);
        }
        let is_picture = |path: &Path| {
            let extension = path.extension().unwrap_or_default().to_string_lossy();
            let is_hidden =
                path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".");
            let is_known = Format::from_extension(&extension).is_some()
                || UNREADABLE.iter().any(|other| other.eq_ignore_ascii_case(&extension));
            is_known && !is_hidden && !path.is_dir()
        };
        let entries = fs::read_dir(&self.path).and_then(|entries| {
            entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
        });
        let mut files = entries.map_err(|source| self.unreadable(source))?;
        files.retain(|path| is_picture(path));
        files.sort_by(|a, b| natural::compare(&a.to_string_lossy(), &b.to_string_lossy()));
        if files.is_empty() {
            return Err(Error::NoPictures { path: self.path.clone() });
        }
        Ok(files)
    }

    pub(super) fn is_folder(&self) -> bool {
        self.bytes.is_none() && self.path.is_dir()
    }

    pub(super) fn read(&self) -> Result<Cow<'_, [u8]>, Error> {
        match &self.bytes {
            Some(bytes) => Ok(Cow::Borrowed(bytes)),
            None => fs::read(&self.path).map(Cow::Owned).map_err(|source| self.unreadable(source)),
        }
    }

    /// The same file, read once and for all.
    pub(super) fn in_memory(self) -> Result<Self, Error> {
        match self.bytes {
            Some(_) => Ok(self),
            None => Ok(Self::bytes(&self.path, self.read()?.into_owned())),
        }
    }

    pub(super) fn unreadable(&self, source: std::io::Error) -> Error {
        Error::Unreadable { path: self.path.clone(), source }
    }
}
