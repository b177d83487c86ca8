use crate::DepthKind;

/// Why a file was not read, or a frame not processed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes start like none of the formats.
    #[error("not an EXR, PFM, .flo, .dpt or .npy file")]
    UnknownFormat,
    /// The file ends early.
    #[error("the {format} file is truncated: {detail}")]
    Truncated {
        /// The format's name.
        format: &'static str,
        /// What is missing.
        detail: String,
    },
    /// The file breaks its format, or uses a part of it that is not read.
    #[error("the {format} file is damaged or of an unsupported kind: {detail}")]
    Unreadable {
        /// The format's name.
        format: &'static str,
        /// What is wrong.
        detail: String,
    },
    /// A side is above [`MAX_SIDE`](crate::MAX_SIDE), or the pixels take more than 16 GiB.
    #[error("{}x{} pixels in {bytes} bytes are over the limit of 32768 a side and 16 GiB", size[0], size[1])]
    TooLarge {
        /// Width and height.
        size: [u64; 2],
        /// Of the decoded pixels.
        bytes: u64,
    },
    /// The system refused memory for this many bytes of pixels.
    #[error("there is not enough memory for {0} bytes of pixels")]
    OutOfMemory(u64),
    /// Only an EXR file has what was asked for.
    #[error("it is not an EXR file, so it {0}")]
    NotExr(&'static str),
    /// A file has the wrong number of channels for its part in the job.
    #[error("it has {found} channel(s), but {what} has {expected}")]
    ChannelCount {
        /// Depth, motion or colour.
        what: &'static str,
        /// What that may have.
        expected: &'static str,
        /// What the file has.
        found: usize,
    },
    /// An EXR file lacks a pass or a channel.
    #[error("{missing}; the channels are {}", found.join(", "))]
    NoChannel {
        /// What was looked for.
        missing: String,
        /// The names of all channels.
        found: Vec<String>,
    },
    /// More than one layer would do, and [`Channels::layer`](super::Channels::layer) names none.
    #[error("it has the layers {0:?}, and one must be picked")]
    SeveralLayers(Vec<String>),
    /// Passes that belong together cover different pixels.
    #[error("the data window of {what} is {window}, but that of {other} is {other_window}")]
    Windows {
        /// The first pass.
        what: &'static str,
        /// Its size and corner.
        window: String,
        /// The second pass.
        other: &'static str,
        /// Its size and corner.
        other_window: String,
    },
    /// A motion encoding was given for a pass that has its own.
    #[error(
        "a Vector pass is in Blender's units and directions; name its channels to give it others"
    )]
    KnownEncoding,
    /// Most of the depth means nothing as the kind that it was said to be.
    #[error("{percent}% of the depth is not valid as {kind:?} depth: {hint}")]
    InvalidDepth {
        /// Of all pixels.
        percent: u32,
        /// What the options say.
        kind: DepthKind,
        /// What it looks like instead.
        hint: &'static str,
    },
    /// The pass refused the options or the sizes, or the device failed.
    #[error(transparent)]
    Pass(#[from] crate::Error),
}

/// Something about a frame that its user should know.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// Every vector of an EXR file's motion is zero.
    #[error(
        "the motion is zero everywhere; Cycles leaves its Vector pass empty while motion blur is on"
    )]
    NoMotion,
    /// Whole areas of linear depth are 0, and were taken for the background.
    #[error("areas of depth 0 were taken for the background; a sky depth of 0 says so outright")]
    ZeroIsBackground,
    /// A part of the depth is invalid.
    #[error("{percent}% of the depth is not valid as {kind:?} depth, and hides nothing: {hint}")]
    InvalidDepth {
        /// Of all pixels.
        percent: u32,
        /// What the options say.
        kind: DepthKind,
        /// What it looks like instead.
        hint: &'static str,
    },
}

impl From<crate::CoreError> for Error {
    fn from(error: crate::CoreError) -> Self {
        Self::Pass(error.into())
    }
}
