//! The sizes that frames and pages may have.

/// The longest side of a frame, in pixels.
pub const MAX_FRAME_SIDE: u32 = 65_535;
/// The most pixels in a frame: twice those of an 8K screen.
pub const MAX_FRAME_PIXELS: u64 = 1 << 26;
/// The shortest side of a frame's visible part, in pixels.
pub const MIN_FRAME_SIDE: u32 = 8;
/// The longest side of a page, in pixels.
pub const MAX_PAGE_SIDE: u32 = 1 << 24;
