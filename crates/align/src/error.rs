use crate::{MAX_FRAME_PIXELS, MAX_FRAME_SIDE, MAX_PAGE_SIDE, MIN_FRAME_SIDE};

/// Why frames could not be stitched or searched. Frames count from 0, in the order given.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No translation makes the two frames agree.
    #[error("frames {first} and {second} do not overlap")]
    NoOverlap {
        /// One frame of the pair.
        first: usize,
        /// The other.
        second: usize,
    },
    /// Two translations fit about equally well.
    #[error("frame {second} fits frame {first} both at {:?} and at {:?}", shifts[0], shifts[1])]
    Ambiguous {
        /// One frame of the pair.
        first: usize,
        /// The other.
        second: usize,
        /// The two best positions of the second frame in the first, as x and y.
        shifts: [[i32; 2]; 2],
    },
    /// Where the frames could overlap, they show nothing that fixes a position.
    #[error("frames {first} and {second} have only blank space where they could overlap")]
    BlankOverlap {
        /// One frame of the pair.
        first: usize,
        /// The other.
        second: usize,
    },
    /// The frames show the page at different sizes.
    #[error("frame {second} shows the page at {scale:.2} times the scale of frame {first}")]
    OtherScale {
        /// One frame of the pair.
        first: usize,
        /// The other.
        second: usize,
        /// The size of the content in the second frame, over that in the first.
        scale: f32,
    },
    /// The frames nearly fit, but part of the overlap shows other content. Either the page changed,
    /// or it repeats itself and the frames do not overlap.
    #[error("frame {second} nearly fits frame {first} at {shift:?}, but their content differs")]
    ContentDiffers {
        /// One frame of the pair.
        first: usize,
        /// The other.
        second: usize,
        /// The best position of the second frame in the first, as x and y.
        shift: [i32; 2],
    },
    /// The frames overlap, but their parts need different translations.
    #[error("frames {first} and {second} differ by rotation, zoom or perspective")]
    Distorted {
        /// One frame of the pair.
        first: usize,
        /// The other.
        second: usize,
    },
    /// [`Options::output_crop`](crate::Options::output_crop) takes away more than the overlap.
    #[error("the output crop leaves a gap between frames {first} and {second}")]
    CropLeavesGap {
        /// One frame of the pair.
        first: usize,
        /// The other.
        second: usize,
    },
    /// There is nothing to stitch.
    #[error("no frames were given")]
    NoFrames,
    /// Too little of a frame is left after the crop and its transparent border.
    #[error(
        "only {width}x{height} pixels of frame {frame} are visible; \
         at least {MIN_FRAME_SIDE}x{MIN_FRAME_SIDE} are needed"
    )]
    FrameTooSmall {
        /// The frame.
        frame: usize,
        /// Its visible width.
        width: u32,
        /// Its visible height.
        height: u32,
    },
    /// A picture is past [`MAX_FRAME_SIDE`] or [`MAX_FRAME_PIXELS`].
    #[error(
        "a {width}x{height} frame is past the limit of {MAX_FRAME_SIDE} pixels a side \
         and {MAX_FRAME_PIXELS} in all"
    )]
    FrameTooLarge {
        /// Its width.
        width: u32,
        /// Its height.
        height: u32,
    },
    /// The page would be past [`Options::max_page_side`](crate::Options::max_page_side).
    #[error(
        "a {width}x{height} page is past the side that the options allow, at most {MAX_PAGE_SIDE} pixels"
    )]
    PageTooLarge {
        /// Its width.
        width: u32,
        /// Its height.
        height: u32,
    },
    /// [`Options::window_rows`](crate::Options::window_rows) is out of range.
    #[error("a window of {rows} rows is not between 1 and {max}")]
    BadWindow {
        /// The rows asked for.
        rows: u32,
        /// The most allowed.
        max: u32,
    },
    /// A strip search has no window rows, no anchors or no offsets.
    #[error(
        "a strip search needs a window, an anchor and an offset, and got {window}, {anchors} and {offsets}"
    )]
    NoCandidates {
        /// Rows in the window.
        window: u32,
        /// The number of anchors.
        anchors: u32,
        /// The number of offsets.
        offsets: u32,
    },
    /// A strip search reaches past the bottom of a picture, or the picture has no columns.
    #[error(
        "the strip search needs {rows} rows of the {picture} picture, which is {width}x{height}"
    )]
    StripOutside {
        /// `"first"` or `"second"`.
        picture: &'static str,
        /// The rows that the search reads.
        rows: u64,
        /// The picture's width.
        width: u32,
        /// The picture's height.
        height: u32,
    },
    /// A blocking call was made on a GPU in a browser.
    #[error("a browser's GPU cannot be waited for; use the async form of this call")]
    WouldBlock,
    /// A plane does not fit its slice, or the device failed.
    #[error(transparent)]
    Core(#[from] twinpass_gpu_core::Error),
}

impl Error {
    /// The two frames, if the error is that they do not join. A live capture can go on after it.
    pub fn refused_pair(&self) -> Option<[usize; 2]> {
        match *self {
            Self::NoOverlap { first, second }
            | Self::Ambiguous { first, second, .. }
            | Self::BlankOverlap { first, second }
            | Self::OtherScale { first, second, .. }
            | Self::ContentDiffers { first, second, .. }
            | Self::Distorted { first, second } => Some([first, second]),
            _ => None,
        }
    }
}
