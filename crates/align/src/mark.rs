/// What happened in a part of the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MarkKind {
    /// One frame gives way to the next.
    Seam,
    /// A frame had a header, a footer, a sidebar or a scrollbar here, which was left out.
    Fixed,
    /// Something floated over the page in one frame, so the other frame was used.
    Floating,
    /// The frames disagreed, as they do over an animation.
    Changing,
    /// In the picture of a refused pair, detail that fits the other frame.
    Matching,
}

/// A rectangle of the page, for explaining a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    /// What happened there.
    pub kind: MarkKind,
    /// Its left edge.
    pub x: u32,
    /// Its top edge.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}
