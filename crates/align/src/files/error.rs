use std::path::PathBuf;
use std::{fmt, io};

use super::{FrameName, PictureError, Stitched};
use crate::Error as Cause;

/// Why files could not be stitched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum Error {
    /// Two frames do not join. This is the command's exit status 3.
    #[error("{0}")]
    Refused(Box<Refusal>),
    #[error("cannot read {}: {source}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{} is empty", path.display())]
    Empty { path: PathBuf },
    #[error("the folder {} has no pictures", path.display())]
    NoPictures { path: PathBuf },
    #[error("cannot decode {frame}: {source}")]
    Picture { frame: FrameName, source: PictureError },
    #[error("{frame} has samples below black or above white; scale them to 16-bit integers")]
    OutOfRange { frame: FrameName },
    #[error("{} is a video, which needs ffmpeg on the PATH: {source}", path.display())]
    NoFfmpeg { path: PathBuf, source: io::Error },
    #[error("ffmpeg cannot decode {}: {reason}", path.display())]
    Video { path: PathBuf, reason: String },
    #[error("every frame of {} is blank", path.display())]
    Blank { path: PathBuf },
    #[error("{} holds several frames, and only single pictures can be unordered", path.display())]
    UnorderedRecording { path: PathBuf },
    #[error("there are more frames than the limit of {limit}")]
    TooManyFrames { limit: usize },
    #[error("the layout lists {listed} frames, which is not the number that the inputs have")]
    LayoutLength { listed: usize },
    #[error("the job was cancelled")]
    Cancelled,
    /// Something is wrong with these frames.
    #[error("{}: {source}", frames.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and "))]
    Frames { frames: Vec<FrameName>, source: Cause },
    /// The options are out of range, the page is too large, or the device failed.
    #[error(transparent)]
    Stitch(#[from] Cause),
}

impl Error {
    /// Gives the frames that an error counts their names.
    pub(super) fn named(self, name: &dyn Fn(usize) -> FrameName, is_unordered: bool) -> Self {
        let Self::Stitch(cause) = self else { return self };
        match cause {
            Cause::FrameTooSmall { frame, .. } => {
                Self::Frames { frames: vec![name(frame)], source: cause }
            }
            Cause::CropLeavesGap { first, second } => {
                Self::Frames { frames: vec![name(first), name(second)], source: cause }
            }
            _ => match cause.refused_pair() {
                Some(pair) => Self::Refused(Box::new(Refusal {
                    cause,
                    frames: pair.map(name),
                    pair: None,
                    pieces: Vec::new(),
                    is_unordered,
                })),
                None => Self::Stitch(cause),
            },
        }
    }
}

/// The first two frames that do not join.
#[derive(Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// Why not. It counts frames in the order given.
    pub cause: Cause,
    /// Which ones.
    pub frames: [FrameName; 2],
    /// The two side by side, as [`Stitcher::refused_pair`](crate::Stitcher::refused_pair) has them,
    /// for [`Stitched::write_explanation`].
    pub pair: Option<Stitched>,
    /// The stretches of the page that did join, if [`partial`](super::Settings::partial) is set.
    pub pieces: Vec<Stitched>,
    is_unordered: bool,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = &self.frames;
        if a.number.or(b.number).is_some() {
            f.write_str("part of the page is missing: ")?;
        }
        match self.cause {
            Cause::NoOverlap { .. } if self.is_unordered => {
                write!(f, "no chain of overlapping frames joins {a} and {b}")
            }
            Cause::Ambiguous { shifts: [[x, y], [other_x, other_y]], .. } => write!(
                f,
                "the match of {a} and {b} is ambiguous: shifts of {x},{y} and {other_x},{other_y} \
                 fit about equally well"
            ),
            Cause::BlankOverlap { .. } => {
                write!(f, "{a} and {b} do not overlap, or only where both are blank")
            }
            Cause::OtherScale { scale, .. } => {
                write!(f, "{b} shows the page at {scale:.2} times the scale of {a}")
            }
            Cause::ContentDiffers { shift: [x, y], .. } => write!(
                f,
                "{a} and {b} nearly fit at a shift of {x},{y}, but their content differs there: \
                 the page changed, or they do not overlap"
            ),
            Cause::Distorted { .. } => write!(
                f,
                "{a} and {b} differ by rotation, zoom or perspective, which cannot be stitched"
            ),
            _ => write!(f, "{a} and {b} do not overlap, or share too little to place them"),
        }
    }
}
