//! The CPU twin: blocks are reduced in parallel, joined in order, and then walked in parallel.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x4};
use rayon::prelude::*;

use super::{Element, NO_PARENT, UNBOUNDED, check_lengths};
use crate::Error;

/// Elements in a block. Its input, output and stack stay in the second-level cache.
const BLOCK: usize = 8192;

/// An open push, with the intersection of its box and those around it.
#[derive(Clone, Copy)]
struct Open {
    key: [i32; 4],
    position: u32,
}

/// What a block does to the stack.
struct Summary {
    /// Clips that it closes but did not open.
    pops: usize,
    /// Pushes that it leaves open, outermost first, each clipped by those before it.
    pushes: Vec<Open>,
}

/// Consecutive open pushes of one block. The stack is kept in these, so joining copies no push.
#[derive(Clone, Copy)]
struct Run<'a> {
    pushes: &'a [Open],
    /// The intersection of the clips around the block's own.
    base: [i32; 4],
}

impl Run<'_> {
    fn resolved(&self) -> impl Iterator<Item = Open> {
        self.pushes.iter().map(|push| Open { key: intersect(self.base, push.key), ..*push })
    }
}

/// Finds every element's parent and bounds on the CPU. The three slices have the same length.
///
/// A pop without a push, or a push without a pop, is an error, and nothing is written.
pub fn resolve(
    elements: &[Element],
    parents: &mut [u32],
    bounds: &mut [[f32; 4]],
) -> Result<(), Error> {
    let _span = tracing::info_span!("clip stack").entered();
    check_lengths(elements.len(), parents.len(), bounds.len())?;
    let summaries: Vec<Summary> = elements
        .par_chunks(BLOCK)
        .enumerate()
        .map(|(block, elements)| reduce(elements, block * BLOCK))
        .collect();

    // Under every clip lies one with no edges.
    let root = [Open { key: key_of(UNBOUNDED.map(f32::to_bits)), position: NO_PARENT }];
    let (mut stack, mut depth) = (vec![Run { pushes: &root, base: root[0].key }], 0);
    let mut inherited = Vec::with_capacity(summaries.len());
    for (block, summary) in summaries.iter().enumerate() {
        if summary.pops > depth {
            return Err(unmatched_pop(elements, block * BLOCK, depth));
        }
        depth = depth - summary.pops + summary.pushes.len();
        // The runs that the block closes, innermost first.
        let (mut closed, mut pops) = (Vec::new(), summary.pops);
        while let Some(run) = stack.pop_if(|run| run.pushes.len() <= pops) {
            pops -= run.pushes.len();
            closed.push(run);
        }
        let Some(run) = stack.last_mut() else { unreachable!("the root is never closed") };
        let kept = run.pushes.len() - pops;
        closed.push(Run { pushes: &run.pushes[kept - 1..], ..*run });
        run.pushes = &run.pushes[..kept];
        let base = intersect(run.base, run.pushes[kept - 1].key);
        stack.push(Run { pushes: &summary.pushes, base });
        inherited.push(closed);
    }
    if depth > 0 {
        return Err(Error::UnmatchedPush { open: depth });
    }

    let level = Level::new();
    let blocks = (
        elements.par_chunks(BLOCK),
        parents.par_chunks_mut(BLOCK),
        bounds.par_chunks_mut(BLOCK),
        inherited,
    );
    blocks.into_par_iter().enumerate().for_each(|(block, (elements, parents, bounds, runs))| {
 let stack = runs.iter().rev().flat_map(Run::resolved).collect();
        dispatch!(level, simd => walk(simd, elements, (block * BLOCK) as u32, stack, parents, bounds));
    });
    Ok(())
}

/// Goes backwards: a push stays open if no pop after it is waiting.
fn reduce(elements: &[Element], first: usize) -> Summary {
    let (mut pops, mut pushes) = (0, Vec::new());
    for (index, element) in elements.iter().enumerate().rev() {
        let pop = usize::from(!element.is_push());
        if pops + pop == 0 {
            pushes.push(Open { key: key_of(element.0), position: (first + index) as u32 });
        } else {
            pops = pops + 2 * pop - 1;
        }
    }
    pushes.reverse();
    for index in 1..pushes.len() {
        pushes[index].key = intersect(pushes[index - 1].key, pushes[index].key);
    }
    Summary { pops, pushes }
}

/// Walks a block with no branch on the elements, which follow no pattern: each is stored above the top as if it were a
/// push, and the top then moves up or down.
#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    elements: &[Element],
    first: u32,
    mut stack: Vec<Open>,
    parents: &mut [u32],
    bounds: &mut [[f32; 4]],
) {
    let mut top = stack.len() - 1;
    let far_edges = i32x4::load_array(simd, FAR_EDGES);
    for (((element, parent), bounds), position) in
        elements.iter().zip(parents).zip(bounds).zip(first..)
    {
        if top + 1 == stack.len() {
            stack.resize(2 * stack.len(), stack[0]);
        }
        let key = order(i32x4::load_array(simd, bytemuck::cast(element.0))) ^ far_edges;
        *parent = stack[top].position;
        stack[top + 1] = Open { key: *key.max(i32x4::load_array(simd, stack[top].key)), position };
        top = top + 2 * usize::from(element.is_push()) - 1;
        *bounds = bytemuck::cast(*order(i32x4::load_array(simd, stack[top].key) ^ far_edges));
    }
}

/// Reverses the order of the right and bottom edges, so that `max` intersects two boxes.
const FAR_EDGES: [i32; 4] = [0, 0, -1, -1];

/// Between a float's bits and an integer that orders as the float does, in either direction.
#[inline(always)]
fn order<S: Simd>(bits: i32x4<S>) -> i32x4<S> {
    bits ^ ((bits >> 31) & i32::MAX)
}

fn intersect(a: [i32; 4], b: [i32; 4]) -> [i32; 4] {
    std::array::from_fn(|edge| a[edge].max(b[edge]))
}

fn key_of(bounds: [u32; 4]) -> [i32; 4] {
    std::array::from_fn(|edge| {
        let bits = bounds[edge].cast_signed();
        bits ^ ((bits >> 31) & i32::MAX) ^ FAR_EDGES[edge]
    })
}

/// Names the first pop that has no push, given the depth at `start`.
fn unmatched_pop(elements: &[Element], start: usize, depth: usize) -> Error {
    let mut depth = depth as isize;
    let matched = elements[start..].iter().take_while(|element| {
        depth += if element.is_push() { 1 } else { -1 };
        depth >= 0
    });
    Error::UnmatchedPop { position: start + matched.count() }
}
