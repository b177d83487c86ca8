//! All that a document reads besides itself, and the tally of what it has cost and lost.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Document, Options, Warning};
use crate::Error;
use crate::error::check_limit;

/// What a document and all the images in it add up.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) elements: usize,
    pub(super) expanded_bytes: usize,
    pub(super) depth: usize,
    pub(super) warnings: BTreeSet<Warning>,
    pub(super) linked_files: BTreeSet<PathBuf>,
    /// A limit that was broken where no error can be returned.
    pub(super) refusal: Option<Error>,
}

/// Follows a document's links, as far as the options allow.
#[derive(Clone, Copy)]
pub(super) struct Links<'a> {
    pub(super) options: &'a Options,
    pub(super) tally: &'a Mutex<Tally>,
    /// An SVG that is itself an image may not link files, by the standard.
    pub(super) is_embedded: bool,
}

/// Why a link gave nothing.
pub(super) enum Unread {
    Outside,
    Failed(String),
}

impl Links<'_> {
    pub(super) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn warn(&self, warning: Warning) {
        self.tally().warnings.insert(warning);
    }

    pub(super) fn add_bytes(&self, bytes: usize) -> Result<(), Error> {
        let mut tally = self.tally();
        tally.expanded_bytes = tally.expanded_bytes.saturating_add(bytes);
        let what = "bytes once entities, references, text and linked files are expanded";
        check_limit(what, tally.expanded_bytes, Document::MAX_EXPANDED_BYTES)
    }

    pub(super) fn add_elements(&self, elements: usize) -> Result<(), Error> {
        let mut tally = self.tally();
        tally.elements = tally.elements.saturating_add(elements);
        check_limit("elements once references are expanded", tally.elements, Document::MAX_ELEMENTS)
    }

    /// Refuses the document, once the work at hand returns.
    pub(super) fn refuse(&self, error: Error) -> String {
        let reason = error.to_string();
        self.tally().refusal.get_or_insert(error);
        reason
    }

    /// As [`add_bytes`](Self::add_bytes), for a caller that can only leave something out.
    pub(super) fn count_bytes(&self, bytes: usize) -> Result<(), String> {
        self.add_bytes(bytes).map_err(|error| self.refuse(error))
    }

    /// The bytes of a font or a style sheet, or the reason for none. `base` is the folder of what links it.
    pub(super) fn fetch(&self, link: &str, base: &str) -> Result<Vec<u8>, String> {
        self.read(link, base).map_err(|unread| match unread {
            Unread::Outside => {
                self.warn(Warning::OutsideFile { link: link.to_owned() });
                "its file is not read".to_owned()
            }
            Unread::Failed(reason) => reason,
        })
    }

    pub(super) fn read(&self, link: &str, base: &str) -> Result<Vec<u8>, Unread> {
        let failed = |reason: &dyn ToString| Unread::Failed(reason.to_string());
        if let Ok(url) = data_url::DataUrl::process(link) {
            return url
                .decode_to_vec()
                .map(|(data, _)| data)
                .map_err(|_| failed(&"its base64 is not valid"));
        }
        let path = self.locate(link, base)?;
        let metadata = path.metadata().map_err(|error| failed(&error))?;
        if !metadata.is_file() {
            return Err(failed(&"it is not a regular file"));
        }
        self.count_bytes(usize::try_from(metadata.len()).unwrap_or(usize::MAX))
            .map_err(Unread::Failed)?;
        std::fs::read(path).map_err(|error| failed(&error))
    }

    /// The file that a link names, if it may be read. It is noted as linked even if not.
    pub(super) fn locate(&self, link: &str, base: &str) -> Result<PathBuf, Unread> {
        let link = link.trim();
        let name = link.strip_prefix("file://").unwrap_or(link);
        // Two slashes of either kind begin a host's name, also to Windows.
        let has_host = name.bytes().take(2).filter(|byte| b"/\\".contains(byte)).count() == 2;
        if name.contains("://") || has_host {
            return Err(Unread::Failed("nothing is fetched from a network".to_owned()));
        }
        if self.is_embedded {
            return Err(Unread::Failed(
                "an SVG that is itself an image cannot link files".to_owned(),
            ));
        }
        let folder = self.options.folder.as_deref();
        let decoded = |text: &str| {
            percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
        };
        // Resolving both paths first keeps `..` and symbolic links from leading out of the folder.
        let resolve = |name: &str| {
            folder.unwrap_or(Path::new("")).join(decoded(base)).join(decoded(name)).canonicalize()
        };
        let path =
            resolve(name).or_else(|_| resolve(name.split(['?', '#']).next().unwrap_or(name)));
        let path = path.map_err(|error| Unread::Failed(error.to_string()))?;
        self.tally().linked_files.insert(path.clone());
        let folder = folder.and_then(|folder| folder.canonicalize().ok());
        let inside = folder.is_some_and(|folder| path.starts_with(folder));
        if inside || self.options.allow_outside_files { Ok(path) } else { Err(Unread::Outside) }
    }
}

/// A link, short enough for a message.
pub(super) fn name_of(link: &str) -> String {
    match link.trim().strip_prefix("data:") {
        Some(rest) => format!(
            "data:{}",
            rest.chars().take_while(|it| !";,".contains(*it)).take(40).collect::<String>()
        ),
        None => link.to_owned(),
    }
}
