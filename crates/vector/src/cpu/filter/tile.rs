//! `feTile`, and the edge modes of other primitives.

use peniko::Extend;

use super::inputs::{Inputs, set_lane};
use crate::graph::{Extent, extended};
use crate::lanes::{Block, LANES};

pub(super) fn run(
    cell: Extent,
    extend: Extend,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    let inside = |axis: usize, at: i64| {
        cell.start[axis] + extended(at - cell.start[axis], cell.len(axis), extend)
    };
    let y = inside(1, at[1]);
    // Where pixels come from as many in a row, they are read together.
    let in_order = |left: i64, count: usize| {
        let (first, span) = (inside(0, left), count as i64 - 1);
        (inside(0, left + span) - first == span).then_some(first)
    };
    if let Some(first) = in_order(at[0], out.len() * LANES) {
        return inputs.read(0, [first, y], out);
    }
    for (left, block) in (at[0]..).step_by(LANES).zip(out) {
        if let Some(first) = in_order(left, LANES) {
            inputs.read(0, [first, y], std::slice::from_mut(block));
        } else {
            (0..LANES).for_each(|lane| {
                set_lane(block, lane, inputs.pixel([inside(0, left + lane as i64), y]))
            });
        }
    }
}
