//! The evidence for a pair's hypotheses, which `training/align/fit.py` fits the score on.

use crate::backend::Backend;
use crate::contest::Contest;
use crate::features::Features;
use crate::geometry::Rect;
use crate::link::Hints;
use crate::model::Hypothesis;
use crate::{Error, Options, Plane, pair};

/// One line of JSON: the shift and the inputs of the still hypothesis,
/// and of each one that a full search scores.
pub fn evidence(frames: [Plane<'_, u8>; 2]) -> Result<String, Error> {
    let [first, second] = frames.map(|luma| {
        let rect = Rect::of_size([luma.width() as i32, luma.height() as i32]);
        Features::new(rect, &Options::default(), &|y, out| {
            out.copy_from_slice(&luma.data()[y as usize * luma.stride()..][..out.len()]);
            Vec::new()
        })
    });
    let (frames, hints, backend) = ([&first, &second], Hints::default(), Backend::Cpu);
    backend.block_on(async {
        let mut contest = Contest::new(&backend, frames, &hints).await?;
        let (still, moved) = (contest.still(), contest.search().await?);
        let describe = |hypothesis: &Hypothesis| {
            let Hypothesis { explanation, evidence, .. } = hypothesis;
            format!(
                r#"{{"shift":{:?},"strained":{},"summary":{:.3?},"regions":{:.3?}}}"#,
                explanation.shift,
                pair::is_strained(contest.scene(), hypothesis),
                evidence.summary,
                evidence.regions
            )
        };
        let hypotheses: Vec<String> = [&still].into_iter().chain(&moved).map(describe).collect();
        Ok(format!("[{}]", hypotheses.join(",")))
    })
}
