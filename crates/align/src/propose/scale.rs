//! Whether one frame shows the other's content at another scale, for naming a refusal's cause.

use rayon::prelude::*;

use super::corners::{corners, voters};
use super::query;
use crate::Error;
use crate::backend::Kernels;
use crate::cpu::search::{Candidates, Query};
use crate::features::corners::scaled_patch;
use crate::geometry::{X, Y};
use crate::link::CELL;
use crate::model::scene::Scene;
use crate::tuning::{PLENTY, SCALE_STEPS};

/// A corner of the second frame, and where it was found in the first.
type Sighting = [[f32; 2]; 2];

/// The size of the content in the second frame over that in the first, if enough corners agree
/// on one that is not about 1.
pub(crate) async fn find(
    scene: &Scene<'_>,
    kernels: &mut Kernels<'_>,
) -> Result<Option<f32>, Error> {
    let both @ [first, second] = corners(scene);
    let widths = scene.sizes().map(|size| size[X] as f32);
    let mut scales: Vec<f32> =
        (-SCALE_STEPS..=SCALE_STEPS).map(|i| (i as f32 / SCALE_STEPS as f32).exp2()).collect();
    scales.extend(
        Some(widths[1] / widths[0]).filter(|ratio| (0.25..=4.0).contains(ratio) && *ratio != 1.0),
    );
    let voters = voters(scene, second, PLENTY * PLENTY);
    let asked: Vec<_> = (scales.par_iter().enumerate())
        .flat_map_iter(|(step, &scale)| {
            voters.iter().filter_map(move |&i| {
                let centre = second.list[i].centre;
                let patch = scaled_patch(&scene.frames[1].luma, centre, scale)?;
                Some((
                    step,
                    centre,
                    query(patch, [first.candidates(), Candidates::default()], false),
                ))
            })
        })
        .collect();
    // With no room for noise, the places are the nearest candidates alone.
    let nearest = |&(.., query): &(_, _, _)| Query { spread: 16, slack: 0, ..query };
    let queries: Vec<_> = asked.iter().map(nearest).collect();
    let found = kernels.search(both.map(|corners| &corners.lines[..]), &queries).await?;
    let mut sightings = vec![Vec::new(); scales.len()];
    for (&(step, centre, _), found) in asked.iter().zip(&found) {
        if let &[place] = found.places() {
            sightings[step]
                .push([centre, first.list[place as usize].centre].map(|p| p.map(|v| v as f32)));
        }
    }
    let agreeing = scales.iter().zip(&sightings).map(|(&scale, all)| consensus(all, scale));
    let best = agreeing.max_by_key(Vec::len).filter(|best| best.len() >= PLENTY);
    let scale = best.map(|best| spread(&best, 0) / spread(&best, 1));
    Ok(scale.filter(|scale| scale.log2().abs() > 0.5 / SCALE_STEPS as f32))
}

/// The most sightings that lie as one of them says that they should, at about this scale.
fn consensus(sightings: &[Sighting], scale: f32) -> Vec<Sighting> {
    let error = (0.5 / SCALE_STEPS as f32).exp2() - 1.0;
    let agrees = |seed: &Sighting, other: &Sighting| {
        let [from, to] = [0, 1].map(|side| [X, Y].map(|axis| other[side][axis] - seed[side][axis]));
        let miss = (from[X] / scale - to[X]).abs() + (from[Y] / scale - to[Y]).abs();
        miss <= CELL as f32 / 2.0 + error * (to[X].abs() + to[Y].abs())
    };
    let with = |seed| sightings.iter().filter(move |other| agrees(seed, other));
    let seed = sightings.iter().max_by_key(|&seed| with(seed).count());
    seed.map_or(Vec::new(), |seed| with(seed).copied().collect())
}

/// The root of the sum of one side's squared distances from their mean.
fn spread(sightings: &[Sighting], side: usize) -> f32 {
    let scatter = |axis: usize| {
        let values = || sightings.iter().map(|sighting| sighting[side][axis]);
        let mean = values().sum::<f32>() / sightings.len() as f32;
        values().map(|v| (v - mean).powi(2)).sum::<f32>()
    };
    (scatter(X) + scatter(Y)).sqrt().max(1.0)
}
