//! Takes a row through the stages that the plan needs.

use super::block::Sweeper;
use super::extras::{self, Choice};
use super::gather::{Gatherer, Inputs};
use super::mask::History;
use super::offset::{follow, unpack};
use super::resolution::Upscaler;
use super::scan::{LANES, Scanner};
use super::sky_fill::SkyFiller;
use crate::extras::Optional;
use crate::{Motion, SkyFill};

/// One thread's stages, with their scratch rows.
pub(super) struct Worker<'a, M> {
    inputs: Inputs<'a, M>,
    history: Option<&'a History<'a>>,
    sweeper: Option<Sweeper<'a, M>>,
    sky_filler: Option<SkyFiller<'a>>,
    /// Made for the first row that the sweeper cannot do.
    stages: Option<Box<Stages<'a, M>>>,
}

impl<'a, M: Motion> Worker<'a, M> {
    pub(super) fn new(inputs: Inputs<'a, M>, history: Option<&'a History<'a>>) -> Self {
        let Inputs { plan, depth, motion, .. } = inputs;
        let search = &plan.search;
        Self {
            inputs,
            history,
            sweeper: Sweeper::new(search, depth, motion).filter(|_| !plan.needs_sources()),
            sky_filler: (search.sky_fill != SkyFill::Off).then(|| SkyFiller::new(search, depth)),
            stages: None,
        }
    }

    /// Writes row `y` of the image, which is `row` of its band.
    pub(super) fn write_row(
        &mut self,
        [y, row]: [u32; 2],
        out: &mut [M],
        extras: &mut Optional<'_>,
    ) {
        let depth_row = self.inputs.plan.depth_pixel(1, y);
        if self.stages.as_ref().is_none_or(|stages| stages.depth_row != Some(depth_row)) {
            let sky_filler = self.sky_filler.as_mut();
            let sky_filler =
                sky_filler.and_then(|filler| filler.find_donors(depth_row).then_some(filler));
            if sky_filler.is_none()
                && self.sweeper.as_mut().is_some_and(|sweeper| sweeper.sweep(y, out))
            {
                return;
            }
            let stages = self.stages.get_or_insert_with(|| Box::new(Stages::new(self.inputs)));
            stages.search(depth_row, sky_filler);
        }
        if let Some(stages) = &mut self.stages {
            stages.write_row(y, out);
            extras::write_row(&self.inputs, self.history, [y, row], &stages.choices, out, extras);
        }
    }
}

/// The general way: find each pixel's offset, and then fetch from there.
struct Stages<'a, M> {
    inputs: Inputs<'a, M>,
    scanner: Scanner<'a>,
    gatherer: Gatherer<'a, M>,
    upscaler: Option<Upscaler<'a, M>>,
    /// The depth row that `offsets` belongs to.
    depth_row: Option<u32>,
    offsets: Vec<u32>,
    /// Empty if nothing asks where the sources are.
    choices: Vec<Choice>,
}

impl<'a, M: Motion> Stages<'a, M> {
    fn new(inputs: Inputs<'a, M>) -> Self {
        let Inputs { plan, taps, depth, motion } = inputs;
        let choices = if plan.needs_sources() { motion.width() as usize } else { 0 };
        Self {
            inputs,
            scanner: Scanner::new(&plan.search, depth, taps),
            gatherer: Gatherer::new(inputs),
            upscaler: plan.upscaled.then(|| Upscaler::new(inputs)),
            depth_row: None,
            offsets: vec![0; (depth.width() as usize).next_multiple_of(LANES)],
            choices: vec![Choice::default(); choices],
        }
    }

    fn search(&mut self, depth_row: u32, sky_filler: Option<&mut SkyFiller<'_>>) {
        self.depth_row = Some(depth_row);
        self.scanner.scan(depth_row, &mut self.offsets);
        if let Some(sky_filler) = sky_filler {
            sky_filler.fill(depth_row, &mut self.offsets);
        }
        if let Some(upscaler) = &mut self.upscaler {
            upscaler.start_depth_row(depth_row);
        }
    }

    fn write_row(&mut self, y: u32, out: &mut [M]) {
        let Inputs { plan, depth, motion, .. } = self.inputs;
        if let Some(upscaler) = &self.upscaler {
            upscaler.gather(y, &self.offsets, out, &mut self.choices);
        } else {
            self.gatherer.gather(y, &mut self.offsets, out);
            for (x, (choice, &offset)) in (0..).zip(self.choices.iter_mut().zip(&self.offsets)) {
                let source = follow([x, y], unpack(offset), depth.size());
                *choice = Choice { sample: source, source };
            }
        }
        if let Some(turn) = &plan.sky_turn {
            for (x, (out, choice)) in (0..).zip(out.iter_mut().zip(&self.choices)) {
                if plan.search.scale.is_sky(plan.search.rule, choice.depth(depth)) {
                    let [u, v] = turn.motion_uv([x, y], motion.size());
                    *out = M::encode([u * plan.from_uv[0], v * plan.from_uv[1]]);
                }
            }
        }
    }
}
