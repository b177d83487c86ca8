//! Finds the shift between two frames, or the reason that there is none.
//!
//! Strips of the second frame propose shifts, and each shift is verified over its whole overlap.

mod buttons;
pub(crate) mod changes;
mod conflicts;
mod contest;
mod costs;
pub(crate) mod evidence;
pub(crate) mod features;
pub(crate) mod kernels;
mod misprints;
mod panels;
mod patches;
mod pictures;
mod refine;
mod repeats;
mod rims;
pub(crate) mod strips;
mod thumb;
mod tones;
mod verdict;

use self::changes::Changes;
use self::contest::Contest;
use self::evidence::Evidence;
use self::features::Features;
use self::kernels::Backend;
use self::verdict::Verdict;
use crate::geometry::{Shift, add, sub};
use crate::{Error, Options};

/// Two frames' features and what changed between them.
pub(crate) struct Pair<'a> {
    pub(crate) first: &'a Features,
    pub(crate) second: &'a Features,
    pub(crate) changes: &'a Changes,
}

/// A matched pair.
#[derive(Debug)]
pub(crate) struct Link {
    /// The shift between the frames, where `evidence` has that between their features.
    pub(crate) offset: Shift,
    pub(crate) confidence: f32,
    pub(crate) changes: Changes,
    /// Absent where nothing scrolled.
    pub(crate) evidence: Option<Evidence>,
}

/// Which shifts to consider.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Anywhere,
    /// Only a straight scroll that the first, sparse searches settle.
    Plain,
    /// Only straight scrolls, which are quick to rule out.
    Straight,
    /// This offset between the frames, which is taken as true.
    Known(Shift),
}

pub(crate) async fn link(
    _: &Backend,
    [first, second]: [&Features; 2],
    indices: [usize; 2],
    options: &Options,
    reach: Reach,
) -> Result<Link, Error> {
    let mut kernels = kernels::Kernels(first, second);
    let changes = Changes::new(first, second, kernels.verify(&[[0, 0]]).await?.remove(0));
    let pair = Pair { first, second, changes: &changes };
    // Transparent padding moves the features within their frames.
    let padding = sub(first.origin, second.origin);
    let (evidence, confidence) = if let Reach::Known(offset) = reach {
        let shift = sub(offset, padding);
        let residuals = kernels.verify(&[shift]).await?;
        (
            (shift != [0, 0]).then(|| Evidence::weigh(&pair, shift, &residuals[0], &|_, _| false)),
            1.0,
        )
    } else if changes.is_identical()
        && (changes.fixed > 0.0 || first.edges.size == second.edges.size)
    {
        (None, 1.0)
    } else {
        let mut contest = Contest::new(pair, kernels);
        contest.run(options, reach).await?;
        let [first, second] = indices;
        match contest.decide() {
            Verdict::Scrolled { evidence, confidence } => (Some(evidence), confidence),
            Verdict::Still { confidence } => (None, confidence),
            Verdict::Ambiguous(shifts) => {
                let shifts = shifts.map(|shift| add(shift, padding));
                return Err(Error::Ambiguous { first, second, shifts });
            }
            Verdict::Distorted => return Err(Error::Distorted { first, second }),
            Verdict::NoOverlap => return Err(Error::NoOverlap { first, second }),
        }
    };
    if evidence.is_none()
        && !matches!(reach, Reach::Known(_))
        && !first.looks_like(second, changes.fixed > 0.0)
    {
        return Err(Error::NoOverlap { first: indices[0], second: indices[1] });
    }
    let offset = add(evidence.as_ref().map_or([0, 0], |evidence| evidence.shift), padding);
    Ok(Link { offset, confidence, changes, evidence })
}
