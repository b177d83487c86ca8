//! Runs the searches that a pair needs, and scores the shifts that they propose.

use rayon::prelude::*;

use crate::Error;
use crate::backend::{Backend, Kernels};
use crate::cpu::compare::Overlap;
use crate::features::Features;
use crate::geometry::{Point, X, Y, on_axis};
use crate::link::{CELL, Hints};
use crate::model::Hypothesis;
use crate::model::explain::Compared;
use crate::model::scene::Scene;
use crate::propose::settle::settle;
use crate::propose::{Proposal, corners, distinct, strips};
use crate::tuning::{ACCEPT, ENOUGH, KEEP, SPARSE, SURE, VOTERS};

/// The voters of a search, and the vertical shifts that it keeps.
fn limits(full: bool) -> [usize; 2] {
    if full { [VOTERS, KEEP] } else { [VOTERS / SPARSE, KEEP / 2] }
}

/// A pair that is being matched.
pub(crate) struct Contest<'a> {
    scene: Scene<'a>,
    kernels: Kernels<'a>,
    /// The cells that vote for vertical shifts, once a search has needed them.
    voters: Option<Vec<Point>>,
}

/// The hypotheses that were scored. There is at least one.
pub(crate) struct Field {
    /// The best first.
    pub(crate) moved: Vec<Hypothesis>,
    /// That nothing scrolled, unless a shift left it no chance.
    still: Option<Hypothesis>,
}

impl Field {
    /// The probability of a score among the shifts, where "none of them" scores 0.
    fn share(&self, score: f32) -> f32 {
        let scores = self.moved.iter().map(|hypothesis| hypothesis.score).chain([0.0]);
        1.0 / scores.map(|other| (other - score).exp()).sum::<f32>()
    }

    /// The most probable hypothesis. That nothing scrolled only competes for what the shifts leave,
    /// so content that moved is never dropped because the rest of the screen stood still.
    pub(crate) fn best(&self) -> (&Hypothesis, f32) {
        let moved = self.moved.first().map(|best| (best, self.share(best.score)));
        let still = self.still.as_ref().map(|h| (h, self.share(0.0) / (1.0 + (-h.score).exp())));
        let best = still.into_iter().chain(moved).max_by(|a, b| a.1.total_cmp(&b.1));
        best.expect("a field without a shift has the still hypothesis")
    }

    /// Where a page repeats itself, a step also fits as a shorter one or as one back, and those have
    /// the larger overlap. So a step unlike the last is in doubt if one more like it would do alone.
    pub(crate) fn is_contested(&self, scene: &Scene<'_>) -> bool {
        let offset = |hypothesis: &Hypothesis| scene.offset(hypothesis.explanation.shift);
        let best = offset(self.best().0);
        scene.hints.stride.filter(|stride| !stride.holds(best)).is_some_and(|stride| {
            let mut good = self.moved.iter().filter(|h| 1.0 / (1.0 + (-h.score).exp()) >= ACCEPT);
            good.any(|rival| stride.miss(offset(rival)) < stride.miss(best))
        })
    }
}

impl<'a> Contest<'a> {
    pub(crate) async fn new(
        backend: &Backend,
        frames: [&'a Features; 2],
        hints: &'a Hints<'a>,
    ) -> Result<Self, Error> {
        let mut kernels = backend.load(frames.map(|frame| &frame.luma))?;
        let overlap = Overlap::new(frames.map(|frame| frame.luma.size), [[0, 0]; 2]);
        let unshifted = kernels.compare(&[overlap]).await?.remove(0);
        Ok(Self { scene: Scene::new(frames, hints, unshifted), kernels, voters: None })
    }

    pub(crate) fn scene(&self) -> &Scene<'a> {
        &self.scene
    }

    pub(crate) fn parts(&mut self) -> (&Scene<'a>, &mut Kernels<'a>) {
        (&self.scene, &mut self.kernels)
    }

    /// Searches no further than it takes to be sure.
    pub(crate) async fn play(&mut self) -> Result<Field, Error> {
        let [first, second] = self.scene.frames.map(|frame| &frame.luma);
        if first.size == second.size && first.bytes == second.bytes {
            let still = Hypothesis { score: f32::INFINITY, ..self.still() };
            return Ok(Field { moved: Vec::new(), still: Some(still) });
        }
        // A stride is given for a second opinion, which needs the rivals.
        if self.scene.hints.stride.is_some() {
            return Ok(Field { moved: self.search().await?, still: Some(self.still()) });
        }
        let sparse = self.propose(false).await?;
        let mut field = Field { moved: Vec::new(), still: None };
        // Shifts with so few votes are never sure. They only matter if they could upset a duplicate.
        if sparse.iter().all(|proposal| proposal.weight <= ENOUGH as f32) {
            field.still = Some(self.still());
        }
        if field.still.is_none() || field.best().1 >= SURE {
            field.moved = self.rank(&sparse, false).await?;
        }
        if field.still.is_none() && field.best().1 >= SURE {
            return Ok(field);
        }
        field.still.get_or_insert_with(|| self.still());
        if field.best().1 < SURE || field.still.as_ref().is_some_and(|still| self.has_crept(still))
        {
            field.moved = self.search().await?;
        }
        Ok(field)
    }

    pub(crate) fn still(&self) -> Hypothesis {
        let cells = &self.scene.unshifted;
        let compared = Compared { shift: [0, 0], shifted: cells, unshifted: [cells; 2] };
        Hypothesis::new(&self.scene, compared, &[])
    }

    /// Whether what passes for noise between still frames is a move of a pixel or two.
    fn has_crept(&self, still: &Hypothesis) -> bool {
        let mut corners = still.explanation.matches();
        corners.retain(|corner| self.scene.moving_ink(corner.map(|v| v / CELL)) > 0);
        settle(self.scene.frames, &corners, [0, 0], |shift| self.scene.allows(shift)) != [0, 0]
    }

    /// Scores the shifts of a full search, best first.
    pub(crate) async fn search(&mut self) -> Result<Vec<Hypothesis>, Error> {
        let proposals = self.propose(true).await?;
        self.rank(&proposals, true).await
    }

    /// Whether the strips are searched, and whether the corners are. The sparse search looks only
    /// the likeliest way.
    fn ways(&self, full: bool) -> [bool; 2] {
        let scene = &self.scene;
        let allows = |axis: usize| [-1, 1].iter().any(|&by| scene.allows(on_axis(axis, by, 0)));
        let drifts = scene.hints.forecast.is_some_and(|forecast| forecast.offset[X].abs() >= 1.0);
        let vertical = allows(Y) && (full || !drifts);
        [vertical, allows(X) && (full || !vertical)]
    }

    async fn propose(&mut self, full: bool) -> Result<Vec<Proposal>, Error> {
        let [vertical, anywhere] = self.ways(full);
        let Self { scene, kernels, voters } = self;
        let (scene, [budget, _]) = (&*scene, limits(full));
        let mut upright = async |kernels: &mut Kernels<'_>| match vertical {
            true => search_strips(scene, kernels, voters, 0, full).await,
            false => Ok(Vec::new()),
        };
        let any_way = async |kernels: &mut Kernels<'_>| match anywhere {
            true => corners::propose(scene, kernels, budget / 2, KEEP / 2).await,
            false => Ok(Vec::new()),
        };
        let (first, second) = match *kernels {
            // Each search has serial stretches, which the other's work fills.
            Kernels::Cpu(frames) => rayon::join(
                || Backend::Cpu.block_on(upright(&mut Kernels::Cpu(frames))),
                || Backend::Cpu.block_on(any_way(&mut Kernels::Cpu(frames))),
            ),
            #[cfg(feature = "gpu")]
            Kernels::Gpu(_) => (upright(kernels).await, any_way(kernels).await),
        };
        let proposals = [first?, second?].concat();
        let mut proposals = distinct(proposals, |proposal| proposal.shift);
        let most = proposals.iter().map(|proposal| proposal.weight).fold(0.0, f32::max);
        proposals.retain(|proposal| full || proposal.weight * SPARSE as f32 >= most);
        Ok(proposals)
    }

    /// Scores the proposals, best first.
    async fn rank(&mut self, proposals: &[Proposal], full: bool) -> Result<Vec<Hypothesis>, Error> {
        let mut moved = self.weigh(proposals).await?;

        // Corners are too few to tell a table's rows apart, or to support a short overlap. But they
        // find a sideways drift, at which the strips can do both.
        let agreeing = moved.iter().filter(|h| h.evidence.matches > h.evidence.conflicts);
        let likeliest = agreeing.max_by(|a, b| a.score.total_cmp(&b.score));
        let drift = likeliest.map_or(0, |hypothesis| hypothesis.explanation.shift[X]);
        if self.ways(full)[0] && drift != 0 {
            let Self { scene, kernels, voters } = self;
            let proposals = search_strips(scene, kernels, voters, drift, full).await?;
            moved.extend(self.weigh(&proposals).await?);
        }
        moved.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(distinct(moved, |hypothesis| hypothesis.explanation.shift))
    }

    async fn weigh(&mut self, proposals: &[Proposal]) -> Result<Vec<Hypothesis>, Error> {
        let Self { scene, kernels, .. } = self;
        let overlaps = proposals.iter().flat_map(|p| Compared::overlaps(scene.sizes(), p.shift));
        let cells = kernels.compare(&overlaps.collect::<Vec<_>>()).await?;
        let weigh = |(Proposal { shift, votes, .. }, cells): (&Proposal, &[_])| {
            let unshifted = [&cells[1], &scene.unshifted];
            Hypothesis::new(scene, Compared { shift: *shift, shifted: &cells[0], unshifted }, votes)
        };
        Ok(proposals.par_iter().zip(cells.par_chunks(2)).map(weigh).collect())
    }
}

async fn search_strips(
    scene: &Scene<'_>,
    kernels: &mut Kernels<'_>,
    voters: &mut Option<Vec<Point>>,
    drift: i32,
    full: bool,
) -> Result<Vec<Proposal>, Error> {
    let voters = voters.get_or_insert_with(|| strips::voters(scene));
    strips::propose(scene, kernels, voters, drift, limits(full), full).await
}
