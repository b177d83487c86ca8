//! Starting weights, set by hand.

use super::score::{Network, Score, Unit};

pub(super) static MOVED: Score = Score {
    credit: Network { linear: Unit([8.4, 0.5, 0.0, 2.4, 0.0, 0.0, 0.0, 0.0, -2.0, 0.0, 3.4, 0.0, -8.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.5], -4.2), hidden: &[] },
    cost: Network { linear: Unit([1.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -2.0, -2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], -2.0), hidden: &[] },
    weight: 2.5,
};

pub(super) static STILL: Score = Score {
    credit: Network { linear: Unit([0.0, 0.0, 0.0, 0.0, 0.0, 7.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -8.0, 0.0, 0.0, -6.0, 0.0, 0.0, 0.0], 1.0), hidden: &[] },
    cost: Network { linear: Unit([1.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], -2.5), hidden: &[] },
    weight: 2.5,
};
