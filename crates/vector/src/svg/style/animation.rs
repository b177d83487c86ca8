//! CSS animations in a still picture.

/// One of an element's animations.
pub(in crate::svg) struct Animation<'a> {
    pub(super) name: &'a str,
    pub(super) fill: &'a str,
    pub(super) direction: &'a str,
    pub(super) count: &'a str,
    pub(super) is_paused: bool,
    /// In seconds or milliseconds. Only its sign matters.
    pub(super) delay: f32,
}

impl Animation<'_> {
    /// Whether it goes on for ever, so that a still picture may lack what it shows later.
    pub(in crate::svg) fn is_endless(&self) -> bool {
        self.count == "infinite" && !self.is_paused
    }

    /// Whether it stands still somewhere between its keyframes.
    pub(in crate::svg) fn is_paused_midway(&self) -> bool {
        self.is_paused && self.delay < 0.0
    }

    /// The keyframe that is drawn: 0 for `from` and 1 for `to`. One that ends shows what it holds, and any other its
    /// start.
    pub(super) fn held_end(&self) -> Option<usize> {
        let is_reversed = self.direction.ends_with("reverse");
        if self.is_paused || self.is_endless() {
            let waits = self.is_paused && self.delay > 0.0;
            let shows = !waits || matches!(self.fill, "backwards" | "both");
            return shows.then_some(usize::from(is_reversed));
        }
        let is_even = self.count.parse::<u32>().is_ok_and(|count| count % 2 == 0);
        let ends_reversed = is_reversed != (is_even && self.direction.starts_with("alternate"));
        matches!(self.fill, "forwards" | "both").then_some(usize::from(!ends_reversed))
    }
}
