//! What each explanation of a conflict costs.
//!
//! A video or the pointer costs little. Differences scattered through matching content, the mark
//! of similar rows laid on one another, cost most. The costs were set on generated captures of
//! documents, chats and tables.

/// How a kind of conflict counts, for each cell.
pub(super) struct Cost {
    /// The support that it takes to overrule it.
    support: f32,
    /// Its weight when rival shifts are compared.
    doubt: f32,
}

/// Content under something fixed inside the viewport, such as a floating button.
pub(super) const COVERED: Cost = Cost { support: 0.05, doubt: 0.12 };
/// The same where much of the viewport looks fixed, as a table does that scrolled by whole rows.
pub(super) const PATTERN: Cost = Cost { support: 0.3, doubt: 0.4 };
/// The outline of a floating button, which changes with what is behind it.
pub(super) const FLOATING: Cost = Cost { support: 0.1, doubt: 0.15 };
/// A video, an animation or a picture that has loaded meanwhile, by the square root of its size.
pub(super) const PICTURE: Cost = Cost { support: 0.4, doubt: 0.22 };
/// The same where both frames have a picture, and the support that this stands in for.
pub(super) const VIDEO: Cost = Cost { support: 0.0, doubt: 0.12 };
pub(super) const LINED_UP: f32 = 4.0;
/// The gaps in a picture's rectangle, which show that text is mixed in.
pub(super) const RAGGED: Cost = Cost { support: 0.06, doubt: 0.11 };
/// Text that the other frame shows where a picture is.
pub(super) const HIDDEN_TEXT: Cost = Cost { support: 0.8, doubt: 0.6 };
/// Lines at the start of the overlap, above a border that stayed: a section header that swapped.
pub(super) const STICKY_BAND: Cost = Cost { support: 0.25, doubt: 0.15 };
/// Other lines at the start, such as a translucent header, and those at the end.
pub(super) const LEADING_BAND: Cost = Cost { support: 0.9, doubt: 0.3 };
pub(super) const TRAILING_BAND: Cost = Cost { support: 1.5, doubt: 1.0 };
/// Lines at either end that have other paper throughout: a bar that hid or appeared.
pub(super) const BAR: Cost = Cost { support: 0.2, doubt: 0.03 };
/// The share of a band's cost that a straight line costs.
pub(super) const BORDER_SHARE: f32 = 0.2;
/// The pointer or a caret, once in each frame.
pub(super) const POINTER: Cost = Cost { support: 1.5, doubt: 0.25 };
/// The same where it has the very shape of an arrow at the plain scale.
pub(super) const ARROW: Cost = Cost { support: 0.6, doubt: 0.12 };
/// A highlight, through which the same writing shows.
pub(super) const TINTED: Cost = Cost { support: 0.25, doubt: 0.15 };
/// One thing that came or went, such as a tooltip. Its first cells cost as much as
/// scattered ones, because a small change could be the one word that tells two rows apart.
pub(super) const SPOT: Cost = Cost { support: 1.5, doubt: 0.3 };
/// The same where text took the place of other text, as it does between passages that are alike.
pub(super) const REWRITTEN: Cost = Cost { support: 4.0, doubt: 0.5 };
/// The same where it has a body far lighter or darker than the page.
pub(super) const TOAST: Cost = Cost { support: 0.4, doubt: 0.08 };
pub(super) const SPOT_CORE: f32 = 6.0;
pub(super) const SCATTERED: Cost = Cost { support: 12.0, doubt: 1.0 };
/// What each scattered place weighs at least.
pub(super) const LEAST_SCATTERED: f32 = 3.0;
/// The support that it takes to overrule any unexplained conflict, since a phrase can come twice.
pub(super) const OVERRULING: f32 = 25.0;
/// The factor by which an arrow is less of a reason for that.
pub(super) const ARROW_DISCOUNT: f32 = 6.0;

/// The sum of the costs.
#[derive(Default)]
pub(super) struct Charges {
    pub(super) support: f32,
    pub(super) doubt: f32,
    /// Whether a conflict was excused that could be the one difference between two rows.
    pub(super) is_contestable: bool,
    /// Whether both frames have a changing picture in the same place of the page.
    pub(super) has_video: bool,
    /// Whether one frame has a bar of other paper at an end of the overlap.
    pub(super) has_bar: bool,
}

impl Charges {
    pub(super) fn add(&mut self, cost: &Cost, weight: f32) {
        self.support += cost.support * weight;
        self.doubt += cost.doubt * weight;
    }
}
